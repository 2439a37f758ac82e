import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import is_loop
from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.demo.take import demo_take
from smooth_and_segment.algorithms.feet.contacts import find_contacts, foot_points
from smooth_and_segment.algorithms.feet.floor import Floor
from smooth_and_segment.algorithms.feet.footskate import measure_footskate
from smooth_and_segment.algorithms.feet.grounding import ground
from smooth_and_segment.algorithms.feet.lock import lock_feet
from smooth_and_segment.algorithms.feet.settings import GroundSettings, Travel
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.numerics.arrays import length
from support import terrain
from support.captures import capture, capture_path
from support.terrain import BODY, WALK, X, Y, Z, apart, joints, performed, shifted, tilted

SOUND = {
    "walk": lambda: WALK,
    "run": lambda: performed("run"),
    "jump": lambda: performed("jump", "squat"),
    "stairs": lambda: terrain.climbing(terrain.stairs),
    "shallow stairs": lambda: terrain.climbing(terrain.shallow_stairs),
    "slope": lambda: terrain.climbing(lambda distance: 0.14 * distance),
    "ramp": lambda: terrain.climbing(lambda distance: 0.12 * np.clip(distance - 1.5, 0, 2)),
    "chair": lambda: terrain.posed(terrain.SITTING),
    "all fours": lambda: terrain.posed(terrain.ON_ALL_FOURS),
    "lying": terrain.lying_down,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_take_is_given_back_as_it_is(name):
    motion = SOUND[name]()
    grounded = ground(motion, BODY)
    assert grounded.motion is motion
    assert not grounded.moved.any()
    assert not grounded.misses
    assert apart(lock_feet(motion, BODY), motion).max() < 0.01


@pytest.mark.parametrize("name", SOUND)
@pytest.mark.parametrize("height", [-0.8, 0.12])
def test_a_take_off_the_floor_is_only_lifted_or_lowered(name, height):
    motion = SOUND[name]()
    grounded = ground(shifted(motion, height * Z), BODY)
    assert grounded.offset == pytest.approx(height, abs=0.02)
    assert np.ptp(joints(grounded.motion) - joints(motion), axis=(0, 1)).max() < 1e-6


@pytest.mark.parametrize("name", ["walk", "jump", "stairs", "chair", "all fours", "lying"])
def test_a_wandering_path_is_steadied_and_nothing_is_flattened(name):
    motion = SOUND[name]()
    spoilt = terrain.wandering(motion, (0.02, 0.1, 0.04))
    grounded = ground(spoilt, BODY)
    assert grounded.travel is Travel.STEADIED
    assert apart(grounded.motion, motion).mean() < 0.6 * apart(spoilt, motion).mean()
    assert np.abs(joints(grounded.motion) - joints(motion))[..., 2].max() < 0.07


@pytest.mark.parametrize(("degrees", "axis"), [(6, X), (-4, Y)])
def test_a_tilted_capture_is_set_upright(degrees, axis):
    motion = performed("walk left", "wave")
    grounded = ground(tilted(motion, degrees, axis), BODY)
    assert np.degrees(grounded.tilt) == pytest.approx(abs(degrees), abs=0.5)
    assert apart(grounded.motion, motion).max() < 0.02
    assert not ground(tilted(motion, degrees, axis), BODY, GroundSettings(level=False)).tilt


def test_a_real_slope_is_told_from_a_tilt_by_the_bodys_balance():
    uphill, leaning = ground(SOUND["slope"](), BODY), ground(tilted(WALK, -8), BODY)
    assert np.degrees([uphill.slope, uphill.tilt]) == pytest.approx([8, 0], abs=0.7)
    assert np.degrees([leaning.slope, leaning.tilt]) == pytest.approx([0, 8], abs=0.7)


def test_a_tilt_that_changes_while_the_body_stands_is_followed():
    motion = performed("wave", "squat")
    angles = np.radians(5) * np.sin(np.linspace(0, 4 * np.pi, len(motion)))
    spoilt = ground_plane.tipped(motion, BODY, rotations.about(X, angles), 0.9 * Z)
    spoilt = terrain.wandering(spoilt, (0.08, 0.08, 0.02))
    assert apart(ground(spoilt, BODY).motion, motion).mean() < 0.025


@pytest.mark.parametrize(
    ("factor", "travel"), [(0.0, Travel.FROM_STEPS), (0.7, Travel.SCALED), (1.3, Travel.SCALED)]
)
def test_the_steps_give_back_the_travel(factor, travel):
    path = joints(WALK)[:, 0] * (1, 1, 0)
    spoilt = shifted(WALK, (factor - 1) * (path - path[0]))
    grounded = ground(spoilt, BODY)
    assert grounded.travel is travel
    assert length(joints(grounded.motion) - joints(WALK)).max() < 0.03 * length(path[-1] - path[0])
    assert ground(spoilt, BODY, GroundSettings(travel=Travel.KEPT)).motion is spoilt


def test_hips_that_never_move_get_their_height_from_the_feet():
    motion = performed("squat")
    pinned = shifted(motion, -joints(motion)[:, 0])
    assert apart(ground(pinned, BODY).motion, motion).max() < 0.015


def test_feet_that_sink_with_the_knees_bend_are_mended_by_the_legs():
    """As from a depth camera, whose path is right."""
    motion = performed("squat")
    hips = joints(motion)[:, 0]
    spoilt = shifted(motion, 0.3 * (hips - hips[0]) * Z)
    grounded = ground(spoilt, BODY)
    assert grounded.laid_soles
    assert grounded.moved.max() < 0.01
    assert measure_footskate(spoilt, BODY).penetration.max() > 0.08
    assert grounded.footskate.penetration.max() < 0.015


def test_a_flight_stays_ballistic():
    motion = performed("jump", rate=60.0)
    result = ground(terrain.wandering(motion, (0.02, 0.1, 0.04), 0.7), BODY).motion
    flying = foot_points(forward(motion), BODY)[1:-1, :, 2].min(axis=1) > 0.08
    true, found = (
        np.diff(centre_of_mass(forward(m), BODY), 2, axis=0)[flying] * 60**2
        for m in (motion, result)
    )
    assert flying.sum() > 10
    assert found[:, 2].mean() == pytest.approx(true[:, 2].mean(), abs=0.1)
    assert length(found[:, :2].mean(axis=0)) < 0.5


@pytest.mark.parametrize(
    ("turn", "shift"), [(0.0, (0.08, 0, 0)), (0.0, (1, -2, 0.3)), (np.pi / 2, (2, 2, 0))]
)
def test_a_teleport_is_closed(turn, shift):
    later = ground_plane.carried(WALK.cut(90), BODY, np.array(shift, float), turn)
    spoilt = concatenate([WALK.cut(0, 90), later])
    grounded = ground(spoilt, BODY)
    assert grounded.jumps == (3.0,)
    assert length(joints(grounded.motion) - joints(WALK)).max() < 0.04
    assert not ground(spoilt, BODY, GroundSettings(close_jumps=False)).jumps


def test_a_calibration_pose_is_no_performance():
    pose, away = Motion.at_rest(WALK.skeleton, WALK.rate), shifted(WALK, (2, 0, 0.4))
    grounded = ground(concatenate([pose, away]), BODY)
    assert not grounded.jumps
    assert np.allclose(joints(grounded.motion)[0], joints(pose)[0])
    assert np.allclose(joints(grounded.motion)[1:], joints(WALK) + 2 * X, atol=0.005)


def test_a_loop_stays_a_loop():
    loop = make_loop(WALK.cut(45, 130), BODY, None).motion
    result = ground(shifted(loop, 0.3 * Z), BODY).motion
    assert is_loop(result, BODY)
    assert apart(result, loop).max() < 0.01


def test_the_floor_may_be_given_as_a_height():
    assert apart(ground(WALK, BODY, floor=Floor(1.5)).motion, shifted(WALK, 1.5 * Z)).max() < 0.005


def test_stairs_are_put_on_their_mesh_as_they_are():
    motion, mesh = SOUND["stairs"](), terrain.mesh_of(terrain.stairs, 0.01)
    grounded = ground(shifted(motion, -0.4 * Z), BODY, floor=Floor(triangles=mesh))
    assert np.median(apart(grounded.motion, motion)) < 0.01


def test_a_level_walk_follows_a_hilly_mesh():
    def hills(distance):
        return 1 + 0.12 * np.sin(distance)

    floor, skin = Floor(triangles=terrain.mesh_of(hills)), terrain.shoes()
    result = lock_feet(
        ground(WALK, BODY, floor=floor, skin=skin).motion, BODY, floor=floor, skin=skin
    )
    points = skin.points(forward(result)).reshape(len(WALK), 2, -1, 3)
    over = (points[..., 2] - hills(-points[..., 1])).min(axis=2)
    assert np.abs(over[find_contacts(WALK, BODY).stances(WALK)]).max() < 0.012
    assert over.min() > -0.012


def test_a_mesh_that_is_elsewhere_is_refused():
    with pytest.raises(UserError, match="mesh"):
        ground(WALK, BODY, floor=Floor(triangles=terrain.mesh_of(terrain.stairs) + 50 * X))


def test_the_nearest_storey_of_a_large_mesh_is_found():
    ramp = terrain.mesh_of(lambda distance: 0.2 * distance, 0.004)
    floor = Floor(triangles=np.vstack([ramp, ramp[:, ::-1] + 3 * Z]))
    points = np.random.default_rng(0).uniform((-4, -10, 0), (4, 0, 5), (500, 3))
    heights, normals = floor.under(points, Z)
    inside, lower = np.abs(points[:, 0]) < 3, -0.2 * points[:, 1]
    assert np.isnan(heights[~inside]).all()
    assert heights[inside] == pytest.approx((lower + 3 * (points[:, 2] > lower + 1.5))[inside])
    assert np.allclose(normals[inside], np.array([0, 0.2, 1]) / np.hypot(0.2, 1))


@pytest.mark.parametrize("skin", [None, terrain.shoes()], ids=["bare", "mesh"])
def test_feet_that_are_always_pitched_come_to_lie_flat(skin):
    motion = performed("walk", "wave")
    result = ground(terrain.pitched(motion, 25), BODY, skin=skin).motion
    assert np.abs(joints(result) - joints(motion))[..., 2].mean(axis=0).max() < 0.008


def test_a_mesh_stands_on_its_soles_and_never_goes_through_the_floor():
    skin, noisy = terrain.shoes(0.05), demo_take(rate=30.0, noise=0.3).motion.cut(0, 400)
    result = lock_feet(ground(noisy, BODY, skin=skin).motion, BODY, skin=skin)
    lowest = skin.points(forward(result))[..., 2].reshape(len(result), 2, -1).min(axis=2)
    assert np.abs(lowest[find_contacts(result, BODY).stances(result)]).mean() < 0.004
    assert lowest.min() > -0.006


def test_the_measure_is_in_metres_and_seconds():
    stand = Motion.at_rest(WALK.skeleton, 60.0, 121)
    skating = shifted(stand, np.linspace(0, 2, 121)[:, None] * (0.03, 0.04, 0) + 0.07 * Z)
    found = measure_footskate(skating, BODY, skin=terrain.shoes(0.02))
    assert found.planted.all()
    assert found.slide == pytest.approx(0.05)
    assert found.floating == pytest.approx(0.05)
    assert not found.penetration.any()
    assert measure_footskate(skating, BODY, floor=Floor(0.1)).penetration == pytest.approx(0.03)


def test_neither_a_stair_nor_a_jump_floats():
    for name in ("stairs", "jump", "slope"):
        assert measure_footskate(SOUND[name](), BODY).floating.max() < 0.03


def test_the_demo_that_is_adrift_is_mended():
    demo = demo_take(rate=30.0, noise=0.0, adrift=True)
    grounded = pickle.loads(pickle.dumps(ground(demo.motion, BODY)))
    assert apart(demo.motion, demo.clean).mean() > 0.2
    assert apart(grounded.motion, demo.clean).mean() < 0.04
    again = ground(grounded.motion, BODY)
    assert apart(again.motion, grounded.motion).mean() < 0.002


@settings(max_examples=4)
@given(st.floats(-3, 3), st.sampled_from([0.01, 1.0, 100.0]), st.floats(-50, 50))
def test_neither_heading_nor_units_nor_place_nor_signs_matter(heading, unit, away):
    spoilt = terrain.wandering(tilted(performed("walk left"), 5), (0.02, 0.1, 0.03))
    placement = np.eye(4)
    placement[:3, :3] = unit * rotations.to_matrix(rotations.about(Z, heading))
    placement[0, 3] = away * unit
    signs = np.where(np.arange(len(spoilt)) % 7 < 3, -1, 1)[:, None, None]
    skeleton = replace(spoilt.skeleton, placement=placement)
    other = replace(spoilt, skeleton=skeleton, rotations=signs * spoilt.rotations)
    result = ground(other, find_anatomy(other)).motion
    expected = ground(spoilt, find_anatomy(spoilt)).motion
    assert apart(replace(result, skeleton=spoilt.skeleton), expected).max() < 0.003


@pytest.mark.parametrize("rate", [12.0, 24.0, 120.0])
def test_the_rate_does_not_matter(rate):
    motion = performed("walk left", "wave", rate=rate)
    seconds = np.arange(len(motion))[:, None] / rate
    spoilt = shifted(tilted(motion, 5), np.sin(seconds * (1.3, 2.1, 0.9)) * (0.03, 0.12, 0.05))
    assert apart(ground(spoilt, BODY).motion, motion).mean() < 0.035


@pytest.mark.parametrize("frames", [1, 2, 3, 5, 40])
def test_a_still_pose_is_put_on_the_floor(frames):
    still = Motion.at_rest(WALK.skeleton, 30.0, frames)
    assert apart(ground(shifted(still, 0.5 * Z), BODY).motion, still).max() < 0.005


def test_a_rig_without_legs_is_told_so():
    with pytest.raises(UserError, match="legs"):
        ground(WALK, replace(BODY, legs=()))


def test_a_dog_is_only_moved_as_a_whole():
    dog = capture("exporters/dog.bvh")
    anatomy = find_anatomy(dog)
    result = ground(ground_plane.carried(dog, anatomy, 0.5 * Z), anatomy).motion
    gaps = (forward(result).heads - forward(dog).heads)[:, dog.skeleton.subtree(anatomy.hips)]
    assert np.ptp(gaps, axis=(0, 1)).max() < 1e-6
    assert np.abs(gaps).max() < 0.05


def test_a_freeze_that_catches_up_is_no_teleport():
    samples = np.arange(len(performed("wave")))
    riding = shifted(performed("wave"), samples[:, None] / terrain.RATE * 2 * Y)
    samples[60:62] = 59
    assert not ground(riding.map(lambda values: values[samples]), BODY).jumps


def test_feet_that_glide_keep_their_path():
    standing = performed("wave")
    riding = shifted(standing, np.arange(len(standing))[:, None] / standing.rate * 2 * Y)
    assert ground(riding, BODY).travel is Travel.KEPT
    assert apart(lock_feet(riding, BODY), riding).max() < 0.005


@pytest.mark.parametrize(("name", "left"), [("video_squat", 0.25), ("kinect_m01_s04_e02", 0.8)])
def test_a_real_cheap_capture_comes_nearer_to_its_optical_truth(name, left):
    raw, truth = capture(f"pairs/{name}.bvh"), np.load(capture_path(f"pairs/{name}.truth.npz"))
    anatomy, bones = find_anatomy(raw), [raw.skeleton.names.index(n) for n in truth["names"]]

    def error(motion):
        ours, theirs = forward(motion).heads[:, bones], truth["points"]
        a, b = (each.reshape(-1, 3) - each.mean(axis=(0, 1)) for each in (ours, theirs))
        left, _, right = np.linalg.svd(a.T @ b)
        gaps = ours @ left @ right - theirs
        return length(gaps - gaps.mean(axis=0)).mean()

    assert error(lock_feet(ground(raw, anatomy).motion, anatomy)) < left * error(raw)


def test_a_side_lunge_is_no_tilt():
    lunge = capture("pairs/kinect_m04_s02_e03.bvh")
    assert not ground(lunge, find_anatomy(lunge)).tilt
