"""Warp, goals and jumps, judged by what Blender plays."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import takes
from support import variants
from support.characters import joints
from support.gaits import walk
from support.measures import pop, slide
from support.stage import add, distance, ops, performance, played, refusal, save_and_reopen

FEET = ("Foot.L", "Foot.R", "Toe.L", "Toe.R")


def empty(place, name="Handle"):
    made = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(made)
    made.location = place
    return made


def path(armature, name, poses=None):
    return joints(armature, played(armature) if poses is None else poses, name)[:, 0]


def warning():
    return bpy.context.window_manager.smooth_segment.warning


@pytest.mark.parametrize("form", [add, variants.in_modes, variants.travel_on_the_object])
def test_warp_lifts_the_hand_and_nothing_outside_the_falloff(form):
    armature = form(walk())
    before = played(armature)
    target = path(armature, "Hand.R", before)[59] + (0, 0, 0.25)
    ops.warp(bone="Hand.R", frame=60, target=target, falloff=0.5)
    after = played(armature)
    assert distance(path(armature, "Hand.R", after)[59], target) < 0.002
    assert distance(np.delete(after - before, range(45, 74), axis=0), 0) < 1e-5
    assert distance(joints(armature, after - before, *FEET), 0) < 0.001
    assert pop(after) < 1.25 * pop(before) and not warning()


def test_several_keys_are_met_at_once():
    armature = add(walk())
    keys = [("Hand.R", 50, (0, 0, 0.2)), ("Hand.R", 58, (0, 0, 0.3)), ("Head", 55, (0, 0, -0.1))]
    more = [
        {"name": bone, "frame": frame, "target": path(armature, bone)[frame - 1] + shift}
        for bone, frame, shift in keys
    ]
    before = slide(armature, played(armature))
    ops.warp(more=more, falloff=0.6)
    for key in more:
        assert distance(path(armature, key["name"])[key["frame"] - 1], key["target"]) < 0.003
    assert slide(armature, played(armature)) < before + 1e-4


def test_a_planted_foot_moves_when_it_is_what_is_warped():
    armature = add(walk())
    foot, other = path(armature, "Foot.L"), path(armature, "Foot.R")
    frame = 40 + int(np.linalg.norm(np.diff(foot, axis=0), axis=1)[40:80].argmin())
    ops.warp(bone="Foot.L", frame=frame + 1, target=foot[frame] + (0, 0, 0.1), falloff=0.8)
    assert distance(path(armature, "Foot.L")[frame], foot[frame] + (0, 0, 0.1)) < 0.002
    assert distance(path(armature, "Foot.R"), other) < 0.003


def test_warp_takes_the_empty_or_the_pose_from_the_panel():
    armature, scene = add(walk()), bpy.context.scene
    panel, place = scene.smooth_segment.fit, path(armature, "Hand.L")[59] + (0, 0, 0.2)
    panel.target, panel.bone = empty(place), "Hand.L"
    scene.frame_set(60)
    ops.warp("INVOKE_DEFAULT", bone="Hand.L", target=place)
    assert distance(path(armature, "Hand.L")[59], place) < 0.002

    before = played(armature)
    scene.frame_set(30)
    assert "pose is the take's own" in refusal(ops.warp, use_pose=True)
    bone = armature.pose.bones["UpperArm.R"]
    bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion((1, 0, 0), 0.7)
    bpy.context.view_layer.update()
    posed = np.array(armature.matrix_world @ armature.pose.bones["Hand.R"].head)
    ops.warp(use_pose=True, falloff=0.4)
    assert distance(path(armature, "Hand.R")[29], posed) < 1e-4
    assert distance(played(armature)[42:], before[42:]) < 1e-5


def test_a_target_out_of_reach_is_reported_and_the_body_stays_whole():
    armature = add(walk())
    before = played(armature)
    target = path(armature, "Hand.R", before)[59] + (0, 0, 3)
    ops.warp(bone="Hand.R", frame=60, target=target, falloff=0.7)
    miss = distance(path(armature, "Hand.R")[59], target)
    assert f'"Hand.R" is out of reach: it misses by {miss:.2f} m at frame 60' in warning()
    assert slide(armature, played(armature)) < slide(armature, before) + 5e-4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"bone": "Tail"}, 'no bone "Tail"'),
        ({"bone": ""}, "No bone is chosen"),
        ({"frame": 900}, "outside the take"),
        ({"target": (0, 0, float("nan"))}, "finite"),
    ],
)
def test_warp_says_what_is_missing(arguments, words):
    add(walk())
    assert words in refusal(ops.warp, **{"bone": "Head", "frame": 9} | arguments)


def test_goals_are_solved_together_and_kept_in_the_file(tmp_path):
    armature = add(walk())
    before = played(armature)
    rail = empty(path(armature, "Hand.R", before)[45] + (0, 0, 0.1))
    top = before[..., 2].max()
    ops.add_goal(kind="PIN", bone="Hand.R", object=rail.name, frame_start=42, frame_end=50)
    ops.add_goal(kind="BELOW", height=top - 0.2, frame_start=50, frame_end=70, falloff=0.7)
    ops.add_goal(kind="ABOVE", height=-0.001)
    armature = save_and_reopen(tmp_path)
    ops.solve_goals()
    after = played(armature)
    handle = np.array(bpy.data.objects["Handle"].location)
    assert distance(path(armature, "Hand.R", after)[41:50], handle) < 0.004
    assert top - 0.22 < after[49:70, ..., 2].max() < top - 0.196
    assert after[..., 2].min() > -0.005 and distance(after[100:], before[100:]) < 1e-5
    assert slide(armature, after) < slide(armature, before) + 2e-4
    assert pop(after) < 1.5 * pop(before) and not warning()
    assert all(0 <= row.miss < 0.004 for row in armature.smooth_segment.goals.rows)


def test_a_pinned_hand_follows_and_turns_with_a_moving_object():
    armature = add(performance("wave"))
    start = path(armature, "Hand.L")[29]
    cup = empty(start)
    for frame, rise in ((30, 0), (60, 0.3)):
        cup.location.z, cup.rotation_euler.x = start[2] + rise, -2 * rise
        for name in ("location", "rotation_euler"):
            cup.keyframe_insert(name, frame=frame)
    goal = {"object": cup.name, "frame_start": 30, "frame_end": 60, "turns_along": True}
    ops.add_goal(kind="PIN", bone="Hand.L", **goal)
    ops.solve_goals()
    grips = []
    for frame in (30, 45, 60):
        bpy.context.scene.frame_set(frame)
        hand = armature.matrix_world @ armature.pose.bones["Hand.L"].matrix
        grips.append(np.array(cup.matrix_world.inverted() @ hand))
    assert np.ptp(grips, axis=0).max() < 0.01 and np.abs(grips[0][:3, 3]).max() < 0.003


@pytest.mark.parametrize(("height", "half"), [(1.75, 0.2), (0.0, 0.1)], ids=["beam", "kerb"])
def test_a_walker_stays_out_of_a_box(height, half):
    armature = add(walk())
    before = played(armature)
    middle = path(armature, "Hips", before)[60] * (1, 1, 0) + (0, 0, height)
    bpy.ops.mesh.primitive_cube_add(location=middle, size=2)
    box, halves = bpy.context.object, np.array([1, 0.1, half])
    box.scale, bpy.context.view_layer.objects.active = halves, armature
    assert (np.abs(before - middle) < halves).all(axis=-1).any()
    ops.add_goal(kind="OUTSIDE", object=box.name)
    ops.solve_goals()
    after = played(armature)
    assert not (np.abs(after - middle) < halves).all(axis=-1).any() and not warning()
    assert slide(armature, after) < slide(armature, before) + 5e-4
    assert pop(after) < 2 * pop(before)


def test_goals_that_cannot_be_met_are_reported():
    armature = add(walk())
    assert "no goal" in refusal(ops.solve_goals)
    ops.add_goal(kind="PIN", bone="Hand.R", frame_start=500, frame_end=600)
    assert "no frame in the take" in refusal(ops.solve_goals)
    ops.remove_goal()
    ops.add_goal(kind="OUTSIDE")
    assert "no object" in refusal(ops.solve_goals)
    ops.remove_goal()
    ops.add_goal(kind="PIN", bone="Hand.R", frame_start=10, frame_end=100)
    ops.solve_goals()
    miss = armature.smooth_segment.goals.rows[0].miss
    assert miss > 1 and f'Pin of "Hand.R" is out of reach: it misses by {miss:.2f} m' in warning()


def first_flight(armature):
    take = takes.current_take(armature)
    lowest = played(armature)[..., 2].min(axis=(1, 2))
    first = int((lowest > 0.03).argmax())
    flying = slice(first, first + int((lowest[first:] < 0.03).argmax()))
    return centre_of_mass(forward(take.motion), take.anatomy)[flying]


@pytest.mark.parametrize("gravity", [9.81, 3.7])
def test_a_higher_jump_flies_on_a_parabola_under_the_scenes_gravity(gravity):
    armature = add(performance("jump", rate=60.0))
    old, before = first_flight(armature), played(armature)
    bpy.context.scene.gravity = (0, 0, -gravity)
    ops.change_jump(frame=1, higher=0.3)
    new = first_flight(armature)
    times = np.arange(len(new)) / 60
    arc = np.polyfit(times, new[:, 2], 2)
    assert -2 * arc[0] == pytest.approx(gravity, rel=0.02) and len(new) > len(old) + 8
    assert np.abs(np.polyval(arc, times) - new[:, 2]).max() < 0.003
    assert new[:, 2].max() - old[:, 2].max() == pytest.approx(0.3, abs=0.01)
    assert distance(played(armature)[-20:], before[-20:]) < 1e-4


def test_a_longer_jump_takes_all_after_it_along():
    armature = add(performance("jump"))
    before = played(armature)
    ops.change_jump(frame=1, longer=0.5)
    after = played(armature)
    assert distance(after[:5], before[:5]) < 1e-5
    assert np.linalg.norm(after[-1] - before[-1], axis=-1) == pytest.approx(0.5, abs=1e-3)
    assert "lowered by" in refusal(ops.change_jump, frame=1, higher=-2)
    add(walk())
    assert "no jump" in refusal(ops.change_jump, frame=1, higher=0.2)


@pytest.mark.parametrize(
    ("carrier", "offset"), [("Hand.R", (0.2, -0.1, 0.1)), ("Chest", (0, -0.3, 0))]
)
@pytest.mark.parametrize("by", ["parent", "constraint"])
def test_a_hand_is_pinned_to_what_the_body_carries(carrier, offset, by):
    armature, scene = add(performance("walk")), bpy.context.scene
    scene.collection.objects.link(prop := bpy.data.objects.new("Prop", None))
    scene.frame_set(60)
    bone = armature.pose.bones[carrier]
    wanted = Matrix.Translation(bone.head + Vector(offset))
    if by == "parent":
        prop.parent, prop.parent_type, prop.parent_bone = armature, "BONE", carrier
        prop.matrix_world = wanted
    else:
        link = prop.constraints.new("CHILD_OF")
        link.target, link.subtarget, prop.matrix_world = armature, carrier, wanted
        link.inverse_matrix = bone.matrix.inverted()

    def worst():
        hand = armature.pose.bones["Hand.L"]
        frames = (scene.frame_set(frame) for frame in range(50, 81))
        return max((hand.head - prop.matrix_world.translation).length for _ in frames)

    assert worst() > 0.2
    ops.add_goal(kind="PIN", bone="Hand.L", object="Prop", frame_start=50, frame_end=80)
    ops.solve_goals()
    missed = armature.smooth_segment.goals.rows[0].miss
    assert worst() == pytest.approx(missed, abs=1e-3) and missed < 0.005
    ops.edit_step(index=0)  # while the result plays, and has moved the prop
    assert worst() < 0.005
