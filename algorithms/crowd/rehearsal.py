"""Encounters to train on, taken from a run through the animator's own scene."""

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array, length
from .episodes import GROUP, Course, Episodes
from .fields import FAR
from .layout import Layout
from .safety import GAP
from .simulation import Paths
from .walkers import Agility, Walkers, flyable

SHORTEST, LONGEST = 1.5, 7.0  # what is left of someone's way in an encounter
MOMENTS = 20_000  # of someone under way, which are kept to draw from
CANDIDATES = 600  # of those, from which one group is picked
ENCOUNTERS = 200


class Rehearsal:
    """A group is someone and their neighbours. In a small crowd, other moments fill it up."""

    def __init__(self, layout: Layout, paths: Paths, agility: Agility, seed: int) -> None:
        self.course = Course.of(layout.terrain, [party.route for party in layout.parties])
        self.agility = agility
        positions = paths.positions[:-1].transpose(2, 0, 1)
        left = self.course.distances[self.course.cells(paths.streams, positions)]
        left = np.where(left < FAR, left - left[-1], 0)
        every = max(int(np.count_nonzero(left > SHORTEST)) // MOMENTS, 1)
        ticks, people = np.nonzero(left[::every] > SHORTEST)
        ticks *= every
        self.points = paths.positions[ticks, people]
        self.velocities = (paths.positions[ticks + 1, people] - self.points) / paths.tick
        self.routes, self.paces = paths.streams[people], paths.paces[people]
        self.trips = np.minimum(left[ticks, people], LONGEST)
        random = np.random.default_rng([seed, 3])
        anchors = random.permutation(len(ticks))[:ENCOUNTERS]
        groups = (self._group(anchor, ticks) for anchor in anchors)
        self.groups = np.array([group for group in groups if len(group) == GROUP])
        if not len(self.groups):
            raise UserError("The way is too short to train on: move the goal, or raise the count")

    def _group(self, anchor: int, ticks: Array) -> list[int]:
        remoteness = length(self.points - self.points[anchor]) + 10 * (ticks != ticks[anchor])
        candidates = np.argsort(remoteness, kind="stable")[:CANDIDATES]
        chosen: list[int] = []
        while len(candidates) and len(chosen) < GROUP:
            chosen.append(candidates[0])
            candidates = candidates[length(self.points[candidates] - self.points[chosen[-1]]) > GAP]
        return chosen

    def encounters(self, count: int, random: np.random.Generator) -> Episodes:
        chosen = random.choice(self.groups, count).ravel()
        position, routes = self.points[chosen].T, self.routes[chosen]
        way = self.course.directions[:, self.course.cells(routes, position)]
        velocity = self.velocities[chosen]
        heading = flyable(velocity.T + 0.1 * way)
        walkers = Walkers(position, heading, length(velocity), self.paces[chosen])
        return Episodes(self.course, walkers, routes, self.trips[chosen], self.agility)
