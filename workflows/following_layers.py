"""Carrying the layers along when a step changes the take's timing, or mirrors it.

A layer that has to change is copied, and the animator's own action stays. Each later copy is made
from that one again, so switching a step off brings every key back.
"""

import numpy as np
from bpy.types import Action, Object

from ..algorithms.editing.mirror import Plane
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.seams import LEAP
from ..scene import actions, keys, layers, records, seals, writing
from ..scene.schema import Clock
from ..scene.slots import Slot
from ..scene.takes import Take
from . import mirroring_layers

SAME_FRAME = 0.01


def follow(
    take: Take, origin: Action, old: Clock, new: Clock, plane: Plane | None
) -> tuple[str, ...]:
    """`take` is the new one, and `new` has each of its samples. Gives the warnings.

    `plane` is that of a mirror which the take shares with others.
    """
    warnings = []
    if layers.listed(take.armature) and not _are_alike(old, new):
        for name in [layer.name for layer in layers.listed(take.armature)]:
            layer = next(each for each in layers.listed(take.armature) if each.name == name)
            if not _followed(layer, take, origin, old, new, plane) and not layer.is_muted:
                layers.set_muted(layer, True)
                warnings.append(f'The layer "{name}" cannot follow this change, and is muted.')
    return tuple(warnings)


def _are_alike(old: Clock, new: Clock) -> bool:
    return (
        old.mirrored == new.mirrored
        and np.abs(shown_frames(old, new) - new.frames).max() < SAME_FRAME
    )


def shown_frames(old: Clock, new: Clock) -> Array:
    """The old frame that each new one shows."""
    return _extended(new.times, np.maximum.accumulate(old.times), old.frames)


def _extended(at: Array, known: Array, values: Array) -> Array:
    """Interpolation that goes on beyond the ends, at the mean slope."""
    slope = (values[-1] - values[0]) / max(known[-1] - known[0], 1e-9)
    return np.interp(at, known, values) + slope * (at - at.clip(known[0], known[-1]))


def _followed(
    layer: layers.Layer, take: Take, origin: Action, old: Clock, new: Clock, plane: Plane | None
) -> bool:
    if not layer.is_plain():
        return False
    armature, name, present = take.armature, layer.name, layer.slots[0]
    own, clock = _as_keyed(present, armature, origin) or (present, old)
    if clock.mirrored != new.mirrored and not mirroring_layers.is_possible(own, take):
        return False
    result = own
    if not _are_alike(clock, new):
        result = writing.copy_of(own, f"{name} followed")
        _retime(result, shown_frames(clock, new), new.frames)
        if clock.mirrored != new.mirrored:
            mirroring_layers.mirror_keys(result, take, plane)
        records.ORIGIN.set(result, origin)
        records.FOLLOWS.set(result, clock)
    if not result.action.library:
        records.LAYER_NAME.set(result, name)
    layers.replace_action(layer, result)
    if present != own:
        seals.discard([present])
    if result != own:
        actions.rename(result.action, f"{name} followed")
        seals.seal(result)
    return True


def _as_keyed(slot: Slot, armature: Object, origin: Action) -> tuple[Slot, Clock] | None:
    """What an untouched copy was made from."""
    source, clock = records.SOURCE.get(slot), records.FOLLOWS.get(slot)
    if (
        source
        and clock
        and records.ORIGIN.get(slot) == origin
        and seals.has_our_keys(slot, armature)
    ):
        return Slot.find(source, armature), clock
    return None


def _retime(slot: Slot, shown: Array, frames: Array) -> None:
    """Keys move where time only stretches. Where it leaps, every frame gets one."""
    steps = np.diff(shown)
    leaps = steps.min() <= 0 or np.abs(np.diff(steps)).max(initial=0) > LEAP * np.median(steps)
    for curve in slot.curves():
        if leaps and len(curve.keyframe_points) > 1:
            keys.write_keys(curve, frames, keys.sample(curve, keys.read_keys(curve), shown))
        elif not leaps:
            keys.move(curve, lambda at: _extended(at, shown, frames))
