"""Forward kinematics, over all frames at once."""

from collections.abc import Iterable, Iterator, Sequence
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


def forward(motion: Motion, only: Iterable[int] | None = None) -> Poses:
    """With `only`, of these bones and those above them. The others' poses are zero."""
    skeleton = motion.skeleton
    bones = (
        range(len(skeleton))
        if only is None
        else sorted({b for o in only for b in skeleton.chain(o)})
    )
    # Bone by bone in memory, with the placement last, where the parent index -1 finds it.
    heads = np.zeros((len(skeleton) + 1, len(motion), 3))
    axes = np.zeros((len(skeleton) + 1, len(motion), 3, 3))
    heads[-1], axes[-1] = skeleton.placement[:3, 3], skeleton.placement[:3, :3]
    for bone, (offsets, turns) in zip(bones, _in_parents(motion, bones), strict=True):
        parent = skeleton.parents[bone]
        if offsets.ndim == 1:
            np.matmul(axes[parent].reshape(-1, 3), offsets, out=heads[bone].reshape(-1))
        else:
            np.einsum("fij,fj->fi", axes[parent], offsets, out=heads[bone])
        heads[bone] += heads[parent]
        np.matmul(axes[parent], turns, out=axes[bone])
    return Poses(skeleton, heads[:-1].swapaxes(0, 1), axes[:-1].swapaxes(0, 1))


def _in_parents(motion: Motion, bones: Sequence[int]) -> Iterator[tuple[Array, Array]]:
    """Each bone's head (frames, 3) or, if it stays, (3,); and its axes (frames, 3, 3)."""
    skeleton, together = motion.skeleton, max(AT_ONCE // max(len(motion), 1), 1)
    rests = rotations.to_matrix(skeleton.rest_rotations)
    for first in range(0, len(bones), together):
        some = list(bones[first : first + together])
        shifts, quats, scales = (
            each.swapaxes(0, 1)[some]
            for each in (motion.translations, motion.rotations, motion.scales)
        )
        offsets = skeleton.rest_offsets[some]
        if shifts.any():
            offsets = offsets[:, None] + shifts @ rests[some].swapaxes(1, 2)
        turns = rotations.to_matrix(quats, after=rests[some])
        if (scales != 1).any():
            turns *= scales[:, :, None]
        yield from zip(offsets, turns, strict=True)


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
