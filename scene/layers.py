"""Layers: the animator's fixes, as Combine strips above the take.

The one that takes keys is the active action, and so lies on top.
"""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import NlaStrip, NlaTrack, Object

from ..algorithms.numerics.arrays import Array
from . import combining, keys, layout, mixes, records
from .slots import Slot

Values = Mapping[str, Array]  # by data path, each (keys, components)


@dataclass(frozen=True)
class Layer:
    armature: Object
    track: NlaTrack | None  # None for the active action

    @property
    def holders(self) -> list[Any]:
        return list(self.track.strips) if self.track else [self.armature.animation_data]

    @property
    def slots(self) -> list[Slot]:
        return [Slot.of(holder, self.armature) for holder in self.holders]

    @property
    def name(self) -> str:
        if self.track:
            return self.track.name
        return records.LAYER_NAME.get(self.slots[0]) or self.slots[0].name

    @property
    def is_muted(self) -> bool:
        return bool(self.track and self.track.mute)

    @property
    def weight(self) -> float:
        if not self.track:
            return self.armature.animation_data.action_influence
        strip = self.track.strips[0]
        return strip.influence if strip.use_animated_influence else 1.0

    def paths(self) -> set[str]:
        return {curve.data_path for slot in self.slots for curve in slot.curves()}

    def is_plain(self) -> bool:
        """Whether it is one Combine action at its own frames, as the active action would play."""
        if not self.track:
            return self.armature.animation_data.action_blend_type == "COMBINE"
        strip, *more = self.track.strips
        is_keyed = any(curve.keyframe_points for curve in strip.fcurves)
        is_moved = abs(strip.frame_start - strip.action_frame_start) > 0.01 or strip.use_reverse
        is_moved |= abs(strip.frame_end - strip.action_frame_end) > 0.01
        is_shaped = strip.blend_in or strip.blend_out or strip.extrapolation != "HOLD"
        return strip.blend_type == "COMBINE" and not (more or is_keyed or is_moved or is_shaped)


def listed(armature: Object) -> list[Layer]:
    """From the bottom up. None while another take is the active action."""
    if mixes.is_covered(armature):
        return []
    found = [Layer(armature, track) for track in mixes.layer_tracks(armature)]
    return found + [Layer(armature, None)] * mixes.is_keying(armature)


def playing(armature: Object) -> list[Layer]:
    return [layer for layer in listed(armature) if not layer.is_muted]


def start_keying(armature: Object, slot: Slot, name: str, weight: float = 1.0) -> None:
    push_down(armature)
    data = armature.animation_data
    slot.assign(data)
    data.action_blend_type, data.action_extrapolation = "COMBINE", "HOLD"
    data.action_influence = weight
    if not slot.action.library:
        records.LAYER_NAME.set(slot, name)
    refresh(armature)


def push_down(armature: Object) -> Layer | None:
    """Moves the layer that takes keys, if there is one, onto a track."""
    if not mixes.is_keying(armature):
        return None
    data, active = armature.animation_data, Layer(armature, None)
    layer = add_track(armature, active.slots[0], active.name)
    strip = layer.track.strips[0]
    strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
    set_weight(layer, active.weight)
    data.action, data.action_blend_type, data.action_influence = None, "REPLACE", 1
    data.action_extrapolation = "HOLD"
    return layer


def add_track(armature: Object, slot: Slot, name: str) -> Layer:
    track = armature.animation_data.nla_tracks.new()
    track.name = name
    strip = track.strips.new(name, math.floor(slot.action.frame_range[0]), slot.action)
    strip.name, strip.blend_type, strip.extrapolation = name, "COMBINE", "HOLD"
    _play_in(strip, slot)
    layer = Layer(armature, track)
    set_weight(layer, 1)
    return layer


def replace_action(layer: Layer, slot: Slot) -> None:
    paths = layer.paths()
    _play_in(layer.holders[0], slot)
    _release(layer.armature, paths)


def _play_in(holder: Any, slot: Slot) -> None:
    """A strip then spans the action's keys, at their own frames."""
    slot.assign(holder)
    if isinstance(holder, NlaStrip):
        first, last = slot.action.curve_frame_range[:]
        first, last = math.floor(first), math.ceil(last) + 1
        holder.use_sync_length = False
        holder.action_frame_end = max(last, holder.action_frame_end)
        holder.action_frame_start, holder.action_frame_end = first, last
        holder.frame_start_ui = first


def lift(layer: Layer) -> None:
    """Has a plain layer take the next keys."""
    if layer.track:
        slot, name, weight = layer.slots[0], layer.name, layer.weight
        push_down(layer.armature)
        layer.armature.animation_data.nla_tracks.remove(layer.track)
        start_keying(layer.armature, slot, name, weight)


def set_weight(layer: Layer, weight: float) -> None:
    if not layer.track:
        layer.armature.animation_data.action_influence = weight
    for strip in layer.track.strips if layer.track else ():
        # Blender heeds the influence only as an animated one. Without keys, it is a slider.
        strip.use_animated_influence = True
        strip.fcurves.find("influence").keyframe_points.clear()
        strip.influence = weight
    refresh(layer.armature)


def set_muted(layer: Layer, muted: bool) -> None:
    if layer.is_muted != muted:
        layer = layer if layer.track else push_down(layer.armature)
        layer.track.mute = muted
        _release(layer.armature, layer.paths())


def remove(layer: Layer, keeps_action: bool = True) -> None:
    layer = layer if layer.track else push_down(layer.armature)
    paths, slots = layer.paths(), layer.slots
    layer.armature.animation_data.nla_tracks.remove(layer.track)
    for slot in slots:
        if not (keeps_action and slot.curves()) and not slot.action.users:
            bpy.data.actions.remove(slot.action)
        elif not slot.action.library:
            slot.action.use_fake_user = True
    _release(layer.armature, paths)


def mute_hidden(armature: Object) -> None:
    """Layers under an active take were made for another one, and must not play on this."""
    if mixes.is_covered(armature) and not records.AFTER.get(armature):
        for track in mixes.layer_tracks(armature):
            track.mute = True


def _release(armature: Object, paths: set[str]) -> None:
    """Blender leaves a channel where it was, once nothing animates it."""
    animated = {c.data_path for slot in mixes.Mix.of(armature).slots() for c in slot.curves()}
    for path in paths - animated:
        with suppress(ValueError):  # the bone has been renamed or deleted
            if values := combining.at_rest(path):
                armature.path_resolve(path)[:] = values
    refresh(armature)


def refresh(armature: Object) -> None:
    armature.update_tag(refresh={"OBJECT", "DATA", "TIME"})


def values_at(slot: Slot, frames: Array) -> dict[str, Array]:
    """Of the transforms that it keys."""
    found: dict[str, Array] = {}
    for curve in filter(keys.is_playing, slot.curves()):
        if rest := combining.at_rest(curve.data_path):
            values = found.setdefault(curve.data_path, np.tile(rest, (len(frames), 1)))
            values[:, curve.array_index] = keys.evaluate(curve, frames)
    return found


def _curves(slot: Slot, path: str, count: int) -> list[Any]:
    bone = re.fullmatch(r'pose\.bones\["(.*)"\]\.\w+', path)
    group = bpy.utils.unescape_identifier(bone[1]) if bone else "Object Transforms"
    return [slot.curve(path, index, group) for index in range(count)]


def write(slot: Slot, frames: Array, values: Values, interpolation: int = keys.LINEAR) -> None:
    """Replaces the keys of these properties."""
    for path, rows in values.items():
        for curve, column in zip(_curves(slot, path, rows.shape[1]), rows.T, strict=True):
            keys.write_keys(curve, frames, column, interpolation)
    slot.action.update_tag()


def clear(slot: Slot, paths: Collection[str]) -> None:
    for curve in [curve for curve in slot.curves() if curve.data_path in paths]:
        slot.remove(curve)


def insert(slot: Slot, frame: float, values: Values) -> None:
    """One key on each, among those that are there."""
    for path, rows in values.items():
        for curve, value in zip(_curves(slot, path, rows.shape[1]), rows[0], strict=True):
            curve.keyframe_points.insert(frame, value)
    slot.action.update_tag()


def first_key(armature: Object) -> Slot | None:
    """The action that Blender has just made for a key, if it now overrules our layout."""
    data = armature.animation_data
    if not mixes.is_covered(armature) or data.use_tweak_mode or not layout.is_playing(armature):
        return None
    action, slot = data.action, Slot.of(data, armature)
    is_new = re.fullmatch(rf"{re.escape(armature.name)}Action(\.\d+)?", action.name)
    if not is_new or action.users > 1 or action.library or action.asset_data:
        return None
    frames = {key.co.x for curve in slot.curves() for key in curve.keyframe_points[:2]}
    return slot if len(frames) == 1 else None
