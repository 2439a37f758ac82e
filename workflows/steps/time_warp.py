"""Time Warp: the timing of another take."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.blending import sequence
from ...algorithms.body import cycles
from ...algorithms.editing import alignment, time_warp
from ...algorithms.editing.settings import SLOPE_LIMITS, Cost, WarpSettings
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress, stage
from ..job import counted
from ..options import Option
from .step import Given, Made, Settings, Step, contacts_of

if TYPE_CHECKING:
    from ...scene.takes import Take

MUCH_LEFT_OUT = 0.5  # of the take, from which a warp warns
COSTS = {
    "POSE": (Cost.POSE.value, "Where the joints are, and how they move"),
    "SHAPE": (Cost.SHAPE.value, "The work of bending one take's curves into the other's"),
}
OPTIONS = {
    "reference": Option("Reference", "The action whose timing the take gets", "", names="actions"),
    "cost": Option("Match", "What is compared between the two takes", "POSE", choices=COSTS),
    "slope_limit": Option(
        "Slope Limit",
        "No part of the take plays more than this many times as fast, or as slowly",
        WarpSettings.slope_limit,
        *SLOPE_LIMITS,
        look={"precision": 1},
    ),
}


def _read(take: "Take", settings: Settings) -> "Take":
    from ...scene.takes import read_clip

    if not settings["reference"]:
        raise UserError("No reference is chosen: pick the action whose timing the take should get")
    return read_clip(take.armature, settings["reference"])


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, guide = given.take, given.read
    warped = time_warp.time_warp(
        sequence.Clip(take.motion, take.anatomy, contacts_of(take), take.name),
        sequence.Clip(guide.motion, guide.anatomy, None, guide.name),
        WarpSettings(Cost[settings["cost"]], settings["slope_limit"]),
        stage(progress, 0.1, 0.9),
    )
    leaps, likeness = warped.alignment.leaps, warped.alignment.likeness
    counts = {"repeated": (leaps < 0).sum(), "dropped": (leaps > 0).sum()}
    changes = "".join(f", {counted(n, 'cycle')} {verb}" for verb, n in counts.items() if n)
    return Made(
        warped.motion,
        f'timed like "{guide.name}" ({likeness:.0%} alike){changes}',
        _doubts(take, warped),
        timing=replace(take.timing, count=len(warped.motion)),
        times=warped.positions / take.timing.rate,
        repeats=None if cycles.is_loop(warped.motion, take.anatomy) else False,
    )


def _doubts(take: "Take", warped: "time_warp.Warped") -> tuple[str, ...]:
    doubts = []
    if warped.alignment.likeness < alignment.DOUBTFUL_LIKENESS:
        doubts.append("The takes are not much alike, so check the result")
    first, last = warped.positions.min(), warped.positions.max()
    if last - first < (1 - MUCH_LEFT_OUT) * (take.timing.count - 1):
        frames = take.timing.first + take.timing.step * np.array([first, last])
        doubts.append("Only frames {:.0f} to {:.0f} of the take were used".format(*frames))
    return tuple(doubts)


STEP = Step(
    "time_warp",
    "Time Warp",
    "Give the take the timing of the reference, step for step",
    "MOD_TIME",
    "warped",
    _apply,
    OPTIONS,
    read=_read,
    in_batch=False,
    fits_scene=True,
)
