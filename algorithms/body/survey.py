"""What a skeleton shows of itself, measured once for the search for its roles.

Scores there are log odds, and a cost is a score's negative. The usual proportions are an adult's,
after Winter's table of segment lengths. Their spreads and all other weights were set on seeds
below 2000 of `tests/support/bodies.py` and on the real skeletons of `test_real_bodies.py`.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, unit
from .limbs import has_copied_tail
from .names import meanings

SAMPLES = 16  # poses that are looked at, spread over the take
TURNING = 1e-3  # radians, beyond which a bone's rotation is not just rounding
FEWEST_SKINNED = 8  # bones, as many as the limbs have; fewer hold a prop, and no body


def misfit(deviation: Array | float, spread: float) -> Array:
    """The cost under Student's t with three degrees of freedom: no one measure has a veto."""
    return 2 * np.log1p(np.square(deviation / spread) / 3)


def excess(value: Array | float, allowed: float, spread: float) -> Array:
    return misfit(np.maximum(value - allowed, 0), spread)


def shares(scores: Array) -> Array:
    """The probabilities of alternatives with these scores."""
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


@dataclass(frozen=True, eq=False)
class Survey:
    """Its joints are the bones' heads, followed by the tails of the bones without children."""

    poses: Poses
    points: Array  # (frames, joints, 3)
    parents: Array  # (joints,)
    depths: Array  # (joints,)
    lines: Array  # (joints, depth): the way down to each joint, filled up with the joint itself
    under: Array  # (joints, joints): whether the second is the first, or hangs from it
    links: Array  # (joints,): the usual distance from the parent
    is_real: Array  # (joints,): false for a tail that an importer made up
    turns: Array  # (joints,): whether the take turns the bone
    skinned: Array  # (joints,): whether the bone moves a mesh
    words: Array  # (joints,): see `names`
    sides: Array  # (joints,)

    @classmethod
    def of(cls, motion: Motion, skinned: Collection[str] = ()) -> Survey:
        sample, skeleton = motion.thinned(SAMPLES), motion.skeleton
        poses, count = forward(sample), len(skeleton)
        leaves = [bone for bone, children in enumerate(skeleton.children()) if not children]
        parents = np.array([0, *skeleton.parents[1:], *leaves])
        tails = poses.tails()
        points = np.concatenate([poses.heads, tails[:, leaves]], axis=1)
        depths = np.zeros(len(parents), int)
        under = np.eye(len(parents), dtype=bool)
        for joint in range(1, len(parents)):
            depths[joint] = depths[parents[joint]] + 1
            under[:, joint] |= under[:, parents[joint]]
        lines = np.repeat(np.arange(len(parents))[:, None], depths.max() + 2, axis=1)
        above, below = np.nonzero(under)
        lines[below, depths[above]] = above
        links = np.median(length(points - points[:, parents]), axis=0) * (depths > 1)

        # Where tails do not point at the next joint, those of the last bones mean nothing either.
        aims = dot(unit(tails[0] - poses.heads[0])[parents], unit(points[0] - points[0, parents]))
        inner = (np.bincount(parents)[parents] == 1) & (links > 0)
        are_aimed = links[:count] @ (inner * np.where(aims > 0.9, 1, -1))[:count] >= 0
        is_real = [are_aimed and not has_copied_tail(skeleton, bone) for bone in leaves]
        turned = rotations.angle_between(sample.rotations, sample.rotations[:1]).max(axis=0)
        named = meanings(skeleton.names)
        is_skinned = np.array([name in skinned for name in skeleton.names])
        return cls(
            poses,
            points,
            parents,
            depths,
            lines,
            under,
            links,
            is_real=np.array([True] * count + is_real),
            turns=np.pad(turned > TURNING, (0, len(leaves))),
            skinned=np.pad(is_skinned & (is_skinned.sum() >= FEWEST_SKINNED), (0, len(leaves))),
            words=np.array([each.word for each in named] + [""] * len(leaves)),
            sides=np.pad([each.side for each in named], (0, len(leaves))),
        )

    @property
    def bones(self) -> int:
        return len(self.poses.skeleton)

    def distance(self, a: Array | int, b: Array | int) -> Array:
        """The usual one between joints."""
        return np.median(length(self.points[:, a] - self.points[:, b]), axis=0)

    def fork(self, a: Array | int, b: Array | int) -> Array:
        """The last joint that both hang from."""
        own = self.lines[a]
        return np.where(own == self.lines[b], own, 0).max(axis=-1)

    def towards(self, top: Array | int, joint: Array | int) -> Array:
        """The child of `top` that `joint` hangs from."""
        return self.lines[joint, self.depths[top] + 1]

    def farthest(self) -> Array:
        """(joints,): the real joint under each that is farthest from it; a last one's is itself."""
        above, below = np.nonzero(self.under & self.is_real)
        order = np.argsort(length(self.points[0, above] - self.points[0, below]), kind="stable")
        found = np.arange(len(self.parents))
        found[above[order]] = below[order]
        return found

    def are_on_the_way(self) -> Array:
        """(joints,): whether each lies between its parent and a sibling, as twist bones do."""
        own, other = np.nonzero((self.parents[:, None] == self.parents) & (self.links > 0))
        ways = unit(self.points[0] - self.points[0, self.parents])
        is_passed = (dot(ways[own], ways[other]) > 0.98) & (
            self.links[other] > 1.1 * self.links[own]
        )
        return np.bincount(own[is_passed], minlength=len(self.parents)) > 0

    def rough_limb(self) -> float:
        """The longest two like bones in a row. The way from a root to the hips is only one."""
        return 2 * float((np.minimum(self.links, self.links[self.parents]) * self.is_real).max())
