"""A Wiener filter across all channels at once, in each band of frequencies and at each moment.

Joints move together and their noise does not. A first estimate, the pilot, gives the motion's
covariance (empirical Wiener filtering); what fits it is kept and the rest is removed.
"""

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Array
from .noise import Noise
from .signals import by_track, fast_length
from .spectra import noise_spectrum

BAND_RATIO = 1.8  # between the centres of neighbouring bands
BAND_KNEE = 0.7  # hertz, below which the bands are evenly spaced
HIGHEST_BAND = 6.0  # hertz; the pilot stands in bands that start above it
MARGIN = 1.0  # seconds by which the ends are continued
ITERATIONS = 6  # of conjugate gradients

# The motion's covariance at a moment is a weighted sum of the pilot's outer products at other
# moments, scaled to the local power, plus a diagonal. All of these were fitted on excerpts of ten
# CMU captures with made-up noise.
COVARIANCE_TIME = 3.0  # seconds over which a moment's weight falls by a factor of e
UNIFORM_WEIGHT = 0.3  # the share of the weight that all moments have alike
SELF_WEIGHT = 0.025  # of a moment on itself; small, because its pilot holds its own noise
EMPIRICAL_WEIGHT = 0.3  # of the outer products
DIAGONAL_WEIGHT = 0.1  # of each channel's own power, for motion that is not correlated
OUTLIER_POWER = 60.0  # times the noise's power, at which that weight is halved
OUTLIER_WEIGHT = 0.02  # the weight that remains far above it, so that a lone hit is kept
POWER_BLUR = 1.0  # samples of a band, over which the local power is averaged
TRACK_SHRINKAGE = 0.6  # of a channel's local power towards its track's
TAKE_SHRINKAGE = 0.05  # and towards its own mean over the take
PILOT_SHARE = 0.1  # of the result; the two estimates err differently


def refine(curves: Array, pilot: Array, missing: Array, noise: Noise, rate: float) -> Array:
    """A better estimate of the motion in `curves` (frames, channels) than `pilot` is."""
    frames = len(curves)
    margin = min(round(MARGIN * rate), frames - 1)
    size = fast_length(frames + 2 * margin)
    padding = ((margin, size - frames - margin), (0, 0))
    extended = np.pad(pilot, padding, mode="reflect", reflect_type="odd")
    extended -= np.linspace(extended[0], extended[-1], size)
    motion = np.fft.rfft(extended, axis=0)
    removed = np.fft.rfft(np.pad(np.where(missing, 0, curves - pilot), padding), axis=0)

    scale = noise.variance.mean(axis=0)
    trust = np.where(missing, 0, scale / noise.variance)
    trusts = np.cumsum(np.pad(trust, padding, mode="edge"), axis=0)
    hertz = np.fft.rfftfreq(size, 1 / rate)
    places = np.log1p(hertz / BAND_KNEE) / np.log(BAND_RATIO)
    change = np.zeros_like(motion)
    for band in range(1, int(places[-1]) + 2):
        inside = np.flatnonzero(np.abs(places - band) < 1)
        if len(inside) < 2 or hertz[inside[0]] > HIGHEST_BAND:
            continue
        window = np.cos(np.pi / 2 * (places[inside] - band))[:, None]
        count = fast_length(len(inside))
        density = noise_spectrum(2 * np.pi * hertz[inside] / rate, noise.memory)
        level = np.sqrt((density * window**2).sum(axis=0) * scale * size) / count
        pilot_band, rest = (
            (np.fft.ifft(part[inside] * window, count, axis=0) / level).astype(np.complex64)
            for part in (motion, removed)
        )
        edges = np.clip((np.arange(count + 1) - 0.5) * size / count, 0, size - 1).astype(int)
        local = np.diff(trusts[edges], axis=0) / np.maximum(np.diff(edges), 1)[:, None]
        variance = 1 / np.maximum(local, 0.01).astype(np.float32)
        found = _noise_in_band(pilot_band, pilot_band + rest, variance, count * rate / size)
        change[inside] += np.fft.fft((rest - found) * level, axis=0)[: len(inside)] * window
    return pilot + (1 - PILOT_SHARE) * np.fft.irfft(change, size, axis=0)[margin : margin + frames]


def _noise_in_band(pilot: Array, seen: Array, variance: Array, rate: float) -> Array:
    """The expected noise in complex samples (count, channels), given its variance."""
    ticks = np.arange(len(pilot), dtype=np.float32)
    apart = np.abs(ticks[:, None] - ticks)
    power = pilot.real**2 + pilot.imag**2
    own = _normalised(np.exp(-np.minimum(0.5 * (apart / POWER_BLUR) ** 2, 30))) @ power
    track = np.repeat(by_track(own), 3, axis=1)
    track *= own.mean(axis=0) / (track.mean(axis=0) + 1e-20)
    local = (1 - TRACK_SHRINKAGE) * own + TRACK_SHRINKAGE * track
    local = local + TAKE_SHRINKAGE * own.mean(axis=0) + 1e-9

    recent = _normalised(np.exp(-apart / (COVARIANCE_TIME * rate)))
    weights = (1 - UNIFORM_WEIGHT) * recent + UNIFORM_WEIGHT / len(pilot)
    weights[np.diag_indices(len(weights))] *= SELF_WEIGHT
    weights = EMPIRICAL_WEIGHT * _normalised(weights)
    envelope = np.sqrt(np.sqrt(local))
    scaled_pilot = pilot / envelope
    adjoint = scaled_pilot.conj().T
    independent = variance + local * (
        DIAGONAL_WEIGHT / (1 + local / OUTLIER_POWER) + OUTLIER_WEIGHT
    )

    def covariance(vectors: Array) -> Array:
        correlated = envelope * ((((envelope * vectors) @ adjoint) * weights) @ scaled_pilot)
        return correlated + independent * vectors

    diagonal = envelope**2 * (weights @ (power / envelope**2)) + independent
    return variance * _conjugate_gradients(covariance, seen, diagonal)


def _normalised(weights: Array) -> Array:
    return weights / weights.sum(axis=1, keepdims=True)


def _conjugate_gradients(matrix: Callable[[Array], Array], right: Array, diagonal: Array) -> Array:
    """Solves each row's own Hermitian system, roughly."""

    def inner(a: Array, b: Array) -> Array:
        return np.einsum("ij,ij->i", a.view(np.float32), b.view(np.float32))[:, None] + 1e-20

    inverse = 1 / diagonal
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual * inverse
    error = inner(residual, direction)
    for _ in range(ITERATIONS):
        image = matrix(direction)
        step = error / inner(direction, image)
        solution += step * direction
        residual -= step * image
        scaled = residual * inverse
        error, before = inner(residual, scaled), error
        direction = scaled + error / before * direction
    return solution
