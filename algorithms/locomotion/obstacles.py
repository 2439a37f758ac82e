"""Where a way meets obstacles. Lengths are in sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.limits import Limit
from ..numerics.arrays import Array, length
from .ways import Way

SPACING = 0.04  # between the points that stand for a surface
SURFACE = Limit(3_000_000, "points on its surface")
STATION = 0.2  # between the places from which a way is searched
HALF_WIDTH = 0.25  # of a body
APART = 0.35  # along the way, from which two parts of an obstacle are passed one by one
FLAT = 0.015  # above the ground, which one simply treads on
HIGHEST_HURDLE = 0.42
DEEPEST_HURDLE = 0.55
LOWEST_BEAM = 0.95
HIGHEST_BEAM = 2.2  # anything higher is above every head
FOOTROOM = 0.5  # that a step needs on top of a hurdle's depth

Heights = Callable[[Array], Array]
"""The height of the ground under complex places, in the world's units. NaN where there is none."""


def continued(heights: Array, otherwise: float) -> Array:
    """A row of heights, going on level where the ground is missing."""
    known = np.flatnonzero(np.isfinite(heights))
    if not len(known):
        return np.full(len(heights), otherwise)
    return np.interp(np.arange(len(heights)), known, heights[known])


@dataclass(frozen=True, eq=False)
class Obstacle:
    name: str
    places: Array  # complex
    heights: Array

    @classmethod
    def of(cls, name: str, triangles: Array) -> "Obstacle":
        """Halves the triangles (count, 3, 3) until their corners are dense."""
        found = [triangles.reshape(-1, 3)]
        sides = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        SURFACE.check(2 * length(sides).sum() / SPACING**2, f'The obstacle "{name}"')
        while len(triangles):
            edges = length(np.roll(triangles, -1, axis=1) - triangles)
            order = (edges.argmax(axis=1)[:, None] + np.arange(3)) % 3
            turned = np.take_along_axis(triangles, order[..., None], axis=1)
            a, b, c = turned[edges.max(axis=1) > SPACING].swapaxes(0, 1)
            found.append((a + b) / 2)
            triangles = np.vstack([np.stack([end, found[-1], c], axis=1) for end in (a, b)])
            SURFACE.check(len(triangles) / 2, f'The obstacle "{name}"')
        points = np.vstack(found)
        return cls(name, points[:, 0] + 1j * points[:, 1], points[:, 2])


@dataclass(frozen=True)
class Crossing:
    """Distances along the way, and heights above the ground."""

    name: str
    start: float
    end: float
    bottom: float
    top: float

    @property
    def is_beam(self) -> bool:
        return self.bottom >= LOWEST_BEAM

    @property
    def is_hurdle(self) -> bool:
        return self.top <= HIGHEST_HURDLE and self.end - self.start <= DEEPEST_HURDLE

    def marks(self, stride: float, runs: bool) -> tuple[float, ...]:
        """Where steps should end: a runner's in mid-air, and a walker's over a foot."""
        middle, half = (
            (self.start + self.end) / 2,
            max(self.end - self.start + FOOTROOM, stride) / 2,
        )
        return (middle,) if runs else (middle - half, middle + half)


def crossings(
    obstacles: Sequence[Obstacle], way: Way, floors: Callable[[Array], Array]
) -> list[Crossing]:
    """`floors` gives the height of the ground at places, in sizes."""
    if not obstacles:
        return []
    stations = np.arange(-STATION, way.length + 2 * STATION, STATION)
    places, backs = way.place(stations), np.exp(-1j * way.heading(stations))
    found = []
    for obstacle in obstacles:
        centre = obstacle.places.mean()
        reach = np.abs(obstacle.places - centre).max() + HALF_WIDTH + STATION
        near, met = np.flatnonzero(np.abs(places - centre) < reach), [np.empty((0, 2))]
        for index, floor in zip(near, floors(places[near]) if len(near) else (), strict=True):
            seen = (obstacle.places - places[index]) * backs[index]
            inside = (np.abs(seen.real) < 0.7 * STATION) & (np.abs(seen.imag) < HALF_WIDTH)
            met.append(np.c_[stations[index] + seen.real[inside], obstacle.heights[inside] - floor])
        points = np.vstack(met)
        points = points[(points[:, 1] > FLAT) & (points[:, 1] < HIGHEST_BEAM)]
        low = points[:, 1] < (HIGHEST_HURDLE + LOWEST_BEAM) / 2
        found += _parts(obstacle.name, points[low]) + _parts(obstacle.name, points[~low])
    return sorted(found, key=lambda crossing: crossing.start)


def _parts(name: str, points: Array) -> list[Crossing]:
    points = points[points[:, 0].argsort()]
    parts = np.split(points, np.flatnonzero(np.diff(points[:, 0]) > APART) + 1)
    return [
        Crossing(name, part[0, 0], part[-1, 0], part[:, 1].min(), part[:, 1].max())
        for part in parts
        if len(part)
    ]
