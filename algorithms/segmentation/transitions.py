"""How long the change between two behaviours takes, and where its middle is.

Some mix of the joints' angles is steady in both behaviours and differs between them, so it traces
the change. The ramp that the angles can reproduce best, by ridge regression, is taken for it.
"""

import numpy as np

from ..numerics.arrays import ease
from .descriptors import RATE, Descriptors

WINDOW = 2.7  # seconds on each side of the cut
SHIFT = 0.7  # seconds by which the middle may move
LENGTHS = np.arange(0.1, 2.01, 0.1)  # seconds
MEMORY = 0.9  # of a sample, that is taken off the next; else slow drift would pass for a ramp
RIDGE = 5e-4  # of the total variance
QUIET = 0.05  # of the usual spread; keeps a joint that barely moves from being magnified
BREVITY = 0.2  # offsets the ease with which a smooth signal fits a long ramp
DOUBT = 0.1  # ramps whose logarithmic misfits differ by about this much share the answer
FEWEST = 8  # samples


def measure(
    descriptors: Descriptors, start: float, cut: float, end: float, slack: float
) -> tuple[float, float]:
    """The middle and length of the change near `cut`, between behaviours from `start` to `end`.

    The middle stays within `slack` of `cut`. All are in seconds.
    """
    span = descriptors.span(max(start, cut - WINDOW), min(end, cut + WINDOW))
    times = np.arange(span.start, span.stop) / RATE
    if len(times) < FEWEST:
        return cut, float(LENGTHS[0])
    angles = descriptors.angles[span].reshape(len(times), -1).astype(float)
    angles = angles[1:] - MEMORY * angles[:-1]
    angles -= angles.mean(axis=0)
    angles /= angles.std(axis=0) + QUIET * angles.std() + 1e-9
    basis, strengths, _ = np.linalg.svd(angles, full_matrices=False)
    trust = strengths**2 / (strengths**2 + RIDGE * (strengths**2).sum() + 1e-9)

    steps = int(min(SHIFT, slack) * RATE)
    middles = cut + np.arange(-steps, steps + 1) / RATE
    ramps = ease((times - middles[:, None, None]) / LENGTHS[:, None] + 0.5)
    ramps = ramps[..., 1:] - MEMORY * ramps[..., :-1]
    ramps -= ramps.mean(axis=-1, keepdims=True)
    explained = (ramps @ basis) ** 2 @ trust / ((ramps**2).sum(axis=-1) + 1e-9)
    costs = np.log(1 - explained) + BREVITY * np.log(LENGTHS)
    belief = np.exp((costs.min() - costs) / DOUBT)
    belief /= belief.sum()
    return float(belief.sum(axis=1) @ middles), float(belief.sum(axis=0) @ LENGTHS)
