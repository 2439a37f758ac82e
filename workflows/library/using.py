"""Splicing a source onto the current take, previewing it, and making it a clip."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import bpy
from bpy.types import Object

from ...algorithms.body import ground_plane
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retrieval import splice as splicing
from ...algorithms.retrieval.regions import LOWER, Region, bones_of, require
from ...algorithms.retrieval.rhythm import Fit
from ...scene import crowds, records, takes, writing
from ...scene.armatures import constrained
from ...scene.slots import Slot
from ...scene.takes import Take
from .. import results
from ..job import Commit, Job, Outcome
from .searching import span_in
from .sources import Source, read_source

PREVIEW = crowds.Shelf("Hit Preview")
BESIDE = 1.2  # sizes from the character to its preview

Frames = tuple[float, float]


@dataclass(frozen=True)
class Settings:
    part: Region
    frames: Frames | None = None  # None is throughout
    fit: Fit = Fit.AUTO
    ease: float = splicing.Settings.ease
    tuning: float = 0.0
    query: Frames | None = None  # what tuning goes towards, if not the spliced frames


def splice(armature: Object, source: Source, settings: Settings) -> Job[Outcome]:
    take = takes.current_take(armature)
    timing, names = take.timing, take.rig.skeleton.names
    span = timing.samples_between(*span_in(take, settings.frames or (timing.first, timing.last)))
    if span[1] - span[0] < 2:
        raise UserError("The range is shorter than a frame of the take: choose a longer one")
    asked = settings.query and timing.samples_between(*span_in(take, settings.query))
    fit, bound = read_source(take, source), set(constrained(armature, names, limits_too=False))

    def compute(progress: Progress) -> Commit[Outcome]:
        groups = require(take.anatomy, settings.part)
        if held := [names[bone] for bone in bones_of(take.anatomy, groups) if names[bone] in bound]:
            raise UserError(
                f'A constraint or driver moves "{held[0]}": use Bake Action with Visual Keying and '
                "Clear Constraints first"
            )
        chosen = splicing.Settings(groups, settings.fit, settings.ease, settings.tuning)
        other, query = fit(stage(progress, 0, 0.7)), take.motion.cut(*asked) if asked else None
        motion, how = splicing.splice(take.motion, take.anatomy, other, span, chosen, query)
        curves = writing.changed_curves(take, motion)

        def commit() -> Outcome:
            slot = writing.derive(take, f"{take.name} with {source.name}", curves)
            writing.stop_repeating(slot)
            if set(groups) & set(LOWER):
                records.CONTACTS.set(slot, None)
            message = f'Spliced the {settings.part.label} of "{source.name}", {how}'
            return Outcome(message, results.adopt(take, slot, timing))

        return commit

    return Job(compute)


def make_clip(armature: Object, source: Source) -> Job[Outcome]:
    """The current take stays as it is."""
    take = takes.current_take(armature)
    fit = read_source(take, source)

    def compute(progress: Progress) -> Commit[Outcome]:
        write = _writer(take, ground_plane.to_origin(fit(progress), take.anatomy), 1.0)
        name = f"{source.name} hit"
        return lambda: Outcome(f'Made the clip "{write(name, armature).name}"')

    return Job(compute)


def preview(armature: Object, source: Source, frame: float) -> Job[Outcome]:
    """A copy of the character plays the source beside it, from that frame on."""
    take = takes.current_take(armature)
    fit, timing = read_source(take, source), take.timing
    at = timing.samples_between(timing.seconds_at(frame), 0)[0]

    def compute(progress: Progress) -> Commit[Outcome]:
        motion, anatomy = fit(progress), take.anatomy
        poses = [forward(each) for each in (motion.cut(0, 1), take.motion.cut(at, at + 1))]
        theirs, ours = (
            ground_plane.level(each.heads[0, anatomy.hips], anatomy.up) for each in poses
        )
        facings = [ground_plane.level(anatomy.facing(each)[0], anatomy.up) for each in poses]
        shift = ours + BESIDE * anatomy.size * 1j * facings[1] - theirs * facings[1] / facings[0]
        turn = float(
            (ground_plane.headings(poses[1], anatomy) - ground_plane.headings(poses[0], anatomy))[0]
        )
        placed = ground_plane.moved(
            motion, [anatomy.hips], anatomy.up, turn, ground_plane.spatial(shift, anatomy.up)
        )
        write = _writer(take, placed, frame)

        def commit() -> Outcome:
            copy = PREVIEW.copy_family(
                crowds.family(armature), PREVIEW.emptied(armature), "preview"
            )
            crowds.silence(copy[0])
            for each in copy:
                each.hide_render = each.hide_select = True
                each.select_set(False)
            slot = write("Hit Preview", copy[0])
            slot.action.use_fake_user = False
            PREVIEW.claim(slot.action)
            slot.assign(copy[0].animation_data_create())
            bpy.context.scene.frame_set(round(frame))
            return Outcome(f'The copy beside the character shows "{source.name}": press Space')

        return commit

    return Job(compute)


def _writer(take: Take, motion: Motion, first: float) -> Callable[[str, Object], Slot]:
    timing = replace(take.timing, first=first, count=len(motion))
    curves = writing.all_curves(take.rig, motion, take.curves)
    return lambda name, armature: writing.create(armature, take.rig, name, curves, timing)
