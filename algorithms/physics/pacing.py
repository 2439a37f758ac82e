"""Giving each flight the time that its height takes."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, ease, runs
from .balance import Flight
from .dynamics import Body

PACES = (1 / 3, 3.0)  # beyond these a flight is no jump at the wrong speed, and its arc changes
PUSH = 0.3  # seconds before and after a flight that go at its pace, or the legs could not push
EASING = 0.4  # seconds in which the take then comes back to its own
LEAST_RISE = 0.02  # sizes; a glide has no height to keep


def height_change(flight: Flight, body: Body, rate: float) -> float:
    """Sizes by which its top would move if it fell freely in the time that it has."""
    return abs(1 - flight.fall) * body.fall * ((flight.stop - flight.first) / rate) ** 2 / 8


def paced(
    flights: Sequence[Flight], heights: Array, chosen: Array, body: Body, rate: float
) -> Array:
    """The fractional sample that each new one shows. Between the jumps they are whole again.

    Only the `chosen` (frames,) change their pace.
    """
    count = len(heights)
    samples = np.arange(count - 1) + 0.5
    changes, shares = np.zeros((2, count - 1))  # of the logarithm of each step's time
    for flight in flights:
        own = heights[max(flight.first - 1, 0) : flight.stop + 1]
        drops = own.max() - own[[0, -1]]
        if drops.max() < LEAST_RISE:
            continue
        needed = np.sqrt(2 * drops / body.fall).sum()
        pace = np.clip((len(own) - 1) / rate / needed, *PACES)
        away = np.maximum(flight.first - 1 - samples, samples - flight.stop) / rate / pace
        share = 1 - ease((away - PUSH) / EASING)
        # Where two jumps meet, the one that is in the air has its way.
        weight = share / np.maximum(away / PUSH, 1e-2) ** 2
        changes, shares = changes - weight * share * np.log(pace), shares + weight
    steps = np.exp(changes / np.maximum(shares, 1e-30) * (chosen[1:] & chosen[:-1]))
    for first, stop in runs(steps != 1):
        added = steps[first:stop] - 1
        steps[first:stop] += (
            np.abs(added) / np.abs(added).sum() * (round(added.sum()) - added.sum())
        )
    times = np.r_[0, np.cumsum(steps)]
    return np.interp(np.arange(round(times[-1]) + 1), times, np.arange(count))
