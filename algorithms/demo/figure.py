"""The demo's figure: 1.75 m tall, standing on z = 0, facing -Y, with its left side at +X."""

import numpy as np

from ..body.limbs import Limb
from ..motion import rotations
from ..motion.model import Skeleton
from ..numerics.arrays import length

SIDES = {"L": 1, "R": -1}  # the sign of X on each side

# The left leg's joints. The heel is no joint, but the point on which the foot lands.
HIP = np.array([0.09, 0.0, 0.92])
KNEE = np.array([0.09, 0.0, 0.495])
ANKLE = np.array([0.09, 0.0, 0.08])
BALL = np.array([0.09, -0.135, 0.02])
HEEL = np.array([0.09, 0.05, 0.0])
PELVIS = np.array([0.0, 0.0, 0.97])

# Name, parent, head and tail.
_TRUNK = (
    ("Hips", "", PELVIS, (0, 0, 1.07)),
    ("Spine", "Hips", (0, 0, 1.07), (0, -0.01, 1.18)),
    ("Ribs", "Spine", (0, -0.01, 1.18), (0, -0.005, 1.3)),
    ("Chest", "Ribs", (0, -0.005, 1.3), (0, 0.015, 1.48)),
    ("Neck", "Chest", (0, 0.015, 1.48), (0, -0.01, 1.58)),
    ("Head", "Neck", (0, -0.01, 1.58), (0, -0.015, 1.75)),
)
_LEFT_SIDE = (
    ("Shoulder.L", "Chest", (0.025, 0, 1.44), (0.18, 0.015, 1.43)),
    ("UpperArm.L", "Shoulder.L", (0.18, 0.015, 1.43), (0.215, 0.02, 1.14)),
    ("Forearm.L", "UpperArm.L", (0.215, 0.02, 1.14), (0.245, 0.01, 0.89)),
    ("Hand.L", "Forearm.L", (0.245, 0.01, 0.89), (0.255, 0.005, 0.74)),
    ("Thigh.L", "Hips", HIP, KNEE),
    ("Shin.L", "Thigh.L", KNEE, ANKLE),
    ("Foot.L", "Shin.L", ANKLE, BALL),
    ("Toe.L", "Foot.L", BALL, (0.09, -0.205, 0)),
)


def _skeleton() -> Skeleton:
    rows = [*_TRUNK, *_LEFT_SIDE, *_LEFT_SIDE]
    names, above = [row[0] for row in rows], [row[1] for row in rows]
    heads, tails = (np.array([row[column] for row in rows], float) for column in (2, 3))
    for bone in range(len(rows) - len(_LEFT_SIDE), len(rows)):
        names[bone], above[bone] = names[bone].replace(".L", ".R"), above[bone].replace(".L", ".R")
        heads[bone, 0], tails[bone, 0] = -heads[bone, 0], -tails[bone, 0]
    parents = [names.index(name) if name else -1 for name in above]

    along = np.array([0.0, 1.0, 0.0])
    world = rotations.between(along, tails - heads)  # a roll of 0 in Blender
    to_parent = rotations.inverse(np.vstack([world, rotations.IDENTITY])[parents])
    return Skeleton.from_bones(
        names,
        parents,
        rest_offsets=rotations.rotate(to_parent, heads - np.vstack([heads, np.zeros(3)])[parents]),
        tips=length(tails - heads)[:, None] * along,
        rest_rotations=rotations.multiply(to_parent, world),
    )


SKELETON = _skeleton()
LEGS = {
    side: Limb(*(SKELETON.names.index(f"{b}.{side}") for b in ("Thigh", "Shin", "Foot", "Toe")))
    for side in SIDES
}
