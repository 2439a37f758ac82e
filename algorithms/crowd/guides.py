"""The behaviours: which way each member of a stream should go, and how far it is."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from . import places
from .fields import FAR
from .terrain import Route, Terrain
from .walkers import inner

APPROACH = 2.0  # this far outside the standing area, people pick their place in it
STANDOFF = 1.0  # that followers keep from a leader
STALE = 1.5  # the leader's travel after which the route is worked out again
CHOICES = 24  # places at which someone looks
LANE = 0.5  # the step to the right for each step against another stream


@dataclass(frozen=True, eq=False)
class Target:
    """Where a goal or a leader is. It stays at the last point."""

    times: Array
    points: Array  # (times, dimensions)

    @classmethod
    def still(cls, point: Array) -> "Target":
        return cls(np.zeros(1), point[None])

    def at(self, time: float) -> Array:
        return np.array([np.interp(time, self.times, along) for along in self.points.T])


class Following:
    """After a leader who is still on the move."""

    def __init__(self, terrain: Terrain, leader: Target, last_route: Route) -> None:
        self.terrain, self.leader = terrain, leader
        self.route, self.routed_to = last_route, leader.points[-1]

    def directions(self, positions: Array, time: float) -> tuple[Array, Array]:
        """Unit vectors, and the distance at which to be standing."""
        leader = self.leader.at(time)
        offsets = leader[:, None] - positions
        distance = np.linalg.norm(offsets, axis=0)
        way = offsets / np.maximum(distance, 1e-9)
        hidden = ~self.terrain.sees(positions, leader[:, None])
        if hidden.any():
            cells = self.terrain.grid.index(positions[:, hidden])
            if np.linalg.norm(leader - self.routed_to) > STALE:
                route, self.routed_to = self.terrain.route(leader), leader
                if (route.distance[cells] < FAR).any():  # else the leader is inside something
                    self.route = route
            way[:, hidden] = self.route.direction[:, cells]
        return way, np.where(hidden, FAR, distance - STANDOFF)


class Arriving:
    """Along a route, then to a place of one's own near its goal.

    The places farthest from where people come in fill first, so nobody has to wade through those
    who already stand.
    """

    def __init__(self, terrain: Terrain, route: Route, spots: Array, positions: Array) -> None:
        self.terrain, self.route, self.spots = terrain, route, spots
        self.radius = float(route.distance[terrain.grid.index(spots)].max())
        self.depth = -route.distance[terrain.grid.index(spots)]
        if count := np.count_nonzero(outside := ~self.is_near(positions)):
            doors = self._entrances(positions[:, outside][:, :: -(-count // 100)])
            self.depth = np.linalg.norm(spots[:, :, None] - doors[:, None], axis=0).min(axis=1)
        self.is_free = np.ones(spots.shape[1], bool)
        self.claims = np.full(positions.shape[1], -1)

    def _entrances(self, points: Array) -> Array:
        grid = self.terrain.grid
        for _ in range(4 * sum(grid.shape)):
            cells = grid.index(points)
            outside = self.route.distance[cells] > self.radius + APPROACH
            if not outside.any():
                break
            points = points + self.route.direction[:, cells] * (outside * grid.cell)
        return points

    def is_near(self, positions: Array) -> Array:
        return self.route.distance[self.terrain.grid.index(positions)] <= self.radius + APPROACH

    def directions(self, positions: Array, is_going: Array) -> tuple[Array, Array]:
        """Unit vectors, and the distance that is left."""
        cells = self.terrain.grid.index(positions)
        way, left = self.route.direction[:, cells], self.route.distance[cells]
        placed = np.flatnonzero((self.claims >= 0) & is_going)
        lost = placed[~self.terrain.sees(positions[:, placed], self.spots[:, self.claims[placed]])]
        self.is_free[self.claims[lost]], self.claims[lost] = True, -1
        seeking = np.flatnonzero((self.claims < 0) & is_going & self.is_near(positions))
        for person in seeking[np.argsort(left[seeking])]:
            self._claim(person, positions[:, [person]])
        placed = np.flatnonzero((self.claims >= 0) & is_going)
        offsets = self.spots[:, self.claims[placed]] - positions[:, placed]
        left[placed] = np.linalg.norm(offsets, axis=0)
        way[:, placed] = offsets / np.maximum(left[placed], 1e-9)
        return way, left

    def _claim(self, person: int, position: Array) -> None:
        free = np.flatnonzero(self.is_free)
        effort = 0.5 * np.linalg.norm(self.spots[:, free] - position, axis=0)
        best = free[np.argsort(effort - self.depth[free])[:CHOICES]]
        for spot in best[self.terrain.sees(position, self.spots[:, best])][:1]:
            self.claims[person], self.is_free[spot] = spot, False

    def settle(self, person: int, position: Array) -> None:
        """Someone stays here, so those who wanted to stand here must choose again."""
        if self.claims[person] >= 0:
            self.is_free[self.claims[person]], self.claims[person] = True, -1
        taken = np.linalg.norm(self.spots.T - position, axis=1) < 0.7 * places.SNUG
        self.is_free &= ~taken
        self.claims[np.isin(self.claims, np.flatnonzero(taken))] = -1


def keeping_right(terrain: Terrain, positions: Array, way: Array, other: Route) -> Array:
    """Bends the way where another stream's route runs against it, so that lanes form."""
    against = np.maximum(-inner(way, other.direction[:, terrain.grid.index(positions)]), 0)
    right = np.zeros_like(way)
    right[0], right[1] = way[1], -way[0]
    room = terrain.room(terrain.grid.confined(positions + 0.4 * right + 0.6 * way))
    bent = way + right * (LANE * against**2 * np.clip(room / 0.3 - 0.5, 0, 1))
    return bent / np.maximum(np.linalg.norm(bent, axis=0), 1e-9)
