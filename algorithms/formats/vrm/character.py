"""A .vrm character, made ready for a glTF importer that knows nothing of VRM."""

from pathlib import Path
from typing import Any

import numpy as np

from ...motion import limits, rotations
from ...motion.errors import UserError
from . import humanoid, nodes
from .glb import Glb, explained

HALF_TURN = np.array([0.0, 0.0, 1.0, 0.0])  # about Y
LONGEST_NAME = 55  # bytes, which leaves room for a number within Blender's 63


def as_gltf(path: Path) -> tuple[bytes, dict[str, str]]:
    """The file facing +Z, and the name that each humanoid bone has in it."""
    with explained(path.name):
        glb = Glb.read(path)
        content = glb.content
        kind = next((e for e in ("VRMC_vrm", "VRM") if e in content.get("extensions", {})), None)
        if not kind:
            raise UserError(f"{path.name} is glTF without VRM's humanoid: end its name in .glb")
        mapped = humanoid.nodes_of(content, kind, path.name)
        _, bones = nodes.at_rest(content["nodes"], mapped.values(), path.name)
        limits.JOINTS.check(len(bones), path.name)
        _name_apart(content["nodes"], mapped)
        # Only the joints of a skin become bones, and a toe or an eye may move no vertex.
        content.setdefault("skins", []).append({"joints": list(mapped.values())})
        if kind == "VRM":  # which faces -Z
            parents = nodes.parents_of(content["nodes"])
            for node in (each for n, each in enumerate(content["nodes"]) if n not in parents):
                _turn_round(node)
        required = [e for e in content.pop("extensionsRequired", ()) if not e.startswith("VRM")]
        content |= {"extensionsRequired": required} if required else {}
        content.pop("animations", None)  # which VRM does not use
        return glb.to_bytes(), {bone: content["nodes"][n]["name"] for bone, n in mapped.items()}


def _name_apart(all_nodes: list[Any], mapped: dict[str, int]) -> None:
    """An importer would number equal names in an order of its own."""
    taken, bones = set[str](), {node: bone for bone, node in mapped.items()}
    for number in sorted(range(len(all_nodes)), key=lambda number: number not in bones):
        given = (all_nodes[number].get("name") or bones.get(number, "Node")).replace("\0", "")
        name = given.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
        all_nodes[number]["name"] = name = f"{name}_{number}" if name in taken else name
        taken.add(name)


def _turn_round(node: dict[str, Any]) -> None:
    turn, shift, scale = nodes.transform_of(node)
    node.pop("matrix", None)
    node["rotation"] = np.roll(rotations.multiply(HALF_TURN, turn), -1).tolist()
    node["translation"], node["scale"] = rotations.rotate(HALF_TURN, shift).tolist(), scale.tolist()
