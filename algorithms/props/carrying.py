"""Taking a prop through a change of the body that holds it.

While it is held, it keeps its place in the hand. In between it keeps its own path, shifted so that
it lies where the hand has left it and is where the hand catches it. One that is worn goes with
the trunk.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import level_axes
from ..editing.symmetry import find_symmetry, reflection
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, ease, length, runs, unit
from ..numerics.filters import averaged
from ..numerics.procrustes import nearest_rotation
from ..numerics.seams import eased, leaps
from .holds import find_worn
from .paths import Carriers, Path, hand_bone, palms
from .smoothing import steadied

# Set by eye. Lengths are in sizes of the body.
SETTLING = 0.25  # seconds in which a prop settles into a hand
LEFT_LYING = 0.02, np.radians(5)  # a hand's change up to which a prop at rest stays where it is
MOVING = 0.15  # a second, from which a loose prop is on its way
RIGID = 0.3  # of the body's displacement, the most that one turn and shift may leave unexplained
TURNED = np.radians(10)  # from which a body counts as turned, whatever else has changed
UNMOVED = Path(np.zeros(3), rotations.IDENTITY)


@dataclass(frozen=True, eq=False)
class Change:
    """From one motion of a body to another."""

    old: Motion
    old_anatomy: Anatomy
    new: Motion
    new_anatomy: Anatomy
    positions: Array  # the old, fractional sample that each new one shows
    mirrored: bool = False
    retargeted: bool = False
    cleaned: bool = False  # the hands have lost their noise, so the grips must too
    closed: bool = False  # the new motion is a loop

    @cached_property
    def old_palms(self) -> list[Path]:
        return palms(self.old, self.old_anatomy)

    @cached_property
    def new_palms(self) -> list[Path]:
        return palms(self.new, self.new_anatomy)

    @cached_property
    def glass(self) -> Array:
        """Any upright mirror will do, as `placement` turns the image into place."""
        return reflection(level_axes(self.old_anatomy.up)[0])

    @cached_property
    def placement(self) -> Path:
        """The turn and shift of the whole body, after any mirror. `UNMOVED` if there is none."""
        old, new = _corners(self.old, self.old_anatomy), _corners(self.new, self.new_anatomy)
        if not old.size or not new.size:
            return UNMOVED
        old, new = interpolate(old, self.positions)[:, : new.shape[1]], new[:, : old.shape[1]]
        old = old[:, :, ::-1] @ self.glass if self.mirrored else old
        old, new = (each.reshape(len(each), -1, 3) for each in (old, new))
        ours, theirs = (
            (each - each.mean(axis=1, keepdims=True)).reshape(-1, 3) for each in (old, new)
        )
        moments = theirs.T @ ours
        upright = np.outer(self.new_anatomy.up, self.old_anatomy.up) * np.linalg.norm(moments)
        # Bodies of other proportions lean otherwise, but share their way up.
        turn = nearest_rotation(moments + upright * (1e3 if self.retargeted else 1e-3))
        shift = (new - old @ turn.T).mean(axis=(0, 1))
        left, moved = (length(new - each).mean() for each in (old @ turn.T + shift, old))
        quat = rotations.from_matrix(turn)
        is_turned = rotations.angle_between(quat, rotations.IDENTITY) > TURNED
        is_rigid = left < RIGID * moved and moved > 1e-3 * self.old_anatomy.size
        if is_rigid or is_turned or self.mirrored or self.retargeted:
            return Path(shift, quat)
        return UNMOVED

    def on_trunk(self, loose: Path) -> Path:
        """A path that `placement` has moved, as it goes with the new trunk, at that one's size."""
        old = interpolate(_corners(self.old, self.old_anatomy), self.positions)
        new = _corners(self.new, self.new_anatomy)
        if min(old.shape[1], new.shape[1]) < 2:
            return loose
        old = old[:, :, ::-1] @ self.glass if self.mirrored else old
        own = (self.placement @ _trunk(old)).inverse() @ loose
        scale = self.new_anatomy.size / self.old_anatomy.size if self.retargeted else 1
        return _trunk(new) @ Path(scale * own.places, own.turns)

    def grip(self, side: int, prop: Path, held: Array, flip: Array) -> Path:
        """The prop in the space of the new hand on that side. `held` is for the old one."""
        theirs = 1 - side if self.mirrored else side
        grip = self.old_palms[theirs].inverse() @ prop
        for first, stop in runs(held) if self.cleaned else ():
            calm = steadied(grip[first:stop], self.old.rate, self.old_anatomy.size)
            grip.places[first:stop], grip.turns[first:stop] = calm.places, calm.turns
        grip = grip.at(self.positions)
        if self.mirrored:
            flips = find_symmetry(self.old, self.old_anatomy).flips
            return grip.reflected(flips[hand_bone(self.old_anatomy.arms[side])].T, flip)
        if self.retargeted:  # the two rigs' hands point the same way, but with other axes
            old = self.placement @ self.old_palms[side].at(self.positions)
            turns = (self.new_palms[side].inverse() @ old).turns
            return Path(np.zeros(3), np.linalg.eigh(turns.T @ turns)[1][:, -1]) @ grip
        return grip


def _corners(motion: Motion, anatomy: Anatomy) -> Array:
    """(frames, pairs, 2, 3): the left and right hip, then shoulder."""
    bones = np.reshape([limb.upper for limb in (*anatomy.legs, *anatomy.arms)], (-1, 2))
    return forward(motion).heads[:, bones.astype(int)]


def _trunk(corners: Array) -> Path:
    """Between the hips, with axes that are the same on any rig."""
    hips, shoulders = corners[:, 0].mean(axis=1), corners[:, -1].mean(axis=1)
    across = unit(corners[:, 0, 1] - corners[:, 0, 0])
    ahead = unit(np.cross(shoulders - hips, across))
    axes = np.stack([across, ahead, np.cross(across, ahead)], axis=2)
    return Path(hips, rotations.continuous(rotations.from_matrix(axes)))


@dataclass(frozen=True, eq=False)
class Carried:
    loose: Path  # where it would be if no hand held it
    held: Array  # (frames, hands) bool
    worn: Array  # (frames,) bool
    grips: Sequence[Path]  # in each hand's space
    rate: float
    size: float

    def shares(self) -> Array:
        """(frames, hands): 1 where a hand has settled on it. The take's ends need no settling."""
        shares = np.zeros(self.held.shape)
        for side, held in enumerate(self.held.T):
            for first, stop in runs(held):
                shares[first:stop, side] = 1 - sum(self._edges(first, stop))
        return shares

    def _edges(self, first: int, stop: int) -> tuple[Array, Array]:
        """What fades after a hold's start, and what grows towards its end."""
        ticks = np.arange(stop - first)
        fading = ease(1 - ticks / min(SETTLING * self.rate, len(ticks) / 2))
        return fading * (first > 0), fading[::-1] * (stop < len(self.held))

    def in_hands(self, hands: Sequence[Path]) -> Path:
        """Between where each of the hands that hold it would have it."""
        shares = self.shares() + 1e-6 * self.held + 1e-12
        left, right = (hand @ grip for hand, grip in zip(hands, self.grips, strict=True))
        return left.towards(right, shares[:, 1] / shares.sum(axis=1))

    def path(self, hands: Sequence[Path]) -> Path:
        held = np.asarray(self.held.any(axis=1))
        if not held.any():
            return self.loose
        loose, firm = self.loose, self.in_hands(hands)
        back = rotations.inverse(loose.turns)
        offsets = Path(firm.places - loose.places, rotations.multiply(firm.turns, back))
        for first, stop in runs(~held):
            between = self._while_loose(offsets, first, stop)
            offsets.places[first:stop], offsets.turns[first:stop] = between.places, between.turns
        for first, stop in runs(held):
            # What is left between a hand and a prop at rest fades within the hold.
            edges = (first, max(first - 1, 0)), (stop - 1, min(stop, len(held) - 1))
            for (own, other), shares in zip(edges, self._edges(first, stop), strict=True):
                turn = rotations.multiply(
                    offsets.turns[other], rotations.inverse(offsets.turns[own])
                )
                turns = rotations.slerp(rotations.IDENTITY, turn, shares)
                offsets.turns[first:stop] = rotations.multiply(turns, offsets.turns[first:stop])
                offsets.places[first:stop] += np.outer(
                    shares, offsets.places[other] - offsets.places[own]
                )
        return Path(loose.places + offsets.places, rotations.multiply(offsets.turns, loose.turns))

    def _while_loose(self, offsets: Path, first: int, stop: int) -> Path:
        """From the offset at the release to that at the catch, as the prop covers its way."""
        ends = [first - 1 if first else stop, stop if stop < len(offsets) else first - 1]
        known = offsets[np.array(ends)]
        small = length(known.places) < LEFT_LYING[0] * self.size
        small &= rotations.angle_between(known.turns, rotations.IDENTITY) < LEFT_LYING[1]
        small |= self.worn[first:stop].all()
        known.places[small], known.turns[small] = 0, rotations.IDENTITY
        places = averaged(self.loose.places[first:stop], 0.3 * SETTLING * self.rate)
        steps = length(np.diff(places, axis=0, prepend=places[:1])) / self.size
        way = np.cumsum(steps * (steps * self.rate > MOVING))
        return known[:1].towards(known[1:], way / max(way[-1], MOVING))


def carry(prop: Path, box: Array | None, held: Array, change: Change) -> Carried:
    """`prop`, `box` and `held` are as for `find_holds`, with the old motion."""
    rate, loose = change.new.rate, prop.at(change.positions)
    nearest = np.rint(change.positions).astype(int).clip(0, len(held) - 1)
    worn = find_worn(prop, held, Carriers.of(change.old, change.old_anatomy))[nearest]
    flip = _own_mirror(prop, box, held, change)
    loose = change.placement @ (loose.reflected(change.glass, flip) if change.mirrored else loose)
    held = held[:, ::-1] if change.mirrored else held
    shown = held[nearest]
    if worn.any():  # between a table and a sheath, it changes over while it is held
        free = np.flatnonzero(~shown.any(axis=1))
        shares = np.interp(np.arange(len(worn)), free, worn[free])
        loose = loose.towards(change.on_trunk(loose), shares)
    if not (shown.any() and change.new_anatomy.arms):
        return Carried(loose, np.zeros_like(shown), worn, (), rate, change.new_anatomy.size)
    grips = [
        _seamless(change.grip(side, prop, held[:, side], flip), shown[:, side], change)
        for side in (0, 1)
    ]
    return Carried(loose, shown, worn, grips, rate, change.new_anatomy.size)


def _own_mirror(prop: Path, box: Array | None, held: Array, change: Change) -> Array:
    """A prop cannot be mirrored, so it is taken to be symmetric across one of its axes.

    That is the one along which its shape and the hands lie least to one side; for a camera, X.
    """
    lopsided = np.array([0.0, 1e-2, 1e-2]) * change.old_anatomy.size
    lopsided += 0 if box is None else np.abs(box.mean(axis=0))
    for palm, holds in zip(change.old_palms, held.T, strict=True):
        if holds.any():
            lopsided += np.abs((prop.inverse() @ palm).places[holds].mean(axis=0))
    return reflection(np.eye(3)[lopsided.argmin()])


def _seamless(grip: Path, held: Array, change: Change) -> Path:
    """The body is blended where time leaps and where a loop closes, and so is the grip."""
    values, seams = (
        np.hstack([grip.places, rotations.continuous(grip.turns)]),
        leaps(change.positions),
    )
    for first, stop in runs(held):
        inner = seams[(seams > first) & (seams < stop)] - first
        closed, seconds = (
            change.closed and bool(held.all()),
            np.arange(stop - first) / change.new.rate,
        )
        values[first:stop] = eased(values[first:stop], seconds, inner, SETTLING, closed)
    return replace(grip, places=values[:, :3], turns=unit(values[:, 3:]))
