"""Which steps are on one level, as stairs and boxes are not the floor. Lengths are in sizes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.ground_plane import extent, level_axes
from ..numerics.arrays import Array, percentile, runs
from .supports import Supports
from .tilt import USUAL_TILT, balance
from .travel import disagreement

RISER = (0.06, 0.11)  # the lowest step that is no error: on a sound capture, and on a poor one
POOR = 0.12  # sizes a second at which the planted feet of a poor capture part
STAYS = 0.7  # within which feet stay that never show what level ground looks like
BLIND_RISE = 0.03  # sizes a second that a path may drift while nothing is planted
STEEPEST = np.tan(np.radians(18))  # of a floor
SHALLOWEST_STAIRS = np.tan(np.radians(10))  # on a steeper slope, each step is a level of its own
GLANCE = 0.1  # seconds over which two feet are compared
FOR_A_WHILE = 0.08  # of the time on the ground, from which a level is more than a misstep


@dataclass(frozen=True, eq=False)
class Levels:
    """Each time that a foot is planted, in order."""

    stances: Array  # (count, 3): the side, and a half-open range of frames
    rises: Array  # (count,): above the floor, and exactly 0 on it
    riser: float

    def on_floor(self, supports: Supports) -> Array:
        """(frames, 2): whether a foot stands on the floor."""
        mask = np.zeros((len(supports), 2), bool)
        for side, first, stop in self.stances[self.rises == 0]:
            mask[first:stop, side] = True
        return mask & supports.stood_on


def find_levels(supports: Supports, drifts: bool) -> Levels:
    """Each step is compared with the last at one moment, which a drifting path does not spoil."""
    rows = [(side, *span) for side in range(2) for span in runs(supports.stance[:, side])]
    stances = np.array(sorted(rows, key=lambda row: row[1]), int).reshape(-1, 3)
    if not len(stances):
        return Levels(stances, np.zeros(0), RISER[1])
    stays = extent(supports.points[supports.stance], supports.up) < STAYS
    riser = float(np.interp(np.inf if stays else disagreement(supports), (POOR / 2, POOR), RISER))
    if supports.is_pinned:
        return Levels(stances, np.zeros(len(stances)), riser)
    earlier, steps, gaps = _steps(supports, stances)
    across, climbs = steps @ level_axes(supports.up).T, steps @ supports.up
    lean, precision = balance(supports)
    climbs = climbs - across @ np.linalg.solve(
        precision + np.eye(2) / USUAL_TILT**2, precision @ lean
    )
    climbs = climbs - across @ _grade(across, climbs, riser)
    known, rises = [0.0], np.zeros(len(stances))
    for index in range(1, len(stances)):
        height = rises[earlier[index]] + climbs[index]
        nearest = min(known, key=lambda rise: abs(rise - height))
        if abs(nearest - height) < riser + drifts * BLIND_RISE * gaps[index]:
            height = nearest
        else:
            known.append(height)
        rises[index] = height
    values, groups = np.unique(rises, return_inverse=True)
    time = np.bincount(groups, stances[:, 2] - stances[:, 1])
    enough = time >= min(FOR_A_WHILE * time.sum(), supports.rate / 2, time.max())
    return Levels(stances, rises - values[enough.argmax()], riser)


def _steps(supports: Supports, stances: Array) -> tuple[Array, Array, Array]:
    """For each stance: the earlier one that ends last, the way from it, and the time between."""
    earlier, steps = np.zeros(len(stances), int), np.zeros((len(stances), 3))
    gaps, glance, last = np.zeros(len(stances)), max(round(GLANCE * supports.rate), 1), 0
    for index, (side, first, stop) in enumerate(stances[1:], 1):
        other, start, end = stances[last]
        if min(stop, end) - first >= glance:
            ours = theirs = slice(first, min(stop, end))
        else:
            # The very ends of a contact are in the air already.
            ours = slice(first, min(first + 3 * glance, stop))
            theirs = slice(max(end - 3 * glance, start), end)
        places = supports.points[ours, side], supports.points[theirs, other]
        steps[index] = percentile(places[0], 50) - percentile(places[1], 50)
        # A foot's angle is less sure than its place, so the ankle must have climbed as well.
        heels = [percentile(supports.heels[at], 20) for at in ((ours, side), (theirs, other))]
        climb = steps[index] @ supports.up
        steps[index] += (sorted([0, climb, heels[0] - heels[1]])[1] - climb) * supports.up
        earlier[index], gaps[index] = last, max(first - end, 0) / supports.rate
        last = index if stop > end else last
    return earlier, steps, gaps


def _grade(across: Array, climbs: Array, riser: float) -> Array:
    """The slope that most steps share, by iteratively reweighted least squares; not of stairs."""
    plausible = np.abs(climbs) < STEEPEST * np.hypot(*across.T) + riser / 2
    weights, grade = plausible * 1.0, np.zeros(2)
    for _ in range(4):
        weighted = across.T * weights
        grade = np.linalg.solve(weighted @ across + 0.1 * np.eye(2), weighted @ climbs)
        weights = plausible / (1 + (3 * (climbs - across @ grade) / riser) ** 2) ** 2
    return grade * (np.hypot(*grade) < SHALLOWEST_STAIRS)
