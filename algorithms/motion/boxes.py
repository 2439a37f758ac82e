"""The bounds of an object in the scene."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length, unit


@dataclass(frozen=True, eq=False)
class Box:
    """An object's bounds."""

    matrices: Array  # (frames or 1, 4, 4): from its own space to the world
    corners: Array  # (2, 3): the least and the greatest, in its own space

    def distances(self, points: Array) -> Array:
        """From points (frames, count, 3); 0 inside."""
        axes, origins = self.matrices[:, :3, :3], self.matrices[:, None, :3, 3]
        own = (points - origins) @ np.linalg.pinv(axes).swapaxes(1, 2)
        return length(np.clip(own, *self.corners) @ axes.swapaxes(1, 2) + origins - points)

    def cubes(self, thinnest: float) -> Array:
        """The matrices that take the cube from -1 to 1 to it. An empty is that cube."""
        low, high = (
            self.corners if np.ptp(self.corners, axis=0).any() else (-np.ones(3), np.ones(3))
        )
        cubes = self.matrices.copy()
        cubes[:, :3, 3] += self.matrices[:, :3, :3] @ (low + high) / 2
        axes = self.matrices[:, :3, :3].swapaxes(1, 2)
        flat = length(axes) == 0
        axes = np.where(flat[..., None], np.cross(np.roll(axes, 1, 1), np.roll(axes, 2, 1)), axes)
        halves = np.maximum(length(axes) * ~flat * (high - low) / 2, thinnest)
        cubes[:, :3, :3] = (unit(axes) * halves[..., None]).swapaxes(1, 2)
        return cubes
