"""Comparing a retargeted motion with its source, limb by limb."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..body.roles import Part
from ..body.stance import trunk_direction
from ..motion import rotations
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, unit

FAR_OFF = np.radians(30)  # keeping feet and hands in place turns an adult's limbs by less
LASTING = 95  # the percentile of the frames that is judged, so that a passing reach is let go


@dataclass(frozen=True)
class Stray:
    """A limb, or the torso, that points elsewhere than the source's."""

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
    ways = {
        part: (_ways(source, their), _ways(result, own))
        for part, their, own in limbs
        if own.upper in mapped and own.lower in mapped
    }
    if theirs.arms and ours.arms and ours.hips in mapped:
        ways[Part.TORSO] = (
            trunk_direction(source, theirs.legs, theirs.arms)[:, None],
            trunk_direction(result, ours.legs, ours.arms)[:, None],
        )
    found = []
    for part, (wanted, reached) in ways.items():
        cosines = dot(rotations.rotate(upright, wanted), reached).min(axis=1)
        angles = np.arccos(np.clip(cosines, -1, 1))
        if np.percentile(angles, LASTING) > FAR_OFF:
            found.append(Stray(part, float(angles.max()), int(angles.argmax())))
    return tuple(found)


def _ways(poses: Poses, limb: Limb) -> Array:
    return unit(np.diff(limb.points(poses)[:, :3], axis=1))
