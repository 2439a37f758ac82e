"""From files of points, and from markers in the scene, to an armature that Blender plays."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.benchmarks.marker_suit import BONES, unnamed
from smooth_and_segment.operators.running import session
from smooth_and_segment.operators.solving import rows
from smooth_and_segment.scene import empties
from smooth_and_segment.workflows.solving.solve import REPORT
from support.captures import capture_path
from support.characters import joints
from support.markers import add_empties, add_marker_bones
from support.points import apart, real, save_c3d, save_trc, suit
from support.stage import add, current, ops, performance, played, refusal, save_and_reopen

pytestmark = pytest.mark.filterwarnings("ignore:No analog data")


def error(armature, true, first=1, step=1):
    frames = first + step * np.arange(0, len(true), 5)
    return apart(joints(armature, played(armature, frames), *BONES), true[::5]).mean()


def paths(tracks):
    return dict(zip(tracks.names, tracks.positions.swapaxes(0, 1), strict=True))


def bones_of(armature):
    return {fit.marker: fit.bone for fit in REPORT.get(current(armature)).fits}


@pytest.mark.parametrize(("kind", "unit"), [("c3d", 1.0), ("trc", 0.01)])
def test_a_file_becomes_an_armature_in_the_labs_place(tmp_path, kind, unit):
    tracks, true = suit()
    places = tracks.positions + np.array([3, -2, 0])
    places = places[..., [0, 2, 1]] * (1, 1, -1) if kind == "trc" else places
    save = save_trc if kind == "trc" else save_c3d
    path = save(tmp_path / f"a.{kind}", replace(tracks, positions=places))
    bpy.context.scene.unit_settings.scale_length = unit
    ops.import_capture(filepath=str(path))
    (armature,) = bpy.data.objects
    assert bpy.context.scene.render.fps == 30 and not session().warning
    assert "Solved 40 markers" in session().message
    assert unit * error(armature, (true + np.array([3, -2, 0])) / unit) < 0.02
    residuals = [unit * fit.residual for fit in REPORT.get(current(armature)).fits]
    assert 0.0005 < np.mean(residuals) < 0.008


def test_two_subjects_and_a_prop(tmp_path):
    tracks, true = suit()
    names = [f"{who}:{name}" for who in ("Ann", "Bo") for name in tracks.names]
    ball = np.linspace((5, 5, 1), (-5, 5, 2), len(true))[:, None]
    places = np.hstack([tracks.positions, 0.9 * tracks.positions + (2, 0, 0), ball])
    both = replace(tracks, names=(*names, "Ball"), positions=places)
    ops.import_capture(filepath=str(save_trc(tmp_path / "a.trc", both)))
    assert set(bpy.data.objects.keys()) == {"Ann", "Bo", "Ball"} and '"Ball"' in session().warning
    assert error(bpy.data.objects["Ann"], true) < 0.02
    assert error(bpy.data.objects["Bo"], 0.9 * true + (2, 0, 0)) < 0.02


def test_points_that_are_no_body_come_in_as_points(tmp_path):
    tracks = suit()[0]
    upper = tracks.only(np.flatnonzero(tracks.positions[0, :, 2] > 0.9))
    ops.import_capture(filepath=str(save_trc(tmp_path / "a.trc", upper)))
    assert sorted(bpy.data.objects.keys()) == sorted(upper.names)
    assert "none is on the left leg and the right leg" in session().warning
    assert "no whole body" in refusal(ops.points_to_skeleton)


def test_empties_keep_their_own_clock():
    tracks, true = suit()
    bpy.context.scene.render.fps = 24
    markers = add_empties(paths(tracks), frames=101 + 0.8 * np.arange(len(true)))
    assert "No markers are chosen" in refusal(ops.points_to_skeleton)
    ops.points_to_skeleton(collection=markers)
    assert error(bpy.context.object, true, 101, 0.8) < 0.02


@pytest.mark.parametrize("set_up", ["plain", "moved", "global", "animated"])
def test_bones_are_read_where_blender_shows_them(set_up):
    places = suit()[0].positions[:40, :5].copy()
    places[10:20, 2] = np.nan
    cloud = add_marker_bones(dict(zip(('a"b', *"cdef"), places.swapaxes(0, 1), strict=True)))
    if set_up != "plain":
        cloud.location, cloud.rotation_euler, cloud.scale = (1, 2, 3), (1, 0, 2), (2, 2, 2)
    cloud.data.bones["c"].use_local_location = set_up != "global"
    for frame in (0, 39) * (set_up == "animated"):
        cloud.location.x = frame
        cloud.keyframe_insert("location", frame=frame)
    shown = np.where(np.isnan(places), np.nan, played(cloud, range(40))[:, :, 0])
    found = empties.read_paths(empties.moving_markers(cloud), 1)
    np.testing.assert_allclose(found.positions, shown, atol=1e-4)


def test_markers_that_are_bones_make_a_skeleton():
    tracks, true = suit()
    bpy.context.scene.render.fps = 30
    cloud = add_marker_bones(paths(tracks))
    assert "are the markers" in refusal(ops.solve_markers, collection="Cloud")
    ops.points_to_skeleton()
    assert bpy.context.object != cloud and error(bpy.context.object, true, first=0) < 0.02


def test_markers_that_are_bones_drive_a_character():
    armature = add(performance("walk").cut(0, 40))
    true = played(armature)[:, :, 0]
    add_marker_bones(dict(zip(armature.pose.bones.keys(), true.swapaxes(0, 1), strict=True)))
    armature.animation_data_clear()
    bpy.context.view_layer.objects.active = armature
    ops.solve_markers(collection="Cloud")
    assert apart(played(armature, range(40))[:, :, 0], true).mean() < 0.003


def test_unknown_names_are_grouped_and_the_groups_can_be_corrected(tmp_path):
    tracks, true = suit()
    called = dict(zip(tracks.names, unnamed(tracks).names, strict=True))
    bpy.data.objects.new(taken := called["LTHI"], None).use_fake_user = True
    ops.import_capture(filepath=str(save_trc(tmp_path / "a.trc", unnamed(tracks))))
    assert "grouped by their distances" in session().warning
    assert error(bpy.context.object, true) < 0.04
    thigh = f"{taken}.001"
    assert bones_of(bpy.context.object)[thigh] == "Thigh.L"

    assert "no bone" in refusal(ops.group_markers, marker=thigh, bone="Tail")
    assert "no marker" in refusal(ops.group_markers, marker="Nobody", bone="Hips")
    ops.group_markers(marker=thigh, bone="None")
    bpy.data.objects[toe := called["LTOE"]].select_set(True)
    ops.group_markers(bone="Toe.L")
    first = save_and_reopen(tmp_path)
    assert rows.refresh(first)[toe].bone == "Toe.L" != bones_of(first)[toe]
    ops.points_to_skeleton()
    second = bpy.context.object
    assert first.hide_get() and first.animation_data.action and error(second, true) < 0.04
    assert bones_of(second)[toe] == "Toe.L" and thigh not in bones_of(second)


def test_blender_plays_a_body_that_carries_the_real_markers():
    ops.import_capture(filepath=str(capture_path("points/cmu_85_02.c3d")))
    armature, tracks, local = bpy.context.object, real("cmu_85_02.c3d"), []
    bones = [armature.pose.bones[bones_of(armature)[name]] for name in tracks.names]
    for frame in range(0, len(tracks.positions), 8):
        bpy.context.scene.frame_set(frame + 1)
        spaces = np.linalg.inv([armature.matrix_world @ bone.matrix for bone in bones])
        local.append(spaces @ np.c_[tracks.positions[frame], np.ones(len(bones))][..., None])
    local = np.array(local)[..., :3, 0]
    assert apart(local, local.mean(axis=0)).mean() < 0.008
    assert apart(local, 0).max() < 0.55  # and each is on a bone near it


@pytest.mark.parametrize("name", ["format/Qualisys.c3d", "pose2sim.trc"])
def test_real_points_go_through_the_main_job(name):
    ops.import_capture(filepath=str(capture_path(f"points/{name}")))
    armature = bpy.context.object
    ops.clean_up(auto=True)
    poses = played(armature)
    head, left, right = joints(armature, poses, "Head", "Foot.L", "Foot.R")[..., 2].T
    assert 1.3 < np.median(head) < 1.8 and 0.02 < np.minimum(left, right).min() < 0.14
