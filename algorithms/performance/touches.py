"""Where one performer touches another, and where that is on bodies that have changed.

A touching hand is described by its offsets from the nearest places on the other body, after
Al-Asqhar, Komura and Choi (2013). Ours has fixed places on the skeleton, and needs no mesh.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..numerics.arrays import Array, ease, length
from ..numerics.filters import averaged, running
from ..retargeting.importance import importance
from .figures import ARMS, ELBOWS, FLESH, PALMS, Figure

# Legs between them: fully important, and not at all. Fitted on CMU subjects 18 to 21, whose
# standard skeleton leaves about 10 cm between what touched.
HAND_IN_HAND = (0.26, 0.36)
ON_THE_BODY = (0.17, 0.27)
LINKED = (0.12, 0.19)  # from an elbow to the other's arm
LEAD_SECONDS = 0.12  # a hand may have far to go, so it sets out early: the blur on that
FULL = 0.9
SPREAD = 0.06  # legs further than the nearest place, at which another counts for a third


@dataclass(frozen=True, eq=False)
class Touch:
    one: int  # the performer who touches,
    place: int  # with this place,
    other: int  # and the one who is touched
    weights: Array  # (frames,), from 0 to 1
    holds: Array  # (frames,): whether it is beyond doubt
    shares: Array  # (frames, places): of each place on the other
    offset: Array  # (frames, 3), from the mean of those places
    is_mutual: bool  # of two hands, which keep their distance whatever their sizes

    def gaps(self, figures: Sequence[Figure], growth: Sequence[float]) -> Array:
        """(frames, 3): how far the touching place has to go."""
        anchor = (self.shares[:, None] @ figures[self.other].places)[:, 0]
        offset = self.offset * (1 if self.is_mutual else growth[self.other])
        return anchor + offset - figures[self.one].places[:, self.place]


def find_touches(figures: Sequence[Figure], rate: float) -> list[Touch]:
    armed = [index for index, figure in enumerate(figures) if figure.places.size]
    pairs = permutations(armed, 2)
    found = (touch for pair in pairs for touch in _between(figures, *pair, rate))
    return [touch for touch in found if touch.weights.any()]


def _between(figures: Sequence[Figure], one: int, other: int, rate: float) -> list[Touch]:
    ours, theirs, touches = figures[one].places, figures[other].places, []
    leg = (figures[one].leg + figures[other].leg) / 2

    def touch(place: int, weights: Array, shares: Array, is_mutual: bool) -> Touch:
        offset = ours[:, place] - (shares[:, None] @ theirs)[:, 0]
        lead = LEAD_SECONDS * rate
        eased = averaged(running(weights, round(2 * lead)).max(axis=-1), lead)
        return Touch(
            one, place, other, np.maximum(eased, weights), weights > FULL, shares, offset, is_mutual
        )

    for place in (*PALMS, *ELBOWS):
        away, is_free = length(ours[:, [place]] - theirs) / leg - FLESH, np.ones(len(ours))
        for palm in PALMS if place in PALMS else ():
            further = away[:, palm] - away[:, PALMS].min(axis=1)
            weights = importance(away[:, palm], HAND_IN_HAND, rate) * ease(2 - further / SPREAD)
            shares = np.tile(np.eye(len(FLESH))[palm], (len(ours), 1))
            touches.append(touch(place, weights, shares, is_mutual=True))
            is_free *= 1 - touches[-1].weights
        if place in ELBOWS:
            away[:, ARMS.stop :] = np.inf
        nearest = away.min(axis=1)
        shares = np.exp((nearest[:, None] - away) / SPREAD)
        weights = importance(nearest, ON_THE_BODY if place in PALMS else LINKED, rate) * is_free
        touches.append(touch(place, weights, shares / shares.sum(axis=1, keepdims=True), False))
    return touches
