"""Mirror: left for right."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...algorithms.editing import mirror
from ...algorithms.motion import kinematics
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from .step import Given, Made, Settings, Step, contacts_of

if TYPE_CHECKING:
    from ...scene.takes import Take


def plane_between(takes: Sequence["Take"]) -> "mirror.Plane":
    """Along the way that the first one faces, through the middle of where all start."""
    planes = [
        mirror.plane_of(take.motion, kinematics.forward(take.motion), take.anatomy)
        for take in takes
    ]
    return planes[0][0], np.mean([origin for _, origin in planes], axis=0)


def mirrored(given: Given, plane: "mirror.Plane | None", progress: Progress) -> Made:
    take, contacts = given.take, contacts_of(given.take)
    progress(0.4)
    return Made(
        mirror.mirror(take.motion, take.anatomy, contacts, plane=plane),
        "mirrored left for right",
        marks=given.marks.mirrored(),
        mirrored=True,
        kept={"plane": np.array(plane).tolist()} if plane else {},  # for the layers
    )


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    return mirrored(given, None, progress)


STEP = Step(
    "mirror",
    "Mirror",
    "Swap left and right, in a new action that starts at the same place",
    "MOD_MIRROR",
    "mirrored",
    _apply,
    cost=0.5,
)
