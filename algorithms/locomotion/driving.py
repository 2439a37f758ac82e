"""Steering the character live. Each step is chosen from the last one and the wish at that time.

A new wish does not wait for the next step, but bends the one under way.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import numpy as np

from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from . import features as f
from .controls import chasing, steadied
from .following import SETTLING, lacks
from .graph import STAND, Examples
from .groups import SLOW
from .pieces import Gait
from .posing import Performance, Scenery, perform
from .steps import Step, sampled
from .swerving import Swerve, cut_short, swerved
from .walker import RESTING, STEP_SECONDS, Walker, corner_speed, gait_at
from .ways import Way

STANDING = 0.5  # seconds of standing that are made at a time
BRIEFEST = 0.01  # seconds that are left of those, at least
LOOKOUT = 4.0  # sizes of the way ahead in which hurdles are seen
TURN_SHARE = 0.8  # of the angle to the wished direction that one step takes
TURN_SLOWING = np.radians((50, 130))  # between which one slows down to turn
LIVE_RATE = 30.0
CONTEXT = {False: 0.3, True: 1.3}  # seconds around a step that are posed with it, by obstacles


@dataclass(frozen=True)
class Wish:
    time: float  # from which it holds
    velocity: complex  # in the world's units a second


@dataclass(frozen=True)
class _Plan:
    """What a wish asks of one step. Lengths are in sizes."""

    gait: Gait | None  # None to stand
    speed: float
    turning: float
    curvature: float
    entry: float  # the speed at which the step begins


@dataclass(eq=False)
class Drive:
    examples: Examples
    scenery: Scenery
    place: complex  # where it starts, in the world
    heading: float
    wishes: list[Wish] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._walker = Walker(self.examples)
        self._walker.stand_on(Way.arc(self.place / self.examples.size, self.heading, 0, 1))
        self._swerves: list[Swerve] = []
        self._asked: list[tuple[Gait, float]] = []
        self._shown: tuple[float, Motion] | None = None
        self._step_beyond(self.time)

    @property
    def has_moved(self) -> bool:
        return bool(self._asked)

    @property
    def time(self) -> float:
        """Up to which the steps are chosen."""
        return self._walker.time

    @property
    def velocity(self) -> complex:
        """The last wish."""
        return self.wishes[-1].velocity if self.wishes else 0j

    def advance(self, second: float, velocity: complex) -> None:
        """Goes on as last wished up to that second, from which this wish holds."""
        self._step_beyond(second)
        if velocity != self.velocity:
            self.wishes.append(Wish(second, velocity))
            self._answer(second)
            self._step_beyond(second)

    def replay(self, wishes: Sequence[Wish], progress: Progress = silent) -> None:
        """Up to the last of them, which only marks the end."""
        for wish, later in pairwise(wishes):
            for second in np.r_[np.arange(wish.time, later.time, 1), later.time - 1e-3]:
                progress(max(second / wishes[-1].time, 0))
                self.advance(max(float(second), wish.time), wish.velocity)

    def chase(self, places: Array, rate: float, progress: Progress = silent) -> None:
        """After a leader who is at these complex places, and then stays at the last."""
        for sample in count():
            progress(min(sample / len(places), 1))
            self._step_beyond(second := sample / rate)
            velocity = self.towards(complex(places[min(sample, len(places) - 1)]), second)
            self.advance(second, velocity)
            if sample >= len(places) and not velocity:
                return

    def towards(self, place: complex, second: float) -> complex:
        """The wish that follows a leader there, at a second of the last step."""
        step = self._walker.steps[-1]
        row = sampled([step], np.array([second - self.time + step.duration]))[0]
        away = place - complex(f.root_of(row)) * self.examples.size
        return steadied(chasing(self.examples, away, bool(self.velocity)), self.velocity)

    def _step_beyond(self, second: float) -> None:
        walker = self._walker
        while walker.time <= second:
            self._plan = self._step(walker, self.velocity)
            self._planned, self._swerves, self._shown = walker.steps[-1], [], None
            if self._plan.gait:
                self._asked.append((self._plan.gait, abs(self.velocity)))

    def _answer(self, second: float) -> None:
        """A stand ends at once. The rest of a step makes up for what it was not planned for."""
        walker, planned, plan = self._walker, self._planned, self._plan
        since = second - walker.time + walker.steps[-1].duration
        if not planned.group:
            walker.replace_last(cut_short(walker.steps[-1], max(since, BRIEFEST)))
        else:
            wish = self._plan_for(self.velocity, planned.rows[0], planned.group.kind[0], plan.entry)
            # Feet that are coming to rest have no swing left in which to turn.
            turning = (wish.turning - plan.turning) * (planned.gait is not STAND)
            self._swerves.append(Swerve(since, turning, (wish.speed + SLOW) / (plan.speed + SLOW)))
            walker.replace_last(swerved(planned, self._swerves))
        self._shown = None

    def _plan_for(self, velocity: complex, row: Array, present: Gait, entry: float) -> _Plan:
        """For a step that begins in this row, gait and speed."""
        examples, size = self.examples, self.examples.size
        if (speed := abs(velocity) / size) < RESTING:
            return _Plan(None, 0.0, 0.0, 0.0, entry)
        gait = gait_at(examples, speed, None, present)
        turn = float(np.angle(velocity * np.exp(-1j * row[f.HEADING])))
        slow = min(corner_speed(examples, gait), speed)
        speed = min(speed, examples.speeds(gait)[1] / size)
        speed = float(np.interp(abs(turn), TURN_SLOWING, (speed, slow)))
        pace = max((speed + entry) / 2, corner_speed(examples, examples.gaits[0]))
        most = float(examples.turning(pace * size))
        turning = float(np.clip(TURN_SHARE * turn / STEP_SECONDS[present], -most, most))
        return _Plan(gait, speed, turning, turning / pace, entry)

    def _step(self, walker: Walker, velocity: complex) -> _Plan:
        last, examples = walker.steps[-1], self.examples
        end = last.rows[-1]
        plan = self._plan_for(velocity, end, last.gait, float(last.velocities[f.DISTANCE]))
        if not plan.gait and last.gait is STAND:
            walker.wait(STANDING)
        else:
            way = Way.arc(complex(f.root_of(end)), end[f.HEADING], plan.curvature, LOOKOUT)
            walker.distance, hurdles = 0.0, self.scenery.hurdles(examples, way)
            walker.step(way, plan.gait or STAND, plan.speed, hurdles=hurdles)
        return plan

    def pose(self, second: float) -> tuple[Motion, float]:
        """A short motion around a second of the last step, and the sample at which that lies.

        Ducking begins before the beam, so it is posed as if the wish stayed as it is.
        """
        if not self._shown:
            walker, context = self._walker, CONTEXT[bool(self.scenery.obstacles)]
            start = walker.time
            steps: list[Step] = []
            for step in reversed(walker.steps):
                if start > min(second, walker.time - walker.steps[-1].duration) - context:
                    start, steps = start - step.duration, [step, *steps]
                else:
                    break
            foreseen = copy(walker)
            foreseen.steps = steps
            while foreseen.time < walker.time + context:
                self._step(foreseen, self.velocity)
            self._shown = start, perform(self.examples, steps, LIVE_RATE, self.scenery).motion
        start, motion = self._shown
        return motion, float(np.clip((second - start) * LIVE_RATE, 0, len(motion) - 1))

    def finish(self, rate: float, progress: Progress = silent) -> Performance:
        """From the first step to a stop after the last."""
        walker = self._walker
        while walker.gait is not STAND:
            self._step(walker, 0j)
        moving = [number for number, step in enumerate(walker.steps) if step.group]
        del walker.steps[moving[-1] + 1 :]
        walker.wait(SETTLING)
        done = perform(self.examples, walker.steps[moving[0] :], rate, self.scenery, progress)
        return replace(done, notes=(*lacks(self.examples, None, self._asked), *done.notes))
