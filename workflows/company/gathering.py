"""Which faces and props belong to a take, and which animated objects do not."""

from contextlib import suppress
from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...scene import accompanying, company, props, takes
from ...scene.company import Member
from ...scene.slots import Slot
from ...scene.takes import Take

WAY_OUT = "An object follows if it is selected with the armature, and All Selected is on."


@dataclass(frozen=True)
class Gathered:
    members: list[Member]
    strangers: tuple[Object, ...]  # animated, and no part of any take that is being changed


def gather(take: Take, slot: Slot | None, is_shown: bool = True) -> Gathered:
    """`slot` is the action whose company is wanted. `is_shown` says that `take` is that action.

    A prop belongs to one performer: the first whose take is changed while it holds it.
    """
    armature, found = take.armature, []
    if others := _unclaimed(armature, slot):
        found = props.held(take if is_shown else takes.read_take(armature, slot), others)
        others = _unheld([each for each in others if each not in found], armature)
    members = [member for member in company.of(armature, slot, found) if is_ours(member, armature)]
    fixed = [member.thing for member in members if not member.is_editable]
    return Gathered([member for member in members if member.is_editable], (*others, *fixed))


def enlist_selected(armature: Object) -> None:
    """The selected objects are a part of its take from now on, whether held or not."""
    slot = company.current(armature)
    chosen = [each for each in _unclaimed(armature, slot) if each.select_get()] if slot else []
    if chosen := _unheld(chosen, armature):
        members = company.of(armature, slot, chosen)
        company.note(slot, [accompanying.as_action(each) for each in members if each.is_editable])


def _unclaimed(armature: Object, slot: Slot | None) -> list[Object]:
    others = props.animated(armature)
    known = {member.thing for member in company.of(armature, slot)} if others else set()
    return [each for each in others if each not in known and not _is_anothers(each, armature)]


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
