"""How readily and how far each joint turns, from the anatomy and from what the motion shows.

A joint's axes are given in the bone's rest space, in which its rotation is keyed. No limit is
ever tighter than the pose that is being changed, so a capture is left as it is.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, ease, length, unit
from .anatomy import SAMPLES, Anatomy
from .limbs import Limb
from .roles import Part

NEARLY_STRAIGHT = np.radians(8)  # a smaller bend may be noise, a bow leg or a locked knee
CLEARLY_BENT = np.radians(20)  # a larger one shows the plane of the hinge
DEEPEST_BEND = np.radians(155)
SIDEWAYS = 200.0  # how much stiffer a knee or an elbow is across its hinge
# Stiffness, and the degrees that a joint turns from the middle of its range.
HIPS, SHOULDER, THIGH = (20.0, 180), (1.0, 135), (1.0, 90)
COLLAR, WRIST, ANKLE, OTHER = (12.0, 25), (3.0, 80), (2.0, 65), (2.0, 90)
SPINE, NECK = (5.0, 75), (4.0, 70)  # of all their bones together
SHIFT = 150.0  # the hips' stiffness against being moved by one size


@dataclass(frozen=True, eq=False)
class Hinge:
    """A knee or an elbow."""

    bone: int
    axis: Array  # about which it bends further
    above: Array  # the direction in which the upper bone arrives
    below: Array  # from the joint to the limb's end, in the bone's own space

    def bends(self, quats: Array) -> Array:
        """The angle from straight at each of the bone's rotations; negative if bent backwards."""
        below = rotations.rotate(quats, self.below)
        return np.arctan2(np.cross(self.above, below) @ self.axis, below @ self.above)

    def bounds(self, quats: Array) -> tuple[Array, Array]:
        """The least and the most that may be added to the bend."""
        bends = self.bends(quats)
        return np.minimum(-bends, 0), np.maximum(DEEPEST_BEND - bends, 0)


@dataclass(frozen=True, eq=False)
class Joints:
    free: Array  # (bones,) bool: those that may turn
    stiffness: Array  # (bones, 3, 3): a turn by the rotation vector v costs v . stiffness v
    middles: Array  # (bones, 4): the rotation in the middle of each joint's range
    ranges: Array  # (bones,): radians from there
    hinges: tuple[Hinge, ...]
    hips: int
    shift: float  # the stiffness of the hips' position; infinite where they stay
    size: float

    def only(self, bones: Collection[int]) -> Joints:
        """With all other bones held. The hips shift only if they are among these."""
        free = self.free & np.isin(np.arange(len(self.free)), list(bones))
        return replace(self, free=free, shift=self.shift if self.hips in bones else np.inf)


def find_joints(motion: Motion, anatomy: Anatomy) -> Joints:
    """The hips and all bones under them are free, but for twist bones and the like."""
    sample, skeleton = motion.thinned(SAMPLES), motion.skeleton
    poses, hips = forward(sample), anatomy.hips
    table = np.tile(OTHER, (len(skeleton), 1))
    free = np.isin(np.arange(len(skeleton)), skeleton.subtree(hips))
    neck = skeleton.chain(anatomy.head or 0)[len(skeleton.chain(anatomy.chest or 0)) :]
    spine = [bone for bone in skeleton.chain(anatomy.chest or 0) if bone > hips]
    for bones, (stiffness, degrees) in ((spine, SPINE), (neck, NECK)):
        table[bones] = stiffness * len(bones), degrees / max(len(bones), 1)
    table[hips] = HIPS
    parts = anatomy.parts()
    for limbs, top, end in ((anatomy.legs, THIGH, ANKLE), (anatomy.arms, SHOULDER, WRIST)):
        for limb in limbs:
            chain = skeleton.chain(limb.end or limb.lower)
            own = [bone for bone in chain if parts[bone] != Part.TORSO]
            free[own] = False
            if top is SHOULDER and own[0] != limb.upper:
                free[own[0]], table[own[0]] = True, COLLAR
            for bone, row in ((limb.upper, top), (limb.lower, (1.0, 180)), (limb.end, end)):
                if bone is not None:
                    free[bone], table[bone] = True, row

    stiffnesses = table[:, 0, None, None] * np.eye(3)
    middles = unit(rotations.nearest(sample.rotations, sample.rotations[len(sample) // 2]).sum(0))
    hinges = []
    for limb in (*anatomy.legs, *anatomy.arms):
        hinge, certainty = _find_hinge(sample, poses, anatomy, limb)
        stiffnesses[limb.lower] += (
            SIDEWAYS * certainty * (np.eye(3) - np.outer(hinge.axis, hinge.axis))
        )
        hinges.append(hinge)
        if anatomy.is_biped and anatomy.chest:
            middles[limb.upper] = _middle(middles[limb.upper], poses, anatomy, limb)
        else:
            table[limb.upper, 1] = 180
    ranges = np.radians(table[:, 1])
    return Joints(free, stiffnesses, middles, ranges, tuple(hinges), hips, SHIFT, anatomy.size)


def _in_rest_space(poses: Poses, bone: int, vectors: Array) -> Array:
    skeleton = poses.skeleton
    rest = rotations.to_matrix(skeleton.rest_rotations[bone])
    inward = np.linalg.pinv(poses.axes[:, skeleton.parents[bone]] @ rest)
    return np.einsum("fij,fj->fi", inward, vectors)


def _middle(usual: Array, poses: Poses, anatomy: Anatomy, limb: Limb) -> Array:
    """Limbs swing much further forwards than backwards, and arms further out than in."""
    left, right = (poses.heads[:, leg.upper] for leg in anatomy.legs)
    ahead = unit(poses.axes[:, anatomy.hips] @ anatomy.hips_forward)
    out = unit(left - right) * (1 if limb in (anatomy.legs[0], *anatomy.arms[:1]) else -1)
    down = unit(left + right - 2 * poses.heads[:, anatomy.chest or anatomy.hips])
    wanted = ahead + (down + 0.3 * out if limb in anatomy.legs else 0.5 * down + out)
    along = poses.heads[:, limb.lower] - poses.heads[:, limb.upper]
    start, end = (unit(_in_rest_space(poses, limb.upper, v)).sum(axis=0) for v in (along, wanted))
    return rotations.multiply(rotations.between(start, end), usual)


def _find_hinge(motion: Motion, poses: Poses, anatomy: Anatomy, limb: Limb) -> tuple[Hinge, float]:
    """Also how sure it is, from 0 to 1, that the joint is a hinge on this rig."""
    first, second = (
        _in_rest_space(poses, limb.lower, bone)
        for bone in np.diff(limb.points(poses)[:, :3], axis=1).swapaxes(0, 1)
    )
    ahead = poses.axes[:, anatomy.hips] @ anatomy.hips_forward
    hint = _in_rest_space(poses, limb.lower, ahead if limb in anatomy.legs else -ahead)
    bend = rotations.to_rotvec(rotations.between(first, second))
    unturned = np.tile(rotations.IDENTITY, (len(bend), 1))
    axes = hinge_axes(bend, unit(first), unturned, unit(hint), None)
    clarity = bend_clarity(bend) + 1e-6
    usual = clarity @ axes / clarity.sum()
    above = unit(first.mean(axis=0))
    below = rotations.rotate(rotations.inverse(motion.rotations[:, limb.lower]), second)
    hinge = Hinge(limb.lower, unit(usual - above * (usual @ above)), above, below.mean(axis=0))
    return hinge, float(ease(10 * length(usual) - 8.7))


def bend_clarity(bend: Array) -> Array:
    """From 0 for a limb that is nearly straight to 1 for one whose bend shows its hinge."""
    return ease((length(bend) - NEARLY_STRAIGHT) / (CLEARLY_BENT - NEARLY_STRAIGHT))


def hinge_axes(bend: Array, along: Array, upper: Array, foot: Array, hint: Array | None) -> Array:
    """The unit axis (frames, 3) about which the limb bends further. `upper` is its rotation."""

    def habit(axes: Array) -> Array:
        return rotations.rotate(upper, rotations.rotate(rotations.inverse(upper), axes).sum(axis=0))

    def across(axes: Array) -> Array:
        return unit(axes - along * dot(axes, along)[:, None])

    own_along = rotations.rotate(rotations.inverse(upper), along).mean(axis=0)
    guess = across(rotations.rotate(upper, np.eye(3)[np.abs(own_along).argmin()]))
    guess = across(habit(np.cross(foot, along)) / len(bend) + 1e-6 * guess)
    if hint is not None:
        guess = across(np.cross(unit(hint), along) + 1e-6 * guess)

    clarity = bend_clarity(bend)[:, None]
    usual = habit(clarity * unit(bend)) / max(clarity.sum(), 1)
    # The mean axis is short if the limb never bends, or bends every way like a ball joint.
    agreement = ease(3 * length(usual) - 1.5)[:, None]
    guess = across(agreement * usual + (1 - agreement) * guess)
    return unit(clarity * unit(bend) + (1 - clarity) * guess)
