"""Keeping arms out of the trunk and thighs, and legs out of each other.

The least smooth turn of a pair of limbs is sought over the whole take at once, by Gauss-Newton
steps on an augmented Lagrangian. So a limb starts to give way before it would touch.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.cycles import closed, is_loop, unrolled
from ..body.ground_plane import travellers
from ..body.limbs import Limb
from ..feet.soles import Skin, rest_pose
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.resampling import interpolate, sample
from ..numerics.arrays import Array, dot, ease, length, unit
from ..numerics.banded import difference_band, solve_banded
from ..numerics.filters import averaged, blur, running
from ..numerics.progress import Progress, silent, stage
from .volumes import Flesh, Volume, guessed_skin, limb_bones

RATE = 30.0  # poses a second that are solved for
# The weights were fitted on 16_15 and 13_17 of CMU, on a stubby and on a broad character.
ROUNDS = 16
SLACK = 0.003  # sizes by which flesh may sink in, as it gives
ARMPIT = np.sin(np.radians(35))  # the least angle at which a limb is taken to leave the body
SHOWS = 0.02  # sizes from which what remains is reported
SMOOTHING = 0.2  # seconds over which a limb gives way
EASING = 0.035  # seconds of blur on the turns, for a limb that is squeezed from two sides
FIRMNESS = 12.0  # radians of turn that a size of depth is worth, for each probe
DAMPING = 1.0
LONGEST_STEP = 0.25  # radians in a round
MOST_PRESSURE = 0.04  # sizes; a probe that cannot get out pushes no harder
COSTS = np.array([1, 1, 1, 1, 4, 4, 4.0])  # of turning the upper bone, the hinge and the end
TOUCHING = 0.08  # sizes between the middles of hands that touch, unless they are larger
PARTING = 0.04  # sizes further, at which they are free
HELD = 60.0  # as FIRMNESS, for a place that is kept
UNTURNED = 2.0  # the same for an orientation, in radians for a radian
RIGID = 1e8  # the cost of turning a planted leg


@dataclass(frozen=True, eq=False)
class Cleared:
    motion: Motion
    before: Array  # (frames,): how deep any limb was in the volumes
    after: Array

    def stuck(self, anatomy: Anatomy) -> int | None:
        """The sample at which a limb is deepest, if that shows."""
        return int(self.after.argmax()) if self.after.max() > SHOWS * anatomy.size else None


@dataclass(frozen=True, eq=False)
class _Mover:
    limb: Limb
    probes: Skin
    parts: Array  # (probes,): 0 on the upper bone, 1 on the lower, 2 on the end
    obstacles: list[Volume]
    allowed: Array  # (probes,): depths
    hinge: Array  # in the lower bone's rest frame

    @classmethod
    def of(cls, limb: Limb, flesh: Flesh, obstacles: list[Volume], motion: Motion) -> _Mover:
        """A limb that starts inside the body needs some of its length to get out."""
        probes, parts = flesh.probes(limb)
        points, poses = probes.points(flesh.pose), forward(motion)
        joints = limb.points(flesh.pose)
        sunk = max(0, *(each.depths(joints, flesh.pose)[0][0, 0] for each in obstacles))
        starts, spans = joints[0, parts], np.diff(joints[0], axis=0)
        along = dot(points[0] - starts, unit(spans)[parts])
        girth = length(points[0] - starts - along[:, None] * unit(spans)[parts])
        along += np.r_[0, np.cumsum(length(spans))][parts]
        allowed = (sunk + girth - ARMPIT * along).clip(0) * (parts < 2)
        allowed += SLACK * flesh.anatomy.size
        first, second = unit(np.diff(limb.points(poses)[:, :3], axis=1)).swapaxes(0, 1)
        bends = np.einsum("fi,fij->j", np.cross(first, second), _axes(motion, poses, limb.lower))
        return cls(limb, probes, parts, obstacles, allowed, bends / (length(bends) + 1e-3))

    def depths(self, poses: Poses) -> tuple[Array, Array, Array]:
        """The probes (frames, count, 3), how much too deep they are, and their ways out."""
        points = self.probes.points(poses)
        depths, ways = np.full(points.shape[:2], -np.inf), np.zeros_like(points)
        for volume in self.obstacles:
            own, out = volume.depths(points, poses)
            deeper = own > depths
            depths[deeper], ways[deeper] = own[deeper], out[deeper]
        return points, depths - self.allowed, ways

    def turned(self, motion: Motion, turns: Array) -> Motion:
        quats, own = (
            motion.rotations.copy(),
            (turns[:, :3], turns[:, 3:4] * self.hinge, turns[:, 4:]),
        )
        for bone, turn in zip(limb_bones(self.limb), own, strict=False):
            quats[:, bone] = rotations.multiply(rotations.from_rotvec(turn), quats[:, bone])
        return replace(motion, rotations=quats)

    def joints(self, motion: Motion, poses: Poses) -> tuple[Array, Array]:
        """The axis and the pivot (frames, 7, 3) of each of its turns, in the world."""
        limb = self.limb
        upper, lower = (_axes(motion, poses, bone) for bone in (limb.upper, limb.lower))
        end = _axes(motion, poses, limb.end) if limb.end else 0 * upper
        axes = np.concatenate([upper, lower @ self.hinge[:, None], end], axis=2).swapaxes(1, 2)
        return axes, limb.points(poses)[:, [0, 0, 0, 1, 2, 2, 2]]

    def tip(self, points: Array) -> Array:
        """The probes of its hand or foot."""
        return points[:, self.parts == self.parts.max()]


def _axes(motion: Motion, poses: Poses, bone: int) -> Array:
    """(frames, 3, 3): the bone's rest frame in the world, as columns to turn about."""
    axes = poses.axes[:, bone] @ rotations.to_matrix(motion.rotations[:, bone]).swapaxes(1, 2)
    return unit(axes.swapaxes(1, 2)).swapaxes(1, 2) * np.sign(np.linalg.det(axes))[:, None, None]


def keep_clear(
    motion: Motion,
    anatomy: Anatomy,
    skin: Skin | None,
    planted: Array,
    holding: Array | None = None,
    progress: Progress = silent,
) -> Cleared:
    """Feet that are `planted` (frames, 2) stay, as do hands by their `holding` (frames, 2).

    The body needs arms and legs. `skin` is its whole mesh, if it has one.
    """
    flesh = skin and Flesh.of(anatomy, skin, rest_pose(motion))
    if not flesh or not flesh.trunk():
        pose = forward(motion.cut(len(motion) // 2, len(motion) // 2 + 1))
        flesh = Flesh.of(anatomy, guessed_skin(anatomy, pose), pose)
    is_cycle = is_loop(motion, anatomy)
    whole, samples = unrolled(motion) if is_cycle else (motion, np.arange(len(motion)))
    count = min(round(whole.duration * RATE) + 1, len(whole))
    knots = np.linspace(0, len(whole) - 1, max(count, min(len(whole), 3)))
    step = (len(whole) - 1) / max(len(knots) - 1, 1) or 1.0
    coarse = replace(sample(whole, knots), rate=motion.rate / step)
    period = max(len(motion) - 1, 1)
    places = (np.arange(len(motion)) + len(whole) // period // 2 * period * is_cycle) / step
    nearest = np.round(knots).astype(int)
    still = np.asarray(running(planted[samples], int(step)).any(axis=-1))[nearest]
    held = np.zeros((len(knots), 2)) if holding is None else holding[samples][nearest]

    around_arms = flesh.trunk() + flesh.volumes([leg.upper for leg in anatomy.legs])
    around_legs = [flesh.volumes(limb_bones(leg)) for leg in reversed(anatomy.legs)]
    result, depths = motion, np.zeros((2, len(knots)))
    pairs = ((anatomy.legs, around_legs), (anatomy.arms, [around_arms] * 2))
    for are_arms, (limbs, around) in enumerate(pairs):
        movers = [_Mover.of(*each, coarse) for each in zip(limbs, [flesh] * 2, around, strict=True)]
        if not all(len(mover.parts) and mover.obstacles for mover in movers):
            continue
        if (before := _deepest(movers, coarse)).any():
            told = stage(progress, are_arms / 2, (are_arms + 1) / 2)
            turns = _solved(coarse, anatomy, movers, held if are_arms else None, still, told)
            for side, mover in enumerate(movers):
                own = interpolate(turns[:, side], places)
                result = mover.turned(result, own if are_arms else own * ~planted[:, side, None])
                coarse = mover.turned(coarse, turns[:, side])
            depths = np.maximum(depths, [before, _deepest(movers, coarse)])
    if is_cycle and result is not motion:
        result = closed(result, travellers(result, anatomy))
    before, after = (np.interp(places, np.arange(len(knots)), each) for each in depths)
    return Cleared(result, before, after)


def _deepest(movers: list[_Mover], motion: Motion) -> Array:
    poses = forward(motion)
    return np.max([mover.depths(poses)[1].max(axis=1) for mover in movers], axis=0).clip(0)


def _kept(
    movers: list[_Mover], poses: Poses, anatomy: Anatomy, holding: Array | None, rate: float
) -> tuple[Array, Array]:
    """What is kept of the two tips' places, as weighted rows (frames, rows, 6).

    Also the weights (frames, 2) of their orientations. Feet keep their heights and angles.
    """
    count = len(poses.heads)
    if holding is None:
        return np.tile(np.kron(np.eye(2), anatomy.up), (count, 1, 1)), np.ones((count, 2))
    left, right = (mover.tip(mover.probes.points(poses)) for mover in movers)
    girth = length(left[0] - left[0].mean(axis=0)).mean()
    gaps = length(left.mean(axis=1) - right.mean(axis=1)) - max(
        TOUCHING * anatomy.size, 1.5 * girth
    )
    together = ease(1 - gaps / (PARTING * anatomy.size))
    together = averaged(running(together, 1).max(axis=-1), EASING * rate)
    weights = np.repeat(np.c_[holding, together], 3, axis=1)[..., None] ** 2
    rows = np.kron([[1, 0], [0, 1], [1, -1]], np.eye(3))
    return weights * rows, np.maximum(holding, together[:, None]) ** 2


def _solved(
    motion: Motion,
    anatomy: Anatomy,
    movers: list[_Mover],
    holding: Array | None,
    planted: Array,
    progress: Progress,
) -> Array:
    """The turns (frames, 2, 7) of the arms or, without `holding`, of the legs."""
    count, size, start = len(motion), anatomy.size, forward(motion)
    rows, unturned = _kept(movers, start, anatomy, holding, motion.rate)
    homes = np.hstack([mover.tip(mover.probes.points(start)).mean(axis=1) for mover in movers])
    spans = [unit(np.diff(mover.limb.points(start)[:, :3], axis=1)) for mover in movers]
    bends = np.transpose([np.arccos(dot(s[:, 0], s[:, 1]).clip(-1, 1)) for s in spans])
    costs = COSTS + RIGID * planted[..., None] * (holding is None)
    smooth = np.zeros((3, count, 14, 14))
    if count > 2:
        band = difference_band(np.full(count - 2, (SMOOTHING * motion.rate) ** 4), 2)
        band[:2] += difference_band(np.full(count - 1, (SMOOTHING * motion.rate) ** 2), 1)
        smooth += band[..., None, None] * np.diag(np.tile(COSTS, 2))
    smooth[0] += costs.reshape(count, 14, 1) * np.eye(14)

    turns = np.zeros((count, 2, 7))
    pressures = [np.zeros((count, len(mover.parts))) for mover in movers]
    for done in range(ROUNDS):
        progress(done / ROUNDS)
        posed = movers[1].turned(movers[0].turned(motion, turns[:, 0]), turns[:, 1])
        poses = forward(posed)
        normal, pull = np.zeros((count, 14, 14)), np.zeros((count, 14))
        tips, levers = np.zeros((count, 6)), np.zeros((count, 6, 14))
        for side, mover in enumerate(movers):
            own, place = slice(7 * side, 7 * side + 7), slice(3 * side, 3 * side + 3)
            axes, pivots = mover.joints(posed, poses)
            points, depths, ways = mover.depths(poses)
            pressures[side] = (pressures[side] + depths / size / 2).clip(0, MOST_PRESSURE)
            pushes = (pressures[side] + depths / size).clip(0)
            slopes = np.cross(points, ways) @ axes.swapaxes(1, 2)
            slopes -= ways @ np.cross(axes, pivots).swapaxes(1, 2)
            moves = mover.parts[:, None] >= (0, 0, 0, 1, 2, 2, 2)
            slopes *= FIRMNESS / size * moves * (pushes > 0)[..., None]
            bone = limb_bones(mover.limb)[-1]
            back = start.axes[:, bone] @ np.linalg.inv(poses.axes[:, bone])
            back = rotations.to_rotvec(rotations.from_matrix(back))
            weights = UNTURNED * unturned[:, side, None]
            slopes = np.concatenate([slopes, weights[..., None] * axes.swapaxes(1, 2)], axis=1)
            wanted = np.c_[FIRMNESS * pushes, weights * back]
            normal[:, own, own] = slopes.swapaxes(1, 2) @ slopes
            pull[:, own] = np.einsum("fni,fn->fi", slopes, wanted)
            tips[:, place] = mover.tip(points).mean(axis=1)
            levers[:, place, own] = np.cross(axes, tips[:, None, place] - pivots).swapaxes(1, 2)
        slopes = HELD / size * rows @ levers
        normal += slopes.swapaxes(1, 2) @ slopes
        pull += np.einsum("fni,fnj,fj->fi", slopes, HELD / size * rows, homes - tips)
        normal += DAMPING * (1 + done) * np.eye(14)
        band = smooth.copy()
        band[0] += normal
        now = turns.reshape(count, 14)
        change = solve_banded(band, pull + np.einsum("fij,fj->fi", normal, now)) - now
        excess = np.maximum(np.abs(change).max(axis=1) / LONGEST_STEP, 1)
        excess = averaged(running(excess, 3).max(axis=-1), 1.0)
        turns = (now + change / excess[:, None]).reshape(count, 2, 7)
        turns[..., 3] = np.maximum(turns[..., 3], -bends)  # no hinge opens beyond straight
    return _eased(turns, motion, movers)


def _eased(turns: Array, motion: Motion, movers: list[_Mover]) -> Array:
    """Blurred in the world, or a limb that is held out would magnify every jolt of the trunk."""
    poses, deviation = forward(motion), EASING * motion.rate
    eased = averaged(turns, deviation)
    for side, mover in enumerate(movers):
        axes = _axes(motion, poses, mover.limb.upper)
        world = blur(np.einsum("fij,fj->fi", axes, turns[:, side, :3]), deviation)
        eased[:, side, :3] = np.einsum("fij,fi->fj", axes, world)
    return eased
