"""The company of a sequence: one action for each face and prop, from those of its clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...algorithms.blending.sequence import Arrangement
from ...algorithms.numerics.arrays import Array
from ...algorithms.props.paths import Path
from ...scene import accompanying, actions, company, seals
from ...scene.company import Member
from ...scene.playback import Address
from ...scene.slots import Slot
from ...scene.takes import Take
from . import clips, gathering
from .passage import Passage, finish, is_our_copy, named


@dataclass(frozen=True, eq=False)
class _Part:
    """A clip, with the samples of the sequence in which it has a say."""

    take: Take
    members: Sequence[Member]
    samples: Array
    seconds: Array  # of the take, at each
    shares: Array  # with which it fades in over what came before


@dataclass(frozen=True, eq=False)
class Sequenced:
    made: list[Member]
    before: list[Member]  # what played until now

    def play(self, slots: Sequence[Slot]) -> tuple[str, ...]:
        """Once the strips, which have these actions, replace the old ones. Gives the warnings."""
        company.play(self.made)
        for slot in slots:
            company.note(slot, self.made)
        owners = {member.owner for member in self.made}
        left = [member.thing for member in self.before if member.owner not in owners]
        seals.discard({member.slot for member in self.before if is_our_copy(member)})
        for member in self.made:
            finish(member, "sequence", repeats=False)
        return (f"Out of step now: {named(left)}, in none of the clips",) * bool(left)


def make(clips_used: Sequence[tuple[Take, float]], laid: Arrangement, played: Take) -> Sequenced:
    """Each clip comes with its second at which its placed motion starts."""
    armature = played.armature
    before, parts = company.of(armature, company.current(armature)), []
    members = {take: _members(armature, take) for take in {take for take, _ in clips_used}}
    ends = [(each.at, each.at + each.last - each.first) for each in laid.placed]
    for index, ((take, second), placed) in enumerate(zip(clips_used, laid.placed, strict=True)):
        # It fades in where it overlaps the clip before, or in the gap between the two.
        begin, full = sorted((placed.at, ends[index - 1][1])) if index else (0, 0)
        samples = np.arange(begin, max(ends[index][1], ends[min(index + 1, len(ends) - 1)][0]) + 1)
        seconds = second + (samples - placed.at + placed.first) / played.timing.rate
        shares = np.interp(samples, (min(begin, full - 1), full), (0, 1))
        parts.append(
            _Part(take, members[take], samples, seconds.clip(0, take.timing.duration), shares)
        )
    everyone = {member.owner: member for part in parts for member in part.members}
    return Sequenced([_sequenced(each, parts, played) for each in everyone.values()], before)


def _members(armature: Object, take: Take) -> list[Member]:
    slot = take.slot or Slot.find(actions.named(take.name), armature)
    if slot == company.current(armature):
        return clips.of_take(take)
    return [each for each in company.of(armature, slot) if gathering.is_ours(each, armature)]


def _sequenced(member: Member, parts: Sequence[_Part], played: Take) -> Member:
    owned = [next((m for m in part.members if m.owner == member.owner), None) for part in parts]
    result, frames = accompanying.blank(member), played.timing.frames()
    accompanying.write(result, frames, _values(member, owned, parts, len(frames)))
    if Passage.carries(member):
        prop = path = None
        for own, part in ((own, part) for own, part in zip(owned, parts, strict=True) if own):
            passage = Passage.showing(part.take, _during(played, part.samples), part.seconds)
            moved = passage.moved(own)
            prop, here = moved.prop, moved.carried.path(passage.change.new_palms)
            path = _faded_in(path or here[np.zeros(len(frames), int)], here, part)
        prop.write(result.slot, path, frames)
    return result


def _values(
    member: Member, owned: Sequence[Member | None], parts: Sequence[_Part], count: int
) -> dict[Address, Array]:
    """A clip without a curve leaves a face at rest, and anything else as it was."""
    values: dict[Address, Array] = {}
    is_face = member.part == company.SHAPES
    for own, part in zip(owned, parts, strict=True):
        now = own.at(part.take.timing.first + part.seconds * part.take.timing.fps) if own else {}
        for address in sorted(values.keys() | now.keys()):
            if address not in values:
                values[address] = np.full(count, 0.0 if is_face else now[address][0])
            column, before = values[address], values[address][part.samples]
            wanted = now.get(address, 0.0 if is_face else before)
            column[part.samples] = before + part.shares * (wanted - before)
            column[part.samples[-1] :] = column[part.samples[-1]]
    return values


def _during(take: Take, samples: Array) -> Take:
    timing = replace(take.timing, first=take.timing.frames()[samples[0]], count=len(samples))
    return replace(take, timing=timing, curves={c: v[samples] for c, v in take.curves.items()})


def _faded_in(path: Path, here: Path, part: _Part) -> Path:
    """It stays where the part leaves it."""
    mixed, first = path[part.samples].towards(here, part.shares), part.samples[0]
    mixed = mixed[np.minimum(np.arange(len(path) - first), len(mixed) - 1)]
    places, turns = (
        np.vstack([path.places[:first], mixed.places]),
        np.vstack([path.turns[:first], mixed.turns]),
    )
    return Path(places, turns)
