"""Moving the travel, and the same world results wherever it lives."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.blending.measures import jolt
from smooth_and_segment.algorithms.blending.sequence import Clip, arrange
from smooth_and_segment.algorithms.blending.settings import Carried
from smooth_and_segment.algorithms.blending.travel import Carrier, move_travel
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import repeated
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import find_contacts
from smooth_and_segment.algorithms.feet.lock import lock_feet
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import OBJECT, Motion, Skeleton
from smooth_and_segment.algorithms.numerics.arrays import ease, length

PLAIN = perform(["walk left"], 30.0).cut(45, 135)
BONES = {Carrier.OBJECT: OBJECT, Carrier.ROOT: 1, Carrier.HIPS: 2}


def game_rig(motion):
    """With a root bone, in centimetres, and under an object that is tilted and scaled by 0.01."""
    old, tilt = motion.skeleton, rotations.about(np.array([1.0, 0, 0]), np.pi / 2)
    skeleton = Skeleton.from_bones(
        ["root", *(f"bone {index}" for index in range(1, len(old)))],
        old.parents,
        100 * old.rest_offsets,
        np.vstack([(0, 10, 0), 100 * old.tips[1:]]),
        np.vstack([rotations.inverse(tilt), old.rest_rotations[1:]]),
    )
    rig = replace(motion.map(lambda v: np.concatenate([v[:, :1], v], axis=1)), skeleton=skeleton)
    rig.rotations[:, OBJECT], rig.scales[:, OBJECT] = tilt, 0.01
    return replace(rig, translations=100 * rig.translations)


WALK = game_rig(PLAIN)
BODY = find_anatomy(WALK)


def body(motion):
    return forward(motion).tails()[:, 1 - len(PLAIN.skeleton) :]


def clip(motion):
    anatomy = find_anatomy(motion)
    return Clip(motion, anatomy, find_contacts(motion, anatomy), "clip")


@pytest.mark.parametrize(("first", "second"), list(product(Carrier, repeat=2)))
def test_world_poses_stay_the_same(first, second):
    moved = move_travel(move_travel(WALK, BODY, first), BODY, second)
    assert np.allclose(body(moved), body(PLAIN))
    assert ground_plane.carrier(moved, BODY) == BONES[second]


@pytest.mark.parametrize("to", [Carrier.ROOT, Carrier.OBJECT])
def test_the_path_is_smooth_level_and_turns_with_the_body(to):
    moved = move_travel(WALK, BODY, to)
    poses = forward(moved)
    path, hips = poses.heads[:, BONES[to]], poses.heads[:, BODY.hips]
    assert path[:, 2] == pytest.approx(0, abs=1e-9)
    assert length((hips - path)[:, :2]).max() < 0.1
    assert jolt(path[:, None], 30.0) < 0.6 * jolt(hips[:, None], 30.0)
    ahead = -poses.axes[:, 1, :, 1] * 100
    assert (ahead * BODY.facing(poses)).sum(axis=1).min() > 0.97


def test_a_loop_stays_one_with_only_the_carrier_moving_on():
    loop = make_loop(WALK, BODY, None).motion
    moved = move_travel(loop, BODY, Carrier.ROOT)
    assert np.allclose(body(repeated(moved, 2)), body(repeated(loop, 2)), atol=1e-4)
    assert np.allclose(moved.translations[0, 2:], moved.translations[-1, 2:])


def test_a_missing_root_bone_is_told():
    with pytest.raises(UserError, match="no bone above the hips"):
        move_travel(PLAIN, find_anatomy(PLAIN), Carrier.ROOT)


def test_a_bone_beside_the_hips_keeps_its_place():
    old = PLAIN.skeleton
    skeleton = Skeleton(
        (*old.names, "prop"),
        (*old.parents, OBJECT),
        *(
            np.vstack([values, values[1]])
            for values in (old.rest_rotations, old.rest_offsets, old.tips)
        ),
    )
    motion = Motion(skeleton, 30.0, 0.0, *(np.hstack([v, v[:, :1]]) for v in PLAIN.arrays()))
    moved = move_travel(motion, find_anatomy(motion), Carrier.OBJECT)
    assert np.allclose(forward(moved).tails()[:, 1:], forward(motion).tails()[:, 1:])


TOOLS = {
    "lock": lambda c: lock_feet(c.motion, c.anatomy, c.contacts),
    "loop": lambda c: repeated(make_loop(c.motion, c.anatomy, c.contacts).motion, 2),
    "loop in place": lambda c: make_loop(c.motion, c.anatomy, c.contacts, True).motion,
    "origin": lambda c: ground_plane.to_origin(c.motion, c.anatomy),
    "sequence": lambda c: arrange([c, c]).played(),
}


@pytest.mark.parametrize("to", Carrier)
@pytest.mark.parametrize("tool", TOOLS)
def test_tools_give_the_same_world_result_wherever_travel_lives(tool, to):
    result = TOOLS[tool](clip(move_travel(WALK, BODY, to)))
    assert length(body(result) - body(TOOLS[tool](clip(PLAIN)))).max() < 0.01


@pytest.mark.parametrize("tool", TOOLS)
def test_tools_work_in_a_world_of_centimetres_with_y_up(tool):
    placement = np.eye(4)
    placement[:3, :3] = 100 * np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    turned = replace(PLAIN, skeleton=replace(PLAIN.skeleton, placement=placement))
    anatomy = find_anatomy(turned, usual_up=np.array([0, 1.0, 0]))
    result = TOOLS[tool](Clip(turned, anatomy, find_contacts(turned, anatomy), "clip"))
    expected = body(TOOLS[tool](clip(PLAIN))) @ placement[:3, :3].T
    assert np.allclose(body(result), expected, atol=0.1)


@pytest.mark.parametrize(("first", "second"), list(product(Carrier, repeat=2)))
def test_clips_with_travel_on_different_bones_join(first, second):
    played = arrange([clip(move_travel(WALK, BODY, to)) for to in (first, second)]).played()
    assert length(body(played) - body(arrange([clip(PLAIN)] * 2).played())).max() < 0.01
    assert jolt(forward(played).heads, 30.0) < 1.25 * jolt(forward(PLAIN).heads, 30.0)


@pytest.mark.parametrize("axis", [0, 1], ids=["somersault", "cartwheel"])
@pytest.mark.parametrize("frames", [slice(None), slice(45), slice(20, None)])
def test_a_tumble_does_not_turn_the_heading(axis, frames):
    motion = Motion.at_rest(PLAIN.skeleton, 30.0, 60).map(np.array)
    tumble = rotations.about(np.eye(3)[axis], 2 * np.pi * ease(np.linspace(-0.3, 1.3, 60)))
    rest = PLAIN.skeleton.rest_rotations[1]
    motion.rotations[:, 1] = rotations.multiply(
        rotations.inverse(rest), rotations.multiply(tumble, rest)
    )
    headings = ground_plane.headings(forward(motion.map(lambda v: v[frames])), find_anatomy(PLAIN))
    assert np.allclose(np.degrees(headings), -90, atol=2)


def test_an_uneven_scale_is_refused_where_it_would_bend_the_poses():
    tall, wide = PLAIN.map(np.array), PLAIN.map(np.array)
    tall.scales[:, OBJECT], wide.scales[:, OBJECT] = (1, 1, 1.3), (1.3, 1, 1)
    assert np.allclose(body(move_travel(tall, find_anatomy(tall), Carrier.OBJECT)), body(tall))
    with pytest.raises(UserError, match="scaled unevenly"):
        move_travel(wide, find_anatomy(wide), Carrier.OBJECT)


@pytest.mark.parametrize("before", [False, True], ids=["root last", "root first"])
@pytest.mark.parametrize("script", ["walk left", "squat"])
def test_the_root_of_a_loop_goes_straight_and_steadily_or_stays(script, before):
    take = game_rig(perform([script], 30.0).cut(45, 150))
    take = move_travel(take, BODY, Carrier.ROOT) if before else take
    loop = make_loop(take, BODY, find_contacts(take, BODY), to_origin=True).motion
    loop = loop if before else move_travel(loop, BODY, Carrier.ROOT)
    path = forward(loop).heads[:, 1]
    assert np.allclose(path, np.linspace(0, 1, len(loop))[:, None] * path[-1], atol=1e-4)
    assert np.allclose(path[-1, ::2], 0, atol=1e-4) and (path[-1, 1] < -0.8) == (script != "squat")
    assert np.allclose(np.abs(loop.rotations[:, 1, 0]), 1)


@pytest.mark.parametrize("left_out", ["forward", "sideways", "turning"])
def test_what_the_root_does_not_carry_stays_on_the_hips_of_a_loop(left_out):
    loop = make_loop(WALK, BODY, None).motion
    moved = move_travel(loop, BODY, Carrier.ROOT, Carried(**{left_out: False}))
    assert np.allclose(body(repeated(moved, 2)), body(repeated(loop, 2)), atol=1e-4)
    assert (np.ptp(forward(moved).heads[:, 1], axis=0).max() > 0.5) == (left_out != "forward")


def test_the_root_climbs_with_the_ground_if_it_carries_height():
    rise = ease(np.linspace(-1, 2, len(WALK)))[:, None] * (0, 0, 0.6)
    climb = ground_plane.moved(WALK, [BODY.hips], BODY.up, 0.0, rise)
    moved = move_travel(climb, BODY, Carrier.ROOT, Carried(height=True), find_contacts(WALK, BODY))
    heights = forward(moved).heads[:, 1, 2]
    assert np.abs(heights - heights[0] - rise[:, 2]).max() < 0.1
    assert np.allclose(body(moved), body(climb))
