"""Copies of an object that ride on flying empties."""

import math

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ..algorithms.numerics.arrays import Array
from . import keys
from .crowds import MEMBERS
from .slots import Slot


def seat(rider: Object, carrier: Object, above: Array, size: float, shown: float) -> None:
    """`above` (4, 4) stands in for the rider's parents. `shown` is the size of the empty."""
    carrier.scale, carrier.empty_display_size = [size] * 3, shown
    rider.parent, rider.parent_type = carrier, "OBJECT"
    rider.matrix_parent_inverse = Matrix(above.tolist())


def add_carrier(
    name: str, collection: Collection, frames: Array, places: Array, turns: Array
) -> Object:
    carrier = bpy.data.objects.new(name, None)
    carrier.rotation_mode = "QUATERNION"
    collection.objects.link(carrier)
    slot = Slot.new(name, carrier)
    for path, values in (("location", places), ("rotation_quaternion", turns)):
        for index, column in enumerate(values.T):
            keys.write_keys(slot.curve(path, index, "Object Transforms"), frames, column)
    slot.assign(carrier.animation_data_create())
    MEMBERS.claim(carrier, slot.action)
    return carrier


def repeat_action(copy: Object, phase: float, first: int, last: float) -> None:
    """Loops the rider's own action, such as a wing beat, out of step with the others."""
    data = copy.animation_data
    if not data or not data.action:
        return
    slot = Slot.of(data, copy)
    span = max(slot.action.frame_range[1] - slot.action.frame_range[0], 1)
    strip = data.nla_tracks.new().strips.new(slot.name, first - round(phase * span), slot.action)
    slot.assign(strip)
    strip.repeat = math.ceil((last - first) / span) + 1
    data.action = None
