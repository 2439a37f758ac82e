"""What the editing tools share: reading clips, and writing a result with other timing."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...algorithms.blending.sequence import Clip
from ...algorithms.body.cycles import is_loop
from ...algorithms.editing import following
from ...algorithms.feet.contacts import Contacts
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.arrays import Array
from ...scene import records, writing
from ...scene.armatures import constrained
from ...scene.importing import cover
from ...scene.rig import Curves
from ...scene.slots import Slot
from ...scene.takes import Take
from ...scene.timing import Timing
from .. import results
from ..contacts import contacts_of


def clip_of(take: Take) -> Clip:
    return Clip(take.motion, take.anatomy, contacts_of(take), take.name)


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def overruled_legs(take: Take) -> tuple[str, ...]:
    """A warning, where the legs do not play their keys."""
    names = take.rig.skeleton.names
    bones = [names[bone] for leg in take.anatomy.legs for bone in (leg.upper, leg.lower)]
    if not constrained(take.armature, bones):
        return ()
    return ("Constraints move the legs, so the feet may slide: use Bake Action on the take first",)


@dataclass(frozen=True, eq=False)
class Retimed:
    """A result that is ready to be written."""

    take: Take
    curves: Curves
    timing: Timing
    times: Array  # the take's second that each sample shows
    contacts: Contacts | None
    is_loop: bool

    @classmethod
    def of(
        cls, take: Take, motion: Motion, times: Array, timing: Timing, planted: Array | None = None
    ) -> "Retimed":
        """Without `planted` (frames, 4), the take's own contacts follow."""
        contacts = None
        if planted is not None and planted.any():
            contacts = Contacts.from_mask(planted, motion.rate)
        elif take.contacts:
            contacts = following.retimed_contacts(take.contacts, take.motion, times, motion.rate)
        curves = writing.all_curves(take.rig, motion, take.curves)
        return cls(take, curves, timing, times, contacts, is_loop(motion, take.anatomy))

    def write(self, name: str) -> tuple[str, ...]:
        """Makes it the current take, and gives any warnings."""
        take, times, rate = self.take, self.times, self.timing.rate
        slot = writing.derive_retimed(take, name, self.curves, self.timing, times)
        records.CONTACTS.set(slot, self.contacts)
        if take.slot and (segmentation := records.SEGMENTATION.get(take.slot)):
            followed = following.retimed_segmentation(segmentation, times, rate)
            records.SEGMENTATION.set(slot, followed)
        if take.slot and (repairs := records.REPAIRS.get(take.slot)):
            records.REPAIRS.set(slot, following.retimed_repairs(repairs, times, rate))
        repeat_like_source(slot, self.is_loop)
        cover(self.timing)
        return results.adopt(take, slot, self.timing)


def repeat_like_source(slot: Slot, is_cycle: bool) -> None:
    """A result is a copy of its source, and has its Cycles modifiers, but not on new curves."""
    if not is_cycle:
        writing.stop_repeating(slot)
    elif writing.repeats(slot):
        writing.repeat_for_ever(slot)
