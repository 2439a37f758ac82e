"""Soles on the floor, judged by the mesh that Blender deforms."""

from itertools import product

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import skins
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.characters import add_character as add_from_file
from support import terrain
from support.captures import capture_path
from support.characters import add_character, stretched
from support.stage import add, ops, performance

PLATFORM = 0.06  # by which the shoes reach under the bones' own floor


def shoe(armature, side, skinned=True):
    x = 0.09 if side == "L" else -0.09
    corners = list(product((x - 0.04, x + 0.04), (0.06, -0.135, -0.21), (-PLATFORM, 0.05)))
    mesh = bpy.data.objects.new(f"Shoe.{side}", bpy.data.meshes.new("Shoe"))
    mesh.data.from_pydata(corners, [], [])
    bpy.context.scene.collection.objects.link(mesh)
    if skinned:
        for bone, is_toe in (("Foot", False), ("Toe", True)):
            members = [index for index, at in enumerate(corners) if (at[1] < -0.2) == is_toe]
            mesh.vertex_groups.new(name=f"{bone}.{side}").add(members, 1.0, "REPLACE")
        mesh.modifiers.new("Armature", "ARMATURE").object = armature
        mesh.parent = armature
    else:
        bone = armature.data.bones[f"Foot.{side}"]
        mesh.parent, mesh.parent_type, mesh.parent_bone = armature, "BONE", bone.name
        tail = bone.matrix_local.copy()
        tail.translation = bone.tail_local
        mesh.matrix_parent_inverse = tail.inverted()
    return mesh


def vertices(meshes, frame):
    bpy.context.scene.frame_set(frame)
    shown = [mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()) for mesh in meshes]
    return [np.array([m.matrix_world @ vertex.co for vertex in m.data.vertices]) for m in shown]


def heights(meshes, frames):
    """(frames, meshes, vertices)."""
    return np.array([vertices(meshes, frame) for frame in frames])[..., 2]


@pytest.mark.parametrize("skinned", [True, False], ids=["weights", "bone parent"])
def test_pitched_shoes_come_to_stand_flat_on_the_floor(skinned):
    armature = add(terrain.pitched(performance("wave"), 25))
    armature.scale = (0.5,) * 3
    shoes = [shoe(armature, side, skinned) for side in "LR"]
    assert heights(shoes, [40]).min() < -0.05
    ops.ground()
    assert np.abs(heights(shoes, range(1, 120, 9))[..., ::2]).max() < 0.004


def test_retargeted_shoes_stay_on_the_floor_through_a_walk():
    add(terrain.pitched(performance("walk"), 25))
    character = add_character(stretched())
    shoes = [shoe(character, side) for side in "LR"]
    ops.retarget(target=character.name)
    assert np.abs(heights(shoes, range(1, 220, 3)).min(axis=(1, 2))).max() < 0.01


def test_a_depth_cameras_squat_stands_flat_on_a_real_character():
    ops.import_capture(filepath=str(capture_path("pairs/kinect_m01_s01_e02.bvh")))
    source = bpy.context.object
    ops.clean_up(auto=True)
    character = add_from_file(capture_path("characters/unreal_names.glb"))
    meshes = skins.meshes_of(character)
    rest = np.vstack(vertices(meshes, 1))
    select_only([source])
    ops.retarget(target=character.name)
    sole = rest[:, 2] < 0.02
    behind = rest[:, 1] > np.median(rest[sole, 1])
    for frame in range(1, 66, 8):
        now = np.vstack(vertices(meshes, frame))[:, 2]
        for side, end in product((rest[:, 0] > 0, rest[:, 0] < 0), (behind, ~behind)):
            assert abs(now[sole & side & end].min()) < 0.01
