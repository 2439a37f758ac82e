"""Adding a root bone to an armature, so that all it played before plays as it did."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.body.rooting import ROOT, with_root
from ..algorithms.motion.errors import UserError
from . import combining, keys, mixes
from .controls import ShownRig, mechanism_of
from .rig import BoneSetup, Channel, Rig, data_path
from .slots import Slot
from .takes import Take

OTHER_WAY = "or move the travel to the object"


def _check_addable(armature: Any, rig: Rig) -> None:
    if armature.override_library or armature.data.library or armature.data.override_library:
        raise UserError(
            f'"{armature.name}" has no root bone, and its bones are linked from another file: '
            f"add one there, {OTHER_WAY}"
        )
    if mechanism_of(rig):
        raise UserError(
            f'The control rig "{armature.name}" has no root bone: add one that its controls hang '
            f"from, {OTHER_WAY}"
        )


def rooted(take: Take) -> Take:
    """The take as it will be read once the armature has a root bone. Nothing is changed yet."""
    return replace(
        take,
        rig=rooted_rig(take.armature, take.rig),
        curves={shifted(channel): values for channel, values in take.curves.items()},
        unkeyed=None if take.unkeyed is None else np.insert(take.unkeyed, ROOT, False, axis=1),
    )


def rooted_rig(armature: Object, rig: Rig) -> Rig:
    _check_addable(armature, rig)
    return _rooted_rig(rig, _free_name(armature))


def shifted(channel: Channel) -> Channel:
    """The same channel in the `rooted_rig`."""
    bone, kind = channel
    return bone + (bone >= ROOT), kind


def _rooted_rig(rig: Rig, name: str) -> Rig:
    bones = (*rig.bones[:ROOT], BoneSetup(), *rig.bones[ROOT:])
    result = replace(rig, skeleton=with_root(rig.skeleton, name), bones=bones)
    if isinstance(result, ShownRig):
        return replace(result, whole=_rooted_rig(result.whole, name))
    return result


def _free_name(armature: Any) -> str:
    """Engines ignore case, and keys left over from a deleted bone must not come to life."""
    taken = {bone.name.casefold() for bone in armature.data.bones}
    keyed = {c.data_path for slot in mixes.Mix.of(armature).slots() for c in slot.curves()}
    owners = {path.rpartition(".")[0] for path in keyed}
    names = chain(["root", "root_motion"], (f"root_motion_{number}" for number in count(2)))
    return next(n for n in names if n not in taken and f'pose.bones["{n}"]' not in owners)


def add_missing(armature: Any, rig: Rig) -> bool:
    """Gives the armature the root bone of a `rooted` take's rig. True if it did not have it."""
    skeleton = rig.keyed.skeleton
    if (name := skeleton.names[ROOT]) in armature.data.bones:
        return False
    for user in (each for each in bpy.data.objects if each.data == armature.data and each.pose):
        _end_ik_chains(user)
    with _editing(armature.data) as bones:
        tops = [bone for bone in bones if not bone.parent]
        root = bones.new(name)
        root.head, root.tail, root.use_deform = (0, 0, 0), skeleton.tips[ROOT], False
        for bone in tops:
            bone.use_connect = False
            bone.parent = root
    _keep_at_rest(armature, name)
    return True


def _end_ik_chains(armature: Any) -> None:
    """A chain without a length reaches to the topmost bone, which would now be the root."""
    for bone in armature.pose.bones:
        for ik in (each for each in bone.constraints if each.type == "IK"):
            whole = len(bone.parent_recursive) + ik.use_tail
            ik.chain_count = min(ik.chain_count or whole, whole)


@contextmanager
def _editing(data: Any) -> Iterator[Any]:
    """Through a stand-in, since the armature itself may be hidden or in Pose Mode."""
    objects = bpy.context.view_layer.objects
    active, selected = objects.active, objects.selected[:]
    stand_in = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(stand_in)
    try:
        for each in selected:
            each.select_set(False)
        objects.active = stand_in
        with bpy.context.temp_override(active_object=stand_in, object=stand_in):
            bpy.ops.object.mode_set(mode="EDIT")
            yield data.edit_bones
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(stand_in)
        for each in selected:
            each.select_set(True)
        objects.active = active
        bpy.context.view_layer.update()


def _keep_at_rest(armature: Object, name: str) -> None:
    """Blender leaves a bone where the last action put it, so older ones would play displaced.

    But it resets whatever a strip has curves for, even a muted one.
    """
    slot = Slot.new(f".{mixes.ROOT_AT_REST}", armature)
    for path in (data_path(name, "QUATERNION", kind) for kind in ("translation", "rotation")):
        for index, value in enumerate(combining.at_rest(path)):
            keys.write_keys(slot.curve(path, index, name), np.ones(1), np.array([value]))
    track = armature.animation_data_create().nla_tracks.new()
    strip = track.strips.new(mixes.ROOT_AT_REST, 1, slot.action)
    slot.assign(strip)
    track.name = strip.name = mixes.ROOT_AT_REST
    strip.mute = track.lock = True
