"""On a control rig, the deforming bones do what a plain skeleton would."""

import re
from functools import partial

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector

from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import playback, takes
from smooth_and_segment.scene.armatures import select_only
from support import control_rigs as rigs
from support.captures import capture
from support.characters import add_character
from support.paths import linked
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
)
from support.tools import TOOLS

WALK = performance("walk left").cut(0, 150)
RIGS = {
    "one chain": rigs.one_chain,
    "three chains in IK": rigs.three_chains,
    "three chains in FK": partial(rigs.three_chains, 1.0),
    "careless": rigs.carelessly,
    "Rigify in IK": rigs.rigify,
}


def performing(make, motion=WALK):
    rig, source = make(), add(motion, "Capture")
    ops.retarget(target=rig.name)
    bpy.data.actions.remove(current(source).action)
    bpy.data.objects.remove(source)
    select_only([rig])
    return rig


def plain_twin(rig):
    """A plain skeleton that plays what the rig shows."""
    take = takes.current_take(rig)
    twin = add(take.motion, "Twin")
    twin["joints"] = [take.rig.body_bone(name) for name in rig.get("joints", rigs.JOINTS)]
    for each in (rig, twin):
        each["usual_names"] = dict(zip(rigs.JOINTS, twin["joints"], strict=True))
    assert distance(joints(twin), joints(rig)) < 1e-4
    return twin


def joints(armature, step=3):
    return rigs.joints(armature, playback.played_timing(armature).frames()[::step])


def as_on_a_plain_skeleton(rig, run, tolerance=0.002):
    twin, source = plain_twin(rig), current(rig)
    before = keys_of(source.action, rig)
    run()
    timing, warned = playback.played_timing(twin), session().warning
    wanted = rigs.joints(twin, timing.frames()[::5])
    select_only([rig])
    run()
    assert session().warning == warned.replace("Twin", rig.name)
    assert playback.played_timing(rig).last == pytest.approx(timing.last)
    assert distance(rigs.joints(rig, timing.frames()[::5]), wanted) < tolerance
    assert keys_of(source.action, rig) == before


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.operator)
def test_every_tool(tool):
    make = rigs.three_chains if TOOLS.index(tool) % 2 else rigs.one_chain
    as_on_a_plain_skeleton(performing(make), tool.run)


@pytest.mark.parametrize("kind", RIGS)
def test_boxing_comes_out_as_on_a_plain_skeleton_and_can_be_a_source(kind):
    boxing = capture("actions/13_17.bvh").cut(4, 480, 16)
    rig = RIGS[kind]()
    body = takes.live_rig(rig)
    twin = add(body.to_motion({}), "Twin")
    twin.animation_data_clear()
    twin.matrix_basis = rig.matrix_basis
    twin["joints"] = [body.body_bone(name) for name in rig.get("joints", rigs.JOINTS)]
    add(boxing)
    for target in (twin, rig):
        ops.retarget(target=target.name)
        assert "cannot" not in session().warning
    assert distance(joints(rig, 1), joints(twin, 1)) < 0.002
    heroes = [add_character(), add_character()]
    for source, hero in zip((twin, rig), heroes, strict=True):
        select_only([source])
        ops.retarget(target=hero.name)
    assert distance(*map(joints, heroes)) < 0.005


def test_on_rigify_a_loop_goes_on_and_mirrors_and_its_root_travels():
    rig = performing(rigs.rigify, capture("locomotion/16_15.bvh").cut(4, None, 6))
    twin, results = plain_twin(rig), []
    for each in (twin, rig):
        select_only([each])
        ops.make_loop()
        frames = np.arange(1, 2.5 * playback.played_timing(each).last, 4).round()
        results.append([rigs.joints(each, frames)])
        ops.mirror()
        ops.move_travel(to="ROOT")
        results[-1].append(rigs.joints(each, frames))
    assert distance(*np.array(results)) < 0.002 and not session().warning
    root = played(rig, frames)[:, rig.pose.bones.find("root"), 0]
    assert distance(root[0], root[-1]) > 2 and distance(root[:, :2], results[1][1][:, 0, :2]) < 0.2
    # With poles the solver squashes a little differently, which was not checked when writing.
    for properties, tolerance in (({"pole_vector": True}, 0.01), ({"IK_FK": 1.0}, 0.002)):
        rigs.switch(rig, **properties)
        assert distance(rigs.joints(rig, frames), results[0][1]) < tolerance
    keyed = {curve.data_path.split('"')[1][:4] for curve in current(rig).curves() if curve.group}
    assert keyed.isdisjoint({"DEF-", "ORG-", "MCH-"})


def key(owner, path, *values):
    for frame, value in zip((1, 11, 21), values, strict=True):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def test_what_an_animator_keyed_on_rigify_is_kept():
    rig, rest = rigs.rigify(), (1, 0, 0, 0)
    bones = rig.pose.bones
    key(bones["torso"], "location", (0, 0, -0.1), (0.1, 0, -0.2), (0, 0, -0.1))
    key(bones["chest"], "rotation_quaternion", rest, (0.95, 0.1, 0, 0.3), rest)
    key(bones["hips"], "rotation_quaternion", rest, (0.98, 0, 0.1, -0.15), rest)
    key(bones["foot_heel_ik.L"], "rotation_euler", (0, 0, 0), (0.6, 0, 0), (0, 0, 0))
    key(bones["hand_ik.R"], "location", (0, 0, 0), (0.2, -0.2, 0), (0.1, 0, 0))
    key(bones["jaw_master"], "rotation_quaternion", rest, (0.98, 0.2, 0, 0), rest)
    bones["f_index.01_master.L"].scale.y = 0.6
    bones["root"].scale = (1.2,) * 3
    deforming = [bone.bone.use_deform for bone in bones]
    before = played(rig, range(5, 20))[:, deforming]
    ops.trim(frame_start=5, frame_end=19)
    after = played(rig, playback.played_timing(rig).frames())[:, deforming]
    assert distance(after, before) < 0.002 and not session().warning


def test_a_stack_runs_again_on_the_controls():
    def steps():
        ops.smooth()
        ops.mirror()
        ops.retime(speed=1.5)
        ops.edit_step(index=1, enabled=False)

    as_on_a_plain_skeleton(performing(rigs.one_chain), steps)


def test_a_layer_on_a_control_stays_above_the_take_and_goes_into_another_character():
    rig = performing(rigs.one_chain)
    before = joints(rig)
    ops.add_layer()
    key(rig.pose.bones["cog"], "location", *[(0, 0, -0.1)] * 3)
    lowered = joints(rig)
    ops.smooth()
    assert distance(joints(rig), lowered) < 0.01 < 0.09 < distance(lowered, before)
    hero = add_character()
    ops.retarget(target=hero.name)
    assert joints(hero)[:, 0, 2].mean() == pytest.approx(lowered[:, 0, 2].mean(), abs=0.02)


FIXES = {
    "one chain": {"cog": (0.05, 0.02, -0.1), "grip2": (0.05, 0.1, 0.1), "aim0": (0.3, 0, 0)},
    "three chains in IK": {"shoe0": (0.05, 0.03, 0.1), "roll1": None, "Head": None},
    "three chains in FK": {"a Forearm.L": None, "a Thigh.R": None},
    "Rigify in IK": {"foot_ik.L": (0.05, -0.05, 0.1), "hand_ik.R": (0.05, 0, 0.1), "chest": None},
}


def fix_in_a_layer(rig, fixes):
    ops.add_layer()
    for name, shift in fixes.items():
        bone, turn = rig.pose.bones[name], Euler((0.2, 0.1, 0.3))
        if shift:
            path, value = "location", bone.location + Vector(shift)
        elif bone.rotation_mode == "QUATERNION":
            path, value = "rotation_quaternion", bone.rotation_quaternion @ turn.to_quaternion()
        else:
            path, value = "rotation_euler", np.add(bone.rotation_euler, turn)
        setattr(bone, path, value)
        bone.keyframe_insert(path)


@pytest.mark.parametrize("kind", FIXES)
def test_a_layer_on_controls_follows_a_mirror(kind):
    rig = performing(RIGS[kind], WALK.cut(105, 125))
    plain = joints(rig)
    fix_in_a_layer(rig, FIXES[kind])
    fixed = joints(rig)
    ops.mirror()
    assert not session().warning and distance(fixed, plain) > 0.05
    images = joints(rig)[:, [rigs.JOINTS.index(bpy.utils.flip_name(n)) for n in rigs.JOINTS]]
    points, mirrored = (each.reshape(-1, 3) for each in (fixed, images))
    points, mirrored = points - points.mean(axis=0), mirrored - mirrored.mean(axis=0)
    left, _, right = np.linalg.svd(points.T @ mirrored)
    assert np.linalg.det(left @ right) < 0 and distance(points @ left @ right, mirrored) < 0.005


def test_a_layer_cannot_follow_a_mirror_from_an_arm_in_ik_to_one_in_fk():
    rig = performing(rigs.rigify, WALK.cut(105, 115))
    rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    rig.update_tag()
    bpy.context.view_layer.update()
    fix_in_a_layer(rig, {"hand_ik.R": (0, 0, 0.2)})
    ops.mirror()
    assert "cannot follow this change" in session().warning


@pytest.mark.parametrize("kind", RIGS)
def test_handles_key_the_controls(kind, tmp_path):
    rig, frames = performing(RIGS[kind], WALK.cut(0, 45)), range(1, 46, 2)
    before, hips, hand = rigs.joints(rig, frames), (0.02, 0.03, -0.08), (0.04, -0.03, 0.12)
    actions = bpy.data.actions.keys()
    for part, offset in (("HIPS", hips), ("RIGHT_HAND", hand)):
        ops.add_handle(part=part, frame_start=18, frame_end=28)
        bpy.context.object.location = offset
        bpy.context.view_layer.update()
    chosen = [rigs.JOINTS.index(name) for name in ("Hips", "Hand.R", "Foot.L", "Foot.R")]
    wanted = np.array([hips, hand, (0, 0, 0), (0, 0, 0)])
    assert distance((rigs.joints(rig, frames) - before)[9:14, chosen], wanted) < 0.02
    name = rig.name
    save_and_reopen(tmp_path)
    ops.apply_handles()
    moved = rigs.joints(bpy.data.objects[name], frames) - before
    assert distance(moved[9:14, chosen], wanted) < 0.002 and not session().warning
    assert distance(moved[[0, 1, 2, -2, -1]], 0) < 1e-4
    assert sorted(bpy.data.actions.keys()) == sorted(["Handles", *actions])


def test_reduced_keys_are_few_and_within_the_tolerance():
    rig = performing(rigs.three_chains)
    before, dense = joints(rig, 1), sum(len(c.keyframe_points) for c in current(rig).curves())
    ops.reduce_keys(tolerance=0.005)
    assert sum(len(curve.keyframe_points) for curve in current(rig).curves()) < dense / 3
    assert distance(joints(rig, 1), before) < 0.0051 and not session().warning


def test_a_crowd_of_control_rigs_walks():
    performing(rigs.one_chain, performance("walk left"))
    linked("Goal").location = (0, -5, 0)
    ops.crowd(count=2, goal="Goal", seed=1)
    for member in bpy.data.collections["Crowd"].objects:
        shown = joints(member, 10)
        assert distance(shown[0, 0], shown[-1, 0]) > 2
        assert distance(shown[:, [4, 7], :2], shown[:, :1, :2]) < 0.7


def test_a_pose_that_the_controls_cannot_give_is_named_and_measured():
    rig = performing(rigs.one_chain, WALK.cut(0, 60))
    twin = plain_twin(rig)
    for each in (twin, rig):
        select_only([each])
        if each == rig:
            limit = rig.pose.bones["grip2"].constraints.new("LIMIT_LOCATION")
            limit.use_max_z, limit.max_z = True, 1.0
        hand = rigs.joints(each, [40])[0, rigs.JOINTS.index("Hand.L")]
        ops.warp(bone="Hand.L", frame=40, target=(*hand[:2], 1.07))
    named = re.search(
        r'cannot give .* "(.*)" is off by up to (.*) mm, at frame 4', session().warning
    )
    assert named, session().warning
    assert named[1] in ("Forearm.L", "Hand.L")
    assert float(named[2]) / 1000 == pytest.approx(
        distance(joints(rig, 1), joints(twin, 1)), abs=0.02
    )


def test_a_leg_that_follows_an_object_is_refused_with_a_harmless_way_out():
    rig = performing(rigs.one_chain)
    rig.pose.bones["Shin.L"].constraints[0].target = linked("Goal")
    message = refusal(ops.lock_feet)
    assert '"Thigh.L"' in message and "Export the take" in message


def test_no_mesh_is_evaluated_and_nothing_is_left_behind():
    rig = performing(rigs.one_chain)
    mesh = bpy.data.objects.new("Skin", bpy.data.meshes.new("Skin"))
    mesh.modifiers.new("Armature", "ARMATURE").object = rig
    bpy.context.scene.collection.objects.link(mesh)
    bpy.context.scene.frame_set(7)
    seen, handlers = [], bpy.app.handlers.frame_change_post
    handlers.append(lambda _, graph: seen.append(any(o.type == "MESH" for o in graph.objects)))
    ops.mirror()
    handlers.pop()
    assert sum(seen) < 3 and len(WALK) < len(seen) <= 4 * len(WALK)
    assert len(bpy.data.scenes) == 1 and bpy.context.scene.frame_current == 7


def test_a_library_override_of_a_rig_and_channels_that_the_source_leaves_alone(tmp_path):
    rig = performing(rigs.three_chains, WALK.cut(0, 60))
    name, before, library = rig.name, joints(rig), str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    rig = wanted.objects[0].override_create(remap_local_usages=True)
    rig.override_library.is_system_override = False
    select_only([rig])
    ops.move_travel(to="OBJECT")
    assert distance(joints(rig), before) < 0.002
    bpy.context.scene.frame_set(50)  # where the result has moved the object far
    ops.edit_step(index=0, settings='{"to": "ROOT"}')
    assert distance(joints(rig), before) < 0.002 and not session().warning


def test_a_skeleton_with_a_constrained_twist_bone_stays_plain():
    armature = add(WALK)
    twist = armature.pose.bones["Forearm.L"].constraints.new("COPY_ROTATION")
    twist.target, twist.subtarget, twist.use_x, twist.use_z = armature, "Hand.R", False, False
    rig = takes.live_rig(armature)
    assert rig is rig.keyed


@pytest.mark.parametrize(
    ("make", "operator"),
    [
        *((add_character, operator) for operator in ("lock_feet", "make_loop", "reduce_keys")),
        (rigs.one_chain, "mirror"),
    ],
)
def test_an_animated_parent_is_followed(make, operator):
    """It carries the travel, so without it the feet would seem to slide."""
    rig = performing(make)
    shown, carrier = joints(rig, 1), linked("Carrier")
    ops.move_travel(to="OBJECT")
    slot = current(rig)
    action = slot.copy("Travel")
    for holder, is_objects in ((action, False), (slot, True)):
        for curve in holder.curves():
            curve.mute = curve.data_path.startswith("pose") != is_objects
    action.assign(carrier.animation_data_create())
    carrier.rotation_mode, rig.parent = rig.rotation_mode, carrier
    rig.matrix_basis.identity()
    assert distance(joints(rig, 1), shown) < 1e-4
    as_on_a_plain_skeleton(
        rig, getattr(ops, operator), 0.01 if operator == "reduce_keys" else 0.002
    )
