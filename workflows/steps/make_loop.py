"""Make Loop: the best whole cycles, closed."""

from dataclasses import replace

from ...algorithms.blending import loops
from ...algorithms.editing import following
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..options import Option, frame_range
from .step import Given, Made, Settings, Step, contacts_of

OPTIONS = {
    "in_place": Option("In Place", "Take out the travel over the ground", False),
    "cycles": Option(
        "Cycles",
        "How many strides or repetitions the loop has; 0 takes as many as loop best",
        0,
        0,
        100,
        look={"soft_max": 8},
    ),
    "to_origin": Option(
        "From Origin",
        "Start over the origin and on the left foot, and go straight along -Y, so that loops blend",
        False,
    ),
    "use_range": Option(
        "Frame Range", "Look for the cycles in these frames", False, of_one_take=True
    ),
    **frame_range(),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...scene.importing import FIRST_FRAME

    take = given.take
    frames = (settings["frame_start"], settings["frame_end"]) if settings["use_range"] else ()
    first, stop = take.timing.samples_between(
        *([*map(take.timing.seconds_at, frames)] or (0, np.inf))
    )
    start, motion = first / take.timing.rate, take.motion.cut(first, stop)
    contacts = contacts_of(take)
    contacts = contacts and contacts.cut(start, start + motion.duration)
    loop = loops.make_loop(
        motion,
        take.anatomy,
        contacts,
        settings["in_place"],
        progress,
        settings["cycles"],
        settings["to_origin"],
    )
    timing = replace(take.timing.of(loop.motion, take.timing.fps), first=FIRST_FRAME)
    times = start + loop.times
    note = f"loop of {loop.motion.duration:.2f} s, frames 1 to {timing.last:g}"
    return Made(
        loop.motion,
        note,
        timing=timing,
        times=times,
        marks=following.Marks(),
        repeats=True,
        found=loop,
    )


STEP = Step(
    "make_loop",
    "Make Loop",
    "Make a seamless loop of the best whole cycles, within the preview range if there is one",
    "FILE_REFRESH",
    "loop",
    _apply,
    OPTIONS,
    prefix="loop",
)
