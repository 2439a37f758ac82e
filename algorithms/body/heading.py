"""Which way a body faces on the ground, also while it tumbles."""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, dot, runs, unit

TILTED = np.cos(np.radians(30))  # the pelvis leans further in a tumble
ON_ITS_SIDE = np.sin(np.radians(55))  # a steeper line across the hips shows no heading


def level(vectors: Array, up: Array) -> Array:
    return unit(vectors - dot(vectors, up)[:, None] * up + 1e-9 * np.roll(up, 1))


def facing(left: Array, ahead: Array, up: Array) -> Array:
    """Level unit vectors (frames, 3), from the pelvis's own left and forward directions.

    The line across the hips holds through a bow or a somersault, but turns over in a cartwheel.
    Through such a tumble the heading goes evenly from the one before to the one after.
    """
    facings = level(np.cross(left, up) + 0.05 * ahead, up)
    is_on_side = np.abs(left @ up) > ON_ITS_SIDE
    if not is_on_side.any():
        return facings
    crown = unit(np.cross(ahead, left))
    for first, stop in runs(is_on_side | (crown @ up < TILTED)):
        if is_on_side[first:stop].any():
            span = slice(max(first - 1, 0), stop + 1)
            pelvis = np.stack([left[span], np.cross(crown[span], left[span]), crown[span]], axis=2)
            facings[span] = _carried(facings[span], pelvis, up, (first > 0, stop < len(left)))
    return facings


def _carried(facings: Array, pelvis: Array, up: Array, known: tuple[bool, bool]) -> Array:
    """Follows the pelvis's turning about `up`, from whichever ends of the tumble are `known`."""
    steps = rotations.to_rotvec(rotations.from_matrix(pelvis[1:] @ pelvis[:-1].swapaxes(1, 2)))
    angles = np.r_[0, np.cumsum(steps @ up)]
    anchor = 0 if known[0] else -1 if known[1] else int(np.abs(pelvis[:, :, 0] @ up).argmin())
    angles -= angles[anchor]
    if all(known):
        end = rotations.rotate(rotations.about(up, angles[-1]), facings[0])
        miss = np.arctan2(np.cross(end, facings[-1]) @ up, end @ facings[-1])
        angles += np.linspace(0, miss, len(angles))
    return rotations.rotate(rotations.about(up, angles), facings[anchor])
