"""Each channel's noise, identified from the take itself."""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Array, ease
from .signals import by_track, read_at, running_mean
from .spectra import Spectra, noise_spectrum

CORRELATION_TIMES = np.array([1e-6, 0.004, 0.008, 0.014, 0.021, 0.03, 0.042, 0.06])  # seconds
LEVELS = np.geomspace(1e-5, 0.6, 120)  # radians
CROSSOVERS = np.geomspace(1.0, 400.0, 28)  # hertz at which motion sinks below the noise
MOTION_SLOPES = (4.0, 7.0)  # powers of frequency by which motion falls off
BANDS = 12  # into which the bins are pooled, at most
MOST_EVIDENCE = 60.0  # independent values in a band, beyond which the model's error dominates
OWN_LEVEL = 8.0  # log-likelihood by which a channel must differ to leave its track's level
OWN_MEMORY = 8.0  # the same for a track to leave the take's correlation time
LIMITS = (5.0, 7.5, 11.0, 14.0, 22.0, 28.0)  # hertz, where upsampled or filtered noise may end
CLIFF = 6.0  # fall in power, beyond the noise model's, in the octave above such a limit
PLATEAU = 0.6  # the share of the power that is noise, in the octave below it
BURST = 2.0  # times the steady noise's power, from which the excess is noise too
FLATNESS = 3.0  # power of the middle over the top of the spectrum, up to which a burst is noise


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
    bins = len(spectra.hertz)
    fit = _fit(spectra, power, windows, bins, rate)
    for limit in LIMITS[::-1]:
        below = int(np.searchsorted(spectra.hertz, limit))
        if below >= 2 and 1.6 * limit < spectra.hertz[-1] and _falls_off(spectra, power, below):
            narrow = _fit(spectra, power, windows, below, rate)
            if _explains_octave(spectra, power, narrow, below):
                fit, bins = narrow, below
                break
    shape = noise_spectrum(spectra.angles, fit.memory).T @ spectra.response[:, :bins]
    bursts = _bursts(spectra.power[..., :bins] / shape.astype(np.float32), fit.variance)
    positions = np.interp(np.arange(len(curves)), spectra.centres, np.arange(len(bursts)))
    return Noise(read_at(fit.variance + bursts, positions), fit.memory)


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


def _explains_octave(spectra: Spectra, power: Array, fit: _Fit, below: int) -> bool:
    octave = slice(int(np.searchsorted(spectra.hertz, spectra.hertz[below - 1] / 2)), below)
    expected = noise_spectrum(spectra.angles, fit.memory).T @ spectra.response[:, octave]
    shares = fit.variance / (power[:, octave] / expected).mean(axis=1)
    return bool(np.median(shares) > PLATEAU)


def _bursts(power: Array, steady: Array) -> Array:
    """Variance (windows, channels) beyond the steady noise, as where a tracker loses a limb.

    Fast motion and impacts raise the top of the spectrum too, but not for long and not flatly.
    """
    split = int(0.55 * power.shape[2])
    top = power[..., split:].mean(axis=2, dtype=float)
    middle = power[..., split // 3 : max(split, 1)].mean(axis=2, dtype=float)
    padded = np.pad(by_track(top), ((1, 1), (0, 0)), mode="reflect")
    lasting = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)
    top, middle = running_mean(top, 1), running_mean(middle, 1)
    total = np.maximum(by_track(top), 1e-30)
    flat = ease(2 - by_track(middle) / total / FLATNESS)
    excess = flat * np.maximum(lasting - BURST * by_track(steady), 0)
    return np.maximum(top, 0) * np.repeat(excess / total, 3, axis=1)
