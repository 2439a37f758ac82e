"""Motions of the demo's figure as a beginner keys them: few poses, joined by straight lines."""

from dataclasses import replace

import numpy as np

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.demo.figure import ANKLE, LEGS, SIDES, SKELETON
from smooth_and_segment.algorithms.ik.solver import reach
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import world_rotations
from smooth_and_segment.algorithms.motion.model import Motion

X, Y, Z = np.eye(3)
JUMP = (
    # seconds, the hips ahead and up, the feet ahead and up, the trunk's lean, the arms' swing
    (0.0, 0.03, -0.01, 0.0, 0.0, 0, 0),
    (0.7, 0.03, -0.01, 0.0, 0.0, 0, 0),
    (1.0, -0.05, -0.22, 0.0, 0.0, 30, -30),
    (1.2, 0.08, -0.01, 0.0, 0.0, 10, 40),
    (1.5, 0.38, 0.32, 0.36, 0.42, 5, 100),
    (1.8, 0.68, -0.01, 0.72, 0.0, 10, 40),
    (2.0, 0.67, -0.22, 0.72, 0.0, 30, 20),
    (2.4, 0.75, -0.01, 0.72, 0.0, 0, 0),
    (3.2, 0.75, -0.01, 0.72, 0.0, 0, 0),
)


SEAT = (
    (0, 0.03, -0.01, 0, 0, 0, 0),
    (0.6, 0.03, -0.01, 0, 0, 0, 0),
    (1.4, -0.4, -0.42, 0, 0, 10, 0),
    (4, -0.4, -0.42, 0, 0, 0, 0),
)


def keyed(keys, rate=30.0):
    seconds, *columns = np.array(keys, float).T
    times = np.arange(round(seconds[-1] * rate) + 1) / rate
    ahead, rise, step, lift, lean, swing = (np.interp(times, seconds, each) for each in columns)
    motion, names = Motion.at_rest(SKELETON, rate, len(times)), SKELETON.names
    rest, quats = world_rotations(motion)[0], motion.rotations.copy()
    pitches = {"Hips": lean / 2, "Spine": lean / 2}
    for side in SIDES:
        pitches |= {f"UpperArm.{side}": -swing, f"Forearm.{side}": -15, f"Shin.{side}": 30}
    for name, degrees in pitches.items():
        axis = rotations.rotate(rotations.inverse(rest[names.index(name)]), X)
        quats[:, names.index(name)] = rotations.about(axis, np.radians(degrees))
    shift = np.outer(ahead, -Y) + np.outer(rise, Z)
    motion = ground_plane.moved(replace(motion, rotations=quats), [1], Z, 0.0, shift)
    for side, leg in LEGS.items():
        ankles = ANKLE * (SIDES[side], 1, 1) + np.outer(step, -Y) + np.outer(lift, Z)
        motion = reach(motion, leg, ankles, np.tile(rest[leg.end], (len(times), 1)))
    return motion


def standing(seconds=3.0, ahead=0.03, lean=0.0, rate=30.0):
    """It stands for a second, and then moves its hips and leans within half a second."""
    poses = (0, 0.03, 0), (1, 0.03, 0), (1.5, ahead, lean), (seconds, ahead, lean)
    return keyed([(at, a, -0.01 - a * a, 0, 0, tilt, 0) for at, a, tilt in poses], rate)
