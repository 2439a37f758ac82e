"""Taking a layer's keys to the other side of a take that has been mirrored."""

from collections.abc import Callable
from functools import partial

import bpy
import numpy as np

from ..algorithms.controls.mirroring import Sides
from ..algorithms.editing.mirror import Plane, mirror
from ..algorithms.motion import rotations
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array
from ..scene import combining, keys, layers
from ..scene.controls import mechanism_of
from ..scene.rig import Rig
from ..scene.slots import Slot
from ..scene.takes import Take

UNCHANGED = 1e-5

Keyed = list[tuple[Array, dict[str, Array]]]  # frames, and the values of some properties at them


def is_possible(slot: Slot, take: Take) -> bool:
    rig, sides = take.rig.keyed, _sides(take)
    bones = {rig.path(channel): channel[0] for channel in rig.channels()}
    keyed = {bones.get(c.data_path) for c in slot.curves() if combining.at_rest(c.data_path)}
    if None in keyed or (0 in keyed and take.rig is not rig):
        return False
    if not sides:
        return not mechanism_of(take.rig)
    modes = {bone: each.mode for bone, each in enumerate(rig.bones)}
    return all(modes.get(sides.twin(bone)) == modes[bone] for bone in keyed)


def _sides(take: Take) -> Sides | None:
    mechanism, limbs = mechanism_of(take.rig), take.anatomy.legs or take.anatomy.arms
    if not (mechanism and limbs):
        return None
    return Sides(mechanism, limbs[0].upper, limbs[1].upper, bpy.utils.flip_name)


def mirror_keys(slot: Slot, take: Take, plane: Plane | None) -> None:
    """`take` is the mirrored one. The keys stay at their frames."""
    keyed = {
        path: np.unique(
            np.concatenate([keys.read_keys(c)[:, 0] for c in slot.curves() if c.data_path == path])
        )
        for path in layers.values_at(slot, np.zeros(0))
    }
    if not keyed:
        return
    timing, frames = take.timing, np.unique(np.concatenate(list(keyed.values()))).astype(float)
    samples = ((frames - timing.first) / timing.step).round().clip(0, timing.count - 1).astype(int)
    ours = take.motion.map(lambda values: values[samples])
    reflect = partial(mirror, anatomy=take.anatomy, like=take.motion, plane=plane)
    theirs, values = reflect(ours), layers.values_at(slot, frames)
    mirrored: Keyed = []
    for times in {tuple(each.tolist()) for each in keyed.values()}:
        fix = {path: values[path] for path in keyed if tuple(keyed[path].tolist()) == times}
        if sides := _sides(take):
            offsets = _on_controls(fix, take.rig.keyed, sides, theirs, ours)
        else:
            offsets = _on_bones(fix, take.rig, reflect, theirs, ours)
        rows = np.isin(frames, times)
        mirrored.append((frames[rows], {path: each[rows] for path, each in offsets.items()}))
    layers.clear(slot, keyed.keys())
    for at, offsets in mirrored:
        layers.write(slot, at, offsets, keys.BEZIER)


def _on_bones(
    fix: layers.Values, rig: Rig, reflect: Callable[[Motion], Motion], theirs: Motion, ours: Motion
) -> dict[str, Array]:
    """The fixed poses are mirrored, which suits any rest pose."""
    offsets = {}
    curves = {channel: rig.to_values(theirs, channel) for channel in rig.channels()}
    for channel, below in curves.items():
        if (path := rig.path(channel)) in fix:
            curves[channel] = combining.combined(path, below, fix[path])
    posed = reflect(rig.to_motion(curves, ours.rate))
    for channel in rig.channels():
        path, under = rig.path(channel), rig.to_values(ours, channel)
        offset = combining.difference(path, rig.to_values(posed, channel, under[0]), under)
        if np.abs(offset - combining.at_rest(path)).max() > UNCHANGED:
            offsets[path] = offset
    return offsets


def _on_controls(
    fix: layers.Values, rig: Rig, sides: Sides, theirs: Motion, ours: Motion
) -> dict[str, Array]:
    """Each control's keys go to its twin, so a heel roll stays a heel roll."""

    def stored(bone: int) -> Array:
        rest = rotations.to_matrix(rig.skeleton.rest_rotations[bone])
        return np.eye(3) if rig.bones[bone].local_location else rest

    offsets = {}
    for control, kind in (channel for channel in rig.channels() if rig.path(channel) in fix):
        twin, values = sides.twin(control), fix[rig.path((control, kind))].copy()
        flip = sides.flip(control, twin)
        if kind == "translation":
            flips = stored(twin) @ sides.shift_flips(control, twin, theirs, ours)
            values = (flips @ (values @ stored(control))[..., None])[..., 0]
        elif kind == "rotation":  # an axis turns the other way in a mirror
            values[:, -3:] = -values[:, -3:] @ flip.T
        else:
            values = values @ (flip**2).T
        offsets[rig.path((twin, kind))] = values
    return offsets
