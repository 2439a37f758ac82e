"""Links from each moment to those most like it nearby in time. Ranks need no threshold."""

from collections.abc import Iterator

import numpy as np

from ..numerics.arrays import Array, squared_distances
from ..numerics.progress import Progress
from .features import RATE

CELL = 3  # moments that are pooled; the search puts cuts between cells
CELL_RATE = RATE / CELL
NEIGHBOURS = 36  # with weights that fall in a straight line to none
REACH = 100  # cells, or 20 s: keeps the cost linear, and a cut independent of the take's length
TRIVIAL = 3  # moments on each side, which are alike whatever the behaviour
BLOCK = 300  # moments whose distances are held at once


def link(features: Array, progress: Progress) -> Array:
    """(cells, REACH + 1): the weight between each cell and the one that many cells before it.

    All weights together come to the take's length in seconds.
    """
    crowding = np.empty(len(features), "f4")
    for rows, _, distances in _blocks(features):
        rank = min(NEIGHBOURS, distances.shape[1] - 1)
        crowding[rows] = np.sqrt(np.sqrt(np.partition(distances, rank, axis=1)[:, rank]) + 0.01)
        progress(0.4 * rows[-1] / len(features))

    band = np.zeros((-(-len(features) // CELL), REACH + 1), "f4")
    for rows, columns, distances in _blocks(features):
        # Without this, a bland pose would be everyone's neighbour.
        distances /= crowding[columns]
        distances[np.abs(rows[:, None] - columns) <= TRIVIAL] = np.inf
        count = min(NEIGHBOURS, len(columns))
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        found = np.take_along_axis(distances, nearest, axis=1)
        weights = (1 - found.argsort(axis=1).argsort(axis=1) / count) * np.isfinite(found)
        source, target = rows[:, None] // CELL, columns[nearest] // CELL
        lags = np.minimum(np.abs(source - target), REACH)
        np.add.at(band, (np.maximum(source, target), lags), weights)
        progress(0.4 + 0.6 * rows[-1] / len(features))
    return band * np.float32(len(features) / RATE / max(band.sum(), 1e-9))


def votes(band: Array, kinds: Array) -> Array:
    """(cells, kinds): how much of each cell's weight goes to each kind. `kinds` is by cell."""
    cells, count = np.arange(len(band)), kinds.max() + 1
    later, lags = np.nonzero(band * (cells[:, None] >= np.arange(band.shape[1])))
    earlier, halves = later - lags, band[later, lags] / 2
    bins = np.concatenate([later * count + kinds[earlier], earlier * count + kinds[later]])
    return np.bincount(bins, np.tile(halves, 2), len(band) * count).reshape(-1, count)


def _blocks(features: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Rows, columns and their squared distances, which are infinite beyond the reach."""
    reach = REACH * CELL
    for first in range(0, len(features), BLOCK):
        rows = np.arange(first, min(first + BLOCK, len(features)))
        columns = np.arange(max(first - reach, 0), min(first + BLOCK + reach, len(features)))
        distances = squared_distances(features[rows], features[columns])
        distances[np.abs(rows[:, None] - columns) > reach] = np.inf
        yield rows, columns, distances
