"""Bones above the hips, which travel apart from the body or else are part of it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..body.anatomy import find_anatomy
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, length
from .body import Body
from .links import median_seen

NEAR = 0.4  # sizes from the hips; a root on the ground is further
RIGID = 0.02  # sizes by which a root's distance from the hips may differ from the skeleton's


def hung_from_top(body: Body, connected: Collection[int], joints: Mapping[int, Array]) -> Body:
    """The body, with its travel on a higher bone if the hips cannot or do not leave their parent.

    `joints` are the paths of the markers that lie on bones' heads.
    """
    anatomy, heads = body.anatomy, forward(body.neutral).heads[0]
    top, parents = anatomy.hips, anatomy.skeleton.parents
    while (above := parents[top]) != OBJECT:
        if top not in connected:
            distance = length(heads[top] - heads[above])
            if not {top, above} <= joints.keys() or distance > NEAR * anatomy.size:
                break
            slack = np.abs(length(joints[top] - joints[above]) - distance)
            if not median_seen(slack) < RIGID * anatomy.size:
                break
        top = above
    if top == anatomy.hips:
        return body
    roles = anatomy.roles() | {"hips": anatomy.skeleton.names[top]}
    return replace(body, anatomy=find_anatomy(body.neutral, roles))


def moved_to(motion: Motion, bone: int, path: Array) -> Motion:
    """The motion with the bone's head on `path` (frames, 3), and all that hangs from it."""
    poses, skeleton = forward(motion), motion.skeleton
    space = poses.axes[:, skeleton.parents[bone]] @ rotations.to_matrix(
        skeleton.rest_rotations[bone]
    )
    translations = np.array(motion.translations)
    translations[:, bone] += np.einsum(
        "fij,fj->fi", np.linalg.pinv(space), path - poses.heads[:, bone]
    )
    return replace(motion, translations=translations)


def with_roots(motion: Motion, hips: int, paths: Mapping[int, Array]) -> Motion:
    """Bones above the hips follow their `paths`, and the body stays where it is."""
    if not paths:
        return motion
    for bone, path in sorted({**paths, hips: forward(motion).heads[:, hips]}.items()):
        motion = moved_to(motion, bone, path)
    return motion
