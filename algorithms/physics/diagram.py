"""A moment's balance as lines to draw."""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np

from ..body.ground_plane import level, level_axes, spatial
from ..numerics.arrays import Array
from .balance import UNLOADED, Balance, free_fall
from .dynamics import Body
from .support import SOLE

TRAIL = 0.8  # seconds on each side
BALL, SPOT = 0.04, 0.02  # sizes: the radii at the centres of mass and of pressure
ARROW = 0.35  # sizes for a force of the body's weight
CIRCLE = np.exp(2j * np.pi * np.arange(49) / 48)


class Line(Enum):
    CENTRE = auto()  # of mass, with its plumb line
    PATH = auto()  # that it takes
    FREE_FALL = auto()  # between the ends of each flight on that path
    SUPPORT = auto()
    FORCE = auto()  # from the centre of pressure, where the ground can give it
    EXCESS = auto()  # where it cannot


def diagram(balance: Balance, body: Body, at: int) -> Iterator[tuple[Line, Array]]:
    """Each line's points (count, 3) in the world."""
    for line, points in _lines(balance, body, at):
        yield line, points * body.size


def _lines(balance: Balance, body: Body, at: int) -> Iterator[tuple[Line, Array]]:
    support, path, up = balance.support, balance.centres, body.up
    first, stop = max(at - round(TRAIL * support.rate), 0), at + round(TRAIL * support.rate) + 1
    yield Line.PATH, path[first:stop]
    for flight in balance.flights:
        if flight.first < stop and flight.stop > first:
            ends, count = path[[flight.first, flight.stop - 1]], flight.stop - flight.first
            yield Line.FREE_FALL, free_fall(ends[0], ends[1], count, body, support.rate)
    ring = BALL * np.c_[CIRCLE.real, CIRCLE.imag]
    for plane in (level_axes(up), *([axis, up] for axis in level_axes(up))):
        yield Line.CENTRE, path[at] + ring @ plane
    if not balance.standing[at]:
        return
    yield Line.CENTRE, np.array([path[at], path[at] + (support.ground[at] - path[at] @ up) * up])
    ends = support.soles[at, support.touching[at]].reshape(-1, 3)
    furthest = (level(ends, up) * CIRCLE[:, None].conj()).real.argmax(axis=1)
    yield Line.SUPPORT, ends[furthest] + spatial(SOLE * CIRCLE, up)
    if balance.force[at] @ up > UNLOADED:
        kind = Line.EXCESS if balance.outside[at] or balance.slipping[at] else Line.FORCE
        yield kind, balance.pressed[at] + spatial(SPOT * CIRCLE, up)
        yield kind, balance.pressed[at] + np.outer((0, ARROW), balance.force[at])
