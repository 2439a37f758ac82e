"""Inverse dynamics and its measures, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.body import ground_plane, mass
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.feet.foot_constraints import stances
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.physics.balance import SLOW_TURN
from smooth_and_segment.algorithms.physics.laws import Laws, joint_torques
from smooth_and_segment.algorithms.physics.performer import Performer
from smooth_and_segment.algorithms.physics.physical import moving_joints
from smooth_and_segment.algorithms.physics.search import Freedom
from smooth_and_segment.algorithms.physics.support import SOLE
from smooth_and_segment.algorithms.physics.world import EARTH, World
from support.captures import capture
from support.keyed import JUMP, X, Y, Z, keyed, standing

RATE = 120.0
BODY = find_anatomy(standing())
STILL = Motion.at_rest(BODY.skeleton, RATE, 241)
TIMES = np.arange(len(STILL)) / RATE
PLANTED = np.ones((len(STILL), 2), bool)
SIZE = Performer.of(STILL, BODY, PLANTED, World()).body.size


def measured(motion, planted=PLANTED, **world):
    performer = Performer.of(STILL, BODY, PLANTED, World(**world))
    return performer.body, performer.measured(motion, planted)


def torques(motion, bone, planted=PLANTED, **world):
    """In metres times the body's weight."""
    (body, balance), poses = measured(motion, planted, **world), forward(motion)
    points = np.hstack([body.places(poses), poses.heads[:, body.joints] / SIZE])
    masses = body.masses(np.ones(len(motion)))
    found = joint_torques(body, points, masses, balance.support, planted)[0]
    return found[:, body.joints.index(bone)] * SIZE


def turned(bone, axis, angles):
    quats = STILL.rotations.copy()
    own = rotations.rotate(rotations.inverse(world_rotations(STILL)[0, bone]), axis)
    quats[:, bone] = rotations.about(own, angles)
    return replace(STILL, rotations=quats)


def test_the_particles_have_the_centre_of_mass():
    motion = capture("actions/16_05.bvh")
    poses, anatomy = forward(motion), find_anatomy(motion)
    found = mass.particles(poses, anatomy).path(poses)
    assert length(found - mass.centre_of_mass(poses, anatomy)).max() < 0.001


def test_a_swung_forearm_takes_the_torque_of_a_compound_pendulum():
    arm, load = BODY.arms[0], 0.1
    elbow, wrist = forward(STILL).heads[0, [arm.lower, arm.end]]
    reach, hanging = length((wrist - elbow)[1:]), np.arctan2(*(wrist - elbow)[1:] * (1, -1))
    angles = -0.8 + 0.5 * np.sin(7 * TIMES)
    (forearm, along, radius), (hand, _, _) = mass.ARM[1:]
    inertia = reach**2 * (forearm * (along**2 + radius**2) + hand + load)
    weight = reach * (forearm * along + hand + load) * np.sin(angles + hanging)
    expected = inertia * -49 * 0.5 * np.sin(7 * TIMES) / EARTH + weight
    found = torques(turned(arm.lower, X, angles), arm.lower, loads=(load, 0))
    np.testing.assert_allclose(found[1:-1, 0], expected[1:-1], atol=3e-3 * np.ptp(expected))


def test_on_one_leg_the_ankle_holds_the_whole_body():
    ankle, left = BODY.legs[0].end, PLANTED * [True, False]
    lever = mass.centre_of_mass(forward(STILL), BODY)[0] - forward(STILL).heads[0, ankle]
    foot = (
        mass.LEG[2][0]
        * mass.LEG[2][1]
        * np.diff(BODY.legs[0].points(forward(STILL))[0, 2:], axis=0)
    )
    np.testing.assert_allclose(
        torques(STILL, ankle, left)[9], np.cross(foot[0] - lever, Z), atol=1e-5
    )


def test_a_body_on_a_shaken_cart_presses_as_a_table_would():
    """The cart-table model: the centre of pressure is x - z x'' / g."""
    sway, path = 0.05 * np.sin(4 * TIMES), mass.centre_of_mass(forward(STILL), BODY)
    _, balance = measured(ground_plane.carried(STILL, BODY, np.outer(sway, X)))
    height, inner = path[0, 2] - balance.support.ground[0] * SIZE, balance.standing
    expected = sway * (1 + height * 16 / EARTH)
    np.testing.assert_allclose(balance.pressed[inner, 0] * SIZE, expected[inner], atol=1.5e-3)
    np.testing.assert_allclose(balance.force[inner, 0], -16 * sway[inner] / EARTH, atol=2e-3)


@pytest.mark.parametrize("push", [0.1, 0.3, 0.6])
def test_the_support_ends_at_the_edge_of_the_foot_and_friction_at_its_cone(push):
    pushed = ground_plane.carried(STILL, BODY, np.outer(push * EARTH * TIMES**2 / 2, X))
    _, balance = measured(pushed, friction=0.4)
    height = balance.centres[0, 2] - balance.support.ground[0]
    expected = max(push * height - 0.09 / SIZE - SOLE, 0)
    assert balance.outside[120] == pytest.approx(expected, abs=1e-3)
    assert (balance.slipping[120] > 0, balance.pulling.any()) == (push > 0.4, False)


def test_a_thrown_body_falls_freely_and_keeps_the_spin_of_its_inertia():
    flying = ((TIMES > 0.5) & (TIMES < 1.5))[:, None]
    rise = np.outer(np.maximum(EARTH / 2 * (TIMES - 0.5) * (1.5 - TIMES), 0), Z)
    poses, centre = forward(STILL), mass.centre_of_mass(forward(STILL), BODY)[0]
    spun = ground_plane.tipped(STILL, BODY, rotations.about(X, 0.5 * TIMES.clip(0.5, 1.5)), centre)
    body, balance = measured(ground_plane.carried(spun, BODY, rise), ~flying & PLANTED)
    (flight,) = balance.flights
    away = body.particles.places(poses)[0] - centre
    inertia = body.particles.shares @ (away[:, 1:] ** 2).sum(axis=1)
    assert 70 * inertia == pytest.approx(12, rel=0.2)  # kg m², of an upright adult
    spin = 0.5 * inertia / SIZE**2 / (SLOW_TURN * np.sqrt(body.fall))
    assert (flight.fall, flight.spin) == pytest.approx((1, spin), rel=1e-3)
    assert flight.is_free and np.abs(balance.force[100:140]).max() < 1e-6
    assert not measured(ground_plane.carried(spun, BODY, 0.9 * rise), ~flying & PLANTED)[
        1
    ].is_physical
    twisted = ground_plane.tipped(STILL, BODY, rotations.about(Y, 0.3 * TIMES**2), centre)
    (flight,) = measured(ground_plane.carried(twisted, BODY, rise), ~flying & PLANTED)[1].flights
    assert flight.fall == pytest.approx(1) and not flight.is_free


def test_the_loads_change_as_their_jacobian_says():
    motion = keyed(JUMP).cut(25, 45)
    planted = stances(keyed(JUMP), BODY, None)[25:45]
    performer = Performer.of(motion, BODY, planted, World(loads=(0.1, 0)))
    support, ones = performer.measured(motion, planted).support, np.ones(len(motion))
    freedom = Freedom.of(motion, performer.body, [], moving_joints(motion, BODY))
    change, step = 0.1 * np.random.default_rng(0).normal(size=(2, len(motion), len(freedom.basis)))
    laws = Laws.of(performer.body, freedom.points(0 * change), support, planted, ones, ones, 1, 1)

    def linearised(at):
        return laws.linearised(freedom.points(at), freedom.moves(at, freedom.points(at)))

    loads, jacobian = linearised(change)
    found = (linearised(change + 1e-6 * step)[0] - loads).reshape(len(motion), -1)[1:-1] / 1e-6
    expected = np.einsum("fij,fj->fi", jacobian[1:-1], np.c_[step[:-2], step[1:-1], step[2:]])
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())
