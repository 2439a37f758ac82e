"""The default method, on one stretch of a take."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..feet.zero_velocity import still_feet
from ..motion.model import Motion
from ..numerics.arrays import Array, ease
from ..numerics.progress import Progress
from .bone_tracks import BoneTracks
from .charts import Chart
from .kalman import adaptive_path
from .noise import Noise, identify_noise
from .signals import by_track
from .spaces import calmer_in_world, into_spaces, out_of_spaces
from .wiener import refine

GROUP = 64  # tracks that are filtered together, at most
CLEAN = np.radians(0.02)  # the noise level up to which a channel is left alone
EXTRA_NOISE = np.radians(0.5)  # assumed at EXTRA_RATE for each unit of strength above 1
EXTRA_RATE = 30.0  # samples per second
MOSTLY_WORLD = 0.25  # the share of the bones from which noise counts as measured in the world
TINY = 1e-6  # radians


def smooth_adaptively(
    motion: Motion,
    tracks: BoneTracks,
    missing: Array,
    strengths: Array,
    progress: Progress,
    denoiser: Callable[[Chart, Array, Noise, float], Array] = lambda chart, *rest: denoise(
        chart.curves, *rest
    ),
) -> tuple[Motion, Array]:
    """The smoothed motion, and the variance (bones,) of the noise in each bone's rotation.

    `missing` is (frames, bones, 2), for rotation and translation; `strengths` is (bones,).
    """
    in_world = np.zeros(len(strengths), bool)
    in_world[tracks.turning] = calmer_in_world(motion, strengths)[tracks.turning]
    mixed = into_spaces(motion, in_world)
    quats, translations = np.array(mixed.rotations, float), np.array(motion.translations, float)
    variances = np.zeros(len(strengths))
    doubts = np.zeros((len(strengths), 2, 3, 3))
    groups = tracks.groups(GROUP)
    for index, group in enumerate(groups):
        progress(index / len(groups))
        chart = Chart.of(*group.read(mixed), motion.rate)
        gaps = np.repeat(group.pick(missing), 3, axis=1)
        noise = identify_noise(chart.curves, gaps, motion.rate)
        variances[group.turning] = by_track(noise.variance.mean(axis=0) / 3)[: len(group.turning)]
        # Bones that are not to change still show how the others move.
        wanted = np.repeat(np.where(strengths > 0, strengths, 1)[group.bones], 3)
        noise = assumed_noise(noise, wanted, motion.rate)
        progress((index + 0.3) / len(groups))
        curves = denoiser(chart, gaps, noise, motion.rate)
        quats[:, group.turning], travel = chart.restore(curves)
        translations[:, group.travelling] = travel / group.gains
        kinds = (np.arange(len(group.bones)) >= len(group.turning)).astype(int)
        doubts[group.bones, kinds] = _doubts(chart, noise, motion.rate)
        doubts[group.travelling, 1] /= group.gains[..., None] ** 2
    progress(0.99)
    quats = out_of_spaces(motion.skeleton, quats, in_world)
    result = replace(motion, rotations=quats, translations=translations)
    doubts[strengths == 0] = 0
    if in_world.sum() > MOSTLY_WORLD * len(tracks.turning):
        # The hips' error is then their own, and correcting it would tilt the whole upper body.
        doubts[motion.skeleton.chain(tracks.anatomy.hips), 0] = 0
    return still_feet(result, tracks.anatomy, doubts), variances


def _doubts(chart: Chart, noise: Noise, rate: float) -> Array:
    """The noise's density at low frequencies (tracks, 3, 3), in each bone's own axes."""
    moves = np.ptp(chart.curves, axis=0) > TINY
    usual = np.median(noise.variance[:: len(noise.variance) // 64 + 1], axis=0)
    density = usual * np.sqrt((1 + noise.memory) / (1 - noise.memory)) / rate
    density *= noisiness(noise) * moves
    return chart.axes * density.reshape(-1, 1, 3) @ chart.axes.swapaxes(1, 2)


def noisiness(noise: Noise) -> Array:
    """For each channel, from 0 if it is clean to 1."""
    return ease(np.sqrt(noise.variance.max(axis=0)) / CLEAN - 1)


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
    share = noisiness(noise)
    if not share.any() and not missing.any():
        return curves
    pilot = adaptive_path(curves, missing, noise, rate)
    base = np.where(missing, pilot, curves)
    return base + share * (refine(curves, pilot, missing, noise, rate) - base)
