"""Cutting the current take into clips, and baking the NLA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from bpy.types import Object

from ..algorithms.body.ground_plane import setting_out, to_origin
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
from . import results
from .company import clips as accompanied
from .job import Commit, Job, Outcome, counted
from .performance import casts, cuts


@dataclass(frozen=True)
class ClipSettings:
    per_cycle: bool = False  # also one clip for each cycle
    to_origin: bool = False
    with_transitions: bool = False  # from cut to cut, so that the clips add up to the take
    as_assets: bool = True


@dataclass(frozen=True, kw_only=True)
class MadeClips(Outcome):
    names: tuple[str, ...]


# A motion, the take's sample at which it starts, and the frames by which it starts after its clip
_Piece = tuple[Motion, int, float]


def _write_clip(
    take: Take, members: list[Member], name: str, motion: Motion, first: int, late: float
) -> Slot:
    """With its faces and props."""
    timing = replace(take.timing, first=FIRST_FRAME + late, count=len(motion))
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


def make_clips(
    armature: Object, settings: ClipSettings, partners: Sequence[Object] = ()
) -> Job[MadeClips]:
    """One action for each behaviour. The take stays current, and is segmented if it is not yet.

    Partners get theirs at the same frames, and move to the origin with the first.
    """
    cast = [armature, *partners]
    every = [takes.finished_take(each) for each in cast]
    casts.check_clocks(every)
    take = every[0]
    stored = take.slot and records.SEGMENTATION.get(take.slot)

    def compute(progress: Progress) -> Commit[MadeClips]:
        segmentation = stored or segment(
            cuts.analysis_of(every, Method.NEIGHBOURS, progress, False)[1]
        )
        pieces = _pieces(segmentation, settings)
        found = ((name, _cut(every, start, end, settings.to_origin)) for name, start, end in pieces)
        clips = [(name, parts) for name, parts in found if parts[0]]
        unsure = [each.anatomy.warnings() for each in every]

        def commit() -> MadeClips:
            seats = [casts.new_seats(cast) for _ in clips]

            def write(index: int) -> MadeClips:
                own, slots = every[index], []
                if not stored:
                    shared = cuts.at_the_same_frames(segmentation, take.timing, own.timing)
                    results.store_own_segmentation(cast[index], results.own_slot(own), shared)
                members = accompanied.of_take(own)
                for (name, parts), seated in zip(clips, seats, strict=True):
                    if part := parts[index]:
                        title = f"{name} of {cast[index].name}" if partners else name
                        slots.append(_write_clip(own, members, title, *part))
                        records.SEAT.set(slots[-1], seated[index])
                for slot in slots if settings.as_assets else ():
                    actions.mark_as_asset(slot.action, f"From {own.name}")
                names = tuple(slot.name for slot in slots)
                missed = tuple(f'"{s.name}": {warning}' for s in slots for warning in s.warnings)
                message = f"Made {counted(len(names), 'clip')}"
                return MadeClips(message, unsure[index] + missed, names=names)

            return casts.committed(cast, write, () if stored else casts.new_seats(cast))

        return commit

    return Job(compute)


def _cut(cast: Sequence[Take], start: float, end: float, centred: bool) -> list[_Piece | None]:
    """From one second of the first take to another. None where a take has nothing then."""
    lead, pieces = cast[0], []
    frames = lead.timing.frames()[np.subtract(lead.timing.samples_between(start, end), (0, 1))]
    for take in cast:
        first, stop = take.timing.samples_between(*map(take.timing.seconds_at, frames))
        late = max(take.timing.first - frames[0], 0)
        pieces.append((take.motion.cut(first, stop), first, late) if stop - first > 1 else None)
    if not (centred and pieces[0]):
        return pieces
    way = setting_out(pieces[0][0], lead.anatomy)
    pairs = zip(cast, pieces, strict=True)
    return [p and (to_origin(p[0], take.anatomy, way), p[1], p[2]) for take, p in pairs]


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
