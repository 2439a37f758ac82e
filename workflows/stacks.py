"""Running steps: adding one to the current take's stack, and changing one that is in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, stage
from ..scene import records
from ..scene.schema import Entry
from . import recipes
from .drafts import Draft
from .job import Commit, Job, Outcome
from .recipes import Stack, Start
from .steps import STEPS
from .steps.step import Settings

R = TypeVar("R", bound=Outcome)
Finish = Callable[[Draft, Progress], Callable[[], R | Job[R]]]


@dataclass(frozen=True, kw_only=True)
class Stacked(Outcome):
    found: Mapping[str, Any]  # by step


def through(
    start: Start, entries: Sequence[Entry], finish: Finish[R], share: float = 1.0
) -> Job[R]:
    """The job that brings the stack to these entries, in that share of its time."""
    return onward(start, None, entries[len(start.draft.entries) :], finish, (0, share))


def onward(
    start: Start,
    draft: Draft | None,
    left: Sequence[Entry],
    finish: Finish[R],
    span: tuple[float, float],
) -> Job[R]:
    """A step that reads from Blender begins a new job, since it needs the take at its place."""
    reader = _reader(left[0]) if left else None
    read = reader and reader(
        (draft or start.draft).take, STEPS[left[0].step].completed(left[0].settings)
    )

    def compute(progress: Progress) -> Callable[[], R | Job[R]]:
        now, done = draft or recipes.with_corrections(start), span[0]
        costs = [STEPS[entry.step].cost * entry.enabled for entry in left]
        for index, entry in enumerate(left):
            if index and _reader(entry):
                now.take.anatomy  # noqa: B018 (or the window would wait for it)
                return partial(onward, start, now, left[index:], finish, (done, span[1]))
            share = (span[1] - span[0]) * costs[index] / (sum(costs) or 1)
            now = now.after(entry, read, stage(progress, done, done := done + share))
        return finish(now, lambda fraction: progress(max(fraction, done)))

    return Job(compute)


def _reader(entry: Entry) -> Callable[..., Any] | None:
    return STEPS[entry.step].read if entry.enabled else None


def _written(start: Start, last_job: int, name: str = "") -> Finish[Stacked]:
    def finish(draft: Draft, progress: Progress) -> Commit[Stacked]:
        draft = replace(draft, marks=recipes.final_marks(start, draft))

        def commit() -> Stacked:
            slot, warnings = recipes.write(start, draft, last_job, name)
            return Stacked(
                draft.message() or f'The take is "{slot.name}"', warnings, found=draft.found
            )

        return commit

    return finish


def add(armature: Object, step: str, settings: Settings) -> Job[Stacked]:
    start = recipes.on_top(armature)
    below = start.draft.entries
    return through(start, (*below, Entry(step, settings)), _written(start, len(below)))


def stack_with(armature: Object, index: int) -> Stack:
    slot = recipes.shown_result(armature)
    if not (stack := recipes.stack_of(slot, armature)):
        raise UserError(recipes.why_no_stack(slot, armature))
    if not 0 <= index < len(stack.recipe.entries):
        last = len(stack.recipe.entries) - 1
        raise UserError(f"The stack has no step {index}: choose one from 0 to {last}")
    return stack


def change(armature: Object, stack: Stack, changes: Mapping[int, Entry | None]) -> Job[Stacked]:
    """Runs the stack again with other entries at some places. None removes one."""
    recipe = stack.recipe
    changed = [changes.get(index, entry) for index, entry in enumerate(recipe.entries)]
    entries, last_job = [*filter(None, changed)], len([*filter(None, changed[: recipe.last_job])])
    start = recipes.beneath(stack, armature, entries)
    # The name that scripts and lists know stays, unless it names a step that is gone.
    name = records.SEAL.get(stack.result).name if all(changed) else ""
    return through(start, entries, _written(start, last_job, name))
