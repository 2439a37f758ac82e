"""Trim: some frames of the take, at the frames where they are."""

from dataclasses import replace

from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..options import frame_range
from .step import Given, Made, Settings, Step, outside


def between(given: Given, start: float, end: float) -> Made:
    """From one second of the take to another."""
    take = given.take
    first, stop = take.timing.samples_between(start, end)
    if stop - first < 2:
        raise outside(take.timing)
    motion = take.motion.cut(first, stop)
    timing = replace(take.timing, first=float(take.timing.frames()[first]), count=stop - first)
    times = np.arange(first, stop) / motion.rate
    return Made(motion, f"trimmed to {motion.duration:.1f} s", timing=timing, times=times)


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    frames = settings["frame_start"], settings["frame_end"]
    return between(given, *map(given.take.timing.seconds_at, frames))


STEP = Step(
    "trim",
    "Trim",
    "Make a new take of these frames alone",
    "SEQ_STRIP_DUPLICATE",
    "trimmed",
    _apply,
    frame_range(),
    cost=0.1,
)
