"""Putting the unnamed markers of an arm in their order along it.

By the usual distances, a wrist that is held to the chest passes for an upper arm. Other
measures do not depend on how the arm is held, and each fails in takes of its own.
"""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, length
from . import figure
from .labels import mean_and_deviation, pairwise_distances
from .links import median_seen
from .sites import Site, arrays

UPPER_ARMS = np.flatnonzero(np.isin(figure.KINDS, "UpperArm")).tolist()
ELBOW, WRIST = figure.HEADS[UPPER_ARMS[0] + 1 :][:2, 0] - figure.HEADS[UPPER_ARMS[0], 0]
FINGERS = 0.09  # metres from the wrist to an arm's last marker, at most
BESIDE = 0.025  # metres past a joint, within which a marker is on the bone above it
# Metres that a link costs for each metre of its deviation: on sliding skin, and in a boxer's guard.
SLACKS = (12.0, 60.0)
RIGID = 0.012  # metres of deviation in a distance on one bone


def orders(
    sites: Sequence[Site], upper: int, points: Array, shoulder: Array
) -> list[tuple[Site, ...]]:
    """The sites, with those of the arm from `upper` down in each likely order."""
    # The fitted shoulder follows whatever passed for its upper arm, and a marker on it does not.
    # That one is near it, and unlike a hand held there, keeps its distance from the chest.
    on_chest = np.isin(np.array(figure.KINDS)[arrays(sites)[0]], ("Ribs", "Chest"))
    varying = np.nan_to_num(mean_and_deviation(pairwise_distances(points))[1])
    away = median_seen(length(points - shoulder[:, None]))
    away += SLACKS[0] * varying @ on_chest / max(on_chest.sum(), 1)
    on_top = np.nan_to_num(away, nan=np.inf).argmin()
    return [
        _by_reach(sites, upper, points, shoulder),
        _by_links(sites, upper, points, shoulder, SLACKS[0]),
        _by_links(sites, upper, points, points[:, on_top], SLACKS[1]),
    ]


def _by_reach(
    sites: Sequence[Site], upper: int, points: Array, shoulder: Array
) -> tuple[Site, ...]:
    """By how far each ever gets from the `shoulder` (frames, 3)."""
    own = np.flatnonzero(figure.BELOW[arrays(sites)[0], upper])
    if not len(own):
        return tuple(sites)

    def longest(origin: Array) -> Array:
        return np.percentile(np.nan_to_num(length(points[:, own] - origin[:, None])), 96, axis=0)

    reaches = longest(shoulder)
    from_end = longest(points[:, own[reaches.argmax()]])
    # An arm may never be straight, and then its lower part is measured from its end.
    end = np.clip(reaches.max(), WRIST + FINGERS / 2, WRIST + FINGERS)
    return _at(sites, upper, own, np.where(from_end < 0.8 * ELBOW, end - from_end, reaches))


def _by_links(
    sites: Sequence[Site], upper: int, points: Array, shoulder: Array, slack: float
) -> tuple[Site, ...]:
    """By the way from the shoulder through the steadiest distances (Prim's spanning tree)."""
    usual, varying = mean_and_deviation(pairwise_distances(np.hstack([points, shoulder[:, None]])))
    costs = np.nan_to_num(usual + slack * varying, nan=np.inf) + np.diag([np.inf] * len(usual))
    inside = figure.BELOW[arrays(sites)[0], upper]
    own = np.flatnonzero(inside | inside[costs[:-1, :-1].argmin(axis=1)])
    reaches, left = {len(sites): 0.0}, own.tolist()
    while left:
        link, marker = min(((a, b) for a in reaches for b in left), key=lambda pair: costs[pair])
        # Straight along a bone, and not through every marker of a cluster.
        steady = [link, *(other for other in reaches if varying[other, marker] < RIGID)]
        reaches[marker] = min(reaches[other] + usual[other, marker] for other in steady)
        left.remove(marker)
    found = np.nan_to_num([reaches[marker] for marker in own.tolist()])
    return _at(sites, upper, own, found * min((WRIST + FINGERS) / found.max(initial=0.01), 1))


def _at(sites: Sequence[Site], upper: int, markers: Array, reaches: Array) -> tuple[Site, ...]:
    result, starts = list(sites), np.array([0, ELBOW, WRIST])
    for marker, reach in zip(markers, reaches, strict=True):
        link = max(int(np.searchsorted(starts + BESIDE, reach)) - 1, 0)
        share = (reach - starts[link]) / length(figure.TAILS - figure.HEADS)[upper + link]
        result[marker] = Site.on(upper + link, float(np.clip(share, 0, 1)), 0.0)
    return tuple(result)
