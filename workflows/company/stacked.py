"""The company through a run of a stack.

Each result has its company noted on it, so a run starts from the company of the take where it
starts. A face or a prop that was added or edited further up has none there. It is taken as it is,
from the timing that it was made in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from bpy.types import Action, Object

from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.props.carrying import Change
from ...algorithms.smoothing.settings import SmoothSettings
from ...scene import accompanying, company, records, seals, takes, writing
from ...scene.company import Member
from ...scene.schema import Clock, Entry
from ...scene.slots import Slot
from ..drafts import Draft
from ..following_layers import shown_frames
from ..job import Job, Outcome, counted
from ..steps import STEPS
from ..steps.step import Made, Settings
from . import faces, gathering
from .passage import Moved, Passage, Retiming, finish, gripping, is_our_copy, named, out_of_reach

if TYPE_CHECKING:
    from ..recipes import Start

CLEANING = {"smooth", "restore", "fill"}
FACES_SHARE = 0.3  # of a job's progress

R = TypeVar("R", bound=Outcome)


@dataclass(frozen=True, eq=False)
class _Follower:
    live: Member  # what plays now
    base: Member  # what the new one is made from
    clock: Clock  # the base's
    retiming: Retiming
    passage: Passage | None = None
    moved: Moved | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    """Made before the body is written, since a two-handed grip may bend its arms."""

    start: Start
    draft: Draft
    followers: tuple[_Follower, ...] = ()
    strangers: tuple[Object, ...] = ()  # animated, and no part of the take

    def write(self, slot: Slot, name: str) -> tuple[str, ...]:
        """Has the company play beside the body's new action. Gives the warnings."""
        if not self.start.shown and (origin := records.ORIGIN.get(slot)):  # made from the strips
            company.note(
                Slot.find(origin, self.draft.take.armature), [f.live for f in self.followers]
            )
        made: dict[object, Member] = {}
        members, warnings = [], self._left_behind()
        for each in self.followers:
            # A face's meshes may share one action, and then still do.
            key = (
                each.live.owner
                if each.moved
                else (each.base.slot, *accompanying.twins(each.base)[0])
            )
            if key not in made:
                made[key] = self._followed(each, slot, name)
            members.append(replace(each.base, slot=made[key].slot))
            warnings += self._doubts(each)
        company.play(members)
        company.note(slot, members)
        return warnings

    def tidy(self, slot: Slot) -> None:
        """Once the result that this one replaces is gone."""
        seals.discard({each.live.slot for each in self.followers if is_our_copy(each.live)})
        for member in company.noted_on(slot):
            if is_our_copy(member) and company.takes_of(member) == [slot.action]:
                accompanying.name_after(member, slot.name)
                seals.seal(member.slot)

    def _followed(self, each: _Follower, slot: Slot, name: str) -> Member:
        base, retiming = each.base, each.retiming
        smoothings = [
            faces.Smoothing(settings["strength"], _frames(settings, each.clock))
            for settings in _smoothings(self.start, self.draft)
            if settings["shape_keys"]
        ]
        captured = faces.captured_keys(base, self.start.draft.take.timing.fps)
        smoothed = faces.changed(captured, smoothings, self.start.faces)
        path = each.moved and each.moved.path(self._change(each))
        if retiming.keeps_time and not (smoothed or path or retiming.swaps(base)):
            return base
        result = accompanying.copy(base)
        faces.write(result, smoothed)
        retiming.apply(result, writing.repeats(slot))
        if path:
            each.moved.prop.write(result.slot, path, retiming.timing.frames())
        origin = records.ORIGIN.get(slot) or slot.action
        if not each.moved:
            accompanying.lead_back(result, base, origin, each.clock)
        elif _comes_from(base, origin):
            records.ORIGIN.set(result.slot, origin)
        repeats = writing.repeats(slot) and (retiming.closed or writing.repeats(base.slot))
        finish(result, name, repeats)
        return result

    def _change(self, each: _Follower) -> Change:
        return replace(each.passage.change, new=self.draft.take.motion)

    def _doubts(self, each: _Follower) -> tuple[str, ...]:
        name, draft = each.base.thing.name, self.draft
        if each.moved:
            return out_of_reach(each.moved, self._change(each), draft.take.timing)
        if not each.retiming.mirrored:
            return ()
        if each.base.part == company.OBJECT:
            return (f'"{name}" is attached, and is not mirrored: attach it to the other side',)
        if lone := accompanying.twins(each.base)[1]:
            keys = counted(len(lone), "shape key")
            return (f'"{name}" has {keys} with no twin to swap with, such as "{lone[0]}"',)
        return ()

    def _left_behind(self) -> tuple[str, ...]:
        if not self.strangers or _between(_old_clock(self.start), self.draft).keeps_time:
            return ()
        return (f"Out of step now: {named(self.strangers)}. {gathering.WAY_OUT}",)


def _comes_from(member: Member, origin: Action) -> bool:
    """Whether steps alone have made it from the company of the take at the stack's bottom."""
    is_derived = is_our_copy(member) and records.ORIGIN.get(member.slot) == origin
    return is_derived or origin in company.takes_of(member)


def _old_clock(start: Start) -> Clock:
    shown = start.replaced or start.draft
    return Clock(start.shown_timing.frames(), shown.origin_times, shown.mirrored)


def _clock(draft: Draft) -> Clock:
    return Clock(draft.take.timing.frames(), draft.origin_times, draft.mirrored)


def _between(clock: Clock, draft: Draft) -> Retiming:
    shown, span = shown_frames(clock, _clock(draft)), (clock.frames[0], clock.frames[-1])
    mirrored = clock.mirrored != draft.mirrored
    return Retiming(shown, draft.take.timing, span, mirrored, bool(draft.repeats))


def _smoothings(start: Start, draft: Draft) -> list[Settings]:
    run = draft.entries[len(start.draft.entries) :]
    return [STEPS["smooth"].completed(e.settings) for e in run if e.enabled and e.step == "smooth"]


def _frames(settings: Settings, clock: Clock) -> tuple[float, float] | None:
    """The range of a smoothing, on that clock."""
    if not (settings["use_range"] and settings["seconds"]):
        return None
    reached = np.maximum.accumulate(clock.times)
    first, last = (float(np.interp(at, reached, clock.frames)) for at in settings["seconds"])
    return first, last


def bases(start: Start, members: list[Member]) -> list[tuple[Member, Clock | None]]:
    """What each is made from, with its clock unless that is the one of the run's first take."""
    slot = start.draft.take.slot
    if not start.replaced:
        return [(member, None) for member in members]
    noted = {member.owner: member for member in company.noted_on(slot)}
    found = []
    for member in members:
        clock = _old_clock(start)
        while member != noted.get(member.owner) and is_our_copy(member):
            if records.ORIGIN.get(member.slot) != start.origin.action:
                break
            if not (source := records.SOURCE.get(member.slot)):  # a prop needs its body with it
                member = noted.get(member.owner, member)
                break
            clock = records.FOLLOWS.get(member.slot)
            member = replace(member, slot=Slot.find(source, member.owner))
        found.append((member, None if member == noted.get(member.owner) else clock))
    return found


def plan(start: Start, draft: Draft) -> Plan:
    take = start.draft.take
    gathered = gathering.gather(take, start.shown, is_shown=not start.replaced)
    if not gathered.members:
        return Plan(start, draft, (), gathered.strangers)
    live = [accompanying.as_action(member) for member in gathered.members]
    if start.shown:
        company.note(start.shown, live)
    followers = []
    for member, (base, late) in zip(live, bases(start, live), strict=True):
        clock = late or _clock(start.draft)
        retiming = _between(clock, draft)
        if not late:  # exact also where this take plays a part of its origin twice
            seconds = take.timing.seconds() if draft.times is None else draft.times
            retiming = replace(retiming, shown=take.timing.first + seconds * take.timing.fps)
        each = _Follower(member, base, clock, retiming)
        if Passage.carries(base):
            old = takes.read_take(take.armature, start.shown) if late else take
            passage = _passage(
                start, draft, replace(each, passage=Passage(old, draft.take, retiming))
            )
            each = replace(each, passage=passage, moved=passage.moved(base))
        followers.append(each)
    return Plan(start, _gripping(draft, followers), tuple(followers), gathered.strangers)


def _passage(start: Start, draft: Draft, each: _Follower) -> Passage:
    """With the cleaning that the run has done to the body."""
    timing, smoothings = each.passage.old.timing, []
    for settings in _smoothings(start, draft):
        if not settings["selected_only"]:
            frames = _frames(settings, each.clock)
            span = frames and (timing.seconds_at(frames[0]), timing.seconds_at(frames[1]))
            smoothings.append(
                SmoothSettings(settings["strength"], span=span, repair=settings["repair"])
            )
    run = draft.entries[len(start.draft.entries) :]
    cleans = any(e.enabled and e.step in CLEANING and e.settings.get("strength", 1) for e in run)
    return replace(each.passage, smoothings=smoothings, cleaned=cleans)


def _gripping(draft: Draft, followers: list[_Follower]) -> Draft:
    """Keys that Reduce Keys has just chosen stay as they are."""
    held = [each for each in followers if each.moved]
    if not held or draft.splines or not draft.changed:
        return draft
    change = gripping(held[0].passage.change, [each.moved for each in held])
    return draft if change.new is draft.take.motion else draft.holding(Made(change.new, ""))


def _captured(start: Start) -> list[faces.Key]:
    """The shape keys before any smoothing that the run will replace."""
    take = start.draft.take
    members = [m for m in company.of(take.armature, start.shown) if m.part == company.SHAPES]
    sources = {base.slot: base for base, _ in bases(start, members)}.values()
    return [key for base in sources for key in faces.captured_keys(base, take.timing.fps)]


def has_noisy_face(start: Start) -> bool:
    return any(key.is_noisy for key in _captured(start))


def with_faces(job: Job[R], starts: Sequence[Start], entries: Iterable[Entry]) -> Job[R]:
    """The job, which first smooths the faces for these entries, so that no window waits for it."""
    asked = (e.settings for e in entries if e.step == "smooth" and e.enabled)
    first = [faces.Smoothing(s["strength"]) for s in asked if s.get("shape_keys")][:1]
    work = [(key, start.faces) for start in starts for key in _captured(start)] if first else []

    def compute(progress: Progress) -> Callable[[], R | Job[R]]:
        for index, (key, known) in enumerate(work):
            progress(FACES_SHARE * index / len(work))
            key.smoothed(first, known)
        return job.compute(stage(progress, FACES_SHARE, 1))

    return replace(job, compute=compute) if work else job
