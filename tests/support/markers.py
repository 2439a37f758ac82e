"""Markers as trackers deliver them."""

import bpy
import numpy as np

from smooth_and_segment.scene import keys
from smooth_and_segment.scene.armatures import select_only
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


def add_marker_bones(paths, name="Cloud"):
    """As Blender's C3D importer makes them: upright on the origin, and keyed from frame 0."""
    cloud = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(cloud)
    select_only([cloud])
    bpy.ops.object.mode_set(mode="EDIT")
    for marker in paths:
        cloud.data.edit_bones.new(marker).tail = (0, 0, 0.02)
    bpy.ops.object.mode_set(mode="OBJECT")
    slot = Slot.new(name, cloud)
    slot.assign(cloud.animation_data_create())
    for marker, path in paths.items():
        bone, at = cloud.pose.bones[marker], np.flatnonzero(np.isfinite(path).all(axis=1))
        for axis, values in enumerate((path[at] @ np.array(bone.bone.matrix_local)[:3, :3]).T):
            keys.write_keys(slot.curve(bone.path_from_id("location"), axis, marker), at, values)
    return cloud
