"""Retargeting, judged by what Blender plays."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.ik.goals import Reach
from smooth_and_segment.algorithms.ik.solver import solve
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.benchmarks.meshes import body_of, deformed
from smooth_and_segment.scene import characters
from smooth_and_segment.scene.armatures import select_only
from support import vendors
from support.captures import capture_path
from support.characters import add_character, degrees_apart, joints, stretched
from support.command import batch, report, write_take
from support.control_rigs import rigify
from support.gaits import clip, loop, walk
from support.measures import pop, slide
from support.stage import add, current, distance, ops, performance, played, refusal, save_and_reopen

LIMBS = {
    f"{side}_{role}": f"{bone}.{side[0].upper()}"
    for roles in (
        {"thigh": "Thigh", "shin": "Shin", "foot": "Foot"},
        {"upper_arm": "UpperArm", "forearm": "Forearm", "hand": "Hand"},
    )
    for side in ("left", "right")
    for role, bone in roles.items()
}


def limb_error(source, target, names):
    """In degrees, at worst. `names` are the target's, in the order of LIMBS."""
    frames = range(1, 70, 3)
    ours, theirs = (
        joints(armature, played(armature, frames), *bones).reshape(-1, 3, 3)
        for armature, bones in ((source, LIMBS.values()), (target, names))
    )
    return degrees_apart(ours, theirs)


def vendor_rig(name, folder, scrambled=False):
    sample = vendors.sample(name, scrambled)
    ops.import_capture(filepath=str(sample.save(folder / f"{name}.bvh")))
    return bpy.context.object, sample.roles


def message():
    state = bpy.context.window_manager.smooth_segment
    return state.message + state.warning


@pytest.mark.parametrize("name", list(vendors.VENDORS)[::3])
def test_other_names_rolls_spines_and_rest_poses_keep_the_limbs_directions(name, tmp_path):
    source = add(performance("wave"))
    target, roles = vendor_rig(name, tmp_path, scrambled=True)
    select_only([source])
    ops.retarget(target=target.name)
    assert limb_error(source, target, [roles[role] for role in LIMBS]) < 6


@pytest.mark.parametrize("legs", [0.7, 1.3])
def test_travel_is_scaled_to_the_legs_and_feet_stay_on_the_floor(legs):
    source, target = add(walk()), add_character(stretched(legs=legs))
    ops.retarget(target=target.name)
    before, after = played(source), played(target)
    ways = [np.linalg.norm((poses[-1] - poses[0])[0, 0, :2]) for poses in (before, after)]
    assert ways[1] / ways[0] == pytest.approx(legs, abs=0.02)
    assert after[..., 2].min() == pytest.approx(before[..., 2].min(), abs=0.005)
    assert slide(target, after) < slide(source, before) + 1e-3
    assert pop(after) < 1.25 * max(legs, 1) * pop(before)

    select_only([target])
    ops.retarget(target=add_character(name="Back").name)
    assert np.linalg.norm(played(bpy.data.objects["Back"]) - before, axis=-1).mean() < 0.008


def clapping():
    standing = clip(performance("squat").cut(0, 1).map(lambda a: np.repeat(a, 30, axis=0)))
    arms, heads = standing.anatomy.arms, forward(standing.motion).heads
    middle = heads[:, [arm.upper for arm in arms]].mean(axis=1) - np.array([0, 0.3, 0.15])
    goals = [
        Reach(a, middle + np.array([x, 0, 0])) for a, x in zip(arms, (0.04, -0.04), strict=True)
    ]
    return solve(standing.motion, goals)


def test_hands_that_touch_still_touch_between_broad_shoulders():
    def apart(armature):
        left, right = joints(armature, played(armature, [15]), "Hand.L", "Hand.R")[0]
        return distance(left, right)

    source, target = add(clapping()), add_character(stretched(shoulders=1.8))
    ops.retarget(target=target.name, touching_hands=False)
    assert apart(target) > apart(source) + 0.15
    ops.retarget(target=target.name)
    assert apart(target) == pytest.approx(apart(source), abs=0.03)


def test_the_knight_still_claps_when_his_arms_are_kept_out_of_his_chest():
    source = add(clapping())
    knight = characters.add_character(capture_path("characters/knight.glb"))
    select_only([source])
    (meshes, _, owners), hands = body_of(knight), []
    for limbs_out in (False, True):
        ops.retarget(target=knight.name, limbs_out=limbs_out)
        vertices = deformed(meshes, 15)
        hands.append(np.array([vertices[owners == f"hand.{side}"].mean(axis=0) for side in "lr"]))
    assert distance(*hands) > 0.05
    assert distance(*hands[1]) < distance(*hands[0]) + 0.05
    left, right = (vertices[owners == f"hand.{side}", 0] for side in "lr")
    assert left.min() < right.max()


def test_a_hand_near_a_named_object_keeps_its_place():
    source, target = add(clapping()), add_character(stretched(legs=0.85, arms=0.9))
    place = joints(source, played(source, [15]), "Hand.L")[0, 0]
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=place)
    select_only([source])
    ops.retarget(target=target.name)
    assert distance(joints(target, played(target, [15]), "Hand.L"), place) > 0.1
    ops.retarget(target=target.name, near="Cube")
    assert distance(joints(target, played(target, [15]), "Hand.L"), place) < 0.03


def test_fingers_are_mapped_when_both_have_them(tmp_path):
    target, theirs = vendor_rig("mixamo", tmp_path, scrambled=True)
    source, ours = vendor_rig("mixamo", tmp_path)
    ops.match_bones(target=target.name)
    pairs = {row.name: row.source for row in target.smooth_segment.bone_map.bones}
    fingers = target.pose.bones[theirs["left_hand"]].children_recursive
    wanted = {b.name for b in source.pose.bones[ours["left_hand"]].children_recursive if b.children}
    assert len(wanted) == 15 and {pairs[bone.name] for bone in fingers if bone.children} == wanted


def test_an_edited_map_is_used_saved_and_loaded(tmp_path):
    source, target = add(performance("wave")), add_character()
    ops.match_bones(target="Hero")
    target.smooth_segment.bone_map.bones["Forearm.R"].source = ""
    ops.save_bone_map(target="Hero", name="Stiff")
    ops.clear_bone_map(target="Hero")
    ops.load_bone_map(target="Hero", name="Stiff")
    ops.remove_bone_map(name="Stiff")
    source = save_and_reopen(tmp_path)
    ops.retarget(target="Hero")
    target = bpy.data.objects["Hero"]
    reaches = [
        np.linalg.norm(np.diff(joints(a, played(a), "UpperArm.R", "Hand.R"), axis=1), axis=-1)
        for a in (source, target)
    ]
    assert np.ptp(reaches[0]) > 0.05 and np.ptp(reaches[1]) < 1e-4
    assert "right forearm" in message()


def test_a_loop_stays_a_loop():
    add(loop())
    target = add_character(stretched(legs=1.2))
    ops.retarget(target=target.name)
    poses = played(target)
    assert np.ptp(poses[-1] - poses[0], axis=(0, 1)).max() < 1e-4


def test_a_rigify_human_gets_its_keys_on_the_controls():
    rig, source = rigify(), add(walk())
    ops.retarget(target=rig.name)
    deforming = [f"DEF-{role.partition('_')[2]}.{role[0].upper()}" for role in LIMBS]
    assert limb_error(source, rig, deforming) < 10
    select_only([rig])
    curves = current(rig).curves()
    assert not [c for c in curves if any(k in c.data_path for k in ("DEF-", "ORG-", "MCH-"))]


def test_a_skinned_gltf_character_stands_upright_and_walks():
    ops.import_capture(filepath=str(capture_path("exporters/cesium_man.glb")))
    target, source = bpy.context.object, add(walk())
    ops.retarget(target=target.name)
    poses, (first, last) = played(target, range(1, 100)), played(source, [1, 99])[:, 0, 0]
    assert -0.05 < poses[:, :, 0, 2].min() < 0.06 and poses[:, :, 0, 2].max(axis=1).min() > 1
    way = (poses[-1] - poses[0])[0, 0]
    assert rotations.between(way, last - first)[0] > 0.999


def test_what_cannot_be_retargeted_is_named():
    source, skeleton = add(walk()), walk().skeleton
    assert 'no object "Nobody"' in refusal(ops.retarget, target="Nobody")
    assert "is the active armature" in refusal(ops.retarget, target=source.name)
    chain = replace(skeleton, parents=tuple(range(-1, len(skeleton) - 1)))
    assert "No two legs" in refusal(ops.retarget, target=add_character(chain).name)


def test_the_batch_sends_a_folder_to_one_character(tmp_path):
    add_character(stretched(legs=1.3))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    write_take(tmp_path / "in" / "walk.bvh", "walk")
    done = batch(tmp_path / "in", "--out", tmp_path / "out", "--retarget", tmp_path / "hero.blend")
    assert done[0] == 0 and report(tmp_path / "out" / "walk.json")["status"] == "ok"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "walk.blend"))
    (hero,) = [each for each in bpy.data.objects if each.type == "ARMATURE"]
    hips = played(hero)[:, 0, 0]
    assert hero.name == "Hero" and hips[:, 2].mean() > 1.15 and distance(hips[0], hips[-1]) > 3
    assert batch(tmp_path / "in", "--out", tmp_path, "--retarget", "none.fbx")[0] == 2
