"""The way of each foot between its footprints, once the steps are joined. Lengths are in sizes."""

import numpy as np

from ..numerics.arrays import Array, ease, runs
from ..numerics.banded import difference_band, solve_banded
from ..numerics.filters import averaged, running
from . import features as f
from .features import Coding

# All are fitted on the runs of CMU subjects 16, 35, 78 and 104.
EVENNESS = 0.03  # seconds over which a swing's acceleration is spread
BODY_EVENNESS = 0.02  # the same for the body; it takes 2% from a swing at 3 Hz
CLEARANCE = 0.03  # that a foot keeps until it has stopped
SKIDDING = (0.15, 0.6)  # sizes a second, between which a foot begins to need that
SETTLING = 0.017  # seconds, the blur with which it then comes down
HELD = 1e6  # the weight of a planted sample


def evened(rows: Array, rate: float) -> Array:
    """With the jolts of seams and of late braking spread out. A planted foot stays as it is."""
    rows = rows.copy()
    rows[:, f.BODY] = _whittaker(rows[:, f.BODY], BODY_EVENNESS * rate, np.zeros(len(rows), bool))
    for side, planted in enumerate(rows[:, f.PLANTED].T > 0.5):
        balls = f.balls_of(rows)[:, side]
        balls[:] = _whittaker(balls, EVENNESS * rate, planted)
    return rows


def _whittaker(values: Array, samples: float, held: Array) -> Array:
    weights = np.where(held, HELD, 1.0)
    weights[[0, 1, -2, -1]] = HELD
    band = difference_band(np.full(len(values) - 2, samples**4), 2)
    band[0] += weights
    return solve_banded(band, values * weights[:, None])


def cleared(rows: Array, coding: Coding, rate: float) -> Array:
    """A foot that is to bear the body alone does not touch the floor while it still moves.

    A capture's does: it skids for a few centimetres, which the sole of a shoe takes up.
    """
    rows = rows.copy()
    balls, ankles = f.balls_of(rows), coding.ankles_of(rows)
    speeds = np.minimum(*(np.abs(np.gradient(f.flat(p), axis=0)) for p in (balls, ankles))) * rate
    skids = ease((speeds.min(axis=1) - SKIDDING[0]) / np.ptp(SKIDDING))
    deviation = SETTLING * rate
    least = CLEARANCE * averaged(running(skids, round(2 * deviation)).max(axis=-1), deviation)
    for side, planted in enumerate(rows[:, f.PLANTED].T > 0.5):
        heights = balls[:, side, 2]
        heights -= _hovering(heights, planted)
        heights += averaged(np.maximum(least - heights, 0) * (least > 0), deviation / 2)
    return rows


def _hovering(heights: Array, planted: Array) -> Array:
    """By how much each stance misses the floor, changing only in the air."""
    stances = [(a, b) for a, b in runs(planted) if abs(heights[a:b].min()) < CLEARANCE]
    if not stances:
        return np.zeros(len(heights))
    misses = np.repeat([heights[a:b].min() for a, b in stances], 2)
    return np.interp(np.arange(len(heights)), (np.array(stances) - (0, 1)).ravel(), misses)
