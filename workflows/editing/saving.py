"""What blends and verbs share: reading clips, and writing a result with other timing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...algorithms.blending.sequence import Clip
from ...algorithms.body.cycles import is_loop
from ...algorithms.feet.contacts import Contacts
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.arrays import Array
from ...scene import writing
from ...scene.controls import overruled
from ...scene.importing import cover
from ...scene.rig import Curves
from ...scene.takes import Take
from ...scene.timing import Timing
from .. import results
from ..company import clips as accompanied
from ..steps.step import UNBIND, contacts_of, leg_bones


def clip_of(take: Take) -> Clip:
    return Clip(take.motion, take.anatomy, contacts_of(take), take.name)


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def overruled_legs(take: Take) -> tuple[str, ...]:
    """A warning, where the legs do not play their keys."""
    legs = [take.rig.skeleton.names[bone] for bone in leg_bones(take)]
    if not overruled(take.armature, take.rig, legs, limits_too=True):
        return ()
    return (f"Constraints move the legs, so the feet may slide: {UNBIND}",)


@dataclass(frozen=True, eq=False)
class Retimed:
    """A result that is ready to be written."""

    take: Take
    curves: Curves
    timing: Timing
    times: Array  # the take's second that each sample shows
    planted: Array  # (frames, 4)
    is_loop: bool

    @classmethod
    def of(
        cls, take: Take, motion: Motion, times: Array, timing: Timing, planted: Array
    ) -> "Retimed":
        curves = writing.all_curves(take.rig, motion, take.curves)
        return cls(take, curves, timing, times, planted, is_loop(motion, take.anatomy))

    def write(self, name: str) -> tuple[str, ...]:
        """Makes it the current take, and gives any warnings."""
        take, times, rate = self.take, self.times, self.timing.rate
        slot = writing.derive_retimed(take, name, self.curves, self.timing, times)
        marks = results.marks_of(take.slot, take.timing).following(take.motion, times, rate)
        if self.planted is not None and self.planted.any():
            marks = replace(marks, contacts=Contacts.from_mask(self.planted, rate))
        results.store_marks(slot, marks)
        if not self.is_loop:
            writing.stop_repeating(slot)
        elif take.slot and writing.repeats(take.slot):
            writing.repeat_for_ever(slot)  # also the curves that are new
        cover(self.timing)
        new = replace(take, slot=slot, timing=self.timing, curves=self.curves)
        return accompanied.retimed(take, new, times) + results.adopt(take, slot, self.timing)
