"""Steering the character live. Each step is chosen from the last one and the wish at that time."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ..motion.model import Motion
from ..numerics.progress import Progress, silent
from . import features as f
from .following import SETTLING, lacks
from .graph import STAND, Examples
from .pieces import Gait
from .posing import Performance, Scenery, perform
from .steps import Step
from .walker import RESTING, STEP_SECONDS, Walker, corner_speed, gait_at
from .ways import Way

PATIENCE = 0.1  # seconds for which one who stands takes no notice
LOOKOUT = 4.0  # sizes of the way ahead in which hurdles are seen
TURN_SHARE = 0.8  # of the angle to the wished direction that one step takes
TURN_SLOWING = np.radians((50, 130))  # between which one slows down to turn
LIVE_RATE = 30.0
CONTEXT = {False: 0.3, True: 1.3}  # seconds around a step that are posed with it, by obstacles


@dataclass(frozen=True)
class Wish:
    time: float  # from which it holds
    velocity: complex  # in the world's units a second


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
        self._asked: list[tuple[Gait, float]] = []
        self._shown: tuple[float, Motion] | None = None

    @property
    def has_moved(self) -> bool:
        return bool(self._asked)

    @property
    def time(self) -> float:
        """Up to which the steps are chosen."""
        return self._walker.time

    def advance(self, until: float, velocity: complex) -> None:
        """Takes steps as wished, until they last beyond that second."""
        walker = self._walker
        while walker.time <= until:
            if not self.wishes or self.wishes[-1].velocity != velocity:
                self.wishes.append(Wish(walker.time, velocity))
            if gait := self._step(walker, velocity):
                self._asked.append((gait, abs(velocity)))
            self._shown = None

    def replay(self, wishes: Sequence[Wish], progress: Progress = silent) -> None:
        """Up to the last of them, which only marks the end."""
        for wish, later in pairwise(wishes):
            for second in np.r_[np.arange(wish.time, later.time - 1, 1), later.time - 1e-3]:
                progress(max(second / wishes[-1].time, 0))
                self.advance(second, wish.velocity)

    def _step(self, walker: Walker, velocity: complex) -> Gait | None:
        """Gives the gait that was asked for, if any."""
        examples, size, end = self.examples, self.examples.size, walker.steps[-1].rows[-1]
        speed, heading = abs(velocity) / size, float(end[f.HEADING])
        if speed < RESTING and walker.gait is STAND:
            walker.wait(PATIENCE)
            return None
        gait = gait_at(examples, speed, None, walker.gait) if speed >= RESTING else None
        turn = float(np.angle(velocity * np.exp(-1j * heading))) if gait else 0.0
        curvature = 0.0
        if gait:
            slow = min(corner_speed(examples, gait), speed)
            speed = min(speed, examples.speeds(gait)[1] / size)
            speed = float(np.interp(abs(turn), TURN_SLOWING, (speed, slow)))
            entry = float(walker.steps[-1].velocities[f.DISTANCE])
            pace = max((speed + entry) / 2, corner_speed(examples, examples.gaits[0]))
            most = float(examples.turning(pace * size))
            curvature = np.clip(TURN_SHARE * turn / STEP_SECONDS[walker.gait], -most, most) / pace
        way = Way.arc(complex(f.root_of(end)), heading, curvature, LOOKOUT)
        walker.distance = 0.0
        walker.step(way, gait or STAND, speed, hurdles=self.scenery.hurdles(examples, way))
        return gait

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
                self._step(foreseen, self.wishes[-1].velocity if self.wishes else 0j)
            self._shown = start, perform(self.examples, steps, LIVE_RATE, self.scenery).motion
        start, motion = self._shown
        return motion, float(np.clip((second - start) * LIVE_RATE, 0, len(motion) - 1))

    def finish(self, rate: float, progress: Progress = silent) -> Performance:
        """From the first step to a stop after the last."""
        walker = self._walker
        self.wishes.append(Wish(walker.time, 0j))
        while walker.gait is not STAND:
            self._step(walker, 0j)
        moving = [number for number, step in enumerate(walker.steps) if step.group]
        del walker.steps[moving[-1] + 1 :]
        walker.wait(SETTLING)
        done = perform(self.examples, walker.steps[moving[0] :], rate, self.scenery, progress)
        return replace(done, notes=(*lacks(self.examples, None, self._asked), *done.notes))
