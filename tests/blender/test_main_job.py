"""Smooth, segment and build_nla, alone and as one."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import keys, records, takes
from smooth_and_segment.workflows import inspection
from smooth_and_segment.workflows.clean_up import clean_up
from smooth_and_segment.workflows.settings import settings_from
from support.captures import capture_path
from support.stage import (
    add,
    bone_index,
    current,
    demo,
    distance,
    keys_of,
    marker_list,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    scene_state,
    strips,
)


@pytest.fixture
def armature():
    return add(demo().motion, "Demo")


def error(armature):
    """The mean distance of the played joints from the clean demo's."""
    names = demo().clean.skeleton.names
    clean = forward(demo().clean).heads[:, [names.index(b.name) for b in armature.pose.bones]]
    return np.linalg.norm(played(armature)[:, :, 0] - clean, axis=2).mean()


def test_smoothing_nears_the_truth_and_keeps_bone_lengths(armature):
    before = error(armature)
    ops.smooth()
    assert error(armature) < 0.7 * before
    lengths = np.linalg.norm(np.diff(played(armature), axis=2), axis=-1)
    assert np.ptp(lengths, axis=0).max() < 1e-5


def test_strength_zero_changes_no_pose(armature):
    before = played(armature)
    ops.smooth(strength=0)
    assert current(armature).name == "Demo smooth"
    assert distance(played(armature), before) < 1e-5


def test_smoothing_again_replaces_the_unedited_result(armature):
    ops.smooth()
    once = played(armature)
    ops.smooth(strength=3)
    ops.toggle_before()
    ops.smooth()
    assert bpy.data.actions.keys() == ["Demo", "Demo smooth"]
    assert distance(played(armature), once) < 1e-6


def test_smoothing_again_keeps_an_edited_result(armature):
    ops.smooth()
    current(armature).curves()[5].keyframe_points[10].co.y += 0.01
    edited = keys_of(current(armature).action, armature)
    ops.smooth()
    assert records.SOURCE.get(current(armature)).name == "Demo smooth"
    assert keys_of(bpy.data.actions["Demo smooth"], armature) == edited


def test_smoothing_keeps_to_selected_bones_parts_and_frames(armature):
    raw = keys_of(current(armature).action, armature)

    def changed_bones(**arguments):
        armature.animation_data.action = bpy.data.actions["Demo"]
        ops.smooth(**arguments)
        now = keys_of(current(armature).action, armature)
        return {path.split('"')[1] for path, index in now if now[path, index] != raw[path, index]}

    bones = armature.pose.bones if bpy.app.version >= (5, 0) else armature.data.bones
    for bone in bones:
        bone.select = False
    assert "No bone is selected" in refusal(ops.smooth, selected_only=True)
    bones["Head"].select = True
    before = played(armature)
    assert changed_bones(selected_only=True) == {"Head"}
    changed = changed_bones(strength_left_arm=0, repair=False)
    assert "Hand.R" in changed and not changed & {"Hand.L", "Forearm.L", "UpperArm.L"}
    changed_bones(use_range=True, frame_start=100, frame_end=200)
    moved = np.flatnonzero(np.abs(played(armature) - before).max(axis=(1, 2, 3)) > 1e-5) + 1
    assert 100 <= moved.min() < 110 and 190 < moved.max() <= 200
    assert "nothing of the take" in refusal(ops.smooth, use_range=True, frame_start=9, frame_end=3)


def test_a_click_on_a_repair_jumps_to_its_bone_and_frame():
    armature = add(performance("wave"))
    for curve in current(armature).curves():
        if "Forearm.R" in curve.data_path and curve.array_index == 1:
            curve.keyframe_points[49].co.y += 0.8
    ops.smooth()
    assert [repair.bone for repair in records.REPAIRS.get(current(armature))] == ["Forearm.R"]
    bpy.context.window_manager.smooth_segment.repair_index = 0
    assert (bpy.context.scene.frame_current, armature.data.bones.active.name) == (50, "Forearm.R")


@pytest.mark.parametrize("job", ["smooth", "clean_up"])
def test_before_and_after_switch_what_plays_and_match_their_trails(armature, job):
    before = played(armature)
    getattr(ops, job)()
    after, markers = played(armature), marker_list()
    ops.toggle_before()
    assert distance(played(armature), before) < 1e-6 and marker_list() == markers
    ops.toggle_before()
    assert distance(played(armature), after) < 1e-6
    assert (armature.animation_data.action is None) == (job == "clean_up")
    for slot, poses in zip(inspection.before_and_after(armature), (before, after), strict=True):
        trail = inspection.trail(armature, slot, "Hand.R", 1)
        assert distance(trail, poses[: len(trail), bone_index(armature, "Hand.R"), 1]) < 1e-5


def test_the_demo_is_cut_where_its_behaviours_change(armature):
    ops.clean_up()
    behaviours = records.SEGMENTATION.get(current(armature)).behaviours
    labels = [each.label for each in behaviours]
    assert labels[0] == labels[-1] and len(labels) == 5 and len(set(labels)) == 4
    assert np.allclose([each.cut for each in behaviours[1:]], demo().cuts, atol=1.0)
    assert len(behaviours[0].cycles) >= 3


@pytest.mark.parametrize("fps", [30, 24, 7])
def test_the_layout_plays_the_smoothed_take(fps, tmp_path):
    bpy.data.actions.new("Earlier work")
    bpy.context.scene.render.fps = fps
    armature = add(demo().motion)
    ops.smooth()
    last = takes.current_take(armature).timing.last
    frames = [-5, *np.arange(1, last, 0.5), last, last + 5]
    smoothed = played(armature, frames)
    ops.segment()
    ops.build_nla()
    ops.build_nla()
    armature = save_and_reopen(tmp_path)
    laid_out = strips(armature)
    assert armature.animation_data.action is None and len(laid_out) == 5
    assert laid_out[0].name == "Walk" and len({strip.name for strip in laid_out}) == 5
    assert sum(strip.blend_in + strip.blend_out for strip in laid_out) > 0
    assert distance(played(armature, frames), smoothed) < 1e-3


def test_a_tool_rebuilds_the_layout_from_its_result(armature):
    ops.build_nla()
    before = error(armature)
    ops.smooth()
    assert {strip.action.name for strip in strips(armature)} == {"Demo smooth"}
    assert armature.animation_data.action is None and error(armature) < 0.7 * before


def test_stopping_the_job_at_any_point_changes_nothing(armature):
    before, fractions = scene_state(), []
    clean_up(armature, settings_from({})).compute(fractions.append)
    assert len(fractions) > 5 and fractions == sorted(fractions) and 0.9 < fractions[-1] <= 1

    def stop(fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        clean_up(armature, settings_from({})).run(stop)
    assert scene_state() == before


@pytest.mark.parametrize(
    "tool", ["clean_up", "smooth", "segment", "build_nla", "make_loop", "bake"]
)
def test_bad_input_is_named(tool):
    operator = getattr(ops, tool)
    assert "No armature" in refusal(operator)
    armature = add(performance("wave"))
    for curve in current(armature).curves():
        keys.write_keys(curve, np.ones(1), np.ones(1))
    assert "one frame" in refusal(operator)
    armature.animation_data.action = bpy.data.actions.new("Nothing")
    assert "no keys" in refusal(operator)
    armature.animation_data.action = None
    assert "no action" in refusal(operator)


def test_a_real_take_gives_behaviours_with_cycles_in_its_walks():
    ops.import_capture(filepath=str(capture_path("takes/86_01.bvh")))
    ops.clean_up()
    behaviours = records.SEGMENTATION.get(current(bpy.context.object)).behaviours
    walks = [each for each in behaviours if each.label == "Walk"]
    assert 5 <= len(behaviours) <= 10
    assert len(walks) == 3 and all(len(walk.cycles) >= 2 for walk in walks)
