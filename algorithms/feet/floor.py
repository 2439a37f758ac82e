"""A floor that the user gives: a height, or the triangles of a mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.ground_plane import level_axes
from ..numerics.arrays import Array, unit

STEEPEST = np.cos(np.radians(60))  # what is steeper is a wall
EDGE = 1e-9  # of a triangle, by which a point may lie outside: no ray slips between two
PAIRS = 200_000  # of points and triangles that are tried at once


@dataclass(frozen=True, eq=False)
class Floor:
    height: float = 0.0  # along the body's up, in the world; a mesh overrules it
    triangles: Array | None = None  # (count, 3, 3), in the world

    def under(self, points: Array, up: Array) -> tuple[Array, Array]:
        """The heights (count,) and normals (count, 3) of the floor at `points` (count, 3).

        Of several storeys, the one nearest to the point. NaN where there is none.
        """
        normals = np.tile(up, (len(points), 1))
        if self.triangles is None:
            return np.full(len(points), self.height), normals
        corners = np.asarray(self.triangles, float)
        faces = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        walkable = np.abs(faces @ up) > STEEPEST
        corners, faces = corners[walkable], (faces * np.sign(faces @ up)[:, None])[walkable]
        frame = np.vstack([level_axes(up), up]).T
        places, heights = points @ frame, np.full(len(points), np.nan)
        found, nearest = _cast(places, corners @ frame, np.arange(len(points)))
        normals[found] = faces[nearest]
        away = corners[nearest, 0] - points[found]
        heights[found] = places[found, 2] + (away * normals[found]).sum(axis=1) / (
            normals[found] @ up
        )
        return heights, normals


def _cast(places: Array, corners: Array, points: Array) -> tuple[Array, Array]:
    """Those of `points` that are over or under a triangle, and the nearest one for each.

    The points are halved, as in a k-d tree, until few triangles lie within their bounds.
    """
    flat = places[points, :2]
    low, high = flat.min(axis=0, initial=np.inf), flat.max(axis=0, initial=-np.inf)
    near = (corners[..., :2].max(axis=1) >= low) & (corners[..., :2].min(axis=1) <= high)
    kept = np.flatnonzero(near.all(axis=1))
    if not len(kept):
        return kept, kept
    corners = corners[kept]
    if len(points) > 1 and len(points) * len(kept) > PAIRS:
        halves = np.array_split(points[np.argsort(flat[:, (high - low).argmax()])], 2)
        found, nearest = np.hstack([_cast(places, corners, half) for half in halves])
        return found, kept[nearest]
    x, y, z = np.moveaxis(corners - places[points, None, None], -1, 0)
    areas = np.roll(x, 1, -1) * np.roll(y, 2, -1) - np.roll(x, 2, -1) * np.roll(y, 1, -1)
    shares = areas / areas.sum(axis=-1, keepdims=True)
    distances = np.where(shares.min(axis=-1) >= -EDGE, np.abs((shares * z).sum(axis=-1)), np.inf)
    hit = np.isfinite(distances).any(axis=1)
    return points[hit], kept[distances[hit].argmin(axis=1)]
