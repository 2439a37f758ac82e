"""Cutting the current take into clips, and baking the NLA."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from bpy.types import Object

from ..algorithms.body.ground_plane import to_origin
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.segmentation.segmenter import segment
from ..algorithms.segmentation.settings import Method
from ..scene import actions, company, records, takes, writing
from ..scene.company import Member
from ..scene.importing import FIRST_FRAME
from ..scene.slots import Slot
from ..scene.takes import Take
from . import analyses, results
from .company import clips as accompanied
from .job import Commit, Job, Outcome, counted


@dataclass(frozen=True)
class ClipSettings:
    per_cycle: bool = False  # also one clip for each cycle
    to_origin: bool = False
    with_transitions: bool = False  # from cut to cut, so that the clips add up to the take
    as_assets: bool = True


@dataclass(frozen=True, kw_only=True)
class MadeClips(Outcome):
    names: tuple[str, ...]


def _write_clip(take: Take, members: list[Member], name: str, motion: Motion, first: int) -> Slot:
    """A motion made from the take's samples from `first` on, with its faces and props."""
    timing = replace(take.timing, first=FIRST_FRAME, count=len(motion))
    times = (first + np.arange(len(motion))) / motion.rate
    curves = writing.all_curves(take.rig, motion, take.curves)
    slot = writing.derive_retimed(take, name, curves, timing, times)
    if take.contacts:
        records.CONTACTS.set(slot, take.contacts.cut(times[0], times[-1]))
    accompanied.cut(members, take, replace(take, slot=slot, timing=timing, curves=curves), times)
    return slot


def _pieces(segmentation: Segmentation, settings: ClipSettings) -> list[tuple[str, float, float]]:
    behaviours = [each for each in segmentation.segments() if each.kind == "behaviour"]
    names, pieces = results.numbered_labels(segmentation), []
    for name, each, span in zip(names, behaviours, segmentation.spans(), strict=True):
        pieces.append((name, *(span if settings.with_transitions else (each.start, each.end))))
        cycles = pairwise(each.cycles if settings.per_cycle else ())
        pieces += [(f"{name} cycle {number}", *cycle) for number, cycle in enumerate(cycles, 1)]
    return pieces


def make_clips(armature: Object, settings: ClipSettings) -> Job[MadeClips]:
    """One action for each behaviour. The take stays current, and is segmented if it is not yet."""
    take = takes.finished_take(armature)
    stored = take.slot and records.SEGMENTATION.get(take.slot)

    def compute(progress: Progress) -> Commit[MadeClips]:
        segmentation = stored or segment(analyses.analysis_of(take, Method.NEIGHBOURS, progress)[1])
        clips, unsure = [], take.anatomy.warnings()
        for name, start, end in _pieces(segmentation, settings):
            first, stop = take.timing.samples_between(start, end)
            if stop - first > 1:
                motion = take.motion.cut(first, stop)
                motion = to_origin(motion, take.anatomy) if settings.to_origin else motion
                clips.append((name, motion, first))

        def commit() -> MadeClips:
            if not stored:
                results.store_segmentation(armature, results.own_slot(take), segmentation)
            members = accompanied.of_take(take)
            slots = [_write_clip(take, members, *clip) for clip in clips]
            for slot in slots if settings.as_assets else ():
                actions.mark_as_asset(slot.action, f"From {take.name}")
            names = tuple(slot.name for slot in slots)
            missed = tuple(f'"{s.name}": {warning}' for s in slots for warning in s.warnings)
            return MadeClips(f"Made {counted(len(names), 'clip')}", unsure + missed, names=names)

        return commit

    return Job(compute)


def bake(armature: Object) -> Outcome:
    """What the NLA and the active action play, as one action."""
    slot = takes.current_slot(armature)
    take = takes.played_take(armature, takes.keyed_rig(armature))
    mended = writing.changed_curves(take, take.motion)  # no NaN, flipped sign or wrapped angle
    result = writing.derive(take, f"{slot.name if slot else armature.name} baked", mended)
    if slot and results.timing_of(armature, slot).count == take.timing.count:
        records.pass_on(slot, result)
    company.note(result, company.of(armature, slot))
    warnings = results.adopt(take, result, take.timing, rebuild=False)
    return Outcome(f'Baked "{result.name}"', warnings)
