"""The cheap half of segmenting, which a slider may call."""

from itertools import pairwise

import numpy as np

from ..motion.progress import Progress, silent
from .analysis import Analysis
from .model import Behaviour, Segmentation
from .settings import SegmentSettings

DEFAULTS = SegmentSettings()


def segment(
    analysis: Analysis, settings: SegmentSettings = DEFAULTS, progress: Progress = silent
) -> Segmentation:
    step = max(round(analysis.rate / 3), 1)
    cells = -(-len(analysis.links) // step)
    sums = np.zeros((cells + 1, cells + 1))
    np.add.at(
        sums, (np.arange(len(analysis.links))[:, None] // step + 1, analysis.links // step + 1), 1
    )
    sums = (sums + sums.T).cumsum(0).cumsum(1)
    sums = (
        sums / sums[-1, -1] - 2**settings.detail * np.outer(sums[-1], sums[-1]) / sums[-1, -1] ** 2
    )
    shortest = min(round(3 * (settings.shortest or 2)) or 1, cells)
    best, back = np.full(cells + 1, -np.inf), np.zeros(cells + 1, int)
    best[0] = 0
    for end in range(shortest, cells + 1):
        gains = (best + sums.diagonal() - 2 * sums[end] + sums[end, end])[: end - shortest + 1]
        best[end], back[end] = gains.max(), gains.argmax()
    edges = [cells]
    while edges[0]:
        edges.insert(0, back[edges[0]])
    times = [*(float(edge * step / analysis.rate) for edge in edges[:-1]), analysis.duration]
    progress(1.0)
    behaviours = [
        Behaviour(chr(65 + i % 26) * (1 + i // 26), a, 0.4 * (i > 0), find_cycles(analysis, a, b))
        for i, (a, b) in enumerate(pairwise(times))
    ]
    return Segmentation(tuple(behaviours), analysis.duration)


def find_cycles(analysis: Analysis, start: float, end: float) -> tuple[float, ...]:
    """The cuts between repetitions from `start` to `end`, in seconds."""
    first = int(np.ceil(start * analysis.rate))
    pose = analysis.pose[first : int(end * analysis.rate)]
    if len(pose) < 8:
        return ()
    signal = np.linalg.svd(pose - pose.mean(axis=0), full_matrices=False)[0][:, 0]
    rises = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    return tuple(((first + rises) / analysis.rate).tolist()) if len(rises) > 2 else ()
