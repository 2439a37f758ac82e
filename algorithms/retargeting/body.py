"""A skeleton as a body: its anatomy, and the pose from which its turns are measured."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.anatomy import SAMPLES, Anatomy, find_anatomy
from ..body.fingers import Fingers, find_fingers
from ..body.limbs import Limb
from ..body.loose import joined_up, rehung
from ..body.stance import on_all_fours
from ..body.transfer import reordered
from ..body.trunk import centre
from ..feet.soles import Soles
from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, length, unit

STANDING = (-0.03, 0.12)  # legs above its origin, where the lowest joint of a character rests
SQUARE = np.cos(np.radians(20))  # a rest pose this close to an axis of its object is along it


@dataclass(frozen=True, eq=False)
class Body:
    """`reference` is one frame: the rest pose or, where that is no pose, the usual one."""

    anatomy: Anatomy
    reference: Motion
    take: Motion | None = None  # one that a target has already
    tree: Skeleton | None = None  # a target's own, which `joined_up` may have replaced

    @classmethod
    def performing(cls, motion: Motion, anatomy: Anatomy) -> Body:
        sample, anatomy = joined_up(motion.thinned(SAMPLES), anatomy)
        # Some files keep the bones' lengths in position channels, and not in the rest pose.
        usual = sample.map(lambda values: np.median(values, axis=0, keepdims=True))
        usual.translations[:, sample.skeleton.chain(anatomy.hips)] = 0
        usual.rotations[:] = rotations.IDENTITY
        usual.rotations[:, OBJECT] = sample.rotations[0, OBJECT]
        if not is_a_pose(forward(usual), anatomy):
            turns = rotations.nearest(sample.rotations, sample.rotations[len(sample) // 2])
            usual.rotations[0] = unit(turns.sum(axis=0))
            usual = _upright(usual, sample, anatomy)
        return cls(anatomy, usual)

    @classmethod
    def resting(
        cls,
        rest: Motion,
        roles: Mapping[str, str] | None = None,
        take: Motion | None = None,
        skinned: Collection[str] = (),
    ) -> Body:
        """`rest` is one frame, with the object where it stands.

        `take` is any motion of this skeleton, for what the rest pose does not show.
        """
        anatomy = find_anatomy(rest, roles, skinned=skinned)
        take = take and reordered(take, rest.skeleton)
        if take is None or (anatomy.legs and is_a_pose(forward(rest), anatomy)):
            reference, anatomy = joined_up(rest, anatomy)
            if reference is not rest:
                reference.rotations[:, 1:] = rotations.IDENTITY  # to the last bit
            body = cls(anatomy, reference)
        else:
            body = cls.performing(take, find_anatomy(take, roles, skinned=skinned))
            for values, placed in zip(body.reference.arrays(), rest.arrays(), strict=True):
                values[:, OBJECT] = placed[:, OBJECT]
        return replace(body, take=take and rehung(take, body.skeleton), tree=rest.skeleton)

    @property
    def skeleton(self) -> Skeleton:
        return self.reference.skeleton

    @property
    def is_at_rest(self) -> bool:
        return bool((self.reference.rotations[0, 1:] == rotations.IDENTITY).all())

    @cached_property
    def poses(self) -> Poses:
        return forward(self.reference)

    @cached_property
    def frame(self) -> Array:
        """(3, 3): the body's left, back and up in the reference pose, as rows."""
        heads, legs = self.poses.heads[0], self.anatomy.legs
        down = sum(np.diff(leg.points(self.poses)[0, [0, 2]], axis=0)[0] for leg in legs)
        axes = unit(self.poses.axes[0, OBJECT].T)
        up = _squared(-unit(np.asarray(down)), axes)
        left = heads[legs[0].upper] - heads[legs[1].upper]
        if length(left) < 1e-3 * self.leg_length:
            left = heads[legs[0].lower] - heads[legs[1].lower]
        left = _squared(unit(left), axes)
        left = unit(left - up * (left @ up))
        return np.array([left, np.cross(up, left), up])

    @property
    def on_all_fours(self) -> bool:
        """By its build: a person who crawls is not."""
        return on_all_fours(self.poses, self.anatomy.legs, self.anatomy.arms, self.frame[2])

    @cached_property
    def fingers(self) -> list[Fingers]:
        return [find_fingers(self.poses, arm, -self.frame[1]) for arm in self.anatomy.arms]

    @cached_property
    def stands(self) -> bool:
        """Whether the rig rests on a floor through its origin, as characters do."""
        soles = Soles.resting(self.poses, self.anatomy, self.frame[2])
        joints = soles.joints(self.poses)[0, :, :2] - self.poses.heads[0, OBJECT]
        lowest = (joints @ self.frame[2]).min() / self.leg_length
        return bool(self.is_at_rest and STANDING[0] < lowest < STANDING[1])

    @cached_property
    def soles(self) -> Soles:
        """By its bones alone: on its origin if it `stands`, else at its lowest joints."""
        soles = Soles.resting(self.poses, self.anatomy, self.frame[2])
        joints = soles.joints(self.poses)[0] - self.poses.heads[0, OBJECT]
        return replace(soles, heights=joints @ self.frame[2]) if self.stands else soles

    def limb_length(self, limb: Limb) -> float:
        return float(length(np.diff(limb.points(self.poses)[0, :3], axis=0)).sum())

    @cached_property
    def leg_length(self) -> float:
        return float(np.mean([self.limb_length(leg) for leg in self.anatomy.legs]))

    def between(self, top: int | None, bottom: int | None) -> list[int]:
        """The bones on the way down from one to the other, without either."""
        chain = self.skeleton.chain(bottom or OBJECT)
        return chain[chain.index(top) + 1 : -1] if top is not None and top in chain else []


def is_a_pose(rest: Poses, anatomy: Anatomy) -> bool:
    """Some formats rest with every bone along one axis, which says nothing about the body."""
    if not anatomy.legs:
        return True
    pairs = [limbs for limbs in (anatomy.legs, anatomy.arms) if limbs]
    ways = [
        np.array([unit(np.diff(limb.points(rest)[0, [0, 2]], axis=0)[0]) for limb in limbs])
        for limbs in pairs
    ]
    if ways[0][0] @ ways[0][1] < 0:
        return False
    if not anatomy.arms:
        return True
    trunk = unit(centre(rest, anatomy.arms) - centre(rest, anatomy.legs))[0]
    return bool((np.vstack(ways) @ trunk).max() < 0.6)


def _upright(usual: Motion, sample: Motion, anatomy: Anatomy) -> Motion:
    """With the hips leaning as they do on average, whichever way the take faces."""
    facing = anatomy.facing(forward(sample))
    angles = np.arctan2(np.cross(facing, facing[0]) @ anatomy.up, facing @ facing[0])
    hips = rotations.multiply(
        rotations.about(anatomy.up, angles), world_rotations(sample)[:, anatomy.hips]
    )
    wanted = unit(rotations.nearest(hips, hips[len(hips) // 2]).sum(axis=0))
    usual.rotations[:, OBJECT] = sample.rotations[0, OBJECT]
    rest_of_the_way = rotations.multiply(
        rotations.inverse(world_rotations(usual)[0, anatomy.hips]), wanted
    )
    usual.rotations[0, anatomy.hips] = rotations.multiply(
        usual.rotations[0, anatomy.hips], rest_of_the_way
    )
    return usual


def _squared(direction: Array, axes: Array) -> Array:
    along = axes @ direction
    best = np.abs(along).argmax()
    return axes[best] * np.sign(along[best]) if abs(along[best]) > SQUARE else direction
