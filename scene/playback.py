"""What the NLA plays, curve by curve."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, NlaStrip, NlaTrack, Object

from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import keys
from .slots import Slot
from .timing import Timing, find_timing, scene_fps

Address = tuple[str, int]  # a curve's data path and array index


@dataclass(frozen=True, eq=False)
class Played:
    timing: Timing
    values: dict[Address, Array]


def playing_tracks(armature: Object) -> list[NlaTrack]:
    data = armature.animation_data
    if not data or not data.use_nla:
        return []
    tracks = [track for track in data.nla_tracks if track.is_solo]
    tracks = tracks or [track for track in data.nla_tracks if not track.mute]
    return [track for track in tracks if track.strips]


def _clips(strips: Any) -> Iterator[NlaStrip]:
    for strip in strips:
        if strip.action:
            yield strip
        yield from _clips(strip.strips)


def playing_slots(armature: Object) -> list[Slot]:
    """The active action and those of the strips."""
    data = armature.animation_data
    holders: list[Any] = [data] if data and data.action else []
    holders += [strip for track in playing_tracks(armature) for strip in _clips(track.strips)]
    return list(dict.fromkeys(Slot.of(holder, armature) for holder in holders))


def _curves(slot: Slot) -> list[FCurve]:
    return [curve for curve in slot.curves() if keys.is_playing(curve)]


def played_timing(armature: Object, fps: float | None = None) -> Timing:
    """From the first strip to the last, as finely as the finest action is keyed."""
    fps = fps or scene_fps()
    timings = {s: find_timing(_curves(s), fps) for s in playing_slots(armature) if _curves(s)}
    strips = [strip for track in playing_tracks(armature) for strip in track.strips]
    ends = [end for strip in strips for end in (strip.frame_start, strip.frame_end)]
    if armature.animation_data.action:
        active = timings.get(Slot.of(armature.animation_data, armature))
        ends += [active.first, active.last] if active else []
    if not timings:
        raise UserError(f'What "{armature.name}" plays has no keys: choose another action')
    step = min(timing.step for timing in timings.values())
    if any(strip.scale != 1 for strip in strips):
        step = min(step, 1.0)
    count = int(np.ceil((max(ends) - min(ends)) / step - 0.1)) + 1
    return Timing(min(ends), step, count, fps)


def play(armature: Object, fps: float | None = None) -> Played:
    """Works the NLA out from the curves where that is exact, and otherwise has Blender play it."""
    timing = played_timing(armature, fps)
    limits.check_take(timing.count, len(armature.pose.bones), "The NLA")
    frames = timing.frames()
    defaults: dict[Address, float] = {}
    for slot in playing_slots(armature):
        for curve in _curves(slot):
            address = (curve.data_path, curve.array_index)
            if address not in defaults and (default := _default(armature, address)) is not None:
                defaults[address] = default
    if not _is_simple(armature):
        return Played(timing, _step_through(armature, list(defaults), frames))

    values = {address: np.full(len(frames), default) for address, default in defaults.items()}
    cache: dict[int, Array] = {}

    def mix(slot: Slot, at: Array, times: Array, influence: Array | float) -> None:
        for curve in _curves(slot):
            if (below := values.get((curve.data_path, curve.array_index))) is None:
                continue
            if curve.modifiers:
                played = keys.evaluate(curve, times)
            else:
                if curve.as_pointer() not in cache:
                    cache[curve.as_pointer()] = keys.read_keys(curve)
                played = keys.sample(curve, cache[curve.as_pointer()], times, snap=1e-4)
            below[at] += influence * (played - below[at])

    tracks = playing_tracks(armature)
    for track in tracks:
        for strip, at in _reigns(track, frames):
            if at.size and strip.action and not strip.mute:
                mix(Slot.of(strip, armature), at, *_strip_clock(strip, frames[at]))
    data = armature.animation_data
    if data.action and not any(track.is_solo for track in tracks):
        mix(Slot.of(data, armature), np.arange(len(frames)), frames, data.action_influence)
    return Played(timing, values)


def _is_simple(armature: Object) -> bool:
    data = armature.animation_data
    if data.action and (data.action_blend_type, data.action_extrapolation) != ("REPLACE", "HOLD"):
        return False
    return all(
        (strip.type, strip.blend_type) == ("CLIP", "REPLACE")
        and not (strip.use_animated_influence or strip.use_animated_time or strip.modifiers)
        for track in playing_tracks(armature)
        for strip in track.strips
    )


def _reigns(track: NlaTrack, frames: Array) -> Iterator[tuple[NlaStrip, Array]]:
    """Each strip with the indices of the frames on which the track plays or holds it."""
    strips = list(track.strips)
    free = np.ones(len(frames), bool)
    for strip, following in zip(strips, [*strips[1:], None], strict=True):
        start = (
            -np.inf if strip == strips[0] and strip.extrapolation == "HOLD" else strip.frame_start
        )
        inside = (frames >= start) & (frames <= strip.frame_end)
        if strip.extrapolation != "NOTHING":
            inside |= (frames >= start) & (
                frames < (following.frame_start if following else np.inf)
            )
        yield strip, np.flatnonzero(inside & free)
        free &= ~inside


def _strip_clock(strip: NlaStrip, frames: Array) -> tuple[Array, Array]:
    """The action's frames that the strip shows at the scene's, and its influence there."""
    elapsed = np.clip(frames, strip.frame_start, strip.frame_end) - strip.frame_start
    left = strip.frame_end - strip.frame_start - elapsed
    influence = np.ones(len(frames))
    for blend, distance in ((strip.blend_out, left), (strip.blend_in, elapsed)):
        if blend:
            influence = np.where(distance <= blend, distance / blend, influence)
    length = strip.action_frame_end - strip.action_frame_start or 1.0
    into = np.fmod(elapsed / strip.scale, length)
    if float(strip.repeat).is_integer():
        into = np.where(left < 1e-3, length, into)
    times = strip.action_frame_end - into if strip.use_reverse else strip.action_frame_start + into
    return times, influence


def _default(armature: Object, address: Address) -> float | None:
    """What the NLA blends from where no strip lies below. None if the curve animates nothing."""
    path, index = address
    try:
        value = armature.path_resolve(path)
    except ValueError:
        return None
    if isinstance(value, str):
        return None
    if path.endswith("]"):
        return 0.0
    owner, _, name = path.rpartition(".")
    described: Any = (armature.path_resolve(owner) if owner else armature).bl_rna.properties[name]
    return float(described.default_array[index] if described.is_array else described.default)


@contextmanager
def stepping() -> Iterator[Any]:
    """Gives a function that goes to a frame, and returns to the present frame afterwards."""
    scene = bpy.context.scene
    before = scene.frame_current_final

    def go(frame: float) -> None:
        scene.frame_set(int(frame // 1), subframe=frame % 1)

    try:
        yield go
    finally:
        go(before)


def _step_through(
    armature: Object, addresses: list[Address], frames: Array
) -> dict[Address, Array]:
    paths = list(dict.fromkeys(path for path, _ in addresses))
    rows = []
    with stepping() as go:
        for frame in frames.round(4).tolist():
            go(frame)
            now = {path: np.ravel(armature.path_resolve(path)) for path in paths}
            rows.append([now[path][index] for path, index in addresses])
    return dict(zip(addresses, np.array(rows, dtype=float).T, strict=True))
