"""What is wrong with a take, and how much less is after a tool."""

from dataclasses import dataclass, replace

from bpy.types import Object

from ..algorithms.diagnosis.diagnose import Diagnosis, Quality, diagnose
from ..algorithms.diagnosis.findings import Kind
from ..algorithms.diagnosis.movement import Moved, how_far_moved
from ..algorithms.feet.floor import Floor
from ..algorithms.feet.soles import Underfoot
from ..algorithms.numerics.progress import Progress
from ..scene import takes
from . import recipes
from .drafts import Draft, reading
from .job import Commit, Job, Outcome, counted
from .steps import floor
from .steps.step import Settings

# For each measure: its kind of fault, its unit, and the least that is worth a word, in that unit.
MEASURES = {
    "slide": (Kind.SLIDE, "cm/s", 100, 0.5),
    "floating": (Kind.FLOAT, "cm", 100, 0.5),
    "penetration": (Kind.PENETRATION, "cm", 100, 0.5),
    "jitter": (Kind.JITTER, "mm", 1000, 1.0),
    "pops": (Kind.POP, "", 1, 1),
    "impossible_joints": (Kind.IMPOSSIBLE_JOINT, "", 1, 1),
    "teleports": (Kind.TELEPORT, "", 1, 1),
}
WORSE = 1.5  # times what it was, beyond that least, from which a measure is warned of


@dataclass(frozen=True)
class Fault:
    """A finding, in the terms of the scene. Both frames belong to it."""

    kind: str
    bone: str
    text: str
    start: float  # seconds
    end: float
    frame_start: int
    frame_end: int


@dataclass(frozen=True, eq=False)
class Examined:
    faults: tuple[Fault, ...]
    diagnosis: Diagnosis
    floor: Floor  # against which it was measured

    def without_poses(self) -> "Examined":
        return replace(self, diagnosis=replace(self.diagnosis, smoothed=None))


def examine(draft: Draft, underfoot: Underfoot, progress: Progress) -> Examined:
    take, timing, marks = draft.take, draft.take.timing, draft.marks
    contacts = marks.contacts if marks.contacts_corrected else None
    (wanted, skin), unit = underfoot, draft.scene.unit
    found = diagnose(take.raw, take.anatomy, take.unkeyed, contacts, wanted, skin, unit, progress)
    names, frames = take.rig.skeleton.names, timing.frames().round().astype(int).tolist()
    faults = (
        Fault(
            each.kind.name.lower(),
            names[each.bone],
            each.text,
            each.first / timing.rate,
            (each.stop - 1) / timing.rate,
            frames[each.first],
            frames[each.stop - 1],
        )
        for each in found.findings
    )
    return Examined(tuple(faults), found, wanted)


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Examined
    after: Examined
    moved: Moved | None  # None where the timing or the sides have changed

    @classmethod
    def of(
        cls, old: Draft, found: Examined, new: Draft, underfoot: Underfoot, progress: Progress
    ) -> "Comparison":
        moved, is_same = None, new.take is old.take
        if new.take.timing == old.take.timing and new.mirrored == old.mirrored:
            moved = how_far_moved(
                old.take.motion, new.take.motion, old.take.anatomy, new.scene.unit
            )
        after = found if is_same else examine(new, underfoot, progress).without_poses()
        return cls(found, after, moved)

    def text(self) -> str:
        if self.after is self.before:
            return ""
        changes = measures(self.before.diagnosis.quality, self.after.diagnosis.quality)
        if self.moved:
            changes.append(f"the body moved {100 * self.moved.mean:.1f} cm on average")
        text = ", ".join(changes)
        return text[:1].upper() + text[1:]

    def warnings(self) -> tuple[str, ...]:
        """Where the tool has made the take worse, by enough to be listed as a fault."""
        old, new = (each.diagnosis.quality for each in (self.before, self.after))
        listed = {finding.kind for finding in self.after.diagnosis.findings}
        worse = [
            kind.value.lower()
            for field, (kind, _, factor, least) in MEASURES.items()
            if kind in listed
            and getattr(new, field) >= WORSE * (getattr(old, field) or 0) + least / factor
        ]
        return (
            (f"Worse than before: {', '.join(worse)}. See Faults.",) if worse and self.moved else ()
        )


def measures(*qualities: Quality) -> list[str]:
    """Such as "slide 12.0 to 0.4 cm/s", for each measure that is worth a word in any of them."""
    texts = []
    for field, (kind, unit, factor, least) in MEASURES.items():
        values = [factor * (getattr(quality, field) or 0) for quality in qualities]
        if max(values) >= least:
            numbers = " to ".join(f"{value:.{1 if unit else 0}f}" for value in values)
            texts.append(
                f"{kind.value.lower()} {numbers} {unit}"
                if unit
                else f"{kind.value.lower()}s {numbers}"
            )
    return texts


@dataclass(frozen=True, kw_only=True)
class Diagnosed(Outcome):
    faults: tuple[Fault, ...] | None = None  # of the take that now plays, if it was examined


def diagnose_take(armature: Object, settings: Settings) -> Job[Diagnosed]:
    draft = recipes.draft_of(takes.finished_take(armature))

    def compute(underfoot: list[Underfoot], progress: Progress) -> Commit[Diagnosed]:
        found = examine(draft, underfoot[0], progress)
        unlisted, text = found.diagnosis.unlisted, ", ".join(measures(found.diagnosis.quality))
        count = len(found.faults) + unlisted
        message = f"Found {counted(count, 'fault')}" if count else "Found no fault"
        message += f", of which the worst {len(found.faults)} are listed" if unlisted else ""
        message += f": {text}" if text else ""
        outcome = Diagnosed(message, draft.take.anatomy.warnings(), faults=found.faults)
        return lambda: outcome

    return Job(lambda _: reading([draft], floor.read, settings, compute))
