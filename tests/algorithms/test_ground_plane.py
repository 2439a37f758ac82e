from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton, concatenate

WALK = perform(["walk"], 30.0)
BODY = find_anatomy(WALK)
UP = BODY.up


@pytest.mark.parametrize("up", [*np.eye(3), *-np.eye(3)])
def test_level_axes_are_right_handed_about_any_up(up):
    assert np.cross(*ground_plane.level_axes(up)) == pytest.approx(up)
    vector = np.array([1.0, 2.0, 3.0])
    assert ground_plane.spatial(ground_plane.level(vector, up), up) == pytest.approx(
        vector - vector @ up * up
    )


@pytest.mark.scipy
def test_moving_is_a_rigid_turn_and_shift():
    transform = pytest.importorskip("scipy.spatial.transform")
    moved = ground_plane.moved(WALK, [BODY.hips], UP, 2.5, np.array([1.0, -2.0, 0.5]))
    turn = transform.Rotation.from_rotvec(2.5 * UP).as_matrix()
    expected = forward(WALK).tails()[:, 1:] @ turn.T + (1.0, -2.0, 0.5)
    assert np.allclose(forward(moved).tails()[:, 1:], expected)


@given(st.floats(-7, 7), st.floats(-50, 50))
def test_a_walk_goes_from_the_origin_along_minus_y_wherever_it_was(turn, x):
    away = ground_plane.moved(WALK, [BODY.hips], UP, turn, np.array([x, 3.0, 0.0]))
    hips = forward(ground_plane.to_origin(away, BODY)).heads[:, BODY.hips]
    assert hips[0, :2] == pytest.approx(0, abs=1e-9)
    assert hips[-1, 0] == pytest.approx(0, abs=1e-9)
    assert hips[-1, 1] < -2
    assert hips[:, 2] == pytest.approx(forward(WALK).heads[:, BODY.hips, 2])


def test_a_t_pose_in_front_is_not_the_start():
    away = ground_plane.moved(WALK, [BODY.hips], UP, 1.0, np.array([2.0, 3.0, 0.0]))
    take = concatenate([Motion.at_rest(WALK.skeleton, WALK.rate), away])
    hips = forward(ground_plane.to_origin(take, BODY)).heads[:, BODY.hips]
    assert hips[1, :2] == pytest.approx(0, abs=1e-9)


def test_one_bone_on_a_travelling_object():
    skeleton = Skeleton.from_bones(["only"], [-1], np.zeros((1, 3)), np.array([[0, 0, 1.0]]))
    still = Motion.at_rest(skeleton, 30.0, 20)
    translations = np.zeros((20, 2, 3))
    translations[:, 0, 0] = np.linspace(4, 5, 20)
    motion = replace(still, translations=translations)
    anatomy = find_anatomy(motion)
    assert ground_plane.carrier(still, anatomy) == 1
    assert ground_plane.carrier(motion, anatomy) == 0
    assert forward(ground_plane.to_origin(motion, anatomy)).heads[0, 1] == pytest.approx(
        0, abs=1e-9
    )
