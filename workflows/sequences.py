"""Laying clips out one after another in the NLA, and mending such a layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import bpy
import numpy as np
from bpy.types import NlaStrip, Object

from ..algorithms.blending.sequence import Arrangement, Clip
from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.feet.contacts import Contacts
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.limits import check_take
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.progress import Progress, stage
from ..algorithms.performance.sequence import arrange_together
from ..scene import actions, layout, records, seals, takes, writing
from ..scene.importing import cover
from ..scene.rig import Channel
from ..scene.schema import Placement
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing, scene_fps
from . import results, segments
from .company import sequences as accompanied
from .job import Commit, Job, Outcome, counted
from .performance import casts
from .steps.step import contacts_of

FAR = 0.3  # sizes that a performer makes up around a join, from which it may show
MOVED = 0.02  # frames by which a strip's end must have moved to count as trimmed


@dataclass(frozen=True)
class Entry:
    name: str  # of an action
    repeats: int = 1
    blend: float | None = None  # seconds, for the join into it; None is automatic
    trim: tuple[float, float] | None = None  # the seconds of the action to use
    label: str = ""  # of its strip, where that is not the action's name


@dataclass(frozen=True, kw_only=True)
class Sequenced(Outcome):
    entries: tuple[tuple[Entry, ...], ...]  # for each performer
    arrangement: Arrangement


def clip_of(take: Take, contacts: Contacts | None, entry: Entry, rate: float) -> tuple[Clip, float]:
    """The entry's part of the take at the sequence's rate, and the second at which it starts."""
    first, stop = take.timing.samples_between(*(entry.trim or (0, np.inf)))
    name = entry.label or entry.name
    if stop - first < 2:
        raise UserError(f'Nothing is left of the clip "{name}" after its trim: lengthen it')
    start, motion = first / take.timing.rate, take.motion.cut(first, stop)
    anatomy = find_anatomy(motion, take.roles, skinned=take.skinned) if entry.trim else take.anatomy
    anatomy = replace(take.anatomy, floor=anatomy.floor)
    contacts = contacts and contacts.cut(start, start + motion.duration)
    return Clip(resample(motion, rate), anatomy, contacts, name, entry.blend), start


def sequence(
    armature: Object,
    entries: Sequence[Entry],
    frame: float | None = None,
    partners: Sequence[Object] = (),
) -> Job[Sequenced]:
    """The entries in order, starting at `frame` or else at the scene's first.

    Partners play their own parts in the same clips.
    """
    if not entries:
        raise UserError("The sequence is empty: add a clip, or fill it from the segments")
    cast, names = [armature, *partners], list(dict.fromkeys(entry.name for entry in entries))
    named = [{n: casts.counterpart(n, armature, other) for n in names} for other in partners]
    lists = [entries, *([replace(e, name=own[e.name]) for e in entries] for own in named)]
    sources = [
        {name: takes.read_clip(each, name) for name in {entry.name for entry in own}}
        for each, own in zip(cast, lists, strict=True)
    ]
    rate, fps = max(take.timing.rate for own in sources for take in own.values()), scene_fps()
    start = bpy.context.scene.frame_start if frame is None else frame

    def compute(progress: Progress) -> Commit[Sequenced]:
        cut = [_parts(*each, rate) for each in zip(sources, lists, strict=True)]
        staged = arrange_together([clips for clips, _ in cut], stage(progress, 0.1, 1))

        def write(index: int) -> Sequenced:
            (clips, parts), arrangement = cut[index], staged.arrangements[index]
            last = arrangement.placed[-1]
            timing = Timing(start, fps / rate, last.at + last.last - last.first + 1, fps)
            missed = _write(cast[index], arrangement, parts, timing)
            message = f"{counted(len(clips), 'clip')} in the NLA, {timing.duration:.1f} s"
            unsure = parts[0][0].role_warnings() + detour_warnings(clips, staged.detours[index])
            every = tuple(map(tuple, lists))
            return Sequenced(message, unsure + missed, entries=every, arrangement=arrangement)

        def commit() -> Sequenced:
            for name in names if partners else ():
                casts.seat_in(cast, [name, *(own[name] for own in named)])
            return casts.committed(cast, write)

        return commit

    return Job(compute)


def _parts(
    sources: Mapping[str, Take], entries: Sequence[Entry], rate: float
) -> tuple[list[Clip], list[tuple[Take, Entry, float]]]:
    """For each time that an entry plays: its clip, and where that is from."""
    contacts = {name: contacts_of(take) for name, take in sources.items()}
    made = {e: clip_of(sources[e.name], contacts[e.name], e, rate) for e in set(entries)}
    samples = sum(len(made[entry][0].motion) * entry.repeats for entry in entries)
    check_take(samples, len(made[entries[0]][0].motion.skeleton), "The sequence")
    order = [entry for entry in entries for _ in range(entry.repeats)]
    return [made[e][0] for e in order], [(sources[e.name], e, made[e][1]) for e in order]


def detour_warnings(clips: Sequence[Clip], detours: Array) -> tuple[str, ...]:
    if not (detours > FAR * clips[0].anatomy.size).any():
        return ()
    name, way = clips[int(detours.argmax()) + 1].name, detours.max() / clips[0].anatomy.size
    return (f'It has to go {way:.1f} leg lengths to its place in "{name}": check that join.',)


def _write(
    armature: Object,
    arrangement: Arrangement,
    parts: list[tuple[Take, Entry, float]],
    timing: Timing,
) -> tuple[str, ...]:
    """Gives any warnings."""
    rig, played = parts[0][0].rig, arrangement.played()
    # The NLA resets a channel that one strip lacks, so all strips key the same ones.
    keyed: set[Channel] = {channel for take, _, _ in parts for channel in take.curves}
    keyed |= writing.all_curves(rig, played, ()).keys()
    guide = writing.all_curves(rig, played, keyed)
    stale = _placements(armature)

    def frame(sample: int) -> float:
        return timing.first + sample * timing.step

    strips = []
    for placed, (take, entry, second) in zip(arrangement.placed, parts, strict=True):
        name, motion = entry.label or entry.name, placed.motion
        curves = writing.curves_through(rig, motion, placed.first, guide, placed.at)
        own = replace(timing, first=frame(placed.at - placed.first), count=len(motion))
        times = second + np.arange(len(motion)) / motion.rate
        slot = writing.derive_retimed(take, f"{name} placed", curves, own, times)
        shown = (frame(placed.at), frame(placed.at + placed.last - placed.first))
        origin = own.first - second * timing.fps
        records.PLACEMENT.set(slot, Placement(shown, origin, entry.trim, entry.blend))
        records.SOURCE.set(slot, actions.named(entry.name))
        strips.append(layout.Strip(name, slot, *shown))

    transitions: list[layout.Strip] = []
    for join, (earlier, later) in zip(arrangement.joins, pairwise(strips), strict=True):
        if join.motion is not None:
            # A sample to spare at each end leaves no gap between strips, however frames round.
            first, stop = max(join.at - 1, 0), min(join.at + join.length + 2, timing.count)
            own = replace(timing, first=frame(first), count=stop - first)
            name = f"{earlier.name} to {later.name}"
            curves = {channel: values[first:stop] for channel, values in guide.items()}
            slot = writing.create(armature, rig, name, curves, own)
            records.PLACEMENT.set(slot, Placement((own.first, own.last), 0, None, None))
            free = transitions[-1].last if transitions else -np.inf
            transitions.append(layout.Strip(name, slot, max(own.first, free), own.last))

    whole = replace(parts[0][0], slot=None, timing=timing, curves=guide)
    company = accompanied.make([(take, second) for take, _, second in parts], arrangement, whole)
    layout.lay_out(armature, strips, transitions)
    writing.activate(armature, None)
    records.AFTER.set(armature, None)
    seals.discard(stale)
    left = company.play([strip.slot for strip in strips])
    for strip in (*strips, *transitions):
        actions.rename(strip.slot.action, strip.name + (" placed" if strip in strips else ""))
        seals.seal(strip.slot)
    cover(timing)
    results.sync_markers(armature)
    missed = (f'"{s.name}": {text}' for s in (*strips, *transitions) for text in s.slot.warnings)
    return (*missed, *left)


def _placements(armature: Object) -> list[Slot]:
    """The actions in our tracks that were made for the sequence."""
    strips = [strip for track in layout.our_tracks(armature) for strip in track.strips]
    slots = {Slot.of(strip, armature) for strip in strips if strip.action}
    return [slot for slot in slots if records.PLACEMENT.get(slot)]


def _entry(armature: Object, strip: NlaStrip, unedited: list[Slot]) -> Entry:
    if abs(strip.scale - 1) > 1e-3 or strip.use_reverse:
        raise UserError(f'The strip "{strip.name}" is scaled or reversed: set it back to realign')
    slot = Slot.of(strip, armature)
    ends, repeats = (strip.action_frame_start, strip.action_frame_end), max(round(strip.repeat), 1)
    placement, source = records.PLACEMENT.get(slot), records.SOURCE.get(slot)
    if not (placement and source and slot in unedited):
        timing = takes.read_clip(armature, slot.name).timing
        start, end = (timing.seconds_at(end) for end in ends)
        return Entry(slot.name, repeats, None, (start, end), strip.name)
    fps = records.FPS.get(slot) or scene_fps()
    start, end = (
        (now - placement.origin) / fps if abs(now - shown) > MOVED else before
        for now, shown, before in zip(
            ends, placement.shown, placement.trim or (0, np.inf), strict=True
        )
    )
    trim = None if (start, end) == (0, np.inf) else (start, end)
    label = re.sub(r"\.\d{3}$", "", strip.name)  # Blender numbers strips of one name
    return Entry(source.name, repeats, placement.blend, trim, "" if label == source.name else label)


def realign(armature: Object, partners: Sequence[Object] = ()) -> Job[Sequenced]:
    """Builds the sequence again from its strips, in the order and with the trims that they have."""
    strips = [strip for strip in layout.clip_strips(armature) if strip.action and not strip.mute]
    if not strips:
        raise UserError("The Smooth & Segment tracks hold no strips: build a sequence first")
    unedited = [slot for slot in _placements(armature) if seals.has_our_keys(slot, armature)]
    entries: list[Entry] = []
    for entry in (_entry(armature, strip, unedited) for strip in strips):
        before = entries[-1] if entries else None
        if before and replace(before, repeats=entry.repeats) == entry:
            entries[-1] = replace(before, repeats=before.repeats + entry.repeats)
            continue
        if before and before.name == entry.name and before.trim and entry.trim:
            (a, b), (c, d) = before.trim, entry.trim
            if a < c <= b < d:  # neighbours in one take, overlapping through their transition
                entries[-1] = replace(before, trim=(a, (b + c) / 2))
                entry = replace(entry, trim=((b + c) / 2, d))
        entries.append(entry)
    return sequence(armature, entries, strips[0].frame_start, partners)


def entries_of_segments(armature: Object) -> list[Entry]:
    """The take's behaviours from cut to cut, so that in this order they play the take."""
    slot, segmentation = segments.segmented(armature)
    labels = results.numbered_labels(segmentation)
    spans = zip(labels, segmentation.spans(), strict=True)
    return [Entry(slot.name, trim=span, label=label) for label, span in spans]
