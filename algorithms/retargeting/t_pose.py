"""Standing any body in the same T-pose, which takes out its rest pose and its bone rolls.

The T-pose has its left along X, faces -Y and has Z up, with straight limbs and palms down.
"""

from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.fingers import Fingers
from ..body.limbs import Limb
from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..numerics.arrays import Array, length, unit
from .body import Body

X, Y, Z = np.eye(3)
SPLAYED = np.radians(15)  # legs that rest further apart have swung out with their feet


class _Posing:
    def __init__(self, body: Body) -> None:
        self.body, reference = body, body.poses
        self.heads = reference.heads[0] @ body.frame.T
        self.tails = reference.tails()[0] @ body.frame.T
        self.turns = np.tile(rotations.IDENTITY, (len(self.heads), 1))  # from the reference pose

    def way(self, start: int, end: int | None) -> Array:
        """From a bone's head to another's, or to its own tail, as the bone is turned now."""
        place = self.tails[start] if end is None else self.heads[end]
        return rotations.rotate(self.turns[start], place - self.heads[start])

    def turn(self, bone: int, turn: Array) -> None:
        carried = self.body.skeleton.subtree(bone)
        self.turns[carried] = rotations.multiply(turn, self.turns[carried])

    def aim(self, bone: int, end: int | None, direction: Array) -> None:
        if length(way := self.way(bone, end)) > 1e-4 * self.body.leg_length:
            self.turn(bone, rotations.between(way, direction))

    def straighten(self, limb: Limb, direction: Array) -> None:
        self.aim(limb.upper, limb.lower, direction)
        self.aim(limb.lower, limb.end, direction)


def t_pose(body: Body) -> Array:
    """Each bone's orientation (bones, 4) in the T-pose."""
    posing = _Posing(body)
    if not body.is_at_rest and body.anatomy.is_biped and body.anatomy.arms:
        _stand_up(posing, body.anatomy)
    for leg in body.anatomy.legs:
        way = posing.way(leg.upper, leg.end or leg.lower)
        splay = np.arctan2(way[0], -way[2])
        posing.straighten(leg, -Z)
        if leg.end is not None:
            flat = rotations.about(Y, splay * (abs(splay) > SPLAYED))
            posing.turns[body.skeleton.subtree(leg.end)] = flat
    for arm, fingers, out in zip(body.anatomy.arms, body.fingers, (X, -X), strict=False):
        # Lifted sideways first: the shortest way from hanging to level may twist an arm.
        way = posing.way(arm.upper, arm.lower)
        posing.turn(arm.upper, rotations.between(way * (1, 0, 1) + 1e-6 * out, out))
        posing.straighten(arm, out)
        if arm.end is not None:
            _flatten_hand(posing, arm.end, fingers, out)
    upright = rotations.multiply(
        rotations.from_matrix(body.frame), world_rotations(body.reference)[0]
    )
    return rotations.multiply(posing.turns, upright)


def _stand_up(posing: _Posing, anatomy: Anatomy) -> None:
    """A take's usual pose may stoop, which is part of its motion. Its gaze is taken to be level."""
    low, high = (posing.heads[[a.upper, b.upper]].mean(0) for a, b in (anatomy.legs, anatomy.arms))
    posing.turn(anatomy.hips, rotations.between(high - low, Z))
    for top in (*(leg.upper for leg in anatomy.legs), *filter(None, [anatomy.head])):
        posing.turns[anatomy.skeleton.subtree(top)] = rotations.IDENTITY


def _flatten_hand(posing: _Posing, hand: int, fingers: Fingers, out: Array) -> None:
    chains = [fingers[name] for name in ("index", "middle", "ring", "little") if name in fingers]
    if len(chains) > 2:
        knuckles = np.array([posing.way(hand, chain[0]) for chain in chains])
        level = rotations.between(unit(knuckles.mean(axis=0)) + 1e-6 * out, out)
        across = rotations.rotate(level, knuckles[-1] - knuckles[0])
        roll = rotations.about(X, -np.arctan2(across[2], across[1]))
        posing.turn(hand, rotations.multiply(roll, level))
    for chain in chains:
        for bone, following in pairwise(chain):
            posing.aim(bone, following, out)
