"""Drop Behaviour: the take without it. One from the middle leaves a join like a sequence's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ...algorithms.segmentation import edits
from ..options import Option
from . import trim
from .step import Given, Made, Settings, Step, contacts_of

if TYPE_CHECKING:
    from ...algorithms.blending.sequence import Arrangement
    from ...algorithms.segmentation.model import Segmentation

OPTIONS = {
    "index": Option(
        "Behaviour", "Its place in the take, from 0", 0, least=0, look={"options": {"HIDDEN"}}
    )
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    return dropped_from([given], settings, progress)[0]


def dropped_from(cast: Sequence[Given], settings: Settings, progress: Progress) -> list[Made]:
    """The stretch is kept in the origin's time, so later cuts and retimings leave it the same."""
    given = cast[0]
    timing, reached = given.take.timing, np.maximum.accumulate(given.origin_times)
    seconds, dropped = np.arange(timing.count) / timing.rate, settings["dropped"]
    if dropped and dropped["index"] == settings["index"]:
        start, end = np.interp(dropped["span"], reached, seconds).tolist()
    else:
        label, start, end = _behaviour(given.marks.segmentation, settings["index"])
        span = np.interp([start, end], seconds, reached).tolist()
        dropped = {"index": settings["index"], "label": label, "span": span}
    if end > timing.duration - edits.SHORTEST:
        made = [trim.between(each, 0, start) for each in cast]
    elif start < edits.SHORTEST:
        made = [trim.between(each, end, timing.duration) for each in cast]
    else:
        made = _joined(cast, start, end, progress)
    note = f'dropped "{dropped["label"]}"'
    return [replace(each, note=note, kept={"dropped": dropped}) for each in made]


def _behaviour(segmentation: "Segmentation | None", index: int) -> tuple[str, float, float]:
    if not segmentation or index >= len(segmentation.behaviours):
        raise UserError("There is no such behaviour: choose one in the list")
    if len(segmentation.behaviours) == 1:
        raise UserError("This is the take's only behaviour: split it first, or use Trim")
    return segmentation.behaviours[index].label, *segmentation.spans()[index]


def _joined(cast: Sequence[Given], start: float, end: float, progress: Progress) -> list[Made]:
    from ...algorithms.performance.sequence import arrange_together
    from ..sequences import Entry, clip_of, detour_warnings

    kept, casts = ((0, start), (end, np.inf)), []
    for take in (given.take for given in cast):
        contacts, rate = contacts_of(take), take.timing.rate
        parts = [clip_of(take, contacts, Entry(take.name, trim=each), rate) for each in kept]
        casts.append([clip for clip, _ in parts])
    staged = arrange_together(casts, progress)
    return [
        replace(
            _without(given, arrangement, (start, end), parts[1][1]),
            warnings=detour_warnings(clips, detours),
        )
        for given, arrangement, clips, detours in zip(
            cast, staged.arrangements, casts, staged.detours, strict=True
        )
    ]


def _without(
    given: Given, arrangement: "Arrangement", span: tuple[float, float], resumed: float
) -> Made:
    take, rate, (start, end) = given.take, given.take.timing.rate, span
    motion, later, join = arrangement.played(), arrangement.placed[1], arrangement.joins[0]
    removed = resumed + (later.first - later.at) / rate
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
    whole: "Segmentation", start: float, end: float, removed: float, seam: float, blend: float
) -> "Segmentation":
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
