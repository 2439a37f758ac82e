"""Warp keys, pins, obstacles and jumps, judged by where the joints go."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.constraints.demands import Avoid, Pin, plane_faces
from smooth_and_segment.algorithms.constraints.flight import find_flights
from smooth_and_segment.algorithms.constraints.jump import change_jump
from smooth_and_segment.algorithms.constraints.spacetime import meet
from smooth_and_segment.algorithms.constraints.warp import Key, warp
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.foot_constraints import stances
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.forms import apart, furthest, joint, varied
from support.gaits import joints, walk

HAND = walk().skeleton.names.index("Hand.R")
UP = np.array([0, 0, 1.0])
G = 9.81


def standing():
    return perform(["wave"], 30.0).cut(0, 91)


def feet_moved(before, after):
    return max(furthest(joint(before, name), joint(after, name)) for name in ("Foot.L", "Foot.R"))


@settings(max_examples=5)
@given(
    st.integers(30, 90), st.tuples(st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), st.floats(0.05, 0.3))
)
def test_a_key_is_met_and_nothing_changes_beyond_its_falloff(frame, shift):
    motion = walk()
    target = joint(motion, "Hand.R")[frame] + shift
    result = warp(motion, find_anatomy(motion), [Key(frame / 30, 0.5, HAND, target)]).motion
    assert furthest(joint(result, "Hand.R")[frame], target) < 0.001
    outside = np.abs(np.arange(len(motion)) - frame) >= 15
    assert furthest(joints(result)[outside], joints(motion)[outside]) < 1e-9
    change = joint(result, "Hand.R") - joint(motion, "Hand.R")
    assert furthest(change[1:], change[:-1]) < np.linalg.norm(shift) / 4  # it eases in and out


def test_demands_that_hold_already_change_nothing():
    motion, hand = walk(), joint(walk(), "Hand.R")
    ceiling = Avoid(1, 0, 0.3, *plane_faces(-UP, 3 * UP, len(motion)))
    demands = [Key(1.0, 0.5, HAND, hand[30]), Pin(HAND, 60, 0.3, hand[60:80]), ceiling]
    result = meet(motion, find_anatomy(motion), demands).motion
    assert furthest(joints(result), joints(motion)) < 0.001


def test_a_target_out_of_reach_is_missed_by_what_is_reported():
    motion = standing()
    target = joint(motion, "Hand.R")[45] + 3 * UP
    warped = warp(motion, find_anatomy(motion), [Key(1.5, 0.5, HAND, target)])
    miss = furthest(joint(warped.motion, "Hand.R")[45], target)
    assert miss > 2 and warped.misses == pytest.approx([miss], abs=1e-6)
    assert feet_moved(motion, warped.motion) < 0.002


def test_a_pinned_hand_stays_and_so_do_the_feet():
    motion = standing()
    places = np.tile(joint(motion, "UpperArm.R")[45] + (0, -0.35, -0.1), (30, 1))
    assert furthest(joint(motion, "Hand.R")[30:60], places) > 0.2
    result = meet(motion, find_anatomy(motion), [Pin(HAND, 30, 0.5, places)]).motion
    assert furthest(joint(result, "Hand.R")[30:60], places) < 0.002
    assert feet_moved(motion, result) < 0.002


def test_under_a_ceiling_the_body_ducks_no_further_than_it_must():
    motion = standing()
    ceiling = Avoid(1, 35, 0.6, *plane_faces(-UP, 1.55 * UP, 20))
    result = meet(motion, find_anatomy(motion), [ceiling]).motion
    before, after = (forward(each).tails()[35:55, 1:, 2].max() for each in (motion, result))
    assert before > 1.7 and 1.5 < after < 1.552
    assert feet_moved(motion, result) < 0.002


@cache
def jumps():
    motion = perform(["jump"], 60.0)
    anatomy = find_anatomy(motion)
    planted, centres = stances(motion, anatomy, None), centre_of_mass(forward(motion), anatomy)
    return motion, anatomy, planted, find_flights(centres, anatomy, planted, motion.rate)


def test_each_jump_is_one_flight_and_a_walk_has_none():
    motion, _, _, flights = jumps()
    flying = np.zeros(len(motion), bool)
    for flight in flights:
        flying[flight.take_off : flight.landing + 1] = True
    assert len(flights) == 4 and flying[joint(motion, "Toe.L")[:, 2] > 0.1].all()
    anatomy = find_anatomy(walk())
    centres = centre_of_mass(forward(walk()), anatomy)
    assert not find_flights(centres, anatomy, stances(walk(), anatomy, None), 30.0)


@pytest.mark.parametrize(("higher", "longer", "gravity"), [(0.2, 0, G), (0, 0.4, G), (0.1, 0, 3.7)])
def test_a_changed_jump_is_a_parabola_of_that_height_and_length(higher, longer, gravity):
    motion, anatomy, planted, (_, flight, *_) = jumps()
    jumped = change_jump(motion, anatomy, planted, flight, (higher, longer), gravity)
    old, new = (centre_of_mass(forward(each), anatomy) for each in (motion, jumped.motion))
    arc = new[(jumped.positions > flight.take_off) & (jumped.positions < flight.landing - 1)]
    assert furthest(np.diff(arc, 2, axis=0) * 60**2, -gravity * UP) < 0.01
    if higher:
        top = old[flight.take_off : flight.landing, 2].max()
        assert arc[:, 2].max() - top == pytest.approx(higher, abs=0.01)
    # The figure faces -Y.
    assert furthest(joints(jumped.motion)[-1], joints(motion)[-1] - (0, longer, 0)) < 0.02


def test_a_jump_cannot_be_lowered_into_the_floor():
    motion, anatomy, planted, flights = jumps()
    with pytest.raises(UserError, match="at most"):
        change_jump(motion, anatomy, planted, flights[1], (-1, 0), G)


@varied
def test_a_warp_is_the_same_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def lifted(motion, scale):
        place = scale * (joints(walk())[60, HAND - 1] + (0, 0, 0.2))
        return warp(motion, find_anatomy(motion), [Key(2.0, 0.5, HAND, place)]).motion

    assert apart(lifted, rate, scale, seed) < 0.003


@varied
def test_a_pin_is_the_same_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def pinned(motion, scale):
        second = round(motion.rate)
        places = scale * (joint(walk(motion.rate), "Hand.R")[second : 2 * second + 1] + 0.15 * UP)
        return meet(motion, find_anatomy(motion), [Pin(HAND, second, 0.5, places)]).motion

    assert apart(pinned, rate, scale, seed) < 0.01
