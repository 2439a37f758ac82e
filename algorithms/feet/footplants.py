"""Where the feet must be to stand still and flat on their surfaces (Kovar et al., 2002).

A foot rolls about its heel until the toes are down, then about its ball. Unlike the paper's, legs
keep their lengths, and the hips only ever come down.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..ik.two_bone import NEARLY_STRAIGHT
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, ease, length, runs, unit
from ..numerics.filters import averaged, blur, running
from ..numerics.release import released
from .footing import Footing
from .leg_ik import place_feet, shortfalls
from .soles import STUB, Soles
from .supports import Supports, pivot_steps
from .surfaces import Surfaces
from .travel import STRIDE_SECONDS, WALKS, pose_doubt

RELEASE = 0.25  # seconds in which a free foot returns to its own path
RISE_RELEASE = 0.15  # the same for its height, so that it clears the floor in time
ROLL_RELEASE = 0.15  # the same for its angle, once the heel or the toe has lifted
LARGEST_TWIST = 0.3  # radians; a foot that turns further while planted is pivoting
PIVOT_SECONDS = 0.4  # a turn that is undone within half of this is a glitch
GLIDE = 0.3  # sizes from its footprint, beyond which a foot is on a board or a belt, and let go
LARGEST_TIP = np.radians(45)  # a foot that is further from flat is meant to be
TIPTOE = 0.035  # sizes by which the ankle of a pitched foot is too high for it to be flat
LIFT_SECONDS = 0.03  # the blur on lifting a swinging foot out of the floor
STRAIGHT_LEG = 5.0  # times the say in a footprint's place, as a straight leg cannot reach further
FOOT = 0.12  # sizes from the ankle to the ball, which turns the soles' tolerance into an angle
BESIDE = 0.6  # the share of a contact with both feet down, from which the body stands
EARLY = 3.0  # times the soles' tolerance
HEEL_LIFT = np.radians(20)  # the most that a heel is raised further
DORSIFLEXION = np.radians(55)  # a supple ankle reaches 50 under load
STEEPEST_FOOT = np.radians(80)
TOE_BEND = np.radians(60)  # the most that toes are bent up


@dataclass(frozen=True)
class Firmness:
    """From 0, as captured, to 1."""

    soles: float = 1.0  # how far they are laid on their surfaces
    hold: float = 1.0  # how much of their slide is taken out


def planted_feet(footing: Footing, surfaces: Surfaces, firmness: Firmness) -> Motion:
    motion, anatomy, soles = footing.motion, footing.anatomy, footing.soles
    if len(motion) < 3 or not footing.planted.any():
        return motion
    motion = _turned(motion, soles, _flat_turns(motion, footing, surfaces, firmness))
    motion = _turned(motion, soles, firmness.soles * _unstubbing_turns(motion, footing, surfaces))
    if (folds := _overbent(motion, footing)).any():
        motion = _turned(motion, soles, firmness.soles * folds)
        planted = footing.planted.copy()
        planted[:, ::2] &= length(folds) == 0
        footing = replace(footing, planted=planted)
    bent, ankles = _placed(motion, footing, surfaces, firmness)
    standing = footing.supports.standing
    leaving = standing & ~footing.planted[:, ::2]
    short = (shortfalls(bent, anatomy, ankles) - soles.tolerance).clip(0) * leaving
    if short.any():
        motion = _turned(motion, soles, _heel_lifts(motion, footing, short))
        bent, ankles = _placed(motion, footing, surfaces, firmness)
    leeway = soles.tolerance * (1 if soles.skins else _bare_leeways(footing.supports, leaving))
    turned = world_rotations(bent)[:, soles.bones]
    return place_feet(bent, anatomy, ankles, standing, turned, leeway=leeway)


def _bare_leeways(supports: Supports, leaving: Array) -> Array:
    """(frames, 2): the times its tolerance by which a foot may fall short before the hips dip.

    It may leave a moment early or land a moment late, and a noisy stride is no reason to crouch.
    """
    velocities = averaged(np.gradient(supports.hips, axis=0), STRIDE_SECONDS * supports.rate)
    walks = ease(length(velocities) * supports.rate / WALKS)
    doubt = 1 + walks * np.clip(pose_doubt(supports) - 2, 0, EARLY)
    landing = 1 + (EARLY - 1) * walks * supports.stance.all(axis=1)
    return np.maximum(np.where(leaving, EARLY, 1), np.maximum(doubt, landing)[:, None])


def _placed(
    motion: Motion, footing: Footing, surfaces: Surfaces, firmness: Firmness
) -> tuple[Motion, Array]:
    """With bent toes; and where the ankles (frames, 2, 3) belong for the feet's present angles."""
    up, poses, planted = footing.anatomy.up, forward(motion), footing.planted.reshape(-1, 2, 2)
    steps = pivot_steps(poses, footing.soles, planted, up, motion.rate)
    # What the turning of the feet has added is always undone.
    steps -= (1 - firmness.hold) * footing.supports.slips * footing.anatomy.size / motion.rate
    if not footing.is_given:
        steps *= ~footing.supports.dragged[..., None]
    say = np.where(footing.supports.upright, STRAIGHT_LEG, 1.0)
    holds = [
        _held(steps[:, side], planted[:, side], say, footing.anatomy, motion.rate)
        for side in range(2)
    ]
    shifts = np.stack(holds, axis=1)
    motion = _with_bent_toes(motion, footing, surfaces, shifts, firmness.soles)
    shifts += firmness.soles * _rises(motion, footing, surfaces, shifts)[..., None] * up
    return motion, footing.soles.joints(poses)[:, :, 0] + shifts


def _overbent(motion: Motion, footing: Footing) -> Array:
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


def _heel_lifts(motion: Motion, footing: Footing, short: Array) -> Array:
    """(frames, 2, 3): turns that raise each ankle by `short` over its ball, sparing the hips."""
    up, joints = footing.anatomy.up, footing.soles.joints(forward(motion))
    along = joints[:, :, 1] - joints[:, :, 0]
    spans, drops = np.maximum(length(along), 1e-30), -along @ up
    now, wanted = (np.arcsin(np.clip(drop / spans, -1, 1)) for drop in (drops, drops + short))
    turns = np.clip(np.minimum(wanted, STEEPEST_FOOT) - now, 0, HEEL_LIFT)
    turns *= spans > STUB * footing.anatomy.size
    turns = averaged(turns, LIFT_SECONDS * motion.rate) * ~footing.planted[:, ::2]
    return turns[..., None] * unit(np.cross(up, along))


def _turned(motion: Motion, soles: Soles, turns: Array) -> Motion:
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


def _flat_turns(motion: Motion, footing: Footing, surfaces: Surfaces, firmness: Firmness) -> Array:
    """(frames, 2, 3): what lays each foot flat and keeps it so, while heel and toe are down."""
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
            on_tiptoe = np.percentile(ankles[span] - balls[span].clip(0), 25) > TIPTOE * size
            on_tiptoe &= np.percentile(ankles[span], 25) > TIPTOE * size * (1 + bool(soles.skins))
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
            laid = rotations.from_rotvec(firmness.soles * rotations.to_rotvec(laid))
            held = rotations.multiply(rotations.about(normal, firmness.hold * twists), laid)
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


def _unstubbing_turns(motion: Motion, footing: Footing, surfaces: Surfaces) -> Array:
    """(frames, 2, 3): a foot whose ball is in the floor is pitched up, as its ankle is surer."""
    soles, joints = footing.soles, footing.soles.joints(forward(motion))
    along = joints[:, :, 1] - joints[:, :, 0]
    ankles = np.maximum(surfaces.clearances(joints[:, :, 0]), soles.heights[:, 0])
    room = (ankles - soles.heights[:, 1] + soles.tolerance) / np.maximum(length(along), 1e-30)
    pitches = -np.arcsin(np.clip(dot(unit(along), surfaces.normals), -1, 1))
    turns = np.maximum(pitches - np.arcsin(np.clip(room, -1, 1)), 0)
    turns *= (length(along) > STUB * footing.anatomy.size) & footing.supports.stood_on
    turns = np.stack([_covering(turn, motion.rate) for turn in turns.T], axis=1)
    return turns[..., None] * unit(np.cross(along, surfaces.normals))


def _held(steps: Array, planted: Array, say: Array, anatomy: Anatomy, rate: float) -> Array:
    """The level shifts (frames, 3) that undo one foot's `steps` while it is `planted`."""
    steps = steps - (steps @ anatomy.up)[:, None] * anatomy.up
    slip = np.concatenate([np.zeros((1, 3)), np.cumsum(steps, axis=0)])
    stance, shifts = planted[:, 0] | planted[:, 1], np.zeros_like(slip)
    for first, stop in runs(stance):
        way = slip[first:stop]
        back = np.average(way, axis=0, weights=say[first:stop]) - way
        shifts[first:stop] = back * ease(3 - 2 * length(back).max() / (GLIDE * anatomy.size))
    return released(shifts, stance, RELEASE * rate)


def _rises(motion: Motion, footing: Footing, surfaces: Surfaces, shifts: Array) -> Array:
    """(frames, 2): onto the surface while planted, and out of it at all times."""
    soles, up, rate, poses = footing.soles, footing.anatomy.up, motion.rate, forward(motion)
    stance, leeway = footing.supports.standing, soles.tolerance
    rises = np.zeros(stance.shape)
    for side, outline in enumerate(soles.outlines(poses, up)):
        clear = surfaces.clearances(outline + shifts[:, side, None], side).min(axis=1)
        straightness, keeping = _keeping_span(soles.legs[side].points(poses), shifts[:, side], up)
        wanted, usual = clear.copy(), np.zeros(len(clear))
        for first, stop in runs(stance[:, side]):
            span = slice(first, stop)
            say = np.where(footing.supports.upright[span], STRAIGHT_LEG, 1.0)
            height = np.average(clear[span], weights=say)
            if not soles.skins and straightness[span].max() > 0.5:
                usual[span] = _hanging(footing, side, span, height)
            wanted[span] = usual[span] + np.clip(
                height - usual[span], -soles.tolerance / 3, soles.tolerance
            )
        free = usual + leeway * _saturated((clear + keeping - usual) / leeway)
        wanted += straightness * (free - wanted)
        rise, known = wanted - clear, stance[:, side].copy()
        for first, stop in runs(footing.supports.stance[:, side]):
            # A foot that stays planted while its knee goes down keeps its correction.
            if len(stood := first + np.flatnonzero(known[first:stop])):
                rise[first:stop] = np.interp(np.arange(first, stop), stood, rise[stood])
                known[first:stop] = True
        if soles.skins:
            near = ease(2 - np.abs(clear + rise) / (TIPTOE * footing.anatomy.size))
            rise -= (clear + rise) * near * ~stance[:, side]
        rise = released(rise[:, None], known, RISE_RELEASE * rate)[:, 0]
        sunk = np.maximum(-leeway - clear - rise, 0) * ~stance[:, side]
        rises[:, side] = rise + _covering(sunk, rate) * ~stance[:, side]
    return rises


def _hanging(footing: Footing, side: int, span: slice, height: float) -> float:
    """How high a bare foot is left that stands beside a lower one, and cannot reach any further.

    Lowering the whole body for it would bend the other knee, which was captured right.
    """
    supports = footing.supports
    both = supports.stance[span].all(axis=1)
    if both.mean() < BESIDE:
        return 0.0
    heights = supports.points[span][both] @ supports.up * footing.anatomy.size
    over = np.median(heights[:, side] - heights[:, 1 - side]) - footing.soles.tolerance
    return float(np.clip(over, 0, max(height, 0)))


def _keeping_span(joints: Array, shifts: Array, up: Array) -> tuple[Array, Array]:
    """How straight a leg is, from 0 to 1, and the rise with which its shifted ankle keeps that.

    Near straight, a millimetre of reach moves the knee by a centimetre, so the height gives way.
    """
    thigh, shin = unit(np.diff(joints[:, :3], axis=1)).swapaxes(0, 1)
    bend = np.arccos(np.clip(dot(thigh, shin), -1, 1))
    leg = joints[:, 2] - joints[:, 0]
    drop, level = -leg @ up, leg + shifts - (leg @ up)[:, None] * up
    rise = drop - np.sqrt(np.maximum(dot(leg, leg) - dot(level, level), 0))
    return ease(2 - bend / NEARLY_STRAIGHT) * (drop > length(level)), rise


def _saturated(values: Array) -> Array:
    """Hardly changed up to 0.7, and never beyond 1."""
    return values / (1 + values**6) ** (1 / 6)


def _covering(values: Array, rate: float) -> Array:
    """A smooth curve that is about as high as `values` where they are, and zero elsewhere."""
    deviation = LIFT_SECONDS * rate
    return np.maximum(
        blur(running(values, round(deviation)).max(axis=-1), deviation, "held"), values
    )


def _with_bent_toes(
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
            bend = _covering(
                np.clip(bend, 0, TOE_BEND) * footing.supports.stood_on[:, side], motion.rate
            )
            turns[:, side] = share * bend[:, None] * unit(np.cross(toes, normals))
    return _with_turns(motion, [leg.toe for leg in soles.legs], turns)
