"""Stretches of one kind, and which of them are only the way from one behaviour to the next."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array
from .descriptors import Descriptors
from .links import CELL_RATE
from .names import suggest

LONGEST_PASSAGE = 3.0  # seconds, at a Detail of 0; none at 1
LONGEST_LEAD = 1.7  # the same at either end of the take
PASSAGE_SHARE = 0.45  # of the shorter neighbour's length


@dataclass(frozen=True)
class Run:
    kind: int
    start: float  # seconds
    end: float
    transition: float | None  # the length of the change into it; None until measured

    @property
    def length(self) -> float:
        return self.end - self.start


def find_runs(kinds: Array, hard_cuts: dict[int, float], duration: float) -> list[Run]:
    """`kinds` is by cell, and `hard_cuts` gives exact times by cell."""
    cells = sorted({0, *hard_cuts, *(np.flatnonzero(np.diff(kinds)) + 1).tolist()})
    times = [*(hard_cuts.get(cell, cell / CELL_RATE) for cell in cells), duration]
    return [
        Run(int(kinds[cell]), start, end, 0.0 if cell == 0 or cell in hard_cuts else None)
        for cell, start, end in zip(cells, times, times[1:], strict=False)
    ]


def without_passages(descriptors: Descriptors, runs: list[Run], detail: float) -> list[Run]:
    """Turns the likes of sitting down into transitions, and adds a lead-in to what it starts.

    A passage is brief beside its neighbours, occurs once, and is nothing with a name.
    """
    occurrences = Counter(run.kind for run in runs)

    def is_passage(run: Run, longest: float, *neighbours: Run) -> bool:
        longest = min(longest, *(PASSAGE_SHARE * other.length for other in neighbours))
        return (
            run.length <= (1 - detail) * longest
            and occurrences[run.kind] == 1
            and not suggest(descriptors, descriptors.span(run.start, run.end))
        )

    kept = runs[:2]
    for after in runs[2:]:
        before, run = kept[-2:]
        soft = run.transition is None and after.transition is None
        if soft and before.kind != after.kind and is_passage(run, LONGEST_PASSAGE, before, after):
            middle = (run.start + run.end) / 2
            kept[-2] = replace(before, end=middle)
            kept[-1] = replace(after, start=middle, transition=run.length)
        else:
            kept.append(after)
    if len(kept) > 1 and kept[1].transition is None and is_passage(kept[0], LONGEST_LEAD, kept[1]):
        kept[:2] = [replace(kept[1], start=0.0, transition=0.0)]
    if (
        len(kept) > 1
        and kept[-1].transition is None
        and is_passage(kept[-1], LONGEST_LEAD, kept[-2])
    ):
        kept[-2:] = [replace(kept[-2], end=kept[-1].end)]
    return kept
