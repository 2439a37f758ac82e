"""Writing a `Motion` into a new action, and making an action the one that plays."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ..algorithms.keys.splines import Keys
from ..algorithms.motion import gaps
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.motion.resampling import passings
from ..algorithms.numerics.arrays import Array
from . import keys, layers, mixes, records
from .controls import ShownRig
from .playback import Played
from .rig import KINDS, Channel, Curves, Rig
from .slots import Slot
from .takes import Take, split_curves
from .timing import Timing

UNCHANGED = 1e-7  # below what Blender's single precision can store

Splines = Mapping[Channel, tuple[Keys, ...]]


def changed_curves(take: Take, motion: Motion) -> dict[Channel, Array]:
    """The channels of a motion of the take's timing that must be written again."""
    curves = {}
    for channel in take.rig.channels():
        bone, kind = channel
        new, old = (each.arrays()[KINDS.index(kind)][:, bone] for each in (motion, take.raw))
        setup, keyed = take.rig.bones[bone], take.curves.get(channel)
        same = _equal(new, old, kind) and setup.inherits_rotation and setup.inherits_scale
        if not same or (kind == "rotation" and keyed is not None and _jumps(keyed)):
            near = keyed[0] if keyed is not None and np.isfinite(keyed[0]).all() else None
            values = take.rig.to_values(motion, channel, near)
            if keyed is not None or not _rests(take.rig, channel, values):
                curves[channel] = values
    return curves


def all_curves(rig: Rig, motion: Motion, keyed: Collection[Channel]) -> dict[Channel, Array]:
    """The channels in `keyed`, and any other that the motion takes from its resting value."""
    curves = {channel: rig.to_values(motion, channel) for channel in rig.channels()}
    return {c: values for c, values in curves.items() if c in keyed or not _rests(rig, c, values)}


def curves_through(rig: Rig, motion: Motion, sample: int, guide: Curves, at: int) -> Curves:
    """The guide's channels for a motion that, at `sample`, is close to the guide at `at`.

    The NLA blends values and not rotations, so strips must agree in sign and in whole turns.
    """
    later, earlier = motion.cut(sample), motion.map(lambda values: values[sample::-1])
    curves = {}
    for channel, values in guide.items():
        onward = rig.to_values(later, channel, values[at])
        curves[channel] = np.vstack([rig.to_values(earlier, channel, onward[0])[:0:-1], onward])
    return curves


def _equal(new: Array, old: Array, kind: str) -> bool:
    difference = np.abs(new - old)
    if kind == "rotation" and not difference.max() <= UNCHANGED:
        difference = np.minimum(difference.max(axis=1), np.abs(new + old).max(axis=1))
    return bool(difference.max() <= UNCHANGED)


def _rests(rig: Rig, channel: Channel, values: Array) -> bool:
    return np.allclose(values, rig.resting(channel), rtol=1e-6, atol=1e-6)


def _jumps(values: Array) -> bool:
    """A flipped sign or a wrapped angle leaves the keys' poses right, but spins between them."""
    return not np.abs(np.diff(values, axis=0)).max() < 0.9


def derive(
    take: Take, name: str, curves: Curves, splines: Splines | None = None, tolerance: float = 0
) -> Slot:
    """A new action like the take's, with some channels replaced. What is stored passes to it.

    A control rig takes no `splines`: its controls get Bezier keys within a `tolerance`.
    """
    result = _start(take, name)
    if take.slot:
        records.pass_on(take.slot, result)
    else:
        curves = {**take.curves, **curves}
        _write_others(result, take, take.timing.frames(), take.timing.frames())
    result = _write(result, take, take.timing, curves, splines or {}, tolerance)
    return _finish(result, take, take.timing)


def derive_retimed(
    take: Take,
    name: str,
    curves: Curves,
    timing: Timing,
    times: Array,
    splines: Splines | None = None,
    tolerance: float = 0,
) -> Slot:
    """A new action with other timing. Each sample shows the take's second given in `times`.

    `curves` must hold every channel that the take keys.
    """
    result = _start(take, name)
    source_frames = take.timing.first + times * take.timing.fps
    _write_others(result, take, source_frames, timing.frames())
    result = _write(result, take, timing, curves, splines or {}, tolerance)
    result.action.use_frame_range = False
    for marker in list(result.action.pose_markers):
        if len(samples := passings(source_frames, marker.frame)):
            marker.frame = round(timing.first + samples[0] * timing.step)
        else:
            result.action.pose_markers.remove(marker)
    return _finish(result, take, timing)


def create(armature: Object, rig: Rig, name: str, curves: Curves, timing: Timing) -> Slot:
    """A new action that comes from no other."""
    take = Take(armature, None, name, rig, timing, curves, roles={})
    return derive(take, name, {})


def _start(take: Take, name: str) -> Slot:
    if not take.slot:
        return Slot.new(name, take.armature)
    return copy_of(take.slot, name)


def copy_of(source: Slot, name: str) -> Slot:
    """With nothing stored on it but where it came from. The source stays in the file."""
    result = source.copy(name)
    records.forget(result.action)
    records.SOURCE.set(result, source.action)
    protect(source)
    return result


def _finish(result: Slot, take: Take, timing: Timing) -> Slot:
    protect(result)
    stamp(result, take.rig, timing.fps)
    return result


def protect(slot: Slot) -> None:
    """Keeps the action in the file when nothing plays it."""
    if not slot.action.library:
        slot.action.use_fake_user = True


def stamp(slot: Slot, rig: Rig, fps: float) -> None:
    records.FPS.set(slot, fps)
    records.RIG.set(slot, rig.keyed)


def _curves_of(slot: Slot, take: Take, channel: Channel) -> list[FCurve]:
    path, resting = take.rig.path(channel), take.rig.resting(channel)
    if channel not in take.curves:
        known = records.RESTING.get(take.armature) or {}
        records.RESTING.set(take.armature, {**known, path: tuple(resting.tolist())})
    group = take.rig.skeleton.names[channel[0]] or "Object Transforms"
    curves = [slot.curve(path, index, group) for index in range(len(resting))]
    for curve in curves:
        curve.mute = False
    return curves


def _write(
    slot: Slot, take: Take, timing: Timing, curves: Curves, splines: Splines, tolerance: float
) -> Slot:
    rig = take.rig
    if not isinstance(rig, ShownRig):
        _write_keys(slot, take, timing, curves, splines)
        return slot
    from . import keying

    keyed = replace(take, rig=rig.whole, curves=dict.fromkeys(split_curves(slot, rig.whole)[0]))
    same = {c: values for c, values in take.curves.items() if len(values) == timing.count}
    motion = gaps.bridged(rig.to_motion({**same, **curves}))
    if rig.rides and not take.slot:  # new motion is meant in the world, wherever the parent goes
        curves = {**curves, (OBJECT, "translation"): motion.translations[:, OBJECT]}
    order = keying.Order(rig, motion, timing, curves, tolerance)
    warnings = keying.write(take.armature, slot, order, partial(_write_keys, slot, keyed, timing))
    _write_keys(slot, keyed, timing, {}, splines)
    return replace(slot, warnings=warnings)


def _write_keys(slot: Slot, take: Take, timing: Timing, curves: Curves, splines: Splines) -> None:
    """A channel in `splines` gets those keys, in place of its samples."""
    frames = timing.frames()
    moving = {c for c, values in curves.items() if (values != values[0]).any()}
    for channel in (channel for channel in curves if channel not in splines):
        # With nothing moving, the keys are all that shows the take's rate.
        rows = slice(None) if channel in moving or not moving else [0, -1]
        for curve, column in zip(_curves_of(slot, take, channel), curves[channel].T, strict=True):
            keys.write_keys(curve, frames[rows], column[rows])
    for channel, components in splines.items():
        for curve, spline in zip(_curves_of(slot, take, channel), components, strict=True):
            slopes = spline.slopes / timing.step
            keys.write_spline(curve, frames[spline.samples], spline.values, slopes)


def _write_others(slot: Slot, take: Take, source_frames: Array, frames: Array) -> None:
    """Retimes the curves that a `Motion` does not model. Their modifiers stay as they are."""
    is_plain = take.rig is take.rig.keyed
    for curve in split_curves(slot, take.rig)[1] if is_plain else slot.curves():
        if len(found := keys.read_keys(curve)):
            stepped = (keys.interpolations(curve) == keys.CONSTANT).all()
            _write_corners(curve, frames, keys.sample(curve, found, source_frames), stepped)
    for (path, index), values in take.others.items():
        retimed = np.interp(source_frames, take.timing.frames(), values)
        _write_corners(slot.curve(path, index, ""), frames, retimed, stepped=False)


def write_played(slot: Slot, played: Played, paths: Collection[str]) -> None:
    """Gives these properties the values that the NLA plays."""
    for (path, index), values in played.values.items():
        if path in paths:
            _write_corners(
                slot.curve(path, index, ""), played.timing.frames(), values, stepped=False
            )


def _write_corners(curve: FCurve, frames: Array, values: Array, stepped: bool) -> None:
    """Leaves out the keys that change nothing."""
    change = np.diff(values)[:-1] if stepped else np.diff(values, 2)
    needed = np.concatenate([[True], np.abs(change) > 1e-9, [True]])
    keys.write_keys(
        curve, frames[needed], values[needed], keys.CONSTANT if stepped else keys.LINEAR
    )


def activate(armature: Object, slot: Slot | None) -> None:
    """Makes it the active action, or with None leaves the NLA to play. No action is lost."""
    data = armature.animation_data_create()
    if mixes.is_keying(armature) and not slot:
        layers.refresh(armature)
        return
    layers.push_down(armature)
    before = Slot.of(data, armature) if data.action else None
    if before:
        protect(before)
    if slot:
        slot.assign(data)
        data.action_blend_type, data.action_influence = "REPLACE", 1
    else:
        data.action = None
    put_back(armature, before, slot)


def put_back(armature: Object, before: Slot | None, now: Slot | None) -> None:
    """Blender leaves a channel where the last action put it, if the next one does not key it."""
    resting = records.RESTING.get(armature) or {}
    left = {curve.data_path for curve in before.curves()} if before else set()
    left -= {curve.data_path for curve in now.curves()} if now else set()
    for path in left & resting.keys():
        try:
            armature.path_resolve(path)[:] = resting[path]
        except ValueError:  # the bone has been renamed or deleted
            continue
    armature.update_tag(refresh={"OBJECT", "DATA", "TIME"})


def repeat_for_ever(slot: Slot) -> None:
    """Cycles modifiers, with which a loop's travel carries on past its last key."""
    for curve in slot.curves():
        if not curve.modifiers:
            cycles: Any = curve.modifiers.new("CYCLES")
            if curve.data_path.endswith(("location", "rotation_euler")):
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def repeats(slot: Slot) -> bool:
    """Whether it is a loop, and not a take in which the animator has a few curves repeat."""
    cyclic = [any(each.type == "CYCLES" for each in curve.modifiers) for curve in slot.curves()]
    return 2 * sum(cyclic) > len(cyclic)


def stop_repeating(slot: Slot) -> None:
    slot.action.use_cyclic = False
    for curve in slot.curves():
        for cycles in [each for each in curve.modifiers if each.type == "CYCLES"]:
            curve.modifiers.remove(cycles)
