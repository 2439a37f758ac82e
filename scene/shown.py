"""The poses that Blender shows, where constraints, drivers or a parent add to the keys."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion.kinematics import Poses
from ..algorithms.motion.model import OBJECT, Motion, Skeleton
from ..algorithms.numerics.arrays import Array
from . import layout, mixes, playback, takes, writing
from .armatures import constrained
from .bodies import object_matrices, parts
from .controls import has_moving_parent
from .slots import Slot
from .takes import Take
from .watching import Watch, watching


def _follows_keys(armature: Object) -> bool:
    """Whether its own keys are all that moves the armature."""
    names = ["", *armature.pose.bones.keys()]
    return not (has_moving_parent(armature) or constrained(armature, names))


def shown_take(armature: Object) -> Take:
    """The current take, unless other strips or the action's own settings add to what it plays."""
    slot, data = takes.current_slot(armature), armature.animation_data
    rig = takes.keyed_rig(armature)
    if not slot:
        return takes.played_take(armature, rig)
    take, tracks = takes.read_take(armature, slot, rig), mixes.playing_tracks(armature)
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
    return replace(takes.played_take(armature, rig), name=take.name)


def _has_modifiers(slot: Slot) -> bool:
    """Repeating changes nothing between the first key and the last."""
    modifiers = (modifier for curve in slot.curves() for modifier in curve.modifiers)
    return any(not modifier.mute and modifier.type != "CYCLES" for modifier in modifiers)


def is_as_keyed(take: Take) -> bool:
    return _follows_keys(take.armature) and not (take.slot and _has_modifiers(take.slot))


@contextmanager
def playing(take: Take, alone: bool) -> Iterator[Watch]:
    """Has Blender play the armature: as the scene is, or with the take's action `alone`."""
    with (
        _as_action(take) if alone else nullcontext(mixes.Mix.of(take.armature)) as played,
        watching(take.armature, take.rig, played, modifiers=True) as watch,
    ):
        yield watch


def shown_poses(watch: Watch, frames: Array, skeleton: Skeleton) -> Poses:
    """Of any of the armature's bones, whatever their parents are in the skeleton."""
    seen = watch(frames, skeleton.names[1:])
    bones = (seen.world @ seen.bones[name] for name in skeleton.names[1:])
    matrices = np.stack([each[:, :3].astype(np.float32) for each in (seen.world, *bones)], axis=1)
    return Poses(skeleton, matrices[..., 3], matrices[..., :3])


def unparented(motion: Motion) -> Motion:
    """The same world motion, with the placement moved into the object's own transform."""
    placement = motion.skeleton.placement
    if np.array_equal(placement, np.eye(4)):
        return motion
    result = replace(motion.map(np.array), skeleton=replace(motion.skeleton, placement=np.eye(4)))
    for values, part in zip(
        result.arrays(), parts(placement @ object_matrices(motion)), strict=True
    ):
        values[:, OBJECT] = part
    return result


@contextmanager
def _as_action(take: Take) -> Iterator[Slot]:
    slot = take.slot or writing.create(take.armature, take.rig, take.name, take.curves, take.timing)
    try:
        yield slot
    finally:
        if not take.slot:
            bpy.data.actions.remove(slot.action)
