"""Lock Feet: heels and toes held still while they are planted."""

from dataclasses import replace

from ...algorithms.feet.contacts import find_contacts, require_feet
from ...algorithms.feet.lock import lock_feet
from ...algorithms.numerics.progress import Progress
from ..job import counted
from .step import Given, Made, Settings, Step, leg_bones


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take = given.take
    require_feet(take.anatomy)
    given.require_free(leg_bones(take), limits_too=True)
    contacts = take.contacts or find_contacts(take.motion, take.anatomy)
    motion = lock_feet(take.motion, take.anatomy, contacts, progress=progress)
    note = f"{counted(sum(map(len, contacts.spans)), 'contact')} locked"
    return Made(motion, note, marks=replace(given.marks, contacts=contacts))


STEP = Step(
    "lock_feet",
    "Lock Feet",
    "Pin each heel and toe to the ground while it is planted, in a new action",
    "PINNED",
    "planted",
    _apply,
    cost=0.7,
    prefix="lock",
)
