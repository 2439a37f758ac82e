"""Limbs that are kept out of a body without a mesh, and poses on hands of any build."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop
from smooth_and_segment.algorithms.feet.contacts import find_contacts
from smooth_and_segment.algorithms.ik.two_bone import reach
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.retargeting.clearance import keep_clear
from smooth_and_segment.algorithms.retargeting.hand_poses import hand_pose, with_hand_pose
from support.characters import with_fingers
from support.forms import apart, furthest, joint, varied
from support.gaits import joints, loop, walk


def cleared(motion):
    anatomy = find_anatomy(motion)
    return keep_clear(motion, anatomy, None, find_contacts(motion, anatomy).stances(motion))


def with_hands_at(motion, left, right):
    """At these offsets from the chest, of a figure that faces -Y."""
    anatomy = find_anatomy(motion)
    chest = forward(motion).heads[:, anatomy.chest]
    for arm, offset in zip(anatomy.arms, (left, right), strict=True):
        if offset is not None:
            motion = reach(motion, arm, chest + np.array(offset))
    return motion


def test_a_take_without_penetration_is_unchanged():
    assert np.array_equal(cleared(walk()).motion.rotations, walk().rotations)


@pytest.mark.parametrize("take", [walk, loop])
def test_a_hand_in_the_belly_comes_out_and_nothing_else_moves(take):
    motion = with_hands_at(take(), (0.07, -0.03, -0.15), None)
    result = cleared(motion)
    assert result.before.min() > 0.03 and result.after.max() < 0.01
    assert furthest(joint(result.motion, "Hand.L"), joint(motion, "Hand.L")) > 0.04
    for name in ("Hand.R", "Head", "Toe.L", "Toe.R"):
        assert furthest(joint(result.motion, name), joint(motion, name)) < 1e-3
    assert is_loop(result.motion, find_anatomy(motion)) == (take is loop)


def test_hands_that_touch_come_out_together():
    motion = with_hands_at(walk(), (0.04, -0.06, -0.15), (-0.04, -0.06, -0.15))
    result = cleared(motion)
    old, new = (joint(each, "Hand.L") - joint(each, "Hand.R") for each in (motion, result.motion))
    assert result.after.max() < result.before.max() / 3 and furthest(old, new) < 0.02


def test_a_swinging_leg_goes_around_the_planted_one():
    motion, anatomy = walk(), find_anatomy(walk())
    planted = find_contacts(motion, anatomy).stances(motion)
    for leg, inwards in zip(anatomy.legs, (-0.07, 0.07), strict=True):
        motion = reach(motion, leg, forward(motion).heads[:, leg.end] + (inwards, 0, 0))
    result = keep_clear(motion, anatomy, None, planted)
    assert result.after.max() < result.before.max() / 2
    for name, down in zip(("Toe.L", "Toe.R"), planted.T, strict=True):
        moved = joint(result.motion, name) - joint(motion, name)
        assert np.abs(moved[down]).max() < 1e-9 and np.abs(moved[:, 2]).max() < 0.005


@varied
def test_limbs_come_out_alike_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def out(motion, scale):
        return cleared(with_hands_at(motion, scale * np.array([0.07, -0.03, -0.15]), None)).motion

    assert apart(out, rate, scale, seed) < 0.005


def finger_tips(pose, side, fingers, bones, seed):
    """(fingers, 3): from the knuckles, in fingers' lengths along them and out of the palm."""
    skeleton = with_fingers(fingers, bones, seed)
    rest, anatomy = Motion.at_rest(skeleton), replace(find_anatomy(walk()), skeleton=skeleton)
    posed = with_hand_pose(rest, hand_pose(rest, anatomy, side, pose), np.ones(1))
    assert furthest(joints(posed)[:, :20], joints(rest)[:, :20]) == 0
    firsts = skeleton.children()[anatomy.arms[side].end][1:]
    lasts = [skeleton.subtree(first)[-1] for first in firsts]
    old, new = (p.tails()[0, lasts] - p.heads[0, firsts] for p in map(forward, (rest, posed)))
    palm = np.cross(old[0], (0, -1, 0)) * (1, -1)[side]
    assert len(firsts) == fingers
    return new @ np.array([old[0], palm]).T / (old[0] @ old[0])


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("fingers", "bones"), [(4, 3), (3, 2), (1, 3), (5, 4), (4, 1)])
def test_fingers_close_towards_the_palm_whatever_their_count_names_and_rolls(fingers, bones, side):
    relaxed, grip, fist, point = (
        finger_tips(pose, side, fingers, bones, seed=1)
        for pose in ("RELAXED", "GRIP", "FIST", "POINT")
    )
    assert (relaxed[:, 0] > 0.45).all() and (relaxed[:, 1] > 0.3).all()
    assert (
        (grip[:, 0] < relaxed[:, 0] - 0.3).all()
        and (grip[:, 1] > 0.5).all()
        and (fist[:, 0] < -0.1).all()
    )
    assert point[0, 0] > 0.97 and np.allclose(point[1:], fist[1:])
    assert np.allclose(finger_tips("FIST", side, fingers, bones, seed=2), fist, atol=1e-6)


def test_a_lone_chain_under_a_hand_is_no_finger():
    skeleton = with_fingers(0, 2)
    anatomy = replace(find_anatomy(walk()), skeleton=skeleton)
    assert not hand_pose(Motion.at_rest(skeleton), anatomy, 0, "FIST")
