"""A result's steps, changed and run again."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.operators import stack_rows
from smooth_and_segment.scene import playback, records
from smooth_and_segment.workflows.steps import STEPS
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
from support.tools import TOOLS

TENTH_OF_A_MILLIMETRE = 1e-4
NOISY = demo().motion.cut(0, 240)


def poses(armature):
    return played(armature, playback.played_timing(armature).frames()[::3])


def run(*calls, motion=NOISY):
    """In an empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = add(motion)
    for name, arguments in calls:
        getattr(ops, name)(**arguments)
    return armature


def edit(index, **settings):
    ops.edit_step(index=index, settings=json.dumps(settings))


def steps(armature):
    return [(each.step, each.enabled) for each in records.RECIPE.get(current(armature)).entries]


def labels(armature):
    return [each.label for each in records.SEGMENTATION.get(current(armature)).behaviours]


SMOOTH, MIRROR, RETIME = ("smooth", {}), ("mirror", {}), ("retime", {"speed": 0.8})


@pytest.mark.parametrize("reopened", [False, True])
def test_a_new_strength_equals_doing_it_afresh(reopened, tmp_path):
    afresh = poses(run(("smooth", {"strength": 2.3}), MIRROR, RETIME))
    armature = run(SMOOTH, MIRROR, RETIME)
    assert distance(poses(armature), afresh) > 10 * TENTH_OF_A_MILLIMETRE
    names, source = bpy.data.actions.keys(), keys_of(bpy.data.actions["Take"], armature)
    armature = save_and_reopen(tmp_path) if reopened else armature
    for strength in (0.5, 4, 2.3):
        edit(0, strength=strength)
    assert distance(poses(armature), afresh) < TENTH_OF_A_MILLIMETRE
    assert bpy.data.actions.keys() == names
    assert current(armature).name == "Take smooth mirrored retimed"
    assert keys_of(bpy.data.actions["Take"], armature) == source


def test_a_step_is_switched_off_and_on_and_removed():
    without = poses(run(SMOOTH, RETIME))
    armature = run(SMOOTH, MIRROR, RETIME)
    whole = poses(armature)
    ops.edit_step(index=1, enabled=False)
    edit(1)  # says nothing of `enabled`
    assert steps(armature) == [("smooth", True), ("mirror", False), ("retime", True)]
    assert distance(poses(armature), without) < TENTH_OF_A_MILLIMETRE
    ops.edit_step(index=1, enabled=True)
    assert distance(poses(armature), whole) < TENTH_OF_A_MILLIMETRE
    ops.remove_step(index=1)
    assert current(armature).name == "Take smooth retimed"
    assert distance(poses(armature), without) < TENTH_OF_A_MILLIMETRE
    ops.remove_step(index=0)
    ops.remove_step(index=0)
    assert current(armature).name == "Take"
    assert bpy.data.actions.keys() == ["Take", "Take smooth", "Take smooth mirrored"]


STEP_TOOLS = [tool for tool in TOOLS if tool.operator in STEPS]


def test_every_step_is_tried():
    apart = {"change_jump", "drop_segment", "pose_hands"}  # the demo figure has no fingers
    assert STEPS.keys() - {tool.operator for tool in STEP_TOOLS} == apart


@pytest.mark.parametrize("tool", STEP_TOOLS, ids=lambda tool: tool.operator)
def test_any_step_follows_a_change_beneath_it(tool, tmp_path):
    run(motion=performance("walk left"))
    arguments = tool.arguments()  # some are measured on the take, or name it
    tool = replace(tool, arguments=lambda: arguments)

    def on_top_of(gain):
        armature = run(("equalize", {"mid": gain}), motion=performance("walk left"))
        tool.run()
        return armature

    afresh = poses(on_top_of(0.8))
    on_top_of(1.1)
    armature = save_and_reopen(tmp_path)
    edit(0, mid=0.8)
    assert distance(poses(armature), afresh) < TENTH_OF_A_MILLIMETRE


def test_a_changed_jump_follows_too():
    def jumped(gain, higher):
        calls = ("equalize", {"high": gain}), ("change_jump", {"frame": 30, "higher": higher})
        return run(*calls, motion=performance("jump"))

    afresh, armature = poses(jumped(0.5, 0.3)), jumped(1.0, 0.1)
    edit(1, higher=0.3)
    edit(0, high=0.5)
    assert distance(poses(armature), afresh) < TENTH_OF_A_MILLIMETRE


def test_keys_edited_by_hand_start_a_new_stack():
    armature = run(SMOOTH, MIRROR)
    edited = current(armature)
    edited.curves()[5].keyframe_points[10].co.y += 0.05
    keys = keys_of(edited.action, armature)
    assert "edited by hand" in refusal(ops.edit_step, index=0, settings='{"strength": 2}')
    ops.retime(speed=2)
    assert steps(armature) == [("retime", True)]
    ops.edit_step(index=0, enabled=False)
    assert keys_of(edited.action, armature) == keys == keys_of(current(armature).action, armature)


def test_names_stay_short():
    armature = run(*[SMOOTH, MIRROR, RETIME, ("equalize", {}), ("retime", {"speed": 1.3})] * 2)
    assert len(steps(armature)) == 10
    assert max(len(name.split()) for name in bpy.data.actions.keys()) == 4  # noqa: SIM118


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"index": 2}, "no step 2"),
        ({"index": -1}, "no step -1"),
        ({"settings": "strength=2"}, "JSON"),
        ({"settings": "[2]"}, "JSON"),
        ({"settings": '{"speed": 2}'}, 'no setting "speed"'),
        ({"settings": '{"strength": "2"}'}, "from 0 to 10"),
        ({"settings": '{"strength": NaN}'}, "from 0 to 10"),
        ({"index": 1, "settings": '{"speed": 0}'}, "above zero"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(arguments, words):
    run(("smooth", {"strength": 0}), RETIME)
    assert words in refusal(ops.edit_step, **arguments)


def test_a_take_without_steps_or_without_its_origin_says_so():
    run()
    assert "no steps" in refusal(ops.edit_step)
    ops.mirror()
    bpy.data.actions.remove(bpy.data.actions["Take"])
    assert "deleted" in refusal(ops.remove_step)


def test_the_layout_and_the_corrected_cuts_follow_a_new_speed():
    armature = run(("clean_up", {}), motion=demo().motion)
    ops.rename_segment(index=2, label="Hello")
    ops.retime(speed=2)
    ops.merge_segments(index=3)
    before = records.SEGMENTATION.get(current(armature))
    edit(1, speed=0.5)
    after = records.SEGMENTATION.get(current(armature))
    assert [strip.name for strip in strips(armature)] == labels(armature)
    assert labels(armature) == [each.label for each in before.behaviours] and "Hello" in labels(
        armature
    )
    assert np.allclose(after.spans(), 4 * np.array(before.spans()), atol=0.1)
    assert bpy.context.scene.frame_end == pytest.approx(2 * len(demo().motion), abs=3)


@pytest.mark.parametrize(
    "cut", [("trim", {"frame_start": 500, "frame_end": 900}), ("drop_segment", {"index": 2})]
)
def test_what_a_step_cut_away_returns_with_its_names(cut):
    armature = run(("clean_up", {}), motion=demo().motion)
    ops.rename_segment(index=2, label="Hello")
    whole = records.SEGMENTATION.get(current(armature))
    names = labels(armature)
    getattr(ops, cut[0])(**cut[1])
    shorter = labels(armature)
    edit(0, strength=2)
    assert labels(armature) == shorter != names
    ops.edit_step(index=1, enabled=False)
    assert labels(armature) == names
    assert np.allclose(records.SEGMENTATION.get(current(armature)).spans(), whole.spans(), atol=0.1)


def test_corrected_contacts_reach_a_lock_further_down():
    armature = run(SMOOTH, ("lock_feet", {}), MIRROR, RETIME)
    ops.mark_contact(
        frame_start=1, frame_end=999, planted=False, points={"RIGHT_HEEL", "RIGHT_TOE"}
    )
    edit(3, speed=1)
    ops.edit_step(index=2, enabled=False)
    edit(0, strength=2)
    assert [bool(spans) for spans in records.CONTACTS.get(current(armature)).spans] == [
        False,
        False,
        True,
        True,
    ]
    corrected, contacts = poses(armature), records.CONTACTS.get(current(armature))
    armature = run(("smooth", {"strength": 2}))
    records.CONTACTS.set(current(armature), contacts)
    ops.lock_feet()
    assert distance(poses(armature), corrected) < TENTH_OF_A_MILLIMETRE


def test_a_step_that_is_off_leaves_nothing_on_the_armature():
    armature = run(("clean_up", {}))
    before = poses(armature)
    ops.move_travel(to="OBJECT")
    bpy.context.scene.frame_set(200)
    ops.edit_step(index=1, enabled=False)
    assert distance(poses(armature), before) < TENTH_OF_A_MILLIMETRE


def test_a_stack_on_nla_strips_runs_again():
    armature = run(motion=performance("walk"))
    ops.sequence(clips=[{"name": "Take"}] * 2)
    sequence = poses(armature)
    ops.mirror()
    ops.edit_step(index=0, enabled=False)
    assert distance(poses(armature), sequence) < 1e-3


def test_the_panels_controls_show_the_recipe_and_change_it():
    afresh = poses(run(("smooth", {"strength": 3}), RETIME))
    armature = run(SMOOTH, MIRROR, RETIME)
    rows = bpy.context.window_manager.smooth_segment.stack
    for index in range(3):
        rows.add().index = index
    assert (rows[0].smooth_smooth_method, rows[2].retime_speed) == ("ADAPTIVE", pytest.approx(0.8))
    rows[0].smooth_strength, rows[1].enabled = 3, False
    assert rows[0].smooth_strength == 3 and steps(armature)[1] == ("mirror", True)
    while stack_rows.run_wishes():
        pass
    stack_rows.cancel()
    assert distance(poses(armature), afresh) < TENTH_OF_A_MILLIMETRE and not rows[1].enabled
