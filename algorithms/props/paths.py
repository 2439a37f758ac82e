"""`Path`: where a rigid thing is at each sample. Hands and props both have one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import only_bones
from ..body.limbs import Limb
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import OBJECT, Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, length, unit

PALM = 0.3  # of the forearm's length from the wrist; rigs end their hand bones anywhere


@dataclass(frozen=True, eq=False)
class Path:
    places: Array  # (frames, 3)
    turns: Array  # (frames, 4)

    @classmethod
    def of_object(cls, motion: Motion) -> Path:
        """In the world."""
        return cls(forward(motion).heads[:, OBJECT], world_rotations(motion)[:, OBJECT])

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, samples: slice | Array) -> Path:
        return Path(self.places[samples], self.turns[samples])

    def __matmul__(self, inner: Path) -> Path:
        """`inner` is given in this one's space."""
        places = self.places + rotations.rotate(self.turns, inner.places)
        return Path(places, rotations.multiply(self.turns, inner.turns))

    def inverse(self) -> Path:
        back = rotations.inverse(self.turns)
        return Path(-rotations.rotate(back, self.places), back)

    def at(self, positions: Array) -> Path:
        """At fractional samples. The ends are held."""
        turns = interpolate(rotations.continuous(self.turns), positions)
        return Path(interpolate(self.places, positions), unit(turns))

    def towards(self, other: Path, shares: Array) -> Path:
        places = self.places + shares[:, None] * (other.places - self.places)
        return Path(places, rotations.slerp(self.turns, other.turns, shares))

    def reflected(self, outer: Array, inner: Array) -> Path:
        """By two reflections (3, 3): of the space that it is in, and of its own."""
        # Their negatives are rotations, and the two signs cancel.
        before, after = rotations.from_matrix(-outer), rotations.from_matrix(-inner)
        turns = rotations.multiply(before, rotations.multiply(self.turns, after))
        return Path(self.places @ outer.T, turns)


def hand_bone(arm: Limb) -> int:
    return arm.lower if arm.end is None else arm.end


def wrists(motion: Motion, anatomy: Anatomy) -> list[Path]:
    """The left and the right, with the axes of the hands' bones. None without arms."""
    return [_wrist(motion, arm)[0] for arm in anatomy.arms]


def palms(motion: Motion, anatomy: Anatomy) -> list[Path]:
    """The same, in the middle of each hand."""
    found = []
    for arm in anatomy.arms:
        wrist, forearm = _wrist(motion, arm)
        skeleton, bone = motion.skeleton, hand_bone(arm)
        back = rotations.inverse(skeleton.rest_rotations[bone])
        onward = rotations.rotate(back, skeleton.rest_offsets[bone])
        onward = skeleton.tips[bone] if arm.end is None else onward
        found.append(wrist @ Path(PALM * forearm * unit(onward), rotations.IDENTITY))
    return found


@dataclass(frozen=True, eq=False)
class Carriers:
    """Where a body may carry a prop."""

    palms: list[Path]
    trunk: list[Path]  # hips, chest, head and thighs, on which one is worn
    size: float
    rate: float

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy) -> Carriers:
        worn = (anatomy.hips, anatomy.chest, anatomy.head, *(leg.upper for leg in anatomy.legs))
        chains = (only_bones(motion, motion.skeleton.chain(b)) for b in worn if b is not None)
        trunk = [Path(forward(each).heads[:, -1], world_rotations(each)[:, -1]) for each in chains]
        return cls(palms(motion, anatomy), trunk, anatomy.size, motion.rate)


def _wrist(motion: Motion, arm: Limb) -> tuple[Path, float]:
    """Also the forearm's length."""
    bones = motion.skeleton.chain(hand_bone(arm))
    chain = only_bones(motion, bones)
    poses = forward(chain)
    wrist = poses.tail(-1) if arm.end is None else poses.heads[:, -1]
    forearm = np.median(length(wrist - poses.heads[:, bones.index(arm.lower)]))
    return Path(wrist, world_rotations(chain)[:, -1]), float(forearm)
