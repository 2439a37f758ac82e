"""Between plans and legs: the agility that examples allow, and the keys that a walk needs."""

import numpy as np

from ..locomotion.graph import Examples
from ..numerics.arrays import Array
from .simulation import Rules
from .walkers import Agility

RESERVE = 1.12  # speed that is kept in hand, to catch up with the plan
BLOCKS = (2, 4, 8, 16, 32)  # samples that one straight piece of a curve may span


def rules_for(examples: Examples, speed: float, variety: float) -> Rules:
    """`speed` is in the world's units. At 0 it is that of the slowest gait's examples."""
    slowest, fastest = examples.speeds()
    paces = slowest * RESERVE, fastest / RESERVE
    pace = float(np.clip(speed or examples.usual_speed(examples.gaits[0]), *paces))
    usual, size = Agility(), examples.size
    force = max(pace / size / usual.pace, 1)  # a runner must still stop within sight
    turning = min(float(examples.turning(pace)), usual.turning)
    agility = Agility(pace / size, usual.acceleration, usual.braking * force, turning)
    return Rules(agility, (paces[0] / size, paces[1] / size), variety)


def needed(values: Array, tolerance: float) -> Array:
    """Which of the values (samples, curves) to key. Most of a crowd stands for much of the time."""
    kept = np.ones(values.shape, bool)
    kept[1:-1] = np.ptp(values.T.copy(), axis=1) > tolerance
    for block in BLOCKS if kept[1:-1].any() else ():
        whole = (len(values) - 1) // block * block
        # The place within a piece comes first, so that numpy's inner loops are long.
        pieces = values[:whole].reshape(-1, block, values.shape[1]).swapaxes(0, 1).copy()
        share = np.arange(block, dtype=values.dtype)[:, None, None] / block
        pieces -= pieces[0] + share * (values[block : whole + 1 : block] - pieces[0])
        is_bent = np.abs(pieces).max(axis=0) > tolerance
        kept[:whole].reshape(-1, block, values.shape[1])[:, 1:] &= is_bent[:, None]
    return kept
