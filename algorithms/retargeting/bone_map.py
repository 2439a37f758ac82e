"""Which bone of the source each bone of the target follows."""

from collections.abc import Iterator, Mapping

from ..body.anatomy import Anatomy
from ..motion.errors import UserError
from .body import Body

BoneMap = Mapping[str, str]  # a source bone's name for a target bone's; empty for none


def automatic_map(source: Body, target: Body) -> dict[str, str]:
    """By anatomy, so no name has to match. Spines and necks pair up only if equally long."""
    theirs, ours = source.skeleton.names, target.skeleton.names
    pairs: dict[str, str] = {}
    for own, other in _pairs(source, target):
        if own and other:
            pairs.setdefault(ours[own], theirs[other])
    return pairs


def _pairs(source: Body, target: Body) -> Iterator[tuple[int | None, int | None]]:
    theirs, ours = source.anatomy, target.anatomy
    yield ours.hips, theirs.hips
    for top, end in (("hips", "chest"), ("chest", "head")):
        own, other = (
            body.between(getattr(body.anatomy, top), getattr(body.anatomy, end))
            for body in (target, source)
        )
        if len(own) == len(other):
            yield from zip(own, other, strict=True)
        yield getattr(ours, end), getattr(theirs, end)
    for kind in ("legs", "arms"):
        for side, limbs in enumerate(zip(getattr(ours, kind), getattr(theirs, kind), strict=False)):
            yield from zip(girdle(target, kind, side), girdle(source, kind, side), strict=False)
            yield from zip(*((b.upper, b.lower, b.end, b.toe) for b in limbs), strict=True)
    if ours.legs and theirs.legs:
        for hand, other_hand in zip(target.fingers, source.fingers, strict=False):
            for finger, chain in hand.items():
                yield from zip(chain, other_hand.get(finger, ()), strict=False)


def girdle(body: Body, kind: str, side: int) -> list[int]:
    """The collar bone or the side of the pelvis, if there is one."""
    limbs = getattr(body.anatomy, kind)
    own, other = (body.skeleton.chain(limb.upper) for limb in (limbs[side], limbs[1 - side]))
    return [bone for bone in own[:-1] if bone not in other][:1]


def spelling(name: str, names: tuple[str, ...], rig: str) -> str:
    if name in names:
        return name
    alike = [own for own in names[1:] if own.rpartition(":")[2] == name.rpartition(":")[2]]
    if len(alike) != 1:
        raise UserError(
            f'The bone map names "{name}", which the {rig} lacks: correct it, or match the '
            "bones again"
        )
    return alike[0]


def resolved(bone_map: BoneMap, theirs: tuple[str, ...], ours: tuple[str, ...]) -> dict[str, str]:
    """The map in the two rigs' own names. Namespaces such as `mixamorig7:` may differ."""
    return {
        spelling(own, ours, "target") if other else own: spelling(other, theirs, "source")
        for own, other in bone_map.items()
        if other or own in ours
    }


def roles_through(bone_map: BoneMap, source: Anatomy, found: Mapping[str, str]) -> dict[str, str]:
    """The target's roles that an edited map changes: what follows a thigh is a thigh."""
    roles = {}
    for role, bone in source.roles().items():
        followers = [own for own, other in bone_map.items() if other == bone]
        if followers and found.get(role) not in followers:
            roles[role] = followers[0]
    return roles
