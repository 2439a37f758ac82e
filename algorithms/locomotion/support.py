"""Which feet bear the body, as a row of phases.

L and R stand for one foot, D for both, F for flight and S for standing.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..body.mass import GRAVITY
from ..numerics.arrays import Array, runs

FEET = "LR"
PIVOT = 0.2  # sizes that a foot may move between two contacts of one stance
PIVOT_SECONDS = 0.2
CLEAR = 0.2  # seconds of flight or of double support that need no second opinion
BRIEFEST = 0.03  # seconds that a phase lasts at least
BOUNCE = 0.015  # sizes of rise between two stances, which count as much as each of the following
GAP = 0.05  # seconds between two stances
HASTE = 0.05  # seconds by which the stances are shorter than EVEN_STANCE
SLOWNESS = 0.12  # sizes a second by which the body is slower than SLOW_JOG
SLOW_JOG = 1.3
EVEN_STANCE = 0.42  # seconds; a walker's stance is longer and a runner's shorter
STILL = 0.1  # sizes a second, below which a body on both feet stands
SHORTEST_STAND = 0.08  # seconds
WEIGHT_SHIFT = 0.25  # seconds on both feet between standing and a step


@dataclass(frozen=True)
class Phase:
    letter: str
    start: float  # seconds
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def duration(self) -> float:
        return self.end - self.start


def find_phases(planted: Array, balls: Array, centre: Array, rate: float) -> list[Phase]:
    """From `planted` (frames, 2), the balls of the feet and the centre of mass, in sizes."""
    end = (len(planted) - 1) / rate
    stances = [s for side in (0, 1) for s in _stances(planted[:, side], balls[:, side], side, rate)]
    speeds = np.hypot(*np.gradient(centre[:, :2], axis=0).T) * rate
    stances = _with_clear_changes(
        sorted(stances, key=lambda s: s.start), centre[:, 2], speeds, rate
    )
    edges = np.unique(np.clip([0, end, *(t for s in stances for t in (s.start, s.end))], 0, end))
    phases = []
    for start, stop in pairwise(edges.tolist()):
        down = {s.letter for s in stances if s.start <= start and stop <= s.end}
        phase = Phase("D" if len(down) == 2 else "".join(down) or "F", start, stop)
        phases += _with_standing(phase, speeds, rate) if phase.letter == "D" else [phase]
    return phases


def _stances(planted: Array, ball: Array, side: int, rate: float) -> list[Phase]:
    """A foot that pivots or is set down again on the spot has not taken a step."""
    planted = planted.copy()
    for first, stop in runs(~planted):
        brief = first > 0 and stop < len(planted) and stop - first < PIVOT_SECONDS * rate
        if brief and np.linalg.norm(ball[stop] - ball[first - 1]) < PIVOT:
            planted[first:stop] = True
    return [Phase(FEET[side], a, b) for a, b in ((runs(planted) - 0.5) / rate).tolist()]


def _with_clear_changes(
    stances: list[Phase], heights: Array, speeds: Array, rate: float
) -> list[Phase]:
    """Contacts are a few samples out, which can turn a brisk walk into a run or the reverse.

    So a close change of feet is a flight if the body is high and fast, and stances are short.
    """
    times, result = np.arange(len(heights)) / rate, list(stances)
    for index, (old, new) in enumerate(pairwise(stances)):
        gap, at = new.start - old.end, (new.start + old.end) / 2
        if old.letter == new.letter or abs(gap) > CLEAR:
            continue
        before, here, after = np.interp([old.middle, at, new.middle], times, heights)
        whole = [s.duration for s in (old, new) if s.start > 0 and s.end < times[-1]]
        # A stance that was found too short lengthens the gap, so each is told by more than itself.
        haste = EVEN_STANCE - np.mean(whole) - max(gap, 0) if whole else 0.0
        bounce = here - (before + after) / 2
        flight = min(gap, np.sqrt(8 * max(bounce, 0) / GRAVITY))
        slowness = max(SLOW_JOG - np.interp(at, times, speeds), 0) / SLOWNESS
        flies = bounce / BOUNCE + flight / GAP + haste / HASTE > slowness
        half = max(gap, BRIEFEST) / 2 if flies else min(gap, -BRIEFEST) / 2
        result[index] = replace(result[index], end=at - half)
        result[index + 1] = replace(result[index + 1], start=at + half)
    return result


def _with_standing(both: Phase, speeds: Array, rate: float) -> list[Phase]:
    """Whatever the body does between its first and its last rest on both feet is standing."""
    times = np.arange(len(speeds)) / rate
    still = times[(times >= both.start) & (times <= both.end) & (speeds < STILL)]
    if len(still) < SHORTEST_STAND * rate:
        return [both]
    shift = min(WEIGHT_SHIFT, both.duration / 3)
    first = max(float(still[0]), both.start + shift) if both.start > 0 else 0.0
    last = min(float(still[-1]), both.end - shift) if both.end < times[-1] else both.end
    if last <= first:
        return [both]
    parts = Phase("D", both.start, first), Phase("S", first, last), Phase("D", last, both.end)
    return [part for part in parts if part.duration > 0]
