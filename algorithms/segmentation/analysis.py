"""The costly half of segmenting: what is worked out once for a take."""

from dataclasses import dataclass

from ..body.anatomy import Anatomy
from ..learned.actions import recognise
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .descriptors import RATE, Descriptors, follow
from .features import describe
from .links import link
from .paper import embed_cells
from .settings import Method


@dataclass(frozen=True, eq=False)
class Graph:
    features: Array  # (moments, dimensions)
    band: Array  # (cells, lags), the links


@dataclass(frozen=True, eq=False)
class Kernel:
    cells: Array  # (cells, dimensions), in the kernel's space


@dataclass(frozen=True, eq=False)
class Analysis:
    """About 1 MB for each minute of a take, whatever its rate and rig."""

    duration: float
    descriptors: Descriptors
    likeness: Graph | Kernel  # by the method: which moments resemble which
    actions: Array | None = None  # (samples, classes): chances, if it is to have learned names

    @property
    def method(self) -> Method:
        return Method.NEIGHBOURS if isinstance(self.likeness, Graph) else Method.PAPER


def analyse(
    motion: Motion,
    anatomy: Anatomy,
    method: Method = Method.NEIGHBOURS,
    progress: Progress = silent,
    names: bool = False,
) -> Analysis:
    """The motion must be finite. With `names`, what the network recognises counts too."""
    followed = 0.4 if names else 0.7
    descriptors, actions = follow(motion, anatomy, stage(progress, 0, followed)), None
    if names and descriptors.is_biped:
        actions = recognise(motion, anatomy, RATE, stage(progress, followed, 0.7))
        actions = actions[: len(descriptors)]
    likeness: Graph | Kernel
    if method is Method.PAPER:
        likeness = Kernel(embed_cells(descriptors))
    else:
        features = describe(descriptors, stage(progress, 0.7, 0.8))
        likeness = Graph(features, link(features, stage(progress, 0.8, 1)))
    progress(1.0)
    return Analysis(motion.duration, descriptors, likeness, actions)
