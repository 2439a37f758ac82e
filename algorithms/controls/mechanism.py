"""Finding which controls move a rig's body, from its constraints, its locks and its rest pose.

Names play no part. A control keeps its resting offset from the bone of the body that it serves.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from ..body.anatomy import find_anatomy
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import length
from . import body
from .wiring import Ik, Wiring

IN_LINE = 0.999  # the cosine between two bones that were made to point the same way
AT_THE_HIPS = 0.2  # of the rig's extent: a control further from them is a root, not the torso


@dataclass(frozen=True)
class Limb:
    """An IK chain, and the controls that set its plane."""

    upper: int  # these four are bones of the body
    lower: int
    last: int
    end: int | None  # the bone that starts where the chain ends
    knee: int  # the rig's bone whose head the IK solver puts at the middle joint
    swivels: tuple[int, ...]
    is_hinged: bool  # keys cannot bend it, so it bends in the plane in which it rests
    stretcher: int | None  # the control whose scale undoes the squash that the solver adds


@dataclass(frozen=True, eq=False)
class Mechanism:
    wiring: Wiring
    skeleton: Skeleton  # the body
    shown_by: tuple[int, ...]  # for each bone of the body, the rig's bone that shows it
    serves: Mapping[int, int]  # for each control that gets keys, its bone of the body
    roots: tuple[int, ...]  # bones of the body above the hips, which may scale it
    limbs: tuple[Limb, ...]
    rolled_by: Mapping[int, int]  # bones of the body whose twist only their control shows
    held: frozenset[int]  # bones of the body that something outside the armature moves
    aliases: Mapping[str, int]  # the bone of the body for which a bone of the rig stands

    @cached_property
    def extent(self) -> float:
        """The body's largest measure, in the armature's units."""
        bones = list(self.shown_by[1:])
        ends = np.vstack([self.wiring.heads[bones], self.wiring.tails[bones]])
        return float(np.ptp(ends, axis=0).max())

    def reach(self, control: int) -> float:
        """How far from it the furthest bone that it turns ends."""
        bones = [self.shown_by[bone] for bone in self.skeleton.subtree(self.serves[control])]
        return float(length(self.wiring.tails[bones] - self.wiring.heads[control]).max())

    def turns(self, control: int) -> bool:
        """The top of an IK chain may be locked but for its swivel, which is not about its axis."""
        return self.wiring.bones[control].turns or control in self.wiring.in_ik

    def is_root(self, control: int) -> bool:
        """Whether it scales the body."""
        return self.shown_by[self.serves[control]] == control and self.serves[control] in self.roots

    def stretchers(self) -> set[int | None]:
        return {limb.stretcher for limb in self.limbs}

    def control_counts(self) -> Counter[int]:
        return Counter(self.serves.values())


def find_mechanism(wiring: Wiring) -> Mechanism | None:
    """None where the deforming bones are themselves all that has to be keyed."""
    segments = body.segments(wiring)
    if not segments:
        return None
    parents = _without_face(wiring, body.tree(wiring, segments))
    own = _own_controls(wiring, body.in_order(parents)[1:])
    iks = {bone: ik for bone in parents for ik in _iks(wiring, bone)}
    if not any(ik.target for ik in iks.values()) and all(c == [b] for b, c in own.items()):
        return None

    parents = _only(parents, {*own, *iks})
    serves = {control: bone for bone, controls in own.items() for control in controls}
    roots = _carry_the_hips(wiring, parents, serves)
    order = body.in_order(parents)
    limbs = [_limb(wiring, ik, iks, order, parents, serves) for ik in dict.fromkeys(iks.values())]
    names = {bone: _name(wiring, bone, segments, own) for bone in parents}
    stands_for = {**serves, **segments, **{bone: bone for bone in parents}}
    return Mechanism(
        wiring,
        body.skeleton_of(wiring, parents, names),
        tuple(order),
        {control: order.index(bone) for control, bone in serves.items()},
        tuple(map(order.index, roots)),
        tuple(filter(None, limbs)),
        {
            order.index(bone): controls[0]
            for bone, controls in own.items()
            if bone not in iks and len(controls) == 1 and _is_aimed(wiring, bone, controls[0])
        },
        frozenset(
            order.index(bone)
            for bone in parents
            if wiring.bones[bone].is_held or (bone in iks and not iks[bone].target)
        ),
        {wiring.skeleton.names[a]: order.index(b) for a, b in stands_for.items() if b in parents},
    )


def _only(parents: Mapping[int, int], kept: set[int]) -> dict[int, int]:
    def above(bone: int) -> int:
        parent = parents[bone]
        return parent if parent == OBJECT or parent in kept else above(parent)

    return {bone: above(bone) for bone in parents if bone in kept}


def _without_face(wiring: Wiring, parents: dict[int, int]) -> dict[int, int]:
    """The controls of a face are no chain of joints, and keep the keys that they have."""
    order = body.in_order(parents)
    skeleton = body.skeleton_of(wiring, parents, dict(enumerate(wiring.skeleton.names)))
    head = find_anatomy(Motion.at_rest(skeleton)).head
    face = {order[bone] for bone in skeleton.subtree(head)[1:]} if head else set()
    face = {bone for bone in face if wiring.bones[bone].is_bent or not wiring.bones[bone].turns}
    return _only(parents, parents.keys() - face)


def _sources(wiring: Wiring, bone: int) -> tuple[list[int], bool]:
    """The bones whose orientation it may take, and whether it may also keep its own."""
    copies = [
        each
        for each in wiring.bones[bone].copies
        if each.share in (0, 1) or each.is_switched or wiring.twins(bone)[each.source]
        if each.in_world or not _is_spread(wiring, each.source)
    ]
    is_overruled = any(each.share == 1 and not each.is_switched for each in copies)
    return [each.source for each in copies], not is_overruled


def _is_spread(wiring: Wiring, control: int) -> bool:
    """Whether several bones take shares of its turn, as the bones of a palm do."""
    copies = [each for wires in wiring.bones for each in wires.copies if each.source == control]
    return any(0 < each.share < 1 and not each.in_world for each in copies)


def _route(wiring: Wiring, start: int, others: set[int]) -> Iterator[tuple[int, bool]]:
    """The bones through which its orientation comes, and whether each is a control."""
    queue = [start]
    for bone in queue:
        wires, (sources, keeps_own) = wiring.bones[bone], _sources(wiring, bone)
        is_control = keeps_own and wires.turns and not (wires.is_aimed or wires.is_held)
        yield bone, is_control
        if keeps_own and not is_control and bone not in wiring.in_ik:
            sources.append(wiring.parent(bone))
        queue += [each for each in sources if each and each not in others and each not in queue]


def _iks(wiring: Wiring, bone: int) -> list[Ik]:
    """Those that may solve for it."""
    twins = wiring.twins(bone)
    route = _route(wiring, bone, set(np.flatnonzero(~twins).tolist()))
    return [wiring.in_ik[each] for each, _ in route if each in wiring.in_ik]


def _own_controls(wiring: Wiring, order: list[int]) -> dict[int, list[int]]:
    """The controls that turn each bone: one for FK, and another for IK. A bone may have none."""
    own: dict[int, list[int]] = {}
    taken: set[int] = set()
    for bone in order:
        route = _route(wiring, bone, set(order))
        own[bone] = [each for each, is_control in route if is_control and each not in taken]
        taken.update(own[bone])
    for bone in (bone for bone in order if not own[bone]):
        own[bone] = _in_line(wiring, bone, taken)
        taken.update(own[bone])
    return {bone: controls for bone, controls in own.items() if controls}


def _in_line(wiring: Wiring, bone: int, taken: set[int]) -> list[int]:
    """The control that lies on a bone which is only aimed from one point to the next."""
    heads, tails, along = wiring.heads, wiring.tails, wiring.rest.axes[0, :, :, 1]
    touches = wiring.at(heads, heads[bone], bone) | wiring.at(heads, tails[bone], bone)
    fits = touches & (along @ along[bone] > IN_LINE)
    found = [
        each
        for each in wiring.upstream(bone)
        if fits[each] and each not in taken and wiring.bones[each].turns
        if not (wiring.bones[each].is_bent or _is_spread(wiring, each))
    ]
    return sorted(found, key=lambda each: abs(wiring.lengths[each] - wiring.lengths[bone]))[:1]


def _is_aimed(wiring: Wiring, bone: int, control: int) -> bool:
    route = takewhile(lambda each: each[0] != control, _route(wiring, bone, set()))
    return any(wiring.bones[each].is_aimed for each, _ in route)


def _carry_the_hips(wiring: Wiring, parents: dict[int, int], serves: dict[int, int]) -> list[int]:
    """Adds the controls above the hips: a torso serves them, and a root joins the body.

    So does one that holds the legs and the spine together, in place of a deforming bone.
    """
    tops = [bone for bone, parent in parents.items() if parent == OBJECT]
    sizes = Counter(_top(parents, bone) for bone in parents)
    hips = bone = max(tops, key=sizes.__getitem__)
    start = next((control for control, served in serves.items() if served == hips), hips)
    extent = np.ptp(wiring.heads[list(parents)], axis=0).max()
    roots: list[int] = []
    for above in wiring.leaders(start):
        wires = wiring.bones[above]
        if above in serves:
            bone = serves[above]
        elif wires.turns and wires.moves and not wires.is_bent:
            is_far = length(wiring.heads[above] - wiring.heads[hips]) > AT_THE_HIPS * extent
            tops = [top for top, parent in parents.items() if parent == OBJECT]
            joins = [top for top in tops if above in wiring.leaders(top) and sizes[top] > 2]
            if roots or is_far or set(joins) - {hips}:
                parents.update(dict.fromkeys(tops, above))
                parents[above], serves[above] = OBJECT, above
                roots.append(above)
            else:
                serves[above] = bone
    return roots or [hips]


def _top(parents: Mapping[int, int], bone: int) -> int:
    return bone if parents[bone] == OBJECT else _top(parents, parents[bone])


def _limb(
    wiring: Wiring,
    ik: Ik,
    iks: Mapping[int, Ik],
    order: list[int],
    parents: Mapping[int, int],
    serves: dict[int, int],
) -> Limb | None:
    """Adds the controls of an IK chain to `serves`."""
    chain = [bone for bone in order if iks.get(bone) == ik]
    tip = wiring.tails[chain[-1]]
    ends = [b for b in order[1:] if parents[b] == chain[-1] and wiring.at(wiring.heads[b], tip, b)]
    end = (ends or chain[-1:])[0]

    def free_controls(start: int | None) -> list[int]:
        above = [start, *wiring.leaders(start)] if start else []
        above = [*takewhile(lambda each: serves.get(each, end) == end, above)]
        return [b for b in above if wiring.bones[b].moves and not wiring.bones[b].is_bent]

    serves.update(dict.fromkeys(free_controls(ik.target), end))
    swivels = [each for each in free_controls(ik.pole)[:1] if each not in serves]
    if len(chain) < 2 or not ik.target:
        return None
    knee = next(each for each in ik.chain if wiring.twins(chain[1])[each])
    if knee not in serves and not wiring.bones[ik.chain[0]].is_locked:
        swivels.append(ik.chain[0])
    serves.update(dict.fromkeys(swivels, chain[0]))
    upper, lower, last = (order.index(chain[each]) for each in (0, 1, -1))
    top, after = ik.chain[0], order.index(end) if ends else None
    stretcher = top if ik.stretches and top in serves and ends else None
    return Limb(upper, lower, last, after, knee, tuple(swivels), knee not in serves, stretcher)


def _name(
    wiring: Wiring, bone: int, segments: Mapping[int, int], own: Mapping[int, list[int]]
) -> str:
    """Its first deforming bone's or, where the animator cannot pose that, its first control's."""
    named = next((each for each, segment in segments.items() if segment == bone), bone)
    is_hidden = wiring.bones[named].is_locked and bone in own
    return wiring.skeleton.names[own[bone][0] if is_hidden else named]
