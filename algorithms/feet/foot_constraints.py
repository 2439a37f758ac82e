"""Keeping the feet where they were while the body above them is changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..ik.goals import FIRM, Clearance
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length, runs, unit
from ..numerics.release import released
from .contacts import Contacts, find_contacts, foot_points
from .leg_ik import place_feet

LONGEST_STRIDE = 0.25  # seconds off the ground; any longer is a flight, in which the feet follow
LIFT_OFF = 0.15  # seconds of a flight in which they come to follow
PLANTED = 3 * FIRM  # a target gives way before a planted foot does
SWINGING = 10.0
LEAN = 0.3  # sizes that the trunk may leave its place over the feet


@dataclass(frozen=True, eq=False)
class Feet:
    """Where both feet are in the world. A rig without legs has none."""

    ankles: Array  # (frames, feet, 3)
    rotations: Array  # (frames, feet, 4)

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy) -> Feet:
        if not anatomy.legs:
            return cls(np.zeros((len(motion), 0, 3)), np.zeros((len(motion), 0, 4)))
        bones = [leg.end or leg.lower for leg in anatomy.legs]
        return cls(foot_points(forward(motion), anatomy)[:, ::2], world_rotations(motion)[:, bones])

    def changes_to(self, other: Feet) -> Array:
        """(frames, feet, 6): the shifts, then the turns as rotation vectors."""
        turns = rotations.multiply(other.rotations, rotations.inverse(self.rotations))
        return np.concatenate([other.ankles - self.ankles, rotations.to_rotvec(turns)], axis=-1)

    def changed(self, changes: Array) -> Feet:
        turned = rotations.multiply(rotations.from_rotvec(changes[..., 3:]), self.rotations)
        return replace(self, ankles=self.ankles + changes[..., :3], rotations=turned)


def stances(motion: Motion, anatomy: Anatomy, contacts: Contacts | None) -> Array:
    """(frames, feet): whether the heel or the toe is planted."""
    if not anatomy.legs:
        return np.zeros((len(motion), 0), bool)
    return (contacts or find_contacts(motion, anatomy)).stances(motion)


def grounded(planted: Array, rate: float) -> Array:
    """(frames,): false in flights, but true in the moments between a runner's steps."""
    mask = np.asarray(planted.any(axis=1))
    for first, stop in runs(~mask) if mask.any() else ():
        mask[first:stop] = stop - first < LONGEST_STRIDE * rate
    return mask


def replanted(
    motion: Motion, anatomy: Anatomy, feet: Feet, planted: Array, held: Array, freedom: Array
) -> Motion:
    """With the feet as in `feet` where they are `held` (frames, 2), and following elsewhere.

    The hips are lowered for a foot that is `planted`, times `freedom` (frames,).
    """
    present = Feet.of(motion, anatomy)
    changes = present.changes_to(feet)
    if not held.any() or np.abs(changes[held]).max() < 1e-9 * anatomy.size:
        return motion
    for side in range(2):
        changes[:, side] = released(changes[:, side], held[:, side], LIFT_OFF * motion.rate)
    wanted = present.changed(changes)
    return place_feet(motion, anatomy, wanted.ankles, planted, wanted.rotations, freedom)


def balance(motion: Motion, anatomy: Anatomy) -> Clearance:
    """The trunk stays near where it is, or sinks: no diving after a target out of reach."""
    bones = np.array([anatomy.hips, anatomy.chest or anatomy.hips])
    trunk, up = Point(bones, np.zeros((2, 3)), np.full(2, 0.5)), anatomy.up
    usual = trunk.path(forward(motion))

    def depth(places: Array, frames: Array) -> tuple[Array, Array]:
        away = places - usual[frames]
        away -= np.minimum(away @ up, 0)[:, None] * up
        return length(away) - LEAN * anatomy.size, -unit(away)

    return Clearance(trunk, depth, PLANTED)


def slip(before: Feet, after: Feet, planted: Array) -> Array:
    """(frames,): the furthest that a planted ankle is from its place."""
    return (length(after.ankles - before.ankles) * planted).max(axis=1, initial=0)
