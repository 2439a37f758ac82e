"""A plausible pose for the parts of the figure that no point shows."""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, ease
from . import figure
from .posing import Model, Stance

HANGING = np.radians(78)  # of an arm, down from the T-pose
LIFTED = (0.03, 0.15)  # metres above the lower ankle, between which a foot stops being level
LEANING = np.radians([35, 60])  # of the shin, between which it does so too
_Z = np.array([0.0, 0.0, 1.0])


def completed(turns: Array, model: Model, stance: Stance, up: Array) -> Array:
    """`turns` (frames, bones, 4), with such arms hanging and such feet level where they stand."""
    turns, moved = turns.copy(), figure.BELOW[model.bones]
    # A point on a joint does not show how the bone that starts there is turned.
    moved[np.arange(len(moved)), model.bones] = np.abs(model.offsets).max(axis=1) > 1e-3
    is_free = moved.sum(axis=0) == 0
    for arm in np.flatnonzero(is_free & np.isin(figure.KINDS, "UpperArm")):
        turns[:, arm] = rotations.about(np.array([0, np.sign(figure.HEADS[arm, 0]), 0]), HANGING)
    feet = np.flatnonzero(np.isin(figure.KINDS, "Foot"))
    lower = (stance.heads[:, feet] @ up).min(axis=1)
    for foot in feet[is_free[feet]]:
        upright = up @ stance.axes[:, figure.PARENTS[foot]]  # in the shin's space
        lifted = (stance.heads[:, foot] @ up - lower - LIFTED[0]) / np.ptp(LIFTED)
        leaning = (np.arccos(np.clip(upright[:, 2], -1, 1)) - LEANING[0]) / np.ptp(LEANING)
        share = (1 - ease(lifted)) * (1 - ease(leaning))
        turns[:, foot] = rotations.slerp(turns[:, foot], rotations.between(_Z, upright), share)
    return turns
