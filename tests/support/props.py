"""Made-up props in the hands of a motion, with their truth."""

import numpy as np

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.ik.two_bone import reach
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.numerics.arrays import unit
from smooth_and_segment.algorithms.props.paths import Path, palms, wrists

GRIP = Path(np.array([0.0, 0.02, 0.03]), rotations.from_rotvec(np.array([1.2, 0.1, 0.2])))


def in_hand(motion, side=1, first=0, stop=None):
    """A prop that lies still before the sample `first` and from `stop` on."""
    path = palms(motion, find_anatomy(motion))[side] @ GRIP
    return path[np.arange(len(motion)).clip(first, (stop or len(motion)) - 1)]


def two_handed(motion, apart=0.3):
    """The motion with both hands on a staff that swings before the chest, and the staff."""
    anatomy, seconds = find_anatomy(motion), np.arange(len(motion)) / motion.rate
    poses = forward(motion)
    left, right = (poses.heads[:, arm.upper] for arm in anatomy.arms)
    across, ahead, up = unit(right - left), anatomy.facing(poses), anatomy.up
    ahead = unit(ahead - across * (ahead * across).sum(axis=1, keepdims=True))
    turns = rotations.from_matrix(
        np.stack(
            [np.cross(across, np.cross(across, ahead)), across, np.cross(across, ahead)], axis=2
        )
    )
    turns = rotations.multiply(turns, rotations.about(np.eye(3)[0], 0.5 * np.sin(3 * seconds)))
    lift = np.outer(0.12 * np.sin(2 * seconds) - 0.15, up)
    staff = Path(
        (left + right) / 2 + anatomy.size * (0.22 * ahead + lift), rotations.continuous(turns)
    )
    for arm, wrist, along in zip(anatomy.arms, wrists(motion, anatomy), (-0.5, 0.5), strict=True):
        turn = (staff.inverse() @ wrist).turns[len(motion) // 2]
        wanted = staff @ Path(np.array([0, along * apart, 0]), turn)
        motion = reach(motion, arm, wanted.places, wanted.turns)
    return motion, staff


def jittered(path, rng, metres=0.004, degrees=0.7):
    errors = rotations.from_rotvec(rng.normal(0, np.radians(degrees), (len(path), 3)))
    places = path.places + rng.normal(0, metres, (len(path), 3))
    return Path(places, rotations.multiply(path.turns, errors))


def shaken(motion, rng, degrees=0.7):
    """Every bone with white noise of its own."""
    result = motion.map(np.array)
    errors = rng.normal(0, np.radians(degrees), (len(motion), len(motion.skeleton) - 1, 3))
    result.rotations[:, 1:] = rotations.multiply(
        motion.rotations[:, 1:], rotations.from_rotvec(errors)
    )
    return result
