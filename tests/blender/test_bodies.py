"""Bone roles in Blender: real characters, the reported files, and what is said when in doubt."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.panels.roles import strokes
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.workflows.roles import anatomy_of
from support import variants
from support.captures import capture_path
from support.characters import add_character, degrees_apart, joints
from support.command import batch, report
from support.production import production_rig
from support.real_roles import expected_roles
from support.stage import add, distance, ops, performance, played, refusal, save_and_reopen
from support.tools import TOOLS

WALK = performance("walk left")
ARMS = [f"{side}_{role}" for side in ("left", "right") for role in ("upper_arm", "forearm", "hand")]
WITHOUT_ROLES = {"reduce_keys", "trim", "bake", "export"}


def warning():
    return bpy.context.window_manager.smooth_segment.warning


def imported(name):
    ops.import_capture(filepath=str(capture_path(name)))
    return bpy.context.object


def character(name, folder):
    """By Blender's own importer, to which a VRM avatar is glTF."""
    bpy.ops.import_scene.gltf(filepath=str(shutil.copy(capture_path(name), folder / "hero.glb")))
    return next(each for each in bpy.context.selected_objects if each.type == "ARMATURE")


def arms_apart(source, target, theirs, ours):
    frames = range(1, bpy.context.scene.frame_end, 4)
    paths = [
        joints(armature, played(armature, frames), *map(roles.get, ARMS)).reshape(-1, 3, 3)
        for armature, roles in ((source, theirs), (target, ours))
    ]
    return degrees_apart(*paths)


def with_spare_arms(motion):
    """Two pairs of arms that nothing tells apart."""
    skeleton, count = motion.skeleton, len(motion.skeleton)
    arms = [
        b for b, name in enumerate(skeleton.names) if name.startswith(("Upper", "Fore", "Hand"))
    ]
    places, order = {b: count + n for n, b in enumerate(arms)}, [*range(count), *arms]
    skeleton = replace(
        skeleton,
        names=(*skeleton.names, *(f"Spare {skeleton.names[b]}" for b in arms)),
        parents=(
            *skeleton.parents,
            *(places.get(p, p) for p in np.take(skeleton.parents, arms).tolist()),
        ),
        **{
            key: getattr(skeleton, key)[order] for key in ("rest_rotations", "rest_offsets", "tips")
        },
    )
    return replace(motion.map(lambda values: values[:, order]), skeleton=skeleton)


@pytest.mark.parametrize(
    "name",
    [
        "characters/knight.glb",
        "characters/unreal_names.glb",
        "characters/voxel.vrm",
        "exporters/cesium_man.glb",
    ],
)
def test_a_real_character_gets_its_roles_and_the_arms_of_a_take_far_from_its_root(name, tmp_path):
    source, target = imported("reported/far_root.bvh"), character(name, tmp_path)
    wanted = expected_roles(capture_path(name), ())
    assert anatomy_of(target).roles() == wanted and not anatomy_of(target).doubts()
    select_only([source])
    ops.retarget(target=target.name)
    assert arms_apart(source, target, expected_roles(capture_path("reported"), ()), wanted) < 2
    assert not warning()


def test_a_real_fbx_gets_its_roles():
    armature = imported("exporters/86_03.fbx")
    wanted = expected_roles(capture_path("exporters/86_03.fbx"), armature.pose.bones)
    assert anatomy_of(armature).roles() == wanted


def test_the_knight_walks_with_his_props(tmp_path):
    source, knight = imported("reported/far_root.bvh"), character("characters/knight.glb", tmp_path)
    select_only([source])
    ops.retarget(target=knight.name)
    feet = joints(knight, played(knight), "foot.l", "foot.r")
    strides = (feet[:, 0] - feet[:, 1])[:, 1]
    assert strides.min() < -0.15 and strides.max() > 0.15 and np.ptp(feet[..., 1]) > 1
    hand = joints(knight, played(knight, [50]), "hand.r")[0, 0]
    assert distance(np.array(bpy.data.objects["1H_Sword"].matrix_world.translation), hand) < 0.2


def test_the_knight_clears_the_floor_with_his_boots_without_tucking_his_legs(tmp_path):
    source, knight = imported("locomotion/16_15.bvh"), character("characters/knight.glb", tmp_path)
    select_only([source])
    ops.retarget(target=knight.name)
    frames = range(2, bpy.context.scene.frame_end, 2)
    theirs = joints(source, played(source, frames), "LeftUpLeg", "LeftLeg", "LeftFoot")
    ours = joints(knight, played(knight, frames), "upperleg.l", "lowerleg.l", "foot.l")
    assert degrees_apart(theirs, ours) < 30 and not warning()


def test_still_arms_without_end_sites_keep_their_directions():
    source, target = imported("reported/empty_end_sites.bvh"), add_character()
    ops.retarget(target=target.name)
    theirs = expected_roles(capture_path("reported"), ())
    assert arms_apart(source, target, theirs, anatomy_of(target).roles()) < 2


def test_the_arms_get_the_arms_motion_and_long_hair_none():
    source = add(performance("wave"))
    target = add_character(variants.dressed(WALK.cut(0, 1)).skeleton)
    ops.retarget(target=target.name)
    roles = anatomy_of(source).roles()
    assert arms_apart(source, target, roles, roles) < 2
    played(target, [40])
    assert all(b.matrix_basis.is_identity for b in target.pose.bones if b.name.startswith("Extra"))


def test_loose_bones_come_along_with_the_body():
    add(WALK)
    target = add_character(production_rig("rigify's deforming bones")[0].skeleton)
    ops.retarget(target=target.name)
    poses = played(target, range(1, 150, 10))
    for pair in (("DEF-nose", "DEF-spine.006"), ("DEF-thigh.L", "DEF-spine")):
        own, carrier = joints(target, poses, *pair).swapaxes(0, 1)
        assert np.ptp(np.linalg.norm(own - carrier, axis=1)) < 1e-4 and np.ptp(own[:, 1]) > 1
    assert not warning()


def test_two_performers_come_in_as_two_armatures_at_life_size(tmp_path):
    first = imported("reported/two_roots.bvh")
    assert len(bpy.data.objects) == len(bpy.context.selected_objects) == 2
    for armature, prefix in ((first, ""), (bpy.data.objects["two_roots 2"], "B_")):
        leg = joints(
            armature, played(armature, [1]), *(f"{prefix}Left{b}" for b in ("UpLeg", "Leg", "Foot"))
        )
        assert np.linalg.norm(np.diff(leg[0], axis=0), axis=1).sum() == pytest.approx(
            0.84, abs=0.01
        )
        assert not anatomy_of(armature).doubts()


def test_a_short_kinect_take_has_feet_to_lock():
    imported("reported/lunge.bvh")
    assert ops.lock_feet() == {"FINISHED"} and "Unsure" not in warning()


def test_the_object_does_not_spin_through_a_side_flip():
    armature = imported("reported/side_flip.bvh")
    before, headings = played(armature), []
    ops.move_travel(to="OBJECT")
    for frame in range(1, len(before) + 1):
        bpy.context.scene.frame_set(frame)
        headings.append(armature.matrix_world.to_euler().z)
    assert (
        np.degrees(np.ptp(np.unwrap(headings))) < 10 and distance(played(armature), before) < 1e-4
    )


def test_an_unevenly_scaled_armature_is_right_or_refused(tmp_path):
    armature = imported("locomotion/16_17.bvh")
    armature.scale = (1.3, 1, 0.9)
    assert "scaled unevenly" in refusal(ops.move_travel, to="OBJECT")
    frames = range(1, 500, 50)
    before = played(armature, frames)[:, :, 0]
    ops.export(filepath=str(tmp_path / "out.bvh"))
    ops.import_capture(filepath=str(tmp_path / "out.bvh"))
    assert distance(played(bpy.context.object, frames)[:, :, 0], before) < 1e-3


def test_a_role_is_set_on_a_character_without_an_action(tmp_path):
    source, hero = add(performance("wave")), add_character()
    select_only([hero])
    ops.set_role(role="LEFT_UPPER_ARM", bone="UpperArm.R")
    hero = save_and_reopen(tmp_path)
    assert anatomy_of(hero).roles()["left_hand"] == "Hand.R"
    select_only([source := bpy.data.objects["Take"]])
    ops.retarget(target="Hero")
    assert arms_apart(source, hero, anatomy_of(source).roles(), anatomy_of(hero).roles()) < 2


@pytest.mark.parametrize(
    "tool", [t for t in TOOLS if t.operator not in WITHOUT_ROLES], ids=lambda tool: tool.operator
)
def test_a_tool_in_doubt_names_the_bones_it_chose(tool):
    add(with_spare_arms(WALK))
    tool.run()
    assert "Unsure of the bones" in warning() and 'Forearm.L"' in warning()


def test_confirmed_roles_end_the_warning_and_show_on_the_figure():
    armature = add(with_spare_arms(WALK))
    armature.location.x = 3
    places = played(armature, [20])

    def drawn():
        return {label: points for _, label, points in strokes(armature, anatomy_of(armature))}

    arm = joints(armature, places, "UpperArm.L", "Forearm.L", "Hand.L")[0]
    assert distance(np.array(drawn()["Left Arm? 50%"]), arm) < 1e-5
    ops.confirm_roles()
    ops.lock_feet()
    assert "Unsure" not in warning() and "Left Arm" in drawn()


def test_the_skin_decides_between_like_limbs_and_retarget_names_a_doubtful_target():
    source = add(WALK)
    hero = add_character(with_spare_arms(Motion.at_rest(WALK.skeleton)).skeleton)
    ops.retarget(target="Hero")
    assert 'Unsure of the bones of "Hero"' in warning()
    hero.animation_data_clear()
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Skin", "ARMATURE").object = hero
    for name in hero.pose.bones.keys():  # noqa: SIM118
        group = bpy.context.object.vertex_groups.new(name=name)
        group.add([0], float(not name.startswith(("Upper", "Fore", "Hand"))), "REPLACE")
    select_only([source])
    ops.retarget(target="Hero")
    assert not warning() and anatomy_of(hero).roles()["left_forearm"] == "Spare Forearm.L"


def test_retarget_reports_a_limb_that_is_far_off():
    add(performance("wave"))
    add_character().scale = (4, 4, 1)
    ops.retarget(target="Hero")
    assert 'The right arm ("UpperArm.R", "Forearm.R") is up to' in warning()


def test_the_batch_asks_for_attention(tmp_path):
    add(with_spare_arms(WALK))
    ops.export(filepath=str(tmp_path / "odd.bvh"))
    batch(tmp_path / "odd.bvh", "--out", tmp_path / "out", "--format", "bvh")
    assert any('Forearm.L"' in line for line in report(tmp_path / "out" / "odd.json")["attention"])
