"""Turning the feet and the toes: flat while planted, out of the floor, and within their range."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, percentile, runs, unit
from ..numerics.filters import averaged, blur, running
from ..numerics.release import released
from .footing import Footing
from .sole_heights import LIFT_SECONDS, RISE_RELEASE, TIPTOE, covering
from .soles import STUB, Soles
from .surfaces import Surfaces

ROLL_RELEASE = 0.15  # the same for its angle, once the heel or the toe has lifted
LARGEST_TWIST = 0.3  # radians; a foot that turns further while planted is pivoting
PIVOT_SECONDS = 0.4  # a turn that is undone within half of this is a glitch
LARGEST_TIP = np.radians(45)  # a foot that is further from flat is meant to be
FOOT = 0.12  # sizes from the ankle to the ball, which turns the soles' tolerance into an angle
HEEL_LIFT = np.radians(20)  # the most that a heel is raised further
DORSIFLEXION = np.radians(55)  # a supple ankle reaches 50 under load
STEEPEST_FOOT = np.radians(80)
TOE_BEND = np.radians(60)  # the most that toes are bent up


def turned(motion: Motion, soles: Soles, turns: Array) -> Motion:
    """With each foot turned further about its ankle by (frames, 2, 3), in the world."""
    feet = [leg.end for leg in soles.legs]
    return _with_turns(motion, feet, turns)


def _with_turns(motion: Motion, bones: list[int | None], turns: Array) -> Motion:
    world, quats = world_rotations(motion), motion.rotations.copy()
    for bone, turn in zip(bones, turns.swapaxes(0, 1), strict=True):
        if bone is not None:
            own = rotations.rotate(rotations.inverse(world[:, bone]), turn)
            quats[:, bone] = rotations.multiply(quats[:, bone], rotations.from_rotvec(own))
    return replace(motion, rotations=quats)


def flat_turns(
    motion: Motion, footing: Footing, surfaces: Surfaces, lay: float, hold: float
) -> Array:
    """(frames, 2, 3): what lays each foot flat and keeps it so, while heel and toe are down.

    `lay` and `hold` are the shares of its tilt and of its twist that are taken out.
    """
    soles, size, poses = footing.soles, footing.anatomy.size, forward(motion)
    joints, ups = soles.joints(poses), soles.ups(poses)
    along = joints[:, :, 1] - joints[:, :, 0]
    ankles = surfaces.clearances(joints[:, :, 0]) - soles.heights[:, 0]
    balls = surfaces.clearances(joints[:, :, 1]) - soles.heights[:, 1]
    turns = np.zeros_like(along)
    for side in range(2):
        flat = footing.planted[:, 2 * side] & footing.planted[:, 2 * side + 1]
        flat &= (length(along[:, side]) > STUB * size) & footing.supports.stood_on[:, side]
        for first, stop in runs(flat):
            span = slice(first, stop), side
            usual, floor = unit(ups[span].mean(axis=0)), surfaces.normals[span][0]
            tip = rotations.to_rotvec(rotations.between(usual, floor))
            on_tiptoe = percentile(ankles[span] - balls[span].clip(0), 25) > TIPTOE * size
            on_tiptoe &= percentile(ankles[span], 25) > TIPTOE * size * (1 + bool(soles.skins))
            if not surfaces.bears[span].any() or on_tiptoe or length(tip) > LARGEST_TIP:
                tip = 0 * tip
            tip = unit(tip) * max(length(tip) - soles.tolerance / (FOOT * size), 0)
            normal = rotations.rotate(rotations.from_rotvec(tip), usual)
            laid = rotations.between(ups[span], normal)
            ways = rotations.rotate(laid, along[span])
            ways = unit(ways - (ways @ normal)[:, None] * normal)
            mean = ways.mean(axis=0)
            twists = np.arctan2(np.cross(ways, mean) @ normal, ways @ mean)
            twists -= _pivoting(twists, motion.rate)
            laid = rotations.from_rotvec(lay * rotations.to_rotvec(laid))
            held = rotations.multiply(rotations.about(normal, hold * twists), laid)
            turns[span] = rotations.to_rotvec(held)
        turns[:, side] = released(turns[:, side], flat, ROLL_RELEASE * motion.rate)
    return turns


def _pivoting(twists: Array, rate: float) -> Array:
    """The part of a flat foot's turn that is kept: one that lasts, and is too large for an error.

    It is kept in part all along, so that the foot does not jerk.
    """
    lasting = np.median(running(twists, round(PIVOT_SECONDS * rate / 2)), axis=-1)
    share = 1 - LARGEST_TWIST / max(np.abs(lasting).max(), LARGEST_TWIST)
    return share * blur(lasting, LIFT_SECONDS * rate, "held")


def unstubbing_turns(motion: Motion, footing: Footing, surfaces: Surfaces) -> Array:
    """(frames, 2, 3): a foot whose ball is in the floor is pitched up, as its ankle is surer."""
    soles, joints = footing.soles, footing.soles.joints(forward(motion))
    along = joints[:, :, 1] - joints[:, :, 0]
    ankles = np.maximum(surfaces.clearances(joints[:, :, 0]), soles.heights[:, 0])
    room = (ankles - soles.heights[:, 1] + soles.tolerance) / np.maximum(length(along), 1e-30)
    pitches = -np.arcsin(np.clip(dot(unit(along), surfaces.normals), -1, 1))
    turns = np.maximum(pitches - np.arcsin(np.clip(room, -1, 1)), 0)
    turns *= (length(along) > STUB * footing.anatomy.size) & footing.supports.stood_on
    turns = np.stack([covering(turn, motion.rate) for turn in turns.T], axis=1)
    return turns[..., None] * unit(np.cross(along, surfaces.normals))


def overbent_turns(motion: Motion, footing: Footing) -> Array:
    """(frames, 2, 3): turns that raise the heel where no ankle bends far enough to keep it down."""
    soles, poses = footing.soles, forward(motion)
    ups, joints = soles.ups(poses), soles.joints(poses)
    shins = poses.heads[:, [leg.lower for leg in soles.legs]] - joints[:, :, 0]
    along = joints[:, :, 1] - joints[:, :, 0]
    axes = unit(np.cross(ups, along))
    excess = np.arctan2(dot(shins, np.cross(axes, ups)), dot(shins, ups)) - DORSIFLEXION
    excess = (
        excess.clip(0) * footing.planted[:, 1::2] * (length(along) > STUB * footing.anatomy.size)
    )
    return averaged(excess, ROLL_RELEASE / 3 * motion.rate)[..., None] * axes


def heel_lifts(motion: Motion, footing: Footing, short: Array) -> Array:
    """(frames, 2, 3): turns that raise each ankle by `short` over its ball, sparing the hips."""
    up, joints = footing.anatomy.up, footing.soles.joints(forward(motion))
    along = joints[:, :, 1] - joints[:, :, 0]
    spans, drops = np.maximum(length(along), 1e-30), -along @ up
    now, wanted = (np.arcsin(np.clip(drop / spans, -1, 1)) for drop in (drops, drops + short))
    turns = np.clip(np.minimum(wanted, STEEPEST_FOOT) - now, 0, HEEL_LIFT)
    turns *= spans > STUB * footing.anatomy.size
    turns = averaged(turns, LIFT_SECONDS * motion.rate) * ~footing.planted[:, ::2]
    return turns[..., None] * unit(np.cross(up, along))


def with_bent_toes(
    motion: Motion, footing: Footing, surfaces: Surfaces, shifts: Array, share: float
) -> Motion:
    """Toes that point into the floor bend up, so that the ball stays down as the heel rises."""
    soles, poses = footing.soles, forward(motion)
    joints, turns = soles.joints(poses), np.zeros_like(shifts)
    for side, leg in enumerate(soles.legs):
        if leg.toe is not None:
            ball, normals = joints[:, side, 1], surfaces.normals[:, side]
            toes = joints[:, side, 2] - ball
            flat = soles.heights[side, 2] - soles.heights[side, 1]
            room = surfaces.clearances(ball + shifts[:, side], side) - soles.heights[side, 1]
            stance = footing.supports.standing[:, side]
            room -= released(room[:, None], stance, RISE_RELEASE * motion.rate)[:, 0]
            lowest = np.clip((flat - np.maximum(room, 0)) / np.maximum(length(toes), 1e-30), -1, 1)
            bend = np.arcsin(lowest) - np.arcsin(np.clip(dot(unit(toes), normals), -1, 1))
            bend = covering(
                np.clip(bend, 0, TOE_BEND) * footing.supports.stood_on[:, side], motion.rate
            )
            turns[:, side] = share * bend[:, None] * unit(np.cross(toes, normals))
    return _with_turns(motion, [leg.toe for leg in soles.legs], turns)
