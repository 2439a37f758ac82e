"""When a body flies: no foot is planted, and its centre of mass falls freely."""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..numerics.arrays import Array, runs

SHORTEST_FLIGHT = 0.2  # seconds; a runner's are shorter
WEAKEST_FALL = 1.0  # sizes a second squared, a little less than on the moon
OFF_THE_ARC = 0.008  # sizes from the parabola, where the feet still push
ARC_SHARE = 0.6  # of the time without contact, which a flight must fill


@dataclass(frozen=True)
class Flight:
    take_off: int  # samples, both on the arc
    landing: int
    fall: float  # the acceleration that it shows


def find_flights(centres: Array, anatomy: Anatomy, planted: Array, rate: float) -> list[Flight]:
    """`centres` (frames, 3) is the centre of mass. Sitting or hanging is no flight."""
    found = []
    for first, stop in runs(~np.asarray(planted.any(axis=1))).tolist():
        if first == 0 or stop == len(planted) or stop - first < max(SHORTEST_FLIGHT * rate, 3):
            continue
        heights, times = centres[first:stop] @ anatomy.up, np.arange(stop - first) / rate
        edge = int((1 - ARC_SHARE) / 2 * len(times))
        middle = slice(edge, len(times) - edge)
        arc = np.polyfit(times[middle], heights[middle], 2)
        off = np.abs(np.polyval(arc, times) - heights)
        # A noisy capture is off the arc in the middle too.
        on = np.flatnonzero(off <= max(OFF_THE_ARC * anatomy.size, 1.5 * off[middle].max()))
        fall = -2 * float(arc[0])
        if fall > WEAKEST_FALL * anatomy.size:
            found.append(Flight(first + int(on[0]), first + int(on[-1]), fall))
    return found
