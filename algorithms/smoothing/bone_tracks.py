"""Which of a motion's channels are smoothed, and in what units."""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array

LEVER = 1 / 3  # sizes of travel that count as one radian
CONSTANT = 1e-7  # radians within which a channel does not move


@dataclass(frozen=True, eq=False)
class BoneTracks:
    """A track is one bone's rotation, or the travel of a bone that carries the body.

    Other position channels set bone lengths, and so are no tracks.
    """

    turning: Array  # bone indices
    travelling: Array
    gains: Array  # (travelling, 1), from a bone's translation to radians
    anatomy: Anatomy

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy) -> "BoneTracks":
        """Every possible track, those nearest to the root first."""
        skeleton = motion.skeleton
        carriers = np.array(sorted({*skeleton.chain(anatomy.hips), *skeleton.children()[OBJECT]}))
        spaces = np.array([*forward(motion.cut(0, 1)).axes[0], skeleton.placement[:3, :3]])
        units = np.cbrt(np.abs(np.linalg.det(spaces[np.array(skeleton.parents)[carriers]])))
        depths = [len(skeleton.chain(bone)) for bone in range(len(skeleton))]
        gains = np.where(units > 0, units, 1)[:, None] / (LEVER * anatomy.size)
        return cls(np.argsort(depths, kind="stable"), carriers, gains, anatomy)

    @property
    def bones(self) -> Array:
        return np.concatenate([self.turning, self.travelling])

    def moving(self, motion: Motion) -> "BoneTracks":
        """Those that change in `motion`."""
        cosines = np.abs(np.einsum("fbi,bi->fb", motion.rotations, motion.rotations[0]))
        turns = np.ptp(cosines, axis=0)[self.turning] > CONSTANT**2
        ranges = np.ptp(motion.translations[:, self.travelling], axis=0) * self.gains
        travels = ranges.max(axis=1) > CONSTANT
        return BoneTracks(
            self.turning[turns], self.travelling[travels], self.gains[travels], self.anatomy
        )

    def groups(self, most: int) -> list["BoneTracks"]:
        """Even groups of at most `most` turning tracks. The first one also holds the travel."""
        first, *others = np.array_split(self.turning, len(self.turning) // most + 1)
        rest = [
            BoneTracks(group, self.travelling[:0], self.gains[:0], self.anatomy) for group in others
        ]
        return [BoneTracks(first, self.travelling, self.gains, self.anatomy), *rest]

    def read(self, motion: Motion) -> tuple[Array, Array]:
        """Rotations (frames, turning, 4) and positions (frames, travelling, 3)."""
        return (
            motion.rotations.take(self.turning, axis=1).astype(float, copy=False),
            motion.translations.take(self.travelling, axis=1) * self.gains,
        )

    def pick(self, masks: Array) -> Array:
        """From (frames, bones, 2), for rotation and translation, to (frames, tracks)."""
        return np.hstack([masks[:, self.turning, 0], masks[:, self.travelling, 1]])
