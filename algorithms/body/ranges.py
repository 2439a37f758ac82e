"""How far the fingers, wrists, neck and spine can turn, on any rig.

A joint's angles are its flexion, its bend to the side and its twist: a swing away from straight,
as a rotation vector, after a turn about the bone. The axes come from where the joints lie at rest,
so names, rolls and a curled rest pose do not matter.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit
from .anatomy import SAMPLES, Anatomy
from .fingers import Chain, find_digits, palm_axes

FLEXION, SIDE, TWIST = range(3)
ALONG = np.eye(3)[TWIST]
SKEW = 0.3  # of a finger's flexion that may show as its other angles: a hinge is 17° off, at most
SOUND = 0.1  # the share of a take in a joint's range, from which its rest pose is to be believed


class Kind(Enum):
    """Degrees forwards, backwards, sideways and of twist: a healthy range, and what none exceeds.

    The first are round figures for a supple adult. The second leave room for a skeleton whose
    joints do not lie where the body's do, and for a wrist that carries the forearm's twist.
    """

    KNUCKLE = (105, 25, 25, 25), (160, 45, 40, 50)
    MIDDLE_JOINT = (120, 3, 4, 10), (160, 20, 18, 35)
    LAST_JOINT = (100, 8, 4, 10), (150, 25, 18, 35)
    WRIST = (85, 85, 85, 110), (105, 105, 105, 140)
    NECK = (70, 70, 70, 80), (95, 95, 95, 100)  # all its bones together, and the head
    SPINE = (90, 90, 90, 60), (120, 120, 120, 90)

    @property
    def is_finger(self) -> bool:
        return self in (Kind.KNUCKLE, Kind.MIDDLE_JOINT, Kind.LAST_JOINT)


@dataclass(frozen=True, eq=False)
class Range:
    kind: Kind
    bones: tuple[int, ...]  # parents first; they share the joint's turn
    spaces: Array  # (bones, 4): from each bone's rest space into the joint's axes
    resting: Array  # (4,): the joint's turn in the rest pose

    def _own(self, quats: Array) -> Array:
        return rotations.multiply(
            rotations.multiply(self.spaces, quats), rotations.inverse(self.spaces)
        )

    def turns(self, motion: Motion) -> Array:
        """(frames, 4), from straight."""
        turn = self.resting
        for own in self._own(motion.rotations[:, self.bones]).swapaxes(0, 1)[::-1]:
            turn = rotations.multiply(own, turn)
        return turn

    def posed(self, motion: Motion, turns: Array) -> Array:
        """The bones' rotations (frames, bones, 4) with these turns. Each does an equal share."""
        change = rotations.multiply(turns, rotations.inverse(self.turns(motion)))
        share = rotations.to_rotvec(change) / len(self.bones)
        before = motion.rotations[:, self.bones]
        own = self._own(before)
        for index in range(len(self.bones)):
            old = own[:, index].copy()
            own[:, index] = rotations.multiply(rotations.from_rotvec(share), old)
            share = rotations.rotate(rotations.inverse(old), share)
        back = rotations.multiply(
            rotations.multiply(rotations.inverse(self.spaces), own), self.spaces
        )
        return rotations.nearest(back, before)

    def bounds(self, angles: Array, utmost: bool) -> tuple[Array, Array]:
        """The least and the most (frames, 3) of the healthy range, or of what is possible."""
        forwards, backwards, side, twist = np.radians(self.kind.value[utmost])
        give = SKEW * self.kind.is_finger * np.outer(angles[:, FLEXION].clip(0), (0, 1, 1))
        return -give - (backwards, side, twist), give + np.array([forwards, side, twist])

    def excess(self, angles: Array, utmost: bool) -> Array:
        """(frames, 3), with the sign of the angle."""
        excess = angles - angles.clip(*self.bounds(angles, utmost))
        if not self.kind.is_finger:  # nothing tells forwards from sideways, so the range is a cone
            swing = angles[:, :TWIST]
            most = np.radians(self.kind.value[utmost][0])
            excess[:, :TWIST] = unit(swing) * np.maximum(length(swing) - most, 0)[:, None]
        return excess


def to_angles(turns: Array) -> Array:
    turns = rotations.nearest(turns, rotations.IDENTITY)
    twist = 2 * np.arctan2(turns[:, 1 + TWIST], turns[:, 0])
    angles = rotations.to_rotvec(rotations.multiply(turns, rotations.about(ALONG, -twist)))
    angles[:, TWIST] = twist
    return angles


def from_angles(angles: Array) -> Array:
    swing = rotations.from_rotvec(angles * (1 - ALONG))
    return rotations.multiply(swing, rotations.about(ALONG, angles[:, TWIST]))


def medoid(quats: Array) -> Array:
    """The usual rotation, which a stretch of wrong ones does not pull as it would the mean."""
    return quats[np.arccos(np.minimum(np.abs(quats @ quats.T), 1)).sum(axis=1).argmin()]


def find_ranges(motion: Motion, anatomy: Anatomy) -> list[Range]:
    """They are a human's, so other bodies have none. Thumbs differ too much from rig to rig."""
    if not anatomy.is_biped:
        return []
    sample, skeleton = motion.thinned(SAMPLES), motion.skeleton
    # Some files keep the bones' lengths in position channels, and not in the rest pose.
    rest = Motion.at_rest(replace(skeleton, placement=np.eye(4)))
    rest = replace(rest, translations=np.median(sample.translations, axis=0, keepdims=True))
    poses, world = forward(rest), world_rotations(rest)[0]
    heads, ranges = poses.heads[0], []
    trunk = ((Kind.SPINE, anatomy.hips, anatomy.chest), (Kind.NECK, anatomy.chest, anatomy.head))
    for kind, base, top in trunk:
        if base is not None and top is not None and base in skeleton.chain(top)[:-1]:
            bones = skeleton.chain(top)[len(skeleton.chain(base)) :]
            ranges.append(_cone(kind, bones, heads[top] - heads[base], world, sample))
    for side, arm in enumerate(anatomy.arms):
        if arm.end is not None:
            along = heads[arm.end] - heads[arm.lower]
            ranges.append(_cone(Kind.WRIST, [arm.end], along, world, sample))
            ranges += _fingers(poses, world, anatomy, side, sample)
    return ranges


def _range(kind: Kind, bones: Sequence[int], axes: Array, world: Array, bend: float = 0) -> Range:
    """`axes` (3, 3) has the hinge, the way across it and the bone's, in rows."""
    spaces = rotations.multiply(rotations.from_matrix(axes), world[list(bones)])
    return Range(kind, tuple(bones), spaces, rotations.about(np.eye(3)[FLEXION], bend))


def _cone(kind: Kind, bones: Sequence[int], along: Array, world: Array, sample: Motion) -> Range:
    """A rest pose that the joint is hardly ever near is no pose, and the usual one stands in."""
    axes = rotations.to_matrix(rotations.between(along if along.any() else ALONG, ALONG))
    found = _range(kind, bones, axes, world)
    turns = found.turns(sample)
    if np.mean(~found.excess(to_angles(turns), utmost=False).any(axis=1)) < SOUND:
        return replace(found, resting=rotations.inverse(medoid(turns)))
    return found


def _fingers(
    poses: Poses, world: Array, anatomy: Anatomy, side: int, sample: Motion
) -> list[Range]:
    """Where most joints mostly bend backwards, the palm has been mistaken for the hand's back."""
    arm, ahead = anatomy.arms[side], anatomy.facing(poses)[0]
    thumb, fingers = find_digits(poses, arm, ahead)
    if len(fingers) < 2:  # a stub or a mitten does not show the plane of the palm
        return []
    is_mirrored = np.linalg.det(forward(sample.cut(0, 1)).axes[0, arm.lower]) < 0
    out, _, down = palm_axes(poses, arm, side + is_mirrored, thumb, fingers, ahead)
    for way in (down, -down):
        found = [each for chain in fingers for each in _finger(poses, world, chain, out, way)]
        flexions = np.array([to_angles(each.turns(sample))[:, FLEXION] for each in found])
        if np.median(flexions) > -np.radians(Kind.LAST_JOINT.value[0][1]):
            break
    return found


def _finger(poses: Poses, world: Array, chain: Chain, out: Array, down: Array) -> Iterator[Range]:
    """Files store no tails to go by, so a last bone rests in line with the one before it."""
    heads, children = poses.heads[0], poses.skeleton.children()
    ways = [heads[children[bone][0]] - heads[bone] for bone in chain if children[bone]] or [out]
    ways = [unit(way) for way in ways + ways[-1:] * (len(chain) - len(ways))]
    # Spread at rest, a finger has a hinge of its own; curled, it shows no spread.
    level = ways[0] - down * (ways[0] @ down)
    before = unit(level) if level @ out > 0.5 else out
    hinge = unit(np.cross(before, down))
    for kind, bone, way in zip(Kind, chain, ways, strict=False):
        along = unit(before - hinge * (before @ hinge))
        bend = float(np.arctan2(np.cross(along, way) @ hinge, along @ way))
        yield _range(kind, [bone], np.array([hinge, np.cross(along, hinge), along]), world, bend)
        before = way
