"""Previewing a hit of a search, and making it a clip."""

from collections.abc import Callable
from dataclasses import replace

import bpy
from bpy.types import Object

from ...algorithms.body import ground_plane
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.progress import Progress
from ...scene import crowds, takes, writing
from ...scene.slots import Slot
from ...scene.takes import Take
from ..job import Commit, Job, Outcome
from .sources import Source, read_source

PREVIEW = crowds.Shelf("Hit Preview")
BESIDE = 1.2  # sizes from the character to its preview


def make_clip(armature: Object, source: Source) -> Job[Outcome]:
    """The current take stays as it is."""
    take = takes.current_take(armature)
    fit = read_source(take, source)

    def compute(progress: Progress) -> Commit[Outcome]:
        write = _writer(take, ground_plane.to_origin(fit(progress), take.anatomy), 1.0)
        name = f"{source.name} hit"

        def commit() -> Outcome:
            slot = write(name, armature)
            return Outcome(f'Made the clip "{slot.name}"', take.role_warnings() + slot.warnings)

        return commit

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
            crowds.only_to_look_at(copy)
            PREVIEW.give(copy[0], write("Hit Preview", copy[0]))
            bpy.context.scene.frame_set(round(frame))
            return Outcome(
                f'The copy beside the character shows "{source.name}": press Space',
                anatomy.warnings(),
            )

        return commit

    return Job(compute)


def _writer(take: Take, motion: Motion, first: float) -> Callable[[str, Object], Slot]:
    timing = replace(take.timing, first=first, count=len(motion))
    curves = writing.all_curves(take.rig, motion, take.curves)
    return lambda name, armature: writing.create(armature, take.rig, name, curves, timing)
