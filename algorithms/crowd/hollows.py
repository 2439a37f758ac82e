"""Filling the hollows of obstacles in a flat grid, so that nobody is drawn or pushed into one."""

import numpy as np

from ..numerics.arrays import Array
from . import fields


def filled(blocked: Array, needed: Array, reach: int) -> Array:
    """With every cell that has one and the same obstacle on two opposite sides. All are 2D masks.

    A hollow stays open if it holds a cell that is `needed`; or one that is `reach` cells from its
    walls, where people can make way; or has another obstacle that close, since the way round that
    one may lead through it.
    """
    labels, result = labelled(blocked), blocked.copy()
    for own in np.unique(np.r_[_hollowed(labels), _hollowed(labels.T)]):
        window = tuple(
            slice(max(along.min() - reach, 0), along.max() + reach + 1)
            for along in np.nonzero(labels == own)
        )
        body = labels[window] == own
        hollows = labelled((_between(body) | _between(body.T).T) & ~body)
        kept = needed[window] | (fields.clearance(blocked[window] & ~body, reach) < reach)
        kept |= fields.clearance(body, reach) >= reach
        result[window] |= (hollows > 0) & ~np.isin(hollows, hollows[kept])
    return result


def labelled(mask: Array) -> Array:
    """One number above 0 for all cells that touch along a side or at a corner."""
    starts = mask & ~np.pad(mask, [(0, 0), (1, 0)])[:, :-1]
    runs = np.cumsum(starts).reshape(mask.shape) * mask
    below = np.pad(runs[1:], [(0, 0), (1, 1)])
    pairs = []
    for shift in range(3):
        other = below[:, shift : shift + mask.shape[1]]
        touch = mask[:-1] & (other > 0)
        pairs.append(np.c_[runs[:-1][touch], other[touch]])
    upper, lower = np.unique(np.vstack(pairs), axis=0).T
    roots = np.arange(runs.max() + 1)
    while (roots[upper] != roots[lower]).any():
        ends = np.sort([roots[upper], roots[lower]], axis=0)
        np.minimum.at(roots, ends[1], ends[0])
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots[runs]


def _between(body: Array) -> Array:
    before, after = (np.logical_or.accumulate(body[:, ::way], axis=1)[:, ::way] for way in (1, -1))
    return before & after


def _hollowed(labels: Array) -> Array:
    """The obstacles that some row meets twice."""
    rows, columns = np.nonzero((labels > 0) & (np.diff(labels, axis=1, prepend=0) != 0))
    met, counts = np.unique(np.c_[rows, labels[rows, columns]], axis=0, return_counts=True)
    return met[counts > 1, 1]
