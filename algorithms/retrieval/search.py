"""Finding the stretches of many takes that are most like a query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from . import meanings
from .index import Entry, Lists
from .puppet import RATE, mirrored
from .regions import Group
from .relations import words
from .warping import LONGEST_STEP, bounce_of, match, movement, rows_of

SHORTEST_QUERY = 0.2  # seconds
LONGEST_QUERY = 120.0
CELL = 8  # samples that become candidates together
LEAST_SHARE = 0.3  # of the query's words, that a candidate has in their order
CANDIDATES = 10_000  # samples that are ranked by time warping, or else
CANDIDATE_LENGTHS = 8  # this many times the query's for each hit that is asked for
CALM = 0.3  # limb lengths: the distance that halves the score of a query that does not move
LEAST_SCORE = 0.2
MEANT = 0.5  # the say of what a stretch is recognised as, beside its poses


@dataclass(frozen=True, eq=False)
class Query:
    entry: Entry  # of the take that it is from
    start: float  # seconds
    end: float
    groups: tuple[Group, ...]
    mirrored: bool = False  # whether mirror images count too
    count: int = 20  # hits, at most

    def __post_init__(self) -> None:
        check_length(self.end - self.start)


def check_length(seconds: float) -> None:
    if not SHORTEST_QUERY - 1e-6 <= seconds <= LONGEST_QUERY:
        raise UserError(
            f"The query is {seconds:.1f} s long: "
            f"choose a range of {SHORTEST_QUERY:g} to {LONGEST_QUERY:g} seconds"
        )


@dataclass(frozen=True)
class Hit:
    take: int  # its place in the library
    start: float  # seconds
    end: float
    score: float  # from 0 to 1, which is the same motion
    mirrored: bool


class Library:
    """Takes laid end to end. There is at least one."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = tuple(entries)
        self.offsets = np.cumsum([0, *map(len, entries)])
        self.starts = np.concatenate([entry.starts for entry in entries])
        self.vectors = np.concatenate([entry.vectors for entry in entries])
        self.actions = np.concatenate([entry.actions for entry in entries])
        spoken = np.concatenate([entry.words for entry in entries]).T.copy()
        self.lists = [Lists(each, self.starts) for each in spoken]

    def open_to(self, query: Query) -> Array:
        """The samples in takes that have the query's limbs, but for the query's own."""
        needed = set(query.groups)
        able = [needed.issubset(entry.groups) for entry in self.entries]
        allowed = np.repeat(able, np.diff(self.offsets))
        for offset, entry in zip(self.offsets, self.entries, strict=False):
            if entry is query.entry:
                first, last = int(query.start * RATE), int(np.ceil(query.end * RATE))
                allowed[offset : offset + len(entry)][first : last + 1] = False
        return allowed


def search(
    library: Library, query: Query, progress: Progress = silent, exhaustive: bool = False
) -> list[Hit]:
    """The best first. `exhaustive` warps the query against every sample, without the index."""
    allowed, sides = library.open_to(query), (False, True)[: 1 + query.mirrored]
    span = slice(round(query.start * RATE), round(query.end * RATE) + 1)
    found, meaning = [], _meaning(query, span)
    akin = meanings.likeness(meaning, library.actions, span.stop - span.start)
    for side in sides:
        report = stage(progress, side / len(sides), (side + 1) / len(sides))
        vectors = query.entry.vectors.astype(np.float32)
        vectors = mirrored(vectors) if side else vectors
        groups = tuple(group.twin if side else group for group in query.groups)
        chosen = allowed
        if not exhaustive:
            spoken = words(vectors)[span]
            told = stage(report, 0, 0.5)
            chosen = _candidates(library, spoken, groups, allowed, akin, query, told)
        if (samples := np.flatnonzero(chosen)).size:
            starts = library.starts[samples] | (np.diff(samples, prepend=-2) > 1)
            bounce = bounce_of(vectors[span])
            rows = rows_of(vectors, query.entry.starts, groups, bounce)[span]
            theirs = rows_of(library.vectors[samples], starts, groups, bounce)
            matches = match(rows, theirs, starts, stage(report, 0.5, 1))
            scores = 0.5 ** (matches.distances / np.hypot(movement(rows), CALM)) ** 2
            scores = np.where(akin[samples] < 0, scores, _both(scores, akin[samples]))
            found.append((scores, samples[matches.firsts], samples, np.full(len(samples), side)))
    if not found:
        return []
    scores, firsts, lasts, flips = map(np.concatenate, zip(*found, strict=True))
    return _apart(library, scores, firsts, lasts, flips, query.count)


def search_word(library: Library, text: str, count: int = 20) -> list[Hit]:
    """The stretches that are recognised as what `text` names, the surest first."""
    column, hits = meanings.class_of(text), []
    for take, entry in enumerate(library.entries):
        for first, stop, score in meanings.stretches(entry, column):
            hits.append(Hit(take, first / RATE, (stop - 1) / RATE, score, False))
    return sorted(hits, key=lambda hit: -hit.score)[:count]


def _meaning(query: Query, span: slice) -> Array:
    """An action is of the whole body, so it says nothing about a part of it."""
    is_whole = len(query.groups) == len(Group)
    return meanings.meaning(query.entry.actions[span]) * is_whole


def _both(by_poses: Array, by_meaning: Array) -> Array:
    """Two performers' kicks have other poses, but the same meaning. A copy has both."""
    return by_poses ** (1 - MEANT) * (1 - MEANT + MEANT * by_meaning) ** 3


def _candidates(
    library: Library,
    spoken: Array,
    groups: tuple[Group, ...],
    allowed: Array,
    akin: Array,
    query: Query,
    progress: Progress,
) -> Array:
    """The samples that lead up to where the groups' best sequences end together."""
    cells = np.arange(0, len(allowed), CELL)
    shares = np.zeros(len(cells), np.float32)
    for done, group in enumerate(groups):
        progress(done / len(groups))
        ends = np.maximum.reduceat(library.lists[group].follow(spoken[:, group]) * allowed, cells)
        padded = np.pad(ends, 1)
        shares += np.maximum(ends, np.maximum(padded[:-2], padded[2:])) / len(groups)
    shares += MEANT * np.maximum.reduceat(np.maximum(akin, 0) * allowed, cells)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares >= LEAST_SHARE)]
    room = max(CANDIDATES, CANDIDATE_LENGTHS * query.count * len(spoken)) // CELL
    lead = LONGEST_STEP * len(spoken) // CELL + 1
    chosen = np.zeros(len(cells), bool)
    for cell in order.tolist():
        window = chosen[max(cell - lead, 0) : cell + 2]
        room -= len(window) - int(window.sum())
        window[:] = True
        if room <= 0:
            break
    return np.repeat(chosen, CELL)[: len(allowed)] & allowed


def _apart(
    library: Library, scores: Array, firsts: Array, lasts: Array, sides: Array, count: int
) -> list[Hit]:
    """The best stretches that share no sample."""
    hits: list[Hit] = []
    scores = np.where(lasts > firsts, scores, 0)
    while len(hits) < count and scores[best := scores.argmax()] >= LEAST_SCORE:
        first, last = firsts[best], lasts[best]
        take = int(np.searchsorted(library.offsets, first, side="right")) - 1
        start, end = ((sample - library.offsets[take]) / RATE for sample in (first, last))
        hits.append(Hit(take, float(start), float(end), float(scores[best]), bool(sides[best])))
        scores[(firsts <= last) & (lasts >= first)] = 0
    return hits
