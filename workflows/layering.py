"""Fixing a take by hand, in layers above it."""

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..scene import combining, layers, mixes, playback, records, takes, writing
from ..scene.armatures import read_rig
from ..scene.layers import Layer
from ..scene.slots import Slot
from . import results
from .job import Outcome, counted

POSED = 1e-4  # by which a channel must differ from what plays, to count as posed


def make_room(armature: Object) -> None:
    """Layers need the take beneath them, in the NLA."""
    if records.AFTER.get(armature):
        raise UserError("Before is on: switch it off, so that the fix goes on the result")
    slot = takes.current_slot(armature)
    if mixes.is_covered(armature):
        results.lay_under_layers(armature, slot, results.timing_of(armature, slot))
    layers.push_down(armature)


def _new_layer(armature: Object, name: str) -> Slot:
    make_room(armature)
    taken, name = {each.name for each in layers.listed(armature)}, name.strip() or "Layer"
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 2))
    name = next(each for each in (name, *numbered) if each not in taken)
    slot = Slot.new(name, armature)
    layers.start_keying(armature, slot, name)
    return slot


def add(armature: Object, name: str) -> Outcome:
    _new_layer(armature, name)
    return Outcome(f'The next keys go into "{layers.listed(armature)[-1].name}"')


def named(armature: Object, name: str) -> Layer:
    """Without a name, the top one."""
    found = [each for each in layers.listed(armature) if name in ("", each.name)]
    if not found:
        lack = f'There is no layer "{name}"' if name else "The take has no layer"
        raise UserError(f"{lack}: press Add Layer")
    return found[-1]


def edit(armature: Object, name: str, weight: float | None, muted: bool | None) -> Outcome:
    layer = named(armature, name)
    name = layer.name
    if weight is not None:
        layers.set_weight(layer, weight)
    if muted is not None:
        layers.set_muted(layer, muted)
    return Outcome(f'"{name}" is {"muted" if named(armature, name).is_muted else "on"}')


def solo(armature: Object, name: str) -> Outcome:
    """Blender's own solo would silence the take too. A second time, all play again."""
    name = named(armature, name).name
    was_alone = [each.name for each in layers.playing(armature)] == [name]
    for layer in layers.listed(armature):
        layers.set_muted(layer, not was_alone and layer.name != name)
    return Outcome("All layers play" if was_alone else f'Only "{name}" plays')


def choose(armature: Object, name: str) -> Outcome:
    layer = named(armature, name)
    if layer.track and not layer.is_plain():
        raise UserError(
            f'"{layer.name}" is shaped in the NLA editor: press Tab on its strip there to key it'
        )
    stack, name = layers.listed(armature), layer.name
    turned = {path for path in layer.paths() if path.endswith("rotation_quaternion")}
    above = [each for each in stack[stack.index(layer) + 1 :] if not each.is_muted]
    shared = [each.name for each in above if each.paths() & turned]
    layers.lift(layer)
    warnings = (
        f'It now lies above "{other}", which turns the same bones: check them.' for other in shared
    )
    return Outcome(f'The next keys go into "{name}"', tuple(warnings))


def remove(armature: Object, name: str) -> Outcome:
    layer = named(armature, name)
    name = layer.name
    layers.remove(layer)
    return Outcome(f'Removed "{name}". If it had keys, its action stays in the file')


def zero_key(armature: Object, bones: Collection[str]) -> Outcome:
    """Keys "no change" on those bones; without any, on what the layer keys, or else on all."""
    if not mixes.is_keying(armature):
        _new_layer(armature, "")
    layer, rig = layers.listed(armature)[-1], takes.keyed_rig(armature)
    chosen = [each for each in rig.channels() if rig.skeleton.names[each[0]] in bones]
    paths = {rig.path(each) for each in chosen} or set(filter(combining.at_rest, layer.paths()))
    paths = paths or {rig.path(each) for each in takes.played_channels(armature, rig)}
    frame = bpy.context.scene.frame_current_final
    layers.insert(
        layer.slots[0], frame, {path: np.array([combining.at_rest(path)]) for path in sorted(paths)}
    )
    layers.refresh(armature)
    return Outcome(f'"{layer.name}" changes nothing at frame {frame:g}')


def offset_whole_take(armature: Object) -> Outcome:
    """A channel that nothing animates needs no layer: it holds any pose as it is."""
    rig, frame = read_rig(armature, {}), bpy.context.scene.frame_current_final
    posed = {rig.path(each): rig.resting(each)[None] for each in rig.channels()}
    played = playback.transforms_at(mixes.Mix.of(armature), frame)
    offsets = {
        path: combining.difference(path, posed[path], played[path])
        for path in played
        if path in posed
    }
    offsets = {
        path: each
        for path, each in offsets.items()
        if np.abs(each - combining.at_rest(path)).max() > POSED
    }
    if not offsets:
        raise UserError("The pose is the take's own: pose the character with Auto Keying off first")
    layers.insert(_new_layer(armature, "Offset"), frame, offsets)
    bones = {path.rpartition(".")[0] for path in offsets}
    return Outcome(f"The change to {counted(len(bones), 'bone')} holds through the take")


def merge(armature: Object) -> Outcome:
    """The take and its playing layers as one action, which is the bottom of a new stack."""
    if not (merged := layers.playing(armature)):
        raise UserError("No layer is playing: add one, or unmute it")
    rig = takes.keyed_rig(armature)
    take, finished = takes.current_take(armature, rig), takes.finished_take(armature, rig=rig)
    slot = writing.derive(
        take, f"{take.name} merged", writing.changed_curves(take, finished.motion)
    )
    others = {path for layer in merged for path in layer.paths() if not combining.at_rest(path)}
    if others:
        writing.write_played(slot, playback.play(mixes.Mix.of(armature), take.timing), others)
    if take.slot and writing.repeats(take.slot):
        writing.repeat_for_ever(slot)
    for layer in reversed(merged):
        layers.remove(layer)
    warnings = results.adopt(take, slot, take.timing, keeps_layers=True)
    return Outcome(f'Merged {counted(len(merged), "layer")} into "{slot.name}"', warnings)
