"""Letting a correction go where it no longer holds."""

import numpy as np

from .arrays import Array, ease, runs

BRAKE = 0.6  # the share of a release in which a limb takes up its own velocity


def released(values: Array, known: Array, samples: float) -> Array:
    """Continues the known stretches of (frames, n), slope included, to zero within `samples`."""
    result = np.where(known[:, None], values, 0.0)
    for first, stop in runs(~known):
        bridged = first > 0 and stop < len(known)
        span = min(samples, stop - first + 1) if bridged else samples
        for edge, outward in ((first - 1, 1), (stop, -1)):
            if 0 <= edge < len(known):
                inner = edge - outward
                sloped = 0 <= inner < len(known) and known[inner]
                slope = values[edge] - values[inner] if sloped else 0.0
                count = np.arange(1, min(int(span), stop - first) + 1)
                t = (count / span)[:, None]
                brake = (count * np.maximum(1 - count / min(span, samples * BRAKE), 0) ** 2)[
                    :, None
                ]
                decay = (1 - ease(t)) * values[edge] + brake * slope
                result[edge + outward * count] += decay
    return result
