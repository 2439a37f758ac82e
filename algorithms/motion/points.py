"""Places that bones carry."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from .kinematics import Poses


@dataclass(frozen=True, eq=False)
class Point:
    """A weighted sum of places on bones: a joint, a marker, the centre of mass, or a difference."""

    bones: Array  # (places,)
    offsets: Array  # (places, 3), each in its bone's own space
    shares: Array  # (places,)

    @classmethod
    def on(cls, bone: int, offset: Array | None = None) -> Point:
        """The bone's head, or a place that it carries."""
        return cls(
            np.array([bone]), np.zeros((1, 3)) if offset is None else offset[None], np.ones(1)
        )

    def __sub__(self, other: Point) -> Point:
        """The vector from the other point to this one."""
        return Point(
            np.r_[self.bones, other.bones],
            np.vstack([self.offsets, other.offsets]),
            np.r_[self.shares, -other.shares],
        )

    def places(self, poses: Poses) -> Array:
        """(frames, places, 3)."""
        carried = np.einsum("fpij,pj->fpi", poses.axes[:, self.bones], self.offsets)
        return poses.heads[:, self.bones] + carried

    def path(self, poses: Poses) -> Array:
        """(frames, 3)."""
        path = np.zeros((len(poses.heads), 3))
        for bone, offset, share in zip(self.bones, self.offsets, self.shares, strict=True):
            path += share * poses.heads[:, bone]
            if offset.any():
                path += poses.axes[:, bone] @ (share * offset)
        return path
