"""Real files, exactly as other programs wrote them, through the main job."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import takes
from support.captures import capture_path
from support.stage import add, distance, ops, performance, played, refusal, strips

FILES = {  # frames, rate and left thigh
    "86_03.fbx": (2101, 30, "lThigh"),
    "ascii_143_10.fbx": (115, 24, "lThigh"),
    "cesium_man.glb": (48, 24, "leg_joint_L_1"),
    "dog.bvh": (801, 120, "b_LeftLegUpper"),
    "figure_eight.bvh": (1064, 120, "LeftUpLeg"),
    "from_video.bvh": (900, 30, "LeftUpLeg"),
    "markerless_idle.bvh": (918, 24, "thigh.L"),
    "t_pose_first.bvh": (524, 120, "LeftUpLeg"),
    "xsens_walk.bvh": (2503, 100, "LeftHip"),
}


@pytest.mark.parametrize("name", FILES)
def test_it_is_cleaned_up_upright_at_life_size_and_true_speed(name):
    path, (frames, rate, thigh) = str(capture_path(f"exporters/{name}")), FILES[name]
    add(performance("wave", rate=25.0).cut(0, 5), "Earlier")
    if "ascii" in name and bpy.app.version < (4, 5):
        assert "binary FBX or BVH" in refusal(ops.import_capture, filepath=path)
        return
    ops.import_capture(filepath=path)
    armature = bpy.context.object
    moments = np.linspace(2, 1 + (frames - 1) * 25 / rate, 30)
    before = played(armature, moments)[:, :, 0]
    ops.clean_up()
    take = takes.current_take(armature)
    assert (take.timing.count, take.timing.rate, bpy.context.scene.render.fps) == (frames, rate, 25)
    assert strips(armature)[-1].frame_end == pytest.approx(moments[-1], abs=0.02)
    anatomy = take.anatomy
    assert anatomy.up.tolist() == [0, 0, 1] and 0.7 < anatomy.size < 1.4
    assert anatomy.roles()["left_thigh"] == thigh
    moved = np.linalg.norm(played(armature, moments)[:, :, 0] - before, axis=-1)
    assert np.median(moved) < 0.02


@pytest.mark.parametrize("suffix", ["fbx", "glb"])
def test_a_real_skin_survives_export(tmp_path, suffix):
    def skin():
        mesh = next(each for each in bpy.context.scene.objects if each.find_armature())
        bpy.context.scene.frame_set(20)
        shown = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
        assert len(mesh.data.polygons) == 4672 and len(bpy.data.images) == 1
        return np.array([points.min(axis=0), points.max(axis=0)])

    ops.import_capture(filepath=str(capture_path("exporters/cesium_man.glb")))
    expected = skin()
    ops.export(filepath=str(tmp_path / f"man.{suffix}"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.import_capture(filepath=str(tmp_path / f"man.{suffix}"))
    assert distance(skin(), expected) < 1e-3
