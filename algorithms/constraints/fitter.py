"""Solving pins and solids over a stretch of motion that has no cut in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.joints import Joints
from ..body.mass import mass_point
from ..feet.foot_constraints import PLANTED, SWINGING, Feet, balance, grounded, replanted, slip
from ..ik.goals import END_LEVER, FIRM, Goal, Orientation, Position, Reach
from ..ik.solver import solve
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.points import Point
from ..motion.rotations import IDENTITY
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import averaged
from ..numerics.progress import Progress, stage
from .demands import Avoid, Pin
from .flight import Flight, find_flights
from .obstacles import Outline, Push, clearances, find_pushes
from .steps import body_over, clear_steps, pinned_side, pinned_steps, steps_over

ROUNDS = 4  # at most; what gives way may touch a solid somewhere else
SHORTEST_FALLOFF = 0.25  # seconds, which a spline needs to die away
SPREAD = 4.0  # times the smoothing, in which a change dies away by itself
OFF_COURSE = 0.002  # sizes by which a flight may leave its arc
STEPPING_OVER = 0.5  # the weight that keeps a foot to its path in a swing that meets a solid


@dataclass(frozen=True, eq=False)
class Fitter:
    source: Motion
    anatomy: Anatomy
    joints: Joints
    outline: Outline
    planted: Array  # (frames, feet)

    def fit(self, demands: Sequence[Pin | Avoid], progress: Progress) -> tuple[Motion, float]:
        """Also gives the furthest that a planted foot was dragged."""
        motion, anatomy, rate = self.source, self.anatomy, self.source.rate
        pins = [each for each in demands if isinstance(each, Pin)]
        avoids = [each for each in demands if isinstance(each, Avoid)]
        falloff = max([SHORTEST_FALLOFF, *(each.falloff for each in demands)])
        centre, poses = mass_point(anatomy), forward(motion)
        arcs = centre.path(poses)
        flights = find_flights(arcs, anatomy, self.planted, rate)
        for avoid in avoids if anatomy.legs else ():
            shifts = steps_over(avoid, self.outline, poses, anatomy, self.planted, rate)
            motion = self._with_feet(motion, shifts, np.pad(shifts, ((0, 0), (0, 0), (0, 3))))[0]
            poses = forward(motion)
        pushes: list[Push] = []
        dragged, upright = 0.0, motion
        for done in range(ROUNDS):
            new = [p for a in avoids for p in find_pushes(a, self.outline, poses, anatomy, rate)]
            unmet = [] if done else pins
            course = _on_course(centre.path(poses), arcs, flights)
            astray = length(course - centre.path(poses)) > OFF_COURSE * anatomy.size
            asked = [(p.span, p.avoid.falloff) for p in new] + [(p.span, p.falloff) for p in unmet]
            asked += [(slice(*run), falloff) for run in runs(astray)]
            if not asked:
                break
            pushes += new
            motion, feet, stepped = self._stepped(motion, poses, new, unmet)
            upright = upright if done else motion
            goals: list[Goal | Reach] = [*clearances(pushes, self.outline, len(motion))]
            goals += self._footing(feet, pushes, pins) + self._pinning(pins)
            if self.planted.any():
                goals.append(balance(upright, anatomy))
            if done and np.isfinite(course).any():
                goals.append(Position(centre, course, PLANTED, give=1))
            movable = self._around(asked) | stepped
            told = stage(progress, 1 - 0.5**done, 1 - 0.5 ** (done + 1))
            motion = solve(motion, goals, self.joints, falloff / SPREAD, movable, told)
            slips = slip(feet, Feet.of(motion, anatomy), self.planted & ~self._pinned_feet(pins))
            poses, dragged = forward(motion), max(dragged, float(slips.max()))
        return motion, dragged

    def _around(self, asked: Sequence[tuple[slice, float]]) -> Array:
        near = np.zeros(len(self.source), bool)
        for span, falloff in asked:
            reach = int(max(falloff, SHORTEST_FALLOFF) * self.source.rate)
            near[max(span.start - reach, 0) : span.stop + reach] = True
        return near

    def _stepped(
        self, motion: Motion, poses: Poses, pushes: Sequence[Push], pins: Sequence[Pin]
    ) -> tuple[Motion, Feet, Array]:
        """The motion with its steps moved, where its feet belong, and the frames that changed."""
        anatomy, planted, rate = self.anatomy, self.planted, motion.rate
        feet = Feet.of(motion, anatomy)
        shifts = clear_steps(pushes, self.outline, anatomy, planted, rate)
        changes = pinned_steps(pins, poses, anatomy, feet, planted, rate)
        changes[..., :3] += shifts * ~self._pinned_feet(pins)[..., None]
        return self._with_feet(motion, shifts, changes)

    def _with_feet(
        self, motion: Motion, shifts: Array, changes: Array
    ) -> tuple[Motion, Feet, Array]:
        """The body follows the `shifts` among the feet's `changes`."""
        anatomy, planted, rate = self.anatomy, self.planted, motion.rate
        feet = Feet.of(motion, anatomy)
        if not changes.any():
            return motion, feet, np.zeros(len(motion), bool)
        body, feet = body_over(shifts, anatomy.up, rate), feet.changed(changes)
        changed = np.asarray(changes.any(axis=(1, 2)) | body.any(axis=1))
        travellers = ground_plane.travellers(motion, anatomy, anatomy.hips)
        moved = ground_plane.moved(motion, travellers, anatomy.up, 0.0, body)
        freedom = averaged(changed.astype(float), SHORTEST_FALLOFF / SPREAD * rate)
        moved = replanted(moved, anatomy, feet, planted, np.ones_like(planted), freedom)
        return moved, feet, changed

    def _pinned_feet(self, pins: Sequence[Pin]) -> Array:
        pinned = np.zeros_like(self.planted)
        for pin in pins:
            if (side := pinned_side(pin, self.anatomy)) is not None:
                pinned[pin.span, side] = True
        return pinned

    def _footing(self, feet: Feet, pushes: Sequence[Push], pins: Sequence[Pin]) -> list[Reach]:
        """Planted feet stay, and swinging ones keep to their paths unless they meet a solid."""
        anatomy, goals = self.anatomy, []
        swinging = SWINGING * grounded(self.planted, self.source.rate)
        for side, leg in enumerate(anatomy.legs):
            weights = np.where(self.planted[:, side], PLANTED, swinging)
            own = np.isin(self.outline.points.bones, anatomy.skeleton.subtree(leg.lower))
            touches = np.zeros(len(weights), bool)
            for push in pushes:
                touches[push.span] |= (push.held & (push.depths > 0))[:, own].any(axis=1)
            for first, stop in runs(~self.planted[:, side]):
                if touches[first:stop].any():
                    weights[first:stop] = np.minimum(weights[first:stop], STEPPING_OVER)
            weights[self._pinned_feet(pins)[:, side]] = FIRM
            places, turns = feet.ankles[:, side], feet.rotations[:, side]
            goals.append(Reach(leg, places, turns, weights, up=anatomy.up))
        return goals

    def _pinning(self, pins: Sequence[Pin]) -> list[Goal | Reach]:
        goals: list[Goal | Reach] = []
        for pin in pins:
            places, turns = np.zeros((len(self.source), 3)), None
            weights = np.zeros(len(places))
            places[pin.span], weights[pin.span] = pin.places, FIRM
            if pin.rotations is not None:
                turns = np.tile(IDENTITY, (len(places), 1))
                turns[pin.span] = pin.rotations
            if arm := next((arm for arm in self.anatomy.arms if arm.end == pin.bone), None):
                goals.append(Reach(arm, places, turns, weights))
                continue
            goals.append(Position(Point.on(pin.bone), places, weights))
            if turns is not None:
                goals.append(Orientation(pin.bone, turns, END_LEVER * weights))
        return goals


def _on_course(centres: Array, arcs: Array, flights: Sequence[Flight]) -> Array:
    """Where the centre of mass belongs in flights, else NaN: an arc plus a line is still one."""
    course = np.full_like(centres, np.nan)
    for flight in flights:
        span = slice(flight.take_off, flight.landing + 1)
        shifts = centres[span] - arcs[span]
        course[span] = arcs[span] + np.linspace(shifts[0], shifts[-1], len(shifts))
    return course
