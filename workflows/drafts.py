"""A take on its way through steps, before anything is written."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ..algorithms.editing.following import Marks
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.progress import Progress
from ..scene import writing
from ..scene.rig import Channel
from ..scene.schema import Entry
from ..scene.situation import Situation
from ..scene.takes import Take
from .job import Job, Outcome
from .steps import STEPS
from .steps.step import Given, Made, Settings

NAME_PARTS = 3  # the most suffixes in a result's name

T = TypeVar("T")
R = TypeVar("R", bound=Outcome)


@dataclass(frozen=True, eq=False)
class Draft:
    """Its take is the one that writing and reading would give.

    So steps give the same result in one run as they do one by one.
    """

    take: Take
    marks: Marks
    scene: Situation
    # From the origin on
    entries: tuple[Entry, ...]
    origin_times: Array
    mirrored: bool
    name_parts: tuple[str, ...]  # a stem, and suffixes
    # From the action at which this run started
    changed: frozenset[Channel] = frozenset()
    times: Array | None = None  # its second that each sample shows, once the timing has changed
    splines: writing.Splines = field(default_factory=dict)
    tolerance: float = 0.0
    repeats: bool | None = None
    sets_scene_rate: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    found: Mapping[str, Any] = field(default_factory=dict)  # by step

    def given(self, read: Any) -> Given:
        take = _with_contacts(self.take, self.marks)
        return Given(take, self.marks, self.origin_times, self.scene, read)

    def having(self, entry: Entry, take: Take, made: Made | None) -> Draft:
        """`take` is the one that the step was given. Nothing is `made` by one that is off."""
        if not made:
            return replace(self, entries=(*self.entries, entry))
        step = STEPS[entry.step]
        stem, *suffixes = self.name_parts
        suffix = made.suffix or step.suffix
        suffixes = [*(each for each in suffixes if each != suffix), suffix]
        return replace(
            self.holding(made)._timed(made, take),
            entries=(*self.entries, replace(entry, settings={**entry.settings, **made.kept})),
            mirrored=self.mirrored != made.mirrored,
            name_parts=(stem, *suffixes[-NAME_PARTS:]),
            repeats=self.repeats if made.repeats is None else made.repeats,
            sets_scene_rate=self.sets_scene_rate or made.sets_scene_rate,
            notes=(*self.notes, made.note),
            warnings=tuple(dict.fromkeys(self.warnings + take.role_warnings() + made.warnings)),
            found={**self.found, step.name: made.found},
        )

    def holding(self, made: Made) -> Draft:
        take, timing = self.take, made.timing or self.take.timing
        if made.splines:
            curves = {
                channel: np.column_stack([keys.evaluate(timing.count) for keys in components])
                for channel, components in made.splines.items()
            }
        elif made.timing or made.tolerance:
            curves = writing.all_curves(take.rig, made.motion, take.curves)
        else:
            curves = writing.changed_curves(take, made.motion)
        # Blender stores keys in single precision.
        curves = {channel: v.astype(np.float32).astype(float) for channel, v in curves.items()}
        unkeyed = None if made.timing or take.unkeyed is None else take.unkeyed.copy()
        if unkeyed is not None:
            unkeyed[:, [bone for bone, _ in curves]] = False
        left = {channel: keys for channel, keys in self.splines.items() if channel not in curves}
        return replace(
            self,
            take=replace(take, timing=timing, curves={**take.curves, **curves}, unkeyed=unkeyed),
            changed=self.changed | curves.keys(),
            splines=made.splines or left,
            tolerance=made.tolerance or self.tolerance * (not curves),
        )

    def _timed(self, made: Made, before: Take) -> Draft:
        if made.times is None:
            return replace(self, marks=made.marks or self.marks)
        seconds = before.timing.seconds()
        return replace(
            self,
            marks=made.marks or self.marks.following(before.motion, made.times, made.timing.rate),
            origin_times=np.interp(made.times, seconds, self.origin_times),
            times=np.interp(made.times, seconds, seconds if self.times is None else self.times),
        )

    def message(self, *more: str) -> str:
        text = ", ".join((*self.notes, *more))
        return text[:1].upper() + text[1:]


def _with_contacts(take: Take, marks: Marks) -> Take:
    """Keeps what the take has worked out, none of which depends on them."""
    if take.contacts == marks.contacts:
        return take
    result = copy(take)
    vars(result).update(contacts=marks.contacts)
    return result


def reading(
    drafts: Sequence[Draft],
    read: Callable[[Take, Settings], T],
    settings: Settings,
    compute: Callable[[list[T], Progress], Callable[[], R | Job[R]]],
) -> Callable[[], Job[R]]:
    """Ends a job's computation, to read more from Blender for each draft and go on with that."""
    for draft in drafts:
        draft.take.anatomy  # noqa: B018 (a reader may need it, and the window must not wait for it)
    return lambda: Job(partial(compute, [read(draft.take, settings) for draft in drafts]))
