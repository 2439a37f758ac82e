"""Which of a file's axes is up, when it does not say."""

import numpy as np

from ...numerics.arrays import Array, unit

AXES = np.vstack([np.eye(3), -np.eye(3)]) + 0.0
USUAL = AXES[[2, 1]]  # the only ones along which files have a floor at zero
# Metres above zero of the lowest joint. SMPL-X's translation is 0.35 m above its pelvis.
LYING, STANDING = (-0.05, 0.15), (-0.15, 0.5)
HIPS = 0.03  # metres: lower ones are the origin, and do not lie on a floor
MOSTLY = 0.8  # of the frames


def find_up(joints: Array, ankles: Array, hips: Array, shoulders: Array) -> Array:
    """The axis along which the body stands, unless it lies on a floor across another.

    `joints` is (frames, joints, 3) in metres, as are the others (frames, 3). NaN is left out.
    """
    standing = np.nansum(unit(shoulders - ankles), axis=0)
    upright = AXES[np.argmax(AXES @ standing)]

    def has_floor(axis: Array, heights: tuple[float, float]) -> bool:
        lowest = np.fmin.reduce(joints @ axis, axis=1)
        inside = (heights[0] < lowest) & (lowest < heights[1])
        return bool(inside.sum() > MOSTLY * np.isfinite(lowest).sum())

    if (USUAL @ upright).max() > 0 and has_floor(upright, STANDING):
        return upright
    floors = (axis for axis in USUAL if has_floor(axis, LYING) and np.nanmedian(hips @ axis) > HIPS)
    return next(floors, upright)
