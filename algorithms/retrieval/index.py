"""Runs of equal words, their inverted lists, and the sequences in them that follow a query."""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..learned.actions import recognise
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .puppet import RATE, puppet
from .regions import Group, groups_of
from .relations import WORDS, words

BYTE = 255
CREDIT = (1.0, 0.7, 0.3)  # for a segment in which none, one or two relations differ
SKIPPED = 3  # segments that a sequence may pass over at once
SKIP_COST = 0.15  # of an average segment's credit, for each of them
BRIEFEST = 4.0  # a segment this many times shorter than the query's has its full credit still

_BITS_SET = np.unpackbits(np.arange(WORDS, dtype=np.uint8)[:, None], axis=1).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Entry:
    """All that a search needs of one take."""

    vectors: Array  # the puppet's, in half precision
    words: Array  # (samples, groups)
    starts: Array  # (samples,): where a continuous piece begins
    groups: tuple[Group, ...]  # that the skeleton has
    actions: Array  # (samples, classes): the root of each one's chance, in bytes; 0 if not known

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy, progress: Progress = silent) -> "Entry":
        vectors, starts = puppet(motion, anatomy, stage(progress, 0, 0.5))
        chances = recognise(motion, anatomy, RATE, stage(progress, 0.5, 1))
        actions = np.round(BYTE * np.sqrt(chances)).astype(np.uint8)
        halved = vectors.clip(-99, 99).astype(np.float16)
        return cls(halved, words(vectors), starts, groups_of(anatomy), actions)

    def __len__(self) -> int:
        return len(self.starts)


def segment_edges(spoken: Array, starts: Array) -> Array:
    """The first sample of each run of equal words, and the end of the last."""
    return np.flatnonzero(np.r_[True, (spoken[1:] != spoken[:-1]) | starts[1:], True])


class Lists:
    """One group's segments in takes that are laid end to end, listed by word."""

    def __init__(self, spoken: Array, starts: Array) -> None:
        edges = segment_edges(spoken, starts)
        self.lengths = np.diff(edges)
        self._follows = (~starts[edges[1:-1]]).astype(np.float32)
        spoken = spoken[edges[:-1]]
        order = np.argsort(spoken, kind="stable")
        bounds = np.cumsum(np.bincount(spoken, minlength=WORDS))[:-1]
        self._lists = np.split(order, bounds)
        self._listed_lengths = np.split(self.lengths[order].astype(np.float32), bounds)

    def near(self, word: int, samples: int) -> tuple[Array, Array]:
        """The segments that may stand for one of the query, and the credit of each."""
        differences = _BITS_SET[np.arange(WORDS) ^ word]
        close = np.flatnonzero(differences < len(CREDIT))
        credits = [
            np.minimum(self._listed_lengths[each] * (BRIEFEST / samples), 1)
            * CREDIT[differences[each]]
            for each in close
        ]
        return np.concatenate([self._lists[each] for each in close]), np.concatenate(credits)

    def follow(self, spoken: Array) -> Array:
        """For each sample, the share of the query's words that lead up to it in their order.

        The query's segments count by their length, but may be matched at any tempo.
        """
        edges = segment_edges(spoken, np.zeros(len(spoken), bool))
        shares = np.zeros(len(self.lengths), np.float32)
        toll = SKIP_COST / (len(edges) - 1)
        for first, samples in zip(edges.tolist(), np.diff(edges).tolist(), strict=False):
            found, credits = self.near(int(spoken[first]), samples)
            offers = shares - toll  # for staying on a segment
            reached = shares
            for passed in range(SKIPPED + 1):
                reached = reached[:-1] * self._follows[passed:]
                np.maximum(offers[passed + 1 :], reached - toll * passed, out=offers[passed + 1 :])
            gained = np.maximum(offers[found], 0) + credits * (samples / len(spoken))
            shares[found] = np.maximum(shares[found], gained)
        return np.repeat(shares, self.lengths)
