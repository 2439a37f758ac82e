from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.joints import DEEPEST_BEND
from smooth_and_segment.algorithms.body.limbs import Limb
from smooth_and_segment.algorithms.ik.solver import reach
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.numerics.arrays import dot, length, unit
from support.captures import capture

pytestmark = pytest.mark.filterwarnings("error")

X, Y, Z = np.eye(3)
LEG = Limb(upper=2, lower=4, end=6)
HEIGHTS = [1.0, 0.9, 0.7, 0.45, 0.25, 0.05]  # hips, thigh, twist, shin, twist, foot


def leg(knee_degrees, seed=0):
    """A hanging leg with twist bones and random bone axes. Knee and toes point to -Y."""
    world = unit(np.random.default_rng(seed).normal(size=(6, 4)))
    to_parent = rotations.inverse(np.vstack([rotations.IDENTITY, world[:-1]]))
    to_own = rotations.inverse(world)
    skeleton = Skeleton.from_bones(
        list("abcdef"),
        range(-1, 5),
        rotations.rotate(to_parent, np.diff(HEIGHTS, prepend=0)[:, None] * Z),
        rotations.rotate(to_own, np.array([-0.4 * Z] * 5 + [-0.2 * Y])),
        rotations.multiply(to_parent, world),
    )
    motion = Motion.at_rest(skeleton, 60.0, len(knee_degrees))
    turns = motion.rotations.copy()
    turns[:, LEG.lower] = rotations.about(rotations.rotate(to_own[3], X), np.radians(knee_degrees))
    return replace(motion, rotations=turns)


def joints(motion, limb=LEG):
    return limb.points(forward(motion))[:, :3].swapaxes(0, 1)


def hinge(motion):
    hip, knee, ankle = joints(motion)
    return np.cross(unit(knee - hip), unit(ankle - knee))


@settings(max_examples=25, deadline=None)
@given(
    st.integers(0, 999), st.sampled_from([0.01, 1, 40]), st.sampled_from([LEG, Limb(2, 4, None)])
)
def test_targets_are_reached_on_any_rig(seed, scale, limb):
    random = np.random.default_rng(seed)
    motion = leg(np.linspace(0, 140, 30), seed)
    turns = motion.rotations * random.choice([-1, 1], (30, 7, 1))
    turns[:, :3] = unit(random.normal(size=(30, 3, 4)))
    for twist in (3, 5):
        turns[:, twist] = rotations.about(
            unit(motion.skeleton.tips[twist]), random.uniform(-0.5, 0.5, 30)
        )
    scales = motion.scales.copy()
    scales[:, 0] = scale * random.uniform(0.8, 1.2, 3)
    motion = replace(motion, rotations=turns, scales=scales)
    hip, _, ankle = joints(motion, limb)
    targets = hip + 0.8 * (ankle - hip) + scale * random.uniform(-0.02, 0.02, (30, 3))

    result = reach(motion, limb, targets)

    assert length(joints(result, limb)[2] - targets).max() < 1e-9 * scale
    assert np.array_equal(result.rotations[:, [0, 1, 3, 5]], turns[:, [0, 1, 3, 5]])
    assert (dot(result.rotations, turns) >= 0).all()


@pytest.mark.parametrize("knee", [[0, 0], [-4, 0, 3, 60, 175], [90]])
def test_nothing_changes_when_the_end_is_there_already(knee):
    motion = leg(knee)
    result = reach(motion, LEG, joints(motion)[2])
    assert np.abs(result.rotations - motion.rotations).max() < 1e-6


def test_the_end_keeps_its_orientation_or_takes_the_given_one():
    motion = leg([20, 50])
    targets = joints(motion)[2] + 0.1 * Z + 0.1 * X
    given = rotations.about(X, np.array([0.3, 2.0]))
    for asked, wanted in ((None, world_rotations(motion)[:, LEG.end]), (given, given)):
        result = world_rotations(reach(motion, LEG, targets, asked))[:, LEG.end]
        assert rotations.angle_between(result, wanted).max() < 1e-9


def test_a_bent_limb_keeps_its_plane_whatever_the_hint():
    motion = leg([30, 60, 120])
    result = reach(motion, LEG, joints(motion)[2] + 0.1 * Z, bend_hint=np.tile(X, (3, 1)))
    assert np.allclose(unit(hinge(result)), X)


@pytest.mark.parametrize(("hint", "wanted"), [(None, -Y), (X, X), (Y + Z, Y), (Z, -Y)])
def test_a_straight_leg_bends_towards_the_hint_or_the_toes(hint, wanted):
    motion = leg([0, 0])
    hints = None if hint is None else np.tile(hint, (2, 1))
    knee = joints(reach(motion, LEG, joints(motion)[2] + 0.1 * Z, bend_hint=hints))[1]
    assert np.allclose(unit(knee * (1, 1, 0)), wanted, atol=1e-4)


def test_a_knee_that_passes_through_straight_never_flips():
    motion = leg(np.linspace(-8, 40, 200))
    hip, _, ankle = joints(motion)
    result = reach(motion, LEG, hip + 0.95 * (ankle - hip))
    assert hinge(result)[:, 0].min() > 0.5
    assert length(np.diff(joints(result)[1], axis=0)).max() < 0.002


def test_a_locked_back_knee_comes_forward_gradually():
    motion = leg(np.full(400, -5.0))
    targets = joints(motion)[2] + np.linspace(0, 0.02, 400)[:, None] * Z
    result = reach(motion, LEG, targets)
    assert np.degrees(np.abs(np.diff(hinge(result)[:, 0]))).max() < 1
    assert hinge(result)[-1, 0] > 0.3
    assert length(joints(result)[2] - targets).max() < 0.002


def test_the_limb_stops_short_of_a_target_out_of_reach():
    motion = leg([40, 40])
    hip = joints(motion)[0]
    far, near = joints(reach(motion, LEG, hip + np.array([3 * Y, 0 * Y])))[2] - hip
    assert np.allclose(far, 0.85 * Y)
    assert length(near) == pytest.approx(np.sqrt(0.45**2 + 0.4**2 + 0.36 * np.cos(DEEPEST_BEND)))


def test_a_real_walk_keeps_its_knees_smooth():
    motion = capture("locomotion/16_21.bvh")
    limb = find_anatomy(motion).legs[0]
    _, knee, ankle = joints(motion, limb)
    _, new_knee, new_ankle = joints(reach(motion, limb, ankle + 0.03 * Z), limb)
    assert np.allclose(new_ankle, ankle + 0.03 * Z)
    assert length(np.diff(new_knee, 2, axis=0)).max() < 1.5 * length(np.diff(knee, 2, axis=0)).max()
