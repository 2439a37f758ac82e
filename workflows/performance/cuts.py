"""One set of cuts for several performers."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...algorithms.editing.following import retimed_segmentation
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.segmentation.analysis import Analysis, Graph
from ...algorithms.segmentation.edits import SHORTEST
from ...algorithms.segmentation.links import link
from ...algorithms.segmentation.model import Segmentation
from ...algorithms.segmentation.settings import Method
from ...scene.takes import Take
from ...scene.timing import Timing
from .. import analyses


def analysis_of(
    cast: Sequence[Take], method: Method, progress: Progress, names: bool
) -> tuple[str, Analysis]:
    """Moments are alike where they are so for everyone. Names and cycles are the first one's.

    A take of other frames than the first has no say.
    """
    ends = np.array([(take.timing.first, take.timing.last) for take in cast])
    heard = [take for take, own in zip(cast, ends, strict=True) if np.abs(own - ends[0]).max() < 1]
    heard = heard if method is Method.NEIGHBOURS else heard[:1]
    key, lead = analyses.analysis_of(heard[0], method, stage(progress, 0, 1 / len(heard)), names)
    if len(heard) == 1:
        return key, lead
    others = [analyses.analysis_of(take, method) for take in heard[1:]]
    graphs = [
        each.likeness for _, each in [(key, lead), *others] if isinstance(each.likeness, Graph)
    ]
    count = len(graphs[0].features)
    rows = [each.features[np.arange(count).clip(0, len(each.features) - 1)] for each in graphs]
    features = (np.hstack(rows) / np.sqrt(len(rows))).astype("f4")
    graph = Graph(features, link(features, stage(progress, 1 / len(heard), 1)))
    digest = hashlib.sha1(repr([key, *(own for own, _ in others)]).encode()).hexdigest()
    return f"{key.rpartition(' ')[0]} {digest}", replace(lead, likeness=graph)


def at_the_same_frames(segmentation: Segmentation, own: Timing, other: Timing) -> Segmentation:
    """From one take to another."""
    if own == other:
        return segmentation
    times = (other.frames() - own.first) / own.fps
    return retimed_segmentation(segmentation, times, other.rate)


def are_the_same(one: Segmentation, other: Segmentation | None) -> bool:
    ours, theirs = ([b.cut for b in each.behaviours] if each else [] for each in (one, other))
    return len(ours) == len(theirs) and np.allclose(ours, theirs, atol=SHORTEST)
