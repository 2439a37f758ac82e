"""Showing one clip of a game set on its character."""

import math

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...scene import actions, armatures, mixes, writing
from ...scene.slots import Slot


def action_of(character: str) -> str:
    """Empty if the NLA plays, or the character is gone."""
    armature: Object | None = bpy.context.scene.objects.get(character)
    return armature.animation_data.action.name if armature and mixes.is_covered(armature) else ""


def play(character: str, action: str) -> tuple[int, int] | None:
    """Gives its frames. With no action, the NLA plays."""
    armature: Object | None = bpy.context.scene.objects.get(character)
    if not armature:
        raise UserError(f'There is no "{character}" in the scene any more: make the set again')
    armatures.checked_editable(armature, f'"{character}"')
    slot = Slot.find(actions.named(action), armature) if action else None
    writing.activate(armature, slot)
    if not slot:
        return None
    first, last = slot.action.frame_range[:]
    return math.floor(first), math.ceil(last) - writing.repeats(slot)  # its end is its start
