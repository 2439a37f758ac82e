"""Stepping along a timed path. Inside, lengths are in sizes."""

from dataclasses import dataclass, field

import numpy as np

from ..motion.arrays import Array, runs
from ..motion.model import Motion
from ..motion.progress import Progress, silent
from .graph import NAMES, RUN, STAND, WALK, Examples
from .groups import Group
from .pieces import Gait
from .posing import posed
from .steps import Request, Step, sampled, stand, standing_at, take_step
from .ways import Way, measured, rounded

RESTING = 0.12  # sizes a second
SHORTEST_REST = 0.6  # seconds
SHORTEST_WAY = 0.3  # that is worth a start and a stop
CATCHING_UP = 1.2  # seconds in which a lag is made good
MOST_HURRY = 0.25  # the share by which that changes the speed
SETTLING = 0.4  # seconds of standing after the last stop
STEP_SECONDS = {WALK: 0.55, RUN: 0.35}
CORNER_SPEED = {WALK: 1.3, RUN: 1.15}  # of a gait's slowest, at which it takes the tightest corner


@dataclass(frozen=True, eq=False)
class Performance:
    motion: Motion
    strings: tuple[str, ...]  # of its steps
    notes: tuple[str, ...]  # what the examples lacked, and what was done instead


def follow(
    examples: Examples,
    places: Array,
    rate: float,
    start: bool = True,
    stop: bool = True,
    gait: Gait | None = None,
    seed: int = 0,
) -> Performance:
    """`places` (samples,) are complex, in the world. The body stands wherever they rest."""
    places = places / examples.size
    fastest = np.abs(np.diff(places)).max(initial=0) * rate * examples.size
    if measured(places)[-1] < SHORTEST_WAY:
        way, schedule = Way.arc(places[0], -np.pi / 2, 0, 1), np.zeros(len(places))
    else:
        way, schedule = rounded(places, tightest(examples, fastest, gait))
    steps = walk_along(examples, way, schedule, rate, (start, stop), gait, seed)
    return perform(examples, steps, rate)


def gait_at(examples: Examples, speed: float, chosen: Gait | None, present: Gait = STAND) -> Gait:
    """`speed` is in the world's units. A runner who slows runs on for as long as that looks right."""
    if len(examples.gaits) == 1 or chosen is WALK:
        return examples.gaits[0]
    change = examples.running_from
    if chosen is RUN or present is RUN:
        change = min(examples.speeds(RUN)[0] * 1.05, 0.9 * change)
    return RUN if speed > change else WALK


def tightest(examples: Examples, speed: float, chosen: Gait | None) -> float:
    """The curvature to which corners are rounded for one who comes at this speed."""
    gait = gait_at(examples, speed, chosen)
    slow = examples.speeds(gait)[0] * CORNER_SPEED[gait]
    return float(examples.turning(slow, gait)) / slow * examples.size


def perform(examples: Examples, steps: list[Step], rate: float) -> Performance:
    seconds = sum(step.duration for step in steps)
    rows = sampled(steps, np.arange(max(int(seconds * rate + 1e-6), 2) + 1) / rate)
    groups = [step.group for step in steps if step.group]
    notes = dict.fromkeys(_lack(examples, group) for group in groups if group.is_improvised)
    motion = posed(examples.coding, rows, rate)
    return Performance(motion, tuple(group.string for group in groups), tuple(notes))


def _lack(examples: Examples, group: Group) -> str:
    kind = group.kind if WALK in examples.gaits else (STAND, WALK)
    if WALK not in examples.gaits and (group.exit == "S" or group.kind == (RUN, WALK)):
        kind = (WALK, STAND)
    return f"The examples have no {NAMES[kind]}, so one was improvised from their steps"


def walk_along(
    examples: Examples,
    way: Way,
    schedule: Array,
    rate: float,
    ends: tuple[bool, bool],
    gait: Gait | None,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Step]:
    """`schedule` is the distance that is due at each sample. `ends`: whether to start and to stop."""
    walker = _Walker(examples, way, schedule, rate, gait, np.random.default_rng(seed))
    moving = np.diff(schedule) * rate > RESTING
    for first, stop in runs(~moving):
        moving[first:stop] = (
            stop - first < SHORTEST_REST * rate and first > 0 and stop < len(moving)
        )
    stretches = runs(moving)
    if ends[0] or not len(stretches) or not moving[0]:
        walker.steps.append(standing_at(examples, way, examples.gaits[0]))
    for number, (first, stop) in enumerate(stretches, 1):
        is_last = number == len(stretches)
        goal = schedule[-1] if is_last else schedule[(stop + stretches[number, 0]) // 2]
        if goal - walker.distance >= SHORTEST_WAY or not walker.steps:
            walker.set_off(first / rate)
            walker.go(goal, stop / rate, ends[1] or stop < len(moving), progress)
    if walker.steps[-1].gait is STAND:
        walker.wait(max((len(schedule) - 1) / rate - walker.time, SETTLING))
    return walker.steps


@dataclass(eq=False)
class _Walker:
    examples: Examples
    way: Way
    schedule: Array
    rate: float
    chosen: Gait | None
    random: np.random.Generator
    steps: list[Step] = field(default_factory=list)
    time: float = 0.0
    distance: float = 0.0

    def __post_init__(self) -> None:
        self.times = np.arange(len(self.schedule)) / self.rate
        self.speeds = np.gradient(self.schedule, self.times) if self.times[1:].size else self.times
        self.sway = self.random.uniform(0, 100)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.time, self.distance = self.time + step.duration, self.distance + step.length

    def wait(self, seconds: float) -> None:
        if seconds > 0.1:
            self.add(stand(self.examples, self.steps[-1], seconds, self.time + self.sway))

    def set_off(self, second: float) -> None:
        """Waits so long that the start ends on schedule."""
        if self.steps:
            start = self.examples.way_to("S", self.examples.gaits[0])[0]
            due = self.times[:-1][self.schedule[1:] <= self.distance + start.length].max(initial=0)
            self.wait(max(due, second) - start.duration - self.time)

    def speed(self, seconds: float, until: float) -> float:
        """For the next `seconds`. One who is late keeps the pace that was due where they are."""
        here = self.times[min(np.searchsorted(self.schedule, self.distance), len(self.times) - 1)]
        now = min(max(here, self.time - seconds), self.time, until - seconds)
        first, last, due = np.interp([now, now + seconds, self.time], self.times, self.schedule)
        speed = (last - first) / min(seconds, self.times[-1])
        limit = MOST_HURRY * max(speed, 0.5)
        lag = due - self.distance if self.time < until else max(due - self.distance, 0) / 2
        return float(speed + np.clip(lag / CATCHING_UP, -limit, limit))

    def go(self, goal: float, until: float, stops: bool, progress: Progress) -> None:
        examples, size, stopping = self.examples, self.examples.size, False
        while stops or self.distance < goal:
            progress(min(self.distance / max(self.schedule[-1], 1e-9), 1))
            last = self.steps[-1] if self.steps else None
            present = last.gait if last else WALK
            speed = self.speed(STEP_SECONDS.get(present, 0.5), until)
            gait = gait_at(examples, speed * size, self.chosen, present)
            speed = float(np.clip(speed * size, *examples.speeds(gait))) / size
            posture = (
                last.posture if last else self.random.choice(list("lr" if gait is RUN else "LR"))
            )
            mark, count = np.inf, None
            if stops and posture != "S":
                mark = goal - sum(group.length for group in examples.way_to(posture, STAND))
                count = self.steps_to(mark, examples.onward(posture, gait)[0], speed)
                stopping = stopping or count < 0.5
            if stopping:
                rest = examples.way_to(posture, STAND)
                mark, count = goal - sum(group.length for group in rest[1:]), 1.0
                gait, speed = STAND, min(speed, rest[0].length / rest[0].duration)
            request = Request(gait, speed, self.way, self.distance, mark, count)
            self.add(take_step(examples, last, request, posture))
            if self.steps[-1].gait is STAND:
                return

    def steps_to(self, mark: float, group: Group, speed: float) -> float:
        """About how many steps are left, which get shorter as the schedule slows."""
        if mark - self.distance > 8 * group.length:
            return np.inf
        points = np.linspace(self.distance, mark, 9)
        slowest = self.examples.speeds()[0] / self.examples.size
        due = np.interp((points[1:] + points[:-1]) / 2, self.schedule, self.speeds)
        return float((np.diff(points) / group.length_at(due.clip(slowest, speed))).sum())
