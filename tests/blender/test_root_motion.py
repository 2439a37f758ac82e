"""Move Travel on a rig without a root bone, judged by what Blender plays."""

import json

import bpy
import numpy as np
import pytest

import smooth_and_segment
from smooth_and_segment.scene import layers, records, takes
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.workflows import exporting, stacks
from support import variants
from support.captures import capture_path
from support.characters import add_character, stretched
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

WALK = performance("walk left")
FRAMES = range(1, 200, 9)


def body(armature, frames=FRAMES):
    return played(armature, frames)[:, [*map(armature.pose.bones.find, WALK.skeleton.names[1:])]]


def root(armature, frames=FRAMES):
    return played(armature, frames)[:, armature.pose.bones.find("root"), 0]


def switch_to(armature, name):
    """As in the Action Editor."""
    data = armature.animation_data
    data.action = bpy.data.actions[name]
    if hasattr(data, "action_slot"):
        data.action_slot = data.action.slots[0]


def riding(motion):
    armature = add(motion)
    armature.parent = cart = bpy.data.objects.new("Cart", None)
    bpy.context.scene.collection.objects.link(cart)
    for frame in (1, 200):
        cart.location.x = frame / 200
        cart.keyframe_insert("location", frame=frame)
    return armature


FORMS = [
    add,
    variants.like_mixamo,
    variants.in_modes,
    variants.travel_on_the_object,
    variants.with_extra_chains,
    riding,
]


@pytest.mark.parametrize("form", FORMS)
def test_one_root_is_added_and_follows_the_hips_on_the_floor(form):
    armature = form(WALK)
    before, source = body(armature), current(armature).action
    keys = keys_of(source, armature)
    ops.move_travel(to="ROOT")
    assert [bone.name for bone in armature.data.bones if not bone.parent] == ["root"]
    assert distance(body(armature), before) < 1e-4 and keys_of(source, armature) == keys
    path = root(armature)
    assert distance(path[:, :2], before[:, 0, 0, :2]) < 0.1 and np.abs(path[:, 2]).max() < 1e-4
    assert takes.same_rig(records.RIG.get(current(armature)), takes.keyed_rig(armature))
    ops.move_travel(to="ROOT")
    assert len([bone for bone in armature.data.bones if "root" in bone.name]) == 1


def test_older_actions_play_as_before_even_without_the_addon(tmp_path):
    armature = variants.like_mixamo(WALK)
    before = body(armature)
    ops.move_travel(to="ROOT")
    armature = save_and_reopen(tmp_path)
    smooth_and_segment.unregister()
    try:
        assert np.linalg.norm(root(armature)[-1]) > 1
        switch_to(armature, "Take")
        assert distance(body(armature), before) < 1e-4
    finally:
        smooth_and_segment.register()


def test_older_actions_and_other_performers_are_still_clips(tmp_path):
    tall = add_character(stretched(legs=1.2))
    add(performance("squat"), "Squat")
    armature = add(WALK)
    ops.retarget(target=tall.name)
    ops.move_travel(to="ROOT")
    assert takes.read_clip(armature, "Take").slot.name == "Take"
    assert not [name for name in exporting.offered_clips(armature) if "rest" in name]
    ops.sequence(clips=[{"name": name} for name in ("Take on root", "Take on Hero", "Squat")])
    hips = played(armature, range(1, 500, 2))[:, armature.pose.bones.find("Hips"), 0]
    assert np.linalg.norm(np.diff(hips, axis=0), axis=1).max() < 0.15


def test_the_stack_beneath_runs_again_and_the_step_can_be_switched_off():
    armature = add(WALK)
    ops.clean_up()
    ops.move_travel(to="OBJECT")
    before = body(armature)
    ops.edit_step(index=1, settings=json.dumps({"to": "ROOT"}))
    assert distance(body(armature), before) < 1e-4 and np.linalg.norm(root(armature)[-1]) > 1
    ops.edit_step(index=0, settings=json.dumps({"strength": 0.5}))
    assert distance(body(armature), before) < 0.01 and np.linalg.norm(root(armature)[-1]) > 1
    ops.edit_step(index=1, enabled=False)
    assert distance(body(armature), before) < 0.01 and not root(armature).any()


@pytest.mark.parametrize("form", [add, variants.in_modes])
def test_a_layer_on_the_hips_does_what_it_did(form):
    armature = form(WALK)
    hips = armature.pose.bones["Hips"]
    if form is not add:
        hips.rotation_mode = hips.rotation_mode.replace("QUATERNION", "XYZ")
    ops.add_layer(name="Lean")
    for frame, amount in ((1, 0), (120, 0.2)):
        bpy.context.scene.frame_set(frame)
        hips.location.x += amount
        hips.rotation_euler.x += amount
        hips.keyframe_insert("location")
        hips.keyframe_insert("rotation_euler")
    before, own = body(armature), layers.listed(armature)[0].slots[0].action
    keys = keys_of(own, armature)
    ops.move_travel(to="ROOT")
    assert distance(body(armature), before) < 1e-3 and keys_of(own, armature) == keys
    ops.edit_step(index=0, enabled=False)
    assert distance(body(armature), before) < 1e-3
    assert [layer.name for layer in layers.playing(armature)] == ["Lean"]


def test_a_skin_stays_as_it_was_with_the_armature_hidden():
    ops.import_capture(filepath=str(capture_path("exporters/cesium_man.glb")))
    armature = bpy.context.object
    mesh = next(each for each in bpy.data.objects if each.find_armature() == armature)
    mesh.vertex_groups.new(name="root").add(range(500), 1, "REPLACE")

    def skin():
        bpy.context.scene.frame_set(20)
        shown = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])

    before = skin()
    select_only([mesh])
    armature.hide_set(True)
    ops.move_travel(to="ROOT")
    assert "root" in armature.data.bones and distance(skin(), before) < 1e-4
    assert bpy.context.selected_objects == [mesh] == [bpy.context.object]


def test_a_twin_that_shares_the_bones_keeps_its_poses_and_its_ik():
    armature = add(WALK)
    twin, goal = armature.copy(), bpy.data.objects.new("Goal", None)
    for each in (twin, goal):
        bpy.context.scene.collection.objects.link(each)
    twin.pose.bones["Hand.L"].constraints.new("IK").target = goal
    before = body(twin)
    bpy.ops.object.mode_set(mode="POSE")
    ops.move_travel(to="ROOT")
    assert armature.mode == "POSE" and distance(body(twin), before) < 1e-3


def test_a_bone_that_has_the_name_keeps_it():
    armature = add(WALK)
    armature.data.bones["Hips"].name = "Root"
    ops.move_travel(to="ROOT")
    assert armature.data.bones["Root"].parent.name == "root_motion"


def test_a_stopped_job_or_an_undo_leaves_no_bone():
    armature = add(WALK)
    stacks.add(armature, "move_travel", {"to": "ROOT"}).compute(lambda fraction: None)
    assert "root" not in armature.data.bones
    bpy.ops.ed.undo_push()
    ops.move_travel("EXEC_DEFAULT", True, to="ROOT")
    assert "root" in armature.data.bones
    bpy.ops.ed.undo()
    assert "root" not in bpy.context.object.data.bones


def test_linked_bones_are_refused_with_the_way_out(tmp_path):
    armature, path = add(WALK), str(tmp_path / "bones.blend")
    bpy.data.libraries.write(path, {armature.data})
    with bpy.data.libraries.load(path, link=True) as (offered, wanted):
        wanted.armatures = offered.armatures
    armature.data = wanted.armatures[0]
    assert "linked from another file" in refusal(ops.move_travel, to="ROOT")


def test_the_root_carries_what_is_chosen():
    armature = add(performance("walk left", "jump"))
    frames = range(1, bpy.context.scene.frame_end, 3)
    before = body(armature, frames)
    ops.move_travel(to="ROOT", sideways=False, turning=False, height=True)
    path = root(armature, frames)
    assert distance(body(armature, frames), before) < 1e-4
    assert np.linalg.svd(path[:, :2] - path[0, :2], compute_uv=False)[1] < 1e-3
    assert np.ptp(path[:, 1]) > 1 and armature.pose.bones["root"].rotation_quaternion.angle < 1e-4
    assert path[:40, 2] == pytest.approx(0, abs=1e-6) and path[:, 2].max() > 0.1
