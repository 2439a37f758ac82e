"""VRM Animation in and out, and VRM characters' files."""

import base64
import copy
import json
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.settings import Reading
from smooth_and_segment.algorithms.formats.vrm import character, humanoid, reading, writing
from smooth_and_segment.algorithms.formats.vrm.glb import Glb
from smooth_and_segment.algorithms.formats.vrm.nodes import Curve
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.numerics.arrays import length, unit
from smooth_and_segment.algorithms.retargeting.humanoid import to_humanoid
from support.bodies import Recipe, generate
from support.captures import capture, capture_path
from support.fuzzing import damaged
from support.vrm import appended, packed, unpacked, values

EXTENSION = "VRMC_vrm_animation"
LIMBS = [role for role in humanoid.ROLES if role != "head"]


@cache
def walk(rate=30.0, frames=30):
    return perform(("walk left",), rate).cut(round(rate), round(rate) + frames)


def written(folder, motion, roles=None, bones=None):
    found = to_humanoid(motion, find_anatomy(motion, roles), bones or {})
    (path := folder / "take.vrma").write_bytes(writing.to_bytes(found.motion, "Take"))
    return path


def read(path):
    return reading.read(path, Reading())


def places(motion, roles, wanted=LIMBS):
    return forward(motion).heads[:, [motion.skeleton.names.index(roles[r]) for r in wanted]]


def error(path, motion, roles=None):
    """The furthest that a limb's joint in the file is from the motion's, in the motion's sizes."""
    anatomy, (back,) = find_anatomy(motion, roles), read(path).performers
    wanted = [role for role in LIMBS if role in anatomy.roles()]
    apart = places(back.motion, back.roles, wanted) - places(motion, anatomy.roles(), wanted)
    return length(apart).max() / anatomy.size


def assert_t_pose(path):
    """As the specification defines it, from the nodes alone."""
    content = unpacked(path)[0]
    bones = content["extensions"][EXTENSION]["humanoid"]["humanBones"]
    nodes = {bone: content["nodes"][each["node"]] for bone, each in bones.items()}
    assert set(humanoid.REQUIRED) <= nodes.keys()
    assert all(node.keys() <= {"name", "translation", "children"} for node in nodes.values())
    ways = {bone: unit(np.array(node["translation"])) for bone, node in nodes.items()}
    for side, out in (("left", 1), ("right", -1)):
        for bone, way in {
            **dict.fromkeys(("LowerLeg", "Foot"), (0, -1, 0)),
            **dict.fromkeys(("LowerArm", "Hand", "IndexDistal"), (out, 0, 0)),
            "ThumbDistal": (out * 0.5**0.5, 0, 0.5**0.5),
        }.items():
            assert ways.get(side + bone, np.array(way)) @ way > 0.999, bone
        assert ways[f"{side}UpperLeg"][0] * out > 0 and ways.get(f"{side}Toes", (1, 1, 1))[2] > 0
    leg = sum(-nodes[f"left{bone}"]["translation"][1] for bone in ("UpperLeg", "LowerLeg", "Foot"))
    assert 1 <= nodes["hips"]["translation"][1] / leg + 1e-3 < 1.35
    moved = [channel["target"] for channel in content["animations"][0]["channels"]]
    others = [target for target in moved if target["path"] != "rotation"]
    assert others == [{"node": bones["hips"]["node"], "path": "translation"}]


@pytest.mark.parametrize("rate", [24.0, 30 / 1.001, 120.0])
def test_a_take_comes_back_with_its_joints_and_its_rate(tmp_path, rate):
    path = written(tmp_path, walk(rate))
    (back,) = read(path).performers
    assert (back.motion.rate, len(back.motion)) == (rate, 30)
    assert error(path, walk(rate)) < 1e-5
    assert back.roles == find_anatomy(back.motion).roles()
    assert_t_pose(path)


@given(st.integers(0, 10**6))
def test_any_build_rest_pose_roll_and_names_give_a_t_pose_and_the_same_joints(tmp_path, seed):
    body = generate(replace(Recipe.drawn(seed), take="short"))
    path = written(tmp_path, body.motion, body.roles)
    assert_t_pose(path)
    (back,) = reading.read(path, Reading(life_size=False)).performers
    wanted = [role for role in LIMBS if role in body.roles]
    apart = places(back.motion, back.roles, wanted) - places(body.motion, body.roles, wanted)
    assert length(apart).max() < 0.02 * find_anatomy(body.motion, body.roles).size


@pytest.mark.parametrize(
    "name",
    [
        "actions/13_17.bvh",
        "actions/143_24.bvh",
        "exporters/xsens_walk.bvh",
        "exporters/from_video.bvh",
    ],
)
def test_real_skeletons(tmp_path, name):
    motion = capture(name).thinned(100)
    path = written(tmp_path, replace(motion, rate=30.0))
    assert_t_pose(path)
    assert error(path, motion) < 0.03


def test_a_dog_is_refused():
    with pytest.raises(UserError, match="two legs and two arms"):
        to_humanoid(dog := capture("exporters/dog.bvh").thinned(50), find_anatomy(dog), {})


def test_a_file_that_goes_through_keeps_its_rotations_and_its_own_t_pose(tmp_path):
    content, binary = unpacked(written(tmp_path, walk()))
    for node in content["nodes"]:
        node["translation"][2] += 0.02
    (back,) = read(packed(tmp_path / "bent.vrma", content, binary)).performers
    again = unpacked(written(tmp_path, back.motion, back.roles, back.humanoid))
    for accessor in range(len(content["accessors"])):
        assert np.allclose(values(*again, accessor), values(content, binary, accessor), atol=1e-5)


def test_turned_nodes_a_scaled_parent_and_nodes_between_change_nothing(tmp_path):
    """As files made from Mixamo's and Blender's rigs have them."""
    content, binary = unpacked(written(tmp_path, walk()))
    nodes, clip = content["nodes"], content["animations"][0]
    axes = unit(np.random.default_rng(0).normal(size=(len(nodes) + 1, 4)))
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}
    undo = [rotations.inverse(axes[parents.get(n, -1)]) for n in range(len(nodes))]
    for node, own, back in zip(nodes, axes, undo, strict=False):
        node["rotation"] = np.roll(rotations.multiply(back, own), -1).tolist()
        node["translation"] = rotations.rotate(back, 100 * np.array(node["translation"])).tolist()
    for channel, sampler in zip(clip["channels"], clip["samplers"], strict=True):
        node, keys = channel["target"]["node"], values(content, binary, sampler["output"])
        if channel["target"]["path"] == "rotation":
            keys = rotations.multiply(
                undo[node], rotations.multiply(np.roll(keys, 1, 1), axes[node])
            )
            keys = (np.roll(keys, -1, 1) * 32767).round().astype(np.int16)
        else:
            keys = rotations.rotate(undo[node], 100 * keys)
        sampler["output"], binary = appended(content, binary, keys)
    matrix = np.eye(4)
    matrix[:3, :3] = 0.01 * rotations.to_matrix(axes[-1]).T
    nodes.append({"children": nodes[1].pop("children")})
    nodes[1]["children"] = [len(nodes) - 1]
    nodes.append({"children": [0], "matrix": matrix.ravel().tolist()})
    path = packed(tmp_path / "odd.vrma", content, binary)
    assert error(path, walk()) < 1e-3 and not read(path).warnings
    del nodes[-1]["matrix"]
    nodes[-1]["rotation"] = np.roll(axes[-1], -1).tolist()
    assert error(packed(path, content, binary), walk()) < 1e-3
    assert "scaled by 0.01" in read(path).warnings[0]


def test_keys_are_read_as_gltf_defines_them():
    times, between = np.array([1.0, 2, 4]), np.linspace(0, 5, 21)
    held = np.clip(between, 1, 4)[:, None]

    def curve(how, rows, path="translation"):
        return Curve(
            0, path, times, np.array(rows).reshape(-1, 4 if path == "rotation" else 1), how
        )

    cubic = [(3 * t**2, t**3, 3 * t**2) for t in times]
    assert np.allclose(curve("CUBICSPLINE", cubic).at(between), held**3)
    assert np.allclose(curve("LINEAR", 2 * times).at(between), 2 * held)
    assert curve("STEP", [7, 8, 9]).at(np.array([0, 1.9, 2, 3.9, 5]))[:, 0].tolist() == [
        7,
        7,
        8,
        8,
        9,
    ]
    turns = rotations.about(np.eye(3)[0], times) * [[1], [-1], [1]]
    found = curve("LINEAR", turns, "rotation").at(between)
    assert rotations.angle_between(found, rotations.about(np.eye(3)[0], held[:, 0])).max() < 1e-9


def test_thinned_keys_keep_their_frames_and_what_is_left_out_is_said(tmp_path):
    content, binary = unpacked(written(tmp_path, walk(24.0)))
    clip, kept = content["animations"][0], [0, 1, 5, 6, 13, 29]
    times, binary = appended(content, binary, np.array(kept) / 24 + 2)
    for sampler in clip["samplers"]:
        keys = values(content, binary, sampler["output"])[kept]
        sampler["input"], (sampler["output"], binary) = times, appended(content, binary, keys)
    content["nodes"].append({})
    face = {"node": len(content["nodes"]) - 1}
    content["extensions"][EXTENSION]["expressions"] = {"preset": {"happy": face}}
    clip["channels"].append({"sampler": 0, "target": {**face, "path": "translation"}})
    content["animations"].append(clip)
    content["buffers"][0]["uri"] = (
        "data:application/octet-stream;base64," + base64.b64encode(binary).decode()
    )
    (path := tmp_path / "text.vrma").write_text(json.dumps(content))
    found = read(path)
    (back,) = found.performers
    assert (back.motion.rate, len(back.motion)) == (24, 30)
    apart = places(back.motion, back.roles) - places(walk(24.0), find_anatomy(walk()).roles())
    assert np.abs(apart[kept]).max() < 1e-4
    assert "expressions" in found.warnings[0] and "only the first" in found.warnings[1]


def changed(content, path, value):
    content = holder = copy.deepcopy(content)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return content


BONES = ("extensions", EXTENSION, "humanoid", "humanBones")


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("extensions",), {}, "without VRM's animation"),
        ((*BONES, "leftHand"), None, '"leftHand", which VRM requires'),
        ((*BONES, "leftHand", "node"), 0, "one node for two"),
        (("animations",), [], "does not move the body"),
        (("nodes", 5, "children"), [0], "damaged"),
        (("accessors", 0, "count"), 10**9, "1,000,000,000 frames"),
        (("accessors", 1), {"count": 10**10, "type": "VEC3", "componentType": 5126}, "bone poses"),
        (("accessors", 1, "count"), 31, "damaged"),
    ],
)
def test_faults_are_named(tmp_path, place, value, cause):
    content, binary = unpacked(path := written(tmp_path, walk()))
    with pytest.raises(UserError, match=cause):
        read(packed(path, changed(content, place, value), binary))


def test_sparse_values_are_read_and_endless_zeros_are_not(tmp_path):
    content, binary = unpacked(path := written(tmp_path, walk()))
    rows, binary = appended(content, binary, np.array([3, 7], np.int16))
    moved, binary = appended(content, binary, [(1, 2, 3), (4, 5, 6)])
    indices = {"bufferView": rows, "componentType": 5123}
    sparse = {"count": 2, "indices": indices, "values": {"bufferView": moved}}
    content["accessors"][1] = {"count": 30, "type": "VEC3", "componentType": 5126, "sparse": sparse}
    (back,) = read(packed(path, content, binary)).performers
    hips = places(back.motion, back.roles, ["hips"])[[3, 5, 7], 0]
    assert np.allclose(hips, [(1, -3, 2), (0, 0, 0), (4, -6, 5)], atol=1e-6)
    content["accessors"][1]["count"] = 10**7
    with pytest.raises(ValueError):
        Glb(content, binary).values(1)


def test_two_keys_a_year_apart_are_refused(tmp_path):
    content, binary = unpacked(path := written(tmp_path, walk(frames=2)))
    with pytest.raises(UserError, match="frames, more than the limit"):
        read(packed(path, content, np.array([0, 3e7], "<f4").tobytes() + binary[8:]))


def places_in(content, path=()):
    yield path
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(len(content)):
            yield from places_in(content[key], (*path, key))


def outcomes_of(path, reader, seeds):
    """Of reading the file with damaged bytes, and with nonsense anywhere in its JSON."""
    whole, (content, binary), outcomes = path.read_bytes(), unpacked(path), Counter()
    nonsense = [None, -1, 0, 3, 10**30, 1e300, 0.5, float("nan"), True, "", "x", [], [0, 0, 0], {}]
    spots, random = list(places_in(content))[1:], np.random.default_rng(0)
    for seed in seeds:
        if seed % 2:
            path.write_bytes(damaged(whole, seed))
        else:
            value = nonsense[random.integers(len(nonsense))]
            packed(path, changed(content, spots[random.integers(len(spots))], value), binary)
        try:
            outcomes[reader(path)] += 1
        except UserError:
            outcomes[None] += 1
    return outcomes


def is_sound(path):
    motion = read(path).performers[0].motion
    return bool(np.isfinite(forward(motion).tails()).all())


def test_a_damaged_animation_is_read_or_refused(tmp_path):
    outcomes = outcomes_of(written(tmp_path, walk(frames=4)), is_sound, range(500))
    assert outcomes[True] > 30 and outcomes[None] > 30 and not outcomes[False]


def test_a_damaged_character_is_read_or_refused(tmp_path):
    content = unpacked(capture_path("characters/voxel.vrm"))[0]
    content = {key: content[key] for key in ("nodes", "skins", "extensions")}
    path = packed(tmp_path / "small.vrm", content, bytes(4))
    outcomes = outcomes_of(path, lambda path: "hips" in character.as_gltf(path)[1], range(300))
    assert outcomes[True] > 30 and outcomes[None] > 30 and not outcomes[False]


def test_the_thumb_of_version_0_gets_its_new_names(tmp_path):
    content = unpacked(capture_path("characters/voxel.vrm"))[0]
    content["extensions"]["VRM"]["humanoid"]["humanBones"] += [
        {"bone": f"leftThumb{joint}", "node": 37 + n}
        for n, joint in enumerate(("Proximal", "Intermediate", "Distal"))
    ] + [{"bone": "jaw", "node": -1}]
    nodes = humanoid.nodes_of(content, "VRM", "")
    assert [nodes[f"left{bone}"] for bone in humanoid.FINGERS["thumb"]] == [37, 38, 39]
    assert "jaw" not in nodes
