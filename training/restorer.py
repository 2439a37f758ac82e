"""Teaches a network where the points should be, and whether a take is in error at all."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..algorithms.learned import encoding
from ..algorithms.learned.encoding import BANDS, FEATURES, POINTS
from ..algorithms.learned.wobble import OUTPUTS, STEP
from ..algorithms.numerics.arrays import Array
from . import errors, windows
from .fitting import fit
from .network import Network
from .sources import Clip

STEPS, BATCH, SIZE = 3200, 40, 72
KINDS = {"clean": 0.22, "wobbling": 0.54, "displaced": 0.08, "as tracked": 0.09, "real": 0.07}


def train(clips: Sequence[Clip], rng: Generator, steps: int = STEPS) -> Network:
    examples = _Examples(clips, rng)
    network = Network(FEATURES, OUTPUTS, 192, (1, 2, 4, 8, 1, 3))

    def loss() -> Tensor:
        inputs, wanted, present, is_wrong = map(torch.from_numpy, examples.batch())
        outputs = network(inputs, present)
        shifts = outputs[..., : 3 * POINTS].unflatten(-1, (POINTS, 3))
        gains = outputs[..., 3 * POINTS : -1].unflatten(-1, (len(BANDS), POINTS, 1))
        bands = inputs[..., -3 * POINTS * len(BANDS) :].unflatten(-1, (len(BANDS), POINTS, 3))
        misses = shifts + (gains * bands).sum(-3) - wanted / STEP
        distances = (misses.square().sum(-1) + 1e-3).sqrt().mean(-1)
        doubts = functional.binary_cross_entropy_with_logits(
            outputs[..., -1], is_wrong.expand_as(distances), reduction="none"
        )
        return ((distances + 0.15 * doubts) * present).sum() / present.sum()

    fit(network, loss, steps, 4e-3)
    return network


class _Examples:
    def __init__(self, clips: Sequence[Clip], rng: Generator) -> None:
        self.rng, self.pieces = rng, windows.without_glitches(clips)
        self.chances = windows.chances(self.pieces)
        self.pairs = [(c.points, errors.completed(c.error)) for c in clips if c.error is not None]
        self.errors = [error @ encoding.view_of(points) for points, error in self.pairs]
        shares = np.array(list(KINDS.values())) * [1, 1, 1, *[bool(self.pairs)] * 2]
        self.shares = shares / shares.sum()

    def batch(self) -> tuple[Array, Array, Array, Array]:
        """Features, the shifts that undo the error, which samples count, and which takes err."""
        rng = self.rng
        chosen = rng.choice(len(self.pieces), BATCH, p=self.chances)
        truth, present = windows.batch(rng, [self.pieces[index] for index in chosen], SIZE)
        kinds, points = rng.choice(list(KINDS), BATCH, p=self.shares), truth.copy()
        for index, kind in enumerate(kinds):
            if kind == "wobbling":
                points[:, index] = errors.wobbling(rng, truth[:, index])
            elif kind == "displaced":
                points[:, index] = errors.displaced(rng, truth[:, index])
            elif kind == "as tracked":
                points[:, index] = errors.as_tracked(rng, truth[:, index], self.errors)
            elif kind == "real":
                points[:, index], truth[:, index], present[:, index] = self._real()
        # Jitter is left to Smooth, and must not pass for wobble.
        shaking = rng.uniform(0, 0.006, (BATCH, 1, 1)) * (rng.random((BATCH, 1, 1)) < 0.2)
        jitter = rng.standard_normal(points.shape, np.float32) * shaking.astype(np.float32)
        held = np.minimum(np.arange(SIZE)[:, None], present.sum(axis=0) - 1), np.arange(BATCH)
        seen = (points + jitter)[held]
        view = encoding.view_of(seen)
        is_wrong = (kinds != "clean").astype(np.float32)
        return encoding.features(seen, view), (truth - points) @ view, present, is_wrong

    def _real(self) -> tuple[Array, Array, Array]:
        """A tracker's own take. There are few, so each is bent and its error is scaled."""
        rng = self.rng
        pair = np.stack(self.pairs[rng.integers(len(self.pairs))], axis=1)
        pair, count = windows.window(rng, pair[:: rng.choice([-1, 1])], SIZE)
        error = pair[:, 1] * rng.uniform(0.7, 1.2)
        points = pair[:, 0] - pair[:, 1] + error
        slow = errors.noise(rng, SIZE, POINTS, 1.0) * 0.05
        points = encoding.assembled(points[:, 0], windows.turned(encoding.segments(points), slow))
        points = windows.on_other_bodies(rng, points[:, None])[:, 0]
        return points, points - error, np.arange(SIZE) < count
