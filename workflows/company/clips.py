"""The company of new actions that no stack makes: clips and saved blends; and of Before."""

from collections.abc import Sequence

from bpy.types import Object

from ...algorithms.numerics.arrays import Array
from ...scene import accompanying, company, writing
from ...scene.company import Member
from ...scene.slots import Slot
from ...scene.takes import Take
from .. import results
from . import gathering
from .passage import Passage, finish, named


def of_take(take: Take) -> list[Member]:
    """That of the current take, which is noted on it from now on."""
    slot = company.current(take.armature)
    members = [accompanying.as_action(each) for each in gathering.gather(take, slot).members]
    if slot and members:
        company.note(slot, members)
    return members


def cut(members: Sequence[Member], old: Take, new: Take, seconds: Array) -> list[Member]:
    """Gives the new take's action its own copies. Its samples show these seconds of the old."""
    passage, slot = Passage.showing(old, new, seconds), new.slot
    made, repeats = [], writing.repeats(slot)
    for member in members:
        made.append(result := accompanying.copy(member))
        passage.retiming.apply(result, repeats)
        moved = passage.moved(member) if passage.carries(member) else None
        if moved and (path := moved.path(passage.change)):
            moved.prop.write(result.slot, path, passage.new.timing.frames())
        finish(result, slot.name, repeats and writing.repeats(member.slot))
    company.note(slot, made)
    return made


def retimed(old: Take, new: Take, seconds: Array) -> tuple[str, ...]:
    """For a result that is about to take the current take's place. Gives the warnings."""
    strangers = gathering.gather(old, old.slot).strangers
    company.play(cut(of_take(old), old, new, seconds))
    return (f"Out of step now: {named(strangers)}",) * bool(strangers)


def left_behind(armature: Object) -> tuple[str, ...]:
    """The warning of a result that is about to play, and shows no moment of the current take."""
    things = [member.thing for member in company.of(armature, company.current(armature))]
    return (f"Out of step now: {named(things)}, made for another take",) * bool(things)


def show(armature: Object, leaving: Slot | None, slot: Slot) -> tuple[str, ...]:
    """For Before and After: plays what is noted on `slot`. Gives the warnings."""
    members = company.of(armature, leaving) if leaving else []
    if members:
        company.note(leaving, members)
    noted = [each for each in company.noted_on(slot) if gathering.is_ours(each, armature)]
    company.play(noted)
    late = [m.thing for m in members if m.owner not in {each.owner for each in noted}]
    if late and results.timing_of(armature, leaving) != results.timing_of(armature, slot):
        return (f"Out of step for now: {named(late)}, added after the timing was changed",)
    return ()
