"""Stepping along a line, at a given speed. Inside, lengths are in sizes."""

from dataclasses import dataclass, replace

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .graph import STAND, Examples
from .pieces import Gait
from .posing import OPEN_FLOOR, Performance, Scenery, perform
from .walker import BRAKING, RESTING, STEP_SECONDS, Walker, corner_speed, gait_at, tightest
from .ways import Way, measured, rounded

SHORTEST_WAY = 0.3  # that is worth a start and a stop
SETTLING = 0.4  # seconds of standing after the last stop
BEND_STRETCH = 0.7  # about a step, over which a bend is measured
NOTICED = 0.93  # of the speed that was asked for, below which the user is told


@dataclass(frozen=True, eq=False)
class Course:
    """In the world's units."""

    line: Array  # complex
    speeds: Array  # at each sample from the start; the last one holds
    gait: Gait | None = None  # None chooses by speed
    starts: bool = True  # from standing
    stops: bool = True


def follow_path(
    examples: Examples,
    course: Course,
    rate: float,
    scenery: Scenery = OPEN_FLOOR,
    progress: Progress = silent,
) -> Performance:
    size, chosen = examples.size, course.gait
    line, speeds = course.line / size, course.speeds / size
    if measured(line)[-1] < SHORTEST_WAY:
        raise UserError("The path is shorter than a step, seen from above: draw a longer curve")
    if speeds.max() < RESTING:
        raise UserError(f"The speed is too low to walk: raise it above {RESTING * size:.2g}")
    way = rounded(line, tightest(examples, gait_at(examples, speeds.max(), chosen)))[0]
    limits = {gait: _limits(examples, way, gait) for gait in examples.gaits}
    hurdles = scenery.hurdles(examples, way)
    goal, wanted, slowed = way.length if course.stops else np.inf, STAND, False
    walker, asked = Walker(examples), []
    if course.starts or speeds[0] < RESTING:
        walker.stand_on(way)
    while walker.distance < way.length or (course.stops and walker.gait is not STAND):
        progress(0.7 * min(walker.distance / way.length, 1))
        seconds = STEP_SECONDS[walker.gait]
        now = min(int((walker.time + seconds / 2) * rate), len(speeds) - 1)
        if speeds[now] >= RESTING or not walker.steps:
            wanted = gait_at(examples, speeds[now], chosen, wanted)
            ahead = walker.distance + np.linspace(0, speeds[now] * seconds, 4)
            limit = float(np.interp(ahead, way.distances, limits[wanted]).min())
            slowed |= limit < NOTICED * min(speeds[now], limits[wanted].max())
            asked.append((wanted, speeds[now] * size))
            walker.step(way, wanted, min(speeds[now], limit), goal, hurdles)
        elif walker.gait is not STAND:
            walker.step(way, STAND, 0.0, hurdles=hurdles)
        elif (speeds[now:] >= RESTING).any():
            walker.wait((np.argmax(speeds[now:] >= RESTING) + 1) / rate + 0.05)
        else:
            break
        if walker.gait is STAND and way.length - walker.distance < 2 * SHORTEST_WAY and asked:
            break
    if walker.gait is STAND:
        walker.wait(SETTLING)
    done = perform(examples, walker.steps, rate, scenery, stage(progress, 0.7, 1))
    notes = lacks(examples, chosen, asked)
    if way.length - walker.distance > 2 * SHORTEST_WAY:
        notes.append("The speed falls to zero before the end of the path, so it stops there")
    if slowed:
        notes.append("The path bends more tightly than the examples do, so it slows down there")
    return replace(done, notes=(*notes, *done.notes))


def _limits(examples: Examples, way: Way, gait: Gait) -> Array:
    """The highest speed at each point of the way, with room to brake for the bends ahead."""
    size = examples.size
    speeds = np.linspace(corner_speed(examples, gait), examples.speeds(gait)[1] / size, 32)
    curvatures = np.minimum.accumulate(examples.turning(speeds * size, gait) / speeds)
    here = np.interp(-np.abs(way.curvatures(BEND_STRETCH)), -curvatures, speeds)
    energy = 2 * BRAKING[gait] * way.distances
    return np.sqrt(np.minimum.accumulate((here**2 + energy)[::-1])[::-1] - energy)


def lacks(examples: Examples, chosen: Gait | None, asked: list[tuple[Gait, float]]) -> list[str]:
    """What the examples could not give of the gaits and speeds that were `asked` for."""
    notes = []
    if chosen and chosen not in examples.gaits:
        missing, other = chosen.value.lower(), examples.gaits[0].value.lower()
        notes.append(f"The examples have no {missing}, so it {other}s")
    for gait in examples.gaits:
        (slowest, fastest), verb = examples.speeds(gait), gait.value.lower()
        speeds = [speed for each, speed in asked if each is gait]
        if speeds and NOTICED * max(speeds) > fastest:
            notes.append(
                f"A speed of {max(speeds):.3g} is beyond the examples, so it {verb}s at "
                f"{fastest:.3g}: add a faster clip"
            )
        if speeds and np.median(speeds) < NOTICED * slowest:
            notes.append(
                f"A speed of {np.median(speeds):.3g} is below the examples, so it {verb}s at "
                f"{slowest:.3g}: add a slower clip"
            )
    return notes
