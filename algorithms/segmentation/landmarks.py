"""The few points and joints that stand for a whole rig, so that small bones have no vote."""

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import longest_chains
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, length

POINTS = 9
# Which point is which on a rig with four limbs; left first.
HEAD, ELBOWS, HANDS, KNEES, FEET = 0, [1, 3], [2, 4], [5, 7], [6, 8]
JOINTS = 24  # at most
LEAST_TURN = 1e-6  # one minus the cosine of half the angle, below which a bone counts as fixed


def has_four_limbs(anatomy: Anatomy) -> bool:
    return bool(anatomy.legs and anatomy.arms)


def spread_bones(poses: Poses, anatomy: Anatomy) -> list[int]:
    """Bones whose tails keep farthest from the hips and from one another."""
    body = anatomy.body
    tails = poses.tails()[:, body]
    gaps = length(tails - poses.heads[:, [anatomy.hips]]).mean(axis=0)
    chosen = []
    for _ in range(min(POINTS, len(body))):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(tails - tails[:, chosen[-1:]]).mean(axis=0))
    return [body[index] for index in chosen]


def limb_points(poses: Poses, anatomy: Anatomy) -> Array:
    """(frames, 9, 3): the head, then the middle and end joint of each arm and leg."""
    top = next(bone for bone in (anatomy.head, anatomy.chest, anatomy.hips) if bone is not None)
    joints = [limb.points(poses)[:, 1:3] for limb in anatomy.arms + anatomy.legs]
    return np.concatenate([poses.tail(top)[:, None], *joints], axis=1)


def main_joints(poses: Poses, quats: Array, anatomy: Anatomy) -> list[int]:
    """The turning bones that carry most. Hips on legs are left out: they hold the heading."""
    body = anatomy.body[bool(anatomy.legs) :]
    turns = 1 - np.abs(np.einsum("fbi,bi->fb", quats, quats[-1])).min(axis=0)
    reach = longest_chains(poses)[1]
    turning = sorted((bone for bone in body if turns[bone] > LEAST_TURN), key=lambda b: -reach[b])
    return turning[:JOINTS] or [anatomy.hips]
