"""From points to a body, with no armature given."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.settings import Reading
from smooth_and_segment.algorithms.formats.tracks import PointTracks
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.solving import figure, posing
from smooth_and_segment.algorithms.solving.calibration import average_model
from smooth_and_segment.algorithms.solving.marker_sets import sites_by_name
from smooth_and_segment.algorithms.solving.performers import solve_tracks
from smooth_and_segment.algorithms.solving.subjects import by_subject
from smooth_and_segment.algorithms.solving.verdicts import lacking
from smooth_and_segment.benchmarks.marker_suit import (
    BONES,
    damaged,
    solved_joints,
    true_joints,
    unnamed,
)
from smooth_and_segment.workflows import readers
from support.arrays import ORDERS, saved, tracked
from support.points import apart, real, suit

SETS = {  # the left side and the middle
    "Plug-in Gait": "LFHD LBHD C7 T10 CLAV STRN LSHO LUPA LELB LFRM LWRA LWRB LFIN LASI LPSI "
    "LTHI LKNE LTIB LANK LHEE LTOE",
    "Shogun": "ARIEL LFHD C7 CLAV LFSH LBSH LUPA LELB LIEL LFRM LIWR LOWR LIHAND LOHAND LFWT "
    "LMWT LBWT LTHI LKNE LKNI LSHN LANK LHEL LMT5 LMT1 LTOE",
    "OptiTrack": "WaistLFront WaistLBack BackTop Chest BackLeft HeadTop HeadFront HeadSide "
    "LShoulderBack LShoulderTop LElbowOut LUArmHigh LHandOut LWristOut LWristIn LKneeOut LThigh "
    "LAnkleOut LShin LToeOut LToeIn LToeTip LHeel",
    "Qualisys": "HeadL HeadTop HeadFront LShoulderTop LShoulderBack LArm LElbowOut LWristIn "
    "LWristOut LHandOut Chest SpineTop BackL WaistLFront WaistLBack LThigh LKneeOut LShin "
    "LAnkleOut LHeelBack LForefootOut LToeTip LForefootIn",
    "OpenSim": "Sternum L.Acromium Top.Head L.ASIS V.Sacral L.Thigh.Upper L.Thigh.Front "
    "L.Knee.Lat L.Knee.Med L.Shank.Rear L.Ankle.Lat L.Ankle.Med L.Heel L.Midfoot.Sup L.Toe.Lat "
    "L.Toe.Tip L.Temple L.Bicep L.Elbow L.Wrist.Med L.Wrist.Lat",
    "OpenPose": "Nose Neck MidHip LShoulder LElbow LWrist LHip LKnee LAnkle LEye LEar LBigToe "
    "LSmallToe LHeel",
    "MediaPipe": "nose left_eye_inner mouth_left left_shoulder left_elbow left_wrist left_pinky "
    "left_thumb left_hip left_knee left_ankle left_heel left_foot_index",
}


@cache
def short():
    tracks, true = suit()
    return replace(tracks, positions=tracks.positions[::3], rate=10.0), true[::3]


@cache
def body(name=None):
    (performer,) = solve_tracks(real(name) if name else short()[0]).performers
    return performer


def joints(tracks, **options):
    return solved_joints(solve_tracks(tracks, **options).performers[0].motion)


@pytest.mark.parametrize("kind", SETS)
def test_the_common_sets_are_known(kind):
    names = SETS[kind].split()
    sites = sites_by_name(names)
    assert [name for name, site in zip(names, sites, strict=True) if not site] == []
    assert min(site.place[0] for site in sites) >= 0
    assert not lacking([*sites, *(site.mirrored() for site in sites)])
    # A tracker's knee is the joint, and a studio's is a marker beside it.
    knee = next(site for name, site in zip(names, sites, strict=True) if "kne" in name.lower())
    beside = apart(knee.place, figure.HEADS[figure.NAMES.index("Shin.L")])
    assert beside == pytest.approx(0 if kind in ("OpenPose", "MediaPipe") else 0.06)


@pytest.mark.parametrize(
    "forms", [("A:{}", "B:{}"), ("Ann_{}", "Bo 2_{}"), ("{}", "{}-1"), ("{}.001", "{}.002")]
)
def test_subjects_are_told_apart(forms):
    names = suit()[0].names
    found = by_subject([form.format(name) for name in names for form in forms])
    assert [list(each) for each in found.values()] == [[*range(0, 80, 2)], [*range(1, 80, 2)]]
    assert all(tuple(each.values()) == names for each in found.values())


def test_names_that_blender_has_numbered_stay_one_subjects():
    names = [name + ".001" * (number % 2) for number, name in enumerate(suit()[0].names)]
    assert list(by_subject(names)) == [""]


def test_a_time_out_of_view_is_named():
    tracks, true = short()
    places = tracks.positions.copy()
    places[20:30] = np.nan
    (found,) = solve_tracks(replace(tracks, positions=places)).performers
    assert "from 2.0 to 3.0 s" in found.warnings[0]
    assert apart(solved_joints(found.motion), true)[30:].mean() < 0.02


def test_the_jacobian_is_that_of_finite_differences():
    model, random = average_model(sites_by_name(suit()[0].names)), np.random.default_rng(0)
    poses = random.normal(0, 0.5, (3, len(figure.NAMES) + 1, 3))
    step = random.normal(0, 1e-6, (3, len(model.free)))
    stance = model.stance(poses)
    moved = model.stance(posing.stepped(model, poses, step)).markers - stance.markers
    expected = model.jacobian(poses, stance, np.ones(moved.shape[:2])) @ step[..., None]
    np.testing.assert_allclose(moved.ravel(), expected.ravel(), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        *(("cmu_85_02.c3d", 0.015), ("format/Qualisys.c3d", 0.015), ("lab.trc", 0.015)),
        *(("pose2sim.trc", 0.03), ("pose2sim_unfiltered.trc", 0.03)),
    ],
)
def test_real_markers_lie_where_the_body_carries_them(name, most):
    fits = body(name).report.fits
    assert len(fits) == len(real(name).names) and min(fit.seen for fit in fits) > 0.8
    assert np.mean([fit.residual for fit in fits]) < most


def test_no_limb_flips_in_a_breakdance():
    turns = body("cmu_85_02.c3d").motion.rotations[:, 2:]
    assert np.degrees(rotations.angle_between(turns[1:], turns[:-1])).max() < 15
    fits = body("cmu_85_02.c3d").report.fits  # one at the waist is 10 cm off for a moment
    assert max(fit.worst for fit in fits if fit.bone != "Hips") < 0.06
    assert max(fit.worst for fit in fits) < 0.11


def test_gaps_and_a_swap_hardly_move_the_joints():
    (found,) = solve_tracks(damaged(real("cmu_85_02.c3d"), 1)).performers
    off = apart(solved_joints(found.motion), solved_joints(body("cmu_85_02.c3d").motion))
    assert off.mean() < 0.004 and np.percentile(off, 95) < 0.01
    assert len(found.report.swaps) == 1 and "changed back" in found.warnings[0]


def test_a_breakdance_without_names():
    found = joints(unnamed(real("cmu_85_02.c3d")))
    assert apart(found, solved_joints(body("cmu_85_02.c3d").motion)).mean(axis=0).max() < 0.05


@settings(max_examples=3, deadline=None, derandomize=True)
@given(
    size=st.floats(0.6, 1.2),
    heading=st.floats(0, 6.3),
    up=st.sampled_from([(0, 0, 1), (0, 1, 0), (1, 0, 0)]),
    prefix=st.sampled_from(["", "Zoë:", "Actor 1_"]),
    order=st.permutations(range(40)),
)
def test_size_axes_prefix_and_order_do_not_matter(size, heading, up, prefix, order):
    tracks, z = short()[0].only(order), np.array([0.0, 0.0, 1.0])
    turn, shift = rotations.about(z, heading), np.array([100.0, -40.0, 0.0])
    places = size * rotations.rotate(turn, tracks.positions) + shift
    places = rotations.rotate(rotations.between(z, np.array(up, float)), places)
    found = joints(PointTracks(tuple(prefix + name for name in tracks.names), places, tracks.rate))
    expected = size * rotations.rotate(turn, solved_joints(body().motion)) + shift
    assert apart(found, expected).mean() < 0.003


def test_a_wrong_unit_is_corrected_aloud():
    tracks, true = short()
    solved = solve_tracks(replace(tracks, positions=tracks.positions / 1000))
    assert "scaled by 1000" in solved.warnings[0]
    assert apart(solved_joints(solved.performers[0].motion), true).mean() < 0.02


@pytest.mark.parametrize("wrong", ["a pair", "both sides"])
def test_labels_that_are_wrong_throughout(wrong):
    tracks, true = short()
    other = {"LKNE": "RELB", "RELB": "LKNE"}
    if wrong == "both sides":
        other = {name: "LR"[name[0] == "L"] + name[1:] for name in tracks.names if name[0] in "LR"}
    names = tuple(other.get(name, name) for name in tracks.names)
    (found,) = solve_tracks(replace(tracks, names=names)).performers
    assert apart(solved_joints(found.motion), true).mean() < 0.02 and found.warnings


def test_the_users_groups_overrule_the_distances():
    tracks, true = short()
    bones = {fit.marker: fit.bone for fit in body().report.fits}
    hidden = unnamed(tracks)
    chosen = {new: bones[old] for old, new in zip(tracks.names, hidden.names, strict=True)}
    (found,) = solve_tracks(hidden, chosen=chosen).performers
    assert {fit.marker: fit.bone for fit in found.report.fits} == chosen
    assert apart(solved_joints(found.motion), true).mean() < 0.03


def test_unnamed_feet_stand_on_the_floor():
    tracks, true = short()
    ankles = [BONES.index("Foot.L"), BONES.index("Foot.R")]
    assert abs((joints(unnamed(tracks)) - true)[:, ankles, 2].mean()) < 0.015


@pytest.mark.parametrize("name", ["format/Eb015pi.c3d", "format/Optotrak.c3d"])
def test_real_points_that_are_no_whole_body(name):
    solved = solve_tracks(real(name))
    assert not solved.performers and "no whole body" in solved.warnings[-1]
    assert solved.loose.positions.shape[1] > 20


def test_a_rigid_cloud_is_no_body():
    places = np.random.default_rng(0).normal(0, 0.3, (30, 3)) + np.linspace(0, 1, 20)[:, None, None]
    solved = solve_tracks(unnamed(PointTracks(("",) * 30, places, 30.0)))
    assert not solved.performers and "not those of a person" in solved.warnings[0]


@pytest.mark.parametrize("layout", ORDERS)
def test_arrays_of_joints_solve_to_the_body_that_made_them(tmp_path, layout):
    points = tracked(layout, "squat")
    noisy = points + np.random.default_rng(0).normal(0, 0.005, points.shape)
    (found,) = readers.read(saved(tmp_path, noisy), Reading(rate=30.0)).performers
    true = true_joints(perform(("squat",), 30.0).cut(30, 90))
    assert apart(solved_joints(found.motion), true).mean() < 0.012
    turns = found.motion.rotations[:, 2:]
    assert np.degrees(rotations.angle_between(turns[1:], turns[:-1])).max() < 25
