"""Small routines on signals that run along axis 0."""

import numpy as np

from ..motion.arrays import Array


def running_mean(values: Array, reach: int) -> Array:
    """The mean over `reach` samples on each side. The ends are mirrored."""
    padding = [(reach + 1, reach)] + [(0, 0)] * (values.ndim - 1)
    sums = np.cumsum(np.pad(values, padding, mode="symmetric"), axis=0)
    return (sums[2 * reach + 1 :] - sums[: len(values)]) / (2 * reach + 1)


def running_median(values: Array) -> Array:
    """The median of each five neighbours. The ends are mirrored."""
    padded = np.pad(values, [(2, 2)] + [(0, 0)] * (values.ndim - 1), mode="reflect")
    low, high = np.minimum(padded[:-1], padded[1:]), np.maximum(padded[:-1], padded[1:])
    second, third = np.maximum(low[:-3], low[3:]), np.minimum(high[:-3], high[3:])
    return np.clip(values, np.minimum(second, third), np.maximum(second, third))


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
