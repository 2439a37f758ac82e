"""The two faults that give a seam away. Points are in sizes, and both measures are positive."""

import numpy as np

from ..body import ground_plane
from ..numerics.arrays import Array, length

GLANCE = 1 / 30  # seconds over which speeds and accelerations are taken
CALM = 0.2  # sizes a second squared; nobody sees less
CREEP = 0.001  # sizes a second; nor this
LOW = 0.025  # sizes above the floor, within which a foot can be seen to slide


def jolt(points: Array, rate: float) -> float:
    """The largest acceleration of any of the points (frames, count, 3)."""
    step = max(round(GLANCE * rate), 1)
    if len(points) <= 2 * step:
        return CALM
    bends = points[2 * step :] - 2 * points[step:-step] + points[: -2 * step]
    return float(length(bends).max()) * (rate / step) ** 2 + CALM


def slide(feet: Array, up: Array, rate: float) -> float:
    """The mean level speed of the slowest point, while any is low."""
    step = max(round(GLANCE * rate), 1)
    if len(feet) <= step:
        return CREEP
    speeds = np.abs(ground_plane.level(feet[step:] - feet[:-step], up)).min(axis=1) * rate / step
    lowest = (feet[step:] @ up).min(axis=1)
    return float(speeds[lowest < lowest.min() + LOW].mean()) + CREEP
