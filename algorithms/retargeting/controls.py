"""Posing the controls of a production rig so that its body plays a motion.

Everything is in the armature's space, and nothing is scaled.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, dot, ease, length, unit

CLEARLY_BENT = 0.25  # the sine of a bend that shows the plane of a limb

Move = tuple[Array, Array]  # from the rest pose: a turn (frames, 4), then a shift (frames, 3)


@dataclass(frozen=True)
class Follower:
    """How a bone of the mechanism moves."""

    parent: int
    copies: int | None = None  # the bone whose orientation it takes a share of
    share: float = 1.0
    tracks: int | None = None  # the bone at which it points its Y axis


@dataclass(frozen=True)
class IkLimb:
    swivel: int  # the controls that set the limb's plane, without and with a pole
    pole: int
    upper: int  # bones of the body
    lower: int
    end: int


def simplified(
    whole: Skeleton, bones: Mapping[str, int], parents: Mapping[str, str | None]
) -> Skeleton:
    """Some bones of a skeleton where they rest, under other names and parents."""
    names: list[str] = []
    pending = [name for name in bones if parents[name] is None]
    while pending:
        names.append(pending.pop(0))
        pending += [name for name in bones if parents[name] == names[-1]]
    rest = Motion.at_rest(replace(whole, placement=np.eye(4)))
    chosen = [*(bones[name] for name in names), OBJECT]
    above = [names.index(parent) if (parent := parents[name]) else -1 for name in names]
    turns, heads = world_rotations(rest)[0, chosen], forward(rest).heads[0, chosen]
    inward = rotations.inverse(turns[above])
    skeleton = Skeleton.from_bones(
        names,
        above,
        rotations.rotate(inward, heads[:-1] - heads[above]),
        whole.tips[chosen[:-1]],
        rotations.multiply(inward, turns[:-1]),
    )
    return replace(skeleton, placement=whole.placement)


@dataclass(frozen=True, eq=False)
class Controls:
    rest: Poses  # of the whole rig
    followers: tuple[Follower, ...]  # for each of its bones
    keyed: Mapping[int, int]  # the bone of the body with which a control moves
    carried: Mapping[int, int]  # the same for bones that the mechanism moves
    limbs: tuple[IkLimb, ...]

    def channels(self, motion: Motion) -> Iterator[tuple[int, Array, Array]]:
        """Each control, with its rotations and translations for this motion of the body."""
        motion = replace(motion, skeleton=replace(motion.skeleton, placement=np.eye(4)))
        motion = motion.map(np.array)
        still = Motion.at_rest(motion.skeleton)
        for values, resting in zip(motion.arrays(), still.arrays(), strict=True):
            values[:, OBJECT] = resting[:, OBJECT]
        heads, rest_heads = forward(motion).heads, forward(still).heads[0]
        turns = rotations.multiply(
            world_rotations(motion), rotations.inverse(world_rotations(still))
        )
        shifts = heads - rotations.rotate(turns, rest_heads)
        moves = {
            b: (turns[:, own], shifts[:, own]) for b, own in {**self.carried, **self.keyed}.items()
        }
        moves[OBJECT] = turns[:, OBJECT], shifts[:, OBJECT]
        for limb in self.limbs:
            joints = [limb.upper, limb.lower, limb.end]
            turn = _into_plane(rest_heads[joints], heads[:, joints], turns[:, limb.upper])
            shift = heads[:, limb.upper] - rotations.rotate(turn, rest_heads[limb.upper])
            moves[limb.swivel] = moves[limb.pole] = turn, shift
        for control in (*self.keyed, *(b for limb in self.limbs for b in (limb.swivel, limb.pole))):
            above = self._move(self.followers[control].parent, moves)
            resting = self._resting(control)
            inward = rotations.inverse(rotations.multiply(above[0], resting))
            away = self._head(control, moves[control]) - self._head(control, above)
            turn = rotations.multiply(inward, rotations.multiply(moves[control][0], resting))
            yield control, turn, rotations.rotate(inward, away)

    def _resting(self, bone: int) -> Array:
        return rotations.from_matrix(self.rest.axes[0, bone])

    def _head(self, bone: int, move: Move) -> Array:
        return rotations.rotate(move[0], self.rest.heads[0, bone]) + move[1]

    def _move(self, bone: int, moves: dict[int, Move]) -> Move:
        if bone in moves:
            return moves[bone]
        follower = self.followers[bone]
        moves[bone] = self._move(follower.parent, moves)
        turn, head, resting = moves[bone][0], self._head(bone, moves[bone]), self._resting(bone)
        if (other := follower.copies) is not None:
            theirs = rotations.multiply(self._move(other, moves)[0], self._resting(other))
            theirs = rotations.multiply(theirs, rotations.inverse(resting))
            turn = rotations.slerp(turn, theirs, follower.share)
        if (other := follower.tracks) is not None:
            along = rotations.rotate(turn, self.rest.axes[0, bone, :, 1])
            swing = rotations.between(along, self._head(other, self._move(other, moves)) - head)
            turn = rotations.multiply(swing, turn)
        moves[bone] = turn, head - rotations.rotate(turn, self.rest.heads[0, bone])
        return moves[bone]


def _into_plane(rest: Array, joints: Array, upper: Array) -> Array:
    """The turn that lays the limb's resting triangle (3, 3) onto its posed ones (frames, 3, 3)."""
    rest_bones, bones = unit(np.diff(rest, axis=0)), unit(np.diff(joints, axis=1))
    along, rest_along = unit(joints[:, 2] - joints[:, 0]), unit(rest[2] - rest[0])
    turn = rotations.multiply(rotations.between(rotations.rotate(upper, rest_along), along), upper)
    hinge = rotations.rotate(turn, unit(np.cross(*rest_bones)))
    bend = np.cross(bones[:, 0], bones[:, 1])
    # Near straight the plane may be anything, and following it would spin the limb.
    normal = hinge + ease(length(bend) / CLEARLY_BENT)[:, None] * (unit(bend) - hinge)
    angles = np.arctan2(dot(np.cross(hinge, normal), along), dot(hinge, normal))
    return rotations.multiply(rotations.about(along, angles), turn)
