"""Filters for signals that run along axis 0."""

import numpy as np

from .arrays import Array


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
