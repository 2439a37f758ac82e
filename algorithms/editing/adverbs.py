"""Weights for example clips at any point of an adverb space: a plane plus radial basis functions.

After Rose, Cohen and Bodenheimer, "Verbs and Adverbs" (1998).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array, length

SAME_POINT = 1e-3  # of the examples' range on each axis
FLAT = 1e-6  # of the examples' widest extent; they do not spread in a direction with less


@dataclass(frozen=True, eq=False)
class AdverbSpace:
    centre: Array  # (axes,)
    units: Array  # (axes,): one over the examples' range, or 0 where they do not differ
    points: Array  # (examples, axes), from the centre and in those units
    radii: Array  # (examples,): the distance to the nearest other one
    plane: Array  # (axes, examples)
    bumps: Array  # (examples, examples): what each radial function adds to each weight

    @classmethod
    def fit(cls, places: Array, names: Sequence[str]) -> AdverbSpace:
        """`places` is (examples, axes)."""
        if len(places) < 2 or not places.shape[1]:
            raise UserError("A verb needs an adverb and at least two examples: add them")
        if not np.isfinite(places).all():
            raise UserError("An example's place is not a number: set it again")
        centre, ranges = places.mean(axis=0), np.ptp(places, axis=0)
        units = np.divide(1, ranges, out=np.zeros(len(ranges)), where=ranges > 0)
        points = (places - centre) * units
        apart = length(points[:, None] - points)
        others = apart + np.diag(np.full(len(points), np.inf))
        if others.min() < SAME_POINT:
            a, b = divmod(int(others.argmin()), len(points))
            raise UserError(
                f'"{names[a]}" and "{names[b]}" are at one point: move one of them along an adverb'
            )
        radii, plane = others.min(axis=1), np.linalg.pinv(points, FLAT)
        residuals = np.eye(len(points)) - 1 / len(points) - points @ plane
        return cls(
            centre, units, points, radii, plane, np.linalg.solve(_bump(apart / radii), residuals)
        )

    def weights(self, places: Array) -> Array:
        """(..., examples) for places (..., axes). They sum to 1, and pick out each example."""
        points = (places - self.centre) * self.units
        near = _bump(length(points[..., None, :] - self.points) / self.radii)
        return 1 / len(self.points) + points @ self.plane + near @ self.bumps


def _bump(distances: Array) -> Array:
    """The cubic B-spline, which ends at a distance of 2."""
    return np.maximum(2 - distances, 0) ** 3 / 4 - np.maximum(1 - distances, 0) ** 3
