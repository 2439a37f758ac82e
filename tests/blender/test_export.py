"""Each format is judged by importing it again."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import takes
from support.stage import add, distance, ops, performance, played, scene_state

FORMATS = ("bvh", "fbx", "glb")
MILLIMETRE = 1e-3


def heads(armature, frames=None):
    """By the bones' names. FBX and glTF do not store tails."""
    order = np.argsort([bone.name.replace(" ", "_") for bone in armature.pose.bones])
    return played(armature, frames)[:, order, 0]


def reimport(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.import_capture(filepath=str(path))
    return bpy.context.object


def export(path, **arguments):
    before = scene_state(), bpy.data.scenes.keys(), bpy.data.meshes.keys(), bpy.context.scene.name
    assert ops.export(filepath=str(path), **arguments) == {"FINISHED"}
    after = scene_state(), bpy.data.scenes.keys(), bpy.data.meshes.keys(), bpy.context.scene.name
    assert after == before
    return path


def walk(rate=30.0):
    return performance("walk", rate=rate).cut(int(rate), int(2 * rate))


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("rate", [30 / 1.001, 120.0])
def test_the_take_comes_back_with_its_poses_and_rate(tmp_path, suffix, rate):
    expected = heads(add(walk(rate)))
    back = reimport(export(tmp_path / f"take.{suffix}"))
    timing = takes.current_take(back).timing
    assert (timing.count, timing.rate) == (len(expected), pytest.approx(rate))
    assert distance(heads(back), expected) < MILLIMETRE
    assert [path.name for path in tmp_path.iterdir()] == [f"take.{suffix}"]
