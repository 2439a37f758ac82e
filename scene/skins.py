"""The meshes that an armature moves, and the bones that move them."""

from typing import Any

import bpy
from bpy.types import Object

from . import caches

VERTICES = 1500  # that are looked at in a mesh; Blender has no bulk read of weights
LEAST_WEIGHT = 0.1

_known: dict[object, set[str]] = caches.table(caches.Until.EDIT)


def meshes_of(armature: Object) -> list[Object]:
    """The meshes that the armature deforms or carries."""
    carried = set(armature.children_recursive)
    return [
        mesh
        for mesh in bpy.context.scene.objects
        if mesh.type == "MESH" and (mesh in carried or modifiers_of(mesh, armature))
    ]


def modifiers_of(mesh: Any, armature: Object) -> list[Any]:
    return [each for each in mesh.modifiers if each.type == "ARMATURE" and each.object == armature]


def skinned_bones(armature: Object) -> frozenset[str]:
    """Those with weights on a mesh, or with one hanging from them."""
    names: set[str] = set()
    meshes: list[Any] = meshes_of(armature)
    for mesh in meshes:
        if mesh.parent == armature and mesh.parent_type == "BONE":
            names.add(mesh.parent_bone)
        if modifiers_of(mesh, armature):
            names |= _weighted(mesh)
    return frozenset(names)


def _weighted(mesh: Any) -> set[str]:
    vertices, groups = mesh.data.vertices, tuple(mesh.vertex_groups.keys())
    if (key := (mesh.data.session_uid, len(vertices), groups)) not in _known:
        picked = (vertices[at] for at in range(0, len(vertices), len(vertices) // VERTICES + 1))
        used = {each.group for v in picked for each in v.groups if each.weight > LEAST_WEIGHT}
        _known[key] = {name for index, name in enumerate(groups) if index in used}
    return _known[key]
