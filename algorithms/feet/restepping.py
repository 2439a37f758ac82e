"""Moving footprints as wholes, and hiding the difference in the swings between them."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, ease, runs
from ..numerics.filters import blur, running
from .contacts import foot_points
from .leg_ik import place_feet

FADE_SECONDS = 0.3  # before and after a contact, over which its shift dies away
LIFT_SECONDS = 0.03  # in which a foot that has left the floor takes up the shift


def faded(shifts: Array, stance: Array, rate: float) -> Array:
    """Carries the shifts at the ends of the contacts on into the swings, where they die away."""
    shifts = shifts.copy()
    for first, stop in runs(~stance):
        frames = np.arange(first, stop)
        inside = first > 0 and stop < len(stance)
        reach = min(FADE_SECONDS * rate, stop - first + 1 if inside else np.inf)
        for edge in (first - 1, stop):
            if 0 <= edge < len(stance):
                shifts[frames] += ease(1 - np.abs(frames - edge) / reach)[:, None] * shifts[edge]
    return shifts


def restepped(motion: Motion, anatomy: Anatomy, shifts: Array, stance: Array) -> Motion:
    """Shifted by (frames, 3), with each footprint moved as a whole. `stance` is (frames, 2)."""
    lags = np.zeros((len(motion), 2, 3))
    low = np.asarray(running(stance, round(2 * LIFT_SECONDS * motion.rate)).any(axis=-1))
    for side in range(2):
        for first, stop in runs(low[:, side]):
            lags[first:stop, side] = shifts[first:stop].mean(axis=0) - shifts[first:stop]
        lags[:, side] = faded(lags[:, side], low[:, side], motion.rate)
    lags = blur(lags, LIFT_SECONDS * motion.rate)
    motion = ground_plane.carried(motion, anatomy, shifts)
    ankles = foot_points(forward(motion), anatomy)[:, ::2] + lags
    return place_feet(motion, anatomy, ankles, stance)
