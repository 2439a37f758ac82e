"""The main job, and any of its stages alone: steps into one new action, then cuts and strips."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bpy.types import Object

from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress, stage
from ..algorithms.segmentation.analysis import Analysis
from ..algorithms.segmentation.segmenter import segment
from ..scene import records, seals
from ..scene.schema import Entry, LastJob
from ..scene.slots import Slot
from . import analyses, auto, recipes, results, root_motion, segments, stacks
from .company.stacked import has_noisy_face
from .diagnosing import Comparison, Diagnosed, examine
from .drafts import Draft
from .job import Commit, Job, counted
from .recipes import Start
from .settings import JobSettings
from .steps import STEPS, floor, smooth
from .steps.floor import Underfoot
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


def clean_up(armature: Object, settings: JobSettings, examines: bool = False) -> Job[CleanedUp]:
    """Auto, and a job that mends the feet, always examine the take before and after."""
    start, below = _starting_point(armature, settings)
    asked = [Entry(name, settings.of_step(name)) for name in STEPS if name in settings.stages]
    start = root_motion.prepared(start, asked)
    if "auto" in settings.stages and settings.values["shape_keys"] and has_noisy_face(start):
        settings = replace(settings, stages=settings.stages | {"smooth"})
    examines = examines or bool(settings.stages & {"auto", *auto.ON_THE_FEET})

    def begin(draft: Draft, progress: Progress) -> Callable[[], CleanedUp | Job[CleanedUp]]:
        compute = partial(_compute, start, draft, settings)
        if examines:
            return draft.reading(floor.read, settings.values, compute)
        return compute(None, progress)

    return stacks.through(start, below, begin, share=0)


def _compute(
    start: Start,
    before: Draft,
    settings: JobSettings,
    underfoot: Underfoot | None,
    progress: Progress,
) -> Callable[[], CleanedUp | Job[CleanedUp]]:
    stages, found, begun = settings.stages, None, 0.0
    if underfoot:
        found = examine(before, underfoot, stage(progress, 0, begun := 0.2))
    if found and "auto" in stages:
        wanted, warnings = auto.called_for(before, found.diagnosis, settings)
        notes = () if wanted or stages & STEPS.keys() else ("nothing needs mending",)
        stages, before = stages | wanted, replace(before, notes=notes, warnings=warnings)
    added = [Entry(name, settings.of_step(name)) for name in STEPS if name in stages]
    cost = sum(STEPS[entry.step].cost for entry in added)
    rest = SEGMENTING * bool(stages & {"segment", "nla"}), EXAMINING * bool(found)
    stepped, cut = (
        begun + (1 - begun) * done / (cost + sum(rest) or 1) for done in (cost, cost + rest[0])
    )

    def finish(draft: Draft, progress: Progress) -> Commit[CleanedUp]:
        draft = replace(draft, marks=recipes.final_marks(start, draft))
        analysed = None
        if "segment" in stages or ("nla" in stages and not draft.marks.segmentation):
            draft, analysed = _segmented(draft, settings, stage(progress, stepped, cut))
        told = stage(progress, cut, 1)
        unsure = before.take.anatomy.warnings() if analysed or found else ()
        compared = Comparison.of(before, found, draft, underfoot, told) if found else None

        def commit() -> CleanedUp:
            if analysed:
                analyses.keep(draft.marks.analysis, analysed)
            last_job = LastJob(len(before.entries), is_main=len(settings.stages) > 1)
            warnings = _write(start, draft, last_job, lays_out="nla" in stages)
            strips = len(draft.marks.segmentation.behaviours) if "nla" in stages else 0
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

    known = {floor.read: underfoot} if underfoot else {}
    return stacks.advance(before, added, finish, (begun, stepped), progress, known)


def _segmented(draft: Draft, settings: JobSettings, progress: Progress) -> tuple[Draft, Analysis]:
    key, analysis = analyses.analysis_of(
        draft.take, settings.segment_method, stage(progress, 0, 0.8), settings.names
    )
    found = segment(analysis, settings.segmenting, stage(progress, 0.8, 1))
    cut = segments.with_corrections(draft.marks.segmentation, found, settings)
    marks = replace(draft.marks, segmentation=cut, analysis=key)
    return replace(draft, marks=marks, notes=(*draft.notes, segments.describe(cut))), analysis


def _write(start: Start, draft: Draft, last_job: LastJob, lays_out: bool) -> tuple[str, ...]:
    """Gives the warnings."""
    if start.replaced or draft.entries != start.draft.entries:
        return recipes.write(start, draft, last_job, laid_out=lays_out)[1]
    armature, marks, slot = draft.take.armature, draft.marks, results.own_slot(draft.take)
    records.ANALYSIS.set(slot, marks.analysis)
    results.store_segmentation(armature, slot, marks.segmentation)
    if lays_out:
        results.lay_out_take(armature, slot, marks.segmentation, draft.take.timing)
    return draft.warnings


def _starting_point(armature: Object, settings: JobSettings) -> tuple[Start, tuple[Entry, ...]]:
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
