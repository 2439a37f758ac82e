"""What the NLA plays, curve by curve."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, NlaStrip, NlaTrack, Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import combining, keys
from .mixes import Mix
from .slots import Slot
from .timing import Timing, find_timing, scene_fps

Address = tuple[str, int]  # a curve's data path and array index


@dataclass(frozen=True, eq=False)
class Played:
    timing: Timing
    values: dict[Address, Array]


def playing_slots(armature: Object) -> list[Slot]:
    """The active action and those of the strips."""
    return Mix.of(armature).slots()


def _curves(slot: Slot) -> list[FCurve]:
    return [curve for curve in slot.curves() if keys.is_playing(curve)]


def played_timing(armature: Object, fps: float | None = None) -> Timing:
    """From the first strip to the last, as finely as the finest action is keyed, but for layers."""
    fps, mix = fps or scene_fps(), Mix.of(armature, layers=False)
    timings = {s: find_timing(_curves(s), fps) for s in mix.slots() if _curves(s)}
    strips = [strip for track in mix.tracks for strip in track.strips]
    ends = [end for strip in strips for end in (strip.frame_start, strip.frame_end)]
    if mix.has_action:
        active = timings.get(Slot.of(armature.animation_data, armature))
        ends += [active.first, active.last] if active else []
    if not timings:
        raise UserError(f'What "{armature.name}" plays has no keys: choose another action')
    step = min(timing.step for timing in timings.values())
    if any(strip.scale != 1 for strip in strips):
        step = min(step, 1.0)
    count = int(np.ceil((max(ends) - min(ends)) / step - 0.1)) + 1
    return Timing(min(ends), step, count, fps)


def play(mix: Mix, timing: Timing) -> Played:
    """Works the NLA out from the curves where that is exact, and otherwise has Blender play it."""
    armature, frames = mix.armature, timing.frames()
    defaults: dict[Address, float] = {}
    for slot in mix.slots():
        for curve in _curves(slot):
            address = (curve.data_path, curve.array_index)
            if address not in defaults and (default := _default(armature, address)) is not None:
                defaults[address] = default
    if not _is_simple(mix):
        with mix.alone():
            return Played(timing, _step_through(armature, list(defaults), frames))

    values = {address: np.full(len(frames), default) for address, default in defaults.items()}
    cache: dict[int, Array] = {}

    def sampled(curve: FCurve, times: Array) -> Array:
        if curve.modifiers:
            return keys.evaluate(curve, times)
        if curve.as_pointer() not in cache:
            cache[curve.as_pointer()] = keys.read_keys(curve)
        return keys.sample(curve, cache[curve.as_pointer()], times, snap=1e-4)

    def blend(slot: Slot, mode: str, at: Array, times: Array, influence: Array | float) -> None:
        addresses = {(curve.data_path, curve.array_index): curve for curve in _curves(slot)}
        played = {a: sampled(curve, times) for a, curve in addresses.items() if a in values}
        if mode == "COMBINE":
            _combine(values, played, at, np.reshape(influence, (-1, 1)), len(frames))
        for address in played if mode == "REPLACE" else ():
            values[address][at] += influence * (played[address] - values[address][at])

    for track in mix.tracks:
        for strip, at in _reigns(track, frames):
            if at.size and strip.action and not strip.mute:
                blend(
                    Slot.of(strip, armature), strip.blend_type, at, *_strip_clock(strip, frames[at])
                )
    data = armature.animation_data
    if mix.has_action and not any(track.is_solo for track in mix.tracks):
        everywhere = np.arange(len(frames)), frames, data.action_influence
        blend(Slot.of(data, armature), data.action_blend_type, *everywhere)
    return Played(timing, values)


def transforms_at(mix: Mix, frame: float) -> dict[str, Array]:
    """(1, components) for each transform that is animated, by its data path."""
    found: dict[str, Array] = {}
    for (path, index), values in play(mix, Timing(frame, 1.0, 1, scene_fps())).values.items():
        if rest := combining.at_rest(path):
            found.setdefault(path, np.array([rest]))[:, index] = values
    return found


def _combine(
    values: dict[Address, Array], layer: dict[Address, Array], at: Array, weight: Array, count: int
) -> None:
    """A property at a time, since one keyed part of a quaternion turns all four."""
    for path in {path for path, _ in layer if combining.at_rest(path)}:
        parts = [((path, index), rest) for index, rest in enumerate(combining.at_rest(path))]
        below = np.column_stack(
            [values.setdefault(a, np.full(count, rest))[at] for a, rest in parts]
        )
        above = np.column_stack([layer.get(a, np.full(len(at), rest)) for a, rest in parts])
        for (address, _), column in zip(
            parts, combining.combined(path, below, above, weight).T, strict=True
        ):
            values[address][at] = column
    for address in (address for address in layer if not combining.at_rest(address[0])):
        values[address][at] += weight[:, 0] * layer[address]


def _is_simple(mix: Mix) -> bool:
    def blends_simply(holder: Any, mode: str) -> bool:
        """Combine takes any other property from its own default."""
        paths = (curve.data_path for curve in Slot.of(holder, mix.armature).curves())
        return mode == "REPLACE" or (
            mode == "COMBINE" and all(combining.at_rest(p) or p.endswith("]") for p in paths)
        )

    data = mix.armature.animation_data
    if mix.has_action and not (
        blends_simply(data, data.action_blend_type) and data.action_extrapolation == "HOLD"
    ):
        return False
    return all(
        strip.type == "CLIP"
        and (not strip.action or blends_simply(strip, strip.blend_type))
        and not (strip.use_animated_time or strip.modifiers)
        for track in mix.tracks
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
    if strip.use_animated_influence:
        curve = strip.fcurves.find("influence")
        held = frames.clip(strip.frame_start, strip.frame_end)
        is_keyed = curve and curve.keyframe_points
        influence = (
            keys.evaluate(curve, held).clip(0, 1)
            if is_keyed
            else np.full(len(frames), strip.influence)
        )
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
