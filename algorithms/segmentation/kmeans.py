"""Adaptive k-means, from the paper: the number of clusters rises while a cost falls."""

import numpy as np

from ..numerics.arrays import Array, length, squared_distances

MOST = 10  # clusters, as in the paper
BETWEEN = 1.0  # the weight of the distance between clusters
ROUNDS = 20


def adaptive_kmeans(points: Array) -> Array:
    """Each point's cluster. There must be two points or more."""
    best, lowest = np.zeros(len(points), int), np.inf
    for count in range(2, min(MOST, len(points)) + 1):
        clusters, centres = kmeans(points, count)
        within = length(points - centres[clusters]).mean()
        between = np.sqrt(squared_distances(centres, centres) + np.diag([np.inf] * count))
        cost = within - BETWEEN * between.min(axis=1).mean()
        if cost >= lowest:
            break
        best, lowest = clusters, cost
    return best


def kmeans(points: Array, count: int) -> tuple[Array, Array]:
    """Clusters and centres by Lloyd's method, started from points that lie far apart."""
    centres = points[[length(points - points.mean(axis=0)).argmax()]]
    while len(centres) < count:
        farthest = squared_distances(points, centres).min(axis=1).argmax()
        centres = np.vstack([centres, points[farthest]])
    clusters = np.full(len(points), -1)
    for _ in range(ROUNDS):
        before, clusters = clusters, squared_distances(points, centres).argmin(axis=1)
        if (before == clusters).all():
            break
        for cluster in np.unique(clusters):
            centres[cluster] = points[clusters == cluster].mean(axis=0)
    return clusters, centres
