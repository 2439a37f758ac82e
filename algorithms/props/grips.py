"""Keeping both hands on a prop, once the body has been changed."""

from collections.abc import Sequence

import numpy as np

from ..body.anatomy import Anatomy
from ..ik.two_bone import reach
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from .carrying import Carried
from .paths import palms, wrists

ON_IT = 0.002  # sizes by which a hand may be off its place before any arm is bent for it
ROUNDS = 4  # in each, the prop comes halfway to a hand that cannot reach it


def with_both_hands(motion: Motion, anatomy: Anatomy, props: Sequence[Carried]) -> Motion:
    """The arms bend so that the hands are as far apart on each prop as they were."""
    for prop in props:
        shares = prop.shares().prod(axis=1)
        for _ in range(ROUNDS):
            if misses(motion, anatomy, prop).max() < ON_IT * anatomy.size:
                break
            hands = palms(motion, anatomy)
            path = prop.in_hands(hands)
            for arm, wrist, hand, grip in zip(
                anatomy.arms, wrists(motion, anatomy), hands, prop.grips, strict=True
            ):
                wanted = wrist.towards(path @ grip.inverse() @ hand.inverse() @ wrist, shares)
                motion = reach(motion, arm, wanted.places, wanted.turns)
    return motion


def misses(motion: Motion, anatomy: Anatomy, prop: Carried) -> Array:
    """(frames,): how far a hand is off its place on the prop, where both have settled on it."""
    both = (prop.shares() > 0.999).all(axis=1)
    if not (prop.grips and both.any()):
        return np.zeros(len(motion))
    hands = palms(motion, anatomy)
    path = prop.in_hands(hands)
    pairs = zip(hands, prop.grips, strict=True)
    return both * np.max([length((path @ g.inverse()).places - h.places) for h, g in pairs], axis=0)
