"""Putting the ankles somewhere else without snapping a knee."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..ik.goals import Reach
from ..ik.solver import solve
from ..ik.two_bone import SLACK_SHARE
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length
from ..numerics.filters import averaged, running

DIP_SECONDS = 0.08  # the blur on the lowering of the hips
DEEPEST_DIP = 0.08  # sizes; beyond this a foot falls short instead


def shortfalls(motion: Motion, legs: tuple[Limb, ...], up: Array, ankles: Array) -> Array:
    """(frames, 2): how much higher than `ankles` the legs end, without coming nearly straight."""
    poses = forward(motion, [leg.tip for leg in legs])
    joints = np.stack([leg.points(poses)[:, :3] for leg in legs], axis=1)
    tops = joints[:, :, 0]
    present = length(joints[:, :, 2] - tops)
    slack = length(np.diff(joints, axis=2)).sum(axis=2) - present
    wanted = ankles - tops
    drop = -wanted @ up
    room = (present + SLACK_SHARE * slack) ** 2 - (dot(wanted, wanted) - drop**2)
    return drop - np.sqrt(np.maximum(room, 0))


def place_feet(
    motion: Motion,
    anatomy: Anatomy,
    ankles: Array,
    planted: Array,
    foot_rotations: Array | None = None,
    freedom: Array | float = 1.0,
    leeway: Array | float = 0.0,
) -> Motion:
    """Reaches for `ankles` (frames, 2, 3) with `foot_rotations` (frames, 2, 4), in the world.

    The hips are lowered for a foot that is `planted` (frames, 2), times `freedom` (frames,),
    unless it falls short in height by no more than `leeway`.
    """
    up = anatomy.up
    needed = shortfalls(motion, anatomy.legs, up, ankles) - leeway
    needed = np.clip(needed, 0, DEEPEST_DIP * anatomy.size)
    needed = (needed * planted).max(axis=1)
    deviation = DIP_SECONDS * motion.rate
    dip = averaged(running(needed, round(1.5 * deviation)).max(axis=-1), deviation) * freedom
    lowering = -dip[:, None] * up
    motion = ground_plane.moved(
        motion, ground_plane.travellers(motion, anatomy, anatomy.hips), up, 0, lowering
    )

    turned = [None] * 2 if foot_rotations is None else foot_rotations.swapaxes(0, 1)
    feet = zip(anatomy.legs, ankles.swapaxes(0, 1), turned, strict=True)
    return solve(motion, [Reach(*foot, up=up, calm=freedom) for foot in feet])
