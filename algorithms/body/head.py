"""Which bone is the head: not the neck below it, nor the face, the hair or a mark on its top."""

import numpy as np

from ..motion.model import OBJECT
from ..numerics.arrays import Array, dot, length, unit
from .candidates import CONVENTION
from .limbs import Limb
from .names import EXTRA
from .survey import Survey, excess, shares
from .trunk import centre, common_parent, span

HEAD = 9.0  # the score of a faultless head, against there being none
HEIGHT = 0.26  # trunks from the shoulders up to its joint
STEP = 0.03  # trunks within which two joints are at one place


def find_head(
    survey: Survey, hips: int, legs: tuple[Limb, ...], arms: tuple[Limb, ...]
) -> tuple[int | None, float]:
    """Also how likely that is."""
    if not arms:
        return None, 1.0
    under, parents, words = survey.under, survey.parents, survey.words
    fork = common_parent(survey.poses.skeleton, arms)
    tops = np.array([limb.upper for limb in legs + arms])
    is_free = ~under[[*survey.towards(fork, tops[-2:]), *tops]].any(axis=0)
    is_free &= ~under[:, tops].any(axis=1) & (under[fork] | (words == "head"))
    is_free[survey.bones :] = False

    scores = HEAD + _by_shape(survey, is_free, hips, legs, arms) - 1.0 * (parents == fork)
    if (survey.turns & is_free).any():
        scores -= 4.0 * ~survey.turns
    if (survey.skinned & is_free).any():
        scores -= 3.0 * ~survey.skinned
    scores += CONVENTION * ((words == "head") & (words[parents] != "head")) - 3.0 * (words == EXTRA)
    # Rigify and others number the spine or the neck through to the head.
    continues = (words == words[parents]) & np.isin(words, ["spine", "neck"])
    scores += 2.5 * (continues & (_counts(survey, continues) == 0))

    scores = np.where(is_free, scores, -np.inf)
    scores[OBJECT] = 0  # for there being none
    head = int(scores.argmax())
    return head or None, float(shares(scores)[head])


def _counts(survey: Survey, marked: Array) -> Array:
    """How many of each joint's children are marked."""
    return np.bincount(survey.parents[marked], minlength=len(marked))


def _by_shape(
    survey: Survey, is_free: Array, hips: int, legs: tuple[Limb, ...], arms: tuple[Limb, ...]
) -> Array:
    poses, parents = survey.poses, survey.parents
    shoulders = centre(poses, arms)
    trunks = shoulders - (centre(poses, legs) if legs else poses.heads[:, hips])
    size = max(float(np.median(length(trunks))), 0.6 * span(poses, arms[0])) or 1.0
    places, up = (survey.points - shoulders[:, None]) / size, unit(trunks)[:, None]
    asides = np.median(length(np.cross(places, up)), axis=0)
    heights, links = np.median(dot(places, up), axis=0), survey.links / size
    too_high = np.log(np.maximum(heights, STEP) / HEIGHT)
    scores = -excess(-too_high, 0, 0.27) - excess(too_high, 0, 0.4) - excess(asides, 0.12, 0.1)

    # Eyes and hair fork upwards from a head, or from a holder at its joint; a scarf hangs down.
    rises = (heights - heights[parents]) * is_free
    is_holder = is_free & is_free[parents] & (links < STEP)
    has_features = _counts(survey, rises > STEP) > 1
    has_features |= _counts(survey, is_holder & has_features) > 0
    scores += 3.0 * has_features - 4.0 * ((is_free & has_features) @ survey.under > has_features)
    scores -= 4.0 * (is_holder & has_features[parents])

    # A neck goes on upwards, and a long last step leads to the top of the head.
    children = _counts(survey, np.arange(len(parents)) < survey.bones)
    goes_up, is_mark = rises > 0.7 * np.maximum(links, STEP), ~survey.turns & (children == 0)
    has_marks = np.sign(sum(children[leg.toe] - 0.5 for leg in legs if leg.toe))
    is_top = is_mark & goes_up & is_free[parents]
    scores -= is_top * (3.0 * np.clip((links - 0.22) / 0.1, -0.3, 1) + 1.5 * has_marks)
    return scores - 3.0 * (_counts(survey, goes_up & ~is_mark & (asides < 0.2)) > 0)
