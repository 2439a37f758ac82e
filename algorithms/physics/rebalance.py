"""Changing a stretch of motion, without a cut and at its own timing, so that it obeys the laws."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..body import ground_plane
from ..body.joints import Joints
from ..feet.foot_constraints import PLANTED, Feet
from ..ik.goals import FIRM, Clearance, Goal, Reach
from ..ik.solver import solve
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion, concatenate
from ..motion.points import Point
from ..motion.resampling import filtered, interpolate, sample
from ..motion.rotations import from_rotvec, inverse, multiply, to_rotvec
from ..numerics.arrays import Array, dot, ease
from ..numerics.filters import blur
from ..numerics.progress import Progress, stage
from ..numerics.release import released
from .dynamics import centres
from .laws import Laws
from .performer import Performer
from .search import Freedom, search
from .support import TOUCHING, Support

RATE = 30.0  # samples a second that are solved, at most
LOW_PASS = 0.015  # seconds of blur on a faster take, so that its noise does not alias
FADE = 0.3  # seconds from a held end, in which the laws come to bind
PIECE, OVERLAP = 12.0, 2.5  # seconds that are solved at once, and that the next piece solves again
HAND_GIVE = 0.006  # sizes off its path, from which a held hand yields to the balance
SWINGING = 4.0  # the weight that keeps a foot to its path while the other stands
CLEAR = 2 * TOUCHING  # sizes over the ground that a lifted foot keeps, if it had them
APART = 0.12  # sizes that a hand keeps from its hip and an ankle from the other, if they had them
RELEASE = 0.05  # seconds
ROUNDS = 3  # the legs weigh too, and move to keep the feet


@dataclass(frozen=True, eq=False)
class Rebalancer:
    performer: Performer
    joints: Joints
    effort: float
    held_hands: tuple[int, ...]  # the sides whose hands keep their paths

    def rebalanced(
        self,
        motion: Motion,
        support: Support,
        planted: Array,
        carried: Array,
        held: tuple[bool, bool],
        progress: Progress,
    ) -> Motion:
        """At an end that is `held`, the change fades to nothing."""
        bound = faded(len(motion), held, FADE * motion.rate) > 0.5
        result = self._solved(motion, support, carried, held, stage(progress, 0, 0.7))
        balance = self.performer.measured(result, planted, carried).within(bound)
        if balance.is_physical:
            return result
        # A large change alters the detail between the solved samples too, and when feet are down.
        again = replace(balance.support, unseen=support.unseen)
        again_solved = self._solved(result, again, carried, held, stage(progress, 0.7, 1))
        better = self.performer.measured(again_solved, planted, carried).within(bound)
        return (
            again_solved if better.is_physical or better.supported > balance.supported else result
        )

    def _solved(
        self,
        motion: Motion,
        support: Support,
        carried: Array,
        held: tuple[bool, bool],
        progress: Progress,
    ) -> Motion:
        body, last = self.performer.body, len(motion) - 1
        count = min(max(round(motion.duration * RATE), 4), last) + 1
        at, rate = np.linspace(0, last, count), motion.rate * (count - 1) / last
        deviation = LOW_PASS * np.sqrt(max(motion.rate**2 - rate**2, 0))
        calm = filtered(motion, lambda values: blur(values, deviation))
        coarse, nearest = replace(sample(calm, at), rate=rate), np.rint(at).astype(int)
        standing = support.at(nearest, rate)
        # A sample's force is that of the time up to its neighbours, in which a foot may be down.
        down = standing.touching.any(axis=1, keepdims=True)
        bearing = np.where(down, standing.touching, support.bearing(1 / rate)[nearest])
        binding = faded(count, held, FADE * rate) ** 2 * ~standing.unseen

        change, hop = np.zeros(0), round((PIECE - OVERLAP) * rate)
        for first in range(0, max(count - round(OVERLAP * rate), 1), hop):
            stop = min(first + hop + round(OVERLAP * rate), count)
            part, frames = coarse.cut(first, stop), np.arange(first, stop)
            own = standing.at(frames, rate)
            freedom = Freedom.of(part, body, self._goals(part, own), self.joints)
            change = change if first else np.zeros((count, len(freedom.basis)))
            laws = Laws.of(
                body,
                freedom.points(0 * change[frames]),
                own,
                bearing[frames],
                carried[nearest[frames]],
                binding[frames],
                self.performer.world.friction,
                self.effort,
            )
            free = slice(2 if first or held[0] else 0, -2 if held[1] and stop == count else None)
            told = stage(progress, first / count, min(first + hop, count) / count)
            change[frames] = search(freedom, laws, change[frames], free, told)

        back = np.linspace(0, count - 1, last + 1)
        solved = body.places(forward(freedom.applied(coarse, change)))
        path = interpolate(centres(solved, body.masses(carried[nearest])), back)
        changed = freedom.applied(motion, interpolate(change, back))
        firm = faded(last + 1, held, FADE * motion.rate)
        changed = self._closed(changed, motion, support, path, body.masses(carried), firm)
        first, stop = int(held[0]), last + 1 - held[1]
        return concatenate([motion.cut(0, first), changed.cut(first, stop), motion.cut(stop)])

    def _reaches(self, motion: Motion, support: Support) -> list[Reach]:
        anatomy, poses = self.performer.anatomy, forward(motion)
        feet, stands = Feet.of(motion, anatomy), support.touching.any(axis=1, keepdims=True)
        weights = np.where(support.touching, PLANTED, SWINGING * stands)
        arms = [anatomy.arms[side] for side in self.held_hands]
        return [
            Reach(
                leg, feet.ankles[:, side], feet.rotations[:, side], weights[:, side], up=anatomy.up
            )
            for side, leg in enumerate(anatomy.legs)
        ] + [Reach(arm, arm.points(poses)[:, 2], None, PLANTED, HAND_GIVE) for arm in arms]

    def _goals(self, motion: Motion, support: Support) -> list[Goal]:
        """Feet that are down stay, and those that are up stay up. Limbs keep out of each other."""
        anatomy, soles, skeleton = self.performer.anatomy, self.performer.soles, motion.skeleton
        goals = [part for each in self._reaches(motion, support) for part in each.parts(skeleton)]
        poses, up = forward(motion), anatomy.up
        joints = soles.joints(poses)
        for side, bone in enumerate(soles.bones):
            away = joints[0, side] - poses.heads[0, bone]
            offsets = away @ np.linalg.pinv(poses.axes[0, bone]).T
            for joint in (0, 2):
                point = Point.on(bone, offsets[joint])
                clear = (support.ground + CLEAR) * anatomy.size + soles.heights[side, joint]
                lowest = np.minimum(point.path(poses) @ up, clear)
                goals.append(
                    Clearance(
                        point,
                        partial(_short_of, lowest, np.tile(up, (len(motion), 1))),
                        FIRM * ~support.touching[:, side],
                    )
                )
        left = np.cross(up, anatomy.facing(poses))
        limbs = zip(anatomy.arms, anatomy.legs, (left, -left), strict=False)
        pairs = [(arm.end, leg.upper, outward) for arm, leg, outward in limbs if arm.end]
        for outer, inner, outward in [*pairs, (soles.bones[0], soles.bones[1], left)]:
            between = Point.on(outer) - Point.on(inner)
            room = np.minimum(dot(between.path(poses), outward), APART * anatomy.size)
            goals.append(
                Clearance(between, partial(_short_of, room, outward), FIRM / 2 * (room > 0))
            )
        return goals

    def _closed(
        self,
        motion: Motion,
        source: Motion,
        support: Support,
        path: Array,
        masses: Array,
        firm: Array,
    ) -> Motion:
        """At the full rate: the centre of mass on its `path`, and the limbs where they belong."""
        anatomy, body = self.performer.anatomy, self.performer.body
        reaches = self._reaches(source, support)
        travellers, shifts = ground_plane.travellers(source, anatomy, anatomy.hips), 0 * path
        result = motion
        for _ in range(ROUNDS):
            missing = path - centres(body.places(forward(result)), masses)
            shifts = shifts + missing * firm[:, None] * anatomy.size
            result = ground_plane.moved(motion, travellers, anatomy.up, 0.0, shifts)
            result = solve(result, [_throughout(each, result) for each in reaches])
        return result


def _throughout(goal: Reach, motion: Motion) -> Reach:
    """Firm on all frames, and letting go at once: a slow release would change a flight's spin."""
    firm, release = np.broadcast_to(goal.weights, len(motion)) >= FIRM, RELEASE * motion.rate
    if firm.all():
        return goal
    ends = goal.limb.points(forward(motion))[:, 2]
    goal = replace(goal, targets=ends + released(goal.targets - ends, firm, release), weights=FIRM)
    if goal.rotations is None or goal.limb.end is None:
        return goal
    now = world_rotations(motion)[:, goal.limb.end]
    turns = released(to_rotvec(multiply(goal.rotations, inverse(now))), firm, release)
    return replace(goal, rotations=multiply(from_rotvec(turns), now))


def _short_of(least: Array, ways: Array, places: Array, frames: Array) -> tuple[Array, Array]:
    return least[frames] - dot(places, ways[frames]), ways[frames]


def faded(count: int, ends: tuple[bool, bool], samples: float) -> Array:
    """(count,): 1, but falling to 0 at each of these ends."""
    rising = ease(np.arange(count) / samples)
    return (rising if ends[0] else np.ones(count)) * (rising[::-1] if ends[1] else 1)
