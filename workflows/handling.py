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
from ..scene import caches, combining, handles, layers, records, takes, writing
from ..scene.armatures import constrained
from ..scene.bounds import boxes_of
from ..scene.controls import mechanism_of
from ..scene.handles import Handle
from ..scene.layers import Layer
from ..scene.rig import KINDS
from ..scene.schema import Grip
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.units import length_text
from . import layering
from .job import Outcome
from .steps.step import outside

LAYER = "Handles"
SHOWN = 0.06  # sizes: half a handle's width
MET = 0.005  # sizes of miss, up to which nothing is said
UNMOVED = 1e-6

_kept: dict[str, object] = caches.table(caches.Until.LOAD)


@dataclass(frozen=True, eq=False)
class _Solved:
    frames: Array
    offsets: dict[str, Array]
    misses: Array


def _beneath(armature: Object, layer: Layer) -> Take:
    """The take with its other layers. No tool can change it while there are handles."""
    take = _kept.get("take")
    if not isinstance(take, Take) or _kept.get("of") != layer.slots[0].action.session_uid:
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
    if mechanism_of(takes.live_rig(armature)):
        raise UserError(f'"{armature.name}" has controls of its own: key those in a layer')
    layer = handles.layer_of(armature)
    take = _beneath(armature, layer) if layer else takes.finished_take(armature)
    if grip.first > min(grip.last, take.timing.last) or grip.last < take.timing.first:
        raise outside(take.timing)
    places = solver.captured(take.motion, take.anatomy, grip.part)[0]
    names = [take.rig.skeleton.names[bone] for bone in take.anatomy.body]
    if held := constrained(armature, names, limits_too=False):
        raise UserError(
            f'A constraint or driver moves "{held[0]}": key the rig\'s own controls in a layer'
        )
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
    found, rig = handles.listed(), take.rig
    first, stop = _samples(take, *(each.grip for each in found))
    frames, part = take.timing.frames()[first:stop], take.motion.cut(first, stop)
    pulls = {each.grip.part: _pull(each, take, part, frames) for each in found}
    motion, misses = solver.posed(part, take.anatomy, pulls)
    offsets, curves = {}, {c: values[first:stop] for c, values in take.curves.items()}
    near = replace(take, timing=replace(take.timing, count=len(part)), curves=curves)
    changed = writing.changed_curves(near, motion)
    for channel, values in changed.items():
        path = rig.path(channel)
        below = curves.get(channel, np.tile(combining.at_rest(path), (len(part), 1)))
        offsets[path] = np.nan_to_num(combining.difference(path, values, below))
        # Angles can spell one pose in several ways, and the layer's ends hold through the take.
        old, new = (
            each.arrays()[KINDS.index(channel[1])][:, channel[0]] for each in (part, motion)
        )
        if channel in curves:
            offsets[path][length(new - old) < UNMOVED] = combining.at_rest(path)
    # A channel that Blender ignores, such as a connected bone's location, shows here.
    played = forward(rig.to_motion({**curves, **changed})).heads
    return _Solved(
        frames, offsets, np.fmax(misses, length(played - forward(motion).heads).max(axis=1))
    )


def update() -> None:
    """Has the body follow the handles, if any has been moved or keyed."""
    if found := handles.listed():
        _, layer, take = _live()
        state = layer.slots[0].action.session_uid, [each.state() for each in found]
        if _kept.get("state") != state:
            _kept["state"] = state
            _write(layer, _solved(take))


def _write(layer: Layer, solved: _Solved) -> None:
    slot, count = layer.slots[0], len(solved.frames)
    idle = {path: np.tile(combining.at_rest(path), (count, 1)) for path in layer.paths()}
    layers.write(slot, solved.frames, idle | solved.offsets)
    layers.replace_action(layer, slot)


def apply() -> Outcome:
    armature, layer, take = _live()
    if not handles.listed():
        return cancel()
    solved, slot = _solved(take), layer.slots[0]
    moved = {p for p, v in solved.offsets.items() if np.abs(v - combining.at_rest(p)).max() > 1e-5}
    if not moved:
        cancel()
        return Outcome("No handle was moved, so there is no new layer")
    _write(layer, solved)
    layers.clear(slot, layer.paths() - moved)
    records.IS_HELPER.set(slot, None)
    handles.remove_all(armature)
    _kept.clear()
    worst = int(solved.misses.argmax())
    miss = f"{length_text(solved.misses[worst])} at frame {solved.frames[worst]:.0f}"
    missed = (f"A hand or a foot is out of reach: it misses by {miss}.",)
    is_met = solved.misses[worst] < MET * take.anatomy.size
    return Outcome(f'The fix is in the layer "{layer.name}"', () if is_met else missed)


def cancel() -> Outcome:
    armature = handles.holder()
    if armature and (layer := handles.layer_of(armature)):
        layers.remove(layer, keeps_action=False)
    handles.remove_all(armature)
    _kept.clear()
    return Outcome("The handles are gone; nothing was changed")
