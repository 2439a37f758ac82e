"""What the bones are, and where up is: from structure and motion, with names as hints only."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from .arrays import Array, dot, length, unit
from .errors import UserError
from .kinematics import Poses, forward
from .limbs import Limb, Pair, bone_lengths, find_pairs, longest_chains
from .model import Motion, Skeleton

Z_UP = np.array([0.0, 0.0, 1.0])
SAMPLES = 200  # poses that are looked at, spread over the take
LEFT_NAMES = re.compile(r"(?i:left)|(^|[^A-Za-z])[Ll]($|[^a-z])")
LEG_NAMES = re.compile(r"leg|thigh|knee|shin|calf|foot|ankle", re.IGNORECASE)
ARM_NAMES = re.compile(r"arm(?!ature)|elbow|hand|wrist", re.IGNORECASE)

_LIMB_ROLES = {"legs": ("thigh", "shin", "foot", "toe"), "arms": ("upper_arm", "forearm", "hand")}
_SIDES = ("left", "right")
ROLES = (
    *("hips", "chest", "head"),
    *(f"{side}_{role}" for roles in _LIMB_ROLES.values() for side in _SIDES for role in roles),
)


class Part(Enum):
    """Every bone belongs to exactly one part."""

    TORSO = "Torso"
    HEAD = "Head"
    LEFT_ARM = "Left Arm"
    RIGHT_ARM = "Right Arm"
    LEFT_LEG = "Left Leg"
    RIGHT_LEG = "Right Leg"


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Bone indices and world-space measures. A quadruped's front legs count as its arms."""

    skeleton: Skeleton
    hips: int  # the lowest bone that carries the whole body; every skeleton has one
    chest: int | None
    head: int | None
    legs: tuple[Limb, ...]  # left and right, or none
    arms: tuple[Limb, ...]  # left and right, or none
    is_biped: bool
    up: Array  # one of the world's six axis directions
    floor: float  # the height along `up` of the lowest joint or tail in a usual pose
    size: float  # the longest path along the bones from the hips to a joint: about one leg
    hips_forward: Array  # a unit vector in the hips' own space

    def facing(self, poses: Poses) -> Array:
        """Level unit vectors (frames, 3) in which the hips face, also while the body is bent."""
        ahead = poses.axes[:, self.hips] @ self.hips_forward
        if self.legs:
            left, right = (poses.heads[:, leg.upper] for leg in self.legs)
            ahead = np.cross(unit(left - right), self.up) + 0.05 * unit(ahead)
        level = ahead - dot(ahead, self.up)[:, None] * self.up
        return unit(level + 1e-9 * np.roll(self.up, 1))

    def parts(self) -> list[Part]:
        """The part of each bone."""
        parts = [Part.TORSO] * len(self.skeleton)
        tops = [] if self.head is None else [(self.head, Part.HEAD)]
        tops += zip([arm.upper for arm in self.arms], (Part.LEFT_ARM, Part.RIGHT_ARM), strict=False)
        tops += zip([leg.upper for leg in self.legs], (Part.LEFT_LEG, Part.RIGHT_LEG), strict=False)
        for top, part in tops:
            # A part starts where it leaves the others, so a collar bone belongs to its arm.
            shared = {b for other, _ in tops if other != top for b in self.skeleton.chain(other)}
            first = next((b for b in self.skeleton.chain(top) if shared and b not in shared), top)
            for bone in self.skeleton.subtree(first):
                parts[bone] = part
        return parts

    def roles(self) -> dict[str, str]:
        """The name of the bone in each of `ROLES` that is filled."""
        bones = {"hips": self.hips, "chest": self.chest, "head": self.head}
        for kind, roles in _LIMB_ROLES.items():
            for side, limb in zip(_SIDES, getattr(self, kind), strict=False):
                joints = (limb.upper, limb.lower, limb.end, limb.toe)
                bones |= {f"{side}_{role}": b for role, b in zip(roles, joints, strict=False)}
        return {role: self.skeleton.names[b] for role, b in bones.items() if b is not None}


def find_anatomy(
    motion: Motion, roles: Mapping[str, str] | None = None, usual_up: Array = Z_UP
) -> Anatomy:
    """`roles` maps any of `ROLES` to a bone's name, and overrules what is found.

    `usual_up` wins unless the body clearly stands along another axis. The motion must be finite.
    """
    poses = forward(motion.thinned(SAMPLES))
    skeleton = motion.skeleton
    leg_pair, arm_pair = _legs_and_arms(poses, find_pairs(poses))
    legs: tuple[Limb, ...] = leg_pair.limbs if leg_pair else ()
    arms: tuple[Limb, ...] = arm_pair.limbs if arm_pair else ()
    up = _up(poses, legs, usual_up)
    if legs and _leftness(poses, legs, arms, up) < 0:
        legs = legs[::-1]
    if legs and arms and dot(_across(poses, legs), _across(poses, arms)).mean() < 0:
        arms = arms[::-1]
    if arms and not legs and _named_left(skeleton, arms) < 0:
        arms = arms[::-1]

    chosen = {
        role: skeleton.names.index(name)
        for role, name in (roles or {}).items()
        if name and name in skeleton.names
    }
    legs = _corrected(skeleton, legs, "legs", chosen)
    arms = _corrected(skeleton, arms, "arms", chosen)
    up = _up(poses, legs, usual_up)
    hips = chosen.get("hips", _hips(poses, legs + arms))
    chest = chosen.get("chest", _common_parent(skeleton, arms) if arms else None)
    body = skeleton.subtree(hips)
    lowest = np.minimum(poses.heads[:, body] @ up, poses.tails()[:, body] @ up).min(axis=1)
    return Anatomy(
        skeleton,
        hips,
        chest,
        head=chosen.get("head", _head(poses, chest, legs + arms)),
        legs=legs,
        arms=arms,
        is_biped=bool(legs) and not _on_all_fours(poses, legs, arms, up),
        up=up,
        floor=float(np.percentile(lowest, 30)),
        size=_size(poses, hips),
        hips_forward=_hips_forward(poses, hips, legs, up),
    )


def _legs_and_arms(poses: Poses, pairs: list[Pair]) -> tuple[Pair | None, Pair | None]:
    def hint(pair: Pair) -> int:
        limb = pair.limbs[0]
        names = " ".join(poses.skeleton.names[bone] for bone in (limb.upper, limb.lower))
        return bool(LEG_NAMES.search(names)) - bool(ARM_NAMES.search(names))

    def mobility(pair: Pair) -> float:
        reach = [np.diff(limb.points(poses)[:, :3], axis=1) for limb in pair.limbs]
        return float(np.std([dot(*unit(bones).swapaxes(0, 1)) for bones in reach], axis=1).mean())

    # Skirts, wings and tails come in pairs too, but are shorter or stiffer than limbs.
    main = sorted(pairs, key=lambda pair: -pair.span * (1 + min(20 * mobility(pair), 1)))[:2]
    if not main:
        return None, None
    if len(main) == 1:
        # Arms have a head between them and a spine above them in the tree.
        pair = main[0]
        deep = len(poses.skeleton.chain(pair.fork)) > 3
        return (None, pair) if hint(pair) < 0 or (deep and not hint(pair)) else (pair, None)

    def legness(pair: Pair) -> float:
        depth = bone_lengths(poses)[poses.skeleton.chain(pair.fork)].sum() / main[0].span
        return np.log(pair.span) - depth + 0.3 * hint(pair)

    arms, legs = sorted(main, key=legness)
    return legs, arms


def _up(poses: Poses, legs: tuple[Limb, ...], usual_up: Array) -> Array:
    if not legs:
        return usual_up
    points = np.mean([leg.points(poses) for leg in legs], axis=0)
    standing = unit(points[:, 0] - points[:, 2]).mean(axis=0)
    axes = np.vstack([np.eye(3), -np.eye(3)]) + 0.0
    return axes[np.argmax(axes @ (standing + 0.6 * usual_up))]


def _across(poses: Poses, limbs: tuple[Limb, ...]) -> Array:
    """From the second limb to the first, at the top and the middle joints."""
    first, second = (limb.points(poses)[:, :2] for limb in limbs)
    return unit(np.einsum("fji,j->fi", first - second, [1, 0.05]))


def _named_left(skeleton: Skeleton, limbs: tuple[Limb, ...]) -> int:
    first, second = (bool(LEFT_NAMES.search(skeleton.names[limb.upper])) for limb in limbs)
    return first - second


def _on_all_fours(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array) -> bool:
    if not arms:
        return False
    shoulders, hips = (poses.heads[:, [a.upper, b.upper]].mean(axis=1) for a, b in (arms, legs))
    return bool(np.percentile(unit(shoulders - hips) @ up, 70) < 0.5)


def _leftness(poses: Poses, legs: tuple[Limb, ...], arms: tuple[Limb, ...], up: Array) -> float:
    """Positive if the first leg is the left one: knees and toes point forward."""
    ahead = np.cross(_across(poses, legs), up)
    if _on_all_fours(poses, legs, arms, up):
        return float(
            dot(poses.heads[:, arms[0].upper] - poses.heads[:, legs[0].upper], ahead).sum()
        )
    evidence = 0.05 * _named_left(poses.skeleton, legs)
    for leg in legs:
        thigh, shin, foot = unit(np.diff(leg.points(poses), axis=1)).swapaxes(0, 1)
        evidence += dot(thigh - shin + 0.3 * (foot - shin), ahead).mean()
    return evidence


def _corrected(
    skeleton: Skeleton, limbs: tuple[Limb, ...], kind: str, chosen: Mapping[str, int]
) -> tuple[Limb, ...]:
    fields = dict(zip(("upper", "lower", "end", "toe"), _LIMB_ROLES[kind], strict=False))
    result = []
    for index, side in enumerate(_SIDES):
        given = {key: chosen[f"{side}_{r}"] for key, r in fields.items() if f"{side}_{r}" in chosen}
        if limbs:
            limb = replace(limbs[index], **given)
        elif {"upper", "lower"} <= given.keys():
            limb = Limb(given["upper"], given["lower"], given.get("end"), given.get("toe"))
        else:
            return ()
        if kind == "arms":
            limb = replace(limb, toe=None)
        bones = [bone for bone in (limb.upper, limb.lower, limb.end, limb.toe) if bone is not None]
        if [bone for bone in skeleton.chain(bones[-1]) if bone in bones] != bones:
            names = ", ".join(f'"{skeleton.names[bone]}"' for bone in bones)
            raise UserError(f"The bones {names} do not form a {side} {kind[:-1]}: check Bone Roles")
        result.append(limb)
    return tuple(result)


def _common_parent(skeleton: Skeleton, limbs: tuple[Limb, ...]) -> int:
    return max(set.intersection(*(set(skeleton.chain(limb.upper)) for limb in limbs)))


def _hips(poses: Poses, limbs: tuple[Limb, ...]) -> int:
    if len(limbs) == 4 and (hips := _common_parent(poses.skeleton, limbs)):
        return hips
    chain = longest_chains(poses)[0][0][1:]
    # A root bone on the ground is no part of the body: the bone below it slides about.
    while len(chain) > 2 and len(poses.skeleton.children()[chain[0]]) == 1:
        offsets = np.einsum(
            "fji,fj->fi",
            poses.axes[:, chain[0]],
            poses.heads[:, chain[1]] - poses.heads[:, chain[0]],
        )
        rigid = length(offsets.std(axis=0)) <= 1e-3 * length(offsets).mean()
        if rigid and not (limbs and _common_parent(poses.skeleton, limbs) == chain[1]):
            break
        chain = chain[1:]
    return chain[0]


def _head(poses: Poses, chest: int | None, limbs: tuple[Limb, ...]) -> int | None:
    if chest is None:
        return None
    chains, reach = longest_chains(poses)
    children = poses.skeleton.children()
    on_limbs = {bone for limb in limbs for bone in poses.skeleton.chain(limb.upper)}
    necks = [child for child in children[chest] if child not in on_limbs]
    if not necks:
        return None
    chain = chains[max(necks, key=lambda neck: reach[neck])]
    # Eyes, jaw and hair fork from the head. Without them it is the last bone that turns.
    forks = [bone for bone in chain if len(children[bone]) > 1]
    turning = [
        bone
        for bone in chain
        if np.ptp(
            np.linalg.pinv(poses.axes[:, poses.skeleton.parents[bone]]) @ poses.axes[:, bone],
            axis=0,
        ).max()
        > 1e-3
    ]
    return forks[0] if forks else (turning or chain)[-1]


def _size(poses: Poses, hips: int) -> float:
    lengths = bone_lengths(poses)
    reach = {hips: 0.0}
    for bone in poses.skeleton.subtree(hips)[1:]:
        reach[bone] = reach[poses.skeleton.parents[bone]] + lengths[bone]
    own = np.median(length(poses.tail(hips) - poses.heads[:, hips]))
    return float(max(reach.values()) or own or 1.0)


def _hips_forward(poses: Poses, hips: int, legs: tuple[Limb, ...], up: Array) -> Array:
    axes = unit(poses.axes[:, hips].swapaxes(1, 2))
    if legs:
        ahead = np.cross(_across(poses, legs), up)
        return unit(np.einsum("fij,fj->i", axes, ahead))
    return np.eye(3)[np.abs(axes @ up).mean(axis=0).argmin()]
