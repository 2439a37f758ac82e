"""A crowd's people as NLA strips of actions that they share."""

import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import NlaStrip, Object
from mathutils import Matrix

from ..algorithms.numerics.arrays import Array
from . import keys, writing
from .crowds import MEMBERS, silence
from .playback import Address
from .rig import Curves, Rig
from .slots import Slot
from .timing import Timing

CUT = 3 * keys.ON_KEY  # frames for which a move's end is held, before the clock jumps to the next


def as_keyed(
    copy: Object, rig: Rig, curves: Curves
) -> tuple[dict[Address, Array], tuple[str, ...]]:
    """Each curve's values for these poses, one on each frame from 0; and any warnings."""
    if rig.keyed is rig:
        columns = ((rig.path(channel), values.T) for channel, values in curves.items())
        return {(path, i): each for path, values in columns for i, each in enumerate(values)}, ()
    timing = Timing(0, 1, max(map(len, curves.values())), 1.0)
    slot = writing.create(copy, rig, "Controls", curves, timing)
    values = {
        (curve.data_path, curve.array_index): keys.sample(
            curve, keys.read_keys(curve), timing.frames()
        )
        for curve in slot.curves()
    }
    bpy.data.actions.remove(slot.action)
    return values, slot.warnings


def add_action(name: str, owner: Object, curves: Mapping[Address, tuple[Array, Array]]) -> Slot:
    """From each curve's frames and values. It goes when the last of those who play it does."""
    slot = Slot.new(name, owner)
    for (path, index), (frames, values) in curves.items():
        bone = path.rpartition(".")[0].removeprefix('pose.bones["').removesuffix('"]')
        group = bpy.utils.unescape_identifier(bone) or "Object Transforms"
        keys.write_keys(slot.curve(path, index, group), frames, values)
    MEMBERS.claim(slot.action)
    return slot


def set_free(copy: Object, axes: Array, size: float) -> Array:
    """Leaves a copy without parent, deltas and animation, with these axes in the world.

    Gives its Euler angles, whose last is then the turn about the world's Z.
    """
    silence(copy)
    _, turn, scale = Matrix((axes * size).tolist()).to_4x4().decompose()
    copy.parent, copy.rotation_mode = None, "XYZ"
    copy.delta_location = copy.delta_rotation_euler = (0, 0, 0)
    copy.delta_scale, copy.scale, copy.rotation_euler = (1, 1, 1), scale, turn.to_euler("XYZ")
    return np.array(copy.rotation_euler)


def add_strip(
    copy: Object, name: str, slot: Slot, first: float, last: float, blend: Any = "REPLACE"
) -> NlaStrip:
    """On a track of its own, stretched over these frames, and held beyond them."""
    strip = _strip(copy, name, slot, first)
    strip.blend_type = blend
    strip.scale = max(last - strip.frame_start, 1) / (strip.frame_end - strip.frame_start) * 1.001
    return strip


def add_path(copy: Object, slot: Slot) -> None:
    _strip(copy, "Path", slot, slot.action.frame_range[0])


def add_loop(
    copy: Object, slot: Slot, ends: tuple[int, int], scale: float, phase: float, last: float
) -> NlaStrip:
    """Repeats the frames between the `ends`, from a `phase` at the scene's first frame."""
    span = (ends[1] - ends[0]) * scale
    strip = _strip(copy, "Idle", slot, bpy.context.scene.frame_start - phase * span)
    start = strip.frame_start
    strip.action_frame_start, strip.action_frame_end = ends
    strip.scale, strip.repeat = scale, math.ceil((last - start) / span)
    return strip


def _strip(copy: Object, name: str, slot: Slot, first: float) -> NlaStrip:
    data = copy.animation_data_create()
    track = data.nla_tracks.new()
    strip = track.strips.new(name, math.floor(first), slot.action)
    slot.assign(strip)
    track.name = strip.name = name
    strip.use_sync_length, data.use_nla = False, True
    return strip


def set_clock(strip: NlaStrip, spans: Array, samples: Array) -> None:
    """Over each of the `spans` (count, 2) of frames, it shows those `samples` of its action."""
    strip.use_animated_time = True
    curve: Any = strip.fcurves.find("strip_time")
    if not len(spans):
        spans, samples = np.array([[0.0, 1]]), np.zeros((1, 2))
    samples = samples - np.diff(samples) / np.diff(spans) * (0, CUT)
    keys.write_keys(curve, (spans - (0, CUT)).ravel(), samples.ravel())
    kinds = np.tile(np.array([keys.LINEAR, keys.CONSTANT], np.int32), len(spans))
    curve.keyframe_points.foreach_set("interpolation", kinds)


def set_influence(strip: NlaStrip, frames: Array, shares: Array, interpolation: int) -> None:
    strip.use_animated_influence = True
    keys.write_keys(strip.fcurves.find("influence"), frames, shares, interpolation)
