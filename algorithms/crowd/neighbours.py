"""Everyone's nearest neighbours, at a cost that is linear in the crowd's size."""

from itertools import product

import numpy as np

from ..numerics.arrays import Array
from .grid import spread


def nearest(points: Array, reach: float, most: int) -> Array:
    """Indices (most, count) for points (dimensions, count), nearest first.

    Where fewer are within reach, a point's own index fills the rest.
    """
    dimensions, count = points.shape
    boxes = ((points - points.min(axis=1, keepdims=True)) / reach).astype(np.int64) + 1
    strides = np.cumprod([1, *(boxes.max(axis=1)[:-1] + 2)])
    keys = strides @ boxes
    order = np.argsort(keys, kind="stable")
    # Three boxes in a row along the first axis are one run of the sorted keys.
    rows = keys[:, None] + np.array(list(product((-1, 0, 1), repeat=dimensions - 1))) @ strides[1:]
    first = np.searchsorted(keys[order], rows - 1).ravel()
    run, serial = spread(np.searchsorted(keys[order], rows + 2).ravel() - first)
    one, other = run // rows.shape[1], order[first[run] + serial]
    distance = np.linalg.norm(points[:, one] - points[:, other], axis=0) / reach
    close = np.flatnonzero((distance < 1) & (one != other))
    close = close[np.argsort(one[close] + distance[close].astype(float), kind="stable")]
    one, rank = spread(np.bincount(one[close], minlength=count))
    found = np.tile(np.arange(count), (most, 1))
    kept = rank < most
    found[rank[kept], one[kept]] = other[close][kept]
    return found
