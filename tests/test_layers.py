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
    {"ik"},
    {"feet"},
    {"blending", "demo", "formats", "keys", "segmentation", "smoothing"},
    {"editing"},
    {"constraints"},
    {"retargeting", "solving"},
    {"locomotion", "retrieval"},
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
        allowed = {"numpy", *sys.stdlib_module_names} if target[0] == "extern" else ours
        assert target[1] in allowed, (place, target)
