"""The empties that an animator drags. Each rides on a hidden one that follows the capture."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion import rotations
from ..algorithms.numerics.arrays import Array
from . import keys, layers, mixes, records, seals
from .armatures import leave_edit_modes, select_only
from .rig import KINDS, property_name, to_quats
from .schema import Grip
from .slots import Slot

SHAPES: dict[str, Any] = {"HAND": "CUBE", "FOOT": "CUBE", "HIPS": "CIRCLE"}


@dataclass(frozen=True)
class Handle:
    empty: Object

    @property
    def grip(self) -> Grip:
        return records.GRIP.get(self.empty)

    def state(self) -> object:
        """Changes when the animator does something to it, and not when it only plays."""
        empty, data = self.empty, self.empty.animation_data
        slot = Slot.of(data, empty) if data and data.action else None
        names = [property_name(empty.rotation_mode, kind) for kind in KINDS]
        keyed = {(c.data_path, c.array_index) for c in (slot.curves() if slot else ())}
        keyed = set() if (is_off := self._is_off_its_keys()) else keyed
        posed = [v for n in names for i, v in enumerate(getattr(empty, n)) if (n, i) not in keyed]
        now = is_off and bpy.context.scene.frame_current_final
        return self.grip, slot and seals.keys_digest(slot), posed, now

    def _is_off_its_keys(self) -> bool:
        """Whether it has keys, and has been moved since the frame was set."""
        now = np.array([bpy.context.scene.frame_current_final])
        return any(
            not np.allclose(_keyed(self.empty, name, now), getattr(self.empty, name), atol=1e-5)
            for name in (property_name(self.empty.rotation_mode, kind) for kind in KINDS)
        )

    def _values(self, owner: Object, kind: str, frames: Array) -> Array:
        """An unkeyed change holds on the present frame, or without keys throughout."""
        name = property_name(owner.rotation_mode, kind)
        values = _keyed(owner, name, frames)
        if owner == self.empty and self._is_off_its_keys():
            is_now = np.abs(frames - bpy.context.scene.frame_current_final) < 0.5
            values[is_now] = getattr(owner, name)
        return to_quats(values, owner.rotation_mode) if kind == "rotation" else values

    def path(self, frames: Array) -> tuple[Array, Array]:
        """Its places (frames, 3) and turns (frames, 4) in the world."""
        places, turns = (
            self._values(self.empty, kind, frames) for kind in ("translation", "rotation")
        )
        if not (carrier := self.empty.parent):
            return places, turns
        under = self._values(carrier, "rotation", frames)
        places = self._values(carrier, "translation", frames) + rotations.rotate(under, places)
        return places, rotations.multiply(under, turns)

    def carry(self, grip: Grip, frames: Array, places: Array, turns: Array) -> None:
        """Gives its carrier another path."""
        carrier = self.empty.parent
        slot = Slot.of(carrier.animation_data, carrier)
        layers.write(
            slot, frames, {"location": places, "rotation_quaternion": rotations.continuous(turns)}
        )
        records.GRIP.set(self.empty, grip)
        carrier.update_tag(refresh={"OBJECT", "TIME"})


def _keyed(owner: Object, name: str, frames: Array) -> Array:
    values, data = np.tile(getattr(owner, name)[:], (len(frames), 1)), owner.animation_data
    for curve in Slot.of(data, owner).curves() if data and data.action else ():
        if curve.data_path == name and keys.is_playing(curve):
            values[:, curve.array_index] = keys.sample(curve, keys.read_keys(curve), frames, 1e-4)
    return values


def layer_of(armature: Object) -> layers.Layer | None:
    """The one that its handles write to."""
    tracks = (layers.Layer(armature, track) for track in mixes.layer_tracks(armature))
    return next((each for each in tracks if records.IS_HELPER.get(each.slots[0])), None)


def holder() -> Object | None:
    """The armature that has handles."""
    objects = bpy.context.scene.objects if records.HAS_HANDLES.get(bpy.context.scene) else ()
    return next((each for each in objects if each.type == "ARMATURE" and layer_of(each)), None)


def listed() -> list[Handle]:
    return [Handle(each) for each in bpy.context.scene.objects if records.GRIP.get(each)]


def add(grip: Grip, size: float) -> Handle:
    label = grip.part.replace("_", " ").title()
    carrier, empty = (bpy.data.objects.new(f"{label} {name}", None) for name in ("Path", "Handle"))
    carrier.rotation_mode = empty.rotation_mode = "QUATERNION"
    carrier.empty_display_size, carrier.hide_select = 1e-4, True
    Slot.new(carrier.name, carrier).assign(carrier.animation_data_create())
    empty.parent, empty.show_in_front, empty.lock_scale = carrier, True, (True, True, True)
    empty.empty_display_type = SHAPES.get(grip.part.split("_")[-1], "SPHERE")
    empty.empty_display_size = size * (3 if grip.part == "HIPS" else 1)
    for each in (carrier, empty):
        bpy.context.scene.collection.objects.link(each)
        records.IS_HELPER.set(each, True)
    records.GRIP.set(empty, grip)
    records.HAS_HANDLES.set(bpy.context.scene, True)
    return Handle(empty)


def take_hold(handle: Handle) -> None:
    leave_edit_modes()
    select_only([handle.empty])


def remove_all(armature: Object | None) -> None:
    helpers = [each for each in bpy.context.scene.objects if records.IS_HELPER.get(each)]
    played = {each.animation_data.action for each in helpers if each.animation_data} - {None}
    leave_edit_modes()
    bpy.data.batch_remove(helpers)
    bpy.data.batch_remove([action for action in played if not action.users])
    records.HAS_HANDLES.set(bpy.context.scene, None)
    select_only([armature] if armature else [])
