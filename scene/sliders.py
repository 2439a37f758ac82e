"""The scene's sliders: the keys that an animator puts on them, and the poses that they show."""

import re
from collections.abc import Iterable
from typing import Any

from bpy.types import FCurve, Object, Scene

from ..algorithms.motion.model import Motion
from . import keys
from .controls import ShownRig
from .rig import Channel, Rig, property_name
from .slots import SLOTTED, Slot


def _slot(scene: Scene) -> Slot | None:
    data = scene.animation_data
    return (
        Slot(data.action, data.action_slot if SLOTTED else None) if data and data.action else None
    )


def curve_of(owner: Any, name: str) -> FCurve | None:
    """The curve that plays on a property of one of the scene's groups."""
    slot, path = _slot(owner.id_data), owner.path_from_id(name)
    curves = slot.curves() if slot else []
    return next((each for each in curves if each.data_path == path and keys.is_playing(each)), None)


def remove_row(rows: Any, index: int) -> None:
    """Curves address a row by its number, so the later rows' curves must move up with them."""
    slot, path = _slot(rows.id_data), rows.path_from_id()
    for curve in slot.curves() if slot else []:
        if slot and (found := re.fullmatch(rf"{re.escape(path)}\[(\d+)\](.*)", curve.data_path)):
            if int(found[1]) == index:
                slot.remove(curve)
            elif int(found[1]) > index:
                curve.data_path = f"{path}[{int(found[1]) - 1}]{found[2]}"
    rows.remove(index)


def set_pose(armature: Object, rig: Rig, pose: Motion, channels: Iterable[Channel]) -> None:
    """As if posed by hand: keyed channels hold it until the frame changes."""
    if isinstance(rig, ShownRig):
        from .keying import first_guess

        curves, rig = first_guess(rig, pose, [*channels]), rig.whole
    else:
        curves = {channel: rig.to_values(pose, channel) for channel in channels}
    for (bone, kind), values in curves.items():
        owner = armature.pose.bones.get(rig.skeleton.names[bone]) if bone else armature
        if owner:
            setattr(owner, property_name(rig.bones[bone].mode, kind), values[0])


def restore_pose(armature: Object, rig: Rig) -> None:
    """Gives every channel the value that it had when the rig was read."""
    for bone, kind in rig.channels():
        owner = armature.pose.bones[rig.skeleton.names[bone]] if bone else armature
        setattr(owner, property_name(rig.bones[bone].mode, kind), rig.resting((bone, kind)))
