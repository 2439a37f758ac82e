"""Taking one foot over something low. Lengths are in sizes, along the way and up."""

from dataclasses import dataclass

import numpy as np

from ..motion.resampling import interpolate
from ..numerics.arrays import Array, runs
from .displacement import Fade, Influence, spread

BERTH = 0.08  # between a footprint and a hurdle
FURTHEST_SHIFT = 0.36  # of a footprint; one that would have to go further stands on top
MOST_DELAY = 0.17  # of a swing, by which the foot is held back or hurried
LEAST_LIFT = 0.12  # seconds in which a foot is raised or lowered


@dataclass(frozen=True)
class Hurdle:
    start: float
    end: float
    top: float


def over_hurdle(along: Array, heights: Array, planted: Array, hurdle: Hurdle, rate: float) -> Array:
    """The shifts (frames, 2), onward and up, for a foot whose points are (frames, points).

    Footprints move clear of the hurdle or onto it, and each swing is lifted over it.
    """
    count, stances = len(planted), runs(planted)
    shifts, swings = np.zeros((count, 2)), np.diff(np.r_[-rate, stances.ravel(), count + rate]) + 1
    for number, (first, stop) in enumerate(stances):
        back = hurdle.start - BERTH - along[first:stop].max()
        onward = hurdle.end + BERTH - along[first:stop].min()
        if back < 0 < onward:
            shift = (min(back, onward, key=abs), 0.0)
            if abs(shift[0]) > FURTHEST_SHIFT:
                ball = np.median(along[first:stop])
                rise = max(hurdle.top - heights[first:stop].min(), 0)
                shift = (np.clip(ball, hurdle.start + BERTH, hurdle.end - BERTH) - ball, rise)
            before, after = swings[[2 * number, 2 * number + 2]]
            shifts += _held(np.array(shift), first, stop - 1, before, after, count)
    for first, stop in runs(~planted):
        swing = slice(max(first - 1, 0), stop + 1)
        own, high = along[swing] + shifts[swing, :1], heights[swing] + shifts[swing, 1:]
        if own.min() < hurdle.end and own.max() > hurdle.start and len(own) > 2:
            shifts[swing] += _swing(own, high.min(axis=1), hurdle, rate)
    return shifts


def _held(
    shift: Array, first: float, last: float, before: float, after: float, count: int
) -> Array:
    """Whole from the sample `first` to `last`, and fading over the samples before and after."""
    influence = Influence(first, Fade(0, before), Fade(last - first, after), (0, count))
    return spread(shift[None], [influence], count)


def _swing(along: Array, lowest: Array, hurdle: Hurdle, rate: float) -> Array:
    """The foot is over the hurdle nearer to the middle of its swing, where it can be high."""
    count, middle = len(along), along.mean(axis=1)
    u = np.linspace(0, 1, count)
    crossing = np.interp((hurdle.start + hurdle.end) / 2, middle, u)
    delay = np.clip(0.5 - crossing, -MOST_DELAY, MOST_DELAY)
    onward = interpolate(middle, (u - delay * np.sin(np.pi * u) ** 2) * (count - 1)) - middle
    enters = np.interp(hurdle.start, along.max(axis=1) + onward, np.arange(count))
    leaves = np.interp(hurdle.end, along.min(axis=1) + onward, np.arange(count))
    least = min(LEAST_LIFT * rate, (count - 1) / 2)
    first, last = np.clip([enters, max(leaves, enters)], least, count - 1 - least)
    needed = max(hurdle.top - lowest[int(enters) : int(np.ceil(leaves)) + 1].min(initial=np.inf), 0)
    return np.c_[onward, _held(np.array(needed), first, last, first, count - 1 - last, count)]
