"""Solving markers, judged by what Blender plays."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.workflows.solving.solve import REPORT
from support.characters import add_character, joints
from support.gaits import walk
from support.markers import add_empties
from support.measures import pop
from support.stage import add, current, ops, played, refusal, save_and_reopen

WALK = walk(60.0).cut(0, 150)
NAMES = WALK.skeleton.names[1:]
POSES = forward(WALK)
TRUE = POSES.heads[:, 1:]


def noisy(points, deviation=0.005):
    return points + np.random.default_rng(1).normal(0, deviation, points.shape)


def stage(paths, **options):
    bpy.context.scene.render.fps = 60
    bpy.context.view_layer.objects.active = armature = add_character()
    return armature, add_empties(paths, **options)


def errors(armature, names=NAMES):
    solved = joints(armature, played(armature, range(1, len(WALK) + 1)), *names)
    return np.linalg.norm(solved - TRUE[:, [NAMES.index(name) for name in names]], axis=-1)


def by_name(points):
    return dict(zip(NAMES, points.swapaxes(0, 1), strict=True))


def test_noise_is_halved_bones_keep_their_length_and_residuals_are_stored(tmp_path):
    armature, markers = stage(by_name(noisy(TRUE)))
    ops.solve_markers(collection=markers)
    assert errors(armature).mean() < 0.004
    poses = played(armature)
    assert np.ptp(np.linalg.norm(np.diff(poses[:, :, 0], axis=1), axis=-1)[:, :4], 0).max() < 1e-5
    assert pop(poses) < pop(noisy(TRUE)[:, :, None]) / 2
    report = REPORT.get(current(save_and_reopen(tmp_path)))
    assert {fit.marker for fit in report.fits} == set(NAMES) and not report.swaps
    assert all(0.005 < fit.residual < 0.011 for fit in report.fits)


@pytest.mark.parametrize("missing", ["no keys", "nan", "origin"])
def test_gaps_are_filled_and_a_swap_is_undone(missing):
    points, random = noisy(TRUE), np.random.default_rng(2)
    a, b = NAMES.index("Shin.L"), NAMES.index("Shin.R")
    points[60:90, [a, b]] = points[60:90, [b, a]]
    for marker, first in enumerate(random.integers(5, 130, len(NAMES))):
        points[first : first + 15, marker] = 0 if missing == "origin" else np.nan
    armature, markers = stage(by_name(points), keep_nan=missing == "nan")
    ops.solve_markers(collection=markers)
    assert errors(armature).mean() < 0.007 and errors(armature).max() < 0.06
    (swap,) = REPORT.get(current(armature)).swaps
    assert set(swap.markers) == {"Shin.L", "Shin.R"} and swap.start == pytest.approx(1, abs=0.26)


def test_a_video_trackers_names_need_no_set_up_and_its_legs_may_change_sides():
    tracked = {"hip": "Thigh", "knee": "Shin", "ankle": "Foot"}
    tracked |= {"shoulder": "UpperArm", "elbow": "Forearm", "wrist": "Hand"}
    bones = {
        f"{s}_{j}": f"{b}.{s[0].upper()}" for j, b in tracked.items() for s in ("left", "right")
    }
    points = noisy(TRUE[:, [NAMES.index(bone) for bone in bones.values()]])
    points[50:70, :6] = points[50:70, [1, 0, 3, 2, 5, 4]]
    armature, markers = stage(dict(zip(bones, points.swapaxes(0, 1), strict=True)))
    ops.solve_markers(collection=markers)
    assert errors(armature, list(bones.values())).mean() < 0.007


def test_markers_on_the_skin_are_attached_at_a_calibration_frame():
    bones = np.repeat(np.arange(1, len(NAMES) + 1), 2)
    offsets = np.tile([[0.025, 0, 0.01], [-0.01, 0, -0.025]], (len(NAMES), 1))
    offsets += WALK.skeleton.tips[bones] * np.tile([[0.4], [0.6]], (len(NAMES), 1))
    points = POSES.heads[:, bones] + np.einsum("fmij,mj->fmi", POSES.axes[:, bones], offsets)
    armature = add(WALK)
    markers = add_empties({f"M{n}": p for n, p in enumerate(noisy(points, 0.001).swapaxes(0, 1))})
    assert "press Attach" in refusal(ops.solve_markers, collection=markers)
    ops.attach_markers(collection=markers, frame=1)
    ops.solve_markers(collection=markers)
    assert current(armature).name == "Markers solved" and errors(armature).mean() < 0.005
    ops.detach_markers()
    assert "press Attach" in refusal(ops.solve_markers, collection=markers)


def test_what_is_missing_is_named():
    _, markers = stage({name: TRUE[:, NAMES.index(name)] for name in ("Hips", "Head")})
    assert "Too few markers" in refusal(ops.solve_markers, collection=markers)
    assert 'no collection "Other"' in refusal(ops.solve_markers, collection="Other")
    for each in list(bpy.data.collections[markers].objects):
        bpy.data.objects.remove(each)
    assert "no animated empties" in refusal(ops.solve_markers, collection=markers)
    centimetres = add_empties(by_name(100 * TRUE))
    assert "scale the armature by 100" in refusal(ops.solve_markers, collection=centimetres)


def test_openposes_names_need_no_set_up():
    tracked = {"Hip": "Thigh", "Knee": "Shin", "Ankle": "Foot"}
    tracked |= {"Shoulder": "UpperArm", "Elbow": "Forearm", "Wrist": "Hand"}
    bones = {side + joint: f"{bone}.{side}" for joint, bone in tracked.items() for side in "LR"}
    armature, markers = stage({name: TRUE[:, NAMES.index(bone)] for name, bone in bones.items()})
    ops.solve_markers(collection=markers)
    assert errors(armature, list(bones.values())).mean() < 0.005
