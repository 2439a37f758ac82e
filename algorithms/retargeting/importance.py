"""How much a hand's place matters, from 0 to 1, after Shin, Lee, Gleicher and Shin (2001)."""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Array, ease, length
from ..motion.footing import averaged

TOUCHING = (0.12, 0.26)  # legs between the palms: fully important, and not at all
HOLDING = (0.15, 0.4)  # the same from a palm to an object
FORESIGHT = 0.15  # seconds for which an approach is taken to go on
BLUR_SECONDS = 0.04


@dataclass(frozen=True, eq=False)
class Box:
    """An object's bounds."""

    matrices: Array  # (frames or 1, 4, 4): from its own space to the world
    corners: Array  # (2, 3): the least and the greatest, in its own space

    def distances(self, points: Array) -> Array:
        """From points (frames, count, 3); 0 inside."""
        axes, origins = self.matrices[:, :3, :3], self.matrices[:, None, :3, 3]
        own = (points - origins) @ np.linalg.pinv(axes).swapaxes(1, 2)
        return length(np.clip(own, *self.corners) @ axes.swapaxes(1, 2) + origins - points)


def importance(distances: Array, bounds: tuple[float, float], rate: float) -> Array:
    """Rises as the distance (frames,) closes, and sooner for what approaches fast."""
    near, far = bounds
    closing = np.minimum(averaged(np.gradient(distances), BLUR_SECONDS * rate) * rate, 0)
    now, soon = (
        ease((far - d) / (far - near)) for d in (distances, distances + FORESIGHT * closing)
    )
    # An approach only hastens the rise: a hand that swings past at a distance is left alone.
    return now + (soon - now) * ease(2 * now)
