"""The markers that a video tracker confuses all at once: those of a left and a right limb."""

import numpy as np

from ..body.roles import Part
from ..motion.kinematics import forward
from ..numerics.arrays import length, unit
from .body import Mounts

ALIKE = 0.1  # sizes from a marker's mirror image to its counterpart

Move = tuple[tuple[int, int], ...]  # pairs of markers that change places together


def side_changes(mounts: Mounts) -> list[Move]:
    """Left for right: in the arms or legs from each joint down, and in all of the body."""
    anatomy, moves = mounts.body.anatomy, []
    whole: list[tuple[int, int]] = []
    skeleton, parts = anatomy.skeleton, anatomy.parts()
    poses = forward(mounts.body.neutral)
    places, heads = mounts.carried(poses)[0], poses.heads[0]
    for limbs, sides in (
        (anatomy.legs, (Part.LEFT_LEG, Part.RIGHT_LEG)),
        (anatomy.arms, (Part.LEFT_ARM, Part.RIGHT_ARM)),
    ):
        if not limbs:
            continue
        ours, theirs = ([m for m, b in enumerate(mounts.bones) if parts[b] == s] for s in sides)
        left, right = (heads[limb.upper] for limb in limbs)
        across = unit(left - right)
        images = places[ours] - 2 * np.outer((places[ours] - (left + right) / 2) @ across, across)
        misses = length(images[:, None] - places[theirs])
        pairs: dict[int, int] = {}
        for index in np.argsort(misses, axis=None, kind="stable"):
            row, column = divmod(int(index), len(theirs))
            is_free = ours[row] not in pairs and theirs[column] not in pairs.values()
            if is_free and misses[row, column] < ALIKE * anatomy.size:
                pairs[ours[row]] = theirs[column]
        for top in (0, limbs[0].upper, limbs[0].lower, limbs[0].end or limbs[0].lower):
            below = skeleton.subtree(top)
            moves.append([pair for pair in pairs.items() if mounts.bones[pair[0]] in below])
        whole += pairs.items()
    ordered = (tuple(sorted((min(p), max(p)) for p in move)) for move in (whole, *moves))
    return [move for move in dict.fromkeys(ordered) if len(move) > 1]
