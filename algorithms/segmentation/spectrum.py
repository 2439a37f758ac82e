"""The dominant frequency of a behaviour, and the signal that swings at it."""

import numpy as np

from ..numerics.arrays import Array
from .descriptors import RATE

SLOWEST, FASTEST = 0.15, 6.0  # repetitions a second
FEWEST_REPEATS = 1.4  # that must fit in a behaviour
PADDING = 4  # times the length, for finer frequencies
BLOCK = int(30 * RATE)  # samples; the spectra of a longer behaviour's blocks are pooled


def responses(channels: Array) -> tuple[Array, Array]:
    """The frequencies at which `channels` could repeat, and (blocks, frequencies, channels)."""
    count = -(-len(channels) // BLOCK)
    size = len(channels) // count
    blocks = channels[: count * size].reshape(count, size, -1)
    padded = 1 << int(np.ceil(np.log2(PADDING * size)))
    frequencies = np.fft.rfftfreq(padded, 1 / RATE)
    usable = (frequencies >= max(SLOWEST, FEWEST_REPEATS * RATE / size)) & (frequencies <= FASTEST)
    spectra = np.fft.rfft(blocks - blocks.mean(axis=1, keepdims=True), padded, axis=1)
    return frequencies[usable], spectra[:, usable] / size


def main_direction(spectra: Array) -> Array:
    """The unit mix of channels that holds most of the power in `spectra` (..., channels)."""
    rows = spectra.reshape(-1, spectra.shape[-1])
    direction = np.linalg.eigh((rows.conj().T @ rows).real)[1][:, -1]
    return direction * np.sign(direction[np.abs(direction).argmax()])


def summits(signal: Array) -> Array:
    """The samples at which the signal's velocity crosses zero downwards."""
    rising = np.diff(signal) > 0
    return np.flatnonzero(rising[:-1] & ~rising[1:]) + 1


def between_samples(signal: Array, peaks: Array) -> Array:
    """The tops of the parabolas through `peaks` and their neighbours, as fractional samples."""
    before, top, after = signal[peaks - 1], signal[peaks], signal[peaks + 1]
    bend = np.maximum(2 * top - before - after, 1e-30)
    return peaks + np.clip((after - before) / (2 * bend), -0.5, 0.5)
