"""How far apart two versions of a take are."""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..motion import gaps
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length


@dataclass(frozen=True)
class Moved:
    """In metres, of the body's joints. Fingers and faces are left out, as they would outvote it."""

    mean: float  # over the joints and the take
    most: float  # of any joint at any time
    shift: float  # of the take as a whole, as when it is set on the floor
    beyond_shift: float  # the mean that is left without that shift


def how_far_moved(before: Motion, after: Motion, anatomy: Anatomy, unit: float = 1.0) -> Moved:
    """Between motions of one skeleton and length. `unit` is the metres in a unit of the world."""
    if len(before) != len(after):
        raise ValueError("Motions of different lengths cannot be compared")
    skeleton = anatomy.skeleton
    tops = [top for top in (anatomy.head, *(arm.end for arm in anatomy.arms)) if top is not None]
    small = {bone for top in tops for bone in skeleton.subtree(top)[1:]}
    body = [bone for bone in skeleton.subtree(anatomy.hips) if bone not in small]

    def joints(motion: Motion) -> Array:
        poses = forward(motion, body)
        if anatomy.legs:
            return poses.heads[:, body]
        return np.hstack(
            [poses.heads[:, body], poses.tail(body[-1])[:, None]]
        )  # maybe its only one

    pairs = zip(gaps.bridged(before).in_parts(), gaps.bridged(after).in_parts(), strict=True)
    ways = np.vstack([joints(new) - joints(old) for old, new in pairs])
    shift, distances = np.median(ways, axis=(0, 1)), length(ways)
    return Moved(
        unit * float(distances.mean()),
        unit * float(distances.max()),
        unit * float(length(shift)),
        unit * float(length(ways - shift).mean()),
    )
