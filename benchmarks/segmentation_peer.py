"""The peer: ruptures' kernel change points on the same body-frame descriptors, then clustering."""

from itertools import pairwise

import numpy as np
import ruptures
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.signal import find_peaks
from scipy.spatial.distance import pdist, squareform

from ..algorithms.segmentation.analysis import Analysis
from ..algorithms.segmentation.descriptors import RATE, slope
from ..algorithms.segmentation.model import Behaviour, Segmentation

STEP = 3  # of the descriptors' samples
VELOCITY = 0.15  # weight against the positions
GRID = [(penalty, cut) for penalty in (3, 4, 5, 8) for cut in (0.2, 0.25, 0.3, 0.35)]


def segment(analysis: Analysis, penalty: float, cut: float) -> Segmentation:
    """`cut` is the distance between kernel means up to which segments share a label."""
    pose = analysis.descriptors.pose(slice(None))
    rates = np.column_stack([slope(pose, RATE), analysis.descriptors.velocity])
    signal = np.column_stack([pose, VELOCITY * rates])[::STEP]
    search = ruptures.KernelCPD("rbf", min_size=int(1.5 * RATE / STEP)).fit(signal)
    edges = np.array([0, *search.predict(pen=penalty)])
    labels = [0]
    if len(edges) > 2:
        squares = pdist(signal, "sqeuclidean")
        gram = np.exp(-squareform(squares) / np.median(squares))
        parts = [slice(*pair) for pair in pairwise(edges)]
        means = np.array([[gram[a, b].mean() for b in parts] for a in parts])
        apart = np.sqrt(np.maximum(means.diagonal() + means.diagonal()[:, None] - 2 * means, 0))
        labels = fcluster(linkage(squareform(apart, checks=False), "average"), cut, "distance")
    behaviours = tuple(
        Behaviour(str(label), edges[index] * STEP / RATE)
        for index, label in enumerate(labels)
        if index == 0 or label != labels[index - 1]
    )
    return Segmentation(behaviours, analysis.duration)


def plain_peaks(analysis: Analysis, start: float, end: float) -> tuple[float, ...]:
    """Cycle cuts at the prominent peaks of the poses' first principal component."""
    first = round(start * RATE)
    pose = analysis.descriptors.pose(slice(first, round(end * RATE)))
    signal = np.linalg.svd(pose - pose.mean(axis=0), full_matrices=False)[0][:, 0]
    signal *= np.sign((signal**3).sum())
    return tuple((first + find_peaks(signal, prominence=signal.std())[0]) / RATE)
