"""Cutting a planned clip out of its take, at the game's frame rate."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..blending.features import bone_weights, describe
from ..blending.gait import count_strides
from ..blending.loops import Loop, make_loop
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..editing.retime import positions_at_speed, retime
from ..feet.contacts import Contacts
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import averaged
from .choosing import Plan

# Chosen on contact sheets of CMU takes 86_01 to 86_03 and subjects 16 and 143.
CALM_SECONDS = 0.12  # the blur on how far a body is from being ready, and on its speed
UNDER_WAY = 0.4  # of the way from ready to its farthest, beyond which an action is going on
SETTLING = 0.5  # seconds that it may take from there to be ready again
STRONG = 0.75  # of the largest repetition, which a chosen one must reach
SHORTEST = 0.3  # seconds
UNNOTICED = 1.5  # seconds; an idle that repeats sooner looks like a twitch


@dataclass(frozen=True, eq=False)
class Cut:
    motion: Motion
    span: tuple[float, float]  # seconds of the take
    loop: Loop | None
    is_excerpt: bool = False

    @property
    def cost(self) -> float:
        return self.loop.stretch.cost if self.loop else 0.0


def cut_clip(
    motion: Motion, anatomy: Anatomy, contacts: Contacts, plan: Plan, rate: float, cycles: int
) -> Cut:
    """A gait has so many `cycles`, and any other loop as many as close best."""
    cuts = []
    for start, end in plan.spans:
        first, stop = _continuous(motion, anatomy, start, end)
        if stop - first <= SHORTEST * motion.rate + 1:
            continue
        part, start = motion.cut(first, stop), first / motion.rate
        steps = contacts.cut(start, start + part.duration)
        if plan.loops:
            loop = _looped(part, anatomy, steps, cycles)
            cuts.append(Cut(loop.motion, (start + loop.first, start + loop.last), loop))
        else:
            if plan.is_excerpt:
                begins, ends = _one_repetition(
                    _from_ready(part, anatomy, steps, plan.by_arms), part.rate
                )
                part, start = part.cut(begins, ends), start + begins / motion.rate
            cuts.append(Cut(part, (start, start + part.duration), None, plan.is_excerpt))
    if not cuts:
        raise UserError(f'"{plan.name}" lasts under {SHORTEST} s, which is too short for a clip')
    best = min(cuts, key=lambda cut: cut.cost)
    positions = positions_at_speed(best.motion, 1.0, rate, whole=plan.loops)
    return replace(best, motion=replace(retime(best.motion, anatomy, positions, rate), start=0.0))


def _looped(motion: Motion, anatomy: Anatomy, contacts: Contacts, cycles: int) -> Loop:
    looping = partial(make_loop, motion, anatomy, contacts, to_origin=True)
    loop, shortest = looping(), min(UNNOTICED, motion.duration / 2)
    if strides := count_strides(forward(loop.motion), anatomy):
        return loop if cycles in (0, strides) else looping(cycles=cycles)
    return loop if loop.motion.duration >= shortest else looping(shortest=shortest)


def _continuous(motion: Motion, anatomy: Anatomy, start: float, end: float) -> tuple[int, int]:
    """The longest range of samples in between that has no break, such as a T-pose in front."""
    first, stop = round(start * motion.rate), min(round(end * motion.rate) + 1, len(motion))
    if stop - first < 3:
        return first, stop
    begins, ends = max(ground_plane.pieces(motion.cut(first, stop), anatomy), key=np.ptp)
    return first + begins, first + ends


def _one_repetition(away: Array, rate: float) -> tuple[int, int]:
    """A strong one that leaves the ready stance and comes back to it, as a range of samples."""
    reach, found = round(SETTLING * rate), []
    busy = runs(away > away.min() + UNDER_WAY * np.ptp(away)).tolist()
    for index, (first, stop) in enumerate(busy):
        before = max(first - reach, busy[index - 1][1] if index else 0)
        after = min(stop + reach, busy[index + 1][0] if index + 1 < len(busy) else len(away))
        begins = before + int(away[before : first + 1].argmin())
        ends = stop - 1 + int(away[stop - 1 : after].argmin())
        peak = away[first:stop].max()
        is_whole = first > 0 and stop < len(away)
        if is_whole and peak > STRONG * away.max() and ends - begins > SHORTEST * rate:
            found.append((max(away[begins], away[ends]) / peak, begins, ends + 1))
    return min(found, default=(0, 0, len(away)))[1:]


def _from_ready(motion: Motion, anatomy: Anatomy, contacts: Contacts, by_arms: bool) -> Array:
    """(frames,), in sizes. Ready is the usual pose while calm, and high on both feet."""
    poses, deviation = forward(motion), CALM_SECONDS * motion.rate
    features = describe(poses, anatomy, motion.rate, bone_weights(poses, anatomy))
    height = poses.heads[:, anatomy.hips] @ anatomy.up / anatomy.size
    rows = np.column_stack([features.flat(ground_plane.headings(poses, anatomy)), height])
    speeds = averaged(length(np.gradient(rows, axis=0)), deviation)
    standing = contacts.stances(motion).all(axis=1)
    ready = np.flatnonzero(standing) if standing.any() else np.arange(len(rows))
    ready = ready[height[ready] >= np.median(height[ready])]
    ready = ready[speeds[ready] <= np.median(speeds[ready])]
    if by_arms and anatomy.arms:  # a boxer's duck is farther from the guard than any punch
        joints = np.stack([arm.points(poses) for arm in anatomy.arms], axis=1) / anatomy.size
        rows = length(joints[:, :, 2] - joints[:, :, 0])
    return averaged(length(rows - np.median(rows[ready], axis=0)), deviation)
