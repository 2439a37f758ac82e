"""Make Game Set, judged by what Blender plays and by its list."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import Z_UP
from smooth_and_segment.algorithms.demo.take import demo_take
from smooth_and_segment.algorithms.formats.bvh import writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.cli import main
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import takes
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.slots import Slot
from smooth_and_segment.workflows.background import parcels
from smooth_and_segment.workflows.game_sets import sources
from smooth_and_segment.workflows.job import Job
from smooth_and_segment.workflows.settings import settings_from
from support import readers, variants
from support.characters import add_character, stretched
from support.stage import add, current, distance, keys_of, ops, performance, played, refusal

TAKE = performance("walk", "squat")


def play(armature, name, cycles=1):
    """The heads (frames, 3) of each bone, by its name."""
    slot = Slot.find(bpy.data.actions[name], armature)
    slot.assign(armature.animation_data_create())
    first, last = map(round, slot.action.frame_range)
    heads = played(armature, range(first, first + cycles * (last - first) + 1))[:, :, 0]
    return dict(zip(armature.pose.bones.keys(), heads.swapaxes(0, 1), strict=True))


def listed(path):
    return {clip["name"]: clip for clip in json.loads(path.read_text("utf-8"))["clips"]}


def shoot(folder):
    """Two takes that are turned, and float somewhere else."""
    folder.mkdir()
    for name, motion in (("01", performance("walk")), ("deep squat", performance("squat"))):
        motion = ground_plane.moved(motion.cut(20, 170), [1], Z_UP, 2.0, np.array([3, 1, 0.15]))
        writing.write(to_bvh(motion, None), folder / f"{name}.bvh")
    return folder


def check_walk(armature, clip, name="Walk", home=(0, 0)):
    bones, fps = play(armature, name, 3), 30
    path, period = bones["root"], round(clip["duration"] * fps)
    steady = np.arange(len(path))[:, None] / fps * (0, -clip["speed"], 0) + (*home, 0)
    assert clip["loop"] and clip["speed"] > 0.5 and distance(path, steady) < 0.002
    assert distance(bones["Hips"][0, :2], np.array(home)) < 0.001
    assert clip["footfalls"]["left"] == [0]
    for side, (landing,) in zip("LR", clip["footfalls"].values(), strict=True):
        ankle = bones[f"Foot.{side}"][period + round(landing * fps) :]
        before = bones[f"Foot.{side}"][period + round(landing * fps) - 6]
        assert distance(ankle[2], ankle[8]) < 0.02 and distance(before, ankle[0]) > 0.05


@pytest.mark.parametrize("form", [add, variants.like_mixamo, variants.travel_on_the_object])
def test_a_take_becomes_a_set_on_its_own_rig_and_stays_as_it_was(form, tmp_path):
    armature = form(TAKE)
    source, before = current(armature), played(armature, [1, 99])
    keys, home = keys_of(source.action, armature), armature.matrix_world.translation[:2]
    ops.make_game_set(filepath=str(tmp_path / "set.glb"))
    assert current(armature) == source and keys_of(source.action, armature) == keys
    assert distance(played(armature, [1, 99])[:, 1:], before) < 1e-4
    clips = listed(tmp_path / "set.json")
    assert [*clips] == ["Walk", "Squat"] and not any(clip["poor"] for clip in clips.values())
    check_walk(armature, clips["Walk"], home=home)
    heights = play(armature, "Squat")["Hips"][:, 2]
    assert not clips["Squat"]["loop"] and heights.min() < heights[[0, -1]].min() - 0.2


def test_a_folder_goes_to_a_character_also_through_the_worker(tmp_path, monkeypatch):
    def run_apart(job):
        left = parcels.pack(job.compute, tmp_path / "job")
        parcels.pack(parcels.unpack(tmp_path / "job")(lambda _: None), tmp_path / "answer")
        return parcels.unpack(tmp_path / "answer", left)()

    folder, hero = shoot(tmp_path / "shoot"), add_character(stretched(legs=1.3))
    (folder / "torn.bvh").write_text("HIERARCHY")
    bpy.context.scene.render.fps, hero.location.x = 30, 2
    select_only([hero])
    monkeypatch.setattr(Job, "run", run_apart)
    ops.make_game_set(folder=str(folder), filepath=str(tmp_path / "hero.fbx"))
    clips = listed(tmp_path / "hero.json")
    assert {"Walk", "Deep_squat"} <= clips.keys() and "Left out: torn.bvh" in session().warning
    assert bpy.data.objects.keys() == ["Hero"]
    check_walk(hero, clips["Walk"], home=(2, 0))
    assert abs(play(hero, "Walk")["Foot.L"][:, 2].min() - 0.08) < 0.02


@pytest.mark.parametrize(
    ("engine", "suffix", "read"),
    [("UNREAL", ".fbx", readers.outside), ("GODOT", ".glb", readers.godot)],
)
def test_another_program_plays_what_the_list_says(engine, suffix, read, tmp_path):
    variants.like_mixamo(TAKE)
    ops.make_game_set(filepath=str(path := tmp_path / f"set{suffix}"), engine=engine, fps=24)
    whole, times = json.loads(path.with_suffix(".json").read_text()), np.array([0, 0.25, 0.75])
    walk, found = whole["clips"][0], read(path, times)
    assert whole["engine"] == engine.lower() and found.top_bones() == [whole["root_bone"]]
    if engine == "GODOT":  # which takes the hint off the name
        assert walk["name_in_file"] == "Walk-loop" and found.loops == {"Walk"}
    root = np.array([pose.heads([whole["root_bone"]])[0] for pose in found.clips["Walk"]])
    assert walk["speed"] > 0.5 and distance(root, times[:, None] * (0, -walk["speed"], 0)) < 0.002
    for clip in whole["clips"]:
        assert found.durations[clip["name"]] == pytest.approx(clip["duration"], abs=0.001)


@pytest.mark.parametrize("is_laid_out", [False, True])
def test_a_clip_is_previewed_and_the_take_comes_back(is_laid_out):
    armature = add(TAKE)
    if is_laid_out:
        ops.segment(names=True)
        ops.build_nla()
    ops.make_game_set()
    before, scene = played(armature, [1, 99]), bpy.context.scene
    for index, name in enumerate(("Walk", "Squat")):
        ops.preview_game_clip(index=index)
        assert current(armature).name == name and scene.use_preview_range
        assert scene.frame_preview_end == bpy.data.actions[name].frame_range[1] - (name == "Walk")
    ops.preview_game_clip(index=1)
    assert distance(played(armature, [1, 99]), before) < 1e-4 and not scene.use_preview_range
    assert "no clip 2" in refusal(ops.preview_game_clip, index=2)
    ops.preview_game_clip(index=0)
    ops.make_game_set()
    assert takes.current_take(armature).name == "Take" and len(session().game_set.clips) == 2
    assert bool(armature.animation_data.action) != is_laid_out


def test_a_take_that_was_cleaned_is_not_cleaned_again():
    armature = add(demo_take().motion.cut(0, 300))
    ops.lock_feet()  # and the animator wants the jitter
    take, settings = takes.current_take(armature), settings_from({})
    source = sources.of_take(take, settings)
    assert not sources.prepared(source, settings, silent).entries
    assert sources.prepared(replace(source, is_mended=False), settings, silent).entries


def test_a_second_run_replaces_only_what_is_untouched(tmp_path):
    armature, path = add(TAKE), tmp_path / "set.glb"
    hero = add_character()
    ops.make_game_set(target="Hero", filepath=str(path))
    Slot.find(bpy.data.actions["Squat"], hero).curves()[0].keyframe_points[0].co.y += 1
    edited = keys_of(bpy.data.actions["Squat"], hero)
    play(hero, "Walk")
    path.with_suffix(".json").write_text("mine")
    ops.make_game_set(target="Hero", filepath=str(path), cycles=2, in_place=True)
    assert {a.name for a in bpy.data.actions if a.name[0] != "."} == {
        "Take",
        "Walk",
        "Squat",
        "Squat.001",
    }
    assert keys_of(bpy.data.actions["Squat"], hero) == edited and current(hero).name == "Walk"
    assert path.with_suffix(".json").read_text() == "mine" and "root" not in armature.data.bones
    walk = listed(tmp_path / "set.new.json")["Walk"]
    assert walk["in_place"] and walk["speed"] > 0.5 and len(walk["footfalls"]["left"]) == 2
    assert np.abs(play(hero, "Walk")["root"]).max() < 1e-4
    assert b'"name":"Squat"' in path.read_bytes() and b"Squat.001" not in path.read_bytes()


def test_mistakes_are_refused_before_anything_is_made(tmp_path):
    armature = add(TAKE)
    (tmp_path / "file").touch()
    for arguments, cause in (
        ({"filepath": str(tmp_path / "set.bvh")}, ".fbx or .glb"),
        ({"filepath": str(tmp_path / "file" / "set.fbx")}, "cannot be written"),
        ({"folder": str(tmp_path)}, "holds no capture"),
        ({"target": "Nobody"}, "no object"),
        ({"fps": 0}, "0 fps"),
    ):
        assert cause in refusal(ops.make_game_set, **arguments)
    armature.pose.bones["Shin.L"].constraints.new("COPY_ROTATION")
    assert "constraint" in refusal(ops.make_game_set) and "root" not in armature.data.bones


def test_one_batch_command_and_again(tmp_path, capsys):
    words = [str(shoot(tmp_path / "shoot")), "--game-set", "--out", str(tmp_path / "out")]
    assert main.run([*words, "--format", "glb", "--loop-cycles", "2", "--fps", "24"]) == 0
    walk = listed(tmp_path / "out" / "game_set.json")["Walk"]
    assert walk["cycles"] == 2 and walk["duration"] * 24 == pytest.approx(
        round(walk["duration"] * 24), abs=0.01
    )
    assert "does nothing" not in capsys.readouterr().err
    (tmp_path / "out" / "game_set.glb").write_text("mine")
    (tmp_path / "shoot" / "01.bvh").write_text("torn")
    assert main.run([*words, "--format", "glb"]) == 1
    again = json.loads((tmp_path / "out" / "game_set.json").read_text())
    assert again["files"] == ["game_set.new.glb"] and "01.bvh" in again["left_out"][0]
    assert (tmp_path / "out" / "game_set.glb").read_text() == "mine"
    assert main.run([*words, "--steps", "smooth"]) == 2
