"""A clip, with what every join needs to know about it."""

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.contacts import Contacts, foot_points
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, runs, squared_distances
from .features import Features, bone_weights, describe, roams

SCRAP = 0.25  # seconds; a shorter piece at an end of a clip, such as a T-pose, is not joined to
JUMP_SECONDS = 0.3  # of flight; a runner's is shorter
JUMP_MARGIN = 0.1  # seconds of take-off and landing that are kept with it
CORE_POSES = 150  # with which a pose is compared to tell whether it is new
OTHER_FLOOR = 0.06  # sizes from the clip's usual floor, from which a foot is on another one
FLOOR_SECONDS = 0.5  # around a join, in which its floor is looked for


@dataclass(frozen=True, eq=False)
class AnalysedClip:
    name: str
    motion: Motion
    anatomy: Anatomy
    poses: Poses
    planted: Array | None  # (frames, 4)
    features: Features
    roams: bool
    opening: tuple[int, int]  # the continuous samples, both included, that a join may enter
    closing: tuple[int, int]  # and those that one may leave
    jump: tuple[int, int] | None

    def floor(self, sample: int) -> float:
        """The height of the planted feet: the usual one, unless they are up a step just then."""
        if self.planted is None or not self.planted.any():
            return self.anatomy.floor
        lowest = (foot_points(self.poses, self.anatomy) @ self.anatomy.up).min(axis=1)
        standing = np.flatnonzero(self.planted.any(axis=1))
        distances = np.abs(standing - sample)
        near = standing[distances <= distances.min() + FLOOR_SECONDS * self.motion.rate]
        usual, local = float(np.median(lowest[standing])), float(np.median(lowest[near]))
        return local if abs(local - usual) > OTHER_FLOOR * self.anatomy.size else usual

    def novelty(self, samples: Array, kept: slice) -> Array:
        """How far, in sizes, the pose at each of `samples` is from any that is `kept`."""
        rows = self.features.flat(ground_plane.headings(self.poses, self.anatomy) * self.roams)
        core = rows[kept][:: -(-len(rows[kept]) // CORE_POSES)]
        return np.sqrt(squared_distances(rows[samples], core).min(axis=1))


def analyse(
    name: str,
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None,
    like: AnalysedClip | None,
) -> AnalysedClip:
    """Clips that are compared must be made `like` the same one, to weigh their bones alike."""
    poses = forward(motion)
    ranges = ground_plane.pieces(motion, anatomy)
    long = [(a, b - 1) for a, b in ranges if b - a > SCRAP * motion.rate]
    long = long or [max(((a, b - 1) for a, b in ranges), key=lambda piece: piece[1] - piece[0])]
    weights = bone_weights(like.poses if like else poses, like.anatomy if like else anatomy)
    described = [
        describe(
            Poses(poses.skeleton, poses.heads[at], poses.axes[at]), anatomy, motion.rate, weights
        )
        for at in (np.arange(a, b) if b - a > 1 else np.array([a, a]) for a, b in ranges)
    ]
    parts = [(part, b - a) for part, (a, b) in zip(described, ranges, strict=True)]
    features = Features(
        np.concatenate([part.level[:count] for part, count in parts]),
        np.concatenate([part.vertical[:count] for part, count in parts]),
    )
    planted = contacts.mask(motion) if contacts is not None and anatomy.legs else None
    jump = None if planted is None else _longest_jump(planted, motion.rate)
    free = roams(poses, anatomy)
    return AnalysedClip(
        name, motion, anatomy, poses, planted, features, free, long[0], long[-1], jump
    )


def _longest_jump(planted: Array, rate: float) -> tuple[int, int] | None:
    flights = [
        (a, b) for a, b in runs(planted.sum(axis=1) == 0).tolist() if a > 0 and b < len(planted)
    ]
    first, stop = max(flights, key=lambda flight: flight[1] - flight[0], default=(0, 0))
    margin = round(JUMP_MARGIN * rate)
    return (first - margin, stop + margin) if stop - first >= JUMP_SECONDS * rate else None
