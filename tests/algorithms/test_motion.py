from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body import transfer
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import gaps, resampling, rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton

Z = np.array([0.0, 0.0, 1.0])
ARM = Skeleton.from_bones(
    ["upper", "lower"],
    [-1, 0],
    np.array([[0, 0, 0], [2.0, 0, 0]]),
    np.array([[2.0, 0, 0], [1, 0, 0]]),
)


def swinging(shoulder, elbow, rate):
    motion = Motion.at_rest(ARM, rate, len(shoulder)).map(np.array)
    motion.rotations[:, 1:] = rotations.about(Z, np.column_stack([shoulder, elbow]))
    return motion


def test_kinematics_of_a_planar_arm_match_the_closed_form():
    shoulder, elbow = np.linspace(0, 7, 30), np.linspace(1, -2, 30)
    motion = swinging(shoulder, elbow, 30)
    hand = 2 * np.exp(1j * shoulder) + np.exp(1j * (shoulder + elbow))
    assert np.allclose(forward(motion).tails()[:, 2, :2] @ [1, 1j], hand)
    assert np.allclose(rotations.to_matrix(world_rotations(motion)), forward(motion).axes)


@given(st.sampled_from([24, 30 / 1.001, 60, 120]), st.sampled_from([24, 30, 100, 240]))
def test_resampling_keeps_the_motion_in_seconds(rate, new_rate):
    def angles(times):
        return 3 * times, 0.5 * np.sin(2 * np.pi * 1.5 * times)

    motion = swinging(*angles(np.arange(round(4 * rate) + 1) / rate), rate)
    motion.rotations[20:40] *= -1
    result = resampling.resample(motion, new_rate)
    expected = swinging(*angles(np.arange(len(result)) / new_rate), new_rate)
    assert abs(result.duration - motion.duration) <= 0.5 / new_rate + 1e-9
    assert rotations.angle_between(result.rotations, expected.rotations)[:-6].max() < 0.01


def test_a_tremor_does_not_alias_into_a_lower_rate():
    tremor = 0.1 * np.sin(2 * np.pi * 50 * np.arange(481) / 120)
    result = resampling.resample(swinging(tremor, tremor, 120), 30)
    assert rotations.angle_between(result.rotations, rotations.IDENTITY).max() < 1e-3


def test_bridging_fills_invalid_samples_and_no_others():
    clean = swinging(np.linspace(0, 1, 20), np.zeros(20), 30)
    holed = clean.map(np.array)
    holed.rotations[8:] *= -1
    holed.rotations[5:8, 1, 2], holed.translations[:, 2] = np.nan, np.inf
    result = gaps.bridged(holed)
    assert rotations.angle_between(result.rotations, clean.rotations).max() < 1e-3
    assert not result.translations.any()


@given(st.sampled_from([0.01, 1.3, 100.0]), st.booleans())
def test_a_fitted_clip_is_the_same_motion_at_the_targets_size(scale, y_up):
    walk = perform(["walk left"], 10)
    skeleton = walk.skeleton
    rests, offsets = skeleton.rest_rotations.copy(), skeleton.rest_offsets * scale
    tilt = rotations.about(np.array([1.0, 0, 0]), np.pi / 2 * y_up)
    rests[1] = rotations.multiply(rotations.inverse(tilt), rests[1])
    offsets[1] = rotations.rotate(rotations.inverse(tilt), offsets[1])
    other = replace(
        skeleton, rest_rotations=rests, rest_offsets=offsets, tips=skeleton.tips * scale
    )
    target = Motion.at_rest(other).map(np.array)
    target.rotations[:, 0] = tilt
    result = forward(transfer.fit(walk, target)).heads
    assert np.allclose(result / scale, forward(walk).heads, atol=1e-6)
