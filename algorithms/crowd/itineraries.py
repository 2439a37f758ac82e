"""One person's moves: a beam search through the graph that keeps to a timetable.

Lengths are in that person's sizes. A move may be played a little faster or slower, which keeps its
feet planted and makes up for the speeds that the graph lacks.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..locomotion.walker import RESTING
from ..locomotion.ways import Way, measured, rounded
from ..numerics.arrays import Array, clamped, runs
from .repertoire import STANDING, Graph

BEAM = 24
HASTE = (0.85, 1.18)  # the least and the most of its own duration that a move takes
SHORTEST_REST = 0.6  # seconds
SHORTEST_WAY = 0.3  # that is worth a start and a stop
# What costs alike. Fitted on CMU subject 16 and the demo's examples, in a doorway.
ASIDE, ASKEW, BEHIND, MISS = 0.05, 0.25, 0.12, 0.04  # off the way, its heading, its time, its end
HURRY, TURN, SURGE = 0.1, 0.3, 0.25  # logarithm of the haste, radians, logarithm of the speed
SQUARE = np.radians(14)  # within which one faces something
GLANCE = np.radians(12)  # by which individuals face past it
REACTION = (0.2, 1.0)  # seconds between arriving and turning


@dataclass(frozen=True, eq=False)
class Itinerary:
    """Between the end of one move and the start of the next, the person stands."""

    moves: Array
    times: Array  # (moves, 2): the start and the end of each
    places: Array  # (moves + 1,), complex: before each move, and after the last
    headings: Array


@dataclass(eq=False)
class _Person:
    graph: Graph
    places: list[complex]
    headings: list[float]
    moves: list[int] = field(default_factory=list)
    times: list[tuple[float, float]] = field(default_factory=list)

    @property
    def time(self) -> float:
        return self.times[-1][1] if self.times else 0.0

    def add(self, move: int, start: float, end: float) -> None:
        self.moves.append(move)
        self.times.append((start, end))
        self.places.append(
            self.places[-1] + self.graph.shifts[move] * np.exp(1j * self.headings[-1])
        )
        self.headings.append(self.headings[-1] + self.graph.turns[move])

    def face(self, heading: float, within: float, start: float) -> None:
        graph = self.graph
        pivots = np.flatnonzero((graph.entries == STANDING) & (graph.exits == STANDING))
        while abs(turn := np.angle(np.exp(1j * (heading - self.headings[-1])))) > within:
            move = int(pivots[np.abs(graph.turns[pivots] - turn).argmin()])
            start = max(start, self.time)
            self.add(move, start, start + graph.durations[move])


@dataclass(frozen=True, eq=False)
class Planner:
    graph: Graph
    curvature: float  # to which corners are rounded

    def itinerary(self, places: Array, rate: float, focus: complex | None, seed: int) -> Itinerary:
        """At the complex `places` on each sample, as well as legs can, then facing the `focus`."""
        random = np.random.default_rng([seed, 3])
        if measured(places)[-1] < SHORTEST_WAY:
            way = Way.arc(places[0], float(np.angle(places[-1] - places[0] - 1e-9j)), 0, 1)
            due = np.zeros(len(places))
        else:
            way, due = rounded(places, self.curvature)
        person = _Person(self.graph, [complex(places[0])], [float(way.heading(0.0))])
        times, moving = np.arange(len(due)) / rate, np.diff(due) * rate > RESTING
        for first, stop in runs(~moving):
            is_between = first > 0 and stop < len(moving)
            moving[first:stop] = is_between and stop - first < SHORTEST_REST * rate
        bouts, distance = runs(moving), 0.0
        for number, (first, stop) in enumerate(bouts, 1):
            goal = due[-1 if number == len(bouts) else (stop + bouts[number, 0]) // 2]
            if goal - distance >= max(SHORTEST_WAY, self._to_stand[-1] / 2):
                ahead = complex(way.place(np.array([min(distance + 1, goal)]))[0])
                person.face(float(np.angle(ahead - person.places[-1])), 2.5 * SQUARE, 0)
                bout = slice(first, stop + 1)
                distance = self._walk(person, way, distance, goal, due[bout], times[bout])
        if focus is not None and abs(focus - person.places[-1]) > SHORTEST_WAY:
            heading = np.angle(focus - person.places[-1]) + random.uniform(-GLANCE, GLANCE)
            person.face(float(heading), SQUARE, person.time + random.uniform(*REACTION))
        return Itinerary(
            np.array(person.moves, int),
            np.reshape(person.times, (-1, 2)),
            np.array(person.places),
            np.array(person.headings),
        )

    @cached_property
    def _leaving(self) -> list[Array]:
        """The moves from each node, but for turns on the spot."""
        graph = self.graph
        steps = (graph.entries != STANDING) | (graph.exits != STANDING)
        nodes = range(graph.entries.max() + 1)
        return [np.flatnonzero((graph.entries == node) & steps) for node in nodes]

    @cached_property
    def _to_stand(self) -> Array:
        """The shortest way from each node to standing; and last, from standing to standing."""
        graph, lengths = self.graph, np.abs(self.graph.shifts)
        left = np.where(np.arange(len(self._leaving)) == STANDING, 0, np.inf)
        for _ in self._leaving:
            np.minimum.at(left, graph.entries, lengths + left[graph.exits])
        return np.r_[left, (lengths + left[graph.exits])[self._leaving[STANDING]].min()]

    def _walk(
        self, person: _Person, way: Way, distance: float, goal: float, due: Array, times: Array
    ) -> float:
        """From standing at one distance along the way to standing near another, which it gives."""
        graph, end = self.graph, complex(way.place(np.array([goal]))[0])
        lengths = np.abs(graph.shifts)
        speeds = np.log(lengths / graph.durations + RESTING)
        places, headings = np.array(person.places[-1:]), np.array(person.headings[-1:])
        along, clocks, costs = np.array([distance]), np.array([person.time]), np.zeros(1)
        nodes, paces = np.array([STANDING]), np.zeros(1)
        layers: list[tuple[Array, ...]] = []
        best, last = np.inf, (0, 0, distance)
        while len(nodes):
            choices = [self._leaving[node] for node in nodes.tolist()]
            moves, olds = (
                np.concatenate(choices),
                np.repeat(range(len(nodes)), [*map(len, choices)]),
            )
            places = places[olds] + graph.shifts[moves] * np.exp(1j * headings)[olds]
            headings, along = headings[olds] + graph.turns[moves], along[olds] + lengths[moves]
            bearings = way.heading(along)
            seen = (places - way.place(along)) * np.exp(-1j * bearings)
            along, nodes, usual = along + seen.real, graph.exits[moves], graph.durations[moves]
            wanted, stops = np.interp(along, due, times), nodes == STANDING
            # One waits so long that the start ends on time.
            starts = clocks[olds] if layers else np.maximum(wanted - usual, clocks[0])
            hastes = np.where(stops | (not layers), 1, clamped((wanted - starts) / usual, *HASTE))
            clocks, pace = starts + usual * hastes, speeds[moves] - np.log(hastes)
            lags = (np.interp(clocks, times, due) - along) / BEHIND
            askew = (headings - bearings + np.pi) % (2 * np.pi) - np.pi
            costs = costs[olds] + (seen.imag / ASIDE) ** 2 + (askew / ASKEW) ** 2
            costs += (np.log(hastes) / HURRY) ** 2 + (graph.turns[moves] / TURN) ** 2
            costs += np.where(
                stops,
                np.abs((places - end) / MISS) ** 2,
                4 * np.hypot(1, lags) - 4 + ((pace - paces[olds]) / SURGE) ** 2 * bool(layers),
            )
            layers.append((olds, moves, starts, clocks))
            if stops.any() and costs[stops].min() < best:
                index = int(np.where(stops, costs, np.inf).argmin())
                best, last = costs[index], (len(layers), index, float(along[index]))
            bounds = costs + (np.maximum(along + self._to_stand[nodes] - goal, 0) / MISS) ** 2
            kept = np.flatnonzero(~stops & (bounds < best))
            kept = kept[np.argsort(bounds[kept], kind="stable")[:BEAM]]
            layers[-1] += (kept,)
            places, headings, along, clocks, costs, nodes, paces = (
                each[kept] for each in (places, headings, along, clocks, costs, nodes, pace)
            )
        depth, index, reached = last
        taken = []
        for level in reversed(range(depth)):
            olds, moves, starts, clocks, _ = layers[level]
            taken.append((int(moves[index]), float(starts[index]), float(clocks[index])))
            index = layers[level - 1][-1][olds[index]] if level else 0
        for step in reversed(taken):
            person.add(*step)
        return reached
