"""Each format is judged by importing it again."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import keys, takes
from smooth_and_segment.scene.slots import Slot
from smooth_and_segment.workflows import exporting
from support.exports import MILLIMETRE, apart, export, skin, surface, walk
from support.stage import (
    add,
    current,
    distance,
    keys_of,
    ops,
    performance,
    played,
    refusal,
    strips,
)

FORMATS = ("bvh", "fbx", "glb")


def heads(armature, frames=None):
    """By the bones' names. FBX and glTF do not store tails."""
    order = np.argsort([bone.name.replace(" ", "_") for bone in armature.pose.bones])
    return played(armature, frames)[:, order, 0]


def reimport(path, **arguments):
    bpy.context.scene.timeline_markers.clear()
    data = bpy.data
    data.batch_remove([*data.objects, *data.actions, *data.armatures, *data.meshes])
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 24, 1
    ops.import_capture(filepath=str(path), **arguments)
    return bpy.context.object


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("rate", [30 / 1.001, 120.0])
def test_the_take_comes_back_with_its_poses_and_rate(tmp_path, suffix, rate):
    expected = heads(add(walk(rate)))
    back = reimport(export(tmp_path / f"take.{suffix}"))
    timing = takes.current_take(back).timing
    assert (timing.count, timing.rate) == (len(expected), pytest.approx(rate))
    assert distance(heads(back), expected) < MILLIMETRE
    assert [path.name for path in tmp_path.iterdir()] == [f"take.{suffix}"]


def on_a_scaled_and_tilted_object(armature):
    armature.scale, armature.rotation_euler = (0.5,) * 3, (0.4, 0, 1)
    armature.delta_location = (1, 2, 0)


def on_a_moving_object(armature):
    for frame in (1, 30):
        armature.location.x = armature.rotation_euler.z = frame / 30
        armature.keyframe_insert("location", frame=frame)
        armature.keyframe_insert("rotation_euler", frame=frame)


def under_a_parent(armature):
    armature.parent = bpy.data.objects.new("Carrier", None)
    bpy.context.scene.collection.objects.link(armature.parent)
    armature.parent.location, armature.parent.rotation_euler = (1, 0, 2), (1, 0, 0)


def under_a_moving_parent(armature):
    under_a_parent(armature)
    on_a_moving_object(armature.parent)


def with_a_constraint(armature):
    target = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(target)
    reach = armature.pose.bones["Forearm.L"].constraints.new("IK")
    reach.target, reach.chain_count, target.location = target, 2, (0.5, -0.5, 1.6)


def with_a_driver(armature):
    bone = armature.pose.bones["Spine"]
    bone.driver_add("location", 0).driver.expression = "frame / 100"


def with_a_modifier(armature):
    curve = current(armature).curve('pose.bones["Spine"].rotation_quaternion', 1, "")
    curve.modifiers.new("NOISE").strength = 0.5


def with_odd_inheritance(armature):
    armature.data.bones["UpperArm.L"].use_inherit_rotation = False
    armature.data.bones["Hips"].use_local_location = False


def as_our_layout(armature):
    ops.build_nla()


def under_an_added_strip(armature):
    ops.build_nla()
    slot = Slot.new("Lean", armature)
    keys.write_keys(slot.curve('pose.bones["Spine"].location', 0, ""), [1, 30], [0, 0.2])
    strip = armature.animation_data.nla_tracks.new().strips.new("Lean", 1, slot.action)
    slot.assign(strip)
    strip.blend_type = "ADD"


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "change",
    [
        on_a_scaled_and_tilted_object,
        on_a_moving_object,
        under_a_parent,
        under_a_moving_parent,
        with_a_constraint,
        with_a_driver,
        with_a_modifier,
        with_odd_inheritance,
        as_our_layout,
        under_an_added_strip,
    ],
)
def test_the_file_shows_what_blender_shows(tmp_path, suffix, change):
    armature = add(walk())
    skin(armature)
    change(armature)
    expected, skinned = heads(armature), surface("Body", 20)
    path = export(tmp_path / f"take.{suffix}")
    assert distance(heads(armature), expected) < 1e-5
    back = reimport(path, life_size=False)
    if suffix == "bvh":
        back.scale, back.rotation_euler.x = (0.01,) * 3, np.pi / 2
    else:
        assert back.name == "Take" and apart(surface("Body", 20), skinned) < MILLIMETRE
    assert distance(heads(back), expected) < MILLIMETRE


@pytest.mark.parametrize("suffix", FORMATS[1:])
def test_a_skin_whose_unit_was_corrected_goes_out_as_it_came(tmp_path, suffix):
    armature = add(walk().cut(0, 5))
    skin(armature)
    armature.scale = (100, 100, 100)
    expected = surface("Body", 3) / 100
    reimport(export(tmp_path / f"giant.{suffix}"))
    assert apart(surface("Body", 3), expected) < MILLIMETRE
    reimport(export(tmp_path / f"again.{suffix}"), life_size=False)
    assert apart(surface("Body", 3) / 100, expected) < MILLIMETRE


@pytest.mark.parametrize("suffix", FORMATS[1:])
def test_a_prop_stays_in_the_hand_and_a_face_keeps_moving(tmp_path, suffix):
    armature = add(walk(60.0))
    face, prop = skin(armature), skin(armature, "Prop")
    prop.parent_type, prop.parent_bone = "BONE", "Hand.L"
    prop.modifiers.clear()
    prop.vertex_groups.clear()
    face.shape_key_add(name="Basis")
    smile = face.shape_key_add(name="Smile")
    smile.data[0].co.x += 0.3
    for frame in (1, 60):
        smile.value = frame / 60
        smile.keyframe_insert("value", frame=frame)
    expected = {name: surface(name, 41) for name in ("Body", "Prop")}
    reimport(export(tmp_path / f"take.{suffix}", fps=30))
    for name, points in expected.items():
        assert apart(surface(name, 21), points) < 3 * MILLIMETRE, name


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_sequence_is_written_as_it_plays(tmp_path, suffix):
    add(walk(), "First")
    armature = add(walk(), "Second")
    ops.sequence(clips=[{"name": "First"}, {"name": "Second"}])
    laid = strips(armature)
    expected = heads(armature, np.arange(laid[0].frame_start, laid[-1].frame_end + 0.5))
    assert len(expected) > 35
    assert distance(heads(reimport(export(tmp_path / f"all.{suffix}"))), expected) < MILLIMETRE


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("is_constrained", [False, True])
def test_clips_come_back_by_name(tmp_path, suffix, is_constrained):
    parts = {"Walk": walk(), "Sauté": performance("jump").cut(5, 45), "../a:b": walk().cut(8)}
    armature = [add(motion, name) for name, motion in parts.items()][-1]
    if is_constrained:
        with_a_constraint(armature)
    expected = {}
    for name, motion in parts.items():
        Slot.find(bpy.data.actions[name], armature).assign(armature.animation_data)
        expected[name] = heads(armature, range(1, len(motion) + 1))
    path = export(tmp_path / f"clips.{suffix}", clips=[{"name": name} for name in parts])
    if suffix == "bvh":
        files = ["clips_Walk.bvh", "clips_Sauté.bvh", "clips__._a_b.bvh"]
        assert sorted(each.name for each in tmp_path.iterdir()) == sorted(files)
        for file, poses in zip(files, expected.values(), strict=True):
            assert distance(heads(reimport(tmp_path / file)), poses) < MILLIMETRE
        return
    back = reimport(path)
    assert sorted(bpy.data.actions.keys()) == sorted(parts)
    for name, poses in expected.items():
        clip = takes.read_clip(back, name)
        assert (clip.timing.count, clip.timing.rate) == (len(poses), 30)
        clip.slot.assign(back.animation_data)
        assert distance(heads(back, clip.timing.frames()), poses) < MILLIMETRE


def test_bvh_clips_replace_only_their_own_unedited_files(tmp_path):
    armature = add(walk())
    for name in ("A", "B", "C"):
        clip = current(armature).action.copy()
        clip.name, clip.use_fake_user = name, True

    def written(fps, **arguments):
        clips = [{"name": name} for name in "ABC"]
        export(tmp_path / "c.bvh", clips=clips, fps=fps, **arguments)
        return {path.name: path.read_bytes() for path in tmp_path.glob("*.bvh")}

    (tmp_path / "c_A.bvh").write_bytes(b"somebody's")
    first = written(30)
    (tmp_path / "c_B.bvh").write_bytes(edited := first["c_B.bvh"] + b"\n")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    second = written(15)
    new = second["c_C.bvh"]
    assert new != first["c_C.bvh"]
    kept = {"c_A.bvh": b"somebody's", "c_B.bvh": edited}
    assert second == kept | dict.fromkeys(["c_A.new.bvh", "c_B.new.bvh", "c_C.bvh"], new)
    warnings = exporting.export(bpy.context.object, tmp_path / "c.bvh", 15, "ABC").run().warnings
    assert len(warnings) == 2 and '"c_B.bvh"' in warnings[1] and '"c_B.new.bvh"' in warnings[1]
    assert set(written(15, force=True).values()) == {new}

    add(walk(), "Another")
    assert written(15).keys() == second.keys()  # equal files need no spare
    add(walk(), "A third")
    assert written(10).items() > dict.fromkeys(second, new).items()


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_lower_rate_keeps_the_duration_and_does_not_alias(tmp_path, suffix):
    motion = performance("walk", rate=120.0).cut(0, 241)
    expected = heads(add(motion), range(1, 242, 4))
    # At 30 fps, a tremor of 30 Hz would show as a steady offset.
    tremor = motion.translations.copy()
    tremor[:, 1, 0] += 0.05 * np.cos(np.arange(241) * np.pi / 2)
    add(replace(motion, translations=tremor))
    back = reimport(export(tmp_path / f"slow.{suffix}", fps=30))
    timing = takes.current_take(back).timing
    assert (timing.rate, timing.duration) == (30, 2)
    assert distance(heads(back)[8:-8], expected[8:-8]) < 3 * MILLIMETRE


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_scene_is_left_as_it_was(tmp_path, suffix):
    armature = add(walk())
    skin(armature).hide_set(True)
    bpy.context.scene.frame_set(7)
    bpy.ops.object.mode_set(mode="POSE")
    armature.pose.bones["Head"].rotation_quaternion = (0, 1, 0, 0)  # posed, and not yet keyed
    before = keys_of(bpy.data.actions["Take"], armature)
    export(tmp_path / f"take.{suffix}")
    assert (bpy.context.object, bpy.context.mode) == (armature, "POSE")
    assert bpy.context.selected_objects == [armature] and bpy.context.scene.frame_current == 7
    assert keys_of(bpy.data.actions["Take"], armature) == before
    assert armature.pose.bones["Head"].rotation_quaternion[:] == (0, 1, 0, 0)


def test_mistakes_are_refused_and_write_nothing(tmp_path):
    add(walk())
    (tmp_path / "folder.glb").mkdir()
    good = str(tmp_path / "take.fbx")
    assert ".bvh, .fbx or .glb" in refusal(ops.export, filepath=str(tmp_path / "take.obj"))
    assert '"Run"' in refusal(ops.export, filepath=good, clips=[{"name": "Run"}])
    assert "fps" in refusal(ops.export, filepath=good, fps=0.1)
    assert "cannot be written" in refusal(ops.export, filepath=str(tmp_path / "folder.glb"))
    assert [path.name for path in tmp_path.iterdir()] == ["folder.glb"]


def test_a_stopped_export_leaves_the_old_file(tmp_path):
    armature, path = add(walk()), tmp_path / "take.bvh"
    path.write_text("old")

    def stop_while_writing(fraction):
        if len(list(tmp_path.iterdir())) > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        exporting.export(armature, path).run(stop_while_writing)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
