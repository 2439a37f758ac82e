"""Smoothing a shape key: noise out, blinks and closed lips kept.

The filter shrinks the spectra of sliding windows, first by a threshold and then by the Wiener gains
of that first estimate, as BM3D does with images (Dabov and others, 2007). It matches no blocks.
Instead it tries several lengths of window, and trusts at each sample the one that explains the data
with the fewest coefficients: a long one in a slow smile, and a short one at a blink.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Array, ease, runs
from ..numerics.filters import averaged
from .noise import find_noise, unclipped

CLEAN = 0.002  # of a key's range: the noise up to which it is left alone
EXTRA_NOISE = 0.01  # of its range, assumed for each unit of strength above 1
LENGTHS = (4, 8, 16, 32, 64, 128, 256)  # samples
# Fitted on made-up faces with other seeds than the benchmark's. Sizes are in deviations of noise.
THRESHOLD = 2.3
SPARSITY = 5.0  # the power by which a length's weight falls with the noise that it lets through
AROUND = 2.0  # samples over which its squared error is averaged
MISFIT = 2.0  # the error that noise alone may explain
SHARPNESS = 4.0  # the weight falls by e to this power for each unit of error beyond that
SHUT = 4.5  # from a limit, within which a quick movement may have reached it
DEPTH = 7.5  # from that limit, where such a movement starts and ends
DULLED = 0.3  # the share of a deep one that the filter may have taken off
AT_REST = 1.0  # from a limit, within which a key is drawn onto it
QUICK = 0.15  # seconds for which it stays near, at most, and which it takes to get there
DOUBT = 3.0  # standard errors by which such movements may usually fall short


def smooth_key(
    values: Array, rate: float, low: float, high: float, strength: float = 1.0
) -> tuple[Array, float]:
    """The key's evenly spaced values within its range, and the noise that was found.

    A clean key, and any at strength 0, is given back as it is. What is no number is filled in.
    """
    if not (known := np.isfinite(values)).all():
        ticks = np.arange(len(values))
        values = np.interp(ticks, ticks[known], values[known]) if known.any() else 0.0 * ticks
    found = find_noise(values, low, high)
    extra = max(strength - 1, 0) * EXTRA_NOISE * (high - low)
    noise = float(np.hypot(strength * found * (found > CLEAN * (high - low)), extra))
    if not noise or len(values) < 2 * LENGTHS[0] or not np.ptp(values):
        return values, found
    seen = unclipped(values, low, high, found) / noise
    result = _shrunk(seen, _shrunk(seen, None))
    for limit, way in ((low / noise, 1), (high / noise, -1)):
        inside = _closing(way * (result - limit), way * (seen - limit), rate)
        result = limit + way * inside * ease(inside / AT_REST)
    return (noise * result).round(9).clip(low, high), found


def _shrunk(seen: Array, pilot: Array | None) -> Array:
    """The lengths' estimates, each weighted by how it does around each sample."""
    lengths = [count for count in LENGTHS if count <= len(seen)]
    estimates, gains = np.stack([_in_windows(seen, pilot, count) for count in lengths], axis=-1)
    misfits = averaged((seen[:, None] - estimates) ** 2, AROUND)
    costs = SHARPNESS * np.maximum(misfits, MISFIT) + SPARSITY * np.log(gains)
    weights = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return (weights * estimates).sum(axis=1) / weights.sum(axis=1)


def _in_windows(seen: Array, pilot: Array | None, count: int) -> Array:
    """(2, samples): the estimate, and the share of the noise that it lets through."""
    taper = np.sin(np.pi * (np.arange(count) + 0.5) / count)
    starts = np.arange(0, len(seen) + count + 1, max(count // 8, 1))
    means, parts = _spectra(seen, starts, taper)
    if pilot is None:
        gains = (np.abs(parts) > THRESHOLD).astype(float)
    else:
        power = np.abs(_spectra(pilot, starts, taper)[1]) ** 2
        gains = power / (power + 1)
    kept = np.fft.irfft(gains * parts, 2 * count)[:, :count] * np.linalg.norm(taper)
    passed = (1 + gains.sum(axis=1, keepdims=True)) / count
    weights, where = taper / passed, (starts[:, None] + np.arange(count)).ravel()
    totals, *sums = (
        np.bincount(where, (weights * each).ravel())[count : count + len(seen)]
        for each in (taper, kept + means * taper, passed * taper)
    )
    return np.array(sums) / totals


def _spectra(values: Array, starts: Array, taper: Array) -> tuple[Array, Array]:
    """Each window's mean, and the spectrum of the rest, in which white noise keeps its power."""
    count = len(taper)
    windows = sliding_window_view(np.pad(values, count, mode="reflect"), count)[starts]
    means = (windows @ taper**2 / (taper @ taper))[:, None]
    return means, np.fft.rfft((windows - means) * taper, 2 * count) / np.linalg.norm(taper)


def _closing(values: Array, seen: Array, rate: float) -> Array:
    """Lids and lips that snap nearly shut did shut, if on average they were seen to.

    Both are in units of the noise, from the limit inwards.
    """
    reach, dips = max(round(QUICK * rate), 2), []
    for first, stop in runs(np.minimum(values, seen) < SHUT).tolist():
        sides = values[max(first - reach, 0) : first], values[stop : stop + reach]
        depth = min(side.max(initial=0) for side in sides)
        is_near = values[first:stop].min() < max(SHUT, DULLED * depth)
        if stop - first <= reach and depth > DEPTH and is_near:
            dips.append((first, stop, first + int(values[first:stop].argmin())))
    gaps = seen[[lowest for *_, lowest in dips]]
    if not dips or np.median(gaps) > DOUBT / np.sqrt(len(dips)):
        return values
    values = values.copy()
    for first, stop, lowest in dips:
        values[first:stop] -= max(values[lowest], 0)
    return values
