"""A performer as a file holds one, and the same in the axes and units of a game engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..body import ik_bones, rooting
from ..body.anatomy import Z_UP, Anatomy
from ..motion import decomposing, rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, length, unit
from .engines import Space

ROOT_NAMES = ("root", "root_motion", "root_of_all")
TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
SUNKEN = 0.5  # of the hips' height over the feet: lower feet are those of a capture


@dataclass(frozen=True, eq=False)
class Clip:
    motion: Motion  # without a placement
    props: tuple[Array, ...] = ()  # each (frames, 4, 4), in the space of its holder
    shapes: tuple[Array, ...] = ()  # each (frames, keys), for the skins and then the props
    lost: float = 0.0  # with the shear; see `decomposing.lost`


@dataclass(frozen=True, eq=False)
class Figure:
    """Its clips have one skeleton and one rate."""

    clips: Mapping[str, Clip]
    holders: tuple[int, ...] = ()  # the bone of each prop
    # From the armature's space to that of the rest pose. With it, skins keep no transform.
    bind: Array | None = None
    prop_scales: tuple[Array, ...] = ()  # each (3,), to apply to its mesh

    @property
    def skeleton(self) -> Skeleton:
        return next(iter(self.clips.values())).motion.skeleton


def scaled(figure: Figure, factor: float) -> Figure:
    """About the world's origin, by the object's own transform."""
    factors = np.where(np.arange(len(figure.skeleton)) == OBJECT, factor, 1)[:, None]
    clips = {
        name: replace(
            clip,
            motion=replace(m, translations=m.translations * factors, scales=m.scales * factors),
        )
        for name, clip in figure.clips.items()
        for m in [clip.motion]
    }
    return replace(figure, clips=clips)


def in_space(
    figure: Figure, anatomy: Anatomy, space: Space, metres: float, skinned: Collection[str]
) -> Figure:
    """The same poses, under one root bone and an object that neither moves, turns nor scales.

    The rest pose stands at the origin and faces the front. `metres` are in a unit of the figure.
    """
    old, first = figure.skeleton, forward(next(iter(figure.clips.values())).motion.cut(0, 1))
    to_file = TO_Y_UP if space.is_y_up else np.eye(3)
    units, stance = metres / space.unit, first.axes[0, OBJECT]
    scale = units * (np.cbrt(abs(np.linalg.det(stance))) or 1.0)
    rest, lift = _stood_up(old, anatomy, stance)
    bind = np.eye(4)
    bind[:3, :3], bind[:3, 3] = scale * to_file @ rest, scale * lift * to_file @ Z_UP
    skeleton, sources, root_turn = _rooted(old, anatomy, bind, skinned)
    if sources[rooting.ROOT] == OBJECT:  # it starts with the file's axes
        root_turn = np.linalg.pinv(units / scale * to_file @ stance)
    ends = ik_bones.markers(anatomy, but=skinned)

    clips = {}
    for name, clip in figure.clips.items():
        poses = forward(ik_bones.following(clip.motion, ends))
        heads, axes = units * poses.heads @ to_file.T, units / scale * to_file @ poses.axes
        new = Poses(skeleton, heads[:, sources], axes[:, sources])
        new.axes[:, rooting.ROOT] = new.axes[:, rooting.ROOT] @ root_turn
        new.heads[:, OBJECT], new.axes[:, OBJECT] = 0, np.eye(3)
        motion = decomposing.to_motion(new, clip.motion.rate)
        reached, props = forward(motion) if clip.props else new, []
        for holder, places in zip(figure.holders, clip.props, strict=True):
            world = _matrices(heads[:, holder], scale * axes[:, holder]) @ places
            bone = _new_holder(holder, sources)
            props.append(
                np.linalg.pinv(_matrices(reached.heads[:, bone], reached.axes[:, bone])) @ world
            )
        clips[name] = Clip(
            motion, tuple(props), clip.shapes, max(clip.lost, decomposing.lost(new, motion))
        )

    sizes = [length(places[0, :3, :3].T) for places in next(iter(clips.values())).props]
    sizes = [np.where(size > 0, size, scale) for size in sizes]
    for name, clip in clips.items():
        props = [places / np.append(s, 1) for places, s in zip(clip.props, sizes, strict=True)]
        clips[name] = replace(clip, props=tuple(props))
    holders = tuple(_new_holder(holder, sources) for holder in figure.holders)
    return Figure(clips, holders, bind, tuple(sizes))


def _new_holder(holder: int, sources: list[int]) -> int:
    return sources.index(holder) if holder != OBJECT else rooting.ROOT


def _matrices(heads: Array, axes: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(heads), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = axes, heads
    return matrices


def _nearest_axis(vector: Array) -> Array:
    axis = np.abs(vector).argmax()
    return np.eye(3)[axis] * np.copysign(1, vector[axis])


def _stood_up(skeleton: Skeleton, anatomy: Anatomy, stance: Array) -> tuple[Array, float]:
    """The quarter turns that have the rest pose upright and facing -Y, and how far to raise it.

    They depend on no clip, so that files of several clips share a rest pose.
    """
    poses = forward(Motion.at_rest(skeleton))
    up = _nearest_axis(stance[2])
    left = np.eye(3)[0 if not up[0] else 1]
    if not anatomy.is_biped:
        return np.array([left, np.cross(up, left), up]), 0.0
    across = unit(np.subtract(*(poses.heads[0, leg.upper] for leg in anatomy.legs)))
    if abs(across @ up) < 0.5 and across.any():
        left = _nearest_axis(across)
    hips = poses.heads[0, anatomy.hips] @ up
    lowest = min((each[0, anatomy.body] @ up).min() for each in (poses.heads, poses.tails()))
    is_sunken = -lowest > SUNKEN * (hips - lowest)
    return np.array([left, np.cross(up, left), up]), float(-lowest * is_sunken)


def _rooted(
    old: Skeleton, anatomy: Anatomy, bind: Array, skinned: Collection[str]
) -> tuple[Skeleton, list[int], Array]:
    """The skeleton in its new space, the old index of each bone, and the turn of the root's axes.

    The one top bone rests with the file's axes. If it is added, it has the object's index.
    """
    root = old.chain(anatomy.hips)[1] if rooting.has_root(anatomy) else OBJECT
    sources = [OBJECT, root, *(bone for bone in range(1, len(old)) if bone != root)]
    parents = [-1, OBJECT, *(_new_holder(old.parents[bone], sources) for bone in sources[2:])]
    rest, scale = forward(Motion.at_rest(old)), length(bind[:3, 0])
    heads = rest.heads[0, sources] @ bind[:3, :3].T + bind[:3, 3]
    axes, tips = bind[:3, :3] / scale @ rest.axes[0, sources], scale * old.tips[sources]
    names = [old.names[bone] for bone in sources]
    root_turn = axes[rooting.ROOT].T.copy()
    heads[OBJECT], axes[[OBJECT, rooting.ROOT]] = 0, np.eye(3)
    if root == OBJECT or (bind[:3, 3].any() and old.names[root] not in skinned):
        heads[rooting.ROOT] = 0  # under a figure that was raised
    if root == OBJECT:
        taken = {name.casefold() for name in names}
        names[rooting.ROOT] = next((n for n in ROOT_NAMES if n not in taken), f"root_{len(old)}")
        tips[rooting.ROOT] = 0, rooting.LENGTH * max(np.ptp(heads, axis=0).max(), tips.max()), 0
    above = np.maximum(parents, OBJECT)
    inward = axes[above].swapaxes(1, 2)
    offsets = np.einsum("bij,bj->bi", inward, heads - heads[above])
    turns = rotations.from_matrix(inward @ axes)
    return Skeleton(tuple(names), tuple(parents), turns, offsets, tips), sources, root_turn
