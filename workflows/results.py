"""Keeping the active action, our NLA layout and the markers in step with the current take."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import bpy
from bpy.types import Object

from ..algorithms.editing.following import Marks
from ..algorithms.feet.contacts import Contacts
from ..algorithms.motion.errors import UserError
from ..algorithms.segmentation import corrections
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.segmentation.segmenter import find_cycles
from ..scene import handles, layers, layout, markers, mixes, playback, records, takes, writing
from ..scene.armatures import checked_editable, editable_armature
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing
from . import analyses, first_keys
from .performance import casts, cuts

QUICK_TO_ANALYSE = 1_000_000  # bone poses that take about a second


def ready_armature() -> Object:
    """The active armature, with any edits to the markers read back."""
    armature = _ready(editable_armature())
    sync_markers(armature)
    return armature


def ready_partners() -> list[Object]:
    """The other selected armatures that have a take."""
    return [_ready(checked_editable(each, f'"{each.name}"')) for each in casts.others_selected()]


def _ready(armature: Object) -> Object:
    if handles.layer_of(armature):
        raise UserError("The take has handles: apply or cancel them first")
    first_keys.adopt(armature)
    return armature


def timing_of(armature: Object, slot: Slot) -> Timing:
    return takes.slot_timing(slot, takes.keyed_rig(armature))


def marks_of(slot: Slot | None, timing: Timing) -> Marks:
    if not slot:
        return Marks()
    segmentation = records.SEGMENTATION.get(slot)
    if segmentation and abs(segmentation.duration - timing.duration) > 0.01:
        segmentation = None  # the keys have been retimed by hand since
    contacts, corrected = records.CONTACTS.get(slot), records.CONTACTS_CORRECTED.get(slot)
    # Version 1 did not note whether they were corrected.
    corrected = bool(contacts) and corrected is not False
    return Marks(
        segmentation, records.ANALYSIS.get(slot), contacts, corrected, records.REPAIRS.get(slot)
    )


def store_marks(slot: Slot, marks: Marks) -> None:
    records.SEGMENTATION.set(slot, marks.segmentation)
    records.ANALYSIS.set(slot, marks.analysis)
    records.REPAIRS.set(slot, marks.repairs)
    store_contacts(slot, marks.contacts, marks.contacts_corrected)


def store_contacts(slot: Slot, contacts: Contacts | None, corrected: bool) -> None:
    records.CONTACTS.set(slot, contacts)
    records.CONTACTS_CORRECTED.set(slot, corrected if contacts else None)


def numbered_labels(segmentation: Segmentation) -> list[str]:
    """Walk, Jump, Walk (2). "Walk 2" would be another kind of walk."""
    seen: Counter[str] = Counter()
    names = []
    for behaviour in segmentation.behaviours:
        seen[behaviour.label] += 1
        number = seen[behaviour.label]
        names.append(behaviour.label if number == 1 else f"{behaviour.label} ({number})")
    return names


def lay_out_take(armature: Object, slot: Slot, segmentation: Segmentation, timing: Timing) -> None:
    """One strip for each behaviour. Neighbours overlap through their transition."""
    behaviours = [each for each in segmentation.segments() if each.kind == "behaviour"]
    starts, ends = [timing.first], []
    for earlier, later in pairwise(behaviours):
        starts.append(max(math.floor(timing.frame_at(earlier.end) + 0.5), starts[-1]))
        ends.append(max(math.floor(timing.frame_at(later.start) + 0.5), starts[-1]))
    names = numbered_labels(segmentation)
    strips = [
        layout.Strip(name, slot, first, last)
        for name, first, last in zip(names, starts, [*ends, timing.last], strict=True)
        if last > first  # a behaviour shorter than a frame has no room for a strip
    ]
    _lay_out(armature, strips)


def lay_under_layers(armature: Object, slot: Slot, timing: Timing) -> None:
    """The take as one strip. A loop goes on to the end of the scene."""
    last = max(timing.last, bpy.context.scene.frame_end if writing.repeats(slot) else timing.last)
    _lay_out(armature, [layout.Strip(slot.name, slot, timing.first, last)])


def _lay_out(armature: Object, strips: list[layout.Strip]) -> None:
    layers.mute_hidden(armature)
    if layout.our_tracks(armature) and not layout.cut_from(armature):
        layout.keep_aside(armature)
    layout.lay_out(armature, strips)
    writing.activate(armature, None)


def adopt(
    take: Take,
    result: Slot,
    timing: Timing | None = None,
    rebuild: bool = True,
    keeps_layers: bool = False,
) -> tuple[str, ...]:
    """Has the armature play a tool's result in place of `take`. Gives any warnings."""
    armature, timing = take.armature, timing or timing_of(take.armature, result)
    if records.AFTER.get(armature) and keeps_layers and mixes.layer_tracks(armature):
        writing.activate(armature, None)  # Before has hidden them
    records.AFTER.set(armature, None)
    segmentation, layered = records.SEGMENTATION.get(result), layers.playing(armature)
    under = layout.cut_from(armature)
    affected = layout.is_playing(armature) and (not take.slot or under in (take.slot, result))
    warnings: tuple[str, ...] = ()
    if affected and rebuild and under and segmentation:
        lay_out_take(armature, result, segmentation, timing)
    elif keeps_layers and layers.listed(armature):
        lay_under_layers(armature, result, timing)
    else:
        writing.activate(armature, result)
        if affected:
            layout.mute(armature)
            warnings = ("The Smooth & Segment tracks are muted, so that the new action plays",)
        warnings += ("The layers belong to the earlier take, and do not play on this one",) * bool(
            layered and rebuild
        )
    _show_markers(result, timing)
    return result.warnings + warnings


def _show_markers(slot: Slot, timing: Timing) -> None:
    if segmentation := records.SEGMENTATION.get(slot):
        markers.show(bpy.context.scene, slot, markers.view_of(slot, timing), segmentation)
    else:
        markers.clear(bpy.context.scene)


def store_segmentation(armature: Object, slot: Slot, segmentation: Segmentation | None) -> None:
    """Also on the takes of those who have shared its cuts so far."""
    old = records.SEGMENTATION.get(slot)
    for partner in casts.on_stage_with(armature) if old and segmentation else ():
        theirs = takes.current_slot(partner)
        timings = timing_of(armature, slot), timing_of(partner, theirs)
        if cuts.are_the_same(
            cuts.at_the_same_frames(old, *timings), records.SEGMENTATION.get(theirs)
        ):
            store_own_segmentation(partner, theirs, cuts.at_the_same_frames(segmentation, *timings))
    store_own_segmentation(armature, slot, segmentation)


def store_own_segmentation(armature: Object, slot: Slot, segmentation: Segmentation | None) -> None:
    """Stores it on the take, and brings the markers and our layout up to date."""
    records.SEGMENTATION.set(slot, segmentation)
    timing = timing_of(armature, slot)
    _show_markers(slot, timing)
    if segmentation and layout.is_playing(armature) and layout.cut_from(armature) == slot:
        on_top = mixes.is_covered(armature) and Slot.of(armature.animation_data, armature)
        writing.activate(armature, None)
        lay_out_take(armature, slot, segmentation, timing)
        writing.activate(armature, on_top or None)


def as_corrected(armature: Object, slot: Slot, edited: Segmentation) -> Segmentation:
    """Notes what the animator has changed, and finds the cycles again where ends have moved."""
    stored = records.SEGMENTATION.get(slot)
    edited = corrections.noted(stored, edited)
    known = set(stored.spans()) if stored else set()
    if known.issuperset(edited.spans()):
        return edited
    key = records.ANALYSIS.get(slot)
    analysis = analyses.cached(key)
    if not analysis:
        if timing_of(armature, slot).count * len(armature.pose.bones) > QUICK_TO_ANALYSE:
            return edited
        key, analysis = analyses.analysis_of(
            takes.read_take(armature, slot), analyses.method_of(key)
        )
        records.ANALYSIS.set(slot, key)
    behaviours = tuple(
        behaviour if span in known else replace(behaviour, cycles=find_cycles(analysis, *span))
        for behaviour, span in zip(edited.behaviours, edited.spans(), strict=True)
    )
    return replace(edited, behaviours=behaviours)


def sync_markers(armature: Object) -> bool:
    """Reads edits to the markers back, and has them show this armature's take. True if changed."""
    scene = bpy.context.scene
    changed = False
    if shown := markers.shown(scene):
        slot, view = shown
        stored = records.SEGMENTATION.get(slot)
        edited = stored and markers.read(scene, view, stored)
        if changed := edited is not stored:
            players = [o for o in (armature, *scene.objects) if o.type == "ARMATURE"]
            player = next((o for o in players if slot in playback.playing_slots(o)), None)
            if player:
                store_segmentation(player, slot, edited and as_corrected(player, slot, edited))
            else:
                records.SEGMENTATION.set(slot, edited and corrections.noted(stored, edited))
                markers.clear(scene)

    current = casts.current_or_none(armature)
    shown = markers.shown(scene)
    is_comparing = shown is not None and records.AFTER.get(armature) == shown[0].action
    if is_comparing or markers.is_shown(scene, current):
        return changed
    if current and records.SEGMENTATION.get(current):
        _show_markers(current, timing_of(armature, current))
        return True
    changed = changed or records.MARKER_VIEW.get(scene) is not None
    markers.clear(scene)
    return changed


def own_slot(take: Take) -> Slot:
    """The action on which things about the take are stored. NLA strips are baked into one."""
    if take.slot and not take.slot.action.library:
        return take.slot
    slot = writing.derive(take, take.name, {})
    adopt(take, slot, take.timing, keeps_layers=True)
    return slot
