"""Control rigs: a generated Rigify human, and two as a rigger would make them by hand."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.scene.armatures import build_armature, select_only

from .stage import played

LIMBS = [
    [f"{bone}.{side}" for bone in limb]
    for limb in (("Thigh", "Shin", "Foot"), ("UpperArm", "Forearm", "Hand"))
    for side in "LR"
]
JOINTS = ["Hips", "Head", *(bone for limb in LIMBS for bone in limb)]
IN_RIGIFY = {"Hips": "spine", "Head": "spine.006", "UpperArm": "upper_arm"}


GENERATE = """
import os, bpy
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.data.libraries.write(os.path.abspath("rig.blend"), {bpy.context.object})
os._exit(0)
"""


@cache
def _generated():
    """The folder of a file with the rig. A bpy 4.2 that generated one may crash later."""
    folder, blender = tempfile.TemporaryDirectory(), bpy.app.binary_path
    flags = ["-b", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
    command = [blender, *flags] if blender else [sys.executable, "-c"]
    subprocess.run([*command, GENERATE], cwd=folder.name, check=True, timeout=300)
    return folder


def rigify():
    with bpy.data.libraries.load(str(Path(_generated().name, "rig.blend"))) as (_, wanted):
        wanted.objects = ["rig"]
    rig = wanted.objects[0]
    bpy.context.scene.collection.objects.link(rig)
    parts = (name.partition(".") for name in JOINTS)
    rig["joints"] = [f"DEF-{IN_RIGIFY.get(a, a.lower())}{dot}{side}" for a, dot, side in parts]
    select_only([rig])
    return rig


def switch(rig, **properties):
    for bone in rig.pose.bones:
        for name in properties.keys() & bone.keys():
            bone[name] = properties[name]
    rig.update_tag()


def joints(rig, frames=None):
    """Where Blender shows the hips, the head and the limbs' joints (frames, JOINTS, 3)."""
    return played(rig, frames)[:, [*map(rig.pose.bones.find, rig.get("joints", JOINTS))], 0]


def _figure(name):
    """In Edit Mode, with knees and elbows a little bent, as IK needs them."""
    rig = build_armature(SKELETON, name)[0]
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for upper, lower, end in LIMBS:
        bones[upper].tail.y += -0.02 if "Thigh" in upper else 0.02
        bones[lower].head = bones[upper].tail
        bones[lower].use_connect = bones[end].use_connect = True
    return rig, bones


def _bone(bones, name, head, way, parent=None, roll=0.0):
    bone = bones.new(name)
    bone.head, bone.tail, bone.roll = head, Vector(head) + Vector(way), roll
    bone.parent, bone.use_deform = parent and bones[parent], False
    return bone


def _twin(bones, name, of, parent):
    return _bone(bones, name, bones[of].head, bones[of].vector, parent, bones[of].roll)


def _constrain(rig, bone, kind, target, **settings):
    constraint = rig.pose.bones[bone].constraints.new(kind)
    constraint.target, constraint.subtarget = rig, target
    for name, value in settings.items():
        setattr(constraint, name, value)
    if kind == "CHILD_OF":
        constraint.inverse_matrix = rig.data.bones[target].matrix_local.inverted()
    return constraint


def _pole_place(bones, lower):
    return bones[lower].head + Vector((0, -0.5 if "Shin" in lower else 0.5, 0))


def _ik(rig, lower, target, pole):
    """With the pole angle that leaves the limb at rest."""
    bones = rig.data.bones
    upper = bones[lower].parent
    along = (bones[lower].tail_local - upper.head_local).normalized()
    axis, towards = upper.matrix_local.col[0].xyz, bones[pole].head_local - upper.head_local
    axis, towards = (each - along * each.dot(along) for each in (axis, towards))
    angle = np.arctan2(towards.cross(axis).dot(along), towards.dot(axis))
    settings = {"pole_target": rig, "pole_subtarget": pole, "pole_angle": angle}
    return _constrain(rig, lower, "IK", target, chain_count=2, **settings)


def one_chain():
    """IK on the deforming bones, with poles. The hands' controls are Child Of the chest."""
    rig, bones = _figure("One Chain")
    _bone(bones, "base", (0, 0, 0), (0, 0.4, 0))
    bones["Hips"].parent = _bone(bones, "cog", (0, 0, 1), (0, 0.3, 0), "base")
    for number, (_, lower, end) in enumerate(LIMBS):
        _twin(bones, f"grip{number}", end, "base" if number < 2 else None)
        _bone(bones, f"aim{number}", _pole_place(bones, lower), (0, 0, 0.1), "base")
    bpy.ops.object.mode_set(mode="OBJECT")
    for number, (_, lower, end) in enumerate(LIMBS):
        _ik(rig, lower, f"grip{number}", f"aim{number}")
        _constrain(rig, end, "COPY_ROTATION", f"grip{number}")
        if number >= 2:
            _constrain(rig, f"grip{number}", "CHILD_OF", "Chest")
    return rig


def carelessly():
    """Every bone deforms but the hips. The feet are their own IK targets. There are no poles."""
    rig, bones = _figure("Careless")
    for _, lower, end in LIMBS:
        if "Shin" in lower:
            bones[end].parent = None
        else:
            _twin(bones, f"{end} IK", end, None).use_deform = True
    bones["Hips"].use_deform = False
    bpy.ops.object.mode_set(mode="OBJECT")
    for _, lower, end in LIMBS:
        _constrain(rig, lower, "IK", end if "Shin" in lower else f"{end} IK", chain_count=2)
    return rig


def three_chains(fk=0.0):
    """A slider blends FK and IK chains. The feet roll, and all is turned, scaled and in Eulers."""
    rig, bones = _figure("Three Chains")
    _bone(bones, "world", (0, 0, 0), (0, 0.4, 0))
    for number, (upper, lower, end) in enumerate(LIMBS):
        for kind in "ab":
            parent = bones[upper].parent.name
            for name in (upper, lower, end) if kind == "a" else (upper, lower):
                parent = _twin(bones, f"{kind} {name}", name, parent).name
        place = bones[end].head + Vector((0, 0.06, -0.08))
        _bone(bones, f"shoe{number}", place, (0, -0.2, 0)).use_local_location = False
        _bone(bones, f"roll{number}", bones[end].tail, -bones[end].vector, f"shoe{number}")
        _twin(bones, f"b {end}", end, f"roll{number}")
        _bone(bones, f"pole{number}", _pole_place(bones, lower), (0, 0, 0.1))
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["world"]["IK_FK"] = fk
    _constrain(rig, "Hips", "CHILD_OF", "world")
    for number, (upper, lower, end) in enumerate(LIMBS):
        _constrain(rig, f"shoe{number}", "CHILD_OF", "world")
        _constrain(rig, f"pole{number}", "CHILD_OF", f"shoe{number}")
        _ik(rig, f"b {lower}", f"b {end}", f"pole{number}")
        for name in (upper, lower, end):
            hidden = rig.pose.bones[f"b {name}"]
            hidden.lock_location = hidden.lock_rotation = hidden.lock_scale = (True,) * 3
            _constrain(rig, name, "COPY_ROTATION", hidden.name)
            driver = _constrain(rig, name, "COPY_ROTATION", f"a {name}").driver_add("influence")
            driver.driver.type, target = "SUM", driver.driver.variables.new().targets[0]
            target.id, target.data_path = rig, 'pose.bones["world"]["IK_FK"]'
    for bone in rig.pose.bones:
        bone.rotation_mode = "YZX"
    rig.scale, rig.rotation_euler.z, rig.location.x = (0.9,) * 3, 0.5, 1
    return rig
