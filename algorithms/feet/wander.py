"""The slow error of a captured path along one axis, as a Gaussian process.

Its prior is a damped oscillator under white noise, whose precision matrix is banded. Measurements
are of its velocity (a planted foot slips) and of its value (a planted foot is off the floor). The
estimate is their weighted least-squares solution, which a Kalman smoother would also give.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..numerics.banded import difference_band, solve_banded

FLIGHT_STIFFNESS = 30.0  # times the usual penalty on acceleration, so that flights stay ballistic
SHRINKAGE = 1.25  # by which an estimate is slower than the truth; fitted on wandering paths
ROUNDS = 3  # of fitting the prior and reweighting the outliers
OUTLIER = 3.0  # deviations at which a measurement keeps half its weight


@dataclass(frozen=True)
class Prior:
    """Standard deviations, in sizes and seconds."""

    value: float  # infinite for an error that starts at 0, and is not drawn back to it
    speed: float
    acceleration: float

    @classmethod
    def fitted(cls, error: Array, rate: float) -> Prior:
        """The one that an estimate shows, by the method of moments."""
        speed, acceleration = SHRINKAGE * np.diff(error) * rate, np.diff(error, 2) * rate**2
        return cls(*(float(np.sqrt(np.mean(x**2)) + 1e-4) for x in (error, speed, acceleration)))

    def band(self, flights: Array, rate: float) -> Array:
        """Of x'' + damping x' + stiffness x = noise, which is at least critically damped."""
        stiffness = (self.speed / self.value) ** 2
        damping = max(2 * np.sqrt(stiffness), self.acceleration / self.speed)
        band = difference_band(np.where(flights[1:-1], FLIGHT_STIFFNESS, 1.0) * rate**4, 2)
        band[:2] += difference_band(
            np.full(len(flights) - 1, (damping**2 - 2 * stiffness) * rate**2), 1
        )
        band[0] += stiffness**2
        if not stiffness:
            band[0, 0] *= 2  # holds the first sample, as velocities leave a constant open
        return band / (2 * damping * self.speed**2 * rate)


@dataclass(frozen=True, eq=False)
class Readings:
    """Of several supports, side by side. A weight is 1 / (variance * seconds of correlation)."""

    values: Array  # (samples, supports)
    weights: Array

    def robust(self, estimate: Array, deviation: Array | float) -> Readings:
        """With Cauchy's weights: one round of iteratively reweighted least squares."""
        misses = (self.values - estimate[:, None]) / (OUTLIER * deviation)
        return Readings(self.values, self.weights / (1 + misses**2))


def estimate(
    prior: Prior,
    flights: Array,
    rate: float,
    slips: Readings,
    heights: Readings | None = None,
    accelerations: Readings | None = None,
) -> Array:
    """The error (frames,). With `heights`, it is about their mean, which it includes."""
    band, right = prior.band(flights, rate), np.zeros(len(flights))
    for order, readings in ((1, slips), (2, accelerations)):
        if readings is not None:
            weights = readings.weights * rate ** (order - 1)
            band[: order + 1] += difference_band(weights.sum(axis=1) * rate**order, order)
            pulls = np.pad((weights * readings.values).sum(axis=1), order)
            right += (-1) ** order * np.diff(pulls, order)
    if heights is None or not heights.weights.any():
        return solve_banded(band, right)
    mean = np.average(heights.values, weights=heights.weights)
    band[0] += heights.weights.sum(axis=1) / rate
    right += (heights.weights * (heights.values - mean)).sum(axis=1) / rate
    return mean + solve_banded(band, right)
