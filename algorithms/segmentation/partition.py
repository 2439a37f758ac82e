"""The two dynamic programmes that place cuts: one without kinds, and one that knows them."""

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress
from .links import CELL_RATE, votes

LONGEST = 200  # cells in a piece; a longer behaviour is several pieces of one kind
SWITCH = 0.3  # seconds of votes that a change of kind must win


def split(band: Array, chance: float, shortest: int, progress: Progress) -> list[int]:
    """The edges, in cells, of the pieces that keep most weight inside beyond chance.

    Chance keeps `chance` times the square of a piece's weight, as in a graph's modularity.
    """
    cells = len(band)
    shortest = min(shortest, cells)
    longest = min(max(LONGEST, 2 * shortest), cells)
    weights = np.append(0, votes(band, np.zeros(cells, int)).cumsum())
    lags = np.minimum(np.arange(longest), band.shape[1] - 1)
    inside = np.zeros(longest + 1)  # by length, of the piece that ends at the current cell
    best, lengths = np.full(cells + 1, -np.inf), np.zeros(cells + 1, int)
    best[0] = 0
    for end in range(1, cells + 1):
        inside[1:] = inside[:-1] + band[end - 1].cumsum()[lags]
        if end >= shortest:
            options = np.arange(shortest, min(longest, end) + 1)
            starts = end - options
            gains = best[starts] + inside[options] - chance * (weights[end] - weights[starts]) ** 2
            best[end], lengths[end] = gains.max(), options[gains.argmax()]
        if end % int(600 * CELL_RATE) == 0:
            progress(end / cells)
    edges = [cells]
    while edges[-1]:
        edges.append(edges[-1] - int(lengths[edges[-1]]))
    return edges[::-1]


def reassign(band: Array, kinds: Array, shortest: int) -> Array:
    """Each cell's kind, in runs of at least `shortest`, that agrees best with its links."""
    present, local = np.unique(kinds, return_inverse=True)
    totals = np.vstack([np.zeros(len(present)), votes(band, local).cumsum(axis=0)])
    cells = len(band)
    shortest = min(shortest, cells)
    best, last_runs = np.full(cells + 1, -np.inf), {}
    best[0] = 0
    # For each kind, the best place so far to have started a run of it.
    opening, starts = np.full(len(present), -np.inf), np.zeros(len(present), int)
    for end in range(shortest, cells + 1):
        fresh = best[end - shortest] - totals[end - shortest] - SWITCH
        starts[fresh > opening] = end - shortest
        opening = np.maximum(opening, fresh)
        kind = (opening + totals[end]).argmax()
        best[end], last_runs[end] = opening[kind] + totals[end, kind], (starts[kind], kind)
    result, end = np.empty(cells, int), cells
    while end:
        start, kind = last_runs[end]
        result[start:end], end = present[kind], start
    return result
