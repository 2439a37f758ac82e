"""Keeping planted feet planted through a blend.

One small least-squares problem gives level offsets for the hips and for each foot. A planted foot
should move as it does in the clips, every offset should be smooth, and the feet should stay under
the hips. All start at zero, and end together at wherever the later clip is best put.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, ease, runs

KNOT_RATE = 40.0  # of the offsets' splines, a second
MOST_KNOTS = 60
SLIP = 0.004  # sizes a second of slip, which cost as much as each of the following
FOOT_ACCELERATION = 4.0  # sizes a second squared
HIPS_ACCELERATION = 1.0
STRAY = 0.025  # sizes between a foot's offset and the hips'
STEP_FROM = 0.005  # sizes of mismatch between two stances, from which a foot is lifted over
STEP_HEIGHT = 0.04  # sizes
STEP_WINDOW = (0.15, 0.85)  # of the blend
STANDING = 0.85  # the share of a blend for which a foot that has no swing is planted
HASTY = 20.0  # sizes a second squared that may be added to a foot: what a walker's swing has
STEP_SECONDS = 0.4  # a walker's swing


@dataclass(frozen=True, eq=False)
class Footwork:
    """In sizes; level offsets are complex."""

    hips: Array  # (frames,)
    feet: Array  # (frames, 2)
    lift: Array  # (frames, 2)
    planted: Array  # (frames, 2)


def solve_footwork(slips: Array, holds: Array, rate: float) -> Footwork:
    """`slips` (frames - 1, 2) are the unwanted steps of the feet; `holds` how firmly they stand."""
    mismatch = abs((slips[:, 0] - slips[:, 1]).sum())
    if holds.mean(axis=0).min() > STANDING and mismatch > STEP_FROM:
        # Two stances that differ, and no swing to hide it in: one foot takes a small step.
        side = int(np.abs(slips.sum(axis=0)).argmax())
        return _stepping(slips, holds, rate, side, STEP_WINDOW, mismatch)
    tried = [_fitted(slips, holds, rate)]
    if _haste(tried[0], rate) > HASTY:
        # The swings are too brief for it, as where one clip stands through the other's step.
        for side in range(2):
            if window := _room_to_step(holds, side, rate):
                tried.append(_stepping(slips, holds, rate, side, window, mismatch))
    return min(tried, key=lambda work: _haste(work, rate))


def _haste(work: Footwork, rate: float) -> float:
    """The largest acceleration that is added to a foot."""
    return float(np.abs(_accelerations(work.feet, rate)).max())


def _accelerations(track: Array, rate: float) -> Array:
    return np.diff(np.pad(track, ((1, 1), (0, 0)), mode="edge"), 2, axis=0) * rate**2


def _room_to_step(holds: Array, side: int, rate: float) -> tuple[float, float] | None:
    """In shares of the blend: where this foot is freest, while the other one stands."""
    first, stop = max(runs(holds[:, 1 - side] > 0).tolist(), key=np.ptp, default=(0, 0))
    first, stop = max(first, 1), min(stop, len(holds) - 1)
    count = min(round(STEP_SECONDS * rate), stop - first)
    if count < max(STEP_SECONDS * rate / 2, 2):
        return None
    firmness = np.convolve(holds[first:stop, side], np.hanning(count + 2)[1:-1], "valid")
    start = first + int(firmness.argmin())
    return start / len(holds), (start + count) / len(holds)


def _stepping(
    slips: Array, holds: Array, rate: float, side: int, window: tuple[float, float], way: float
) -> Footwork:
    """With one foot lifted over in that share of the blend."""
    phase = (np.linspace(0, 1, len(holds) + 1) - window[0]) / np.ptp(window)
    holds = holds.copy()
    holds[(phase[1:] > 0) & (phase[:-1] < 1), side] = 0
    lift = min(STEP_HEIGHT, way / 2) * ease(2 * phase) * ease(2 - 2 * phase)
    return replace(_fitted(slips, holds, rate), lift=np.outer(lift, np.eye(2)[side]))


def _fitted(slips: Array, holds: Array, rate: float) -> Footwork:
    frames = len(slips) + 1
    basis, arrival = _splines(frames, rate)
    free = basis.shape[1]
    hips, *feet = (np.zeros((frames, 3 * free + 1)) for _ in range(3))
    for index, track in enumerate((hips, *feet)):
        track[:, index * free : (index + 1) * free], track[:, -1] = basis, arrival

    firmness = np.sqrt(holds) * rate / SLIP
    slipping = [firmness[:, side, None] * np.diff(foot, axis=0) for side, foot in enumerate(feet)]
    terms = np.vstack(
        [
            *slipping,
            _accelerations(hips, rate) / HIPS_ACCELERATION,
            *(_accelerations(foot, rate) / FOOT_ACCELERATION for foot in feet),
            *((foot - hips) / STRAY for foot in feet),
        ]
    )
    wanted = np.vstack(slipping).T @ -(firmness * slips).T.ravel()
    solution = np.linalg.solve(terms.T @ terms, wanted)
    planted = np.maximum(np.vstack([holds[:1], holds]), np.vstack([holds, holds[-1:]]))
    offsets = np.stack([foot @ solution for foot in feet], axis=1)
    return Footwork(hips @ solution, offsets, np.zeros((frames, 2)), planted)


def _splines(frames: int, rate: float) -> tuple[Array, Array]:
    """Cubic B-splines that vanish at both ends, and a curve that rises from 0 to 1 between them."""
    spans = min(int((frames - 1) * min(KNOT_RATE / rate, 1)), MOST_KNOTS)
    if spans >= frames - 1 or spans < 4:
        return np.eye(frames)[:, 1:-1], np.eye(frames)[:, -1]
    distance = np.abs(np.linspace(0, spans, frames)[:, None] - np.arange(2, spans + 2))
    curves = (np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6
    return curves[:, :-3], curves[:, -3:].sum(axis=1)
