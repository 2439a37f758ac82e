"""Forward kinematics, over all frames at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from . import rotations
from .model import Motion, Skeleton

AT_ONCE = 2048  # bone poses: few calls for a short motion, and within the cache for a long one


@dataclass(frozen=True, eq=False)
class Poses:
    """Every bone in world space."""

    skeleton: Skeleton
    heads: Array  # (frames, bones, 3)
    axes: Array  # (frames, bones, 3, 3): the bone's axes as columns, scale included

    def tails(self) -> Array:
        return self.heads + np.einsum("fbij,bj->fbi", self.axes, self.skeleton.tips)

    def tail(self, bone: int) -> Array:
        return self.heads[:, bone] + self.axes[:, bone] @ self.skeleton.tips[bone]


def forward(motion: Motion) -> Poses:
    skeleton = motion.skeleton
    # Bone by bone in memory, with the placement last, where the parent index -1 finds it.
    heads = np.empty((len(skeleton) + 1, len(motion), 3))
    axes = np.empty((len(skeleton) + 1, len(motion), 3, 3))
    heads[-1], axes[-1] = skeleton.placement[:3, 3], skeleton.placement[:3, :3]
    for bone, (offsets, turns) in enumerate(_in_parents(motion)):
        parent = skeleton.parents[bone]
        heads[bone] = heads[parent] + np.einsum("fij,fj->fi", axes[parent], offsets)
        np.matmul(axes[parent], turns, out=axes[bone])
    return Poses(skeleton, heads[:-1].swapaxes(0, 1), axes[:-1].swapaxes(0, 1))


def _in_parents(motion: Motion) -> Iterator[tuple[Array, Array]]:
    """Each bone's head (frames, 3) and axes (frames, 3, 3), in the space of its parent."""
    skeleton, together = motion.skeleton, max(AT_ONCE // max(len(motion), 1), 1)
    rests = rotations.to_matrix(skeleton.rest_rotations).swapaxes(1, 2)
    for first in range(0, len(skeleton), together):
        bones = slice(first, first + together)
        shifts, quats, scales = (
            each[:, bones].swapaxes(0, 1)
            for each in (motion.translations, motion.rotations, motion.scales)
        )
        offsets = skeleton.rest_offsets[bones, None] + shifts @ rests[bones]
        turns = rotations.to_matrix(rotations.multiply(skeleton.rest_rotations[bones, None], quats))
        yield from zip(offsets, turns * scales[:, :, None], strict=True)


def world_rotations(motion: Motion) -> Array:
    """Each bone's orientation (frames, bones, 4) in the world, with all scale left out."""
    skeleton = motion.skeleton
    world = rotations.multiply(skeleton.rest_rotations, motion.rotations)
    linear = skeleton.placement[:3, :3]
    placed = rotations.from_matrix(linear / np.linalg.norm(linear, axis=0))
    for bone, parent in enumerate(skeleton.parents):
        above = world[:, parent] if parent >= 0 else placed
        world[:, bone] = rotations.multiply(above, world[:, bone])
    return world
