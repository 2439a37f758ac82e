"""Where a body's soles are, which no bone shows: from its mesh, or else from how it stands."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import Limb, tail
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, length, unit
from .floor import Floor

RAISED = 0.1  # sizes above the other ankle, from which a foot may be held in the air
STUB = 0.05  # sizes; a foot that is shorter does not show which way it points
UPRIGHT = np.cos(np.radians(20))  # legs that rest this near an axis of the object stand along it
FLAT_PITCH = np.radians((8, 45))  # of the way from the ankle to the ball, on a flat human foot
PITCHED = np.radians(20)  # off the rest pose; the skeletons of optical captures are up to 17 off
SHOWN = 0.5  # seconds on a flat foot, from which a take shows how it stands
FLATTEST = 35  # the percentile of the pitch that is taken for flat, as heels rise but do not sink
BARE_TOLERANCE = 0.012  # sizes by which the steps of a clean optical capture differ in height
USUAL_BALL = np.array([0.15, -0.07])  # legs ahead of the ankle, and above it
SAMPLES = 1000  # poses that are looked at, spread over the take
TOLERANCE = 0.003  # the same with a mesh, or where the feet stand just as they rest
AS_AT_REST = np.radians(2)
ON_ITS_SIDE = 0.4  # of its usual height, at which the ankle of a lying foot is
LYING_SHIN = np.sin(np.radians(30))  # a foot under a flatter shin is not stood on
INFLUENCES = 4  # bones that are kept for each vertex, as in game engines
DIRECTIONS = 96  # in which a foot's outermost vertices are kept


@dataclass(frozen=True, eq=False)
class Skin:
    """Vertices under linear blend skinning."""

    bones: Array  # (vertices, influences)
    weights: Array  # (vertices, influences); each row sums to 1
    offsets: Array  # (vertices, influences, 3), in each bone's own space

    @classmethod
    def bound(cls, rest: Poses, vertices: Array, weights: Array) -> Skin:
        """From `vertices` (count, 3) in the pose `rest`, and their `weights` (count, bones)."""
        bones = np.argsort(-weights, axis=1)[:, :INFLUENCES]
        shares = np.take_along_axis(weights, bones, axis=1)
        away = vertices[:, None] - rest.heads[0, bones]
        offsets = np.einsum("vkij,vkj->vki", np.linalg.pinv(rest.axes[0])[bones], away)
        return cls(bones, shares / shares.sum(axis=1, keepdims=True), offsets)

    def only(self, vertices: Array) -> Skin:
        return Skin(self.bones[vertices], self.weights[vertices], self.offsets[vertices])

    def share_of(self, bones: list[int]) -> Array:
        """(vertices,): how much of each follows these bones."""
        return (self.weights * np.isin(self.bones, bones)).sum(axis=1)

    def points(self, poses: Poses) -> Array:
        """(frames, vertices, 3)."""
        points = np.zeros((len(poses.heads), len(self.bones), 3))
        for bone in np.unique(self.bones[self.weights > 0]):
            weights = self.weights * (self.bones == bone)
            offsets = np.einsum("vk,vki->vi", weights, self.offsets)
            points += offsets @ poses.axes[:, bone].swapaxes(1, 2)
            points += weights.sum(axis=1)[:, None] * poses.heads[:, bone, None]
        return points


@dataclass(frozen=True, eq=False)
class Soles:
    """The left foot's and the right's. Lengths are the world's."""

    legs: tuple[Limb, ...]
    normals: Array  # (2, 3): what points up on a flat foot, in the foot bone's own space
    usual: Array  # (2, 3): what does while this take stands; differs if its feet are pitched
    heights: Array  # (2, 3): of the ankle, the ball and the toes' tip above a flat sole
    tolerance: float  # within which the height of a sole is not known
    skins: tuple[Skin, ...] = ()  # each foot's outermost vertices, if there is a mesh
    balls: Array | None = None  # (2, 3), in the foot bone's own space, where no bone shows them

    @classmethod
    def resting(cls, rest: Poses, anatomy: Anatomy, up: Array, skin: Skin | None = None) -> Soles:
        """Of a body that stands flat in the pose `rest`: on its mesh, or its lowest joint."""
        legs, bones = anatomy.legs, foot_bones(anatomy.legs)
        skins = () if skin is None else _feet_of(skin, rest, legs, up)
        normals, tolerance = unit(up @ rest.axes[0, bones]), TOLERANCE * anatomy.size
        soles = cls(legs, normals, normals, np.zeros((2, 3)), tolerance, skins)
        soles = replace(soles, balls=_guessed_balls(rest, legs, up))
        heights = soles.joints(rest)[0] @ up
        lowest = soles.levels(rest, up)[0] if skins else heights[:, :2].min(axis=1)
        return replace(soles, heights=heights - lowest[:, None])

    @property
    def bones(self) -> list[int]:
        return foot_bones(self.legs)

    @property
    def moved_by(self) -> list[int]:
        """The last bones of the legs, and all that the skins follow."""
        skinned = {int(bone) for skin in self.skins for bone in skin.bones[skin.weights > 0]}
        return [*(leg.tip for leg in self.legs), *skinned]

    @property
    def is_pitched(self) -> bool:
        return bool(length(self.normals - self.usual).max() > AS_AT_REST)

    def joints(self, poses: Poses) -> Array:
        """As `foot_joints`."""
        joints = foot_joints(poses, self.legs)
        if self.balls is not None:
            carried = np.einsum("fsij,sj->fsi", poses.axes[:, self.bones], self.balls)
            joints[:, :, 1:] = (poses.heads[:, self.bones] + carried)[:, :, None]
        return joints

    def ups(self, poses: Poses) -> Array:
        """(frames, 2, 3): the normals in the world."""
        return unit(np.einsum("fsij,sj->fsi", poses.axes[:, self.bones], self.normals))

    def outlines(self, poses: Poses, up: Array) -> list[Array]:
        """For each foot, the points (frames, count, 3) that may touch the floor."""
        if self.skins:
            return [skin.points(poses) for skin in self.skins]
        heights = np.tile(self.heights[:, :2], (len(poses.heads), 1, 1))
        heights[..., 0] *= np.maximum(self.ups(poses) @ up, ON_ITS_SIDE)
        under = self.joints(poses)[:, :, :2] - heights[..., None] * up
        return list(under.swapaxes(0, 1))

    def among(self, bones: list[int]) -> Soles:
        """For a skeleton of these bones alone, which include the legs and the skins' bones."""
        index: dict[int | None, int] = {bone: number for number, bone in enumerate(bones)}
        legs = tuple(
            Limb(index[leg.upper], index[leg.lower], index.get(leg.end), index.get(leg.toe))
            for leg in self.legs
        )
        skins = tuple(
            replace(skin, bones=np.searchsorted(bones, skin.bones * (skin.weights > 0)))
            for skin in self.skins
        )
        return replace(self, legs=legs, skins=skins)

    def unpitched(self, motion: Motion, share: float = 1.0) -> Motion:
        """Feet that are pitched whenever they stand are so in the air too."""
        turns = share * rotations.to_rotvec(rotations.between(self.normals, self.usual))
        quats = motion.rotations.copy()
        for leg, turn in zip(self.legs, rotations.from_rotvec(turns), strict=True):
            if leg.end is not None:
                quats[:, leg.end] = rotations.multiply(quats[:, leg.end], turn)
        return replace(motion, rotations=quats)

    def levels(self, poses: Poses, up: Array) -> Array:
        """(frames, 2): the height of each sole's lowest part."""
        return np.stack([(points @ up).min(axis=1) for points in self.outlines(poses, up)], axis=1)


def foot_bones(legs: tuple[Limb, ...]) -> list[int]:
    return [leg.lower if leg.end is None else leg.end for leg in legs]


def foot_joints(poses: Poses, legs: tuple[Limb, ...]) -> Array:
    """(frames, feet, 3, 3): the ankle, the ball and the toes' tip. Without toes, the ball twice."""
    feet = []
    for leg in legs:
        _, _, ankle, ball = leg.points(poses).swapaxes(0, 1)
        feet.append([ankle, ball, ball if leg.toe is None else tail(poses, leg.toe)])
    return np.moveaxis(np.array(feet), 2, 0)


def stood_on(poses: Poses, legs: tuple[Limb, ...], up: Array) -> Array:
    """(frames, feet): false for the feet of a body that kneels, lies or sits on the floor."""
    shins = np.stack([-np.diff(leg.points(poses)[:, 1:3], axis=1)[:, 0] for leg in legs], axis=1)
    return unit(shins) @ up > LYING_SHIN


def rest_pose(motion: Motion) -> Poses:
    """With the object where it is on the first frame."""
    rest = Motion.at_rest(motion.skeleton).map(np.array)
    for values, placed in zip(rest.arrays(), motion.arrays(), strict=True):
        values[:, OBJECT] = placed[0, OBJECT]
    return forward(rest)


def find_soles(
    motion: Motion,
    anatomy: Anatomy,
    planted: Array,
    skin: Skin | None = None,
    slope: Array | float = 0.0,
) -> Soles:
    """`planted` (frames, 4) are the contacts, and `skin` is the mesh, or any part with the feet.

    A mesh stands flat in its rest pose. A bare foot is flat as it mostly stands in the take, unless
    that is far from the rest pose or from the other foot; its sole is at its lowest joint.
    `slope` (3,) is the floor's.
    """
    legs, bones, up = anatomy.legs, foot_bones(anatomy.legs), unit(anatomy.up - slope)
    step = -(-len(motion) // SAMPLES)
    poses, rest, planted = forward(motion.cut(0, None, step)), rest_pose(motion), planted[::step]
    joints, at_rest = foot_joints(poses, legs), foot_joints(rest, legs)[0]
    ankles = joints[:, :, 0] @ up
    flat = planted[:, ::2] & planted[:, 1::2] & stood_on(poses, legs, up)
    flat &= ankles < ankles.min(axis=1, keepdims=True) + RAISED * anatomy.size
    is_shown = flat.sum(axis=0) * step >= SHOWN * motion.rate
    usual, shapes, spreads = np.zeros((2, 3)), np.zeros((2, 3, 3)), np.zeros(2)
    for side, bone in enumerate(bones):
        frames = _flattest(joints[:, side], flat[:, side], up)
        spreads[side] = np.ptp(np.percentile(_pitches(joints[frames, side], up), (25, 100)))
        axes = unit(poses.axes[frames, bone].swapaxes(1, 2)).swapaxes(1, 2)
        usual[side] = unit(np.median(up @ axes, axis=0))
        shapes[side] = np.median((joints[frames, side] - joints[frames, side, :1]) @ axes, axis=0)

    rest_up = _rest_up(rest, legs)
    if skin is not None and rest_up is not None:
        soles = Soles.resting(rest, anatomy, rest_up, skin)
        if soles.skins:
            return replace(soles, usual=np.where(is_shown[:, None], usual, soles.normals))

    pitches = np.array(
        [_pitches(shape, normal) for shape, normal in zip(shapes, usual, strict=True)]
    )
    resting = np.zeros(2) if rest_up is None else _pitches(at_rest, rest_up)
    wanted = pitches.copy()
    if FLAT_PITCH[0] < resting.mean() < FLAT_PITCH[1]:
        wanted = np.where(is_shown & (np.abs(pitches - resting) < PITCHED), pitches, resting)
    elif np.ptp(pitches) > PITCHED:
        wanted[:] = pitches.mean()
    # Only the pitch is taken from the rest pose, as legs that rest apart roll their feet.
    turns = (pitches - wanted) * (length(shapes[:, 1]) > STUB * anatomy.size)
    turns = rotations.about(unit(np.cross(usual, shapes[:, 1])), turns)
    normals = rotations.rotate(turns, usual)
    heights = np.einsum("sji,si->sj", shapes, normals)
    heights -= heights.min()
    if (down := flat.any(axis=1) & (turns[:, 0] == 1).all()).any():
        levels = (joints[down, :, :2] @ up - heights[:, :2]).min(axis=(1, 2))
        heights -= np.median((joints[down] @ up).min(axis=(1, 2)) - levels)
    usual = np.where(is_shown[:, None], usual, normals)
    is_exact = is_shown.all() and (np.abs(pitches - resting) + spreads).max() < AS_AT_REST
    tolerance = (TOLERANCE if is_exact else BARE_TOLERANCE) * anatomy.size
    return Soles(legs, normals, usual, heights, tolerance)


def _guessed_balls(rest: Poses, legs: tuple[Limb, ...], up: Array) -> Array | None:
    """For feet without toes whose bones do not point ahead, as when a file stores no tails."""
    points = np.array([leg.points(rest)[0] for leg in legs])
    ahead = unit(np.cross((points[0, :2] - points[1, :2]).sum(axis=0), up))
    shown = unit(points[:, 3] - points[:, 2]) @ ahead > 0.5
    if shown.all() or any(leg.toe is not None or leg.end is None for leg in legs):
        return None
    leg_length = length(np.diff(points[:, :3], axis=1)).sum(axis=1).mean()
    way = leg_length * (USUAL_BALL @ np.array([ahead, up]))
    return np.linalg.pinv(rest.axes[0, foot_bones(legs)]) @ way


def _rest_up(rest: Poses, legs: tuple[Limb, ...]) -> Array | None:
    """The axis of the object along which the rest pose stands, if it does."""
    way = unit(np.sum([leg.points(rest)[0, 0] - leg.points(rest)[0, 2] for leg in legs], axis=0))
    axes = unit(rest.axes[0, OBJECT].T)
    best = axes[np.abs(axes @ way).argmax()]
    return best * np.sign(best @ way) if abs(best @ way) > UPRIGHT else None


def _pitches(joints: Array, up: Array) -> Array:
    return np.arcsin(np.clip(unit(joints[..., 0, :] - joints[..., 1, :]) @ up, -1, 1))


def _flattest(joints: Array, flat: Array, up: Array) -> Array:
    """The frames in which a foot stands as it does when its heel is down."""
    frames = np.flatnonzero(flat) if flat.any() else np.arange(len(flat))
    order = frames[np.argsort(_pitches(joints[frames], up), kind="stable")]
    return order[: int(np.ceil(2 * FLATTEST / 100 * len(order)))]


def _feet_of(skin: Skin, rest: Poses, legs: tuple[Limb, ...], up: Array) -> tuple[Skin, ...]:
    """The corners of the convex hulls of each foot and its toes. None unless both have vertices."""
    # A Fibonacci lattice, and straight down, so that the lowest vertex is among them.
    turns, rises = np.pi * (3 - np.sqrt(5)) * np.arange(DIRECTIONS), np.linspace(-1, 1, DIRECTIONS)
    ring = np.sqrt(1 - rises**2)
    directions = np.vstack([np.c_[ring * np.cos(turns), ring * np.sin(turns), rises], -up])
    feet = []
    for leg, bone in zip(legs, foot_bones(legs), strict=True):
        foot = skin.only(skin.share_of(rest.skeleton.subtree(bone)) >= 0.5)
        if not len(foot.bones):
            return ()
        reach = foot.points(rest)[0] @ directions.T
        on_toes = foot.share_of([] if leg.toe is None else rest.skeleton.subtree(leg.toe)) >= 0.5
        parts = [np.flatnonzero(part) for part in (on_toes, ~on_toes) if part.any()]
        feet.append(foot.only(np.unique([part[reach[part].argmax(axis=0)] for part in parts])))
    return tuple(feet)


Underfoot = tuple[Floor, Skin | None]
