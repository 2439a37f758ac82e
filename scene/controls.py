"""A rig as the tools see it: the plain body that its controls and its parent move."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from bpy.types import Object

from ..algorithms.controls.wiring import Copy, Ik, Wires, Wiring
from ..algorithms.motion.model import OBJECT, Skeleton
from . import caches, playback
from .armatures import constrained
from .rig import BoneSetup, Rig, data_path

if TYPE_CHECKING:
    from ..algorithms.controls.mechanism import Mechanism

AIMING = {"DAMPED_TRACK", "LOCKED_TRACK", "STRETCH_TO", "TRACK_TO", "SPLINE_IK"}
PARENTING = {"CHILD_OF", "ARMATURE"}

_mechanisms: dict[object, Mechanism | None] = caches.table(caches.Until.LOAD)


@dataclass(frozen=True, eq=False)
class ShownRig(Rig):
    """Its channels are not Blender's: it is read by playing, and written through `whole`."""

    whole: Rig
    mechanism: Mechanism | None  # None for a plain skeleton
    rides: bool  # on a parent that moves, whose motion OBJECT then includes

    @property
    def keyed(self) -> Rig:
        return self.whole

    def body_bone(self, name: str) -> str:
        known = self.mechanism.aliases.get(name) if self.mechanism else None
        return name if known is None else self.skeleton.names[known]


def as_shown(armature: Object, whole: Rig, follow_parent: bool = True) -> Rig:
    """The rig itself, where its keys are what it shows."""
    mechanism = _mechanism(armature, whole)
    rides = follow_parent and has_moving_parent(armature)
    if not (mechanism or rides):
        return whole
    skeleton, bones, delta = whole.skeleton, whole.bones, whole.delta
    if mechanism:
        skeleton = replace(mechanism.skeleton, placement=skeleton.placement)
        bones = (bones[OBJECT], *(BoneSetup() for _ in skeleton.names[1:]))
    if rides:
        place, turn, size = armature.matrix_world.decompose()
        bones, delta = (
            (BoneSetup("QUATERNION", turn[:], place[:], size[:]), *bones[1:]),
            BoneSetup(),
        )
        skeleton = replace(skeleton, placement=np.eye(4))
    return ShownRig(skeleton, bones, delta, whole, mechanism, rides)


def mechanism_of(rig: Rig) -> Mechanism | None:
    return rig.mechanism if isinstance(rig, ShownRig) else None


def shown_bones(rig: Rig) -> list[str]:
    """For each bone of the skeleton but OBJECT, the armature's bone that has its pose."""
    mechanism, names = mechanism_of(rig), rig.keyed.skeleton.names
    return [names[bone] for bone in (mechanism.shown_by if mechanism else range(len(names)))[1:]]


def has_moving_parent(armature: Object) -> bool:
    parent = armature.parent
    while parent:
        data = parent.animation_data
        if parent.constraints or (data and (data.action or data.drivers or data.nla_tracks)):
            return True
        parent = parent.parent
    return False


def overruled(armature: Object, rig: Rig, bones: Iterable[str], limits_too: bool) -> list[str]:
    """Those of the bones whose pose no keys of the armature decide. The object's name is empty."""
    if not (mechanism := mechanism_of(rig)):
        return constrained(armature, bones, limits_too)
    held = {rig.skeleton.names[bone] for bone in mechanism.held}
    held.update(constrained(armature, [""], limits_too))
    return [name for name in bones if name in held]


def _mechanism(armature: Object, whole: Rig) -> Mechanism | None:
    bones = armature.pose.bones
    if all(bone.bone.use_deform and not bone.constraints for bone in bones):
        return None
    if not any(t == armature for b in bones for c in b.constraints for t, _ in _targets(c)):
        return None
    from ..algorithms.controls.mechanism import find_mechanism

    wiring = wiring_of(armature, whole.skeleton)
    skeleton, wires = wiring.skeleton, wiring.bones
    rest = np.hstack([skeleton.rest_offsets, skeleton.rest_rotations, skeleton.tips]).tobytes()
    if (key := (skeleton.names, skeleton.parents, rest, wires)) not in _mechanisms:
        if len(_mechanisms) > 7:
            _mechanisms.clear()
        _mechanisms[key] = find_mechanism(wiring)
    return _mechanisms[key]


def wiring_of(armature: Object, skeleton: Skeleton) -> Wiring:
    bones, data = armature.pose.bones, armature.animation_data
    index = {name: number for number, name in enumerate(skeleton.names)}
    driven = {driver.data_path for driver in (data.drivers if data else ()) if not driver.mute}
    keyed = {c.data_path for slot in playback.playing_slots(armature) for c in slot.curves()}
    wires = (_wires(bones[name], index, driven, keyed) for name in skeleton.names[1:])
    return Wiring(skeleton, (Wires(), *wires))


def _targets(constraint: Any) -> list[tuple[Object, str]]:
    """The main one first."""
    if constraint.type == "ARMATURE":
        return [
            (t.target, t.subtarget) for t in sorted(constraint.targets, key=lambda t: -t.weight)
        ]
    pairs = (("target", "subtarget"), ("pole_target", "pole_subtarget"))
    found = ((getattr(constraint, a, None), getattr(constraint, b, "")) for a, b in pairs)
    return [pair for pair in found if pair[0]]


def _wires(bone: Any, index: Mapping[str, int], driven: set[str], keyed: set[str]) -> Wires:
    def is_driven(kind: str) -> bool:
        return data_path(bone.name, bone.rotation_mode, kind) in driven

    is_joined = bone.bone.use_connect and bone.parent is not None
    wires = Wires(
        deforms=bone.bone.use_deform,
        turns=not (any(bone.lock_rotation) or is_driven("rotation")),
        moves=not (any(bone.lock_location) or is_driven("translation") or is_joined),
        is_locked=all((*bone.lock_rotation, *bone.lock_location, *bone.lock_scale)),
    )
    for each in bone.constraints:
        paths = {each.path_from_id(name) for name in ("influence", "enabled", "mute")}
        is_switched = not (paths.isdisjoint(driven) and paths.isdisjoint(keyed))
        if each.enabled or is_switched:
            wires = _with_constraint(wires, bone, each, index, is_switched)
    return wires


def _with_constraint(
    wires: Wires, bone: Any, each: Any, index: Mapping[str, int], is_switched: bool
) -> Wires:
    # OBJECT stands for anything but one of the armature's own bones.
    named = [index.get(name, OBJECT) * (to == bone.id_data) for to, name in _targets(each)]
    share = each.influence * each.enabled
    wires = replace(wires, reads=(*wires.reads, *sorted(named)))
    if each.type in PARENTING:
        return replace(wires, child_of=named[0]) if named and share > 0.5 else wires
    acts = bool(share or is_switched)
    if each.type.startswith(("LIMIT_", "FLOOR")):
        return replace(wires, is_limited=wires.is_limited or acts)
    if each.type == "IK":
        if not named or not (named[0] or acts) or (wires.ik and wires.ik.pole):
            return wires
        above = [bone, *bone.parent_recursive][not each.use_tail :][: each.chain_count or None]
        target, pole = (*named, OBJECT)[:2]
        chain = tuple(index[link.name] for link in reversed(above))
        stretches = any(link.ik_stretch for link in above)
        ik = Ik(chain, target or None, pole or None, stretches and each.use_stretch)
        return replace(wires, ik=ik) if chain else wires
    is_copy = each.type == "COPY_TRANSFORMS" or (
        each.type == "COPY_ROTATION" and each.use_x and each.use_y and each.use_z
    )
    if is_copy and any(named):
        in_world = each.owner_space in ("WORLD", "POSE")
        copy = Copy(named[0], share, is_switched, in_world, each.type == "COPY_TRANSFORMS")
        wires = replace(wires, copies=(*wires.copies, copy))
    return replace(
        wires,
        is_aimed=wires.is_aimed or (acts and each.type in AIMING and any(named)),
        is_bent=wires.is_bent or acts,
        is_held=wires.is_held or (acts and OBJECT in named[:1]),
    )
