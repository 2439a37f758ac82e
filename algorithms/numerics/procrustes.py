"""The rigid fit of one set of points to another (Kabsch, 1976)."""

import numpy as np

from .arrays import Array


def nearest_rotation(moments: Array) -> Array:
    """The rotation matrices (..., 3, 3) closest to `moments`, and never a reflection.

    With `moments = end.T @ start`, of vectors in rows, that is the turn which takes `start` to
    `end` with the least squared error. A rotation matrix added to the moments acts as a prior.
    The closest reflection is `-nearest_rotation(-moments)`.
    """
    left, _, right = np.linalg.svd(moments)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right
