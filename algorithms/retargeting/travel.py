"""Scaling the travel to the legs, from the source's floor to the target's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import SAMPLES, Anatomy
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array
from .body import Body

LEVEL = 0.05  # legs above the lowest steps, within which a sole is on the same floor


def floor_of(motion: Motion, body: Body) -> float:
    """The height of the lowest ground that the take stands on, above its object's place."""
    poses, soles, up = forward(motion.thinned(SAMPLES)), body.soles, body.anatomy.up
    levels = soles.levels(poses, up).min(axis=1)
    low = levels[levels <= np.percentile(levels, 10) + LEVEL * body.leg_length]
    return float(np.median(low) - _place(poses) @ up)


def _place(poses: Poses) -> Array:
    """Where the object stands. One that travels has no place of its own."""
    path = poses.heads[:, OBJECT]
    return path[0] if np.allclose(path, path[0]) else poses.skeleton.placement[:3, 3]


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes the source's world to the target's."""

    origin: Array  # on the source's floor
    home: Array  # on the target's
    upright: Array  # a quaternion, for a source that has another axis up
    factor: float

    @classmethod
    def between(cls, motion: Motion, source: Body, target: Body, up: Array) -> Scaling:
        floor, their_up = floor_of(motion, source), source.anatomy.up
        raised = floor
        if target.stands:
            raised = 0.0
        elif target.take and source.stands:
            # Neither its rest pose nor the source's take shows where this rig has its floor.
            raised = floor_of(target.take, target)
        home = target.poses.heads[0, OBJECT]
        if target.take and np.ptp(target.take.translations[:, OBJECT], axis=0).any():
            home = target.skeleton.placement[:3, 3]  # and not where this frame has carried it
        return cls(
            _place(forward(motion.thinned(SAMPLES))) + floor * their_up,
            home + raised * up,
            rotations.between(their_up, up),
            target.leg_length / source.leg_length,
        )

    def __call__(self, points: Array) -> Array:
        return self.home + self.factor * rotations.rotate(self.upright, points - self.origin)


def carried(motion: Motion, anatomy: Anatomy, path: Array) -> Motion:
    """With the middle between the hip joints on the path."""
    bones = sorted({b for leg in anatomy.legs for b in motion.skeleton.chain(leg.upper)})
    heads = forward(ground_plane.only_bones(motion, bones)).heads
    middle = heads[:, [bones.index(leg.upper) for leg in anatomy.legs]].mean(axis=1)
    return ground_plane.posed(
        motion, anatomy.hips, heads[:, bones.index(anatomy.hips)] + path - middle
    )
