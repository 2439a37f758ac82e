"""The values of a layer that turn some frames of a take into another motion."""

from dataclasses import replace

import bpy
import numpy as np

from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length
from . import combining, keying, layers, writing
from .controls import ShownRig, mechanism_of
from .rig import KINDS, Curves, Rig, from_quats, to_quats
from .takes import Take

UNMOVED = 1e-6


def part_of(take: Take, first: int, stop: int) -> Take:
    """Those samples, at their frames."""
    timing = replace(take.timing, first=float(take.timing.frames()[first]), count=stop - first)
    curves = {channel: values[first:stop] for channel, values in take.curves.items()}
    others = {address: values[first:stop] for address, values in take.others.items()}
    return replace(take, timing=timing, curves=curves, others=others, unkeyed=None)


def at_once(take: Take, motion: Motion) -> dict[str, Array]:
    """Without having Blender play. On a control rig, that is a first guess."""
    rig, changed = take.rig, writing.changed_curves(take, motion)
    if isinstance(rig, ShownRig):
        old, new = (keying.first_guess(rig, each, changed) for each in (take.motion, motion))
        return _between(rig.whole, old, new, _is_moved(take, motion), keying.SETTLED)
    offsets: dict[str, Array] = {}
    for (bone, kind), values in changed.items():
        was, now = (each.arrays()[KINDS.index(kind)][:, bone] for each in (take.motion, motion))
        moved = (length(now - was) >= UNMOVED) | ((bone, kind) not in take.curves)
        offsets |= _between(rig, take.curves, {(bone, kind): values}, moved, 0)
    return offsets


def settled(take: Take, keyed: Take, motion: Motion) -> dict[str, Array]:
    """Controls are keyed until Blender shows the motion. `keyed` is the take as they have it."""
    if not mechanism_of(take.rig):
        return at_once(take, motion)
    trial, rig = writing.derive(take, take.name, writing.changed_curves(take, motion)), keyed.rig
    found = layers.values_at(trial, take.timing.frames())
    bpy.data.actions.remove(trial.action)
    new = {
        channel: found[path] for channel in rig.channels() if (path := rig.path(channel)) in found
    }
    return _between(rig, keyed.curves, new, _is_moved(take, motion), keying.SETTLED)


def _is_moved(take: Take, motion: Motion) -> Array:
    pairs = zip(take.motion.arrays(), motion.arrays(), strict=True)
    return np.any([length(new - old).max(axis=1) >= UNMOVED for old, new in pairs], axis=0)


def _between(rig: Rig, old: Curves, new: Curves, moved: Array, least: float) -> dict[str, Array]:
    """Keys can spell one pose in several ways, so where nothing has moved they are left alone."""
    offsets = {}
    for channel, values in new.items():
        path, mode = rig.path(channel), rig.bones[channel[0]].mode
        rest = combining.at_rest(path)
        below = old.get(channel, np.tile(rest, (len(values), 1)))
        if channel[1] == "rotation" and np.isfinite(below[0]).all():
            values = from_quats(to_quats(values, mode), mode, below[0])
        offset = np.nan_to_num(combining.difference(path, values, below))
        offset[~moved] = rest
        if np.abs(offset - rest).max() >= least:
            offsets[path] = offset
    return offsets
