"""`Skeleton` and `Motion`: what every tool reads and returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..numerics.arrays import Array
from .rotations import IDENTITY

OBJECT = 0
"""The index of the object that carries the bones. It has no name and is the only top bone.

Treating it as a bone lets one piece of code serve travel on the object, a root bone or the hips.
"""
PART = 50_000  # bone poses, whose matrices take 5 MB


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree of bones, parents first. Its rest transforms are rigid."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for OBJECT
    rest_rotations: Array  # (bones, 4), in the parent's space
    rest_offsets: Array  # (bones, 3), the head in the parent's space
    tips: Array  # (bones, 3), the tail in the bone's own space
    placement: Array = field(default_factory=lambda: np.eye(4))  # OBJECT's parent, in the world

    @classmethod
    def from_bones(
        cls,
        names: Sequence[str],
        parents: Sequence[int],
        rest_offsets: Array,
        tips: Array,
        rest_rotations: Array | None = None,
    ) -> Skeleton:
        """Puts OBJECT in front of bones whose top ones have the parent -1."""
        if rest_rotations is None:
            rest_rotations = np.tile(IDENTITY, (len(names), 1))
        return cls(
            names=("", *names),
            parents=(-1, *(parent + 1 for parent in parents)),
            rest_rotations=np.vstack([IDENTITY, rest_rotations]),
            rest_offsets=np.vstack([np.zeros(3), rest_offsets]),
            tips=np.vstack([np.zeros(3), tips]),
        )

    def __len__(self) -> int:
        return len(self.names)

    def children(self) -> list[list[int]]:
        """Each bone's direct children."""
        children: list[list[int]] = [[] for _ in self.parents]
        for bone, parent in enumerate(self.parents[1:], 1):
            children[parent].append(bone)
        return children

    def chain(self, bone: int) -> list[int]:
        """The bones from OBJECT down to `bone`, both included."""
        chain = [bone]
        while chain[-1] != OBJECT:
            chain.append(self.parents[chain[-1]])
        return chain[::-1]

    def subtree(self, bone: int) -> list[int]:
        """`bone` and everything that hangs from it, parents first."""
        inside = {bone}
        for other in range(bone + 1, len(self)):
            if self.parents[other] in inside:
                inside.add(other)
        return sorted(inside)


@dataclass(frozen=True, eq=False)
class Motion:
    """Evenly spaced poses. Like Blender's pose channels, they are relative to the rest pose.

    A bone's transform in its parent's space is rest * translation * rotation * scale.
    The arrays may be shared or read-only: copy one before changing it.
    """

    skeleton: Skeleton
    rate: float  # samples per second
    start: float  # the time of the first sample, in seconds
    rotations: Array  # (frames, bones, 4)
    translations: Array  # (frames, bones, 3)
    scales: Array  # (frames, bones, 3)

    @classmethod
    def at_rest(cls, skeleton: Skeleton, rate: float = 1.0, frames: int = 1) -> Motion:
        shape = (frames, len(skeleton))
        return cls(
            skeleton,
            rate,
            start=0.0,
            rotations=np.broadcast_to(IDENTITY, (*shape, 4)),
            translations=np.broadcast_to(0.0, (*shape, 3)),
            scales=np.broadcast_to(1.0, (*shape, 3)),
        )

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last."""
        return (len(self) - 1) / self.rate

    def arrays(self) -> tuple[Array, Array, Array]:
        return self.rotations, self.translations, self.scales

    def map(self, change: Callable[[Array], Array]) -> Motion:
        """The motion with `change` applied to its rotations, translations and scales."""
        return replace(
            self,
            rotations=change(self.rotations),
            translations=change(self.translations),
            scales=change(self.scales),
        )

    def cut(self, first: int, stop: int | None = None, step: int = 1) -> Motion:
        """A half-open range of samples, which keep their times. A step does not low-pass."""
        part = self.map(lambda values: values[first:stop:step])
        return replace(part, rate=self.rate / step, start=self.start + first / self.rate)

    def thinned(self, at_most: int) -> Motion:
        """Evenly picked samples, for statistics over the whole take."""
        return self.cut(0, None, -(-len(self) // at_most))

    def in_parts(self) -> Iterator[Motion]:
        """One after another, for work whose memory would grow with the whole take."""
        frames = max(PART // len(self.skeleton), 1)
        return (self.cut(first, first + frames) for first in range(0, len(self), frames))


def concatenate(parts: Sequence[Motion]) -> Motion:
    """Motions of one skeleton and rate, one after another, as they are."""
    return replace(
        parts[0],
        rotations=np.concatenate([part.rotations for part in parts]),
        translations=np.concatenate([part.translations for part in parts]),
        scales=np.concatenate([part.scales for part in parts]),
    )
