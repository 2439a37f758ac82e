"""Turning the target's bones as the source's turn, each measured from its own T-pose."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..feet.soles import FLAT_PITCH, Skin, Soles
from ..motion import rotations
from ..motion.kinematics import Poses, world_rotations
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, ease, length, unit
from .body import Body
from .t_pose import X, Z, t_pose

LONG_FOOT = 0.3  # legs from the ankle to the toes' tip; an adult's bare foot has about 0.25
KNEELING = 0.15  # legs above the floor; under twice this, a knee is on its way down to it
TURNED_OVER = np.radians(70)  # from upside down, within which the way back to level is unclear


def turns_from_t_pose(motion: Motion, poses: Poses, body: Body) -> Array:
    """(frames, bones, 4), in the world. Limbs point exactly from joint to joint."""
    turns = rotations.multiply(world_rotations(motion), rotations.inverse(t_pose(body)))
    anatomy = body.anatomy
    for limb, way in zip((*anatomy.legs, *anatomy.arms), (-Z, -Z, X, -X), strict=False):
        bones = [limb.upper, limb.lower]
        true = np.diff(limb.points(poses)[:, :3], axis=1)
        swing = rotations.between(rotations.rotate(turns[:, bones], way), true)
        turns[:, bones] = rotations.multiply(swing, turns[:, bones])
    return turns


def with_flat_feet(turns: Array, source: Body, target: Body, flat: Array) -> Array:
    """Where the source's reference pose does not show a flat foot, its standing foot does.

    `flat` (frames, 2) tells when each foot stands on both heel and toe.
    """
    turns = turns.copy()
    for side, (leg, frames) in enumerate(zip(source.anatomy.legs, flat.T, strict=True)):
        theirs, ours = _foot_pitch(source, side), _foot_pitch(target, side)
        is_shown = source.is_at_rest and FLAT_PITCH[0] < theirs < FLAT_PITCH[1]
        if leg.end is not None and frames.any() and not is_shown:
            ups = rotations.rotate(rotations.inverse(turns[frames, leg.end]), source.anatomy.up)
            tilt = rotations.to_rotvec(rotations.between(Z, np.median(ups, axis=0)))
            # A target whose foot rests as the source's does is off by as much, and needs none.
            tilt = unit(tilt) * min(length(tilt), abs(theirs - ours))
            foot = source.skeleton.subtree(leg.end)
            turns[:, foot] = rotations.multiply(turns[:, foot], rotations.from_rotvec(tilt))
    return turns


def with_long_feet(turns: Array, poses: Poses, source: Body, target: Body, skin: Skin) -> Array:
    """Near the floor a long foot tilts less, so that its tip dips no further than a usual one's.

    Otherwise short legs in large boots would have to be tucked up at every step.
    """
    boots = Soles.resting(target.poses, target.anatomy, target.frame[2], skin).skins
    up, turns = source.anatomy.up, turns.copy()
    ground = source.soles.levels(poses, up).min(axis=1, keepdims=True)
    for leg, own, boot in zip(source.anatomy.legs, target.anatomy.legs, boots, strict=False):
        ahead = (own.points(target.poses)[0, 2] - boot.points(target.poses)[0]) @ target.frame[1]
        reach = ahead.max() / target.leg_length
        if leg.end is not None and reach > LONG_FOOT:
            knee, ankle = (leg.points(poses)[:, 1:3] @ up - ground).T / source.leg_length
            foot = source.skeleton.subtree(leg.end)
            back = rotations.to_rotvec(rotations.between(rotations.rotate(turns[:, foot], Z), up))
            share = (1 - LONG_FOOT / reach) * ease(2 - ankle / reach) * ease(knee / KNEELING - 1)
            share = share[:, None] * ease((np.pi - length(back)) / TURNED_OVER)
            levelling = rotations.from_rotvec(share[..., None] * back)
            turns[:, foot] = rotations.multiply(levelling, turns[:, foot])
    return turns


def _foot_pitch(body: Body, side: int) -> float:
    ankle, ball = body.anatomy.legs[side].points(body.poses)[0, 2:] @ body.frame.T
    return float(np.arctan2(ankle[2] - ball[2], length((ball - ankle)[:2])))


def with_turns(
    turns: Array, source: Body, target: Body, pairs: Mapping[int, int], like: Motion
) -> Motion:
    """The target's motion, on the spot and with the timing of `like`."""
    wanted = {own: turns[:, other] for own, other in pairs.items()}
    wanted |= _along_the_trunk(turns, source, target, pairs)
    skeleton, stance = target.skeleton, t_pose(target)
    motion = target.reference.map(lambda values: np.repeat(values, len(turns), axis=0))
    world = {OBJECT: world_rotations(target.reference)[:, OBJECT]}
    for bone in sorted({above for below in wanted for above in skeleton.chain(below)[1:]}):
        rest = rotations.multiply(world[skeleton.parents[bone]], skeleton.rest_rotations[bone])
        if bone in wanted:
            turned = rotations.multiply(wanted[bone], stance[bone])
            motion.rotations[:, bone] = rotations.multiply(rotations.inverse(rest), turned)
        world[bone] = rotations.multiply(rest, motion.rotations[:, bone])
    return replace(
        motion, rate=like.rate, start=like.start, rotations=rotations.continuous(motion.rotations)
    )


def _along_the_trunk(
    turns: Array, source: Body, target: Body, pairs: Mapping[int, int]
) -> dict[int, Array]:
    """Bones of the spine and neck that follow no bone share the bend between those that do."""
    anatomy = target.anatomy
    shared: dict[int, Array] = {}
    trunk = [b for b in target.skeleton.chain(anatomy.head or anatomy.chest or 0) if b in pairs]
    for top, end in pairwise(trunk):
        own = target.between(top, end)
        other = source.between(pairs[top], pairs[end])
        if own:
            shares = _shares(_marks(target, [*own, end]), _marks(source, [*other, pairs[end]]))
            chain = turns[:, [pairs[top], *other, pairs[end]]].swapaxes(0, 1)
            blended = unit(np.einsum("ab,bfi->afi", shares, rotations.continuous(chain)))
            shared |= dict(zip(own, blended, strict=True))
    return shared


def _marks(body: Body, bones: list[int]) -> Array:
    """Where the joints lie along their chain, from 0 to 1."""
    steps = length(np.diff(body.poses.heads[0, bones], axis=0)) + 1e-3 * body.leg_length
    return np.r_[0, np.cumsum(steps) / steps.sum()]


def _shares(own: Array, other: Array) -> Array:
    """(own bones, other bones + 2): how much of each turn, with the two ends', a bone takes."""
    if len(own) <= len(other):
        overlaps = np.minimum(own[1:, None], other[1:]) - np.maximum(own[:-1, None], other[:-1])
        return np.pad(np.maximum(overlaps, 0), ((0, 0), (1, 1)))
    half = 0.5 / (len(own) - 1)
    knots = np.r_[-half, (other[1:] + other[:-1]) / 2, 1 + half]
    middles = (own[1:] + own[:-1]) / 2
    return np.stack([np.interp(middles, knots, row) for row in np.eye(len(knots))], axis=1)
