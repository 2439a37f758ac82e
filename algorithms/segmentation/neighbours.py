"""The default coarse method: split by links, sort the pieces into kinds, then settle the cuts."""

from itertools import pairwise

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress, stage
from .kinds import CHAPTER, chapters, sort_into_kinds
from .links import CELL, CELL_RATE
from .partition import reassign, split
from .settings import SegmentSettings

RESOLUTION = 1.6  # times chance; errs towards too many pieces, as only those can be mended
HORIZON = 40.0  # seconds over which chance spreads a moment's links, at most
SHORTEST = 1.4  # seconds, unless the user says
RETRIES = 4  # finer splits that are tried when the user wants more kinds than there are pieces

# What a Detail of 1 does; -1 does the opposite.
DETAIL_RESOLUTION = 1.6  # a factor
DETAIL_SEPARATION = 0.45
DETAIL_SHORTEST = 1 / 1.5  # a factor


def kinds_by_cell(
    features: Array, band: Array, fences: list[int], settings: SegmentSettings, progress: Progress
) -> Array:
    """`fences` are the cells at which the take starts, is cut hard, and ends."""
    detail, count = settings.detail, settings.behaviours
    seconds = settings.shortest or SHORTEST * DETAIL_SHORTEST**detail
    shortest = max(int(np.ceil(seconds * CELL_RATE - 1e-6)), 1)
    chance = RESOLUTION * DETAIL_RESOLUTION**detail / min(len(band) / CELL_RATE, HORIZON)
    for retry in range(RETRIES + 1):
        edges = _pieces(band, fences, chance * 2**retry, shortest, stage(progress, 0, 0.2))
        if len(edges) > count:
            break
    moments = np.minimum(edges * CELL, len(features))
    limit = -DETAIL_SEPARATION * detail
    kinds = sort_into_kinds(features, moments, limit, count, stage(progress, 0.2, 0.9))
    rough = np.repeat(kinds, np.diff(edges))
    stretches = sorted({*fences, *edges[chapters(moments, CHAPTER)]})
    settled = []
    for first, stop in pairwise(stretches):
        settled.append(reassign(band[first:stop], rough[first:stop], shortest))
        progress(0.9 + 0.1 * stop / len(band))
    result = np.concatenate(settled)
    return rough if count and len(np.unique(result)) < len(np.unique(rough)) else result


def _pieces(
    band: Array, fences: list[int], chance: float, shortest: int, progress: Progress
) -> Array:
    edges = [0]
    for first, stop in pairwise(fences):
        part = stage(progress, first / len(band), stop / len(band))
        edges += [first + edge for edge in split(band[first:stop], chance, shortest, part)[1:]]
        part(1.0)
    return np.array(edges)
