"""Imports run one way."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BELOW = {
    "algorithms": set(),
    "scene": {"algorithms"},
    "workflows": {"scene", "algorithms"},
    "cli": {"workflows", "scene", "algorithms"},
    "operators": {"workflows", "scene", "algorithms"},
    "panels": {"operators", "workflows", "scene", "algorithms"},
}
TIERS = [
    {"numerics"},
    {"motion"},
    {"body"},
    {"controls", "ik"},
    {"feet", "learned"},
    {"blending", "demo", "formats", "keys", "segmentation", "smoothing"},
    {"physics", "restoring"},
    {"diagnosis", "editing"},
    {"constraints", "faces", "props"},
    {"retargeting", "solving"},
    {"game_sets", "locomotion", "performance", "retrieval"},
    {"crowd"},
]


def imports(layer):
    """Each file's place, with what it imports: ours from the root, others after "extern"."""
    for path in (ROOT / layer).rglob("*.py"):
        place = path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((place, ("extern", *alias.name.split("."))) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = place[: -node.level] if node.level else ("extern",)
                module = tuple(node.module.split(".")) if node.module else ()
                yield from ((place, (*base, *module, alias.name)) for alias in node.names)


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below(layer):
    found = {target[0] for _, target in imports(layer)}
    assert "extern" in found
    assert found <= {layer, "extern", *BELOW[layer]}


def test_algorithms_need_only_numpy_and_lower_tiers():
    for place, target in imports("algorithms"):
        tier = next(number for number, names in enumerate(TIERS) if place[1] in names)
        ours = {place[1]}.union(*TIERS[:tier])
        allowed = {"numpy", "c3d", *sys.stdlib_module_names} if target[0] == "extern" else ours
        assert target[1] in allowed, (place, target)


NOT_BLENDERS = {"self", "Slot", "function", "function.__closure__[index]"}
WRITERS = {"new", "asset_mark", "asset_clear", "user_remap", "link", "unlink_object"}
WRITERS |= {"select_set", "batch_remove", "animation_data_create", "keyframe_insert"}


def writes(node, layer):
    """Whether it may change Blender's data. Operators also set their own properties."""
    target = node.func if isinstance(node, ast.Call) else node
    if not isinstance(target, ast.Attribute):
        return False
    owner, is_interface = ast.unparse(target.value), layer in ("operators", "panels")
    if owner == "bpy.data":
        return not (is_interface and target.attr in ("actions", "objects", "collections"))
    if owner.startswith("bpy.data."):
        return target.attr not in ("get", "keys")
    if is_interface or owner in NOT_BLENDERS:
        return False
    if isinstance(node, ast.Call):
        return target.attr in WRITERS
    return owner == "bpy.ops" or isinstance(target.ctx, ast.Store)


@pytest.mark.parametrize("layer", ["workflows", "cli", "operators", "panels"])
def test_only_the_scene_layer_writes_to_blender(layer):
    near_blender = {place for place, to in imports(layer) if to[0] == "scene" or "bpy" in to}
    found = [
        f"{path.relative_to(ROOT).as_posix()}: {ast.unparse(node)}"
        for path in (ROOT / layer).rglob("*.py")
        if path.relative_to(ROOT).parts in near_blender
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if writes(node, layer)
    ]
    assert not found, "\n".join(found)
