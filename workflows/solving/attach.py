"""Attaching markers to an armature's bones, and what is stored of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...algorithms.motion import gaps
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import Poses
from ...algorithms.numerics.arrays import Array
from ...algorithms.solving.attaching import FURTHEST, nearest_bones, place_on
from ...algorithms.solving.body import Body, Place
from ...algorithms.solving.gaps import is_seen, without_made_up
from ...algorithms.solving.jitter import calm_at
from ...algorithms.solving.naming import places_by_name
from ...scene import playback, records, schema, takes
from ...scene.controls import shown_bones
from ...scene.empties import Paths, moving_markers, named_collection, read_paths
from ...scene.rig import Rig
from ..job import Outcome, counted

LISTED = 3  # names in a message


@dataclass(frozen=True)
class Attachment:
    place: Place
    is_chosen: bool  # the user named the bone, so attaching again keeps it


ATTACHMENTS: records.Field[Mapping[str, Attachment]] = records.Field(
    "marker_attachments", schema.marker_attachments(Attachment, Place)
)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(f'"{name}"' for name in names[:LISTED]) + more


def places_of(armature: Object, body: Body, markers: Sequence[str]) -> dict[str, Place]:
    """Where those markers ride that are attached, or named after a bone."""
    places = places_by_name(markers, body.anatomy)
    for name, attachment in (ATTACHMENTS.get(armature) or {}).items():
        if name in markers:
            places[name] = attachment.place
            if attachment.place.bone not in armature.pose.bones:
                raise UserError(
                    f'"{name}" is attached to "{attachment.place.bone}", which is no longer a '
                    "bone: press Attach again"
                )
    return {name: places[name] for name in markers if name in places}


def attach(armature: Object, collection: str, frame: int, marker: str, bone: str) -> Outcome:
    """Attaches one marker, or else all that are not named after a bone, as they lie at `frame`."""
    markers = moving_markers(named_collection(collection))
    if marker and marker not in [each.name for each in markers]:
        raise UserError(f'"{collection}" has no marker "{marker}": choose another')
    if bone and not marker:
        raise UserError(f'No marker is given for "{bone}": choose one')
    if bone and bone not in armature.pose.bones:
        raise UserError(f'"{armature.name}" has no bone "{bone}": choose one from the list')
    bpy.context.view_layer.update()
    rig = takes.posed_rig(armature)
    if bone and (bone := rig.body_bone(bone)) not in rig.skeleton.names:
        raise UserError(f'"{bone}" is no part of the body: choose a bone that moves a limb')
    body = Body.of(gaps.bridged(rig.to_motion({})), takes.hints(armature, rig)[0])
    named = places_by_name([each.name for each in markers], body.anatomy)
    markers = [m for m in markers if (m.name == marker if marker else m.name not in named)]
    if not markers:
        return Outcome("Every marker is named after a bone, and needs no attaching")
    poses = _shown_pose(armature, rig, frame)
    paths = read_paths(markers, len(rig.bones))
    points = _points_at(paths, frame, body.anatomy.size)
    seen = is_seen(points)
    bones, distances = nearest_bones(body, poses, np.nan_to_num(points))

    stored = ATTACHMENTS.get(armature) or {}
    stored = {name: a for name, a in stored.items() if a.place.bone in armature.pose.bones}
    chosen = {name: a.place.bone for name, a in stored.items() if a.is_chosen}
    chosen |= {marker: bone}
    new, far = {}, []
    for name, point, nearest, distance in zip(paths.names, points, bones, distances, strict=True):
        if is_seen(point) and (chosen.get(name) or distance <= FURTHEST):
            index = rig.skeleton.names.index(chosen[name]) if chosen.get(name) else nearest
            new[name] = Attachment(place_on(poses, index, point), bool(chosen.get(name)))
        elif is_seen(point):
            far.append(name)
    unseen = [name for name, found in zip(paths.names, seen, strict=True) if not found]
    if not seen.any():
        raise UserError(f"Frame {frame} does not show {listed(unseen)}: choose another frame")
    if len(far) > len(new):
        raise UserError(
            f'"{armature.name}" is far from {listed(far)} at frame {frame}: '
            "move, scale and pose it to match the markers"
        )
    ATTACHMENTS.set(armature, stored | new)
    warnings = [f"Not attached, since far from every bone: {listed(far)}"] if far else []
    warnings += [f"Not seen at frame {frame}: {listed(unseen)}"] if unseen else []
    what = f'"{marker}" to "{new[marker].place.bone}"' if marker else counted(len(new), "marker")
    return Outcome(f"Attached {what} at frame {frame}", (*body.anatomy.warnings(), *warnings))


def detach(armature: Object, marker: str) -> Outcome:
    """One marker, or else all."""
    stored = ATTACHMENTS.get(armature) or {}
    if marker and marker not in stored:
        raise UserError(f'"{marker}" is not attached: to leave it out, move it from the collection')
    kept = {name: each for name, each in stored.items() if marker and name != marker}
    ATTACHMENTS.set(armature, kept or None)
    return Outcome(f"Detached {counted(len(stored) - len(kept), 'marker')}")


def _shown_pose(armature: Object, rig: Rig, frame: int) -> Poses:
    """With constraints, and at the present frame with what is posed but not keyed."""

    def matrices() -> Array:
        own = [armature.pose.bones[name].matrix for name in shown_bones(rig)]
        return np.array(armature.matrix_world) @ np.array([np.eye(4), *own])

    if frame == bpy.context.scene.frame_current:
        world = matrices()
    else:
        with playback.stepping() as go:
            go(frame)
            world = matrices()
    if not np.isfinite(world).all():
        raise UserError(f'"{armature.name}" has no valid pose at frame {frame}: choose another')
    return Poses(rig.skeleton, world[None, :, :3, 3], world[None, :, :3, :3])


def _points_at(paths: Paths, frame: int, size: float) -> Array:
    timing = paths.timing
    sample = round((frame - timing.first) / timing.step)
    if not 0 <= sample < timing.count:
        raise UserError(
            f"The markers are not animated at frame {frame}: "
            f"choose one from {timing.first:.0f} to {timing.last:.0f}"
        )
    return calm_at(without_made_up(paths.positions), sample, timing.rate, size)
