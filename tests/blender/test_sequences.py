"""Sequences in the NLA, Realign and Bake, judged by what Blender plays."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.scene import layout, playback, records, takes
from support.measures import pop, slide
from support.stage import (
    add,
    current,
    demo,
    distance,
    keys_of,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    strips,
)
from support.variants import in_modes

STRIDE = performance("walk").cut(45, 150)  # walking from its first frame to its last


def named(*names):
    return [{"name": name} for name in names]


def all_played(armature, step=1.0):
    timing = playback.played_timing(armature)
    return played(armature, np.arange(timing.first, timing.last, step))


def clip_names(armature):
    return [strip.name for strip in layout.clip_strips(armature)]


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_two_walks_in_other_places_become_one_path(mode):
    add(
        ground_plane.moved(STRIDE, [1], np.array([0, 0, 1.0]), np.pi / 2, np.array([3, 1.0, 0])),
        "Turned",
    )
    armature = in_modes(STRIDE, [mode])
    source = played(armature)
    ops.sequence(clips=named("Modes", "Turned", "Modes"))
    poses = all_played(armature)
    assert np.linalg.norm(poses[-1, 0, 0] - poses[0, 0, 0]) > 2 * distance(source[-1], source[0])
    assert pop(poses) < 1.25 * pop(source) and slide(armature, poses) < 2e-3
    halves = all_played(armature, 0.5)
    assert distance(halves[1:-1:2], (halves[:-2:2] + halves[2::2]) / 2) < 0.01


def test_a_clip_of_another_size_and_rate_is_fitted():
    wave = performance("wave", rate=60.0)
    skeleton = wave.skeleton
    giant = replace(skeleton, rest_offsets=skeleton.rest_offsets * 2, tips=skeleton.tips * 2)
    expected = played(add(performance("wave"), "Small"))
    bpy.data.objects.remove(
        add(replace(wave, skeleton=giant, translations=wave.translations * 2), "Big")
    )
    bpy.context.view_layer.objects.active = armature = bpy.data.objects["Small"]
    ops.sequence(clips=named("Big"))
    assert distance(played(armature, range(1, len(expected))), expected[:-1]) < 1e-3


def test_repeats_and_blend_times():
    armature = add(STRIDE, "Walk")
    add(performance("wave"), "Wave")
    bpy.context.view_layer.objects.active = armature
    ops.make_loop()
    period = takes.current_take(armature).timing.count - 1
    ops.sequence(clips=named("Walk loop"), repeats="3")
    poses = played(armature, range(1, 3 * period + 2))
    assert distance(poses[period:], poses[:-period] + poses[period, 0, 0] - poses[0, 0, 0]) < 1e-3
    ops.sequence(clips=named("Walk", "Wave"), blends="auto 1.0")
    transition = armature.animation_data.nla_tracks[layout.TRANSITIONS].strips[0]
    assert transition.frame_end - transition.frame_start == pytest.approx(30, abs=4)
    assert "one number for each" in refusal(ops.sequence, clips=named("Walk"), repeats="1 2")


def test_a_takes_own_behaviours_replay_it_and_reorder_in_one_click(tmp_path):
    armature = add(demo().clean, "Demo")
    source = played(armature)
    ops.segment()
    ops.fill_sequence()
    assert distance(played(armature), source) < 1e-3
    names = clip_names(armature)
    armature = save_and_reopen(tmp_path)
    armature.smooth_segment.index = 1
    ops.move_clip(direction="DOWN")
    assert clip_names(armature) == [names[i] for i in (0, 2, 1, 3, 4)]
    assert armature.smooth_segment.index == 2 and pop(all_played(armature)) < 1.25 * pop(source)
    ops.remove_clip()
    armature.smooth_segment.clips[0].repeats = 2
    assert len(clip_names(armature)) == 5 and names[1] not in clip_names(armature)
    in_use = {strip.action.name for strip in strips(armature)}
    assert set(bpy.data.actions.keys()) == {"Demo", *in_use}


def test_realign_mends_a_layout_with_a_deleted_and_a_trimmed_strip():
    armature = add(demo().clean)
    worst = pop(played(armature))
    ops.build_nla()
    names, laid_out = clip_names(armature), strips(armature)
    laid_out[0].frame_end_ui -= 90
    armature.animation_data.nla_tracks[layout.UPPER].strips.remove(laid_out[1])
    assert pop(all_played(armature)) > 5 * worst
    for _ in range(2):
        ops.realign()
        assert clip_names(armature) == [names[0], *names[2:]]
        assert pop(all_played(armature)) < 1.25 * worst
    assert armature.smooth_segment.clips[0].trim[1] == pytest.approx(demo().cuts[0] - 3, abs=1.5)


def test_realign_follows_moved_strips_and_keeps_edited_keys():
    add(performance("wave"), "Wave")
    armature = add(STRIDE, "Walk")
    ops.sequence(clips=named("Walk", "Wave"))
    walk, wave = layout.clip_strips(armature)
    walk.frame_start_ui = wave.frame_end + 40
    edited = wave.action
    takes.Slot.of(wave, armature).curves()[9].keyframe_points[0].co.y += 0.01
    before = keys_of(edited, armature)
    ops.realign()
    assert clip_names(armature) == ["Wave", "Walk"] and keys_of(edited, armature) == before
    assert pop(all_played(armature)[3:]) < 0.08


def test_what_cannot_be_sequenced_is_refused():
    stick = Skeleton.from_bones(["Stick"], [-1], np.zeros((1, 3)), np.array([[0, 1.0, 0]]))
    add(Motion.at_rest(stick, 30, 40), "Stick")
    add(STRIDE.cut(0, 2), "Blink")
    armature = add(STRIDE, "Walk")
    assert "empty" in refusal(ops.sequence)
    assert 'no action named "Run"' in refusal(ops.sequence, clips=named("Walk", "Run"))
    assert "retarget" in refusal(ops.sequence, clips=named("Walk", "Stick"))
    assert "Blink" in refusal(ops.sequence, clips=named("Walk", "Blink", "Walk"))
    ops.sequence(clips=named("Walk", "Walk"))
    bpy.data.actions.remove(bpy.data.actions["Walk"])
    assert "has no action" in refusal(ops.sequence)
    ops.remove_clip()
    assert len(armature.smooth_segment.clips) == 1


def test_tools_work_on_what_a_sequence_plays():
    armature = add(STRIDE, "Walk")
    ops.sequence(clips=named("Walk", "Walk"))
    before = played(armature)
    ops.smooth(strength=0)
    assert not strips(armature) and "muted" in bpy.context.window_manager.smooth_segment.warning
    assert distance(played(armature), before) < 1e-4


def stack_strips(armature, **upper_settings):
    """A repeated strip, and over it a stretched one that fades in and out."""
    data = armature.animation_data
    action, data.action = data.action, None
    lower = data.nla_tracks.new().strips.new("Lower", 5, action)
    lower.repeat = 2
    upper = data.nla_tracks.new().strips.new("Upper", 40, action)
    upper.scale, upper.extrapolation, upper.blend_in, upper.blend_out = 1.37, "NOTHING", 11, 23
    for name, value in upper_settings.items():
        setattr(upper, name, value)


@pytest.mark.parametrize(
    ("settings", "steps_through"),
    [
        ({}, False),
        ({"use_reverse": True, "extrapolation": "HOLD"}, False),
        ({"mute": True}, False),
        ({"blend_type": "COMBINE"}, False),
        ({"blend_type": "ADD"}, True),
    ],
)
def test_bake_plays_what_the_nla_did(settings, steps_through):
    armature = add(STRIDE)
    stack_strips(armature, **settings)
    frames, updates = range(5, 214), []
    before = played(armature, frames)
    handlers = bpy.app.handlers.frame_change_pre
    handlers.append(lambda *_: updates.append(1))
    ops.bake()
    handlers.pop()
    assert bool(updates) == steps_through
    armature.animation_data.use_nla = False
    # Blender takes a combined turn's angle in single precision.
    tolerance = 1e-3 if settings.get("blend_type") == "COMBINE" else 1e-4
    assert distance(played(armature, frames), before) < tolerance


def test_baking_the_layout_keeps_the_segments():
    armature = add(demo().clean, "Demo")
    before = played(armature)
    ops.build_nla()
    ops.bake()
    assert armature.animation_data.action.name == "Demo baked" and not strips(armature)
    assert records.SEGMENTATION.get(current(armature)) and distance(played(armature), before) < 1e-4
