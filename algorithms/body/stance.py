"""Which limbs are the legs, which way is up, and which side is the left."""

import re

import numpy as np

from ..motion.kinematics import Poses
from ..motion.model import Skeleton
from ..numerics.arrays import Array, dot, unit
from .limbs import Limb, Pair, bone_lengths

LEFT_NAMES = re.compile(r"(?i:left)|(^|[^A-Za-z])[Ll]($|[^a-z])")
LEG_NAMES = re.compile(r"leg|thigh|knee|shin|calf|foot|ankle", re.IGNORECASE)
ARM_NAMES = re.compile(r"arm(?!ature)|elbow|hand|wrist", re.IGNORECASE)


def legs_and_arms(poses: Poses, pairs: list[Pair]) -> tuple[Pair | None, Pair | None]:
    def hint(pair: Pair) -> int:
        limb = pair.limbs[0]
        names = " ".join(poses.skeleton.names[bone] for bone in (limb.upper, limb.lower))
        return bool(LEG_NAMES.search(names)) - bool(ARM_NAMES.search(names))

    def mobility(pair: Pair) -> float:
        reach = [np.diff(limb.points(poses)[:, :3], axis=1) for limb in pair.limbs]
        return float(np.std([dot(*unit(bones).swapaxes(0, 1)) for bones in reach], axis=1).mean())

    # Skirts, wings and tails come in pairs too, but are shorter or stiffer than limbs.
    main = sorted(pairs, key=lambda pair: -pair.span * (1 + min(20 * mobility(pair), 1)))[:2]
    if not main:
        return None, None
    if len(main) == 1:
        # Arms have a head between them and a spine above them in the tree.
        pair = main[0]
        deep = len(poses.skeleton.chain(pair.fork)) > 3
        return (None, pair) if hint(pair) < 0 or (deep and not hint(pair)) else (pair, None)

    def legness(pair: Pair) -> float:
        depth = bone_lengths(poses)[poses.skeleton.chain(pair.fork)].sum() / main[0].span
        return np.log(pair.span) - depth + 0.3 * hint(pair)

    arms, legs = sorted(main, key=legness)
    return legs, arms


def find_up(poses: Poses, legs: tuple[Limb, ...], usual_up: Array) -> Array:
    if not legs:
        return usual_up
    points = np.mean([leg.points(poses) for leg in legs], axis=0)
    standing = unit(points[:, 0] - points[:, 2]).mean(axis=0)
    axes = np.vstack([np.eye(3), -np.eye(3)]) + 0.0
    return axes[np.argmax(axes @ (standing + 0.6 * usual_up))]


def across(poses: Poses, limbs: tuple[Limb, ...]) -> Array:
    """From the second limb to the first, at the top and the middle joints."""
    first, second = (limb.points(poses)[:, :2] for limb in limbs)
    return unit(np.einsum("fji,j->fi", first - second, [1, 0.05]))


def named_left(skeleton: Skeleton, limbs: tuple[Limb, ...]) -> int:
    first, second = (bool(LEFT_NAMES.search(skeleton.names[limb.upper])) for limb in limbs)
    return first - second


def on_all_fours(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array) -> bool:
    if not arms:
        return False
    shoulders, hips = (poses.heads[:, [a.upper, b.upper]].mean(axis=1) for a, b in (arms, legs))
    return bool(np.percentile(unit(shoulders - hips) @ up, 70) < 0.5)


def leftness(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array) -> float:
    """Positive if the first leg is the left one: knees and toes point forward."""
    ahead = np.cross(across(poses, legs), up)
    if on_all_fours(poses, legs, arms, up):
        return float(
            dot(poses.heads[:, arms[0].upper] - poses.heads[:, legs[0].upper], ahead).sum()
        )
    evidence = 0.05 * named_left(poses.skeleton, legs)
    for leg in legs:
        thigh, shin, foot = unit(np.diff(leg.points(poses), axis=1)).swapaxes(0, 1)
        evidence += dot(thigh - shin + 0.3 * (foot - shin), ahead).mean()
    return evidence
