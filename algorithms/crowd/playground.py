"""Where the shipped network grew up: a maze of slanted fences with gaps, and round pillars."""

import numpy as np

from ..numerics.arrays import Array
from .episodes import GROUP, Course, Episodes
from .fields import FAR
from .grid import Grid
from .terrain import Terrain
from .walkers import Agility, Walkers, flyable

SIDE = 44.0
FENCES, PILLARS, GOALS = 7, 30, 12


def playground(random: np.random.Generator) -> Course:
    grid = Grid.covering(np.zeros(2), np.full(2, SIDE), 0.1)
    points = grid.centres(np.arange(grid.size)).T
    blocked = np.zeros(grid.size, bool)
    for centre in random.uniform(2, SIDE - 2, (PILLARS, 2)):
        blocked |= np.linalg.norm(points - centre, axis=1) < random.uniform(0.2, 1.2)
    for centre in random.uniform(6, SIDE - 6, (FENCES, 2)):
        along, across = np.abs((points - centre) @ _turn(random.uniform(0, np.pi))).T
        blocked |= (across < 0.15) & (along < 9) & (along % 6 > random.uniform(0.6, 1.0))
    terrain = Terrain.of(grid, blocked)
    goals = points[random.choice(np.flatnonzero(terrain.clearance > 1.5), GOALS)]
    return Course.of(terrain, [terrain.route(goal) for goal in goals])


def encounters(course: Course, count: int, random: np.random.Generator) -> Episodes:
    """In each, one or two parties are about to pass the same spot, often a narrow one."""
    groups: list[tuple[Array, Array]] = []
    while len(groups) < count:
        if group := _encounter(course, random):
            groups.append(group)
    position, routes = (np.hstack(each) for each in zip(*groups, strict=True))
    way = course.directions[:, course.cells(routes, position)]
    heading = flyable(way + random.normal(0, 0.3, way.shape))
    agility = Agility(pace=random.uniform(1.0, 1.6), turning=random.uniform(1.0, 2.0))
    pace = agility.pace * random.uniform(0.88, 1.12, len(routes))
    speed = pace * np.repeat(random.choice([0.0, 0.6, 0.9], count), GROUP)
    trips = random.uniform(4.0, 8.0, len(routes))
    return Episodes(course, Walkers(position, heading, speed, pace), routes, trips, agility)


def _encounter(course: Course, random: np.random.Generator) -> tuple[Array, Array] | None:
    grid = course.terrain.grid
    parties = random.choice(GOALS, random.integers(1, 3), replace=False)
    # Following a route for a while leads to the corners and gaps where people meet.
    spot = random.uniform(3, SIDE - 3, (2, 1))
    for _ in range(random.integers(60)):
        spot = spot + 0.2 * course.directions[:, course.cells(parties[:1], spot)]
    if len(parties) > 1 and course.terrain.room(spot)[0] < 1.2:
        parties = parties[:1]
    routes = np.resize(parties, 300)
    points = grid.confined(spot + random.uniform(-5, 5, (2, len(routes))))
    cells = course.cells(routes, points)
    there, here = course.distances[course.cells(routes, spot)], course.distances[cells]
    fits = (there > 8) & (here < FAR) & (here > there) & (course.terrain.room(points) > 0.45)
    detour = np.linalg.norm(points - spot, axis=0) - (here - there)
    order = np.argsort(np.abs(here - there - 2.5) + random.uniform(0.5, 3) * np.abs(detour))
    chosen: list[int] = []
    for index in order[fits[order]]:
        gaps = np.linalg.norm(points[:, chosen] - points[:, [index]], axis=0)
        if (gaps > np.where(routes[chosen] == routes[index], 0.8, 1.8)).all():
            chosen.append(index)
            if len(chosen) == GROUP:
                return points[:, chosen], routes[chosen]
    return None


def _turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
