"""Finding pops, flips and frozen stretches in one continuous piece of a take."""

from dataclasses import dataclass

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import running_median
from .outliers import LOW_RATE, is_outlier

SMALLEST_POP = np.radians(4)
SMALLEST_FLIP = np.radians(100)
LONGEST_POP = 0.13  # seconds
SHORT_POP = 3  # samples, which a pop may last at any rate
LONGEST_FLIP = 0.5  # seconds
LONGEST_FREEZE = 1.0  # seconds; a longer stillness is taken as meant
OVER_NOISE = 3.0  # times the track's usual change of pace, for a step to count as a jump
OVER_MOTION = 5.5  # times the changes of pace nearby, for two jumps to count as a pop
MISMATCH = 0.6  # of the larger jump: how far the way back may differ from the way out
NEARBY = 4  # steps on each side of a jump
MOST_JUMPS = 4  # among those steps; more are a burst of noise
STILL = 1e-7  # radians in a step that only repeats a sample
LIVELY = np.radians(0.5)  # a usual change of pace with which no sample repeats by chance
CATCH_UP = 2.5  # times the steps after it, for the step that ends a freeze
SMALLEST_CATCH_UP = np.radians(1)
STEPPED = 0.3  # the share of repeated samples from which they are the track's style


@dataclass(frozen=True)
class Fault:
    track: int
    first: int
    stop: int
    kind: str


def find_faults(quats: Array, travel: Array, rate: float) -> list[Fault]:
    """In rotations (frames, turning, 4), then in positions (frames, travelling, 3)."""
    if len(quats) < 2 * NEARBY:
        return []
    # In the parent's space, the steps within a pop are still those of the true motion.
    turns = rotations.to_rotvec(rotations.multiply(quats[1:], rotations.inverse(quats[:-1])))
    steps = np.concatenate([turns, np.diff(travel, axis=0)], axis=1).astype(np.float32)
    paces = running_median(steps)
    sizes, jumps = length(steps), length(steps - paces)
    changes = length(np.diff(steps, axis=0))
    usual = np.median(changes[:: len(changes) // 256 + 1], axis=0) / np.sqrt(3)
    jumped = jumps > np.maximum(SMALLEST_POP, OVER_NOISE * usual)
    faults = []
    for track in np.flatnonzero((sizes < STILL).any(axis=0)).tolist():
        for first, stop in _freezes(sizes[:, track], usual[track], rate):
            faults.append(Fault(track, first, stop, "freeze"))
    for track in np.flatnonzero(jumped.any(axis=0)).tolist():
        values = quats[:, track] if track < quats.shape[1] else travel[:, track - quats.shape[1]]
        pops = _pops(values, steps[:, track], paces[:, track], jumped[:, track], rate)
        faults += [Fault(track, *pop) for pop in pops]
    return faults


def _freezes(sizes: Array, usual: float, rate: float) -> list[tuple[int, int]]:
    """A true hold is left gently; after a freeze the track leaps to where it should be."""
    still = sizes < STILL
    # At a low rate, the changes of pace are motion, and a knee rests at its stop between them.
    lively = rate >= LOW_RATE and usual > LIVELY and _is_fine_grained(sizes[~still], usual)
    stretches = runs(still).tolist()
    if len(stretches) > STEPPED * len(sizes) / 2:
        return []
    found = []
    for first, stop in stretches:
        if first == 0 or stop == len(sizes) or stop - first > LONGEST_FREEZE * rate:
            continue
        after = sizes[stop + 1 : stop + 3].max(initial=0)
        caught_up = sizes[stop] > max(CATCH_UP * after, SMALLEST_CATCH_UP) and after > STILL
        if caught_up or (lively and still.mean() < STEPPED):
            found.append((first + 1, stop + 1))
    return found


def _is_fine_grained(sizes: Array, usual: float) -> bool:
    """False where values are rounded so coarsely that many steps are the smallest possible."""
    return bool(np.mean(sizes < min(1.01 * sizes.min(initial=np.inf), usual)) < 0.05)


def _pops(
    values: Array, steps: Array, paces: Array, jumped: Array, rate: float
) -> list[tuple[int, int, str]]:
    """Pairs of jumps, out and back, that the motion around them does not explain."""
    turning, jumps = values.shape[1] == 4, steps - paces
    sizes = length(jumps)
    longest = max(round(LONGEST_POP * rate), SHORT_POP)
    at = np.flatnonzero(jumped)
    # A pop may also run into either end of the piece, which then stands in for one jump.
    edges = np.r_[-1, at, len(steps)]
    out = np.repeat(np.arange(len(edges)), NEARBY)
    back = out + np.tile(np.arange(1, NEARBY + 1), len(edges))
    out, back = edges[out[back < len(edges)]], edges[back[back < len(edges)]]
    opens, closes = out >= 0, back < len(steps)
    ends = np.array([np.where(opens, out, back), np.where(closes, back, out)])
    ends = np.clip(ends, 0, len(steps) - 1)
    smaller, larger = sizes[ends].min(axis=0), sizes[ends].max(axis=0)
    flips = turning & (smaller > SMALLEST_FLIP)
    left_over = length(jumps[ends[0]] + jumps[ends[1]])
    # A half turn is its own way back, whichever sign its rotation vector has.
    left_over = np.where(flips, np.minimum(left_over, 2 * np.pi - left_over), left_over)
    plausible = np.where(
        opens & closes,
        (left_over < MISMATCH * larger)
        & (back - out <= np.where(flips, max(LONGEST_FLIP * rate, longest), longest)),
        (opens | closes) & (back - out <= SHORT_POP),
    )
    if not plausible.any():
        return []
    out, back, ends = out[plausible], back[plausible], ends[:, plausible]
    around = np.clip(ends[..., None] + np.arange(-NEARBY, NEARBY + 1), 0, len(steps) - 1)
    # Other jumps of the same size nearby are other pops, and say nothing about the motion.
    alike = sizes[around] > 0.5 * smaller[plausible, None]
    calmed = np.where(alike[..., None], paces[around], steps[around])
    roughness = np.sqrt(np.mean(length(np.diff(calmed, axis=2)) ** 2, axis=(0, 2)))
    clarity = smaller[plausible] / (roughness + STILL)
    clarity[(alike & (np.diff(around, prepend=-1) > 0)).sum(axis=2).max(axis=0) > MOST_JUMPS] = 0
    found, used = [], set[int]()
    for pair in np.lexsort((-clarity, back - out)):
        pop = {int(ends[0, pair]), int(ends[1, pair])}
        # Two short pops in a row share a jump; the good stretch between two pops uses up both.
        is_new = not pop & used or (bool(pop - used) and back[pair] - out[pair] <= SHORT_POP)
        first, stop = int(out[pair]) + 1, int(back[pair]) + 1
        if is_new and (
            is_outlier(values, steps, first, stop, rate)
            if rate < LOW_RATE
            else clarity[pair] > OVER_MOTION
        ):
            used |= pop
            kind = "flip" if flips[plausible][pair] else "pop"
            found.append((first, stop, kind))
    return found
