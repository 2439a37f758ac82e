"""Legs cannot creep: who is too slow to walk stands, until there is room for a few steps."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array
from .safety import GAP, is_first
from .steering import View
from .walkers import Agility, Walkers, inner

SLOWEST = 0.4  # of one's pace
BOUT = 0.9  # the shortest walk: a step to start and one to stop
REST = 0.6  # seconds, the shortest stand
TRUST = 0.5  # seconds for which someone who walks away is expected to keep going


class Queue:
    def __init__(self, count: int, agility: Agility) -> None:
        self.agility = agility
        self.rested = np.full(count, REST)  # seconds, or 0 for those who walk
        self.owed = np.zeros(count)  # what is left of the shortest walk

    def starters(
        self, wish: Walkers, view: View, near: Array, left: Array, has_turn: Array
    ) -> Array:
        """Of neighbours who could set off, the one with the least distance `left` does."""
        ready = (self.rested >= REST) & (wish.speed > 0) & (inner(wish.heading, view.way) > 0.5)
        ready &= (_room_ahead(wish.heading, view) > BOUT) | has_turn
        return ready & is_first(view, near, np.where(ready | (self.owed > 0), left, np.inf))

    def gated(self, before: Walkers, wish: Walkers, starts: Array, top: Array) -> Walkers:
        """The pilot's `wish`, at a speed that legs can have. `top` limits it."""
        agility, slowest = self.agility, SLOWEST * before.pace
        self.owed = np.where(starts, BOUT, self.owed)
        quicker = np.minimum(before.speed + agility.acceleration * agility.tick, top)
        slower = np.maximum(before.speed - agility.braking * agility.tick, 0)
        speed = np.select(
            [self.owed > 0, self.rested > 0, (wish.speed < slowest) & (top > slowest)],
            [np.maximum(wish.speed, np.minimum(quicker, 1.2 * slowest)), 0, slower],
            wish.speed,
        )
        self.owed = np.maximum(self.owed - speed * agility.tick, 0) * (speed > 0)
        self.rested = np.where(speed > 0, 0, self.rested + agility.tick)
        position = before.position + wish.heading * (speed * agility.tick)
        return replace(wish, position=position, speed=speed)


def _room_ahead(heading: Array, view: View) -> Array:
    ahead = inner(view.offsets, heading[:, None])
    overlap = GAP**2 - (inner(view.offsets, view.offsets) - ahead**2)
    leaving = np.maximum(inner(view.velocities, heading[:, None]), 0) * TRUST
    room = ahead + leaving - np.sqrt(np.maximum(overlap, 0))
    return np.where((ahead > 0) & (overlap > 0), room, np.inf).min(axis=0)
