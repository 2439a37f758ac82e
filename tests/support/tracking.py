"""Damage as trackers do it, on any biped."""

from dataclasses import replace

import numpy as np

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.numerics.filters import blur


def error(a, b, span=slice(None)):
    """The mean distance of the joints, in metres."""
    return length(forward(a).heads - forward(b).heads)[span, 1:].mean()


def wobbling(motion, seed=0, degrees=3.0, seconds=0.1):
    white = np.random.default_rng(seed).normal(size=(len(motion), len(motion.skeleton), 3))
    slow = blur(white, seconds * motion.rate, "mirrored")
    slow[:, 0] = 0
    turns = rotations.from_rotvec(slow * np.radians(degrees) / slow[:, 1:].std())
    return replace(motion, rotations=rotations.multiply(motion.rotations, turns))


def swapped(motion, anatomy, span):
    """Each thigh and shin points where the other leg's does."""
    world, quats = world_rotations(motion), motion.rotations.copy()
    ways = [np.diff(leg.points(forward(motion)), axis=1) for leg in anatomy.legs]
    for leg, own, other in zip(anatomy.legs, ways, ways[::-1], strict=True):
        for at, bone in enumerate((leg.upper, leg.lower)):
            turn = rotations.between(own[:, at], other[:, at])
            world[:, bone] = rotations.multiply(turn, world[:, bone])
            above = world[:, motion.skeleton.parents[bone]]
            rest = rotations.multiply(above, motion.skeleton.rest_rotations[bone])
            quats[span, bone] = rotations.multiply(rotations.inverse(rest), world[:, bone])[span]
    return replace(motion, rotations=quats)


def held(motion, limb, span, degrees=0.0):
    quats, bones = motion.rotations.copy(), [limb.upper, limb.lower, limb.end]
    shake = np.random.default_rng(0).normal(0, np.radians(degrees), (span.stop - span.start, 3, 3))
    quats[span, bones] = rotations.multiply(
        quats[span.start - 1, bones], rotations.from_rotvec(shake)
    )
    return replace(motion, rotations=quats)
