"""Frequency bands as differences of Gaussian blurs, which cannot ring, and their gains."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, unit
from ..numerics.filters import blur

HALF_GAIN = np.sqrt(2 * np.log(2)) / (2 * np.pi)  # a blur's deviation, in periods that it halves
NARROWEST = 0.3  # samples; a narrower blur changes nothing


def below(values: Array, frequency: float) -> Array:
    """What is slower than `frequency`, in cycles a sample, along axis 0."""
    deviation = HALF_GAIN / frequency
    return values if deviation < NARROWEST else blur(values, deviation, "fitted")


def scaled(values: Array, edges: Sequence[float], gains: Sequence[float]) -> Array:
    """`edges` rise, in cycles a sample, and there is one more gain. The mean stays."""
    levels = [values.mean(axis=0), *(below(values, edge) for edge in edges), values]
    bands = (fine - coarse for coarse, fine in pairwise(levels))
    return levels[0] + sum(gain * band for gain, band in zip(gains, bands, strict=True))


def scaled_turns(quats: Array, edges: Sequence[float], gains: Sequence[float]) -> Array:
    """The same for rotations: a band is the turn from one blur to the next finer one."""
    quats = rotations.continuous(quats)
    levels = [mean_turn(quats), *(unit(below(quats, edge)) for edge in edges), quats]
    result = levels[0]
    for gain, (coarse, fine) in zip(gains, pairwise(levels), strict=True):
        band = rotations.to_rotvec(rotations.multiply(rotations.inverse(coarse), fine))
        result = rotations.multiply(result, rotations.from_rotvec(gain * band))
    return result


def mean_turn(quats: Array) -> Array:
    """The average along axis 0, whatever the signs."""
    return np.linalg.eigh(np.einsum("f...i,f...j->...ij", quats, quats))[1][..., -1]
