"""Small array routines that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def dot(a: Array, b: Array) -> Array:
    """Dot product along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Vectors scaled to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-30)[..., None]


def runs(mask: Array) -> Array:
    """The half-open ranges (count, 2) in which a one-dimensional mask is true."""
    return np.flatnonzero(np.diff(mask.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


def clamped(values: Array, low: float, high: float) -> Array:
    """For inner loops: in numpy 1.24, `clip` takes five times as long on a small array."""
    return np.minimum(np.maximum(values, low), high)


def percentile(values: Array, percent: float) -> Any:
    """Along axis 0. For inner loops: numpy's own takes ten times as long on a small array."""
    ordered = np.sort(values, axis=0)
    below, share = divmod(percent / 100 * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + share * (high - low)


def ease(fraction: Array) -> Array:
    """Rises from 0 to 1 with no slope at either end, and is constant outside."""
    fraction = clamped(fraction, 0.0, 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def squared_distances(a: Array, b: Array) -> Array:
    """Between every row of `a` and every row of `b`."""
    distances = a @ (-2 * b.T)
    distances += dot(a, a)[:, None]
    distances += dot(b, b)
    return np.maximum(distances, 0, out=distances)
