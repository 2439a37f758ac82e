"""Correcting the runs by what the network recognises in them, where it is sure.

A short behaviour has not repeated itself, so poses alone merge it with a neighbour. A dance never
repeats, so they cut it into many.
"""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from ..learned.actions import CLASSES, name_of, votes
from ..numerics import arrays
from ..numerics.arrays import Array
from .descriptors import RATE, Descriptors, local_mean
from .runs import Run

# The classes that are seldom a part of another behaviour.
DISTINCT = [CLASSES.index(n) for n in ("Walk", "Run", "Jump", "Squat", "Punch", "Kick", "Crawl")]
# Fitted on joined takes of seeds below 24.
STEADY = 0.2  # seconds over which a chance is averaged
CERTAIN = 0.5  # the chance from which a moment or a run is surely of a class
SHORTEST = 0.9  # seconds of a behaviour that is parted from another

FIGURES = 0.5  # the Detail above which a dance is cut into its figures
AROUND, AMID = 10.0, 0.3  # seconds on each side of a run, and the share of dancing in them


def with_actions_apart(
    descriptors: Descriptors, actions: Array, runs: list[Run], shortest: float
) -> list[Run]:
    """No run and no kind holds two actions. One that leaves its kind joins its like."""
    steady = local_mean(actions, STEADY)
    parts = [p for run in runs for p in _parts(descriptors, steady, run, max(shortest, SHORTEST))]
    classes = [_class_of(actions[descriptors.span(part.start, part.end)]) for part in parts]
    seconds = Counter[tuple[int, int]]()
    for part, own in zip(parts, classes, strict=True):
        if own is not None:
            seconds[part.kind, own] += round(RATE * part.length)
    main: dict[int, int] = {}  # each kind's class, longest first
    for (kind, own), _ in seconds.most_common():
        main.setdefault(kind, own)
    spare, moved = max(run.kind for run in runs) + 1, []
    for part, own in zip(parts, classes, strict=True):
        if own is not None and main[part.kind] != own:
            like = (kind for kind, its in main.items() if its == own)
            part = replace(part, kind=next(like, spare + own))
        moved.append(part)
    return _merged(moved)


def with_whole_dances(
    descriptors: Descriptors, actions: Array, runs: list[Run], detail: float
) -> list[Run]:
    if detail > FIGURES:
        return runs
    dance, reach = CLASSES.index("Dance"), int(AROUND * RATE)
    kind, result = max(run.kind for run in runs) + 1, []
    for run in runs:
        span = descriptors.span(run.start, run.end)
        sides = slice(max(span.start - reach, 0), span.stop), slice(span.start, span.stop + reach)
        # A step or a turn is a figure if there is dancing both before and after it.
        is_figure = run.length < AROUND and min(votes(actions[s])[dance] for s in sides) > AMID
        is_dance = is_figure or name_of(actions[span]) == "Dance"
        result.append(replace(run, kind=kind) if is_dance else run)
    # A few odd seconds pass for a dance too easily.
    return _merged(result) if sum(r.length for r in result if r.kind == kind) > AROUND else runs


def _class_of(actions: Array) -> int | None:
    shares = votes(actions)
    return next((index for index in DISTINCT if shares[index] > CERTAIN), None)


def _parts(descriptors: Descriptors, steady: Array, run: Run, shortest: float) -> list[Run]:
    """The run, cut between stretches that are surely of different classes."""
    span = descriptors.span(run.start, run.end)
    stretches = sorted(
        (first, stop, index)
        for index in DISTINCT
        for first, stop in arrays.runs(steady[span, index] > CERTAIN).tolist()
        if stop - first >= shortest * RATE
    )
    parts = [run]
    for (_, stop, before), (first, _, after) in pairwise(stretches):
        cut = (span.start + (stop + first) / 2) / RATE
        if before != after:
            parts[-1:] = [replace(parts[-1], end=cut), replace(run, start=cut, transition=None)]
    return parts


def _merged(runs: list[Run]) -> list[Run]:
    """Neighbours of one kind become one run, unless a hard cut parts them."""
    kept = runs[:1]
    for run in runs[1:]:
        if run.kind == kept[-1].kind and run.transition != 0:
            kept[-1] = replace(kept[-1], end=run.end)
        else:
            kept.append(run)
    return kept
