"""Cubic Hermite splines with keys on samples, and their least-squares fit."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..numerics.banded import solve_banded

# From the value and slope at an interval's start and end to the coefficients of 1, u, u^2, u^3.
HERMITE = np.array([[1, 0, -3, 2], [0, 1, -2, 1], [0, 0, 3, -2], [0, 0, -1, 1]], float)
SLOPE_PULL = 0.1  # towards the curve's own slope, which settles it where keys are too close to tell


@dataclass(frozen=True, eq=False)
class Keys:
    """One curve, or with further leading axes several that share their key times."""

    samples: Array  # (keys,), rising integers
    values: Array  # (..., keys)
    slopes: Array  # (..., keys), per sample

    def __len__(self) -> int:
        return len(self.samples)

    def take(self, which: Array) -> "Keys":
        return Keys(self.samples[which], self.values[..., which], self.slopes[..., which])

    def evaluate(self, frames: int) -> Array:
        """(..., frames), for keys that start at sample 0. The last value is held."""
        spans = np.diff(self.samples)
        rises = np.diff(self.values) / spans
        leave, arrive = self.slopes[..., :-1] - rises, self.slopes[..., 1:] - rises
        terms = np.array([(leave + arrive) / spans**2, -(2 * leave + arrive) / spans,
                          self.slopes[..., :-1], self.values[..., :-1]])  # fmt: skip
        a, b, c, d = np.repeat(terms, spans, axis=-1)
        x = _offsets(self.samples)
        held = np.repeat(self.values[..., -1:], frames - self.samples[-1], axis=-1)
        return np.concatenate([((a * x + b) * x + c) * x + d, held], axis=-1)


def every_sample(curves: Array) -> Keys:
    """A key on each sample of `curves` (count, frames), of which there are at least two."""
    frames = curves.shape[1]
    slopes = np.gradient(curves, axis=1, edge_order=2 if frames > 2 else 1)
    return Keys(np.arange(frames), curves, slopes)


def fit(dense: Keys, samples: Array) -> Keys:
    """The spline with keys at `samples` that is nearest to `every_sample`'s, and has its ends."""
    start = dense.take(samples)
    residuals = (dense.values - start.evaluate(len(dense)))[:, :-1]
    spans = np.diff(samples)
    u = _offsets(samples) / np.repeat(spans, spans)
    powers = np.empty((7, len(u)))
    powers[0] = 1
    for power in range(1, 7):
        np.multiply(powers[power - 1], u, out=powers[power])
    sums = np.add.reduceat(powers, samples[:-1], axis=1).T
    moments = np.add.reduceat(residuals[:, None] * powers[:4], samples[:-1], axis=2).T
    basis = HERMITE * spans[:, None, None] ** np.array([[0], [1], [0], [1]])
    gram = basis @ sums[:, np.add.outer(range(4), range(4))] @ basis.swapaxes(1, 2)
    pulls = basis @ moments

    diagonal = np.tile(np.diag([0, SLOPE_PULL]), (len(samples), 1, 1))
    diagonal[:-1] += gram[:, :2, :2]
    diagonal[1:] += gram[:, 2:, 2:]
    right = pulls[1:, :2] + pulls[:-1, 2:]
    changes = np.zeros((len(samples), 2, len(residuals)))
    changes[1:-1] = solve_banded(np.array([diagonal[1:-1], gram[1:, :2, 2:]]), right)
    return Keys(samples, start.values + changes[:, 0].T, start.slopes + changes[:, 1].T)


def _offsets(samples: Array) -> Array:
    """How far each sample before the last key is from the key at or before it."""
    return np.arange(samples[-1], dtype=float) - np.repeat(samples[:-1], np.diff(samples))
