"""`Wiring`: what moves each bone of a rig, and where the bones rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, length

TOUCHING = 2e-3  # of a bone's length: riggers snap joints, so this only allows for rounding


@dataclass(frozen=True)
class Copy:
    """A constraint that takes another bone's orientation, about all three axes."""

    source: int
    share: float
    is_switched: bool  # a driver or keys set the share
    in_world: bool
    with_place: bool


@dataclass(frozen=True)
class Ik:
    chain: tuple[int, ...]  # from the top
    target: int | None  # None outside the armature
    pole: int | None
    stretches: bool


@dataclass(frozen=True)
class Wires:
    """Of one bone."""

    deforms: bool = False
    turns: bool = False  # keys can turn it about every axis
    moves: bool = False  # and move it along every axis
    is_locked: bool = True  # in all of its channels
    copies: tuple[Copy, ...] = ()
    child_of: int | None = None  # the parent that a constraint gives it; OBJECT outside the rig
    is_aimed: bool = False  # at another bone
    is_bent: bool = False  # by a constraint that does more than give it a parent or a limit
    is_limited: bool = False
    is_held: bool = False  # by something outside the armature
    ik: Ik | None = None
    reads: tuple[int, ...] = ()  # every bone that its constraints name


@dataclass(frozen=True, eq=False)
class Wiring:
    skeleton: Skeleton
    bones: tuple[Wires, ...]  # OBJECT's first

    @cached_property
    def rest(self) -> Poses:
        """In the armature's space."""
        return forward(Motion.at_rest(replace(self.skeleton, placement=np.eye(4))))

    @cached_property
    def heads(self) -> Array:
        return self.rest.heads[0]

    @cached_property
    def tails(self) -> Array:
        return self.rest.tails()[0]

    @cached_property
    def lengths(self) -> Array:
        return length(self.skeleton.tips)

    @cached_property
    def in_ik(self) -> dict[int, Ik]:
        return {bone: each.ik for each in self.bones if each.ik for bone in each.ik.chain}

    def at(self, points: Array, place: Array, bone: int) -> Array:
        """Which of the points are at the place, on the scale of the bone."""
        return length(points - place) < TOUCHING * self.lengths[bone]

    def twins(self, bone: int) -> Array:
        """Which bones rest where this one does."""
        heads, tails = self.heads, self.tails
        return self.at(heads, heads[bone], bone) & self.at(tails, tails[bone], bone)

    def parent(self, bone: int) -> int:
        given = self.bones[bone].child_of
        return self.skeleton.parents[bone] if given is None else given

    def leaders(self, bone: int, turn_only: bool = False) -> Iterator[int]:
        """The bones with which it now moves as one, or only turns, from the nearest to OBJECT."""
        for step in range(len(self.bones)):  # a rig may have a cycle
            if bone == OBJECT:
                return
            whole = [
                each.source
                for each in self.bones[bone].copies
                if step and each.share == 1 and each.in_world and (each.with_place or turn_only)
            ]
            bone = whole[-1] if whole else self.parent(bone)
            yield bone

    def upstream(self, *bones: int) -> dict[int, int]:
        """All bones on which these depend, nearest first, with the number of steps to each."""
        steps, queue = dict.fromkeys(bones, 0), list(bones)
        for bone in queue:
            ik = self.in_ik.get(bone)
            solved = self.bones[ik.chain[-1]].reads if ik else ()
            for other in (*self.bones[bone].reads, *solved, self.skeleton.parents[bone]):
                if other > OBJECT and other not in steps:
                    steps[other] = steps[bone] + 1
                    queue.append(other)
        return steps
