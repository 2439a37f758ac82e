"""From the poses that a rig shows to a motion of its body, and from a motion to its controls.

Everything is in the armature's space. Only a root scales, and it does so evenly.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, dot, ease, length, unit
from .mechanism import Limb, Mechanism
from .wiring import Wiring

CLEARLY_BENT = 0.1  # the sine of a bend that shows the plane of a limb
# The share of its bend that a limb has before the solver starts. Fitted on Rigify in a squat and
# in boxing: with less or more, the solver squashes the limb's two bones unequally.
HEAD_START = 0.8
LEAST_SLOPE = 0.03  # bounds a secant step
FLESH = 0.2  # of a bone's length: how far from its axis a wrong twist is measured


@dataclass(frozen=True, eq=False)
class Pose:
    """Of one bone, on every frame."""

    turns: Array  # (frames, 4)
    heads: Array  # (frames, 3)
    scales: Array  # (frames, 1)

    @classmethod
    def of(cls, axes: Array, heads: Array) -> Pose:
        """Stretch and shear are dropped so that the bone points as it did."""
        along = unit(axes[:, :, 1])
        across = unit(axes[:, :, 0] - along * dot(axes[:, :, 0], along)[:, None])
        turns = rotations.from_matrix(np.stack([across, along, np.cross(across, along)], axis=-1))
        return cls(turns, heads, np.cbrt(np.abs(np.linalg.det(np.nan_to_num(axes))))[:, None])

    def inside(self, other: Pose) -> Pose:
        """In the other's space."""
        inward, size = rotations.inverse(other.turns), np.maximum(other.scales, 1e-12)
        heads = rotations.rotate(inward, self.heads - other.heads) / size
        return Pose(rotations.multiply(inward, self.turns), heads, self.scales / size)

    def carrying(self, inner: Pose) -> Pose:
        """The reverse of `inside`."""
        heads = self.heads + rotations.rotate(self.turns, inner.heads) * self.scales
        return Pose(rotations.multiply(self.turns, inner.turns), heads, self.scales * inner.scales)

    def with_frames(self, chosen: Array, other: Pose) -> Pose:
        pairs = zip(vars(other).values(), vars(self).values(), strict=True)
        return Pose(*(np.where(chosen[:, None], new, old) for new, old in pairs))

    def point(self, local: Array) -> Array:
        return self.heads + rotations.rotate(self.turns, local) * self.scales


Shown = Mapping[int, Pose]  # by the rig's bones


def resting(wiring: Wiring, bone: int) -> Pose:
    return Pose.of(wiring.rest.axes[:, bone], wiring.rest.heads[:, bone])


def _offset(wiring: Wiring, bone: int, other: int) -> Pose:
    return resting(wiring, bone).inside(resting(wiring, other))


def _body_poses(mechanism: Mechanism, shown: Shown) -> list[Pose]:
    wiring, poses = mechanism.wiring, [shown[OBJECT]]
    for bone, own in enumerate(mechanism.shown_by[1:], 1):
        pose = shown[own]
        if control := mechanism.rolled_by.get(bone):
            turns = shown[control].carrying(_offset(wiring, own, control)).turns
            axes = (rotations.rotate(each, np.eye(3)[1]) for each in (turns, pose.turns))
            pose = replace(pose, turns=rotations.multiply(rotations.between(*axes), turns))
        if bone not in mechanism.roots:
            pose = replace(pose, scales=poses[mechanism.skeleton.parents[bone]].scales)
        poses.append(pose)
    return poses


def body_motion(mechanism: Mechanism, shown: Shown, rate: float) -> Motion:
    """With the object at rest. A bone that stretches moves its children instead."""
    skeleton, poses = mechanism.skeleton, _body_poses(mechanism, shown)
    motion = Motion.at_rest(skeleton, rate, len(poses[0].heads)).map(np.array)
    for bone, parent in enumerate(skeleton.parents[1:], 1):
        rest = Pose(skeleton.rest_rotations[[bone]], skeleton.rest_offsets[[bone]], np.ones((1, 1)))
        own = poses[bone].inside(poses[parent].carrying(rest))
        motion.rotations[:, bone] = own.turns
        motion.translations[:, bone], motion.scales[:, bone] = own.heads, own.scales
    return motion


class Posing:
    """The controls' values for a motion of some of the body's bones.

    A control's space is taken to move rigidly with the nearest bone whose pose is known. Where
    constraints make that untrue, `learn` corrects it from what the rig shows.
    """

    def __init__(self, mechanism: Mechanism, motion: Motion, bones: Collection[int]) -> None:
        self.mechanism, self.wiring, self.bones = mechanism, mechanism.wiring, sorted(bones)
        motion = replace(motion.map(np.array), skeleton=mechanism.skeleton)
        motion.rotations[:, OBJECT] = rotations.IDENTITY
        motion.translations[:, OBJECT], motion.scales[:, OBJECT] = 0, 1
        poses = forward(replace(motion, skeleton=replace(motion.skeleton, placement=np.eye(4))))
        self.meant = [
            Pose.of(poses.axes[:, b], poses.heads[:, b]) for b in range(len(motion.skeleton))
        ]
        self._known = {
            own: self.meant[bone]
            for bone, own in enumerate(mechanism.shown_by)
            if bone not in mechanism.rolled_by
        }
        self._limbs = [limb for limb in mechanism.limbs if limb.upper in bones]
        self._swivels = {limb: self._plane_angles(limb) for limb in self._limbs}
        self._stretch = {limb.stretcher: np.ones((len(motion), 1)) for limb in self._limbs}
        self._tried: dict[int, tuple[Array, Array, Array]] = {}
        self._solved = {bone for limb in self._limbs for bone in range_of(mechanism, limb)}
        self._anchors: dict[int, tuple[int, int]] = {}
        self._asked = {control for control, bone in mechanism.serves.items() if bone in bones}
        for control in sorted(self._asked):
            self._anchor(control, ())
        self._spaces = {
            control: tuple(_offset(self.wiring, control, each) for each in anchors)
            for control, anchors in self._anchors.items()
        }
        self._has_seen = False

    def _anchor(self, control: int, waiting: tuple[int, ...]) -> None:
        """Notes what carries its place and its orientation, after doing so for those."""
        if control in self._anchors:
            return
        waiting += (control,)
        known = (self._known.keys() | self._asked) - set(waiting)
        place, turn = (
            next((each for each in self.wiring.leaders(control, only) if each in known), OBJECT)
            for only in (False, True)
        )
        for each in {place, turn} & self._asked:
            self._anchor(each, waiting)
        self._anchors[control] = place, turn

    def watched(self) -> set[int]:
        """The bones that `learn` and `misses` must be shown."""
        return {
            *watched(self.mechanism),
            *self._anchors,
            *(self.wiring.skeleton.parents[control] for control in self._anchors),
            *(limb.knee for limb in self._limbs),
        }

    def values(self) -> dict[int, Pose]:
        """Each control's pose in its own space."""
        return self._placed()[0]

    def spaces(self) -> dict[int, Pose]:
        """Where each control would be without keys of its own."""
        return self._placed()[1]

    def _placed(self) -> tuple[dict[int, Pose], dict[int, Pose]]:
        known, values, spaces = dict(self._known), {}, {}
        for control, (place, turn) in self._anchors.items():
            from_place, from_turn = self._spaces[control]
            space = spaces[control] = replace(
                known[place].carrying(from_place),
                turns=rotations.multiply(known[turn].turns, from_turn.turns),
                scales=known[place].scales,
            )
            own, wires = self._goal(control).inside(space), self.wiring.bones[control]
            stretch = self._stretch.get(control, np.ones_like(own.scales))
            values[control] = replace(
                own,
                turns=own.turns
                if self.mechanism.turns(control)
                else 0 * own.turns + rotations.IDENTITY,
                heads=own.heads * wires.moves,
                scales=own.scales if self.mechanism.is_root(control) else stretch,
            )
            known[control] = space.carrying(values[control])
        return values, spaces

    def _goal(self, control: int) -> Pose:
        bone = self.mechanism.serves[control]
        goal = self.meant[bone].carrying(
            _offset(self.wiring, control, self.mechanism.shown_by[bone])
        )
        for limb in (limb for limb in self._limbs if control in limb.swivels):
            top, along = self.meant[limb.upper].heads, self._along(limb)
            turn = rotations.multiply(
                rotations.about(along, self._swivels[limb]), self._swing(limb)
            )
            heads = top + rotations.rotate(turn, goal.heads - top)
            turns = rotations.multiply(turn, goal.turns)
            if control == limb.stretcher:
                starts = rotations.rotate(turns, np.eye(3)[1]), self.meant[limb.lower].heads - top
                bend = rotations.to_rotvec(rotations.between(starts[0], unit(starts[1])))
                turns = rotations.multiply(rotations.from_rotvec(HEAD_START * bend), turns)
            goal = replace(goal, turns=turns, heads=heads)
        return goal

    def _along(self, limb: Limb) -> Array:
        end = self.meant[limb.last].point(self.mechanism.skeleton.tips[limb.last])
        end = end if limb.end is None else self.meant[limb.end].heads
        return unit(end - self.meant[limb.upper].heads)

    def _as_rested(self, limb: Limb, place: Array) -> Array:
        """The way from the limb's top to a resting place, as the upper bone has turned it."""
        rest = resting(self.wiring, self.mechanism.shown_by[limb.upper])
        local = rotations.rotate(rotations.inverse(rest.turns), place - rest.heads)
        return rotations.rotate(self.meant[limb.upper].turns, local)

    def _swing(self, limb: Limb) -> Array:
        end = self.wiring.tails[self.mechanism.shown_by[limb.last]]
        return rotations.between(unit(self._as_rested(limb, end)), self._along(limb))

    def _plane_angles(self, limb: Limb) -> Array:
        knee = self._as_rested(limb, self.wiring.heads[limb.knee])
        return self._towards_knee(limb, rotations.rotate(self._swing(limb), knee)) * limb.is_hinged

    def _towards_knee(self, limb: Limb, knee: Array) -> Array:
        """The angles about the limb's line from a direction to its meant middle joint."""
        along = self._along(limb)
        meant = self.meant[limb.lower].heads - self.meant[limb.upper].heads
        start, end = np.cross(along, unit(knee)), np.cross(along, unit(meant))
        # Near straight the plane may be anything, and following it would spin the limb.
        trust = ease(2 * length(end) / CLEARLY_BENT)[:, None] * (length(start) > 1e-3)[:, None]
        end = unit(start) + trust * (unit(end) - unit(start))
        return np.arctan2(dot(np.cross(start, end), along), dot(start, end))

    def learn(self, values: Shown, shown: Shown) -> None:
        """`shown` is what the rig made of the controls' `values`."""
        size = shown[self.mechanism.shown_by[self.mechanism.roots[0]]].scales
        for control, anchors in self._anchors.items():
            wires = self.wiring.bones[control]
            is_altered = wires.is_bent or wires.is_limited or control in self.wiring.in_ik
            if is_altered and wires.child_of is None:  # its own pose does not tell its space
                parent = self.wiring.skeleton.parents[control]
                space = shown[parent].carrying(_offset(self.wiring, control, parent))
            else:
                own = values[control]
                turns = rotations.multiply(shown[control].turns, rotations.inverse(own.turns))
                outer = shown[control].scales / own.scales
                space = Pose(
                    turns, shown[control].heads - rotations.rotate(turns, own.heads) * outer, outer
                )
            self._spaces[control] = tuple(
                space.inside(self._seen(each, control, shown, size)) for each in anchors
            )
        if self._has_seen:  # before that, the limbs' controls were not in their places
            for limb in self._limbs:
                self._learn_limb(limb, values, shown)
        self._has_seen = True

    def _learn_limb(self, limb: Limb, values: Shown, shown: Shown) -> None:
        top, along = shown[self.mechanism.shown_by[limb.upper]].heads, self._along(limb)
        knee = shown[limb.knee].heads - top
        meant = self.meant[limb.lower].heads - self.meant[limb.upper].heads
        bends = [length(np.cross(along, unit(each))) for each in (knee, meant)]
        is_clear = np.minimum(*bends) > CLEARLY_BENT / 2
        self._swivels[limb] += self._towards_knee(limb, knee) * is_clear
        if limb.stretcher and limb.end:
            ankle = self.meant[limb.end].heads - self.meant[limb.upper].heads
            wanted, got = (length(each) + length(ankle - each) for each in (meant, knee))
            self._restretch(limb.stretcher, values[limb.stretcher].scales, (got / wanted)[:, None])

    def _restretch(self, control: int, scales: Array, lengths: Array) -> None:
        """A secant step to `lengths` of 1. Near straight, the solver undoes most of a scale."""
        old_scales, old_lengths, slopes = self._tried.get(control, (scales, lengths, 1.0))
        steps = scales - old_scales
        is_telling = np.abs(steps) > 1e-5
        measured = (lengths - old_lengths) / np.where(is_telling, steps, 1)
        slopes = np.where(is_telling, measured.clip(LEAST_SLOPE, 1), slopes)
        self._tried[control] = scales, lengths, slopes
        self._stretch[control] = (scales + (1 - lengths) / slopes).clip(0.5, 2)

    def _seen(self, anchor: int, control: int, shown: Shown, size: Array) -> Pose:
        """IK gives a limb a twist of its own, which its children must make up for."""
        if self._has_seen and anchor in self._solved and control not in self.wiring.in_ik:
            return self._known[anchor]
        is_inside = anchor and self.mechanism.serves.get(anchor) not in self.mechanism.roots
        return replace(shown[anchor], scales=size) if is_inside else shown[anchor]

    def misses(self, shown: Shown) -> Array:
        """(frames, bones of the body): how far the rig shows each from where it is meant."""
        poses, tips = _body_poses(self.mechanism, shown), self.mechanism.skeleton.tips
        misses = np.zeros((len(poses[0].heads), len(poses)))
        for bone in self.bones:
            twisted = self.mechanism.shown_by[bone] not in self._solved
            side = FLESH * length(tips[bone]) * np.eye(3)[0] * twisted
            points = (0 * side, tips[bone], side)
            apart = [length(poses[bone].point(p) - self.meant[bone].point(p)) for p in points]
            misses[:, bone] = np.max(apart, axis=0)
        return misses


def range_of(mechanism: Mechanism, limb: Limb) -> list[int]:
    """The rig's bones that show a limb."""
    chain = mechanism.skeleton.chain(limb.last)
    return [mechanism.shown_by[bone] for bone in chain[chain.index(limb.upper) :]]


def watched(mechanism: Mechanism) -> set[int]:
    """The bones that `body_motion` must be shown."""
    return {*mechanism.shown_by, *mechanism.rolled_by.values()}
