from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.blending.measures import jolt, slide
from smooth_and_segment.algorithms.blending.sequence import Clip, arrange
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.transfer import fit
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.blend_offsets import HASTY, solve_footwork
from smooth_and_segment.algorithms.feet.contacts import find_contacts, foot_points
from smooth_and_segment.algorithms.ik.solver import reach
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.smoothing.smoother import smooth
from support.captures import capture

WALK = perform(["walk"], 30.0).cut(45, 135)
OTHER = perform(["walk left"], 30.0, seed=1).cut(50, 140)
BODY = find_anatomy(WALK)


def clip(motion, blend=None):
    anatomy = find_anatomy(motion)
    return Clip(motion, anatomy, find_contacts(motion, anatomy), "clip", blend)


def heads(*motions):
    return forward(arrange([clip(motion) for motion in motions]).played()).heads


def test_two_walks_at_a_right_angle_make_one_path():
    turned = ground_plane.moved(WALK, [BODY.hips], BODY.up, np.pi / 2, np.array([5.0, 1.0, 0.4]))
    played = heads(WALK, turned)
    hips = played[:, BODY.hips]
    assert (np.diff(hips[:, 1]) < 0).all()
    assert np.ptp(hips[:, 0]) < 0.2
    assert np.ptp(hips[:, 2]) < np.ptp(forward(WALK).heads[:, BODY.hips, 2]) + 0.01
    assert jolt(played, 30.0) < 1.25 * jolt(forward(WALK).heads, 30.0)


@settings(max_examples=4)
@given(st.integers(0, 1000), st.floats(-4, 4))
def test_signs_and_places_make_no_difference(seed, turn):
    signs = np.random.default_rng(seed).choice([-1, 1], (*OTHER.rotations.shape[:2], 1))
    other = ground_plane.moved(OTHER, [BODY.hips], BODY.up, turn, np.array([seed / 100, 2.0, 0.0]))
    flipped = replace(other, rotations=other.rotations * signs)
    assert np.allclose(heads(WALK, flipped), heads(WALK, OTHER), atol=1e-4)


def test_a_foot_steps_over_to_another_stance():
    narrow = perform(["wave"], 30.0).cut(40, 100)
    leg = BODY.legs[0]
    wide = reach(narrow, leg, forward(narrow).heads[:, leg.end] + (0.06, -0.1, 0.0))
    poses = forward(arrange([clip(narrow), clip(wide)]).played())
    toes = foot_points(poses, BODY)[:, 1::2]
    steps = length(np.diff(toes[..., :2], axis=0))
    grounded = np.maximum(toes[1:, :, 2], toes[:-1, :, 2]) < toes[0, 0, 2] + 0.005
    assert steps.sum() > 0.08
    assert steps[grounded].sum() < 0.015


@pytest.mark.parametrize("blend", [None, 0.3])
def test_a_jump_near_the_end_keeps_its_flight(blend):
    jump = perform(["jump"], 30.0)
    flight = np.flatnonzero(foot_points(forward(jump), BODY)[:, 1, 2] > 0.05)
    jump = jump.cut(0, flight[flight < flight[0] + 25][-1] + 16)
    arrangement = arrange([clip(jump), clip(WALK, blend)])
    assert arrangement.joins[0].at >= len(jump) - 16


def test_a_t_pose_is_not_joined_to():
    away = ground_plane.moved(OTHER, [BODY.hips], BODY.up, 0.0, np.array([2.0, 0.0, 0.0]))
    posed = concatenate([Motion.at_rest(WALK.skeleton, 30.0), away])
    assert jolt(heads(WALK, posed), 30.0) < 1.25 * jolt(heads(WALK, OTHER), 30.0)


def test_walks_in_place_stay_in_place():
    def in_place(motion):
        hips = forward(motion).heads[:, BODY.hips]
        return ground_plane.moved(motion, [BODY.hips], BODY.up, 0.0, -hips * (1, 1, 0))

    played = heads(in_place(WALK), in_place(perform(["walk"], 30.0, seed=2).cut(45, 135)))
    assert ground_plane.extent(played[:, BODY.hips], BODY.up) < 0.1


@pytest.mark.parametrize("names", [("16_21", "16_35"), ("16_36", "16_17"), ("16_33", "16_41")])
def test_real_joins_are_as_good_as_their_clips(names):
    clips = [clip(capture(f"locomotion/{name}.bvh")) for name in names]
    arrangement = arrange(clips)
    join, anatomy = arrangement.joins[0], clips[0].anatomy

    def faults(motion):
        poses = forward(motion)
        return jolt(poses.heads, 120.0), slide(foot_points(poses, anatomy), anatomy.up, 120.0)

    seam = arrangement.played().cut(join.at - 20, join.at + join.length + 20)
    assert (faults(seam) < 1.25 * np.max([faults(c.motion) for c in clips], axis=0)).all()


@pytest.mark.parametrize("rate", [24.0, 120.0])
def test_a_swing_that_the_other_clip_stands_through_becomes_a_step(rate):
    """The right foot lands early, and the left one is never quite free to make up 0.35 sizes."""
    share = np.linspace(0, 1, round(0.75 * rate))
    holds = np.column_stack([np.where(np.abs(share - 0.45) < 0.08, 0.02, 1), share > 0.22])
    way = np.exp(-(((share - 0.5) / 0.15) ** 2))
    work = solve_footwork(np.outer(0.35 * way / way.sum(), [1, 0j]), holds, rate)
    assert np.abs(np.diff(work.feet, 2, axis=0)).max() * rate**2 < HASTY
    assert work.lift[:, 0].max() > 0.03 and not work.lift[:, 1].any()
    assert work.planted.max(axis=1).min() > 0


def test_a_walk_comes_to_stand_without_a_pop():
    walk, jump = capture("locomotion/16_18.bvh"), capture("actions/16_01.bvh")
    walk, jump = (smooth(each, find_anatomy(each)).motion for each in (walk, fit(jump, walk)))
    arrangement = arrange([clip(walk), clip(jump)])
    join = arrangement.joins[0]
    seam = forward(arrangement.played().cut(join.at - 30, join.at + join.length + 8)).heads
    assert jolt(seam, walk.rate) < 1.2 * jolt(forward(walk).heads, walk.rate)
