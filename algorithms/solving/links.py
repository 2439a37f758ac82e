"""The distances that markers keep from their neighbours, and the samples that break them."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length
from ..numerics.filters import running_median
from .body import Mounts
from .gaps import bridged, hidden, is_seen

NEIGHBOURS = 3  # that each marker is compared with, besides those on its own bone
MOST_NEIGHBOURS = 6
PLAY = 0.006  # sizes by which any distance may vary
LOOSE_PLAY = 0.15  # of the way between two markers that have joints between them
SWERVE = 25.0  # sizes per second squared, by which a marker may leave its course
SURE = 6.0  # tolerances, beyond which a distance is wrong
SPIKE = 0.03  # sizes from its neighbours in time, at the least
STRETCH = 1.4  # times a reach, plus FAR, beyond which a marker is not on this body
FAR = 0.2  # sizes


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs of markers that are neighbours on the body."""

    ends: Array  # (2, links)
    usual: Array  # (links,), the distance between them; NaN if they are never seen together
    tolerance: Array  # (links,)
    rigid: Array  # (links,)

    @classmethod
    def of(cls, positions: Array, mounts: Mounts) -> "Links":
        reaches, rigid = mounts.reaches, mounts.rigid
        ranks = np.argsort(np.argsort(reaches * np.where(rigid, 0.5, 1), kind="stable"))
        near = (ranks <= NEIGHBOURS) | (rigid & (ranks <= MOST_NEIGHBOURS))
        a, b = np.nonzero(np.triu(near | near.T, 1))
        some = positions[:: len(positions) // 2000 + 1]
        distances = length(some[:, a] - some[:, b])
        usual = median_seen(distances)
        tolerance = 1.5 * median_seen(np.abs(distances - usual)) + PLAY * mounts.body.anatomy.size
        tolerance += np.where(rigid[a, b], 0, LOOSE_PLAY / SURE * reaches[a, b])
        return cls(np.array([a, b]), usual, tolerance, rigid[a, b])

    def strains(self, positions: Array, ends: Array, links: Array) -> Array:
        """How many tolerances (frames, links) the distances between `ends` are from the usual."""
        distances = length(positions[:, ends[0, links]] - positions[:, ends[1, links]])
        return np.abs(distances - self.usual[links]) / self.tolerance[links]

    def count(self, marked: Array, markers: int) -> Array:
        """How many of each marker's links (..., markers) are among `marked` (..., links)."""
        return marked @ np.eye(markers, dtype=np.float32)[self.ends].sum(axis=0)


def median_seen(values: Array) -> Array:
    """Along axis 0, without NaN. Unlike `np.nanmedian`, it does not warn where all are NaN."""
    middle = np.maximum(np.isfinite(values).sum(axis=0, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0)[0]


def without_strays(positions: Array, mounts: Mounts, rate: float) -> Array:
    """Hides spikes, and samples that are off the body by the word of most of their neighbours."""
    links, size, markers = Links.of(positions, mounts), mounts.body.anatomy.size, len(mounts.bones)
    a, b = links.ends
    distances = length(positions[:, a] - positions[:, b])
    too_far = distances > STRETCH * mounts.reaches[a, b] + FAR * size
    wrong = too_far | (links.rigid & (np.abs(distances - links.usual) > SURE * links.tolerance))
    faults = links.count(wrong, markers)
    witnesses = links.count(too_far | (links.rigid & np.isfinite(distances)), markers)
    shares = faults / np.maximum(witnesses, 1)
    lost = shares > 0.6
    # Of two markers with a wrong distance between them, the one that others bear out is right.
    for link in np.flatnonzero(wrong.any(axis=0)):
        for own, other in ((a[link], b[link]), (b[link], a[link])):
            lost[:, own] &= ~(
                wrong[:, link]
                & (faults[:, own] == 1)
                & (faults[:, other] > 1)
                & (shares[:, other] > 0.6)
            )
    lost[
        :,
        links.count(too_far.mean(axis=0) > 0.5, markers)
        > 0.6 * links.count(np.isfinite(links.usual), markers),
    ] = True
    positions = hidden(positions, lost)

    found = np.flatnonzero(is_seen(positions).any(axis=0))
    if len(positions) >= 5:
        paths = bridged(positions[:, found], rate)
        calm = running_median(paths)
        off, steps = length(paths - calm), length(np.gradient(calm, axis=0))
        spikes = (
            off
            > SPIKE * size
            + SWERVE * size * (2 / rate) ** 2
            + 4 * np.median(off, axis=0)
            + 2 * steps
        )
        spikes[:2] = spikes[-2:] = False
        spikes &= spikes.mean(axis=1, keepdims=True) < 0.5
        positions[:, found] = hidden(positions[:, found], spikes)
    return positions
