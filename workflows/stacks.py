"""Running steps: adding one to the current take's stack, and changing one that is in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Object

from ..algorithms.feet.soles import Underfoot
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, stage
from ..scene import records
from ..scene.schema import Entry, LastJob, Seat
from . import recipes, root_motion
from .company.stacked import with_faces
from .diagnosing import Comparison, Diagnosed, examine
from .drafts import Draft, reading
from .job import Commit, Job
from .performance import casts
from .performance.steps import TOGETHER
from .recipes import Stack, Start
from .running_steps import Finish, R, Run, advance, are_shared
from .steps import STEPS, floor
from .steps.step import Settings


@dataclass(frozen=True, kw_only=True)
class Stacked(Diagnosed):
    found: Mapping[str, Any]  # by step


Plan = tuple[Start, Sequence[Entry]]  # with all the entries that its stack is to have


def through(plans: Sequence[Plan], finish: Finish[R], share: float = 1.0) -> Job[R]:
    """The job that brings the stacks to these entries, in that share of its time.

    Others with a part in a step that runs again are worked out too, but are not changed.
    """
    lefts = {s.draft.take.armature: tuple(entries[len(s.draft.entries) :]) for s, entries in plans}
    starts, entries = [start for start, _ in plans], list(lefts.values())
    for other in _partners(lefts):
        stack = _stack(other)
        starts.append(recipes.beneath(stack, other, stack.recipe.entries))
        left = stack.recipe.entries[len(starts[-1].draft.entries) :]
        entries.append(left[: max(index for index, each in enumerate(left) if each.seat) + 1])
    count = len(plans)

    def compute(progress: Progress) -> Any:
        pairs = zip(starts, entries, strict=True)
        runs = [Run(recipes.with_corrections(start), left) for start, left in pairs]
        return advance(
            runs, lambda drafts, told: finish(drafts[:count], told), (0, share), progress
        )

    return Job(compute)


def _stack(armature: Object) -> Stack | None:
    try:
        return recipes.stack_of(recipes.shown_result(armature), armature)
    except UserError:
        return None


def _partners(entries: Mapping[Object, Sequence[Entry]]) -> list[Object]:
    """The other armatures whose stacks share any of these entries."""

    def seats_of(armature: Object) -> Iterable[Seat]:
        stack = None if armature in entries else _stack(armature)
        own = stack.recipe.entries if stack else entries.get(armature, ())
        return (each.seat for each in own if each.seat)

    return casts.partners(list(entries), seats_of)


def check_together(names: Iterable[str], starts: Sequence[Start]) -> None:
    if len(starts) < 2:
        return
    if alone := [STEPS[name].label for name in names if name not in TOGETHER]:
        raise UserError(f"{alone[0]} works on one performer at a time: run it on each alone")
    casts.check_clocks([start.draft.take for start in starts])


def _write(
    start: Start,
    draft: Draft,
    last_job: LastJob,
    name: str = "",
    compared: Comparison | None = None,
) -> Stacked:
    draft = replace(draft, marks=recipes.final_marks(start, draft))
    left_behind = _left_behind(start, draft)
    slot, warnings = recipes.write(start, draft, last_job, name)
    warnings += left_behind
    message = draft.message() or f'The take is "{slot.name}"'
    if not compared:
        return Stacked(message, warnings, found=draft.found)
    message, warnings = f"{message}. {compared.text()}", warnings + compared.warnings()
    return Stacked(message, warnings, found=draft.found, faults=compared.after.faults)


def _left_behind(start: Start, draft: Draft) -> tuple[str, ...]:
    """Where a new step has changed one performer's time or place, and not the others'."""
    if start.replaced or draft.entries[-1].seat:
        return ()
    is_moved = draft.mirrored != start.draft.mirrored or draft.times is not None
    others = casts.on_stage_with(draft.take.armature) if is_moved or "ground" in draft.found else ()
    names = [each.name for each in others if each not in casts.others_selected()]
    return (f"It no longer keeps together with {casts.listed(names)}.",) if names else ()


def add(
    armature: Object, name: str, settings: Settings, partners: Sequence[Object] = ()
) -> Job[Stacked]:
    """A step that mends the feet also says how they were before and after."""
    cast, step = [armature, *partners], STEPS[name]
    starts, seats = (
        [root_motion.prepared(recipes.on_top(each), [Entry(name, settings)]) for each in cast],
        casts.new_seats(cast),
    )
    check_together([name], starts)
    olds, entries = [s.draft for s in starts], [Entry(name, settings, seat=seat) for seat in seats]

    def compute(underfoot: list[Underfoot], progress: Progress) -> Any:
        def finish(drafts: list[Draft], progress: Progress) -> Commit[Stacked]:
            compared: list[Comparison | None] = [None] * len(drafts)
            for index, (old, new, under) in enumerate(zip(olds, drafts, underfoot, strict=False)):
                told = stage(stage(progress, 0.4, 1), index / len(olds), (index + 1) / len(olds))
                found = examine(old, under, stage(told, 0, 0.5))
                compared[index] = Comparison.of(old, found, new, under, stage(told, 0.5, 1))

            def write(index: int) -> Stacked:
                last_job = LastJob(len(olds[index].entries))
                return _write(starts[index], drafts[index], last_job, compared=compared[index])

            return lambda: casts.committed(cast, write, seats)

        known = [{floor.read: each} for each in underfoot] or [{}] * len(olds)
        runs = [Run(old, (entry,), k) for old, entry, k in zip(olds, entries, known, strict=True)]
        return advance(runs, finish, (0, 0.4 if underfoot else 1), progress)

    if step.read is floor.read:
        return Job(lambda _: reading(olds, floor.read, step.completed(settings), compute))
    return Job(lambda progress: compute([], progress))


def stack_with(armature: Object, index: int) -> Stack:
    slot = recipes.shown_result(armature)
    if not (stack := recipes.stack_of(slot, armature)):
        raise UserError(recipes.why_no_stack(slot, armature))
    if not 0 <= index < len(stack.recipe.entries):
        last = len(stack.recipe.entries) - 1
        raise UserError(f"The stack has no step {index}: choose one from 0 to {last}")
    return stack


def change(armature: Object, stack: Stack, changes: Mapping[int, Entry | None]) -> Job[Stacked]:
    """Runs the stack again with other entries at some places. None removes one.

    Performers who share a step from there on run theirs again too, and share its change.
    """
    olds = stack.recipe.entries
    cast = [armature, *_partners({armature: olds[min(changes, default=0) :]})]
    plans, last_jobs, names = [], [], []
    for each in cast:
        own = stack if each == armature else _stack(each)
        recipe = own.recipe
        changed = [changes.get(index, entry) for index, entry in enumerate(olds)]
        if each != armature:
            changed = [_following(entry, olds, changes) for entry in recipe.entries]
        entries, first = [*filter(None, changed)], recipe.last_job.first
        plans.append((root_motion.prepared(recipes.beneath(own, each, entries), entries), entries))
        last_jobs.append(replace(recipe.last_job, first=len([*filter(None, changed[:first])])))
        # The name that scripts and lists know stays, unless it names a step that is gone.
        names.append(records.SEAL.get(own.result).name if all(changed) else "")

    def finish(drafts: list[Draft], progress: Progress) -> Commit[Stacked]:
        def write(index: int) -> Stacked:
            return _write(plans[index][0], drafts[index], last_jobs[index], names[index])

        return lambda: casts.committed(cast, write)

    again = plans[0][1][len(plans[0][0].draft.entries) :]
    return with_faces(through(plans, finish), [start for start, _ in plans], again)


def _following(
    entry: Entry, olds: Sequence[Entry], changes: Mapping[int, Entry | None]
) -> Entry | None:
    """A partner's entry. Auto may have left it off, and then only the switch puts it on."""
    for index, new in changes.items():
        if are_shared(entry, old := olds[index]):
            enabled = entry.enabled if new and new.enabled == old.enabled else new and new.enabled
            return new and replace(entry, settings=new.settings, enabled=bool(enabled))
    return entry
