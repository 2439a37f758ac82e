"""The costs of warping one signal to another, and the band in which the path is searched.

A row is a moment of the reference, and a column one of the take. Columns are closer in time than
rows, so from row to row the path advances by a whole number of them, within the slope limit.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, dot, squared_distances
from ..numerics.progress import Progress
from ..numerics.time_warping import WarpSearch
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
    advances = range(FEWEST_COLUMNS, int(fine * slope_limit) + 1)
    slopes = (np.array(advances) / fine).astype(np.float32)[:, None]
    strain = SLOPE_COST * np.log(slopes) ** 2
    skip = 0.0 if leaps is None else SKIP_COST / (ROW_RATE * fine)
    width = min(round(2 * BAND_SECONDS * ROW_RATE * fine), len(take))
    band = np.arange(width)
    search = WarpSearch(LATE_START * skip * band, advances, traced=True)

    def best() -> int:
        return search.first + int((search.totals - skip * band).argmin())

    for top in range(0, len(reference), BLOCK):
        progress(top / len(reference))
        first = min(max(best() - width // 2, search.first), len(take) - width) if top else 0
        search.move_band(first - search.first)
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
        for pose, ideal in zip(poses, ideals, strict=True):
            # A slope between two advances is made by alternating them, so both are free.
            choices = vigour * np.maximum(np.abs(slopes - ideal) - 1 / fine, 0) ** 2 + strain
            if not search.add_row(pose, choices, None if leaps is None else (sources, tolls)):
                return None
    return Path(*search.path(best()))
