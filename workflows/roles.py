"""Seeing, correcting and confirming what we take an armature's bones for."""

from contextlib import suppress

from bpy.types import Object

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.motion.errors import UserError
from ..scene import caches, records, takes
from ..scene.controls import mechanism_of
from ..scene.puppets import Puppet
from ..scene.slots import Slot
from .job import Outcome


def anatomy_of(armature: Object) -> Anatomy:
    """As found and corrected. Cheap enough for every redraw."""
    slot = None
    with suppress(UserError):
        slot = takes.current_slot(armature)
    chosen = tuple((records.ROLES.get(armature) or {}).items())
    found = _anatomy(armature, slot, chosen, tuple(armature.pose.bones.keys()))
    if isinstance(found, str):
        raise UserError(found)
    return found


@caches.recent(caches.Until.EDIT, 1)
def _anatomy(
    armature: Object, slot: Slot | None, chosen: tuple[tuple[str, str], ...], names: tuple[str, ...]
) -> Anatomy | str:
    """In the take, or at rest for a character that has none. A refusal is kept too, as its text."""
    take = None
    try:
        puppet = Puppet.read(armature)
        with suppress(UserError):  # a control rig would have to be played, which no redraw may do
            take = None if mechanism_of(puppet.rig) else takes.current_take(armature, puppet.rig)
        roles, skinned = takes.hints(armature, puppet.rig)
        return find_anatomy(take.motion if take else puppet.rest(), roles, skinned=skinned)
    except UserError as error:
        return str(error)


def set_role(armature: Object, role: str, bone: str) -> Outcome:
    """An empty name leaves the role to be found again."""
    if bone and bone not in armature.pose.bones:
        raise UserError(f'"{armature.name}" has no bone "{bone}": choose one from the list')
    chosen = {**(records.ROLES.get(armature) or {}), role: bone}
    records.ROLES.set(armature, {role: bone for role, bone in chosen.items() if bone})
    try:
        return Outcome("Role set", anatomy_of(armature).warnings())
    except UserError as error:  # a limb passes through such states while its bones are being set
        return Outcome("Role set", (str(error),))


def confirm(armature: Object) -> Outcome:
    """Stores the roles as if each had been chosen, so that no tool asks again."""
    records.ROLES.set(armature, anatomy_of(armature).roles())
    return Outcome(f'Confirmed the roles of "{armature.name}"')
