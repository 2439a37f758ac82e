"""Samples that are not numbers."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array, unit
from . import rotations
from .model import Motion


def invalid(motion: Motion) -> Array:
    """Where (frames, bones) a bone has NaN or infinity in any channel."""
    return ~np.isfinite(
        np.einsum("fbi->fb", motion.rotations)
        + np.einsum("fbi->fb", motion.translations)
        + np.einsum("fbi->fb", motion.scales)
    )


def bridged(motion: Motion) -> Motion:
    """The motion with a straight line through each invalid stretch; all else is kept."""
    damaged = np.flatnonzero(invalid(motion).any(axis=0))
    if not damaged.size:
        return motion
    result = motion.map(np.array)
    frames = np.arange(len(motion))
    for values, rest in (
        (result.rotations, rotations.IDENTITY),
        (result.translations, np.zeros(3)),
        (result.scales, np.ones(3)),
    ):
        for bone in damaged:
            valid = np.isfinite(values[:, bone]).all(axis=1)
            known = values[valid, bone]
            if not valid.any():
                values[:, bone] = rest
                continue
            if values is result.rotations:
                known = rotations.continuous(known)
            lines = [np.interp(frames[~valid], frames[valid], curve) for curve in known.T]
            values[~valid, bone] = np.transpose(lines)
    return replace(result, rotations=unit(result.rotations))
