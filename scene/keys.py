"""Keys of single F-curves, read and written in bulk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from bpy.types import FCurve

from ..algorithms.numerics.arrays import Array

CONSTANT, LINEAR, BEZIER = 0, 1, 2
ALIGNED = 3
ON_KEY = 0.01  # frames within which Blender takes two keys for one


def read_keys(curve: FCurve) -> Array:
    """(keys, 2) frames and values."""
    points: Any = curve.keyframe_points or curve.sampled_points
    keys = np.empty(2 * len(points), np.float32)
    points.foreach_get("co", keys)
    return keys.reshape(-1, 2)


def interpolations(curve: FCurve) -> Array:
    """Of every key but the last, whose interpolation has no effect."""
    kinds: Any = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get("interpolation", kinds)
    return kinds[:-1]


def is_playing(curve: FCurve) -> bool:
    muted = curve.mute or (curve.group is not None and curve.group.mute)
    return not muted and not curve.is_empty


def nearest_keys(keys: Array, frames: Array, snap: float = ON_KEY) -> tuple[Array, Array]:
    """For each frame, the index of the nearest key and whether it lies on the frame."""
    times = keys[:, 0].astype(float)
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, frames)
    return nearest, np.abs(times[nearest] - frames) <= snap + 1e-7 * np.abs(frames)


def sample(curve: FCurve, keys: Array, frames: Array, snap: float = ON_KEY) -> Array:
    """The values that the curve's keys give at `frames`, without its modifiers.

    A frame within `snap` of a key has that key's value.
    """
    if len(keys) == len(frames) and np.abs(keys[:, 0] - frames).max() <= snap:
        return keys[:, 1].astype(float)
    nearest, on_key = nearest_keys(keys, frames, snap)
    values = keys[nearest, 1].astype(float)
    if on_key.all():
        return values
    if curve.extrapolation == "CONSTANT" and (interpolations(curve) == LINEAR).all():
        values[~on_key] = np.interp(frames[~on_key], keys[:, 0], keys[:, 1])
    else:
        with modifiers_muted(curve):
            values[~on_key] = evaluate(curve, frames[~on_key])
    return values


def evaluate(curve: FCurve, frames: Array) -> Array:
    """The values that Blender plays, modifiers included. It takes a call for each frame."""
    return np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))


def played(curve: FCurve, frames: Array) -> Array:
    """The same, but in bulk where the curve has no modifiers."""
    if curve.modifiers:
        return evaluate(curve, frames)
    return sample(curve, read_keys(curve), frames, snap=1e-4)


@contextmanager
def modifiers_muted(curve: FCurve) -> Iterator[None]:
    muted = []
    # Blender forbids the change while it draws. Trails and roles then include the modifiers.
    with suppress(AttributeError):
        for modifier in (modifier for modifier in curve.modifiers if not modifier.mute):
            modifier.mute = True
            muted.append(modifier)
    try:
        yield
    finally:
        for modifier in muted:
            modifier.mute = False


def write_keys(curve: FCurve, frames: Array, values: Array, interpolation: int = LINEAR) -> None:
    """Replaces the curve's keys. Its modifiers and settings stay."""
    if curve.sampled_points:
        curve.convert_to_keyframes(0, 1)
    points = curve.keyframe_points
    if len(points) != len(frames):
        points.clear()
        points.add(len(frames))
    _set(curve, "co", np.column_stack([frames, values]))
    _set(curve, "interpolation", np.full(len(frames), interpolation))
    curve.update()


def overwrite(curve: FCurve, frames: Array, values: Array) -> None:
    """Has the curve play these values. Its keys before and after them stay, as linear ones."""
    old = read_keys(curve)
    before, after = old[old[:, 0] < frames[0] - ON_KEY], old[old[:, 0] > frames[-1] + ON_KEY]
    write_keys(curve, *np.vstack([before, np.column_stack([frames, values]), after]).T)
    curve.mute = False
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)


def write_spline(curve: FCurve, frames: Array, values: Array, slopes: Array) -> None:
    """A cubic Hermite spline as Bezier keys with aligned handles. Slopes are per frame."""
    write_keys(curve, frames, values, BEZIER)
    thirds = np.pad(np.diff(frames) / 3, 1, mode="edge") if len(frames) > 1 else np.ones(2)
    for side, reach in (("handle_left", -thirds[:-1]), ("handle_right", thirds[1:])):
        _set(curve, f"{side}_type", np.full(len(frames), ALIGNED))
        _set(curve, side, np.column_stack([frames + reach, values + slopes * reach]))


def stretch(curve: FCurve, factor: float, origin: float, new_origin: float) -> None:
    """Scales the curve in time about `origin`, which moves to `new_origin`."""
    move(curve, lambda frames: (frames - origin) * factor + new_origin)


def move(curve: FCurve, to: Callable[[Array], Array]) -> None:
    """Moves keys and handles in time, by a rising function of their frames."""
    for name in ("co", "handle_left", "handle_right"):
        points: Any = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get(name, points)
        frames = to(points[::2].astype(float))
        whole = np.abs(frames - frames.round()) < ON_KEY
        points[::2] = np.where(whole, frames.round(), frames)
        _set(curve, name, points)
    curve.update()


def _set(curve: FCurve, name: str, values: Array) -> None:
    flat: Any = values.astype(np.int32 if values.dtype.kind == "i" else np.float32).ravel()
    curve.keyframe_points.foreach_set(name, flat)
