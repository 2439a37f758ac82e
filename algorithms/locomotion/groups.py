"""A group of like steps, and blending it at a point in its parameter space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from . import features as f
from .analysis import RATE
from .features import Example
from .pieces import Gait
from .support import FEET

NEIGHBOURS = 5
# Differences that count alike: a share of the speed, radians a second, and sizes a second squared.
SPEED_UNIT, TURNING_UNIT, ACCELERATION_UNIT = 0.12, 0.35, 0.7
ROUGH_UNIT = 0.2  # the same for the share by which a step jolts more than others of its speed
ODD_UNIT = 0.2  # the same for the share by which a step is longer or shorter than its like
SEAM_UNIT = 0.1  # the same for the sizes by which its feet begin and end elsewhere than theirs
SLOW = 0.3  # sizes a second, below which a share of the speed means little
BLURRED = 0.5  # units within which examples are as good as each other
STRIDE_SHARE = 0.55  # of a change of speed that goes into the stride; the rest is cadence


@dataclass(frozen=True, eq=False)
class Group:
    examples: tuple[Example, ...]
    is_improvised: bool = False

    @property
    def string(self) -> str:
        return self.examples[0].piece.string

    @cached_property
    def entry(self) -> str:
        return self.examples[0].piece.entry

    @cached_property
    def exit(self) -> str:
        return self.examples[0].piece.exit

    @cached_property
    def kind(self) -> tuple[Gait, Gait]:
        return self.examples[0].piece.kind

    @property
    def foot(self) -> str:
        return self.examples[0].piece.foot

    @cached_property
    def entry_speed(self) -> float:
        return float(np.median([example.piece.entry_speed for example in self.examples]))

    @cached_property
    def exit_speed(self) -> float:
        return float(np.median([example.piece.exit_speed for example in self.examples]))

    @cached_property
    def measures(self) -> Array:
        """(examples, 3): speed, turning and length."""
        return np.array([(e.piece.speed, e.piece.turning, e.length) for e in self.examples])

    @cached_property
    def durations(self) -> Array:
        """(examples, phases)."""
        return np.array([np.diff(example.piece.keys) for example in self.examples])

    @cached_property
    def length(self) -> float:
        return float(np.median(self.measures[:, 2]))

    @cached_property
    def duration(self) -> float:
        return float(np.median(self.durations.sum(axis=1)))

    def length_at(self, speeds: Array) -> Array:
        """Roughly: strides grow with about the root of the speed."""
        return self.length * (speeds * self.duration / self.length) ** STRIDE_SHARE

    @cached_property
    def gentlest(self) -> Example:
        """A slow, straight and steady step."""
        return self.examples[self.distances(np.percentile(self.measures[:, 0], 20), 0, 0).argmin()]

    @cached_property
    def _points(self) -> Array:
        """A stumble, or a step that is cut short, lies apart on an axis of its own."""
        accelerations = [example.piece.acceleration for example in self.examples]
        odd = np.log(self.durations.sum(axis=1) / self.duration) / ODD_UNIT
        jolts = np.log([e.piece.jolt / np.sqrt(e.piece.speed + SLOW) for e in self.examples])
        rough = np.maximum(jolts - np.median(jolts), 0) / ROUGH_UNIT
        speeds, turns, _ = self.measures.T
        apart = np.sqrt(odd**2 + rough**2 + self._misfits**2)
        return np.c_[_point(speeds, turns, np.array(accelerations)), apart]

    @property
    def _misfits(self) -> Array:
        """How unlike the others of its speed a step has its feet, where it meets its neighbours."""
        ends = np.array([example.ends for example in self.examples])
        speeds = np.log(self.measures[:, 0] + SLOW) / SPEED_UNIT
        alike = np.exp(-0.5 * ((speeds[:, None] - speeds) / 2) ** 2)
        usual = alike @ ends / alike.sum(axis=1, keepdims=True)
        return np.linalg.norm(ends - usual, axis=1) / SEAM_UNIT

    @cached_property
    def _regression(self) -> Array:
        pieces = [example.piece for example in self.examples]
        terms = np.array([(p.speed - p.entry_speed, abs(p.turning)) for p in pieces])
        # With few examples, it leans on what an even change of speed would give.
        even = np.array([2 / self.duration, 0])
        misses = np.array([piece.acceleration for piece in pieces]) - terms @ even
        return even + np.linalg.solve(terms.T @ terms + 0.05 * np.eye(2), terms.T @ misses)

    def acceleration(self, entry_speed: float, speed: float, turning: float) -> float:
        return float(self._regression @ (speed - entry_speed, abs(turning)))

    def distances(self, speed: float, turning: float, acceleration: float) -> Array:
        offsets = self._points - np.r_[_point(speed, turning, acceleration), 0]
        return np.sqrt((offsets**2).sum(axis=1) + BLURRED**2)

    def weights(self, speed: float, turning: float, acceleration: float) -> Array:
        """By inverse distance, falling to zero at the first example that is not a neighbour."""
        nearness = 1 / self.distances(speed, turning, acceleration)
        beyond = np.sort(nearness)[-NEIGHBOURS - 1] if len(nearness) > NEIGHBOURS else 0.0
        weights = np.maximum(nearness - (1 - 1e-6) * beyond, 0) * (nearness >= beyond)
        weights[weights < 1e-3 * weights.max()] = 0
        return weights / weights.sum()

    def blend(self, weights: Array) -> tuple[Array, float]:
        """Evenly spaced rows from the step's start to its end, and its duration.

        Between two key times, each example's clock runs at its own rate against the blended one.
        """
        keys = np.r_[0, np.cumsum(weights @ self.durations)]
        times = np.linspace(0, keys[-1], max(round(keys[-1] * RATE), 4) + 1)
        rows = np.zeros((len(times), self.examples[0].rows.shape[1]))
        for index in np.flatnonzero(weights):
            example = self.examples[index]
            rows += weights[index] * example.at(np.interp(times, keys, example.keys))
        bears = np.array([[c in (foot, "D", "S") for foot in FEET] for c in self.string])
        rows[:, f.PLANTED] = bears[np.searchsorted(keys[1:-1], times)]
        return rows, float(keys[-1])


def _point(speed: Array | float, turning: Array | float, acceleration: Array | float) -> Array:
    units = (np.log(speed + SLOW) / SPEED_UNIT, turning / TURNING_UNIT)
    return np.array([*units, acceleration / ACCELERATION_UNIT]).T
