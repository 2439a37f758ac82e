"""One armature's curves in an action, alike for legacy actions (before 4.4) and slotted ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

SLOTTED = bpy.app.version >= (4, 4)


def _slot_name(armature: Object) -> str:
    """That of the slot it played last. Results keep it, which leads back to their source's slot."""
    data = armature.animation_data
    return (data and data.last_slot_identifier[2:]) or armature.name


@dataclass(frozen=True)
class Slot:
    action: Action
    slot: Any = None  # an ActionSlot; None in a legacy action, and in one without curves
    warnings: tuple[str, ...] = field(default=(), compare=False)  # from when it was just written

    @classmethod
    def new(cls, name: str, armature: Object) -> Slot:
        action = bpy.data.actions.new(name)
        if not SLOTTED:
            return cls(action)
        slot = action.slots.new(armature.id_type, _slot_name(armature))
        strip: Any = action.layers.new("Layer").strips.new(type="KEYFRAME")
        strip.channelbag(slot, ensure=True)
        return cls(action, slot)

    @classmethod
    def of(cls, holder: Any, armature: Object) -> Slot:
        """What animation data or an NLA strip plays, or is meant to."""
        slot = holder.action_slot if SLOTTED else None
        return cls(holder.action, slot) if slot else cls.find(holder.action, armature)

    @classmethod
    def find(cls, action: Action, armature: Object) -> Slot:
        """The slot that the armature plays, else the one that suits it best."""
        if not SLOTTED:
            return cls(action)
        kinds = {armature.id_type, "UNSPECIFIED"}  # shape keys and props have slots too
        slots = [slot for slot in action.slots if slot.target_id_type in kinds]
        if len(slots) < 2:
            return cls(action, slots[0] if slots else None)
        pose = getattr(armature, "pose", None)
        paths = {bone.path_from_id() for bone in pose.bones} if pose else set()

        def suitability(slot: Any) -> tuple[bool, bool, bool, int]:
            owners = (curve.data_path.rpartition(".")[0] for curve in cls(action, slot).curves())
            last, own = (slot.name_display == n for n in (_slot_name(armature), armature.name))
            return armature in slot.users(), last, own, sum(owner in paths for owner in owners)

        return cls(action, max(slots, key=suitability))

    @property
    def name(self) -> str:
        return self.action.name

    def _container(self) -> Any:
        if not SLOTTED:
            return self.action
        layers: Any = self.action.layers
        if not (self.slot and layers and layers[0].strips):
            return None
        return layers[0].strips[0].channelbag(self.slot)

    def curves(self) -> list[FCurve]:
        container = self._container()
        return list(container.fcurves) if container else []

    def curve(self, path: str, index: int, group: str) -> FCurve:
        """The curve of that property, made if it is missing."""
        container = self._container()
        if curve := container.fcurves.find(path, index=index):
            return curve
        curve = container.fcurves.new(path, index=index)
        if group:
            curve.group = container.groups.get(group) or container.groups.new(group)
        return curve

    def remove(self, curve: FCurve) -> None:
        self._container().fcurves.remove(curve)

    def copy(self, name: str) -> Slot:
        """A new action that holds these curves, and no other slot's."""
        action = self.action.copy()
        action.name = name
        action.asset_clear()
        if not SLOTTED:
            return Slot(action)
        for other in [slot for slot in action.slots if slot.handle != self.slot.handle]:
            action.slots.remove(other)
        return Slot(action, action.slots[0])

    def assign(self, holder: Any) -> None:
        """Has animation data or an NLA strip play this. Blender may not pick the slot itself."""
        holder.action = self.action
        if self.slot:
            holder.action_slot = self.slot
