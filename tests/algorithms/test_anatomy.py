"""Roles, sides, up and size on other people's skeletons."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.roles import Part
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.bvh import model, reading, standing
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from support.captures import capture
from support.vendors import VENDORS, sample

WALK = perform(["walk"], 30.0)
ROLES = find_anatomy(WALK).roles()


def stood(bvh):
    motion = model.to_motion(bvh)
    space = standing.guess_space(motion)
    return standing.stand(motion, space), space


def part_of(motion, names):
    """Only those bones, which hang together."""
    skeleton = motion.skeleton
    kept = [0, *map(skeleton.names.index, names)]
    parents = [kept.index(p) - 1 if p in kept else -1 for p in np.take(skeleton.parents, kept[1:])]
    arrays = (skeleton.rest_offsets, skeleton.tips, skeleton.rest_rotations)
    smaller = Skeleton.from_bones(names, parents, *(values[kept[1:]] for values in arrays))
    return replace(motion.map(lambda values: values[:, kept]), skeleton=smaller)


@pytest.mark.parametrize("script", ["walk", "wave", "squat"])
@pytest.mark.parametrize("scrambled", [False, True])
@pytest.mark.parametrize("vendor", VENDORS)
def test_a_vendors_file_stands_at_life_size_with_its_roles(tmp_path, vendor, scrambled, script):
    given = sample(vendor, scrambled, script)
    motion, space = stood(reading.read(given.save(tmp_path / "take.bvh")))
    anatomy = find_anatomy(motion)
    found = anatomy.roles()
    assert {role: found.get(role) for role in given.roles} == given.roles
    assert (space.unit, motion.rate) == (VENDORS[vendor].unit, VENDORS[vendor].rate)
    assert anatomy.is_biped and anatomy.up.tolist() == [0, 0, 1]
    assert 0.8 < anatomy.size < 1.4
    expected = np.stack([given.heads[name] for name in motion.skeleton.names[1:]], axis=1)
    assert np.abs(forward(motion).heads[:, 1:] - expected).max() < 1e-4


@pytest.mark.parametrize(
    ("name", "thigh", "forearm"),
    [
        ("locomotion/16_35.bvh", "LeftUpLeg", "RightForeArm"),
        ("actions/143_25.bvh", "lThigh", "rForeArm"),
        ("exporters/dog.bvh", "b_LeftLegUpper", "b_RightForeArm"),
        ("exporters/figure_eight.bvh", "LeftUpLeg", "RightForeArm"),
        ("exporters/from_video.bvh", "LeftUpLeg", "RightForeArm"),
        ("exporters/markerless_idle.bvh", "thigh.L", "forearm.R"),
        ("exporters/xsens_walk.bvh", "LeftHip", "RightElbow"),
    ],
)
def test_real_captures_need_no_names(name, thigh, forearm):
    motion = capture(name)
    named = find_anatomy(motion)
    assert (named.roles()["left_thigh"], named.roles()["right_forearm"]) == (thigh, forearm)
    assert named.is_biped == ("dog" not in name)
    numbers = ("", *map(str, range(1, len(motion.skeleton))))
    numbered = find_anatomy(replace(motion, skeleton=replace(motion.skeleton, names=numbers)))
    assert (numbered.hips, numbered.arms) == (named.hips, named.arms)
    assert [astuple(leg)[:3] for leg in numbered.legs] == [astuple(leg)[:3] for leg in named.legs]


@pytest.mark.parametrize("up", [*np.eye(3), *-np.eye(3)])
def test_up_is_found_along_any_axis_at_any_scale(up):
    placement = np.eye(4)
    placement[:3, :3] = 100 * rotations.to_matrix(rotations.between(np.eye(3)[2], up))
    anatomy = find_anatomy(replace(WALK, skeleton=replace(WALK.skeleton, placement=placement)))
    assert anatomy.up.tolist() == up.tolist() and anatomy.roles() == ROLES
    assert anatomy.size == pytest.approx(100 * find_anatomy(WALK).size)
    assert abs(anatomy.floor) < 1


def test_the_motion_outvotes_swapped_names():
    names = [name.translate(str.maketrans("LR", "RL")) for name in WALK.skeleton.names]
    anatomy = find_anatomy(replace(WALK, skeleton=replace(WALK.skeleton, names=tuple(names))))
    assert anatomy.legs == find_anatomy(WALK).legs


def test_a_foot_that_an_importer_made_as_long_as_the_shin_is_still_a_foot():
    motion = part_of(WALK, [name for name in WALK.skeleton.names[1:] if "Toe" not in name])
    skeleton = motion.skeleton
    for side in "LR":
        foot = skeleton.names.index(f"Foot.{side}")
        skeleton.tips[foot] = skeleton.tips[foot - 1]
    anatomy = find_anatomy(motion)
    assert anatomy.roles() == {role: name for role, name in ROLES.items() if "toe" not in role}
    assert abs(anatomy.floor) < 0.03


@pytest.mark.parametrize("names", [["UpperArm.L", "Forearm.L", "Hand.L"], ["Hips"]])
@pytest.mark.parametrize("moves", [True, False])
def test_an_arm_alone_and_one_bone_have_a_size_and_no_limbs(names, moves):
    motion = part_of(WALK, names)
    anatomy = find_anatomy(motion if moves else Motion.at_rest(motion.skeleton, 30.0, 2))
    assert anatomy.roles() == {"hips": names[0]} and not anatomy.is_biped
    assert anatomy.size == pytest.approx(0.545 if len(names) > 1 else 0.1, abs=0.01)
    assert set(anatomy.parts()) == {Part.TORSO}


@pytest.mark.parametrize("scrambled", [False, True])
@pytest.mark.parametrize("half", ["legs", "arms"])
def test_half_a_body_has_its_own_limbs_only(half, scrambled):
    is_leg = [name.startswith(("Thigh", "Shin", "Foot", "Toe")) for name in WALK.skeleton.names]
    names = [
        n for n, leg in zip(WALK.skeleton.names, is_leg, strict=True) if leg == (half == "legs")
    ]
    motion = part_of(WALK, ["Hips", *names] if half == "legs" else names[1:])
    true = motion.skeleton.names
    if scrambled:
        numbered = ("", *map(str, range(1, len(true))))
        motion = replace(motion, skeleton=replace(motion.skeleton, names=numbered))
    anatomy = find_anatomy(motion)
    tops = [true[limb.upper] for limb in anatomy.legs + anatomy.arms]
    assert tops == (["Thigh.L", "Thigh.R"] if half == "legs" else ["UpperArm.L", "UpperArm.R"])
    assert getattr(anatomy, half)


def test_corrected_roles_overrule_what_is_found():
    swap = str.maketrans("LR", "RL")
    chosen = {
        r: name.translate(swap) for r, name in ROLES.items() if r.startswith(("left", "right"))
    }
    chosen |= {"head": "Neck", "chest": "Ribs"}
    anatomy, poses = find_anatomy(WALK, chosen), forward(WALK)
    assert anatomy.roles() == ROLES | chosen
    assert np.allclose(anatomy.facing(poses), -find_anatomy(WALK).facing(poses), atol=1e-6)
    assert find_anatomy(WALK, {"head": "a bone that has been renamed"}).roles() == ROLES


def test_naming_a_thigh_of_the_other_side_swaps_the_sides():
    found = find_anatomy(WALK, {"left_thigh": "Thigh.R"}).roles()
    assert (found["left_foot"], found["right_foot"]) == ("Foot.R", "Foot.L")
    assert (found["left_hand"], found["right_hand"]) == ("Hand.R", "Hand.L")


def test_roles_that_form_no_limb_are_refused():
    with pytest.raises(UserError, match="do not form a left leg"):
        find_anatomy(WALK, {"left_shin": "Head"})
