"""Equalising and mirroring the current take. Both keep its timing."""

from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...algorithms.body.anatomy import Part
from ...algorithms.editing import equalize as equalizing
from ...algorithms.editing import mirror as mirroring
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...scene import records, takes, writing
from ...scene.takes import Take
from .. import results
from ..contacts import contacts_of
from ..job import Commit, Job, Outcome
from .saving import overruled_legs

PARTS = {
    "WHOLE_BODY": frozenset(Part),
    "UPPER_BODY": frozenset({Part.TORSO, Part.HEAD, Part.LEFT_ARM, Part.RIGHT_ARM}),
    "LOWER_BODY": frozenset({Part.LEFT_LEG, Part.RIGHT_LEG}),
    "ARMS": frozenset({Part.LEFT_ARM, Part.RIGHT_ARM}),
    **{part.name: frozenset({part}) for part in Part},
}
WITH_HIPS = ("WHOLE_BODY", "LOWER_BODY")  # the others leave the hips, and so the stance, alone


def equalize(
    armature: Object,
    settings: equalizing.Equalizer,
    part: str | Collection[str] = "WHOLE_BODY",
    keep_feet: bool = True,
) -> Job[Outcome]:
    """`part` is one of `PARTS`, or the names of bones."""
    take = takes.current_take(armature)

    def compute(progress: Progress) -> Commit[Outcome]:
        bones, contacts = _bones(take, part), contacts_of(take) if keep_feet else None
        report = stage(progress, 0.1, 0.9)
        motion = equalizing.equalize(take.motion, take.anatomy, settings, bones, contacts, report)
        curves = writing.changed_curves(take, motion)

        def commit() -> Outcome:
            slot = writing.derive_alike(take, f"{take.name} equalized", curves)
            warnings = results.adopt(take, slot, take.timing)
            message = "Gains of {:.3g}, {:.3g} and {:.3g}".format(*settings.gains)
            return Outcome(message, warnings + (overruled_legs(take) if keep_feet else ()))

        return commit

    return Job(compute)


def _bones(take: Take, part: str | Collection[str]) -> Array:
    skeleton, anatomy = take.rig.skeleton, take.anatomy
    if not isinstance(part, str):
        if not part:
            raise UserError("No bones are selected: select some in Pose Mode, or choose a part")
        return np.array([name in part for name in skeleton.names])
    bones = np.array([each in PARTS[part] for each in anatomy.parts()])
    if not bones.any():
        raise UserError("That part was not found on this rig: choose its bones under Bone Roles")
    if anatomy.legs:
        bones[skeleton.chain(anatomy.hips)] = part in WITH_HIPS
    return bones


def mirror(armature: Object) -> Job[Outcome]:
    take = takes.current_take(armature)

    def compute(progress: Progress) -> Commit[Outcome]:
        contacts = contacts_of(take)
        progress(0.3)
        motion = mirroring.mirror(take.motion, take.anatomy, contacts)
        progress(0.8)
        curves = writing.changed_curves(take, motion)

        def commit() -> Outcome:
            slot = writing.derive_alike(take, f"{take.name} mirrored", curves)
            records.CONTACTS.set(slot, take.contacts and mirroring.mirrored_contacts(take.contacts))
            records.REPAIRS.set(slot, None)  # they name the bones of the other side
            return Outcome("Mirrored left for right", results.adopt(take, slot, take.timing))

        return commit

    return Job(compute)
