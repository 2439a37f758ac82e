"""Limbs that hang from a root beside the spine, as in an export of deforming bones alone."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, dot, length
from .anatomy import Anatomy, find_anatomy
from .roles import Part
from .trunk import span

MEETING = 0.15  # arms from the shoulder, within which a collar bone ends


def joined_up(motion: Motion, anatomy: Anatomy) -> tuple[Motion, Anatomy]:
    """The same poses on a tree in which the hips carry the body. Most trees are that already."""
    skeleton = motion.skeleton
    if all(anatomy.hips in skeleton.chain(limb.upper) for limb in anatomy.legs + anatomy.arms):
        return motion, anatomy
    tree = replace(skeleton, parents=_parents(motion, anatomy))
    order = sorted(range(len(tree)), key=lambda bone: len(tree.chain(bone)))
    parents = (-1, *(order.index(tree.parents[bone]) for bone in order[1:]))
    offsets, turns = _relative(Motion.at_rest(skeleton), order, parents)
    names = tuple(skeleton.names[bone] for bone in order)
    tree = Skeleton(names, parents, turns[0], offsets[0], skeleton.tips[order], skeleton.placement)
    motion = rehung(motion, tree)
    confidence = {**anatomy.confidence, Part.TORSO: 1.0}
    return motion, replace(find_anatomy(motion, anatomy.roles(), anatomy.up), confidence=confidence)


def _parents(motion: Motion, anatomy: Anatomy) -> tuple[int, ...]:
    """Legs hang from the hips, arms from the chest, and all else from the nearest bone."""
    skeleton, poses = motion.skeleton, forward(motion.cut(0, 1))
    heads, tails = poses.heads[0], poses.tails()[0]
    parents, above = list(skeleton.parents), skeleton.chain(anatomy.hips)
    loose = {b for b in range(1, len(parents)) if parents[b] in above[:-1] and b not in above}
    carriers = skeleton.subtree(anatomy.hips)
    for limb in anatomy.legs + anatomy.arms:
        for top in loose.intersection(skeleton.chain(limb.upper)):
            loose.remove(top)
            parents[top] = anatomy.hips if limb in anatomy.legs else anatomy.chest or anatomy.hips
            carriers += skeleton.subtree(top)
    for arm in anatomy.arms:
        reach = MEETING * span(poses, arm)
        collars = [b for b in sorted(loose) if length(tails[b] - heads[arm.upper]) < reach]
        if collars and parents[arm.upper] != skeleton.parents[arm.upper]:
            parents[collars[0]], parents[arm.upper] = parents[arm.upper], collars[0]
            loose.remove(collars[0])
    starts, ways = heads[carriers], (tails - heads)[carriers]
    for bone in loose:
        along = np.clip(dot(heads[bone] - starts, ways) / (dot(ways, ways) + 1e-30), 0, 1)
        parents[bone] = carriers[length(starts + along[:, None] * ways - heads[bone]).argmin()]
    return tuple(parents)


def rehung(motion: Motion, skeleton: Skeleton) -> Motion:
    """The same heads and orientations on another tree of these bones. Bones lose their scale."""
    if (skeleton.names, skeleton.parents) == (motion.skeleton.names, motion.skeleton.parents):
        return motion
    order = [motion.skeleton.names.index(name) for name in skeleton.names]
    offsets, turns = _relative(motion, order, skeleton.parents)
    undo = rotations.inverse(skeleton.rest_rotations)
    result = replace(
        motion,
        skeleton=skeleton,
        rotations=rotations.continuous(rotations.multiply(undo, turns)),
        translations=rotations.rotate(undo, offsets - skeleton.rest_offsets),
        scales=np.ones_like(offsets),
    )
    for values, own in zip(result.arrays(), motion.arrays(), strict=True):
        values[:, OBJECT] = own[:, OBJECT]
    return result


def _relative(motion: Motion, order: list[int], parents: tuple[int, ...]) -> tuple[Array, Array]:
    """The heads and orientations of the bones in `order`, each in the space of its new parent."""
    alone = replace(motion, skeleton=replace(motion.skeleton, placement=np.eye(4))).map(np.array)
    for values, rest in zip(alone.arrays(), Motion.at_rest(alone.skeleton).arrays(), strict=True):
        values[:, OBJECT] = rest[0, OBJECT]
    heads, turns = forward(alone).heads[:, order], world_rotations(alone)[:, order]
    above = np.maximum(parents, OBJECT)
    undo = rotations.inverse(turns[:, above])
    return rotations.rotate(undo, heads - heads[:, above]), rotations.multiply(undo, turns)
