"""The average body that is fitted to points: its bones, their ranges, and how its shape varies.

It is 1.75 m tall and stands on z = 0 in a T-pose, palms down, facing -Y with its left at +X.
Every bone's space has the world's axes in that pose.
"""

import numpy as np

from ..motion import rotations
from ..motion.model import Motion, Skeleton
from ..numerics.arrays import Array, length

HEIGHT = 1.75
MIRROR = np.array([-1.0, 1.0, 1.0])
ANY = (-360, 360)

# Name, parent, head, and how thick the body is around it. The limbs' lengths are near de Leva's
# (1996) means between joint centres.
_TRUNK = (
    ("Hips", "", (0, 0, 0.97), 0.13),
    ("Spine", "Hips", (0, 0.02, 1.06), 0.12),
    ("Ribs", "Spine", (0, 0.02, 1.17), 0.12),
    ("Chest", "Ribs", (0, 0.02, 1.29), 0.12),
    ("Neck", "Chest", (0, 0.02, 1.48), 0.06),
    ("Head", "Neck", (0, 0, 1.59), 0.1),
)
_LEFT = (
    ("Shoulder", "Chest", (0.025, 0, 1.43), 0.07),
    ("UpperArm", "Shoulder", (0.18, 0.01, 1.42), 0.055),
    ("Forearm", "UpperArm", (0.465, 0.01, 1.42), 0.045),
    ("Hand", "Forearm", (0.725, 0.01, 1.42), 0.035),
    ("Thigh", "Hips", (0.09, 0, 0.92), 0.085),
    ("Shin", "Thigh", (0.09, 0, 0.495), 0.06),
    ("Foot", "Shin", (0.09, 0, 0.08), 0.05),
    ("Toe", "Foot", (0.09, -0.135, 0.02), 0.03),
)
_ENDS = {"Head": (0, 0, 1.75), "Hand": (0.865, 0.01, 1.42), "Toe": (0.09, -0.205, 0.02)}
# The axis along the bone; then, about X, Y and Z, the usual turn (a deviation; 0 locks it) and the
# range, in degrees. The ranges are wide, as an acrobat's. They only tell a limb from its flip.
_SPINE = (2, (12, -30, 40), (9, -25, 25), (9, -25, 25))
_NECK = (2, (16, -55, 55), (12, -40, 40), (18, -55, 55))
_JOINTS = {
    **{"Spine": _SPINE, "Ribs": _SPINE, "Chest": _SPINE, "Neck": _NECK, "Head": _NECK},
    "Shoulder": (0, (0, *ANY), (12, -50, 25), (12, -40, 40)),
    "UpperArm": (0, (50, -125, 125), (120, *ANY), (120, *ANY)),
    "Forearm": (0, (50, -115, 115), (5, *ANY), (150, -160, 10)),
    "Hand": (0, (8, *ANY), (35, -100, 100), (18, -55, 55)),
    "Thigh": (2, (120, -155, 45), (50, -95, 45), (35, -70, 110)),
    "Shin": (2, (150, -10, 165), (3, *ANY), (8, *ANY)),
    "Foot": (1, (40, -50, 75), (12, -45, 45), (14, -45, 45)),
    "Toe": (1, (15, -70, 30), (0, *ANY), (0, *ANY)),
}
_ARM_AT_EASE = np.array([0.67, -0.52, -0.52])  # amid its range, so its far side is out of reach

_ROWS = [
    *((name, above, head, girth, 1) for name, above, head, girth in _TRUNK),
    *(
        (name + end, above + end * (above not in ("Chest", "Hips")), head, girth, side)
        for end, side in ((".L", 1), (".R", -1))
        for name, above, head, girth in _LEFT
    ),
]
NAMES = tuple(row[0] for row in _ROWS)
KINDS = tuple(name.partition(".")[0] for name in NAMES)
PARENTS = tuple(NAMES.index(row[1]) if row[1] else -1 for row in _ROWS)
GIRTHS = np.array([row[3] for row in _ROWS])
_FLIPS = np.array([(row[4], 1, 1) for row in _ROWS], float)
HEADS = np.array([row[2] for row in _ROWS]) * _FLIPS
_NEXT = [PARENTS.index(bone) if bone in PARENTS else bone for bone in range(len(NAMES))]
TAILS = np.array(
    [
        _ENDS[kind] * _FLIPS[bone] if kind in _ENDS else HEADS[_NEXT[bone]]
        for bone, kind in enumerate(KINDS)
    ]
)
OPPOSITE = np.array(
    [NAMES.index(name[:-1] + "LR"[name[-1] == "L"] if "." in name else name) for name in NAMES]
)


def _below() -> Array:
    below = np.eye(len(NAMES), dtype=bool)
    for bone, parent in enumerate(PARENTS[1:], 1):
        below[bone] |= below[parent]
    return below


BELOW = _below()  # [bone, other]: whether the bone is the other, or hangs from it


def carrying(bones: Array) -> Array:
    """Which of all bones are among these, or above one."""
    return np.asarray(BELOW[bones].any(axis=0))


def beneath(kind: str) -> Array:
    """Which of all bones are of that kind, or hang from one."""
    return np.asarray(BELOW[:, np.isin(KINDS, kind)].any(axis=1))


def _joints() -> tuple[Array, Array, Array, Array]:
    axes, table = np.zeros((len(NAMES), 3)), np.zeros((len(NAMES), 3, 3))
    table[0] = (np.inf, -np.inf, np.inf)
    for bone, kind in enumerate(KINDS[1:], 1):
        axes[bone, _JOINTS[kind][0]], table[bone] = 1, np.radians(_JOINTS[kind][1:])
    ranges = np.sort(table[..., 1:] * (_FLIPS * _FLIPS[:, :1])[..., None], axis=-1)
    return axes, table[..., 0], ranges[..., 0], ranges[..., 1]


AXES, USUAL, LOWEST, HIGHEST = _joints()
NEUTRAL = np.array(  # the turn from which a bone's angles count
    [
        rotations.between(flip * (1, 0, 0), flip * _ARM_AT_EASE)
        if kind == "UpperArm"
        else rotations.IDENTITY
        for kind, flip in zip(KINDS, _FLIPS, strict=True)
    ]
)
OFFSETS = HEADS - np.vstack([HEADS, np.zeros(3)])[list(PARENTS)]


def _proportions() -> tuple[Array, Array]:
    """How one deviation of each measure moves the bones' offsets, and their tails."""
    trunk = ("Spine", "Ribs", "Chest", "Neck", "Shoulder")
    measures = (  # the bones whose offsets it changes, by a share of these or by metres
        (KINDS, 0.1, None),
        (trunk, 0.07, None),
        (("Head",), 0.15, None),
        (("Shoulder",), 0.0, (0, 0, 0.015)),
        (("UpperArm",), 0.1, None),
        (("Forearm", "Hand"), 0.05, None),
        (("Forearm",), 0.05, None),
        (("Hand",), 0.05, None),
        (("Thigh",), 0.0, (0.008, 0, 0)),
        (("Shin", "Foot"), 0.05, None),
        (("Shin",), 0.04, None),
        (("Foot",), 0.04, None),
        (("Toe",), 0.0, (0, 0.01, 0)),
    )
    offsets = np.zeros((len(NAMES), 3, len(measures)))
    for number, (kinds, share, metres) in enumerate(measures):
        change = share * OFFSETS + _FLIPS * (metres or 0)
        offsets[1:, :, number] = (change * np.isin(KINDS, kinds)[:, None])[1:]
    tails, is_end = offsets[_NEXT], np.isin(KINDS, list(_ENDS))
    tails[is_end] = 0
    tails[is_end, :, 0] = measures[0][1] * (TAILS - HEADS)[is_end]
    return offsets, tails


OFFSET_CHANGES, TAIL_CHANGES = _proportions()  # (bones, 3, measures)
MEASURES = OFFSET_CHANGES.shape[-1]


def _bone_axes() -> Array:
    """Y along the bone, and X to the left on the trunk and legs, whose hinges it is."""
    along = rotations.between(np.array([0.0, 1.0, 0.0]), TAILS - HEADS)
    backwards = rotations.about(np.array([1.0, 0.0, 0.0]), np.pi)
    along[np.isin(KINDS, "Toe")] = backwards
    return along


def posed(measures: Array, scale: float, places: Array, turns: Array, rate: float) -> Motion:
    """The figure as a skeleton, with the hips at `places` and each bone's `turns` (quaternions)."""
    offsets = scale * (OFFSETS + OFFSET_CHANGES @ measures)
    tails = scale * (TAILS - HEADS + TAIL_CHANGES @ measures)
    ankle = NAMES.index("Foot.L")
    offsets[0, 2] += scale * HEADS[ankle, 2] * (1 + 0.1 * measures[0])
    offsets[0, 2] -= offsets[BELOW[ankle], 2].sum()
    world = rotations.multiply(rotations.between(TAILS - HEADS, tails), _bone_axes())
    to_parent = rotations.inverse(np.vstack([world, rotations.IDENTITY])[list(PARENTS)])
    skeleton = Skeleton.from_bones(
        NAMES,
        PARENTS,
        rest_offsets=rotations.rotate(to_parent, offsets),
        tips=length(tails)[:, None] * (0.0, 1.0, 0.0),
        rest_rotations=rotations.multiply(to_parent, world),
    )
    motion = Motion.at_rest(skeleton, rate, len(turns)).map(np.array)
    own = rotations.multiply(rotations.inverse(world), rotations.multiply(turns, world))
    motion.rotations[:, 1:] = rotations.continuous(own)
    motion.translations[:, 1] = rotations.rotate(
        rotations.inverse(world[0]), scale * places - offsets[0]
    )
    return motion
