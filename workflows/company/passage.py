"""One change of a take, and what it makes of a face or a prop."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...algorithms.motion import rotations
from ...algorithms.numerics.arrays import Array, length
from ...algorithms.props import grips
from ...algorithms.props.carrying import Carried, Change, carry
from ...algorithms.props.paths import Path
from ...algorithms.props.smoothing import smoothed
from ...algorithms.smoothing.settings import SmoothSettings
from ...scene import accompanying, company, props, records, seals, writing
from ...scene.company import Member
from ...scene.props import Prop
from ...scene.takes import Take
from ...scene.timing import Timing
from ...scene.units import length_text
from ..following_layers import SAME_FRAME

UNCHANGED = 1e-4  # sizes and radians
VISIBLE_MISS = 0.02  # sizes


@dataclass(frozen=True, eq=False)
class Retiming:
    shown: Array  # the old frame that each new sample shows
    timing: Timing  # the new
    span: tuple[float, float]  # the old take's first and last frame
    mirrored: bool = False
    closed: bool = False  # the new take is a loop, and the old one was not

    @property
    def is_whole(self) -> bool:
        """To within what rounding to whole samples takes off its end."""
        slack = 1.01 * np.abs(np.diff(self.shown)[[0, -1]])
        return bool(
            self.shown[0] - slack[0] < self.span[0] and self.shown[-1] + slack[1] > self.span[1]
        )

    @property
    def keeps_time(self) -> bool:
        is_still = np.abs(self.shown - self.timing.frames()).max() < SAME_FRAME
        return bool(
            is_still
            and not self.closed
            and self.span[1] < self.shown[-1] + SAME_FRAME
            and self.span[0] > self.shown[0] - SAME_FRAME
        )

    def swaps(self, member: Member) -> bool:
        return self.mirrored and bool(accompanying.twins(member)[0])

    def apply(self, member: Member, repeats: bool) -> None:
        """To a copy. `repeats` says whether the new take plays for ever."""
        repeated = writing.repeats(member.slot)
        if not self.keeps_time:
            frames, fps = self.timing.frames(), self.timing.fps
            closed = self.closed or (repeats and repeated)
            accompanying.retime(member, self.shown, frames, fps, self.is_whole, closed)
        if self.swaps(member):
            accompanying.swap_sides(member)


@dataclass(frozen=True, eq=False)
class Passage:
    old: Take
    new: Take
    retiming: Retiming
    smoothings: Sequence[SmoothSettings] = ()  # for props; spans are seconds of the old take
    cleaned: bool = False

    @classmethod
    def showing(cls, old: Take, new: Take, seconds: Array) -> Passage:
        """Each new sample shows that second of the old take."""
        timing = old.timing
        shown = timing.first + seconds * timing.fps
        return cls(old, new, Retiming(shown, new.timing, (timing.first, timing.last)))

    @cached_property
    def change(self) -> Change:
        old, new, retiming = self.old, self.new, self.retiming
        is_same = old.rig.skeleton.names == new.rig.skeleton.names and old.armature == new.armature
        return Change(
            old.motion,
            old.anatomy,
            new.motion,
            old.anatomy if is_same else new.anatomy,
            (retiming.shown - old.timing.first) / old.timing.step,
            retiming.mirrored,
            cleaned=self.cleaned,
            closed=retiming.closed,
        )

    @staticmethod
    def carries(member: Member) -> bool:
        """Whether it has a place of its own in the world, and not only a timing."""
        return member.part == company.OBJECT and props.is_free(member.thing)

    def moved(self, member: Member) -> Moved:
        prop = Prop.read(member, self.old.timing)
        return Moved.of(prop, self.old, self.change, self.smoothings)


@dataclass(frozen=True, eq=False)
class Moved:
    """A prop on its way. This is plain data, and may be worked out in a job."""

    prop: Prop
    carried: Carried
    as_timed: Path  # where new timing alone would leave it

    @classmethod
    def of(
        cls, prop: Prop, old: Take, change: Change, smoothings: Sequence[SmoothSettings] = ()
    ) -> Moved:
        path = prop.path
        for settings in smoothings:
            path = smoothed(path, old.timing.rate, old.anatomy.size, settings)
        carried = carry(path, prop.box, prop.holds(old), change)
        return cls(prop, carried, prop.path.at(change.positions))

    def path(self, change: Change) -> Path | None:
        """None if new timing is all that it needs."""
        path = self.carried.path(change.new_palms)
        shifts = length(path.places - self.as_timed.places) / self.carried.size
        turns = rotations.angle_between(path.turns, self.as_timed.turns)
        return path if max(shifts.max(), turns.max()) > UNCHANGED else None


def gripping(change: Change, moved: Iterable[Moved]) -> Change:
    """With the arms bent to keep each two-handed grip."""
    motion = grips.with_both_hands(change.new, change.new_anatomy, [m.carried for m in moved])
    return change if motion is change.new else replace(change, new=motion)


def out_of_reach(moved: Moved, change: Change, timing: Timing) -> tuple[str, ...]:
    misses = grips.misses(change.new, change.new_anatomy, moved.carried)
    if misses.max() < VISIBLE_MISS * moved.carried.size:
        return ()
    return (
        f'A hand cannot reach its place on "{moved.prop.member.thing.name}": it misses by '
        f"{length_text(misses.max())} at frame {timing.frames()[misses.argmax()]:.0f}",
    )


def finish(member: Member, name: str, repeats: bool) -> None:
    """The last thing to do to a copy."""
    if repeats:
        writing.repeat_for_ever(member.slot)
    accompanying.name_after(member, name)
    seals.seal(member.slot)


def is_our_copy(member: Member) -> bool:
    """And still as we left it."""
    return bool(member.slot and records.FAMILY.get(member.slot) and seals.is_untouched(member.slot))


def named(things: Iterable[Object]) -> str:
    names = sorted({f'"{thing.name}"' for thing in things})
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
