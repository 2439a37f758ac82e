"""The poses that Blender shows, where constraints, drivers or a parent add to the keys."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion import rotations
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array
from . import layout, mixes, playback, takes, writing
from .armatures import constrained
from .slots import Slot
from .takes import Take

TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
PLAYING_ALONE = {
    "use_nla": False,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
    "action_influence": 1.0,
}


def _follows_keys(armature: Object) -> bool:
    """Whether its own keys are all that moves the armature."""
    parent = armature.parent
    while parent:
        if parent.animation_data or parent.constraints:
            return False
        parent = parent.parent
    return not constrained(armature, ["", *armature.pose.bones.keys()])


def shown_take(armature: Object) -> Take:
    """The current take, unless other strips or the action's own settings add to what it plays."""
    slot, data = takes.current_slot(armature), armature.animation_data
    if not slot:
        return takes.played_take(armature)
    take, tracks = takes.read_take(armature, slot), mixes.playing_tracks(armature)
    if data.action:
        paths = {curve.data_path for curve in slot.curves()}
        below = {c.data_path for each in playback.playing_slots(armature) for c in each.curves()}
        blends = data.action_blend_type != "REPLACE" or data.action_influence < 1
        is_alone = not (below - paths or any(track.is_solo for track in tracks) or blends)
    else:
        is_alone = len(tracks) == len(layout.our_tracks(armature))
        is_alone &= all(track.name in layout.TRACKS for track in tracks)
    if is_alone and not _has_modifiers(slot):
        return take
    return replace(takes.played_take(armature), name=take.name)


def _has_modifiers(slot: Slot) -> bool:
    """Repeating changes nothing between the first key and the last."""
    modifiers = (modifier for curve in slot.curves() for modifier in curve.modifiers)
    return any(not modifier.mute and modifier.type != "CYCLES" for modifier in modifiers)


def is_as_keyed(take: Take) -> bool:
    return _follows_keys(take.armature) and not (take.slot and _has_modifiers(take.slot))


def shown_motion(take: Take, alone: bool) -> Motion:
    """Has Blender play the take's frames: as the scene is, or with the take's action `alone`."""
    armature, skeleton = take.armature, take.rig.skeleton
    bones = armature.pose.bones
    worlds = np.empty((take.timing.count, 4, 4))
    poses: Any = np.empty((take.timing.count, len(bones) * 16), np.float32)
    with pose_kept(armature), playback.stepping() as go, _playing(take) if alone else nullcontext():
        for sample, frame in enumerate(take.timing.frames().round(4).tolist()):
            go(frame)
            worlds[sample] = np.array(armature.matrix_world)
            bones.foreach_get("matrix", poses[sample])
    poses = poses.reshape(len(poses), -1, 4, 4).swapaxes(2, 3)

    motion = Motion.at_rest(replace(skeleton, placement=np.eye(4)), take.timing.rate, len(poses))
    motion = motion.map(np.array)
    _store(motion, OBJECT, worlds)
    for bone, parent in enumerate(skeleton.parents[1:], 1):
        above = np.eye(4)
        above[:3, :3] = rotations.to_matrix(skeleton.rest_rotations[bone])
        above[:3, 3] = skeleton.rest_offsets[bone]
        if parent != OBJECT:
            above = poses[:, bones.find(skeleton.names[parent])] @ above
        _store(motion, bone, np.linalg.pinv(above) @ poses[:, bones.find(skeleton.names[bone])])
    return motion


def unparented(motion: Motion) -> Motion:
    """The same world motion, with the placement moved into the object's own transform."""
    placement = motion.skeleton.placement
    if np.array_equal(placement, np.eye(4)):
        return motion
    own = np.tile(np.eye(4), (len(motion), 1, 1))
    own[:, :3, :3] = (
        rotations.to_matrix(motion.rotations[:, OBJECT]) * motion.scales[:, OBJECT, None]
    )
    own[:, :3, 3] = motion.translations[:, OBJECT]
    result = replace(motion.map(np.array), skeleton=replace(motion.skeleton, placement=np.eye(4)))
    _store(result, OBJECT, placement @ own)
    return result


def _store(motion: Motion, bone: int, matrices: Array) -> None:
    """Shear, which keys cannot hold, is dropped."""
    linear = np.nan_to_num(matrices[:, :3, :3])
    scales = np.linalg.norm(linear, axis=1) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]
    turns = rotations.from_matrix(linear / np.where(scales == 0, 1, scales)[:, None])
    motion.rotations[:, bone] = rotations.continuous(turns)
    motion.translations[:, bone], motion.scales[:, bone] = matrices[:, :3, 3], scales


@contextmanager
def pose_kept(armature: Object) -> Iterator[None]:
    """Blender drops a pose that is not keyed yet, and leaves a channel where any action put it."""
    owners = (armature, *armature.pose.bones)
    pose = [(owner, name, getattr(owner, name)[:]) for owner in owners for name in TRANSFORMS]
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for owner, name, values in pose:
            if getattr(owner, name)[:] != values:
                setattr(owner, name, values)


@contextmanager
def _playing(take: Take) -> Iterator[None]:
    armature = take.armature
    slot = take.slot or writing.create(armature, take.rig, take.name, take.curves, take.timing)
    had_data = armature.animation_data is not None
    data = armature.animation_data_create()
    before = Slot.of(data, armature) if data.action else None
    settings = {name: getattr(data, name) for name in PLAYING_ALONE}
    try:
        slot.assign(data)
        for name, value in PLAYING_ALONE.items():
            setattr(data, name, value)
        yield
    finally:
        data.action = None
        if before:
            before.assign(data)
        for name, value in settings.items():
            setattr(data, name, value)
        if not had_data:
            armature.animation_data_clear()
        if not take.slot:
            bpy.data.actions.remove(slot.action)
