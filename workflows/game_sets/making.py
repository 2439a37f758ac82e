"""Make Game Set: takes in, and named, checked loops and one-shots on a character out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object

from ...algorithms.blending.settings import Carried
from ...algorithms.feet.floor import Floor
from ...algorithms.game_sets.choosing import clip_names, plan_clips
from ...algorithms.game_sets.cutting import cut_clip
from ...algorithms.game_sets.finishing import Finished, Stage, finish
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import FASTEST_CAPTURE, SLOWEST_CAPTURE
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retargeting.adjusting import Adjustments
from ...algorithms.retargeting.bone_map import BoneMap
from ...scene import actions, mixes, records, roots, seals, takes, writing
from ...scene.exporting import slots_for
from ...scene.importing import FIRST_FRAME
from ...scene.rig import Curves, Rig
from ...scene.situation import Situation
from ...scene.slots import Slot
from ...scene.takes import Take
from ...scene.timing import Timing, scene_fps
from ..drafts import Draft
from ..job import Commit, Job, Outcome, counted
from ..settings import JobSettings
from ..steps.move_travel import CARRIED
from ..steps.step import contacts_of
from .cast import Cast
from .sources import Source, prepared

RATE = 30.0  # frames a second, which the engines sample at unless told otherwise
MENDING = 0.6  # of a take's time


@dataclass(frozen=True)
class Order:
    """Of `settings`, those of Auto's steps, Segment, Make Loop and Move Travel count."""

    settings: JobSettings
    rate: float = RATE
    bone_map: BoneMap = field(default_factory=dict)
    adjustments: Adjustments = field(default_factory=Adjustments)


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    source: str
    span: tuple[float, float]  # seconds of that
    cost: float  # of closing it, if it loops
    facts: Finished
    curves: Curves
    action: str = ""  # its name in the file, where another action may have had the clip's


@dataclass(frozen=True, kw_only=True)
class GameSet(Outcome):
    clips: tuple[Clip, ...]
    character: str
    order: Order
    root: str  # the bone that carries the travel
    left_out: tuple[str, ...]  # why, for each take that gave nothing


def make_game_set(character: Object, sources: Sequence[Source], order: Order) -> Job[GameSet]:
    """One action for each clip. What the character plays stays as it is."""
    if not SLOWEST_CAPTURE <= order.rate <= FASTEST_CAPTURE:
        limits = f"from {SLOWEST_CAPTURE:g} to {FASTEST_CAPTURE:g}"
        raise UserError(f"A game set cannot have {order.rate:g} fps: choose {limits}")
    cast = Cast.read(character, order.bone_map, order.adjustments)
    unit = Situation.of(character, cast.puppet.rig).unit

    def compute(progress: Progress) -> Commit[GameSet]:
        clips: list[Clip] = []
        warnings, left_out = [*cast.warnings], []
        for index, source in enumerate(sources):
            told = stage(progress, index / len(sources), (index + 1) / len(sources))
            try:
                draft = prepared(source, order.settings, stage(told, 0, MENDING))
                found = [*_clips_of(draft, source, cast, order, unit, stage(told, MENDING, 1))]
                clips += _without_scraps([each for each in found if isinstance(each, Clip)])
                warnings += (each for each in found if isinstance(each, str))
                warnings += (f"{source.name}: {line}" for line in draft.warnings)
            except UserError as error:
                is_named = source.name in str(error)
                left_out.append(str(error) if is_named else f"{source.name}: {error}")
        if not clips:
            raise UserError((left_out or warnings)[-1])
        clips = _named(clips)
        return lambda: _write(character, cast, clips, order, warnings, left_out)

    return Job(compute)


def _clips_of(
    draft: Draft, source: Source, cast: Cast, order: Order, unit: float, progress: Progress
) -> Iterator[Clip | str]:
    """Or a warning in place of one."""
    take, values = draft.take, order.settings.values
    plans = plan_clips(take.motion, take.anatomy, draft.marks.segmentation, source.title)
    contacts = contacts_of(replace(take, contacts=draft.marks.contacts))
    carried = Carried(**{name: values[f"travel_{name}"] for name in CARRIED})
    for index, plan in enumerate(plans):
        progress(index / len(plans))
        try:
            cut = cut_clip(
                take.motion, take.anatomy, contacts, plan, order.rate, values["loop_cycles"] or 1
            )
        except UserError as error:
            yield f"{source.name}: {error}"
            continue
        played = cast.perform(cut.motion, take.anatomy)
        where = Stage(
            cast.home, Floor(played.floor), cast.skin, unit, carried, values["loop_in_place"]
        )
        facts = finish(played.motion, played.anatomy, cut, where)
        facts = replace(facts, faults=facts.faults + played.faults)
        if not (plan.is_spare and facts.faults):
            curves = cast.puppet.curves(facts.motion, played.body, played.driven)
            yield Clip(plan.name, source.name, cut.span, cut.cost, facts, curves)


def _without_scraps(clips: list[Clip]) -> list[Clip]:
    """The last step of a walk may pass for another kind of walk, and then makes a poor loop."""
    good = {clip.name for clip in clips if not clip.facts.faults}
    return [clip for clip in clips if not (clip.facts.faults and clip.name in good)]


def _named(clips: list[Clip]) -> list[Clip]:
    """Loops first. Of several walks, the steadiest is "Walk"."""
    clips = sorted(
        clips, key=lambda c: (not c.facts.cycles, c.name.casefold(), bool(c.facts.faults), c.cost)
    )
    names = clip_names([clip.name for clip in clips])
    return [replace(clip, name=name) for clip, name in zip(clips, names, strict=True)]


def _write(
    character: Object,
    cast: Cast,
    clips: list[Clip],
    order: Order,
    warnings: list[str],
    left_out: list[str],
) -> GameSet:
    """Earlier clips of the same takes and character go, unless they are in use or were edited."""
    ours, rig = {(character.name, clip.source) for clip in clips}, cast.puppet.rig
    earlier = [slot for slot in slots_for(character) if records.GAME_SET.get(slot) in ours]
    roots.add_missing(character, rig)
    # All key the same channels, or one would play with what another has left behind.
    resting = {channel: rig.resting(channel) for clip in clips for channel in clip.curves}
    slots = [_write_clip(character, rig, clip, resting) for clip in clips]
    if mixes.is_covered(character) and (shown := takes.current_slot(character)) in earlier:
        heirs = {clip.name: slot for clip, slot in zip(clips, slots, strict=True)}
        if seals.is_untouched(shown):
            writing.activate(character, heirs.get(shown.name, slots[0]))
    seals.discard(earlier)
    for slot, clip in zip(slots, clips, strict=True):
        actions.rename(slot.action, clip.name)
        seals.seal(slot)
    loops, poor = sum(bool(c.facts.cycles) for c in clips), [c for c in clips if c.facts.faults]
    counts = {"loop": loops, "one-shot": len(clips) - loops}
    made = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    message = f'Made {made} for "{character.name}"' + f", {len(poor)} poor" * bool(poor)
    warnings = [
        *(f'"{clip.name}" is poor. {". ".join(clip.facts.faults)}.' for clip in poor),
        *(f"Left out: {line}" for line in left_out),
        *warnings,
        *(f'"{slot.name}": {line}' for slot in slots for line in slot.warnings),
    ]
    return GameSet(
        message,
        tuple(dict.fromkeys(warnings)),
        character=character.name,
        clips=tuple(replace(c, action=slot.name) for c, slot in zip(clips, slots, strict=True)),
        order=order,
        root=clips[0].facts.carrier,
        left_out=tuple(left_out),
    )


def _write_clip(character: Object, rig: Rig, clip: Clip, resting: Curves) -> Slot:
    motion = clip.facts.motion
    timing = Timing(FIRST_FRAME, scene_fps() / motion.rate, len(motion), scene_fps())
    still = {channel: np.tile(values, (len(motion), 1)) for channel, values in resting.items()}
    blank = Take(character, None, clip.name, rig, timing, {}, {})
    slot = writing.derive(blank, clip.name, {**still, **clip.curves})
    writing.stamp(slot, takes.keyed_rig(character), timing.fps)  # a new root rounds the rest pose
    records.GAME_SET.set(slot, (character.name, clip.source))
    if clip.facts.cycles:
        writing.repeat_for_ever(slot)
    return slot
