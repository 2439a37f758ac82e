"""Retiming, alignment, blending and the weights of adverbs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.blending.measures import slide
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop, repeated
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.editing import blend, retime, warp_search
from smooth_and_segment.algorithms.editing.adverbs import AdverbSpace
from smooth_and_segment.algorithms.editing.alignment import align
from smooth_and_segment.algorithms.editing.settings import Cost, WarpSettings
from smooth_and_segment.algorithms.editing.signals import Signal
from smooth_and_segment.algorithms.editing.time_warp import time_warp
from smooth_and_segment.algorithms.feet.contacts import foot_points
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.numerics.progress import silent
from support.captures import capture
from support.gaits import clip, in_steps, joints, loop, pace, turned, unevenly, walk, wave


def at_speed(motion, speed, whole=False):
    positions = retime.positions_at_speed(motion, speed, motion.rate, whole)
    return retime.retime(motion, find_anatomy(motion), positions, motion.rate)


def sliding(motion):
    anatomy = find_anatomy(motion)
    return slide(foot_points(forward(motion), anatomy) / anatomy.size, anatomy.up, motion.rate)


def left_foot_ahead(motion):
    poses, anatomy = forward(motion), find_anatomy(motion)
    feet = foot_points(poses, anatomy)
    return ((feet[:, 0] - feet[:, 2]) * anatomy.facing(poses)).sum(axis=1)


def in_step(a, b):
    return np.corrcoef(left_foot_ahead(a), left_foot_ahead(b))[0, 1] > 0.98


def test_double_speed_is_every_second_frame_without_the_tremor():
    calm = walk(120.0).cut(0, 241)
    shaken = turned(calm, "UpperArm.L", wave(calm, 50))
    assert length(joints(shaken) - joints(calm))[::2].max() > 0.03
    assert length(joints(at_speed(shaken, 2)) - joints(calm)[::2]).max() < 0.003


def test_added_samples_lie_on_the_true_motion():
    slowed = at_speed(walk(60.0), 0.5)
    assert length(joints(slowed) - joints(walk(120.0))).max() < 0.003


def test_a_speed_curve_is_integrated():
    motion = walk()
    positions = retime.positions_at_speed(motion, 1 + np.arange(len(motion)) / 60, 30, False)
    assert positions == pytest.approx(60 * np.expm1(np.arange(len(positions)) / 60), abs=0.01)


@pytest.mark.parametrize("speed", [0.7, 2.3])
def test_a_retimed_loop_closes_and_keeps_its_stride(speed):
    result = at_speed(loop(), speed, whole=True)
    assert is_loop(result, find_anatomy(loop()))
    assert pace(result) * result.duration == pytest.approx(pace(loop()) * loop().duration)


@pytest.mark.parametrize("cost", Cost)
def test_a_known_warp_is_undone(cost):
    warped = time_warp(clip(unevenly(walk())), clip(walk()), WarpSettings(cost))
    assert length(joints(warped.motion) - joints(walk())).mean() < 0.008
    assert (np.diff(warped.positions) > 0).all()


@pytest.mark.parametrize("cost", Cost)
def test_cycles_are_repeated_from_the_right_foot(cost):
    short = in_steps(walk().cut(16, 90), 60)
    warped = time_warp(clip(short), clip(walk()), WarpSettings(cost))
    assert (warped.alignment.leaps < 0).any() and in_step(warped.motion, walk())
    assert sliding(warped.motion) < 0.05
    assert length(np.diff(joints(warped.motion)[:, 0], 2, axis=0)).max() < 0.02


def test_the_slope_limit_holds():
    free, held = (
        np.diff(align(clip(unevenly(walk())), clip(walk()), WarpSettings(slope_limit=n)).positions)
        for n in (3, 1.5)
    )
    assert free.max() > 1.5 >= held.max() and held.min() >= 1 / 1.5


def test_a_loop_follows_a_walk_and_stays_a_loop_under_a_loop():
    quick = clip(at_speed(loop(), 1.4, whole=True))
    assert in_step(time_warp(quick, clip(walk()), WarpSettings()).motion, walk())
    later = repeated(loop(), 2).cut(9, 9 + len(loop()))
    result = time_warp(quick, clip(later), WarpSettings()).motion
    assert is_loop(result, quick.anatomy) and in_step(result, later)


def test_the_band_follows_a_path_far_from_the_diagonal(monkeypatch):
    monkeypatch.setattr(warp_search, "BAND_SECONDS", 3.0)
    curve = np.random.default_rng(0).normal(size=(3000, 6)).cumsum(axis=0).astype(np.float32)
    columns = np.cumsum(np.repeat([0, 3, 12], [1, 300, 170]))
    take, reference = (Signal(rows, rows[:, :0]) for rows in (curve, curve[columns]))
    assert (warp_search.cheapest_path(take, reference, 3, None, silent).columns == columns).all()


@settings(max_examples=4)
@given(st.floats(-3, 3), st.sampled_from([0.01, 100.0]), st.sampled_from([24.0, 60.0]))
def test_alignment_ignores_heading_scale_rate_and_signs(turn, scale, rate):
    motion = ground_plane.moved(walk(rate), [1], np.array([0, 0, 1.0]), turn, np.array([3.0, 1, 0]))
    skeleton = replace(motion.skeleton, placement=np.diag([scale, scale, scale, 1]))
    signs = (-1.0) ** np.arange(len(motion))[:, None, None]
    motion = replace(motion, skeleton=skeleton, rotations=motion.rotations * signs)
    found = align(clip(motion), clip(walk()), WarpSettings())
    assert found.positions / rate == pytest.approx(np.arange(len(walk())) / 30, abs=0.5 / 30)


def test_other_actions_have_no_alignment():
    with pytest.raises(UserError, match="no sensible alignment"):
        time_warp(clip(perform(["wave"], 30.0)), clip(walk()), WarpSettings())


@pytest.fixture(scope="module")
def family():
    """The second walk is quicker, elsewhere, turned away, and has its head bowed."""
    other = turned(in_steps(walk(), 81), "Head", 0.4)
    other = ground_plane.moved(other, [1], np.array([0, 0, 1.0]), 2.0, np.array([5.0, -2, 0]))
    return blend.gather([clip(walk()), clip(other)])


@pytest.mark.parametrize("share", [-0.25, 0.0, 0.5, 1.0, 1.25])
def test_a_blend_mixes_pose_and_pace_along_the_first_clips_path(family, share):
    mix = blend.blend(family, np.array([1 - share, share])).motion
    assert pace(mix) == pytest.approx(pace(walk()) * 1.5**share, rel=0.02)
    assert length(joints(mix)[[0, -1], 0] - joints(walk())[[0, -1], 0]).max() < 0.05
    head = mix.skeleton.names.index("Head")
    bow = rotations.angle_between(mix.rotations, in_steps(walk(), len(mix)).rotations)[:, head]
    assert bow.mean() == pytest.approx(0.4 * abs(share), abs=0.01) and sliding(mix) < 0.03


def test_weights_that_change_over_time_change_the_pace(family):
    share = np.repeat([0.0, 1.0], 40)
    mix = family.perform(family.varying(np.array([1 - share, share])), as_loop=False).motion
    assert pace(mix.cut(40)) / pace(mix.cut(0, 40)) == pytest.approx(1.5, rel=0.05)


def test_a_slow_and_a_brisk_capture_blend_between_them():
    pair = [capture(f"locomotion/{name}.bvh") for name in ("16_16", "16_21")]
    mix = blend.blend(blend.gather([clip(each) for each in pair]), np.array([0.5, 0.5])).motion
    assert 1.15 * pace(pair[0]) < pace(mix) < 0.85 * pace(pair[1])
    assert sliding(mix) < min(map(sliding, pair))


@given(st.integers(0, 99), st.integers(2, 9), st.integers(1, 4))
def test_adverbs_are_exact_at_examples_in_any_units(seed, count, axes):
    random = np.random.default_rng(seed)
    places = random.permuted(np.tile(np.arange(count, dtype=float), (axes, 1)), axis=1).T
    between, units = random.uniform(0, count, (5, axes)), random.uniform(0.1, 50, axes)
    space, scaled = (AdverbSpace.fit(p, "abcdefghi") for p in (places, places * units))
    assert space.weights(places) == pytest.approx(np.eye(count), abs=1e-7)
    assert space.weights(between).sum(axis=1) == pytest.approx(1)
    assert space.weights(between) @ places == pytest.approx(between) or count <= axes + 1
    assert scaled.weights(between * units) == pytest.approx(space.weights(between), abs=1e-7)
