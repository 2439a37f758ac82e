"""Putting the ankles somewhere else without snapping a knee."""

import numpy as np

from ..motion import ground
from ..motion.anatomy import Anatomy
from ..motion.arrays import Array, dot, ease, length, unit
from ..motion.footing import averaged, running
from ..motion.ik import reach
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import blur

SLACK_SHARE = 0.6  # of the way to a straight leg that a knee may be opened
DIP_SECONDS = 0.08  # the blur on the lowering of the hips
KNEE_SECONDS = 0.035  # the blur on the change of a nearly straight knee
NEARLY_STRAIGHT = np.radians(20)  # from twice this bend, a knee is solved exactly
CLEAR_CHANGE = np.radians(8)
DEEPEST_DIP = 0.08  # sizes; beyond this a foot falls short instead


def place_feet(
    motion: Motion,
    anatomy: Anatomy,
    ankles: Array,
    planted: Array,
    foot_rotations: Array | None = None,
    freedom: Array | float = 1.0,
) -> Motion:
    """Reaches for `ankles` (frames, 2, 3) with `foot_rotations` (frames, 2, 4), in the world.

    The hips are lowered for a foot that is `planted` (frames, 2), times `freedom` (frames,).
    """
    up, poses = anatomy.up, forward(motion)
    joints = np.stack([leg.points(poses)[:, :3] for leg in anatomy.legs], axis=1)
    tops = joints[:, :, 0]
    present = length(joints[:, :, 2] - tops)
    bones = length(np.diff(joints, axis=2))
    slack = bones.sum(axis=2) - present

    wanted = ankles - tops
    drop = -wanted @ up
    room = (present + SLACK_SHARE * slack) ** 2 - (dot(wanted, wanted) - drop**2)
    needed = np.clip(drop - np.sqrt(np.maximum(room, 0)), 0, DEEPEST_DIP * anatomy.size)
    needed = (needed * planted).max(axis=1)
    deviation = DIP_SECONDS * motion.rate
    dip = averaged(running(needed, round(1.5 * deviation)).max(axis=-1), deviation) * freedom
    lowering = -dip[:, None] * up
    motion = ground.moved(motion, ground.travellers(motion, anatomy, anatomy.hips), up, 0, lowering)

    tops = tops + lowering[:, None]
    spans = present + _softened(length(ankles - tops) - present, slack)
    spans = _with_calm_knees(spans, present, bones, freedom, motion.rate)
    targets = tops + _resized(ankles - tops, spans, up)
    for side, leg in enumerate(anatomy.legs):
        turned = None if foot_rotations is None else foot_rotations[:, side]
        motion = reach(motion, leg, targets[:, side], turned)
    return motion


def _resized(legs: Array, spans: Array, up: Array) -> Array:
    """An upright leg gives way in height, where a millimetre does not show as slide."""
    drop = -legs @ up
    upright = ease(4 * drop / np.maximum(length(legs), 1e-30) - 2)
    wanted = np.sqrt(np.maximum(spans**2 - dot(legs, legs) + drop**2, 0))
    return unit(legs - (upright * (wanted - drop))[..., None] * up) * spans[..., None]


def _with_calm_knees(
    spans: Array, present: Array, bones: Array, freedom: Array | float, rate: float
) -> Array:
    """Near straight, a millimetre of reach is degrees of knee, so the knee's change is blurred."""
    squares, product = (bones**2).sum(axis=2), np.maximum(2 * bones.prod(axis=2), 1e-30)
    old, new = (np.arccos(np.clip((s**2 - squares) / product, -1, 1)) for s in (present, spans))
    change, rounded = (blur(angles, KNEE_SECONDS * rate) for angles in (new - old, old))
    # A capture's own corner at full stretch fits its own curve only, and goes as that changes.
    calm = np.maximum(old + change + (rounded - old) * ease(np.abs(change) / CLEAR_CHANGE), 0)
    straight = ease(2 - np.minimum(old, new) / NEARLY_STRAIGHT) * np.reshape(freedom, (-1, 1))
    return np.sqrt(np.maximum(squares + product * np.cos(new + straight * (calm - new)), 0))


def _softened(stretch: Array, slack: Array) -> Array:
    """A leg's stretch as asked up to a point, and from there never quite to straight."""
    free = SLACK_SHARE * slack
    rest = np.maximum(slack - free, 1e-30) / 2
    return np.where(stretch > free, free + rest * np.tanh((stretch - free) / rest), stretch)
