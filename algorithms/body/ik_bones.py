"""Unreal's `ik_foot` and `ik_hand` bones, which are no controls: they mark where the limbs end."""

import re
from collections.abc import Collection

from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion, Skeleton
from . import ground_plane
from .anatomy import Anatomy

NAME = re.compile(r"(?:.*:)?ik_(foot|hand)[_.](l|r|gun|root)", re.IGNORECASE)


def names_in(skeleton: Skeleton) -> list[str]:
    """With the two bones that they hang from."""
    return [name for name in skeleton.names if NAME.fullmatch(name)]


def markers(anatomy: Anatomy, but: Collection[str] = ()) -> dict[int, int]:
    """The foot or hand of each, parents first. The gun's bone goes with the right hand."""
    skeleton, found = anatomy.skeleton, {}
    for bone, name in enumerate(skeleton.names):
        if (match := NAME.fullmatch(name.lower())) and match[2] != "root" and name not in but:
            limbs = anatomy.legs if match[1] == "foot" else anatomy.arms
            end = limbs[match[2] != "l"].end if limbs else None
            if end is not None and bone not in skeleton.chain(end):
                found[bone] = end
    return found


def following(motion: Motion, ends: dict[int, int]) -> Motion:
    """Each of `markers` at its joint, and turned from its rest as the foot or hand is."""
    rests = rotations.to_matrix(world_rotations(Motion.at_rest(motion.skeleton))[0])
    for bone, end in ends.items():
        limb = ground_plane.chain_poses(motion, end)
        axes = limb.axes[:, -1] @ rests[end].T @ rests[bone]
        motion = ground_plane.posed(motion, bone, limb.heads[:, -1], axes)
    return motion
