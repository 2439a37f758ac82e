from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.blending.measures import jolt, slide
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import Contacts, find_contacts, foot_points
from smooth_and_segment.algorithms.feet.footskate import measure_footskate
from smooth_and_segment.algorithms.feet.lock import lock_feet
from smooth_and_segment.algorithms.feet.settings import LockSettings, Travel
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.numerics.arrays import length, runs
from smooth_and_segment.algorithms.numerics.filters import blur
from support.captures import capture

WALK = perform(["walk"], 60.0)
BODY = find_anatomy(WALK)
STEPS = find_contacts(WALK, BODY)


def locked(motion, anatomy=BODY):
    return lock_feet(motion, anatomy, find_contacts(motion, anatomy))


def shifted(motion, shift, anatomy=BODY):
    return ground_plane.moved(motion, [anatomy.hips], anatomy.up, 0.0, shift)


def stretched(motion, factor, anatomy=BODY):
    path = forward(motion).heads[:, anatomy.hips] * (1, 1, 0)
    return shifted(motion, (factor - 1) * (path - path[0]), anatomy)


def faults(motion, anatomy=BODY):
    poses = forward(motion)
    feet = foot_points(poses, anatomy)
    return np.array([slide(feet, anatomy.up, motion.rate), jolt(poses.heads, motion.rate)])


@pytest.mark.parametrize("factor", [0.0, 0.88, 1.12])
def test_the_travel_is_recovered_from_the_steps(factor):
    spoilt = stretched(WALK, factor)
    result = locked(spoilt)
    true, found = (forward(motion).heads[:, BODY.hips] for motion in (WALK, result))
    assert length(found - true).max() < 0.03 * length(true[-1] - true[0])
    assert (faults(result) < (0.1, 1.5) * faults(spoilt)).all()


def test_exact_plants_are_left_nearly_alone():
    result = locked(WALK)
    moved = length(forward(result).heads - forward(WALK).heads).max(axis=0)
    knees = [leg.lower for leg in BODY.legs]
    assert np.delete(moved, knees).max() < 0.02
    assert moved[knees].max() < 0.05  # near straight, a knee goes five times as far as the hips
    assert faults(result)[0] < 1.05 * faults(WALK)[0]


def test_every_toe_stands_through_hip_noise():
    quats = WALK.rotations.copy()
    noise = np.random.default_rng(0).normal(0, np.radians(0.6), (len(WALK), 3))
    quats[:, BODY.hips] = rotations.multiply(quats[:, BODY.hips], rotations.from_rotvec(noise))
    feet = foot_points(forward(lock_feet(replace(WALK, rotations=quats), BODY, STEPS)), BODY)
    for toe in (1, 3):
        for first, stop in runs(STEPS.mask(WALK)[:, toe]):
            assert np.ptp(feet[first:stop, toe, :2], axis=0).max() < 0.005


def test_hips_come_down_to_a_foot_that_is_out_of_reach():
    stand = Motion.at_rest(WALK.skeleton, 60.0, 121)
    sway = 0.15 * np.sin(np.linspace(0, 30, 121)) * np.hanning(121)
    spoilt = shifted(stand, sway[:, None] * (1, 0, 0))
    always, kept = Contacts((((0.0, 3.0),),) * 4), LockSettings(travel=Travel.KEPT)
    poses = forward(lock_feet(spoilt, BODY, always, kept))
    assert poses.heads[60, BODY.hips, 2] < forward(stand).heads[60, BODY.hips, 2] - 0.003
    assert (np.ptp(foot_points(poses, BODY), axis=0) < (0.001, 0.001, 0.01)).all()


def test_a_step_that_sinks_is_lifted_onto_the_floor():
    dent = 0.04 * np.exp(-(((np.arange(len(WALK)) - len(WALK) / 2) / 25) ** 2))
    sunk = shifted(WALK, -dent[:, None] * BODY.up)
    lowest = foot_points(forward(lock_feet(sunk, BODY, STEPS)), BODY)[..., 2].min()
    assert lowest > foot_points(forward(WALK), BODY)[..., 2].min() - 0.01


def test_a_loop_stays_a_loop():
    loop = stretched(make_loop(WALK.cut(90, 260), BODY, None).motion, 1.12)
    result = locked(loop)
    assert is_loop(result, BODY)
    assert np.allclose(result.rotations[0], result.rotations[-1])
    assert faults(result)[0] < 0.25 * faults(loop)[0]


def test_a_t_pose_in_front_does_not_bleed():
    away, pose = shifted(WALK, np.array([2.0, 0, 0])), Motion.at_rest(WALK.skeleton, 60.0)
    result = locked(concatenate([pose, away]))
    assert np.allclose(result.rotations, concatenate([pose, locked(away)]).rotations)


@pytest.mark.parametrize("frames", [1, 2, 3, 40])
def test_nothing_moves(frames):
    still = Motion.at_rest(WALK.skeleton, 30.0, frames)
    assert np.allclose(forward(locked(still)).heads, forward(still).heads, atol=1e-6)


def test_a_rig_without_legs_is_told_so():
    with pytest.raises(UserError, match="legs"):
        lock_feet(WALK, replace(BODY, legs=()), STEPS)


@pytest.mark.parametrize("name", ["locomotion/16_11", "locomotion/16_21", "styles/91_29"])
def test_real_knees_near_full_reach_do_not_snap(name):
    walk = capture(f"{name}.bvh")
    anatomy = find_anatomy(walk)
    spoilt = stretched(walk, 1.12, anatomy)
    assert (faults(locked(spoilt, anatomy), anatomy) < (0.25, 1.5) * faults(spoilt, anatomy)).all()


def test_a_capture_from_video_gets_travel_and_a_floor():
    motion = capture("exporters/from_video.bvh")
    anatomy = find_anatomy(motion)
    result = locked(motion, anatomy)
    before, after = (foot_points(forward(m), anatomy)[..., 2].min(axis=1) for m in (motion, result))
    assert after.std() < 0.25 * before.std()
    assert faults(result, anatomy)[0] < 0.25 * faults(motion, anatomy)[0]


def test_a_cut_jumps_no_further_than_it_did():
    spoilt = stretched(WALK, 1.12)
    take = concatenate([spoilt.cut(0, 200), spoilt.cut(235)])
    assert len(ground_plane.pieces(take, BODY)) == 2
    before, after = (forward(m).heads[199:201, BODY.hips, :2] for m in (take, locked(take)))
    assert np.diff(after, axis=0) == pytest.approx(np.diff(before, axis=0), abs=1e-6)


def shaken(motion, degrees, seconds, seed=0):
    """Every joint is off, by an error that changes over about that many seconds."""
    white = np.random.default_rng(seed).normal(size=(len(motion) + 100, len(motion.skeleton), 3))
    errors = blur(white, seconds * motion.rate)[50:-50]
    errors *= np.radians(degrees) / errors.std()
    errors[:, 0] = 0
    turned = rotations.multiply(motion.rotations, rotations.from_rotvec(errors))
    return replace(motion, rotations=turned)


def test_the_strength_is_the_share_of_the_slide_that_goes():
    spoilt = shaken(WALK, 0.7, 0.1)
    results = [lock_feet(spoilt, BODY, STEPS, LockSettings(share)) for share in (0, 0.5, 1)]
    slides = [measure_footskate(result, BODY, STEPS).mean_slide for result in results]
    assert results[0] is spoilt
    assert np.array(slides) / slides[0] == pytest.approx([1, 0.5, 0], abs=0.1)
    with pytest.raises(UserError, match="strength"):
        lock_feet(spoilt, BODY, STEPS, LockSettings(np.nan))


def test_corrected_contacts_are_kept_to():
    spoilt = shaken(perform(["wave"], 60.0), 0.7, 0.1)
    left_only = Contacts((((0.0, 9.0),),) * 2 + ((),) * 2)
    before, after = (
        foot_points(forward(m), BODY) for m in (spoilt, lock_feet(spoilt, BODY, left_only))
    )
    assert np.ptp(before[..., :2], axis=0).min() > 0.03
    assert np.ptp(after[:, :2, :2], axis=0).max() < 0.002
    assert length((after - before)[:, 2:, :2]).max() < 0.002


def test_swaying_joints_do_not_carry_the_body_off_its_path():
    clean = perform(["walk left", "wave"], 60.0)
    spoilt = shaken(clean, 3.0, 0.075)
    before, after = (
        forward(m).heads - forward(clean).heads for m in (spoilt, lock_feet(spoilt, BODY))
    )
    assert length(after[:, BODY.hips, :2]).max() < 1e-6
    assert length(after).mean() < length(before).mean()


@pytest.mark.parametrize("name", ["locomotion/16_15", "locomotion/16_35", "styles/91_29"])
def test_a_clean_capture_keeps_its_path_and_loses_its_slide(name):
    walk = capture(f"{name}.bvh")
    anatomy = find_anatomy(walk)
    result = lock_feet(walk, anatomy)
    moved = forward(result).heads - forward(walk).heads
    assert length(moved[:, anatomy.hips, :2]).max() < 1e-6
    assert length(moved).mean() < 0.01
    assert measure_footskate(result, anatomy).mean_slide < 0.015
