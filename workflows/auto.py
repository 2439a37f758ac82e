"""Auto: each repair is tried on what the one before has left, and kept if the take needs it."""

from dataclasses import replace
from functools import cache

from ..algorithms.diagnosis.diagnose import Diagnosis
from ..algorithms.diagnosis.findings import Kind
from ..algorithms.diagnosis.needs import needs_ground, needs_lock
from ..algorithms.feet.soles import Underfoot
from ..algorithms.numerics.progress import Progress, stage
from ..scene.schema import Entry
from .drafts import Draft
from .settings import JobSettings
from .steps import STEPS, smooth
from .steps.restore import bones_moved
from .steps.step import leg_bones

REPAIRS = ("restore", "smooth", "ground", "lock_feet")
ON_THE_FEET = frozenset(REPAIRS[2:])
OF_THE_FEET = {Kind.SLIDE, Kind.FLOAT, Kind.PENETRATION}


def mended(
    draft: Draft,
    diagnosis: Diagnosis,
    underfoot: Underfoot,
    settings: JobSettings,
    progress: Progress,
) -> Draft:
    """A step that is asked for, or whose own settings the user has changed, is kept too."""
    captured, asked = draft.take, settings.stages
    names, anatomy = captured.rig.skeleton.names, captured.anatomy

    def tried(name: str, on: Draft) -> Draft:
        step, given, place = STEPS[name], on.given(underfoot), REPAIRS.index(name)
        entry, told = (
            Entry(name, settings.of_step(name)),
            stage(progress, place / 4, (place + 1) / 4),
        )
        if name == "smooth" and on.take is captured and (done := smoothed(on, diagnosis, settings)):
            return done
        return on.having(entry, given.take, step.apply(given, step.completed(entry.settings), told))

    if "restore" in asked or not draft.scene.held(names[bone] for bone in bones_moved(captured)):
        restored = tried("restore", draft)
        found = restored.found["restore"]
        draft = restored if "restore" in asked or (found and found.is_changed) else draft
    if "smooth" in asked or diagnosis.is_noisy or _is_adjusted("smooth", settings):
        draft = tried("smooth", draft)
    bones = [*captured.rig.skeleton.chain(anatomy.hips), *leg_bones(captured)]
    if not anatomy.legs or (held := draft.scene.held(names[bone] for bone in bones)):
        if anatomy.legs and any(each.kind in OF_THE_FEET for each in diagnosis.findings):
            left = f'The feet are left as they are: a constraint or driver moves "{held[0]}".'
            draft = replace(draft, warnings=(*draft.warnings, left))
        for name in (name for name in REPAIRS if name in asked & ON_THE_FEET):
            draft = tried(name, draft)  # and says why it cannot
        return draft
    grounded = tried("ground", draft)
    found = grounded.found["ground"]
    if "ground" in asked or needs_ground(found, anatomy, bool(underfoot[1])):
        draft = grounded
    locked = cache(lambda: tried("lock_feet", draft))
    motions = captured.motion, draft.take.motion, lambda: locked().take.motion
    slide = found.footskate.mean_slide
    is_needed = "lock_feet" in asked or needs_lock(*motions, anatomy, slide, diagnosis.jitters)
    return locked() if is_needed else draft


def smoothed(draft: Draft, diagnosis: Diagnosis, settings: JobSettings) -> Draft | None:
    """As its diagnosis has smoothed it already. None if the settings ask for something else."""
    if _is_adjusted("smooth", settings):
        return None
    entry, given = Entry("smooth", settings.of_step("smooth")), draft.given(None)
    made = smooth.made_of(given, smooth.STEP.completed(entry.settings), diagnosis.smoothed)
    return draft.having(entry, given.take, made)


def _is_adjusted(name: str, settings: JobSettings) -> bool:
    chosen, options = settings.of_step(name), STEPS[name].options
    telling = [key for key in options if "frame" not in key and key != "shape_keys"]
    return any(chosen[key] != options[key].default for key in telling)
