"""Searching and splicing, judged by the hits and by what Blender plays."""

import os
from dataclasses import replace
from itertools import combinations

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.ground_plane import only_bones
from smooth_and_segment.algorithms.editing.mirror import mirror
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.scene import caches
from smooth_and_segment.workflows.library import folders
from support import vendors
from support.characters import degrees_apart, joints
from support.command import batch, write_take
from support.gaits import in_steps, turned, walk
from support.measures import pop, slide
from support.stage import (
    add,
    current,
    distance,
    ops,
    performance,
    played,
    refusal,
    scene_state,
)

WAVE = performance("wave")
QUERY = {"frame_start": 30, "frame_end": 80}
LEGS = ("Hips", "Foot.L", "Foot.R", "Toe.L", "Toe.R")
ARM = ("UpperArm.R", "Forearm.R", "Hand.R")


def state():
    return bpy.context.window_manager.smooth_segment


def find(**arguments):
    ops.find_similar(**QUERY | arguments)
    return list(state().hits)


def foreign(script, folder):
    path = vendors.sample("mixamo", script=script).save(folder / f"other {script}.bvh")
    ops.import_capture(filepath=str(path))
    return current(bpy.context.object).name


def test_hits_are_ranked_at_any_tempo_and_overlap_neither_each_other_nor_the_query():
    add(performance("walk", "squat"), "Other")
    add(in_steps(WAVE, round(1.6 * len(WAVE))), "Slow")
    add(performance("wave", "walk", "wave"))
    hits = find(part="UPPER_BODY")
    assert {hit.action for hit in hits[:3]} == {"Take", "Slow"} and hits[0].score > 0.9
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.score < 0.5 for hit in hits if hit.action == "Other")
    slow = next(hit for hit in hits if hit.action == "Slow")
    assert slow.frame_end - slow.frame_start == pytest.approx(80, abs=12)
    ranges = [("Take", 30, 80)] + [(hit.action, hit.frame_start, hit.frame_end) for hit in hits]
    assert all(a[0] != b[0] or a[2] < b[1] or b[2] < a[1] for a, b in combinations(ranges, 2))


def test_a_part_is_found_whatever_the_rest_does_and_mirrored_on_request():
    add(WAVE, "Wave")
    add(walk(), "Walk")
    ops.splice(source="Wave", part="RIGHT_ARM")
    add(mirror(WAVE, find_anatomy(WAVE)), "Left")
    add(WAVE)
    bpy.data.actions.remove(bpy.data.actions["Wave"])
    assert "Left" not in [hit.action for hit in find(part="RIGHT_ARM")]
    assert "Walk with Wave" in [hit.action for hit in find(part="RIGHT_ARM") if hit.score > 0.7]
    best = find(part="RIGHT_ARM", mirrored=True)[0]
    assert (best.action, best.mirrored, best.frame_start) == (
        "Left",
        True,
        pytest.approx(30, abs=3),
    )


def test_earlier_versions_of_the_take_are_no_hits():
    add(WAVE)
    ops.smooth()
    assert {hit.action for hit in find()} <= {current(bpy.context.object).name}


def test_a_hit_on_another_skeleton_is_previewed_made_a_clip_and_spliced(tmp_path):
    name = foreign("wave", tmp_path)
    armature = add(WAVE.cut(0, 85), "Query")
    assert find(part="UPPER_BODY", frame_end=70)[0].action == name
    wanted, before = joints(armature, played(armature, [45]), *ARM), scene_state()
    ops.preview_hit(index=0)
    ops.preview_hit(index=0)
    (copy,) = bpy.data.collections["Hit Preview"].objects
    shown = joints(copy, played(copy, [45]), *ARM)
    assert degrees_apart(shown, wanted) < 15 and distance(shown, wanted) > 1
    assert bpy.context.object == armature and copy.data == armature.data
    ops.end_hit_preview()
    assert scene_state() == before

    ops.hit_to_clip()
    armature.animation_data.action = bpy.data.actions[f"{name} hit"]
    assert degrees_apart(joints(armature, played(armature, [16]), *ARM), wanted) < 15
    walker = add(walk())
    ops.splice(hit=0, frame_start=30, frame_end=100)
    hand = joints(walker, played(walker, [20, 60]), "Hand.R")[:, 0, 2]
    assert hand[0] < 1 and hand[1] > 1.4


def test_a_folders_index_is_stored_updated_file_by_file_and_mended(tmp_path):
    def times():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / folders.INDEX).iterdir()}

    def best():
        caches.forget()
        return find(folder=str(tmp_path))[0]

    write_take(tmp_path / "day 1" / "a.bvh", "wave")
    walking = write_take(tmp_path / "b.bvh", "walk")
    (tmp_path / "cut.bvh").write_text("HIERARCHY")
    add(WAVE.cut(0, 85))
    assert (best().name, best().action) == ("a", "") and "Left out 1 file" in state().warning
    first = times()
    assert len(first) == 3 and best().name == "a" and times() == first
    os.utime(walking, ns=(1, 1))
    best()
    assert sum(times()[path] != time for path, time in first.items()) == 1
    for path, cut in zip(first, (0, 40, 300), strict=True):
        path.write_bytes(path.read_bytes()[:cut])
    walking.unlink()
    assert best().name == "a" and len(times()) == 2
    ops.hit_to_clip()
    assert "a hit" in bpy.data.actions


def test_the_batch_builds_the_index_and_gltf_is_searched_without_a_trace(tmp_path):
    add(WAVE, "Exported")
    ops.export(filepath=str(tmp_path / "wave.glb"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = add(WAVE.cut(0, 85))
    before = scene_state()
    assert find(folder=str(tmp_path))[0].name == "wave"
    ops.preview_hit()
    ops.end_hit_preview()
    assert scene_state() == before and bpy.context.object == armature
    write_take(tmp_path / "walk.bvh", "walk")
    status, output = batch(tmp_path, "--index")
    assert status == 0 and "Indexed 2 captures" in output


def test_what_is_lacking_is_said(tmp_path):
    add(walk())
    assert "no range inside the take" in refusal(ops.find_similar, frame_start=500, frame_end=600)
    assert "no folder" in refusal(ops.find_similar, folder=str(tmp_path / "none"))
    assert 'no action named "None"' in refusal(ops.splice, source="None")
    assert "no such hit" in refusal(ops.splice, hit=99)
    assert not find(frame_start=1, frame_end=121) and "No hit" in state().warning
    names = walk().skeleton.names
    arms = {
        b for n in ("Shoulder.L", "Shoulder.R") for b in walk().skeleton.subtree(names.index(n))
    }
    add(only_bones(walk(), [bone for bone in range(len(names)) if bone not in arms]), "Armless")
    assert "No arms" in refusal(ops.find_similar, part="LEFT_ARM")
    assert "No arms" in refusal(ops.splice, source="Armless", part="UPPER_BODY")


@pytest.mark.parametrize("part", ["UPPER_BODY", "RIGHT_ARM"])
@pytest.mark.parametrize("fit", ["AUTO", "SCALE", "REPEAT"])
def test_what_is_not_spliced_does_not_move_and_the_ends_do_not_pop(part, fit):
    waving = pop(played(add(WAVE.cut(30, 80), "Wave")))
    armature = add(walk())
    before = played(armature)
    ops.splice(source="Wave", part=part, frame_start=20, frame_end=110, fit=fit, ease=0.6)
    after = played(armature)
    still = LEGS if part == "UPPER_BODY" else (*LEGS, "Head", "Hand.L")
    assert distance(joints(armature, after - before, *still), 0) < 1e-5
    assert distance(np.delete(after - before, range(20, 109), axis=0), 0) < 1e-5
    assert joints(armature, after, "Hand.R")[40:90, 0, 2].min() > 1.3
    assert pop(after) < 1.25 * max(pop(before), waving)


def test_the_chest_faces_forward_while_the_hips_twist():
    add(WAVE.cut(30, 80), "Wave")
    quats, twist = walk().rotations.copy(), 0.5 * np.sin(np.arange(len(walk())) / 3)
    quats[:, 1] = rotations.multiply(quats[:, 1], rotations.about(np.array([0, 1.0, 0]), twist))
    armature = add(replace(walk(), rotations=quats))
    ops.splice(source="Wave")
    poses = played(armature)[15:-15]

    def yaws(*names):
        across = np.diff(joints(armature, poses, *names), axis=1)[:, 0]
        return np.unwrap(np.arctan2(across[:, 1], across[:, 0]))

    assert np.ptp(yaws("Thigh.L", "Thigh.R")) > 0.8 > 4 * np.ptp(yaws("Shoulder.L", "Shoulder.R"))


def test_arms_of_another_pace_still_swing_against_the_legs():
    add(in_steps(walk().cut(9), 85), "Brisk")
    armature = add(walk())
    ops.splice(source="Brisk")
    poses = joints(armature, played(armature), "Hand.R", "Hand.L", "Foot.L", "Foot.R")[..., 1]
    swings = poses[:, 0] - poses[:, 1], poses[:, 2] - poses[:, 3]
    assert np.corrcoef(*swings)[0, 1] > 0.9 and state().message.endswith("in step")


def test_other_legs_bring_their_travel_and_keep_their_footing():
    walker = add(walk(), "Walk")
    sliding, armature = slide(walker, played(walker)), add(WAVE)
    before = played(armature)
    ops.splice(source="Walk", part="LOWER_BODY")
    after = played(armature)
    assert distance(after[0, 0], after[-1, 0]) > 3 and slide(armature, after) < sliding + 1e-3
    bends = [np.ptp(joints(armature, p, *ARM[::2]), axis=1) for p in (before, after)]
    assert np.abs(np.diff(np.linalg.norm(bends, axis=-1), axis=0)).max() < 1e-4


def test_tuning_moves_the_shoulders_mean_and_spread_to_the_querys():
    def swing(motion, mean, size):
        return turned(motion, "UpperArm.R", mean + size * np.sin(np.arange(len(motion)) / 4))

    standing = WAVE.cut(0, 1).map(lambda values: np.repeat(values, 100, axis=0))
    add(swing(standing, 0.9, 0.5), "Wide")
    found = []
    for tuning in (0, 0.5, 1):
        armature = add(swing(standing, 0.1, 0.2))
        ops.splice(source="Wide", part="RIGHT_ARM", fit="SCALE", tuning=tuning)
        arm = np.diff(joints(armature, played(armature), *ARM[:2]), axis=1)[:, 0]
        angles = np.abs(np.arctan2(arm[:, 1], -arm[:, 2]) + 3) - 3
        found.append((angles.mean(), np.ptp(angles) / 2))
    assert abs(found[0][0] - found[2][0]) == pytest.approx(0.8, abs=0.05)
    assert [size for _, size in found] == pytest.approx([0.5, 0.1**0.5, 0.2], abs=0.02)


@pytest.mark.parametrize(("raised", "is_tuned"), [(0.1, True), (0.25, True), (0.35, False)])
def test_automatic_tuning_takes_an_arm_that_is_raised_in_under_three_tenths(raised, is_tuned):
    def swing(mean, size):
        standing = WAVE.cut(0, 1).map(lambda values: np.repeat(values, 100, axis=0))
        return turned(standing, "UpperArm.R", mean + size * np.sin(np.arange(100) * np.pi / 25))

    def spliced(**tuning):
        armature = add(swing(1.2, 0.3))
        ops.splice(source="Low", part="UPPER_BODY", fit="SCALE", **tuning)
        return played(armature)

    add(swing(1.2 - 0.6 * np.cos(np.pi * raised), 0.6), "Low")
    wanted, other = spliced(tuning=float(is_tuned)), spliced(tuning=float(not is_tuned))
    found = spliced(auto_tuning=True, tuning=0.5)
    assert distance(found, wanted) < 1e-4 and distance(found, other) > 0.05
    which = "the right arm" if is_tuned else "no arm"
    assert f"with {which} tuned" in bpy.context.window_manager.smooth_segment.message
