"""A walk given to bodies whose answer is known: the same, a scaled one, and one in another pose."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import world_rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.algorithms.retargeting.body import Body
from smooth_and_segment.algorithms.retargeting.bone_map import automatic_map
from smooth_and_segment.algorithms.retargeting.retarget import Kept, performed_like, retarget
from support.forms import apart, form, furthest, joint, varied
from support.gaits import joints, walk

SKELETON = walk().skeleton
ARM = ("UpperArm.L", "Forearm.L", "Hand.L")
LEG = ("Thigh.L", "Shin.L", "Foot.L")


def given_to(skeleton, motion=None, **kept):
    motion = motion or walk()
    source = Body.performing(motion, find_anatomy(motion))
    target = Body.resting(Motion.at_rest(skeleton))
    return retarget(motion, source, target, automatic_map(source, target), Kept(**kept))


def directions(motion, chain):
    spans = np.diff([joint(motion, name) for name in chain], axis=0)
    return spans / np.linalg.norm(spans, axis=-1, keepdims=True)


def with_longer_legs(factor):
    """Standing on the same floor."""
    offsets, tips, bone = SKELETON.rest_offsets.copy(), SKELETON.tips.copy(), SKELETON.names.index
    for side in "LR":
        offsets[[bone(f"Shin.{side}"), bone(f"Foot.{side}")]] *= factor
        tips[[bone(f"Thigh.{side}"), bone(f"Shin.{side}")]] *= factor
    longer = replace(SKELETON, rest_offsets=offsets, tips=tips)
    old, new = (joint(Motion.at_rest(each), "Foot.L")[0, 2] for each in (SKELETON, longer))
    offsets[bone("Hips"), 2] += old - new
    return longer


@pytest.mark.parametrize("scale", [1, 0.5, 1.5, 100])
def test_a_scaled_copy_plays_the_scaled_motion(scale):
    result = given_to(form(30, scale, 0).skeleton)
    assert result.scale == pytest.approx(scale) and not result.strays
    errors = np.linalg.norm(joints(result.motion) / scale - joints(walk()), axis=-1).max(axis=0)
    below_hip = np.array([name.startswith(("Shin", "Foot", "Toe")) for name in SKELETON.names[1:]])
    assert errors[~below_hip].max() < 0.001
    assert errors[below_hip].max() < 0.0015


def test_bones_are_paired_without_their_names():
    other = form(30, 2, 5)
    source = Body.performing(walk(), find_anatomy(walk()))
    pairs = automatic_map(source, Body.resting(Motion.at_rest(other.skeleton)))
    assert pairs == dict(zip(other.skeleton.names[1:], SKELETON.names[1:], strict=True))


@settings(max_examples=4)
@given(st.floats(0.5, 1.5), st.integers(0, 99))
def test_the_targets_rest_pose_and_bone_axes_do_not_show(lift, seed):
    """Its arms are raised by `lift` radians, and each bone has axes of its own."""
    turns = SKELETON.rest_rotations.copy()
    world = world_rotations(Motion.at_rest(SKELETON))[0]
    for side, sign in (("L", -1), ("R", 1)):
        bone = SKELETON.names.index(f"UpperArm.{side}")
        axis = rotations.rotate(rotations.inverse(world[bone]), np.array([0, sign, 0.0]))
        turns[bone] = rotations.multiply(turns[bone], rotations.about(axis, lift))
    axes = rotations.from_rotvec(np.random.default_rng(seed).normal(size=(len(SKELETON), 3)))
    axes[0] = rotations.IDENTITY
    undone = rotations.inverse(axes)[np.maximum(SKELETON.parents, 0)]
    other = replace(
        SKELETON,
        rest_rotations=rotations.multiply(undone, rotations.multiply(turns, axes)),
        rest_offsets=rotations.rotate(undone, SKELETON.rest_offsets),
        tips=rotations.rotate(rotations.inverse(axes), SKELETON.tips),
    )
    assert furthest(joints(Motion.at_rest(other)), joints(Motion.at_rest(SKELETON))) > 0.2
    assert furthest(joints(given_to(other).motion), joints(walk())) < 0.005


@pytest.mark.parametrize("factor", [0.7, 1.4])
def test_other_legs_stride_in_proportion_on_planted_feet(factor):
    result = given_to(with_longer_legs(factor)).motion
    old, new = (np.ptp(joint(each, "Hips")[:, 1]) for each in (walk(), result))
    assert new / old == pytest.approx(factor, rel=0.05)
    assert furthest(directions(result, ARM), directions(walk(), ARM)) < np.radians(1)
    theirs, ours = joint(walk(), "Toe.L"), joint(result, "Toe.L")
    still = np.linalg.norm(np.diff(theirs, axis=0), axis=1) < 1e-6
    assert still.sum() > 30 and furthest(ours[1:][still, :2], ours[:-1][still, :2]) < 1e-4
    assert np.abs(ours[1:][still, 2] - theirs[1:][still, 2]).max() < 0.005


def test_with_nothing_kept_each_limb_points_as_the_sources():
    result = given_to(with_longer_legs(1.4), feet=False, touching_hands=False).motion
    for chain in (ARM, LEG):
        assert furthest(directions(result, chain), directions(walk(), chain)) < 1e-3


def test_a_target_without_legs_is_refused():
    up = np.tile([0, 0, 0.3], (3, 1))
    with pytest.raises(UserError, match="No two legs were found on the target"):
        given_to(Skeleton.from_bones(["a", "b", "c"], [-1, 0, 1], up, up))


@varied
def test_the_result_is_the_same_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def there(motion, scale):
        return performed_like(motion, find_anatomy(motion), form(30, scale, 0), {}, silent)

    assert apart(there, rate, scale, seed) < 0.003
