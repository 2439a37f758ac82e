"""What an animator asks of a take over a range of samples, from `first` on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..motion.kinematics import Poses
from ..motion.rotations import from_matrix, multiply
from ..numerics.arrays import Array, dot, length


@dataclass(frozen=True, eq=False)
class Pin:
    """The bone's head is at `places` (samples, 3), turned as in `rotations` (samples, 4)."""

    bone: int
    first: int
    falloff: float  # seconds on each side in which the change dies away
    places: Array
    rotations: Array | None = None
    carrier: int | None = None  # the bone with which the places move, as on a held prop

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.places))


@dataclass(frozen=True, eq=False)
class Avoid:
    """The bone and all that hangs from it keep out of a solid, which lies behind all its faces."""

    bone: int
    first: int
    falloff: float
    normals: Array  # (samples, faces, 3), outward; a box's opposite faces are three apart
    offsets: Array  # (samples, faces): how far along its normal each face lies
    carrier: int | None = None  # the bone with which the solid moves

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.normals))

    def corners(self, row: int) -> Array:
        """(8, 3), of a box."""
        faces = np.array(list(product((0, 3), (1, 4), (2, 5))))
        return np.linalg.solve(self.normals[row][faces], self.offsets[row][faces, None])[..., 0]

    def depths(self, places: Array) -> Array:
        """(samples, points, faces): how far behind each face the places of its span are."""
        return self.offsets[:, None] - places @ self.normals.swapaxes(1, 2)


def carried(demand: Pin | Avoid, source: Poses, result: Poses) -> Pin | Avoid:
    """The demand, which was given for the source, where its carrier has taken it in the result."""
    if demand.carrier is None:
        return demand
    at = demand.span, demand.carrier
    turns = result.axes[at] @ np.linalg.pinv(source.axes[at])
    shifts = result.heads[at] - np.einsum("fij,fj->fi", turns, source.heads[at])
    if isinstance(demand, Avoid):
        normals = demand.normals @ turns.swapaxes(1, 2)
        return replace(
            demand, normals=normals, offsets=demand.offsets + dot(normals, shifts[:, None])
        )
    demand = replace(demand, places=np.einsum("fij,fj->fi", turns, demand.places) + shifts)
    if demand.rotations is None:
        return demand
    return replace(demand, rotations=multiply(from_matrix(turns), demand.rotations))


def plane_faces(outward: Array, point: Array, count: int) -> tuple[Array, Array]:
    """The normals and offsets of all that lies behind a plane through the point."""
    return np.tile(outward, (count, 1, 1)), np.full((count, 1), outward @ point)


def box_faces(matrices: Array, margin: float) -> tuple[Array, Array]:
    """The same for the cube from -1 to 1 under each of the matrices (samples, 4, 4)."""
    inward = np.linalg.inv(matrices[:, :3, :3])
    halves = np.tile(1 / length(inward), 2)
    normals = np.concatenate([inward, -inward], axis=1) * halves[..., None]
    return normals, dot(normals, matrices[:, None, :3, 3]) + halves + margin
