"""Filters for signals that run along axis 0."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array

BATCH = 30_000  # samples filtered at once, so that the work stays in the processor's cache

Ends = Literal["continued", "mirrored", "held"]
"""What lies beyond a signal's ends. `continued` is its point reflection, so steady travel does not
slow down there. With `mirrored` and `held`, a mean stays within the signal's range."""


def blur(
    values: Array, deviation: float, ends: Ends | Literal["fitted"] = "continued", cut: float = 4.0
) -> Array:
    """The Gaussian filter. `deviation` is in samples, and the kernel ends at `cut` deviations.

    With `fitted` ends no samples are invented: each is read off the line that best fits those
    around it (local linear regression).
    """
    reach = int(np.ceil(cut * deviation))
    if ends == "fitted":
        reach = min(reach, len(values) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(deviation, 1e-9)) ** 2)
    if ends == "fitted":
        return _local_lines(values, kernel)
    return convolve(values, kernel / kernel.sum(), ends)


def averaged(values: Array, deviation: float) -> Array:
    """A `blur` for weights and envelopes: within their range, and reaching only 3 deviations."""
    return blur(values, deviation, "mirrored", cut=3)


def convolve(values: Array, kernel: Array, ends: Ends = "continued") -> Array:
    """With a symmetric kernel of odd length that sums to 1. Constant columns stay exact."""
    count, reach = len(values), len(kernel) // 2
    result = np.array(values.reshape(count, -1), np.result_type(values, float))
    moving = np.flatnonzero((result != result[0]).any(axis=0))
    # Several columns end to end in one convolution: on short signals, a call each costs most.
    width = max(BATCH // (count + 2 * reach), 1)
    for at in range(0, len(moving), width):
        columns = moving[at : at + width]
        padded = _extended(result.T[columns], reach, ends)
        sums = np.convolve(padded.ravel(), kernel, "valid" if len(columns) == 1 else "same")
        skipped = 0 if len(columns) == 1 else reach
        result.T[columns] = sums.reshape(len(columns), -1)[:, skipped : skipped + count]
    return result.reshape(values.shape)


def _extended(rows: Array, reach: int, ends: Ends) -> Array:
    count = rows.shape[1]
    if ends == "continued":
        return np.pad(rows, ((0, 0), (reach, reach)), mode="reflect", reflect_type="odd")
    index = np.arange(-reach, count + reach)
    if ends == "held":
        return rows.take(index, axis=1, mode="clip")
    return rows.take(np.minimum(index % (2 * count), ~index % (2 * count)), axis=1)


def _local_lines(values: Array, kernel: Array) -> Array:
    """By Fourier transform, as the kernel may be as long as the signal."""
    count, reach = len(values), len(kernel) // 2
    columns = np.array(values.reshape(count, -1).T, float)
    if count < 3 or not reach or kernel[reach + 1] < 1e-6:  # each line goes through its sample
        return columns.T.reshape(values.shape)
    lags, size = np.arange(-reach, reach + 1), 1 << (count + 2 * reach).bit_length()

    def sums(rows: Array, powers: int) -> list[Array]:
        spectrum = np.fft.rfft(rows, size)
        kernels = (np.fft.rfft(kernel * lags**power, size) for power in range(powers))
        return [np.fft.irfft(spectrum * each, size)[..., reach : reach + count] for each in kernels]

    moving = np.ptp(columns, axis=1) > 0
    (s0, s1, s2), (t0, t1) = sums(np.ones(count), 3), sums(columns[moving], 2)
    columns[moving] = (s2 * t0 - s1 * t1) / (s0 * s2 - s1**2)
    return columns.T.reshape(values.shape)


def running(values: Array, reach: int) -> Array:
    """A view (frames, ..., 2 * reach + 1) of each sample's neighbours; the ends are held."""
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def running_mean(values: Array, reach: int) -> Array:
    """The mean over `reach` samples on each side. The ends are mirrored."""
    padding = [(reach + 1, reach)] + [(0, 0)] * (values.ndim - 1)
    sums = np.cumsum(np.pad(values, padding, mode="symmetric"), axis=0)
    return (sums[2 * reach + 1 :] - sums[: len(values)]) / (2 * reach + 1)


def running_median(values: Array) -> Array:
    """The median of each five neighbours. The ends are mirrored."""
    padded = np.pad(values, [(2, 2)] + [(0, 0)] * (values.ndim - 1), mode="reflect")
    low, high = np.minimum(padded[:-1], padded[1:]), np.maximum(padded[:-1], padded[1:])
    second, third = np.maximum(low[:-3], low[3:]), np.minimum(high[:-3], high[3:])
    return np.clip(values, np.minimum(second, third), np.maximum(second, third))
