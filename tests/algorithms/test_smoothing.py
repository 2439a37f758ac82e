from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.breaks import find_breaks
from smooth_and_segment.algorithms.body.limbs import bone_lengths
from smooth_and_segment.algorithms.body.roles import Part
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.motion.resampling import filtered
from smooth_and_segment.algorithms.numerics.arrays import dot, length
from smooth_and_segment.algorithms.numerics.filters import blur
from smooth_and_segment.algorithms.smoothing.settings import Method, SmoothSettings
from smooth_and_segment.algorithms.smoothing.smoother import smooth
from support.captures import capture
from support.swinging import X, arm, disguised, shaken, smoothed, swinging


@cache
def figure(rate=30.0):
    return perform(["walk", "jump"], rate)


def error(motion, clean):
    return length(forward(motion).heads - forward(clean).heads).mean()


def best_blur(noisy, clean):
    widths = np.geomspace(0.01, 0.15, 10) * noisy.rate
    return min(error(filtered(noisy, lambda v, w=w: blur(v, w)), clean) for w in widths)


def jerk(motion):
    return length(np.diff(forward(motion).heads, 3, axis=0)).mean()


@pytest.mark.parametrize(("rate", "memory"), [(24.0, 0), (60.0, 0), (60.0, 0.03)])
def test_beats_the_best_gaussian(rate, memory):
    clean = figure(rate)
    noisy = shaken(clean, 1.5, memory)
    assert error(smoothed(noisy).motion, clean) < 0.85 * best_blur(noisy, clean)


def test_noise_on_each_bone_in_the_world_still_cancels_along_a_limb():
    clean = figure()
    skeleton = clean.skeleton
    world = shaken(replace(clean, rotations=world_rotations(clean)), 1.5).rotations
    above = rotations.multiply(world[:, skeleton.parents], skeleton.rest_rotations)
    quats = rotations.multiply(rotations.inverse(above), world)
    quats[:, 0] = clean.rotations[:, 0]
    noisy = replace(clean, rotations=quats)
    assert error(smoothed(noisy).motion, clean) < 0.95 * best_blur(noisy, clean)


@pytest.mark.parametrize("rate", [30.0, 120.0])
def test_planted_feet_slide_less_than_after_the_most_accurate_gaussian(rate):
    clean = figure(rate)
    feet = [leg.end for leg in find_anatomy(clean).legs]

    def steps(motion):
        return length(np.diff(forward(motion).heads[:, feet], axis=0))

    noisy, planted = shaken(clean, 1.0), steps(clean) * rate < 1e-3
    blurred = [filtered(noisy, lambda v, s=s: blur(v, s * rate)) for s in (0.01, 0.02, 0.04, 0.08)]
    best = steps(min(blurred, key=lambda motion: error(motion, clean)))[planted].mean()
    assert steps(smoothed(noisy).motion)[planted].mean() < 0.85 * best


def test_reports_each_bones_noise():
    degrees = np.array([0.3, 1.0, 4.0])
    noise = smoothed(shaken(swinging(), degrees[:, None])).noise
    np.testing.assert_allclose(np.degrees(noise), [0, *degrees], rtol=0.15)


@pytest.mark.parametrize("rate", [24.0, 120.0])
def test_a_clean_joint_is_left_alone(rate):
    motion = shaken(swinging(rate), np.array([0, 0, 2.0])[:, None])
    result = smoothed(motion)
    assert np.array_equal(result.motion.rotations[:, :3], motion.rotations[:, :3])
    assert np.array_equal(result.motion.translations, motion.translations)
    assert result.repairs == ()


def test_a_noisy_hinge_stays_a_hinge():
    angles = np.sin(np.arange(300) / 20) + np.random.default_rng(0).normal(0, 0.02, 300)
    result = smoothed(arm(angles[:, None], 60.0)).motion
    assert np.abs(result.rotations[..., 2:]).max() < 1e-9
    found = rotations.to_rotvec(result.rotations[:, 1])[:, 0]
    assert np.std(found - np.sin(np.arange(300) / 20)) < 0.008


@pytest.mark.parametrize(("rate", "noise"), [(24.0, 0), (30.0, 0.5), (120.0, 0), (120.0, 1)])
def test_a_punch_keeps_its_speed_and_time_and_does_not_ring(rate, noise):
    phase = np.clip((np.arange(int(4 * rate)) / rate - 2) / 0.1, 0, 1)
    true = 1.5 * np.sin(phase * np.pi / 2) ** 2
    result = smoothed(shaken(arm(true[:, None], rate), noise))
    found = rotations.to_rotvec(result.motion.rotations[:, 1])[:, 0]
    assert np.diff(found).max() > 0.95 * np.diff(true).max()
    assert abs(np.diff(found).argmax() - np.diff(true).argmax()) <= 1
    assert found.max() - 1.5 < np.radians(2)
    assert result.repairs == ()


def test_many_turns_and_seams_between_stretches_leave_no_trace():
    clean = arm(np.arange(1800)[:, None] / 30 * 4.0, 30.0)
    result = smoothed(shaken(clean, 1.0)).motion
    assert np.degrees(rotations.angle_between(result.rotations, clean.rotations))[5:-5].max() < 1.2


@pytest.mark.parametrize("method", Method)
def test_strength_zero_changes_nothing_and_more_smooths_more(method):
    noisy = shaken(figure().cut(0, 45), 1.0)
    results = [smoothed(noisy, strength=s, method=method).motion for s in (0, 0.5, 1, 4)]
    assert np.array_equal(results[0].rotations, noisy.rotations)
    assert (np.diff([jerk(result) for result in results]) < 0).all()


def test_a_high_strength_also_smooths_a_clean_take():
    assert jerk(smoothed(figure(), strength=4).motion) < 0.8 * jerk(figure())


@pytest.mark.parametrize("method", Method)
def test_only_the_chosen_bones_parts_and_span_change(method):
    noisy = shaken(figure().cut(0, 120), 1.5)
    anatomy, names = find_anatomy(noisy), noisy.skeleton.names
    knee, elbow = anatomy.legs[0].lower, anatomy.arms[0].lower
    chosen = SmoothSettings(
        method=method,
        bones=frozenset({names[knee], names[elbow]}),
        part_strengths={Part.LEFT_ARM: 0},
        span=(1.0, 3.0),
    )
    result = smooth(noisy, anatomy, chosen).motion
    frames, bones = np.nonzero((result.rotations != noisy.rotations).any(axis=2))
    assert (set(bones), frames.min(), frames.max()) == ({knee}, 31, 89)
    assert np.array_equal(result.translations, noisy.translations)
    change = rotations.angle_between(result.rotations, noisy.rotations)[:, knee]
    assert change[[31, 89]].max() < 0.2 * change[40:80].mean()


@pytest.mark.parametrize("method", Method)
def test_no_bone_changes_length_with_position_channels_everywhere(method):
    noisy = shaken(figure().cut(0, 60), 1.5)
    hips = find_anatomy(noisy).hips
    shifts = np.random.default_rng(0).normal(0, 0.002, noisy.translations.shape)
    shifts[:, :hips] = 0
    noisy = replace(noisy, translations=noisy.translations + shifts)
    result = smoothed(noisy, method=method).motion
    assert np.array_equal(result.translations[:, hips + 1 :], noisy.translations[:, hips + 1 :])
    lengths = [bone_lengths(forward(motion))[hips + 1 :] for motion in (result, noisy)]
    np.testing.assert_allclose(*lengths, atol=1e-9)
    assert not np.array_equal(result.translations[:, hips], noisy.translations[:, hips])


@settings(max_examples=5, deadline=None)
@given(st.integers(0, 99), st.sampled_from([0.01, 100.0]))
def test_signs_names_and_units_do_not_matter(seed, scale):
    noisy = shaken(figure().cut(0, 90), 1.5, seed=seed)
    other, signs = disguised(noisy, seed, scale)
    first, second = smoothed(noisy).motion, smoothed(other).motion
    np.testing.assert_allclose(second.rotations * signs, first.rotations, atol=1e-4)
    np.testing.assert_allclose(second.translations / scale, first.translations, atol=1e-4)


def test_a_t_pose_and_a_cut_do_not_bleed():
    noisy = shaken(figure(), 1.0)
    pieces = [Motion.at_rest(noisy.skeleton, noisy.rate), noisy.cut(120, 180), noisy.cut(30, 90)]
    joined = concatenate(pieces)
    anatomy = find_anatomy(joined)
    assert find_breaks(joined, anatomy).tolist() == [1, 61]
    apart = concatenate([smooth(piece, anatomy).motion for piece in pieces])
    np.testing.assert_allclose(smooth(joined, anatomy).motion.rotations, apart.rotations, atol=1e-6)


@pytest.mark.parametrize("at", [0, 50, -1])
def test_a_pop_of_the_hips_is_no_break(at):
    motion = figure().map(np.array)
    anatomy = find_anatomy(motion)
    motion.rotations[at, anatomy.hips] = rotations.about(X, 1.5)
    motion.translations[50, anatomy.hips] += 1
    assert find_breaks(motion, anatomy).size == 0


def test_knees_do_not_bend_the_wrong_way():
    motion = figure().map(np.array)
    anatomy = find_anatomy(motion)
    leg = anatomy.legs[0]
    turns = rotations.to_rotvec(motion.rotations[:, leg.lower])
    axis = turns[length(turns).argmax()] / length(turns).max()
    motion.rotations[:, leg.lower] = rotations.from_rotvec(turns - 0.45 * axis)

    def bends(limit):
        poses = forward(smooth(motion, anatomy, SmoothSettings(limit_hinges=limit)).motion)
        thigh, shin, _ = np.diff(leg.points(poses), axis=1).swapaxes(0, 1)
        sine = dot(np.cross(thigh, shin), poses.axes[:, leg.lower] @ axis)
        return np.degrees(np.arctan2(sine, dot(thigh, shin)))

    free, limited = bends(False), bends(True)
    assert free.min() < -10
    assert limited.min() > -3.5
    np.testing.assert_allclose(limited[free > 1], free[free > 1], atol=1e-6)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("rate", [1.0, 30.0, 1000.0])
@pytest.mark.parametrize("frames", [1, 2, 5, 8, 10, 11, 14, 40])
def test_tiny_takes(frames, rate, method):
    still = arm(np.zeros((frames, 1)), rate)
    assert np.array_equal(smoothed(still, method=method).motion.rotations, still.rotations)
    result = smoothed(shaken(still, 2.0), method=method, limit_hinges=True).motion
    assert rotations.angle_between(result.rotations, still.rotations).max() < np.radians(10)


def test_more_bones_than_one_group_holds():
    clean = arm(np.sin(np.arange(90)[:, None] / 15 + np.arange(150)) * 0.3, 30.0)
    result = smoothed(shaken(clean, 1.5)).motion
    errors = rotations.angle_between(result.rotations, clean.rotations).mean(axis=0)
    assert np.degrees(errors).max() < 1.3


def test_progress_rises_to_one():
    motion, seen = shaken(swinging(30.0, 60), 1.0), []
    smooth(motion, find_anatomy(motion), progress=seen.append)
    assert seen == sorted(seen)
    assert (len(set(seen)) > 2, seen[-1]) == (True, 1)


@pytest.mark.parametrize("bad", [{"strength": -1}, {"strength": np.nan}, {"span": (2, 1)}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(UserError):
        smoothed(swinging(), **bad)


@pytest.mark.parametrize(
    ("name", "left"), [("from_video", 0.15), ("markerless_idle", 0.6), ("xsens_walk", 0.8)]
)
def test_real_noise_is_reduced(name, left):
    motion = capture(f"exporters/{name}.bvh")
    result = smoothed(motion).motion
    assert jerk(result.cut(1)) < left * jerk(motion.cut(1))
    assert error(result, motion) < 0.01


def test_a_freeze_of_the_whole_body_is_repaired_and_is_no_cut():
    walk = perform(["walk"])
    frames = np.arange(len(walk))
    frames[150:162] = 149
    result = smooth(walk.map(lambda values: values[frames]), find_anatomy(walk))
    assert {repair.kind for repair in result.repairs} == {"freeze"}
    steps = np.linalg.norm(np.diff(forward(result.motion).heads[140:170, 1], axis=0), axis=1)
    assert steps.max() < 2 * steps.min()
