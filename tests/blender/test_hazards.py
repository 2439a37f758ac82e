"""What goes wrong when people clean captures, tried on each tool that has a line in TOOLS."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton, concatenate
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.scene import keys, layers, playback, records
from smooth_and_segment.scene.slots import Slot
from smooth_and_segment.workflows.background import parcels
from smooth_and_segment.workflows.job import Job
from support import variants
from support.measures import pop, slide
from support.stage import (
    add,
    current,
    distance,
    keys_of,
    marker_list,
    performance,
    played,
    save_and_reopen,
)
from support.tools import TOOLS


def every_tool(test):
    tools = [tool for tool in TOOLS if test.__name__ not in tool.tested_apart]
    return pytest.mark.parametrize("tool", tools, ids=lambda tool: tool.operator)(test)


LEAVE_THE_FILE_ALONE = ("export", "find_similar", "diagnose")
WALK = performance("walk left")  # turns through 180 degrees
FORMS = [
    variants.flipped_signs,
    variants.in_modes,
    variants.like_mixamo,
    variants.travel_on_the_object,
    variants.travel_on_a_root_bone,
    variants.far_from_the_root,
    variants.with_extra_chains,
    variants.with_busy_fingers,
    variants.rest_along_one_axis,
    variants.position_and_scale_keys_everywhere,
    variants.odd_names,
    variants.unstamped,
    variants.on_subframes,
    pytest.param(variants.sharing_an_action, marks=pytest.mark.since(4, 4)),
]


def body(armature, step=1.0):
    """The figure's own joints, on every sample of what plays or every `step` of one."""
    timing = playback.played_timing(armature)
    frames = timing.first + timing.step * np.arange(0, timing.count - 1, step)
    names = armature.get("usual_names") or {name: name for name in WALK.skeleton.names[1:]}
    order = [armature.pose.bones.find(names[name]) for name in WALK.skeleton.names[1:]]
    return played(armature, frames)[:, order]


def cuts(armature):
    slot = current(armature)
    segmentation = slot and records.SEGMENTATION.get(slot)
    return (
        [t for each in segmentation.behaviours for t in (each.cut, *each.cycles)]
        if segmentation
        else []
    )


@cache
def plain_result(tool):
    armature = add(WALK)
    tool.run()
    result = body(armature, 5), cuts(armature)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return result


@every_tool
@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_take_does_not_change_the_result(tool, form):
    poses, times = plain_result(tool)
    armature = form(WALK)
    source, modes = current(armature), [bone.rotation_mode for bone in armature.pose.bones]
    before = keys_of(source.action, armature)
    tool.run()
    tolerance = dict(tool.looser).get(form.__name__, tool.tolerance)
    assert distance(body(armature, 5)[:, :, 0], poses[:, :, 0]) < tolerance
    assert cuts(armature) == pytest.approx(times, abs=0.1)
    assert keys_of(source.action, armature) == before
    assert [bone.rotation_mode for bone in armature.pose.bones] == modes


@every_tool
@pytest.mark.parametrize("form", [variants.flipped_signs, variants.in_modes])
def test_no_limb_of_a_new_action_spins_between_keys(tool, form):
    armature = form(WALK)
    source = current(armature)
    tool.run()
    if current(armature) != source:
        halves = body(armature, 0.5)
        assert distance(halves[1:-1:2], (halves[:-2:2] + halves[2::2]) / 2) < 0.02
    else:
        assert not tool.makes_action


@every_tool
def test_the_rate_does_not_change_the_result(tool):
    poses, times = plain_result(tool)
    armature = add(performance("walk left", rate=60.0))
    tool.run()
    assert cuts(armature) == pytest.approx(times, abs=0.1)
    if tool.keeps_time:
        assert distance(body(armature, 10)[: len(poses), :, 0], poses[:, :, 0]) < 0.02
    else:
        assert pop(body(armature, 2)) < 1.25 * pop(body(add(WALK)))


@every_tool
def test_feet_slide_no_more_than_before(tool):
    turns = WALK.rotations.copy()
    noise = np.random.default_rng(0).normal(0, np.radians(1), (len(WALK), 3))
    turns[:, 1] = rotations.multiply(turns[:, 1], rotations.from_rotvec(noise))
    armature = add(replace(WALK, rotations=turns))
    before = slide(armature, played(armature))
    tool.run()
    frames = playback.played_timing(armature).frames()
    assert slide(armature, played(armature, frames)) < (1.02 if tool.keeps_time else 1.25) * before


@every_tool
def test_nan_does_not_spread(tool):
    def spoil(curve, values):
        values[100:103] += np.nan if "Shin.L" in curve.data_path else 0

    poses, _ = plain_result(tool)
    armature = add(WALK)
    variants.rewrite_curves(armature, spoil)
    source = current(armature)
    tool.run()
    result = body(armature, 5)
    assert np.isfinite(result).all() or current(armature) == source
    if tool.keeps_time:
        assert distance(np.delete(result - poses, 20, axis=0)[:, :, 0], 0) < 0.01


@every_tool
def test_a_t_pose_first_frame_stays_apart(tool):
    poses, _ = plain_result(tool)
    away = WALK.map(np.array)
    away.translations[:, 1, 0] += 2
    armature = add(concatenate([Motion.at_rest(WALK.skeleton, WALK.rate), away]))
    tool.run()
    result = body(armature)[1:]
    assert pop(result) < 1.5 * pop(body(add(WALK)))
    if tool.keeps_time:
        moved = result[:10:5, :, 0] - poses[:2, :, 0]
        assert distance(moved, moved[-1, 0]) < 0.01
    assert not [time for time in cuts(armature) if 0 < time < 0.2]


def part_of_the_walk(*names):
    bones = [WALK.skeleton.names.index(name) for name in names]
    old = WALK.skeleton
    skeleton = Skeleton.from_bones(
        names, range(-1, len(names) - 1), old.rest_offsets[bones], old.tips[bones]
    )
    return replace(WALK.map(lambda values: values[:, [0, *bones]]), skeleton=skeleton)


@every_tool
@pytest.mark.parametrize("names", [("UpperArm.L",), ("UpperArm.L", "Forearm.L", "Hand.L")])
def test_a_rig_that_is_no_biped(tool, names):
    armature = add(part_of_the_walk(*names))
    before = played(armature)[:, :, 1:]
    if tool.needs_feet:
        assert "legs" in tool.refusal()
        return
    assert tool.run() == {"FINISHED"}
    after = played(armature)[:, :, 1:]
    assert distance(after, before) < 0.01 if tool.keeps_time else pop(after) < 2 * pop(before)


@every_tool
def test_the_source_survives_saving_and_one_undo_restores_all(tool, tmp_path):
    armature = variants.unstamped(WALK)
    before, poses = keys_of(bpy.data.actions["Take"], armature), played(armature)
    bpy.ops.ed.undo_push(message="Before")
    bpy.context.scene["mark"] = 1  # a tool without a step of its own would lose this one too
    bpy.ops.ed.undo_push(message="Marked")
    tool.run(undoable=True)
    bpy.ops.ed.undo()
    armature = bpy.data.objects["Take"]
    assert ("mark" in bpy.context.scene) == (tool.operator not in LEAVE_THE_FILE_ALONE)
    assert bpy.data.actions.keys() == ["Take"] and not marker_list()
    assert not armature.animation_data.nla_tracks and distance(played(armature), poses) < 1e-6
    tool.run()
    names, poses = bpy.data.actions.keys(), played(armature)
    armature = save_and_reopen(tmp_path)
    assert bpy.data.actions.keys() == names and distance(played(armature), poses) < 1e-6
    assert keys_of(bpy.data.actions["Take"], armature) == before


@every_tool
def test_other_peoples_data_still_works(tool):
    poses, _ = plain_result(tool)
    prop = add(performance("wave"), "Theirs").animation_data.action
    armature, scene = add(WALK), bpy.context.scene
    track = armature.animation_data.nla_tracks.new()
    track.name = "Theirs"
    track.strips.new("Wave", 1, prop)
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.timeline_markers.new("Shot", frame=9).camera = camera
    armature["blink"], armature["echo"] = 0.0, 0.0
    blink = current(armature).curve('["blink"]', 0, "")
    keys.write_keys(blink, np.array([1, len(WALK)]), np.array([1.0, len(WALK)]))
    blink.modifiers.new("LIMITS").use_max_y = True
    blink.modifiers[0].max_y = 150
    armature.driver_add('["echo"]').driver.expression = "frame * 2"
    tool.run()

    scene.frame_set(20)
    assert armature["echo"] == 40 and scene.timeline_markers["Shot"].camera == camera
    assert (track.name, track.mute, track.strips[0].action) == ("Theirs", False, prop)
    assert armature["blink"] == pytest.approx(20) if tool.keeps_time else armature["blink"] >= 20
    if tool.keeps_time:
        scene.frame_set(200)
        assert armature["blink"] == 150
    shown = played(armature, range(1, 5 * len(poses), 5))
    order = [armature.pose.bones.find(name) for name in WALK.skeleton.names[1:]]
    assert distance(shown[:, order], poses) < 1e-4


@every_tool
def test_tweak_mode_is_refused_with_the_way_out(tool):
    armature = add(WALK)
    data = armature.animation_data
    action, data.action = data.action, None
    strip = data.nla_tracks.new().strips.new("Shifted", 50, action)
    strip.select, data.nla_tracks.active = True, data.nla_tracks[0]
    data.use_tweak_mode = True
    assert data.use_tweak_mode and "press Tab" in tool.refusal()


@every_tool
def test_keys_under_an_ik_constraint(tool):
    armature = add(WALK)
    constraint = armature.pose.bones["Shin.L"].constraints.new("IK")
    constraint.target, constraint.chain_count = bpy.data.objects.new("Goal", None), 2
    if tool.refuses_ik:
        assert "Export the take" in tool.refusal()
    else:
        assert tool.run() == {"FINISHED"} and armature.pose.bones["Shin.L"].constraints[0].enabled


@every_tool
def test_a_library_override(tool, tmp_path):
    poses, _ = plain_result(tool)
    add(WALK)
    library = str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Take"]
    scene, linked = bpy.context.scene, wanted.objects[0]
    scene.render.fps = 30
    scene.collection.objects.link(linked)
    bpy.context.view_layer.objects.active = linked
    if tool.operator != "export":
        assert "library override" in tool.refusal()
    bpy.context.view_layer.objects.active = linked.override_create(remap_local_usages=True)
    bpy.context.object.override_library.is_system_override = False
    tool.run()
    assert distance(body(save_and_reopen(tmp_path), 5), poses) < 1e-4


@every_tool
def test_no_tool_updates_the_scene_frame_by_frame(tool):
    add(WALK)
    updates, handlers = [], bpy.app.handlers.frame_change_pre
    handlers.append(lambda *_: updates.append(1))
    tool.run()
    handlers.pop()
    assert len(updates) < 3


@every_tool
def test_the_computation_can_be_sent_to_another_process(tool, monkeypatch, tmp_path):
    """Blender's data is left out on the way, so this also shows that none of it is touched."""

    def run_apart(job):
        left = parcels.pack(job.compute, tmp_path / "job")
        parcels.pack(parcels.unpack(tmp_path / "job")(silent), tmp_path / "answer")
        done = parcels.unpack(tmp_path / "answer", left)()
        return run_apart(done) if isinstance(done, Job) else done

    poses, times = plain_result(tool)
    armature = add(WALK)
    monkeypatch.setattr(Job, "run", run_apart)
    tool.run()
    assert distance(body(armature, 5), poses) < 1e-6 and cuts(armature) == times


@every_tool
def test_a_kept_result_and_a_duplicate_stay_as_they_are(tool):
    armature = add(WALK)
    tool.run()
    kept = [action for action in bpy.data.actions if action.name != "Take"]
    for action in kept:
        action.asset_mark()
    keyed = [(action.name, keys_of(action, armature)) for action in kept]
    twin = armature.copy()
    bpy.context.scene.collection.objects.link(twin)
    poses = played(twin, range(1, 200, 9))
    tool.run()
    assert [(name, keys_of(bpy.data.actions[name], armature)) for name, _ in keyed] == keyed
    assert distance(played(twin, range(1, 200, 9)), poses) == 0


@every_tool
def test_a_layer_above_the_take_still_plays_or_is_named(tool):
    """An unpushed Combine action turns the head, above a take on the animator's own track."""
    poses, _ = plain_result(tool)
    armature = add(WALK)
    data, take = armature.animation_data, current(armature)
    data.action = None
    take.assign(data.nla_tracks.new().strips.new("Mine", 1, take.action))
    fix = Slot.new("Fix", armature)
    turn = rotations.from_rotvec(np.array([[0.6, 0, 0]]))
    layers.write(fix, np.ones(1), {'pose.bones["Head"].rotation_quaternion': turn})
    layers.start_keying(armature, fix, "Fix")
    tool.run()
    head, moved = WALK.skeleton.names.index("Head") - 1, body(armature, 5)[: len(poses)] - poses
    assert distance(np.delete(moved, head, axis=1)[:, :, 0], 0) < max(tool.tolerance, 0.003)
    is_named = "layers" in bpy.context.window_manager.smooth_segment.warning
    assert np.linalg.norm(moved[:, head, 1], axis=-1).min() > 0.05 or is_named
