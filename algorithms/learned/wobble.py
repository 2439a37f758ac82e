"""Correcting slow wobble and implausible poses, where the network is sure that there are some."""

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.model import Motion
from ..numerics.arrays import Array, ease
from ..numerics.filters import averaged
from ..numerics.progress import Progress, silent, stage
from . import encoding, network
from .encoding import BANDS, POINTS, RATE

STEP = 0.04  # leg lengths in one unit of the network's shifts
OUTPUTS = 3 * POINTS + len(BANDS) * POINTS + 1  # shifts, a gain for each band, the odds of error
EVIDENCE = 2.0  # seconds over which the chance of error is averaged
# The chances between which the correction fades in. Optical takes get under 0.2, an inertial
# suit 0.75, and the Kinect over 0.99.
UNSURE, SURE = 0.8, 0.95


def estimate(points: Array, progress: Progress = silent) -> tuple[Array, Array]:
    """The shift of each point, and each sample's chance of being in error.

    Both are means over the take and its mirror image.
    """
    shifts, chances = _estimate(points, stage(progress, 0, 0.5))
    others, more = _estimate(encoding.mirrored(points), stage(progress, 0.5, 1))
    return (shifts + encoding.mirrored(others)) / 2, (chances + more) / 2


def correction(
    motion: Motion, anatomy: Anatomy, progress: Progress = silent
) -> tuple[Array, Array]:
    """Shifts (frames, 17, 3) in the world, and how far (frames,) they are to be trusted."""
    encoded = encoding.encode(motion, anatomy)
    shifts, chances = estimate(encoded.points, stage(progress, 0.3, 1))
    trust = ease((averaged(chances, EVIDENCE * RATE) - UNSURE) / (SURE - UNSURE))
    shifts = encoding.at_rate_of(motion, shifts @ encoded.to_world)
    samples = np.arange(len(motion)) * RATE / motion.rate
    return shifts, np.interp(samples, np.arange(len(trust)), trust)


def _estimate(points: Array, progress: Progress) -> tuple[Array, Array]:
    view = encoding.view_of(points)
    inputs = encoding.features(points, view)
    outputs = network.run(network.load("restorer"), inputs, progress)
    shifts = outputs[:, : 3 * POINTS].reshape(-1, POINTS, 3)
    gains = outputs[:, 3 * POINTS : -1].reshape(-1, len(BANDS), POINTS, 1)
    bands = inputs[:, -3 * POINTS * len(BANDS) :].reshape(-1, len(BANDS), POINTS, 3)
    shifts = STEP * (shifts + (gains * bands).sum(axis=1))
    return shifts @ view.swapaxes(1, 2), network.sigmoid(outputs[:, -1])
