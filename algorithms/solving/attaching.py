"""Attaching markers to the bones of a pose that matches them."""

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, length
from .body import Body, Place

FURTHEST = 0.3  # sizes from a marker to its bone
SHORTEST = 0.02  # sizes of a bone that can carry markers
MOST_ON_ONE = 6  # markers on a hand or a head, beyond which fingers or a face are captured


def nearest_bones(body: Body, poses: Poses, markers: Array) -> tuple[Array, Array]:
    """For each of `markers` (count, 3), the bone to ride on and its distance in sizes."""
    anatomy, skeleton = body.anatomy, poses.skeleton
    heads, tails, children = poses.heads[0], poses.tails()[0], skeleton.children()
    sticks = [
        (bone, heads[bone], end)
        for bone in skeleton.subtree(anatomy.hips)
        for end in (heads[children[bone]] if children[bone] else [tails[bone]])
    ]
    bones, starts, ends = map(np.array, zip(*sticks, strict=True))
    along, away = ends - starts, markers[:, None] - starts
    shares = np.clip(dot(away, along) / np.maximum(dot(along, along), 1e-30), 0, 1)
    distances = length(away - shares[..., None] * along) / anatomy.size
    nearest = (distances + (length(along) < SHORTEST * anatomy.size)).argmin(axis=1)
    found = _without_small_bones(bones[nearest], anatomy)
    while (is_helper := np.isin(found, body.helpers)).any():
        found = np.where(is_helper, np.array(skeleton.parents)[found], found)
    return found, distances[np.arange(len(markers)), nearest]


def _without_small_bones(bones: Array, anatomy: Anatomy) -> Array:
    """A few markers show how a hand turns, and not how its fingers do."""
    for end in (anatomy.head, *(arm.end for arm in anatomy.arms)):
        if end is not None:
            inside = np.isin(bones, anatomy.skeleton.subtree(end))
            bones = np.where(inside & (inside.sum() <= MOST_ON_ONE), end, bones)
    return bones


def place_on(poses: Poses, bone: int, marker: Array) -> Place:
    offset = np.linalg.pinv(poses.axes[0, bone]) @ (marker - poses.heads[0, bone])
    return Place(poses.skeleton.names[bone], tuple(offset.tolist()))
