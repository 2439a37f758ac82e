"""A figure of our own with SMPL's joints: 1.72 m tall, and of average proportions.

The body model's licence forbids shipping it. The figure stands as that model does when all its
angles are zero: Y up, facing +Z, with its left at +X, the arms level and the palms down.
"""

from collections.abc import Sequence

import numpy as np

from ...body.roles import SIDES
from ...motion.model import Skeleton
from .layouts import BODY, PALMS

Place = tuple[float, float, float]

FINGERS = ("index", "middle", "pinky", "ring", "thumb")

HANDS = tuple(tuple(f"{side}_{f}{n}" for f in FINGERS for n in (1, 2, 3)) for side in SIDES)
JAW, EYES = ("jaw",), ("left_eye", "right_eye")
ORDERS = {  # by the number of joints
    22: BODY,
    24: BODY + PALMS,  # SMPL
    52: BODY + HANDS[0] + HANDS[1],  # SMPL-H
    53: BODY + HANDS[0] + HANDS[1] + JAW,  # Motion-X
    55: BODY + JAW + EYES + HANDS[0] + HANDS[1],  # SMPL-X
}
_LIMB_ROLES = {
    **{"thigh": "hip", "shin": "knee", "foot": "ankle", "toe": "foot"},
    **{"upper_arm": "shoulder", "forearm": "elbow", "hand": "wrist"},
}
ROLES = {"hips": "pelvis", "chest": "spine3", "head": "head"} | {
    f"{side}_{role}": f"{side}_{joint}" for side in SIDES for role, joint in _LIMB_ROLES.items()
}

# Chains of the trunk and the left side, in centimetres: the parent, the joints, and the last tail.
_CHAINS: tuple[tuple[str, str, Sequence[Place], Place], ...] = (
    (
        "",
        "pelvis spine1 spine2 spine3 neck head",
        [(0, 95, 0), (0, 106, -2), (0, 118, -2), (0, 126, -1), (0, 146, -3), (0, 155, 0)],
        (0, 172, 0),
    ),
    ("head", "jaw", [(0, 155, 2)], (0, 150, 9)),
    ("head", "_eye", [(3, 161, 7)], (3, 161, 9)),
    (
        "pelvis",
        "_hip _knee _ankle _foot",
        [(7, 87, 0), (10, 48, -1), (9, 8, -4), (11, 2, 8)],
        (12, 0, 15),
    ),
    (
        "spine3",
        "_collar _shoulder _elbow _wrist",
        [(7, 138, -2), (18, 141, -3), (44, 140, -5), (69, 140, -5)],
        (78, 140, -5),
    ),
    ("_wrist", "_hand", [(78, 140, -5)], (87, 140, -5)),
    *(
        (
            "_wrist",
            f"_{finger}1 _{finger}2 _{finger}3",
            [(knuckle + share * reach, 140, across) for share in (0, 0.42, 0.72)],
            (knuckle + reach, 140, across),
        )
        for finger, knuckle, across, reach in (
            ("index", 78.5, -2.5, 8),
            ("middle", 79, -5, 8.5),
            ("ring", 78.5, -7, 8),
            ("pinky", 77.5, -9, 6.5),
        )
    ),
    (
        "_wrist",
        "_thumb1 _thumb2 _thumb3",
        [(72.5, 138.5, -2.5), (74.5, 138, 0), (77, 137.5, 1.5)],
        (79.5, 137, 3),
    ),
)


def skeleton(names: Sequence[str]) -> Skeleton:
    """Of these joints, parents first, along the model's axes and in metres."""
    bones = {}
    for above, chain, places, end in _CHAINS:
        for side, sign in zip(SIDES, (1, -1), strict=True):
            own = [side + name if name[:1] == "_" else name for name in (above, *chain.split())]
            points = np.array([*places, end]) * (sign, 1, 1) / 100
            for number, name in enumerate(own[1:]):
                bones[name] = own[number], points[number], points[number + 1]
    parents = [names.index(bones[name][0]) if bones[name][0] else -1 for name in names]
    heads, tails = (np.array([bones[name][end] for name in names]) for end in (1, 2))
    offsets = heads - np.vstack([heads, np.zeros(3)])[parents]
    return Skeleton.from_bones(names, parents, offsets, tails - heads)
