"""Faults that a round trip through Blender hides, judged by other programs' readers."""

import signal
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.bvh import reading, writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.scene.records import PROPERTY
from support import readers
from support.captures import capture_path
from support.exports import MILLIMETRE, export, heads_of, seconds, skin, walk
from support.stage import add, distance, ops, refusal

FRAMES = (1, 12, 25)


def misplaced(armature, path, metres=1.0):
    """How far the reader has any joint from where Blender shows it."""
    names, read = armature.pose.bones.keys(), readers.outside(path, seconds(FRAMES))
    found = np.array([pose.heads(names) for pose in read.poses])
    return distance(found, metres * heads_of(armature, names, FRAMES))


def imported(path):
    ops.import_capture(filepath=str(path))
    return bpy.context.object


def from_bvh(folder):
    writing.write(to_bvh(walk(), None), folder / "capture.bvh")
    return imported(folder / "capture.bvh")


@pytest.mark.parametrize("suffix", ["fbx", "glb"])
def test_our_data_stays_out_of_a_file_that_goes_round_twice(tmp_path, suffix):
    armature = from_bvh(tmp_path)
    mesh = skin(armature)
    mesh[PROPERTY] = mesh.data[PROPERTY] = {"version": 1}
    assert PROPERTY in armature.data
    first = export(tmp_path / f"first.{suffix}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = imported(first)
    second = export(tmp_path / f"second.{suffix}")
    assert PROPERTY.encode() not in first.read_bytes() + second.read_bytes()
    assert misplaced(armature, second) < MILLIMETRE


@pytest.mark.parametrize("suffix", ["bvh", "fbx"])
def test_a_file_that_has_our_data_as_text_is_cleaned_and_exported(tmp_path, suffix):
    from_bvh(tmp_path)
    options = {"use_custom_props": True, "bake_anim_use_all_actions": False}
    options["bake_anim_use_nla_strips"] = False
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "old.fbx"), add_leaf_bones=False, **options)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = imported(tmp_path / "old.fbx")
    assert any(isinstance(each.get(PROPERTY), str) for each in (armature, armature.data))
    assert misplaced(armature, export(tmp_path / f"new.{suffix}")) < MILLIMETRE
    assert ops.clean_up() == ops.confirm_roles() == {"FINISHED"}


def packed_image(name, colour):
    """As the glTF importer leaves one: packed, with no path."""
    image = bpy.data.images.new(name, 2, 2)
    image.pixels = [*colour, 1] * 4
    image.pack()
    image.filepath_raw = ""
    return image


def test_packed_textures_keep_their_own_pixels_in_fbx(tmp_path):
    material = bpy.data.materials.new("Cloth")
    if not material.node_tree:
        material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    colour, normal = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeTexImage")
    colour.image, normal.image = packed_image("a/b", (1, 0, 0)), packed_image("a:B", (0.5, 0.5, 1))
    link(colour.outputs[0], shader.inputs["Base Color"])
    link(normal.outputs[0], (mapped := nodes.new("ShaderNodeNormalMap")).inputs["Color"])
    link(mapped.outputs[0], shader.inputs["Normal"])
    skin(add(walk().cut(0, 3))).data.materials.append(material)

    found = readers.outside(export(tmp_path / "take.fbx")).textures
    assert found["Cloth/DiffuseColor"] == ("a_b.png", colour.image.packed_file.data)
    assert found["Cloth/NormalMap"] == ("a_B_2.png", normal.image.packed_file.data)
    assert [(image.name, image.filepath) for image in bpy.data.images] == [("a/b", ""), ("a:B", "")]
    assert [path.name for path in tmp_path.iterdir()] == ["take.fbx"]


@pytest.mark.parametrize("suffix", ["bvh", "fbx", "glb"])
@pytest.mark.parametrize("source", ["imported", "built"])
def test_a_scene_in_centimetres_goes_out_at_life_size(tmp_path, suffix, source):
    if source == "built":
        armature = add(walk())
        armature.scale = (100,) * 3
    bpy.context.scene.unit_settings.scale_length = 0.01
    if source == "imported":
        armature = from_bvh(tmp_path)
    assert 140 < heads_of(armature, ["Head"], [1])[0, 0, 2] < 180
    assert misplaced(armature, export(tmp_path / f"take.{suffix}"), 0.01) < MILLIMETRE


def with_a_root_bone(motion):
    armature = add(motion)
    ops.move_travel(to="ROOT")
    assert armature.pose.bones["Hips"].parent
    return armature


def with_a_stretching_arm(motion):
    translations = motion.translations.copy()
    translations[:, motion.skeleton.names.index("Hand.L"), 1] = np.linspace(0, 0.05, len(motion))
    return add(replace(motion, translations=translations))


@pytest.mark.parametrize("build", [add, with_a_root_bone, with_a_stretching_arm])
def test_a_bvh_reads_alike_whether_positions_add_to_offsets_or_replace_them(tmp_path, build):
    armature = build(walk())
    path = export(tmp_path / "take.bvh")
    assert misplaced(armature, path) < MILLIMETRE  # three.js adds
    names = armature.pose.bones.keys()
    expected, forearm = heads_of(armature, names, FRAMES), armature.data.bones["Forearm.L"].length
    back = imported(path)
    assert distance(heads_of(back, names, FRAMES), expected) < MILLIMETRE
    assert back.data.bones["Forearm.L"].length == pytest.approx(forearm, abs=0.03)
    assert reading.read(export(tmp_path / "again.bvh")).joints == reading.read(path).joints


@pytest.mark.parametrize(
    "name", ["exporters/xsens_walk", "exporters/from_video", "reported/far_root"]
)
def test_a_real_header_comes_back_unchanged(tmp_path, name):
    whole = reading.read(capture_path(f"{name}.bvh"))
    writing.write(replace(whole, values=whole.values[:200]), source := tmp_path / "capture.bvh")
    imported(source)
    path = export(tmp_path / "take.bvh")
    assert reading.read(path).joints == whole.joints
    theirs, ours = (readers.three(each, [0.3]).poses[0] for each in (source, path))
    bones = list(theirs.matrices)
    size = np.ptp(theirs.heads(bones), axis=0).max()
    assert distance(ours.heads(bones), theirs.heads(bones)) < 2e-4 * size


@pytest.mark.parametrize("suffix", ["bvh", "fbx", "glb", "vrma"])
def test_a_disk_without_room_is_named_as_the_cause(tmp_path, suffix):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    add(walk())
    path = export(tmp_path / f"take.{suffix}")
    whole, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, limits[1]))
    try:
        message = refusal(ops.export, filepath=str(path))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "make room" in message and path.name in message and "format" not in message
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == whole
