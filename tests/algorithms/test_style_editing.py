"""The equaliser and the mirror."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop, repeated
from smooth_and_segment.algorithms.editing import bands
from smooth_and_segment.algorithms.editing.equalize import equalize
from smooth_and_segment.algorithms.editing.mirror import mirror
from smooth_and_segment.algorithms.editing.settings import PRESETS, Equalizer
from smooth_and_segment.algorithms.feet.contacts import foot_points
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Skeleton
from smooth_and_segment.algorithms.numerics.arrays import length
from support.captures import capture
from support.gaits import X, clip, joints, loop, turned, walk

EDGES = np.array(Equalizer.edges)


@pytest.mark.scipy
def test_a_band_edge_is_a_gaussian_blur():
    from scipy.ndimage import gaussian_filter1d

    values = np.random.default_rng(0).normal(size=(300, 2))
    expected = gaussian_filter1d(values, bands.HALF_GAIN / 0.02, axis=0)
    assert bands.below(values, 0.02)[50:-50] == pytest.approx(expected[50:-50], abs=1e-4)


@given(st.sampled_from([30, 60, 120]), st.floats(0.2, 8), st.tuples(*[st.floats(0, 3)] * 3))
def test_a_rotation_gets_the_gain_of_its_frequency_at_any_rate_and_sign(rate, hertz, gains):
    angles = 0.2 * np.sin(2 * np.pi * hertz * np.arange(-6 * rate, 6 * rate + 1) / rate)
    quats = rotations.about(X, angles) * (-1.0) ** np.arange(len(angles))[:, None]
    result = rotations.to_rotvec(bands.scaled_turns(quats, EDGES / rate, gains))[:, 0]
    gain = np.diff([0, *0.5 ** (hertz / EDGES) ** 2, 1]) @ gains
    assert result[2 * rate : -2 * rate] == pytest.approx(
        gain * angles[2 * rate : -2 * rate], abs=2e-3
    )


def test_neither_ends_nor_steps_ring():
    ramp, step = np.linspace(0, 1, 200), np.repeat([0.0, 1.0], 200)
    assert bands.scaled(ramp, EDGES / 60, (1, 3, 3)) == pytest.approx(ramp)
    assert np.diff(bands.scaled(step, EDGES / 60, (1, 0.5, 0))).min() > -1e-9


def test_gains_near_one_change_next_to_nothing():
    take = clip(walk())
    result = equalize(walk(), take.anatomy, Equalizer((1, 1 + 1e-6, 1)), None, take.contacts)
    assert length(joints(result) - joints(walk())).max() < 1e-3


@pytest.mark.parametrize("name", PRESETS)
def test_presets_change_the_swing_and_keep_the_footprints(name):
    take, gains = clip(walk()), PRESETS[name]
    result = equalize(walk(), take.anatomy, Equalizer(gains), None, take.contacts)
    old, new = (foot_points(forward(m), take.anatomy) for m in (walk(), result))
    assert length(new - old)[take.contacts.mask(walk())].max() < 0.005
    arm = take.anatomy.arms[0].upper
    old, new = (length(m.rotations[:, arm].std(axis=0)) for m in (walk(), result))
    assert new / old == pytest.approx(gains[1], abs=0.12)


def test_no_knee_bends_backwards_under_a_large_gain():
    anatomy = find_anatomy(walk())
    poses = forward(equalize(walk(), anatomy, Equalizer((1, 3, 1))))
    left, right = (poses.heads[:, leg.upper] for leg in anatomy.legs)
    for leg in anatomy.legs:
        thigh, shin = np.diff(leg.points(poses)[:, :3], axis=1).swapaxes(0, 1)
        assert (np.cross(thigh, shin) * (left - right)).sum(axis=1).min() > 0


def test_a_loop_is_filtered_as_a_cycle():
    anatomy, period, settings = find_anatomy(loop()), len(loop()) - 1, Equalizer((1, 1.5, 0))
    result = equalize(loop(), anatomy, settings)
    endless = equalize(repeated(loop(), 9).cut(0, -3), anatomy, settings)
    apart = rotations.angle_between(
        result.rotations, endless.rotations[4 * period : 5 * period + 1]
    )
    assert is_loop(result, anatomy) and apart.max() < 2e-3


def is_image(result, motion, tolerance):
    """A reflection keeps the heights and all distances, and swaps the sides."""
    names = motion.skeleton.names[1:]
    swaps = {".L": ".R", ".R": ".L"}
    twins = [names.index(name[:-2] + swaps.get(name[-2:], name[-2:])) for name in names]
    old, new = joints(motion)[::15, twins].reshape(-1, 3), joints(result)[::15].reshape(-1, 3)
    apart = length(old[:, None] - old) - length(new[:, None] - new)
    return np.abs(apart).max() < tolerance and np.abs(old - new)[:, 2].max() < tolerance


def with_other_axes(motion, seed):
    """The same poses on bones with any axes, and any tails, as FBX files have them."""
    old, random = motion.skeleton, np.random.default_rng(seed)
    spins = rotations.normalize(random.normal(size=(len(old), 4)))
    spins[0] = rotations.IDENTITY
    back = rotations.inverse(spins)
    outer = back[[0, *old.parents[1:]]]
    skeleton = replace(
        old,
        rest_rotations=rotations.multiply(outer, rotations.multiply(old.rest_rotations, spins)),
        rest_offsets=rotations.rotate(outer, old.rest_offsets),
        tips=rotations.rotate(back, old.tips),
    )
    return replace(
        motion,
        skeleton=skeleton,
        rotations=rotations.multiply(back, rotations.multiply(motion.rotations, spins)),
        translations=rotations.rotate(back, motion.translations),
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_mirror_image_on_any_bone_axes_and_back(seed):
    motion = with_other_axes(turned(walk(), "UpperArm.L", 0.8), seed)
    anatomy = find_anatomy(motion)
    image = mirror(motion, anatomy)
    assert is_image(image, motion, 1e-4) and not is_image(motion, motion, 0.1)
    assert length(joints(mirror(image, anatomy)) - joints(motion)).max() < 1e-4


def test_eyes_whose_tails_point_one_way_are_still_a_pair():
    old, head = walk().skeleton, walk().skeleton.names.index("Head")
    skeleton = Skeleton(
        (*old.names, "Eye.L", "Eye.R"),
        (*old.parents, head, head),
        np.vstack([old.rest_rotations, rotations.IDENTITY, rotations.IDENTITY]),
        np.vstack([old.rest_offsets, (0.03, 0.1, 0.05), (-0.03, 0.1, 0.05)]),
        np.vstack([old.tips, 0.13 * X, 0.13 * X]),
    )
    motion = walk().map(lambda values: values[:, [*range(len(old)), 0, 0]])
    motion = replace(motion, skeleton=skeleton)
    assert is_image(mirror(motion, find_anatomy(motion)), motion, 1e-4)


def test_a_captured_turn_goes_the_other_way_on_mirrored_footprints():
    take = clip(capture("locomotion/16_17.bvh"))
    image = mirror(take.motion, take.anatomy, take.contacts)
    old, new = (foot_points(forward(m), take.anatomy)[::20, ::2] for m in (take.motion, image))
    steps = [np.diff(feet, axis=0)[..., :2] @ (1, 1j) for feet in (old[:, ::-1], new)]
    assert np.abs(np.abs(steps[0]) - np.abs(steps[1])).max() < 0.005
    turns = [np.angle(each[-5:].sum() / each[:5].sum()) for each in steps]
    assert abs(turns[0]) > 1 and turns[1] == pytest.approx(-turns[0], abs=0.02)
