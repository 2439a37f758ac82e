"""Cutting the current take into clips, loops and shorter takes."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from bpy.types import Object

from ..algorithms.blending import loops, travel
from ..algorithms.body.ground_plane import to_origin
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress
from ..algorithms.segmentation import edits
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.segmentation.segmenter import segment
from ..algorithms.segmentation.settings import Method
from ..scene import records, takes, writing
from ..scene.importing import FIRST_FRAME
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing
from . import analyses, results
from .contacts import contacts_of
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


@dataclass(frozen=True, kw_only=True)
class Looped(Outcome):
    loop: loops.Loop


def write_part(take: Take, name: str, motion: Motion, first: int, frame: float) -> Slot:
    """A motion made from the take's samples from `first` on, as an action starting at `frame`."""
    timing = replace(take.timing, first=frame, count=len(motion))
    times = (first + np.arange(len(motion))) / motion.rate
    curves = writing.all_curves(take.rig, motion, take.curves)
    slot = writing.derive_retimed(take, name, curves, timing, times)
    if take.contacts:
        records.CONTACTS.set(slot, take.contacts.cut(times[0], times[-1]))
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
    take = takes.current_take(armature)
    stored = take.slot and records.SEGMENTATION.get(take.slot)

    def compute(progress: Progress) -> Commit[MadeClips]:
        segmentation = stored or segment(analyses.analysis_of(take, Method.NEIGHBOURS, progress)[1])
        clips = []
        for name, start, end in _pieces(segmentation, settings):
            first, stop = take.timing.samples_between(start, end)
            if stop - first > 1:
                motion = take.motion.cut(first, stop)
                motion = to_origin(motion, take.anatomy) if settings.to_origin else motion
                clips.append((name, motion, first))

        def commit() -> MadeClips:
            if not stored:
                results.store_segmentation(armature, results.own_slot(take), segmentation)
            slots = [write_part(take, *clip, FIRST_FRAME) for clip in clips]
            for slot in slots if settings.as_assets else ():
                slot.action.asset_mark()
                slot.action.asset_data.description = f"From {take.name}"
            names = tuple(slot.name for slot in slots)
            return MadeClips(f"Made {counted(len(names), 'clip')}", names=names)

        return commit

    return Job(compute)


def trim(armature: Object, frames: tuple[float, float]) -> Outcome:
    """Keeps the take from one frame to another, at the frames where it is."""
    take = takes.current_take(armature)
    first, stop = take.timing.samples_between(*(take.timing.seconds_at(frame) for frame in frames))
    if stop - first < 2:
        within = f"{take.timing.first:.0f} to {take.timing.last:.0f}"
        raise UserError(f"The frame range holds nothing of the take: choose one within {within}")
    motion = take.motion.cut(first, stop)
    slot = write_part(take, f"{take.name} trimmed", motion, first, take.timing.frames()[first])
    if segmentation := take.slot and records.SEGMENTATION.get(take.slot):
        start = first / motion.rate
        records.SEGMENTATION.set(slot, edits.cut(segmentation, start, start + motion.duration))
    return Outcome(f"Trimmed to {motion.duration:.1f} s", results.adopt(take, slot))


def make_loop(
    armature: Object, in_place: bool, frames: tuple[int, int] | None = None
) -> Job[Looped]:
    """From the best whole cycles of the take, or of the part of it within `frames`."""
    take = takes.current_take(armature)
    span = [take.timing.seconds_at(frame) for frame in frames] if frames else [0, np.inf]
    first, stop = take.timing.samples_between(*span)

    def compute(progress: Progress) -> Commit[Looped]:
        start, motion = first / take.timing.rate, take.motion.cut(first, stop)
        contacts = contacts_of(take)
        contacts = contacts and contacts.cut(start, start + motion.duration)
        loop = loops.make_loop(motion, take.anatomy, contacts, in_place, progress)
        curves = writing.all_curves(take.rig, loop.motion, take.curves)

        def commit() -> Looped:
            timing = replace(Timing.of(loop.motion, take.timing.fps), first=FIRST_FRAME)
            times = start + np.linspace(loop.first, loop.last, len(loop.motion))
            slot = writing.derive_retimed(take, f"{take.name} loop", curves, timing, times)
            writing.repeat_for_ever(slot)
            message = f"Loop of {loop.motion.duration:.2f} s, frames 1 to {timing.last:g}"
            return Looped(message, results.adopt(take, slot, timing), loop=loop)

        return commit

    return Job(compute)


def move_travel(armature: Object, to: travel.Carrier) -> Job[Outcome]:
    take = takes.current_take(armature)

    def compute(progress: Progress) -> Commit[Outcome]:
        curves = writing.changed_curves(take, travel.move_travel(take.motion, take.anatomy, to))

        def commit() -> Outcome:
            place = to.name.lower()
            slot = writing.derive(take, f"{take.name} on {place}", curves)
            return Outcome(f"The travel is on the {place}", results.adopt(take, slot, take.timing))

        return commit

    return Job(compute)


def bake(armature: Object) -> Outcome:
    """What the NLA and the active action play, as one action."""
    slot = takes.current_slot(armature)
    take = takes.played_take(armature)
    mended = writing.changed_curves(take, take.motion)  # no NaN, flipped sign or wrapped angle
    result = writing.derive(take, f"{slot.name if slot else armature.name} baked", mended)
    if slot and results.timing_of(armature, slot).count == take.timing.count:
        records.pass_on(slot, result)
    warnings = results.adopt(take, result, take.timing, rebuild=False)
    return Outcome(f'Baked "{result.name}"', warnings)
