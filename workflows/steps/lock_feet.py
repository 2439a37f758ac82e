"""Lock Feet: heels and toes held still while they are planted."""

from dataclasses import replace

from ...algorithms.feet import contacts as feet_contacts
from ...algorithms.feet import lock
from ...algorithms.feet.settings import LockSettings, Travel
from ...algorithms.numerics.progress import Progress
from ..job import counted
from ..options import Option
from . import floor, ground
from .step import Given, Made, Settings, Step, leg_bones

OPTIONS = {
    "strength": Option(
        "Lock Strength",
        "1 holds a planted foot still, and less leaves it a share of its slide",
        LockSettings.strength,
        0,
        1,
        look={"subtype": "FACTOR"},
    ),
    "path": ground.PATH,
    **floor.OPTIONS,
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, (wanted, skin) = given.take, given.read
    feet_contacts.require_feet(take.anatomy)
    given.require_free(leg_bones(take), limits_too=True)
    chosen = LockSettings(settings["strength"], Travel[settings["path"]])
    motion = lock.lock_feet(
        take.motion, take.anatomy, take.contacts, chosen, wanted, skin, progress
    )
    contacts = take.contacts or feet_contacts.find_contacts(motion, take.anatomy)
    note = f"{counted(sum(map(len, contacts.spans)), 'contact')} locked"
    return Made(motion, note, marks=replace(given.marks, contacts=contacts))


STEP = Step(
    "lock_feet",
    "Lock Feet",
    "Pin each heel and toe to the ground while it is planted, in a new action",
    "PINNED",
    "planted",
    _apply,
    OPTIONS,
    read=floor.read,
    cost=0.7,
    prefix="lock",
)
