"""What the bones are, and where up is: from structure and motion, with names as hints only."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, dot, unit
from .limbs import Limb, find_pairs, tail
from .stance import across, find_up, leftness, legs_and_arms, named_left, on_all_fours
from .trunk import body_size, common_parent, find_head, find_hips, hips_forward

Z_UP = np.array([0.0, 0.0, 1.0])
SAMPLES = 200  # poses that are looked at, spread over the take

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
    hips: int  # the bone that carries the whole body; every skeleton has one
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
    leg_pair, arm_pair = legs_and_arms(poses, find_pairs(poses))
    legs: tuple[Limb, ...] = leg_pair.limbs if leg_pair else ()
    arms: tuple[Limb, ...] = arm_pair.limbs if arm_pair else ()
    up = find_up(poses, legs, usual_up)
    if legs and leftness(poses, legs, arms, up) < 0:
        legs = legs[::-1]
    if legs and arms and dot(across(poses, legs), across(poses, arms)).mean() < 0:
        arms = arms[::-1]
    if arms and not legs and named_left(skeleton, arms) < 0:
        arms = arms[::-1]

    chosen = {
        role: skeleton.names.index(name)
        for role, name in (roles or {}).items()
        if name and name in skeleton.names
    }
    if _are_swapped(skeleton, legs, "legs", chosen):
        legs, arms = legs[::-1], arms[::-1]
    if _are_swapped(skeleton, arms, "arms", chosen):
        arms = arms[::-1]
    legs = _corrected(skeleton, legs, "legs", chosen)
    arms = _corrected(skeleton, arms, "arms", chosen)
    up = find_up(poses, legs, usual_up)
    hips = chosen.get("hips", find_hips(poses, legs + arms))
    chest = chosen.get("chest", common_parent(skeleton, arms) if arms else None)
    body = skeleton.subtree(hips)
    tails = np.stack([tail(poses, bone) for bone in body], axis=1)
    lowest = np.minimum(poses.heads[:, body] @ up, tails @ up).min(axis=1)
    return Anatomy(
        skeleton,
        hips,
        chest,
        head=chosen.get("head", find_head(poses, chest, legs + arms)),
        legs=legs,
        arms=arms,
        is_biped=bool(legs) and not on_all_fours(poses, legs, arms, up),
        up=up,
        floor=float(np.percentile(lowest, 30)),
        size=body_size(poses, hips),
        hips_forward=hips_forward(poses, hips, legs, up),
    )


def _are_swapped(
    skeleton: Skeleton, limbs: tuple[Limb, ...], kind: str, chosen: Mapping[str, int]
) -> bool:
    """Whether the bones chosen for each side mostly lie on the limb found for the other."""
    votes = 0
    for side, own, other in zip(_SIDES, limbs, limbs[::-1], strict=False):
        for role in _LIMB_ROLES[kind]:
            chain = skeleton.chain(chosen.get(f"{side}_{role}", OBJECT))
            votes += (other.upper in chain) - (own.upper in chain)
    return votes > 0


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
