"""From meshes, starts and goals to a terrain with routes. All refusals are made here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from . import places
from .fields import FAR
from .grid import Grid, covered
from .guides import Target
from .hollows import filled
from .terrain import BODY, COMFORT, SIGHT, Route, Terrain
from .traffic import ANKLE, HEAD, Mover

DAWDLING = 0.8  # a second: the pace at which the last of a crowd gets on, detours and all
SETTING_OFF = 3.0  # seconds for which no moving obstacle comes to where people start
DETOUR = 30.0  # obstacles count up to this far beyond the starts and goals, or as far as they span
# By the number of dimensions: the finest cell, the coarsest, and the most cells.
FINEST, COARSEST, CELLS = {2: 0.1, 3: 0.3}, {2: 0.5, 3: 3.0}, {2: 1_000_000, 3: 400_000}


@dataclass(frozen=True, eq=False)
class Stream:
    """People with one start and one goal. Points are flat on the ground, and spatial in the air."""

    count: int
    start: Array  # a point (dimensions,), or an area's triangles (count, 3, 3)
    goal: Target | None  # None to gather in their own midst


@dataclass(frozen=True, eq=False)
class Party:
    """A stream that is ready to go."""

    starts: Array  # (dimensions, people)
    goal: Target
    route: Route  # to where the goal ends up
    spots: Array  # (dimensions, people): where to stand there


@dataclass(frozen=True, eq=False)
class Layout:
    terrain: Terrain
    parties: tuple[Party, ...]
    movers: tuple[Mover, ...] = ()


@dataclass(frozen=True, eq=False)
class _Grounds:
    """Where one may walk, start and stay. The last two keep clear of moving obstacles."""

    walking: Terrain
    starting: Terrain
    staying: Terrain


def lay_out(
    obstacles: list[Array],
    streams: list[Stream],
    dimensions: int,
    seed: int,
    progress: Progress = silent,
    movers: Sequence[Mover] = (),
    fills: bool = True,
) -> Layout:
    """`obstacles` holds each mesh's triangles (count, 3, 3). The floor is at the height 0.

    On the ground, it `fills` their hollows.
    """
    marks = [stream.start.reshape(-1, stream.start.shape[-1])[:, :dimensions] for stream in streams]
    marks += [stream.goal.points for stream in streams if stream.goal]
    points = np.vstack(marks)
    if dimensions == 2:
        obstacles = [_in_the_way(each, points) for each in obstacles]
    triangles = np.vstack([np.empty((0, 3, 3)), *obstacles])
    crowd = sum(stream.count for stream in streams)
    sweeps = [each.swept(0, each.end) for each in movers]
    grid = _grid(points, triangles.reshape(-1, 3)[:, :dimensions], crowd)
    blocked = covered(grid, triangles, (ANKLE, HEAD), stage(progress, 0, 0.3))

    def with_(mask: Array, more: Sequence[Array]) -> Array:
        return mask | covered(grid, np.vstack([triangles[:0], *more]), (ANKLE, HEAD))

    def laid(mask: Array, keeps_clear: bool) -> tuple[Terrain, tuple[Party, ...]]:
        terrain = Terrain.of(grid, mask)
        grounds = _Grounds(terrain, terrain, terrain)
        if movers:
            early = [each.swept(0, SETTING_OFF * keeps_clear) for each in movers]
            grounds = replace(grounds, starting=Terrain.of(grid, with_(mask, early)))
        if movers and keeps_clear:
            grounds = replace(grounds, staying=Terrain.of(grid, with_(mask, sweeps)))
        random, parties = np.random.default_rng([seed, 0]), list[Party]()
        for number, stream in enumerate(streams):
            part = stage(progress, *(0.3 + 0.7 * n / len(streams) for n in (number, number + 1)))
            parties.append(_party(grounds, stream, parties, random, part))
        return terrain, tuple(parties)

    # Routes do best to avoid hollows, and the places where things soon come to rest. Where that
    # leaves no way or no room, as with a gate that shuts, they do without.
    wider = blocked
    if fills and dimensions == 2:
        needed = _needed(grid, streams).reshape(grid.shape)
        wider = filled(blocked.reshape(grid.shape), needed, round(COMFORT / grid.cell)).ravel()
    soon = float(np.linalg.norm(np.ptp(points, axis=0))) / DAWDLING
    parked = [each for each in movers if each.stays and each.end < soon]
    wider = with_(wider, [each.swept(each.end, each.end) for each in parked])
    if movers or (wider != blocked).any():
        with suppress(UserError):
            others = (replace(each, stays=False) if each in parked else each for each in movers)
            return Layout(*laid(wider, True), tuple(others))
    return Layout(*laid(blocked, False), tuple(movers))


def _needed(grid: Grid, streams: list[Stream]) -> Array:
    """The cells in which anyone starts, or to which anyone is led."""
    needed = np.zeros(grid.size, bool)
    for stream in streams:
        if stream.start.ndim == 1:
            needed[grid.index(stream.start[:, None])] = True
        else:
            needed |= _area(grid, stream.start)
        if stream.goal:
            needed[grid.index(stream.goal.points.T)] = True
    return needed


def _in_the_way(triangles: Array, marks: Array) -> Array:
    """A flat mesh is a floor if a start or a goal is on it, and else a pond or a flower bed."""
    heights = triangles[..., 2]
    if not len(triangles) or heights.max() >= ANKLE:
        return triangles[(heights.max(axis=1) >= ANKLE) & (heights.min(axis=1) <= HEAD)]
    corners = triangles[..., :2].reshape(-1, 2)
    if ((marks >= corners.min(axis=0)) & (marks <= corners.max(axis=0))).all(axis=1).any():
        return triangles[:0]
    return triangles * (1, 1, 0) + (0, 0, HEAD / 2)


def _grid(marks: Array, corners: Array, crowd: int) -> Grid:
    dimensions = marks.shape[1]
    low, high = marks.min(axis=0), marks.max(axis=0)
    if len(corners):
        beyond = max(DETOUR, *(high - low))
        corners = np.clip(corners, low - beyond, high + beyond)
        low, high = np.minimum(low, corners.min(axis=0)), np.maximum(high, corners.max(axis=0))
    margin = 2 * SIGHT + places.ROOMY * crowd ** (1 / dimensions)
    cell = (np.prod(high - low + 2 * margin) / CELLS[dimensions]) ** (1 / dimensions)
    if not cell <= COARSEST[dimensions]:
        raise UserError(
            "The start, the goal and the obstacles span too large a space for a figure of this "
            "size: bring them closer together"
        )
    cell = max(float(cell), FINEST[dimensions])
    # Whole cells from the origin, so that a wall falls on the same cells wherever the goal is.
    return Grid.covering(
        (np.floor((low - margin) / cell) - 2.5) * cell, high + margin + 2 * cell, cell
    )


def _party(
    grounds: _Grounds,
    stream: Stream,
    earlier: list[Party],
    random: np.random.Generator,
    progress: Progress,
) -> Party:
    terrain, grid = grounds.walking, grounds.walking.grid
    taken = [party.starts for party in earlier]
    route = (
        _route(terrain, stream.goal.points[-1], stage(progress, 0, 0.5)) if stream.goal else None
    )
    if stream.start.ndim == 1:
        home = terrain.route(stream.start, stage(progress, 0.5, 1))
        is_open = home.distance < FAR
        if not is_open.any():
            raise UserError("The start is inside an obstacle: move it into the open")
        _check_connected(terrain, is_open, route)
        taken.append(stream.start[:, None])  # where the original stands
        starts = places.around(grounds.starting, home, stream.count, places.ROOMY, taken, random)
        if starts.shape[1] < stream.count:
            raise UserError(
                f"There is room for about {starts.shape[1]:,} around the start, not "
                f"{stream.count:,}: lower the count, or move it into the open"
            )
    else:
        area = _area(grid, stream.start)
        _check_connected(terrain, area, route)
        reached = route or terrain.route(_midst(terrain, area), stage(progress, 0, 0.5))
        starts = places.scattered(
            grounds.starting, area & (reached.distance < FAR), stream.count, taken, random
        )

    goal = stream.goal or Target.still(_middle(starts))
    route = route or _route(terrain, goal.points[-1], silent)
    taken = [party.spots for party in earlier] + [goal.points[-1:].T] * (len(goal.times) > 1)
    spots = places.around(grounds.staying, route, stream.count, places.SNUG, taken, random)
    if spots.shape[1] < stream.count:
        raise UserError(
            f"There is room for about {spots.shape[1]:,} to stand at the goal, not "
            f"{stream.count:,}: lower the count, or move it into the open"
        )
    return Party(starts, goal, route, spots)


def _route(terrain: Terrain, goal: Array, progress: Progress) -> Route:
    route = terrain.route(goal, progress)
    if not (route.distance < FAR).any():
        raise UserError("The goal is inside an obstacle: move it into the open")
    return route


def _check_connected(terrain: Terrain, start: Array, route: Route | None) -> None:
    if not route or (route.distance[start] < FAR).any():
        return
    grid = terrain.grid
    outdoors = grid.index((grid.origin + 1.5 * grid.cell + 2 * BODY)[:, None])[0]
    which = "start" if route.distance[outdoors] < FAR else "goal"
    raise UserError(
        f"The {which} is inside an obstacle or walled in: move it, or open a gap wider than a body"
    )


def _area(grid: Grid, triangles: Array) -> Array:
    """On the ground a mesh's outline from above, in the air the box around it."""
    if len(grid.shape) == 2:
        return covered(grid, triangles * (1, 1, 0), (-1.0, 1.0))
    corners = triangles.reshape(-1, 3)
    low, high = corners.min(axis=0) - grid.cell / 2, corners.max(axis=0) + grid.cell / 2
    centres = grid.centres(np.arange(grid.size)).T
    return ((centres >= low) & (centres <= high)).all(axis=1)


def _midst(terrain: Terrain, area: Array) -> Array:
    """The most open spot of an area, which is unlikely to be the inside of an obstacle."""
    return terrain.grid.centres(np.argmax(area * (terrain.clearance + COMFORT), keepdims=True))[
        :, 0
    ]


def _middle(starts: Array) -> Array:
    """Where the most central member stands: unlike their mean, it is never in an obstacle."""
    return starts[:, np.linalg.norm(starts.T - starts.mean(axis=1), axis=1).argmin()]
