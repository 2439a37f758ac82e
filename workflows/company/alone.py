"""Smooth, on objects that have no armature: props, cameras, and faces without a body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.props.smoothing import lone_anatomy
from ...algorithms.smoothing.smoother import Smoothed, smooth
from ...scene import accompanying, company, props, records, seals, takes, writing
from ...scene.armatures import read_object_rig
from ...scene.company import Member
from ...scene.rig import Curves
from ...scene.slots import Slot
from ...scene.takes import Take
from ...scene.timing import scene_fps
from ..job import Commit, Job, Outcome, counted
from ..performance import casts
from ..steps import smooth as step
from ..steps.step import Settings
from . import faces
from .passage import finish, is_our_copy, named

CARRIER = 1.15  # metres: the size of the adult against whom a prop's travel and turns are weighed


def active_thing() -> Object | None:
    """The active object, if Smooth is meant for it and not for an armature."""
    thing = bpy.context.view_layer.objects.active
    return thing if thing and thing.type != "ARMATURE" and not thing.find_armature() else None


def with_selected(thing: Object) -> list[Object]:
    others = (each for each in bpy.context.view_layer.objects.selected if each.type != "ARMATURE")
    return [thing, *(e for e in others if e != thing and company.playing(e, company.OBJECT))]


def left_out(selected: bool) -> tuple[str, ...]:
    """The warnings."""
    others = [] if selected else with_selected(active_thing())[1:]
    warnings = [f"Selected, but left out: {named(others)}; turn on All Selected."] * bool(others)
    if armatures := casts.others_selected():
        warnings.append(f"Selected, but left out: {named(armatures)}; make an armature active.")
    return tuple(warnings)


def members_of(thing: Object, shape_keys: bool = True) -> list[Member]:
    parts = (company.OBJECT, company.SHAPES)[: 1 + shape_keys]
    members = [member for part in parts if (member := company.playing(thing, part))]
    if not members and company.playing(thing, company.SHAPES):
        raise UserError(f'Only the shape keys of "{thing.name}" are animated: turn on Shape Keys')
    if not members:
        raise UserError(f'"{thing.name}" has no keys: select an armature or an animated object')
    if not all(member.is_editable for member in members):
        raise UserError(
            f'"{thing.name}" is linked, or its strip is being tweaked: make it editable'
        )
    return members


@dataclass(frozen=True, eq=False)
class _Read:
    live: Member
    base: Member  # what an earlier smoothing, which this one replaces, was made from
    take: Take | None
    keys: list[faces.Key]

    @classmethod
    def of(cls, live: Member, scope: tuple[float, ...]) -> _Read:
        if not live.slot:
            raise UserError(f'"{live.thing.name}" plays NLA strips: bake them to one action first')
        is_ours = is_our_copy(live) and records.SMOOTHED.get(live.slot) == scope
        source = records.SOURCE.get(live.slot) if is_ours else None
        base = Member(live.thing, live.part, Slot.find(source, live.owner)) if source else live
        if live.part == company.SHAPES:
            return cls(live, base, None, list(faces.captured_keys(base, scene_fps())))
        rig = read_object_rig(live.thing)
        moves = takes.split_curves(base.slot, rig)[0]
        return cls(live, base, takes.read_take(live.thing, base.slot, rig) if moves else None, [])


def smooth_objects(things: Sequence[Object], settings: Settings) -> Job[Outcome]:
    """Smoothing the same frames again takes the place of the last result."""
    frames = step.scope(settings)[1]
    members = {m.owner: m for thing in things for m in members_of(thing, settings["shape_keys"])}
    read = [_Read.of(member, frames or ()) for member in members.values()]
    if not any(each.take or each.live.part == company.SHAPES for each in read):
        raise UserError(f'"{things[0].name}" has no keys for its place or rotation: choose another')
    size = CARRIER / bpy.context.scene.unit_settings.scale_length
    smoothing = [faces.Smoothing(settings["strength"], frames)]

    def compute(progress: Progress) -> Commit[Outcome]:
        results = [
            (
                *_moved(
                    each.take, settings, size, stage(progress, at / len(read), (at + 1) / len(read))
                ),
                faces.changed(each.keys, smoothing, {}),
            )
            for at, each in enumerate(read)
        ]

        def commit() -> Outcome:
            for each, (_, curves, shapes) in zip(read, results, strict=True):
                _write(each, curves, shapes, frames or ())
            repairs = sum(len(found.repairs) for found, *_ in results if found)
            noisy = sum(len(each[2]) for each in results)
            notes = [f"Smoothed {counted(len(things), 'object')}", counted(repairs, "repair")]
            notes += [f"noise in {counted(noisy, 'shape key')}"] * bool(noisy)
            bound = [e.live.thing for e in read if e.take and props.is_overruled(e.live.thing)]
            overruled = (f'Constraints or drivers also move "{each.name}"' for each in bound)
            return Outcome(", ".join(notes), tuple(overruled))

        return commit

    return Job(compute)


def _moved(
    take: Take | None, settings: Settings, size: float, progress: Progress
) -> tuple[Smoothed | None, Curves]:
    if not take:
        return None, {}
    chosen = step.settings_for(take, {**settings, "selected_only": False, "strength_torso": 1.0})
    found = smooth(take.raw, lone_anatomy(take.rig.skeleton, size), chosen, take.unkeyed, progress)
    return found, writing.changed_curves(take, found.motion)


def _write(
    read: _Read, curves: Curves, shapes: list[tuple[faces.Key, Array]], scope: tuple[float, ...]
) -> None:
    result = accompanying.copy(read.base)
    for channel, values in curves.items():
        accompanying.write_channel(
            result, read.take.rig.path(channel), read.take.timing.frames(), values
        )
    faces.write(result, shapes)
    records.SOURCE.set(result.slot, read.base.slot.action)
    records.SMOOTHED.set(result.slot, scope)
    company.play([result])
    if read.live != read.base:
        seals.discard([read.live.slot])
    finish(result, "smooth", repeats=False)
