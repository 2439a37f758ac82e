"""Taking the noise out of markers' paths."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array, length
from ..smoothing.adaptive import assumed_noise, denoise
from ..smoothing.noise import identify_noise
from ..smoothing.signals import by_track
from ..smoothing.smoother import SHORTEST
from .body import Mounts
from .gaps import bridged, is_seen
from .links import median_seen

AROUND = 2.0  # seconds on each side of a sample that show its noise
MEDIAN_MISS = 1.538  # the median length of a vector of three standard deviates
MEDIAN_DEVIATE = 0.6745
LEEWAY = 2.0  # times the variance that is shown, which the noise may have


def slack(positions: Array, mounts: Mounts) -> Array:
    """For each marker, how much its distances from those on the same bone vary."""
    a, b = np.nonzero(mounts.rigid)
    some = positions[:: len(positions) // 300 + 1]
    distances = length(some[:, a] - some[:, b])
    spreads = np.full(mounts.rigid.shape, np.nan)
    spreads[a, b] = median_seen(np.abs(distances - median_seen(distances))) / MEDIAN_DEVIATE
    own = median_seen(spreads)
    return np.nan_to_num(np.where(np.isnan(own), median_seen(own), own))


def denoised(whole: Array, seen: Array, rate: float, size: float, slack: Array | float) -> Array:
    """`whole` is `seen` (frames, markers, 3) with its gaps filled.

    By its spectrum alone, quick motion in a filtered capture passes for slow noise. So no more is
    taken for noise than shows from sample to sample, or as `slack` in distances that are fixed.
    """
    if len(whole) < SHORTEST:
        return whole
    curves, gaps = whole.reshape(len(whole), -1) / size, np.repeat(~is_seen(seen), 3, axis=1)
    noise = identify_noise(curves, gaps, rate)
    white = np.nan_to_num(median_seen(length(np.diff(seen, 4, axis=0)))) / MEDIAN_MISS / np.sqrt(70)
    most = LEEWAY * np.maximum(white**2, slack**2 / 2) / size**2
    shares = np.minimum(3 * most / by_track(np.median(noise.variance, axis=0)), 1)
    noise = replace(noise, variance=noise.variance * np.repeat(shares, 3))
    noise = assumed_noise(noise, np.ones(curves.shape[1]), rate)
    return size * denoise(curves, np.zeros_like(gaps), noise, rate).reshape(whole.shape)


def calm_paths(positions: Array, rate: float, size: float) -> Array:
    """Of markers that are on no skeleton. Each must be seen at some time."""
    return denoised(bridged(positions, rate), positions, rate, size, 0.0)


def calm_at(positions: Array, sample: int, rate: float, size: float) -> Array:
    """The markers (markers, 3) at one sample. NaN where one is not seen."""
    reach, result = round(AROUND * rate), positions[sample].copy()
    if (seen := is_seen(result)).any():
        around = positions[max(sample - reach, 0) : sample + reach + 1, seen]
        result[seen] = calm_paths(around, rate, size)[min(sample, reach)]
    return result
