"""An animator's corrections to a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ..motion.errors import UserError
from .model import Behaviour, Segmentation
from .names import letters

NEW_TRANSITION = 0.3  # seconds, around a cut that the animator adds
SHORTEST = 0.05  # seconds


def index_at(segmentation: Segmentation, time: float) -> int:
    """The behaviour that plays at that time."""
    return sum(behaviour.cut <= time for behaviour in segmentation.behaviours[1:])


def _replaced(whole: Segmentation, first: int, stop: int, *new: Behaviour) -> Segmentation:
    behaviours = (*whole.behaviours[:first], *new, *whole.behaviours[stop:])
    return replace(whole, behaviours=behaviours)


def changed(segmentation: Segmentation, index: int, behaviour: Behaviour) -> Segmentation:
    return _replaced(segmentation, index, index + 1, behaviour)


def renamed(segmentation: Segmentation, index: int, label: str, whole_class: bool) -> Segmentation:
    old = segmentation.behaviours[index].label
    behaviours = tuple(
        replace(each, label=label) if i == index or (whole_class and each.label == old) else each
        for i, each in enumerate(segmentation.behaviours)
    )
    return replace(segmentation, behaviours=behaviours)


def split(segmentation: Segmentation, time: float) -> Segmentation:
    """The later part becomes a class of its own."""
    index = index_at(segmentation, time)
    start, end = segmentation.spans()[index]
    if not start + SHORTEST <= time <= end - SHORTEST:
        raise UserError("The playhead is on a cut or outside the take: move it into a behaviour")
    used = {behaviour.label for behaviour in segmentation.behaviours}
    label = next(label for label in map(letters, count()) if label not in used)
    whole = segmentation.behaviours[index]
    earlier = replace(whole, cycles=tuple(t for t in whole.cycles if t < time))
    later = Behaviour(label, time, NEW_TRANSITION, whole.cycles[len(earlier.cycles) :])
    return _replaced(segmentation, index, index + 1, earlier, later)


def merged(segmentation: Segmentation, index: int) -> Segmentation:
    """The behaviour takes in the one after it."""
    if index + 1 >= len(segmentation.behaviours):
        raise UserError("The last behaviour has no next one to merge with: choose the one before")
    earlier, later = segmentation.behaviours[index : index + 2]
    both = replace(earlier, cycles=earlier.cycles + later.cycles)
    return _replaced(segmentation, index, index + 2, both)


def rebuilt(
    behaviours: Sequence[Behaviour], cycles: Sequence[float], duration: float
) -> Segmentation:
    """A valid segmentation from cuts in any order and place. The earliest moves to the start."""
    ordered = sorted(behaviours, key=lambda behaviour: behaviour.cut)
    opening = max(sum(behaviour.cut < SHORTEST for behaviour in ordered) - 1, 0)
    kept = [replace(ordered[opening], cut=0.0, transition=0.0)]
    for behaviour in ordered[opening + 1 :]:
        if kept[-1].cut + SHORTEST <= behaviour.cut <= duration - SHORTEST:
            kept.append(behaviour)
    spans = Segmentation(tuple(kept), duration).spans()
    filled = (
        replace(behaviour, cycles=tuple(sorted({t for t in cycles if start <= t < end})))
        for behaviour, (start, end) in zip(kept, spans, strict=True)
    )
    return Segmentation(tuple(filled), duration)


def cut(segmentation: Segmentation, start: float, end: float) -> Segmentation:
    """The part from `start` to `end`, with times that start again at 0."""
    behaviours = [replace(each, cut=each.cut - start) for each in segmentation.behaviours]
    cycles = [time - start for each in segmentation.behaviours for time in each.cycles]
    return rebuilt(behaviours, cycles, end - start)
