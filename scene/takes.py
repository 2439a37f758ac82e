"""Finding an armature's current take, and reading takes and clips into a `Motion`."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import bpy
import numpy as np
from bpy.types import FCurve, NlaTrack, Object

from ..algorithms.body import rooting, transfer
from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.feet.contacts import Contacts
from ..algorithms.motion import gaps, limits
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, runs
from . import actions, combining, controls, keys, layers, layout, mixes, playback, records, skins
from .armatures import read_rig
from .playback import Address
from .rig import Channel, Curves, Rig
from .slots import Slot
from .timing import Timing, between_keys, find_timing, scene_fps

DENSE = 0.6  # the share of samples with keys above which a stretch without any is a dropout


@dataclass(frozen=True, eq=False)
class Take:
    """All but `armature` and `slot` is plain data, and may be used in a job."""

    armature: Object
    slot: Slot | None  # None for what the NLA plays, and for a clip fitted from another rig
    name: str
    rig: Rig
    timing: Timing
    curves: Curves  # the channels that are keyed
    roles: Mapping[str, str]
    others: Mapping[Address, Array] = field(default_factory=dict)  # where there is no slot to copy
    unkeyed: Array | None = None  # (frames, bones): samples between the keys of a capture
    contacts: Contacts | None = None  # those stored on the action
    skinned: frozenset[str] = frozenset()  # the bones that move a mesh

    @cached_property
    def raw(self) -> Motion:
        """As keyed, so it may hold NaN."""
        timing = self.timing
        return self.rig.to_motion(self.curves, timing.rate, timing.first / timing.fps)

    @cached_property
    def motion(self) -> Motion:
        return gaps.bridged(self.raw)

    @cached_property
    def anatomy(self) -> Anatomy:
        return find_anatomy(self.motion, self.roles, skinned=self.skinned)

    def role_warnings(self) -> tuple[str, ...]:
        """Those of the anatomy, if any work has asked for it."""
        return self.anatomy.warnings() if "anatomy" in vars(self) else ()


def current_slot(armature: Object) -> Slot | None:
    """The active action, else the take under our layout. None where other strips play.

    Layers lie above it, and are no part of it.
    """
    if mixes.is_covered(armature):
        return Slot.of(armature.animation_data, armature)
    if not mixes.playing_tracks(armature):
        raise UserError(f'"{armature.name}" has no action: choose one, or import a capture')
    return layout.cut_from(armature) if layout.is_playing(armature) else None


def current_take(armature: Object, rig: Rig | None = None) -> Take:
    slot = current_slot(armature)
    return read_take(armature, slot, rig) if slot else played_take(armature, rig, layers=False)


def finished_take(armature: Object, but: NlaTrack | None = None, rig: Rig | None = None) -> Take:
    """The current take with its layers, for whatever leaves it: clips, another character."""
    if not [layer for layer in layers.playing(armature) if but is None or layer.track != but]:
        return current_take(armature, rig)
    rig, mix = rig or live_rig(armature), mixes.Mix.of(armature, but=but)
    take = current_take(armature, rig.keyed)
    curves, others = _channels(playback.play(mix, take.timing), take.rig)
    take = replace(take, curves=curves, others={} if take.slot else others, unkeyed=None)
    return _as_shown(take, rig, mix)


def live_rig(armature: Object) -> Rig:
    """What the tools work on: of a control rig, the body that its controls move."""
    return controls.as_shown(armature, keyed_rig(armature))


def posed_rig(armature: Object) -> Rig:
    """The same, resting in the pose that the armature shows now."""
    rig = controls.as_shown(armature, read_rig(armature, {}))
    if not isinstance(rig, controls.ShownRig):
        return rig
    from . import bodies

    return bodies.as_posed(armature, rig)


def keyed_rig(armature: Object) -> Rig:
    """A channel that only a result of ours animates rests where it was before that."""
    resting = records.RESTING.get(armature) or {}
    slots = playback.playing_slots(armature) if resting else []
    animated = {curve.data_path for slot in slots for curve in slot.curves()}
    # Beneath a layer, the NLA starts from the rest pose.
    layered = {path for layer in layers.playing(armature) for path in layer.paths()}
    beneath = {path: values for path in layered if (values := combining.at_rest(path))}
    return read_rig(armature, {path: resting[path] for path in animated & resting.keys()} | beneath)


def split_curves(slot: Slot, rig: Rig) -> tuple[dict[Channel, list[FCurve]], list[FCurve]]:
    """The curves that a `Motion` models, by channel, and all others."""
    channels = {rig.path(channel): channel for channel in rig.channels()}
    modelled: dict[Channel, list[FCurve]] = {}
    others = []
    for curve in slot.curves():
        channel = channels.get(curve.data_path)
        has_keys = keys.is_playing(curve) and (curve.keyframe_points or curve.sampled_points)
        if channel and has_keys and curve.array_index < len(rig.resting(channel)):
            modelled.setdefault(channel, []).append(curve)
        else:
            others.append(curve)
    return modelled, others


def played_channels(armature: Object, rig: Rig) -> dict[Channel, bool]:
    """The channels that are animated now, and whether each moves or only holds a pose."""
    played: dict[Channel, bool] = {}
    if mechanism := controls.mechanism_of(rig):
        for (bone, kind), moves in played_channels(armature, rig.keyed).items():
            if (own := mechanism.serves.get(bone) if bone else bone) is not None:
                played[own, kind] = played.get((own, kind), False) or moves
        return played
    for slot in playback.playing_slots(armature):
        for channel, curves in split_curves(slot, rig.keyed)[0].items():
            moves = any(len(each.keyframe_points or each.sampled_points) > 2 for each in curves)
            played[channel] = played.get(channel, False) or moves
    return played


def slot_timing(slot: Slot, rig: Rig) -> Timing:
    curves = [curve for group in split_curves(slot, rig.keyed)[0].values() for curve in group]
    if not curves:
        raise UserError(f'"{slot.name}" has no keys for this armature\'s bones: choose another')
    return find_timing(curves, records.FPS.get(slot) or scene_fps())


def read_take(armature: Object, slot: Slot, rig: Rig | None = None) -> Take:
    rig = rig or live_rig(armature)
    if rig is not rig.keyed:
        return _as_shown(read_take(armature, slot, rig.keyed), rig, slot)
    timing = slot_timing(slot, rig)
    if timing.count < 2:
        raise UserError(f'"{slot.name}" has only one frame: choose an action that moves')
    limits.check_take(timing.count, len(rig.bones), f'"{slot.name}"')
    frames = timing.frames()
    curves = {}
    unkeyed = np.zeros((timing.count, len(rig.bones)), bool)
    modelled = split_curves(slot, rig)[0]
    between = between_keys([curve for group in modelled.values() for curve in group], timing)
    if between is not None:
        unkeyed[between] = True
    for channel, group in modelled.items():
        curves[channel] = np.tile(rig.resting(channel), (timing.count, 1))
        for curve in group:
            found = keys.read_keys(curve)
            curves[channel][:, curve.array_index] = keys.sample(curve, found, frames)
            if DENSE * timing.count < len(found) < timing.count:
                unkeyed[:, channel[0]] |= _dropouts(found, frames)
    roles = records.ROLES.get(armature) or {}
    contacts = records.CONTACTS.get(slot)
    take = Take(armature, slot, slot.name, rig, timing, curves, roles, {}, unkeyed, contacts)
    return replace(take, skinned=skins.skinned_bones(armature))


def _as_shown(take: Take, rig: Rig, played: Slot | mixes.Mix) -> Take:
    """From the take of the rig's own channels."""
    if not isinstance(rig, controls.ShownRig):
        return take
    from . import bodies

    curves = bodies.read(take.armature, rig, played, take.curves, take.timing)
    unkeyed, others = take.unkeyed, dict(take.others)
    if rig.mechanism and unkeyed is not None:
        unkeyed = np.tile(unkeyed.all(axis=1, keepdims=True), len(rig.bones))
    for channel, values in take.curves.items() if not take.slot else ():
        others |= {(take.rig.path(channel), i): column for i, column in enumerate(values.T)}
    take = replace(take, rig=rig, curves=curves, others=others, unkeyed=unkeyed)
    roles, skinned = hints(take.armature, rig)
    return replace(take, roles=roles, skinned=skinned)


def hints(armature: Object, rig: Rig) -> tuple[dict[str, str], frozenset[str]]:
    """For finding its anatomy: the corrected roles, and the bones that move a mesh."""
    roles = {role: rig.body_bone(b) for role, b in (records.ROLES.get(armature) or {}).items()}
    return roles, frozenset(map(rig.body_bone, skins.skinned_bones(armature)))


def _dropouts(found: Array, frames: Array) -> Array:
    """Exporters leave out keys where nothing changes, so a hole between equal keys is a hold."""
    nearest, on_key = keys.nearest_keys(found, frames)
    holes = np.zeros(len(frames), bool)
    for first, stop in runs(~on_key):
        if first > 0 and stop < len(frames):
            holes[first:stop] = abs(found[nearest[first - 1], 1] - found[nearest[stop], 1]) > 1e-5
    return holes


def _channels(played: playback.Played, rig: Rig) -> tuple[Curves, dict[Address, Array]]:
    """The curves that a `Motion` models, and all others."""
    curves, others = {}, dict(played.values)
    for channel in rig.channels():
        values = np.tile(rig.resting(channel), (played.timing.count, 1))
        for index in range(values.shape[1]):
            if (rig.path(channel), index) in others:
                values[:, index] = others.pop((rig.path(channel), index))
                curves[channel] = values
    return curves, others


def played_take(armature: Object, rig: Rig | None = None, layers: bool = True) -> Take:
    """What the NLA and the active action play together."""
    rates = {records.FPS.get(slot) for slot in mixes.Mix.of(armature, layers=False).slots()}
    timing = playback.played_timing(armature, rates.pop() if len(rates) == 1 else None)
    limits.check_take(timing.count, len(armature.pose.bones), "The NLA")
    mix, rig = mixes.Mix.of(armature, layers), rig or live_rig(armature)
    played = playback.play(mix, timing)
    curves, others = _channels(played, rig.keyed)
    if not curves or played.timing.count < 2:
        lack = "only one frame" if curves else "no keys for its bones"
        raise UserError(f'What "{armature.name}" plays has {lack}: choose another action')
    roles = records.ROLES.get(armature) or {}
    name, skinned = f"{armature.name} sequence", skins.skinned_bones(armature)
    take = Take(armature, None, name, rig.keyed, timing, curves, roles, others, skinned=skinned)
    return _as_shown(take, rig, mix)


def read_action(armature: Object, name: str, rig: Rig | None = None) -> Take:
    """Any action, by name, on the rig that it is for. Where nothing tells, that is this one."""
    action, rig = actions.named(name), rig or live_rig(armature)
    player = next(
        (
            other
            for other in (armature, *bpy.data.objects)
            if other.type == "ARMATURE"
            and any(slot.action == action for slot in playback.playing_slots(other))
        ),
        armature,
    )
    slot = Slot.find(action, player)
    theirs = records.RIG.get(slot) or keyed_rig(player)
    is_playing = player == armature and slot in playback.playing_slots(armature)
    if same_rig(theirs, rig.keyed) or is_playing or _has_gained_root(theirs, rig.keyed):
        return read_take(armature, slot, rig)
    shown = controls.as_shown(player, keyed_rig(player), follow_parent=False)
    if shown is not shown.keyed and theirs.skeleton.names == shown.keyed.skeleton.names:
        return replace(read_take(player, slot, shown), armature=armature)
    take = read_take(armature, slot, theirs)
    return replace(take, roles=records.ROLES.get(player) or {}, skinned=skins.skinned_bones(player))


def read_clip(armature: Object, name: str, rig: Rig | None = None) -> Take:
    """Any action, by name, as this armature would perform it."""
    rig = rig or live_rig(armature)
    clip = read_action(armature, name, rig)
    if same_rig(clip.rig, rig):
        return clip
    motion, names = clip.motion, rig.skeleton.names
    if names[rooting.ROOT] not in motion.skeleton.names:
        motion = rooting.under_root(motion, names[rooting.ROOT])
    if transfer.hierarchy(motion.skeleton) != transfer.hierarchy(rig.skeleton):
        raise UserError(
            f'"{name}" is for another skeleton than "{armature.name}": retarget it first'
        )
    motion = transfer.fit(motion, rig.to_motion({}))
    curves = {channel: rig.to_values(motion, channel) for channel in rig.channels()}
    curves = {
        channel: values
        for channel, values in curves.items()
        if (channel[0] and channel[1] == "rotation")
        or not np.allclose(values, rig.resting(channel))
    }
    roles, skinned = hints(armature, rig)
    return replace(
        clip, slot=None, rig=rig, curves=curves, roles=roles, unkeyed=None, skinned=skinned
    )


def same_rig(a: Rig, b: Rig) -> bool:
    return (
        (a.skeleton.names, a.skeleton.parents) == (b.skeleton.names, b.skeleton.parents)
        and [bone.mode for bone in a.bones] == [bone.mode for bone in b.bones]
        and np.allclose(a.skeleton.rest_offsets, b.skeleton.rest_offsets, atol=1e-6)
        and np.allclose(a.skeleton.rest_rotations, b.skeleton.rest_rotations, atol=1e-5)
    )


def _has_gained_root(old: Rig, new: Rig) -> bool:
    modes = [bone.mode for index, bone in enumerate(new.bones) if index != rooting.ROOT]
    is_alike = modes == [bone.mode for bone in old.bones]
    return is_alike and rooting.only_lacks_root(old.skeleton, new.skeleton)


def content_key(take: Take) -> str:
    """For caches: it is the same where the poses and the bones' roles are."""
    rig, skeleton = take.rig, take.rig.skeleton
    unkeyed = [rig.resting(channel) for channel in rig.channels() if channel not in take.curves]
    facts = (
        take.timing.rate,
        skeleton.names,
        sorted(take.roles.items()),
        *sorted(take.skinned),
        list(take.curves),
        rig.delta,
    )
    digest = hashlib.sha1(repr(facts).encode())
    rest = skeleton.rest_offsets, skeleton.rest_rotations, skeleton.tips, skeleton.placement
    for values in (*rest, *unkeyed, *take.curves.values()):
        digest.update(values.astype(np.float32).tobytes())
    return digest.hexdigest()
