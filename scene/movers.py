"""The boxes around objects, as the scene plays."""

from collections.abc import Collection, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.numerics.arrays import Array
from .playback import stepping
from .surroundings import SHAPED


def may_move(thing: Object, seen: tuple[Object, ...] = ()) -> bool:
    """Told without playing the scene, which takes a while."""
    leaders = [thing.parent, *(getattr(each, "object", None) for each in thing.modifiers)]
    leaders += thing.instance_collection.all_objects if thing.instance_collection else ()
    own = thing.animation_data or thing.constraints or thing.rigid_body
    return bool(own) or any(
        may_move(each, (*seen, thing)) for each in leaders if each and each not in seen
    )


def boxes(objects: Collection[Object], frames: Array) -> dict[Object, Array]:
    """(frames, 4, 3) for each that is shown at all: the middle, and from there to three sides.

    A box turns with its object, and takes in what that deforms or instances. Hidden, it is NaN.
    """
    found: dict[Object, Array] = {}
    with stepping() as go:
        for number, frame in enumerate(frames.tolist() if objects else ()):
            go(frame)
            for owner, box in _present_boxes(objects):
                found.setdefault(owner, np.full((len(frames), 4, 3), np.nan))[number] = box
    return found


def _present_boxes(objects: Collection[Object]) -> Iterator[tuple[Object, Array]]:
    graph, corners = bpy.context.evaluated_depsgraph_get(), dict[Object, list[Array]]()
    for each in graph.object_instances:
        owner: Any = (each.parent if each.is_instance else each.object).original
        if owner in objects and each.object.type in SHAPED:
            matrix = np.array(each.matrix_world)
            own = np.array(each.object.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]
            corners.setdefault(owner, []).append(own)
    for owner, parts in corners.items():
        axes = np.array(owner.evaluated_get(graph).matrix_world.to_quaternion().to_matrix()).T
        seen = np.vstack(parts) @ axes.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        yield owner, np.vstack([(low + high) @ axes, (high - low)[:, None] * axes]) / 2
