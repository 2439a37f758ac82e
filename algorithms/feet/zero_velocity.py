"""Keeping planted feet still, in the world.

What noise is left in each joint adds up along a leg, and shows where the foot should stand. The
foot's path is straightened where it moves no faster than that noise explains, and the joints
above it share the correction, each by as much as it is uncertain.
"""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import only_bones
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, dot, unit
from ..numerics.banded import difference_band, solve_banded
from ..numerics.filters import blur, running_mean

WORKING_RATE = 39.0  # samples per second that are enough; the motion is smooth by now
HOLD = 0.5  # seconds over which a planted foot's path is averaged
CREEP = 70.0  # the speed that noise explains, over the root of its density at the foot
SHARPNESS = 3.0  # the power of the speed squared by which the hold lets go
FASTEST_CREEP = 0.5  # sizes a second, however heavy the noise
SPEED_REACH = 0.035  # seconds on each side
SOFTNESS = 0.04  # seconds of blur where a foot lands or lifts, so that no joint is jolted
DAMPING = 0.24  # of the foot's mean uncertainty; a straight leg is not forced along its length


def still_feet(motion: Motion, anatomy: Anatomy, doubts: Array) -> Motion:
    """`doubts` (bones, 2, 3, 3) are the noise's covariances times seconds, in rotation and travel.

    A channel without doubt does not change.
    """
    feet = [leg.end for leg in anatomy.legs if leg.end is not None]
    bones = sorted({bone for foot in feet for bone in motion.skeleton.chain(foot)})
    sources = np.argwhere(doubts[bones].any(axis=(2, 3))).tolist()  # index into `bones`, and kind
    if not sources:
        return motion
    step = max(min(int(motion.rate / WORKING_RATE), len(motion) // 8), 1)
    legs = only_bones(motion.cut(0, None, step), bones)
    values, vectors = np.linalg.eigh(doubts[bones])
    deviations = vectors * np.sqrt(np.maximum(values, 0))[:, :, None]
    paths, lever = _levers(legs, [bones.index(foot) for foot in feet], sources, deviations)

    doubt = lever @ lever.swapaxes(1, 2)
    densities = np.einsum("fii->i", doubt).reshape(-1, 3).mean(axis=1) / len(legs) + 1e-30
    creeps = np.minimum(CREEP * np.sqrt(densities), FASTEST_CREEP * anatomy.size)
    wanted = _shifts(paths, creeps, legs.rate)
    doubt += np.diag(DAMPING * np.repeat(densities, 3))
    forces = np.linalg.solve(doubt, wanted.reshape(len(legs), -1, 1))
    shares = (forces.swapaxes(1, 2) @ lever)[:, 0]
    shares = interpolate(shares, np.arange(len(motion)) / step)

    quats, translations = motion.rotations.copy(), motion.translations.copy()
    for share, (index, travels) in zip(np.hsplit(shares, len(sources)), sources, strict=True):
        bone, change = bones[index], share @ deviations[index, travels].T
        if travels:
            translations[:, bone] += change
        else:
            quats[:, bone] = rotations.multiply(quats[:, bone], rotations.from_rotvec(change))
    return replace(motion, rotations=quats, translations=translations)


def _levers(
    legs: Motion, feet: list[int], sources: list[list[int]], deviations: Array
) -> tuple[Array, Array]:
    """The feet's paths, and how each source's deviations move them (frames, 3 feet, 3 sources)."""
    skeleton, poses = legs.skeleton, forward(legs)
    paths, levers = poses.heads[:, feet], []
    for bone, travels in sources:
        if travels:
            parent = skeleton.parents[bone]
            above = poses.axes[:, parent] if parent >= 0 else skeleton.placement[None, :3, :3]
            moves = above @ rotations.to_matrix(skeleton.rest_rotations[bone]) @ deviations[bone, 1]
            moves = np.broadcast_to(moves[:, None], (*paths.shape, 3))
        else:
            axes = unit(poses.axes[:, bone].swapaxes(1, 2)).swapaxes(1, 2) @ deviations[bone, 0]
            arms = paths - poses.heads[:, bone, None]
            moves = np.cross(axes[:, None], arms[..., None], axis=-2)
        below = np.array([bone in skeleton.chain(foot) for foot in feet])
        levers.append((moves * below[:, None, None]).reshape(len(legs), -1, 3))
    return paths, np.concatenate(levers, axis=2)


def _shifts(paths: Array, creeps: Array, rate: float) -> Array:
    """How a penalty on speed moves paths (frames, feet, 3). It vanishes where they clearly move."""
    steps = np.diff(paths, axis=0)
    reach = max(round(SPEED_REACH * rate), 1)
    velocities = running_mean(steps, reach) * rate
    haste = np.maximum(running_mean(dot(velocities, velocities), reach), 0) / creeps**2
    holds = np.repeat((HOLD * rate) ** 2 / (1 + haste) ** SHARPNESS, 3, axis=1)
    band = difference_band(holds, 1)
    band[0] += 1
    stilled = solve_banded(band, paths.reshape(len(paths), -1))
    shifts = stilled.reshape(paths.shape) - paths
    soft = blur(shifts, SOFTNESS * rate)
    planted = blur(1 / (1 + np.vstack([haste, haste[-1:]])) ** 2, SOFTNESS * rate)
    return soft + planted[..., None] * (shifts - soft)
