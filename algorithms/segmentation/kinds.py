"""Which pieces show the same behaviour.

Two pieces are of a kind if each explains the other about as well as it explains itself.
So a steady walk tolerates little, and boxing, which never repeats, tolerates much.
"""

from itertools import pairwise

import numpy as np

from ..numerics.arrays import Array, squared_distances
from ..numerics.progress import Progress
from .features import RATE

SELF = 11  # moments on each side that may not explain a moment, as their contexts overlap
FLOOR, CEILING = 0.05, 3.0  # sizes; distances beyond these say nothing more
OWN_SHARE = 0.6  # how far the tolerance follows a piece's own irregularity, as an exponent
USUAL_DISTANCE = 0.63  # sizes; makes up the rest of the tolerance
USUAL_LENGTH, AMPLE_LENGTH = 4.0, 8.0  # seconds
EVIDENCE = 0.2  # the exponent by which a longer piece, being surer of itself, tolerates less
MILDER_SHARE = 0.25  # of the separation, that comes from the more tolerant of two pieces
TOUCH = 0.2  # seconds; each border that two kinds share draws them together
CHAPTER = int(120 * RATE)  # moments that are sorted into kinds at once
EXAMPLE = int(20 * RATE)  # moments that stand for a piece, at most
REMEMBERED = 48  # kinds that a later chapter can return to


def sort_into_kinds(
    features: Array, edges: Array, limit: float, count: int, progress: Progress
) -> Array:
    """A kind for each piece between `edges`, which are in moments.

    Kinds merge while their separation is below `limit`, or down to `count` if that is given.
    A long take goes chapter by chapter, and each kind so far joins in with its longest piece.
    """
    lengths = np.diff(edges)
    kinds = np.arange(len(lengths))
    examples: list[int] = []
    for first, stop in pairwise(chapters(edges, CHAPTER)):
        pieces = np.array([*examples, *range(first, stop)])
        spans = [_middle(*edges[piece : piece + 2]) for piece in pieces]
        touching = np.abs(pieces[:, None] - pieces) == 1
        groups = _merge(separations(features, spans), lengths[pieces], touching, limit, count)
        renamed = np.arange(len(lengths))
        renamed[kinds[pieces]] = kinds[pieces[groups]]
        kinds = renamed[kinds]
        members = [pieces[groups == group] for group in np.unique(groups)]
        members.sort(key=lambda own: np.flatnonzero(kinds[:stop] == kinds[own[0]])[-1])
        examples = [own[lengths[own].argmax()] for own in members[-max(REMEMBERED, count) :]]
        progress(stop / len(lengths))
    return kinds


def chapters(edges: Array, size: int) -> list[int]:
    """Indices into `edges` that divide the take into stretches of about `size`."""
    targets = np.linspace(0, edges[-1], -(-edges[-1] // size) + 1)
    return np.unique(np.searchsorted(edges, targets)).tolist()


def separations(features: Array, spans: list[Array]) -> Array:
    """For each pair of pieces, the logarithm of their distance over what they tolerate."""
    moments = np.concatenate(spans)
    starts = np.cumsum([0, *map(len, spans[:-1])])
    vectors = features[moments]
    gaps = np.empty((len(spans), len(spans)))
    for row, span in enumerate(spans):
        asked = span[::2]
        distances = squared_distances(features[asked], vectors)
        close = np.flatnonzero((moments >= span[0] - SELF) & (moments <= span[-1] + SELF))
        distances[:, close] += CEILING**2 * (np.abs(asked[:, None] - moments[close]) <= SELF)
        nearest = np.sqrt(np.minimum.reduceat(distances, starts, axis=1))
        gaps[row] = np.log(np.minimum(nearest, CEILING) + FLOOR).mean(axis=0)
    seconds = np.minimum([len(span) / RATE for span in spans], AMPLE_LENGTH)
    tolerance = (
        OWN_SHARE * gaps.diagonal()
        + (1 - OWN_SHARE) * np.log(USUAL_DISTANCE)
        - EVIDENCE * np.log(seconds / USUAL_LENGTH)
    )
    excess = gaps - tolerance[:, None]
    return np.maximum(excess, excess.T) - MILDER_SHARE * np.abs(excess - excess.T)


def _middle(first: int, stop: int) -> Array:
    spare = max(stop - first - EXAMPLE, 0) // 2
    return np.arange(first + spare, stop - spare)


def _merge(apart: Array, lengths: Array, touching: Array, limit: float, count: int) -> Array:
    """Average linkage. Returns for each piece the index of one piece of its group."""
    groups, seconds = np.arange(len(lengths)), lengths / RATE
    apart, borders = apart.copy(), touching.astype(float)
    np.fill_diagonal(apart, np.inf)
    for _ in range(len(lengths) - max(count, 1)):
        costs = apart - TOUCH * borders / np.minimum(seconds, seconds[:, None])
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        if not count and costs[kept, gone] > limit:
            break
        pair = [kept, gone]
        apart[kept] = apart[:, kept] = np.average(apart[pair], axis=0, weights=seconds[pair])
        apart[gone] = apart[:, gone] = np.inf
        borders[kept] = borders[:, kept] = borders[pair].sum(axis=0)
        seconds[kept] += seconds[gone]
        groups[groups == gone] = kept
    return groups
