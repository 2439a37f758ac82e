"""The Edit panel's operators, judged by what Blender plays."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.ground_plane import only_bones
from smooth_and_segment.scene import records, takes, writing
from support.gaits import in_steps, loop, turned, unevenly, walk, wave
from support.measures import pop
from support.stage import (
    add,
    bone_index,
    current,
    distance,
    marker_list,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
)


def edit():
    return bpy.context.scene.smooth_segment.edit


def timing(armature):
    return takes.current_take(armature).timing


def all_played(armature):
    return played(armature, timing(armature).frames())


def weighted(**weights):
    return [{"name": name, "weight": weight} for name, weight in weights.items()]


def test_segments_contacts_and_markers_follow_a_retime():
    armature = add(performance("walk", "jump"))
    ops.segment()
    ops.find_contacts()
    source, markers = current(armature), marker_list()
    source.action.pose_markers.new("Hit").frame = 41
    ops.retime(speed=0.5)
    result = current(armature)
    assert len(markers) > 2 and [name for _, name in marker_list()] == [n for _, n in markers]
    assert [f for f, _ in marker_list()] == pytest.approx([2 * f - 1 for f, _ in markers], abs=1)
    assert result.action.pose_markers["Hit"].frame == 81
    old, new = (np.array(records.CONTACTS.get(slot).spans[0]) for slot in (source, result))
    assert new == pytest.approx(2 * old, abs=0.07)


def test_a_duration_and_a_new_rate():
    armature, scene = add(walk()), bpy.context.scene
    before = played(armature)
    ops.retime(duration=2)
    assert scene.frame_end == 61 and distance(played(armature)[-1], before[-1]) < 1e-4
    armature.animation_data.action = bpy.data.actions["Take"]
    ops.retime(rate=60)
    assert (timing(armature).step, scene.render.fps) == (0.5, 30)
    ops.retime(rate=24, set_scene_rate=True)
    assert (timing(armature).step, scene.render.fps) == (1, 24)
    assert distance(played(armature, [1, 25, 49]), before[[0, 30, 60]]) < 0.01


def test_a_keyed_speed_is_a_curve():
    armature = add(walk())
    before = played(armature)
    for frame, edit().speed in ((61, 1), (62, 2)):
        edit().keyframe_insert("speed", frame=frame)
    ops.retime(use_curve=True)
    assert timing(armature).duration == pytest.approx(3, abs=0.04)
    assert distance(played(armature, [41]), before[40]) < 0.005


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("retime", {"speed": 1.37}),
        ("equalize", {"preset": "EXAGGERATED"}),
        ("mirror", {}),
        ("blend", {"clips": weighted(Take=0.6, Quick=0.4)}),
    ],
)
def test_a_loop_goes_on_past_its_end(name, arguments):
    add(in_steps(loop(), round(0.7 * len(loop()))), "Quick")
    armature = add(loop())
    writing.repeat_for_ever(current(armature))
    getattr(ops, name)(**arguments)
    period = timing(armature).count - 1
    poses = played(armature, range(1, 2 * period + 2))
    stride = poses[period, 0, 0] - poses[0, 0, 0]
    assert (
        np.linalg.norm(stride) > 1 and distance(poses[period:], poses[: period + 1] + stride) < 1e-3
    )
    assert pop(poses) < 1.2 * pop(poses[: period + 1])


def test_a_reference_of_another_rate_on_another_armature():
    add(walk(60.0), "Guide")
    truth = played(bpy.context.object, range(1, 242, 2))
    armature = add(unevenly(walk()))
    ops.time_warp(reference="Guide")
    assert np.linalg.norm(all_played(armature) - truth, axis=-1).mean() < 0.008


def test_a_part_is_equalized_alone():
    shaken = turned(turned(walk(), "UpperArm.L", wave(walk(), 10)), "UpperArm.R", wave(walk(), 10))
    armature = add(shaken)
    before = played(armature)
    ops.equalize(high=0, part="LEFT_ARM")
    after, hand = played(armature), [bone_index(armature, "Hand.L")]
    others = [n for n, bone in enumerate(armature.pose.bones) if not bone.name.endswith(".L")]
    assert pop(after[:, hand]) < 0.2 * pop(before[:, hand])
    assert distance(after[:, others], before[:, others]) < 1e-6


def test_contacts_change_sides_in_the_mirror():
    armature = add(walk())
    ops.find_contacts()
    left = records.CONTACTS.get(current(armature)).spans[:2]
    ops.mirror()
    assert records.CONTACTS.get(current(armature)).spans[2:] == left


def test_mistakes_are_named_and_change_nothing():
    add(only_bones(walk(), [0, 1, 2]), "Stump")
    add(performance("wave"), "Wave")
    add(walk())
    for operator, arguments, words in [
        (ops.retime, {"speed": 0}, "above zero"),
        (ops.retime, {"speed": -1}, "above zero"),
        (ops.retime, {"speed": float("nan")}, "above zero"),
        (ops.retime, {"speed": 1e-9}, "retimed take"),
        (ops.retime, {"speed": 1e9}, "two frames"),
        (ops.retime, {"duration": -1}, "duration"),
        (ops.retime, {"rate": 2}, "rate"),
        (ops.retime, {"use_curve": True}, "no keys"),
        (ops.time_warp, {"reference": ""}, "No reference"),
        (ops.time_warp, {"reference": "Gone"}, "no action named"),
        (ops.time_warp, {"reference": "Stump"}, "retarget"),
        (ops.time_warp, {"reference": "Wave"}, "no sensible alignment"),
        (ops.blend, {}, "nothing to blend"),
        (ops.blend, {"clips": weighted(Take=1, Wave=-1)}, "sum to zero"),
        (ops.blend, {"clips": weighted(Take=0, Wave=0)}, "sum to zero"),
        (ops.blend, {"clips": weighted(Take=9, Wave=-8)}, "stay closer"),
        (ops.blend, {"clips": weighted(Take=1, Stump=1)}, "retarget"),
        (ops.equalize, {"mid": 100}, "gain"),
        (ops.equalize, {"low_edge": 9}, "overlap"),
        (ops.equalize, {"part": "SELECTED_BONES"}, "No bones"),
        (ops.bake_verb, {}, "no verb"),
    ]:
        assert words in refusal(operator, **arguments), arguments


def test_the_panels_list_is_blended_and_unlike_clips_give_a_warning():
    add(performance("wave"), "Wave")
    add(walk())
    ops.add_blend_clip()
    ops.add_blend_clip()
    assert "Clip 2" in refusal(ops.blend)
    edit().blend_clips[1].action = bpy.data.actions["Wave"]
    ops.blend()
    assert '"Wave" could not be aligned' in bpy.context.window_manager.smooth_segment.warning


@pytest.fixture
def armature():
    """With a verb of two loops. The sad one is slower, and has its head bowed."""
    add(turned(in_steps(loop(), round(1.5 * len(loop()))), "Head", 0.5), "Sad")
    armature = add(loop())
    ops.add_verb(name="Walk")
    ops.add_adverb(name="Sad")
    ops.add_example()
    slider().value = 1
    ops.add_example(action="Sad")
    return armature


def slider(number=0):
    return edit().verbs[0].adverbs[number]


def shown(armature):
    """The pose as it stands, without a change of frame."""
    bpy.context.view_layer.update()
    return np.array([(bone.head, bone.tail) for bone in armature.pose.bones])


def test_a_stored_verb_is_exact_at_its_examples(armature, tmp_path):
    examples = [all_played(bpy.data.objects[name]) for name in ("Take", "Sad")]
    armature = save_and_reopen(tmp_path)
    for slider().value, example in enumerate(examples):
        ops.bake_verb()
        assert distance(all_played(armature), example) < 0.005


def test_the_preview_follows_the_slider_and_shows_what_is_baked(armature):
    before, names = played(armature), bpy.data.actions.keys()
    bpy.context.scene.frame_set(12)
    ops.preview_verb()
    sad = shown(armature)
    slider().value = 0
    assert distance(shown(armature), before[11]) < 0.002 and distance(sad, before[11]) > 0.1
    slider().value = 0.5
    previewed = played(armature, range(1, 30))
    ops.preview_verb()
    assert bpy.data.actions.keys() == names and distance(played(armature), before) < 1e-6
    ops.preview_verb()
    ops.bake_verb()
    assert set(bpy.data.actions.keys()) == {*names, "Walk"}
    assert distance(played(armature, range(1, 30)), previewed) < 0.03


def test_a_preview_that_was_keyed_by_hand_is_kept(armature):
    ops.preview_verb()
    armature.pose.bones["Head"].location.x = 0.1
    armature.pose.bones["Head"].keyframe_insert("location", frame=3)
    ops.preview_verb()
    assert current(armature).name == "Take" and bpy.data.actions["Walk preview"].use_fake_user


def test_keyed_sliders_change_the_style_over_time(armature):
    ops.add_adverb(name="Unused")
    for example in edit().verbs[0].examples:
        example.place[:2] = 0, example.place[0]
    for frame, slider(1).value in ((50, 0), (70, 1)):
        slider(1).keyframe_insert("value", frame=frame)
    ops.remove_adverb(index=0)  # the keys and the places move up with the slider
    bpy.context.scene.frame_end = 130
    ops.bake_verb()
    hips = played(armature, [1, 41, 70, 130])[:, 0, 0]
    ways = np.linalg.norm(np.diff(hips, axis=0), axis=1)
    assert timing(armature).last == 130 and ways[2] == pytest.approx(ways[0], rel=0.05)


def test_a_verbs_mistakes_are_named(armature):
    slider().value = 40
    assert "stay closer" in refusal(ops.bake_verb)
    edit().verbs[0].examples[1].place[0] = 0
    assert '"Take" and "Sad" are at one point' in refusal(ops.bake_verb)
    assert "one point" in refusal(ops.preview_verb)
    ops.remove_example(index=1)
    assert "two examples" in refusal(ops.bake_verb)
    edit().version = records.VERSION + 1
    assert "newer" in refusal(ops.bake_verb)
