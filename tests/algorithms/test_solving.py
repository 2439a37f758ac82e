"""Markers that a known walk carries, damaged as trackers damage them, and solved back."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.solving.body import Body, Mounts
from smooth_and_segment.algorithms.solving.solver import solve_markers
from support.forms import apart, furthest, varied
from support.gaits import joints, walk

TRUTH = walk(60.0).cut(0, 90)
NAMES = TRUTH.skeleton.names


@cache
def suit():
    """Three markers around each bone."""
    bones = np.repeat(np.arange(1, len(NAMES)), 3)
    around = np.tile([(0.05, 0, 0), (-0.03, 0, 0.04), (-0.02, 0, -0.05)], (len(NAMES) - 1, 1))
    along = np.tile([0.3, 0.5, 0.8], len(NAMES) - 1)[:, None] * TRUTH.skeleton.tips[bones]
    return Mounts(Body.of(Motion.at_rest(TRUTH.skeleton)), bones, along + around)


def markers(noise=0.0):
    poses, bones = forward(TRUTH), suit().bones
    places = poses.heads[:, bones] + np.einsum("fmij,mj->fmi", poses.axes[:, bones], suit().offsets)
    return places + np.random.default_rng(0).normal(0, noise, places.shape)


def on(name):
    return 3 * (NAMES.index(name) - 1)


def solve(places):
    """The solution, and how far each joint is from the truth."""
    solution = solve_markers(suit(), places, TRUTH.rate)
    return solution, np.linalg.norm(joints(solution.motion) - joints(TRUTH), axis=-1)


def test_exact_markers_give_the_motion_back_and_nothing_is_mended():
    solution, errors = solve(markers())
    assert errors.max() < 0.002 and solution.misses.max() < 0.003
    assert not solution.swaps and not solution.strays
    assert np.degrees(rotations.angle_between(solution.motion.rotations, TRUTH.rotations)).max() < 2


def test_the_joints_are_nearer_the_truth_than_noisy_markers_are():
    solution, errors = solve(markers(0.004))
    assert np.sqrt(np.mean(errors**2)) < 0.5 * 0.004 * np.sqrt(3)
    assert np.sqrt(np.nanmean(solution.misses**2)) == pytest.approx(0.004 * np.sqrt(3), rel=0.2)


def test_gaps_are_crossed_and_a_marker_that_is_never_seen_is_left_out():
    places = markers(0.001)
    places[30:60, on("Shin.L")] = places[40:48, on("Hand.R") : on("Hand.R") + 3] = np.nan
    places[:, on("Chest")] = np.nan
    solution, errors = solve(places)
    assert errors.max() < 0.008
    assert np.isnan(solution.misses[np.isnan(places[..., 0])]).all()


@settings(max_examples=3)
@given(st.sampled_from(["Foot", "Shin", "Hand"]), st.integers(10, 40), st.integers(10, 40))
def test_a_swap_of_left_and_right_is_found_to_the_frame(part, first, length):
    places, pair = markers(0.001), [on(f"{part}.L"), on(f"{part}.R")]
    places[first : first + length, pair] = places[first : first + length, pair[::-1]]
    solution, errors = solve(places)
    (swap,) = solution.swaps
    assert (sorted(swap.markers), swap.first, swap.stop) == (pair, first, first + length)
    assert errors.max() < 0.005


def test_a_reflection_is_dropped():
    places = markers(0.001)
    places[45:47, on("Forearm.L")] += (0.4, 0, 0.2)
    solution, errors = solve(places)
    assert np.isnan(solution.misses[45:47, on("Forearm.L")]).all() and 2 <= solution.strays <= 4
    assert errors.max() < 0.005


@settings(max_examples=3)
@given(st.floats(-3.1, 3.1), st.floats(-100, 100))
def test_the_solution_goes_where_the_markers_are_put(heading, shift):
    def put(places):
        turn = rotations.about(np.array([0, 0, 1.0]), heading)
        return rotations.rotate(turn, places) + np.array([shift, 0, 0])

    assert furthest(joints(solve(put(markers()))[0].motion), put(joints(TRUTH))) < 0.002


def test_two_markers_are_refused():
    places = markers()
    places[:, 2:] = np.nan
    with pytest.raises(UserError, match="marker"):
        solve(places)


@varied
def test_joints_are_solved_alike_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def solved(motion, scale):
        motion = motion.cut(0, round(motion.rate) + 1)
        bones = np.arange(1, len(motion.skeleton))
        mounts = Mounts(Body.of(motion.cut(0, 1)), bones, np.zeros((len(bones), 3)))
        return solve_markers(mounts, joints(motion), motion.rate).motion

    assert apart(solved, rate, scale, seed) < 0.005
