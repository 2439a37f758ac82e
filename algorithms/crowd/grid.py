"""A regular grid in two or three dimensions, and the cells that triangles touch."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..numerics.arrays import Array, dot
from ..numerics.progress import Progress, silent

WIDEST = 8.0  # cells: wider triangles are halved, so that their bounding boxes stay small
PAIRS = 200_000  # of a triangle and a cell, tested at once


@dataclass(frozen=True, eq=False)
class Grid:
    """Values on it are flat arrays. Points have their coordinates on the FIRST axis, for speed."""

    origin: Array  # the lowest corner
    cell: float
    shape: tuple[int, ...]

    @classmethod
    def covering(cls, low: Array, high: Array, cell: float) -> Grid:
        return cls(low, cell, tuple(np.ceil((high - low) / cell).astype(int).tolist()))

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def index(self, points: Array) -> Array:
        """The cell of each point, which must lie on the grid."""
        flat = np.zeros(points.shape[1:], np.int32)
        for along, low, count in zip(points, self.origin.tolist(), self.shape, strict=True):
            flat *= count
            flat += ((along - low) * (1 / self.cell)).astype(np.int32)
        return flat

    def centres(self, cells: Array) -> Array:
        return ((np.array(np.unravel_index(cells, self.shape)).T + 0.5) * self.cell + self.origin).T

    def confined(self, points: Array) -> Array:
        """Points (dimensions, count), moved inside the outermost cells if they are not."""
        low = self.origin + self.cell
        high = self.origin + (np.array(self.shape) - 1.001) * self.cell
        return np.clip(points, *(end[:, None].astype(points.dtype) for end in (low, high)))

    def interpolate(self, values: Array, points: Array) -> Array:
        """Linear between the cells' centres, at points (dimensions, count)."""
        places = (self.confined(points) - self.origin[:, None]) / self.cell - 0.5
        first = places.astype(int)
        shares = places - first
        total = np.zeros(points.shape[1])
        for corner in product((0, 1), repeat=len(self.shape)):
            step = np.array(corner)[:, None]
            cells = np.ravel_multi_index(tuple(first + step), self.shape)
            total += values[cells] * np.where(step, shares, 1 - shares).prod(axis=0)
        return total


def covered(
    grid: Grid, triangles: Array, band: tuple[float, float], progress: Progress = silent
) -> Array:
    """The cells that any part of the triangles (count, 3, 3) touches.

    A flat grid's cells are columns, which span the heights in `band`.
    """
    flat = len(grid.shape) == 2
    origin = np.append(grid.origin, band[0]) if flat else grid.origin
    sides = np.array([grid.cell, grid.cell, band[1] - band[0] if flat else grid.cell])
    shape = np.array((*grid.shape, 1)[:3])
    pieces = _pieces((triangles - origin) / sides, shape)
    low = np.clip(np.floor(pieces.min(axis=1)), 0, shape - 1).astype(int)
    spans = np.clip(np.floor(pieces.max(axis=1)), 0, shape - 1).astype(int) - low + 1
    touched = np.zeros(shape, bool)
    counts = spans.prod(axis=1)
    batches = np.flatnonzero(np.diff(np.cumsum(counts) // PAIRS)) + 1
    for number, batch in enumerate(np.split(np.arange(len(pieces)), batches)):
        progress(number / (len(batches) + 1))
        rows, serial = spread(counts[batch])
        owner = batch[rows]
        _, deep, tall = spans[owner].T
        cells = low[owner] + np.column_stack(
            [serial // (deep * tall), serial // tall % deep, serial % tall]
        )
        new = ~touched[tuple(cells.T)]
        cells = cells[new][_touch(pieces[owner[new]] - cells[new, None] - 0.5)]
        touched[tuple(cells.T)] = True
    return touched.ravel()


def spread(counts: Array) -> tuple[Array, Array]:
    """For rows with so many items each: every item's row, and its number within the row."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def _pieces(triangles: Array, shape: Array) -> Array:
    """Small triangles that make up all that lies on the grid."""
    small = [np.empty((0, 3, 3))]
    while len(triangles):
        low, high = triangles.min(axis=1), triangles.max(axis=1)
        inside = ((high >= 0) & (low < shape)).all(axis=1)
        wide = (np.minimum(high, shape) - np.maximum(low, 0)).max(axis=1) > WIDEST
        small.append(triangles[inside & ~wide])
        triangles = triangles[inside & wide]
        edges = np.roll(triangles, -1, axis=1) - triangles
        order = (dot(edges, edges).argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles, order[..., None], axis=1).swapaxes(0, 1)
        triangles = np.vstack([np.stack([end, (a + b) / 2, c], axis=1) for end in (a, b)])
    return np.vstack(small)


def _touch(triangles: Array) -> Array:
    """Which meet the unit cube about the origin, by separating axes (Akenine-Moller 2001).

    Their bounding boxes are known to meet it.
    """
    edges = (np.roll(triangles, -1, axis=1) - triangles).swapaxes(0, 1)
    axes = [np.cross(*edges[:2]), *(np.cross(edge, side) for edge in edges for side in np.eye(3))]
    meets = np.ones(len(triangles), bool)
    for axis in axes:
        shadow, reach = dot(triangles, axis[:, None]).T, np.abs(axis).sum(axis=1) / 2
        meets &= (shadow.min(axis=0) <= reach) & (shadow.max(axis=0) >= -reach)
    return meets
