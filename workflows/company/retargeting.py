"""Handing a take's faces and held props to another character."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...algorithms.body.anatomy import Anatomy
from ...algorithms.body.loose import rehung
from ...algorithms.motion.model import Motion
from ...algorithms.props.carrying import Change
from ...algorithms.props.paths import Carriers
from ...scene import accompanying, company, props, seals, writing
from ...scene.bounds import objects_named
from ...scene.company import Member
from ...scene.props import Prop
from ...scene.skins import meshes_of
from ...scene.slots import Slot
from ...scene.takes import Take
from .passage import Moved, Passage, finish, gripping, is_our_copy, named, out_of_reach


@dataclass(frozen=True, eq=False)
class Handover:
    """Read from the scene, worked out in a job, and written with the target's new action."""

    take: Take
    members: tuple[Member, ...]  # with every animated object that the take may hold
    own: frozenset[Object]  # those that are known to belong to it
    tracked: tuple[Prop, ...]
    moved: tuple[Moved, ...] = ()
    change: Change | None = None

    @classmethod
    def read(cls, take: Take, near: str) -> Handover:
        """A prop that is with another character by now starts again from the take's own.

        What is named as `near` stays where it is, as the hands go to it.
        """
        slot, steering = company.current(take.armature), company.movers(take.armature)
        things = [each for each in props.animated(take.armature) if each not in steering]
        found = [each for each in company.of(take.armature, slot, things) if each.is_editable]
        fixed = objects_named(near) if near else []
        free = (
            m
            for m in found
            if Passage.carries(m) and {m.thing, *m.thing.children_recursive}.isdisjoint(fixed)
        )
        tracked = (Prop.read(each, take.timing) for each in free)
        own = {each.thing for each in company.of(take.armature, slot)}
        return cls(take, tuple(found), frozenset(own), tuple(tracked))

    def onto(self, motion: Motion, anatomy: Anatomy) -> tuple[Handover, Motion]:
        """Also gives the target's motion, with any two-handed grip kept."""
        take = self.take
        body = Carriers.of(take.motion, take.anatomy) if self.tracked else None
        held = [prop for prop in self.tracked if prop.is_on(body)]
        if not (held and anatomy.arms):
            return self, motion
        own, samples = rehung(motion, anatomy.skeleton), np.arange(len(motion), dtype=float)
        change = Change(take.motion, take.anatomy, own, anatomy, samples, retargeted=True)
        moved = tuple(Moved.of(prop, take, change) for prop in held)
        change = gripping(change, moved)
        bent = motion if change.new is own else rehung(change.new, motion.skeleton)
        return replace(self, moved=moved, change=change), bent

    def write(self, target: Object, slot: Slot) -> tuple[str, ...]:
        """Gives the warnings."""
        armature, timing = self.take.armature, self.take.timing
        held = [each.prop.member.thing for each in self.moved]
        source = company.current(armature)
        members = [
            accompanying.as_action(each)
            for each in self.members
            if each.thing in {*self.own, *held}
        ]
        if source and members:
            company.note(source, members)
        faces, warnings = _faces(armature, target, members)
        made = [each for each in members if each.thing in held and each.part != company.OBJECT]
        for each in self.moved:
            own = next(member for member in members if member.owner == each.prop.member.owner)
            made.append(result := accompanying.copy(own))
            each.prop.write(result.slot, each.carried.path(self.change.new_palms), timing.frames())
            finish(result, slot.name, writing.repeats(slot) and writing.repeats(own.slot))
            warnings += out_of_reach(each, self.change, timing)
        before = [company.playing(each.thing, each.part) for each in made]
        company.play([*faces, *made])
        company.note(slot, [*faces, *made])
        seals.discard({each.slot for each in before if is_our_copy(each)})  # a preview's
        attached = company.attached(armature)
        if left := [m.thing for m in members if m.part == company.OBJECT and m.thing in attached]:
            warnings += (f'Still attached to "{armature.name}": {named(left)}',)
        return warnings


def _faces(
    armature: Object, target: Object, members: list[Member]
) -> tuple[list[Member], tuple[str, ...]]:
    """A mesh plays the source's face if it has keys of the same names, and no face of its own."""
    theirs = [m for m in members if m.part == company.SHAPES and m.thing in meshes_of(armature)]
    families, made, has_face = {accompanying.family(member) for member in theirs}, [], False
    for mesh in meshes_of(target) if theirs else ():
        own, live = Member(mesh, company.SHAPES), company.playing(mesh, company.SHAPES)
        if live and not (live.slot and accompanying.family(live) in families):
            has_face = True
        elif own.owner and own.is_editable:
            paths = accompanying.shape_ranges(own).keys()
            shared = [len(paths & {c.data_path for c in m.slot.curves()}) for m in theirs]
            made += [replace(own, slot=theirs[int(np.argmax(shared))].slot)] * (max(shared) > 0)
    if theirs and not (made or has_face):
        lack = f'"{target.name}" has no shape keys of the same names'
        return [], (f"The face stays on {named(m.thing for m in theirs)}: {lack}",)
    return made, ()
