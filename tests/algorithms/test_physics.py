"""Make Physical, and Diagnose's findings about physics."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop
from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.diagnosis.diagnose import diagnose
from smooth_and_segment.algorithms.diagnosis.findings import Kind
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.physics import rebalance
from smooth_and_segment.algorithms.physics.physical import Keep, PhysicalSettings, make_physical
from smooth_and_segment.algorithms.physics.world import EARTH, World
from support.captures import capture
from support.keyed import JUMP, SEAT, X, Z, keyed, standing
from support.swinging import disguised, swinging

BODY = find_anatomy(standing())
NO_LOOP = (*JUMP[:-1], (3.0, 0.75, -0.02, 0.72, 0, 0, 0))
PHYSICS = (Kind.IMPOSSIBLE_FLIGHT, Kind.OFF_BALANCE)


def physical(motion, span=slice(None), **chosen):
    return make_physical(motion, find_anatomy(motion), PhysicalSettings(**chosen), span)


def heads(motion):
    return forward(motion).heads


def fall(motion, anatomy, around, seconds):
    """Of the parabola through the top of the jump, without the tool's own measure."""
    heights, reach = centre_of_mass(forward(motion), anatomy)[:, 2], int(seconds * motion.rate / 2)
    top = around + heights[around:].argmax()
    times = np.arange(-reach, reach + 1) / motion.rate
    return -2 * np.polyfit(times, heights[top - reach : top + reach + 1], 2)[0]


def findings(motion):
    return [f for f in diagnose(motion, find_anatomy(motion)).findings if f.kind in PHYSICS]


@cache
def jumped(rate=30.0):
    return physical(keyed(NO_LOOP, rate))


@cache
def slow_jump():
    return resample(replace(capture("actions/16_05.bvh"), rate=60.0), 30.0)


@pytest.mark.parametrize("rate", [12.0, 30.0, 120.0])
def test_a_jump_with_a_linear_arc_comes_to_fall_freely_at_any_rate(rate):
    found = jumped(rate)
    assert not found.before.is_physical and found.left.is_physical
    assert fall(found.motion, BODY, 0, 0.45) == pytest.approx(EARTH, rel=0.01)
    assert found.slips.max() < 0.004 and len(found.motion) == len(found.source)
    ours, usual = (heads(resample(each.motion, 6.0)) for each in (found, jumped()))
    assert length(ours - usual).mean() < 0.01


def test_a_second_pass_changes_nothing():
    assert not physical(jumped().motion).changed.any()


@settings(max_examples=2)
@given(st.integers(0, 99), st.sampled_from([0.01, 100.0]))
def test_signs_names_and_units_do_not_matter(seed, scale):
    other = physical(disguised(keyed(NO_LOOP), seed, scale)[0], world=World(unit=1 / scale))
    assert length(heads(other.motion) / scale - heads(jumped().motion)).max() < 0.001


@pytest.mark.parametrize("keep", Keep)
def test_a_jump_at_half_speed_gets_its_time_or_its_height(keep):
    motion, anatomy = slow_jump(), find_anatomy(slow_jump())
    found = physical(motion, keep=keep)
    assert found.left.is_physical and found.slips.max() < 0.003
    assert fall(found.motion, anatomy, 0, 0.3) == pytest.approx(EARTH, rel=0.03)
    old, new = (
        centre_of_mass(forward(each), anatomy)[:, 2].max() for each in (motion, found.motion)
    )
    assert (new - old > 0.4, len(found.motion) == len(motion)) == (keep is Keep.TIMING,) * 2
    np.testing.assert_allclose(heads(found.motion)[-5:], heads(motion)[-5:], atol=1e-6)


def test_a_body_that_leans_too_far_is_brought_over_its_feet_to_the_last_frame():
    motion = standing(3.5, 0.25, 40)
    toes = heads(motion)[0, BODY.legs[0].toe, 1] - 0.09
    assert centre_of_mass(forward(motion), BODY)[-1, 1] < toes - 0.05
    found = physical(motion)
    assert centre_of_mass(forward(found.motion), BODY)[:, 1].min() > toes - 0.015
    assert found.left.is_physical and found.slips.max() < 0.001


def test_a_held_hand_stays_on_its_path():
    motion, hand = standing(2.5, 0.22, 30), BODY.arms[1].end
    free, held = (physical(motion, held_hands=sides) for sides in ((), (1,)))
    assert length(heads(free.motion) - heads(motion))[:, hand].max() > 0.03
    assert length(heads(held.motion) - heads(motion))[:, hand].max() < 0.005
    assert held.left.is_physical


def lean(motion):
    """Degrees to the left."""
    joints = heads(motion)
    trunk = sum(
        joints[:, a.upper] - joints[:, b.upper] for a, b in zip(BODY.arms, BODY.legs, strict=True)
    )
    return np.degrees(np.arctan2(trunk[:, 0], trunk[:, 2]))


def test_the_body_leans_away_from_a_weight_and_stands_still():
    motion = standing(2.0, 0.04)
    light, heavy, left, both = (
        physical(motion, world=World(loads=loads)).motion
        for loads in ((0, 0.1), (0, 0.25), (0.25, 0), (0.1, 0.1))
    )
    assert 1.5 < lean(light).mean() < lean(heavy).mean() - 2 < 10
    assert np.ptp(lean(heavy)) < 0.3 and np.abs(lean(both)).max() < 0.05
    np.testing.assert_allclose(lean(left), -lean(heavy), atol=0.05)
    beside = heads(heavy)[:, BODY.legs[1].upper, 0] - heads(heavy)[:, BODY.arms[1].end, 0]
    assert beside.min() > 0.1
    lazy = physical(motion, world=World(loads=(0, 0.1)), effort=0.0).motion
    assert np.abs(lean(lazy)).max() < 0.05


def test_a_long_stretch_is_solved_in_pieces_without_a_seam(monkeypatch):
    motion, world = perform(["walk"], 30.0).cut(30, 150), World(loads=(0, 0.2))
    whole = physical(motion, world=world)
    monkeypatch.setattr(rebalance, "PIECE", 3.2)
    monkeypatch.setattr(rebalance, "OVERLAP", 2.0)
    pieces = physical(motion, world=world)
    assert pieces.left.is_physical
    jolts = [
        length(np.diff(heads(e.motion) - heads(motion), 2, axis=0)).max() for e in (pieces, whole)
    ]
    assert jolts[0] < 1.2 * jolts[1]
    assert 0 < length(heads(pieces.motion) - heads(whole.motion)).mean() < 0.005


def test_nothing_outside_the_range_changes():
    motion = concatenate([keyed(NO_LOOP), keyed(NO_LOOP)])  # with a cut between them
    found = physical(motion, slice(100, 175))
    for new, old in zip(found.motion.arrays(), motion.arrays(), strict=True):
        assert np.array_equal(
            np.delete(new, range(100, 175), 0), np.delete(old, range(100, 175), 0)
        )
    assert [flight.is_free for flight in found.left.flights] == [True]


def test_a_loop_stays_one():
    found = physical(keyed(JUMP))
    assert found.left.is_physical and is_loop(found.motion, BODY) and found.slips.max() < 0.003


@pytest.mark.parametrize("name", ["actions/16_01", "locomotion/16_21", "locomotion/16_35"])
def test_a_clean_capture_is_left_as_it_is(name):
    motion = capture(f"{name}.bvh")
    assert physical(motion).motion is motion and not findings(motion)


STOOL = (*SEAT[:2], *((at, -0.3, -0.16, *rest) for at, _, _, *rest in SEAT[2:]))


@pytest.mark.parametrize("keys", [SEAT, STOOL], ids=["chair", "stool"])
def test_a_seated_body_is_not_stood_up_or_listed(keys):
    motion = keyed(keys)
    found = physical(motion)
    assert found.left.support.unseen[45:].all() and not found.changed[45:].any()
    assert not findings(motion)


def test_what_cannot_be_judged_is_refused():
    with pytest.raises(UserError, match="two legs"):
        physical(swinging())
    with pytest.raises(UserError, match="too short"):
        physical(standing().cut(0, 5))
    floating = ground_plane.carried(Motion.at_rest(BODY.skeleton, 30.0, 60), BODY, 0 * Z)
    assert not physical(floating).changed.any()


def test_diagnose_lists_a_slow_flight_a_linear_arc_and_a_lean_until_they_are_mended():
    (slow,) = findings(slow_jump())
    assert slow.text.endswith("% of gravity") and 20 < int(slow.text.split()[-3][:-1]) < 30
    (linear,) = findings(keyed(NO_LOOP))
    assert (linear.kind, linear.first, linear.stop) == (Kind.IMPOSSIBLE_FLIGHT, 37, 54)
    leaning = standing(4.0, 0.3, 50)
    (tipping,) = findings(leaning)
    assert tipping.kind is Kind.OFF_BALANCE and tipping.first >= 25 and 0.1 < tipping.amount < 0.3
    assert not findings(jumped().motion) and not findings(physical(leaning).motion)


def test_diagnose_lists_a_spin_that_starts_in_the_air():
    motion = jumped().motion
    centres, times = centre_of_mass(forward(motion), BODY), np.arange(len(motion)) / motion.rate
    there_and_back = rotations.about(
        X, 0.5 * np.sin(np.pi * ((times - 1.25) / 0.5).clip(0, 1)) ** 2
    )
    (found,) = findings(ground_plane.tipped(motion, BODY, there_and_back, centres))
    assert "spin" in found.text
