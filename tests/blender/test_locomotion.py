"""Follow Path and Drive, judged by what Blender plays."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import locomotion_examples
from smooth_and_segment.algorithms.locomotion.analysis import analyse
from smooth_and_segment.scene import takes
from smooth_and_segment.workflows.locomotion.examples import COVERAGE
from support.captures import capture
from support.characters import add_character, joints, stretched
from support.gaits import FEET, loop, skid, walk
from support.measures import pop, slide
from support.paths import add_box, add_path, flat, inside, linked
from support.stage import add, distance, ops, performance, played, refusal, save_and_reopen

RATE = 30
S_CURVE = np.linspace(0, 14, 90) + 1.2j * np.sin(np.linspace(0, 2 * np.pi, 90))


def walker(*more):
    """With examples of walking, and of whatever else is named."""
    for name in more:
        add(performance(name), name)
    armature = add(performance("walk left"))
    for name in ("Take", *more):
        ops.add_locomotion_examples(action=name)
    return armature


def result(armature):
    return played(armature, takes.current_take(armature).timing.frames())


def speeds(poses):
    hips = flat(poses[:, 0, 0])
    return np.abs(hips[RATE:] - hips[:-RATE])


def state():
    return bpy.context.window_manager.smooth_segment


def test_the_demos_examples_are_spelled_as_they_were_made():
    for name, motion in locomotion_examples().items():
        cutting = analyse(name, motion, find_anatomy(motion))[0].cutting
        strings = [piece.string for piece in cutting.pieces]
        assert not cutting.dropped and strings[0] == "SDR" and strings[-1] in {"LDS", "RDS"}
        assert sum(s in {"FLF", "FRF"} for s in strings) in (
            range(1) if "walk" in name else range(9, 13)
        )


@pytest.mark.parametrize(("name", "strings"), [("16_21", "LDR RDL"), ("16_35", "FLF FRF")])
def test_real_steps_are_spelled_and_mirrored(name, strings):
    motion = capture(f"locomotion/{name}.bvh")
    own, image = (clip.cutting.pieces for clip in analyse(name, motion, find_anatomy(motion)))
    assert {piece.string for piece in own} == set(strings.split())
    assert all(
        a.foot != b.foot and abs(a.turning + b.turning) < 0.05
        for a, b in zip(own, image, strict=True)
    )


@pytest.mark.parametrize("speed", [1.1, 2.9])
def test_the_hips_keep_to_the_path_and_the_pace_from_standing_to_standing(speed):
    armature = walker("run", "run left")
    example = played(bpy.data.objects["run"], range(1, 270)) if speed > 2 else result(armature)
    ops.follow_path(path=add_path(S_CURVE), speed=speed)
    poses = result(armature)
    hips, pace = flat(poses[:, 0, 0]), speeds(poses)
    assert np.abs(hips[:, None] - S_CURVE).min(axis=1).mean() < 0.08
    assert abs(hips[0]) < 0.05 and abs(hips[-1] - S_CURVE[-1]) < 0.1
    assert np.percentile(pace, 70) == pytest.approx(speed, rel=0.08)
    assert distance(poses[-1], poses[-3]) < 0.01 and distance(poses[0], poses[1]) < 0.01
    assert skid(joints(armature, poses, *FEET), RATE) < 0.03
    assert pop(poses) < 1.5 * pop(example)
    assert ("running" in state().message) == (speed > 2)


def test_keyed_speed_stands_walks_runs_and_stops():
    armature, settings = walker("run"), bpy.context.scene.smooth_segment.locomotion
    for second, speed in (
        (0, 0),
        (1, 0),
        (1.2, 1),
        (4, 1),
        (5, 3),
        (8, 3),
        (9, 1),
        (13, 1),
        (13.2, 0),
    ):
        settings.speed = speed
        settings.keyframe_insert("speed", frame=1 + RATE * second)
    ops.follow_path(path=add_path([0, 60]), use_curve=True)
    pace = speeds(result(armature))[[0, 85, 200, 340]]
    assert pace == pytest.approx([0, 1, 3, 1], abs=0.15) and "falls to zero" in state().warning


def test_any_character_walks_a_beveled_moved_circle_on_the_demo_examples(tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add(radius=1, location=(5, 1, 0))
    circle = bpy.context.object
    circle.scale, circle.data.bevel_depth = (2, 2, 2), 0.3
    bpy.context.view_layer.objects.active = add_character(stretched(legs=0.8))
    assert "no examples" in refusal(ops.follow_path, path=circle.name)
    ops.add_demo_examples()
    ops.analyse_locomotion()
    armature = save_and_reopen(tmp_path)
    found = COVERAGE.get(armature)
    assert found.gaits == ("Walk", "Run") and not found.missing and found.chart[1].sum() > 70
    ops.follow_path(
        path="BézierCircle" if "BézierCircle" in bpy.data.objects else "BezierCircle", speed=0.9
    )
    around = flat(result(armature)[:, 0, 0]) - (5 + 1j)
    assert np.abs(np.abs(around) - 2).max() < 0.12
    assert np.ptp(np.unwrap(np.angle(around))) == pytest.approx(2 * np.pi, abs=0.1)


def test_one_looped_cycle_serves_and_what_it_lacks_is_improvised_and_said():
    armature = add(loop())
    ops.follow_path(path=add_path([0, 5, 5 + 4j]), speed=4)
    poses = result(armature)
    assert abs(flat(poses[-1, 0, 0]) - (5 + 4j)) < 0.15 and slide(armature, poses) * RATE < 0.1
    for words in ("no start", "no stop", "beyond the examples", "slows down"):
        assert words in state().warning
    ops.follow_path(clips=[{"name": "Take"}], path="Path", gait="RUN", from_standing=False)
    assert "no run" in state().warning and speeds(result(armature))[0] > 0.9


def test_a_second_run_learns_from_the_take_and_not_from_the_first():
    armature, path = add(loop()), add_path([0, 3, 5 + 2j])
    ops.follow_path(path=path)
    first = result(armature)
    ops.follow_path(path=path)
    assert np.abs(result(armature) - first).max() < 1e-5


def test_feet_follow_a_slope():
    armature, mesh = walker(), bpy.data.meshes.new("Hill")
    mesh.from_pydata([(-2, -2, 0.7), (9, -2, 2.35), (9, 2, 2.35), (-2, 2, 0.7)], [], [(0, 1, 2, 3)])
    ops.follow_path(path=add_path([0, 7]), ground=linked("Hill", mesh).name, speed=1)
    feet = result(armature)[..., [0, 2]].reshape(-1, 2 * len(armature.pose.bones), 2)
    lowest = (feet[..., 1] - 1 - 0.15 * feet[..., 0]).min(axis=1)
    assert lowest.min() > -0.015 and np.median(lowest) < 0.01


@pytest.mark.parametrize("driven", [False, True])
def test_it_steps_over_and_ducks_under(driven):
    boxes = [((0, -3, 0.12), (3, 0.15, 0.24)), ((0, -6.5, 1.7), (3, 0.3, 0.3))]
    armature = walker()
    for box in boxes:
        add_box(*box)
    bpy.context.scene.frame_set(1)
    if driven:
        wishes = [{"name": "", "time": time, "velocity": (0, -1)} for time in (0, 10)]
        ops.drive(wishes=wishes, obstacles="Obstacles")
    else:
        ops.follow_path(path=add_path([0, -9j]), obstacles="Obstacles", speed=1)
    poses = result(armature)
    assert poses[-1, 0, 0, 1] < -8 and not state().warning
    assert not any(inside(poses, *box).any() for box in boxes)
    assert poses[-1, ..., 2].max() > 1.65 and slide(armature, poses) * RATE < 0.1


def test_drive_answers_within_the_step_and_never_looks_ahead():
    def driven(last):
        bpy.context.view_layer.objects.active = armature = add(performance("walk left"), "Driven")
        bpy.context.scene.frame_set(1)
        turns = ((0, (0, -1)), (4, last), (8, (0, 0)))
        ops.drive(wishes=[{"name": "", "time": time, "velocity": way} for time, way in turns])
        return flat(joints(armature, result(armature), "Hips")[:, 0])

    straight, turning = driven((0, -1)), driven((1, 0))
    parting = np.argmax(np.abs(straight[:200] - turning[:200]) > 0.01) / RATE
    assert 3.9 < parting < 4.35 and abs(np.angle(turning[230] - turning[200])) < 0.1


def test_drive_follows_an_animated_leader_and_stops_short_of_it():
    armature, leader = walker(), linked("Leader")
    assert "moves with the character" in refusal(ops.drive, leader=armature.name)
    bpy.context.scene.frame_set(1)
    assert "stays beside" in refusal(ops.drive, leader="Leader")
    for second, place in ((0, (0, -2, 0)), (4, (0, -5, 0)), (9, (4, -5, 0))):
        leader.location = place
        leader.keyframe_insert("location", frame=1 + second * RATE)
    bpy.context.scene.frame_end = 10 * RATE
    ops.drive(leader="Leader")
    poses = result(armature)
    hips = flat(poses[:, 0, 0])
    assert abs(hips[4 * RATE] + 5j) < 2.3 and abs(hips[4 * RATE].real) < 0.2
    assert 0.2 < abs(hips[-1] - (4 - 5j)) < 1.2 and slide(armature, poses) * RATE < 0.05


def test_what_is_lacking_is_said():
    add(performance("wave"), "Wave")
    path = add_path([0, 5])
    assert "No whole walking or running step" in refusal(ops.follow_path, path=path)
    add(walk())
    assert "no length" in refusal(ops.follow_path, path=add_path([1, 1], "Dot"))
    assert "not a curve" in refusal(ops.follow_path, path="Wave")
    assert "No path is chosen" in refusal(ops.follow_path)
    assert "too low" in refusal(ops.follow_path, path=path, speed=0)
    assert "more than the limit" in refusal(ops.follow_path, path=add_path([0, 1e6], "Far"))
    assert "wishes" in refusal(ops.drive)
