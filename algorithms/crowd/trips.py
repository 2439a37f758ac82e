"""One individual's way: a line that an animator may edit, and a timetable along it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..keys.splines import every_sample
from ..keys.thinning import thin
from ..numerics.arrays import Array, length
from ..numerics.filters import blur
from .simulation import Paths

SPACING = 0.1  # between the points of a line
ROUNDING = 0.15  # the blur along a line, which takes out the sidesteps of single ticks
TOLERANCE = 0.02  # between a line and its curve


@dataclass(frozen=True, eq=False)
class Timetable:
    """How far along their line someone is, at rising times."""

    times: Array
    distances: Array

    @classmethod
    def steady(cls, distance: float, pace: float) -> Timetable:
        return cls(np.array([0, distance / pace]), np.array([0, distance]))

    @property
    def fastest(self) -> float:
        return float((np.diff(self.distances) / np.diff(self.times).clip(1e-6)).max())

    def at(self, times: Array) -> Array:
        return np.interp(times, self.times, self.distances)

    def over(self, distance: float) -> Timetable:
        """For a line of another length: the same speeds and the same waits."""
        ratio = distance / self.distances[-1]
        spans = np.diff(self.times) * np.where(np.diff(self.distances) > 0, ratio, 1)
        return Timetable(np.cumsum([self.times[0], *spans]), self.distances * ratio)


@dataclass(frozen=True, eq=False)
class Trip:
    line: Array  # (points, 3)
    timetable: Timetable
    seed: int  # of what sets this individual apart
    focus: tuple[float, ...] | None = None  # the place that it came for

    def at(self, times: Array) -> Array:
        return along(self.line, self.timetable.at(times))


def distances_along(line: Array) -> Array:
    return np.concatenate([[0], np.cumsum(length(np.diff(line, axis=0)))])


def along(line: Array, distances: Array) -> Array:
    marks = distances_along(line)
    return np.column_stack([np.interp(distances, marks, each) for each in line.T])


def trips_of(paths: Paths, seed: int) -> list[Trip]:
    positions = np.pad(paths.positions, [(0, 0), (0, 0), (0, 3 - paths.positions.shape[2])])
    headings = np.pad(paths.headings, [(0, 0), (0, 3 - paths.headings.shape[1])])
    seeds = np.random.default_rng([seed, 2]).integers(2**31, size=len(headings)).tolist()
    return [
        replace(_trip(points, heading, paths.tick, own), focus=tuple(focus))
        for points, heading, own, focus in zip(
            positions.swapaxes(0, 1), headings, seeds, paths.goals.tolist(), strict=True
        )
    ]


def _trip(points: Array, heading: Array, tick: float, seed: int) -> Trip:
    if distances_along(points)[-1] < SPACING:  # a stub still shows which way they face
        points = points[0] + np.outer([0, SPACING], heading)
    covered = distances_along(points)
    covered = covered[: np.argmax(covered >= covered[-1]) + 1]
    marks = np.linspace(0, covered[-1], int(covered[-1] / SPACING) + 3)
    line = blur(along(points, marks), ROUNDING / SPACING)
    distances = np.interp(covered, marks, distances_along(line))
    return Trip(line, Timetable(tick * np.arange(len(covered)), distances), seed)


def bezier(line: Array) -> Array:
    """(points, 3, 3): the left handle, the point and the right handle, of as few as will do."""
    keys = thin(every_sample(line.T), np.full(line.T.shape, 1 / TOLERANCE))
    thirds = np.pad(np.diff(keys.samples) / 3, 1, mode="edge")
    reach = np.column_stack([-thirds[:-1], np.zeros(len(keys)), thirds[1:]])
    return keys.values.T[:, None] + keys.slopes.T[:, None] * reach[..., None]
