"""The published unscented method, on one stretch of a take: its joints are the points observed."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit
from ..numerics.filters import blur
from ..numerics.progress import Progress
from .adaptive import CLEAN, assumed_noise, denoise
from .bone_tracks import BoneTracks
from .chains import Points
from .charts import Chart
from .noise import identify_noise
from .signals import by_track
from .unscented import Wander, solve_points

PACE_BLUR = 0.04  # seconds; keeps the noise out of the measured pace
SHORTEST_ARM = 0.25  # of the median bone, for the points on very short bones


def smooth_through_joints(
    motion: Motion, tracks: BoneTracks, missing: Array, strengths: Array, progress: Progress
) -> tuple[Motion, Array]:
    """Takes and returns the same as `smooth_adaptively`."""
    rate, turning = motion.rate, len(tracks.turning)
    chart = Chart.of(*tracks.read(motion), rate)
    gaps = np.repeat(tracks.pick(missing), 3, axis=1)
    noise = identify_noise(chart.curves, gaps, rate)
    variances = np.zeros(len(strengths))
    variances[tracks.turning] = by_track(noise.variance.mean(axis=0) / 3)[:turning]
    noise = assumed_noise(noise, np.repeat(strengths[tracks.bones], 3), rate)
    levels = np.sqrt(by_track(noise.variance.mean(axis=0) / 3))

    # A gap in one rotation would be a gap in every point below it, so it is filled first.
    curves = chart.curves
    if gaps.any():
        curves = np.where(gaps, denoise(curves, gaps, noise, rate), curves)
        motion = motion.map(np.array)
        motion.rotations[:, tracks.turning], travel = chart.restore(curves)
        motion.translations[:, tracks.travelling] = travel / tracks.gains

    steps = np.diff(blur(curves, PACE_BLUR * rate), axis=0)
    paces = rate * np.sqrt(by_track(np.mean(steps**2, axis=0)) / 3) * (levels > CLEAN)
    wander = Wander(np.zeros(len(strengths)))
    wander.turning[tracks.turning] = paces[:turning]
    solved = np.flatnonzero(wander.turning)
    if paces[turning:].any():
        track = np.flatnonzero(paces[turning:])[-1]
        traveller = int(tracks.travelling[track])
        axes = forward(motion.cut(0, 1)).axes[0, traveller]
        travel = paces[turning + track] / tracks.gains[track, 0] * np.cbrt(abs(np.linalg.det(axes)))
        wander = replace(wander, traveller=traveller, travel=float(travel))
        solved = np.union1d(solved, [traveller])
    if not len(solved):
        return motion, variances
    points = _points_on(motion, solved, strengths)
    return solve_points(motion, points, wander, progress), variances


def _points_on(motion: Motion, bones: Array, strengths: Array) -> Points:
    """Each bone's tail, and two points beside its head: joints alone would not show its twist."""
    lengths = length(motion.skeleton.tips)
    tips = np.where(lengths[:, None] > 0, unit(motion.skeleton.tips), [0, 1, 0])[bones]
    arms = np.maximum(lengths[bones], SHORTEST_ARM * np.median(lengths[1:]) or 1.0)
    side = rotations.rotate(rotations.between(np.array([0.0, 1, 0]), tips), np.array([0.5, 0, 0]))
    offsets = (np.stack([tips, side, -side], axis=1) * arms[:, None, None]).reshape(-1, 3)
    bones = np.repeat(bones, 3)
    poses = forward(motion)
    positions = poses.heads[:, bones] + np.einsum("fpij,pj->fpi", poses.axes[:, bones], offsets)

    extent = np.ptp(positions[0], axis=0).max() or 1.0
    curves = positions.reshape(len(motion), -1) / extent
    noise = identify_noise(curves, np.zeros(curves.shape, bool), motion.rate)
    noise = assumed_noise(noise, np.repeat(strengths[bones], 3), motion.rate)
    # The filter knows only white noise: this much of it is as strong at low frequencies.
    variance = noise.variance * np.sqrt((1 + noise.memory) / (1 - noise.memory))
    return Points(bones, offsets, positions, extent * np.sqrt(by_track(variance) / 3))
