"""Short encounters of a few people, on which a whole population is scored at once."""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array
from .steering import View, network_pilot
from .terrain import Route, Terrain
from .walkers import Agility, Walkers, inner, stopping_speed

GROUP = 10  # people in one encounter
SHIFTS = np.array([np.roll(np.eye(GROUP, dtype=np.float32), n, axis=0) for n in range(1, GROUP)])
TICKS = 45
APART, OFF_WALLS = 0.62, 0.38  # less room than this costs fitness
ARRIVAL = 0.1  # the reward, beside 1 for covering the whole trip
# Costs, averaged over the ticks. Dawdling is whatever is slower than a captured walk.
LATENESS, DAWDLING, CROWDING, SCRAPING, SWERVING, JOLTING = 0.8, 0.5, 10.0, 8.0, 0.2, 0.4


@dataclass(frozen=True, eq=False)
class Course:
    terrain: Terrain
    distances: Array  # of all the routes, one after another
    directions: Array

    @classmethod
    def of(cls, terrain: Terrain, routes: list[Route]) -> "Course":
        distances = np.concatenate([route.distance for route in routes])
        return cls(terrain, distances, np.hstack([route.direction for route in routes]))

    def cells(self, routes: Array, points: Array) -> Array:
        return routes * self.terrain.grid.size + self.terrain.grid.index(points)


@dataclass(frozen=True, eq=False)
class Episodes:
    """People come in groups of GROUP, who see only each other."""

    course: Course
    walkers: Walkers
    routes: Array
    trips: Array  # how far each has to go along their route, where they stop and stand
    agility: Agility


def _of_others(vectors: Array) -> Array:
    """(dimensions, GROUP - 1, people). A product of matrices is quicker here than indexing."""
    return (vectors.reshape(len(vectors), 1, -1, GROUP) @ SHIFTS).reshape(
        len(vectors), GROUP - 1, -1
    )


def fitness(episodes: Episodes, genomes: Array) -> Array:
    """Rewards progress, arrival, clearance and smoothness. No safety rule helps."""
    course, agility, terrain = episodes.course, episodes.agility, episodes.course.terrain

    def each(values: Array) -> Array:
        return np.tile(values, len(genomes))

    walkers = Walkers(*(each(v.astype(np.float32)) for v in vars(episodes.walkers).values()))
    routes, trips = each(episodes.routes), each(episodes.trips.astype(np.float32))
    pilot = network_pilot(genomes)
    finish = course.distances[course.cells(routes, walkers.position)] - trips
    left, penalty, swerve = trips, np.zeros_like(trips), np.zeros_like(walkers.heading)
    for _ in range(TICKS):
        cells = course.cells(routes, walkers.position)
        # No progress is made inside a wall, or by passing through one.
        ahead = course.distances[cells] - finish
        left = np.where(np.abs(ahead - left) < 1.5, ahead, left) * (left > 0)
        offsets = _of_others(walkers.position) - walkers.position[:, None]
        velocities = _of_others(walkers.heading * walkers.speed)
        top = np.minimum(walkers.pace, stopping_speed(left, agility))
        view = View(terrain, course.directions.take(cells, axis=1), offsets, velocities, top)
        moved = pilot(walkers, view, agility)

        nearest = np.sqrt(inner(offsets, offsets).min(axis=0))
        penalty += LATENESS * np.maximum(left, 0) / trips
        penalty += DAWDLING * np.maximum(0.6 * top - moved.speed, 0) / agility.pace
        penalty += CROWDING * np.maximum(1 - nearest / APART, 0) ** 1.5
        penalty += SCRAPING * np.maximum(1 - terrain.room(moved.position) / OFF_WALLS, 0) ** 1.5
        turn = (moved.heading - walkers.heading) / (agility.turning * agility.tick)
        penalty += SWERVING * (inner(turn, turn) + inner(turn - swerve, turn - swerve))
        penalty += JOLTING * ((moved.speed - walkers.speed) / (agility.braking * agility.tick)) ** 2
        walkers, swerve = replace(moved, position=terrain.grid.confined(moved.position)), turn
    scores = 1 - np.maximum(left, 0) / trips + ARRIVAL * (left <= 0) - penalty / TICKS
    return scores.reshape(len(genomes), -1).mean(axis=1, dtype=float)
