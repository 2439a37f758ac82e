"""Where a map of time leaps, and easing signals over such a seam."""

import numpy as np

from .arrays import Array, ease

LEAP = 3.0  # times the usual step, from which a map of time leaps


def leaps(times: Array) -> Array:
    """The samples that do not go on from the one before."""
    steps = np.diff(times)
    around = np.pad(steps, 1, mode="reflect") if len(steps) > 1 else np.tile(steps, 3)
    usual = np.maximum(np.maximum(around[:-2], around[2:]), np.median(steps))
    return np.flatnonzero((steps < 0) | (steps > LEAP * usual)) + 1


def eased(values: Array, at: Array, seams: Array, reach: float, closed: bool = False) -> Array:
    """Spreads the jump into each of the samples `seams` over `reach` on both sides.

    `at` has each sample's time. A `closed` signal also ends as it begins.
    """

    def fading(distances: Array) -> Array:
        shares = ease(1 - distances / reach) * (distances >= 0) / 2
        return shares.reshape(-1, *[1] * (values.ndim - 1))

    result = np.array(values, float)
    for seam in seams.tolist():
        jump = result[seam] - result[seam - 1]
        result += jump * (fading(at[seam - 1] - at) - fading(at - at[seam]))
    if closed:
        reach = min(reach, (at[-1] - at[0]) / 2)
        result += (result[0] - result[-1]) * (fading(at[-1] - at) - fading(at - at[0]))
    return result
