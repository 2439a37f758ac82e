import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo import figure
from smooth_and_segment.algorithms.demo.take import BEHAVIOURS, demo_take, perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import dot, length, runs, unit

pytestmark = pytest.mark.filterwarnings("error")

bone = figure.SKELETON.names.index
RUNS = {"jog", "run", "run left"}


def sole(motion, side):
    """(frames, 3, 3): the heel, the ball and the tip of the toes."""
    poses, leg = forward(motion), figure.LEGS[side]
    rest = world_rotations(Motion.at_rest(motion.skeleton))[0, leg.end]
    to_heel = rotations.rotate(rotations.inverse(rest), figure.HEEL - figure.ANKLE)
    heel = poses.heads[:, leg.end] + poses.axes[:, leg.end] @ to_heel
    return np.stack(
        [heel, poses.heads[:, leg.toe] - (0, 0, figure.BALL[2]), poses.tail(leg.toe)], 1
    )


def test_the_take_has_five_behaviours_in_half_a_minute_and_a_small_room():
    demo = demo_take()
    assert demo.labels == ("walk", "jump", "wave", "squat", "walk")
    assert 28 < demo.motion.duration < 35
    assert np.diff([0, *demo.cuts, demo.motion.duration]).min() > 4
    heads = forward(demo.clean).heads
    assert np.ptp(heads[:, bone("Hips"), :2], axis=0).max() < 5
    walk, jump, wave, squat, _ = np.split(heads, [round(60 * cut) for cut in demo.cuts])
    assert np.ptp(walk[:, bone("Hips"), 0]) > 2
    assert len(runs(jump[:, bone("Toe.L"), 2] > 0.1)) == 4
    assert wave[:, bone("Hand.R"), 2].max() > 1.5
    assert len(runs(squat[:, bone("Hips"), 2] < 0.7)) == 4


def test_the_figure_is_a_biped_whose_bones_point_along_y():
    anatomy = find_anatomy(demo_take().motion)
    assert anatomy.legs == (figure.LEGS["L"], figure.LEGS["R"])
    assert anatomy.roles()["left_hand"] == "Hand.L"
    assert abs(anatomy.floor) < 0.01
    assert np.allclose(
        anatomy.facing(forward(Motion.at_rest(figure.SKELETON))), (0, -1, 0), 0, 0.01
    )
    assert not figure.SKELETON.tips[:, [0, 2]].any()


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_each_behaviour_has_planted_feet_and_sound_knees(behaviour):
    check_feet_and_knees([behaviour], seed=0)


@settings(max_examples=5)
@given(st.lists(st.sampled_from(list(BEHAVIOURS)), min_size=2, max_size=3), st.integers(0, 999))
def test_any_script_has_planted_feet_and_sound_knees(script, seed):
    check_feet_and_knees(script, seed)


def check_feet_and_knees(script, seed):
    motion = perform(script, rate=120, seed=seed)
    poses = forward(motion)
    # A foot is down for over half of a walk, and for less of a run.
    least_down = 0.3 if RUNS.intersection(script) else 0.5
    for side, leg in figure.LEGS.items():
        points = sole(motion, side)
        assert points[..., 2].min() > -1e-4
        down = np.abs(points[..., 2]) < 1e-9
        assert down.any(axis=1).mean() > least_down
        assert length(np.diff(points, axis=0))[down[1:] & down[:-1]].max() < 1e-6

        thigh, shin, _ = unit(np.diff(leg.points(poses), axis=1)).swapaxes(0, 1)
        knee = np.degrees(np.arccos(dot(thigh, shin)))
        assert dot(np.cross(thigh, shin), poses.axes[:, leg.upper, :, 0]).min() > np.sin(0.08)
        assert np.abs(np.diff(knee, 2)).max() < 1.5
    assert length(np.diff(poses.tails(), 2, axis=0)).max() * 120**2 < 150


def test_a_step_rolls_from_heel_to_toe():
    heel, ball, _ = (sole(perform(["walk"]), "L")[..., 2] < 1e-6).T
    assert len(runs(heel)) == len(runs(ball)) == 7
    assert (runs(heel)[1:-1] < runs(ball)[1:-1]).all()


def test_arms_and_chest_swing_against_the_legs():
    heads = forward(perform(["walk"]).cut(120, 330)).heads
    foot, hip, hand, shoulder = (
        heads[:, bone(f"{name}.L"), 1] - heads[:, bone(f"{name}.R"), 1]
        for name in ("Foot", "Thigh", "Hand", "UpperArm")
    )
    assert (np.corrcoef([foot, hip, hand, shoulder])[0] * (1, 1, -1, -1)).min() > 0.8


def test_jumps_are_ballistic():
    motion = perform(["jump"])
    flying = sole(motion, "L")[1:-1, :, 2].min(axis=1) > 0.08
    falling = np.diff(forward(motion).heads[:, bone("Hips"), 2], 2)[flying] * 60**2
    assert len(falling) > 40
    assert np.allclose(falling, -9.81, atol=0.01)


@pytest.mark.parametrize("step", [2, 5])
def test_the_clean_motion_is_the_same_at_any_rate(step):
    fine, coarse = demo_take(rate=120), demo_take(rate=120 / step)
    assert fine.cuts == coarse.cuts
    assert np.allclose(fine.clean.rotations[::step], coarse.clean.rotations, atol=1e-9)
    assert np.allclose(fine.clean.translations[::step], coarse.clean.translations, atol=1e-9)


def test_noise_is_seeded_differs_by_joint_and_has_a_few_pops():
    demo = demo_take(seed=3)
    # Not to the last bit: numpy 1.26 rounds complex products by where they lie in memory.
    assert np.abs(demo.motion.rotations - demo_take(seed=3).motion.rotations).max() < 1e-12
    assert demo.cuts != demo_take(seed=4).cuts
    errors = np.degrees(rotations.angle_between(demo.motion.rotations, demo.clean.rotations))
    usual = np.median(errors[:, 1:], axis=0)
    assert usual.max() > 2 * usual.min() > 0.5
    assert len(runs(errors.max(axis=1) > 8)) == 6
    assert np.abs(demo_take(seed=3, noise=0).motion.rotations - demo.clean.rotations).max() < 1e-12


def test_an_unknown_behaviour_is_refused():
    with pytest.raises(ValueError, match="squat"):
        perform(["fly"])
