"""Mirroring what a layer adds to a rig's controls. Everything is in the armature's space."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit
from .mechanism import Mechanism
from .posing import Posing
from .wiring import Wires

SYMMETRIC = 5e-3  # of the rig's extent: how far from a control's image its twin may rest


@dataclass(frozen=True, eq=False)
class Sides:
    mechanism: Mechanism
    left: int  # two bones of the body that are each other's image
    right: int
    flipped: Callable[[str], str]  # the name for the other side

    @cached_property
    def _plane(self) -> tuple[Array, Array]:
        """Its reflection (3, 3), and a point on it."""
        shown_by, heads = self.mechanism.shown_by, self.mechanism.wiring.heads
        left, right = heads[shown_by[self.left]], heads[shown_by[self.right]]
        normal = unit(left - right)
        return np.eye(3) - 2 * np.outer(normal, normal), (left + right) / 2

    def twin(self, control: int) -> int | None:
        """None if there is none, or if a switch has the two sides work in different ways."""
        wiring, twin = self.mechanism.wiring, self._image(control)
        readers = (b for b in range(len(wiring.bones)) if self._copies(b, control))
        pairs = ((wiring.bones[b], wiring.bones[self._image(b) or b]) for b in readers)
        return twin if all(_shares(a) == _shares(b) for a, b in pairs) else None

    def _copies(self, bone: int, control: int) -> bool:
        wiring = self.mechanism.wiring
        switched = [each.source for each in wiring.bones[bone].copies if each.is_switched]
        return bool(switched) and control in wiring.upstream(bone)

    def _image(self, bone: int) -> int | None:
        wiring, (glass, origin) = self.mechanism.wiring, self._plane
        heads, names = wiring.heads, wiring.skeleton.names
        apart = length(heads - origin - (heads[bone] - origin) @ glass)
        near = np.flatnonzero(apart < SYMMETRIC * self.mechanism.extent)
        alike = [int(b) for b in near if _kind(wiring.bones[b]) == _kind(wiring.bones[bone])]
        named = [b for b in alike if names[b] == self.flipped(names[bone])]
        return next(iter(named or alike)) if len(named or alike) == 1 else None

    def flip(self, control: int, twin: int) -> Array:
        """The reflection (3, 3) from one's resting axes to the other's."""
        axes = self.mechanism.wiring.rest.axes[0]
        return axes[twin].T @ self._plane[0] @ axes[control]

    def shift_flips(self, control: int, twin: int, before: Motion, after: Motion) -> Array:
        """(frames, 3, 3) for a location, between a motion of the body and its mirror image.

        An IK control's space stays with the root, which the mirror may have left where it was.
        """
        mechanism, bones = self.mechanism, range(1, len(before.skeleton))
        if control not in mechanism.serves or twin not in mechanism.serves:
            return np.tile(self.flip(control, twin), (len(before), 1, 1))
        old, new = (Posing(mechanism, motion, bones) for motion in (before, after))
        left, right = old.meant[self.left].turns, new.meant[self.right].turns
        flip = self.flip(mechanism.shown_by[self.left], mechanism.shown_by[self.right])
        glass = rotations.to_matrix(right) @ flip @ rotations.to_matrix(left).swapaxes(1, 2)
        ours, theirs = new.spaces()[twin].turns, old.spaces()[control].turns
        return rotations.to_matrix(ours).swapaxes(1, 2) @ glass @ rotations.to_matrix(theirs)


def _kind(wires: Wires) -> tuple[object, ...]:
    return wires.deforms, wires.turns, wires.moves, wires.is_locked, len(wires.reads)


def _shares(wires: Wires) -> list[float]:
    return [each.share for each in wires.copies]
