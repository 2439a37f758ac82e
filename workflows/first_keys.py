"""Keying a fix on a take that lies in the NLA, with no layer ready for it.

Blender makes a new action for the key, which would hold that bone still through the whole take.
"""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..scene import combining, layers, mixes, playback


def adopt(armature: Object) -> bool:
    """Turns such an action into a layer with the same pose at that frame. True if so."""
    if not (slot := layers.first_key(armature)):
        return False
    frame = slot.action.curve_frame_range[0]
    below = playback.transforms_at(replace(mixes.Mix.of(armature), has_action=False), frame)
    keyed = layers.values_at(slot, np.array([frame]))
    others = [curve for curve in slot.curves() if curve.data_path not in keyed]
    if others or not keyed.keys() & below.keys():  # it hides nothing, or is no pose
        return False
    offsets = {}
    for path, values in keyed.items():
        under = below.get(path, np.array([combining.at_rest(path)]))
        indices = [curve.array_index for curve in slot.curves() if curve.data_path == path]
        wanted = np.where(np.isin(np.arange(values.shape[1]), indices), values, under)
        offsets[path] = combining.difference(path, wanted, under)
    layers.insert(slot, frame, offsets)
    layers.start_keying(armature, slot, slot.name)
    return True
