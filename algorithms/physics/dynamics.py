"""Inverse dynamics: the forces and torques that a motion takes.

Lengths are in sizes, masses in the body's, and forces in its weight.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.mass import particles
from ..motion.kinematics import Poses
from ..motion.points import Point
from ..numerics.arrays import Array, dot
from .world import World

# About the most torque that a fit adult has, in weights times sizes; 1 is 750 N m.
SPINE, SHOULDER, ELBOW, HIP, KNEE, ANKLE = 0.35, 0.1, 0.09, 0.35, 0.35, 0.3


@dataclass(frozen=True, eq=False)
class Body:
    """Particles on a biped's bones, and the joints whose torque counts."""

    particles: Point
    loads: Array  # (particles,): what each carries beyond its share of the body
    joints: list[int]
    strengths: Array  # (joints,)
    below: Array  # (joints, particles): whether the joint moves the particle
    legs: Array  # (joints, feet): whether the joint stands on the foot
    size: float
    up: Array
    fall: float  # gravity

    @classmethod
    def of(cls, pose: Poses, anatomy: Anatomy, world: World) -> Body:
        own, skeleton = particles(pose, anatomy), anatomy.skeleton
        hands = np.array([arm.end or arm.lower for arm in anatomy.arms], int)
        wrists = skeleton.tips[hands] * np.array([a.end is None for a in anatomy.arms])[:, None]
        masses = Point(
            np.r_[own.bones, hands],
            np.vstack([own.offsets, wrists]),
            np.r_[own.shares, np.zeros(len(hands))],
        )
        spine = [bone for bone in skeleton.chain(anatomy.chest or 0) if bone > anatomy.hips]
        strengths = dict.fromkeys(spine[:1], SPINE)
        for arm in anatomy.arms:
            strengths |= {arm.upper: SHOULDER, arm.lower: ELBOW}
        for leg in anatomy.legs:
            strengths |= {leg.upper: HIP, leg.lower: KNEE} | ({leg.end: ANKLE} if leg.end else {})
        under = [skeleton.subtree(joint) for joint in strengths]
        return cls(
            masses,
            np.r_[np.zeros(len(own.bones)), world.loads[: len(hands)]],
            list(strengths),
            np.array(list(strengths.values())),
            np.array([np.isin(masses.bones, bones) for bones in under]),
            np.array(
                [[(leg.end or leg.lower) in bones for leg in anatomy.legs] for bones in under]
            ),
            anatomy.size,
            anatomy.up,
            world.fall(anatomy),
        )

    def places(self, poses: Poses) -> Array:
        return self.particles.places(poses) / self.size

    def masses(self, carried: Array) -> Array:
        """(frames, particles), with the share `carried` (frames,) of the loads."""
        return self.particles.shares + carried[:, None] * self.loads

    def forces(self, places: Array, masses: Array, rate: float) -> Array:
        """(frames, particles, 3): what moves each as it moves. The ends repeat their neighbours."""
        pushes = np.diff(places, 2, axis=0) * (rate**2 / self.fall) + self.up
        return masses[..., None] * np.concatenate([pushes[:1], pushes, pushes[-1:]])

    def levers(self, places: Array, joints: Array, feet: Array, shares: Array) -> Array:
        """(frames, joints, particles, 3), whose `moments` are the joints' torques.

        A joint moves what hangs from it, less what the ground does to the foot under it. The
        `feet` (frames, 2, 3) have their `shares` (frames, 2) of the ground's force and moment.
        """
        levers = self.below[..., None] * (places[:, None] - joints[:, :, None])
        middle = np.einsum("fs,fsi->fi", shares, feet)
        offsets = self.legs @ (feet - middle[:, None]) - joints
        borne = shares @ self.legs.T
        return levers - borne[..., None, None] * (places[:, None] + offsets[:, :, None])


def centres(places: Array, masses: Array) -> Array:
    return np.einsum("fp,fpi->fi", masses / masses.sum(axis=1, keepdims=True), places)


def moments(levers: Array, forces: Array) -> Array:
    """The sum of the cross products over the particles, which are the axis before the last."""
    outer = levers.swapaxes(-1, -2) @ forces
    return (outer - outer.swapaxes(-1, -2))[..., [1, 2, 0], [2, 0, 1]]


def pressure_centres(force: Array, moment: Array, about: Array, ground: Array, up: Array) -> Array:
    """(frames, 3): where on the ground the force acts, if its `moment` is taken `about` points."""
    under = about + (ground - about @ up)[:, None] * up
    tipping = moment + np.cross(about - under, force)
    return under + np.cross(up, tipping) / np.maximum(force @ up, 1e-3)[:, None]


def foot_shares(pressed: Array, feet: Array, bearing: Array) -> Array:
    """(frames, 2), by the law of the lever from the centres of pressure `pressed`."""
    across = feet[:, 1] - feet[:, 0]
    right = np.clip(dot(pressed - feet[:, 0], across) / (dot(across, across) + 1e-9), 0, 1)
    return np.where(bearing.all(axis=1, keepdims=True), np.c_[1 - right, right], bearing)


def tipping_rows(outward: Array, ends: Array, up: Array, width: float) -> Array:
    """(frames, edges, 6), which times a force and its moment about the origin is the moment that
    tips the body over each edge, `width` beyond its end."""
    axes = np.cross(outward, up)
    return np.concatenate([np.cross(ends, axes) - width * up, axes], axis=-1)
