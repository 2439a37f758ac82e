"""Carrying drafts through their entries. Performers wait for each other at those they share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..algorithms.numerics.progress import Progress, stage
from ..scene.schema import Entry
from .drafts import Draft, reading
from .job import Job, Outcome
from .performance.casts import listed
from .performance.steps import TOGETHER
from .steps import STEPS
from .steps.step import Made

R = TypeVar("R", bound=Outcome)
Finish = Callable[[list[Draft], Progress], Callable[[], R | Job[R]]]


@dataclass(frozen=True, eq=False)
class Run:
    draft: Draft
    left: tuple[Entry, ...]
    known: Mapping[Any, Any] = field(default_factory=dict)  # what readers have given


def advance(
    runs: Sequence[Run], finish: Finish[R], span: tuple[float, float], progress: Progress
) -> Callable[[], R | Job[R]]:
    """Computes all that is left, within a span of the progress.

    A step that reads from Blender what is not known begins a new job, since it needs the take at
    its place.
    """
    if not (due := _due(runs)):
        return finish([run.draft for run in runs], progress)
    (done, end), entry = span, runs[due[0]].left[0]
    step, cost = STEPS[entry.step], sum(_cost(runs[index].left[0]) for index in due)
    until = done + (end - done) * cost / (sum(_cost(e) for run in runs for e in run.left) or 1)

    def compute(read: list[Any], progress: Progress) -> Callable[[], R | Job[R]]:
        moved = _stepped([runs[index] for index in due], read, stage(progress, done, until))
        further = dict(zip(due, moved, strict=True))
        later = [further.get(index, run) for index, run in enumerate(runs)]
        return advance(later, finish, (until, end), progress)

    is_on = any(runs[index].left[0].enabled for index in due)
    if is_on and step.read and any(step.read not in runs[index].known for index in due):
        drafts = [runs[index].draft for index in due]
        return reading(drafts, step.read, step.completed(entry.settings), compute)
    return compute([runs[index].known.get(step.read) for index in due], progress)


def _cost(entry: Entry) -> float:
    return STEPS[entry.step].cost * entry.enabled


def are_shared(one: Entry, other: Entry) -> bool:
    """Whether they are two performers' parts in one step."""
    return bool(
        one.seat and other.seat and (one.seat.token, one.step) == (other.seat.token, other.step)
    )


def _due(runs: Sequence[Run]) -> list[int]:
    """Those whose next entry can be computed now, the leading performer first."""
    for index, (entry, *_) in ((i, run.left) for i, run in enumerate(runs) if run.left):
        if not entry.seat:
            return [index]
        due = [i for i, run in enumerate(runs) if any(are_shared(entry, e) for e in run.left)]
        if all(are_shared(entry, runs[i].left[0]) for i in due):
            return sorted(due, key=lambda i: entry.seat.cast.index(runs[i].left[0].seat.performer))
    return []


def _stepped(runs: Sequence[Run], read: Sequence[Any], progress: Progress) -> list[Run]:
    entries = [run.left[0] for run in runs]
    (entry, *_), moving = entries, [each.enabled for each in entries]
    step, cast = STEPS[entry.step], [run.draft.given(r) for run, r in zip(runs, read, strict=True)]
    settings = step.completed(entry.settings)
    made: list[Made | None] = [None] * len(runs)
    if any(moving) and entry.seat:
        made = TOGETHER[step.name](step, cast, moving, settings, progress)
    elif any(moving):
        made = [step.apply(cast[0], settings, progress)]
    drafts = [
        run.draft.having(each, given.take, result)
        for run, each, given, result in zip(runs, entries, cast, made, strict=True)
    ]
    present = {each.seat.performer for each in entries if each.seat}
    if gone := [name for name in (entry.seat.cast if entry.seat else ()) if name not in present]:
        alone = f"{step.label} ran again without {listed(gone)}, whose take is gone or edited."
        drafts[0] = replace(drafts[0], warnings=(*drafts[0].warnings, alone))
    return [
        replace(run, draft=new, left=run.left[1:]) for run, new in zip(runs, drafts, strict=True)
    ]
