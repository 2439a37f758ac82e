"""A Wiener filter across all channels at once, in each band of frequencies and at each moment.

Joints move together and their noise does not. A first estimate, the
pilot, shows how they move together; what fits those patterns is kept and the rest is removed.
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
MEMORY = 3.0  # seconds over which a pattern of motion loses its say
TIMELESS = 0.3  # the share of the say that all moments have alike
OWN_SAY = 0.025  # of a moment about itself; small, because its pilot holds its own noise
PATTERNS = 0.3  # the weight of the pilot's patterns in the motion's covariance
LONERS = 0.1  # the weight of each channel's own power, for motion that fits no pattern
LONER_LIMIT = 60.0  # times the noise's power
LOUD_LONERS = 0.02  # the weight that remains far above that limit, so a lone hit is kept
LOUDNESS_REACH = 1.0  # samples of a band
FROM_TRACK = 0.6  # the share of a channel's loudness that follows its track's
FROM_TAKE = 0.05
ITERATIONS = 6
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
        guess, rest = (
            (np.fft.ifft(part[inside] * window, count, axis=0) / level).astype(np.complex64)
            for part in (motion, removed)
        )
        edges = np.clip((np.arange(count + 1) - 0.5) * size / count, 0, size - 1).astype(int)
        local = np.diff(trusts[edges], axis=0) / np.maximum(np.diff(edges), 1)[:, None]
        variance = 1 / np.maximum(local, 0.01).astype(np.float32)
        found = _noise_in_band(guess, guess + rest, variance, count * rate / size)
        change[inside] += np.fft.fft((rest - found) * level, axis=0)[: len(inside)] * window
    return pilot + (1 - PILOT_SHARE) * np.fft.irfft(change, size, axis=0)[margin : margin + frames]


def _noise_in_band(guess: Array, seen: Array, variance: Array, rate: float) -> Array:
    """The expected noise in complex samples (count, channels), given its variance."""
    ticks = np.arange(len(guess), dtype=np.float32)
    apart = np.abs(ticks[:, None] - ticks)
    power = guess.real**2 + guess.imag**2
    own = _shares(np.exp(-np.minimum(0.5 * (apart / LOUDNESS_REACH) ** 2, 30))) @ power
    track = np.repeat(by_track(own), 3, axis=1)
    track *= own.mean(axis=0) / (track.mean(axis=0) + 1e-20)
    loudness = (1 - FROM_TRACK) * own + FROM_TRACK * track + FROM_TAKE * own.mean(axis=0) + 1e-9

    say = (1 - TIMELESS) * _shares(np.exp(-apart / (MEMORY * rate))) + TIMELESS / len(guess)
    say[np.diag_indices(len(say))] *= OWN_SAY
    say = PATTERNS * _shares(say)
    envelope = np.sqrt(np.sqrt(loudness))
    patterns = guess / envelope
    adjoint = patterns.conj().T
    alone = variance + loudness * (LONERS / (1 + loudness / LONER_LIMIT) + LOUD_LONERS)

    def covariance(weights: Array) -> Array:
        together = envelope * ((((envelope * weights) @ adjoint) * say) @ patterns)
        return together + alone * weights

    diagonal = envelope**2 * (say @ (power / envelope**2)) + alone
    return variance * _conjugate_gradients(covariance, seen, diagonal)


def _shares(weights: Array) -> Array:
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
