"""From bones' places in the world back to channels: the reverse of `kinematics.forward`."""

import numpy as np

from ..numerics.arrays import Array, length
from . import rotations
from .kinematics import Poses, forward
from .model import Motion

SKEW = 1e-4  # the cosine between two axes that single precision makes of a right angle


def turns_and_scales(axes: Array) -> tuple[Array, Array]:
    """Of matrices (frames, 3, 3). Shear, which keys cannot hold, is dropped."""
    axes = np.nan_to_num(axes)
    scales = np.linalg.norm(axes, axis=1) * np.where(np.linalg.det(axes) < 0, -1, 1)[:, None]
    turns = rotations.from_matrix(axes / np.where(scales == 0, 1, scales)[:, None])
    return rotations.continuous(turns), scales


def to_motion(poses: Poses, rate: float) -> Motion:
    """Every head is met exactly. The skeleton must have no placement.

    A bone that is stretched along one axis would shear a child that turns, unless the child is
    sheared just so. Such a bone is scaled evenly instead, to the same volume.
    """
    skeleton, count = poses.skeleton, len(poses.heads)
    motion = Motion.at_rest(skeleton, rate, count).map(np.array)
    rests = rotations.to_matrix(skeleton.rest_rotations)
    inward = {-1: np.broadcast_to(np.eye(3), (count, 3, 3))}  # from the world into each bone
    for bone, children in enumerate(skeleton.children()):
        parent, axes = skeleton.parents[bone], poses.axes[:, bone].astype(float)
        reach = poses.heads[:, bone].astype(float) - (poses.heads[:, parent] if bone else 0)
        offsets = np.einsum("fij,fj->fi", inward[parent], reach) - skeleton.rest_offsets[bone]
        above = rests[bone].T @ inward[parent]
        turns, scales = turns_and_scales(above @ axes)
        if _would_shear(axes, poses.axes[:, children]):
            scales = np.cbrt(scales.prod(axis=1, keepdims=True)).repeat(3, axis=1)
        undo = np.divide(1, scales, out=np.zeros_like(scales), where=scales != 0)
        inward[bone] = undo[..., None] * rotations.to_matrix(turns).swapaxes(1, 2) @ above
        motion.rotations[:, bone], motion.scales[:, bone] = turns, scales
        motion.translations[:, bone] = offsets @ rests[bone]
    return motion


def _would_shear(axes: Array, children: Array) -> bool:
    sizes = np.linalg.norm(axes, axis=1)
    uneven = np.ptp(sizes, axis=1) > SKEW * sizes.max(axis=1)
    if not (children.size and uneven.any()):
        return False
    local = np.linalg.pinv(axes[uneven])[:, None] @ children[uneven]
    local /= np.maximum(np.linalg.norm(local, axis=-2, keepdims=True), 1e-12)
    return bool(np.abs(np.triu(local.swapaxes(-1, -2) @ local, 1)).max() > SKEW)


def lost(poses: Poses, motion: Motion, samples: int = 200) -> float:
    """How far the motion puts a bone's tail from where the poses do, in the figure's extent."""
    step, tips = -(-len(motion) // samples), poses.skeleton.tips
    reached = forward(motion.cut(0, None, step))
    gaps = length(np.einsum("fbij,bj->fbi", reached.axes - poses.axes[::step], tips))
    ends = np.concatenate([reached.heads[:, 1:], reached.tails()[:, 1:]], axis=1)
    return float(gaps.max() / (np.ptp(ends, axis=1).max() or 1))
