"""Markers as trackers deliver them."""

import bpy
import numpy as np

from smooth_and_segment.scene import keys
from smooth_and_segment.scene.slots import Slot


def add_empties(paths, frames=None, name="Markers", keep_nan=False):
    """A collection with an empty for each of `paths`. NaN is left without a key."""
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for marker, path in paths.items():
        empty = bpy.data.objects.new(marker, None)
        collection.objects.link(empty)
        slot = Slot.new(marker, empty)
        slot.assign(empty.animation_data_create())
        at = np.arange(1, len(path) + 1) if frames is None else frames
        keyed = np.isfinite(path).all(axis=1) | keep_nan
        for axis in range(3):
            keys.write_keys(slot.curve("location", axis, ""), at[keyed], path[keyed, axis])
    return collection.name
