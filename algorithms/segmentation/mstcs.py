"""MSTCS, from the paper: cuts that minimise the kernel distance from segments to their kinds."""

from itertools import pairwise

import numpy as np

from ..numerics.arrays import Array, dot, squared_distances
from ..numerics.progress import Progress

LANDMARKS = 128  # rows of the kernel matrix that stand for all of it
SCALES = (1.0, 1.25, 1.5, 2.0, 3.0)  # times the shortest length
AGREEMENT = 0.2  # of a shortest segment's usual cost, for matching the kind that follows
ROUNDS = 6


def embed(vectors: Array) -> Array:
    """Rows whose dot products approach a Gaussian kernel's, by Nyström's method."""
    marks = vectors[np.linspace(0, len(vectors) - 1, min(LANDMARKS, len(vectors))).astype(int)]
    among = squared_distances(marks, marks)
    width = np.median(among) + 1e-6
    values, axes = np.linalg.eigh(np.exp(-among / width))
    strong = values > 1e-4 * values[-1]
    whitening = axes[:, strong] / np.sqrt(values[strong])
    return np.exp(-squared_distances(vectors, marks) / width) @ whitening


def assign(
    rows: Array, centres: Array, fences: list[int], shortest: int, progress: Progress
) -> Array:
    """A kind for each row. The search and the kinds' centres are improved in turn.

    No segment reaches across one of `fences`, which include both ends.
    """
    rows, kinds = rows[: fences[-1]], np.zeros(0, int)
    for done in range(ROUNDS):
        parts = [search(rows[a:b], centres, shortest) for a, b in pairwise(fences)]
        before, kinds = kinds, np.concatenate(parts)
        progress((done + 1) / ROUNDS)
        if np.array_equal(before, kinds):
            break
        centres = np.array([rows[kinds == kind].mean(axis=0) for kind in np.unique(kinds)])
    return kinds


def search(rows: Array, centres: Array, shortest: int) -> Array:
    """Forward, a candidate for each scale at each row; backward, the one that suits the next."""
    count = len(rows)
    if count < 2 * shortest:
        return np.full(count, squared_distances(rows.mean(axis=0)[None], centres).argmin())
    scales = np.unique(np.minimum(np.round(shortest * np.array(SCALES)).astype(int), count))
    sums = np.vstack([np.zeros(rows.shape[1]), rows.cumsum(axis=0)])
    costs = np.full((count + 1, len(scales)), np.inf)
    kinds = np.zeros((count + 1, len(scales)), int)
    for column, scale in enumerate(scales):
        distances = scale * squared_distances((sums[scale:] - sums[:-scale]) / scale, centres)
        costs[scale:, column], kinds[scale:, column] = distances.min(1), distances.argmin(1)
    # The first segment takes up whatever the scales leave over.
    opening = np.arange(shortest, 2 * shortest)
    first = opening[:, None] * squared_distances(sums[opening] / opening[:, None], centres)
    best = np.full(count + 1, np.inf)
    best[opening] = first.min(axis=1)
    for end in range(2 * shortest, count + 1):
        costs[end] += best[np.maximum(end - scales, 0)]
        best[end] = costs[end].min()

    spread = rows - rows.mean(axis=0)
    bonus = AGREEMENT * shortest * dot(spread, spread).mean()
    result, end, following = np.empty(count, int), count, -1
    while end >= 2 * shortest:
        column = (costs[end] - bonus * (kinds[end] == following)).argmin()
        following = kinds[end, column]
        result[end - scales[column] : end] = following
        end -= scales[column]
    result[:end] = first[end - shortest].argmin()
    return result
