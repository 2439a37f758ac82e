"""Distances over a grid of any dimension, in cells."""

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent

FAR = 1e9  # stands for infinity, which would turn differences into NaN
BAND = 2.0  # the depth of the front that moves on at once


def clearance(blocked: Array, reach: int) -> Array:
    """From each cell's centre to the nearest point of a blocked cell, up to `reach`."""
    squares = np.where(blocked, 0, reach**2).astype(np.float32)
    for axis in range(blocked.ndim):
        before = np.moveaxis(squares, axis, 0)
        after = before.copy(order="K")
        for shift in range(1, min(reach + 1, len(before))):
            gap = (shift - 0.5) ** 2
            np.minimum(after[shift:], before[:-shift] + gap, out=after[shift:])
            np.minimum(after[:-shift], before[shift:] + gap, out=after[:-shift])
        squares = np.moveaxis(after, 0, axis)
    return np.sqrt(squares)


def travel(costs: Array, known: Array, progress: Progress = silent) -> Array:
    """The least cost of getting from each cell to one whose `known` value is below FAR.

    Cells that cost FAR cannot be entered. This is fast marching (Sethian 1996), with a band of
    cells moving on at once in place of a heap, and cells revisited when they improve.
    """
    padded = np.pad(known.astype(float), 1, constant_values=FAR)
    values, cost = padded.ravel(), np.pad(costs, 1, constant_values=FAR).ravel()
    strides = np.array(padded.strides) // padded.itemsize
    steps = np.concatenate([strides, -strides])[:, None]
    front = np.flatnonzero(values < FAR)
    is_open = (cost < FAR) & (values >= FAR)
    slots = np.zeros(len(values), np.int32)
    total, reached = max(is_open.sum(), 1), 0

    def distinct(cells: Array) -> Array:
        slots[cells] = numbers = np.arange(len(cells))
        return cells[slots[cells] == numbers]

    while len(front):
        progress(reached / total)
        ahead = values[front]
        moves = ahead <= ahead.min() + BAND
        cells = (front[moves] + steps).ravel()
        cells = distinct(cells[is_open[cells]])
        around = values[cells + steps]
        new = _upwind(np.minimum(around[: costs.ndim], around[costs.ndim :]), cost[cells])
        old = values[cells]
        better = new < old - 1e-3
        reached += int(np.count_nonzero(old >= FAR))
        values[cells[better]] = new[better]
        front = distinct(np.concatenate([front[~moves], cells[better]]))
    return padded[(slice(1, -1),) * costs.ndim]


def _upwind(lows: Array, costs: Array) -> Array:
    """Solves |gradient| = cost, from the lower neighbour along each axis (axes, cells)."""
    lows = np.sort(lows, axis=0)
    value, total, squares = costs, 0.0, 0.0
    for count, low in enumerate(lows[1:] - lows[0], 2):
        total, squares = total + low, squares + low * low
        root = np.sqrt(np.maximum(total * total - count * (squares - costs * costs), 0))
        value = np.where(low < value, (total + root) / count, value)
    return lows[0] + value


def descent(values: Array) -> Array:
    """Unit vectors (dimensions, cells) down a field from `travel`. Zero where there is no way."""
    slopes = np.empty((values.ndim, *values.shape), np.float32)
    for axis in range(values.ndim):
        along = np.moveaxis(values, axis, 0)
        padded = np.pad(along, [(1, 1)] + [(0, 0)] * (values.ndim - 1), constant_values=FAR)
        back, on = along - padded[:-2], along - padded[2:]
        drop = np.maximum(np.maximum(back, on), 0) * (along < FAR)
        slopes[axis] = np.moveaxis(np.where(on > back, drop, -drop), 0, axis)
    slopes /= np.maximum(np.linalg.norm(slopes, axis=0), 1e-9)
    return slopes.reshape(values.ndim, -1)
