"""The curves that drive the figure, as an animator's rig would.

A behaviour is a `Piece` that starts and ends standing, at the origin and facing -Y at first. Its
curves are offsets from standing, so pieces that overlap simply add up. The controls are:

- "Hips.ground", "Print.L": where the pelvis and a foot's print are, as complex x + iy
- "Hips.height", "Print.L.height": above standing
- "Hips.heading", "Print.L.heading": turn to the left
- "Heel.L", "Ball.L": the angle by which that end of the foot is raised about the other
- "Tip.L": the angle by which the toes droop once they have left the floor
- "<bone>.pitch", ".roll", ".yaw": about the figure's X, Y and Z, mirrored on its right side.
  A positive pitch leans the spine forward, and so swings a hanging arm back.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array

GRID_RATE = 50.0  # control points a second, whatever rate is asked for
DEGREE = np.pi / 180

Controls = dict[str, Array]
Key = tuple[float, float]  # seconds and value


@dataclass(frozen=True, eq=False)
class Piece:
    frames: int
    controls: Controls


def grid(duration: float) -> Array:
    """The times of the control points."""
    return np.arange(int(np.ceil(duration * GRID_RATE)) + 1) / GRID_RATE


def keyed(times: Array, keys: Sequence[Key]) -> Array:
    """A smooth curve through the keys that never overshoots, and is constant outside them."""
    at, values = np.array(keys).T
    spans = np.diff(at)
    rises = np.diff(values) / spans
    product, total = rises[:-1] * rises[1:], rises[:-1] + rises[1:]
    slopes = np.pad(2 * np.maximum(product, 0) / np.where(product > 0, total, 1), 1)
    index = np.clip(np.searchsorted(at, times) - 1, 0, len(spans) - 1)
    u = np.clip((times - at[index]) / spans[index], 0, 1)
    leave, arrive = slopes[index] - rises[index], slopes[index + 1] - rises[index]
    return values[index] + spans[index] * u * (
        rises[index] + (1 - u) * (leave * (1 - u) - arrive * u)
    )


def delayed(times: Array, values: Array, seconds: float) -> Array:
    return np.interp(times - seconds, times, values)


def chain(pieces: Sequence[Piece], starts: Sequence[int]) -> Controls:
    """Each piece carries on from the place and heading at which the one before it ends."""
    frames = starts[-1] + pieces[-1].frames
    steps: Controls = defaultdict(lambda: np.zeros(frames, complex))
    heading = 0.0
    for piece, start in zip(pieces, starts, strict=True):
        for name, values in piece.controls.items():
            turn = np.exp(1j * heading) if np.iscomplexobj(values) else 1
            steps[name][start + 1 : start + piece.frames] += np.diff(values) * turn
        if "Hips.heading" in piece.controls:
            heading += piece.controls["Hips.heading"][-1]
    totals: Controls = defaultdict(lambda: np.zeros(frames))
    for name, step in steps.items():
        totals[name] = step.cumsum() if step.imag.any() else step.real.cumsum()
    return totals


def sample(controls: Controls, times: Array) -> Controls:
    """The controls as cubic B-splines: smooth in acceleration, and exactly still in a hold."""
    index, u = np.divmod(times * GRID_RATE, 1)
    weights = np.array([(1 - u) ** 3, 4 - 3 * u**2 * (2 - u), 4 - 3 * (1 - u) ** 2 * (1 + u), u**3])
    around = index.astype(int) + np.arange(-1, 3)[:, None]
    sampled: Controls = defaultdict(lambda: np.zeros(len(times)))
    for name, values in controls.items():
        sampled[name] = (values.take(around, mode="clip") * weights).sum(axis=0) / 6
    return sampled
