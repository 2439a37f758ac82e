"""Reading a `Rig` from an armature, and building an armature from a `Skeleton`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..algorithms.motion import limits, rotations
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, Skeleton
from .rig import KINDS, BoneSetup, Rig, Values, data_path, property_name, to_quats


def active_armature() -> Object:
    """The active armature, or the one that moves the active mesh."""
    active = bpy.context.view_layer.objects.active
    armature = active if not active or active.type == "ARMATURE" else active.find_armature()
    if not armature:
        raise UserError("No armature is active: select one, or import a capture")
    return armature


def editable_armature() -> Object:
    return checked_editable(active_armature(), "The armature")


def checked_editable(armature: Object, subject: str) -> Object:
    if armature.library or (
        armature.override_library and armature.override_library.is_system_override
    ):
        raise UserError(f"{subject} is linked from another file: make a library override of it")
    if armature.mode == "EDIT":
        raise UserError(f"{subject} is in Edit Mode: switch to Object or Pose Mode")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise UserError("An NLA strip is being tweaked: press Tab over the NLA editor to finish")
    return armature


def read_rig(armature: Object, resting: Mapping[str, Values]) -> Rig:
    """`resting` holds, by data path, values to take in place of the armature's present ones."""
    limits.JOINTS.check(len(armature.pose.bones), f'"{armature.name}"')
    if not armature.pose.bones:
        raise UserError(f'"{armature.name}" has no bones')
    bones = sorted(armature.pose.bones, key=lambda bone: len(bone.parent_recursive))
    index = {bone.name: number for number, bone in enumerate(bones)}
    parents = [index[bone.parent.name] if bone.parent else -1 for bone in bones]
    rests = np.array([*(bone.bone.matrix_local for bone in bones), np.eye(4)])
    relative = np.linalg.solve(rests[parents], rests[:-1])
    skeleton = Skeleton.from_bones(
        list(index),
        parents,
        rest_offsets=relative[:, :3, 3],
        tips=np.array([(0, bone.bone.length, 0) for bone in bones]),
        rest_rotations=rotations.from_matrix(relative[:, :3, :3]),
    )
    setups = [_setup(armature, "", resting)]
    for bone in bones:
        setups.append(
            replace(
                _setup(bone, bone.name, resting),
                connected=bone.bone.use_connect and bone.parent is not None,
                local_location=bone.bone.use_local_location,
                inherits_rotation=bone.bone.use_inherit_rotation,
                inherits_scale=not bone.bone.inherit_scale.startswith("NONE"),
            )
        )
    return Rig(replace(skeleton, placement=_placement(armature)), tuple(setups), _delta(armature))


def read_object_rig(thing: Object) -> Rig:
    """Of an object alone, such as a prop or a camera."""
    skeleton = Skeleton.from_bones([], [], np.zeros((0, 3)), np.zeros((0, 3)))
    skeleton = replace(skeleton, placement=_placement(thing))
    return Rig(skeleton, (_setup(thing, "", {}),), _delta(thing))


def _setup(owner: Any, name: str, resting: Mapping[str, Values]) -> BoneSetup:
    mode = owner.rotation_mode
    rotation, translation, scale = (
        tuple(resting.get(data_path(name, mode, kind), getattr(owner, property_name(mode, kind))))
        for kind in KINDS
    )
    return BoneSetup(mode, rotation, translation, scale)


def _delta(armature: Any) -> BoneSetup:
    mode, turn = armature.rotation_mode, rotations.IDENTITY
    if mode != "AXIS_ANGLE":
        values = getattr(armature, "delta_" + property_name(mode, "rotation"))
        turn = to_quats(np.array([values[:]]), mode)[0]
    return BoneSetup(
        "QUATERNION", tuple(turn.tolist()), armature.delta_location[:], armature.delta_scale[:]
    )


def _placement(child: Any) -> Any:
    """The space that an object's own transform is in. World matrices may be out of date."""
    parent = child.parent
    if not parent:
        return np.eye(4)
    if child.parent_type != "OBJECT" or parent.constraints:
        return np.array(child.matrix_world @ child.matrix_basis.inverted_safe())
    return _placement(parent) @ np.array(parent.matrix_basis @ child.matrix_parent_inverse)


def selected_bones(armature: Object) -> frozenset[str]:
    bones: Any = armature.pose.bones if bpy.app.version >= (5, 0) else armature.data.bones
    return frozenset(bone.name for bone in bones if bone.select)


def active_bone(armature: Any) -> str:
    return armature.data.bones.active.name if armature.data.bones.active else ""


def constrained(armature: Object, bones: Iterable[str], limits_too: bool = True) -> list[str]:
    """Those of the bones that a constraint or a driver moves. The object's name is empty."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    driven = {driver.data_path for driver in drivers if not driver.mute}
    moved = set()
    for name in ["", *armature.pose.bones.keys()]:
        owner: Any = armature.pose.bones[name] if name else armature
        if any(data_path(name, owner.rotation_mode, kind) in driven for kind in KINDS):
            moved.add(name)
        for constraint in owner.constraints:
            counts = limits_too or not constraint.type.startswith("LIMIT_")
            if counts and constraint.enabled and constraint.influence > 0:
                moved.add(name)
                if constraint.type in {"IK", "SPLINE_IK"}:
                    chain = owner.parent_recursive[: constraint.chain_count - 1]
                    chain = chain if constraint.chain_count else owner.parent_recursive
                    moved.update(bone.name for bone in chain)
    return [name for name in bones if name in moved]


def show_bone(armature: Object, name: str) -> None:
    """Makes it the active bone, if there is one of that name."""
    if name in armature.data.bones:
        armature.data.bones.active = armature.data.bones[name]


def select_only(objects: list[Object]) -> None:
    """The first becomes the active object."""
    bpy.context.view_layer.update()  # or it still lists what was removed
    for other in bpy.context.view_layer.objects.selected[:]:
        other.select_set(False)
    for chosen in objects:
        chosen.select_set(True)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def hide(thing: Object) -> None:
    thing.hide_set(True)


def leave_edit_modes() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def build_armature(skeleton: Skeleton, name: str) -> tuple[Object, tuple[str, ...]]:
    """A new, active armature and its bones' names, which Blender may have shortened or numbered.

    The skeleton's bones must point along their own Y axes.
    """
    leave_edit_modes()
    data = bpy.data.armatures.new(name)
    armature = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(armature)
    select_only([armature])
    rest = forward(Motion.at_rest(skeleton))
    tails = rest.tails()[0]
    bones: list[Any] = [None]
    bpy.ops.object.mode_set(mode="EDIT")
    for index, parent in enumerate(skeleton.parents[1:], 1):
        bone = data.edit_bones.new(skeleton.names[index])
        bone.head, bone.tail, bone.parent = rest.heads[0, index], tails[index], bones[parent]
        bone.align_roll(Matrix(rest.axes[0, index].tolist()).col[2])
        bones.append(bone)
    names = ("", *(bone.name for bone in bones[1:]))
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature, names
