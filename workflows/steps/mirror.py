"""Mirror: left for right."""

from ...algorithms.editing.mirror import mirror
from ...algorithms.numerics.progress import Progress
from .step import Given, Made, Settings, Step, contacts_of


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, contacts = given.take, contacts_of(given.take)
    progress(0.4)
    motion = mirror(take.motion, take.anatomy, contacts)
    return Made(motion, "mirrored left for right", marks=given.marks.mirrored(), mirrored=True)


STEP = Step(
    "mirror",
    "Mirror",
    "Swap left and right, in a new action that starts at the same place",
    "MOD_MIRROR",
    "mirrored",
    _apply,
    cost=0.5,
)
