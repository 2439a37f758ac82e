"""What a traveller finds in the scene: the shapes of objects, and where they go."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..algorithms.motion.limits import Limit
from ..algorithms.numerics.arrays import Array
from .playback import stepping

SHAPED = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
TRIANGLES = Limit(3_000_000, "triangles")


def named(kind: str, name: str, role: str) -> Any:
    """An object or a collection. `role` is what the message calls it."""
    if not name:
        raise UserError(f"No {role} is chosen: pick one in the panel")
    if not (found := getattr(bpy.data, f"{kind}s").get(name)):
        raise UserError(f'There is no {kind} named "{name}": choose another {role}')
    return found


def world_matrix(thing: Object) -> Array:
    """Blender does not keep that of a hidden object up to date."""
    is_current = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated
    matrix = np.array(thing.matrix_world if is_current or thing.parent else thing.matrix_basis)
    if not np.isfinite(matrix).all():
        raise UserError(f'"{thing.name}" is nowhere: set its location, rotation and scale')
    return matrix


def shapes(objects: Collection[Object], subject: str) -> list[Array]:
    """The triangles (count, 3, 3) in the world of each, with its modifiers and instances."""
    wanted, unseen, found, total = set(objects), set(objects), [], 0
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (each.parent if each.is_instance else each.object).original
        if owner in wanted and each.object.type in SHAPED:
            unseen.discard(owner)
            found.append(_triangles(each.object, np.array(each.matrix_world)))
            TRIANGLES.check(total := total + len(found[-1]), subject)
    for hidden in sorted((each for each in unseen if each.type in SHAPED), key=lambda o: o.name):
        found.append(_triangles(hidden, world_matrix(hidden)))
        TRIANGLES.check(total := total + len(found[-1]), subject)
    return [each for each in found if len(each)]


def _triangles(thing: Object, matrix: Array) -> Array:
    mesh: Any = thing.to_mesh()
    if not mesh:
        return np.empty((0, 3, 3))
    points = np.empty(3 * len(mesh.vertices), np.float32)
    corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    thing.to_mesh_clear()
    triangles = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[corners.reshape(-1, 3)]
    return triangles[np.isfinite(triangles).all(axis=(1, 2))]


def places(thing: Object, frames: Array, bone: str = "") -> Array:
    """(frames, 3). Only playing the scene shows where constraints and parents take an object."""
    points = []
    with stepping() as go:
        for frame in frames.tolist():
            go(frame)
            head = thing.pose.bones[bone].head[:] if bone else (0, 0, 0)
            points.append((world_matrix(thing) @ (*head, 1))[:3])
    return np.array(points)
