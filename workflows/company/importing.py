"""Importing a face that Live Link Face has recorded."""

from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...algorithms.faces.matching import columns_for, from_neutral
from ...algorithms.formats import live_link
from ...algorithms.formats.live_link import Recording
from ...algorithms.motion import limits
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress
from ...scene import accompanying, company, records, seals, takes
from ...scene.company import Member
from ...scene.schema import Clock
from ...scene.skins import meshes_of
from ...scene.slots import Slot
from ...scene.timing import Timing, play_until, scene_fps
from .. import recipes, results
from ..following_layers import shown_frames
from ..job import Commit, Job, Outcome, counted
from ..options import LAST_FRAME
from .passage import Retiming, finish, is_our_copy, named


@dataclass(frozen=True)
class Settings:
    timecode: str = ""  # at the take's first frame; without one, the recording starts there
    offset: float = 0.0  # frames by which the face comes later
    neutral_frame: int = 0  # of the recording, from 1; 0 is none
    fps: float = 0.0  # of the timecode; 0 finds out


def faces_of_active() -> tuple[Object | None, list[Member]]:
    """The active object's armature, and its meshes that have shape keys."""
    active = bpy.context.view_layer.objects.active
    armature = active and (active if active.type == "ARMATURE" else company.performer(active))
    meshes = meshes_of(armature) if armature else [active] * bool(active)
    found = {m.owner: m for mesh in meshes if (m := Member(mesh, company.SHAPES)).owner}
    if not found:
        raise UserError("No shape keys are active: select a face, or the armature that moves it")
    if not (editable := [member for member in found.values() if member.is_editable]):
        raise UserError("The face is linked from another file, or being tweaked: make it editable")
    return armature, editable


@dataclass(frozen=True, eq=False)
class _Body:
    """The take that the face was recorded with, and what its stack has made of that."""

    first: float
    fps: float
    origin: Slot | None = None
    shown: Slot | None = None
    clock: Clock | None = None
    retiming: Retiming | None = None

    @classmethod
    def of(cls, armature: Object | None) -> "_Body":
        slot = armature and company.current(armature)
        if not (slot and takes.split_curves(slot, takes.keyed_rig(armature))[0]):
            return cls(bpy.context.scene.frame_start, scene_fps())
        timing = results.timing_of(armature, slot)
        if not (stack := recipes.stack_of(slot, armature)):
            return cls(timing.first, timing.fps, slot, slot)
        own: Timing = replace(results.timing_of(armature, stack.origin), fps=stack.recipe.fps)
        clock = Clock(np.array([own.first, own.last]), np.array([0, own.duration]), False)
        shown = shown_frames(clock, Clock(timing.frames(), stack.times(timing), False))
        loops = any(each.enabled and each.step == "make_loop" for each in stack.recipe.entries)
        retiming = Retiming(shown, timing, (own.first, own.last), stack.recipe.mirrored, loops)
        return cls(own.first, own.fps, stack.origin, slot, clock, retiming)

    def through_steps(self, member: Member) -> Member:
        retiming = self.retiming
        if not retiming or (retiming.keeps_time and not retiming.swaps(member)):
            return member
        result = accompanying.copy(member)
        retiming.apply(result, retiming.closed)
        accompanying.lead_back(result, member, self.origin.action, self.clock)
        finish(result, self.shown.name, retiming.closed)
        return result


def import_face(path: Path, settings: Settings) -> Job[Outcome]:
    armature, members = faces_of_active()
    body = _Body.of(armature)
    names = [[block.name for block in member.owner.key_blocks[1:]] for member in members]

    def compute(progress: Progress) -> Commit[Outcome]:
        recording = live_link.read(path, settings.fps)
        matches = [columns_for(own, recording.names) for own in names]
        used = sorted({column for match in matches for column in match.values()})
        if not used:
            raise UserError(
                f"No shape key is named like a column of {path.name}, such as "
                f'"{recording.names[0][:40]}": rename the keys as in ARKit'
            )
        weights = _weights(recording, used, settings.neutral_frame, path.name)
        frames = body.first + settings.offset + body.fps * _since(recording, settings.timecode)
        limits.FRAMES.check(len(frames), path.name)
        if np.abs(frames).max() > LAST_FRAME / 8:  # there, a key's frame is exact to 0.01
            raise UserError(f"The face would reach frame {frames[-1]:,.0f}: check the timecode")

        def commit() -> Outcome:
            pairs = [pair for pair in zip(members, matches, strict=True) if pair[1]]
            _write(pairs, frames, weights, body, path.stem)
            if not body.shown:
                play_until(frames[-1])
            message = (
                f"Imported {counted(len(used), 'shape')} onto {named(m.thing for m, _ in pairs)}, "
                f"frames {frames[0]:.0f} to {frames[-1]:.0f}, timecode at {recording.rate:.4g} fps"
            )
            return Outcome(message, _warnings(recording, used, frames, armature, body))

        return commit

    return Job(compute)


def _weights(recording: Recording, used: list[int], neutral: int, name: str) -> Array:
    weights = np.where(np.isfinite(recording.weights), recording.weights, np.nan)
    if np.isnan(weights[:, used]).all():
        raise UserError(f"The face is lost throughout {name}: record it again")
    if (most := np.nanmax(np.abs(weights[:, used]))) > live_link.HEAVIEST:
        raise UserError(f"{name} has weights of up to {most:g}: scale them to lie from 0 to 1")
    if neutral > len(weights) or (neutral and np.isnan(weights[neutral - 1, used]).all()):
        raise UserError(
            f"{name} has no face in frame {neutral}: choose one from 1 to {len(weights)}"
        )
    return from_neutral(weights, weights[neutral - 1]) if neutral else weights


def _since(recording: Recording, timecode: str) -> Array:
    """Each row's seconds after the timecode, the short way round the clock."""
    if not timecode.strip():
        return recording.seconds - recording.seconds[0]
    code = live_link.TIMECODE.fullmatch(timecode.strip())
    if not code or float(code[5].replace(",", ".")) >= round(recording.rate):
        raise UserError(
            f'"{timecode[:40]}" is no timecode at {recording.rate:.4g} fps: write it as 14:05:09:12'
        )
    since = recording.seconds - live_link.seconds_of(code, recording.rate)
    return since - live_link.DAY * round(since[0] / live_link.DAY)


def _write(
    pairs: list[tuple[Member, dict[str, int]]],
    frames: Array,
    weights: Array,
    body: _Body,
    stem: str,
) -> None:
    """An untouched import of the same file is replaced, with what the steps made of it."""
    before = [live for m, _ in pairs if (live := company.playing(m.thing, m.part)) and live.slot]
    stale = [member.slot for member in before if is_our_copy(member)]
    sources = [
        Slot.find(s, m.owner) if (s := records.SOURCE.get(m.slot)) else m.slot for m in before
    ]
    stale += [slot for slot in sources if records.IMPORTED.get(slot) == stem]
    made = []
    for member, match in pairs:
        made.append(own := replace(member, slot=Slot.new(stem, member.owner)))
        for name, column in match.items():
            seen = np.isfinite(weights[:, column])
            address = member.owner.key_blocks[name].path_from_id("value"), 0
            if seen.any():
                accompanying.write(own, frames[seen], {address: weights[seen, column]})
        records.IMPORTED.set(own.slot, stem)
    shown = [body.through_steps(member) for member in made]
    company.play(shown)
    for slot, members in ((body.origin, made), (body.shown, shown)) if body.shown else ():
        owners = {member.owner for member in members}
        company.note(
            slot, [*(m for m in company.noted_on(slot) if m.owner not in owners), *members]
        )
    seals.discard(dict.fromkeys(stale))
    for own, playing in zip(made, shown, strict=True):
        finish(own, stem, repeats=False)
        if playing != own:
            records.FAMILY.set(playing.slot, own.slot.name)
            finish(playing, body.shown.name, repeats=False)


def _warnings(
    recording: Recording, used: list[int], frames: Array, armature: Object | None, body: _Body
) -> tuple[str, ...]:
    warnings = list(recording.warnings)
    moving = np.asarray(np.nan_to_num(recording.weights).any(axis=0))
    if left := [n for at, n in enumerate(recording.names) if moving[at] and at not in used]:
        warnings.append(
            f'No shape key for {counted(len(left), "column")}, such as "{left[0][:40]}"'
        )
    if len(lost := np.flatnonzero(~np.isfinite(recording.weights[:, used]).all(axis=1))):
        first = f"first at frame {frames[lost[0]]:.0f}"
        warnings.append(
            f"Values are missing in {counted(len(lost), 'line')}, {first}, and are bridged"
        )
    if body.origin:
        timing = results.timing_of(armature, body.origin)
        if frames[0] > timing.last or frames[-1] < timing.first:
            warnings.append("The face lies outside the take: check the timecode and the offset")
    return tuple(warnings)
