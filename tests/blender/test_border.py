"""Our kinematics against the poses that Blender plays, and the way back into an action."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import keys, records, takes, writing
from smooth_and_segment.scene.rig import property_name
from support.stage import add, current, distance, keys_of, ops, performance, played, refusal

MODES = ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


def ours(take, motion=None):
    poses = forward(motion or take.motion)
    order = [take.rig.skeleton.names.index(bone.name) for bone in take.armature.pose.bones]
    return np.stack([poses.heads, poses.tails()], axis=2)[:, order]


def keyed_by_hand(even_scale=False):
    """Sparse Bezier keys on every channel of the object and of bones in every rotation mode."""
    armature = add(performance("wave").cut(0, 3))
    armature.animation_data.action = None
    random = np.random.default_rng(0)
    for number, owner in enumerate([*armature.pose.bones, armature]):
        owner.rotation_mode = MODES[number % len(MODES)]
        turn = property_name(owner.rotation_mode, "rotation")
        for frame in (1, 6 + number % 5, 20):
            setattr(owner, turn, random.normal(1, 0.6, len(getattr(owner, turn))))
            owner.location = random.normal(0, 0.05, 3)
            owner.scale = np.ones(3) * random.uniform(0.8, 1.2, 1 if even_scale else 3)
            for name in (turn, "location", "scale"):
                owner.keyframe_insert(name, frame=frame)
    return armature


def under_a_scaled_parent(armature):
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.location, parent.rotation_euler, parent.scale = (1, 2, 3), (1.2, 0.3, 0), [0.01] * 3
    armature.parent = parent


def with_delta_transforms(armature):
    armature.delta_location, armature.delta_scale = (1, 0, 2), (2, 2, 3)
    armature.delta_rotation_euler = (0.4, 0.5, 0.6)


def with_other_inheritance(armature):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["Forearm.L"].use_connect = True
    bones["Hips"].use_local_location = bones["Shin.L"].use_local_location = False
    bones["Head"].use_inherit_rotation = bones["Chest"].use_inherit_rotation = False
    bones["Foot.R"].inherit_scale = "NONE"
    bpy.ops.object.mode_set(mode="OBJECT")


def with_a_muted_and_a_missing_curve(armature):
    current(armature).curves()[0].mute = True
    for frame in (1, 6, 7, 8, 9, 10, 20):
        armature.pose.bones["Head"].keyframe_delete("location", index=1, frame=frame)


SET_UPS = [
    lambda armature: None,
    under_a_scaled_parent,
    with_delta_transforms,
    with_other_inheritance,
    with_a_muted_and_a_missing_curve,
]


@pytest.mark.parametrize("set_up", SET_UPS)
def test_kinematics_match_blender_there_and_back(set_up):
    armature = keyed_by_hand(even_scale=set_up is with_other_inheritance)
    set_up(armature)
    take = takes.current_take(armature)
    frames, limit = range(1, 21), 1e-5 * take.anatomy.size
    expected = played(armature, frames)
    assert distance(ours(take), expected) < limit + 1e-6

    every_channel = writing.all_curves(take.rig, take.motion, take.curves)
    writing.activate(armature, writing.derive(take, "Again", every_channel))
    assert distance(played(armature, frames), expected) < limit + 1e-6


def test_unchanged_channels_keep_their_sparse_keys():
    armature = keyed_by_hand()
    take = takes.current_take(armature)
    motion = take.motion.map(np.array)
    head = take.rig.skeleton.names.index("Head")
    motion.rotations[:, head] = rotations.IDENTITY
    result = writing.derive(take, "Nod", writing.changed_curves(take, motion))
    before, after = keys_of(take.slot.action, armature), keys_of(result.action, armature)
    assert {path for path, index in before if before[path, index] != after[path, index]} == {
        take.rig.path((head, "rotation"))
    }


@pytest.mark.parametrize(
    ("rate", "fps", "base"),
    [(120, 24, 1), (30, 120, 1), (24, 30, 1), (100, 30, 1.001), (30, 30, 1.001)],
)
def test_no_sample_is_dropped_or_invented_at_any_scene_rate(rate, fps, base):
    bpy.data.actions.new("Earlier work")
    render = bpy.context.scene.render
    render.fps, render.fps_base = fps, base
    motion = performance("wave", rate=float(rate))
    take = takes.current_take(add(motion))
    assert (take.timing.count, take.timing.rate) == (len(motion), pytest.approx(rate))
    assert distance(ours(take)[::17], played(take.armature, take.timing.frames()[::17])) < 2e-5


def test_the_rate_of_a_take_can_be_corrected():
    armature = add(performance("wave", rate=120.0))
    records.forget(armature.animation_data.action)
    bpy.context.scene.render.fps = 24
    assert takes.current_take(armature).timing.rate == 24
    ops.set_rate(rate=120)
    assert takes.current_take(armature).motion.duration == performance("wave", rate=120.0).duration


def test_a_hole_in_dense_keys_is_told_from_a_hold():
    armature = add(performance("wave"))
    for curve in current(armature).curves():
        found = keys.read_keys(curve)
        if "Hand.R" in curve.data_path:
            found[70, 1] = found[59, 1]
        if "Hand.R" in curve.data_path or "Forearm.R" in curve.data_path:
            keys.write_keys(curve, *np.delete(found, range(60, 70), axis=0).T)
    take = takes.current_take(armature)
    frames, bones = np.nonzero(take.unkeyed)
    assert list(frames) == list(range(60, 70))
    assert {take.rig.skeleton.names[bone] for bone in bones} == {"Forearm.R"}


def test_data_of_a_newer_version_is_refused_and_kept():
    armature = add(performance("wave"))
    armature.animation_data.action[records.PROPERTY]["version"] = records.VERSION + 1
    with pytest.raises(UserError, match="newer"):
        takes.current_take(armature)
    assert "update the add-on" in refusal(ops.smooth)
