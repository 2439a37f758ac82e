"""Looking at the current take: its summary, its rate, and before and after."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..algorithms.body.limbs import tail
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array
from ..scene import caches, layout, mixes, playback, records, takes, writing
from ..scene.schema import Seat
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing, scene_fps
from . import recipes, results
from .company import clips as accompanied
from .job import Outcome
from .performance import casts

TRAIL_SECONDS = 0.6  # on each side of the playhead


@dataclass(frozen=True)
class Summary:
    name: str
    timing: Timing
    slot: Slot | None


_timings: dict[object, Timing] = caches.table(caches.Until.EDIT)


def summary(armature: Object) -> Summary:
    """Cheap enough for every redraw."""
    slot = takes.current_slot(armature)
    strips = (
        [] if slot else [s for t in mixes.Mix.of(armature, layers=False).tracks for s in t.strips]
    )
    key = (
        armature.session_uid,
        scene_fps(),
        slot and (slot.action.session_uid, slot.action.curve_frame_range[:], records.FPS.get(slot)),
        tuple((strip.frame_start, strip.frame_end) for strip in strips),
    )
    if key not in _timings:
        if slot and len(slot.curves()) == 0:
            raise UserError(f'"{slot.name}" has no keys: choose another action')
        _timings[key] = (
            results.timing_of(armature, slot) if slot else playback.played_timing(armature)
        )
    return Summary(slot.name if slot else "NLA strips", _timings[key], slot)


why_no_stack = caches.recent(caches.Until.EDIT, 1)(recipes.why_no_stack)


def set_rate(armature: Object, rate: float) -> Outcome:
    """Corrects how many of the take's samples make a second. Its keys stay where they are."""
    take = takes.current_take(armature, takes.keyed_rig(armature))
    slot = results.own_slot(take)
    records.FPS.set(slot, rate * take.timing.step)
    # Times in seconds no longer hold.
    for stored in (records.CONTACTS, records.REPAIRS, records.ANALYSIS):
        stored.set(slot, None)
    results.store_segmentation(armature, slot, None)
    caches.forget(caches.Until.EDIT)
    return Outcome(f'"{slot.name}" has {rate:g} samples a second')


def before_and_after(armature: Object) -> tuple[Slot, Slot]:
    """The source and the result, whichever of them plays."""
    current = takes.current_slot(armature)
    if after := records.AFTER.get(armature):
        result = Slot.find(after, armature)
        if current and records.SOURCE.get(result) == current.action:
            return current, result
    source = current and records.SOURCE.get(current)
    if not current or not source:
        raise UserError("The take has no source to compare with: smooth it first")
    return Slot.find(source, armature), current


def toggle_before(armature: Object) -> Outcome:
    """Also for those who were worked on together with it."""
    is_after = takes.current_slot(armature) == before_and_after(armature)[1]
    for partner in casts.partners([armature], _seats_shown):
        with suppress(UserError):  # its take needed nothing, and so has no source
            _show(partner, before=is_after)
    return _show(armature, before=is_after)


def _seats_shown(armature: Object) -> list[Seat]:
    with suppress(UserError):
        slot = recipes.shown_result(armature)
        return [seat] if slot and (seat := records.SEAT.get(slot)) else []
    return []


def _show(armature: Object, before: bool) -> Outcome:
    source, result = before_and_after(armature)
    if before == (takes.current_slot(armature) == source):
        return Outcome("")
    if before:
        warnings = accompanied.show(armature, result, source)
        writing.activate(armature, source)
        records.AFTER.set(armature, result.action)
        return Outcome(f'Before: "{source.name}"', warnings)
    accompanied.show(armature, None, result)
    in_layout = layout.is_playing(armature) and layout.cut_from(armature) == result
    writing.activate(armature, None if in_layout else result)
    records.AFTER.set(armature, None)
    return Outcome(f'After: "{result.name}"')


@caches.recent(caches.Until.EDIT, 2)
def _read(armature: Object, slot: Slot) -> Take:
    return takes.read_take(armature, slot, takes.keyed_rig(armature))  # no redraw may play it


def trail(armature: Object, slot: Slot, bone: str, frame: float) -> Array:
    """Where the bone's tail is (samples, 3) in the world around a frame."""
    take = _read(armature, slot)
    now = take.timing.seconds_at(frame)
    first, stop = take.timing.samples_between(now - TRAIL_SECONDS, now + TRAIL_SECONDS)
    return forward(take.motion.cut(first, stop)).tail(take.rig.skeleton.names.index(bone))


def stick_figure(armature: Object, slot: Slot, frame: float) -> tuple[Array, float]:
    """One line (points, 3) that goes out and back along the body's bones, and the body's size."""
    take = _read(armature, slot)
    sample = take.timing.samples_between(*[take.timing.seconds_at(frame)] * 2)[0]
    sample = min(sample, take.timing.count - 1)
    poses, anatomy = forward(take.motion.cut(sample, sample + 1)), take.anatomy
    children, body = take.rig.skeleton.children(), set(anatomy.body)

    def tour(bone: int) -> list[Array]:
        ways = [tour(child) for child in children[bone] if child in body] or [
            [tail(poses, bone)[0]]
        ]
        return [poses.heads[0, bone], *(p for way in ways for p in (*way, poses.heads[0, bone]))]

    return np.array(tour(anatomy.hips)), anatomy.size
