"""What the distances between markers say of their sites: the body's size, and wrong labels."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, length
from . import figure
from .links import median_seen
from .sites import ANYWHERE, EXACT, Site, arrays

SAMPLES = 200  # frames from which distances are measured
PLAY = 0.006  # metres by which a distance on one bone varies
BUILD = 0.08  # the share by which it differs between people of one height
WORTH = 12.0  # the fall in cost from which two labels are taken to be each other's
SUSPECTS = 8  # markers that are tried against all others
_TRUNK = [figure.NAMES.index(name) for name in ("Ribs", "Chest", "Shoulder.L", "Shoulder.R")]


def pairwise_distances(positions: Array) -> Array:
    """(some frames, markers, markers)."""
    some = positions[:: len(positions) // SAMPLES + 1]
    return np.array([length(frame[:, None] - frame) for frame in some])


def mean_and_deviation(values: Array) -> tuple[Array, Array]:
    """Along axis 0, without the furthest twentieth at each end. NaN where all are."""
    values = np.sort(values, axis=0)
    counts, ranks = np.isfinite(values).sum(axis=0), np.arange(len(values))[:, None, None]
    kept = (ranks >= counts // 20) & (ranks < counts - counts // 20)
    totals = np.where(counts > 0, kept.sum(axis=0), np.nan)
    mean = np.where(kept, values, 0).sum(axis=0) / totals
    return mean, np.sqrt(np.where(kept, (values - mean) ** 2, 0).sum(axis=0) / totals)


def distances(positions: Array) -> tuple[Array, Array]:
    """Between all markers: the median, and the deviation from it. NaN if never seen together."""
    each = pairwise_distances(positions)
    usual = median_seen(each)
    return usual, 1.4826 * median_seen(np.abs(each - usual))


def _expected(sites: Sequence[Site]) -> tuple[Array, Array, Array]:
    """Which pairs keep their distance; that distance; and its deviation between performers."""
    bones, places, spreads = arrays(sites)
    rides = np.eye(len(figure.NAMES), dtype=bool)[bones]
    # A marker beside a joint hardly moves against the bone on its other side.
    for bone, parent in enumerate(figure.PARENTS[1:], 1):
        is_near = length(places - figure.HEADS[bone]) < 1.2 * figure.GIRTHS[bone]
        is_near &= np.isin(bones, (bone, parent)) & (spreads.max(axis=1) < ANYWHERE)
        if bone > figure.NAMES.index("Head"):
            rides[is_near, bone] = rides[is_near, parent] = True
    rides[:, _TRUNK[0]] = rides[:, _TRUNK].any(axis=1)
    rigid = (rides.astype(int) @ rides.T > 0) & ~np.eye(len(sites), dtype=bool)
    apart, own = length(places[:, None] - places), np.maximum(spreads.max(axis=1), EXACT) ** 2
    return rigid, apart, np.sqrt(own[:, None] + own + (BUILD * apart) ** 2)


def size_of(sites: Sequence[Site], usual: Array) -> float:
    """The performer over the figure. NaN if no distance tells."""
    rigid, apart, deviations = _expected(sites)
    known = rigid & np.isfinite(usual) & (apart > 0)
    if not known.any():
        return np.nan
    ratios, weights = usual[known] / apart[known], (apart / deviations)[known] ** 2 * apart[known]
    order = np.argsort(ratios)
    return float(ratios[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def mislabelled(sites: Sequence[Site], usual: Array, varying: Array) -> list[tuple[int, int]]:
    """Pairs that have each other's labels for most of the take, so that neither ever jumps.

    The distances are at the figure's size.
    """
    rigid, apart, deviations = _expected(sites)
    ends, order = np.array(np.nonzero(np.triu(rigid))), np.arange(len(sites))
    found: list[tuple[int, int]] = []

    def cost(orders: Array) -> Array:
        a, b = orders[..., ends[0]], orders[..., ends[1]]
        off = (usual[a, b] - apart[tuple(ends)]) / deviations[tuple(ends)]
        each = 4 * np.log1p(off**2 / 4) + np.log1p((varying[a, b] / (2 * PLAY)) ** 2)
        return np.nan_to_num(each, nan=1.0)

    while len(found) < len(sites) // 4:
        present = cost(order)
        blame = np.bincount(ends.ravel(), np.tile(present, 2), len(sites))
        blame = blame / np.sqrt(np.maximum(rigid.sum(axis=0), 1))
        trials = np.array(
            [(a, b) for a in np.argsort(-blame)[:SUSPECTS] for b in range(len(sites))]
        )
        orders = np.tile(order, (len(trials), 1))
        np.put_along_axis(orders, trials, order[trials[:, ::-1]], axis=1)
        gains = present.sum() - cost(orders).sum(axis=1)
        if gains.max() < WORTH:
            break
        order = orders[gains.argmax()]
        found.append(tuple(trials[gains.argmax()].tolist()))
    return found
