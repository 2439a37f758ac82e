"""How much a hand's place matters, from 0 to 1, after Shin, Lee, Gleicher and Shin (2001)."""

import numpy as np

from ..numerics.arrays import Array, ease
from ..numerics.filters import averaged

TOUCHING = (0.12, 0.26)  # legs between the palms: fully important, and not at all
HOLDING = (0.15, 0.4)  # the same from a palm to an object
FORESIGHT = 0.15  # seconds for which an approach is taken to go on
BLUR_SECONDS = 0.04


def importance(distances: Array, bounds: tuple[float, float], rate: float) -> Array:
    """Rises as the distance (frames,) closes, and sooner for what approaches fast."""
    near, far = bounds
    closing = np.minimum(averaged(np.gradient(distances), BLUR_SECONDS * rate) * rate, 0)
    now, soon = (
        ease((far - d) / (far - near)) for d in (distances, distances + FORESIGHT * closing)
    )
    # An approach only hastens the rise: a hand that swings past at a distance is left alone.
    return now + (soon - now) * ease(2 * now)
