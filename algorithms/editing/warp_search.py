"""The cheapest way through the grid of two signals, by dynamic programming in a moving band.

A row is a moment of the reference, and a column one of the take. Columns are closer in time than
rows, so from row to row the path advances by a whole number of them, within the slope limit.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Array, dot, squared_distances
from ..numerics.progress import Progress
from .signals import Signal

ROW_RATE = 30.0  # rows a second
FEWEST_COLUMNS = 2  # that the path advances in a row
BAND_SECONDS = 12.0  # of the take, searched on each side of the best path so far
BLOCK = 30  # rows that share a band

# Costs, where a row that matches nothing costs about 2.
SLOPE_COST = 0.03  # for each row, times the squared logarithm of the slope
LEAP_COST = 8.0  # for repeating or dropping a cycle
SKIP_COST = 1.0  # for each second of the take that is left out
LATE_START = 1.2  # leaving out the start costs this many times as much as leaving out the end
STRAY = 0.2  # seconds from a path that was found before, which cost 1

CYCLE_SECONDS = (0.3, 2.5)
SAME_PHASE = 0.15  # of the largest squared distance on the way round, below which a cycle closes
LEAST_SWING = 0.5  # the squared distance, in spreads, that a cycle must reach
LEAP_MARGIN = 0.1  # seconds at the take's ends, which a crossfade needs


@dataclass(frozen=True, eq=False)
class Path:
    columns: Array  # (rows,)
    leaps: Array  # (rows,): the columns leapt just before the advance to each row


def columns_per_row(slope_limit: float) -> int:
    return int(FEWEST_COLUMNS * slope_limit)


def cycle_leaps(take: Signal, fine: int) -> Array:
    """(2, columns): the column one cycle later, and one cycle earlier; else the column itself."""
    rows = np.hstack([take.fixed[::fine], take.scaling[::fine]])
    shortest, longest = (round(seconds * ROW_RATE) for seconds in CYCLE_SECONDS)
    margin = round(LEAP_MARGIN * ROW_RATE)
    distances = np.full((2, longest + 1, len(rows)), np.nan)
    for lag in range(min(longest + 1, len(rows) - 2 * margin)):
        early, late = slice(margin, -margin - lag), slice(margin + lag, -margin)
        gaps = rows[late] - rows[early]
        distances[0, lag, early] = distances[1, lag, late] = dot(gaps, gaps)
    swing = np.maximum.accumulate(distances, axis=1)
    closes = (distances < SAME_PHASE * swing) & (swing > LEAST_SWING)
    closes[:, :-1] &= distances[:, :-1] <= distances[:, 1:]
    closes[:, :shortest] = False
    lags = np.repeat(closes.argmax(axis=1), fine, axis=1)[:, : len(take)] * fine
    return np.clip(np.arange(len(take)) + lags * [[1], [-1]], 0, len(take) - 1)


def cheapest_path(
    take: Signal,
    reference: Signal,
    slope_limit: float,
    leaps: Array | None,
    progress: Progress,
    near: Array | None = None,
) -> Path | None:
    """Covers the whole reference, and any part of the take. None if the take is too short.

    Without `leaps` the take is endless: it costs nothing to leave some of it out.
    `near` holds a column for each row, from which the path should not stray far.
    """
    fine = columns_per_row(slope_limit)
    advances = np.arange(int(fine * slope_limit), FEWEST_COLUMNS - 1, -1)
    slopes = (advances / fine).astype(np.float32)[:, None]
    strain = SLOPE_COST * np.log(slopes) ** 2
    skip = 0.0 if leaps is None else SKIP_COST / (ROW_RATE * fine)
    width = min(round(2 * BAND_SECONDS * ROW_RATE * fine), len(take))
    band, first = np.arange(width), 0
    totals = (LATE_START * skip * band).astype(np.float32)
    padded = np.full(advances[0] + width, np.inf, np.float32)
    before = sliding_window_view(padded, width)[: len(advances)]  # the totals, for each advance
    history: list[tuple[int, Array, Array]] = []
    for top in range(0, len(reference), BLOCK):
        progress(top / len(reference))
        best = first + int((totals - skip * band).argmin()) if top else 0
        shift = min(max(best - width // 2, first), len(take) - width) - first
        totals = np.r_[totals[shift:], np.full(shift, np.inf, np.float32)]
        first += shift
        rows, columns = slice(top, top + BLOCK), slice(first, first + width)
        ours, theirs = take.scaling[columns], reference.scaling[rows]
        poses = squared_distances(reference.fixed[rows], take.fixed[columns])
        vigour = dot(ours, ours) + np.float32(1e-9)
        ideals = theirs @ ours.T / vigour  # the slope at which the velocities agree best
        poses -= vigour * ideals**2
        if near is not None:
            poses += ((first + band - near[rows, None]) / (STRAY * ROW_RATE * fine)) ** 2
        sources = np.vstack([band, *(() if leaps is None else leaps[:, columns] - first)])
        tolls = np.where(sources == band, 0, LEAP_COST + skip * np.maximum(band - sources, 0))
        tolls[1:][sources[1:] == band] = np.inf
        tolls = np.where((sources < 0) | (sources >= width), np.inf, tolls).astype(np.float32)
        sources = np.clip(sources, 0, width - 1)
        for row, (pose, ideal) in enumerate(zip(poses, ideals, strict=True), top):
            # A slope between two advances is made by alternating them, so both are free.
            choices = vigour * np.maximum(np.abs(slopes - ideal) - 1 / fine, 0) ** 2 + strain
            leaving = totals[sources] + tolls
            leap, padded[advances[0] :] = _least(leaving)
            advance, totals = _least(choices + (before if row else totals))
            totals += pose
            if not np.isfinite(best_total := totals.min()):
                return None
            totals -= best_total
            history.append((first, advance, leap))
    return _traced(history, first + int((totals - skip * band).argmin()), advances, leaps)


def _least(costs: Array) -> tuple[Array, Array]:
    """In each column, the row of the least cost, and that cost. `argmin` is slow on this axis."""
    least = costs.min(axis=0)
    rows = np.arange(len(costs), dtype=np.int8)[:, None]
    return ((costs == least) * rows).max(axis=0), least


def _traced(
    history: list[tuple[int, Array, Array]], column: int, advances: Array, leaps: Array | None
) -> Path:
    columns, leapt = np.zeros((2, len(history)), int)
    for row in range(len(history) - 1, 0, -1):
        first, advance, leap = history[row]
        columns[row] = column
        column = landed = column - advances[advance[column - first]]
        if leaps is not None and leap[landed - first]:
            column = leaps[leap[landed - first] - 1, landed]
        leapt[row] = landed - column
    columns[0] = column
    return Path(columns, leapt)
