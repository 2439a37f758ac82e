"""Juang and Lin's tuning: a retrieved arm's swing is brought to the query's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, unit

THRESHOLD = 0.3  # the paper's: the share of an arm's angles that must be over the query's middle
SAME = np.radians(1)  # within which an angle is not under that, or a still arm would fail by chance
MOST_SPREAD = 3.0  # times by which tuning widens or narrows a shoulder's movement


def arm_angles(motion: Motion, anatomy: Anatomy, usual: Motion) -> Array:
    """(frames, arms): between each upper arm and the trunk, from 0 where it hangs beside it.

    The trunk's line is fixed in the chest as it lies in the `usual` motion, since a splice bends
    the spine.
    """
    chest, shoulders = anatomy.chest or anatomy.hips, [arm.upper for arm in anatomy.arms]
    poses, theirs = forward(motion), forward(usual)
    base = theirs.heads[:, [leg.upper for leg in anatomy.legs] or [anatomy.hips]]
    trunk = base.mean(axis=1) - theirs.heads[:, shoulders].mean(axis=1)
    down = unit(poses.axes[:, chest] @ np.einsum("fij,fi->j", theirs.axes[:, chest], trunk))
    arms = poses.heads[:, [arm.lower for arm in anatomy.arms]] - poses.heads[:, shoulders]
    return np.arccos(dot(unit(arms), down[:, None]).clip(-1, 1))


def raised_shares(motion: Motion, query: Motion, anatomy: Anatomy) -> Array:
    """(arms,): of the frames whose angle is over the query's median. The query's own is a half."""
    middles = np.median(arm_angles(query, anatomy, query), axis=0)
    return np.mean(arm_angles(motion, anatomy, query) > middles - SAME, axis=0)


def tuned(motion: Motion, query: Motion, amounts: Mapping[int, float]) -> Motion:
    """Each bone takes on its amount of the query's mean and spread: (R - MR) sQ / sR + MQ."""
    quats = motion.rotations.copy()
    for bone, amount in amounts.items():
        (mean, turns), (their_mean, theirs) = (_about_mean(each, bone) for each in (motion, query))
        gain = np.clip((theirs.std(0) + 1e-6) / (turns.std(0) + 1e-6), 1 / MOST_SPREAD, MOST_SPREAD)
        quats[:, bone] = rotations.multiply(
            rotations.slerp(mean, their_mean, amount), rotations.from_rotvec(turns * gain**amount)
        )
    return replace(motion, rotations=quats)


def _about_mean(motion: Motion, bone: int) -> tuple[Array, Array]:
    quats = rotations.continuous(motion.rotations[:, bone])
    mean = unit(quats.mean(axis=0))
    return mean, rotations.to_rotvec(rotations.multiply(rotations.inverse(mean), quats))
