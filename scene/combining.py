"""The arithmetic of the NLA's Combine mode, on a property's values (frames, components)."""

import numpy as np

from ..algorithms.motion import rotations
from ..algorithms.numerics.arrays import Array

AT_REST = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 0.0, 0.0),  # not the property's own default
    "scale": (1.0, 1.0, 1.0),
}


def at_rest(path: str) -> tuple[float, ...] | None:
    """What the NLA starts from, and what a layer changes nothing with. None if no transform."""
    return AT_REST.get(path.rpartition(".")[2])


def combined(path: str, below: Array, layer: Array, weight: Array | float = 1.0) -> Array:
    """`weight` is one number, or (frames, 1)."""
    if path.endswith("rotation_quaternion"):
        layer = rotations.normalize(layer)
        # The angle as keyed, even beyond a half turn, as Blender takes it.
        halves = np.arccos(layer[:, :1].clip(-1, 1))
        axes = layer[:, 1:] / np.maximum(np.sin(halves), 1e-12)
        part = np.hstack([np.cos(weight * halves), axes * np.sin(weight * halves)])
        return rotations.multiply(rotations.normalize(below), part)
    if path.endswith("scale"):
        return below * layer**weight
    return below + (layer - (at_rest(path) or 0.0)) * weight


def difference(path: str, wanted: Array, below: Array) -> Array:
    """The layer that turns `below` into `wanted`."""
    if path.endswith("rotation_quaternion"):
        turns = rotations.multiply(
            rotations.inverse(rotations.normalize(below)), rotations.normalize(wanted)
        )
        return turns * np.where(turns[:, :1] < 0, -1, 1)
    if path.endswith("scale"):
        return wanted / np.where(below == 0, 1, below)
    return wanted - below + (at_rest(path) or 0.0)
