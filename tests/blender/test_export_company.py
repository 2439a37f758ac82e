"""Props, faces and partners in exports, judged by ufbx, three.js and Khronos's validator."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.workflows import exporting
from support import company, props, readers
from support.exports import MILLIMETRE, apart, export, heads_of, seconds, skin, surface, walk
from support.pairs import shifted
from support.stage import add, distance, ops, performance

FRAMES = (1, 12, 25)
WAYS = [("fbx", "NONE"), ("glb", "NONE"), ("fbx", "UNREAL"), ("glb", "GODOT")]


def empty(name):
    thing = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def constrain(thing, kind, target, bone=""):
    constraint = thing.constraints.new(kind)
    link = constraint.targets.new() if kind == "ARMATURE" else constraint
    link.target, link.subtarget = target, bone
    return constraint


def hang(thing, armature, bone):
    thing.parent, thing.parent_type, thing.parent_bone = armature, "BONE", bone
    return thing


def attach_in_every_way(armature):
    """Gives the names of the props."""
    hang(company.mesh("Parented"), armature, "Hand.L").scale = (2, 1, 0.5)
    company.mesh("OnObject").parent = armature
    for kind in ("COPY_TRANSFORMS", "CHILD_OF", "COPY_LOCATION", "ARMATURE"):
        constrain(company.mesh(f"By_{kind}"), kind, armature, "Hand.R")
    company.mesh("OnSocket").parent = socket = empty("Socket")
    constrain(socket, "COPY_TRANSFORMS", armature, "Head")
    constrain(company.mesh("OnProp"), "CHILD_OF", bpy.data.objects["Parented"])
    passed = company.mesh("Passed")
    constrain(passed, "COPY_TRANSFORMS", armature, "Hand.L")
    other_hand = constrain(passed, "COPY_TRANSFORMS", armature, "Hand.R")
    for frame, influence in ((5, 0), (20, 1)):
        other_hand.influence = influence
        other_hand.keyframe_insert("influence", frame=frame)
    company.add_prop(props.in_hand(walk()), "Tracked")
    return [each.name for each in bpy.data.objects if each.type == "MESH"]


@pytest.mark.parametrize(("suffix", "engine"), WAYS)
def test_props_go_out_however_they_are_attached(tmp_path, suffix, engine):
    armature = add(walk())
    names = attach_in_every_way(armature)
    company.mesh("Scenery")
    read = readers.outside(export(tmp_path / f"a.{suffix}", engine=engine), seconds(FRAMES))
    assert {*read.rest.surfaces} == {*names}
    for pose, frame in zip(read.poses, FRAMES, strict=True):
        for name in names:
            assert apart(pose.surfaces[name], surface(name, frame)) < MILLIMETRE, name
    assert read.parents["By_COPY_TRANSFORMS"].replace("_", ".") == "Hand.R"


def test_a_skin_without_a_modifier_and_what_hangs_from_a_skin_go_out(tmp_path):
    armature = add(walk())
    child, free = skin(armature, "Child"), skin(armature, "Free")
    child.modifiers.clear()
    child.parent_type, free.parent = "ARMATURE", None
    button = company.mesh("Button")
    button.parent, button.parent_type, button.parent_vertices[0] = free, "VERTEX", 20
    (pose,) = readers.outside(export(tmp_path / "a.glb"), seconds([12])).poses
    for name in ("Child", "Free", "Button"):
        assert apart(pose.surfaces[name], surface(name, 12)) < MILLIMETRE, name


def test_envelopes_which_no_file_holds_get_a_warning(tmp_path):
    armature = add(walk().cut(0, 3))
    modifier = skin(armature).modifiers[0]
    assert not exporting.export(armature, tmp_path / "a.glb").run().warnings
    modifier.use_bone_envelopes = True
    (warning,) = exporting.export(armature, tmp_path / "a.glb").run().warnings
    assert '"Body" is deformed by envelopes' in warning


def talking(armature, count):
    head = company.add_face(
        armature, {"Jaw": 0.5 + 0.5 * np.sin(np.arange(count) / 4), "Set": None}
    )
    head.vertex_groups.new(name="Head").add(range(3), 1, "REPLACE")
    blocks = head.data.shape_keys.key_blocks
    blocks["Jaw"].data[0].co.x += 0.3
    blocks["Set"].data[1].co.z += 0.2
    blocks["Set"].value = 0.5
    head.name = head.data.name = "Face"


@pytest.mark.parametrize(("suffix", "engine"), WAYS[1:3])
def test_each_chosen_clip_has_its_own_stretch_of_the_face(tmp_path, suffix, engine):
    armature = add(motion := performance("walk", "wave", rate=15.0))
    talking(armature, len(motion))
    whole = {frame: surface("Face", frame) for frame in range(1, len(motion) + 1)}
    ops.segment(behaviours=2)
    ops.make_clips(with_transitions=True)
    clips = [name for name, is_asset in exporting.offered_clips(armature).items() if is_asset]
    path = export(tmp_path / f"a.{suffix}", engine=engine, clips=[{"name": n} for n in clips])
    read = readers.outside(path, seconds([1, 7]))
    hips = heads_of(armature, ["Hips", "Hand.R"], whole)
    starts = set()
    for first, later in read.clips.values():
        body = first.heads(["Hips", "Hand_R" if engine == "UNREAL" else "Hand.R"])
        start = 1 + np.abs(hips - body).max(axis=(1, 2)).argmin()
        assert apart(later.surfaces["Face"], whole[start + 6]) < MILLIMETRE
        starts.add(start)
    assert len(starts) == len(clips) > 1


def pair():
    """The second lasts longer."""
    second = add(shifted(performance("jump").cut(0, 40), (1.5, 0, 0)), "Bo")
    first = add(walk(), "Al")
    for armature in (first, second):
        skin(armature, f"Skin{armature.name}")
    select_only([first, second])
    bpy.context.view_layer.objects.active = first
    return first, second


@pytest.mark.parametrize(("suffix", "engine"), [*WAYS, ("bvh", "NONE")])
def test_selected_performers_go_out_on_one_clock_and_floor(tmp_path, suffix, engine):
    cast, frames = pair(), (*FRAMES, 38)
    export(tmp_path / f"a.{suffix}", engine=engine, selected=True)
    is_apart = suffix == "bvh" or engine == "UNREAL"
    paths = [tmp_path / f"a{f'_{each.name}' * is_apart}.{suffix}" for each in cast]
    assert {*tmp_path.iterdir()} == {*paths}
    reads = {path: readers.outside(path, seconds(frames)) for path in {*paths}}
    for armature, read in zip(cast, map(reads.get, paths), strict=True):
        assert [*read.durations.values()] == [pytest.approx(39 / 30, abs=1e-3)]
        if suffix == "bvh":
            found = np.array([pose.heads(read.bones) for pose in read.poses])
            assert distance(found, heads_of(armature, read.bones, frames)) < MILLIMETRE
            continue
        for pose, frame in zip(read.poses, frames, strict=True):
            name = f"Skin{armature.name}"
            assert apart(pose.surfaces[name], surface(name, frame)) < MILLIMETRE


def test_chosen_clips_hold_each_performers_part(tmp_path):
    whole = performance("walk", "wave", rate=15.0)
    cast = [add(shifted(whole, (1.5, 0, 0)), "Bo"), add(whole, "Al")][::-1]
    for armature in cast:
        skin(armature, f"Skin{armature.name}")
    select_only(cast)
    ops.segment(behaviours=2, selected=True)
    ops.make_clips(selected=True)
    clips = [name for name, is_asset in exporting.offered_clips(cast[0]).items() if is_asset]
    path = export(tmp_path / "a.glb", selected=True, clips=[{"name": name} for name in clips])
    read = readers.outside(path, [0.5])
    assert len(read.clips) == len(clips) > 1
    for (pose,) in read.clips.values():
        assert apart(pose.surfaces["SkinAl"] + (1.5, 0, 0), pose.surfaces["SkinBo"]) < MILLIMETRE


def test_a_selected_performer_who_is_left_out_is_named(tmp_path, capfd):
    pair()
    read = readers.outside(export(tmp_path / "a.glb"))
    assert [*read.rest.surfaces] == ["SkinAl"]
    assert 'Selected, but left out: "Bo"; turn on All Selected' in capfd.readouterr().out
