"""Who performs with whom. What one job has made of several takes carries the same token."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...scene import actions, playback, records, takes
from ...scene.schema import Seat
from ...scene.slots import Slot
from ...scene.takes import Take
from ..job import Outcome

R = TypeVar("R", bound=Outcome)


def others_selected() -> list[Object]:
    """The animated armatures that are selected, themselves or by a mesh, beside the active one."""
    chosen = bpy.context.view_layer.objects.selected
    active = bpy.context.view_layer.objects.active
    found = {_armature_of(each) for each in chosen if each} - {
        None,
        active and _armature_of(active),
    }
    animated = filter(playback.playing_slots, found)
    return sorted(animated, key=lambda each: each.name)


def _armature_of(chosen: Object) -> Object | None:
    return chosen if chosen.type == "ARMATURE" else chosen.find_armature()


def listed(names: Iterable[str]) -> str:
    *first, last = (f'"{name}"' for name in names)
    return f"{', '.join(first)} and {last}" if first else last


def new_seats(armatures: Sequence[Object]) -> list[Seat | None]:
    """None for one who is alone."""
    token, names = os.urandom(6).hex(), tuple(each.name for each in armatures)
    return [Seat(token, name, names) if len(names) > 1 else None for name in names]


def check_clocks(cast: Sequence[Take]) -> None:
    lead = cast[0]
    for take in (take for take in cast if abs(take.timing.fps / lead.timing.fps - 1) > 1e-3):
        raise UserError(
            f'"{lead.name}" has {lead.timing.fps:.5g} frames to the second and "{take.name}" '
            f"{take.timing.fps:.5g}, so they do not play in step: give both the same rate"
        )


def partners(cast: Sequence[Object], seats_of: Callable[[Object], Iterable[Seat]]) -> list[Object]:
    """Others who share a token with them, or with one of those. A duplicate takes nobody's seat."""
    seats = {each: list(seats_of(each)) for each in cast}
    if not any(seats.values()):
        return []
    others = (each for each in bpy.context.scene.objects if each.type == "ARMATURE")
    seats |= {each: list(seats_of(each)) for each in others if each not in seats}
    holders: dict[tuple[str, str], list[Object]] = {}
    for each, own in seats.items():
        for seat in own:
            holders.setdefault((seat.token, seat.performer), []).append(each)
    found = list(cast)
    for member in found:
        for token, name in ((seat.token, name) for seat in seats[member] for name in seat.cast):
            if (sitting := holders.get((token, name))) and set(sitting).isdisjoint(found):
                found.append(min(sitting, key=lambda each: (each.name != name, each.name)))
    return found[len(cast) :]


def current_or_none(armature: Object) -> Slot | None:
    with suppress(UserError):
        return takes.current_slot(armature)
    return None


def on_stage_with(armature: Object) -> list[Object]:
    """Those whose current takes were last worked on together with its own."""

    def seats_of(each: Object) -> Iterable[Seat]:
        slot = current_or_none(each)
        return filter(None, [slot and records.SEAT.get(slot)])

    return partners([armature], seats_of)


def counterpart(name: str, lead: Object, partner: Object) -> str:
    """The action with the partner's part in what the lead's action shows."""
    slot = Slot.find(actions.named(name), lead)
    if slot == current_or_none(lead) and (theirs := current_or_none(partner)):
        return theirs.name
    seat, known = records.SEAT.get(slot), map(records.SEAT.get, playback.playing_slots(partner))
    names = {each.performer for each in known if each} | {partner.name}
    found = [
        each
        for each in (Slot.find(action, partner) for action in actions.every() if seat)
        if (other := records.SEAT.get(each)) and other.token == seat.token
        if other.performer in names - {seat.performer}
    ]
    earlier = {records.SOURCE.get(each) for each in found}
    for each in (each for each in found if each.action not in earlier):
        return each.name
    raise UserError(
        f'"{partner.name}" has no part in the clip "{name}": make the clips with both selected, '
        "or deselect it"
    )


def seat_in(cast: Sequence[Object], names: Sequence[str]) -> None:
    """Notes that these actions, one for each, belong together, unless that is known."""
    slots = [Slot.find(actions.named(name), each) for each, name in zip(cast, names, strict=True)]
    tokens = {seat and seat.token for seat in map(records.SEAT.get, slots)}
    if len(tokens) > 1 or None in tokens:
        for slot, seat in zip(slots, new_seats(cast), strict=True):
            if not slot.action.library:
                records.SEAT.set(slot, seat)


def committed(
    cast: Sequence[Object], write: Callable[[int], R], seats: Sequence[Seat | None] = ()
) -> R:
    """Writes for each, and gives the first one's outcome with what all have to say.

    The first is written last, so that the timeline shows its take.
    """
    outcomes = [write(index) for index in reversed(range(len(cast)))][::-1]
    for armature, seat in zip(cast, seats, strict=False):
        if seat and (slot := current_or_none(armature)):
            records.SEAT.set(slot, seat)
    if len(cast) == 1:
        return outcomes[0]
    pairs = [(f'"{each.name}"', outcome) for each, outcome in zip(cast, outcomes, strict=True)]
    warnings = (w if name in w else f"{name}: {w}" for name, each in pairs for w in each.warnings)
    message = ". ".join(f"{name}: {each.message}" for name, each in pairs if each.message)
    return replace(outcomes[0], message=message, warnings=tuple(warnings))
