from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.demo.take import demo_take, perform
from smooth_and_segment.algorithms.keys import gauge, splines
from smooth_and_segment.algorithms.keys.reduction import reduce_keys
from smooth_and_segment.algorithms.motion import eulers, rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.numerics.arrays import length, unit
from support.captures import capture

pytestmark = pytest.mark.filterwarnings("error")

MODES = {
    "XYZ": (lambda q: eulers.from_quats(q, "XYZ"), lambda v: eulers.to_quats(v, "XYZ")),
    "ZXY": (lambda q: eulers.from_quats(q, "ZXY"), lambda v: eulers.to_quats(v, "ZXY")),
    "QUATERNION": (lambda q: -2 * rotations.continuous(q), rotations.normalize),
    "AXIS_ANGLE": (eulers.axis_angles_from_quats, eulers.axis_angles_to_quats),
}
ONE_BONE = Skeleton.from_bones(["bone"], [-1], np.zeros((1, 3)), np.array([[0.0, 1.0, 0.0]]))


def as_curves(motion, mode="XYZ"):
    encode, decode = MODES[mode]
    bones = range(len(motion.skeleton))
    curves = {(bone, "rotation"): encode(motion.rotations[:, bone]) for bone in bones}
    curves |= {(bone, "translation"): motion.translations[:, bone] for bone in bones}
    curves |= {(bone, "scale"): motion.scales[:, bone] for bone in bones}

    def to_motion(given):
        turns, translations, scales = (
            np.stack([given[bone, kind] for bone in bones], axis=1)
            for kind in ("rotation", "translation", "scale")
        )
        return replace(motion, rotations=decode(turns), translations=translations, scales=scales)

    return curves, to_motion


def reduced(motion, tolerance, mode="XYZ"):
    """The keys, and what they play once they are stored in single precision."""
    curves, to_motion = as_curves(motion, mode)
    keys = reduce_keys(curves, to_motion, tolerance)

    def play(curve):
        values, slopes = np.array([curve.values, curve.slopes], np.float32).astype(float)
        return splines.Keys(curve.samples, values, slopes).evaluate(len(motion))

    return keys, to_motion({c: np.stack([*map(play, parts)], axis=1) for c, parts in keys.items()})


def worst_error(a, b):
    leaves = [not children for children in a.skeleton.children()]
    a, b = forward(a), forward(b)
    return max(length(a.heads - b.heads).max(), length(a.tails() - b.tails())[:, leaves].max())


def count(keys):
    return sum(len(curve) for parts in keys.values() for curve in parts)


@pytest.mark.scipy
@pytest.mark.parametrize("inner", [0, 1, 20, 51, 102])
def test_the_fit_is_the_least_squares_hermite_spline(inner):
    spline = pytest.importorskip("scipy.interpolate").CubicHermiteSpline
    random = np.random.default_rng(inner)
    dense = splines.every_sample(random.normal(size=(1, 300)).cumsum(axis=1))
    samples = np.sort([0, 299, *random.choice(np.arange(1, 299), inner, replace=False)])
    keys, start = splines.fit(dense, samples), dense.take(samples)

    times, size = np.arange(300), len(samples)
    played = spline(samples, keys.values[0], keys.slopes[0])(times)
    assert np.allclose(keys.evaluate(300)[0], played)
    # At the least squares, no inner key's value or slope can lower the error.
    by_value = spline(samples, np.eye(size), np.zeros((size, size)))(times)
    by_slope = spline(samples, np.zeros((size, size)), np.eye(size))(times)
    misses, pull = dense.values[0] - played, splines.SLOPE_PULL * (keys.slopes - start.slopes)[0]
    assert np.allclose((misses @ by_value)[1:-1], 0, atol=1e-7)
    assert np.allclose((misses @ by_slope)[1:-1], pull[1:-1], atol=1e-7)


@pytest.mark.parametrize("mode", MODES)
def test_a_walk_keeps_few_keys_within_the_tolerance(mode):
    motion = perform(["walk left"])
    keys, played = reduced(motion, 0.005, mode)
    assert 0.003 < worst_error(motion, played) <= 0.005
    moving = [curve for parts in keys.values() for curve in parts if len(curve) > 1]
    assert np.mean([len(curve) for curve in moving]) < 0.12 * len(motion)
    for parts in keys.values():
        assert len({tuple(curve.samples) for curve in parts if len(curve) > 1}) <= 1


@pytest.mark.parametrize("tolerance", [1e-4, 0.005, 0.1])
def test_noise_and_pops_stay_within_the_tolerance_across_chunks(tolerance, monkeypatch):
    monkeypatch.setattr(gauge, "CHUNK", 2000)
    motion = demo_take().motion.cut(0, 300)
    assert worst_error(motion, reduced(motion, tolerance)[1]) <= tolerance


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 999), st.sampled_from([0.01, 1, 50]), st.sampled_from(list(MODES)))
def test_any_rig_with_every_channel_moving_stays_within_the_tolerance(seed, scale, mode):
    random = np.random.default_rng(seed)
    bones, frames = int(random.integers(1, 8)), int(random.integers(2, 90))
    skeleton = Skeleton.from_bones(
        [str(bone) for bone in range(bones)],
        [int(random.integers(max(bone - 2, -1), bone)) for bone in range(bones)],
        *random.normal(size=(2, bones, 3)),
        unit(random.normal(size=(bones, 4))),
    )
    skeleton = replace(skeleton, placement=np.diag([scale, scale, scale, 1.0]))
    turns, moves, sizes = random.normal(0, 0.003, (3, frames, bones + 1, 3)).cumsum(1).cumsum(1)
    motion = Motion(skeleton, 30.0, 0.0, rotations.from_rotvec(3 * turns), moves, np.exp(sizes / 4))
    assert worst_error(motion, reduced(motion, 0.02 * scale, mode)[1]) <= 0.02 * scale


def test_the_unit_of_length_does_not_change_the_keys():
    motion = perform(["squat"], rate=30)
    large = replace(motion, skeleton=replace(motion.skeleton, placement=np.diag([64, 64, 64, 1.0])))
    assert count(reduced(large, 0.32)[0]) == count(reduced(motion, 0.005)[0])


@pytest.mark.parametrize(("tolerance", "degrees"), [(0.005, 3.6), (10.0, 10)])
def test_twist_that_moves_no_joint_is_kept(tolerance, degrees):
    motion = Motion.at_rest(ONE_BONE, 60.0, 200)
    turns = motion.rotations.copy()
    turns[:, 1] = rotations.about(np.array([0, 1, 0]), np.sin(np.arange(200) / 9))
    played = reduced(replace(motion, rotations=turns), tolerance)[1]
    assert np.degrees(rotations.angle_between(played.rotations, turns).max()) <= degrees


def test_a_loop_keeps_its_ends_and_a_constant_curve_keeps_one_key():
    angles = np.linspace(0, 2 * np.pi, 101)
    moves = np.zeros((101, 2, 3))
    moves[:, 1] = np.column_stack([np.sin(angles + 1), np.full(101, 0.3), 1e-12 * angles])
    motion = replace(Motion.at_rest(ONE_BONE, 60.0, 101), translations=moves)
    wave, constant, rounding = reduced(motion, 0.01)[0][1, "translation"]
    assert (wave.samples[0], wave.samples[-1]) == (0, 100)
    assert np.array_equal(wave.values[[0, -1]], moves[[0, -1], 1, 0])
    assert wave.slopes[0] == pytest.approx(wave.slopes[-1], rel=1e-3)
    assert len(wave) <= 8
    assert (constant.values.tolist(), len(rounding)) == ([0.3], 1)


@pytest.mark.parametrize("frames", [1, 2, 50])
def test_a_still_bone_keeps_one_key_a_curve(frames):
    assert count(reduced(Motion.at_rest(ONE_BONE, 60.0, frames), 0.005)[0]) == 18


def test_a_jump_late_in_a_long_take_does_not_eat_the_tolerance():
    moves = np.zeros((20_000, 2, 3))
    moves[:, 1, 0] = np.sin(np.arange(20_000) / 50)
    motion = replace(Motion.at_rest(ONE_BONE, 60.0, 20_000), translations=moves.copy())
    moves[19_000:, 1, 1] = 5
    jumping = replace(motion, translations=moves)
    keys, played = reduced(jumping, 0.005)
    assert worst_error(jumping, played) <= 0.005
    counts = [len(k[1, "translation"][0]) for k in (keys, reduced(motion, 0.005)[0])]
    assert counts[0] < 1.05 * counts[1]


def test_a_bone_may_shrink_to_nothing():
    motion = perform(["wave"], rate=24)
    scales = motion.scales.copy()
    scales[40:, motion.skeleton.names.index("UpperArm.R")] = 0
    motion = replace(motion, scales=scales)
    assert worst_error(motion, reduced(motion, 0.005)[1]) <= 0.005


def test_bad_input_is_refused():
    curves, to_motion = as_curves(Motion.at_rest(ONE_BONE, 60.0, 5))
    with pytest.raises(UserError, match="tolerance"):
        reduce_keys(curves, to_motion, 0.0)
    with pytest.raises(UserError, match="Smooth"):
        reduce_keys(curves | {(1, "scale"): np.full((5, 3), np.nan)}, to_motion, 0.005)


def test_progress_rises_to_one():
    fractions = []
    reduce_keys(*as_curves(perform(["jump"], rate=24)), 0.005, fractions.append)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_a_real_take_keeps_a_twentieth_of_its_keys():
    motion = capture("takes/86_09.bvh")
    keys, played = reduced(motion, 0.005)
    assert worst_error(motion, played) <= 0.005
    assert count(keys) < 0.05 * len(motion) * 3 * len(motion.skeleton)
