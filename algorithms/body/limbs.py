"""Finding a skeleton's paired limbs, and the three main joints of each."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..motion.kinematics import Poses
from ..numerics.arrays import Array, length, unit

SHORTEST_LIMB = 0.2  # of the longest path through the skeleton; fingers and ears are shorter
LARGEST_ASYMMETRY = 0.25  # summed difference of two limbs' bone lengths, over their length
LONGEST_CHAIN = 16  # joints that are searched for a limb's shoulder, elbow and wrist
GUESSED_LEAF = 0.35  # of its parent's length, as a foot is of a shin
HINGE_NAMES = re.compile(r"knee|shin|calf|elbow|fore_?arm|low(er)?_?(arm|leg)", re.IGNORECASE)


def tail(poses: Poses, bone: int) -> Array:
    """FBX and glTF store no tails, and importers make a last bone as long as its parent.

    A foot as long as the shin would pass for one, so such a bone is taken to be short.
    """
    skeleton = poses.skeleton
    own, parents = length(skeleton.tips[[bone, skeleton.parents[bone]]])
    is_copied = abs(own - parents) < 1e-4 * own and bone not in skeleton.parents
    head = poses.heads[:, bone]
    return head + GUESSED_LEAF * (poses.tail(bone) - head) if is_copied else poses.tail(bone)


@dataclass(frozen=True)
class Limb:
    """Bone indices: thigh, shin, foot and toe, or upper arm, forearm and hand."""

    upper: int
    lower: int
    end: int | None  # None where the limb stops at the tail of `lower`
    toe: int | None = None

    def points(self, poses: Poses) -> Array:
        """(frames, 4, 3): hip, knee, ankle and ball of the foot; or the same along an arm."""
        heads = poses.heads
        end = poses.tail(self.lower) if self.end is None else heads[:, self.end]
        if self.toe is not None:
            tip = heads[:, self.toe]
        else:
            tip = end if self.end is None else tail(poses, self.end)
        return np.stack([heads[:, self.upper], heads[:, self.lower], end, tip], axis=1)


@dataclass(frozen=True)
class Pair:
    """Two like limbs that hang from one bone. Which is the left one is not known yet."""

    fork: int
    limbs: tuple[Limb, Limb]
    span: float  # the length of a limb's two main bones together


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


def find_pairs(poses: Poses) -> list[Pair]:
    """The pairs of limbs, those nearest the top of the tree first."""
    chains, reach = longest_chains(poses)
    lengths = bone_lengths(poses)
    depths = [len(poses.skeleton.chain(bone)) for bone in range(len(chains))]
    candidates = []
    for fork, children in enumerate(poses.skeleton.children()):
        long = [
            child
            for child in children
            if reach[child] > SHORTEST_LIMB * reach.max() and len(chains[child]) >= 2
        ]
        for a, b in combinations(long, 2):
            count = min(len(chains[a]), len(chains[b]))
            steps = np.array([lengths[chains[child][:count]] for child in (a, b)])
            mismatch = np.abs(steps[0] - steps[1]).sum()
            # One hand may hold a prop, so limbs that agree closely may differ in what follows.
            if count < 4 or mismatch > 0.02 * steps[0].sum():
                mismatch += abs(reach[a] - reach[b])
            candidates.append((mismatch / max(reach[a], reach[b]), fork, a, b))

    pairs: list[Pair] = []
    taken: set[int] = set()
    for asymmetry, fork, a, b in sorted(candidates, key=lambda row: (depths[row[1]], row[0])):
        if asymmetry > LARGEST_ASYMMETRY or taken & {a, b}:
            continue
        limbs = _main_joints(poses, fork, chains[a], chains[b])
        if limbs:
            bones = [length(np.diff(limb.points(poses)[:, :3], axis=1)) for limb in limbs]
            pairs.append(Pair(fork, limbs, float(np.median(np.sum(bones, axis=2)))))
            taken.update(poses.skeleton.subtree(a), poses.skeleton.subtree(b))
    return pairs


def _main_joints(poses: Poses, fork: int, *chains: list[int]) -> tuple[Limb, Limb] | None:
    """The three joints that look most like hip, knee and ankle, judged on both sides at once."""
    count = min(*map(len, chains), LONGEST_CHAIN)
    chains = tuple(chain[:count] for chain in chains)
    to_fork = np.linalg.pinv(poses.axes[:, fork]) * np.abs(poses.axes[:, fork]).max()
    points = np.stack(
        [
            np.concatenate(
                [
                    poses.heads[:, chain],
                    (tail if count > 2 else Poses.tail)(poses, chain[-1])[:, None],
                ],
                axis=1,
            )
            for chain in chains
        ]
    )
    along = np.append(0, np.median(length(np.diff(points, axis=2)), axis=(0, 1)).cumsum())
    offsets = points[:, :, None] - points[:, :, :, None]
    chords = np.percentile(length(offsets), 10, axis=(0, 1))
    directions = np.einsum("fij,sfabj->sfabi", to_fork, offsets)
    swings = np.sqrt(unit(directions).var(axis=1).sum(axis=-1).mean(axis=0))

    def score(joints: tuple[int, ...]) -> float:
        top, middle, end = joints
        upper, lower = along[middle] - along[top], along[end] - along[middle]
        if min(upper, lower) < 0.1 * along[-1]:
            return -np.inf
        # Twist bones may lie inside a main bone, but then they lie straight.
        crooked = 2 - chords[top, middle] / upper - chords[middle, end] / lower
        skipped = end - top - 2
        named = HINGE_NAMES.search(poses.skeleton.names[chains[0][middle]]) is not None
        return (
            np.log(upper * lower)
            - 2 * (np.log(upper / lower) - 0.1) ** 2
            - 6 * max((along[-1] - along[end]) / (upper + lower) - 0.4, 0)  # hands are short
            - 30 * crooked * (skipped > 0)
            - 0.5 * skipped
            + 0.5 * np.log(swings[top, middle] + 0.03)  # a collar bone hardly swings
            + 0.4 * named
        )

    best = max(combinations(range(count + 1), 3), key=score)
    if score(best) == -np.inf:
        return None
    top, middle, end = best
    toe = next((j for j in range(end + 1, count) if along[j] - along[end] > 0.05 * along[-1]), None)
    first, second = (
        Limb(
            chain[top],
            chain[middle],
            chain[end] if end < count else None,
            None if toe is None else chain[toe],
        )
        for chain in chains
    )
    return first, second
