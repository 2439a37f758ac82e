"""Short walks of several kinds, for the editing tools."""

from dataclasses import replace
from functools import cache

import numpy as np

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.blending.sequence import Clip
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import find_contacts
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.resampling import sample

FEET = ("Foot.L", "Toe.L", "Foot.R", "Toe.R")
X = np.array([1.0, 0, 0])


def clip(motion, name="Clip"):
    anatomy = find_anatomy(motion)
    return Clip(motion, anatomy, find_contacts(motion, anatomy), name)


@cache
def walk(rate=30.0):
    """Four seconds in full stride."""
    return replace(perform(["walk"], rate).cut(round(1.2 * rate), round(5.2 * rate) + 1), start=0.0)


@cache
def loop():
    whole = clip(walk())
    return make_loop(whole.motion, whole.anatomy, whole.contacts).motion


def joints(motion):
    return forward(motion).heads[:, 1:]


def turned(motion, name, angles):
    """With one bone turned further about its X axis."""
    bone, turns = motion.skeleton.names.index(name), motion.rotations.copy()
    turns[:, bone] = rotations.multiply(turns[:, bone], rotations.about(X, angles))
    return replace(motion, rotations=turns)


def wave(motion, hertz, size=0.1):
    return size * np.sin(2 * np.pi * hertz * np.arange(len(motion)) / motion.rate)


def in_steps(motion, count):
    """The same poses over `count` samples, and so at another pace."""
    return sample(motion, np.linspace(0, len(motion) - 1, count))


def unevenly(motion):
    t = np.linspace(0, 1, round(1.2 * len(motion)))
    return sample(motion, (t + 0.07 * np.sin(2 * np.pi * t)) * (len(motion) - 1))


def pace(motion):
    hips = joints(motion)[:, 0]
    return np.linalg.norm(hips[-1] - hips[0]) / motion.duration


def skid(feet, rate):
    """The mean speed of the stillest of the points (frames, 4, 3), while one is on the floor."""
    speeds = np.linalg.norm(np.diff(feet[..., :2], axis=0), axis=2).min(axis=1) * rate
    lowest = feet[1:, :, 2].min(axis=1)
    return speeds[lowest < np.percentile(lowest, 10) + 0.025].mean()
