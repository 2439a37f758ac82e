"""Points that are no body, as animated empties."""

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.formats.capture import LoosePoints
from ..algorithms.numerics.arrays import Array
from . import keys
from .slots import Slot
from .timing import Timing
from .units import unit_scale

SHOWN_SIZE = 0.015  # metres, about a marker's


def add_empties(points: LoosePoints, name: str, timing: Timing) -> list[Object]:
    """In a new collection of that name."""
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    empties = []
    for label, path in zip(points.names, points.positions.swapaxes(0, 1), strict=True):
        if np.isfinite(path).all(axis=1).any():
            empties.append(_empty(label, timing.frames(), path))
            collection.objects.link(empties[-1])
    return empties


def _empty(name: str, frames: Array, path: Array) -> Object:
    """In a gap it has no keys and is hidden, which is how Solve Markers knows a gap."""
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = "SPHERE", SHOWN_SIZE / unit_scale()
    slot, seen = Slot.new(empty.name, empty), np.isfinite(path.sum(axis=1))
    for axis in range(3):
        keys.write_keys(slot.curve("location", axis, ""), frames[seen], path[seen, axis])
    if not seen.all():
        changes = np.r_[True, seen[1:] != seen[:-1]]
        hidden = slot.curve("hide_viewport", 0, "")
        keys.write_keys(hidden, frames[changes], 1.0 - seen[changes], keys.CONSTANT)
    slot.assign(empty.animation_data_create())
    return empty
