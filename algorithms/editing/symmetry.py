"""Which bone is the mirror image of which, and how their own axes correspond."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, dot, length, unit
from ..numerics.procrustes import nearest_rotation
from .bands import mean_turn

LOPSIDED = 0.15  # of the limbs' extent, from which a rest pose is not symmetric
AGREE = np.radians(40)  # directions further apart are not each other's image
ODD_ONE = np.radians(15)  # nor are those that agree so much worse than their best sibling
TAIL_SHARE = 0.05  # an FBX file's tails point anywhere, so they only settle ties
PRIOR = 1e-3  # the weight of the neutral pose, which settles only what the joints leave open


@dataclass(frozen=True, eq=False)
class Symmetry:
    twins: dict[int, int]  # a bone in the middle is its own; one that has none is left out
    flips: Array  # (bones, 3, 3): the reflection from a bone's own space into its twin's


def reflection(normal: Array) -> Array:
    return np.eye(3) - 2 * np.outer(normal, normal)


def find_symmetry(motion: Motion, anatomy: Anatomy) -> Symmetry:
    """From the tree and its proportions. Names are not used."""
    pairs = [limbs for limbs in (anatomy.legs, anatomy.arms) if limbs]
    if not pairs:
        raise UserError(
            "No left and right legs or arms were found on this rig: choose them under Bone Roles"
        )
    skeleton = replace(motion.skeleton, placement=np.eye(4))
    known = {
        a: b
        for left, right in pairs
        for a, b in zip(skeleton.chain(left.lower), skeleton.chain(right.lower), strict=False)
    }
    sides = np.array([(a, b) for a, b in known.items() if a != b])
    neutral = Motion.at_rest(skeleton)
    poses = forward(neutral)
    if _plane(poses, sides)[1] > LOPSIDED:
        usual = neutral.rotations.copy()
        body = skeleton.subtree(anatomy.hips)[1:]
        usual[0, body] = mean_turn(motion.rotations[:, body])
        poses = min(
            poses, forward(replace(neutral, rotations=usual)), key=lambda p: _plane(p, sides)[1]
        )
    mirror = reflection(_plane(poses, sides)[0])
    twins = _twins(poses, mirror, known)
    flips, children = np.tile(mirror, (len(skeleton), 1, 1)), skeleton.children()
    body = skeleton.subtree(anatomy.hips)
    for bone, twin in twins.items():
        flips[bone] = poses.axes[0, twin].T @ mirror @ poses.axes[0, bone]
        if bone in body:
            below = [child for child in children[bone] if child in twins]
            ours = skeleton.rest_offsets[below] if below else skeleton.tips[[bone]]
            theirs = (
                skeleton.rest_offsets[[twins[c] for c in below]] if below else skeleton.tips[[twin]]
            )
            flips[bone] = _fitted(flips[bone], ours, theirs)
    return Symmetry(twins, flips)


def _plane(poses: Poses, sides: Array) -> tuple[Array, float]:
    """The normal of the plane between paired bones, and how far they are from symmetric."""
    left, right = poses.heads[0, sides.T]
    normal = np.linalg.svd(left - right)[2][0]
    middle = (left + right).mean(axis=0) / 2
    misses = (left - middle) @ reflection(normal) - (right - middle)
    return normal, float(length(misses).max() / max(length(left - middle).max(), 1e-30))


def _twins(poses: Poses, mirror: Array, known: dict[int, int]) -> dict[int, int]:
    skeleton, heads = poses.skeleton, poses.heads[0]
    children = skeleton.children()
    counts = [len(skeleton.subtree(bone)) for bone in range(len(skeleton))]
    # Each bone's head, and the middle of all that hangs from it, as seen from its parent.
    points = heads + TAIL_SHARE * (poses.tails()[0] - heads)
    middles = np.array([points[skeleton.subtree(b)].mean(axis=0) for b in range(len(heads))])
    marks = np.stack([heads, middles], axis=1) - heads[list(skeleton.parents), None]
    extent = max(length(marks[1:]).max(), 1e-30)

    def mismatch(pair: tuple[int, int]) -> tuple[bool, float]:
        a, b = pair
        apart = length(marks[a] @ mirror - marks[b]).sum() / extent
        shape = abs(counts[a] - counts[b]) / max(counts[a], counts[b])
        return known.get(a) != b and known.get(b) != a, round(apart + shape, 5)

    twins, waiting = {OBJECT: OBJECT}, [(OBJECT, OBJECT)]
    while waiting:
        left, right = waiting.pop()
        for a, b in sorted(product(children[left], children[right]), key=mismatch):
            if a not in twins and b not in twins:
                twins[a], twins[b] = b, a
                waiting.append((a, b))
    return twins


def _fitted(flip: Array, ours: Array, theirs: Array) -> Array:
    """The reflection near `flip` that best takes our offsets to theirs (Kabsch)."""
    angles = np.arccos(np.clip(dot(unit(ours @ flip.T), unit(theirs)), -1, 1))
    agree = angles < min(AGREE, angles.min() + ODD_ONE)
    products = theirs[agree].T @ ours[agree]
    return -nearest_rotation(-products / max(np.abs(products).max(), 1e-30) - PRIOR * flip)
