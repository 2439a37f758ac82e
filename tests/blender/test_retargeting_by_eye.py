"""Adjustments, their preview, limbs kept out of meshes and hand poses, as Blender plays them."""

import json

import bpy
import numpy as np
import pytest

from smooth_and_segment.benchmarks.meshes import arm_depths, widen_torso
from smooth_and_segment.operators.retargeting import preview
from smooth_and_segment.operators.retargeting.bone_map import folder
from smooth_and_segment.scene import characters
from smooth_and_segment.scene.armatures import select_only
from support.captures import capture, capture_path
from support.characters import add_character, joints, with_fingers
from support.command import batch, write_take
from support.gaits import loop, walk
from support.measures import pop, slide
from support.stage import add, current, distance, ops, played, refusal, save_and_reopen


def retargeted(target, **arguments):
    ops.retarget(target=target.name, **arguments)
    return played(target)


@pytest.mark.parametrize(
    ("name", "value", "moves"),
    [
        ("leg_spacing", 0.05, {"Foot.L": (0.05, 0, 0), "Foot.R": (-0.05, 0, 0)}),
        ("hips_up", -0.08, {"Head": (0, 0, -0.08), "Foot.L": (0, 0, 0)}),
        ("hips_forward", 0.04, {"Head": (0, -0.04, 0), "Foot.L": (0, 0, 0)}),
        ("feet_forward", 0.04, {"Head": (0, 0, 0), "Foot.L": (0, -0.04, 0)}),
        ("feet_up", 0.03, {"Head": (0, 0, 0.03), "Foot.L": (0, 0, 0.03)}),
    ],
)
def test_an_offset_moves_its_part_by_as_much_on_planted_feet(name, value, moves):
    add(loop())
    target = add_character()
    before = retargeted(target)
    setattr(target.smooth_segment.bone_map, name, value)
    after = retargeted(target)
    moved = joints(target, after - before, *moves).mean(axis=0)
    assert distance(moved, np.array(list(moves.values()))) < 0.012
    assert slide(target, after) < slide(target, before) + 5e-4 and pop(after) < 1.3 * pop(before)
    assert np.ptp(after[-1] - after[0], axis=(0, 1)).max() < 1e-4


def test_arms_are_spaced_and_a_rest_pose_is_turned_by_the_angles_given():
    add(walk())
    target = add_character(with_fingers())
    before = retargeted(target)
    ops.match_bones(target="Hero")
    stored = target.smooth_segment.bone_map
    stored.arm_spacing, stored.bones["Head"].turn = 0.6, (0.3, 0, 0)
    after = retargeted(target)
    for name, axis, wanted in (("UpperArm.L", 0, 0.6), ("UpperArm.R", 0, -0.6), ("Head", 1, -0.3)):
        bone = target.pose.bones.find(name)
        old, new = (np.diff(poses[:, bone], axis=1)[:, 0].mean(axis=0) for poses in (before, after))
        turn = np.arctan2(new[axis], abs(new[2])) - np.arctan2(old[axis], abs(old[2]))
        assert turn == pytest.approx(wanted, abs=0.05)
    assert not bpy.context.window_manager.smooth_segment.warning


def test_adjustments_are_kept_in_the_file_the_preset_and_the_batch(tmp_path):
    add(walk())
    target = add_character()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plain.blend"), copy=True)
    plain = retargeted(target)
    ops.match_bones(target="Hero")
    ops.save_bone_map(target="Hero", name="Plain")
    stored = target.smooth_segment.bone_map
    stored.feet_up, stored.bones["Head"].turn = 0.25, (0.5, 0, 0)
    ops.match_bones(target="Hero")
    wanted = retargeted(target)
    assert stored.bones["Head"].turn.x == 0.5
    ops.save_bone_map(target="Hero", name="Tall")
    save_and_reopen(tmp_path)
    target = bpy.data.objects["Hero"]
    assert distance(retargeted(target), wanted) < 1e-5
    assert json.loads((folder() / "Plain.json").read_text()).keys() == {"version", "bones"}
    for name, poses in (("Plain", plain), ("Tall", wanted)):
        ops.load_bone_map(target="Hero", name=name)
        assert distance(retargeted(target), poses) < 1e-5

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "plain.blend"))
    bpy.data.objects.remove(bpy.context.object)
    bpy.ops.wm.save_mainfile()
    write_take(tmp_path / "walk.bvh", "walk")
    flags = "--retarget", tmp_path / "plain.blend", "--bone-map", folder() / "Tall.json"
    steps = "--steps", "keep_limbs_out"
    assert batch(tmp_path / "walk.bvh", "--out", tmp_path / "out", *flags, *steps)[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "walk.blend"))
    assert played(bpy.data.objects["Hero"])[..., 2].min() > 0.24


@pytest.mark.parametrize(
    ("adjustments", "named"),
    [
        ({"hips_up": "high"}, "hips_up"),
        ({"arm_spacing": float("nan")}, "arm_spacing"),
        ({"hips": 1}, "hips"),
        ({"turns": {"Head": [1, 2]}}, "Head"),
        ({"turns": {"Tail": [1, 0, 0]}}, "Tail"),
    ],
)
def test_a_bad_adjustment_is_named(adjustments, named):
    add(walk())
    add_character()
    folder().mkdir(parents=True, exist_ok=True)
    stored = {"version": 2, "bones": {}, "adjustments": adjustments}
    (folder() / "Bad.json").write_text(json.dumps(stored))
    assert f'"{named}"' in refusal(ops.load_bone_map, target="Hero", name="Bad")


def test_the_preview_follows_a_slider_and_replaces_only_itself():
    add(walk())
    target = bpy.context.scene.smooth_segment.retarget.target = add_character()
    before = retargeted(target)

    def slid(height):
        target.smooth_segment.bone_map.feet_up = height
        assert bpy.app.timers.is_registered(preview.run)
        preview.cancel()
        preview.run()
        assert (played(target) - before)[..., 2].mean() == pytest.approx(height, abs=1e-3)
        return bpy.data.actions.keys()

    assert slid(0.1) == slid(0.2) == ["Preview of Take on Hero", "Take", "Take on Hero"]
    current(target).curves()[0].keyframe_points[3].co.y += 1e-3
    assert len(slid(0.3)) == 4
    ops.retarget()
    assert len(bpy.data.actions) == 4 and current(target).name == "Take on Hero.001"


@pytest.mark.parametrize(("body", "width"), [("knight.glb", 1), ("unreal_names.glb", 1.5)])
def test_arms_leave_the_mesh_without_a_pop(body, width):
    source = add(capture("locomotion/16_17.bvh").cut(4, 244, 4))
    target = characters.add_character(capture_path(f"characters/{body}"))
    widen_torso(target, width)
    select_only([source])

    def count():
        depths, below_the_elbow = arm_depths(target, (5, 20, 35, 50))
        return (depths[:, below_the_elbow] > 0.01).sum()

    poses, deep = [], []
    for limbs_out in (False, True):
        poses.append(retargeted(target, limbs_out=limbs_out))
        deep.append(count())
    assert deep[0] > 10 and deep[1] < 0.1 * deep[0] and pop(poses[1]) < 1.2 * pop(poses[0])
    retargeted(target)
    select_only([target])
    ops.keep_limbs_out()
    assert count() < 0.1 * deep[0]


def openness(armature, frames):
    """(frames, 2): how far each last finger's tip is from its wrist."""
    poses, bones = played(armature, frames), armature.pose.bones
    hands = [bones[f"Hand.{side}"] for side in "LR"]
    tips = [bones.find(hand.children[-1].children_recursive[-1].name) for hand in hands]
    return np.linalg.norm(poses[:, tips, 1] - joints(armature, poses, "Hand.L", "Hand.R"), axis=-1)


def test_the_panel_relaxes_the_hands_and_a_script_does_not():
    add(walk())
    target = add_character(with_fingers())
    ops.retarget(target="Hero")
    assert openness(target, [9]).min() > 0.17
    panel = bpy.context.scene.smooth_segment.retarget
    ops.retarget(target="Hero", left_hand=panel.left_hand, right_hand=panel.right_hand)
    assert np.abs(openness(target, [9]) - 0.15).max() < 0.015


def test_a_hand_is_posed_over_a_range_and_captured_fingers_are_retargeted_as_they_are():
    add(walk())
    assert "No fingers" in refusal(ops.pose_hands)
    target = add_character(with_fingers())
    ops.retarget(target="Hero")
    select_only([target])
    ops.pose_hands(left="FIST", right="KEEP", use_range=True, frame_start=20, frame_end=40)
    frames = [13, 17, 20, 40, 47]
    left, right = openness(target, frames).T
    assert min(*left[[0, 4]], *right) > 0.17 and left[2:4].max() < 0.1 < left[1] < 0.17
    assert "holds nothing" in refusal(
        ops.pose_hands, use_range=True, frame_start=900, frame_end=950
    )

    other = add_character(with_fingers(seed=3), "Other")
    ops.retarget(target="Other", left_hand="GRIP", right_hand="FIST")
    assert np.allclose(openness(other, frames)[:, 0], left, atol=0.005)
    assert openness(other, frames)[:, 1].max() < 0.1


def test_a_rigify_human_makes_a_fist():
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    rig = bpy.context.object
    add(walk().cut(0, 20))
    poses = retargeted(rig, left_hand="FIST", limbs_out=True)
    closed, left_open = (
        distance(*joints(rig, poses, f"DEF-hand.{side}", f"DEF-f_middle.03.{side}")[9])
        for side in "LR"
    )
    assert closed < 0.7 * left_open
