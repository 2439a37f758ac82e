"""Hazards that lie in what the keys hold. Like test_hazards.py, it tries every line in TOOLS."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion import eulers, rotations
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.scene import keys, layout, playback, records
from support import variants
from support.captures import capture
from support.measures import pop
from support.stage import add, bone_index, current, distance, ops, performance, played
from support.tools import TOOLS

WALK = performance("walk").cut(45, 135)
X = np.array([1.0, 0, 0])


def tools_that_keep_the_poses(test):
    tools = [t for t in TOOLS if t.keeps_time and test.__name__ not in t.tested_apart]
    return pytest.mark.parametrize("tool", tools, ids=lambda tool: tool.operator)(test)


def with_turns(motion, **turns):
    """The named bones of the left side turn as given."""
    result = motion.rotations.copy()
    for name, quats in turns.items():
        result[:, motion.skeleton.names.index(f"{name}.L")] = quats
    return replace(motion, rotations=result)


def elbow(armature, frames):
    """How far the left elbow is bent, in degrees."""
    ends = played(armature, frames)[
        :, [bone_index(armature, n) for n in ("UpperArm.L", "Forearm.L")]
    ]
    upper, lower = (ends[:, :, 1] - ends[:, :, 0]).swapaxes(0, 1)
    across = np.linalg.norm(np.cross(upper, lower), axis=1)
    return np.degrees(np.arctan2(across, (upper * lower).sum(axis=1)))


@tools_that_keep_the_poses
def test_a_punch_keeps_its_speed_and_time_and_does_not_ring(tool):
    phase = np.clip((np.arange(len(WALK)) - 45) / (0.1 * WALK.rate), 0, 1)
    bend = 0.5 + 1.5 * np.cos(phase * np.pi / 2) ** 2
    armature, frames = add(with_turns(WALK, Forearm=rotations.about(X, bend))), range(38, 58)
    before = elbow(armature, frames)
    tool.run()
    after = elbow(armature, frames)
    assert np.diff(after).min() < 0.95 * np.diff(before).min() < -30
    assert np.diff(after).argmin() == np.diff(before).argmin()
    assert before.min() - 2 < after.min() and after.max() < before.max() + 2


@tools_that_keep_the_poses
def test_sparse_bezier_curves_of_unequal_length_are_read_as_they_play(tool):
    armature = add(WALK)
    for curve in current(armature).curves():
        if "Arm." in curve.data_path:
            last = 60 if "Arm.L" in curve.data_path else len(WALK)
            keys.write_keys(curve, *keys.read_keys(curve)[:last:8].T, keys.BEZIER)
    frames = range(1, len(WALK), 3)
    before = played(armature, frames)
    arms = [bone_index(armature, name) for name in ("Forearm.L", "Forearm.R")]
    tool.run()
    assert distance(played(armature, frames)[:, arms], before[:, arms]) < 0.015


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_no_limb_spins_where_the_middle_axis_passes_a_right_angle(order):
    angles = np.tile([0.3, 0.3, 0.3], (len(WALK), 1))
    angles[:, "XYZ".index(order[1])] = np.linspace(1.1, 2.1, len(WALK))
    armature = variants.in_modes(with_turns(WALK, UpperArm=eulers.to_quats(angles, order)), [order])
    frames, hand = np.arange(35, 52, 0.5), bone_index(armature, "Hand.L")
    before = played(armature, frames)[:, hand]
    ops.clean_up()
    ops.bake()
    ops.reduce_keys(tolerance=0.002)
    assert distance(played(armature, frames)[:, hand], before) < 0.01


def test_a_spike_a_freeze_a_hole_and_nan_are_mended_and_listed():
    faults = {"UpperArm.L": 15, "UpperArm.R": 30, "Thigh.L": 52, "Thigh.R": 72}
    armature = add(WALK)
    true = played(armature)
    for curve in current(armature).curves():
        found, name = keys.read_keys(curve), curve.data_path.split('"')[1]
        at = faults.get(name)
        if name == "UpperArm.L":
            turn = WALK.rotations[at, WALK.skeleton.names.index(name)]
            found[at, 1] = rotations.multiply(turn, rotations.about(X, np.pi / 2))[
                curve.array_index
            ]
        elif name == "UpperArm.R":
            found[at : at + 10, 1] = found[at - 1, 1]
        elif name == "Thigh.L":
            found = np.delete(found, range(at, at + 4), axis=0)
        elif name == "Thigh.R":
            found[at, 1] = np.nan
        keys.write_keys(curve, *found.T)
    ops.smooth()
    repairs = records.REPAIRS.get(current(armature))
    assert {each.bone for each in repairs} == set(faults)
    assert all(each.start <= (faults[each.bone] + 0.5) / 30 < each.end for each in repairs)
    errors = np.linalg.norm(played(armature) - true, axis=-1).max(axis=(1, 2))
    mended = np.r_[15, 30:40, 52:56, 72]
    assert errors[mended].max() < 0.06 and np.delete(errors, mended).max() < 0.01


def test_strips_of_opposite_signs_under_an_active_action_all_play():
    def sequenced(sign):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        second = add(WALK, "Second")
        variants.rewrite_curves(
            second, lambda c, v: np.multiply(v, sign if "quaternion" in c.data_path else 1, out=v)
        )
        add(performance("wave"), "Wave")
        armature = add(WALK, "First")
        ops.sequence(clips=[{"name": name} for name in ("First", "Second", "Wave")])
        assert [strip.name for strip in layout.clip_strips(armature)] == ["First", "Second", "Wave"]
        return armature, played(armature, playback.played_timing(armature).frames())

    expected, (armature, found) = sequenced(1)[1], sequenced(-1)
    assert distance(found, expected) < 1e-4
    hands = found[:, [bone_index(armature, name) for name in ("Hand.L", "Hand.R")], 0, 2].max(
        axis=1
    )
    _, walking, waving = layout.clip_strips(armature)
    assert hands[: int(walking.frame_start) + 10].max() < 1.2
    assert hands[int(waving.frame_start) :].max() > 1.4


@pytest.mark.parametrize("rate", [24.0, 30 / 1.001, 120.0])
def test_any_rate_gives_the_same_cuts_in_seconds(rate):
    def cuts(armature):
        ops.clean_up()
        found = records.SEGMENTATION.get(current(armature)).behaviours
        return [time for each in found for time in (each.cut, *each.cycles)]

    expected = cuts(add(performance("walk", "squat")))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = add(performance("walk", "squat", rate=rate))
    # As Blender's own importer leaves it: one sample on each frame of a scene at 24 fps.
    records.forget(armature.animation_data.action)
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 24, 1
    ops.set_rate(rate=rate)
    assert len(expected) > 4 and cuts(armature) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("tool", ["clean_up", "lock_feet", "make_loop", "reduce_keys"])
def test_a_real_dog_goes_through(tool):
    armature = add(resample(capture("exporters/dog.bvh").cut(120, 420), 30.0))
    before = pop(played(armature))
    assert getattr(ops, tool)() == {"FINISHED"}
    assert pop(played(armature, playback.played_timing(armature).frames())) < 1.5 * before
