from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.blending.measures import jolt, slide
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import repeated
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import find_contacts, foot_points
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton, concatenate
from smooth_and_segment.algorithms.numerics.arrays import length
from support.captures import capture

WALK = perform(["walk"], 60.0).cut(90, 270)
BODY = find_anatomy(WALK)


def looped(motion, in_place=False):
    return make_loop(motion, BODY, find_contacts(motion, BODY), in_place)


def arm(frames, period=30.4, drift=0.002):
    """Two bones whose tip goes round, with a drift in radians a frame."""
    along = np.array([[0, 1.0, 0]] * 2)
    skeleton = Skeleton.from_bones(["a", "b"], [-1, 0], along * [[0], [1]], along)
    phase = 2 * np.pi * np.arange(frames) / period
    angles = np.zeros((frames, 3, 3))
    angles[:, 1, 0] = 0.5 * np.sin(phase) + drift * np.arange(frames)
    angles[:, 2, 2] = 0.5 * np.cos(phase)
    return replace(Motion.at_rest(skeleton, 30.0, frames), rotations=rotations.from_rotvec(angles))


@pytest.mark.parametrize("frames", [31, 32, 45, 100])
def test_a_cycle_of_30_4_frames_with_drift_has_no_hitch(frames):
    motion = arm(frames)
    loop = make_loop(motion, find_anatomy(motion), None)
    cycles = (loop.last - loop.first) * 30 / 30.4
    assert cycles == pytest.approx(max(round(cycles), 1), abs=0.02)
    played, source = (forward(m).tail(2) for m in (repeated(loop.motion, 2), motion))
    assert length(np.diff(played, axis=0)).min() > 0.85 * length(np.diff(source, axis=0)).min()
    assert (
        length(np.diff(played, 2, axis=0)).max() < 1.15 * length(np.diff(source, 2, axis=0)).max()
    )


@pytest.mark.parametrize("in_place", [False, True])
def test_a_climbing_turn_becomes_straight_and_level(in_place):
    turn = perform(["walk left"], 60.0).cut(90, 270)
    turn = ground_plane.moved(
        turn, [BODY.hips], BODY.up, 0.0, np.linspace(0, 0.05, 180)[:, None] * BODY.up
    )
    loop = looped(turn, in_place).motion
    assert np.allclose(loop.rotations[-1], loop.rotations[0], atol=1e-9)
    assert np.allclose(np.delete(loop.translations[-1] - loop.translations[0], BODY.hips, 0), 0)
    poses = forward(repeated(loop, 2))
    way = poses.heads[-1, BODY.hips] - poses.heads[0, BODY.hips]
    assert way[2] == pytest.approx(0, abs=1e-6)
    assert jolt(poses.heads, 60.0) < 1.25 * jolt(forward(turn).heads, 60.0)
    if in_place:
        assert length(way) < 1e-9
    else:
        assert length(way) > 1.5
        assert slide(foot_points(poses, BODY), BODY.up, 60.0) < 0.02


def test_a_pause_does_not_win_in_a_mixed_take():
    walk = perform(["walk"], 60.0)
    take = concatenate([walk.map(lambda values: values[[0] * 400]), walk])
    loop = looped(take)
    assert loop.first > 400 / 60
    assert ground_plane.extent(forward(loop.motion).heads[:, BODY.hips], BODY.up) > 1


def test_no_loop_spans_a_cut():
    away = ground_plane.moved(WALK, [BODY.hips], BODY.up, 0.0, np.array([3.0, 0, 0]))
    loop = looped(concatenate([WALK.cut(0, 50), away.cut(50)]))
    assert loop.first >= 50 / 60


def test_a_loop_is_kept_whole():
    loop = looped(WALK).motion
    again = looped(loop)
    assert (again.first, len(again.motion)) == (0, len(loop))
    assert length(forward(again.motion).heads - forward(loop).heads).max() < 0.03


def test_nothing_moves():
    still = Motion.at_rest(WALK.skeleton, 30.0, 400)
    assert np.allclose(forward(looped(still).motion).heads, forward(still).heads[0], atol=1e-6)


@pytest.mark.parametrize("frames", [1, 2, 10])
def test_a_take_too_short_is_told_so(frames):
    with pytest.raises(UserError, match="too short"):
        looped(WALK.cut(0, frames))


def test_a_large_mismatch_is_not_spread_into_the_floor():
    start = capture("locomotion/127_17.bvh").cut(290)
    anatomy = find_anatomy(start)
    loop = make_loop(start, anatomy, find_contacts(start, anatomy)).motion
    before, after = (foot_points(forward(m), anatomy)[..., 2].min() for m in (start, loop))
    assert after > before - 0.005


def one_of_a_set(motion, cycles=1, anatomy=BODY, **more):
    contacts = find_contacts(motion, anatomy)
    return make_loop(motion, anatomy, contacts, cycles=cycles, to_origin=True, **more).motion


def hips_of(motion, anatomy=BODY):
    return forward(motion).heads[:, anatomy.hips]


@settings(max_examples=4)
@given(st.floats(-3, 3), st.integers(0, 20), st.sampled_from([24.0, 30.0, 60.0]))
def test_a_set_starts_at_the_origin_on_the_left_foot_and_goes_along_y(turn, skipped, rate):
    walk = perform(["walk left"], rate).cut(round(1.5 * rate) + skipped, round(5 * rate))
    loop = one_of_a_set(ground_plane.moved(walk, [BODY.hips], BODY.up, turn, np.array([3, 2, 0])))
    hips, poses = hips_of(loop), forward(repeated(loop, 2))
    assert np.abs(hips[0, :2]).max() < 1e-6 and abs(hips[-1, 0]) < 1e-6 and hips[-1, 1] < -0.8
    left, right = foot_points(poses, BODY)[:, ::2, 1].T
    assert left[0] < right[0] - 0.3 and abs(left[round(0.25 * rate)] - left[1]) < 0.05
    plain = forward(repeated(looped(walk).motion, 2))
    ours, usual = (slide(foot_points(each, BODY), BODY.up, rate) for each in (poses, plain))
    assert ours < max(1.2 * usual, 0.02)


@pytest.mark.parametrize("cycles", [2, 3, 7])
def test_it_has_the_cycles_that_are_asked_for(cycles):
    one, loop = one_of_a_set(WALK), one_of_a_set(WALK, cycles)
    lead = np.diff(foot_points(forward(loop), BODY)[:, ::2, 1], axis=1)[:, 0] > 0
    assert np.count_nonzero(np.diff(lead)) == 2 * cycles
    assert loop.duration == pytest.approx(cycles * one.duration, rel=0.05)
    motion = arm(200, drift=0)
    loop = make_loop(motion, find_anatomy(motion), None, cycles=cycles).motion
    assert len(loop) - 1 == pytest.approx(cycles * 30.4, rel=0.02)


def test_a_walk_backwards_faces_like_the_others():
    loop = one_of_a_set(WALK.map(lambda values: values[::-1]))
    assert hips_of(loop)[-1, :2] == pytest.approx((0, 1.2), abs=0.4)
    assert BODY.facing(forward(loop))[:, 1].max() < -0.95


def test_a_body_that_drifts_on_the_spot_stays_there_on_still_feet():
    wave = perform(["wave"], 30.0).cut(40, 160)
    drift = np.linspace(0, 0.1, len(wave))[:, None] * (1, 0.5, 0)
    loop = one_of_a_set(ground_plane.moved(wave, [BODY.hips], BODY.up, 2.0, drift))
    assert np.abs(hips_of(loop)[[0, -1], :2]).max() < 1e-6
    assert np.ptp(foot_points(forward(loop), BODY), axis=0).max() < 0.005


def test_a_real_run_does_not_veer():
    run = capture("locomotion/16_37.bvh")
    anatomy = find_anatomy(run)
    hips = hips_of(repeated(one_of_a_set(run, anatomy=anatomy), 10), anatomy)
    assert abs(hips[-1, 0]) < 1e-6 and hips[-1, 1] < -15
