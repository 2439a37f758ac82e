"""Dynamic time warping: the cheapest path through a grid of costs that is given row by row.

The path takes one column in each row, and may begin and end on any (subsequence warping).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array


class WarpSearch:
    """Holds the cheapest path to each column of the last row, within a band that may move on.

    `entries` are the costs of beginning on each column of the band. From row to row a path
    advances by one of the `advances`, in columns, or pays `stay_toll` to stay, for up to
    `longest_stay` rows on one column. Only a `traced` search keeps what `path` needs, which takes
    memory for every row; the others keep `origins`, the column on which each path began.
    """

    def __init__(
        self,
        entries: Array,
        advances: range,
        longest_stay: int = 1,
        stay_toll: float = 0.0,
        traced: bool = False,
    ) -> None:
        self.first = 0  # the column at which the band starts
        self.origins = np.arange(len(entries))
        self._advances = np.array(advances[::-1])
        self._longest_stay, self._stay_toll, self._traced = longest_stay, stay_toll, traced
        # The least total is kept apart, so that single precision lasts for any number of rows.
        self._least, self._totals = 0.0, entries.astype(np.float32)
        self._stays: list[tuple[Array, Array]] = []  # totals and origins, the longest stay first
        self._padded = np.full(advances[-1] + len(entries), np.inf, np.float32)
        self._before = sliding_window_view(self._padded, len(entries))[: len(advances)]
        self._history: list[tuple[int, Array, Array | None, tuple[Array, Array] | None]] = []

    @property
    def totals(self) -> Array:
        """The cost of each path, which is infinite where there is none."""
        return self._totals + self._least

    def move_band(self, shift: int) -> None:
        def moved(totals: Array, origins: Array) -> tuple[Array, Array]:
            blank = np.full(shift, np.inf, np.float32)
            return np.r_[totals[shift:], blank], np.roll(origins, -shift)

        self.first += shift
        self._totals, self.origins = moved(self._totals, self.origins)
        self._stays = [moved(*stay) for stay in self._stays]

    def add_row(self, costs: Array, tolls: Array, leaps: tuple[Array, Array] | None = None) -> bool:
        """False if no path reaches the row. `tolls` (advances, band) are paid on arriving.

        Before it advances, a path may leap: `leaps` holds the places in the band from which each
        column is reached, and the tolls for that, both (choices, band). Not to leap is a choice.
        """
        totals, origins, band = self._totals, self.origins, len(costs)
        leap = stay = None
        if self._stays:
            if leaps:
                choice, totals = _least(totals[leaps[0]] + leaps[1])
                leap = leaps[0], choice
            self._padded[-band:] = totals
            advance, totals = _least(tolls[::-1] + self._before)
            if not self._traced:
                left = np.maximum(np.arange(band) - self._advances.take(advance), 0)
                origins = origins.take(_chosen(*leap)[left] if leap else left)
        else:
            advance, totals = _least(tolls[::-1] + totals)
        kept = self._stays[max(len(self._stays) + 1 - self._longest_stay, 0) :]
        self._stays = [(paid + (costs + self._stay_toll), began) for paid, began in kept]
        self._stays.append((totals + costs, origins))
        totals = self._stays[-1][0]
        if kept:
            choice, totals = _least(np.array([paid for paid, _ in self._stays]))
            origins = _chosen(np.array([began for _, began in self._stays]), choice)
            stay = len(kept) - choice
        if not np.isfinite(least := totals.min()):
            return False
        self._least += float(least)
        self._totals, self.origins = totals - least, origins
        self._stays = [(paid - least, began) for paid, began in self._stays]
        if self._traced:
            self._history.append((self.first, advance, stay, leap))
        return True

    def path(self, column: int) -> tuple[Array, Array]:
        """For each row, the column of the path that ends on `column`, and the columns it leapt."""
        columns, leapt = np.zeros((2, len(self._history)), int)
        row = len(columns) - 1
        while row >= 0:
            first, _, stay, _ = self._history[row]
            arrival = row - (0 if stay is None else int(stay[column - first]))
            columns[arrival : row + 1] = column
            first, advance, _, leap = self._history[arrival]
            column = landed = column - self._advances[advance[column - first]]
            if leap:
                sources, choice = leap
                column = first + sources[choice[landed - first], landed - first]
            leapt[arrival], row = landed - column, arrival - 1
        return columns, leapt


def _least(costs: Array) -> tuple[Array, Array]:
    """In each column, the last row of least cost, and that cost. `argmin` is slow on this axis."""
    least = costs.min(axis=0)
    rows = np.arange(len(costs), dtype=np.int8)[:, None]
    return ((costs == least) * rows).max(axis=0), least


def _chosen(options: Array, rows: Array) -> Array:
    return options.take(rows.astype(np.intp) * len(rows) + np.arange(len(rows)))
