"""A result's recipe: reading it, finding where a run can start, and writing the new result."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object

from ..algorithms.editing.following import Marks, Traced
from ..algorithms.editing.mirror import Plane
from ..algorithms.numerics.arrays import Array
from ..scene import actions, importing, records, roots, seals, takes, writing
from ..scene.schema import Clock, Entry, LastJob, Recipe
from ..scene.situation import Situation
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing, set_scene_fps
from . import following_layers, results, root_motion
from .company import stacked
from .drafts import Draft
from .job import counted
from .steps import STEPS


@dataclass(frozen=True, eq=False)
class Stack:
    result: Slot
    origin: Slot
    recipe: Recipe

    def times(self, timing: Timing) -> Array:
        return np.interp(timing.seconds(), *self.recipe.times)


def shown_result(armature: Object) -> Slot | None:
    """The current take, or the result for which Before shows it."""
    current, after = takes.current_slot(armature), records.AFTER.get(armature)
    result = after and Slot.find(after, armature)
    return (
        result if current and result and records.SOURCE.get(result) == current.action else current
    )


def why_no_stack(slot: Slot | None, armature: Object) -> str:
    if not (slot and (recipe := records.RECIPE.get(slot))):
        return "The take has no steps yet: run Smooth, or any other tool"
    if unknown := [entry.step for entry in recipe.entries if entry.step not in STEPS]:
        return f'The step "{unknown[0]}" is from a newer Smooth & Segment: update the add-on'
    if not records.ORIGIN.get(slot):
        return "The take that these steps ran on is deleted, so the next tool starts a new stack"
    if not seals.has_our_keys(slot, armature):
        return "The keys are edited by hand, so the next tool starts a new stack on them"
    return ""


def stack_of(slot: Slot | None, armature: Object) -> Stack | None:
    if why_no_stack(slot, armature):
        return None
    return Stack(slot, Slot.find(records.ORIGIN.get(slot), armature), records.RECIPE.get(slot))


@dataclass(frozen=True, eq=False)
class Start:
    """Where a run begins, and what its result will take the place of."""

    draft: Draft
    origin: Slot | None  # None where that is what the NLA plays
    fps: float
    basis: str
    traced: Traced
    shown: Slot | None  # what the armature plays now
    shown_timing: Timing
    replaced: Draft | None = None  # that, as far as it is known without its keys, if it may go
    faces: dict[object, Array] = field(default_factory=dict)  # as smoothed ahead of the writing


def _basis(origin: Slot, armature: Object) -> str:
    roles = sorted((records.ROLES.get(armature) or {}).items())
    return hashlib.sha1(repr((seals.keys_digest(origin), roles)).encode()).hexdigest()


def draft_of(take: Take, stack: Stack | None = None) -> Draft:
    slot, timing = take.slot, take.timing
    recipe, sealed = slot and records.RECIPE.get(slot), slot and records.SEAL.get(slot)
    return Draft(
        take,
        results.marks_of(slot, timing),
        Situation.of(take.armature, take.rig),
        stack.recipe.entries if stack else (),
        stack.times(timing) if stack else timing.seconds(),
        bool(stack and stack.recipe.mirrored),
        recipe.name_parts if recipe and sealed and sealed.name == take.name else (take.name,),
    )


def on_top(armature: Object) -> Start:
    """For more steps on the current take. It stays as it is."""
    take = takes.current_take(armature)
    stack, slot = stack_of(take.slot, armature), take.slot
    draft = draft_of(take, stack)
    if stack:
        origin, fps, basis = stack.origin, stack.recipe.fps, stack.recipe.basis
        traced = stack.recipe.traced
    else:
        origin, fps, basis = slot, take.timing.fps, _basis(slot, armature) if slot else ""
        traced = Traced(take.timing.duration)
    traced = traced.updated(draft.marks, draft.origin_times, take.timing.rate, draft.mirrored)
    return Start(draft, origin, fps, basis, traced, slot, take.timing)


def beneath(stack: Stack, armature: Object, entries: Sequence[Entry]) -> Start:
    """For a run that ends in these entries, and replaces the stack's result.

    It starts at an earlier result where one still holds the first of them, else at the origin.
    """
    basis, lower = _basis(stack.origin, armature), None
    slot, seen = stack.result, {stack.result.action, stack.origin.action}
    while not lower and (action := records.SOURCE.get(slot)) and action not in seen:
        seen.add(action)
        recipe = records.RECIPE.get(slot := Slot.find(action, armature))
        if recipe and recipe.basis == basis and _opens(recipe.entries, entries):
            lower = stack_of(slot, armature)
    if lower:
        take = takes.read_take(armature, lower.result)
    else:
        take = takes.read_take(armature, stack.origin)
        if not records.FPS.get(stack.origin):  # a step may have changed the scene's rate
            take = replace(take, timing=replace(take.timing, fps=stack.recipe.fps))
    fps = stack.recipe.fps if lower else take.timing.fps
    return _replacing(draft_of(take, lower), stack, fps, basis)


def _opens(first: Sequence[Entry], entries: Sequence[Entry]) -> bool:
    """A step that reads the scene is run again, since that may have changed.

    So is one that other performers share, who need this one's part in it.
    """
    reads = any(each.step not in STEPS or STEPS[each.step].read or each.seat for each in first)
    return not reads and tuple(first) == tuple(entries[: len(first)])


def beneath_unknown(result: Slot, source: Slot, armature: Object) -> Start:
    """For a result of version 1, which kept its source and its timing but no recipe."""
    take = takes.read_take(armature, source)
    ends, traced = np.tile([0, take.timing.duration], (2, 1)), Traced(take.timing.duration)
    stack = Stack(
        result, source, Recipe((), LastJob(0), (), take.timing.fps, "", ends, False, traced)
    )
    return _replacing(draft_of(take), stack, take.timing.fps, _basis(source, armature))


def _replacing(draft: Draft, stack: Stack, fps: float, basis: str) -> Start:
    timing, recipe = results.timing_of(draft.take.armature, stack.result), stack.recipe
    old = replace(
        draft,
        marks=results.marks_of(stack.result, timing),
        origin_times=stack.times(timing),
        mirrored=recipe.mirrored,
    )
    traced = recipe.traced.updated(old.marks, old.origin_times, timing.rate, old.mirrored)
    return Start(draft, stack.origin, fps, basis, traced, stack.result, timing, old)


def with_corrections(start: Start) -> Draft:
    """The draft to start from, with what the animator has corrected further up."""
    draft, take = start.draft, start.draft.take
    if not start.replaced:
        return draft
    marks = start.traced.onto(
        draft.marks, take.motion, take.anatomy, draft.origin_times, draft.mirrored
    )
    return replace(draft, marks=marks)


def final_marks(start: Start, draft: Draft) -> Marks:
    """Where the timing is as it was, the marks are too, to the last digit."""
    old, marks = start.replaced, draft.marks
    times = old.origin_times if old else np.zeros(0)
    if len(times) != len(draft.origin_times) or np.abs(times - draft.origin_times).max() > 1e-4:
        return marks
    marks = replace(marks, segmentation=old.marks.segmentation, analysis=old.marks.analysis)
    if old.mirrored == draft.mirrored and (old.marks.contacts_corrected or not marks.contacts):
        corrected = old.marks.contacts_corrected
        marks = replace(marks, contacts=old.marks.contacts, contacts_corrected=corrected)
    return marks


def write(
    start: Start, draft: Draft, last_job: LastJob, name: str = "", laid_out: bool = False
) -> tuple[Slot, tuple[str, ...]]:
    """Makes the draft the current take. Gives its action, and any warnings."""
    company = stacked.plan(start, draft)
    draft = company.draft
    take, timing = start.draft.take, draft.take.timing
    name = name or " ".join(draft.name_parts)
    is_rooted = roots.add_missing(take.armature, take.rig)
    under_layers = root_motion.shown_before(start, draft)
    if draft.entries == start.draft.entries:  # the steps above an earlier take are gone
        slot = results.own_slot(take)
        name = slot.name
    else:
        slot = _new_result(start, draft, last_job, name)
    if is_rooted:  # Edit Mode has rounded the rest pose
        writing.stamp(slot, takes.keyed_rig(take.armature), timing.fps)
    results.store_marks(slot, draft.marks)
    records.SEAT.set(slot, records.SEAT.get(start.shown) if start.shown else None)
    if draft.sets_scene_rate:
        set_scene_fps(timing.fps)
    warnings = results.adopt(replace(take, slot=start.shown), slot, timing, keeps_layers=True)
    if laid_out:
        results.lay_out_take(take.armature, slot, draft.marks.segmentation, timing)
        warnings = slot.warnings  # and none of muted tracks
    shown, origin = start.replaced or start.draft, records.ORIGIN.get(slot) or slot.action
    old = Clock(start.shown_timing.frames(), shown.origin_times, shown.mirrored)
    new = Clock(timing.frames(), draft.origin_times, draft.mirrored)
    warnings += following_layers.follow(draft.take, origin, old, new, _shared_mirror(draft))
    warnings += root_motion.carry_layers(under_layers, draft.take) if under_layers else ()
    warnings += company.write(slot, name)
    fits = any(STEPS[entry.step].fits_scene for entry in draft.entries[len(start.draft.entries) :])
    if fits or (start.replaced and timing != start.shown_timing):
        importing.follow(start.shown_timing, timing)
    if start.replaced:
        writing.put_back(take.armature, start.shown, slot)
        seals.supersede(start.shown, slot, take.armature)
    if slot != take.slot:
        actions.rename(slot.action, name)
        seals.seal(slot)
    company.tidy(slot)
    keyed = sorted({take.rig.skeleton.names[bone] for bone, _ in draft.changed if bone})
    if held := draft.scene.held(keyed):
        overruled = f"Constraints or drivers overrule the new keys of {counted(len(held), 'bone')}"
        warnings += (f'{overruled}, such as "{held[0]}"',)
    return slot, draft.warnings + warnings


def _shared_mirror(draft: Draft) -> Plane | None:
    mirrors = [each for each in draft.entries if each.step == "mirror" and each.enabled]
    plane = mirrors and mirrors[-1].settings.get("plane")
    return (np.array(plane[0]), np.array(plane[1])) if plane else None


def _new_result(start: Start, draft: Draft, last_job: LastJob, name: str) -> Slot:
    take, timing = start.draft.take, draft.take.timing
    curves = {channel: draft.take.curves[channel] for channel in sorted(draft.changed)}
    if draft.times is None:
        slot = writing.derive(take, name, curves, draft.splines, draft.tolerance)
    else:
        slot = writing.derive_retimed(
            take, name, curves, timing, draft.times, draft.splines, draft.tolerance
        )
    if draft.repeats is False:
        writing.stop_repeating(slot)
    elif draft.repeats or (take.slot and writing.repeats(take.slot)):
        writing.repeat_for_ever(slot)  # also the curves that are new
    origin, basis = start.origin, start.basis
    if not origin:  # the stack needs the strips as one action
        origin = writing.derive(take, take.name, {})
        basis = _basis(origin, take.armature)
        records.SOURCE.set(slot, origin.action)
    straight = np.abs(np.diff(draft.origin_times, 2)) < 1e-9
    corners = np.array([timing.seconds(), draft.origin_times])[:, ~np.pad(straight, 1)]
    records.ORIGIN.set(slot, origin.action)
    records.RECIPE.set(
        slot,
        Recipe(
            draft.entries,
            last_job,
            draft.name_parts,
            start.fps,
            basis,
            corners,
            draft.mirrored,
            start.traced,
        ),
    )
    return slot
