"""Roles on generated bodies, and what is said where they are in doubt."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.names import EXTRA, Meaning, meanings
from smooth_and_segment.algorithms.body.roles import Part
from smooth_and_segment.algorithms.body.stance import trunk_direction
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.retargeting.body import Body
from smooth_and_segment.algorithms.retargeting.bone_map import automatic_map
from smooth_and_segment.algorithms.retargeting.retarget import Kept, retarget
from support.bodies import Recipe, generate
from support.conventions import CONVENTIONS
from support.production import TREES, production_rig

PLAIN = Recipe(0, 0.0, "A", "", "true", "whole", frozenset({"toes", "collars"}))
EXTRAS = ["hair", "skirt", "tail", "scarf", "wings", "ik", "prop"]
seeds = st.integers(0, 1999)
quickly = settings(max_examples=25, deadline=None, derandomize=True)


def having(*features, **changes):
    return generate(replace(PLAIN, features=PLAIN.features | set(features), **changes))


def anatomy_of(body, roles=None):
    return find_anatomy(body.motion, roles, skinned=body.skinned)


def test_generated_bodies_get_their_roles_and_none_is_wrong_without_a_warning():
    found = [(body, anatomy_of(body)) for body in map(generate, range(200, 320))]
    wrong = [anatomy for body, anatomy in found if anatomy.roles() != body.roles]
    assert len(wrong) <= 1 and all(anatomy.warnings() for anatomy in wrong)
    assert sum(bool(anatomy.doubts()) for _, anatomy in found) < 0.15 * len(found)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_known_convention_decides_what_the_shape_leaves_open(convention):
    features = frozenset({"twist in line", "scarf", "hair", "collars", "toes", "uneven"})
    body = generate(Recipe(718, 0.8, "down", convention, "copied", "none", features))
    anatomy = anatomy_of(body)
    assert anatomy.roles() == body.roles and not anatomy.warnings()


@pytest.mark.parametrize(
    ("name", "word", "side"),
    [
        ("mixamorig7:LeftUpLeg", "thigh", 1),
        ("Bip01 R Calf", "shin", -1),
        ("lShldrBend", "upper_arm", 1),
        ("rfemur", "thigh", -1),
        ("ElbowRight", "forearm", -1),
        ("足首.L", "ankle", 1),
        ("CC_Base_NeckTwist01", "neck", 0),
        ("Armature", "", 0),
        ("hip", "hips", 0),
        ("右足ＩＫ", EXTRA, -1),
        ("ik_foot_l", EXTRA, 1),
        ("LeftHandIndex1", EXTRA, 1),
        ("HeadTop_End", EXTRA, 0),
    ],
)
def test_what_a_name_says(name, word, side):
    assert meanings((name,)) == (Meaning(word, side),)


def test_names_that_the_structure_contradicts_do_not_decide():
    body = having("hair", names="mixamo")
    names = body.motion.skeleton.names
    shifted = ("", *names[4:], *names[1:4])
    anatomy = find_anatomy(
        replace(body.motion, skeleton=replace(body.motion.skeleton, names=shifted))
    )
    assert (anatomy.legs, anatomy.arms) == (anatomy_of(body).legs, anatomy_of(body).arms)


@pytest.mark.parametrize("take", ["none", "whole"])
@pytest.mark.parametrize("extra", [*EXTRAS, "far"])
def test_extra_chains_and_a_far_root_change_no_role_and_no_measure(extra, take):
    bare, dressed = having("root", take=take), having("root", "swinging", extra, take=take)
    before, after = anatomy_of(bare), anatomy_of(dressed)
    assert after.roles() == dressed.roles and after.is_biped
    assert after.size == pytest.approx(before.size, rel=0.1 if extra == "prop" else 1e-6)


@quickly
@given(seeds, st.sampled_from([0.01, 40.0]), st.integers(0, 2))
def test_scale_axes_and_quaternion_signs_change_nothing(seed, scale, axis):
    body = generate(seed)
    placement = np.eye(4)
    placement[:3, :3] = scale * rotations.to_matrix(rotations.about(np.eye(3)[axis], np.pi / 2))
    skeleton = replace(body.motion.skeleton, placement=placement)
    turned = replace(
        body, motion=replace(body.motion, skeleton=skeleton, rotations=-body.motion.rotations)
    )
    before, after = anatomy_of(body), anatomy_of(turned)
    assert after.roles() == before.roles()
    assert after.confidence == pytest.approx(before.confidence, abs=0.01)


def test_the_skin_tells_the_limbs_from_copies_of_them():
    body = having(take="none")
    skeleton, arms = body.motion.skeleton, anatomy_of(body).arms
    copied = [bone for arm in arms for bone in (arm.upper, arm.lower, arm.end)]
    order = [*range(len(skeleton)), *copied]
    places = {bone: len(skeleton) + number for number, bone in enumerate(copied)}
    doubled = replace(
        skeleton,
        names=(*skeleton.names, *(f"copy {number}" for number in range(6))),
        parents=(
            *skeleton.parents,
            *(places.get(skeleton.parents[b], skeleton.parents[b]) for b in copied),
        ),
        **{
            key: getattr(skeleton, key)[order] for key in ("rest_rotations", "rest_offsets", "tips")
        },
    )
    motion = replace(body.motion.map(lambda values: values[:, order]), skeleton=doubled)
    unsure = find_anatomy(motion)
    assert unsure.doubts() == [Part.LEFT_ARM, Part.RIGHT_ARM]
    assert f'left arm "{unsure.roles()["left_upper_arm"]}"' in unsure.warnings()[0]
    skinned = set(doubled.names[1:]) - {skeleton.names[bone] for bone in copied}
    sure = find_anatomy(motion, skinned=skinned)
    assert {arm.upper for arm in sure.arms} == {places[arm.upper] for arm in arms}
    assert not sure.doubts()
    assert not find_anatomy(motion, unsure.roles()).doubts()


def test_one_chosen_bone_brings_the_rest_of_its_limb():
    body = generate(258)  # whose scarf passes for its arms
    anatomy = anatomy_of(body, {"left_forearm": body.roles["left_forearm"]})
    assert anatomy.roles() == body.roles != anatomy_of(body).roles()


def test_a_straight_figure_without_feet_or_names_is_unsure_of_its_sides():
    body = generate(Recipe(3, 0.0, "T", "", "stubs", "none", frozenset({"collars"})))
    anatomy = anatomy_of(body)
    assert {Part.LEFT_LEG, Part.RIGHT_ARM} <= set(anatomy.doubts())
    assert not anatomy_of(body, {"left_thigh": body.roles["left_thigh"]}).doubts()


def test_a_person_who_stays_bent_over_is_a_biped():
    motion = having().motion.map(np.array)
    skeleton, anatomy = motion.skeleton, find_anatomy(motion)
    spine = skeleton.chain(anatomy.chest)[2]
    left = np.linalg.solve(
        forward(motion).axes[0, spine], np.cross(anatomy.up, anatomy.facing(forward(motion))[0])
    )
    motion.rotations[:, spine] = rotations.about(left / np.linalg.norm(left), np.radians(110))
    bent = find_anatomy(motion)
    assert bent.is_biped and bent.roles() == anatomy.roles()


def test_an_anatomy_can_be_sent_to_another_process():
    anatomy = anatomy_of(generate(258))
    assert pickle.loads(pickle.dumps(anatomy)).warnings() == anatomy.warnings() != ()


def retargeted(motion, target, kept):
    source, body = Body.performing(motion, find_anatomy(motion)), Body.resting(target.motion)
    return retarget(motion, source, body, automatic_map(source, body), kept)


@settings(quickly, max_examples=10)
@given(seeds, seeds)
def test_any_body_gives_its_limbs_directions_to_any_other(first, second):
    source = generate(replace(Recipe.drawn(first), take="short", names="vrm"))
    target = generate(replace(Recipe.drawn(second), take="none", names="unreal"))
    result = retargeted(source.motion, target, Kept(feet=False, touching_hands=False))
    ways = []
    for body, motion in ((source, source.motion), (target, result.motion)):
        roles = [
            f"{s}_{r}"
            for s in ("left", "right")
            for r in ("thigh", "shin", "foot", "upper_arm", "forearm", "hand")
        ]
        bones = [motion.skeleton.names.index(body.roles[role]) for role in roles]
        steps = np.diff(forward(motion).heads[:, bones].reshape(-1, 3, 3), axis=1)
        ways.append(steps / np.linalg.norm(steps, axis=-1, keepdims=True))
    assert np.abs(ways[0] - ways[1]).max() < np.radians(2) and not result.strays


def test_retarget_reports_limbs_that_end_up_far_off():
    target = having(take="none", rest="T")
    target.motion.scales[:, 0] = (4, 4, 1)
    strays = retargeted(having().motion, target, Kept()).strays
    assert Part.LEFT_ARM in [each.part for each in strays]
    assert min(each.angle for each in strays) > np.radians(30)


@pytest.mark.parametrize("name", TREES)
def test_a_production_rig_gets_its_roles_and_walks(name):
    rest, roles, skinned = production_rig(name)
    target = Body.resting(rest, skinned=skinned)
    assert target.anatomy.roles() == roles and not target.anatomy.warnings()
    walk = perform(["walk"], 30.0).cut(40, 80)
    source = Body.performing(walk, find_anatomy(walk))
    result = retarget(walk, source, target, automatic_map(source, target), Kept())
    assert result.motion.skeleton is rest.skeleton and not result.strays
    heads, rests = forward(result.motion).heads, forward(rest).heads
    for top, end in (("hips", "left_thigh"), ("chest", "right_upper_arm")):
        bones = [rest.skeleton.names.index(roles[role]) for role in (top, end)]
        apart = [np.linalg.norm(np.diff(h[:, bones], axis=1), axis=-1) for h in (heads, rests)]
        assert np.allclose(*apart, atol=0.02)
    assert np.ptp(heads[:, bones[1], 1]) > 1


def test_a_stoop_is_kept_where_the_rest_pose_is_no_pose():
    walk = perform(["walk"], 30.0).cut(40, 80).map(np.array)
    spine, skeleton = walk.skeleton.names.index("Spine"), walk.skeleton
    walk.rotations[:, spine] = rotations.about(np.array([1.0, 0, 0]), np.radians(35))
    rests = skeleton.rest_rotations.copy()
    walk.rotations[:, 2:] = rotations.multiply(rests[2:], walk.rotations[:, 2:])
    rests[2:] = rotations.IDENTITY
    walk = replace(walk, skeleton=replace(skeleton, rest_rotations=rests))
    leans = []
    for motion in (walk, retargeted(walk, having(take="none"), Kept()).motion):
        anatomy = find_anatomy(motion)
        leans.append(
            np.degrees(
                np.arccos(trunk_direction(forward(motion), anatomy.legs, anatomy.arms)[:, 2])
            )
        )
    assert leans[0].min() > 20 and np.abs(leans[0] - leans[1]).max() < 6
