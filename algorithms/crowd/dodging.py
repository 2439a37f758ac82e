"""Keeping out of the way of moving obstacles, which come from further than the sensors reach.

Each person tries a few manoeuvres against what will happen, and takes the first that is safe.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..numerics.arrays import Array
from .layout import Layout
from .terrain import BODY
from .walkers import PIVOT, Agility, Walkers

TIMES = np.arange(1, 31) / 6  # seconds ahead: enough to turn round and cross a lane
# From the hips, at rest and at a speed of 1 or more: an open door can be passed closely, while a
# car gets a berth that others' jostling does not use up.
MARGINS = (0.4, 1.1)
REACTION = 0.4  # seconds before someone who stands sets off
# The turn from the route in degrees, and how far to go. Negative turns keep to the right.
ONWARD = ((0, np.inf), (-25, np.inf), (25, np.inf), (-50, np.inf), (50, np.inf), (0, 1.5), (0, 0))
FLEEING = tuple((turn, 3.0) for turn in (0, -45, 45, -90, 90, -135, 135, 180))  # from the heading


@dataclass(frozen=True, eq=False)
class Dodge:
    way: Array
    free: Array  # how far each may go
    gives_way: Array


def dodged(
    layout: Layout, walkers: Walkers, way: Array, free: Array, time: float, agility: Agility
) -> Dodge:
    """From the `way` that each would take, for the distance `free`."""
    routes, headings = (each[0] + 1j * each[1] for each in (way, walkers.heading))
    times = time + TIMES

    def room(places: Array) -> Array:
        """Beyond the margin."""
        rooms = (
            each.room(places, times) - np.interp(each.speeds(times), (0, 1), MARGINS)
            for each in layout.movers
        )
        return reduce(np.minimum, rooms)

    wished = _tried(walkers, slice(None), routes[None], free[None], agility)[0]
    gives_way = room(wished).min(axis=-1) < 0
    if not len(who := np.flatnonzero(gives_way)):
        return Dodge(way, free, gives_way)
    turns, distances = np.array(ONWARD + FLEEING).T[..., None]
    flees = (np.arange(len(turns)) >= len(ONWARD))[:, None]
    aims = np.where(flees, headings[who], routes[who]) * np.exp(1j * np.radians(turns))
    distances = np.where(flees, distances, np.minimum(distances, free[who]))
    places = _tried(walkers, who, aims, distances, agility)
    rooms = np.minimum(room(places), 0)
    # Whoever is too close already does best to get away soon.
    safety = rooms.min(axis=-1) + rooms.mean(axis=-1)
    walls = layout.terrain.room(np.stack([places.real, places.imag])).min(axis=-1) < BODY / 2
    safety[walls & (flees | (turns != 0))] = -np.inf
    chosen = safety.argmax(axis=0), np.arange(len(who))
    way, free = way.copy(), free.copy()
    way[:, who], free[who] = (aims[chosen].real, aims[chosen].imag), distances[chosen]
    return Dodge(way, free, gives_way)


def _tried(
    walkers: Walkers, who: Array | slice, aims: Array, distances: Array, agility: Agility
) -> Array:
    """Complex places (manoeuvres, people, times), turning and speeding up as one can."""
    start, heading = (
        (each[0] + 1j * each[1])[who, None] for each in (walkers.position, walkers.heading)
    )
    speed, pace = walkers.speed[who, None], walkers.pace[who, None]
    turns = np.angle(aims[..., None] / heading)
    pivoting = np.maximum(np.abs(turns) - 1, 0) / (PIVOT * agility.turning)
    going = np.maximum(TIMES - (speed == 0) * (REACTION + pivoting), 0)
    turned = agility.turning * (PIVOT * TIMES + (1 - PIVOT) * going)
    covered = np.cumsum(np.minimum(speed + agility.acceleration * going, pace), axis=-1) * TIMES[0]
    covered = np.minimum(covered, np.maximum(distances[..., None], speed**2 / agility.braking))
    steps = np.diff(covered, prepend=0) * heading * np.exp(1j * np.clip(turns, -turned, turned))
    return start + np.cumsum(steps, axis=-1)
