"""Five range sensors, and what the network makes of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from .network import respond
from .terrain import SIGHT, Terrain
from .walkers import Agility, Walkers, inner

ANGLES = np.radians([-60, -25, 0, 25, 60])
RAYS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)
TRACES = 4  # steps of sphere tracing along a ray
PAIRS = 10_000  # of people, sensed at once: more would not fit the processor's cache
PERSONAL = 0.65  # a sensor meets someone when their hips would be this close


@dataclass(frozen=True, eq=False)
class View:
    """What each walker has around them."""

    terrain: Terrain
    way: Array  # (dimensions, people): the direction of their route
    offsets: Array  # (dimensions, neighbours, people), to the others; zero for nobody
    velocities: Array  # of those others
    top: Array  # the speed that they may have now


Pilot = Callable[[Walkers, View, Agility], Walkers]
"""Moves everyone on by one tick."""


def wall_ranges(terrain: Terrain, walkers: Walkers, side: Array) -> Array:
    """(sensors, people). A ray that grazes a wall reads short, as a cone would."""
    rays = RAYS[:, :1] * walkers.heading[:, None] + RAYS[:, 1:] * side[:, None]
    ranges = np.tile(terrain.room(walkers.position), (len(RAYS), 1))
    for _ in range(TRACES):
        ranges += terrain.room(walkers.position[:, None] + rays * ranges)
    return ranges


def people_ranges(walkers: Walkers, view: View, side: Array) -> Array:
    """(sensors, people): how far one gets along each ray at one's pace, if the others keep going.

    So someone who walks on ahead is no obstacle, and someone about to cross is one
    (Moussaid, Helbing and Theraulaz 2011).
    """
    ones = np.ones((len(RAYS), 1), np.float32)
    closing, relative = np.hstack([RAYS, -ones]), np.hstack([-2 * RAYS, ones])
    plane = (walkers.heading[:, None], side[:, None])
    nearness = np.full((len(RAYS), len(walkers.speed)), 1 / SIGHT, np.float32)
    batch = max(PAIRS // len(walkers.speed), 1)
    for first in range(0, view.offsets.shape[1], batch):
        offset = view.offsets[:, first : first + batch]
        drift = view.velocities[:, first : first + batch] / walkers.pace
        # They meet at the range r for which a r^2 - 2 b r + c = 0, and this is 1 / r.
        terms = [*(inner(drift, axis) for axis in plane), inner(drift, drift) + 1.0001]
        a = relative @ np.reshape(terms, (3, -1))
        b = closing @ np.reshape([inner(offset, axis) for axis in (*plane, drift)], (3, -1))
        c = np.maximum(inner(offset, offset) - PERSONAL**2, 0.02).ravel()
        a *= -c
        a += b * b
        with np.errstate(invalid="ignore"):  # NaN for those who never meet, which fmax skips
            b += np.sqrt(a, out=a)
        b /= c
        for each in b.reshape(len(RAYS), -1, len(walkers.speed)).swapaxes(0, 1):
            np.fmax(nearness, each, out=nearness)
    return 1 / nearness


def network_pilot(genomes: Array) -> Pilot:
    """In the air the network runs twice, to turn and to climb, and the lesser push counts."""

    def pilot(walkers: Walkers, view: View, agility: Agility) -> Walkers:
        pushes, turns = [], []
        for side in walkers.sides():
            walls = wall_ranges(view.terrain, walkers, side)
            ranges = np.minimum(walls, people_ranges(walkers, view, side))
            bearing = np.arctan2(inner(view.way, side), inner(view.way, walkers.heading))
            slowness = 1 - walkers.speed / walkers.pace
            push, turn = respond(genomes, np.vstack([1 - ranges / SIGHT, slowness, bearing]))
            pushes.append(push)
            turns.append(turn)
        return walkers.advanced(np.min(pushes, axis=0), turns, view.top, agility)

    return pilot
