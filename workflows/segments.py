"""Correcting the current take's segmentation."""

from collections.abc import Callable
from dataclasses import replace

from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import silent
from ..algorithms.segmentation import corrections, edits
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.segmentation.segmenter import segment
from ..scene import markers, records, takes
from ..scene.slots import Slot
from . import analyses, results
from .job import Outcome, counted
from .performance import casts, cuts
from .settings import JobSettings


def segmented(armature: Object) -> tuple[Slot, Segmentation]:
    slot = takes.current_slot(armature)
    segmentation = slot and records.SEGMENTATION.get(slot)
    if not slot or not segmentation:
        raise UserError("The take has no segments yet: run Segment first")
    return slot, segmentation


def describe(segmentation: Segmentation) -> str:
    cycles = sum(max(len(each.cycles) - 1, 0) for each in segmentation.segments())
    corrected = sum(bool(each.corrected) for each in segmentation.behaviours)
    yours = f" ({corrected} as you corrected them)" if corrected else ""
    return (
        f"{counted(len(segmentation.behaviours), 'behaviour')}{yours}, {counted(cycles, 'cycle')}"
    )


def with_corrections(
    old: Segmentation | None, new: Segmentation, settings: JobSettings
) -> Segmentation:
    """Segment alone is a wish for new cuts, so it keeps only what is known to be corrected."""
    if not (old and settings.values["keep_corrections"]):
        return new
    return corrections.merged(old, new, in_doubt=len(settings.stages) > 1)


def check_index(segmentation: Segmentation, index: int) -> None:
    if not 0 <= index < len(segmentation.behaviours):
        raise UserError("There is no such behaviour: choose one in the list")


def _edit(armature: Object, index: int, change: Callable[[Segmentation], Segmentation]) -> Outcome:
    slot, segmentation = segmented(armature)
    check_index(segmentation, index)
    edited = results.as_corrected(armature, slot, change(segmentation))
    results.store_segmentation(armature, slot, edited)
    return Outcome(describe(edited))


def rename(armature: Object, index: int, label: str, whole_class: bool) -> Outcome:
    label = " ".join(label.split())
    if not 0 < len(label.encode()) <= markers.LONGEST_LABEL:
        raise UserError("That name does not fit on a marker: give one that is short but not empty")
    return _edit(armature, index, lambda old: edits.renamed(old, index, label, whole_class))


def set_transition(armature: Object, index: int, seconds: float) -> Outcome:
    def change(old: Segmentation) -> Segmentation:
        return edits.changed(old, index, replace(old.behaviours[index], transition=seconds))

    return _edit(armature, index, change)


def split(armature: Object, frame: float) -> Outcome:
    time = results.timing_of(armature, segmented(armature)[0]).seconds_at(frame)
    return _edit(armature, 0, lambda old: edits.split(old, time))


def merge(armature: Object, index: int) -> Outcome:
    return _edit(armature, index, lambda old: edits.merged(old, index))


def frames_of(armature: Object, index: int) -> tuple[int, int]:
    """The first and last frame of a behaviour, without its transitions."""
    slot, segmentation = segmented(armature)
    check_index(segmentation, index)
    timing = results.timing_of(armature, slot)
    part = [each for each in segmentation.segments() if each.kind == "behaviour"][index]
    return round(timing.frame_at(part.start)), round(timing.frame_at(part.end))


def resegment(armature: Object, settings: JobSettings) -> Outcome:
    """Cuts the take again. With its analysis at hand, the keys are not even read."""
    slot, old = segmented(armature)
    key = records.ANALYSIS.get(slot)
    analysis = analyses.cached(key)
    if not analysis or not analyses.suits(key, settings.segment_method, settings.names):
        take = takes.read_take(armature, slot)
        cast = [take, *map(takes.current_take, casts.on_stage_with(armature))]
        key, analysis = cuts.analysis_of(cast, settings.segment_method, silent, settings.names)
        analyses.keep(key, analysis)
        records.ANALYSIS.set(slot := results.own_slot(take), key)
    segmentation = with_corrections(old, segment(analysis, settings.segmenting), settings)
    results.store_segmentation(armature, slot, segmentation)
    return Outcome(describe(segmentation))
