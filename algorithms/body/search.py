"""The legs and arms that together make the likeliest body, and how likely each limb is."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, dot, ease, length, unit
from .candidates import ARMS, LEGS, TINY, Pairs, find_chains, find_pairs
from .limbs import Limb
from .survey import Survey, excess, misfit, shares

WHOLE = 3.0  # the score for having both legs and arms
TRUNK, ARM = 0.6, 0.66  # usual lengths in legs: from hip joints to shoulders, and on to the wrist


@dataclass(frozen=True)
class Found:
    limbs: tuple[Limb, ...]  # two in either order, or none
    confidences: tuple[float, ...]  # of each, or of there being none

    def swapped(self) -> Found:
        return Found(self.limbs[::-1], self.confidences[::-1])

    def at_most(self, confidence: float) -> Found:
        lowered = tuple(min(own, float(confidence)) for own in self.confidences)
        return Found(self.limbs, lowered) if self.limbs else self


def find_limbs(
    survey: Survey, chosen_legs: Sequence[Collection[int]], chosen_arms: Sequence[Collection[int]]
) -> tuple[Found, Found]:
    """The legs and the arms. What is chosen is as in `find_pairs`."""
    chains = find_chains(survey)
    legs = find_pairs(survey, chains, LEGS, chosen_legs)
    arms = find_pairs(survey, chains, ARMS, chosen_arms)
    as_legs = legs.scores - _overshoots(survey, legs)
    scores = np.zeros((len(as_legs) + 1, len(arms.scores) + 1))  # the last of each is "none"
    scores[:-1, :-1] = as_legs[:, None] + arms.scores + WHOLE - _trunk_costs(survey, legs, arms)
    # Half a body has arms if a spine leads to them.
    scores[:-1, -1] = as_legs - 4.0 * (survey.depths[legs.forks] > 2)
    scores[-1, :-1] = arms.scores - 4.0 * (survey.depths[arms.forks] <= 2)
    odds = shares(scores)
    leg, arm = np.unravel_index(scores.argmax(), scores.shape)
    return (
        _found(survey, legs, int(leg), odds.sum(axis=1), has_toes=True),
        _found(survey, arms, int(arm), odds.sum(axis=0), has_toes=False),
    )


def _overshoots(survey: Survey, legs: Pairs) -> Array:
    """Little of a body reaches further than its ankles, and much further than a skirt's hem."""
    points = survey.points[::4]
    tops, _, ends = np.moveaxis(points[:, legs.joints].mean(axis=2), 2, 0)
    down = unit(ends - tops)
    depths = down @ points.swapaxes(1, 2) - dot(ends, down)[..., None]
    inside = survey.under[np.maximum(legs.forks, 1)] & survey.is_real
    deepest = np.where(inside, depths, 0).max(axis=2).min(axis=0)
    return np.minimum(excess(deepest / legs.spans, 0.2, 0.1), 5)


def _trunk_costs(survey: Survey, legs: Pairs, arms: Pairs) -> Array:
    """(legs, arms): how unlike a trunk what lies between them is."""
    points = survey.points[::4]
    hip_joints, shoulders = points[:, legs.joints[:, :, 0]], points[:, arms.joints[:, :, 0]]
    low, high = hip_joints.mean(axis=2)[:, :, None], shoulders.mean(axis=2)[:, None]
    trunks = np.median(length(high - low), axis=0) + 1e-30
    costs = misfit(np.log(trunks / legs.spans[:, None] / TRUNK), 0.35)
    costs += misfit(np.log(arms.spans / legs.spans[:, None] / ARM), 0.3)

    # The lines across the hips and the shoulders lie square to the trunk, and alike.
    up = unit(high - low)
    hips = unit(hip_joints[:, :, 0] - hip_joints[:, :, 1])[:, :, None]
    across = unit(shoulders[:, :, 0] - shoulders[:, :, 1])[:, None]
    skews = dot(hips, up), dot(across, up), length(np.cross(hips, across))
    costs += np.minimum(sum(excess(np.abs(skew).min(axis=0), 0.1, 0.12) for skew in skews), 6)

    # The tree starts at the legs' end of the trunk.
    roots = survey.fork(legs.forks[:, None], arms.forks)
    heights = np.median(dot(points[:, roots] - low, up), axis=0) / trunks
    is_carried = (legs.forks[:, None] != arms.forks) & (roots > 0)
    costs += np.where(is_carried, np.minimum(excess(heights, 0.3, 0.08), 9), 4)

    # A neck rises between the arms, and no other pair of them is passed on the way up.
    branches = survey.towards(arms.forks[:, None], arms.joints[:, :, 0])
    others = survey.under[arms.forks] & ~survey.under[branches].any(axis=1) & survey.is_real
    rises = up[0] @ points[0].T - dot(high[0], up[0])[..., None]
    costs += 2.5 * ease(1 - np.where(others, rises, 0).max(axis=2) / trunks / 0.2)
    is_lower = survey.under[np.ix_(arms.forks, arms.forks)] & (arms.forks[:, None] != arms.forks)
    is_lower &= ~survey.under[branches][:, :, arms.forks].any(axis=1)
    is_above_legs = (
        ~survey.under[np.ix_(arms.forks, legs.forks)].T & survey.under[roots, arms.forks]
    )
    is_above_legs &= arms.forks != legs.forks[:, None]
    rivals = is_lower & (arms.scores[:, None] > arms.scores - 3)
    costs += 2.5 * (is_above_legs @ rivals)

    tangled = survey.under[np.ix_(legs.joints[:, :, 0].ravel(), arms.joints[:, :, 0].ravel())]
    tangled |= survey.under[np.ix_(arms.joints[:, :, 0].ravel(), legs.joints[:, :, 0].ravel())].T
    shape = (len(legs.forks), 2, len(arms.forks), 2)
    return np.where(tangled.reshape(shape).any(axis=(1, 3)), np.inf, costs)


def _found(survey: Survey, pairs: Pairs, best: int, odds: Array, has_toes: bool) -> Found:
    if best == len(pairs.scores):
        return Found((), (float(odds[-1]), float(odds[-1])))
    limbs, confidences = [], []
    for joints in pairs.joints[best]:
        upper, lower, end = joints.tolist()
        toe = _toe(survey, end, pairs.spans[best]) if has_toes else None
        limbs.append(Limb(upper, lower, end if end < survey.bones else None, toe))
        confidences.append(float(odds[:-1] @ (pairs.joints == joints).all(axis=2).any(axis=1)))
    return Found(tuple(limbs), tuple(confidences))


def _toe(survey: Survey, foot: int, span: float) -> int | None:
    """The first bone at some distance on the longest way from the ankle, unless one is named."""
    bones = np.flatnonzero(survey.under[foot, : survey.bones])
    bones = bones[survey.distance(bones, np.array([foot])) > TINY / 2 * span]
    if len(named := bones[survey.words[bones] == "toe"]):
        return int(named[np.argmin(survey.depths[named])])
    on_the_way = bones[survey.under[bones, survey.farthest()[foot]]]
    return int(on_the_way[0]) if len(on_the_way) else None
