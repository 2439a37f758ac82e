"""The surface under each foot: the floor, or the stair or box that it stands on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..motion.kinematics import Poses, forward
from ..numerics.arrays import Array, percentile, unit
from .floor import Floor
from .footing import Footing
from .levels import RISER, STEEPEST
from .soles import Soles
from .supports import Supports

ROUGHEST = 0.3  # sizes by which a leg reaches up or down to a mesh
SOUND_SHARE = 0.6  # of a riser, within which a step of a sound capture is taken to be on the floor


@dataclass(frozen=True, eq=False)
class Surfaces:
    """A plane for each frame and foot. Under a foot in the air, it is what the foot must clear."""

    up: Array
    origins: Array  # (frames, 2, 3): a point of the plane
    normals: Array  # (frames, 2, 3)
    bears: Array  # (frames, 2): whether the foot is planted on something, and not held in the air

    def clearances(self, points: Array, side: int | None = None) -> Array:
        """The heights over the planes of (frames, 2, 3), or of one side's (frames, ..., 3)."""
        origins, normals = self.origins, self.normals
        if side is not None:
            shape = (len(points), *[1] * (points.ndim - 2), 3)
            origins, normals = origins[:, side].reshape(shape), normals[:, side].reshape(shape)
        return ((points - origins) * normals).sum(axis=-1) / (normals @ self.up)

    def under_soles(self, soles: Soles, poses: Poses) -> Array:
        """(frames, 2): the height of each sole's lowest part over its plane."""
        outlines = enumerate(soles.outlines(poses, self.up))
        return np.stack([self.clearances(points, s).min(axis=1) for s, points in outlines], axis=1)


def footprints(footing: Footing) -> Array:
    """(stances, 3): where each sole usually is while it is planted."""
    supports, places = footing.supports, np.zeros((len(footing.levels.stances), 3))
    for index, (side, first, stop) in enumerate(footing.levels.stances):
        points, upright = supports.points[first:stop, side], supports.upright[first:stop]
        places[index] = percentile(points[upright] if upright.any() else points, 50)
    return places * footing.anatomy.size


def lowest_step(footing: Footing) -> float:
    """How far the floor's slope has risen from the world's origin to the lowest step on it."""
    rises = footprints(footing)[footing.levels.rises == 0] @ footing.slope
    return float(rises.min()) if len(rises) else 0.0


def find_surfaces(footing: Footing, floor: Floor | None) -> Surfaces:
    """Steps near the `floor` are on it. So are those near the take's own, if that is elsewhere."""
    stances, up, supports = footing.levels.stances, footing.anatomy.up, footing.supports
    prints, normals, on_floor = _snapped(footing, floor)
    bearing = on_floor | np.array([_bears(supports, *stance) for stance in stances], bool)
    heights = prints @ (up - footing.slope)
    origins = np.broadcast_to(heights.min(initial=footing.floor) * up, supports.points.shape).copy()
    planes = np.broadcast_to(unit(up - footing.slope), origins.shape).copy()
    bears = np.zeros(supports.stance.shape, bool)
    for side in range(2):
        steps = np.flatnonzero(stances[:, 0] == side)
        swings = np.r_[0, stances[steps, 1:].ravel(), len(supports)].reshape(-1, 2)
        for index, (first, stop) in enumerate(swings if len(steps) else ()):
            # Between two steps, the foot clears the lower one.
            around = steps[max(index - 1, 0) : index + 1]
            lower = around[heights[around].argmin()]
            if on_floor[lower] or (bearing[lower] and len(around) == 2):
                origins[first:stop, side] = prints[lower]
        for step in steps:
            span = slice(*stances[step, 1:]), side
            origins[span], planes[span], bears[span] = prints[step], normals[step], bearing[step]
    if floor is not None and floor.triangles is not None:
        free = ~supports.stance
        points = supports.points[free] * footing.anatomy.size
        heights, planes[free] = floor.under(points, up)
        under = points + (heights - points @ up)[:, None] * up
        origins[free] = np.where(np.isfinite(under), under, origins[free])
    return Surfaces(up, origins, planes, bears)


def _snapped(footing: Footing, floor: Floor | None) -> tuple[Array, Array, Array]:
    """For each stance: its footprint, the normal there, and whether it was put on the floor."""
    levels, up, size = footing.levels, footing.anatomy.up, footing.anatomy.size
    places, own = footprints(footing), footing.floor
    heights = own + places @ footing.slope
    normals = np.tile(unit(up - footing.slope), (len(places), 1))
    near = size * levels.riser * (SOUND_SHARE if levels.riser == RISER[0] else 1.0)
    reach = near * (levels.rises == 0)
    if floor is not None and floor.triangles is not None:
        given, faces = floor.under(places, up)
        known = np.isfinite(given)
        heights[known], normals[known] = given[known], faces[known]
        reach[known] = np.where(levels.rises[known] == 0, ROUGHEST * size, near)
    elif floor is not None and footing.soles.skins and abs(own - floor.height) < near:
        heights += (floor.height - own) * (not footing.slope.any())
    over = places @ up - heights
    on_floor = (-2 * np.maximum(reach, near) < over) & (over < reach)
    normals[~on_floor] = _own_normals(footing, levels.stances[~on_floor])
    return places + ((heights - places @ up) * on_floor)[:, None] * up, normals, on_floor


def _own_normals(footing: Footing, stances: Array) -> Array:
    """(stances, 3): nothing but its own sole shows how the ground under a raised foot lies."""
    if not len(stances):
        return np.zeros((0, 3))
    up, ups = footing.anatomy.up, footing.soles.ups(forward(footing.motion))
    flat, normals = (
        footing.planted[:, ::2] & footing.planted[:, 1::2],
        np.tile(up, (len(stances), 1)),
    )
    for index, (side, first, stop) in enumerate(stances):
        if flat[first:stop, side].any():
            normal = unit(np.median(ups[first:stop, side][flat[first:stop, side]], axis=0))
            normals[index] = normal if normal @ up > np.cos(np.arctan(STEEPEST)) else up
    return normals


def _bears(supports: Supports, side: int, first: int, stop: int) -> bool:
    """Whether a raised foot is at some time all that an upright body stands on."""
    return bool((supports.upright[first:stop] & ~supports.stance[first:stop, 1 - side]).any())
