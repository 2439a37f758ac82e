"""Temporary controls on the take."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from smooth_and_segment.scene import layers
from support import variants
from support.measures import pop
from support.stage import (
    add,
    bone_index,
    distance,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    scene_state,
)

WAVE, FRAMES = performance("wave"), range(1, 100)
RANGE = {"frame_start": 40, "frame_end": 60}
INSIDE, OUTSIDE = slice(39, 60), np.r_[0:30, 70:99]


def joint(armature, poses, name):
    return poses[:, bone_index(armature, armature.get("usual_names", {}).get(name, name)), 0]


def handle(part, offset=(0, 0, 0)):
    ops.add_handle(part=part, **RANGE)
    bpy.context.object.location = offset
    bpy.context.view_layer.update()
    return bpy.context.object


@pytest.mark.parametrize("form", [add, variants.in_modes, variants.like_mixamo, variants.odd_names])
@pytest.mark.parametrize(
    ("part", "bone"), [("RIGHT_HAND", "Hand.R"), ("LEFT_FOOT", "Foot.L"), ("HIPS", "Hips")]
)
def test_the_part_follows_live_and_stays_so_as_a_layer(form, part, bone):
    armature = form(WAVE)
    before, objects = played(armature, FRAMES), bpy.data.objects.keys()
    actions = bpy.data.actions.keys()
    offset = np.array([0.03, -0.04, 0.1 if "FOOT" in part else -0.1])
    handle(part, offset)
    live = played(armature, FRAMES)
    moved = joint(armature, live - before, bone)
    assert (
        distance(moved[INSIDE], offset) < 1e-3 and distance(live[OUTSIDE], before[OUTSIDE]) < 1e-4
    )
    assert distance(joint(armature, live - before, "Foot.R"), 0) < 1e-3
    assert pop(live) < pop(before) + 0.02
    ops.apply_handles()
    assert distance(played(armature, FRAMES), live) < 1e-5 and bpy.data.objects.keys() == objects
    assert bpy.context.object == armature and bpy.data.actions.keys() == ["Handles", *actions]
    assert not bpy.context.window_manager.smooth_segment.warning


def test_a_handle_shows_where_its_part_is_and_may_be_keyed_and_turned():
    armature = add(WAVE)
    before, scene = played(armature, FRAMES), bpy.context.scene
    empty = handle("RIGHT_HAND")
    for frame, drop in ((40, 0), (50, 0.15), (60, 0)):
        scene.frame_set(frame)
        empty.location.z = -drop
        empty.keyframe_insert("location")
    empty.rotation_quaternion = Quaternion((0, 0, 1), 0.5)
    scene.frame_set(50)
    hand = armature.pose.bones["Hand.R"]
    assert (empty.matrix_world.translation - hand.head).length < 1e-3
    live = played(armature, FRAMES)
    assert joint(armature, live - before, "Hand.R")[[39, 49, 59], 2] == pytest.approx(
        [0, -0.15, 0], abs=1e-3
    )
    old, new = (
        Vector(np.diff(p[49, bone_index(armature, "Hand.R")], axis=0)[0]) for p in (before, live)
    )
    assert (Quaternion((0, 0, 1), 0.5) @ old - new).length < 1e-3
    ops.apply_handles()
    assert bpy.data.actions.keys() == ["Handles", "Take"]


@pytest.mark.parametrize(
    ("part", "bone", "end"), [("RIGHT_ELBOW", "Forearm.R", "Hand.R"), ("HEAD", "Head", "Foot.L")]
)
def test_an_elbow_and_the_head_go_towards_their_handles(part, bone, end):
    armature = add(WAVE)
    before = played(armature, FRAMES)
    handle(part, (0, -0.1, 0))
    moved = played(armature, FRAMES) - before
    assert joint(armature, moved, bone)[INSIDE, 1].max() < -0.05
    assert distance(joint(armature, moved, end), 0) < 1e-3


def test_a_hand_is_pinned_to_the_world_or_to_an_object():
    armature, scene = add(WAVE), bpy.context.scene
    before = played(armature, FRAMES)
    scene.collection.objects.link(rail := bpy.data.objects.new("Rail", None))
    for frame, height in ((40, 0.05), (50, 0), (60, -0.05)):
        rail.location.z = height
        rail.keyframe_insert("location", frame=frame)
    handle("RIGHT_HAND")
    scene.frame_set(50)
    ops.pin_handle()
    place = joint(armature, before, "Hand.R")[49]
    assert distance(joint(armature, played(armature, FRAMES), "Hand.R")[INSIDE], place) < 1e-3
    scene.frame_set(50)
    ops.pin_handle(object="Rail")
    heights = joint(armature, played(armature, [40, 60]), "Hand.R") - place
    assert distance(heights, np.array([[0, 0, 0.05], [0, 0, -0.05]])) < 1e-3
    ops.pin_handle(pinned=False)
    assert distance(played(armature, FRAMES), before) < 1e-4


def test_cancel_leaves_nothing_also_after_reopening(tmp_path):
    armature = add(WAVE)
    ops.clean_up()
    before, state = played(armature, FRAMES), scene_state()
    handle("HIPS", (0, 0, -0.1))
    handle("LEFT_HAND", (0, -0.1, 0.1)).keyframe_insert("location")
    live = played(armature, FRAMES)
    save_and_reopen(tmp_path)
    bpy.context.view_layer.objects.active = armature = bpy.data.objects["Take"]
    assert distance(played(armature, FRAMES), live) < 1e-5
    armature.name = "Renamed"
    assert "apply or cancel" in refusal(ops.smooth)
    ops.cancel_handles()
    armature.name = "Take"
    assert scene_state() == state and distance(played(armature, FRAMES), before) < 1e-6


def test_a_place_out_of_reach_is_named():
    armature = add(WAVE)
    handle("LEFT_HAND", (2, 0, 0))
    ops.apply_handles()
    assert "out of reach" in bpy.context.window_manager.smooth_segment.warning
    assert [layer.name for layer in layers.listed(armature)] == ["Handles"]
