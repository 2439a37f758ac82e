"""Short-time spectra, and what a model of noise or motion expects of them."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Array

WINDOW = 0.66  # seconds
FEWEST_SAMPLES = 12  # in a window, at low rates
LOWEST_BIN = 2  # those below are all motion
QUIET_SHARE = 0.6  # of the windows, which stand for the take
FINE = 4  # model frequencies to a bin


@dataclass(frozen=True, eq=False)
class Spectra:
    """Of the steps between samples, so that slow motion does not leak into the top."""

    power: Array  # (windows, channels, bins)
    whole: Array  # (windows, channels): no sample is missing
    hertz: Array  # (bins,)
    centres: Array  # (windows,), in samples
    angles: Array  # (fine,), radians a sample at which models are evaluated
    response: Array  # (fine, bins), from a model's spectrum to the expected power

    @classmethod
    def of(cls, curves: Array, missing: Array, rate: float) -> "Spectra":
        size = min(max(round(WINDOW * rate), FEWEST_SAMPLES), len(curves) - 1)
        count = -(-2 * (len(curves) - 1 - size) // size) + 1
        starts = np.linspace(0, len(curves) - 1 - size, count).round().astype(int)
        bins = np.arange(LOWEST_BIN, (size + 1) // 2)
        ticks = np.arange(size)
        taper = np.sin(np.pi * (ticks + 0.5) / size) ** 2
        waves = taper[:, None] * np.exp(-2j * np.pi * np.outer(ticks, bins) / size)
        steps = np.diff(curves, axis=0).astype(np.float32)
        windows = sliding_window_view(steps, size, axis=0)[starts]
        values = (windows @ waves.astype(np.complex64).view(np.float32)).view(np.complex64)
        whole = ~sliding_window_view(missing, size + 1, axis=0)[starts].any(axis=2)
        angles = np.pi * (np.arange(FINE * size // 2) + 0.5) / (FINE * size // 2)
        probes = np.exp(1j * np.outer(angles, ticks))
        leakage = np.abs(probes @ waves) ** 2 + np.abs(probes.conj() @ waves) ** 2
        response = leakage * (1 - np.cos(angles))[:, None] / len(angles)
        power = values.real**2 + values.imag**2
        return cls(power, whole, bins * rate / size, starts + size / 2, angles, response)

    def quiet_power(self) -> tuple[Array, Array]:
        """Each bin's power (channels, bins) with the loudest windows left out, and their count.

        It is scaled so that steady Gaussian noise keeps its true power.
        """
        usable = self.whole | (self.whole.mean(axis=0) < 0.25)
        ordered = np.sort(np.where(usable[..., None], self.power, np.inf), axis=0)
        counts = usable.sum(axis=0)
        ranks = np.arange(len(ordered))[:, None]
        kept = ranks < QUIET_SHARE * counts
        # The order statistics of an exponential distribution have these means.
        expected = np.cumsum(1 / np.maximum(counts - ranks, 1), axis=0)
        total = np.where(kept[..., None], ordered, 0).sum(axis=0, dtype=float)
        return total / (expected * kept).sum(axis=0)[:, None], kept.sum(axis=0)


def noise_spectrum(angles: Array, memory: Array) -> Array:
    """Of first-order autoregressive noise of variance 1: (angles, memories)."""
    return (1 - memory**2) / (1 + memory**2 - 2 * np.outer(np.cos(angles), memory))
