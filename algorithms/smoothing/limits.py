"""Bringing fingers, wrists, the neck and the spine back into their ranges."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ranges import Kind, Range, find_ranges, from_angles, to_angles
from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, runs
from .repairs import Repair

JUMP = np.radians(20)  # in one step, from which a joint may have been thrown
ABRUPT = 4.0  # times the steps on both sides of it, that such a jump is
HALF_TURN = np.radians(135)  # from which a wrist has flipped, even if it lands within its range


@dataclass(frozen=True)
class Breach:
    """A stretch in which a joint was beyond what is possible."""

    joint: Range
    first: int
    stop: int
    is_flip: bool
    angles: Array  # (3,), at its worst
    excess: Array  # (3,), of those over the healthy range

    def repair(self, motion: Motion) -> Repair:
        name, kind = (
            motion.skeleton.names[self.joint.bones[-1]],
            "flip" if self.is_flip else "limit",
        )
        return Repair(name, self.first / motion.rate, self.stop / motion.rate, kind)


def limit_joints(
    motion: Motion, anatomy: Anatomy, allowed: Array, strains: bool
) -> tuple[Motion, list[Breach]]:
    """Changes only where `allowed` (frames, bones), and only stretches that go beyond the possible.

    Flipped wrists and broken fingers are a tracker's faults. `strains` adds wrists, necks and
    spines that turn too far, as a stylised character's may on purpose.
    """
    breaches: list[Breach] = []
    quats = motion.rotations
    for joint in find_ranges(motion, anatomy):
        free = np.asarray(allowed[:, joint.bones].all(axis=1))
        is_hand = joint.kind.is_finger or joint.kind is Kind.WRIST
        if not (free.any() and (is_hand or strains)):
            continue
        turns = before = joint.turns(motion)
        found: list[tuple[int, int, bool]] = []
        if is_hand:
            turns, thrown = _thrown_back(joint, turns, free)
            found += [(first, stop, joint.kind is Kind.WRIST) for first, stop in thrown]
        if strains or joint.kind.is_finger:
            turns, strained = _within_range(joint, turns, free)
            found += [(first, stop, False) for first, stop in strained]
        if found:
            quats = np.array(quats, float) if quats is motion.rotations else quats
            posed = joint.posed(motion, turns)
            for first, stop, _ in found:
                quats[first:stop, joint.bones] = posed[first:stop]
            breaches += _described(joint, before, found)
    return replace(motion, rotations=quats), breaches


def _described(
    joint: Range, turns: Array, found: Iterable[tuple[int, int, bool]]
) -> Iterable[Breach]:
    angles = to_angles(turns)
    excess = joint.excess(angles, utmost=False)
    for first, stop, is_flip in found:
        worst = first + np.abs(excess[first:stop]).max(axis=1).argmax()
        yield Breach(joint, first, stop, is_flip, angles[worst], excess[worst])


def _thrown_back(joint: Range, turns: Array, free: Array) -> tuple[Array, list[tuple[int, int]]]:
    """Undoes a jump out of the range, and so keeps the motion until the joint jumps back."""
    steps = np.pad(rotations.angle_between(turns[:-1], turns[1:]), 1)
    least = JUMP if joint.kind.is_finger else HALF_TURN / 1.5
    jumps = 1 + np.flatnonzero(
        steps[1:-1] > np.maximum(ABRUPT * np.maximum(steps[:-2], steps[2:]), least)
    )
    if not len(jumps):
        return turns, []
    angles, pieces = to_angles(turns), list(pairwise([0, *jumps.tolist(), len(turns)]))
    beyond = np.asarray(joint.excess(angles, utmost=True).any(axis=1))
    strain = rotations.angle_between(turns, rotations.IDENTITY)
    wrong = []
    for first, stop in pieces:
        edges = [
            (at, out) for at, out in ((first, first - 1), (stop - 1, stop)) if 0 <= out < len(turns)
        ]
        flipped = all(
            steps[max(at, out)] > HALF_TURN and strain[at] > strain[out] for at, out in edges
        )
        is_thrown = all(beyond[at] and not beyond[out] for at, out in edges)
        is_thrown &= beyond[first:stop].mean() > 0.5
        is_wrong = is_thrown or (flipped and joint.kind is Kind.WRIST)
        wrong.append(is_wrong and free[first:stop].all())
    thrown, result = (
        [piece for piece, is_wrong in zip(pieces, wrong, strict=True) if is_wrong],
        turns.copy(),
    )
    for first, stop in thrown:
        result[first:stop] = _rejoined(turns, first, stop)
    return result, thrown


def _rejoined(turns: Array, first: int, stop: int) -> Array:
    """The stretch, turned so that it goes on from the samples on both sides.

    A tracker errs in the bone's axes or in its parent's: where the two ends agree best.
    """
    ends = [(first, first - 1, first - 2), (stop - 1, stop, stop + 1)]
    inner, outer, further = np.array([end for end in ends if 0 <= end[1] < len(turns)]).T
    wanted = rotations.slerp(turns[further.clip(0, len(turns) - 1)], turns[outer], 1.5)
    back = rotations.inverse(turns[inner])
    own, parents = rotations.multiply(back, wanted), rotations.multiply(wanted, back)
    in_own = (
        rotations.angle_between(own[0], own[-1])
        <= rotations.angle_between(parents[0], parents[-1]) + 1e-6
    )
    change = own if in_own else parents
    change = rotations.slerp(change[:1], change[-1:], np.linspace(0, 1, stop - first))
    return rotations.multiply(*(turns[first:stop], change)[:: 1 if in_own else -1])


def _within_range(joint: Range, turns: Array, free: Array) -> tuple[Array, list[tuple[int, int]]]:
    """A stretch that gets beyond the possible stops at the healthy range, so it has no edges."""
    angles = to_angles(turns)
    impossible = joint.excess(angles, utmost=True) != 0
    if not (impossible.any(axis=1) & free).any():
        return turns, []
    excess, changed = joint.excess(angles, utmost=False), np.zeros(len(turns), bool)
    result = angles.copy()
    for axis in range(3):
        for first, stop in runs((excess[:, axis] != 0) & free).tolist():
            if impossible[first:stop, axis].any():
                kept = (angles - excess)[first:stop, axis]
                if np.abs(np.diff(angles[first:stop, axis])).max(initial=0) > np.pi:  # spun round
                    kept = np.linspace(kept[0], kept[-1], stop - first)
                result[first:stop, axis], changed[first:stop] = kept, True
    return np.where(changed[:, None], from_angles(result), turns), runs(changed).tolist()
