"""Diagnose, Ground and Auto, as the operators and the batch give them."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.demo.take import demo_take
from smooth_and_segment.algorithms.formats.bvh import reading
from smooth_and_segment.scene import records
from smooth_and_segment.workflows.steps import lock_feet
from support.captures import capture_path
from support.command import batch, report
from support.measures import slide
from support.stage import add, current, distance, ops, performance, played, refusal, strips

WALK = performance("walk left")


def state():
    return bpy.context.window_manager.smooth_segment


def steps(armature):
    recipe = records.RECIPE.get(current(armature))
    return [each.step for each in recipe.entries] if recipe else []


def lowest(armature):
    """Of the lowest joint, in a usual frame."""
    return float(np.median(played(armature)[..., 2].min(axis=(1, 2))))


def raised(motion, height):
    translations = motion.translations.copy()
    translations[:, 0, 2] += height
    return replace(motion, translations=translations)


@pytest.mark.parametrize(("height", "kind"), [(0.2, "float"), (-0.2, "penetration")])
def test_a_take_off_the_floor_is_listed_and_grounded(height, kind):
    armature = add(raised(WALK, height))
    ops.diagnose()
    assert {each.kind for each in state().findings} == {kind}
    assert bpy.data.actions.keys() == ["Take"]
    ops.diagnose(floor_height=height)
    assert not state().findings and state().message.startswith("Found no fault")
    ops.clean_up(auto=True)
    assert steps(armature) == ["ground"] and abs(lowest(armature)) < 0.005
    assert f"{kind} " in state().message.lower() and "moved 20.0 cm" in state().message
    assert not state().findings


def test_a_click_on_a_finding_jumps_to_its_frame_and_bone():
    armature = add(performance("wave"))
    for curve in current(armature).curves():
        if "Forearm.R" in curve.data_path and curve.array_index == 1:
            curve.keyframe_points[49].co.y += 0.8
    ops.diagnose()
    pop = state().findings[0]
    assert (pop.kind, pop.bone, pop.frame_start, pop.frame_end) == ("pop", "Forearm.R", 50, 50)
    state().finding_index = 0
    assert (bpy.context.scene.frame_current, armature.data.bones.active.name) == (50, "Forearm.R")
    ops.retime(speed=2)
    bpy.context.scene.frame_set(1)
    state().finding_index = 0  # of a take that no longer plays
    assert bpy.context.scene.frame_current == 1


def test_auto_leaves_a_clean_take_as_it_is():
    armature = add(WALK)
    before = played(armature)
    ops.clean_up(auto=True)
    assert bpy.data.actions.keys() == ["Take"] and strips(armature)
    assert distance(played(armature), before) < 1e-6 and "Nothing needs mending" in state().message


def test_auto_mends_the_demo_and_pressing_again_replaces_its_result():
    ops.load_demo()
    armature = bpy.context.object
    skating = slide(armature, played(armature))
    assert lowest(armature) > 0.05
    ops.clean_up(auto=True)
    assert steps(armature) == ["smooth", "ground", "lock_feet"]
    assert abs(lowest(armature)) < 0.01 and slide(armature, played(armature)) < 0.2 * skating
    once, names = played(armature), bpy.data.actions.keys()
    ops.edit_step(index=2, settings='{"strength": 0.3}')
    assert distance(played(armature), once) > 0.005
    ops.clean_up(auto=True)
    assert bpy.data.actions.keys() == names and distance(played(armature), once) < 1e-6


def test_auto_keeps_a_step_that_was_added_by_hand_and_obeys_the_users_settings():
    armature = add(raised(WALK, 0.2))
    ops.clean_up(auto=True)
    ops.lock_feet()
    ops.clean_up(auto=True, strength=2)
    # Such smoothing makes the feet slide again.
    assert steps(armature) == ["ground", "lock_feet", "smooth", "lock_feet"]


def test_the_floor_can_be_a_mesh():
    armature = add(WALK)
    bpy.ops.mesh.primitive_plane_add(size=40, location=(0, 0, 0.5))
    bpy.context.view_layer.objects.active = armature
    assert "no object named" in refusal(ops.ground, floor="Nothing")
    ops.ground(floor="Plane")
    assert lowest(armature) == pytest.approx(0.5, abs=0.005)
    bpy.data.objects["Plane"].location.z = 1
    ops.edit_step(index=0)
    assert lowest(armature) == pytest.approx(1, abs=0.005)


def test_lock_feet_at_half_strength_leaves_about_half_the_slide():
    skating = demo_take(rate=30.0, noise=0, adrift=True).motion.cut(0, 240)
    left = []
    for strength in (0, 0.5, 1):
        armature = add(skating)
        ops.lock_feet(strength=strength)
        left.append(slide(armature, played(armature)))
    assert left[2] < 0.25 * left[0] and 0.3 * left[0] < left[1] < 0.75 * left[0]


def test_the_batch_reports_before_and_after_and_keeps_a_bvh_files_joints(tmp_path):
    source = capture_path("pairs/video_walk.bvh")
    assert batch(source, "--auto", "--format", "bvh", "--out", tmp_path)[0] == 0
    found = report(tmp_path / "video_walk.json")
    before, after = found["quality"]["before"], found["quality"]["after"]
    assert "grounded" in found["summary"].lower() and found["findings"][0].keys() >= {
        "kind",
        "bone",
        "start",
    }
    assert after["float_mm"] + after["penetration_mm"] < 0.5 * (
        before["float_mm"] + before["penetration_mm"]
    )
    assert found["quality"]["moved"]["mean_mm"] > 10 and json.dumps(found, allow_nan=False)
    assert reading.read(tmp_path / "video_walk.bvh").joints == reading.read(source).joints
    ops.import_capture(filepath=str(tmp_path / "video_walk.bvh"))
    assert abs(lowest(bpy.context.object)) < 0.03


def test_a_tool_that_makes_a_take_worse_says_so(monkeypatch):
    add(WALK)
    ops.lock_feet()
    assert not state().warning
    monkeypatch.setattr(lock_feet.lock, "lock_feet", lambda motion, *_: raised(motion, -0.1))
    ops.lock_feet()
    assert "Worse than before: penetration" in state().warning
