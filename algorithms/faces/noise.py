"""Each shape key's noise, found in the top of its own spectrum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Array

WINDOW = 16  # samples
TOP = slice(5, 8)  # of its bins: from 0.6 of the Nyquist frequency on
MEDIAN = 0.83  # of those bins' mean power in white noise, over its variance; by simulation
HELD = 6  # equal samples in a row, which noise does not leave even where it is clipped
LIVELY = 0.1  # the share of the windows without such a hold, below which nothing is noise
FLAT = 4.0  # the fall in power over those bins, beyond which they hold fast speech and no noise
BEYOND = np.sqrt(2 / np.pi)  # deviations past a limit at which a clipped sample lay, on average


def unclipped(values: Array, low: float, high: float, noise: float) -> Array:
    """Trackers clip their noise to the key's range, which would lift a shut mouth off its zero."""
    return values + BEYOND * noise * ((values == high).astype(float) - (values == low))


def find_noise(values: Array, low: float, high: float) -> float:
    """The deviation of one channel's white noise. Blinks are rare, so a median leaves them out."""
    if len(values) < WINDOW:
        return 0.0
    equal = sliding_window_view(np.diff(values) == 0, HELD - 1).all(axis=1)
    lively = ~sliding_window_view(equal, WINDOW - HELD + 1).any(axis=1)
    if lively.mean() < LIVELY:
        return 0.0
    taper, noise = np.hanning(WINDOW + 2)[1:-1], 0.0
    for _ in range(3 if np.isin(values, (low, high)).any() else 1):
        windows = sliding_window_view(unclipped(values, low, high, noise), WINDOW)[lively]
        windows = windows[:: len(windows) // 2048 + 1]
        spectra = np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * taper)[:, TOP]
        power = np.abs(spectra) ** 2 / (taper @ taper)
        noise = float(np.sqrt(np.median(power.mean(axis=1)) / MEDIAN))
    lowest, highest = np.median(power[:, [0, -1]], axis=0)
    return noise if lowest < FLAT * highest else 0.0
