"""Teaches a network what happens in gaps of a limb, or of the whole body, of up to two seconds."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..algorithms.learned.encoding import POINTS
from ..algorithms.learned.inbetweens import INPUTS, PARTS, STEP, lost_points, posed_question
from ..algorithms.numerics.arrays import Array
from . import windows
from .fitting import fit
from .network import Network
from .sources import Clip

STEPS, BATCH, SIZE = 2000, 32, 72
WHOLE_BODY = 0.45  # of the windows


def train(clips: Sequence[Clip], rng: Generator, steps: int = STEPS) -> Network:
    pieces = windows.without_glitches(clips)
    chances = windows.chances(pieces)
    network = Network(INPUTS, 3 * POINTS, 144, (1, 3, 9, 18, 1, 3, 9))

    def loss() -> Tensor:
        chosen = rng.choice(len(pieces), BATCH, p=chances)
        truth, present = windows.batch(rng, [pieces[index] for index in chosen], SIZE)
        lost = np.stack([_gaps(rng, count) for count in present.sum(axis=0)], axis=1)
        lines, view, inputs = posed_question(truth, lost)
        outputs = network(torch.from_numpy(inputs), torch.from_numpy(present))
        misses = (
            outputs.unflatten(-1, (POINTS, 3)) - torch.from_numpy((truth - lines) @ view) / STEP
        )
        # A lone limb has few points, and would hardly count beside a whole body.
        weights = torch.from_numpy(lost_points(lost) * np.where(lost[..., :1], 1, 2.5).astype("f4"))
        return ((misses.square().sum(-1) + 1e-4).sqrt() * weights).sum() / weights.sum()

    fit(network, loss, steps, 4e-3)
    return network


def _gaps(rng: Generator, count: int) -> Array:
    """(SIZE, parts), with at least two known samples at each end of the clip."""
    lost = np.zeros((SIZE, len(PARTS)), bool)
    limbs = rng.permutation(np.arange(1, len(PARTS)))[: rng.integers(2, 5)]
    for part in [slice(None)] if rng.random() < WHOLE_BODY else limbs:
        size = min(int(rng.triangular(6, 24, 50)), count - 4)
        first = 2 + int(rng.beta(2, 2) * (count - size - 3))
        lost[first : first + size, part] = True
    return lost
