"""Made-up finger motion on any rig, and a glove's faults."""

from dataclasses import replace

import numpy as np

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.fingers import find_digits
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import ease, unit
from smooth_and_segment.algorithms.retargeting.hand_poses import hand_pose

from .characters import with_fingers


def gloved(body, fingers=4, bones=3, seed=0):
    """A motion of the demo's figure, on one that has fingers."""
    motion = Motion.at_rest(with_fingers(fingers, bones, seed), body.rate, len(body)).map(np.array)
    for values, own in zip(motion.arrays(), body.arrays(), strict=True):
        values[:, : len(body.skeleton)] = own
    return clenching(motion)


def clenching(motion):
    """Both hands open and close, from the rest pose to a fist."""
    anatomy, quats = find_anatomy(motion), motion.rotations.copy()
    for side in (0, 1):
        shares = 0.5 - 0.5 * np.cos(np.arange(len(motion)) / motion.rate * (2 + side))
        for bone, fist in hand_pose(motion, anatomy, side, "FIST").items():
            quats[:, bone] = rotations.slerp(rotations.IDENTITY, fist, shares)
    return replace(motion, rotations=quats)


def finger(motion, side=0, number=0):
    anatomy, rest = find_anatomy(motion), forward(Motion.at_rest(motion.skeleton))
    return find_digits(rest, anatomy.arms[side], anatomy.facing(rest)[0])[1][number]


def axes(motion, bone):
    """In its own space, from a clenching motion: its hinge, the way across that, and along it."""
    turns = rotations.to_rotvec(motion.rotations[:, bone])
    hinge = unit(turns[np.linalg.norm(turns, axis=1).argmax()])
    along = unit(motion.skeleton.tips[bone])
    return hinge, np.cross(along, hinge), along


def turned(motion, bone, axis, degrees, first, stop, ramp=0, absolute=False):
    """A bone turned about its own axis for a time: at once, or over `ramp` samples."""
    ticks = np.arange(len(motion))
    shares = ease(np.minimum(ticks - first + 1, stop - ticks) / max(ramp, 1))
    quats, turn = motion.rotations.copy(), rotations.about(axis, np.radians(degrees))
    if absolute:
        quats[:, bone] = rotations.slerp(quats[:, bone], turn, shares)
    else:
        quats[:, bone] = rotations.multiply(
            quats[:, bone], rotations.about(axis, np.radians(degrees) * shares)
        )
    return replace(motion, rotations=quats)


def degrees_apart(one, other):
    """(frames, bones)"""
    return np.degrees(rotations.angle_between(one.rotations, other.rotations))
