"""Small routines on signals that run along axis 0."""

import numpy as np

from ..numerics.arrays import Array


def read_at(values: Array, positions: Array) -> Array:
    """Straight lines between samples, read at fractional indices. The ends are held."""
    positions = np.clip(positions, 0, len(values) - 1)
    index = positions.astype(int)
    fraction = (positions - index).reshape(-1, *[1] * (values.ndim - 1))
    slopes = np.diff(values, axis=0, append=values[-1:])
    return values[index] + fraction * slopes[index]


def by_track(channels: Array) -> Array:
    """The sum over each track's three channels, which lie side by side on the last axis."""
    return channels[..., 0::3] + channels[..., 1::3] + channels[..., 2::3]


def fast_length(least: int) -> int:
    """The shortest length of at least `least` that is a power of two times a small factor."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45))
