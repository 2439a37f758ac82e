from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.motion import eulers, rotations

ORDERS = ["".join(order) for order in permutations("XYZ")]
seeds = st.integers(0, 2**32 - 1)


def random_quats(seed, count=40):
    return rotations.normalize(np.random.default_rng(seed).normal(size=(count, 4)))


def same(a, b):
    return rotations.angle_between(a, b).max() < 1e-7


@pytest.mark.scipy
def test_rotations_agree_with_scipy():
    transform = pytest.importorskip("scipy.spatial.transform")
    a, b = random_quats(1), random_quats(2)
    ra, rb = (transform.Rotation.from_quat(q, scalar_first=True) for q in (a, b))
    vectors = b[:, 1:]
    assert same(rotations.multiply(a, b), (ra * rb).as_quat(scalar_first=True))
    assert np.allclose(rotations.rotate(a, vectors), ra.apply(vectors))
    assert np.allclose(rotations.to_matrix(a), ra.as_matrix())
    assert np.allclose(rotations.to_rotvec(a), ra.as_rotvec())
    halfway = transform.Slerp([0, 1], transform.Rotation.concatenate([ra[0], rb[0]]))(0.3)
    assert same(rotations.slerp(a[0], b[0], 0.3), halfway.as_quat(scalar_first=True))
    for order in ORDERS:
        angles = vectors[:, ["XYZ".index(axis) for axis in order]] * 3
        expected = transform.Rotation.from_euler(order.lower(), angles)
        assert same(eulers.to_quats(vectors * 3, order), expected.as_quat(scalar_first=True))


@given(seeds)
def test_conversions_return_whatever_the_sign(seed):
    quats = random_quats(seed)
    assert same(rotations.from_matrix(rotations.to_matrix(-quats)), quats)
    assert same(rotations.from_rotvec(rotations.to_rotvec(-quats)), quats)
    assert same(eulers.axis_angles_to_quats(eulers.axis_angles_from_quats(quats)), quats)
    for order in ORDERS:
        assert same(eulers.to_quats(eulers.from_quats(-quats, order), order), quats)


def test_between_opposite_directions_is_a_half_turn():
    start = np.eye(3)
    assert np.allclose(rotations.rotate(rotations.between(start, -start), start), -start)


def test_continuous_undoes_flipped_signs():
    turning = rotations.about(np.array([0.0, 0, 1]), np.linspace(0, 14, 100))
    flipped = turning.copy()
    flipped[20:40] *= -1
    assert np.array_equal(rotations.continuous(flipped), turning)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("miss", [0, 1e-4, 0.02])
def test_eulers_through_gimbal_lock_do_not_spin_between_samples(order, miss):
    axes = np.eye(3)[["XYZ".index(axis) for axis in order]]
    quats = rotations.multiply(
        rotations.about(axes[1], np.radians(np.arange(0, 400, 3.0))), rotations.about(axes[0], 0.7)
    )
    quats = rotations.multiply(rotations.about(axes[0], miss), quats)
    angles = eulers.from_quats(quats, order)
    between = eulers.to_quats((angles[1:] + angles[:-1]) / 2, order)
    assert same(eulers.to_quats(angles, order), quats)
    assert rotations.angle_between(between, quats[1:]).max() < np.radians(4)


def test_eulers_start_near_the_given_angles():
    angles = np.array([[7.0, 2.0, -4.0], [7.1, 2.1, -4.1]])
    assert np.allclose(eulers.from_quats(eulers.to_quats(angles, "ZXY"), "ZXY", angles[0]), angles)


def test_axis_angle_keeps_its_axis_through_the_rest_pose():
    angles = np.linspace(0.5, -7, 31)
    values = eulers.axis_angles_from_quats(rotations.about(np.array([0.6, 0.8, 0]), angles))
    assert np.allclose(values, np.column_stack([angles, np.tile([0.6, 0.8, 0], (31, 1))]))


def test_a_product_is_the_same_wherever_it_lies_in_memory():
    random, clutter = np.random.default_rng(0), []
    for _ in range(500):
        a, b = random.normal(size=(2, random.integers(1, 600), 4))
        first = rotations.multiply(a.copy(), b.copy())
        clutter = [*clutter[-20:], np.empty(random.integers(1, 3000))]
        assert np.array_equal(rotations.multiply(a.copy(), b.copy()), first)
