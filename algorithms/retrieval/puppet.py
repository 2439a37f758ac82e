"""A take as the moves of one standard figure, so that skeletons, sizes and rates drop out."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, length, unit
from ..numerics.filters import blur
from ..numerics.progress import Progress, silent, stage
from .regions import Group

RATE = 15.0  # samples a second
READ_RATE = 30.0  # at least, before the blur
BLUR = 0.03  # seconds
BLOCK = 4096  # poses that are in memory at once

# Each group has two vectors, along (ahead, left, up) as the shoulders or the hips face.
#   A limb:    its middle joint and its end, from its top, with both bones half a unit long.
#   The trunk: its direction, and how the shoulders face from the hips.
#   The hips:  their velocity in leg lengths a second, and their left side's direction.
SHAPE = (len(Group), 2, 3)


def puppet(motion: Motion, anatomy: Anatomy, progress: Progress = silent) -> tuple[Array, Array]:
    """The vectors (samples, *SHAPE) at `RATE`, and which samples start a continuous piece."""
    moments = np.arange(int(motion.duration * RATE + 1e-3) + 1) * motion.rate / RATE
    vectors, starts = np.zeros((len(moments), *SHAPE)), np.zeros(len(moments), bool)
    for first, stop in ground_plane.pieces(motion, anatomy):
        inside = np.flatnonzero((moments > first - 1 + 1e-3) & (moments <= stop - 1 + 1e-3))
        if inside.size:
            step = max(int(motion.rate / READ_RATE + 1e-3), 1)
            piece = motion.cut(first, stop, step)
            read = _vectors(
                piece, anatomy, stage(progress, first / len(motion), stop / len(motion))
            )
            vectors[inside] = interpolate(read, (moments[inside] - first) / step)
            starts[inside[0]] = True
    return vectors, starts


def mirrored(vectors: Array) -> Array:
    image = vectors[:, [group.twin for group in Group]] * (1, -1, 1)
    image[:, Group.HIPS, 1] *= -1  # the left side has become the right
    return image


def shoulder_facing(poses: Poses, anatomy: Anatomy) -> Array:
    """Complex numbers of length 1. Without arms, it is how the hips face."""
    hips = ground_plane.level(anatomy.facing(poses), anatomy.up)
    if not anatomy.arms:
        return hips
    left, right = (poses.heads[:, arm.upper] for arm in anatomy.arms)
    # The hips decide while one shoulder is above the other.
    return np.exp(
        1j * np.angle(-1j * ground_plane.level(unit(left - right), anatomy.up) + 0.05 * hips)
    )


def _vectors(motion: Motion, anatomy: Anatomy, progress: Progress) -> Array:
    limbs = (*anatomy.arms, *anatomy.legs)
    if not limbs:
        return np.zeros((len(motion), *SHAPE))
    joints, facings = [], []
    for first in range(0, len(motion), BLOCK):
        progress(first / len(motion))
        poses = forward(motion.cut(first, first + BLOCK))
        joints.append(np.stack([limb.points(poses)[:, :3] for limb in limbs], axis=1))
        hips = ground_plane.level(anatomy.facing(poses), anatomy.up)
        facings.append(np.stack([shoulder_facing(poses, anatomy), hips], axis=1))
    points, (shoulders, hips) = np.concatenate(joints), np.concatenate(facings).T
    bones = np.diff(points, axis=2)
    reaches, tops = np.cumsum(unit(bones) / 2, axis=2), points[:, :, 0]

    def seen(vectors: Array, facing: Array) -> Array:
        level = (ground_plane.level(vectors, anatomy.up).T * facing.conj()).T
        return np.stack([level.real, level.imag, vectors @ anatomy.up], axis=-1)

    result = np.zeros((len(motion), *SHAPE))
    if anatomy.arms:
        result[:, : Group.LEFT_LEG] = seen(reaches[:, :2], shoulders)
        result[:, Group.TRUNK] = (0, 0, 1), (1, 0, 0)
    if anatomy.legs:
        result[:, Group.LEFT_LEG : Group.TRUNK] = seen(reaches[:, -2:], hips)
        result[:, Group.HIPS, 1] = seen(unit(tops[:, -2] - tops[:, -1]), hips)
        pelvis, leg = tops[:, -2:].mean(axis=1), 2 * length(bones[:, -2:]).mean() or 1.0
        if len(motion) > 1:
            result[:, Group.HIPS, 0] = seen(np.gradient(pelvis, axis=0) * motion.rate / leg, hips)
        if anatomy.arms:
            result[:, Group.TRUNK, 0] = seen(unit(tops[:, :2].mean(axis=1) - pelvis), shoulders)
            result[:, Group.TRUNK, 1] = seen(ground_plane.spatial(shoulders, anatomy.up), hips)
    return blur(result, BLUR * motion.rate)
