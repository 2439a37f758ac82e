"""Restore: what a tracker got wrong, and no filter can put right."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.numerics.progress import Progress
from ...algorithms.smoothing import repairs
from ..job import counted
from ..options import Option
from .step import Given, Made, Settings, Step

if TYPE_CHECKING:
    from ...scene.takes import Take

OPTIONS = {
    "strength": Option(
        "Restore Strength",
        "How much of the correction of wobble is applied. Swaps, flips and lost limbs are "
        "mended at any strength",
        1.0,
        0,
        1,
        look={"subtype": "FACTOR"},
    ),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.learned.encoding import knows
    from ...algorithms.restoring.restore import restore

    take = given.take
    if not knows(take.anatomy):
        why = "Restore needs an upright body with two legs and two arms: check Bone Roles."
        return Made(take.motion, "not restored", (why,))
    given.require_free(bones_moved(take))
    restored = restore(take.raw, take.anatomy, settings["strength"], take.unkeyed, progress)
    if not restored.is_changed:
        return Made(take.motion, "nothing to restore", found=restored)
    done = {
        f"wobble corrected in {restored.steadied:.0%} of the frames": restored.steadied,
        counted(len(restored.repairs), "repair"): restored.repairs,
    }
    note = f"restored ({', '.join(text for text, holds in done.items() if holds)})"
    marks = replace(given.marks, repairs=repairs.joined(given.marks.repairs, restored.repairs))
    if not marks.contacts_corrected:
        marks = replace(marks, contacts=None)
    return Made(restored.motion, note, marks=marks, found=restored)


def bones_moved(take: "Take") -> list[int]:
    limbs = take.anatomy.legs + take.anatomy.arms
    return [take.anatomy.hips, *(bone for limb in limbs for bone in (limb.upper, limb.lower))]


STEP = Step(
    "restore",
    "Restore",
    "Correct slow wobble, swapped legs, long flips and lost limbs, in a new action",
    "SHADERFX",
    "restored",
    _apply,
    OPTIONS,
)
