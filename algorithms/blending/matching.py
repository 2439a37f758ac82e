"""Where two clips are most alike near the end of one and the start of the other.

The distance is that of Kovar, Gleicher and Pighin's motion graphs, between point clouds over a
window after the best turn about up. Velocities, contacts and a change of tempo are added.
"""

from dataclasses import dataclass

import numpy as np

from ..motion.errors import UserError
from ..numerics.arrays import Array
from .analysis import AnalysedClip

BLENDS = (0.2, 0.33, 0.5, 0.75, 1.2)  # seconds that are tried for an automatic blend
SHORTEST_BLEND = 0.1  # seconds
TEMPOS = (1.0, 0.8, 1.25, 0.64, 1.56)  # the later clip's window over the earlier one's
SEARCH_SECONDS = 1.3  # that may be dropped from a clip; a slow walk's whole cycle
ROOM = 0.5  # the share of a clip that a join may reach into
MOST_DROPPED = 0.35  # the share of a clip that a join may leave out
TAPS = np.linspace(0, 1, 7)  # where two windows are compared
TAP_WEIGHTS = np.array([1, 2, 3, 3, 3, 2, 1]) / 15
CONTACT_COST = 0.03  # squared sizes, where all the contacts differ
TEMPO_COST = 0.01  # squared sizes, for a tempo of e
NOVELTY_COST = 0.3  # times the squared distance of a dropped pose from all that are kept
DROP_COST = 0.001  # squared sizes for each second dropped
HASTE = 0.35  # seconds; a mismatch counts double if it must be made up in this time
DISTINCT = 0.12  # seconds between two matches of one length
MATCHES = 3  # for each length


@dataclass(frozen=True)
class Match:
    """The windows, both ends included, that are played together."""

    leave: tuple[int, int]  # in the earlier clip
    enter: tuple[int, int]  # in the later one
    turn: float  # about up, which aligns the later clip
    cost: float  # in squared sizes


def find_matches(
    earlier: AnalysedClip, later: AnalysedClip, shown_from: int, blend: float | None
) -> list[Match]:
    """The most promising first. The earlier clip's samples before `shown_from` are taken."""
    rate = earlier.motion.rate
    rooms = _room_to_leave(earlier, shown_from), _room_to_enter(later)
    asked = SHORTEST_BLEND if blend is None else blend
    for clip, (first, last) in zip((earlier, later), rooms, strict=True):
        if last - first < (max(round(asked * rate), 2) if asked else 0):
            advice = "use a longer clip" if blend is None else "shorten the blend"
            raise UserError(
                f'The clip "{clip.name}" is too short for a blend of {asked:.2g} s: {advice}'
            )
    seconds = BLENDS if blend is None else (blend,)
    longest = min(last - first for first, last in rooms)
    lengths = sorted({min(max(round(s * rate), 2), longest) if s else 0 for s in seconds})
    rooms = _sparing_jumps(earlier, later, rooms, lengths[0])
    reach = round(SEARCH_SECONDS * rate + lengths[-1] * np.sqrt(max(TEMPOS)))
    leave = np.arange(max(rooms[0][0], rooms[0][1] - reach), rooms[0][1] + 1)
    enter = np.arange(rooms[1][0], min(rooms[1][1], rooms[1][0] + reach) + 1)
    losses = (
        _losses(earlier, leave[::-1], slice(0, leave[0] + 1))[::-1],
        _losses(later, enter, slice(enter[-1], None)),
    )
    tables = _compare(earlier, later, leave, enter)
    turning = earlier.roams or later.roams
    matches = [
        match
        for length in lengths
        for match in _best_windows(tables, losses, (leave[0], enter[0]), length, turning, rate)
    ]
    return sorted(matches, key=lambda match: match.cost)


Rooms = tuple[tuple[int, int], tuple[int, int]]


def _room_to_leave(clip: AnalysedClip, shown_from: int) -> tuple[int, int]:
    first, last = clip.closing
    return max(first, shown_from, last - int(ROOM * (last - clip.opening[0]))), last


def _room_to_enter(clip: AnalysedClip) -> tuple[int, int]:
    first, last = clip.opening
    return first, min(last, first + int(ROOM * (clip.closing[1] - first)))


def _sparing_jumps(earlier: AnalysedClip, later: AnalysedClip, rooms: Rooms, needed: int) -> Rooms:
    """As far clear of the jumps as leaves `needed` samples to blend in."""
    (leave, end), (start, enter) = rooms
    if earlier.jump:
        leave = max(leave, min(earlier.jump[1], end - needed))
    if later.jump:
        enter = min(enter, max(later.jump[0], start + needed))
    return (leave, end), (start, enter)


def _losses(clip: AnalysedClip, inward: Array, kept: slice) -> Array:
    """The cost of dropping the clip's end up to each of the samples, which lead away from it."""
    dropped = np.arange(len(inward))
    novelty = np.maximum.accumulate(clip.novelty(inward, kept))
    losses = NOVELTY_COST * novelty**2 * np.minimum(dropped / (0.2 * clip.motion.rate), 1)
    losses += DROP_COST * dropped / clip.motion.rate
    return np.where(dropped > MOST_DROPPED * len(clip.motion), np.inf, losses)


def _compare(
    earlier: AnalysedClip, later: AnalysedClip, leave: Array, enter: Array
) -> tuple[Array, Array]:
    """For each pair of samples: the distance is `fixed - 2 real(turnable * exp(-i turn))`."""
    a, b = earlier.features, later.features
    norms = [
        (np.abs(f.level[at]) ** 2 + f.vertical[at] ** 2).sum(axis=1)
        for f, at in ((a, leave), (b, enter))
    ]
    fixed = norms[0][:, None] + norms[1] - 2 * a.vertical[leave] @ b.vertical[enter].T
    if earlier.planted is not None and later.planted is not None:
        fixed += CONTACT_COST * (earlier.planted[leave, None] != later.planted[enter]).mean(axis=2)
    return fixed, a.level[leave] @ b.level[enter].conj().T


def _best_windows(
    tables: tuple[Array, Array],
    losses: tuple[Array, Array],
    origin: tuple[int, int],
    length: int,
    turning: bool,
    rate: float,
) -> list[Match]:
    found = []
    for tempo in TEMPOS:
        out = round(2 * length / (1 + tempo))
        into = 2 * length - out
        rows, columns = len(losses[0]) - out, len(losses[1]) - into
        if min(rows, columns) < 1:
            continue
        taps = zip(np.rint(TAPS * out).astype(int), np.rint(TAPS * into).astype(int), strict=True)
        views = [(slice(i, i + rows), slice(j, j + columns)) for i, j in taps]
        fixed, turnable = (
            np.tensordot(TAP_WEIGHTS, [table[view] for view in views], 1) for table in tables
        )
        loss = losses[0][out:, None] + losses[1][:columns]
        mismatch = fixed - 2 * (np.abs(turnable) if turning else turnable.real)
        cost = mismatch * (1 + (HASTE * rate / max(length, 1)) ** 2) / 2 + loss
        cost += TEMPO_COST * np.log(tempo) ** 2
        apart = max(round(DISTINCT * rate), 1)
        for _ in range(MATCHES):
            i, j = divmod(int(cost.argmin()), columns)
            if np.isfinite(cost[i, j]):
                first, second = int(origin[0]) + i, int(origin[1]) + j
                turn = float(np.angle(turnable[i, j])) * turning
                windows = (first, first + out), (second, second + into)
                found.append(Match(*windows, turn, float(cost[i, j])))
            cost[max(i - apart, 0) : i + apart + 1, max(j - apart, 0) : j + apart + 1] = np.inf

    chosen: list[Match] = []
    for match in sorted(found, key=lambda match: match.cost):
        if len(chosen) < MATCHES and all(_apart(match, m) > DISTINCT * rate for m in chosen):
            chosen.append(match)
    return chosen


def _apart(a: Match, b: Match) -> float:
    """Samples between the windows' middles."""
    return max(abs(sum(a.leave) - sum(b.leave)), abs(sum(a.enter) - sum(b.enter))) / 2
