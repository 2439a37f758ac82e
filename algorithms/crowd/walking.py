"""Between plans and legs: the agility that examples allow, and the keys that a walk needs."""

import numpy as np

from ..locomotion.graph import Examples
from ..motion.arrays import Array
from .simulation import Rules
from .walkers import Agility

RESERVE = 1.12  # speed that is kept in hand, to catch up with the plan
BLOCK = 6  # samples that one straight piece of a curve may span


def rules_for(examples: Examples, speed: float, variety: float) -> Rules:
    """`speed` is in the world's units. At 0 it is that of the slowest gait's examples."""
    slowest, fastest = examples.speeds()
    paces = slowest * RESERVE, fastest / RESERVE
    pace = float(np.clip(speed or examples.usual_speed(examples.gaits[0]), *paces))
    usual, size = Agility(), examples.size
    force = max(pace / size / usual.pace, 1)  # a runner must still stop within sight
    turning = min(float(examples.turning(pace)), usual.turning)
    agility = Agility(pace / size, usual.acceleration * force, usual.braking * force, turning)
    return Rules(agility, (paces[0] / size, paces[1] / size), variety)


def needed(values: Array, tolerance: float) -> Array:
    """Which samples (count, curves) to key. Most of a crowd stands for much of the time."""
    if np.ptp(values, axis=0).max() <= tolerance:
        return np.array([0, len(values) - 1])
    samples = np.arange(len(values))
    corners = np.union1d(samples[::BLOCK], samples[-1:])
    straight = np.column_stack([np.interp(samples, corners, each) for each in values[corners].T])
    bent = np.maximum.reduceat(np.abs(straight - values).max(axis=1), samples[::BLOCK]) > tolerance
    return np.union1d(corners, samples[bent[samples // BLOCK]])
