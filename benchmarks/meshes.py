"""Characters as Blender deforms them, and how deep their arms lie in their own triangles."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ..algorithms.numerics.arrays import Array, dot, length
from ..scene import skins
from ..workflows.roles import anatomy_of

ARM_VERTICES = 200  # about so many are looked at


def owners_of(mesh: Any) -> Iterator[str]:
    for vertex in mesh.data.vertices:
        strongest = max(vertex.groups, key=lambda member: member.weight, default=None)
        yield mesh.vertex_groups[strongest.group].name if strongest else ""


def deformed(meshes: list[Any], frame: float) -> Array:
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    graph, parts = bpy.context.evaluated_depsgraph_get(), []
    for mesh in meshes:
        shown = mesh.evaluated_get(graph)
        places, matrix = np.empty(3 * len(shown.data.vertices), np.float32), shown.matrix_world
        shown.data.vertices.foreach_get("co", places)
        parts.append(places.reshape(-1, 3) @ np.array(matrix)[:3, :3].T + matrix.translation)
    return np.vstack(parts)


def depths(points: Array, vertices: Array, triangles: Array) -> Array:
    """Inside is a winding number over a half (Jacobson et al., 2013), so holes do no harm."""
    tree: Any = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist())
    corners, found = vertices[triangles].astype(np.float32), np.zeros(len(points))
    within = (points > corners.min(axis=(0, 1))) & (points < corners.max(axis=(0, 1)))
    for index in np.flatnonzero(within.all(axis=1)):
        a, b, c = (corners - points[index].astype(np.float32)).swapaxes(0, 1)
        la, lb, lc = length(a), length(b), length(c)
        below = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb
        if np.arctan2(dot(a, np.cross(b, c)), below).sum() > np.pi:
            found[index] = tree.find_nearest(points[index])[3]
    return found


def body_of(armature: Any) -> tuple[list[Any], Array, Array]:
    """Its skinned meshes, their triangles, and the name of each vertex's strongest bone."""
    meshes: list[Any] = [m for m in skins.meshes_of(armature) if skins.modifiers_of(m, armature)]
    starts = np.cumsum([0, *(len(mesh.data.vertices) for mesh in meshes)])
    triangles = [
        np.array([each.vertices for each in mesh.data.loop_triangles]) + start
        for mesh, start in zip(meshes, starts, strict=False)
    ]
    return meshes, np.vstack(triangles), np.array([n for mesh in meshes for n in owners_of(mesh)])


def _under(armature: Any, *roles: str) -> list[str]:
    names = [name for role, name in anatomy_of(armature).roles().items() if role.endswith(roles)]
    tops = [armature.data.bones[name] for name in names]
    return [bone.name for top in tops for bone in (top, *top.children_recursive)]


def arm_depths(armature: Any, frames: Iterable[float]) -> tuple[Array, Array]:
    """How deep (frames, count) arm vertices are in the trunk, head and thighs.

    Those that are inside at rest are left out. Also tells which are below the elbow.
    """
    meshes, triangles, owners = body_of(armature)
    on_arm = np.isin(owners, _under(armature, "upper_arm"))
    trunk = triangles[~(on_arm | np.isin(owners, _under(armature, "shin")))[triangles].any(axis=1)]
    chosen = np.flatnonzero(on_arm)[:: max(on_arm.sum() // ARM_VERTICES, 1)]
    armature.data.pose_position = "REST"
    rest = deformed(meshes, 1)
    armature.data.pose_position = "POSE"
    chosen = chosen[depths(rest[chosen], rest, trunk) == 0]
    posed = (deformed(meshes, frame) for frame in frames)
    found = np.array([depths(vertices[chosen], vertices, trunk) for vertices in posed])
    return found, np.isin(owners[chosen], _under(armature, "forearm"))


def widen_torso(armature: Any, factor: float) -> None:
    """Of a character that faces along Y. Its bones stay, so its shoulders sink into the torso."""
    others = _under(armature, "upper_arm", "thigh", "head")
    for mesh in body_of(armature)[0]:
        groups = {group.index for group in mesh.vertex_groups if group.name not in others}
        for vertex in mesh.data.vertices:
            share = sum(each.weight for each in vertex.groups if each.group in groups)
            vertex.co.x *= 1 + (factor - 1) * share
