"""Each channel's noise, identified from the take itself."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, ease
from ..numerics.filters import running_mean
from .signals import by_track, read_at
from .spectra import Spectra, noise_spectrum

CORRELATION_TIMES = np.array([1e-6, 0.004, 0.008, 0.014, 0.021, 0.03, 0.042, 0.06])  # seconds
LEVELS = np.geomspace(1e-5, 0.6, 120)  # radians
CROSSOVERS = np.geomspace(1.0, 400.0, 28)  # hertz at which motion sinks below the noise
MOTION_SLOPES = (4.0, 7.0)  # powers of frequency by which motion falls off
STILL_POWER = 1e-13  # radians squared, in a channel that only holds rounding errors
BANDS = 12  # into which the bins are pooled, at most
MOST_EVIDENCE = 60.0  # independent values in a band, beyond which the model's error dominates
OWN_LEVEL = 12.0  # log-likelihood by which a channel must differ to leave its track's level
OWN_MEMORY = 8.0  # the same for a track to leave the take's correlation time
LIMITS = (5.0, 7.5, 11.0, 14.0, 22.0, 28.0)  # hertz, where upsampled or filtered noise may end
CLIFF = 6.0  # fall in power, beyond the noise model's, in the octave above such a limit
PLATEAU = 0.6  # the share of the power that is noise, in the octave below it
STEEPEST_EDGE = 5.0  # the power of frequency by which a spectrum may fall just below its limit
FAINT = np.radians(0.1)  # the level up to which a tremor at the top of the spectrum is noise
BEYOND_MOTION = 15.0  # hertz above which no body moves for long
BURST = 1.6  # times the steady noise's power, from which the excess is noise too
UNEVENNESS = 2.3  # times its quietest window, up to which a burst's windows count
FLATNESS = 3.0  # power of the middle over the top of the spectrum, up to which a burst is noise

# Where noise must be measured among the frequencies of motion. Fitted on takes of the CMU database
# that are not in the benchmarks, thinned or low-passed, with and without made-up noise.
SHARED_BAND = (9.0, 12.0)  # hertz at which the spectrum ends: all of it holds motion; not its top
ISOTROPY = (0.4, 0.55)  # a track's weakest axis over its strongest: as in motion; as in noise
DOUBTFUL = np.radians(0.3)  # the most that is taken for noise where it may as well be motion
# The same for the mean of the bursts under a filter's limit: above a markerless idle's tremor.
DOUBTFUL_TREMOR = np.radians(0.2)


@dataclass(frozen=True, eq=False)
class Noise:
    variance: Array  # (frames, channels), radians squared
    memory: Array  # (channels,), the correlation between one sample and the next


@dataclass(frozen=True, eq=False)
class _Fit:
    variance: Array  # (channels,)
    memory: Array  # (channels,)


def identify_noise(curves: Array, missing: Array, rate: float) -> Noise:
    """From curves (frames, channels) with three channels to a track."""
    spectra = Spectra.of(curves, missing, rate)
    power, windows = spectra.quiet_power()
    power += 1e-18
    moving = power[power[:, 0] > STILL_POWER]
    bins = len(spectra.hertz)
    fit = _fit(spectra, power, windows, bins, rate)
    filtered, end = False, rate / 2
    # The lowest limit that fits wins: higher ones take in part of the fall.
    for limit in LIMITS[::-1] if len(moving) else ():
        below = int(np.searchsorted(spectra.hertz, limit))
        if below >= 2 and 1.6 * limit < spectra.hertz[-1] and _falls_off(spectra, moving, below):
            narrow = _fit(spectra, power, windows, below, rate)
            if _explains_octave(spectra, power, narrow, below):
                fit, bins, filtered, end = narrow, below, False, limit
            elif bins == len(spectra.hertz) and _reaches(spectra, moving, below):
                filtered, bins = True, below
    shape = noise_spectrum(spectra.angles, fit.memory).T @ spectra.response[:, :bins]
    local = spectra.power[..., :bins] / shape.astype(np.float32)
    # Where only noise is left at the top, a faint tremor need not be flat to count as noise.
    faint = FAINT**2 if filtered or spectra.hertz[bins - 1] > 1.5 * BEYOND_MOTION else 0.0
    bursts = _bursts(local, fit.variance, spectra.hertz[:bins], faint * spectra.whole)
    variance = fit.variance + bursts
    if filtered or end < SHARED_BAND[1]:
        doubt = 1 - _ramp(_isotropy(spectra, bins), *ISOTROPY)
        if filtered:
            level = bursts[:, power[:, 0] > STILL_POWER].mean()
            excess = bursts * (1 - DOUBTFUL_TREMOR**2 / max(level, DOUBTFUL_TREMOR**2))
        else:
            excess = np.maximum(variance - DOUBTFUL**2, 0) * _ramp(end, *SHARED_BAND[::-1])
        variance -= doubt * excess
    positions = np.interp(np.arange(len(curves)), spectra.centres, np.arange(len(bursts)))
    return Noise(read_at(variance, positions), fit.memory)


def _ramp(value: float, start: float, end: float) -> float:
    return float(ease(np.array((value - start) / (end - start))))


def _isotropy(spectra: Spectra, bins: int) -> float:
    """How alike a track's three axes usually are, at the top of the spectrum.

    Fast motion that a low rate folds back, or that a filter cuts off, looks as flat there as noise
    does. But a joint moves mostly about one axis, and noise has no such preference.
    """
    density = spectra.power.mean(axis=0) / spectra.response.sum(axis=0)
    levels = np.sqrt(density[:, bins // 2 : bins].mean(axis=1)).reshape(-1, 3)
    levels = levels[levels.max(axis=1) > 10 * LEVELS[0]]
    return float(np.median(levels.min(axis=1) / levels.max(axis=1))) if len(levels) else 0.0


def _fit(spectra: Spectra, power: Array, windows: Array, bins: int, rate: float) -> _Fit:
    """Whittle's likelihood for autoregressive noise under motion that falls as a power law.

    Where motion hides a channel's noise, its likelihood is flat and its track decides for it.
    """
    edges = np.unique(np.geomspace(2, bins + 2, BANDS + 1).round().astype(int)) - 2
    pooling = (np.arange(bins)[:, None] >= edges[:-1]) & (np.arange(bins)[:, None] < edges[1:])
    evidence = np.minimum(np.outer(windows, np.diff(edges)) / 2, MOST_EVIDENCE)
    pooling = pooling / spectra.response[:, :bins].sum(axis=0)[:, None] / np.diff(edges)
    response = spectra.response[:, :bins] @ pooling
    memories = np.exp(-1 / (CORRELATION_TIMES * rate))
    hertz = np.hypot(spectra.angles * rate / (2 * np.pi), 1.0)
    motion = np.vstack([(CROSSOVERS[:, None] / hertz) ** slope for slope in MOTION_SLOPES])
    noise = noise_spectrum(spectra.angles, memories).T @ response
    shapes = noise[:, None] + motion @ response  # (memories, motions, bands)

    total = evidence.sum(axis=1)
    variances = (1 / shapes) @ (evidence * (power[:, :bins] @ pooling)).T / total
    costs = np.log(shapes) @ evidence.T + total * np.log(variances)
    by_memory = by_track(costs.min(axis=1))
    by_memory -= by_memory.min(axis=0)
    shared = np.minimum(by_memory, OWN_MEMORY).sum(axis=1).argmin()
    chosen = np.repeat(np.where(by_memory[shared] < OWN_MEMORY, shared, by_memory.argmin(0)), 3)

    channels = np.arange(len(power))
    variances, costs = variances[chosen, :, channels], costs[chosen, :, channels]
    ratios = (variances.T[:, None] / LEVELS[:, None] ** 2).astype(np.float32)
    costs = (costs - costs.min(axis=1, keepdims=True)).T[:, None].astype(np.float32)
    by_level = (costs + total.astype(np.float32) * (ratios - 1 - np.log(ratios))).min(axis=0)
    by_level -= by_level.min(axis=0)
    shared = np.repeat(by_track(np.minimum(by_level, OWN_LEVEL)).argmin(axis=0), 3)
    level = np.where(by_level[shared, channels] < OWN_LEVEL, shared, by_level.argmin(axis=0))
    return _Fit(LEVELS[level] ** 2, memories[chosen])


def _falls_off(spectra: Spectra, power: Array, below: int) -> bool:
    """Whether the spectrum drops above a bin much faster than it did before."""
    density = power / spectra.response.sum(axis=0)
    limit = spectra.hertz[below - 1]
    bands = [np.abs(np.log2(spectra.hertz / (limit * at))) < 0.3 for at in (0.45, 0.9, 1.8)]
    bands[0][0] |= not bands[0].any()
    low, middle, high = (np.log(density[:, band].mean(axis=1)) for band in bands)
    return bool(np.median((middle - high) - (low - middle)) > np.log(CLIFF))


def _reaches(spectra: Spectra, power: Array, below: int) -> bool:
    """Whether the spectrum runs right up to a limit, as after a tracker's own low-pass filter."""
    edge = slice(below - 2, below)
    fall = np.diff(np.log(power[:, edge] / spectra.response[:, edge].sum(axis=0)))
    return bool(-np.median(fall) / np.diff(np.log(spectra.hertz[edge]))[0] < STEEPEST_EDGE)


def _explains_octave(spectra: Spectra, power: Array, fit: _Fit, below: int) -> bool:
    octave = slice(int(np.searchsorted(spectra.hertz, spectra.hertz[below - 1] / 2)), below)
    expected = noise_spectrum(spectra.angles, fit.memory).T @ spectra.response[:, octave]
    shares = fit.variance / (power[:, octave] / expected).mean(axis=1)
    return bool(np.median(shares) > PLATEAU)


def _bursts(power: Array, steady: Array, hertz: Array, faint: Array) -> Array:
    """Variance (windows, channels) beyond the steady noise, as where a tracker loses a limb.

    Fast motion and impacts raise the top of the spectrum too, but not for long and not flatly.
    """
    split = min(int(0.55 * len(hertz)), int(np.searchsorted(hertz, BEYOND_MOTION)))
    top = power[..., split : 2 * split + 4].mean(axis=2, dtype=float)
    middle = power[..., split // 3 : max(split, 1)].mean(axis=2, dtype=float)
    # An impact falls into two windows at most; a burst fills three in a row.
    sustained = by_track(top)
    for pick in (np.min, np.max):
        padded = np.pad(sustained, ((1, 1), (0, 0)), mode="reflect")
        sustained = pick([padded[:-2], padded[1:-1], padded[2:]], axis=0)
    lasting = np.minimum(by_track(top), UNEVENNESS * sustained)
    top, middle = running_mean(top, 1), running_mean(middle, 1)
    total = np.maximum(by_track(top), 1e-30)
    flat = ease(2 - by_track(middle) / total / FLATNESS)
    excess = np.maximum(lasting - BURST * by_track(steady), 0)
    excess = np.maximum(flat * excess, np.minimum(excess, by_track(faint)))
    return np.maximum(top, 0) * np.repeat(excess / total, 3, axis=1)
