"""What the batch writes, judged by opening it again."""

import csv
import json
import os
import re
import shutil
from dataclasses import replace
from itertools import pairwise

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.bvh import reading
from smooth_and_segment.cli import findings
from smooth_and_segment.scene import records
from smooth_and_segment.workflows import captures
from smooth_and_segment.workflows.clean_up import clean_up
from smooth_and_segment.workflows.settings import settings_from
from support import stage
from support.command import ROOT, batch, command, files_in, finish, noisy, report, start, write_take

FORMATS = ("blend", "bvh", "fbx", "glb")
SCRIPT = ("walk", "squat")
ODD = "=1+1 é&amp;" + ("" if os.name == "nt" else '<!--<script>"')


@pytest.fixture(scope="module")
def shoot(tmp_path_factory):
    """One run over good and bad files, from a checkout with an awkward name."""
    folder = tmp_path_factory.mktemp("shoot")
    checkout, inputs = folder / "my add-on v1.0", folder / "in"
    litter = shutil.ignore_patterns(".*", "build", "out", "dist", "__pycache__")
    shutil.copytree(ROOT, checkout, ignore=litter)
    text = write_take(inputs / "day 1" / "walk.bvh", *SCRIPT).read_text()
    write_take(inputs / f"{ODD}.bvh")
    (inputs / "cut.bvh").write_text(text[:500])
    (inputs / "empty.fbx").touch()
    (inputs / "garbled.blend").write_text("no scene")
    words = ("in", "absent.bvh", "--out", "out", "--format", ",".join(FORMATS), "--clips")
    words = command(*words, "--jobs", 2, "--strength", 2, script=checkout / "batch.py")
    status, output = finish(start(words, cwd=folder))
    return folder / "out", status, output


def reopened(path):
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return bpy.context.view_layer.objects.active
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return captures.import_capture(path).run().armature


def joints(armature):
    order = [stage.bone_index(armature, name) for name in noisy().skeleton.names[1:]]
    return stage.played(armature)[:, order, 0]


def test_bad_files_fail_alone_with_one_sentence(shoot):
    out, status, output = shoot
    assert status == 1
    assert "2 done, 0 skipped, 4 failed" in output and "\r" not in output
    causes = {"cut": "cut.bvh", "empty": "empty", "garbled": "damaged", "absent": "no file"}
    for name, cause in causes.items():
        failed = report(out / f"{name}.json")
        assert (failed["schema"], failed["status"]) == (1, "failed")
        assert cause in failed["error"] and failed["error"] in output
        assert [path.name for path in out.glob(f"{name}.*")] == [f"{name}.json"]


def test_the_report_describes_the_take(shoot):
    walk, motion = report(shoot[0] / "day 1" / "walk.json"), noisy(*SCRIPT)
    assert (walk["schema"], walk["source"], walk["status"]) == (1, "walk.bvh", "ok")
    assert (walk["fps"], walk["frames"]) == (30, len(motion))
    segments = walk["segments"]
    assert [each["kind"] for each in segments[:3]] == ["behaviour", "transition", "behaviour"]
    assert segments[0]["start"] == 0 and segments[-1]["end"] == pytest.approx(motion.duration)
    assert all(a["end"] == b["start"] for a, b in pairwise(segments))
    assert max(len(each["cycles"]) for each in segments) > 2
    assert any(r["bone"] == "Head" and r["start"] <= 1 < r["end"] for r in walk["repairs"])
    assert 0.15 < walk["noise"]["found_degrees"] < 0.6  # 0.29 about each axis went in
    assert 2 < walk["noise"]["removed_mm"] < 30
    inside = {f"day 1/{name}" for name in files_in(shoot[0] / "day 1")}
    assert inside == {"day 1/walk.json", *walk["outputs"]}


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_plays_what_the_panel_would_make(shoot, suffix):
    armature = reopened(shoot[0].parent / "in" / "day 1" / "walk.bvh")
    raw = joints(armature)
    clean_up(armature, settings_from({"strength": 2})).run()
    expected = joints(armature)
    assert stage.distance(raw, expected) > 0.01
    found = joints(reopened(shoot[0] / "day 1" / f"walk.{suffix}"))
    assert bpy.context.scene.render.fps == 30 and found.shape == expected.shape
    assert stage.distance(found, expected) < 0.001

    clips = sorted((shoot[0] / "day 1" / "walk.clips").glob(f"*.{suffix}"))
    segments = report(shoot[0] / "day 1" / "walk.json")["segments"]
    segments = [each for each in segments if each["kind"] == "behaviour"]
    for path, segment in zip(clips, segments, strict=True):
        part = expected[round(segment["start"] * 30) : round(segment["end"] * 30) + 1]
        assert segment["label"] in path.stem
        assert stage.distance(joints(reopened(path)), part) < 0.001
        assert len(bpy.data.actions) == 1


def test_a_mended_pop_counts_as_a_repair_and_not_as_noise():
    def described(motion):
        return findings.describe(
            clean_up(stage.add(motion), settings_from({}, ["smooth"]), True).run(), []
        )

    calm = stage.performance("wave")
    turns = calm.rotations.copy()
    turns[30, calm.skeleton.names.index("Hips")] = (0.6, 0.8, 0, 0)
    popped = described(replace(calm, rotations=turns))
    assert popped["repairs"] and not popped["attention"]
    assert popped["noise"]["removed_mm"] < described(calm)["noise"]["removed_mm"] + 1


def test_bvh_keeps_its_header(shoot):
    before, after = (
        reading.read(shoot[0].parent / f / "day 1" / "walk.bvh") for f in ("in", "out")
    )
    assert before.joints == after.joints and before.values.shape == after.values.shape


def test_the_blend_opens_on_the_character(shoot):
    armature = reopened(shoot[0] / "day 1" / "walk.blend")
    scene = bpy.context.scene
    assert list(bpy.data.objects) == [armature] and armature.select_get()
    assert armature.visible_get() and bpy.context.object == armature
    assert records.MARKED.get(scene) == stage.current(armature).action
    assert (scene.frame_start, scene.frame_current, scene.frame_end) == (1, 1, len(noisy(*SCRIPT)))
    assert len(stage.strips(armature)) > 1 and scene.timeline_markers
    areas = {area.type: area for area in bpy.data.screens["Layout"].areas}
    view = areas["VIEW_3D"].spaces.active.region_3d
    reach = stage.distance(stage.played(armature), np.array(view.view_location))
    assert 2 * reach < view.view_distance < 5 * reach


def test_the_overview_puts_failures_first_and_keeps_names_text(shoot):
    page = (shoot[0] / "index.html").read_text(encoding="utf-8")
    assert page.count("<script") == 2 and not re.search(r"src=|https?:(?!//www.w3.org/)", page)
    takes = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert [take["status"] for take in takes] == ["failed"] * 4 + ["ok"] * 2
    assert {take["source"] for take in takes[4:]} == {"walk.bvh", f"{ODD}.bvh"}
    with (shoot[0] / "segments.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["source"] for row in rows} == {"walk.bvh", f"'={ODD[1:]}.bvh"}
    found = [float(row["end"]) for row in rows if row["report"] == "day 1/walk.json"]
    assert found == [each["end"] for each in report(shoot[0] / "day 1" / "walk.json")["segments"]]


def test_a_blend_keeps_its_mesh_and_never_runs_its_scripts(tmp_path):
    stage.add(noisy("squat"), "Extra")
    armature = stage.add(noisy())
    bpy.ops.mesh.primitive_cube_add()
    skin = bpy.context.active_object
    skin.parent = skin.modifiers.new("Skin", "ARMATURE").object = armature
    skin.vertex_groups.new(name="Head").add(range(8), 1.0, "REPLACE")
    trace = tmp_path / "ran"
    script = bpy.data.texts.new("start.py")
    script.write(f"open({str(trace)!r}, 'w').close()")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    write_take(tmp_path / "then.bvh")

    words = ("--out", "out", "--steps", "smooth", "--format", "blend,glb,fbx", "--fps", 15)
    assert batch("rig.blend", "then.bvh", *words, cwd=tmp_path)[0] == 0
    assert not trace.exists()
    uncut = report(tmp_path / "out" / "rig.json")
    end = pytest.approx(noisy().duration)
    assert not uncut["segmented"] and "1 warning" in uncut["attention"]
    assert 'only "Take"' in uncut["warnings"][0]
    assert uncut["segments"] == [
        {"kind": "behaviour", "label": "Take", "start": 0, "end": end, "cycles": []}
    ]
    for suffix in ("glb", "fbx"):
        armature = reopened(tmp_path / "out" / f"rig.{suffix}")
        assert bpy.context.scene.render.fps == 15
        assert bpy.data.objects["Cube"].find_armature() == armature
        assert bpy.data.objects["Cube"].vertex_groups["Head"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "rig.blend"), use_scripts=True)
    assert trace.exists() and bpy.data.objects["Cube"].find_armature()  # the script was live
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "then.blend"), use_scripts=False)
    assert bpy.data.objects.keys() == ["then"] and not bpy.data.texts


def test_a_blend_is_opened_in_any_mode_but_a_linked_armature_is_refused(tmp_path):
    armature = stage.add(noisy())
    bpy.ops.object.mode_set(mode="POSE")
    armature.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "posed.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "posed.blend"), link=True) as (_, linked):
        linked.objects = ["Take"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "linked.blend"))
    assert batch(tmp_path, "--out", tmp_path / "out")[0] == 1
    assert report(tmp_path / "out" / "posed.json")["status"] == "ok"
    assert "override" in report(tmp_path / "out" / "linked.json")["error"]


def test_the_demo_goes_through_every_step(tmp_path):
    steps = "nla,reduce_keys,segment,lock_feet,smooth"
    assert batch("--demo", "--out", tmp_path, "--steps", steps, "--tolerance", 0.02)[0] == 0
    assert files_in(tmp_path) == {"demo.json", "demo.blend", "index.html", "segments.csv"}
    summary = report(tmp_path / "demo.json")["summary"]
    assert re.search("Smoothed.*locked.*keys kept.*behaviours.*strips", summary)


def test_help_and_bad_arguments_set_the_exit_status():
    status, output = batch("--help")
    assert status == 0 and "examples:" in output and "--strength-left-arm" in output
    assert batch("--demo", "--sparkle")[0] == 2
