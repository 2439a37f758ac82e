from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.smoothing.chains import Points
from smooth_and_segment.algorithms.smoothing.settings import Method
from smooth_and_segment.algorithms.smoothing.unscented import Wander, solve_points
from smooth_and_segment.algorithms.smoothing.velocity import two_way
from support.swinging import arm, shaken, smoothed, swinging


def joints_and_tails(motion):
    poses = forward(motion)
    return np.hstack([poses.heads[:, 1:], poses.tails()[:, 1:]])


def solved_from_rest(motion, seen, deviation, wander):
    tips = motion.skeleton.tips[1:]
    bones = np.tile(np.arange(len(tips)) + 1, 2)
    points = Points(bones, np.vstack([0 * tips, tips]), seen, np.array(deviation))
    return solve_points(Motion.at_rest(motion.skeleton, motion.rate, len(motion)), points, wander)


def test_small_motion_matches_the_linear_smoother():
    frames, rate, deviation, pace = 200, 50.0, 0.003, 0.2
    angles = np.random.default_rng(0).normal(0, 0.01, frames)
    motion = arm(angles[:, None], rate)
    result = solved_from_rest(
        motion, joints_and_tails(motion), deviation, Wander(np.array([0, pace]))
    )
    steps = np.diff(np.eye(frames), axis=0) * (deviation / 0.3) / (pace / rate)
    expected = np.linalg.solve(np.eye(frames) + steps.T @ steps, angles)
    found = rotations.to_rotvec(result.rotations[:, 1])[:, 0]
    np.testing.assert_allclose(found[15:-15], expected[15:-15], atol=1e-4)


@pytest.mark.parametrize(("scale", "heading"), [(1.0, 0.0), (0.01, 3.0)])
def test_a_figure_is_solved_from_noisy_points_with_gaps(scale, heading):
    motion = perform(["walk"], 60.0).cut(0, 240)
    placement = np.diag([scale, scale, scale, 1])
    motion = replace(motion, skeleton=replace(motion.skeleton, placement=placement)).map(np.array)
    motion.rotations[:, 0] = rotations.about(np.array([0, 0, 1.0]), heading)
    true, rng = joints_and_tails(motion), np.random.default_rng(0)
    seen = true + rng.normal(0, 0.005 * scale, true.shape)
    seen[np.repeat(rng.random((24, true.shape[1])) < 0.1, 10, axis=0)] = np.nan
    seen[:, 5] = np.nan
    turning = np.r_[0, np.ones(len(motion.skeleton) - 1)]
    wander = Wander(turning, find_anatomy(motion).hips, 0.7 * scale)
    errors = length(joints_and_tails(solved_from_rest(motion, seen, 0.005 * scale, wander)) - true)
    assert errors.mean() < 0.8 * np.nanmean(length(seen - true))


def test_a_long_gap_in_every_point_is_crossed_without_a_jump():
    motion = swinging()
    seen = joints_and_tails(motion)
    seen[150:250] = np.nan
    result = solved_from_rest(motion, seen, 0.001, Wander(np.array([0, 1.0, 1.0, 1.0])))
    assert rotations.angle_between(result.rotations[1:], result.rotations[:-1]).max() < 0.08


def test_as_a_method_it_removes_noise_without_lag_and_more_with_velocities():
    clean = swinging()
    noisy, true, left = shaken(clean, 1.5), joints_and_tails(clean), []
    for method in (Method.RANDOM_WALK, Method.UNSCENTED):
        found = joints_and_tails(smoothed(noisy, method=method).motion)
        errors = [length(np.roll(found, lag, axis=0) - true)[5:-5].mean() for lag in (0, -1, 1)]
        assert errors[0] == min(errors) < 0.7 * length(joints_and_tails(noisy) - true).mean()
        left.append(errors[0])
    assert left[1] < 0.75 * left[0]


@pytest.mark.parametrize("frames", [20, 31, 700])  # under a warm-up; one block; three
def test_with_velocities_it_is_the_cubic_smoothing_spline(frames):
    rng, stiffness = np.random.default_rng(0), np.array([0.3, 10.0, 300.0])
    turns = 0.001 * rng.normal(size=(frames, 1, 3)) + 0.0002 * np.arange(frames)[:, None, None]
    variances = rng.uniform(0.5e-6, 2e-6, (frames, 1))
    guides = turns.round(2)  # they may jump, as only the turn from them is seen
    found = two_way(turns, guides, variances, 1e-6 / stiffness[None], 30.0)
    # Reinsch's form (1967).
    bends, eye = np.diff(np.eye(frames), 2, axis=0), partial(np.eye, frames - 2)
    roughness = bends.T @ np.linalg.solve((4 * eye() + eye(k=1) + eye(k=-1)) / 6, bends)
    for axis, each in enumerate(stiffness):
        system = np.eye(frames) + each * variances / 1e-6 * roughness
        expected = np.linalg.solve(system, turns[:, 0, axis])
        np.testing.assert_allclose(found[:, 0, axis], expected, atol=2e-5)


def test_with_velocities_a_hit_far_beyond_the_noise_is_followed():
    turns = np.zeros((40, 1, 3))
    turns[20:] = (0.7, -0.4, 0.3)
    found = two_way(turns, 0 * turns, np.full((40, 1), 1e-6), np.full((1, 3), 0.01), 30.0)
    assert np.abs(found - turns).max() < 0.002
