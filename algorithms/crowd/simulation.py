"""A whole crowd, tick by tick, until everyone stands."""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from .dodging import dodged
from .fields import FAR
from .guides import Arriving, Following, keeping_right
from .layout import Layout, Party
from .neighbours import nearest
from .queueing import Queue
from .safety import CLOSE, made_safe, right_of_way
from .steering import Pilot, View
from .terrain import BODY, SIGHT
from .traffic import Mover
from .walkers import Agility, Walkers, flyable, stopping_speed

NEIGHBOURS = 10
THERE = 0.25  # from one's place
PATIENCE = 1.5  # seconds without getting on, and one for each metre to go, before staying put
DEADLOCK = 10.0  # the same for everyone at once, anywhere, which ends the simulation
PACES, DELAY = 0.1, 1.5  # at a variety of 1: the spread of paces, and the latest start in seconds


@dataclass(frozen=True)
class Rules:
    agility: Agility = Agility()  # noqa: RUF009
    paces: tuple[float, float] = (0.0, np.inf)  # the slowest and the fastest that anyone may have
    variety: float = 1.0
    longest: float = 600.0  # seconds
    is_guarded: bool = True  # by the rules of safety and queueing


@dataclass(frozen=True, eq=False)
class Paths:
    tick: float
    positions: Array  # (ticks, people, dimensions)
    headings: Array  # (people, dimensions), at the end
    streams: Array  # (people,)
    paces: Array
    arrived: Array
    goals: Array  # (people, dimensions): where each one's ends up

    def run_into(self, mover: Mover) -> int:
        """How many people it touches."""
        places = self.positions.swapaxes(0, 1) @ (1, 1j)
        rooms = mover.room(places, self.tick * np.arange(len(self.positions)))
        return int((rooms.min(axis=1) < BODY / 2).sum())


class _Stream:
    """What one party's members know and have decided."""

    def __init__(self, layout: Layout, party: Party) -> None:
        self.terrain, self.party = layout.terrain, party
        self.others = [each.route for each in layout.parties if each is not party]
        self.following = Following(self.terrain, party.goal, party.route)
        self.arriving: Arriving | None = None
        count = party.starts.shape[1]
        self.is_going, self.arrived = np.ones(count, bool), np.zeros(count, bool)
        self.mark, self.marked_at = np.full(count, FAR), np.zeros(count)

    def guide(self, positions: Array, heading: Array, time: float) -> tuple[Array, Array]:
        if time < self.party.goal.times[-1]:
            self.marked_at[:] = time
            return self.following.directions(positions, time)
        party = self.party
        self.arriving = self.arriving or Arriving(self.terrain, party.route, party.spots, positions)
        claims = self.arriving.claims.copy()
        way, left = self.arriving.directions(positions, self.is_going)
        self.mark = np.where(claims == self.arriving.claims, self.mark, left)
        gained = left < self.mark - THERE
        self.mark[gained], self.marked_at[gained] = left[gained], time
        # Turning back for the last half step would look like circling.
        passed = (left < 3 * THERE) & ((way * heading).sum(axis=0) < 0.5)
        is_stuck = time - self.marked_at > np.minimum(PATIENCE + left, 0.7 * DEADLOCK)
        is_stuck[is_stuck] = self._has_company(positions, is_stuck)
        for person in np.flatnonzero(self.is_going & ((left < THERE) | passed | is_stuck)):
            self.arriving.settle(int(person), positions[:, person])
            self.is_going[person], self.arrived[person] = False, True
        for other in self.others:
            bent = keeping_right(self.terrain, positions, way, other)
            way = np.where(self.arriving.claims < 0, bent, way)
        return way, left * self.is_going

    def _has_company(self, positions: Array, chosen: Array) -> Array:
        """Whether they are near the goal, or at the back of those who stand there."""
        if not (self.arriving and chosen.any()):
            return chosen[chosen]
        beside = self.arrived[nearest(positions, CLOSE, 4)[:, chosen]].any(axis=0)
        return beside | self.arriving.is_near(positions[:, chosen])


def simulate(
    layout: Layout, pilot: Pilot, rules: Rules, seed: int, progress: Progress = silent
) -> Paths:
    terrain, agility, tick = layout.terrain, rules.agility, rules.agility.tick
    streams = [_Stream(layout, party) for party in layout.parties]
    counts = [party.starts.shape[1] for party in layout.parties]
    members = np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1])
    leaders = [party.goal for party in layout.parties if len(party.goal.times) > 1]
    random = np.random.default_rng([seed, 1])
    paces = agility.pace * (1 + PACES * rules.variety * random.uniform(-1, 1, sum(counts)))
    delays = random.uniform(0, DELAY * rules.variety, sum(counts))
    position = np.hstack([party.starts for party in layout.parties])
    walkers = Walkers(position, 0 * position, 0 * paces, np.clip(paces, *rules.paces))
    queue = Queue(sum(counts), agility)
    busy = max((each.end for each in layout.movers), default=0.0)
    history, farthest, done = [position], 1e-9, 0.0
    for stream, chosen in zip(streams, members, strict=True):
        stream.marked_at += delays[chosen] + 1

    for time in np.arange(0, rules.longest, tick).tolist():
        guides = [
            stream.guide(walkers.position[:, chosen], walkers.heading[:, chosen], time)
            for stream, chosen in zip(streams, members, strict=True)
        ]
        way, left = (np.hstack(each) for each in zip(*guides, strict=True))
        if not time:
            walkers = replace(walkers, heading=flyable(way))
        is_over = not any(stream.is_going.any() for stream in streams) and not walkers.speed.any()
        is_over |= time > DEADLOCK + max(stream.marked_at.max() for stream in streams)
        if is_over and time >= busy:
            break
        free = left * (time >= delays)
        if layout.movers:
            dodge = dodged(layout, walkers, way, free, time, agility)
            way, free = dodge.way, dodge.free
            for stream, chosen in zip(streams, members, strict=True):
                stream.marked_at[dodge.gives_way[chosen] & (time < busy)] = time
        top = np.minimum(walkers.pace, stopping_speed(free, agility))
        top = np.maximum(top, walkers.speed - agility.braking * tick)
        bodies = np.column_stack([walkers.position, *(each.at(time) for each in leaders)])
        moves = [(each.at(time + tick) - each.at(time)) / tick for each in leaders]
        velocities = np.column_stack([walkers.heading * walkers.speed, *moves])
        near = nearest(bodies, SIGHT, NEIGHBOURS)[:, : sum(counts)]
        offsets = bodies[:, near] - walkers.position[:, None]
        view = View(terrain, way, offsets, velocities[:, near], top)
        if rules.is_guarded:
            waited = time - np.hstack([stream.marked_at for stream in streams])
            has_turn = right_of_way(view, near, left, waited)
            moved = pilot(walkers, replace(view, offsets=offsets * ~has_turn), agility)
            if len(position) == 2:  # on foot
                starts = queue.starters(moved, view, near, left, has_turn)
                moved = queue.gated(walkers, moved, starts, top)
            moved = made_safe(walkers, moved, view, agility)
        else:
            moved = pilot(walkers, view, agility)
        walkers = replace(moved, position=terrain.grid.confined(moved.position))
        history.append(walkers.position)
        remaining = _remaining(layout, streams, members, walkers.position)
        farthest = max(farthest, remaining)
        progress(done := max(done, 1 - remaining / farthest, time / rules.longest))
    arrived = np.hstack([stream.arrived for stream in streams])
    which = np.repeat(np.arange(len(counts)), counts)
    positions = np.array(history).swapaxes(1, 2)
    goals = np.array([party.goal.points[-1] for party in layout.parties])[which]
    return Paths(tick, positions, walkers.heading.T, which, walkers.pace, arrived, goals)


def _remaining(
    layout: Layout, streams: list[_Stream], members: list[Array], positions: Array
) -> float:
    cells = layout.terrain.grid.index(positions)
    distances = (
        stream.party.route.distance[cells[chosen[stream.is_going]]]
        for stream, chosen in zip(streams, members, strict=True)
    )
    return sum(float(each[each < FAR].sum()) for each in distances)
