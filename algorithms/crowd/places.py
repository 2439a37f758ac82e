"""Where people stand at the start and at the end: irregular, and never too close."""

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array
from .fields import FAR
from .terrain import Route, Terrain

ROOMY, SNUG = 1.0, 0.75  # between neighbours
OFF_WALLS = 0.45
TRIES = 60  # candidates for each place


def around(
    terrain: Terrain,
    route: Route,
    count: int,
    spacing: float,
    taken: list[Array],
    random: np.random.Generator,
) -> Array:
    """Up to `count` places (dimensions, count), the nearest to the route's goal on foot."""
    grid = terrain.grid
    cells = np.flatnonzero((route.distance < FAR) & (terrain.clearance >= OFF_WALLS))
    wanted = count + sum(each.shape[1] for each in taken)
    share = (spacing / grid.cell) ** len(grid.shape)  # cells that one place takes, at the least
    cells = cells[np.argsort(route.distance[cells], kind="stable")[: int(3 * share * wanted) + 9]]
    if not len(cells):
        return np.empty((len(grid.shape), 0))
    ranks = np.sort(random.integers(len(cells), size=TRIES * wanted + 200))
    return _apart(_within(terrain, cells[ranks], random), count, spacing, taken)


def scattered(
    terrain: Terrain, area: Array, count: int, taken: list[Array], random: np.random.Generator
) -> Array:
    """`count` places (dimensions, count), spread over the cells that the mask `area` marks."""
    cells = np.flatnonzero(area & (terrain.clearance >= OFF_WALLS))
    if not len(cells):
        raise UserError("The start area lies inside obstacles or is walled in: move it")
    dimensions = len(terrain.grid.shape)
    even = terrain.grid.cell * (len(cells) / count) ** (1 / dimensions)
    points = _within(terrain, random.choice(cells, TRIES * count), random)
    places = _apart(points, count, max(0.6 * even, SNUG), taken)
    if places.shape[1] < count:  # filled from one side, an area holds more
        places = _apart(points[:, np.argsort(points[0])], count, SNUG, taken)
    if places.shape[1] < count:
        raise UserError(
            f"The start area has room for about {places.shape[1]:,}, not {count:,}: "
            "enlarge it, or lower the count"
        )
    return places


def _within(terrain: Terrain, cells: Array, random: np.random.Generator) -> Array:
    centres = terrain.grid.centres(cells)
    leeway = np.minimum(terrain.clearance[cells] - OFF_WALLS, 0.49 * terrain.grid.cell)
    return centres + random.uniform(-1, 1, centres.shape) * leeway


def _apart(points: Array, count: int, spacing: float, taken: list[Array]) -> Array:
    """Takes the points in turn, and skips those too close to one that was taken."""
    order = np.argsort(points[0], kind="stable")
    along = points[0, order]
    is_free = np.ones(points.shape[1], bool)

    def occupy(point: Array) -> None:
        strip = order[slice(*np.searchsorted(along, (point[0] - spacing, point[0] + spacing)))]
        is_free[strip[np.linalg.norm(points[:, strip].T - point, axis=1) < spacing]] = False

    for point in (point for each in taken for point in each.T):
        occupy(point)
    chosen: list[int] = []
    while len(chosen) < count and is_free[index := int(is_free.argmax())]:
        chosen.append(index)
        occupy(points[:, index])
    return points[:, chosen]
