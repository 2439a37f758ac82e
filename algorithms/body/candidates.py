"""Every chain of bones that could be a limb, and every two that could be a pair, with a score."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..numerics.arrays import Array, ease, length, unit
from .names import EXTRA
from .survey import Survey, excess, misfit

MOST_STEPS = 10  # from a limb's top to its end, twist bones included
MOST_CHAINS, MOST_PAIRS = 400, 60  # that are followed up
VARIANTS = 6  # pairs that are followed up on the same two branches
TINY = 0.08  # of a limb's length: a shorter bone only leads to a joint
KINK = np.radians(25)  # a main bone that bends further is two, whatever its name

PAIR = 12.0  # the score of a faultless pair, against there being none
CONVENTION = 10.0  # for names that fit from the top of a limb to its end
CHOSEN = 12.0  # for each bone that the user chose


@dataclass(frozen=True)
class Kind:
    """What legs or arms are usually like. Lengths are in the limb's own."""

    words: tuple[dict[str, float], ...]  # how well each fits the upper, lower and end bone
    taper: float  # the upper bone's length over the lower's
    least: float  # of the longest two like bones in a row
    width: float  # between the two tops
    stem: float  # the most from the bone that both hang from to between the tops
    girdle: float  # the most along a collar bone, or a side of the pelvis


LEGS = Kind(
    ({"thigh": 1, "leg": 0.6, "hip": 0.6}, {"shin": 1, "leg": 0.6}, {"ankle": 1, "foot": 0.7}),
    taper=1.03,
    least=0.9,
    width=0.23,
    stem=0.25,
    girdle=0.25,
)
ARMS = Kind(
    ({"upper_arm": 1, "arm": 0.9, "shoulder": 0.5}, {"forearm": 1}, {"wrist": 1, "hand": 0.7}),
    taper=1.13,
    least=0.55,
    width=0.65,
    stem=0.7,
    girdle=0.38,
)


@dataclass(frozen=True, eq=False)
class Chains:
    joints: Array  # (chains, 3): the top, the middle and the end, which may be a tail
    lengths: Array  # (chains, 2)
    beyond: Array  # (chains,): how far the hand or foot reaches, in the chain's length
    ankles: Array  # (chains,): from 0 to 1, how clearly it turns a corner at its end
    is_straight: Array  # (chains,): whether it bends at its middle joint alone
    costs: Array  # (chains,): as a limb of either kind


@dataclass(frozen=True, eq=False)
class Pairs:
    """The best first. Which of two limbs is the left one is not known yet."""

    joints: Array  # (pairs, 2, 3)
    forks: Array  # (pairs,)
    spans: Array  # (pairs,): the length of a limb's two main bones together
    scores: Array  # (pairs,)


def find_chains(survey: Survey) -> Chains:
    steps = np.array(list(combinations(range(MOST_STEPS, 0, -1), 2)))
    ends, rows = np.nonzero(survey.depths[:, None] > steps[:, 0])
    tops = survey.lines[ends[:, None], survey.depths[ends, None] - steps[rows]]
    joints = np.column_stack([tops, ends])
    first = length(np.diff(survey.points[len(survey.points) // 2, joints], axis=1))
    is_even = first.min(axis=1) > 0.3 * first.max(axis=1)
    joints = joints[is_even & (first.sum(axis=1) > 0.15 * survey.rough_limb())]

    bones = np.diff(survey.points[:, joints], axis=2)
    chords = length(bones) + 1e-30
    lengths = np.median(chords, axis=0)
    spans, (upper, lower, end) = lengths.sum(axis=1), joints.T
    # Twist bones may lie inside a main bone, but then they lie straight, however the limb moves.
    along = length(survey.points - survey.points[:, survey.parents]) @ survey.under
    slack = np.percentile(np.diff(along[:, joints], axis=2) / chords - 1, 80, axis=0)
    kinks = np.sqrt(8 * np.maximum(slack, 0))  # the angle that would take up that slack
    costs = misfit(kinks, np.radians(4)).sum(axis=1)
    skipped = np.diff(survey.depths[joints], axis=1) - 1  # a rig has them in both bones, or neither
    costs += 0.5 * skipped.sum(axis=1) + 0.7 * np.ptp(skipped, axis=1)
    costs += 3.0 * survey.are_on_the_way()[joints[:, 1:]].sum(axis=1)
    for link in (survey.towards(upper, lower), survey.towards(lower, end), end):
        costs += 3.0 * (survey.links[link] < TINY * spans)
    # A joint that close to the end is no twist bone, but the wrist.
    last_step = survey.links[end] / lengths[:, 1]
    costs += 3.0 * ease((0.45 - last_step) / 0.2)
    costs += 2.0 * (end >= survey.bones) + 2.0 * ~survey.is_real[end]

    turning = survey.turns.astype(int) @ survey.under
    is_still = turning[end] == turning[survey.parents[upper]]
    if survey.turns[1:].sum() > 2:
        costs += np.where(is_still, 3.0, 2.5 * ~survey.turns[lower] + 1.0 * ~survey.turns[upper])
        costs += 2.0 * (~survey.turns[end] & (survey.under @ survey.turns)[end])
    if survey.skinned.any():
        skinned = survey.under @ survey.skinned.astype(int)  # twist bones may hold all the weight
        # Where keyed controls drive a deforming copy, the tools must work on the keys.
        costs += np.where(is_still, 2.5, 0.7) * (np.diff(skinned[joints], axis=1) == 0).sum(axis=1)

    feet = survey.points[:, survey.farthest()[end]] - survey.points[:, end]
    beyond = np.median(length(feet), axis=0) / spans
    corners = np.median(length(np.cross(unit(bones[:, :, 1]), unit(feet))), axis=0)
    ankles = ease((corners - 0.3) / 0.4) * (beyond > TINY)
    return Chains(joints, lengths, beyond, ankles, kinks.max(axis=1) < KINK, costs)


def _named(survey: Survey, chains: Chains, kind: Kind) -> Array:
    """A stray word counts for little, and a whole limb in one convention for much."""
    words, joints = survey.words, chains.joints
    repeats = (words == words[survey.parents]) & (words != "")  # as "thigh.L.001" does
    fits = np.array([[slot.get(word, 0.0) for word in words] for slot in kind.words]) * ~repeats
    own = fits[np.arange(3), joints]
    known = [word for slot in kind.words for word in slot]
    is_foreign = (words != "") & ~np.isin(words, known)
    is_whole = (own[:, :2] > 0).all(axis=1) & ((own[:, 2] > 0) | (joints[:, 2] >= survey.bones))
    is_whole &= chains.is_straight
    hints = 0.4 * np.isin(words, known) - 1.0 * is_foreign - 1.0 * (words == EXTRA)
    return own.sum(axis=1) * (0.7 + CONVENTION * is_whole / 3) + hints[joints].sum(axis=1)


def _chain_scores(
    survey: Survey, chains: Chains, kind: Kind, chosen: Sequence[Collection[int]]
) -> Array:
    joints, (upper, lower) = chains.joints, chains.lengths.T
    scores = _named(survey, chains, kind) - chains.costs
    scores -= misfit(np.log(upper / lower / kind.taper), 0.18)
    scores -= excess(np.log(kind.least * survey.rough_limb() / (upper + lower) + 1e-9), 0, 0.45)
    if kind is LEGS:
        scores += 3.0 * chains.ankles
    else:
        children = np.bincount(survey.parents, minlength=len(survey.parents))
        scores += 1.5 * np.clip(children[joints[:, 2]] - 1, 0, 2)  # fingers
    for slot, bones in enumerate(chosen):
        scores += 2 * CHOSEN * np.isin(joints[:, slot], list(bones))  # halved in a pair
    return scores


def find_pairs(
    survey: Survey, chains: Chains, kind: Kind, chosen: Sequence[Collection[int]]
) -> Pairs:
    """`chosen` holds the bones that the user gave for the tops, the middles and the ends."""
    own = _chain_scores(survey, chains, kind, chosen)
    best = np.argsort(excess(chains.beyond, 0.4, 0.3) - own, kind="stable")[:MOST_CHAINS]
    tops, sizes = chains.joints[best, 0], np.log(chains.lengths[best])
    apart = ~survey.under[np.ix_(tops, tops)]
    are_alike = np.all([np.abs(each[:, None] - each) < 0.6 for each in sizes.T], axis=0)
    two = best[np.argwhere(np.triu(apart & apart.T & are_alike))]
    joints, lengths = chains.joints[two], chains.lengths[two]
    tops, spans = joints[:, :, 0], lengths.sum(axis=2).mean(axis=1)
    forks = survey.fork(*tops.T)

    scores = PAIR + own[two].mean(axis=1)
    unevenness = np.log(lengths[:, 0] / lengths[:, 1])
    scores -= 0.5 * misfit(unevenness, 0.06).sum(axis=1)
    scores -= 4.0 * (survey.depths[joints[:, 0]] != survey.depths[joints[:, 1]]).sum(axis=1)
    scores -= excess(chains.beyond[two].min(axis=1), 0.35, 0.12)  # one hand may hold a prop
    scores -= 3.0 * (survey.sides[tops].prod(axis=1) > 0)
    middle = survey.points[len(survey.points) // 2]
    stems = (middle[tops] - middle[forks, None]) / spans[:, None, None]
    widths = length(stems[:, 0] - stems[:, 1])
    scores -= misfit(np.log((widths + 0.02) / kind.width), 0.45)
    branches = survey.towards(forks[:, None], tops)
    along = survey.links @ survey.under
    scores -= excess((along[tops] - along[branches]).mean(axis=1) / spans, kind.girdle, 0.1)
    # Capped, since an export of the deforming bones alone hangs every limb from the root.
    lopsided = misfit(np.diff(length(stems), axis=1)[:, 0], 0.05)
    scores -= np.minimum(excess(length(stems.mean(axis=1)), kind.stem, 0.12) + lopsided, 6)

    # A skirt or a mane has many like strands, and a limb has one twin.
    are_twins = (np.abs(unevenness).max(axis=1) < 0.1) & (
        np.ptp(survey.depths[joints], axis=1) == 0
    ).all(axis=1)
    are_twins &= (survey.depths[tops[:, 0]] - survey.depths[forks] < 3) & (widths > TINY / 4)
    twins = np.bincount(two[are_twins].ravel(), minlength=len(own))
    scores -= 2.0 * (twins[two].min(axis=1) > 2)

    kept = _varied(scores, branches)
    return Pairs(joints[kept], forks[kept], spans[kept], scores[kept])


def _varied(scores: Array, branches: Array) -> Array:
    """The best pairs, without the many variants of a head of hair crowding out all others."""
    kept: list[int] = []
    counts: dict[int, int] = {}
    for pair in np.argsort(-scores, kind="stable").tolist():
        if len(kept) == MOST_PAIRS or scores[pair] < -PAIR:
            break
        own = branches[pair].tolist()
        if min(counts.get(branch, 0) for branch in own) < VARIANTS:
            kept.append(pair)
            counts |= {branch: counts.get(branch, 0) + 1 for branch in own}
    return np.array(kept, int)
