"""The main job, and any of its stages alone: steps into one new action, then cuts and strips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bpy.types import Object

from ..algorithms.feet.soles import Underfoot
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress, stage
from ..algorithms.segmentation.analysis import Analysis
from ..algorithms.segmentation.segmenter import segment
from ..scene import records, seals
from ..scene.schema import Entry, LastJob, Seat
from ..scene.slots import Slot
from . import analyses, auto, recipes, results, root_motion, segments, stacks
from .company.stacked import has_noisy_face, with_faces
from .diagnosing import Comparison, Diagnosed, Examined, examine
from .drafts import Draft, reading
from .job import Commit, Job, counted
from .performance import casts, cuts
from .recipes import Start
from .running_steps import Run, advance
from .settings import JobSettings
from .steps import STEPS, floor, smooth
from .steps.step import Settings

SEGMENTING, EXAMINING = 0.7, 1.5  # their times, in that of smoothing


@dataclass(frozen=True, kw_only=True)
class CleanedUp(Diagnosed):
    before: Draft
    after: Draft
    compared: Comparison | None = None

    def source_in_step(self) -> Motion:
        """The take as it came, with one sample for each of the result's."""
        source, times = self.before.take.motion, self.after.times
        if times is None:
            return source
        samples = (times * source.rate).round().astype(int)
        return replace(source.map(lambda values: values[samples]), rate=self.after.take.timing.rate)


def clean_up(
    armature: Object, settings: JobSettings, examines: bool = False, partners: Sequence[Object] = ()
) -> Job[CleanedUp]:
    """Auto, and a job that mends the feet, always examine the take before and after."""
    cast = [armature, *partners]
    plans, seats = [_starting_point(each, settings) for each in cast], casts.new_seats(cast)
    asked = [Entry(name, settings.of_step(name)) for name in STEPS if name in settings.stages]
    plans = [(root_motion.prepared(start, asked), below) for start, below in plans]
    starts = [start for start, _ in plans]
    stacks.check_together(settings.stages & STEPS.keys(), starts)
    if (
        "auto" in settings.stages
        and settings.values["shape_keys"]
        and any(map(has_noisy_face, starts))
    ):
        settings = replace(settings, stages=settings.stages | {"smooth"})
    examines = examines or bool(settings.stages & {"auto", *auto.ON_THE_FEET})

    def begin(drafts: list[Draft], progress: Progress) -> Callable[[], CleanedUp | Job[CleanedUp]]:
        compute = partial(_compute, starts, drafts, seats, settings)
        if examines:
            return reading(drafts, floor.read, settings.values, compute)
        return compute([None] * len(drafts), progress)

    smoothing = Entry("smooth", settings.of_step("smooth"), "smooth" in settings.stages)
    return with_faces(stacks.through(plans, begin, share=0), starts, [smoothing])


@dataclass(frozen=True, eq=False)
class _Part:
    """One performer's."""

    start: Start
    before: Draft
    underfoot: Underfoot | None
    found: Examined | None
    mended: Draft  # as far as examining it has done that

    def steps(self, settings: JobSettings) -> set[str]:
        kept = self.mended.entries[len(self.before.entries) :]
        return {each.step for each in kept} | (settings.stages & STEPS.keys())


def _examined(
    start: Start,
    before: Draft,
    underfoot: Underfoot | None,
    settings: JobSettings,
    progress: Progress,
) -> _Part:
    is_auto, mended = "auto" in settings.stages, before
    found = underfoot and examine(before, underfoot, stage(progress, 0, 0.3 if is_auto else 1))
    if found and is_auto:
        mended = auto.mended(before, found.diagnosis, underfoot, settings, stage(progress, 0.3, 1))
    elif found and next((name for name in STEPS if name in settings.stages), None) == "smooth":
        mended = auto.smoothed(before, found.diagnosis, settings) or before
    part = _Part(start, before, underfoot, found and found.without_poses(), mended)
    if is_auto and not part.steps(settings):
        return replace(part, mended=replace(mended, notes=("nothing needs mending",)))
    return part


def _run(part: _Part, names: list[str], seat: Seat | None, settings: JobSettings) -> Run:
    """A step that only a partner needs is in the stack too, and switched off.

    What Auto has worked out stands, unless partners share it or another step comes in between.
    """
    own, draft = part.steps(settings), part.mended
    done = [each.step for each in draft.entries[len(part.before.entries) :]]
    if done and (seat or done != names[: len(done)]):
        draft, done = part.before, []
    entries = (
        Entry(name, settings.of_step(name), name in own, seat) for name in names[len(done) :]
    )
    return Run(draft, tuple(entries), {floor.read: part.underfoot} if part.underfoot else {})


def _compute(
    starts: list[Start],
    befores: list[Draft],
    seats: list[Seat | None],
    settings: JobSettings,
    underfoot: list[Underfoot | None],
    progress: Progress,
) -> Callable[[], CleanedUp | Job[CleanedUp]]:
    begun, count = (0.7 if "auto" in settings.stages else 0.2) * bool(underfoot[0]), len(starts)
    parts = [
        _examined(*each, settings, stage(progress, begun * at / count, begun * (at + 1) / count))
        for at, each in enumerate(zip(starts, befores, underfoot, strict=True))
    ]
    names = [name for name in STEPS if any(name in part.steps(settings) for part in parts)]
    runs = [_run(part, names, seat, settings) for part, seat in zip(parts, seats, strict=True)]
    stages, cost = settings.stages, sum(STEPS[each.step].cost for each in runs[0].left)
    rest = SEGMENTING * bool(stages & {"segment", "nla"}), EXAMINING * bool(begun)
    stepped, cut = (
        begun + (1 - begun) * done / (cost + sum(rest) or 1) for done in (cost, cost + rest[0])
    )

    def finish(drafts: list[Draft], progress: Progress) -> Commit[CleanedUp]:
        pairs = zip(starts, drafts, strict=True)
        drafts = [replace(draft, marks=recipes.final_marks(start, draft)) for start, draft in pairs]
        analysed, is_cut = None, all(draft.marks.segmentation for draft in drafts)
        if "segment" in stages or ("nla" in stages and not is_cut):
            drafts, analysed = _segmented(drafts, settings, stage(progress, stepped, cut))
        commits = [
            _commit(part, draft, settings, analysed, stage(stage(progress, cut, 1), at / count, 1))
            for at, (part, draft) in enumerate(zip(parts, drafts, strict=True))
        ]
        cast = [draft.take.armature for draft in drafts]
        return lambda: casts.committed(cast, lambda index: commits[index](), seats)

    return advance(runs, finish, (begun, stepped), progress)


def _commit(
    part: _Part, draft: Draft, settings: JobSettings, analysed: Analysis | None, progress: Progress
) -> Commit[CleanedUp]:
    start, before, found, lays_out = part.start, part.before, part.found, "nla" in settings.stages
    unsure = before.take.anatomy.warnings() if analysed or found else ()
    compared = Comparison.of(before, found, draft, part.underfoot, progress) if found else None

    def commit() -> CleanedUp:
        if analysed and draft.marks.analysis:
            analyses.keep(draft.marks.analysis, analysed)
        last_job = LastJob(len(before.entries), is_main=len(settings.stages) > 1)
        warnings = _write(start, draft, last_job, lays_out)
        strips = len(draft.marks.segmentation.behaviours) if lays_out else 0
        message = draft.message(*[f"{counted(strips, 'strip')} in the NLA"] * bool(strips))
        return CleanedUp(
            ". ".join(filter(None, (message, compared and compared.text()))),
            (*dict.fromkeys(unsure + warnings), *(compared.warnings() if compared else ())),
            faults=compared.after.faults if compared else None,
            before=start.draft,
            after=draft,
            compared=compared,
        )

    return commit


def _segmented(
    drafts: list[Draft], settings: JobSettings, progress: Progress
) -> tuple[list[Draft], Analysis]:
    lead, cast = drafts[0], [draft.take for draft in drafts]
    told = stage(progress, 0, 0.8)
    key, analysis = cuts.analysis_of(cast, settings.segment_method, told, settings.names)
    found = segment(analysis, settings.segmenting, stage(progress, 0.8, 1))
    cut = segments.with_corrections(lead.marks.segmentation, found, settings)
    marks = replace(lead.marks, segmentation=cut, analysis=key)
    done = [replace(lead, marks=marks, notes=(*lead.notes, segments.describe(cut)))]
    for draft in drafts[1:]:
        own = cuts.at_the_same_frames(cut, lead.take.timing, draft.take.timing)
        done.append(replace(draft, marks=replace(draft.marks, segmentation=own, analysis=None)))
    return done, analysis


def _write(start: Start, draft: Draft, last_job: LastJob, lays_out: bool) -> tuple[str, ...]:
    """Gives the warnings."""
    if start.replaced or draft.entries != start.draft.entries:
        return recipes.write(start, draft, last_job, laid_out=lays_out)[1]
    armature, marks, slot = draft.take.armature, draft.marks, results.own_slot(draft.take)
    records.ANALYSIS.set(slot, marks.analysis)
    results.store_own_segmentation(armature, slot, marks.segmentation)
    if lays_out:
        results.lay_out_take(armature, slot, marks.segmentation, draft.take.timing)
    return draft.warnings


def _starting_point(armature: Object, settings: JobSettings) -> stacks.Plan:
    """Smoothing again takes the place of the last smoothing. Also gives the entries that stay."""
    result = recipes.shown_result(armature) if settings.stages & {"smooth", "auto"} else None
    scope, whole = _scope(settings.of_step("smooth")), len(settings.stages) > 1
    if stack := recipes.stack_of(result, armature):
        entries, last_job = stack.recipe.entries, stack.recipe.last_job
        below, last = entries[: last_job.first], entries[last_job.first :]
        scopes = [_scope(each.settings) for each in last if each.step == "smooth"]
        # Smoothing alone must not drop the locked feet of a whole job, but that job again may.
        is_alike = (whole and last_job.is_main) or len(last) == len(scopes) == 1
        if last and is_alike and scopes in ([], [scope]):
            return recipes.beneath(stack, armature, below), below
    elif result and _is_released_smoothing(result, armature, scope, whole):
        source = Slot.find(records.SOURCE.get(result), armature)
        return recipes.beneath_unknown(result, source, armature), ()
    start = recipes.on_top(armature)
    return start, start.draft.entries


def _scope(settings: Settings) -> Any:
    return smooth.scope(smooth.STEP.completed(settings))


def _is_released_smoothing(result: Slot, armature: Object, scope: Any, whole: bool) -> bool:
    """The same question for a result of version 1."""
    made = records.SMOOTHING.get(result)
    if not (made and records.SOURCE.get(result) and seals.has_our_keys(result, armature)):
        return False
    (bones, frames), timing = scope, results.timing_of(armature, result)
    is_same = (made.bones, made.span) == (bones, frames and tuple(map(timing.seconds_at, frames)))
    return is_same and (whole or len(STEPS.keys() & made.steps) == 1)
