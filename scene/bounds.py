"""Where objects are, frame by frame, and how large."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from ..algorithms.motion.boxes import Box
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import playback

CARRYING = {"CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION"}


def objects_named(name: str) -> list[Object]:
    """The object with that name, or else all in the collection."""
    if name in bpy.context.scene.objects:
        return [bpy.context.scene.objects[name]]
    if name in bpy.data.collections:
        return [o for o in bpy.data.collections[name].all_objects if o.type != "ARMATURE"]
    raise UserError(f'There is no object or collection "{name}": choose another under Near')


def boxes_of(name: str, frames: Array, seen_from: PoseBone | None = None) -> list[Box]:
    """Of the object with that name, or else of all in the collection: in the world, or a bone."""
    objects = objects_named(name)
    bpy.context.view_layer.update()

    def place(each: Object) -> Array:
        if not seen_from:
            return np.array(each.matrix_world)
        armature: Any = seen_from.id_data
        space = armature.matrix_world @ seen_from.matrix
        return np.array(space.inverted_safe() @ each.matrix_world)

    paths = {each: [place(each)] for each in objects}
    if moving := [each for each in objects if _may_move(each, seen_from)]:
        paths |= {each: [] for each in moving}
        with playback.stepping() as go:
            for frame in frames.round(4).tolist():
                go(frame)
                for each in moving:
                    paths[each].append(place(each))
    return [
        Box(np.array(path), np.percentile(np.array(each.bound_box), (0, 100), axis=0))
        for each, path in paths.items()
    ]


def _may_move(each: Object | None, against: PoseBone | None) -> bool:
    if not each or each.animation_data or each.constraints:
        return bool(each)
    is_on_it = against and each.parent == against.id_data and each.parent_type == "BONE"
    return not is_on_it and _may_move(each.parent, against)


def carrier_of(name: str, armature: Object) -> PoseBone | None:
    """The bone of the armature that moves this object, through parents or a constraint."""
    each: Object | None = bpy.context.scene.objects.get(name)
    while each:
        constraints: Any = each.constraints
        for constraint in (c for c in constraints if c.type in CARRYING and c.enabled):
            if constraint.target == armature and constraint.influence > 0:
                return armature.pose.bones.get(constraint.subtarget)
        if each.parent == armature and each.parent_type == "BONE":
            return armature.pose.bones.get(each.parent_bone)
        each = each.parent
    return None
