"""A take's company: the animation of faces and props that goes with one of a body's actions.

It lies at the same frames as that action. What plays beside the current take is its company, and
a tool notes that on the take before it changes either. Clips and results are made with the note.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Action, Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import keys, mixes, playback, records, takes, writing
from .playback import Address
from .skins import meshes_of
from .slots import SLOTTED, Slot
from .timing import Timing

OBJECT, SHAPES, DATA = PARTS = ("object", "shapes", "data")  # the last holds a camera's lens


@dataclass(frozen=True)
class Member:
    """What animates one part of an object."""

    thing: Object
    part: str
    slot: Slot | None = None  # None where its NLA has a say

    @property
    def owner(self) -> Any:
        """What plays the slot: the object, its shape keys or its data."""
        if self.part == OBJECT:
            return self.thing
        return (
            self.thing.data if self.part == DATA else getattr(self.thing.data, "shape_keys", None)
        )

    @property
    def is_editable(self) -> bool:
        owner, override = self.owner, self.owner.override_library
        is_tweaked = owner.animation_data and owner.animation_data.use_tweak_mode
        is_fixed = override.is_system_override if override else owner.is_library_indirect
        is_embedded = self.part == SHAPES and self.thing.data.override_library
        return not (owner.library or is_fixed or is_embedded or is_tweaked)

    def values(self, timing: Timing) -> dict[Address, Array]:
        """What each of its curves plays at the timing's frames, modifiers included."""
        if not self.slot:
            return playback.play(mixes.Mix.of(self.owner), timing).values
        return self.at(timing.frames())

    def at(self, frames: Array) -> dict[Address, Array]:
        """The same at any frames, for one that has a slot."""
        curves = filter(keys.is_playing, self.slot.curves())
        return {(c.data_path, c.array_index): keys.played(c, frames) for c in curves}


def of(armature: Object, slot: Slot | None, props: Iterable[Object] = ()) -> list[Member]:
    """The company of a take or a clip; with None, of what the armature's NLA plays.

    That is the shape keys of its meshes, whatever is attached to it and has keys of its own, and
    the props that a tool has found in its hands before. `props` adds to those.
    """
    noted, meshes = noted_on(slot) if slot else [], meshes_of(armature)
    carried = {member.thing for member in noted if member.part == OBJECT}
    noted = [m for m in noted if m.part != SHAPES or m.thing in carried or m.thing in meshes]
    if slot and slot != current(armature):
        return _each_once([*noted, *_imported_with(armature, slot)])
    things = [*attached(armature), *props, *(m.thing for m in noted if m.part != SHAPES)]
    things += [] if slot else _sequenced(armature)
    live = [playing(mesh, SHAPES) for mesh in meshes]
    live += [playing(thing, part) for thing in things for part in PARTS]
    live = _each_once(filter(None, live))
    # Where the animator has picked a clip by hand, its company is still another take's.
    own = {member.owner: member for member in noted}
    return [
        own[member.owner]
        if own.get(member.owner, member) != member and takes_of(member)
        else member
        for member in live
    ]


def current(armature: Object) -> Slot | None:
    """The current take's action, if there is one."""
    with suppress(UserError):
        return takes.current_slot(armature)
    return None


def _each_once(members: Iterable[Member]) -> list[Member]:
    """Objects may share their data."""
    found: dict[Any, Member] = {}
    for member in members:
        found.setdefault(member.owner, member)
    return list(found.values())


def _sequenced(armature: Object) -> list[Object]:
    noted = (member for slot in playback.playing_slots(armature) for member in noted_on(slot))
    return [member.thing for member in noted if member.part == OBJECT]


def playing(thing: Object, part: str) -> Member | None:
    """None if nothing with keys plays there."""
    member = Member(thing, part)
    data = getattr(member.owner, "animation_data", None)
    if not data:
        return None
    strips = mixes.Mix(member.owner, mixes.playing_tracks(member.owner), has_action=False)
    below = set().union(*map(_addresses, strips.slots()))
    is_active = data.action and (not SLOTTED or data.action_slot)
    slot = Slot.of(data, member.owner) if is_active else None
    above = _addresses(slot) if slot else set()
    if not above | below:
        return None
    hides = data.action_blend_type == "REPLACE" and data.action_influence == 1 and above >= below
    return replace(member, slot=slot if hides else None)


def _addresses(slot: Slot) -> set[Address]:
    return {(c.data_path, c.array_index) for c in slot.curves() if keys.is_playing(c)}


def attached(armature: Object) -> list[Object]:
    """What the armature moves, through parents or constraints. Other armatures are performers."""
    known: dict[Object, bool] = {armature: True}

    def is_moved(thing: Object) -> bool:
        if thing not in known:
            known[thing] = False  # constraints may go round in a circle
            known[thing] = thing.type != "ARMATURE" and any(map(is_moved, movers(thing)))
        return known[thing]

    found = [each for each in bpy.context.scene.objects if each != armature and is_moved(each)]
    return [each for each in found if not records.IS_HELPER.get(each)]


def performer(thing: Any) -> Object | None:
    """The armature that it is a part of."""
    above = thing
    while above and above.type != "ARMATURE":
        above = above.parent
    return above or thing.find_armature()


def movers(thing: Any) -> list[Object]:
    """Its parent and the targets of its constraints, also of those on its bones."""
    owners = [thing, *(thing.pose.bones if thing.pose else ())]
    constraints = [each for owner in owners for each in owner.constraints if each.enabled]
    holders = [each for c in constraints for each in (c, *getattr(c, "targets", ()))]
    targets = (getattr(each, name, None) for each in holders for name in ("target", "pole_target"))
    return [each for each in (thing.parent, *targets) if each and each != thing]


def _imported_with(armature: Object, slot: Slot) -> list[Member]:
    """glTF's importer gives one animation's parts tracks of one name."""
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    names = {t.name for t in tracks if any(s.action == slot.action for s in t.strips)}
    parts = [Member(mesh, SHAPES) for mesh in meshes_of(armature)]
    parts += [Member(thing, OBJECT) for thing in attached(armature)]
    return [
        replace(member, slot=Slot.of(track.strips[0], member.owner))
        for member in parts
        if (data := getattr(member.owner, "animation_data", None))
        for track in data.nla_tracks
        if track.name in names and len(track.strips) == 1 and track.strips[0].action
    ]


def _link(index: int) -> records.Link:
    return records.Link(f"company {index}")


def noted_on(slot: Slot) -> list[Member]:
    """Objects are noted by name, so that a clip does not keep them in the file."""
    found = []
    for index, (name, part, handle) in enumerate(records.COMPANY.get(slot) or ()):
        if action := _link(index).get(slot):
            thing = bpy.context.scene.objects.get(name) or _renamed(part, action)
            if thing and (member := Member(thing, part)).owner:
                same = [each for each in action.slots if each.handle == handle] if SLOTTED else []
                own = Slot(action, same[0]) if same else Slot.find(action, member.owner)
                found.append(replace(member, slot=own))
    return found


def _renamed(part: str, action: Action) -> Object | None:
    """The object that plays this action, or one that comes from the same."""
    family = records.FAMILY.get(Slot(action)) or action.name
    for thing in bpy.context.scene.objects:
        slot = thing.type != "ARMATURE" and (member := playing(thing, part)) and member.slot
        if slot and (records.FAMILY.get(slot) or slot.name) == family:
            return thing
    return None


def note(slot: Slot, members: Iterable[Member]) -> None:
    """In place of what was noted on it. A linked action takes no note."""
    if slot.action.library:
        return
    members = [member for member in members if member.slot]
    for index in range(max(len(members), len(records.COMPANY.get(slot) or ()))):
        _link(index).set(slot, members[index].slot.action if index < len(members) else None)
    names = [(m.thing.name, m.part, m.slot.slot.handle if m.slot.slot else None) for m in members]
    records.COMPANY.set(slot, tuple(names) or None)


def takes_of(member: Member) -> list[Action]:
    """The bodies' actions on which it is noted."""
    if not member.slot:
        return []
    noting = [Slot(action) for action in bpy.data.actions if action.get(records.PROPERTY)]
    return [
        each.action
        for each in noting
        for index in range(len(records.COMPANY.get(each) or ()))
        if _link(index).get(each) == member.slot.action
    ]


def is_anothers(member: Member, armature: Object) -> bool:
    """Whether what the object plays now was made for what another armature plays."""
    live = playing(member.thing, member.part)
    noting = takes_of(live) if live else []
    players = [
        each
        for each in bpy.context.scene.objects
        if noting and each.type == "ARMATURE"
        if any(slot.action in noting for slot in playback.playing_slots(each))
    ]
    return bool(players) and armature not in players


def play(members: Iterable[Member]) -> None:
    """Makes each slot the active action of its owner. No action is lost."""
    for member in members:
        before = playing(member.thing, member.part)
        if not member.slot or before == member or not member.is_editable:
            continue
        owner = member.owner
        data = owner.animation_data_create()
        if data.action:
            writing.protect(Slot(data.action))
        member.slot.assign(data)
        data.action_blend_type, data.action_influence = "REPLACE", 1
        if member.part == SHAPES and before and before.slot:
            _relax(owner, _addresses(before.slot) - _addresses(member.slot))
        owner.update_tag()


def _relax(shapes: Any, left: set[Address]) -> None:
    """Blender leaves a key where the last action put it, if the next one does not animate it."""
    for block in shapes.key_blocks:
        if (block.path_from_id("value"), 0) in left:
            block.value = 0
