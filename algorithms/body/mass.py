"""A body's mass, from the anatomy: its centre, and how it is spread.

A biped's segments weigh what de Leva (1996) gives for men. Other bodies weigh by length.
"""

from collections.abc import Iterator

import numpy as np

from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length, unit
from .anatomy import Anatomy

TRUNK = 0.4346
HEAD = 0.0694
TRUNK_WIDTH = 0.09  # sizes: its radius of gyration about the spine, 10 cm on an adult
# Each segment's share of the body's mass. Then, in its length, how far from its upper joint its
# centre lies, and its radius of gyration.
LEG = ((0.1416, 0.41, 0.33), (0.0433, 0.45, 0.25), (0.0137, 0.4, 0.25))
ARM = ((0.0271, 0.58, 0.28), (0.0162, 0.46, 0.27), (0.0061, 0.0, 0.0))
GRAVITY = 8.5  # sizes a second squared, for an adult
SIDES = np.array([-1.0, 1.0])

Joint = tuple[int, int]  # a bone, and 0 for its head or 1 for its tail


def mass_shares(anatomy: Anatomy) -> Array:
    """(bones, 2): the share of the mass that sits on each bone's head and tail. They sum to 1."""
    rest = forward(Motion.at_rest(anatomy.skeleton))
    shares = _of_biped(rest, anatomy) if anatomy.is_biped else _by_length(rest, anatomy)
    return shares / shares.sum()


def mass_point(anatomy: Anatomy) -> Point:
    shares = mass_shares(anatomy)
    bones, on_tail = np.nonzero(shares)
    return Point(bones, anatomy.skeleton.tips[bones] * on_tail[:, None], shares[bones, on_tail])


def centre_of_mass(poses: Poses, anatomy: Anatomy) -> Array:
    """(frames, 3), in the world."""
    return mass_point(anatomy).path(poses)


def particles(pose: Poses, anatomy: Anatomy) -> Point:
    """Point masses with a biped's centre and moments of inertia, laid out in the first pose.

    Two halves of a segment, a radius of gyration to each side of its centre, move as it does.
    """
    ends = np.stack([pose.heads[0], pose.tails()[0]], axis=1)
    found = []
    for upper, lower, (mass, along, radius) in _segments(anatomy):
        way = ends[lower] - ends[upper]
        found += [(upper[0], ends[upper] + at * way, mass / 2) for at in along + radius * SIDES]
    left, right = (pose.heads[0, leg.upper] for leg in anatomy.legs)
    across = TRUNK_WIDTH * anatomy.size * unit(left - right)
    narrow = {limb.upper for limb in (*anatomy.legs, *anatomy.arms)} | {anatomy.head}
    trunk = _trunk(pose, anatomy)
    for bone in np.flatnonzero(trunk).tolist():
        sides = np.zeros(1) if bone in narrow else SIDES
        found += [(bone, ends[bone, 0] + side * across, trunk[bone] / len(sides)) for side in sides]
    bones, places, shares = map(np.array, zip(*found, strict=True))
    away = places - pose.heads[0, bones]
    offsets = np.einsum("pij,pj->pi", np.linalg.pinv(pose.axes[0, bones]), away)
    return Point(bones, offsets, shares / shares.sum())


def _segments(anatomy: Anatomy) -> Iterator[tuple[Joint, Joint, tuple[float, float, float]]]:
    for limbs, segments in ((anatomy.legs, LEG), (anatomy.arms, ARM)):
        for limb in limbs:
            end = (limb.lower, 1) if limb.end is None else (limb.end, 0)
            joints = [(limb.upper, 0), (limb.lower, 0), end, (limb.toe, 0) if limb.toe else end]
            yield from zip(joints, joints[1:], segments, strict=False)


def _of_biped(rest: Poses, anatomy: Anatomy) -> Array:
    shares = np.zeros((len(anatomy.skeleton), 2))
    shares[:, 0] = _trunk(rest, anatomy)
    for upper, lower, (mass, along, _) in _segments(anatomy):
        shares[upper] += mass * (1 - along)
        shares[lower] += mass * along
    return shares


def _trunk(rest: Poses, anatomy: Anatomy) -> Array:
    """(bones,): the shares of the trunk and the head that sit on each bone's head."""
    shares = np.zeros(len(anatomy.skeleton))
    # The trunk is a rod from between the hip joints, along the spine, to between the shoulders.
    top = anatomy.chest or anatomy.head or anatomy.hips
    spine = [bone for bone in anatomy.skeleton.chain(top) if bone > anatomy.hips]
    stations = [[leg.upper for leg in anatomy.legs], *([bone] for bone in spine)]
    stations.append([arm.upper for arm in anatomy.arms] or [top])
    steps = length(np.diff([rest.heads[0, bones].mean(axis=0) for bones in stations], axis=0))
    lengths = np.r_[steps, 0] + np.r_[0, steps] + 1e-30
    for bones, share in zip(stations, lengths / lengths.sum(), strict=True):
        shares[bones] += TRUNK * share / len(bones)
    shares[anatomy.head or top] += HEAD
    return shares


def _by_length(rest: Poses, anatomy: Anatomy) -> Array:
    skeleton = anatomy.skeleton
    shares = np.zeros((len(skeleton), 2))
    shares[anatomy.hips] = 1e-9 * anatomy.size  # all that a single bone has
    for bone in skeleton.subtree(anatomy.hips)[1:]:
        ends = [bone, skeleton.parents[bone]]
        shares[ends, 0] += length(np.diff(rest.heads[0, ends], axis=0))
    return shares
