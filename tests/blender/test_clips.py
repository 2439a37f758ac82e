"""Clips, trims, loops, feet, travel and few keys, judged by what Blender plays."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import records, takes, writing
from smooth_and_segment.scene.slots import Slot
from support.measures import pop, slide
from support.stage import (
    add,
    bone_index,
    current,
    demo,
    distance,
    marker_list,
    ops,
    performance,
    played,
    refusal,
    strips,
)
from support.variants import in_modes


def play_action(armature, name):
    writing.activate(armature, Slot.find(bpy.data.actions[name], armature))
    return played(armature, takes.current_take(armature).timing.frames())


def test_each_behaviour_becomes_an_asset_that_plays_its_part():
    armature = add(demo().clean, "Demo")
    whole = played(armature)
    ops.make_clips()
    assert current(armature).name == "Demo"
    last = records.SEGMENTATION.get(current(armature)).segments()[-1]
    assert [action.asset_data is not None for action in bpy.data.actions].count(True) == 5
    assert distance(play_action(armature, "Walk (2)"), whole[round(last.start * 30) :]) < 1e-5


def test_cycle_clips_start_over_the_origin_facing_forward():
    armature = add(demo().clean)
    ops.make_clips(per_cycle=True, to_origin=True, as_assets=False)
    cycle = play_action(armature, "Walk (2) cycle 3")[:, :, 0]
    across = cycle[0, bone_index(armature, "Thigh.L")] - cycle[0, bone_index(armature, "Thigh.R")]
    assert 25 < len(cycle) < 45 and np.abs(cycle[0, bone_index(armature, "Hips"), :2]).max() < 0.02
    assert across[0] > 0.95 * np.linalg.norm(across)
    assert not any(action.asset_data for action in bpy.data.actions)


def test_trim_keeps_the_frames_and_the_layout():
    armature = add(demo().clean)
    ops.build_nla()
    before = played(armature, range(300, 601))
    ops.trim(frame_start=300, frame_end=600)
    assert [strips(armature)[0].frame_start, strips(armature)[-1].frame_end] == [300, 600]
    assert distance(played(armature, range(300, 601)), before) < 1e-5
    assert marker_list()[0][0] == 300
    assert "nothing of the take" in refusal(ops.trim, frame_start=700, frame_end=800)


@pytest.mark.parametrize("index", [0, 2, 4])
def test_a_dropped_behaviour_leaves_one_continuous_take(index):
    armature = add(demo().clean)
    ops.segment()
    whole, worst = records.SEGMENTATION.get(current(armature)), pop(played(armature))
    ops.drop_segment(index=index)
    left, timing = records.SEGMENTATION.get(current(armature)), takes.current_take(armature).timing
    labels = [each.label for each in whole.behaviours]
    assert [each.label for each in left.behaviours] == labels[:index] + labels[index + 1 :]
    assert timing.duration == pytest.approx(whole.duration - np.ptp(whole.spans()[index]), abs=2)
    assert pop(played(armature, timing.frames())) < 1.1 * worst


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loop_meets_itself_and_plays_on(in_place):
    armature = add(performance("walk"))
    worst = pop(played(armature))
    ops.make_loop(in_place=in_place)
    period = takes.current_take(armature).timing.count - 1
    poses = played(armature, range(1, 3 * period + 2))
    travel = poses[period, 0, 0] - poses[0, 0, 0]
    assert distance(poses[period:], poses[:-period] + travel) < 1e-3
    assert np.linalg.norm(travel) < 1e-3 if in_place else np.linalg.norm(travel) > 0.8
    assert pop(poses) < 1.25 * worst


def drifting_walk():
    walk = performance("walk")
    return add(replace(walk, translations=walk.translations * [1.12, 1, 1.12]))


def test_locking_takes_the_slide_out_of_a_drifting_walk():
    armature = drifting_walk()
    before = played(armature)
    ops.lock_feet()
    after = played(armature)
    assert slide(armature, after) < 0.25 * slide(armature, before) and pop(after) < 1.5 * pop(
        before
    )


def test_corrected_contacts_are_kept_and_used():
    armature = drifting_walk()
    ops.find_contacts()
    ops.mark_contact(points={"LEFT_HEEL", "LEFT_TOE"}, frame_start=1, frame_end=999, planted=False)
    ops.mark_contact(
        points={"RIGHT_HEEL", "RIGHT_TOE"}, frame_start=1, frame_end=999, planted=False
    )
    before = played(armature)
    ops.smooth(strength=0)
    ops.lock_feet()
    assert records.CONTACTS.get(current(armature)).spans == ((),) * 4
    assert distance(played(armature), before) < 0.01
    ops.mark_contact(points={"LEFT_TOE"}, frame_start=31, frame_end=60)
    assert records.CONTACTS.get(current(armature)).spans[1] == ((1.0, pytest.approx(2.0)),)


def test_travel_moves_to_the_object_and_the_source_still_plays():
    armature = add(performance("walk left"))
    before = played(armature)
    ops.move_travel(to="OBJECT")
    assert distance(played(armature), before) < 1e-4 and armature.location.length > 0.5
    assert np.allclose(takes.read_clip(armature, "Take").motion.translations[:, 0], 0)
    ops.toggle_before()
    assert distance(played(armature), before) < 1e-5


def points(armature):
    modelled = takes.split_curves(current(armature), takes.live_rig(armature))[0]
    return [point for group in modelled.values() for c in group for point in c.keyframe_points]


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY"])
def test_few_bezier_keys_stay_within_the_tolerance(mode):
    armature = in_modes(performance("walk", "wave", rate=60.0), [mode])
    before = played(armature)[:, :, 0]
    count = len(points(armature))
    assert "tolerance" in refusal(ops.reduce_keys, tolerance=0).lower()
    ops.reduce_keys(tolerance=0.005)
    assert len(points(armature)) < 0.2 * count
    assert {point.interpolation for point in points(armature)} == {"BEZIER"}
    assert distance(played(armature)[:, :, 0], before) <= 0.005
