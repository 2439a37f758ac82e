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

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.joints import Joints, find_joints
from ..feet.contacts import Contacts
from ..feet.foot_constraints import (
    PLANTED,
    SWINGING,
    Feet,
    balance,
    grounded,
    replanted,
    slip,
    stances,
)
from ..ik.goals import FIRM, Goal, Position
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..motion.points import Point
from ..numerics.arrays import Array, ease, length
from ..numerics.progress import Progress, silent, stage
from .displacement import Fade, Influence, by_steps, displaced, poses_at, spread
from .key_poses import reaching

ROUNDS = 4  # at most; keys disturb each other, and the hips sink to keep the feet
EXACT = 3e-4  # sizes of miss, under which no further round is needed
FOOT_ACCELERATION = 20.0  # sizes a second squared that may be added to spare a foot's other steps
SLIP = 0.008  # sizes that a planted foot may be dragged before the targets are given up in part
SHARES = (1.0, 0.75, 0.5, 0.25, 0.0)  # of the way to them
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
    cuts = np.array([start for start, _ in ground_plane.pieces(motion, anatomy)] + [len(motion)])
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
    dragged = 0.0
    if poses := _in_order([key for key in keys if isinstance(key, PoseKey)]):
        part, dragged = warper.to_poses(part, poses)
    if targets:
        part, slipped = warper.as_far_as_feet_allow(part, targets, progress)
        dragged = max(dragged, slipped)
    misses = warper.misses(part, targets).tolist() if targets else []
    whole = concatenate([motion.cut(0, first), part, motion.cut(stop)])
    return Warped(whole, tuple(misses), dragged)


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

    def places(self, motion: Motion, keys: Sequence[Key]) -> Array:
        heads = forward(poses_at(motion, self.samples(keys))).heads
        return heads[np.arange(len(keys)), [key.bone for key in keys]]

    def misses(self, motion: Motion, keys: Sequence[Key]) -> Array:
        return length(self.places(motion, keys) - [key.target for key in keys])

    def to_poses(self, motion: Motion, keys: Sequence[PoseKey]) -> tuple[Motion, float]:
        old, new = poses_at(motion, self.samples(keys)), concatenate([key.pose for key in keys])
        posed = rotations.angle_between(old.rotations, new.rotations) > POSED
        posed |= ~np.isclose(old.translations, new.translations, POSED, 1e-6).all(axis=-1)
        moved = np.zeros((len(keys), len(self.anatomy.legs)), bool)
        for side, leg in enumerate(self.anatomy.legs):
            bones = [bone for bone in old.skeleton.chain(leg.end or leg.lower) if bone >= leg.upper]
            moved[:, side] = posed[:, bones].any(axis=1)
        result, slips = self._applied(motion, old, new, self.influences(keys), moved)
        return result, float(slips.max())

    def as_far_as_feet_allow(
        self, motion: Motion, keys: Sequence[Key], progress: Progress
    ) -> tuple[Motion, float]:
        """Only the keys near which a foot is dragged are given up, share by share."""
        places, tries = self.places(motion, keys), np.zeros(len(keys), int)
        away = np.abs(np.arange(len(motion))[:, None] - self.samples(keys)) / motion.rate
        reached = away < [key.falloff for key in keys]
        for attempt in range(len(SHARES)):
            aims = [
                replace(key, target=place + SHARES[tried] * (key.target - place))
                for key, place, tried in zip(keys, places, tries, strict=True)
            ]
            told = stage(progress, 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1))
            result, slips = self.to_all_targets(motion, aims, told)
            dragging = np.asarray(reached[slips > SLIP * self.anatomy.size].any(axis=0))
            if not dragging.any():
                break
            tries += dragging
            keys = [
                replace(key, target=place) if drags and not attempt else key
                for key, place, drags in zip(keys, self.places(result, keys), dragging, strict=True)
            ]
        return result, float(slips.max())

    def to_all_targets(
        self, motion: Motion, keys: Sequence[Key], progress: Progress
    ) -> tuple[Motion, Array]:
        bones = sorted({key.bone for key in keys})
        tracks = [_in_order([key for key in keys if key.bone == bone]) for bone in bones]
        result, slips = motion, np.zeros(len(motion))
        for done in range(ROUNDS):
            for number, track in enumerate(tracks):
                progress((done + number / len(tracks)) / ROUNDS)
                if self.misses(result, track).max() > EXACT * self.anatomy.size:
                    others = tracks[:number] + (tracks[number + 1 :] if done else [])
                    result, slipped = self.to_targets(motion, result, track, others)
                    slips = np.maximum(slips, slipped)
        return result, slips

    def to_targets(
        self, source: Motion, motion: Motion, keys: Sequence[Key], others: Sequence[Sequence[Key]]
    ) -> tuple[Motion, Array]:
        """`keys` are those of one bone. The bones of `others` stay put near their own keys."""
        bone, samples = keys[0].bone, self.samples(keys)
        old, nearest = poses_at(motion, samples), np.rint(samples).astype(int)
        holds: list[Goal] = []
        if self.planted.any() and bone not in old.skeleton.chain(self.anatomy.hips):
            holds.append(balance(poses_at(source, samples), self.anatomy))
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
    ) -> tuple[Motion, Array]:
        """Spreads the change, and puts the feet back but for those that a key has `moved`."""
        anatomy, count = self.anatomy, len(motion)
        result = displaced(motion, old, new, influences)
        changes = Feet.of(old, anatomy).changes_to(Feet.of(new, anatomy)) * moved[..., None]
        offsets = np.zeros((count, len(anatomy.legs), 6))
        for side in np.flatnonzero(moved.any(axis=0)):
            ramps = np.sqrt(6 * length(changes[:, side, :3]) / anatomy.size / FOOT_ACCELERATION)
            steps = [
                by_steps(each, self.planted[:, side], max(ramp * motion.rate, 1))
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
