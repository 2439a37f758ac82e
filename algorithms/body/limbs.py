"""A limb's three main joints, and the lengths along a skeleton."""

from dataclasses import dataclass

import numpy as np

from ..motion.kinematics import Poses
from ..motion.model import Skeleton
from ..numerics.arrays import Array, length

GUESSED_LEAF = 0.35  # of its parent's length, as a foot is of a shin


def has_copied_tail(skeleton: Skeleton, bone: int) -> bool:
    """FBX and glTF store no tails, and importers make a last bone as long as its parent."""
    own, parents = length(skeleton.tips[[bone, skeleton.parents[bone]]])
    return abs(own - parents) < 1e-4 * own and bone not in skeleton.parents


def tail(poses: Poses, bone: int) -> Array:
    """A foot as long as the shin would pass for one, so a copied tail is taken to be short."""
    head, end = poses.heads[:, bone], poses.tail(bone)
    return head + GUESSED_LEAF * (end - head) if has_copied_tail(poses.skeleton, bone) else end


@dataclass(frozen=True)
class Limb:
    """Bone indices: thigh, shin, foot and toe, or upper arm, forearm and hand."""

    upper: int
    lower: int
    end: int | None  # None where the limb stops at the tail of `lower`
    toe: int | None = None

    @property
    def tip(self) -> int:
        """The last of its bones."""
        return max(self.lower, self.end or 0, self.toe or 0)

    def points(self, poses: Poses) -> Array:
        """(frames, 4, 3): hip, knee, ankle and ball of the foot; or the same along an arm."""
        heads = poses.heads
        end = poses.tail(self.lower) if self.end is None else heads[:, self.end]
        if self.toe is not None:
            tip = heads[:, self.toe]
        else:
            tip = end if self.end is None else tail(poses, self.end)
        return np.stack([heads[:, self.upper], heads[:, self.lower], end, tip], axis=1)


def bone_lengths(poses: Poses) -> Array:
    """Each head's usual distance from its parent's, in the world. Top bones have 0."""
    parents = np.array(poses.skeleton.parents)
    lengths = np.median(length(poses.heads - poses.heads[:, parents]), axis=0)
    return np.where(parents > 0, lengths, 0.0)


def longest_chains(poses: Poses) -> tuple[list[list[int]], Array]:
    """For each bone, the longest way down to a leaf, and its length up to the leaf's tail."""
    lengths = bone_lengths(poses)
    reach = np.median(length(poses.tails() - poses.heads), axis=0)
    chains = [[bone] for bone in range(len(lengths))]
    for bone, children in reversed(list(enumerate(poses.skeleton.children()))):
        if children:
            child = max(children, key=lambda child: lengths[child] + reach[child])
            chains[bone], reach[bone] = [bone, *chains[child]], lengths[child] + reach[child]
    return chains, reach
