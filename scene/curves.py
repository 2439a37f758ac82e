"""The line of a curve object, and the height of a ground mesh."""

from collections.abc import Callable
from functools import cached_property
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
    """Of its top surface at complex places, and NaN beside it. A job may call the function."""
    if not (found := surroundings.shapes([ground], f'"{ground.name}"')):
        raise UserError(f'The ground "{ground.name}" has no faces: choose a mesh')
    return _Terrain(np.vstack(found).reshape(-1, 3)).heights


class _Terrain:
    def __init__(self, corners: Array) -> None:
        self._corners, self._above = corners, corners[:, 2].max() + 1

    def __reduce__(self) -> tuple[Any, ...]:
        return _Terrain, (self._corners,)  # the tree cannot be pickled

    @cached_property
    def _tree(self) -> Any:
        faces = np.arange(len(self._corners)).reshape(-1, 3)
        return BVHTree.FromPolygons(self._corners.tolist(), faces.tolist())

    def heights(self, places: Array) -> Array:
        rays = ((place.real, place.imag, self._above) for place in places.tolist())
        hits = (self._tree.ray_cast(ray, DOWN)[0] for ray in rays)
        return np.array([np.nan if hit is None else hit.z for hit in hits])
