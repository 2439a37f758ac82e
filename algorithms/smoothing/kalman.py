"""The two-way Kalman smoother, with a stiffness that follows the motion.

The state is each channel's value and velocity, driven by white acceleration and seen through
autoregressive noise. A forward and a backward pass give the most probable path; the same path
solves one banded system, which needs no loop over the frames.
"""

import numpy as np

from ..numerics.arrays import Array
from ..numerics.banded import difference_band, solve_banded
from ..numerics.filters import running_mean
from .noise import Noise
from .signals import by_track, fast_length, read_at
from .spectra import noise_spectrum

LOWEST_CUTOFF = 0.3  # hertz
BATCH = 80_000  # samples solved at once, so that the work stays in the processor's cache
LOOSEST = 1e-4
EFFORT_RATE = 29.0  # samples per second that are enough to find where the body accelerates
EFFORT_REACH = 0.1  # seconds on each side, in each of two running means of the acceleration
FROM_TRACK = 0.3  # the share of a channel's effort that is its track's
FROM_BODY = 0.2  # and that is the whole body's
CALM = 0.03  # of the mean effort, the least that a moment is given
ADAPTATION = 0.8  # the power of the effort by which the stiffness falls
FIRMER = 2.5  # than the best even stiffness, at the mean effort
GAP_REACH = 0.15  # seconds for which motion carries on into a gap before it fades to a line


def adaptive_path(curves: Array, missing: Array, noise: Noise, rate: float) -> Array:
    """Smooths (frames, channels): stiffly through holds, loosely where the body accelerates."""
    variance = 1 / np.mean(1 / noise.variance, axis=0)
    stiffness = least_risk(curves, noise.variance.mean(axis=0), noise.memory, rate)
    stiffness *= variance / noise.variance.mean(axis=0)
    trust = variance / noise.variance
    effort = _effort(curves, trust, noise.memory, stiffness, missing, rate)
    varied = FIRMER * stiffness * effort**-ADAPTATION
    width = max(BATCH // len(curves), 1)
    paths = [
        most_probable_path(
            curves[:, b], trust[:, b], noise.memory[b], varied[:, b], missing[:, b], rate
        )
        for b in (slice(at, at + width) for at in range(0, curves.shape[1], width))
    ]
    return np.hstack(paths)


def most_probable_path(
    curves: Array, trust: Array, memory: Array, stiffness: Array, missing: Array, rate: float
) -> Array:
    """Minimises the noise's innovations squared, plus `stiffness` times acceleration squared.

    `trust` is each sample's inverse noise variance. Missing samples hold a straight line, to which
    the path is drawn only weakly. All are (frames, channels) but `memory`, which is (channels,).
    """
    carried = np.tile(memory, (len(curves), 1))
    carried[0] = 0
    if missing.any():
        carried[missing] = carried[1:][missing[:-1]] = 0
        trust = np.where(missing, np.minimum(stiffness / (GAP_REACH * rate) ** 4, 1e-3), trust)
    bends = stiffness[1:-1]
    band = difference_band(bends, 2)
    precision = trust / (1 - carried**2)  # of each innovation
    coupling = carried[1:] * precision[1:]
    band[0] += precision
    band[0, :-1] += carried[1:] * coupling
    band[1, :-1] -= coupling
    # Solving for the noise, which is small, keeps long travel from costing precision.
    forces = np.zeros((len(curves) + 2, curves.shape[1]))
    forces[2:-2] = bends * np.diff(curves, 2, axis=0)
    return curves - solve_banded(band, np.diff(forces, 2, axis=0))


def least_risk(
    curves: Array, variance: Array, memory: Array, rate: float, knows_memory: bool = True
) -> Array:
    """The even stiffness for each channel that minimises Stein's unbiased estimate of the error.

    Unless the filter `knows_memory`, it takes the noise for white.
    """
    frames = len(curves)
    ticks = (np.arange(frames) + 0.5) / frames
    taper = np.sin(np.pi / 2 * np.minimum(10 * np.minimum(ticks, 1 - ticks), 1)) ** 2
    line = np.column_stack([np.ones(frames), np.sqrt(12) * (ticks - 0.5)])
    level = (curves - line @ (line.T @ curves / frames)) * taper[:, None]
    size = fast_length(frames)
    spectrum = np.fft.rfft(level, size, axis=0)
    edges = np.unique(np.geomspace(1, len(spectrum), 32).round().astype(int))
    power = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, edges[:-1])
    power /= variance * (taper @ taper)
    angles = np.pi * (edges[:-1] + edges[1:] - 1) / size
    noise = noise_spectrum(angles, memory)
    choices = np.geomspace(LOOSEST, (rate / (2 * np.pi * LOWEST_CUTOFF)) ** 4, 48)
    modelled = noise if knows_memory else 1
    gains = 1 / (1 + choices[:, None, None] * (modelled * (2 - 2 * np.cos(angles))[:, None] ** 2))
    risks = (1 - gains) ** 2 * power + gains * (2 * noise * np.diff(edges)[:, None])
    return choices[risks.sum(axis=1).argmin(axis=0)]


def _effort(
    curves: Array, trust: Array, memory: Array, stiffness: Array, missing: Array, rate: float
) -> Array:
    """Acceleration squared around each moment, over its mean, on a path of even stiffness."""
    step = max(min(int(rate / EFFORT_RATE), len(curves) // 8), 1)

    def coarse(values: Array) -> Array:
        return values[: len(values) // step * step].reshape(-1, step, values.shape[1]).mean(axis=1)

    # The same model over longer steps: the noise keeps its density at low frequencies.
    kept = memory**step
    density = (1 + memory) / (1 - memory) * (1 - kept) / (1 + kept)
    means = coarse(curves)
    even = np.broadcast_to(stiffness * density / step**4, means.shape)
    path = most_probable_path(means, coarse(trust), kept, even, coarse(missing) > 0.5, rate / step)

    reach = max(round(EFFORT_REACH * rate / step), 1)
    squares = np.pad(np.diff(path, 2, axis=0) ** 2, ((1, 1), (0, 0)), mode="edge")
    own = running_mean(running_mean(squares, reach), reach)
    own = np.maximum(own / (own.mean(axis=0) + 1e-30), 0).astype(np.float32)
    # Loose channels hold much motion for their noise, so they show best when things happen.
    votes = (np.maximum(stiffness, 0.1) ** -0.5).astype(np.float32)
    track = np.repeat(by_track(own * votes) / by_track(votes), 3, axis=1)
    body = (own @ votes / votes.sum())[:, None]
    effort = (1 - FROM_TRACK - FROM_BODY) * own + FROM_TRACK * track + FROM_BODY * body + CALM
    return read_at(effort, (np.arange(len(curves)) + 0.5) / step - 0.5)
