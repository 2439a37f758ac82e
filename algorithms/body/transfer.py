"""Putting a motion on another skeleton that has the same hierarchy."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, length
from ..numerics.procrustes import nearest_rotation
from .anatomy import find_anatomy

SAME_AXES = np.radians(30)  # rest poses that differ by less are taken to share their axes


def hierarchy(skeleton: Skeleton) -> dict[str, str]:
    """Each bone's parent, by name."""
    names = skeleton.names
    return {names[bone]: names[parent] for bone, parent in enumerate(skeleton.parents) if bone}


def reordered(motion: Motion, skeleton: Skeleton) -> Motion:
    """The same channel values on a skeleton that lists the same bones in another order."""
    order = [motion.skeleton.names.index(name) for name in skeleton.names]
    return replace(motion.map(lambda values: values[:, order]), skeleton=skeleton)


def unplaced(motion: Motion) -> Motion:
    """The motion in its object's space at the first frame, with all travel on the bones."""
    skeleton = replace(motion.skeleton, placement=np.eye(4))
    result = replace(motion, skeleton=skeleton).map(np.array)
    turns, places, scale = (values[:, OBJECT] for values in motion.arrays())
    back = rotations.inverse(turns[0])
    turns = rotations.multiply(back, turns)
    places = rotations.rotate(back, places - places[0]) / scale[0]
    for bone in skeleton.children()[OBJECT]:
        rest, offset = skeleton.rest_rotations[bone], skeleton.rest_offsets[bone]
        heads = offset + rotations.rotate(rest, motion.translations[:, bone])
        heads = places + rotations.rotate(turns, heads)
        result.translations[:, bone] = rotations.rotate(rotations.inverse(rest), heads - offset)
        in_bone = rotations.multiply(rotations.inverse(rest), rotations.multiply(turns, rest))
        result.rotations[:, bone] = rotations.multiply(in_bone, motion.rotations[:, bone])
    for values, rest in zip(result.arrays(), Motion.at_rest(skeleton).arrays(), strict=True):
        values[:, OBJECT] = rest[0, OBJECT]
    return result


def fit(motion: Motion, target: Motion) -> Motion:
    """Every bone turns from its rest as in `motion`, and travel is scaled to the target's legs.

    The object stays as it is in the target's first frame.
    """
    source = unplaced(motion)
    order = [source.skeleton.names.index(name) for name in target.skeleton.names]
    theirs = Motion.at_rest(source.skeleton)
    ours = Motion.at_rest(replace(target.skeleton, placement=np.eye(4)))
    their_rest, our_rest = forward(theirs), forward(ours)
    their_heads, our_heads = their_rest.heads[0, order], our_rest.heads[0]
    turn = _change_of_axes(their_heads[1:], our_heads[1:])

    anatomy = find_anatomy(source)
    joints = [b for leg in anatomy.legs[:1] for b in (leg.upper, leg.lower, leg.end) if b]
    joints = joints or source.skeleton.subtree(anatomy.hips)
    ratio = _span(our_rest, [order.index(bone) for bone in joints]) / _span(their_rest, joints)

    from_armature = rotations.inverse(world_rotations(ours)[0])
    carry = rotations.multiply(turn, world_rotations(theirs)[0, order])
    carry = rotations.multiply(from_armature, carry)
    result = reordered(source, target.skeleton)
    result.rotations[..., 1:] = rotations.rotate(carry, result.rotations[..., 1:])
    result.translations[:] = rotations.rotate(carry, result.translations) * ratio
    # The hips keep their scaled place over the origin, wherever each rest pose has them.
    hips = order.index(anatomy.hips)
    shift = rotations.rotate(turn, their_heads[hips]) * ratio - our_heads[hips]
    result.translations[:, hips] += rotations.rotate(from_armature[hips], shift)
    for values, placed in zip(result.arrays(), target.arrays(), strict=True):
        values[:, OBJECT] = placed[0, OBJECT]
    return result


def _span(rest: Poses, bones: list[int]) -> float:
    path = np.vstack([rest.heads[0, bones], rest.tail(bones[0])[: len(bones) == 1]])
    return float(length(np.diff(path, axis=0)).sum()) or 1.0


def _change_of_axes(start: Array, end: Array) -> Array:
    """The rotation between two rest poses (Kabsch), where one is Y up and the other Z up."""
    moments = (end - end.mean(axis=0)).T @ (start - start.mean(axis=0))
    spread = np.linalg.svd(moments, compute_uv=False)
    if spread[1] <= 1e-3 * spread[0]:
        return rotations.IDENTITY
    matrix = nearest_rotation(moments)
    turn = rotations.from_matrix(matrix)
    if rotations.angle_between(turn, rotations.IDENTITY) < SAME_AXES:
        return rotations.IDENTITY
    square = np.round(matrix)
    return rotations.from_matrix(square) if np.allclose(square @ square.T, np.eye(3)) else turn
