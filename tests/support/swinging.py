"""A chain of bones that swing about X, and noise to put on any motion."""

from dataclasses import replace

import numpy as np

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.motion import gaps, rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.smoothing.settings import SmoothSettings
from smooth_and_segment.algorithms.smoothing.smoother import smooth

X = np.array([1.0, 0.0, 0.0])


def arm(angles, rate):
    """From angles (frames, bones). The bones are named 1, 2, ... like their indices."""
    frames, bones = angles.shape
    tips = np.tile([0, 0.3, 0], (bones, 1))
    names = [str(bone + 1) for bone in range(bones)]
    skeleton = Skeleton.from_bones(names, range(-1, bones - 1), tips, tips)
    motion = Motion.at_rest(skeleton, rate, frames).map(np.array)
    motion.rotations[:, 1:] = rotations.about(X, angles)
    return motion


def swinging(rate=60.0, seconds=8):
    times = np.arange(round(seconds * rate))[:, None] / rate
    return arm(0.7 * np.sin(times * [2.0, 3.1, 4.3] + [0, 1, 2]), rate)


def shaken(motion, degrees, memory=0.0, seed=0):
    """Noise on every bone but the object, correlated over `memory` seconds."""
    errors = np.random.default_rng(seed).normal(size=motion.translations[:, 1:].shape)
    carried = np.exp(-1 / (memory * motion.rate)) if memory else 0
    for frame in range(1, len(errors)):
        errors[frame] = carried * errors[frame - 1] + np.sqrt(1 - carried**2) * errors[frame]
    quats = np.array(motion.rotations)
    turns = rotations.from_rotvec(errors * np.radians(degrees))
    quats[:, 1:] = rotations.multiply(quats[:, 1:], turns)
    return replace(motion, rotations=quats)


def smoothed(motion, unkeyed=None, **settings):
    return smooth(motion, find_anatomy(gaps.bridged(motion)), SmoothSettings(**settings), unkeyed)


def disguised(motion, seed, scale):
    """With other names, units and signs. Also gives the signs."""
    skeleton = motion.skeleton
    signs = np.random.default_rng(seed).choice([-1, 1], (*motion.rotations.shape[:2], 1))
    other = replace(
        motion,
        skeleton=replace(
            skeleton,
            names=("", *map(str, range(1, len(skeleton)))),
            rest_offsets=skeleton.rest_offsets * scale,
            tips=skeleton.tips * scale,
        ),
        rotations=motion.rotations * signs,
        translations=motion.translations * scale,
    )
    return other, signs
