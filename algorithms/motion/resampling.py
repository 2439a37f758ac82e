"""Reading a motion between its samples, and at another rate."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array, clamped, runs, unit
from ..numerics.filters import convolve
from . import rotations
from .model import Motion

PASSBAND = 0.9  # of the new Nyquist frequency, where the low-pass has fallen to a half
LOBES = 8  # of the windowed sinc, on each side


def interpolate(values: Array, positions: Array) -> Array:
    """A Catmull-Rom spline along axis 0, read at fractional indices. The ends are held."""
    positions = clamped(positions, 0, len(values) - 1)
    if len(values) < 2:
        return values[positions.astype(int)]
    index = np.minimum(positions.astype(int), len(values) - 2)
    t = (positions - index).reshape(-1, *[1] * (values.ndim - 1))
    start, step = values[index], values[index + 1] - values[index]
    slopes = np.gradient(values, axis=0)
    bend = (1 - t) * (slopes[index] - step) + t * (step - slopes[index + 1])
    return start + t * (step + (1 - t) * bend)


def passings(positions: Array, place: float) -> Array:
    """The fractional indices at which `positions` rise through `place`.

    The last one stands for all that lies short of where the next would have been.
    """
    steps = np.diff(positions, append=2 * positions[-1] - positions[-2:][0])
    ahead = place - positions + 1e-4 * np.abs(steps)
    at = np.flatnonzero((ahead >= 0) & (ahead < steps))
    return np.clip(at + (place - positions[at]) / steps[at], 0, len(positions) - 1)


def filtered(motion: Motion, change: Callable[[Array], Array]) -> Motion:
    """The motion after a linear filter along time, with its rotations kept valid."""
    result = replace(motion, rotations=rotations.continuous(motion.rotations)).map(change)
    return replace(result, rotations=unit(result.rotations))


def sample(motion: Motion, positions: Array) -> Motion:
    """The poses at fractional sample indices, as a motion of the same rate and start."""
    return filtered(motion, lambda values: interpolate(values, positions))


def low_pass(motion: Motion, step: float) -> Motion:
    """Removes what would alias if only every `step`-th sample were kept."""
    if step <= 1 + 1e-3:
        return motion
    reach = int(np.ceil(LOBES * step / PASSBAND))
    kernel = np.sinc(np.arange(-reach, reach + 1) * PASSBAND / step) * np.kaiser(2 * reach + 1, 6)
    return filtered(motion, lambda values: convolve(values, kernel / kernel.sum()))


def resample(motion: Motion, rate: float) -> Motion:
    """The same motion at another rate, as long as before to within half a new sample."""
    if np.isclose(rate, motion.rate, rtol=1e-6):
        return replace(motion, rate=rate)
    step = motion.rate / rate
    positions = np.arange(max(round(motion.duration * rate), 1) + 1) * step
    return replace(sample(low_pass(motion, step), positions), rate=rate)


def mixed(one: Motion, other: Motion, share: Array) -> Motion:
    """`share` (frames,) of the other. No bone changes the way round while they are being mixed."""
    steps = rotations.multiply(rotations.inverse(one.rotations), other.rotations)
    for first, stop in runs((share > 0) & (share < 1)):
        steady = rotations.continuous(steps[first:stop])
        steps[first:stop] = steady * np.where(steady[..., :1].sum(axis=0) < 0, -1, 1)
    weights = share[:, None, None]
    turns = unit(rotations.IDENTITY + weights * (steps - rotations.IDENTITY))
    return replace(
        one,
        rotations=rotations.multiply(one.rotations, turns),
        translations=one.translations + weights * (other.translations - one.translations),
        scales=one.scales + weights * (other.scales - one.scales),
    )
