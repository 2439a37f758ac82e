"""The presets for game engines, judged by ufbx, three.js, Khronos's validator and Godot."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene import skins
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.characters import add_character
from smooth_and_segment.workflows import exporting
from support import control_rigs, readers
from support.captures import capture_path
from support.command import batch, write_take
from support.exports import MILLIMETRE, apart, export, heads_of, seconds, skin, surface, walk
from support.stage import add, distance, ops, performance, refusal

FRAMES = (1, 12, 25)
SPACES = {"UNREAL": ("fbx", 0.01, "Z"), "UNITY": ("fbx", 1, "Y"), "GODOT": ("glb", 1, "Y")}


def check_plain(read):
    """One unturned root, no scale on any node, and no transform above the root."""
    (root,) = read.top_bones()
    assert read.rest.matrices[root][:3, :3] == pytest.approx(np.eye(3), abs=1e-4)
    for pose in (read.rest, *(pose for poses in read.clips.values() for pose in poses)):
        for name, matrix in pose.nodes:
            assert np.linalg.norm(matrix[:3, :3], axis=0) == pytest.approx(1, abs=1e-3), name
        assert pose.matrices[read.parents[root]] == pytest.approx(np.eye(4), abs=1e-5)


def check_plays(read, armature, names, meshes=("Body",), within=MILLIMETRE):
    """`names` has the file's name for each of the armature's bones."""
    found = np.array([pose.heads(names.values()) for pose in read.poses])
    assert distance(found, heads_of(armature, names, FRAMES)) < MILLIMETRE
    for pose, frame in zip(read.poses, FRAMES, strict=True):
        shown = np.vstack([surface(mesh, frame) for mesh in meshes])
        assert apart(np.vstack([*pose.surfaces.values()]), shown) < within


@pytest.mark.parametrize("engine", SPACES)
def test_a_preset_has_its_engines_axes_and_unit_and_no_scale(tmp_path, engine):
    add(walk())
    ops.export(filepath=str(tmp_path / "capture.bvh"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.import_capture(filepath=str(tmp_path / "capture.bvh"), life_size=False)
    armature = bpy.context.object  # as Mixamo's: in centimetres with Y up, and with a namespace
    armature.scale, armature.rotation_euler.x = (0.01,) * 3, np.pi / 2
    skin(armature)
    for bone in armature.data.bones:
        bone.name = f"mixamorig:{bone.name}"
    rename = {
        "UNREAL": lambda name: name.removeprefix("mixamorig:").replace(".", "_"),
        "UNITY": lambda name: name,
        "GODOT": lambda name: name.replace(":", "_"),
    }[engine]
    names = {bone.name: rename(bone.name) for bone in armature.data.bones}

    suffix, metres, up = SPACES[engine]
    path = export(tmp_path / f"take.{suffix}", engine=engine)
    read = readers.outside(path, seconds(FRAMES))
    assert (read.metres, read.up) == (pytest.approx(metres), up)
    assert read.top_bones() == ["root"] and {*read.bones} == {"root", *names.values()}
    assert read.parents["root"] == ("Armature" if engine == "UNREAL" else armature.name)
    check_plain(read)
    check_plays(read, armature, names)
    # At rest it stands on the root and faces the front, which is -Y once Z is up.
    ends = [names[f"mixamorig:{bone}"] for bone in ("Head", "Foot.L", "Foot.R", "Toe.L")]
    head, left, right, toe = read.rest.heads(ends)
    assert 1.4 < head[2] < 1.8 and 0 < left[2] < 0.12 and left[0] > right[0] and toe[1] < left[1]
    if engine == "UNITY":
        check_plays(readers.three(path, seconds(FRAMES)), armature, names)


def test_godot_imports_the_clips_with_their_loops_skin_and_names(tmp_path):
    bones = tuple("rig:Head/1" if name == "Head" else name for name in walk().skeleton.names)
    skeleton = replace(walk().skeleton, names=bones)
    add(replace(performance("jump").cut(5, 35), skeleton=skeleton), "Jump: high")
    armature = add(replace(walk(), skeleton=skeleton), "Walk")
    bpy.data.actions["Walk"].use_frame_range = bpy.data.actions["Walk"].use_cyclic = True
    skin(armature, "Hips")
    job = exporting.export(
        armature, tmp_path / "a.glb", None, ["Walk", "Jump: high"], engine="godot"
    )
    assert job.run().clips == {"Walk": "Walk-loop", "Jump: high": "Jump_ high"}

    read = readers.godot(tmp_path / "a.glb", seconds(FRAMES))
    assert {*read.clips} == {"Walk", "Jump_ high"} and read.loops == {"Walk"}
    assert read.durations["Walk"] == pytest.approx(29 / 30)
    check_plain(read)
    del read.clips["Jump_ high"]
    names = {name: name for name in bones[1:]} | {"rig:Head/1": "rig_Head_1"}
    found = np.array([pose.heads(names.values()) for pose in read.poses])
    assert distance(found, heads_of(armature, names, FRAMES)) < MILLIMETRE
    assert apart(read.poses[1].surfaces["Hips_2"], surface("Hips", FRAMES[1])) < MILLIMETRE


@pytest.mark.parametrize(
    ("engine", "switch"), [("UNREAL", "Loop Animation"), ("UNITY", "Loop Time")]
)
def test_where_no_file_can_mark_a_loop_the_message_says_what_to_tick(tmp_path, engine, switch):
    armature = add(walk().cut(0, 4), "Walk")
    assert switch not in exporting.export(armature, tmp_path / "a.fbx", engine=engine).run().message
    bpy.data.actions["Walk"].use_frame_range = bpy.data.actions["Walk"].use_cyclic = True
    message = exporting.export(armature, tmp_path / "a.fbx", engine=engine).run().message
    assert f'{switch} for "Walk"' in message


def test_a_rigify_human_goes_out_as_its_deforming_bones_in_one_tree(tmp_path):
    source = add(walk())
    rig = control_rigs.rigify()
    skin(rig)
    for bone in rig.data.bones:
        bone.bbone_segments = 1  # no file holds bendy bones
    select_only([source])
    ops.retarget(target=rig.name)
    select_only([rig])
    deforming = [bone.name for bone in rig.data.bones if bone.use_deform]
    assert len(rig.data.bones) > 4 * len(deforming) > 600
    for name, options in (("a.fbx", {"engine": "UNITY"}), ("a.glb", {"deforming_only": True})):
        read = readers.outside(export(tmp_path / name, **options), seconds(FRAMES))
        assert read.top_bones() == ["root"] and {*read.bones} == {"root", *deforming}
        for bone, parent in (
            ("DEF-spine", "root"),
            ("DEF-thigh.L", "DEF-spine"),
            ("DEF-upper_arm.R", "DEF-shoulder.R"),
            ("DEF-shoulder.R", "DEF-spine.003"),
            ("DEF-palm.01.L", "DEF-hand.L"),
        ):
            assert read.parents[bone] == parent
        check_plays(read, rig, {name: name for name in deforming}, within=3 * MILLIMETRE)


@pytest.mark.parametrize("build", [control_rigs.one_chain, control_rigs.three_chains])
def test_a_riggers_controls_stay_behind(tmp_path, build):
    source = add(walk())
    rig = build()
    skin(rig)
    select_only([source])
    ops.retarget(target=rig.name)
    select_only([rig])
    names = {b.name: b.name.replace(".", "_") for b in rig.data.bones if b.use_deform}
    read = readers.outside(export(tmp_path / "a.fbx", engine="UNREAL"), seconds(FRAMES))
    assert len({*read.bones} - {*names.values()}) == 1
    check_plain(read)
    check_plays(read, rig, names)


def add_ik_bones(character):
    """As Unreal's mannequin has them. Gives the foot or hand of each that marks one."""
    select_only([character])
    bpy.ops.object.mode_set(mode="EDIT")
    bones, ends = character.data.edit_bones, {}
    for name, end, parent in (
        ("ik_foot_root", "root", "root"),
        ("ik_hand_root", "root", "root"),
        ("ik_hand_gun", "hand_r", "ik_hand_root"),
        *((f"ik_foot_{side}", f"foot_{side}", "ik_foot_root") for side in "lr"),
        *((f"ik_hand_{side}", f"hand_{side}", "ik_hand_gun") for side in "lr"),
    ):
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = bones[end].head, bones[end].tail, bones[parent]
        bone.use_deform, ends[name] = False, end
    bpy.ops.object.mode_set(mode="OBJECT")
    return {name: end for name, end in ends.items() if end != "root"}


def test_unreals_ik_bones_follow_the_limbs_of_a_real_character(tmp_path):
    source = add(walk())
    character = add_character(capture_path("characters/unreal_names.glb"))
    limbs = add_ik_bones(character)
    select_only([source])
    ops.retarget(target=character.name)
    select_only([character])
    ops.move_travel(to="ROOT")
    markers, ends = (heads_of(character, names, FRAMES) for names in (limbs, limbs.values()))
    assert distance(markers, ends) < MILLIMETRE
    character.data.bones["calf_l"].use_inherit_rotation = False  # a later change to the leg
    read = readers.outside(export(tmp_path / "a.fbx", engine="UNREAL"), seconds(FRAMES))
    for pose in read.poses:
        assert distance(pose.heads(limbs), pose.heads(limbs.values())) < MILLIMETRE
        for marker, end in limbs.items():
            turns = [
                pose.matrices[n][:3, :3] @ read.rest.matrices[n][:3, :3].T for n in (marker, end)
            ]
            assert turns[0] == pytest.approx(turns[1], abs=1e-3)
    assert read.top_bones() == ["root"] and read.parents["ik_foot_l"] == "ik_foot_root"
    check_plain(read)
    meshes = [mesh.data.name for mesh in skins.meshes_of(character)]
    check_plays(read, character, {end: end for end in limbs.values()}, meshes)


def test_files_of_different_clips_share_a_rest_pose(tmp_path):
    armature = add(walk().cut(0, 3))
    first = readers.outside(export(tmp_path / "a.fbx", engine="UNREAL")).rest
    armature.location, armature.rotation_euler.z = (3, 1, 0), 2
    second = readers.outside(export(tmp_path / "b.fbx", engine="UNREAL")).rest
    for name, matrix in first.nodes:
        assert second.matrices[name] == pytest.approx(matrix, abs=1e-3), name


@pytest.mark.parametrize("carrier", ["ROOT", "OBJECT"])
def test_a_capture_rests_on_its_root_which_has_the_travel(tmp_path, carrier):
    add(walk())
    ops.import_capture(filepath=str(export(tmp_path / "capture.bvh")))  # its hips rest at zero
    armature = bpy.context.object
    skin(armature)
    before = readers.outside(export(tmp_path / "a.glb", engine="GODOT")).rest
    ops.move_travel(to=carrier)
    read = readers.outside(export(tmp_path / "b.glb", engine="GODOT"), seconds(FRAMES))
    assert read.rest.heads(["Hips"])[0, 2] > 0.8
    for name, matrix in before.nodes:
        assert read.rest.matrices[name] == pytest.approx(matrix, abs=1e-3), name
    roots, hips = np.array([pose.heads(["root", "Hips"]) for pose in read.poses]).swapaxes(0, 1)
    assert distance(roots[0], roots[-1]) > 0.5 and distance(roots, hips * (1, 1, 0)) < 0.1
    check_plays(read, armature, {"Hand.L": "Hand.L"})


def test_a_format_that_the_engine_cannot_read_is_refused(tmp_path):
    add(walk().cut(0, 3))
    assert "end the name in .fbx" in refusal(
        ops.export, filepath=str(tmp_path / "a.bvh"), engine="UNITY"
    )
    assert not list(tmp_path.iterdir())


def test_the_batch_writes_the_engines_format_with_its_preset(tmp_path):
    write_take(tmp_path / "walk.bvh", "walk")
    batch(
        tmp_path / "walk.bvh", "--out", tmp_path / "out", "--steps", "smooth", "--engine", "unreal"
    )
    read = readers.outside(tmp_path / "out" / "walk.fbx", [1.0])
    assert (read.up, read.parents["root"]) == ("Z", "Armature")
    check_plain(read)
