"""Noticing markers that have changed labels, and changing them back.

Two things give a swap away: each marker jumps to where the other was heading, and both leave
their usual distances from their neighbours. For each suspect set of pairs, the cheapest way to
switch between "as labelled" and "swapped" over the take is found by dynamic programming.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.progress import Progress, silent
from .body import Mounts
from .gaps import is_seen
from .links import PLAY, SURE, SWERVE, Links, median_seen
from .sides import Move, side_changes

FASTEST = 1.5  # sizes a second by which a marker may stray in a long gap
EVIDENCE = 0.05  # seconds; the samples within it count as one look at a distance
UNSEEN = 0.7  # the cost of a distance that is not seen: that of one tolerance
JUMP = 2.5  # tolerances from its course, from which a marker is a suspect
SWITCH = 3.0  # the cost of labels changing at all
WORTH = 4.0  # the fall in cost from which a swap is believed
APART = 0.01  # sizes, within which it makes no difference which marker is which
MOST_TRIALS = 300
ROUNDS = 3  # one marker may be in several swaps at once


@dataclass(frozen=True)
class Swap:
    markers: tuple[int, int]
    first: int  # sample
    stop: int


@dataclass(frozen=True, eq=False)
class _Courses:
    """For each frame but the first, where each marker was heading and where it is next seen."""

    last: Array  # (frames - 1, markers, 3); NaN before it is first seen
    step: Array  # its motion in a frame, by then
    since: Array  # (frames - 1, markers), the frame of `last`
    next: Array
    until: Array
    noise: Array  # (markers,)
    rate: float
    size: float

    @classmethod
    def of(cls, positions: Array, rate: float, size: float) -> "_Courses":
        seen, frames = is_seen(positions), np.arange(len(positions))[:, None]
        since = np.maximum.accumulate(np.where(seen, frames, 0))[:-1]
        until = np.minimum.accumulate(np.where(seen, frames, frames[-1])[::-1])[::-1][1:]
        steps = np.nan_to_num(np.diff(positions, axis=0, prepend=np.nan))
        noise = np.nan_to_num(median_seen(length(np.diff(positions, 2, axis=0))))
        own = np.arange(seen.shape[1])
        last, step, following = positions[since, own], steps[since, own], positions[until, own]
        return cls(last, step, since, following, until, noise + PLAY * size, rate, size)

    def misses(self, at: Array | slice, old: Array, new: Array) -> Array:
        """By how many tolerances the marker `new` is off the course of `old`. NaN if unknown."""
        frames = self.until[at, new] - self.since[at, old]
        seconds, step = frames / self.rate, self.step[at, old]
        carried = np.minimum(frames, max(EVIDENCE * self.rate, 1))
        stray = np.minimum(SWERVE * seconds**2 / 2, FASTEST * seconds) * self.size
        tolerance = self.noise[old] + 0.25 * carried * length(step) + stray
        return (
            length(self.next[at, new] - self.last[at, old] - carried[..., None] * step) / tolerance
        )


def unswapped(
    positions: Array, mounts: Mounts, rate: float, progress: Progress = silent
) -> tuple[Array, list[Swap]]:
    """The positions with the right labels, and the swaps that were undone."""
    positions, size = positions.copy(), mounts.body.anatomy.size
    undone: dict[tuple[int, int], Array] = {}
    for done in range(ROUNDS if len(positions) > 2 else 0):
        links, courses = Links.of(positions, mounts), _Courses.of(positions, rate, size)
        moves = _suspects(positions, links, courses)
        moves = [
            move for move in moves if all(mounts.reaches[pair] > APART * size for pair in move)
        ]
        moves += side_changes(mounts) if moves else []
        trials = []
        for number, move in enumerate(moves):
            progress((done + number / len(moves)) / ROUNDS)
            trials.append((*_best_path(positions, links, courses, move), move))
        # A swap strains its neighbours' distances too, so they wait until it is undone.
        touched: set[int] = set()
        for gain, swapped, move in sorted(trials, key=lambda trial: -trial[0]):
            markers = np.ravel(move)
            if gain < WORTH or touched & set(markers):
                continue
            if touched:
                gain, swapped = _best_path(positions, links, courses, move)
            if gain >= WORTH:
                touched |= set(markers)
                swapped = _right_way_round(positions, mounts, links, move, swapped)
                positions[swapped] = positions[swapped][:, _order(move, len(mounts.bones))]
                undone |= {pair: undone.get(pair, False) ^ swapped for pair in move}
        if not touched:
            break
    swaps = [Swap(pair, *run) for pair, mask in undone.items() for run in runs(mask).tolist()]
    return positions, sorted(swaps, key=lambda swap: swap.first)


def _order(move: Move, markers: int) -> Array:
    order = np.arange(markers)
    order[np.ravel(move)] = np.ravel(np.array(move)[:, ::-1])
    return order


def _suspects(positions: Array, links: Links, courses: _Courses) -> list[Move]:
    everyone = np.arange(positions.shape[1])
    stays = courses.misses(slice(None), everyone, everyone)
    frames, jumpers = np.nonzero((stays > JUMP) & is_seen(positions[1:]))
    counts: Counter[Move] = Counter()
    for frame in np.unique(frames):
        own = jumpers[frames == frame]
        crossed = np.nan_to_num(courses.misses(frame, everyone, own[:, None]), nan=np.inf)
        pairs: list[tuple[int, int]] = []
        for row in np.argsort(crossed.min(axis=1)):
            taken = np.ravel(pairs).astype(int)
            crossed[row, taken] = np.inf
            other = int(crossed[row].argmin())
            if own[row] not in taken and crossed[row, other] < min(
                JUMP, stays[frame, own[row]] / 2
            ):
                pairs.append((min(int(own[row]), other), max(int(own[row]), other)))
        counts.update([(pair,) for pair in pairs] + [tuple(sorted(pairs))] * (len(pairs) > 1))

    # A swap in a gap, or of two markers that touch, makes no jump but strains both.
    strains = links.strains(positions, links.ends, np.arange(len(links.usual)))
    strained = links.count(strains > SURE / 2, len(everyone)) > 0
    together = np.triu(strained.T.astype(np.float32) @ strained, 1)
    together /= max(2 * EVIDENCE * courses.rate, 2)
    for a, b in zip(*np.nonzero(together >= 1), strict=True):
        frames = np.flatnonzero(strained[:, a] & strained[:, b])
        move = ((int(a), int(b)),)
        extra = _extra_strain(positions[frames[:: len(frames) // 200 + 1]], links, move)
        if (extra < -2).mean() * together[a, b] >= 0.5:
            counts[move] += 1
    return [move for move, _ in counts.most_common(MOST_TRIALS)]


def _cost(tolerances: Array, unknown: float) -> Array:
    return np.nan_to_num(np.log1p(np.minimum(tolerances, 4 * SURE) ** 2), nan=unknown)


def _extra_strain(positions: Array, links: Links, move: Move) -> Array:
    """What the move adds to the cost of the distances, in each frame."""
    moved = _order(move, positions.shape[1])[links.ends]
    changed = np.flatnonzero((moved != links.ends).any(axis=0))
    new, old = (_cost(links.strains(positions, e, changed), UNSEEN) for e in (moved, links.ends))
    return (new - old).sum(axis=1)


def _best_path(
    positions: Array, links: Links, courses: _Courses, move: Move
) -> tuple[float, Array]:
    """How much it saves to make the move in some frames, and those frames (Viterbi)."""
    markers = np.ravel(move)
    others = _order(move, positions.shape[1])[markers]
    extra = _extra_strain(positions, links, move) / max(EVIDENCE * courses.rate, 1)
    stays, crosses = (_cost(courses.misses(slice(None), markers, m), 0) for m in (markers, others))
    # A marker that comes back from a gap is judged once, and not in every frame of the gap.
    switches = SWITCH + 2 * (crosses - stays).sum(axis=1)
    switches = np.where(
        is_seen(positions[1:, markers]).any(axis=1), switches, 2 * SWITCH + np.maximum(switches, 0)
    )
    plain, swapped = 0.0, SWITCH + float(extra[0])
    choices = []
    for switch, strain in zip(switches.tolist(), extra[1:].tolist(), strict=True):
        choices.append((swapped + switch < plain, plain + switch < swapped))
        plain, swapped = min(plain, swapped + switch), min(swapped, plain + switch) + strain
    path = [swapped + SWITCH < plain]
    for choice in reversed(choices):
        path.append(path[-1] != choice[path[-1]])
    return -min(plain, swapped + SWITCH), np.array(path[::-1])


def _right_way_round(
    positions: Array, mounts: Mounts, links: Links, move: Move, swapped: Array
) -> Array:
    """The usual distances are those of most of the take, which may itself be the swapped part."""
    order = _order(move, positions.shape[1])
    some = slice(None, None, len(positions) // 500 + 1)
    mended = np.where(swapped[some, None, None], positions[some, order], positions[some])
    ends = links.ends[:, links.rigid]
    own, other = (
        np.nansum(
            np.abs(median_seen(length(mended[:, a] - mended[:, b])) - mounts.reaches[tuple(ends)])
        )
        for a, b in (ends, order[ends])
    )
    return ~swapped if other < own - 5 * PLAY * mounts.body.anatomy.size else swapped
