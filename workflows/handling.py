"""Handles: temporary controls on a take. While they live, they keep rewriting one layer."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.ik import handles as solver
from ..algorithms.motion import rotations
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, ease, length
from ..scene import caches, combining, handles, layers, offsets, records, takes
from ..scene.bounds import boxes_of
from ..scene.controls import overruled
from ..scene.handles import Handle
from ..scene.layers import Layer
from ..scene.schema import Grip
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.units import length_text
from . import layering
from .job import Outcome
from .steps.step import UNBIND, outside

LAYER = "Handles"
SHOWN = 0.06  # sizes: half a handle's width
MET = 0.005  # sizes of miss, up to which nothing is said

_kept: dict[str, object] = caches.table(caches.Until.LOAD)


@dataclass(frozen=True, eq=False)
class _Solved:
    samples: tuple[int, int]
    part: Take  # those samples of the take
    motion: Motion
    misses: Array


def _is_read(layer: Layer) -> bool:
    return _kept.get("of") == layer.slots[0].action.session_uid


def _beneath(armature: Object, layer: Layer) -> Take:
    """The take with its other layers. No tool can change it while there are handles."""
    take = _kept.get("take")
    if not (isinstance(take, Take) and _is_read(layer)):
        take = takes.finished_take(armature, but=layer.track)
        _kept.update(take=take, of=layer.slots[0].action.session_uid)
    return take


def _samples(take: Take, *grips: Grip) -> tuple[int, int]:
    seconds, spare = take.timing.seconds_at, 2 / take.timing.rate
    start = min(seconds(grip.first) - grip.falloff for grip in grips) - spare
    return take.timing.samples_between(
        start, max(seconds(grip.last) + grip.falloff for grip in grips) + spare
    )


def add(armature: Object, grip: Grip) -> Outcome:
    if (other := handles.holder()) and other != armature:
        raise UserError(f'"{other.name}" has handles: apply or cancel them first')
    if any(each.grip.part == grip.part for each in handles.listed()):
        raise UserError("That part has a handle already: select it, or cancel the handles")
    layer = handles.layer_of(armature)
    take = _beneath(armature, layer) if layer else takes.finished_take(armature)
    if grip.first > min(grip.last, take.timing.last) or grip.last < take.timing.first:
        raise outside(take.timing)
    places = solver.captured(take.motion, take.anatomy, grip.part)[0]
    names = [take.rig.skeleton.names[bone] for bone in take.anatomy.body]
    if held := overruled(armature, take.rig, names, limits_too=False):
        raise UserError(f'A constraint or driver moves "{held[0]}", so keys cannot: {UNBIND}')
    if not layer:
        layering.make_room(armature)
        records.IS_HELPER.set(slot := Slot.new(LAYER, armature), True)
        layers.add_track(armature, slot, LAYER)
        _kept.update(take=take, of=slot.action.session_uid)
    handle = handles.add(grip, SHOWN * take.anatomy.size)
    handle.carry(grip, take.timing.frames(), places, np.tile(rotations.IDENTITY, (len(places), 1)))
    handles.take_hold(handle)
    message = f"Move or key the handle; it holds from frame {grip.first:g} to {grip.last:g}"
    return Outcome(message, take.anatomy.warnings())


def _live() -> tuple[Object, Layer, Take]:
    armature = handles.holder()
    if not (armature and (layer := handles.layer_of(armature))):
        raise UserError("The handles have lost their armature or their layer: cancel them")
    return armature, layer, _beneath(armature, layer)


def chosen() -> Handle:
    found = handles.listed()
    found = [each for each in found if each.empty == bpy.context.view_layer.objects.active] or found
    if len(found) != 1 or not found[0].empty.parent:
        raise UserError("No handle is active: select one")
    return found[0]


def pin(handle: Handle, pinned: bool, target: str) -> Outcome:
    """From where the capture has it at this frame: to an object, or without one to the world."""
    take = _live()[2]
    grip, frames = handle.grip, take.timing.frames()
    places = solver.captured(take.motion, take.anatomy, grip.part)[0]
    turns, at = np.tile(rotations.IDENTITY, (len(frames), 1)), None
    if pinned:
        now = np.clip(bpy.context.scene.frame_current_final, grip.first, grip.last)
        at = int(np.abs(frames - now).argmin())
        places = np.tile(places[at], (len(frames), 1))
    if pinned and target:
        if target not in bpy.context.scene.objects or records.IS_HELPER.get(
            bpy.context.scene.objects[target]
        ):
            raise UserError(f'There is no object "{target}" to pin it to: choose another')
        first, stop = _samples(take, grip)
        matrices = np.broadcast_to(
            boxes_of(target, frames[first:stop])[0].matrices, (stop - first, 4, 4)
        )
        carried = matrices @ np.linalg.pinv(matrices[at - first])
        frames, places = frames[first:stop], carried[:, :3, :3] @ places[at] + carried[:, :3, 3]
        axes = carried[:, :3, :3]
        turns = rotations.from_matrix(axes / length(axes.swapaxes(1, 2))[:, None].clip(1e-30))
    handle.carry(replace(grip, pinned_at=at), frames, places, turns)
    _kept.pop("state", None)
    update()
    if not pinned:
        return Outcome("The handle follows the capture")
    return Outcome(
        f'The handle is pinned to "{target}"' if target else "The handle is pinned to the world"
    )


def _pull(handle: Handle, take: Take, part: Motion, frames: Array) -> solver.Pull:
    grip, (places, turns) = handle.grip, handle.path(frames)
    at = grip.pinned_at
    held = part if at is None else take.motion.cut(at, at + 1)
    away = np.maximum(grip.first - frames, frames - grip.last) / take.timing.fps
    turns = rotations.multiply(turns, solver.captured(held, take.anatomy, grip.part)[1])
    return solver.Pull(places, turns, ease(1 - away / grip.falloff))


def _solved(take: Take) -> _Solved:
    found = handles.listed()
    samples = _samples(take, *(each.grip for each in found))
    part = offsets.part_of(take, *samples)
    pulls = {each.grip.part: _pull(each, take, part.motion, part.timing.frames()) for each in found}
    return _Solved(samples, part, *solver.posed(part.motion, take.anatomy, pulls))


def update(may_play: bool = False) -> None:
    """Has the body follow the handles, if any has been moved or keyed.

    Reading a control rig has Blender play it, which no handler may do.
    """
    armature, found = handles.holder(), handles.listed()
    if not (found and armature and (layer := handles.layer_of(armature))):
        return
    if not (may_play or _is_read(layer) or (rig := takes.live_rig(armature)) is rig.keyed):
        return
    state = layer.slots[0].action.session_uid, [each.state() for each in found]
    take = _beneath(armature, layer)
    if _kept.get("state") != state:
        _kept["state"], solved = state, _solved(take)
        _write(layer, solved.part.timing.frames(), offsets.at_once(solved.part, solved.motion))


def _write(layer: Layer, frames: Array, values: layers.Values) -> None:
    idle = {path: np.tile(combining.at_rest(path), (len(frames), 1)) for path in layer.paths()}
    layers.write(layer.slots[0], frames, {**idle, **values})
    layers.replace_action(layer, layer.slots[0])


def apply() -> Outcome:
    armature, layer, take = _live()
    if not handles.listed():
        return cancel()
    update()
    solved, slot = _solved(take), layer.slots[0]
    keyed = takes.finished_take(armature, but=layer.track, rig=take.rig.keyed)
    values = offsets.settled(solved.part, offsets.part_of(keyed, *solved.samples), solved.motion)
    moved = {p for p, v in values.items() if np.abs(v - combining.at_rest(p)).max() > 1e-5}
    if not moved:
        cancel()
        return Outcome("No handle was moved, so there is no new layer")
    _write(layer, solved.part.timing.frames(), values)
    layers.clear(slot, layer.paths() - moved)
    records.IS_HELPER.set(slot, None)
    handles.remove_all(armature)
    _kept.clear()
    return Outcome(f'The fix is in the layer "{layer.name}"', _missed(take, solved))


def _missed(take: Take, solved: _Solved) -> tuple[str, ...]:
    """By what now plays, in which a limit or a connected bone may have had its say."""
    shown = takes.finished_take(take.armature).motion.cut(*solved.samples)
    apart = length(forward(shown).heads - forward(solved.motion).heads).max(axis=1)
    misses = np.fmax(solved.misses, apart)
    if misses.max() < MET * take.anatomy.size:
        return ()
    frame = solved.part.timing.frames()[misses.argmax()]
    miss = f"{length_text(misses.max())} at frame {frame:.0f}"
    return (f"A hand or a foot is out of reach: it misses by {miss}.",)


def cancel() -> Outcome:
    armature = handles.holder()
    if armature and (layer := handles.layer_of(armature)):
        layers.remove(layer, keeps_action=False)
    handles.remove_all(armature)
    _kept.clear()
    return Outcome("The handles are gone; nothing was changed")
