"""Where a body's soles are, which no bone shows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.limbs import Limb, tail
from ..motion.kinematics import Poses
from ..motion.model import OBJECT
from ..numerics.arrays import Array, unit
from .body import Body

USUAL_BALL = np.array([0.0, -0.15, -0.07])  # legs from the ankle, where the rig does not show it
STANDING = (-0.03, 0.12)  # legs above its origin, where the lowest joint of a character rests


@dataclass(frozen=True, eq=False)
class Soles:
    bones: list[int]  # the left foot and the right
    offsets: Array  # (2, 2, 3): each foot's ankle and ball, in the bone's own space
    heights: Array  # (2, 2): theirs above the sole, on a flat foot
    stands: bool  # whether the rig rests on a floor through its origin, as characters do
    tips: Array  # (2,): how high the tips of the toes are above the sole, on a flat foot

    @classmethod
    def of(cls, body: Body) -> Soles:
        rest, legs, (_, back, up) = body.poses, body.anatomy.legs, body.frame
        bones = [leg.lower if leg.end is None else leg.end for leg in legs]
        points = np.array([leg.points(rest)[0, 2:] for leg in legs])
        for leg, (ankle, ball) in zip(legs, points, strict=True):
            if leg.toe is None and unit(ankle - ball) @ back < 0.5:
                ball[:] = ankle + body.leg_length * (USUAL_BALL @ body.frame) * bool(leg.end)
        away = points - rest.heads[0, bones, None]
        offsets = np.einsum("sij,spj->spi", np.linalg.pinv(rest.axes[0, bones]), away)
        heights = (points - rest.heads[0, OBJECT]) @ up
        stands = body.is_at_rest and STANDING[0] < heights.min() / body.leg_length < STANDING[1]
        soles = heights.min(axis=1) * (not stands)
        tips = (toe_tips(rest, legs)[0] - rest.heads[0, OBJECT]) @ up - soles
        return cls(bones, offsets, heights - soles[:, None], stands, tips)

    def points(self, poses: Poses) -> Array:
        """(frames, 2, 2, 3)."""
        carried = np.einsum("fsij,spj->fspi", poses.axes[:, self.bones], self.offsets)
        return poses.heads[:, self.bones, None] + carried

    def levels(self, points: Array, up: Array) -> Array:
        """(frames, 2): the height of each sole's lowest part."""
        return (points @ up - self.heights).min(axis=2)


def toe_tips(poses: Poses, legs: tuple[Limb, ...]) -> Array:
    """(frames, 2, 3)."""
    return np.stack([tail(poses, leg.toe or leg.end or leg.lower) for leg in legs], axis=1)
