"""The default method, on one stretch of a take."""

from dataclasses import replace

import numpy as np

from ..motion.arrays import Array, ease
from ..motion.model import Motion
from ..motion.progress import Progress
from .charts import Chart
from .kalman import adaptive_path
from .noise import Noise, identify_noise
from .signals import by_track
from .spaces import calmer_in_world, into_spaces, out_of_spaces
from .tracks import Tracks
from .wiener import refine

GROUP = 64  # tracks that are filtered together, at most
CLEAN = np.radians(0.02)  # the noise level up to which a channel is left alone
EXTRA_NOISE = np.radians(0.5)  # assumed at EXTRA_RATE for each unit of strength above 1
EXTRA_RATE = 30.0  # samples per second
TINY = 1e-6  # radians


def smooth_adaptively(
    motion: Motion, tracks: Tracks, missing: Array, strengths: Array, progress: Progress
) -> tuple[Motion, Array]:
    """The smoothed motion, and the variance (bones,) of the noise in each bone's rotation.

    `missing` is (frames, bones, 2), for rotation and translation; `strengths` is (bones,).
    """
    in_world = np.zeros(len(strengths), bool)
    in_world[tracks.turning] = calmer_in_world(motion, strengths)[tracks.turning]
    mixed = into_spaces(motion, in_world)
    quats, translations = np.array(mixed.rotations, float), np.array(motion.translations, float)
    variances = np.zeros(len(strengths))
    groups = tracks.groups(GROUP)
    for index, group in enumerate(groups):
        progress(index / len(groups))
        chart = Chart.of(*group.read(mixed), motion.rate)
        gaps = np.repeat(group.pick(missing), 3, axis=1)
        noise = identify_noise(chart.curves, gaps, motion.rate)
        variances[group.turning] = by_track(noise.variance.mean(axis=0) / 3)[: len(group.turning)]
        # Bones that are not to change still show how the others move.
        wanted = np.repeat(np.where(strengths > 0, strengths, 1)[group.bones], 3)
        curves = denoise(chart.curves, gaps, assumed_noise(noise, wanted, motion.rate), motion.rate)
        quats[:, group.turning], travel = chart.restore(curves)
        translations[:, group.travelling] = travel / group.gains
    quats = out_of_spaces(motion.skeleton, quats, in_world)
    return replace(motion, rotations=quats, translations=translations), variances


def assumed_noise(noise: Noise, strengths: Array, rate: float) -> Noise:
    """The noise that a strength for each channel stands for.

    A multiple of next to nothing is next to nothing, so strengths above 1 also add a fixed level.
    """
    # Correlated noise has more of its power at the low frequencies, where it matters.
    whiteness = (1 - noise.memory) / (1 + noise.memory)
    extra = (np.maximum(strengths - 1, 0) * EXTRA_NOISE) ** 2 * rate / EXTRA_RATE * whiteness
    return replace(noise, variance=noise.variance * strengths**2 + (extra + TINY**2))


def denoise(curves: Array, missing: Array, noise: Noise, rate: float) -> Array:
    """Curves (frames, channels) without their noise. Clean ones change only where missing."""
    share = ease(np.sqrt(noise.variance.max(axis=0)) / CLEAN - 1)
    if not share.any() and not missing.any():
        return curves
    pilot = adaptive_path(curves, missing, noise, rate)
    base = np.where(missing, pilot, curves)
    return base + share * (refine(curves, pilot, missing, noise, rate) - base)
