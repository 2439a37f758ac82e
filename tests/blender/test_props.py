"""Props and cameras: smoothed alone, and kept in the hand whatever is done to the body."""

import json
import time

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.props.paths import Carriers, Path
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import company, playback
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.rig import from_quats, property_name
from smooth_and_segment.scene.slots import Slot
from smooth_and_segment.workflows.background import worker
from smooth_and_segment.workflows.clean_up import clean_up
from smooth_and_segment.workflows.company import alone, importing
from smooth_and_segment.workflows.retargeting import retarget
from smooth_and_segment.workflows.settings import settings_from
from smooth_and_segment.workflows.steps import STEPS
from support import control_rigs, faces, props
from support.company import (
    add_face,
    add_prop,
    hand_name,
    key,
    matrices,
    mesh,
    on_prop,
    shape,
    spread,
)
from support.stage import add, keys_of, ops, performance, refusal

SHOW = performance("walk left", "wave")
FRAMES = 1 + np.arange(len(SHOW))
LEFT, RIGHT = (hand_name(SHOW, side) for side in (0, 1))
STAFF = ((-0.02, -0.7, -0.02), (0.02, 0.7, 0.02))


def frames_of(armature):
    return playback.played_timing(armature).frames()[::2]


def armed(motion=SHOW, **when):
    armature = add(motion)
    return armature, add_prop(props.in_hand(motion, **when))


def smaller(name="Target"):
    """Of 70% the size, with shoulders that are wider for it, and hands that have other axes."""
    target = add(SHOW, name)
    target.animation_data_clear()
    for bone in target.pose.bones:
        bone.matrix_basis.identity()
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in target.data.edit_bones:
        bone.use_connect = False
    arms = [target.data.edit_bones[hand].parent.parent for hand in (LEFT, RIGHT)]
    for arm in arms:
        out = arm.head.x / 2
        for bone in (arm, *arm.children_recursive):
            bone.head.x, bone.tail.x, bone.roll = (
                bone.head.x + out,
                bone.tail.x + out,
                bone.roll + 1,
            )
    bpy.ops.object.mode_set(mode="OBJECT")
    target.scale, target.location = (0.7, 0.7, 0.7), (2, 1, 0)
    return target


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_camera_is_smoothed_without_an_armature(mode):
    truth, rng = props.in_hand(SHOW), np.random.default_rng(0)
    seen = props.jittered(truth, rng)
    seen.places[40] += 0.3
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.view_layer.objects.active, camera.rotation_mode = camera, mode
    bpy.context.scene.render.fps = 30
    assert "no keys" in refusal(ops.smooth)
    turns = from_quats(seen.turns, mode, seen.turns[0] if mode == "QUATERNION" else np.zeros(3))
    curves = {("location", i): v for i, v in enumerate(seen.places.T)}
    curves |= {(property_name(mode, "rotation"), i): v for i, v in enumerate(turns.T)}
    source = key(camera, "Shot", curves, FRAMES)
    before = keys_of(source, camera)
    ops.smooth(strength=3)
    ops.smooth()
    errors = np.linalg.norm(matrices(camera, FRAMES)[:, :3, 3] - truth.places, axis=1)
    assert errors.max() < 0.02 and errors.mean() < 0.8 * 0.004 * 1.6
    assert "1 repair" in session().message and camera.rotation_mode == mode
    assert keys_of(source, camera) == before and len(bpy.data.actions) == 2


def test_cleaning_steadies_the_prop_in_the_hand_and_leaves_it_on_the_table():
    rng = np.random.default_rng(1)
    armature = add(props.shaken(SHOW, rng))
    truth = props.in_hand(SHOW, first=30)
    sword = add_prop(props.jittered(truth, rng))
    source = sword.animation_data.action
    keys, before = keys_of(source, sword), spread(on_prop(sword, armature, RIGHT, FRAMES[45:]))
    for _ in range(2):
        ops.smooth()
    assert before > 0.03 and spread(on_prop(sword, armature, RIGHT, FRAMES[45:])) < 0.012
    assert np.abs(matrices(sword, FRAMES[:20])[:, :3, 3] - truth.places[0]).max() < 0.01
    assert keys_of(source, sword) == keys and len(bpy.data.actions) == 4
    ops.toggle_before()
    assert sword.animation_data.action == source


@pytest.mark.parametrize(
    ("tool", "arguments", "hand"),
    [
        ("retime", {"speed": 1.5}, RIGHT),
        ("mirror", {}, LEFT),
        ("make_loop", {"in_place": True}, RIGHT),
        ("make_loop", {"to_origin": True}, RIGHT),
        ("ground", {}, RIGHT),
    ],
)
def test_the_prop_stays_in_the_hand(tool, arguments, hand):
    motion = performance("walk", "walk").map(np.array)
    motion.translations[:, 0] += (1, 2, 0.2)
    armature, sword = armed(motion)
    grip = on_prop(sword, armature, RIGHT, [5])[0]
    getattr(ops, tool)(**arguments)
    frames = frames_of(armature)
    frames = np.r_[frames, frames + frames[-1]] if tool == "make_loop" else frames
    now = on_prop(sword, armature, hand, frames)
    assert np.abs(np.abs(now) - np.abs(grip)).max() < 0.003
    assert now[0, 1] == pytest.approx(grip[1], abs=0.003)  # the blade points the same way
    ops.edit_step(index=0, enabled=False, settings=json.dumps({}))
    assert sword.animation_data.action.name == "Sword track"


def test_clips_and_sequences_keep_the_prop_in_the_hand():
    armature, sword = armed()
    ops.segment(behaviours=2)
    ops.make_clips(to_origin=True)
    clips = [Slot.find(each, armature) for each in bpy.data.actions if each.asset_data]
    ops.sequence(clips=[{"name": clip.name} for clip in (*clips, *clips)])
    assert spread(on_prop(sword, armature, RIGHT, frames_of(armature))) < 0.003
    for clip in clips:
        company.play(company.of(armature, clip))
        clip.assign(armature.animation_data)
        assert spread(on_prop(sword, armature, RIGHT, range(1, 30))) < 0.001


def test_retargeting_hands_over_a_prop_that_is_picked_up_and_put_down():
    target = smaller()
    _, sword = armed(first=20, stop=len(SHOW) - 25)
    before, source = matrices(sword, FRAMES), sword.animation_data.action
    for _ in range(2):
        ops.retarget(target="Target", preview=True)
    after = matrices(sword, FRAMES)
    assert spread(on_prop(sword, target, RIGHT, FRAMES[35:-40])) < 0.002
    assert np.linalg.norm(on_prop(sword, target, RIGHT, [60])) < 0.1
    assert np.abs(after[:, :3, :3] - before[:, :3, :3]).max() < 0.1
    assert spread(after[:15, :3, 3]) < 1e-4 and spread(after[-20:, :3, 3]) < 1e-4
    assert np.linalg.norm(np.diff(after[:, :3, 3], axis=0), axis=1).max() < 0.12
    assert source.use_fake_user and len([a for a in bpy.data.actions if "Sword" in a.name]) == 2
    ops.retime(speed=2)  # the source's take no longer has it
    assert matrices(sword, FRAMES[::9]) == pytest.approx(after[::9])


@pytest.mark.parametrize("drawn", [False, True])
def test_a_sword_in_its_sheath_stays_on_the_hip(drawn):
    motion = performance("wave", "walk left", "walk")
    body, hips, target = (
        Carriers.of(motion, find_anatomy(motion)),
        SHOW.skeleton.names[1],
        smaller(),
    )
    hand, away = props.in_hand(motion), len(performance("wave")) + 15
    path = body.trunk[0] @ (body.trunk[0].inverse() @ hand)[np.full(len(motion), away)]
    if drawn:
        path.places[:away], path.turns[:away] = hand.places[:away], hand.turns[:away]
    armature, sword = add(motion), add_prop(path)
    frames = np.arange(away + 20, len(motion), 5)
    before = on_prop(sword, armature, hips, frames).mean(axis=0)
    ops.retarget(target="Target")
    now = on_prop(sword, target, hips, frames)
    assert spread(now) < 0.02 and now.mean(axis=0) == pytest.approx(0.7 * before, abs=0.03)
    steps = np.diff(matrices(sword, range(away - 20, away + 20))[:, :3, 3], axis=0)
    assert np.linalg.norm(steps, axis=1).max() < 0.08
    select_only([target])
    ops.mirror()
    ops.make_loop(in_place=True, use_range=True, frame_start=away + 20, frame_end=len(motion))
    assert spread(on_prop(sword, target, hips, frames_of(target))) < 0.02


@pytest.mark.parametrize("tool", ["retarget", "smooth"])
def test_a_two_handed_grip_is_kept(tool):
    motion, path = props.two_handed(SHOW)
    target = smaller() if tool == "retarget" else None
    armature = add(motion if target else props.shaken(motion, np.random.default_rng(2), 1.0))
    staff = add_prop(path, "Staff", STAFF)
    ops.retarget(target="Target") if target else ops.smooth()
    left, right = (on_prop(staff, target or armature, hand, FRAMES[::2]) for hand in (LEFT, RIGHT))
    assert max(spread(left), spread(right)) < (0.005 if target else 0.015)
    assert np.median(right - left, axis=0) == pytest.approx([0, 0.3, 0], abs=0.03)


def test_what_does_not_follow_is_named_and_left_alone():
    armature, sword = armed()
    door = add_prop(Path(np.outer(FRAMES, [0.01, 0, 0]) + 3, props.in_hand(SHOW).turns), "Door")
    ops.smooth()
    assert not session().warning
    ops.retime(speed=2)
    assert '"Door"' in session().warning and '"Sword"' not in session().warning
    assert door.animation_data.action.name == "Door track"
    assert spread(on_prop(sword, armature, RIGHT, frames_of(armature))) < 0.003


def test_the_keys_of_an_attached_prop_are_retimed():
    armature, torch = add(SHOW), mesh("Torch")
    hold = torch.constraints.new("COPY_TRANSFORMS")
    hold.target, hold.subtarget = armature, RIGHT
    key(torch, "Pick up", {(hold.path_from_id("influence"), 0): [0, 1]}, [21, 41])
    ops.retime(speed=2)
    bpy.context.scene.frame_set(16)
    assert hold.influence == pytest.approx(0.5, abs=1e-4)
    ops.mirror()
    assert '"Torch"' in session().warning


def test_a_prop_that_two_performers_hold_follows_once():
    (first, sword), second = armed(), add(SHOW, "Second")
    before = matrices(sword, [41])
    for armature in (second, first):
        armature.select_set(True)
        bpy.context.view_layer.objects.active = armature
        ops.retime(speed=2)
    assert matrices(sword, [21]) == pytest.approx(before, abs=0.01)
    ops.edit_step(index=0, settings=json.dumps({"speed": 0.5}))
    bpy.context.view_layer.objects.active = second
    ops.edit_step(index=0, settings=json.dumps({"speed": 0.5}))
    assert matrices(sword, [81]) == pytest.approx(before, abs=0.01)


def camera_on(path):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.collection.objects.link(camera)
    key(camera, "Shot", {("location", i): v for i, v in enumerate(path.T)}, FRAMES)
    key(camera.data, "Zoom", {("lens", 0): [20, 120]}, [1, 101])
    return camera


def test_a_selected_camera_joins_the_take_with_its_lens():
    armature, camera = add(SHOW), camera_on(np.outer(FRAMES, [0.01, 0.02, 0]) + 3)
    hips = SHOW.skeleton.names[1]
    seen = on_prop(camera, armature, hips, [41])[0]
    camera.select_set(True)
    ops.retime(speed=2, selected=True)
    camera.select_set(False)
    ops.mirror()
    assert not session().warning
    assert on_prop(camera, armature, hips, [21])[0] == pytest.approx(seen * (-1, 1, 1), abs=0.01)
    assert camera.data.lens == pytest.approx(60)


@pytest.mark.parametrize("holder", [0, 1])
def test_in_one_performance_a_prop_stays_with_whoever_holds_it(holder):
    other = performance("walk right", "squat").cut(0, len(SHOW)).map(np.array)
    other.translations[:, 0, 0] += 2
    cast = [add(each, f"Actor {n}") for n, each in enumerate((SHOW, other)[:: 1 - 2 * holder])]
    sword = add_prop(props.in_hand(SHOW))
    for each in (*cast, sword):
        each.select_set(True)
    ops.retime(speed=2, selected=True)
    ops.mirror(selected=True)
    ops.edit_step(index=0, settings=json.dumps({"speed": 1.5}))
    assert "Sword" not in session().warning
    assert spread(on_prop(sword, cast[holder], LEFT, frames_of(cast[holder]))) < 0.003


def test_a_prop_that_the_hands_are_sent_to_stays_where_it_is():
    smaller()
    _, sword = armed()
    ops.retarget(target="Target", near="Sword")
    assert sword.animation_data.action.name == "Sword track"


def test_a_prop_under_a_scaled_parent_in_euler_angles_goes_to_a_control_rig():
    rig, (_, sword) = control_rigs.three_chains(), armed()
    path, stage = props.in_hand(SHOW), bpy.data.objects.new("Stage", None)
    bpy.context.scene.collection.objects.link(stage)
    stage.scale, stage.rotation_euler.x = (0.01, 0.01, 0.01), np.pi / 2
    sword.parent, sword.scale, sword.rotation_mode = stage, (100, 100, 100), "ZXY"
    own = Path(np.zeros(3), rotations.about(np.eye(3)[0], -np.pi / 2)) @ path
    curves = {("location", i): 100 * v for i, v in enumerate(own.places.T)}
    turns = from_quats(own.turns, "ZXY", np.zeros(3))
    key(sword, "Euler", curves | {("rotation_euler", i): v for i, v in enumerate(turns.T)}, FRAMES)
    ops.retarget(target=rig.name)
    select_only([rig])
    ops.retime(speed=3)
    ops.mirror()
    assert spread(on_prop(sword, rig, LEFT, frames_of(rig)[::4])) < 0.005


def test_a_bodys_markers_are_no_props():
    add(SHOW)
    for number in range(8):
        marker = bpy.data.objects.new(f"M{number}", None)
        bpy.context.scene.collection.objects.link(marker)
        places = props.in_hand(SHOW, number % 2).places
        key(marker, "Track", {("location", i): v for i, v in enumerate(places.T)}, FRAMES)
    ops.retime(speed=2)
    assert len(bpy.data.actions) == 10 and not session().warning


def test_smoothing_one_object_names_the_others_or_takes_them():
    first, second = (add_prop(props.in_hand(SHOW), name) for name in "AB")
    select_only([first, second])
    ops.smooth()
    assert '"B"' in session().warning and second.animation_data.action.name == "B track"
    ops.smooth(selected=True)
    assert sorted(bpy.data.actions.keys()) == ["A track", "A: smooth", "B track", "B: smooth"]


def test_a_face_and_a_prop_from_a_gltf_follow(tmp_path):
    armature, _ = armed()
    head = add_face(armature, {"clock": np.linspace(0, 1, len(SHOW))})
    head.parent = armature
    head.vertex_groups.new(name="Head").add([0, 1, 2], 1, "REPLACE")
    path = str(tmp_path / "scene.glb")
    bpy.ops.export_scene.gltf(filepath=path, export_animation_mode="ACTIVE_ACTIONS")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=path)
    armature, sword = bpy.data.objects["Take"], bpy.data.objects["Sword"]
    (head,) = (each for each in bpy.data.objects if each.type == "MESH" and each.data.shape_keys)
    select_only([armature])
    ops.retime(speed=2)
    ops.edit_step(index=0, settings=json.dumps({"speed": 0.5}))
    assert shape(head, "clock", [81]) == pytest.approx(40 / (len(SHOW) - 1), abs=1e-4)
    assert spread(on_prop(sword, armature, RIGHT, frames_of(armature)[::9])) < 0.003
    ops.toggle_before()
    assert shape(head, "clock", [41]) == pytest.approx(40 / (len(SHOW) - 1), abs=1e-4)


def test_a_tracked_prop_comes_back_from_an_fbx_in_the_hand(tmp_path):
    _, sword = armed(SHOW.cut(0, 60))
    before = matrices(sword, [1, 30, 60])[:, :3, 3]
    ops.export(filepath=str(tmp_path / "take.fbx"))
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "take.fbx"))
    after = matrices(bpy.data.objects["Sword"], [1, 30, 60])[:, :3, 3]
    assert after == pytest.approx(before, abs=0.001)


def test_the_jobs_run_in_the_worker(tmp_path, monkeypatch):
    def run(job):
        running = worker.Running(job, lambda _: None)
        while not (outcome := running.poll()):
            time.sleep(0.02)
        return outcome

    monkeypatch.setattr(worker, "AT_ONCE", 0)
    target, (armature, sword) = smaller(), armed(SHOW.cut(0, 90))
    head = add_face(armature, {"jawOpen": None})
    jaw = faces.noisy(np.linspace(0, 1, 121), 0.05, np.random.default_rng(0))
    (path := tmp_path / "face.csv").write_text(faces.live_link({"JawOpen": jaw}))
    try:
        run(importing.import_face(path, importing.Settings()))
        job = clean_up(armature, settings_from({"shape_keys": True}, ["smooth"]))
        with monkeypatch.context() as here:  # the window's process must not have to
            here.setattr("smooth_and_segment.workflows.company.faces.smooth_key", None)
            run(job)
        run(alone.smooth_objects([sword], STEPS["smooth"].completed({})))
        run(retarget.retarget_take(armature, target, retarget.Settings({})))
    finally:
        worker.stop()
    assert np.std(shape(head, "jawOpen", range(11, 51)) - np.arange(10, 50) / 60) < 0.025
    assert spread(on_prop(sword, target, RIGHT, range(1, 90, 5))) < 0.003


def test_an_edit_to_the_prop_outlasts_changes_to_earlier_steps():
    _, sword = armed()
    ops.retime(speed=2)
    for point in (
        Slot.find(sword.animation_data.action, sword).curve("location", 2, "").keyframe_points
    ):
        point.co.y += 0.03
    height = matrices(sword, [11])[0, 2, 3]
    ops.mirror()
    for speed in (1.0, 0.5):
        ops.edit_step(index=0, settings=json.dumps({"speed": speed}))
        assert matrices(sword, [1 + 20 / speed])[0, 2, 3] == pytest.approx(height, abs=0.004)
    assert len([each for each in bpy.data.actions if "Sword" in each.name]) == 3
