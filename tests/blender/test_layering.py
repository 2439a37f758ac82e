"""Layers above the take, judged by what Blender plays."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

import smooth_and_segment
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import layers, records, takes
from support import variants
from support.stage import (
    add,
    bone_index,
    current,
    demo,
    distance,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
)

WALK = performance("walk left")
FRAMES = range(1, 200, 3)
ARM = "UpperArm.R"


def pose(armature, frame, angle, bone=ARM, axis=(1, 0.3, 0)):
    bpy.context.scene.frame_set(frame)
    bone = armature.pose.bones[bone]
    bone.matrix_basis = bone.matrix_basis @ Quaternion(axis, angle).to_matrix().to_4x4()
    return bone


def key(armature, frame, angle, bone=ARM, **more):
    """As an animator would. Gives the pose that was keyed."""
    bone = pose(armature, frame, angle, bone, **more)
    wanted = np.array(bone.matrix_basis)
    mode = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(bone.rotation_mode, "euler")
    assert bone.keyframe_insert(f"rotation_{mode}")
    return wanted


def fix(armature, bone=ARM):
    """Raises the arm around frame 60, and nowhere else."""
    for frame, angle in ((40, 0), (80, 0), (60, 0.8)):
        key(armature, frame, angle, bone)


def change(armature, plain, frames=FRAMES, bone="Hand.R"):
    return np.linalg.norm(played(armature, frames) - plain, axis=-1)[
        :, bone_index(armature, bone), 0
    ]


def without_layers(armature, frames):
    names = [layer.name for layer in layers.playing(armature)]
    for name in names:
        ops.edit_layer(name=name, mute=True)
    poses = played(armature, frames)
    for name in names:
        ops.edit_layer(name=name, mute=False)
    return poses


@pytest.mark.parametrize("form", [add, variants.in_modes])
@pytest.mark.parametrize("first", [None, "smooth", "clean_up"])
def test_a_layer_takes_the_keys_and_plays_without_the_addon(form, first, tmp_path):
    armature = form(WALK)
    if first:
        getattr(ops, first)()
    plain, take = played(armature, FRAMES), current(armature).name
    ops.add_layer(name='My "fix"')
    assert distance(played(armature, FRAMES), plain) < 1e-5
    fix(armature)
    moved, fixed = change(armature, plain), played(armature, FRAMES)
    assert moved[:13].max() < 1e-4 and moved[27:].max() < 1e-4 and moved[20] > 0.2
    assert current(armature).name == take
    motion = takes.finished_take(armature).motion
    hands = forward(motion).heads[0:199:3, motion.skeleton.names.index("Hand.R")]
    assert distance(hands, fixed[:, bone_index(armature, "Hand.R"), 0]) < 1e-4
    ops.add_layer()
    smooth_and_segment.unregister()
    try:
        assert distance(played(save_and_reopen(tmp_path), FRAMES), fixed) < 1e-5
    finally:
        smooth_and_segment.register()


def test_a_first_key_after_the_main_button_leaves_the_performance_playing():
    armature = add(WALK)
    ops.clean_up()
    bone = armature.pose.bones[ARM]

    def turns():
        return [
            (bpy.context.scene.frame_set(f), bone.matrix_basis.to_quaternion())[1] for f in FRAMES
        ]

    before, wanted = turns(), key(armature, 61, 0.5)
    after = turns()
    assert [
        a.rotation_difference(b).angle for a, b in zip(before, after, strict=True)
    ] == pytest.approx([0.5] * len(FRAMES), abs=1e-3)
    bpy.context.scene.frame_set(61)
    assert np.allclose(bone.matrix_basis, wanted, atol=1e-5) and len(layers.listed(armature)) == 1


def test_a_take_that_is_assigned_over_the_layout_plays_as_it_is():
    armature = add(demo().motion.cut(0, 200))
    source = played(armature, FRAMES)
    ops.clean_up()
    armature.animation_data.action = bpy.data.actions["Take"]
    assert distance(played(armature, FRAMES), source) < 1e-6


def test_weight_mute_solo_choose_and_remove():
    armature = add(WALK)
    plain = played(armature, FRAMES)
    for name, bone in (("Right", ARM), ("Left", "UpperArm.L")):
        ops.add_layer(name=name)
        fix(armature, bone)

    def moved():
        return [change(armature, plain, bone=hand).max() for hand in ("Hand.R", "Hand.L")]

    whole = moved()
    for name in ("Right", "Left"):  # one on a track, and the active one
        ops.edit_layer(name=name, weight=0.5)
    assert moved() == pytest.approx(np.array(whole) / 2, rel=0.05)
    ops.solo_layer(name="Right")
    assert moved() == pytest.approx([whole[0] / 2, 0], rel=0.05, abs=1e-5)
    ops.solo_layer(name="Right")
    ops.choose_layer(name="Right")
    assert moved() == pytest.approx(np.array(whole) / 2, rel=0.05)
    assert [(layer.name, layer.weight) for layer in layers.listed(armature)] == [
        ("Left", 0.5),
        ("Right", 0.5),
    ]
    ops.remove_layer(name="Right")
    assert moved()[0] < 1e-5 and bpy.data.actions["Right"].use_fake_user
    assert "no layer" in refusal(ops.solo_layer, name="Right")


def test_zero_keys_fence_a_fix_in_and_an_offset_holds_throughout():
    armature = add(WALK)
    plain = played(armature, FRAMES)
    assert "take's own" in refusal(ops.offset_take)
    pose(armature, 61, 0.6)
    ops.offset_take()
    assert change(armature, plain).min() > 0.15
    for frame in (40, 80):
        bpy.context.scene.frame_set(frame)
        ops.zero_key()
    moved = change(armature, plain)
    assert moved[:13].max() < 1e-4 and moved[27:].max() < 1e-4 and moved[20] > 0.15


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_main_button_works_beneath_a_layer(by_hand):
    armature = add(demo().motion.cut(0, 300))
    ops.clean_up(strength=3)
    plain = played(armature, FRAMES)
    ops.clean_up()
    if by_hand:
        armature.animation_data.action_blend_type = "COMBINE"
    else:
        ops.add_layer()
    fix(armature)
    names = bpy.data.actions.keys()
    ops.clean_up(strength=3)
    moved = change(armature, plain)
    assert moved[:13].max() < 1e-4 and moved[20] > 0.2 and bpy.data.actions.keys() == names
    ops.toggle_before()
    ops.edit_step(settings='{"strength": 3}')
    assert change(armature, plain) == pytest.approx(moved, abs=1e-5)


@pytest.mark.parametrize("tool", ["bake", "merge_layers", "smooth"])
@pytest.mark.parametrize("pushed", [False, True])
def test_a_combine_action_above_the_users_own_track(tool, pushed):
    armature = add(WALK)
    data = armature.animation_data
    take, data.action = current(armature), None
    take.assign(data.nla_tracks.new().strips.new("Mine", 1, take.action))
    data.action_blend_type = "COMBINE"
    fix(armature)
    if pushed:
        layers.push_down(armature)
    fixed = played(armature, FRAMES)
    getattr(ops, tool)(**{"strength": 0} if tool == "smooth" else {})
    assert distance(played(armature, FRAMES), fixed) < 0.002
    assert len(layers.listed(armature)) == (tool == "smooth")
    ops.clean_up(strength=0)  # must not bring a baked layer back
    assert distance(played(armature, FRAMES), fixed) < 0.002


STEPS = [
    ("retime", {"speed": 0.5}),
    ("mirror", {}),
    ("trim", {"frame_start": 55, "frame_end": 150}),
    ("make_loop", {"use_range": True, "frame_start": 30, "frame_end": 120}),
]


@pytest.mark.parametrize(("step", "arguments"), STEPS, ids=[name for name, _ in STEPS])
def test_layers_follow_a_step_and_come_back_when_it_is_off(step, arguments):
    def fixed_walk():
        armature = add(WALK)
        ops.add_layer()
        fix(armature)
        key(armature, 60, 0.3, "Head")
        return armature

    armature = fixed_walk()
    before, own = played(armature, FRAMES), armature.animation_data.action
    getattr(ops, step)(**arguments)
    frames = takes.current_take(armature).timing.frames()[::2]
    followed, plain = played(armature, frames), without_layers(armature, frames)
    assert distance(followed, plain) > 0.03
    ops.edit_step(enabled=False)
    assert (
        distance(played(armature, FRAMES), before) < 1e-4
        and layers.listed(armature)[0].slots[0].action == own
    )
    assert not [name for name in bpy.data.actions.keys() if "followed" in name]  # noqa: SIM118
    if step != "make_loop":  # which would choose other cycles of the merged take
        merged = fixed_walk()
        ops.merge_layers()
        getattr(ops, step)(**arguments)
        assert distance(played(merged, frames), followed) < 0.002


def test_a_moved_hip_is_mirrored_too():
    def shifted():
        armature = add(WALK.cut(90))
        ops.add_layer()
        bpy.context.scene.frame_set(100)
        armature.pose.bones["Hips"].location.x += 0.2
        armature.pose.bones["Hips"].keyframe_insert("location")
        return armature

    armature = shifted()
    frames = range(95, 200, 5)
    offset = (played(armature, frames) - without_layers(armature, frames))[0, 0, 0]
    plain = without_layers(armature, frames)[:, 0, 0]
    ops.mirror()
    images = without_layers(armature, frames)
    normal = images[-1, 0, 0] - plain[-1]
    normal /= np.linalg.norm(normal)
    assert (played(armature, frames) - images)[0, 0, 0] == pytest.approx(
        offset - 2 * (offset @ normal) * normal, abs=1e-3
    )


def test_clips_and_exports_hold_the_fix(tmp_path):
    armature = add(WALK)
    ops.add_layer()
    fix(armature)
    fixed = played(armature, FRAMES)
    ops.export(filepath=str(tmp_path / "fixed.bvh"))
    ops.make_clips(with_transitions=True)
    clip = bpy.data.actions[records.SEGMENTATION.get(current(armature)).behaviours[0].label]
    motion = takes.read_clip(armature, clip.name).motion
    heads, hand = forward(motion).heads, motion.skeleton.names.index("Hand.R")
    assert distance(heads[60, hand], fixed[20, bone_index(armature, "Hand.R"), 0]) < 1e-4
    ops.import_capture(filepath=str(tmp_path / "fixed.bvh"))
    again = bpy.context.object
    assert distance(played(again, [61])[0, bone_index(again, "Hand.R"), 0], heads[60, hand]) < 1e-3


def test_a_layer_follows_a_dropped_behaviour():
    armature = add(demo().motion)
    ops.clean_up()
    ops.add_layer()
    for frame, angle in ((700, 0), (760, 0), (730, 0.8)):
        key(armature, frame, angle)
    raised, length = played(armature, [730]), takes.current_take(armature).timing.count
    lift = distance(raised, without_layers(armature, [730]))
    ops.drop_segment(index=1)
    at = 730 - (length - takes.current_take(armature).timing.count)
    assert at < 700 and distance(
        played(armature, [at]), without_layers(armature, [at])
    ) == pytest.approx(lift, abs=0.01)
