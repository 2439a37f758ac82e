"""A first pose for IK to start from: each bone, parents first, is turned towards its markers.

It needs no pose to start from itself, so it cannot be caught facing the wrong way. It also settles
the twists that joints alone leave open: a knee or an elbow bends about its hinge, and the turn of
the chest is shared along the spine.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..body.limbs import Limb
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, ease, length, unit
from ..numerics.banded import difference_band, solve_banded
from ..numerics.procrustes import nearest_rotation
from .body import Mounts

HABIT = 1e-3  # the weight of a bone's usual orientation, where a marker of its own has 1
FURTHER = 0.03  # the weight of markers beyond a bone's own, for each step
SWINGING = 0.2  # and of those beyond a shoulder or a hip joint
OFF_AXIS = 0.08  # of a bone's length, from which a marker shows its twist
STRAIGHT, BENT = np.radians([8, 25])  # between them, a limb begins to show its hinge
HINGE_EASE = 0.04  # seconds over which a hinge's direction is evened out
HINGE_FADE = 2.0  # seconds in which a straight limb forgets it


def aimed(mounts: Mounts, positions: Array, rate: float) -> Motion:
    """`positions` (frames, markers, 3) must have no gaps."""
    aim = _Aim(mounts, positions)
    aim.turn(mounts.free, {})
    anatomy = mounts.body.anatomy
    limbs = [limb for limb in (*anatomy.legs, *anatomy.arms) if aim.has_open_twist(limb)]
    below = {bone for limb in limbs for bone in anatomy.skeleton.subtree(limb.upper)}
    hinges = {limb.upper: aim.hinge(limb, rate) for limb in limbs}
    aim.turn([bone for bone in mounts.free if bone in below], hinges)
    return aim.motion(rate)


class _Aim:
    """`turns` are rotations in the world, away from the starting pose."""

    def __init__(self, mounts: Mounts, positions: Array) -> None:
        self.mounts, self.positions = mounts, positions
        self.anatomy, self.skeleton = mounts.body.anatomy, mounts.start.skeleton
        self.poses = forward(mounts.start)
        self.joints, self.places = self.poses.heads[0], mounts.carried(self.poses)[0]
        self.ahead = self.anatomy.facing(self.poses)[0]
        self.turns: dict[int, Array] = {}
        self.heads: dict[int, Array] = {}
        free = set(mounts.free)
        chains = {b: [up for up in self.skeleton.chain(b) if up in free] for b in mounts.owners}
        self.chains = [chains[owner] for owner in mounts.owners]
        self.below: dict[int, set[int]] = {bone: set() for bone in free}
        self.above: dict[int, int] = {}
        for chain in chains.values():
            for parent, child in pairwise(chain):
                self.below[parent].add(child)
                self.above[child] = parent
        self.marked = {chain[-1] for chain in self.chains}
        self.uppers = {limb.upper for limb in (*self.anatomy.legs, *self.anatomy.arms)}

    def turn(self, bones: list[int], hinges: dict[int, tuple[Array, Array]]) -> None:
        for bone in bones:
            if bone == self.anatomy.hips:
                self.turns[bone], self.heads[bone] = self._fit(bone, None, rotations.IDENTITY)
                continue
            parent = self.above[bone]
            offset = self.joints[bone] - self.joints[parent]
            self.heads[bone] = self.heads[parent] + rotations.rotate(self.turns[parent], offset)
            self.turns[bone], _ = self._fit(
                bone, self.heads[bone], self._habit(bone), hinges.get(bone)
            )

    def _habit(self, bone: int) -> Array:
        turn = self.turns[self.above[bone]]
        for side, arm in zip((1, -1), self.anatomy.arms, strict=False):
            if bone == arm.upper and self.anatomy.is_biped:
                # The smallest turn is ambiguous opposite its start, where no arm gets from a T.
                out = side * np.cross(self.anatomy.up, self.ahead)
                along = self.joints[arm.lower] - self.joints[bone]
                return rotations.multiply(turn, rotations.between(along, out))
        run = [bone]
        while len(self.below[run[-1]]) == 1 and run[-1] not in self.uppers:
            run += self.below[run[-1]]
        if len(run) == 1 or run[-1] != self.anatomy.chest:
            return turn
        if run[-1] not in self.turns:
            self.turns[run[-1]], _ = self._fit(run[-1], None, turn)
        return rotations.slerp(turn, self.turns[run[-1]], 1 / len(run))

    def _weights(self, bone: int) -> Array:
        """Of each marker, in the fit of a bone. A fork also looks beyond its own markers."""
        weights = np.zeros(len(self.chains))
        is_fork = len(self.below[bone]) > 1 or bone == self.anatomy.hips
        for marker, chain in enumerate(self.chains):
            if bone in chain:
                way = chain[chain.index(bone) :]
                steps = len(self.marked.intersection(way[:-1]))
                if steps == 0 or is_fork:
                    swings = len(self.uppers.intersection(way[1:])) * is_fork
                    weights[marker] = FURTHER ** min(steps, 3) * SWINGING**swings
        return weights / weights.max()

    def _fit(
        self, bone: int, head: Array | None, habit: Array, hinge: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array]:
        """The turn that best lays the bone's markers on those seen (Kabsch), and its head."""
        weights = self._weights(bone)
        own = np.flatnonzero(weights)
        ours, theirs, weights = (
            self.places[own] - self.joints[bone],
            self.positions[:, own],
            weights[own],
        )
        span = np.sqrt(np.mean(length(ours[weights == 1]) ** 2)) + 1e-3 * self.anatomy.size
        weights = weights / np.maximum(length(ours), span) ** 2
        on_head = length(self.places - self.joints[bone]) < 1e-3 * self.anatomy.size
        if on_head.any():
            head = self.positions[:, on_head].mean(axis=1)
        if head is not None:
            ours, theirs = np.vstack([ours, np.zeros(3)]), np.hstack([theirs, head[:, None]])
            weights = np.append(weights, 1 / span**2)
        our_middle, their_middle = (weights @ each / weights.sum() for each in (ours, theirs))
        moments = (theirs - their_middle[:, None]).swapaxes(1, 2) @ (
            weights[:, None] * (ours - our_middle)
        )
        moments += HABIT * (1e-3 if bone == self.anatomy.hips else 1) * rotations.to_matrix(habit)
        if hinge:
            moments += FURTHER * hinge[1][:, :, None] * hinge[0]
        turns = nearest_rotation(moments)
        return rotations.from_matrix(turns), their_middle - turns @ our_middle

    def has_open_twist(self, limb: Limb) -> bool:
        if limb.lower not in self.turns or limb.upper not in self.turns:
            return False
        along = self.joints[limb.lower] - self.joints[limb.upper]
        own = self.places[[chain[-1] == limb.upper for chain in self.chains]]
        aside = length(np.cross(own - self.joints[limb.upper], unit(along)))
        return bool(aside.max(initial=0) < OFF_AXIS * length(along))

    def hinge(self, limb: Limb, rate: float) -> tuple[Array, Array]:
        """The axis about which the limb bends, in the starting pose and in each frame."""
        upper, lower = unit(np.diff(limb.points(self.poses)[0, :3], axis=0))
        bend = rotations.multiply(rotations.inverse(self.turns[limb.upper]), self.turns[limb.lower])
        normals = rotations.to_rotvec(rotations.between(upper, rotations.rotate(bend, lower)))
        clarity = ease((length(normals) - STRAIGHT) / (BENT - STRAIGHT))[:, None]
        axis = np.cross(upper, lower)
        if length(axis) < np.sin(BENT):
            axis = (clarity * unit(normals)).sum(axis=0)
            if self.anatomy.is_biped:
                axis = np.cross(upper, self.ahead * (-1 if limb in self.anatomy.legs else 1))
        axis, stiffness = unit(axis), (HINGE_EASE * rate) ** 2
        weak = (HINGE_EASE / HINGE_FADE) ** 2
        band = difference_band(np.full(len(normals) - 1, stiffness), 1)
        band[0] += clarity[:, 0] + weak
        evened = solve_banded(band, clarity * unit(normals) + weak * axis)
        return axis, rotations.rotate(self.turns[limb.upper], unit(evened))

    def motion(self, rate: float) -> Motion:
        start, hips = self.mounts.start, self.anatomy.hips
        motion = replace(start, rate=rate).map(lambda a: np.repeat(a, len(self.positions), axis=0))
        world = world_rotations(start)[0]
        for bone, turn in self.turns.items():
            if bone != hips:
                turn = rotations.multiply(rotations.inverse(self.turns[self.above[bone]]), turn)
            own = rotations.multiply(
                rotations.inverse(world[bone]), rotations.multiply(turn, world[bone])
            )
            motion.rotations[:, bone] = rotations.multiply(start.rotations[0, bone], own)
        space = self.poses.axes[0, self.skeleton.parents[hips]]
        space = space @ rotations.to_matrix(self.skeleton.rest_rotations[hips])
        motion.translations[:, hips] += (self.heads[hips] - self.joints[hips]) @ np.linalg.inv(
            space
        ).T
        return replace(motion, rotations=rotations.continuous(motion.rotations))
