"""Which faces and props belong to a take, and which animated objects do not."""

from contextlib import suppress
from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...scene import company, props, takes
from ...scene.company import Member
from ...scene.slots import Slot
from ...scene.takes import Take

WAY_OUT = "What is editable follows if it is selected too, with All Selected on"


@dataclass(frozen=True)
class Gathered:
    members: list[Member]
    strangers: tuple[Object, ...]  # animated, and no part of any take that is being changed


def gather(
    take: Take, slot: Slot | None, selected: bool = False, is_shown: bool = True
) -> Gathered:
    """`slot` is the action whose company is wanted. `is_shown` says that `take` is that action.

    A prop belongs to one performer: the first whose take is changed while it holds it.
    """
    armature = take.armature
    known = company.of(armature, slot)
    others = [each for each in props.animated(armature) if each not in {m.thing for m in known}]
    others = [each for each in others if not _is_anothers(each, armature)]
    found = []
    if others:
        found = props.held(take if is_shown else takes.read_take(armature, slot), others)
        others = _unheld([each for each in others if each not in found], armature)
        found += [each for each in others if selected and each.select_get()]
    members = company.of(armature, slot, found)
    members = [member for member in members if is_ours(member, armature)]
    fixed = [member.thing for member in members if not member.is_editable]
    strangers = (*(each for each in others if each not in found), *fixed)
    return Gathered([member for member in members if member.is_editable], strangers)


def is_ours(member: Member, armature: Object) -> bool:
    """A prop may have gone to another performer since it was noted."""
    return member.part == company.SHAPES or not _is_anothers(member.thing, armature)


def _is_anothers(thing: Object, armature: Object) -> bool:
    return any(company.is_anothers(Member(thing, part), armature) for part in company.PARTS)


def _unheld(things: list[Object], armature: Object) -> list[Object]:
    """Without what is in the hands of another selected performer, whose turn may be next."""
    for other in bpy.context.view_layer.objects.selected:
        if things and other.type == "ARMATURE" and other != armature:
            with suppress(UserError):  # it has no take
                theirs = [*company.attached(other), *props.held(takes.current_take(other), things)]
                things = [each for each in things if each not in theirs]
    return things
