"""What is compared when two moments of motion should be alike."""

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.roles import Part
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, length
from ..numerics.filters import blur

VELOCITY_SECONDS = 0.1  # a velocity counts as much as the way covered in this time
BLUR = 0.02  # seconds; keeps noise out of the velocities
LEG_WEIGHT = 3.0  # a mismatch of the legs must be hidden from the floor, one of the arms need not
SMALLEST_SHARE = 0.01  # of the heaviest bone's weight; lighter ones are left out


@dataclass(frozen=True, eq=False)
class Features:
    """Joint positions about the hips, and velocities, in sizes. Their weights sum to 1."""

    level: Array  # (frames, columns), complex
    vertical: Array  # (frames, columns)

    def flat(self, headings: Array) -> Array:
        """Real rows, as seen when facing along `headings`."""
        turned = self.level * np.exp(-1j * headings)[:, None]
        return np.concatenate([turned.real, turned.imag, self.vertical], axis=1)


def bone_weights(poses: Poses, anatomy: Anatomy) -> Array:
    """By length, so that fingers do not outvote the body. They sum to 1."""
    body = anatomy.body
    first = Poses(poses.skeleton, poses.heads[:1], poses.axes[:1])
    weights = np.zeros(len(poses.skeleton))
    weights[body] = length(first.tails() - first.heads)[0, body] / anatomy.size + 1e-9
    weights = weights * np.minimum(weights / (0.1 * weights.max()), 1)
    weights[[part in (Part.LEFT_LEG, Part.RIGHT_LEG) for part in anatomy.parts()]] *= LEG_WEIGHT
    weights[weights < SMALLEST_SHARE * weights.max()] = 0
    return weights / weights.sum()


def describe(poses: Poses, anatomy: Anatomy, rate: float, weights: Array) -> Features:
    bones = np.flatnonzero(weights)
    points = poses.tails()[:, bones] / anatomy.size
    velocities = np.gradient(blur(points, BLUR * rate), axis=0) * rate * VELOCITY_SECONDS
    around = points - poses.heads[:, anatomy.hips, None] / anatomy.size
    both = (
        np.concatenate([around, velocities], axis=1) * np.sqrt(np.tile(weights[bones], 2))[:, None]
    )
    return Features(ground_plane.level(both, anatomy.up), both @ anatomy.up)


def roams(poses: Poses, anatomy: Anatomy) -> bool:
    """Whether this is a body that goes places, and not an arm on a fixed base."""
    travel = ground_plane.extent(poses.heads[:, anatomy.hips], anatomy.up)
    return bool(anatomy.legs) or bool(travel > ground_plane.STILL * anatomy.size)
