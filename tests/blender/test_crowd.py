"""Crowds, judged by what Blender plays."""

from functools import partial

import bpy
import numpy as np
import pytest

from smooth_and_segment.workflows.crowd.training import NETWORK
from support import variants
from support.measures import slide
from support.paths import add_box, flat, inside, linked
from support.stage import (
    add,
    current,
    distance,
    keys_of,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    scene_state,
)

WALK = performance("walk left")
WALL = ((0, -5, 1), (3, 0.4, 2))
GOAL = -9j


def site(form=add):
    armature = form(WALK)
    linked("Goal").location = (0, GOAL.imag, 0)
    add_box(*WALL)
    return armature


def make(operator=ops.crowd, **arguments):
    return operator(**{"count": 5, "goal": "Goal", "obstacles": "Obstacles", "seed": 1} | arguments)


def members(kind="ARMATURE"):
    found = (each for each in bpy.data.collections["Crowd"].objects if each.type == kind)
    return sorted(found, key=lambda each: each.name)


def walked(bone="Hips"):
    """(times, people, 3), on every third frame."""
    scene, rows = bpy.context.scene, []
    step = 3 * scene.render.fps / 30
    for frame in np.arange(1, scene.frame_end + 1, step):
        scene.frame_set(int(frame), subframe=frame % 1)
        rows.append([each.matrix_world @ each.pose.bones[bone].head for each in members()])
    return np.array(rows)


def gaps(hips):
    return np.abs(flat(hips)[:, :, None] - flat(hips)[:, None]) + 9 * np.eye(hips.shape[1])


@pytest.mark.parametrize(
    "form",
    [
        add,
        variants.flipped_signs,
        variants.in_modes,
        variants.like_mixamo,
        variants.travel_on_the_object,
        variants.travel_on_a_root_bone,
        variants.odd_names,
        variants.unstamped,
    ],
)
def test_people_go_round_a_wall_and_stand_apart_near_the_goal(form):
    armature = site(form)
    before = keys_of(current(armature).action, armature)
    make()
    hips = walked(armature.get("usual_names", {}).get("Hips", "Hips"))
    assert np.abs(flat(hips[0])).max() < 2.5 and np.abs(flat(hips[-1]) - GOAL).max() < 2
    assert not inside(hips, *WALL).any() and gaps(hips).min() > 0.35
    assert (
        distance(hips[-1], hips[-2]) < 0.01 and 0.8 < hips[..., 2].min() < hips[..., 2].max() < 1.1
    )
    assert bpy.context.object == armature and keys_of(current(armature).action, armature) == before


def test_copies_differ_share_their_data_keep_their_skins_and_do_not_slide(tmp_path):
    armature, skin = site(), add_box((0, 0, 1), (0.3, 0.3, 0.3), "Skins")
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    skin.vertex_groups.new(name="Hips").add(range(8), 1, "REPLACE")
    make()
    armature = save_and_reopen(tmp_path)
    people, skins = members(), members("MESH")
    assert {each.data for each in people} == {armature.data} and len({s.data for s in skins}) == 1
    assert [each.modifiers[0].object for each in skins] == people
    assert len({round(each.scale.x, 4) for each in people}) == 5
    hips = walked()
    assert len(set((np.abs(flat(hips - hips[0])) > 0.3).argmax(axis=0))) > 2
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    shown = skins[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert (
        distance(np.mean([shown.matrix_world @ v.co for v in shown.data.vertices], 0), hips[-1, 0])
        < 0.15
    )
    assert slide(people[0], played(people[0])) * 30 < 0.006


def test_a_seed_gives_one_crowd_which_replaces_the_last_and_one_undo_removes():
    site()
    before = scene_state()
    bpy.ops.ed.undo_push(message="Before")
    make(partial(ops.crowd, "EXEC_DEFAULT", True))
    first, names = walked(), scene_state()[0]
    bpy.ops.ed.undo()
    assert scene_state() == before
    make(seed=2)
    assert distance(walked()[:9], first[:9]) > 0.1
    make()
    assert distance(walked()[: len(first)], first) == 0 and scene_state()[0] == names
    ops.remove_crowd()
    assert scene_state()[0] == before[0] and "Crowd" not in bpy.data.collections


def test_previewed_paths_are_edited_and_then_bound():
    site()
    assert "Preview Paths" in refusal(ops.bind_crowd)
    make(ops.preview_crowd, count=2)
    assert "Crowd" not in bpy.data.collections
    curve = bpy.data.objects["Path 001"]
    last = curve.data.splines[0].bezier_points[-1]
    for part in ("co", "handle_left", "handle_right"):
        getattr(last, part).y -= 3
    end = np.array(curve.location + last.co)
    bpy.context.view_layer.objects.active = curve
    ops.bind_crowd()
    assert abs(flat(walked()[-1, 0] - end)) < 0.2


def test_following_a_leader_and_gathering():
    site()
    leader = bpy.data.objects["Goal"]
    for frame, place in ((1, (2, 0, 0)), (200, (8, 0, 0)), (400, (8, 6, 0))):
        leader.location = place
        leader.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_end = 400
    make(behaviour="FOLLOW")
    hips = flat(walked())
    assert abs(hips[75].mean() - 8) < 3.5 and np.abs(hips[-1] - (8 + 6j)).max() < 2.5
    make(behaviour="GATHER", area=add_box((20, 0, 0), (12, 12, 0), "Areas").name)
    spreads = flat(walked())[[0, -1]].std(axis=1)
    assert spreads[0] > 3 and spreads[1] < 1.3


def test_those_who_have_arrived_face_the_goal_and_play_the_idle_out_of_phase():
    add(performance("wave"), "Wave")
    site()
    make(clips=[{"name": "Take"}, {"name": "Wave"}])
    bpy.context.scene.frame_start = start = bpy.context.scene.frame_end
    shown = [played(each, range(start, start + 240, 6))[:, :, 0] for each in members()]
    bone = members()[0].pose.bones.find
    hands = np.array([each[:, [bone("Hand.L"), bone("Hand.R")], 2].max(axis=1) for each in shown])
    assert np.ptp(hands, axis=1).min() > 0.3 and np.ptp(hands, axis=0).mean() > 0.2
    for each in shown:
        left, right = flat(each[:, [bone("Thigh.L"), bone("Thigh.R")]]).mean(axis=0)
        ahead = GOAL - (left + right) / 2
        assert abs(ahead) < 0.5 or abs(np.angle((left - right) / 1j / ahead, deg=True)) < 35
        assert np.ptp(each[:, [bone("Toe.L"), bone("Toe.R")]], axis=0).max() < 0.01


def test_everyone_plays_one_action_of_steps_and_has_few_keys_of_their_own():
    site()
    make()
    actions = [
        {track.name: track.strips[0].action for track in each.animation_data.nla_tracks}
        for each in members()
    ]
    assert len({each[name] for each in actions for name in ("Steps", "Idle")}) == 1
    for person, own in zip(members(), actions, strict=True):
        assert len(keys_of(own["Path"], person)) == 4


def test_feet_stay_on_a_sloping_ground_which_may_be_among_the_obstacles():
    def heights(points):
        return 1 - 0.2 * points[..., 1] + 0.1 * points[..., 0]

    site()
    ground = add_box((0, 0, 0), (30, 30, 0))
    for vertex in ground.data.vertices:
        vertex.co.z = heights(np.array(vertex.co))
    wall = bpy.data.objects["Box"]
    wall.location.z += 2
    make(ground=ground.name, count=2)
    for person in members():
        poses = played(person, range(1, bpy.context.scene.frame_end))[:, :, 0]
        toes = poses[:, [person.pose.bones.find(name) for name in ("Toe.L", "Toe.R")]]
        assert np.abs((toes[..., 2] - heights(toes)).min(axis=1) - 0.025).max() < 0.04
        stillest = np.linalg.norm(np.diff(toes, axis=0), axis=2).min(axis=1)
        assert stillest.mean() * 30 < 0.08 and abs(flat(poses[-1, 0]) - GOAL) < 2
        assert not inside(poses[:, 0], wall.location, WALL[1]).any()
    ground.location.x = 100
    assert "ground is not under" in refusal(make, ground=ground.name, count=1)


def test_people_keep_out_of_the_way_of_an_obstacle_that_its_parent_moves():
    site()
    car, size = add_box((0, -4.5, 1), (4, 2, 2), "Cars"), (4.2, 2.2, 4)
    car.parent = linked("Driver")
    for frame, x in ((1, -7), (300, 7)):
        car.parent.location.x = x
        car.parent.keyframe_insert("location", frame=frame)

    def hits(obstacles):
        make(obstacles=obstacles)
        hips, found = walked(), 0
        for number, places in enumerate(hips):
            bpy.context.scene.frame_set(1 + 3 * number)
            found += inside(places, car.matrix_world.translation, size).sum()
        assert np.abs(flat(hips[-1]) - GOAL).max() < 2.5
        return found

    assert hits("") > 0 and hits("Cars") == 0


def test_any_object_flocks_over_a_wall_in_three_dimensions():
    bird, wall = add_box((0, 0, 2), (0.3, 0.3, 0.1), "Birds"), ((0, -4, 1.5), (12, 0.4, 3))
    linked("Goal").location = (0, -8, 2)
    add_box(*wall)
    make(rider=bird.name, count=8)
    scene, rows = bpy.context.scene, []
    for frame in range(1, scene.frame_end + 1, 2):
        scene.frame_set(frame)
        rows.append([each.matrix_world.translation[:] for each in members("MESH")])
    flown = np.array(rows)
    assert flown.shape[1] == 8 and not inside(flown, *wall).any()
    assert distance(flown[-1], np.array([0, -8, 2])) < 1.5 and np.ptp(flown[..., 2]) > 1.2


def test_training_keeps_its_network_and_curve_in_the_scene(tmp_path):
    site()
    make(ops.train_crowd, population=12, generations=3)
    save_and_reopen(tmp_path)
    network = NETWORK.get(bpy.context.scene)
    assert network.weights.shape == (152,) and len(network.curve) == 3
    make()
    assert np.abs(flat(walked()[-1]) - GOAL).max() < 2
    ops.reset_crowd_network()
    assert NETWORK.get(bpy.context.scene) is None


def test_what_cannot_be_done_is_said_before_any_work():
    site()
    assert "from 1 to 2,000" in refusal(make, count=2001)
    assert "No goal is chosen" in refusal(make, goal="")
    assert "room" in refusal(make, count=60, area=add_box((9, 0, 0), (1, 1, 0), "Areas").name)
    for middle, size in (
        ((0, -7), (4, 0.2)),
        ((0, -11), (4, 0.2)),
        ((2, -9), (0.2, 4)),
        ((-2, -9), (0.2, 4)),
    ):
        add_box((*middle, 1), (*size, 2), "Pen")
    assert "walled in" in refusal(make, obstacles="Pen")
    add_box((0, 0, 1), (3, 3, 2), "Crate")
    assert "inside an obstacle" in refusal(make, obstacles="Crate")
