"""Importing at the true speed, and files that cannot be imported."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.capture import Capture, LoosePoints
from smooth_and_segment.algorithms.motion import limits
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import empties, importers, importing, takes
from support.captures import capture_path
from support.stage import add, distance, ops, performance, played, refusal
from support.vendors import sample

FORMATS = ("bvh", "fbx", "glb")
SAVED = {}


def clear():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions, *bpy.data.armatures])


def saved(folder, suffix):
    """A second of walking at 60 fps, and the hips' path in it. The scene is left empty."""
    path = folder / f"take.{suffix}"
    if suffix not in SAVED:
        hips = played(add(performance("walk", rate=60.0).cut(60, 121)))[:, 0, 0]
        ops.export(filepath=str(path))
        SAVED[suffix] = path.read_bytes(), hips
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    path.write_bytes(SAVED[suffix][0])
    return path, SAVED[suffix][1]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("fps", [25, 24 / 1.001])
def test_a_scene_with_animation_keeps_its_rate_and_the_take_its_speed(tmp_path, suffix, fps):
    path, hips = saved(tmp_path, suffix)
    add(performance("wave", rate=fps).cut(0, 10), "Earlier")
    scene = bpy.context.scene
    before = scene.render.fps, scene.render.fps_base, scene.frame_start
    ops.import_capture(filepath=str(path.rename(path.with_suffix(f".{suffix.upper()}"))))
    assert (scene.render.fps, scene.render.fps_base, scene.frame_start) == before
    armature = bpy.context.object
    timing = takes.current_take(armature).timing
    assert (timing.rate, timing.count, scene.frame_end) == (60, 61, np.ceil(1 + fps))
    assert distance(played(armature, 1 + np.arange(61) * fps / 60)[:, 0, 0], hips) < 1e-3


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_bad_file_is_refused_in_one_sentence(tmp_path, capfd, suffix):
    path, _ = saved(tmp_path, suffix)
    whole = path.read_bytes()
    armature = add(performance("wave").cut(0, 10))
    bpy.ops.object.mode_set(mode="POSE")
    damaged = [whole[: int(len(whole) * share)] for share in (0.0005, 0.01, 0.3, 0.9)]
    noise = np.random.default_rng(0).bytes(5000)
    for content, causes in [
        (b"", ["is empty"]),
        *((part, ["cut off", "starts with", "does not belong", "needs"]) for part in damaged),
        (noise, ["cut off", "not plain text", "starts with"]),
        (whole[:40] + noise + whole[5040:], ["cut off", "line"]),
    ]:
        path.write_bytes(content)
        message = refusal(ops.import_capture, filepath=str(path))
        assert path.name in message and any(cause in message for cause in causes), message
        assert (bpy.context.object, armature.mode) == (armature, "POSE")
    assert "no file" in refusal(ops.import_capture, filepath=str(tmp_path / f"none.{suffix}"))
    assert "Traceback" not in "".join(capfd.readouterr())


def test_what_is_no_capture_is_refused(tmp_path):
    (path := tmp_path / "notes.txt").write_text("walk")
    assert "ending in .bvh" in refusal(ops.import_capture, filepath=str(path))
    assert "no file" in refusal(ops.import_capture, filepath=str(tmp_path))
    assert "no file" in refusal(ops.import_capture, filepath="")


@pytest.mark.parametrize("suffix", FORMATS[1:])
@pytest.mark.parametrize("lack", ["no armature", "no animation"])
def test_a_file_without_a_moving_skeleton_leaves_nothing_behind(tmp_path, suffix, lack):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.data.materials.append(bpy.data.materials.new("Paint"))
    if lack == "no animation":
        bpy.ops.object.armature_add()
    path = str(tmp_path / f"still.{suffix}")
    (bpy.ops.export_scene.fbx if suffix == "fbx" else bpy.ops.export_scene.gltf)(filepath=path)
    assert lack in refusal(ops.import_capture, filepath=path)
    assert (len(bpy.data.meshes), len(bpy.data.materials), len(bpy.data.collections)) == (1, 1, 0)


def test_loose_points_play_where_they_were_seen_and_keep_their_gaps():
    positions = np.random.default_rng(0).normal(size=(40, 3, 3))
    positions[10:20, 0] = positions[:5, 1] = positions[:, 2] = np.nan
    points = LoosePoints(("A", 'b "é"', "never seen"), 50.0, positions)
    importing.add_capture(Capture(points=points), "Lab")
    paths = empties.read_paths(empties.moving_markers(bpy.data.collections["Lab"]), 1)
    assert (paths.names, paths.timing.rate) == (points.names[:2], 50)
    np.testing.assert_allclose(paths.positions, positions[:, :2], atol=1e-6)
    for frame, is_hidden in ((15, True), (21, False)):
        bpy.context.scene.frame_set(frame)
        assert bpy.data.objects["A"].hide_viewport == is_hidden
    assert (
        distance(np.array(bpy.data.objects["A"].matrix_world.translation), positions[20, 0]) < 1e-6
    )


def test_a_gltf_without_its_buffer_names_the_buffer(tmp_path):
    add(performance("wave").cut(0, 5))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "take.gltf"), export_format="GLTF_SEPARATE")
    ops.import_capture(filepath=str(tmp_path / "take.gltf"))
    assert takes.current_take(bpy.context.object).timing.rate == 30
    (tmp_path / "take.bin").unlink()
    assert "take.bin" in refusal(ops.import_capture, filepath=str(tmp_path / "take.gltf"))


def test_a_cut_off_ascii_fbx_is_refused(tmp_path):
    path = tmp_path / "cut.fbx"
    path.write_bytes(capture_path("exporters/ascii_143_10.fbx").read_bytes()[:400_000])
    assert "cut off" in refusal(ops.import_capture, filepath=str(path))


def test_one_frame_is_refused(tmp_path):
    header, _, rows = sample("video").save(tmp_path / "a.bvh").read_text().partition("Frames:")
    (tmp_path / "a.bvh").write_text("\n".join([header, "Frames: 1", *rows.splitlines()[1:3]]))
    assert "only one frame" in refusal(ops.import_capture, filepath=str(tmp_path / "a.bvh"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_take_past_the_limits_is_refused_before_it_is_built(tmp_path, monkeypatch, suffix):
    path, _ = saved(tmp_path, suffix)
    monkeypatch.setattr(
        importers, "run_quietly", lambda *_: pytest.fail("Blender's importer was started")
    )
    for name, most, amount in (
        ("JOINTS", 21, "22 joints"),
        ("FRAMES", 60, "61 frames"),
        ("BONE_POSES", 400, "bone poses"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(limits, name, replace(getattr(limits, name), most=most))
            message = refusal(ops.import_capture, filepath=str(path))
        assert amount in message and "more than the limit" in message


def test_joints_that_share_a_name_or_have_a_long_one_keep_theirs_on_the_way_out(tmp_path):
    text = sample("video").save(tmp_path / "in.bvh").read_text()
    text = text.replace("LeftKnee", "RightKnee").replace("Spine", 'a "quoted" back\\' + "é" * 200)
    (tmp_path / "in.bvh").write_text(text, encoding="utf-8")
    ops.import_capture(filepath=str(tmp_path / "in.bvh"))
    ops.export(filepath=str(tmp_path / "out.bvh"))
    written = (tmp_path / "out.bvh").read_text(encoding="utf-8")
    assert written.partition("MOTION")[0] == text.partition("MOTION")[0]


def test_hips_at_the_tail_of_a_root_bone_still_travel_after_fbx(tmp_path):
    armature = add(performance("walk").cut(30, 60))
    bpy.ops.object.mode_set(mode="EDIT")
    hips, root = armature.data.edit_bones["Hips"], armature.data.edit_bones.new("Root")
    root.tail, hips.parent = hips.head, root
    bpy.ops.object.mode_set(mode="OBJECT")
    expected = played(armature)[:, 1, 0]
    ops.export(filepath=str(tmp_path / "take.fbx"))
    clear()
    ops.import_capture(filepath=str(tmp_path / "take.fbx"))
    assert distance(played(bpy.context.object)[:, 1, 0], expected) < 1e-3


@pytest.mark.parametrize("suffix", FORMATS[1:])
def test_a_giant_comes_in_at_life_size_and_goes_out_as_it_was(tmp_path, suffix):
    armature, path = add(performance("walk").cut(30, 40)), str(tmp_path / f"take.{suffix}")
    expected, armature.scale = played(armature)[:, 0, 0], (100, 100, 100)
    for life_size, scale in ((True, 1), (False, 100)):
        ops.export(filepath=path)
        clear()
        ops.import_capture(filepath=path, life_size=life_size)
        assert distance(played(bpy.context.object)[:, 0, 0] / scale, expected) < 1e-3


@pytest.mark.parametrize("suffix", [*FORMATS, "vrma"])
def test_a_scene_in_centimetres_gets_life_size_and_gives_it_back(tmp_path, suffix):
    path, hips = saved(tmp_path, suffix)
    bpy.context.scene.unit_settings.scale_length = 0.01
    ops.import_capture(filepath=str(path))
    assert distance(played(bpy.context.object)[:, 0, 0] / 100, hips) < 1e-3
    ops.export(filepath=str(again := tmp_path / f"again.{suffix}"))
    assert not session().warning
    if suffix == "bvh":
        assert again.read_text().partition("MOTION")[0] == path.read_text().partition("MOTION")[0]
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.import_capture(filepath=str(again), life_size=suffix == "bvh")
    assert distance(played(bpy.context.object)[:, 0, 0], hips) < 1e-3
