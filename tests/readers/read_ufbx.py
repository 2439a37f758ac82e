"""What ufbx reads in an FBX file: `read_ufbx.py FILE TIMES OUT`. See support/readers.py."""

import base64
import json
import os
import sys
from pathlib import Path

import ufbx

KEPT = []


class Kept:
    """The bindings hand out references that they do not own, and crash once one is dropped."""

    def __init__(self, native):
        self.native = native

    def __getattr__(self, name):
        return kept(getattr(self.native, name))

    def __iter__(self):
        return map(kept, self.native)


def kept(value):
    KEPT.append(value)
    is_plain = value is None or isinstance(value, (int, float, str, bytes, tuple))
    return value if is_plain else Kept(value)


def matrix(columns):
    return [[*column, float(index == 3)] for index, column in enumerate(columns)]


def pose(scene):
    nodes = [node for node in scene.nodes if not node.is_root]
    return {
        "matrices": [matrix(node.node_to_world) for node in nodes],
        "surfaces": {node.name: surface(node) for node in nodes if node.mesh},
    }


def surface(node):
    points = list(node.mesh.skinned_position.values)
    if node.mesh.skinned_is_local:
        rows = list(zip(*node.geometry_to_world, strict=True))
        return [[a * x + b * y + c * z + d for a, b, c, d in rows] for x, y, z in points]
    return points


def clip(scene, stack, times):
    def at(time):
        played = scene.native, stack.anim.native, stack.time_begin + time
        return pose(kept(ufbx.evaluate_scene(*played, evaluate_skinning=True)))

    return {"duration": stack.time_end - stack.time_begin, "poses": [*map(at, times)]}


def main(path, times, out):
    scene = kept(ufbx.load_file(path, evaluate_skinning=True))
    found = {
        "metres": scene.settings.unit_meters,
        "up": "XYZ"[scene.settings.axes.up // 2],
        "nodes": [
            {"name": node.name, "parent": node.parent.name, "is_bone": bool(node.bone)}
            for node in scene.nodes
            if not node.is_root
        ],
        "rest": pose(scene),
        "clips": {stack.name: clip(scene, stack, json.loads(times)) for stack in scene.anim_stacks},
        "textures": {
            f"{material.name}/{used.material_prop}": [
                Path(used.texture.relative_filename).name,
                base64.b64encode(used.texture.content).decode(),
            ]
            for material in scene.materials
            for used in material.textures
        },
        "faults": [warning.description for warning in scene.metadata.warnings],
    }
    Path(out).write_text(json.dumps(found))
    os._exit(0)


main(*sys.argv[1:])
