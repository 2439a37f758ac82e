"""The main job, and each of its steps alone: one read, the steps in order, one new action."""

from dataclasses import dataclass, field, replace

from bpy.types import Object

from ..algorithms.feet.contacts import Contacts, find_contacts, require_feet
from ..algorithms.feet.lock import lock_feet
from ..algorithms.keys.reduction import reduce_keys
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress, stage
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.segmentation.segmenter import segment
from ..algorithms.smoothing.settings import SmoothSettings
from ..algorithms.smoothing.smoother import Smoothed, smooth
from ..scene import records, takes, writing
from ..scene.armatures import constrained
from ..scene.rig import Curves
from ..scene.slots import Slot
from ..scene.takes import Take
from . import analyses, results
from .job import Commit, Job, Outcome, counted
from .settings import STEPS, JobSettings

COSTS = {"smooth": 1.0, "lock_feet": 0.7, "segment": 0.7, "reduce_keys": 3.0, "nla": 0.01}
SUFFIXES = {"smooth": "smooth", "lock_feet": "planted", "reduce_keys": "reduced"}


@dataclass(frozen=True, kw_only=True)
class CleanedUp(Outcome):
    before: Take
    after: Motion
    smoothed: Smoothed | None
    segmentation: Segmentation | None


@dataclass
class _Work:
    """What the steps have made so far."""

    take: Take
    contacts: Contacts | None
    segmentation: Segmentation | None
    changed: Curves = field(default_factory=dict)
    smoothed: Smoothed | None = None
    analysis_key: str | None = None
    splines: writing.Splines | None = None
    notes: list[str] = field(default_factory=list)

    def become(self, motion: Motion) -> None:
        curves = writing.changed_curves(self.take, motion)
        self.changed = {**self.changed, **curves}
        self.take = writing.with_motion(self.take, curves, motion)


def clean_up(armature: Object, settings: JobSettings) -> Job[CleanedUp]:
    current = takes.current_take(armature)
    smoothing = _smoothing(current, settings)
    origin = records.Smoothing(
        bones=None if smoothing.bones is None else tuple(sorted(smoothing.bones)),
        span=smoothing.span,
        steps=tuple(step for step in STEPS if step in settings.steps),
    )
    source, replaced = _starting_point(current, origin)
    known = (replaced or current).slot
    work = _Work(
        source,
        records.CONTACTS.get(known) if known else None,
        records.SEGMENTATION.get(known) if known else None,
    )
    if work.segmentation and abs(work.segmentation.duration - source.timing.duration) > 0.01:
        work.segmentation = None  # the keys have been retimed by hand since
    steps = [
        step
        for step in STEPS
        if step in settings.steps
        or (step == "segment" and "nla" in settings.steps and not work.segmentation)
    ]
    if "lock_feet" in steps:
        require_free_legs(source)

    def compute(progress: Progress) -> Commit[CleanedUp]:
        total, done = sum(COSTS[step] for step in steps), 0.0
        for step in steps:
            part = stage(progress, done / total, (done := done + COSTS[step]) / total)
            _compute_step(step, work, replace(settings, smoothing=smoothing), part)
        return commit

    def commit() -> CleanedUp:
        if suffixes := [SUFFIXES[step] for step in steps if step in SUFFIXES]:
            name = " ".join([source.name, *suffixes])
            slot = writing.derive(source, name, work.changed, work.splines)
            if replaced and replaced.slot:
                records.pass_on(replaced.slot, slot)
                writing.supersede(replaced.slot, slot, name)
                records.SOURCE.set(slot, source.slot.action if source.slot else None)
            if work.smoothed:
                records.SMOOTHING.set(slot, origin)
                records.REPAIRS.set(slot, work.smoothed.repairs)
        else:
            slot = results.own_slot(source)
        records.SEGMENTATION.set(slot, work.segmentation)
        records.CONTACTS.set(slot, work.contacts)
        if work.analysis_key:
            records.ANALYSIS.set(slot, work.analysis_key)
        warnings: tuple[str, ...] = ()
        if suffixes:
            warnings = results.adopt(source, slot, source.timing)
        elif "segment" in steps:
            results.store_segmentation(armature, slot, work.segmentation)
        if "nla" in steps and work.segmentation:
            results.lay_out_take(armature, slot, work.segmentation, source.timing)
            work.notes.append(f"{counted(len(work.segmentation.behaviours), 'strip')} in the NLA")
            warnings = ()
        message = ", ".join(work.notes)
        return CleanedUp(
            message[0].upper() + message[1:],
            warnings + _constraint_warnings(source, bool(suffixes)),
            before=source,
            after=work.take.motion,
            smoothed=work.smoothed,
            segmentation=work.segmentation,
        )

    return Job(compute)


def _compute_step(step: str, work: _Work, settings: JobSettings, progress: Progress) -> None:
    take = work.take
    if step == "smooth":
        work.smoothed = smooth(take.raw, take.anatomy, settings.smoothing, take.unkeyed, progress)
        work.become(work.smoothed.motion)
        work.notes += ["smoothed", counted(len(work.smoothed.repairs), "repair")]
    elif step == "lock_feet":
        work.contacts = work.contacts or find_contacts(take.motion, take.anatomy)
        work.become(lock_feet(take.motion, take.anatomy, work.contacts, progress=progress))
        work.notes.append(f"{counted(sum(map(len, work.contacts.spans)), 'contact')} locked")
    elif step == "segment":
        method = settings.segment_method
        work.analysis_key, analysis = analyses.analysis_of(take, method, stage(progress, 0, 0.8))
        work.segmentation = segment(analysis, settings.segmenting, stage(progress, 0.8, 1))
        work.notes.append(describe(work.segmentation))
    elif step == "reduce_keys":
        work.become(take.motion)  # without NaN, flipped signs or wrapped angles
        curves = work.take.curves
        work.splines = reduce_keys(curves, take.rig.to_motion, settings.tolerance, progress)
        kept = sum(len(keys) for components in work.splines.values() for keys in components)
        work.notes.append(f"{counted(kept, 'key')} kept")


def describe(segmentation: Segmentation) -> str:
    cycles = sum(max(len(each.cycles) - 1, 0) for each in segmentation.segments())
    return f"{counted(len(segmentation.behaviours), 'behaviour')}, {counted(cycles, 'cycle')}"


def _smoothing(take: Take, settings: JobSettings) -> SmoothSettings:
    if "smooth" not in settings.steps:
        return settings.smoothing
    if settings.smoothing.bones is not None and not settings.smoothing.bones:
        raise UserError("No bone is selected: select some in Pose Mode, or untick Selected Bones")
    if not settings.frames:
        return settings.smoothing
    start, end = (take.timing.seconds_at(frame) for frame in settings.frames)
    if min(end, take.timing.duration) <= max(start, 0):
        frames = f"{take.timing.first:.0f} to {take.timing.last:.0f}"
        raise UserError(f"The frame range holds nothing of the take: choose one within {frames}")
    return replace(settings.smoothing, span=(start, end))


def _starting_point(current: Take, origin: records.Smoothing) -> tuple[Take, Take | None]:
    """The take to work on, and the earlier result that the new one replaces, if any."""
    if "smooth" not in origin.steps or not current.slot:
        return current, None
    armature, earlier = current.armature, current
    after = records.AFTER.get(armature)
    if after and records.SOURCE.get(slot := Slot.find(after, armature)) == current.slot.action:
        earlier = takes.read_take(armature, slot)
    made = earlier.slot and records.SMOOTHING.get(earlier.slot)
    source = earlier.slot and records.SOURCE.get(earlier.slot)
    if not (made and source) or (made.bones, made.span) != (origin.bones, origin.span):
        return current, None
    # Smoothing alone must not drop the locked feet of a whole job, but that job again may.
    drops_work = len(origin.steps) == 1 and len(SUFFIXES.keys() & made.steps) > 1
    if drops_work or not takes.is_unedited(earlier) or earlier.slot.action.library:
        return current, None
    return takes.read_take(armature, Slot.find(source, armature)), earlier


def require_free_legs(take: Take) -> None:
    require_feet(take.anatomy)
    names = take.rig.skeleton.names
    bones = [names[bone] for leg in take.anatomy.legs for bone in (leg.upper, leg.lower)]
    if held := constrained(take.armature, bones):
        raise UserError(
            f'A constraint or driver moves "{held[0]}", so keys cannot plant that foot: '
            "bake it with Pose > Animation > Bake Action (Visual Keying, Clear Constraints)"
        )


def _constraint_warnings(take: Take, wrote_keys: bool) -> tuple[str, ...]:
    keyed = sorted({take.rig.skeleton.names[bone] for bone, _ in take.curves if bone})
    held = constrained(take.armature, keyed) if wrote_keys else []
    text = f"Constraints or drivers overrule the new keys of {counted(len(held), 'bone')}"
    return (f'{text}, such as "{held[0]}"',) if held else ()
