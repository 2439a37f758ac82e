"""Fingers, wrists, the neck and the spine: repaired where impossible, and else left alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.diagnosis.diagnose import diagnose
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import world_rotations
from smooth_and_segment.algorithms.smoothing.limits import limit_joints
from smooth_and_segment.algorithms.smoothing.settings import SmoothSettings
from smooth_and_segment.algorithms.smoothing.smoother import smooth
from support import hands
from support.captures import capture

BODY = perform(("wave",), 30.0).cut(0, 150)
CLEAN = hands.gloved(BODY)
ANATOMY = find_anatomy(CLEAN)
WRIST, Y = ANATOMY.arms[0].end, np.array([0.0, 1, 0])


def limited(motion, strains=False):
    everywhere = np.ones(motion.rotations.shape[:2], bool)
    return limit_joints(motion, find_anatomy(motion), everywhere, strains)


@given(st.integers(2, 5), st.integers(2, 4), st.integers(0, 99), st.sampled_from([1, 0.01, -1]))
def test_a_clean_hand_is_left_as_it_is_on_any_rig(fingers, bones, seed, scale):
    motion = hands.gloved(BODY.cut(0, 60), fingers, bones, seed)
    motion.scales[:, 0] *= (scale, abs(scale), abs(scale))
    result, breaches = limited(motion, strains=True)
    assert not breaches and np.array_equal(result.rotations, motion.rotations)


@pytest.mark.parametrize("name", ["takes/86_05", "actions/13_17", "styles/142_08"])
def test_real_hands_are_left_as_they_are(name):
    assert not limited(capture(f"{name}.bvh"), strains=True)[1]


@given(st.integers(0, 1), st.integers(0, 2), st.integers(0, 1), st.integers(0, 99))
def test_a_finger_that_bends_the_wrong_way_stops_at_its_range(side, joint, way, seed):
    clean = hands.gloved(BODY, seed=seed)
    bone = hands.finger(clean, side, seed % 4)[joint]
    broken = hands.turned(clean, bone, hands.axes(clean, bone)[way], -60, 50, 100, 12, True)
    broken.rotations[70:, bone] *= -1
    result, breaches = limited(broken)
    assert {each.joint.bones for each in breaches} == {(bone,)}
    left = np.degrees(rotations.angle_between(result.rotations[62:88, bone], rotations.IDENTITY))
    assert left.max() < (32, 5, 9)[joint]
    changed = hands.degrees_apart(result, broken) > 1e-6
    assert changed.sum() == changed[50:100, bone].sum()
    assert hands.degrees_apart(result.cut(1), result.cut(0, -1)).max() < 25


@pytest.mark.parametrize("span", [(40, 43), (40, 110), (50, 150), (0, 30)])
@pytest.mark.parametrize("degrees", [180, -160])
def test_a_flipped_wrist_gets_its_own_motion_back(span, degrees):
    result = smooth(hands.turned(CLEAN, WRIST, Y, degrees, *span), ANATOMY)
    assert hands.degrees_apart(result.motion, CLEAN).max() < 3
    ((name, start, end, kind),) = [(r.bone, r.start, r.end, r.kind) for r in result.repairs]
    assert (name, kind, round(start * 30), round(end * 30)) == ("Hand.L", "flip", *span)


def test_a_finger_that_is_thrown_sideways_keeps_clenching():
    bone = hands.finger(CLEAN)[1]
    result = smooth(hands.turned(CLEAN, bone, hands.axes(CLEAN, bone)[1], 60, 30, 70), ANATOMY)
    assert hands.degrees_apart(result.motion, CLEAN).max() < 3
    assert [each.kind for each in result.repairs] == ["limit"]


def test_only_what_is_chosen_is_repaired():
    broken = hands.turned(CLEAN, WRIST, Y, 180, 40, 110)
    for settings in ({"repair": False}, {"bones": frozenset({"Hand.R"})}, {"span": (0, 1)}):
        result = smooth(broken, ANATOMY, SmoothSettings(**settings)).motion
        assert hands.degrees_apart(result, broken)[50:100].max() < 1


@pytest.mark.parametrize(("bone", "base", "most"), [("Head", "Chest", 80), ("Ribs", "Hips", 60)])
def test_a_wrung_neck_or_spine_is_limited_on_request(bone, base, most):
    names = CLEAN.skeleton.names
    top = ANATOMY.head if bone == "Head" else ANATOMY.chest
    wrung = hands.turned(CLEAN, names.index(bone), Y, 150, 30, 120, 25)

    def turn(settings):
        world = world_rotations(smooth(wrung, ANATOMY, settings).motion)
        between = rotations.multiply(rotations.inverse(world[:, names.index(base)]), world[:, top])
        return np.degrees(rotations.angle_between(between, between[0]).max())

    assert turn(SmoothSettings()) > 140
    assert turn(SmoothSettings(limit_hinges=True)) == pytest.approx(most, abs=10)


def test_a_rest_pose_that_is_no_pose_is_not_believed():
    half = rotations.about(Y, np.pi)
    rests = CLEAN.skeleton.rest_rotations.copy()
    rests[WRIST] = rotations.multiply(rests[WRIST], half)
    motion = replace(CLEAN.map(np.array), skeleton=replace(CLEAN.skeleton, rest_rotations=rests))
    motion.rotations[:, WRIST] = rotations.multiply(
        rotations.inverse(half), CLEAN.rotations[:, WRIST]
    )
    assert not limited(motion, strains=True)[1]


def test_diagnose_lists_them_and_calls_for_smoothing():
    bone = hands.finger(CLEAN, side=1)[1]
    broken = hands.turned(CLEAN, bone, hands.axes(CLEAN, bone)[0], -50, 20, 60, 10, True)
    found = diagnose(hands.turned(broken, WRIST, Y, 180, 70, 120), ANATOMY)
    texts = {each.bone: each.text for each in found.findings}
    assert "flip" in texts[WRIST] and texts[bone] == f'"b{bone}" bends 50° backwards'
    assert found.is_noisy and not diagnose(CLEAN, ANATOMY).quality.impossible_joints
