"""Shape keys: smoothed, and in step with the body through every change of timing."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import company, playback, takes
from smooth_and_segment.scene.slots import Slot
from support import faces
from support.company import add_face, key, shape
from support.stage import add, current, distance, keys_of, ops, performance, played, save_and_reopen

SHOW = performance("walk", "wave")
CLOCK = np.linspace(0, 1, len(SHOW))  # a key that tells which moment of the take is shown
FRAMES = 1 + np.arange(len(SHOW))


def actor(motion=SHOW, **more):
    armature = add(motion)
    return armature, add_face(armature, {"clock": np.linspace(0, 1, len(motion)), **more})


def action_of(head):
    return head.data.shape_keys.animation_data.action


def frames_of(armature):
    return playback.played_timing(armature).frames()


def shown(head, frames, count=None):
    """The frames of the original take that the face shows."""
    return 1 + shape(head, "clock", frames) * ((count or len(SHOW)) - 1)


def edit(index, enabled=True, **settings):
    ops.edit_step(index=index, enabled=enabled, settings=json.dumps(settings))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("retime", {"speed": 2}),
        ("retime", {"speed": 0.7, "rate": 24, "set_scene_rate": True}),
        ("trim", {"frame_start": 30, "frame_end": 90}),
    ],
)
def test_the_face_shows_the_moment_that_the_body_does(tool, arguments):
    (armature, head), (twin, _) = actor(), (add(SHOW, "Twin"), None)
    source = action_of(head)
    before = keys_of(source, head.data.shape_keys)
    bpy.context.view_layer.objects.active = armature
    twin.select_set(False)
    getattr(ops, tool)(**arguments)
    frames = frames_of(armature)[::7]
    assert distance(played(armature, frames), played(twin, shown(head, frames))) < 0.02
    assert keys_of(source, head.data.shape_keys) == before and source.use_fake_user


def test_changing_a_step_leaves_no_pile_and_switching_it_off_brings_the_face_back(tmp_path):
    _, head = actor()
    ops.retime(speed=2)
    count = len(bpy.data.actions)
    save_and_reopen(tmp_path)
    head = bpy.data.objects["Head"]
    for speed in (0.5, 1.5):
        edit(0, speed=speed)
        assert shown(head, [21]) == pytest.approx(1 + 20 * speed, abs=0.01)
        assert len(bpy.data.actions) == count and ".0" not in action_of(head).name
    edit(0, enabled=False)
    assert action_of(head).name == "Head capture" and len(bpy.data.actions) == count - 1


def test_before_and_undo_show_the_old_face():
    _, head = actor()
    bpy.ops.ed.undo_push()
    ops.retime("EXEC_DEFAULT", True, speed=2)
    for expected in (21, 41):
        ops.toggle_before()
        assert shown(head, [21]) == pytest.approx(expected, abs=0.01)
    bpy.ops.ed.undo_push()
    while len(bpy.data.actions) > 2:
        bpy.ops.ed.undo()
    assert shown(bpy.data.objects["Head"], [21]) == pytest.approx(21, abs=0.01)


def test_a_face_that_came_later_or_was_edited_follows_from_its_own_timing():
    armature = add(SHOW)
    ops.retime(speed=2)
    head = add_face(armature, {"late": [0, 1, 0]}, frames=[10, 11, 12])
    ops.toggle_before()
    assert '"Head"' in session().warning
    ops.toggle_before()
    ops.mirror()
    edit(0, speed=1.0)
    assert shape(head, "late", [19, 21, 23]) == pytest.approx([0, 1, 0], abs=1e-3)
    edited = action_of(head)
    Slot.find(edited, head.data.shape_keys).curves()[0].keyframe_points[1].co.y = 0.5
    edit(0, speed=0.5)
    assert shape(head, "late", [41]) == pytest.approx(0.5, abs=1e-3)
    edit(0, speed=1.0)
    assert action_of(head) == edited


def test_mirror_swaps_the_sides_and_names_a_key_without_a_twin():
    more = {"eyeBlinkLeft": CLOCK, "eyeBlinkRight": 1 - CLOCK, "Brow_L": CLOCK, "Brow_R": None}
    _, head = actor(**more, **{"sneer.L": CLOCK})
    ops.mirror()
    assert '"sneer.L"' in session().warning
    last = {name: shape(head, name, FRAMES[-1:])[0] for name in ("clock", *more)}
    assert last == {"clock": 1, "eyeBlinkLeft": 0, "eyeBlinkRight": 1, "Brow_L": 0, "Brow_R": 1}
    edit(0, enabled=False)
    assert [shape(head, name, FRAMES[-1:])[0] for name in ("Brow_L", "Brow_R")] == [1, 0]


def test_a_loop_has_the_face_of_its_cycle_and_closes():
    walk = performance("walk", "walk")
    armature, head = actor(walk)
    ops.make_loop()
    frames = frames_of(armature)
    seen = shown(head, frames, len(walk))
    assert np.diff(seen)[5:-5] == pytest.approx(1, abs=0.05)
    assert seen[0] == pytest.approx(seen[-1], abs=0.01)
    assert shown(head, frames + len(frames) - 1, len(walk)) == pytest.approx(seen, abs=0.01)


def test_a_dropped_segment_is_dropped_from_the_face():
    motion = performance("walk", "wave", "squat")
    armature, head = actor(motion)
    ops.segment(behaviours=3)
    ops.drop_segment(index=1)
    seen = shown(head, frames_of(armature), len(motion))
    assert len(seen) < 0.85 * len(motion) and seen[[0, -1]] == pytest.approx(
        [1, len(motion)], abs=0.1
    )
    assert np.mean(np.abs(np.diff(seen) - 1) < 0.01) > 0.8


def test_clips_and_sequences_bring_their_faces():
    armature, head = actor()
    source = played(armature, FRAMES)
    ops.segment(behaviours=2)
    before = set(bpy.data.actions)
    ops.make_clips()
    first, second = (
        Slot.find(each, armature)
        for each in bpy.data.actions
        if each.asset_data and each not in before
    )
    names = {}
    for clip in (first, second):
        (member,), timing = company.of(armature, clip), takes.read_take(armature, clip).timing
        (values,) = member.values(timing).values()
        start = round(values[0] * (len(SHOW) - 1))
        assert values == pytest.approx(CLOCK[start : start + timing.count], abs=1e-5)
        assert member.thing == head and member.slot.action.frame_range[1] == timing.last
        names[start] = clip.name
    order = [{"name": names[start]} for start in sorted(names, reverse=True)]
    ops.sequence(clips=order)
    count = len(bpy.data.actions)
    ops.realign()
    assert len(bpy.data.actions) == count
    seen = shown(head, frames_of(armature)[[0, 10]])
    assert seen == pytest.approx(1 + max(names) + np.array([0, 10]), abs=0.01)
    assert distance(played(armature, [1, 11]), source[seen.round().astype(int) - 1]) < 0.01
    assert shown(head, frames_of(armature)[-1:]) < max(names) + 2
    ops.retime(speed=2)
    assert shown(head, [6]) == pytest.approx(seen[1], abs=0.01)
    ops.toggle_before()
    assert shown(head, [11]) == pytest.approx(seen[1], abs=0.01)


def test_a_clip_that_is_picked_by_hand_is_retimed_with_its_own_face():
    armature, head = actor()
    ops.segment(behaviours=2)
    ops.make_clips()
    clips = [Slot.find(each, armature) for each in bpy.data.actions if each.asset_data]
    starts = {next(iter(company.of(armature, c)[0].at(np.ones(1)).values()))[0]: c for c in clips}
    starts[max(starts)].assign(armature.animation_data)
    ops.retime(speed=2)
    assert shape(head, "clock", [1]) == pytest.approx(max(starts), abs=1e-5)


def test_a_new_way_along_a_path_names_the_face_that_it_leaves_behind():
    bpy.ops.curve.primitive_bezier_curve_add(radius=2)
    path, (armature, _) = bpy.context.object, actor(performance("walk", "walk"))
    ops.follow_path(clips=[{"name": armature.animation_data.action.name}], path=path.name)
    assert 'Out of step now: "Head"' in session().warning


def test_time_warp_takes_the_face_along():
    reference = add(replace(resample(SHOW, 45), rate=30), "Slow").animation_data.action
    armature, head = actor()
    ops.time_warp(reference=reference.name)
    frames = frames_of(armature)[::20]
    assert shown(head, frames) == pytest.approx(1 + (frames - 1) / 1.5, abs=1.5)


def test_strips_and_shared_actions_follow():
    armature, head = actor()
    teeth = add_face(armature, {"clock": None}, "Teeth")
    Slot.find(action_of(head), head.data.shape_keys).assign(
        teeth.data.shape_keys.animation_data_create()
    )
    brows = add_face(armature, {"clock": CLOCK}, "Brows")
    data, slot = (
        brows.data.shape_keys.animation_data,
        Slot.find(action_of(brows), brows.data.shape_keys),
    )
    slot.assign(data.nla_tracks.new().strips.new("Strip", 11, slot.action))
    data.action = None
    ops.retime(speed=2)
    assert action_of(head) == action_of(teeth)
    assert [shown(each, [21])[0] for each in (teeth, brows)] == pytest.approx([41, 31], abs=0.01)


def noisy_face(armature):
    rng, seconds = np.random.default_rng(0), len(SHOW) / 30
    truth = {"brow": faces.drift(seconds, 30, rng), "lid": faces.blinks(seconds, 30, rng)[0]}
    seen = {name: faces.noisy(values, 0.03, rng) for name, values in truth.items()}
    head = add_face(armature, {**seen, "clock": CLOCK})

    def left():
        result = np.array([shape(head, name, FRAMES) for name in truth])
        return faces.left_of(result, np.array([*seen.values()]), np.array([*truth.values()]))

    return head, left


def test_smooth_takes_the_face_only_when_asked_and_replaces_its_last_result():
    head, left = noisy_face(add(SHOW))
    ops.smooth()
    assert action_of(head).name == "Head capture"
    ops.smooth(shape_keys=True, strength=3)
    ops.smooth(shape_keys=True)
    assert left() < 0.45 and shape(head, "lid", FRAMES).max() == 1
    assert shape(head, "clock", FRAMES) == pytest.approx(CLOCK, abs=1e-6)
    assert len(bpy.data.actions) == 4
    edit(0, shape_keys=False)
    assert left() == pytest.approx(1, abs=1e-4) and len(bpy.data.actions) == 3


def test_a_range_is_smoothed_where_it_lies_also_beneath_a_retiming():
    head, _ = noisy_face(add(SHOW))
    before = shape(head, "brow", FRAMES)
    ops.retime(speed=0.5)
    ops.smooth(shape_keys=True, use_range=True, frame_start=41, frame_end=101)
    edit(0, speed=0.25)
    changed = FRAMES[np.abs(shape(head, "brow", 4 * FRAMES - 3) - before) > 1e-4]
    assert (changed[0], changed[-1]) == pytest.approx((11, 26), abs=1.5)


def test_the_panels_main_button_smooths_a_noisy_face_on_a_clean_body():
    armature = add(SHOW)
    (_, left), panel = noisy_face(armature), bpy.context.scene.smooth_segment
    for _ in range(2):
        ops.clean_up(auto=panel.auto, shape_keys=panel.shape_keys)
        assert left() < 0.45
    assert current(armature) and len(bpy.data.actions) == 4


def test_a_face_without_a_body_is_smoothed():
    head, left = noisy_face(None)
    bpy.context.view_layer.objects.active = head
    with pytest.raises(RuntimeError, match="turn on Shape Keys"):
        ops.smooth()
    for _ in range(2):
        ops.smooth(shape_keys=True)
    assert left() < 0.45 and len(bpy.data.actions) == 2


def test_a_renamed_mesh_keeps_its_face():
    _, head = actor()
    ops.retime(speed=2)
    head.name = "Face"
    ops.toggle_before()
    assert shown(head, [21]) == pytest.approx(21, abs=0.01)


def test_retargeting_gives_the_face_to_keys_of_the_same_names():
    target = add(SHOW, "Target")
    theirs = add_face(target, {"clock": None}, "Their head")
    _, head = actor()
    ops.retarget(target="Target")
    assert shown(theirs, [21]) == pytest.approx(21, abs=0.01)
    ops.retime(speed=2)
    assert [shown(each, [21])[0] for each in (head, theirs)] == pytest.approx([41, 21], abs=0.01)


def test_sparse_keys_stay_few_and_curved():
    armature = add(SHOW)
    head = add_face(armature, {"smile": None})
    action = key(
        head.data.shape_keys, "Smile", {('key_blocks["smile"].value', 0): [0, 1]}, [11, 51]
    )
    for point in Slot.find(action, head.data.shape_keys).curves()[0].keyframe_points:
        point.interpolation = "BEZIER"
    before = shape(head, "smile", [21, 41])
    ops.smooth(shape_keys=True)
    ops.retime(speed=2)
    (curve,) = Slot.find(action_of(head), head.data.shape_keys).curves()
    assert len(curve.keyframe_points) == 2
    assert shape(head, "smile", [11, 21]) == pytest.approx(before, abs=1e-4)
