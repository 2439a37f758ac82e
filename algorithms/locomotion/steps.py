"""One step from the last one and a request. Lengths are in sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.mass import GRAVITY
from ..motion import rotations
from ..motion.resampling import interpolate
from ..numerics.arrays import Array
from . import features as f
from .analysis import RATE
from .graph import STAND, Examples
from .groups import STRIDE_SHARE, Group
from .joining import joined
from .pieces import GAITS, Gait
from .support import FEET
from .ways import Way

CHANGE_OF_GAIT = (0.75, 1.2)  # the least and the most of its own speed that a transition is given
STRETCH = (0.55, 1.45)  # of a step's length, to land on a mark
LAST_INCH = 0.08  # by which a short step may be stretched on top of that
STEPS_AHEAD = 4.5  # from which steps are fitted to a mark
MOST_LEAN = 0.3  # radians


@dataclass(frozen=True, eq=False)
class Request:
    gait: Gait
    speed: float
    way: Way
    distance: float  # along the way, where the step starts
    mark: float = np.inf  # a distance along the way at which some step should end
    steps_to_mark: float | None = None  # where steps will change in length on the way there
    side: int = 0  # of the foot that is preferred for a start


@dataclass(frozen=True, eq=False)
class Step:
    rows: Array  # evenly spaced from its start to its end, in the world
    duration: float
    group: Group | None  # None for standing

    @property
    def posture(self) -> str:
        return self.group.exit if self.group else "S"

    @property
    def gait(self) -> Gait:
        return GAITS[self.posture]

    @property
    def length(self) -> float:
        return float(self.rows[-1, f.DISTANCE] - self.rows[0, f.DISTANCE])

    @property
    def velocities(self) -> Array:
        """Of each feature, at the end."""
        before, last, end = self.rows[-3:]
        return (1.5 * end - 2 * last + 0.5 * before) * (len(self.rows) - 1) / self.duration


def take_step(examples: Examples, last: Step | None, request: Request, posture: str) -> Step:
    """It starts in the `posture`, which is that in which any `last` step ended."""
    choices = examples.onward(posture, request.gait)
    if posture == "S":
        choices = [each for each in choices if each.foot == FEET[request.side]] or choices
    if choices[1:]:
        choices.sort(key=lambda each: each.distances(*_wish(each, last, request)).min())
    return step_of(choices[0], last, request)


def _entry_speed(last: Step | None, request: Request) -> float:
    return max(float(last.velocities[f.DISTANCE]), 0) if last else request.speed


def _wish(group: Group, last: Step | None, request: Request) -> tuple[float, float, float]:
    """The speed, the rate of turning and the acceleration."""
    speed, way, start = request.speed, request.way, request.distance
    ahead = max(min(speed * group.duration, 2 * group.length), 1e-3)
    turning = float(way.heading(start + ahead) - way.heading(start)) * speed / ahead
    return speed, turning, group.acceleration(_entry_speed(last, request), speed, turning)


def step_of(group: Group, last: Step | None, request: Request) -> Step:
    speed = request.speed
    rows, duration = group.blend(group.weights(*_wish(group, last, request)))
    natural = float(rows[-1, f.DISTANCE])
    haste = speed * duration / natural
    if STAND in group.kind:
        haste = 1.0
    elif group.kind[0] is not group.kind[1]:
        haste = float(np.clip(haste, *CHANGE_OF_GAIT))
    length = _fitted(natural * haste**STRIDE_SHARE, request, group)
    # A step that is fitted to a mark keeps its speed, as far as its cadence can give.
    duration *= np.clip(length / natural / haste, 0.75, 1.35) if STAND not in group.kind else 1
    _lay_along(rows, request, length, duration, STAND not in group.kind)
    if last:
        _keep_speed(rows, request, _entry_speed(last, request), duration)
        rows = joined(last.rows[-1], last.velocities, rows, duration)
    return Step(rows, float(duration), group)


def _fitted(length: float, request: Request, group: Group) -> float:
    left = request.mark - request.distance
    steps = left / length if request.steps_to_mark is None else request.steps_to_mark
    if steps > STEPS_AHEAD or group.entry == "S":
        return length
    wanted = left if steps < 1.5 else length * steps / round(steps)
    return float(np.clip(wanted, STRETCH[0] * length, STRETCH[1] * length + LAST_INCH))


def _lay_along(
    rows: Array, request: Request, length: float, duration: float, strides: bool
) -> None:
    """Bends and stretches the ground under the step, so that its root follows the way.

    The bent ground does not change with time, so a foot that was planted stays planted.
    """
    own, roots, headings = rows[:, f.DISTANCE].copy(), f.root_of(rows), rows[:, f.HEADING].copy()
    gain, way = length / own[-1], request.way
    distances = request.distance + gain * own
    places, turns = way.place(distances), way.heading(distances) - headings

    balls = f.balls_of(rows)
    feet = f.flat(balls)
    along = (feet * np.exp(-1j * np.angle(roots[-1]))).real * own[-1] / abs(roots[-1])
    inside = along.clip(0, own[-1])
    heading, turn = np.interp(inside, own, headings), np.interp(inside, own, turns)
    # A turn that the examples did not make needs its own lean.
    lean = np.clip((turns[-1] - turns[0]) * length / duration**2 / GRAVITY, -MOST_LEAN, MOST_LEAN)
    hips = rows[:, f.HIPS]
    shift = strides * (gain - 1) * (along - inside) - 1j * np.sin(lean) * hips[:, 2].mean()
    seen = feet - np.interp(inside, own, roots) + shift * np.exp(1j * heading)
    f.set_flat(balls, way.place(request.distance + gain * inside) + seen * np.exp(1j * turn))
    f.foot_turns_of(rows)[:] = f.yawed(f.foot_turns_of(rows), turn)
    hips[:, 2] *= np.cos(lean)
    roll = rotations.about(np.array([1.0, 0, 0]), -lean)
    rows[:, f.HIPS_TURN] = rotations.multiply(roll, rows[:, f.HIPS_TURN])
    rows[:, :4] = np.c_[distances, places.real, places.imag, headings + turns]


def _keep_speed(rows: Array, request: Request, entry_speed: float, duration: float) -> None:
    u, distances = np.linspace(0, 1, len(rows)), rows[:, f.DISTANCE]
    own = (2 * distances[1] - 1.5 * distances[0] - 0.5 * distances[2]) / (u[1] * duration)
    distances += (entry_speed - own) * duration * u * (1 - u) ** 2
    f.set_flat(rows[:, f.X : f.HEADING], request.way.place(distances))
    rows[:, f.HEADING] = request.way.heading(distances)


def stand(examples: Examples, last: Step, seconds: float, clock: float) -> Step:
    """Standing where the last step ended, swaying as the examples do at the second `clock`."""
    times = np.linspace(0, seconds, max(round(seconds * RATE), 4) + 1)
    rows = np.tile(last.rows[-1], (len(times), 1))
    if examples.idle is not None:
        count = len(examples.idle) - 1
        there_and_back = count * (1 - np.cos((clock + times) * RATE * 2 / count)) / 2
        sway = interpolate(examples.idle[:, f.BODY], there_and_back)
        rows[:, f.BODY] += sway - sway[0]
    rows[:, f.PLANTED] = 1
    velocities = last.velocities
    velocities[: f.BODY.start] = 0
    # What is left of the root's speed is the hips' to lose.
    velocities[f.HIPS.start] += last.velocities[f.DISTANCE]
    return Step(joined(last.rows[-1], velocities, rows, seconds), seconds, None)


def standing_at(examples: Examples, way: Way, side: int) -> Step:
    """The pose from which a start begins, as a step that takes no time to speak of."""
    first = take_step(examples, None, Request(examples.gaits[0], 0.2, way, 0, side=side), "S")
    return Step(np.tile(first.rows[0], (3, 1)), 1e-9, None)


def sampled(steps: Sequence[Step], times: Array) -> Array:
    """The rows at these seconds from the first step's start."""
    edges = np.r_[0, np.cumsum([step.duration for step in steps])]
    parts = np.split(times, np.searchsorted(times, edges[1:-1]))
    return np.vstack(
        [
            interpolate(step.rows, (part - start) / step.duration * (len(step.rows) - 1))
            for step, start, part in zip(steps, edges, parts, strict=False)
        ]
    )
