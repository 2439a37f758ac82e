"""Where objects are, frame by frame, and how large."""

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion.boxes import Box
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import playback


def boxes_of(name: str, frames: Array) -> list[Box]:
    """Of the object with that name, or else of all in the collection."""
    if name in bpy.context.scene.objects:
        objects = [bpy.context.scene.objects[name]]
    elif name in bpy.data.collections:
        objects = [o for o in bpy.data.collections[name].all_objects if o.type != "ARMATURE"]
    else:
        raise UserError(f'There is no object or collection "{name}": choose another under Near')
    bpy.context.view_layer.update()
    paths = {each: [np.array(each.matrix_world)] for each in objects}
    if moving := [each for each in objects if _may_move(each)]:
        paths |= {each: [] for each in moving}
        with playback.stepping() as go:
            for frame in frames.round(4).tolist():
                go(frame)
                for each in moving:
                    paths[each].append(np.array(each.matrix_world))
    return [
        Box(np.array(path), np.percentile(np.array(each.bound_box), (0, 100), axis=0))
        for each, path in paths.items()
    ]


def _may_move(each: Object | None) -> bool:
    return bool(each and (each.animation_data or each.constraints or _may_move(each.parent)))
