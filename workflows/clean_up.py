"""The main job, and any of its stages alone: steps into one new action, then cuts and strips."""

from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Object

from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress, stage
from ..algorithms.segmentation.segmenter import segment
from ..scene import records, seals
from ..scene.schema import Entry
from ..scene.slots import Slot
from . import analyses, recipes, results, segments, stacks
from .drafts import Draft
from .job import Commit, Job, Outcome, counted
from .recipes import Start
from .settings import JobSettings
from .steps import STEPS, smooth

SEGMENTING = 0.7  # its time, in that of smoothing


@dataclass(frozen=True, kw_only=True)
class CleanedUp(Outcome):
    before: Draft
    after: Draft

    def source_in_step(self) -> Motion:
        """The take as it came, with one sample for each of the result's."""
        source, times = self.before.take.motion, self.after.times
        if times is None:
            return source
        samples = (times * source.rate).round().astype(int)
        return replace(source.map(lambda values: values[samples]), rate=self.after.take.timing.rate)


def clean_up(armature: Object, settings: JobSettings) -> Job[CleanedUp]:
    added = [Entry(name, settings.of_step(name)) for name in STEPS if name in settings.stages]
    start, below = _starting_point(armature, added, whole=len(settings.stages) > 1)
    cost, stages = sum(STEPS[entry.step].cost for entry in added), settings.stages
    share = cost / (cost + SEGMENTING) if stages & {"segment", "nla"} else 1.0

    def finish(draft: Draft, progress: Progress) -> Commit[CleanedUp]:
        marks, notes, analysed = recipes.final_marks(start, draft), [], None
        if "segment" in stages or ("nla" in stages and not marks.segmentation):
            told = stage(progress, share, 1)
            analysed = analyses.analysis_of(
                draft.take, settings.segment_method, stage(told, 0, 0.8)
            )
            found = segment(analysed[1], settings.segmenting, stage(told, 0.8, 1))
            cut = segments.with_corrections(marks.segmentation, found, settings)
            marks = replace(marks, segmentation=cut, analysis=analysed[0])
            notes.append(segments.describe(cut))
        draft = replace(draft, marks=marks)

        def commit() -> CleanedUp:
            if analysed:
                analyses.keep(*analysed)
            warnings: tuple[str, ...] = ()
            if added:
                slot, warnings = recipes.write(start, draft, len(below), laid_out="nla" in stages)
            else:
                slot = results.own_slot(draft.take)
                records.ANALYSIS.set(slot, marks.analysis)
                results.store_segmentation(armature, slot, marks.segmentation)
                if "nla" in stages:
                    results.lay_out_take(armature, slot, marks.segmentation, draft.take.timing)
            if "nla" in stages:
                notes.append(f"{counted(len(marks.segmentation.behaviours), 'strip')} in the NLA")
            return CleanedUp(draft.message(*notes), warnings, before=start.draft, after=draft)

        return commit

    return stacks.through(start, (*below, *added), finish, share)


def _starting_point(
    armature: Object, added: list[Entry], whole: bool
) -> tuple[Start, tuple[Entry, ...]]:
    """Smoothing again takes the place of the last smoothing. Also gives the entries that stay."""
    result = recipes.shown_result(armature) if added and added[0].step == "smooth" else None
    if stack := recipes.stack_of(result, armature):
        entries, last_job = stack.recipe.entries, stack.recipe.last_job
        below, last = entries[:last_job], entries[last_job:]
        is_same = last and last[0].step == "smooth" and _scope(last[0]) == _scope(added[0])
        # Smoothing alone must not drop the locked feet of a whole job, but that job again may.
        if is_same and (whole or len(last) == 1):
            return recipes.beneath(stack, armature, below), below
    elif result and _is_released_smoothing(result, armature, added[0], whole):
        source = Slot.find(records.SOURCE.get(result), armature)
        return recipes.beneath_unknown(result, source, armature), ()
    start = recipes.on_top(armature)
    return start, start.draft.entries


def _scope(entry: Entry) -> Any:
    return smooth.scope(smooth.STEP.completed(entry.settings))


def _is_released_smoothing(result: Slot, armature: Object, entry: Entry, whole: bool) -> bool:
    """The same question for a result of version 1."""
    made = records.SMOOTHING.get(result)
    if not (made and records.SOURCE.get(result) and seals.has_our_keys(result, armature)):
        return False
    (bones, frames), timing = _scope(entry), results.timing_of(armature, result)
    is_same = (made.bones, made.span) == (bones, frames and tuple(map(timing.seconds_at, frames)))
    return is_same and (whole or len(STEPS.keys() & made.steps) == 1)
