import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import demo_take, perform
from smooth_and_segment.algorithms.feet.contacts import Contacts, find_contacts, foot_points
from smooth_and_segment.algorithms.feet.detection import planted
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.numerics.arrays import ease, length, runs
from support.captures import capture

WALK = perform(["walk"], 60.0)
BODY = find_anatomy(WALK)


def found(motion, anatomy=BODY):
    return find_contacts(motion, anatomy).mask(motion)


def still_toes(motion):
    """The demo's plants are exact."""
    toes = foot_points(forward(motion), BODY)[:, 1::2]
    return length(np.gradient(toes, axis=0)) * motion.rate < 0.01


@pytest.mark.parametrize("rate", [24.0, 30.0, 120.0])
def test_toes_are_planted_when_they_stand_still_at_any_rate(rate):
    motion = perform(["walk", "jump"], rate)
    assert (found(motion)[:, 1::2] == still_toes(motion)).mean() > 0.93


def test_noise_neither_adds_nor_splits_steps():
    demo = demo_take()
    noisy, true = found(demo.motion)[:, 1::2], still_toes(demo.clean)
    assert (noisy == true).mean() > 0.88
    assert abs(len(runs(noisy[:, 0])) - len(runs(true[:, 0]))) <= 2


@pytest.mark.parametrize("factor", [0.0, 0.7, 1.12, 1.3])
def test_steps_are_found_whatever_the_travel(factor):
    path = forward(WALK).heads[:, BODY.hips] * (1, 1, 0)
    motion = ground_plane.moved(WALK, [BODY.hips], BODY.up, 0.0, (factor - 1) * path)
    assert (found(motion)[:, 1::2] == still_toes(WALK)).mean() > 0.88


def test_the_top_of_a_jump_is_no_contact():
    jump = perform(["jump"], 60.0)
    airborne = foot_points(forward(jump), BODY)[:, 1, 2] > 0.08
    assert airborne.any()
    assert not found(jump)[airborne].any()


@pytest.mark.parametrize(("tread", "riser"), [(0.25, 0.15), (0.25, -0.15), (0.0, 0.25)])
def test_stairs_and_ladders(tread, riser):
    cycles = np.arange(480)[:, None] / 60 / 1.4 + (0, 0.5)
    swing = np.clip(cycles % 1 / 0.4, 0, 1)
    climbed = 2 * (cycles // 1 + ease(swing)) - (0, 1)
    feet = climbed[..., None] * (tread, 0, riser) + np.sin(np.pi * swing)[..., None] ** 2 * (
        0,
        0,
        0.05,
    )
    points = np.repeat(feet, 2, axis=1) + [(0, 0, 0.05), (0.1, 0, 0)] * 2
    mask = planted(points, feet.mean(axis=1) + 0.8 * BODY.up, BODY.up, 60.0)
    assert (mask == np.repeat(swing == 1, 2, axis=1)).mean() > 0.93


def test_a_t_pose_in_front_changes_nothing_after_it():
    away = ground_plane.moved(WALK, [BODY.hips], BODY.up, 1.0, np.array([2.0, 0.0, 0.0]))
    take = concatenate([Motion.at_rest(WALK.skeleton, WALK.rate), away])
    assert np.array_equal(found(take)[1:], found(away))


def test_a_capture_from_video_stands_on_something():
    motion = capture("exporters/from_video.bvh")
    assert found(motion, find_anatomy(motion)).any(axis=1).mean() > 0.9


@pytest.mark.parametrize("frames", [1, 2, 3, 30])
def test_nothing_moves(frames):
    mask = found(Motion.at_rest(WALK.skeleton, 30.0, frames))
    assert mask.all() == (frames > 1)


def test_a_rig_without_legs_is_told_so():
    with pytest.raises(UserError, match="Bone Roles"):
        find_contacts(WALK, replace(BODY, legs=()))


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 80), st.integers(0, 80), st.booleans()))
)
def test_corrections_paint_the_mask(strokes):
    contacts, expected = Contacts(((),) * 4), np.zeros((len(WALK), 4), bool)
    for point, first, stop, down in strokes:
        contacts = contacts.marked(point, first / 60, stop / 60, down)
        expected[first:stop, point] = down
    assert np.array_equal(contacts.mask(WALK), expected)
    assert contacts == Contacts.from_mask(expected, 60.0)


def test_cut_contacts_fit_the_cut_motion_and_are_plain_numbers():
    contacts = find_contacts(WALK, BODY)
    part = contacts.cut(np.float64(70 / 60), 200 / 60)
    assert np.array_equal(part.mask(WALK.cut(70, 200)), contacts.mask(WALK)[70:200])
    assert json.loads(json.dumps(part.spans))[0][0] == list(part.spans[0][0])
