"""Forward kinematics, over all frames at once."""

from dataclasses import dataclass

import numpy as np

from . import rotations
from .arrays import Array
from .model import Motion, Skeleton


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
    rests = rotations.to_matrix(skeleton.rest_rotations)
    # Bone by bone in memory, with the placement last, where the parent index -1 finds it.
    heads = np.empty((len(skeleton) + 1, len(motion), 3))
    axes = np.empty((len(skeleton) + 1, len(motion), 3, 3))
    heads[-1], axes[-1] = skeleton.placement[:3, 3], skeleton.placement[:3, :3]
    for bone, parent in enumerate(skeleton.parents):
        offsets = skeleton.rest_offsets[bone] + motion.translations[:, bone] @ rests[bone].T
        heads[bone] = heads[parent] + np.einsum("fij,fj->fi", axes[parent], offsets)
        turns = rotations.multiply(skeleton.rest_rotations[bone], motion.rotations[:, bone])
        axes[bone] = axes[parent] @ (rotations.to_matrix(turns) * motion.scales[:, bone, None])
    return Poses(skeleton, heads[:-1].swapaxes(0, 1), axes[:-1].swapaxes(0, 1))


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
