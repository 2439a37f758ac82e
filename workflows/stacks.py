"""Running steps: adding one to the current take's stack, and changing one that is in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, stage
from ..scene import records
from ..scene.schema import Entry, LastJob
from . import recipes, root_motion
from .diagnosing import Comparison, Diagnosed, examine
from .drafts import Draft
from .job import Commit, Job, Outcome
from .recipes import Stack, Start
from .steps import STEPS, floor
from .steps.step import Settings

R = TypeVar("R", bound=Outcome)
Finish = Callable[[Draft, Progress], Callable[[], R | Job[R]]]


@dataclass(frozen=True, kw_only=True)
class Stacked(Diagnosed):
    found: Mapping[str, Any]  # by step


def through(
    start: Start, entries: Sequence[Entry], finish: Finish[R], share: float = 1.0
) -> Job[R]:
    """The job that brings the stack to these entries, in that share of its time."""
    left = entries[len(start.draft.entries) :]
    return Job(
        lambda progress: advance(
            recipes.with_corrections(start), left, finish, (0, share), progress
        )
    )


def advance(
    draft: Draft,
    left: Sequence[Entry],
    finish: Finish[R],
    span: tuple[float, float],
    progress: Progress,
    known: Mapping[Any, Any] | None = None,
) -> Callable[[], R | Job[R]]:
    """Computes entries within a span of the progress. `known` holds what readers have given.

    Any other step that reads from Blender begins a new job, since it needs the take at its place.
    """
    if not left:
        return finish(draft, progress)
    (entry, *rest), (done, end) = left, span
    step, costs = STEPS[entry.step], [STEPS[each.step].cost * each.enabled for each in left]
    until = done + (end - done) * costs[0] / (sum(costs) or 1)

    def compute(read: Any, progress: Progress) -> Callable[[], R | Job[R]]:
        made = draft.after(entry, read, stage(progress, done, until))
        return advance(made, rest, finish, (until, end), progress, known)

    if entry.enabled and step.read and step.read not in (known or {}):
        return draft.reading(step.read, step.completed(entry.settings), compute)
    return compute((known or {}).get(step.read), progress)


def _writing(
    start: Start,
    draft: Draft,
    last_job: LastJob,
    name: str = "",
    compared: Comparison | None = None,
) -> Commit[Stacked]:
    draft = replace(draft, marks=recipes.final_marks(start, draft))

    def commit() -> Stacked:
        slot, warnings = recipes.write(start, draft, last_job, name)
        message = draft.message() or f'The take is "{slot.name}"'
        if not compared:
            return Stacked(message, warnings, found=draft.found)
        message, warnings = f"{message}. {compared.text()}", warnings + compared.warnings()
        return Stacked(message, warnings, found=draft.found, faults=compared.after.faults)

    return commit


def add(armature: Object, name: str, settings: Settings) -> Job[Stacked]:
    """A step that mends the feet also says how they were before and after."""
    start, step = recipes.on_top(armature), STEPS[name]
    start = root_motion.prepared(start, [Entry(name, settings)])
    old, entry = start.draft, Entry(name, settings)
    last_job = LastJob(len(old.entries))
    if step.read is not floor.read:
        return through(start, (*old.entries, entry), lambda new, _: _writing(start, new, last_job))

    def compute(underfoot: floor.Underfoot, progress: Progress) -> Commit[Stacked]:
        new = old.after(entry, underfoot, stage(progress, 0, 0.4))
        found = examine(old, underfoot, stage(progress, 0.4, 0.7))
        compared = Comparison.of(old, found, new, underfoot, stage(progress, 0.7, 1))
        return _writing(start, new, last_job, compared=compared)

    return Job(lambda _: old.reading(floor.read, step.completed(settings), compute))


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
    entries, last_job = [*filter(None, changed)], recipe.last_job
    last_job = replace(last_job, first=len([*filter(None, changed[: last_job.first])]))
    start = root_motion.prepared(recipes.beneath(stack, armature, entries), entries)
    # The name that scripts and lists know stays, unless it names a step that is gone.
    name = records.SEAL.get(stack.result).name if all(changed) else ""
    return through(start, entries, lambda new, _: _writing(start, new, last_job, name))
