"""Drop Behaviour: the take without it. One from the middle leaves a join like a sequence's."""

from dataclasses import replace

import numpy as np

from ...algorithms.blending.sequence import arrange
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...algorithms.segmentation import edits
from ...algorithms.segmentation.model import Segmentation
from ..options import Option
from . import trim
from .step import Given, Made, Settings, Step, contacts_of

OPTIONS = {
    "index": Option(
        "Behaviour", "Its place in the take, from 0", 0, least=0, look={"options": {"HIDDEN"}}
    )
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    """The stretch is kept in the origin's time, so later cuts and retimings leave it the same."""
    timing, reached = given.take.timing, np.maximum.accumulate(given.origin_times)
    seconds, dropped = np.arange(timing.count) / timing.rate, settings["dropped"]
    if dropped and dropped["index"] == settings["index"]:
        start, end = np.interp(dropped["span"], reached, seconds).tolist()
    else:
        label, start, end = _behaviour(given.marks.segmentation, settings["index"])
        span = np.interp([start, end], seconds, reached).tolist()
        dropped = {"index": settings["index"], "label": label, "span": span}
    if end > timing.duration - edits.SHORTEST:
        made = trim.between(given, 0, start)
    elif start < edits.SHORTEST:
        made = trim.between(given, end, timing.duration)
    else:
        made = _joined(given, start, end, progress)
    return replace(made, note=f'dropped "{dropped["label"]}"', kept={"dropped": dropped})


def _behaviour(segmentation: Segmentation | None, index: int) -> tuple[str, float, float]:
    if not segmentation or index >= len(segmentation.behaviours):
        raise UserError("There is no such behaviour: choose one in the list")
    if len(segmentation.behaviours) == 1:
        raise UserError("This is the take's only behaviour: split it first, or use Trim")
    return segmentation.behaviours[index].label, *segmentation.spans()[index]


def _joined(given: Given, start: float, end: float, progress: Progress) -> Made:
    from ..sequences import Entry, clip_of

    take, rate, contacts = given.take, given.take.timing.rate, contacts_of(given.take)
    kept = (0, start), (end, np.inf)
    parts = [clip_of(take, contacts, Entry(take.name, trim=each), rate) for each in kept]
    arrangement = arrange([clip for clip, _ in parts], progress)
    motion, later, join = arrangement.played(), arrangement.placed[1], arrangement.joins[0]
    removed = parts[1][1] + (later.first - later.at) / rate
    seam = (join.at + join.length / 2) / rate
    times = np.arange(len(motion)) / rate
    times[times > seam] += removed
    marks = given.marks.following(take.motion, times, rate)
    if whole := given.marks.segmentation:
        left = _closed_up(whole, start, end, removed, seam, join.length / rate)
        marks = replace(marks, segmentation=replace(left, duration=motion.duration))
    timing = replace(take.timing, count=len(motion))
    return Made(motion, "", timing=timing, times=times, marks=marks)


def _closed_up(
    whole: Segmentation, start: float, end: float, removed: float, seam: float, blend: float
) -> Segmentation:
    earlier = whole.behaviours[: edits.index_at(whole, start - edits.SHORTEST) + 1]
    later = whole.behaviours[edits.index_at(whole, end + edits.SHORTEST) :]
    moved = [replace(each, cut=each.cut - removed) for each in later]
    moved[0] = replace(moved[0], cut=seam, transition=blend)
    cycles = [t for each in earlier for t in each.cycles if t < seam]
    cycles += [t - removed for each in later for t in each.cycles if t - removed > seam]
    return edits.rebuilt([*earlier, *moved], cycles, whole.duration - removed)


STEP = Step(
    "drop_segment",
    "Drop Behaviour",
    "Make a new take without the chosen behaviour, joined up where it was",
    "TRASH",
    "trimmed",
    _apply,
    OPTIONS,
    kept={"dropped": None},
    in_batch=False,
)
