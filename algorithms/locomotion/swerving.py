"""A change of mind in the middle of a step: what is left of it is bent and retimed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, ease
from . import features as f
from .analysis import RATE
from .steps import Step, sampled

ONSET = 0.15  # seconds in which a swerve takes hold
HASTE = (0.7, 1.3)  # the least and the most that a step's clock runs at


@dataclass(frozen=True)
class Swerve:
    time: float  # seconds into the step, from which it holds
    turning: float  # radians a second, on top of the step's own
    haste: float


def swerved(step: Step, swerves: Sequence[Swerve]) -> Step:
    """It is unchanged up to the first of them, and a planted foot stays where it is."""
    fine = np.arange(0, step.duration / HASTE[0] + 1 / RATE, 0.25 / RATE)
    ramps = ease((fine[:, None] - [each.time for each in swerves]) / ONSET)

    def summed(rates: Array) -> Array:
        return np.r_[0, np.cumsum((rates[1:] + rates[:-1]) / 2 * np.diff(fine))]

    hastes = np.clip([each.haste for each in swerves], *HASTE)
    clock = summed(1 + ramps @ np.diff(hastes, prepend=1))
    turns = summed(ramps @ np.diff([each.turning for each in swerves], prepend=0))
    duration = float(np.interp(step.duration, clock, fine))
    times = np.linspace(0, duration, 2 * len(step.rows))
    rows, turns = sampled([step], np.interp(times, fine, clock)), np.interp(times, fine, turns)

    for points in (rows[:, None, f.X : f.HEADING], f.balls_of(rows)):
        places = f.flat(points)
        moves = np.diff(places, axis=0, prepend=places[:1]) * np.exp(1j * turns)[:, None]
        f.set_flat(points, places[0] + np.cumsum(moves, axis=0))
    in_the_air = np.diff(turns, prepend=0)[:, None] * (rows[:, f.PLANTED] < 0.5)
    f.foot_turns_of(rows)[:] = f.yawed(f.foot_turns_of(rows), np.cumsum(in_the_air, axis=0))
    rows[:, f.HEADING] += turns
    return Step(rows, duration, step.group)


def cut_short(step: Step, seconds: float) -> Step:
    return Step(sampled([step], np.linspace(0, seconds, len(step.rows))), seconds, step.group)
