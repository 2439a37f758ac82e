"""Motion warping, after Witkin and Popovic (1995): f'(t) = f(t) + d(t).

keys = [Key(time=1.2, falloff=0.5, bone=head, target=place)]
motion = warp(motion, anatomy, keys, contacts).motion
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..motion import ground, rotations
from ..motion.anatomy import Anatomy
from ..motion.arrays import Array, ease, length, runs
from ..motion.contacts import Contacts
from ..motion.goals import FIRM, Goal, Point, Position
from ..motion.joints import Joints, find_joints
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..motion.progress import Progress, silent
from .displacement import Fade, Influence, displaced, poses_at, spread
from .feet import Feet, grounded, replanted, slip, stances
from .key_poses import PLANTED, SWINGING, reaching

ROUNDS = 4  # at most; keys disturb each other, and the hips sink to keep the feet
EXACT = 3e-4  # sizes of miss, under which no further round is needed
FOOT_ACCELERATION = 20.0  # sizes a second squared that may be added to spare a foot's other steps
POSED = 1e-4  # radians from which a bone counts as posed


@dataclass(frozen=True, eq=False)
class Key:
    """A bone's head is at a place in the world."""

    time: float  # seconds from the first sample, within the motion
    falloff: float  # seconds on each side, outside which nothing changes
    bone: int
    target: Array


@dataclass(frozen=True, eq=False)
class PoseKey:
    time: float
    falloff: float
    pose: Motion  # of one sample


@dataclass(frozen=True, eq=False)
class Warped:
    motion: Motion
    misses: tuple[float, ...]  # how far each `Key`'s bone stays from its target
    slip: float  # the furthest that a planted foot was dragged


_AnyKey = TypeVar("_AnyKey", Key, PoseKey)


def warp(
    motion: Motion,
    anatomy: Anatomy,
    keys: Sequence[Key | PoseKey],
    contacts: Contacts | None = None,
    progress: Progress = silent,
) -> Warped:
    """Of two keys for one bone at one time, the later in `keys` counts."""
    if not keys:
        return Warped(motion, (), 0.0)
    rate = motion.rate
    first = max(int(min(key.time - key.falloff for key in keys) * rate) - 1, 0)
    stop = int(max(key.time + key.falloff for key in keys) * rate) + 3
    planted = stances(motion, anatomy, contacts)
    cuts = np.array([start for start, _ in ground.pieces(motion, anatomy)] + [len(motion)])
    part = motion.cut(first, stop)
    warper = _Warper(
        motion,
        anatomy,
        first,
        planted[first:stop],
        grounded(planted, rate)[first:stop],
        np.clip(cuts - first, 0, len(part)),
    )
    targets = [key for key in keys if isinstance(key, Key)]
    tracks = [
        _in_order([key for key in targets if key.bone == bone])
        for bone in sorted({key.bone for key in targets})
    ]
    dragged = 0.0
    if poses := _in_order([key for key in keys if isinstance(key, PoseKey)]):
        part, dragged = warper.to_poses(part, poses)
    for done in range(ROUNDS):
        for number, track in enumerate(tracks):
            progress((done + number / len(tracks)) / ROUNDS)
            if warper.misses(part, track).max() > EXACT * anatomy.size:
                others = tracks[:number] + (tracks[number + 1 :] if done else [])
                part, slipped = warper.to_targets(part, track, others)
                dragged = max(dragged, slipped)
    whole = concatenate([motion.cut(0, first), part, motion.cut(stop)])
    return Warped(whole, tuple(warper.misses(part, targets).tolist()), dragged)


def _in_order(keys: list[_AnyKey]) -> list[_AnyKey]:
    return [key for _, key in sorted({key.time: key for key in keys}.items())]


@dataclass(frozen=True, eq=False)
class _Warper:
    """Works on the part of the `whole` motion that starts at its sample `first`."""

    whole: Motion
    anatomy: Anatomy
    first: int
    planted: Array
    grounded: Array
    cuts: Array

    @cached_property
    def joints(self) -> Joints:
        return find_joints(self.whole, self.anatomy)

    def samples(self, keys: Sequence[Key | PoseKey]) -> Array:
        samples = np.array([key.time for key in keys]) * self.whole.rate - self.first
        return np.clip(samples.round(4), 0, len(self.planted) - 1)

    def influences(self, keys: Sequence[Key | PoseKey]) -> list[Influence]:
        found = []
        for key, at in zip(keys, self.samples(keys), strict=True):
            fade = Fade(0, max(key.falloff * self.whole.rate, 1))
            piece = np.searchsorted(self.cuts, at, side="right")
            found.append(Influence(at, fade, fade, (self.cuts[piece - 1], self.cuts[piece])))
        return found

    def misses(self, motion: Motion, keys: Sequence[Key]) -> Array:
        heads = forward(poses_at(motion, self.samples(keys))).heads
        return np.array([length(heads[row, key.bone] - key.target) for row, key in enumerate(keys)])

    def to_poses(self, motion: Motion, keys: Sequence[PoseKey]) -> tuple[Motion, float]:
        old, new = poses_at(motion, self.samples(keys)), concatenate([key.pose for key in keys])
        posed = rotations.angle_between(old.rotations, new.rotations) > POSED
        posed |= ~np.isclose(old.translations, new.translations, POSED, 1e-6).all(axis=-1)
        moved = np.zeros((len(keys), len(self.anatomy.legs)), bool)
        for side, leg in enumerate(self.anatomy.legs):
            bones = [bone for bone in old.skeleton.chain(leg.end or leg.lower) if bone >= leg.upper]
            moved[:, side] = posed[:, bones].any(axis=1)
        return self._applied(motion, old, new, self.influences(keys), moved)

    def to_targets(
        self, motion: Motion, keys: Sequence[Key], others: Sequence[Sequence[Key]]
    ) -> tuple[Motion, float]:
        """`keys` are those of one bone. The bones of `others` stay put near their own keys."""
        bone, samples = keys[0].bone, self.samples(keys)
        old, nearest = poses_at(motion, samples), np.rint(samples).astype(int)
        holds: list[Goal] = []
        for track in others:
            near = spread(np.ones(len(track)), self.influences(track), len(motion))[nearest]
            point = Point.on(track[0].bone)
            holds.append(Position(point, point.path(forward(old)), FIRM * near**2))
        planted, chain = self.planted[nearest], old.skeleton.chain(bone)
        moved = np.zeros_like(planted)
        for side, leg in enumerate(self.anatomy.legs):
            moved[:, side] = (leg.end in chain) | ((leg.lower in chain) & ~planted[:, side])
        footing = np.where(planted, PLANTED, SWINGING * self.grounded[nearest, None]) * ~moved
        targets = np.array([key.target for key in keys])
        new = reaching(old, self.anatomy, self.joints, bone, targets, holds, footing)
        return self._applied(motion, old, new, self.influences(keys), moved)

    def _applied(
        self, motion: Motion, old: Motion, new: Motion, influences: list[Influence], moved: Array
    ) -> tuple[Motion, float]:
        """Spreads the change, and puts the feet back but for those that a key has `moved`."""
        anatomy, count = self.anatomy, len(motion)
        result = displaced(motion, old, new, influences)
        changes = Feet.of(old, anatomy).changes_to(Feet.of(new, anatomy)) * moved[..., None]
        offsets = np.zeros((count, len(anatomy.legs), 6))
        for side in np.flatnonzero(moved.any(axis=0)):
            ramps = np.sqrt(6 * length(changes[:, side, :3]) / anatomy.size / FOOT_ACCELERATION)
            steps = [
                _by_steps(each, self.planted[:, side], max(ramp * motion.rate, 1))
                for each, ramp in zip(influences, ramps, strict=True)
            ]
            offsets[:, side] = spread(changes[:, side], steps, count)
        feet = Feet.of(motion, anatomy).changed(offsets)
        reached = spread(np.ones(len(influences)), influences, count)
        held = np.broadcast_to(self.grounded[:, None], self.planted.shape) | moved.any(axis=0)
        result = replanted(result, anatomy, feet, self.planted, held, ease(4 * reached))
        inside = reached[:, None, None] > 0
        result = Motion(
            motion.skeleton,
            motion.rate,
            motion.start,
            *(
                np.where(inside, a, b)
                for a, b in zip(result.arrays(), motion.arrays(), strict=True)
            ),
        )
        return result, slip(feet, Feet.of(result, anatomy), self.planted)


def _by_steps(influence: Influence, planted: Array, shortest: float) -> Influence:
    """For a foot that is moved: the step that it is on moves whole, and its other steps stay.

    That holds as far as the falloff leaves room for ramps of the `shortest` number of samples.
    """

    def fade(own: Fade, edges: Array) -> Fade:
        hold = 0.0
        for lands, lifts in edges[edges[:, 1] > 0]:
            if lands - hold >= shortest:
                return Fade(hold, min(lands, own.ramp) - hold)
            if lifts + shortest > own.ramp:
                break
            hold = lifts
        return Fade(hold, own.ramp - hold)

    edges = runs(planted) - (0, 1) - influence.at
    before, after = fade(influence.before, -edges[::-1, ::-1]), fade(influence.after, edges)
    return replace(influence, before=before, after=after)
