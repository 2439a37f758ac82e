"""Jumps of the whole body from one frame to the next, and poses that are no performance."""

from itertools import pairwise

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.breaks import ends_dropout, find_breaks
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import running
from .soles import foot_joints

CALIBRATION_SECONDS = 0.1  # a piece at an end that is shorter is a pose, as is one that is frozen
FROZEN = 1e-3  # radians
JUMP = 0.03  # sizes by which the hips and both feet leave their ways in one step
SPIN = np.radians(20)  # the same for the heading
ABRUPT = 5.0  # times the unevenness of the steps around it
AROUND = 4  # steps on each side that show the usual one
SAME_HEIGHT = 0.015  # sizes between the lowest feet on the two sides of a jump
FLOOR_SECONDS = 1.0  # on each side, in which a foot comes down


def performance(motion: Motion, anatomy: Anatomy) -> tuple[int, int]:
    """The half-open range of samples without a calibration pose before or after it."""

    def is_pose(first: int, stop: int) -> bool:
        piece = motion.cut(first, stop)
        return len(piece) <= max(CALIBRATION_SECONDS * motion.rate, 1) or all(
            rotations.angle_between(part.rotations, piece.rotations[0]).max() < FROZEN
            for part in piece.in_parts()
        )

    pieces = ground_plane.pieces(motion, anatomy)
    moving = [piece for piece in pieces if not is_pose(*piece)] or pieces
    return moving[0][0], moving[-1][1]


def close_teleports(motion: Motion, anatomy: Anatomy) -> tuple[Motion, Array]:
    """Each piece goes on from where the one before ended. Also gives the samples that jumped."""
    if len(motion) < 4:
        return motion, np.zeros(0, int)
    up, size, poses = (
        anatomy.up,
        anatomy.size,
        forward(motion, [anatomy.hips, *(leg.tip for leg in anatomy.legs)]),
    )
    hips, feet = poses.heads[:, anatomy.hips], foot_joints(poses, anatomy.legs)
    steps = np.diff(np.concatenate([hips[:, None], feet[:, :, 0]], axis=1), axis=0)
    leaps, leapt = _outliers(steps, JUMP * size)
    spins, spun = _outliers(np.diff(ground_plane.headings(poses, anatomy))[:, None, None], SPIN)
    together = np.asarray((length(leaps - leaps[:, :1]) < length(leaps[:, :1]) / 2).all(axis=1))
    cut = np.isin(np.arange(1, len(motion)), find_breaks(motion, anatomy))
    jumped = (leapt & together) | (cut & (leapt | spun))
    for step in np.flatnonzero(jumped).tolist():
        freezes = length(steps[step, 0]) < length(leaps[step, 0]) / ABRUPT and not cut[step]
        jumped[step] = not (freezes or ends_dropout(motion, step + 1))
    lowest, reach = (feet @ up).min(axis=(1, 2)), max(round(FLOOR_SECONDS * motion.rate), 1)
    turns, shifts = np.zeros(len(motion)), np.zeros((len(motion), 3))
    for step, end in pairwise([*np.flatnonzero(jumped).tolist(), len(motion) - 1]):
        turn, way = turns[step], steps[step, 0] - leaps[step, 0]
        if cut[step] and spun[step]:
            turn, way = turn - spins[step, 0, 0], steps[step - 1, 0] * (step > 0)
        # The hips may well jump in height between two poses, or as they land. The floor does not.
        rise = leaps[step, 0] @ up if together[step] else lowest[step + 1] - lowest[step]
        floors = lowest[max(step + 1 - reach, 0) : step + 1], lowest[step + 1 :][:reach]
        apart = floors[1].min() - floors[0].min()
        rise *= abs(apart - rise) < abs(apart) and abs(rise) > SAME_HEIGHT * size
        way = way + ((steps[step, 0] - way) @ up - rise) * up
        if turn == turns[step] and length(way - steps[step, 0]) < JUMP * size:
            jumped[step], way = False, steps[step, 0]
        before, after = (rotations.about(up, angle) for angle in (turns[step], turn))
        place = rotations.rotate(before, hips[step] + way) + shifts[step]
        turns[step + 1 : end + 1] = turn
        shifts[step + 1 : end + 1] = place - rotations.rotate(after, hips[step + 1])
    return ground_plane.carried(motion, anatomy, shifts, turns), runs(jumped)[:, 0] + 1


def _outliers(steps: Array, least: float) -> tuple[Array, Array]:
    """Steps (count, points, n) less their running median, and where the first point's stand out."""

    def around(values: Array) -> Array:
        padded = np.pad(values, [(AROUND, AROUND)] + [(0, 0)] * (values.ndim - 1), "reflect")
        return running(padded, AROUND)[AROUND:-AROUND]

    rest = steps - np.median(around(steps), axis=-1)
    sizes = length(rest[:, 0])
    return rest, sizes > np.maximum(least, ABRUPT * np.percentile(around(sizes), 60, axis=-1))
