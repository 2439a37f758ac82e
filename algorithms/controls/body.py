"""The tree of a rig's deforming bones, as one body with one bone from joint to joint."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.model import OBJECT, Skeleton
from ..numerics.arrays import length
from .wiring import TOUCHING, Wiring


def segments(wiring: Wiring) -> dict[int, int]:
    """For each deforming bone, the bone that shows its part of the body.

    That is itself, unless it only spreads the twist of another or adds a tweak to it.
    """
    deforming = _deforming(wiring)
    return {bone: _segment(wiring, bone, deforming) for bone in deforming}


def _deforming(wiring: Wiring) -> list[int]:
    """New bones have Deform on, and riggers often leave it on for controls."""
    marked = {bone for bone, each in enumerate(wiring.bones) if each.deforms}
    controls: set[int | None] = set()
    for bone in marked:
        twins = wiring.twins(bone)
        controls.update(each.source for each in wiring.bones[bone].copies if twins[each.source])
    for ik in set(wiring.in_ik.values()):
        at_tip = wiring.at(wiring.heads, wiring.tails[ik.chain[-1]], ik.chain[-1])
        is_the_foot = marked.intersection(np.flatnonzero(at_tip).tolist()) == {ik.target}
        controls.update({ik.pole} if is_the_foot else {ik.pole, ik.target})
    for bone, children in reversed([*enumerate(wiring.skeleton.children())]):
        is_limb = bone in wiring.in_ik or wiring.bones[bone].copies
        if children and controls.issuperset(children) and not is_limb:
            controls.add(bone)
    return sorted(marked - controls)


def _segment(wiring: Wiring, bone: int, deforming: list[int]) -> int:
    heads, tails, lengths = wiring.heads, wiring.tails, wiring.lengths
    detour = sum(length(heads - end) + length(tails - end) for end in (heads[bone], tails[bone]))
    # The detour grows with the square of the distance from the line, hence the small bound.
    around = detour - 2 * lengths < 0.01 * TOUCHING * lengths
    around[[OBJECT, bone]] = False
    if not around.any():
        return bone
    for other, steps in wiring.upstream(bone).items():
        wires = wiring.bones[other]
        is_mechanism = not wires.turns or wires.is_bent or other in wiring.in_ik
        if not around[other] or other in deforming or not is_mechanism:
            continue
        if wiring.twins(bone)[other]:
            if steps > 1 and len(wires.copies) > 1:  # it switches between FK and IK
                return other
        elif all(wiring.at(e[deforming], e[other], bone).any() for e in (heads, tails)):
            return other
    return bone


def tree(wiring: Wiring, shown_by: Mapping[int, int]) -> dict[int, int]:
    """Each segment's parent among them, or OBJECT. Rigs often hang them from the mechanism."""
    parents = dict.fromkeys(shown_by.values(), OBJECT)
    hosts = {int(twin): bone for bone in parents for twin in np.flatnonzero(wiring.twins(bone))}
    hosts |= {**shown_by, **{bone: bone for bone in parents}}
    bones = np.array(list(parents))

    def by_parent(bone: int) -> Sequence[int]:
        if any(ik.target == bone for ik in wiring.in_ik.values()):  # a foot that leads its leg
            return []
        above = wiring.skeleton.chain(bone)[-2::-1]
        return [next(each for each in above if hosts.get(each) != bone)]

    def by_joint(bone: int) -> Sequence[int]:
        return bones[wiring.at(wiring.tails[bones], wiring.heads[bone], bone)].tolist()

    def by_constraint(bone: int) -> Sequence[int]:
        starts = [*(each.source for each in wiring.bones[bone].copies), bone]
        return [each for start in starts for each in wiring.leaders(start)]

    def is_below(bone: int, top: int) -> bool:
        return bone == top or (bone != OBJECT and is_below(parents[bone], top))

    for candidates in (by_parent, by_joint, by_constraint):
        for bone in [bone for bone, parent in parents.items() if parent == OBJECT]:
            found = (hosts[each] for each in candidates(bone) if each in hosts)
            parents[bone] = next((each for each in found if not is_below(each, bone)), OBJECT)
    return parents


def in_order(parents: Mapping[int, int]) -> list[int]:
    """OBJECT, then parents before their children."""
    order = [OBJECT]
    for bone in order:
        order += [child for child, parent in parents.items() if parent == bone]
    return order


def skeleton_of(wiring: Wiring, parents: Mapping[int, int], names: Mapping[int, str]) -> Skeleton:
    """The bones where they rest, `in_order`."""
    order = in_order(parents)
    own, above = order[1:], [parents[bone] for bone in order[1:]]
    turns = rotations.from_matrix(wiring.rest.axes[0])
    inward = rotations.inverse(turns[above])
    skeleton = Skeleton.from_bones(
        [names[bone] for bone in own],
        [order.index(parent) - 1 for parent in above],
        rotations.rotate(inward, wiring.heads[own] - wiring.heads[above]),
        wiring.skeleton.tips[own],
        rotations.multiply(inward, turns[own]),
    )
    return replace(skeleton, placement=wiring.skeleton.placement)
