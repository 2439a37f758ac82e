"""How far to shift bodies over the ground, so that they stand to each other as they did."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length
from ..numerics.banded import difference_band, solve_banded
from ..numerics.filters import averaged
from .figures import Figure

# A shift takes about the time in which the feet go this many legs: it hides in the steps.
STEP = 0.25
STANDING = 0.06  # legs a second that feet are taken to go at least
STRIDE_SECONDS = 0.25  # the blur on their speed
FIXED = 1e6


@dataclass(frozen=True, eq=False)
class Tie:
    """One performer should move by `gaps` (frames, 3) more than the other."""

    one: int
    other: int
    gaps: Array
    weights: Array


def shifts_for(
    ties: Sequence[Tie], figures: Sequence[Figure], fixed: Sequence[bool], up: Array, rate: float
) -> Array:
    """Level shifts (frames, performers, 3), by least squares. The first one starts where it did.

    The feet of a smaller body have less to spare, so it keeps more of its own stride.
    """
    count, frames = len(figures), len(figures[0].hips)
    band, right = np.zeros((2, frames, count, count)), np.zeros((frames, count, 3))
    largest = max(figure.leg for figure in figures)
    for index, figure in enumerate(figures):
        speeds = length(np.diff(figure.ankles, axis=0)).mean(axis=1) * rate / figure.leg
        seconds = STEP / (averaged(speeds, STRIDE_SECONDS * rate) + STANDING)
        band[:, :, index, index] = difference_band((seconds * rate * largest / figure.leg) ** 2, 1)
        band[0, :, index, index] += FIXED if fixed[index] else 1e-9
    band[0, 0, 0, 0] += 0 if any(fixed) else FIXED
    for tie in ties:
        sides = np.eye(count)[tie.one] - np.eye(count)[tie.other]
        band[0] += tie.weights[:, None, None] * np.outer(sides, sides)
        right += sides[:, None] * (tie.weights[:, None] * tie.gaps)[:, None]
    shifts = solve_banded(band, right) * ~np.array(fixed)[:, None]
    return shifts - (shifts @ up)[..., None] * up
