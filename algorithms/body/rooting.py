"""A root bone above a skeleton. It has the object's own axes, so no other channel changes."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion, Skeleton
from .anatomy import Anatomy

ROOT = OBJECT + 1
LENGTH = 0.2  # of the skeleton's extent
SAME_REST = 1e-3  # of that extent, and of a matrix; Blender's Edit Mode rounds the rolls of bones


def has_root(anatomy: Anatomy) -> bool:
    return anatomy.skeleton.parents[anatomy.hips] != OBJECT


def _extent(skeleton: Skeleton) -> float:
    tails = forward(Motion.at_rest(replace(skeleton, placement=np.eye(4)))).tails()[0]
    return float(np.ptp(tails, axis=0).max())


def with_root(skeleton: Skeleton, name: str) -> Skeleton:
    return Skeleton(
        ("", name, *skeleton.names[ROOT:]),
        (-1, *(parent + 1 for parent in skeleton.parents)),
        np.insert(skeleton.rest_rotations, ROOT, rotations.IDENTITY, axis=0),
        np.insert(skeleton.rest_offsets, ROOT, 0.0, axis=0),
        np.insert(skeleton.tips, ROOT, (0, LENGTH * _extent(skeleton), 0), axis=0),
        skeleton.placement,
    )


def under_root(motion: Motion, name: str) -> Motion:
    """The same poses, with the root at rest."""
    skeleton = with_root(motion.skeleton, name)
    rests = (values[0, ROOT] for values in Motion.at_rest(skeleton).arrays())
    arrays = (np.insert(v, ROOT, rest, 1) for v, rest in zip(motion.arrays(), rests, strict=True))
    return Motion(skeleton, motion.rate, motion.start, *arrays)


def only_lacks_root(old: Skeleton, new: Skeleton) -> bool:
    """Whether `new` is what `old` became when it was given a root."""
    return len(new) == len(old) + 1 and is_same_skeleton(with_root(old, new.names[ROOT]), new)


def is_same_skeleton(one: Skeleton, other: Skeleton) -> bool:
    if (one.names, one.parents) != (other.names, other.parents):
        return False
    ours, theirs = (rotations.to_matrix(each.rest_rotations) for each in (one, other))
    reach = SAME_REST * _extent(one)
    return np.allclose(one.rest_offsets, other.rest_offsets, atol=reach) and np.allclose(
        ours, theirs, atol=SAME_REST
    )
