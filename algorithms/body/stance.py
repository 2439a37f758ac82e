"""Which way is up, whether a body stands on two legs, and which side is the left."""

import numpy as np

from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, unit
from .limbs import Limb
from .survey import Survey

LEFT_ALONG_X = 0.3  # log odds; most characters rest that way
NAMED_SIDE = 4.0  # log odds; knees that bend and feet that point forward give about twice that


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


def trunk_direction(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...]) -> Array:
    """(frames, 3): from the hip joints to the shoulders."""
    shoulders, hips = (poses.heads[:, [a.upper, b.upper]].mean(axis=1) for a, b in (arms, legs))
    return unit(shoulders - hips)


def on_all_fours(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array) -> bool:
    return bool(arms) and bool(np.percentile(trunk_direction(poses, legs, arms) @ up, 70) < 0.5)


def rests_upright(rest: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...]) -> bool:
    """Whether the rest pose is a standing person's, whose take may still crawl or lie."""
    ways = [unit(np.diff(limb.points(rest)[0, [0, 2]], axis=0)[0]) for limb in legs + arms]
    along = np.array(ways) @ trunk_direction(rest, legs, arms)[0]
    return bool(along[:2].max() < -0.8 and along[2:].max() < 0.3)


def named_left(survey: Survey, limbs: tuple[Limb, ...]) -> float:
    """The log odds, by their names alone, that the first limb is the left one."""
    first, second = (survey.sides[[limb.upper, limb.lower]].mean() for limb in limbs)
    return NAMED_SIDE * float(first - second) / 2


def leftness(
    survey: Survey, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array, is_biped: bool
) -> float:
    """The log odds that the first leg, and the arm on its side, are the left ones."""
    poses = survey.poses
    left, odds = across(poses, legs), named_left(survey, legs)
    if not is_biped:
        return odds + 10 * float(dot(trunk_direction(poses, legs, arms), np.cross(left, up)).mean())

    def pitch(start: Array, end: Array) -> float:
        """The sine of the usual bend, which is positive for a knee if `left` is right."""
        return float(dot(np.cross(start, end), left).mean())

    for leg in legs:
        thigh, shin, foot = unit(np.diff(leg.points(poses), axis=1)).swapaxes(0, 1)
        odds += 2.5 * np.tanh(pitch(thigh, shin) / 0.2)
        if leg.end and survey.is_real[survey.under[leg.end]][1:].any():
            odds -= (3.5 if leg.toe else 2.5) * np.tanh(pitch(shin, foot) / 0.4)
    for arm in arms:
        upper, lower = unit(np.diff(arm.points(poses)[:, :3], axis=1)).swapaxes(0, 1)
        odds += 0.7 * np.tanh(pitch(trunk_direction(poses, legs, arms), lower - upper) / 0.2)
    return float(odds + LEFT_ALONG_X * left[0, 0])
