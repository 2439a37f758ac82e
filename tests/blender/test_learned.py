"""Restore, Fill, names and search by a word, judged by the poses that Blender plays."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.scene import records
from support import variants
from support.captures import capture
from support.stage import add, bone_index, current, distance, ops, performance, played, refusal
from support.tracking import held, swapped, wobbling

WALK = performance("walk")
ANATOMY = find_anatomy(WALK)
FRAMES = range(1, len(WALK), 2)


def miss(armature, truth, frames=FRAMES):
    return np.linalg.norm(played(armature, frames)[:, : truth.shape[1]] - truth, axis=-1).mean()


def kinds(armature):
    return [repair.kind for repair in records.REPAIRS.get(current(armature)) or ()]


def labels(armature):
    return [each.label for each in records.SEGMENTATION.get(current(armature)).behaviours]


@pytest.mark.parametrize(
    "form", [add, variants.like_mixamo, variants.in_modes, variants.travel_on_the_object]
)
def test_restore_brings_a_wobbling_take_nearer_the_truth(form):
    truth, armature = played(form(WALK), FRAMES), form(wobbling(WALK))
    before = miss(armature, truth)
    ops.restore()
    assert miss(armature, truth) < 0.75 * before
    ops.edit_step(index=0, settings='{"strength": 0}')
    assert miss(armature, truth) == pytest.approx(before, rel=1e-3)


def test_auto_restores_and_lists_it_beside_what_smooth_mends():
    truth = played(add(WALK), FRAMES)
    armature = add(held(swapped(WALK, ANATOMY, slice(50, 60)), ANATOMY.arms[0], slice(90, 110), 1))
    before = miss(armature, truth)
    ops.clean_up(auto=True)
    assert {"swap", "lost"} <= set(kinds(armature))
    assert miss(armature, truth) < 0.3 * before


def test_auto_does_not_restore_a_clean_take():
    armature = add(capture("actions/143_24.bvh"))
    ops.clean_up(auto=True)
    recipe = records.RECIPE.get(current(armature))
    assert "restore" not in [entry.step for entry in (recipe.entries if recipe else ())]


def test_restore_leaves_a_dog_and_says_so():
    armature = add(wobbling(capture("exporters/dog.bvh").cut(0, 60)))
    before = played(armature)
    ops.restore()
    assert distance(played(armature), before) < 1e-5
    assert "two legs and two arms" in bpy.context.window_manager.smooth_segment.warning


@pytest.mark.parametrize("part", ["LEFT_LEG", "LOWER_BODY", "WHOLE_BODY"])
def test_fill_makes_those_frames_anew_and_no_others(part):
    truth, armature = played(add(WALK)), add(held(WALK, ANATOMY.legs[0], slice(70, 95)))
    before = played(armature)
    ops.fill(part=part, frame_start=71, frame_end=95)
    after, foot = played(armature), bone_index(armature, "Foot.L")
    assert distance(np.delete(after - before, slice(70, 95), axis=0), 0) < 1e-5
    assert distance(after[:, foot], truth[:, foot]) < 0.25 * distance(
        before[:, foot], truth[:, foot]
    )
    assert kinds(armature) == ["fill"]
    if part != "WHOLE_BODY":
        hand = bone_index(armature, "Hand.L")
        assert distance(after[:, hand], before[:, hand]) < 1e-5


@pytest.mark.parametrize(
    ("frames", "words"),
    [((10, 100), "up to 2 s"), ((900, 910), "holds nothing"), ((20, 10), "holds nothing")],
)
def test_fill_refuses_a_range_that_it_cannot_fill(frames, words):
    add(WALK)
    assert words in refusal(ops.fill, frame_start=frames[0], frame_end=frames[1])


def test_smooth_sends_a_long_gap_through_fill():
    def spoil(curve, values):
        values[70:95] = np.nan

    truth, armature = played(add(WALK), range(71, 96)), add(WALK)
    variants.rewrite_curves(armature, spoil)
    ops.smooth()
    assert miss(armature, truth, range(71, 96)) < 0.03


def test_names_are_off_for_scripts_and_on_in_auto_and_in_the_panel():
    armature = add(performance("walk", "squat"))
    ops.segment()
    assert "Walk" in labels(armature) and "Squat" not in labels(armature)
    ops.segment(names=True)
    assert labels(armature)[-1] == "Squat"
    ops.segment()
    ops.clean_up(auto=True)
    assert labels(armature)[-1] == "Squat" and bpy.context.scene.smooth_segment.names


def test_a_word_finds_its_action_in_another_take():
    other = current(add(performance("walk", "wave"), "Other")).name
    add(WALK)
    ops.find_similar(text="waving")
    best = bpy.context.window_manager.smooth_segment.hits[0]
    assert best.action == other and best.frame_start > 0.8 * len(WALK)
    assert ops.hit_to_clip(index=0) == {"FINISHED"}
    assert "choose one of" in refusal(ops.find_similar, text="juggle")
