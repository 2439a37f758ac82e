"""The paper's plain form: DASR and MSTCS for behaviours; spectrum and k-means for cycles."""

import numpy as np

from ..numerics.arrays import Array, squared_distances
from ..numerics.progress import Progress, stage
from . import dasr, features, mstcs
from .cycles import FEWEST
from .descriptors import RATE, Descriptors, local_mean
from .kmeans import adaptive_kmeans
from .links import CELL, CELL_RATE
from .settings import SegmentSettings
from .spectrum import between_samples, main_direction, responses, summits

SHORTEST = 2.0  # seconds, unless the user says
DETAIL_THRESHOLD = 1 / 1.6  # the factor on DASR's threshold at a Detail of 1
MOST_KINDS = 64  # keeps the search linear in a long take
RESPONSE_SHARE = 0.8  # of the squared response, that the chosen joints hold together
LEAST_RESPONSE = 0.02  # radians; less is standing still
RIPPLE = 0.08  # periods over which the pose signal is smoothed


def embed_cells(descriptors: Descriptors) -> Array:
    """Each cell's mean pose in the kernel's space."""
    rows = mstcs.embed(_poses(descriptors))
    starts = np.arange(0, len(rows), CELL)
    means = np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]
    return means.astype("f4")


def kinds_by_cell(
    descriptors: Descriptors,
    cells: Array,
    fences: list[int],
    settings: SegmentSettings,
    progress: Progress,
) -> Array:
    """`fences` are the cells at which the take starts, is cut hard, and ends."""
    threshold = dasr.THRESHOLD * DETAIL_THRESHOLD**settings.detail
    seeds = dasr.new_kinds(_poses(descriptors), threshold, stage(progress, 0, 0.3))
    cells, width = cells.astype(float), dasr.WINDOW // CELL
    starts = [seed // CELL for seed in seeds]
    count = settings.behaviours or min(len(seeds), MOST_KINDS)
    if count > len(seeds):
        starts = list(range(0, len(cells), width))
    centres = _far_apart(np.array([cells[at : at + width].mean(axis=0) for at in starts]), count)
    shortest = max(int(np.ceil((settings.shortest or SHORTEST) * CELL_RATE - 1e-6)), 1)
    return mstcs.assign(cells, centres, fences, shortest, stage(progress, 0.3, 1))


def cycle_cuts(descriptors: Descriptors, span: slice) -> Array:
    """Fractional samples from the start of `span`."""
    angles = descriptors.angles[span].astype(float)
    if len(angles) < FEWEST:
        return np.zeros(0)
    frequencies, spectra = responses(angles.reshape(len(angles), -1))
    power = (np.abs(spectra) ** 2).mean(axis=0).reshape(len(frequencies), -1, 3).sum(axis=2)
    dominant = power.sum(axis=1).argmax()
    if power[dominant].sum() < LEAST_RESPONSE**2:
        return np.zeros(0)
    order = np.argsort(-power[dominant])
    held = power[dominant, order].cumsum()
    joints = order[: np.searchsorted(held, RESPONSE_SHARE * held[-1]) + 1]
    channels = (3 * joints[:, None] + np.arange(3)).ravel()
    pose = angles[:, joints].reshape(len(angles), -1)
    direction = main_direction(spectra[:, dominant, channels])
    signal = local_mean(pose @ direction, RIPPLE / frequencies[dominant])
    highs, lows = summits(signal), summits(-signal)
    candidates = np.concatenate([highs, lows])
    if len(candidates) < 3:
        return np.zeros(0)
    times = np.concatenate([between_samples(signal, highs), between_samples(-signal, lows)])
    clusters = adaptive_kmeans(pose[candidates])
    expected = len(angles) / RATE * frequencies[dominant]
    cuts = np.sort(times[clusters == np.abs(np.bincount(clusters) - expected).argmin()])
    return cuts if len(cuts) > 1 else cuts[:0]


def _poses(descriptors: Descriptors) -> Array:
    return descriptors.pose(slice(None, None, features.STEP))


def _far_apart(rows: Array, count: int) -> Array:
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < min(count, len(rows)):
        gaps = np.minimum(gaps, squared_distances(rows, rows[chosen[-1:]])[:, 0])
        chosen.append(int(gaps.argmax()))
    return rows[chosen]
