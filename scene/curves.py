"""The line of a curve object, and the height of a ground mesh."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import surroundings

SAMPLES = 32  # in each span of a curve
DOWN = (0, 0, -1)


def line_of(curve: Object) -> Array:
    """(points, 3) in the world: the first spline, without bevel. A closed one goes round once."""
    if curve.type != "CURVE":
        raise UserError(f'"{curve.name}" is not a curve: add one with Add > Curve, or convert it')
    data: Any = curve.data.copy()
    bare = bpy.data.objects.new("Line", data)
    try:
        data.bevel_mode, data.bevel_depth, data.extrude, data.offset = "ROUND", 0, 0, 0
        data.dimensions, data.taper_object = "3D", None
        for spline in data.splines[1:]:
            data.splines.remove(spline)
        for spline in data.splines:
            spline.resolution_u = SAMPLES
        is_closed = any(spline.use_cyclic_u for spline in data.splines)
        mesh = bare.to_mesh()
        points = np.reshape([vertex.co[:] for vertex in mesh.vertices] if mesh else [], (-1, 3))
    finally:
        bpy.data.batch_remove([bare, data])
    if len(points) < 2 or not np.ptp(points, axis=0).any():
        raise UserError(f'"{curve.name}" has no length: draw it in Edit Mode')
    matrix = surroundings.world_matrix(curve)
    return np.vstack([points, points[: int(is_closed)]]) @ matrix[:3, :3].T + matrix[:3, 3]


def heights_of(ground: Object) -> Callable[[Array], Array]:
    """Of its top surface at complex places, and NaN beside it. The function may run on a thread."""
    if not (found := surroundings.shapes([ground], f'"{ground.name}"')):
        raise UserError(f'The ground "{ground.name}" has no faces: choose a mesh')
    corners = np.vstack(found).reshape(-1, 3)
    faces = np.arange(len(corners)).reshape(-1, 3)
    tree: Any = BVHTree.FromPolygons(corners.tolist(), faces.tolist())
    above = corners[:, 2].max() + 1

    def heights(places: Array) -> Array:
        hits = (tree.ray_cast((p.real, p.imag, above), DOWN)[0] for p in places.tolist())
        return np.array([np.nan if hit is None else hit.z for hit in hits])

    return heights
