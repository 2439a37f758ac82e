"""Comparing a retargeted motion with its source, limb by limb."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy, Part
from ..motion import rotations
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, unit

FAR_OFF = np.radians(30)  # keeping feet and hands in place turns the limbs of a chibi by less
LASTING = 95  # the percentile of the frames that is judged, so that a passing reach is let go


@dataclass(frozen=True)
class Stray:
    """A limb that points elsewhere than the source's."""

    part: Part
    angle: float  # the largest
    sample: int  # at which it is


def strays(
    source: Poses,
    theirs: Anatomy,
    result: Poses,
    ours: Anatomy,
    upright: Array,
    mapped: Collection[int],
) -> tuple[Stray, ...]:
    """Of the limbs with `mapped` bones. `upright` turns the source's world into the result's."""
    limbs = [
        *zip((Part.LEFT_ARM, Part.RIGHT_ARM), theirs.arms, ours.arms, strict=False),
        *zip((Part.LEFT_LEG, Part.RIGHT_LEG), theirs.legs, ours.legs, strict=False),
    ]
    found = []
    for part, their, own in limbs:
        wanted = rotations.rotate(upright, unit(np.diff(their.points(source)[:, :3], axis=1)))
        cosines = dot(wanted, unit(np.diff(own.points(result)[:, :3], axis=1))).min(axis=1)
        angles = np.arccos(np.clip(cosines, -1, 1))
        is_mapped = own.upper in mapped and own.lower in mapped
        if is_mapped and np.percentile(angles, LASTING) > FAR_OFF:
            found.append(Stray(part, float(angles.max()), int(angles.argmax())))
    return tuple(found)
