"""Goals and limits as least squares in the change of each pose.

A change is (frames, width): a rotation vector for each bone that turns, applied in its rest
space, and last the shift of the hips, in sizes, if they move.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.ground_plane import only_bones
from ..body.joints import NEARLY_STRAIGHT, Joints
from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, unit
from .goals import FIRM, Clearance, Goal, Orientation, Position

NEAR_LIMIT = 0.5  # radians, which one step may cover
OVERSTEP = 0.01  # radians by which the hardest pull of any goal takes a joint past its limit


@dataclass(frozen=True, eq=False)
class Problem:
    motion: Motion
    goals: Sequence[Goal]
    joints: Joints
    bones: list[int]  # those on which a goal depends
    turning: list[int]
    shifts: bool

    @classmethod
    def of(cls, motion: Motion, goals: Sequence[Goal], joints: Joints) -> Problem:
        goals = [goal for goal in goals if np.any(goal.weights)]
        ends = {
            b for g in goals for b in ([g.bone] if isinstance(g, Orientation) else g.point.bones)
        }
        bones = sorted({int(bone) for end in ends for bone in motion.skeleton.chain(end)})
        turning = [bone for bone in bones if joints.free[bone]]
        shifts = joints.hips in bones and bool(np.isfinite(joints.shift))
        return cls(motion, goals, joints, bones, turning, shifts)

    @property
    def width(self) -> int:
        return 3 * (len(self.turning) + self.shifts)

    @cached_property
    def weights(self) -> Array:
        """(goals, frames)."""
        weights = np.array(
            [np.broadcast_to(g.weights, len(self.motion)) for g in self.goals], float
        )
        for row, goal in zip(weights, self.goals, strict=True):
            if not isinstance(goal, Clearance):
                row *= np.isfinite(goal.targets).all(axis=-1)
        return weights

    @cached_property
    def stiffness(self) -> Array:
        """(width, width)."""
        blocks = [*self.joints.stiffness[self.turning]]
        blocks += [self.joints.shift * np.eye(3)] if self.shifts else []
        return np.einsum("ab,aij->aibj", np.eye(len(blocks)), blocks).reshape(self.width, -1)

    @cached_property
    def _part(self) -> Motion:
        return only_bones(self.motion, self.bones)

    @cached_property
    def _carries(self) -> Array:
        """(turning, all bones): whether the one moves the other."""
        skeleton = self.motion.skeleton
        under = [np.isin(range(len(skeleton)), skeleton.subtree(bone)) for bone in self.turning]
        return np.array(under, float).reshape(-1, len(skeleton))

    @cached_property
    def _stride(self) -> float:
        """One size in the units of the hips' translation."""
        parent = self._index(self.motion.skeleton.parents[self.joints.hips])
        volume = np.linalg.det(forward(self._part.cut(0, 1)).axes[0, parent])
        return float(self.joints.size / (np.cbrt(abs(volume)) or 1))

    def _index(self, bones: Array | list[int] | int) -> Array:
        return np.asarray(np.searchsorted(self.bones, bones))

    def applied(self, change: Array) -> Motion:
        return self._changed(self.motion, change, np.array(self.turning, int), self.joints.hips)

    def _changed(self, motion: Motion, change: Array, turning: Array, hips: Array | int) -> Motion:
        quats, translations = motion.rotations.copy(), motion.translations
        turns = rotations.from_rotvec(change.reshape(len(change), -1, 3)[:, : len(turning)])
        quats[:, turning] = rotations.multiply(turns, quats[:, turning])
        if self.shifts:
            translations = translations.copy()
            translations[:, hips] += change[:, -3:] * self._stride
        return replace(motion, rotations=quats, translations=translations)

    def linearised(self, frames: Array, change: Array, firmness: float) -> tuple[Array, ...]:
        """The Hessians and gradients of the goals and limits, with weights times `firmness`.

        Last come the strains (frames, width / 3, 9): force times lever at each joint, which is
        the size of the second-order term that these Hessians leave out.
        """
        count, turning = len(frames), self._index(self.turning)
        before = self._part.map(lambda values: values[frames])
        now = self._changed(before, change, turning, self._index(self.joints.hips))
        turns = change.reshape(count, -1, 3)[:, : len(turning)]
        poses, rates = forward(now), _left_jacobians(turns)
        parents = np.array(now.skeleton.parents)[turning]
        rests = rotations.to_matrix(now.skeleton.rest_rotations[turning])
        spaces = poses.axes[:, parents] @ rests
        spins = spaces @ rates / _scales(spaces)[..., None, None]
        pivots = self._pivots(now, poses, spaces)
        world = world_rotations(now) if Orientation in map(type, self.goals) else None

        rows, misses = [np.zeros((count, 0, self.width))], [np.zeros((count, 0))]
        strains = np.zeros((count, self.width // 3, 3, 3))
        for goal, weights in zip(self.goals, self.weights[:, frames], strict=True):
            if not weights.any():
                continue
            if isinstance(goal, Orientation):
                assert world is not None
                wanted = np.broadcast_to(goal.targets, (len(self.motion), 4))[frames]
                error = rotations.multiply(
                    world[:, self._index(goal.bone)], rotations.inverse(wanted)
                )
                miss = np.nan_to_num(rotations.to_rotvec(error))
                axes = rotations.to_matrix(world[:, parents]) @ rests @ rates
                jacobian = np.zeros((count, 3, self.width // 3, 3))
                jacobian[:, :, : len(turning)] = axes.swapaxes(1, 2)
                jacobian[:, :, : len(turning)] *= self._carries[:, goal.bone, None]
                torques = np.cross(np.eye(3), miss[:, None])[:, None] / 2
                strain = torques * self._carries[:, goal.bone, None, None]
            else:
                places = replace(goal.point, bones=self._index(goal.point.bones)).places(poses)
                miss, directions = self._miss(goal, goal.point.shares @ places, frames)
                if isinstance(goal, Clearance):
                    weights = weights * (miss[:, 0] < 0)
                    if not weights.any():
                        continue
                jacobian, levers = self._moves(goal, places, directions, pivots, spins, poses)
                strain = levers[..., None] * (miss[:, None] @ directions)[:, None]
            distance = length(miss)
            weights = firmness * weights / np.sqrt(np.maximum(distance / goal.give, 1))
            rows.append(jacobian.reshape(count, -1, self.width) * weights[:, None, None])
            misses.append(miss * weights[:, None])
            strains[:, : len(turning)] += weights[:, None, None, None] ** 2 * strain

        stacked = np.concatenate(rows, axis=1)
        hessians = stacked.swapaxes(1, 2) @ stacked
        gradients = np.einsum("fmn,fm->fn", stacked, np.concatenate(misses, axis=1))
        pulls = self.weights.max(axis=1) ** 2 * [min(goal.give, 1) for goal in self.goals]
        weight = firmness**2 * max(pulls.max() / OVERSTEP, FIRM**2)
        for slot, excess, row in self._past_limits(before, now, turns, rates):
            at = slice(3 * slot, 3 * slot + 3)
            # Short of a limit, a push towards it is slowed so that one step does not cross it.
            push = np.maximum(-dot(gradients[:, at], row), 0)
            brake = np.where(
                excess > 0, weight, push / (push / weight + 1e-9 - np.minimum(excess, 0))
            )
            hessians[:, at, at] += brake[:, None, None] * row[..., :, None] * row[..., None, :]
            gradients[:, at] += weight * np.maximum(excess, 0)[:, None] * row
        return hessians, gradients, strains.reshape(count, -1, 9)

    def _miss(self, goal: Position | Clearance, path: Array, frames: Array) -> tuple[Array, Array]:
        """(frames, rows) in sizes, and the direction (frames or 1, rows, 3) of each row."""
        if isinstance(goal, Clearance):
            depths, outward = goal.depth(path, frames)
            return -depths[:, None] / self.joints.size, outward[:, None]
        along = np.eye(3) if goal.along is None else goal.along
        away = np.nan_to_num(path - np.broadcast_to(goal.targets, (len(self.motion), 3))[frames])
        return away @ along.T / self.joints.size, along[None]

    def _moves(
        self,
        goal: Position | Clearance,
        places: Array,
        directions: Array,
        pivots: Array,
        spins: Array,
        poses: Poses,
    ) -> tuple[Array, Array]:
        """The point's Jacobian (frames, rows, width / 3, 3), and its lever about each joint."""
        point, size = goal.point, self.joints.size
        carried = self._carries[:, point.bones] * point.shares
        used = np.flatnonzero(carried.any(axis=1))
        levers = (carried @ places - carried.sum(axis=1)[:, None] * pivots) / size
        jacobian = np.zeros((len(places), directions.shape[1], self.width // 3, 3))
        moments = np.cross(levers[:, used, None], directions[:, None])
        jacobian[:, :, used] = (moments @ spins[:, used]).swapaxes(1, 2)
        if self.shifts:
            skeleton, hips = self.motion.skeleton, self.joints.hips
            share = point.shares @ [hips in skeleton.chain(bone) for bone in point.bones]
            space = poses.axes[:, self._index(skeleton.parents[hips])]
            space = space @ rotations.to_matrix(skeleton.rest_rotations[hips])
            jacobian[:, :, -1] = directions @ space * (share * self._stride / size)
        return jacobian, levers

    def _pivots(self, now: Motion, poses: Poses, spaces: Array) -> Array:
        """The joints. A straight knee is put a little forward, or bending it would not shorten."""
        pivots = poses.heads[:, self._index(self.turning)]
        for hinge in self.joints.hinges:
            if hinge.bone in self.turning:
                slot = self.turning.index(hinge.bone)
                lack = NEARLY_STRAIGHT - hinge.bends(now.rotations[:, self._index(hinge.bone)])
                forwards = np.cross(hinge.above, hinge.axis) * length(hinge.below) / 2
                pivots[:, slot] += np.maximum(lack, 0)[:, None] * (spaces[:, slot] @ forwards)
        return pivots

    def _past_limits(
        self, before: Motion, now: Motion, turns: Array, rates: Array
    ) -> list[tuple[int, Array, Array]]:
        """For each limit: the joint, the radians (frames,) past it, and their gradient."""
        turning, joints = self._index(self.turning), self.joints
        back = rotations.inverse(joints.middles[self.turning])
        old, new = (
            rotations.to_rotvec(rotations.multiply(motion.rotations[:, turning], back))
            for motion in (before, now)
        )
        excess = length(new) - np.maximum(length(old), joints.ranges[self.turning])
        found = [
            (
                int(slot),
                excess[:, slot],
                np.einsum("fi,fij->fj", unit(new[:, slot]), rates[:, slot]),
            )
            for slot in np.flatnonzero(excess.max(axis=0) > -NEAR_LIMIT)
        ]
        for hinge in joints.hinges:
            if hinge.bone in self.turning:
                slot = self.turning.index(hinge.bone)
                added = turns[:, slot] @ hinge.axis
                least, most = hinge.bounds(before.rotations[:, turning[slot]])
                found += [(slot, least - added, -hinge.axis), (slot, added - most, hinge.axis)]
        return found


def _scales(matrices: Array) -> Array:
    """Negative for a mirrored space, in which turns go the other way."""
    volumes = (np.cross(matrices[..., 0], matrices[..., 1]) * matrices[..., 2]).sum(axis=-1)
    return np.where(volumes == 0, 1, np.cbrt(volumes))


def _left_jacobians(turns: Array) -> Array:
    """(..., 3, 3): the further turn that a small step of each rotation vector makes."""
    angles = np.maximum(length(turns), 1e-4)[..., None, None]
    skew = np.cross(np.eye(3), turns[..., None, :])
    first, second = (1 - np.cos(angles)) / angles**2, (angles - np.sin(angles)) / angles**3
    return np.eye(3) + first * skew + second * (skew @ skew)
