"""Rotations and travel as plain curves, three channels to a track, and back."""

from dataclasses import dataclass

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, dot, unit
from ..numerics.filters import running_mean

GUIDE_REACH = 0.1  # seconds on each side, in each of two running means


@dataclass(frozen=True, eq=False)
class Chart:
    """Each rotation is measured from a slow guide, and the guide's own turning is summed up.

    So the curves are in radians about the bone's own axes, a hinge needs only one of them, and
    no turn is too long: there is no wrap and no gimbal lock.
    """

    curves: Array  # (frames, 3 * tracks): the turning tracks, then the travelling ones
    guides: Array  # (frames, turning, 4)
    turned: Array  # (frames, turning, 3), the guides' summed turning
    axes: Array  # (tracks, 3, 3): each track's principal axes, as columns

    @classmethod
    def of(cls, quats: Array, travel: Array, rate: float) -> "Chart":
        """From rotations (frames, turning, 4) and positions (frames, travelling, 3)."""
        quats = rotations.continuous(quats)
        reach = max(round(GUIDE_REACH * rate), 1)
        guides = unit(running_mean(running_mean(quats, reach), reach))
        undo = rotations.inverse(guides)
        turned = np.zeros((*quats.shape[:2], 3))
        np.cumsum(_flattened(rotations.multiply(undo[:-1], guides[1:])), axis=0, out=turned[1:])
        turns = turned + _flattened(rotations.multiply(undo, quats))
        vectors = np.concatenate([turns, travel], axis=1).swapaxes(0, 1)
        lag = min(reach, len(quats) - 1)
        steps = vectors[:, lag:] - vectors[:, :-lag]
        axes = np.linalg.eigh(steps.swapaxes(1, 2) @ steps)[1]
        return cls((vectors @ axes).swapaxes(0, 1).reshape(len(quats), -1), guides, turned, axes)

    def restore(self, curves: Array) -> tuple[Array, Array]:
        """The rotations and positions that changed `curves` stand for."""
        vectors = curves.reshape(len(curves), -1, 3).swapaxes(0, 1) @ self.axes.swapaxes(1, 2)
        turns, travel = np.split(vectors.swapaxes(0, 1), [self.guides.shape[1]], axis=1)
        return rotations.multiply(self.guides, rounded(turns - self.turned)), travel


def _flattened(quats: Array) -> Array:
    """The stereographic projection: close to the rotation vector, without trigonometry."""
    return quats[..., 1:] * (4 / np.maximum(1 + quats[..., :1], 1e-9))


def rounded(vectors: Array) -> Array:
    """The quaternions that such vectors stand for."""
    scale = 8 / (16 + dot(vectors, vectors))[..., None]
    return np.concatenate([4 * scale - 1, vectors * scale], axis=-1)
