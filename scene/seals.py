"""Telling an action that is still as we left it from one that the animator has made their own.

Only the first kind is ever deleted, and only when nothing else needs it.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ..algorithms.motion.errors import UserError
from . import keys, layout, records, takes
from .schema import Seal
from .slots import SLOTTED, Slot

LOOKS = {"active", "show_expanded", "name"}  # of a modifier, which a mere click changes


def seal(slot: Slot) -> None:
    """The last thing to do to a new action that a later run may replace."""
    records.SEAL.set(slot, Seal(slot.name, keys_digest(slot), _trimmings_digest(slot)))


def keys_digest(slot: Slot) -> str:
    """Changes with whatever changes what the action plays."""
    digest = hashlib.sha1(repr(records.FPS.get(slot)).encode())
    for curve in _in_order(slot):
        facts = curve.data_path, curve.array_index, keys.is_playing(curve), curve.extrapolation
        digest.update(repr((facts, [_settings(each) for each in curve.modifiers])).encode())
        kinds = keys.interpolations(curve)
        digest.update(keys.read_keys(curve).tobytes() + kinds.tobytes())
        if (kinds > keys.LINEAR).any():
            digest.update(_bulk(curve, "handle_left", 2) + _bulk(curve, "handle_right", 2))
            digest.update(_bulk(curve, "easing", 1, np.int32))
    return digest.hexdigest()


def _trimmings_digest(slot: Slot) -> str:
    action = slot.action
    own: Any = action
    # Not `items`, which would show an address for each group of properties.
    properties = [(key, _plain(own[key])) for key in sorted(own.keys()) if key != records.PROPERTY]
    facts = (
        properties,
        [(marker.name, marker.frame) for marker in action.pose_markers],
        (action.use_cyclic, action.use_frame_range and action.frame_range[:]),
        len(action.slots) > 1 if SLOTTED else False,
        [(curve.lock, curve.group and curve.group.name) for curve in _in_order(slot)],
    )
    digest = hashlib.sha1(repr(facts).encode())
    for curve in _in_order(slot):
        digest.update(_bulk(curve, "type", 1, np.int32))
    return digest.hexdigest()


def _plain(value: Any) -> Any:
    convert = getattr(value, "to_dict", None) or getattr(value, "to_list", None)
    return convert() if convert else value


def _in_order(slot: Slot) -> list[FCurve]:
    return sorted(slot.curves(), key=lambda curve: (curve.data_path, curve.array_index))


def _bulk(curve: FCurve, name: str, width: int, kind: type = np.float32) -> bytes:
    values: Any = np.empty(width * len(curve.keyframe_points), kind)
    curve.keyframe_points.foreach_get(name, values)
    return bytes(values.tobytes())


def _settings(struct: Any) -> list[object]:
    found: list[object] = []
    for each in struct.bl_rna.properties:
        value = getattr(struct, each.identifier)
        if each.type == "COLLECTION":
            found += map(_settings, value)
        elif each.identifier not in LOOKS and not each.is_readonly:
            found.append(tuple(value) if getattr(each, "is_array", False) else value)
    return [struct.bl_rna.identifier, *found]


def has_our_keys(slot: Slot, armature: Object) -> bool:
    """Whether the action plays what we wrote into it."""
    if sealed := records.SEAL.get(slot):
        return sealed.keys == keys_digest(slot)
    written = records.FINGERPRINT.get(slot)
    try:
        return bool(written) and written == _first_fingerprint(
            takes.read_take(armature, slot, takes.keyed_rig(armature))
        )
    except UserError:  # its keys have been deleted
        return False


def _first_fingerprint(take: takes.Take) -> str:
    """What version 1 stored. It misses too much for an action to be deleted on its word."""
    slot, rig, timing = take.slot, take.rig, take.timing
    digest = hashlib.sha1(f"{timing.first:.2f} {timing.count}".encode())
    for channel in sorted(take.curves):
        stored = take.curves[channel].astype(np.float32) + 0  # a held zero does not keep its sign
        digest.update(rig.path(channel).encode() + stored.tobytes())
    for curve in takes.split_curves(slot, rig)[1]:
        digest.update(curve.data_path.encode() + keys.read_keys(curve).tobytes())
    modifiers = sum(len(curve.modifiers) for curve in slot.curves())
    digest.update(repr((modifiers, len(slot.action.pose_markers))).encode())
    return digest.hexdigest()


def is_untouched(slot: Slot) -> bool:
    """Not renamed, marked as an asset or edited in any way."""
    sealed, action = records.SEAL.get(slot), slot.action
    if not sealed or sealed.name != slot.name or action.asset_data or action.library:
        return False
    return (sealed.keys, sealed.trimmings) == (keys_digest(slot), _trimmings_digest(slot))


def discard(slots: Iterable[Slot]) -> list[str]:
    """Deletes the untouched ones that nothing uses, and gives the names of the others."""
    kept = []
    for slot in slots:
        if slot.action.users <= slot.action.use_fake_user and is_untouched(slot):
            bpy.data.actions.remove(slot.action)
        else:
            kept.append(slot.name)
    return kept


def supersede(old: Slot, new: Slot, armature: Object) -> None:
    """Deletes a result that the armature no longer plays, unless it is someone's.

    The new one is from now on what the clips cut from it came from.
    """
    sources = [Slot.find(action, armature) for action in bpy.data.actions if not action.library]
    heirs = [each for each in sources if _only_compares_with(each, old.action)]
    muted = [each for each in layout.clip_strips(armature) if each.action == old.action]
    own_uses = old.action.use_fake_user + len(heirs) + len(muted)
    if old.action.users > own_uses or not is_untouched(old):
        return
    old.action.user_remap(new.action)
    bpy.data.actions.remove(old.action)


def _only_compares_with(slot: Slot, action: Action) -> bool:
    """A sequence is built again from the sources of its clips, so it needs them as they are."""
    return records.SOURCE.get(slot) == action and not records.PLACEMENT.get(slot)
