"""Choosing each step's gait, speed and length. Lengths are in sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from . import features as f
from .graph import RUN, STAND, WALK, Examples
from .groups import Group
from .obstacles import Crossing
from .pieces import GAITS, Gait
from .steps import Request, Step, stand, standing_at, take_step
from .ways import Way

RESTING = 0.12  # sizes a second, below which one stands
SURGE = {WALK: 0.5, RUN: 0.6}  # sizes a second by which a step's speed may differ from its entry's
BRAKING = {WALK: 0.9, RUN: 2.0}  # sizes a second squared
STEP_SECONDS = {STAND: 0.5, WALK: 0.55, RUN: 0.35}
LEAST_RADIUS = {WALK: 0.4, RUN: 0.9}  # a turn is spread over several steps
CORNER_SPEED = {WALK: 1.3, RUN: 1.15}  # of a gait's slowest, at which it takes the tightest corner


def gait_at(examples: Examples, speed: float, chosen: Gait | None, present: Gait = STAND) -> Gait:
    """A runner who slows runs on for as long as that looks right."""
    if chosen in examples.gaits:
        return chosen
    change = examples.running_from * (0.9 if present is RUN else 1)
    return examples.gaits[-1 if speed * examples.size > change else 0]


def corner_speed(examples: Examples, gait: Gait) -> float:
    return examples.speeds(gait)[0] * CORNER_SPEED[gait] / examples.size


def tightest(examples: Examples, gait: Gait) -> float:
    """The curvature to which corners are rounded."""
    slow = corner_speed(examples, gait)
    return min(float(examples.turning(slow * examples.size, gait)) / slow, 1 / LEAST_RADIUS[gait])


@dataclass(eq=False)
class Walker:
    examples: Examples
    seed: int = 0
    steps: list[Step] = field(default_factory=list)
    time: float = 0.0
    distance: float = 0.0
    is_stopping: bool = False

    def __post_init__(self) -> None:
        random = np.random.default_rng(self.seed)
        self._sway, self._side = random.uniform(0, 100), int(random.integers(2))

    @property
    def gait(self) -> Gait:
        return self.steps[-1].gait if self.steps else WALK

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self.time, self.distance = self.time + step.duration, self.distance + step.length
        self.is_stopping &= step.gait is not STAND

    def replace_last(self, step: Step) -> None:
        old = self.steps.pop()
        self.time, self.distance = self.time - old.duration, self.distance - old.length
        self._add(step)

    def stand_on(self, way: Way) -> None:
        self._add(standing_at(self.examples, way, self._side))

    def wait(self, seconds: float) -> None:
        if seconds > 0.05:
            self._add(stand(self.examples, self.steps[-1], seconds, self.time + self._sway))

    def step(
        self,
        way: Way,
        gait: Gait,
        speed: float,
        goal: float = np.inf,
        hurdles: Sequence[Crossing] = (),
    ) -> None:
        """One step towards the gait and the speed, and towards standing at the distance `goal`."""
        examples, last = self.examples, self.steps[-1] if self.steps else None
        posture = last.posture if last else ("lr" if gait is RUN else "LR")[self._side]
        present, rest = GAITS[posture], examples.way_to(posture, STAND)
        entry = max(float(last.velocities[f.DISTANCE]), 0) if last else speed
        moving = examples.gaits[-1 if present is RUN else 0]
        if gait is STAND and entry > rest[0].entry_speed + SURGE[moving] and present is moving:
            # Too fast to stop at once, unless the examples have nothing slower.
            gait = moving if entry > 1.3 * corner_speed(examples, moving) else STAND
        mark, count = np.inf, None
        if rest and np.isfinite(goal):
            mark = goal - sum(group.length for group in rest)
            group = examples.onward(posture, moving)[0]
            count, speed = self._approach(mark, group, speed, rest[0].entry_speed, moving)
            self.is_stopping |= count < 0.5
        if self.is_stopping or gait is STAND:
            mark, count = goal - sum(group.length for group in rest[1:]), 1.0
            gait, speed = STAND, rest[0].length / rest[0].duration
            count = count if np.isfinite(goal) else None
        else:
            slowest, fastest = np.array(examples.speeds(gait)) / examples.size
            surge = SURGE[gait]
            speed = float(np.clip(np.clip(speed, slowest, fastest), entry - surge, entry + surge))
            if (before := self._before(hurdles, gait, speed)) < mark:
                mark, count = before, None
        request = Request(gait, speed, way, self.distance, mark, count, self._side)
        self._add(take_step(examples, last, request, posture))

    def _approach(
        self, mark: float, group: Group, speed: float, last_speed: float, gait: Gait
    ) -> tuple[float, float]:
        """About how many steps are left to the mark, and the speed of the first as one brakes."""
        left = mark - self.distance
        slowest, fastest = np.array(self.examples.speeds(gait)) / self.examples.size
        ahead = np.r_[left - group.length / 2, left * np.arange(0.5, 8) / 8].clip(0)
        speeds = np.minimum(np.sqrt(last_speed**2 + 2 * BRAKING[gait] * ahead), speed)
        lengths = group.length_at(speeds[1:].clip(slowest, fastest))
        return float((left / 8 / lengths).sum()), float(speeds[0])

    def _before(self, hurdles: Sequence[Crossing], gait: Gait, speed: float) -> float:
        """Where a step should end, so that the next hurdle lies between two footprints."""
        stride = float(self.examples.cycle(gait).length_at(np.array(speed)))
        marks = [mark for hurdle in hurdles for mark in hurdle.marks(stride, gait is RUN)]
        return min((mark for mark in marks if mark > self.distance + 0.4 * stride), default=np.inf)
