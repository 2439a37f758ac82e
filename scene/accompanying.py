"""Writing the animation of faces and props: always into a copy, never into the animator's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Action, FCurve

from ..algorithms.faces import sides
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.seams import eased, leaps
from . import company, keys, playback, records, writing
from .company import Member
from .playback import Address
from .schema import Clock
from .slots import Slot

SEAM = 0.1  # seconds on each side, over which a face is eased where time leaps
EVEN = 1e-3  # frames within which a map of time counts as a straight line


def as_action(member: Member) -> Member:
    """What its NLA plays becomes an action, which hides the strips once it is active."""
    if member.slot:
        return member
    timing = playback.played_timing(member.owner)
    slot = Slot.new(f"{member.thing.name} baked", member.owner)
    write(replace(member, slot=slot), timing.frames(), member.values(timing))
    writing.protect(slot)
    return replace(member, slot=slot)


def blank(member: Member) -> Member:
    """An empty action for the same owner."""
    slot = Slot.new(member.thing.name, member.owner)
    records.FAMILY.set(slot, family(member))
    return replace(member, slot=slot)


def family(member: Member) -> str:
    """The name that the animator's own action had, from which this one comes."""
    return records.FAMILY.get(member.slot) or member.slot.name


def copy(member: Member) -> Member:
    """It does not lead back to its source unless the caller says so."""
    slot = writing.copy_of(member.slot, member.slot.name)
    records.SOURCE.set(slot, None)
    records.FAMILY.set(slot, family(member))
    slot.action.use_frame_range = False
    return replace(member, slot=slot)


def lead_back(member: Member, source: Member, origin: Action, clock: Clock) -> None:
    """So that a later run of the origin's stack can start from the source, which has that clock."""
    corners = ~np.pad(np.abs(np.diff(clock.times, 2)) < 1e-9, 1)
    records.SOURCE.set(member.slot, source.slot.action)
    records.ORIGIN.set(member.slot, origin)
    records.FOLLOWS.set(
        member.slot, Clock(clock.frames[corners], clock.times[corners], clock.mirrored)
    )


def name_after(member: Member, take: str) -> None:
    part = "" if member.part == company.OBJECT else f" {member.part}"
    member.slot.action.name = f"{member.thing.name[:24]}{part}: {take}"


def write(member: Member, frames: Array, values: Mapping[Address, Array]) -> None:
    """Replaces these curves."""
    for (path, index), column in values.items():
        curve = member.slot.curve(path, index, "")
        _bake(curve, frames, column, _is_stepped(curve))


def write_channel(member: Member, path: str, frames: Array, values: Array) -> None:
    """An object's location or rotation (frames, components). Modifiers stay."""
    for index, column in enumerate(values.T):
        keys.write_keys(member.slot.curve(path, index, "Object Transforms"), frames, column)


def _is_stepped(curve: FCurve) -> bool:
    kinds = keys.interpolations(curve)
    return bool(len(kinds) and (kinds == keys.CONSTANT).all())


def _bake(curve: FCurve, frames: Array, values: Array, stepped: bool = False) -> None:
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    rows = slice(None) if np.ptp(values) else [0, -1]
    keys.write_keys(curve, frames[rows], values[rows], keys.CONSTANT if stepped else keys.LINEAR)
    curve.extrapolation, curve.mute = "CONSTANT", False


def retime(
    member: Member, shown: Array, frames: Array, fps: float, whole: bool, closed: bool = False
) -> None:
    """Has each of `frames` play what the frame in `shown` did.

    Keys only move where the `whole` take is stretched evenly. Otherwise the curves are read at
    these frames and wherever they had a key, so that no blink falls between two samples.
    """
    slope = (frames[-1] - frames[0]) / max(shown[-1] - shown[0], 1e-9)
    is_even = np.abs(frames[0] + slope * (shown - shown[0]) - frames).max() < EVEN * max(slope, 1)
    seams, ranges = leaps(shown), shape_ranges(member)
    for curve in filter(keys.is_playing, member.slot.curves()):
        if whole and is_even and not (closed or curve.modifiers or curve.sampled_points):
            keys.stretch(curve, slope, shown[0], frames[0])
            continue
        at, source = _with_keys(keys.read_keys(curve)[:, 0], shown, frames, seams)
        values, stepped = keys.played(curve, source), _is_stepped(curve)
        if limits := not stepped and ranges.get(curve.data_path):
            seamless = eased(values, at, np.searchsorted(at, frames[seams]), SEAM * fps, closed)
            values = seamless.clip(min(limits[0], values.min()), max(limits[1], values.max()))
        _bake(curve, at, values, stepped)


def _with_keys(keyed: Array, shown: Array, frames: Array, seams: Array) -> tuple[Array, Array]:
    """The frames, with those at which a key now passes; and what each of them shows."""
    at, source = [frames], [shown]
    for old, new in zip(np.split(shown, seams), np.split(frames, seams), strict=True):
        inside = keyed[(keyed > old[0]) & (keyed < old[-1])].astype(float)
        moved = np.interp(inside, old, new)
        apart = ~keys.nearest_keys(frames[:, None], moved, 5 * keys.ON_KEY)[1]
        at.append(moved[apart])
        source.append(inside[apart])
    order = np.argsort(np.concatenate(at))
    return np.concatenate(at)[order], np.concatenate(source)[order]


def _blocks(member: Member) -> list[Any]:
    return list(member.owner.key_blocks) if member.part == company.SHAPES else []


def shape_ranges(member: Member) -> dict[str, tuple[float, float]]:
    """By data path. Only shape keys have any."""
    return {b.path_from_id("value"): (b.slider_min, b.slider_max) for b in _blocks(member)}


def twins(member: Member) -> tuple[dict[str, str], list[str]]:
    """The data path on the other side for each that is keyed, and the one-sided keys' names."""
    paths = {block.name: block.path_from_id("value") for block in _blocks(member)}
    keyed, pairs = {c.data_path for c in member.slot.curves()}, sides.twins(paths)
    names = [name for name, path in paths.items() if path in keyed]
    lone = [name for name in names if name not in pairs and sides.is_sided(name)]
    return {paths[name]: paths[pairs[name]] for name in names if name in pairs}, lone


def swap_sides(member: Member) -> None:
    """A key whose twin had no curve gets one that holds the twin's value, to hide any strips."""
    others = twins(member)[0]
    for curve in member.slot.curves():
        curve.data_path = others.get(curve.data_path, curve.data_path)
    for path in others.keys() - others.values():
        held = np.array([member.owner.path_resolve(others[path])])
        keys.write_keys(
            member.slot.curve(path, 0, ""), np.array(member.slot.action.curve_frame_range[:1]), held
        )
