"""The centre of mass, from the anatomy.

A biped's segments weigh what de Leva (1996) gives for men. Other bodies weigh by length.
"""

import numpy as np

from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length
from .anatomy import Anatomy

TRUNK = 0.4346
HEAD = 0.0694
# Each segment's share of the body's mass, and how far from its upper joint its centre lies.
LEG = ((0.1416, 0.41), (0.0433, 0.45), (0.0137, 0.4))
ARM = ((0.0271, 0.58), (0.0162, 0.46), (0.0061, 0.0))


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


def _of_biped(rest: Poses, anatomy: Anatomy) -> Array:
    shares = np.zeros((len(anatomy.skeleton), 2))
    for limbs, segments in ((anatomy.legs, LEG), (anatomy.arms, ARM)):
        for limb in limbs:
            end = (limb.lower, 1) if limb.end is None else (limb.end, 0)
            joints = [(limb.upper, 0), (limb.lower, 0), end, (limb.toe, 0) if limb.toe else end]
            for (mass, along), upper, lower in zip(segments, joints, joints[1:], strict=False):
                shares[upper] += mass * (1 - along)
                shares[lower] += mass * along

    # The trunk is a rod from between the hip joints, along the spine, to between the shoulders.
    top = anatomy.chest or anatomy.head or anatomy.hips
    spine = [bone for bone in anatomy.skeleton.chain(top) if bone > anatomy.hips]
    stations = [[leg.upper for leg in anatomy.legs], *([bone] for bone in spine)]
    stations.append([arm.upper for arm in anatomy.arms] or [top])
    steps = length(np.diff([rest.heads[0, bones].mean(axis=0) for bones in stations], axis=0))
    lengths = np.r_[steps, 0] + np.r_[0, steps] + 1e-30
    for bones, share in zip(stations, lengths / lengths.sum(), strict=True):
        shares[bones, 0] += TRUNK * share / len(bones)
    shares[anatomy.head or top, 0] += HEAD
    return shares


def _by_length(rest: Poses, anatomy: Anatomy) -> Array:
    skeleton = anatomy.skeleton
    shares = np.zeros((len(skeleton), 2))
    shares[anatomy.hips] = 1e-9 * anatomy.size  # all that a single bone has
    for bone in skeleton.subtree(anatomy.hips)[1:]:
        ends = [bone, skeleton.parents[bone]]
        shares[ends, 0] += length(np.diff(rest.heads[0, ends], axis=0))
    return shares
