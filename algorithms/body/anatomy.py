"""What the bones are, how sure that is, and where up is.

Structure, proportions, symmetry, motion, skin and names are weighed together: see `survey`.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, dot, unit
from . import heading, stance, trunk
from .head import find_head
from .limbs import Limb, tail
from .roles import LIMB_ROLES, SIDES, Part
from .search import Found, find_limbs
from .survey import Survey

Z_UP = np.array([0.0, 0.0, 1.0])
SAMPLES = 200  # poses that are looked at, spread over the take
SURE = 0.9  # the confidence below which the user is asked to look


_LIMB_PARTS = {"legs": (Part.LEFT_LEG, Part.RIGHT_LEG), "arms": (Part.LEFT_ARM, Part.RIGHT_ARM)}


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Bone indices and world-space measures. A quadruped's front legs count as its arms."""

    skeleton: Skeleton
    hips: int  # the bone that carries the whole body; every skeleton has one
    chest: int | None
    head: int | None
    legs: tuple[Limb, ...]  # left and right, or none
    arms: tuple[Limb, ...]  # left and right, or none
    body: list[int]  # its own bones, parents first: no root, hair, clothes or long props
    is_biped: bool
    up: Array  # one of the world's six axis directions
    floor: float  # the height along `up` of the lowest joint or tail in a usual pose
    size: float  # the longest path along the bones from the hips to a joint: about one leg
    hips_forward: Array  # a unit vector in the hips' own space
    confidence: Mapping[Part, float] = field(default_factory=dict)  # from 0 to 1; 1 if left out

    def facing(self, poses: Poses) -> Array:
        """Level unit vectors (frames, 3) in which the hips face, also while the body is bent."""
        ahead = unit(poses.axes[:, self.hips] @ self.hips_forward)
        if not self.legs:
            return heading.level(ahead, self.up)
        left, right = (poses.heads[:, leg.upper] for leg in self.legs)
        return heading.facing(unit(left - right), ahead, self.up)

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
        for kind, roles in LIMB_ROLES.items():
            for side, limb in zip(SIDES, getattr(self, kind), strict=False):
                joints = (limb.upper, limb.lower, limb.end, limb.toe)
                bones |= {f"{side}_{role}": b for role, b in zip(roles, joints, strict=False)}
        return {role: self.skeleton.names[b] for role, b in bones.items() if b is not None}

    def doubts(self) -> list[Part]:
        return [part for part in Part if self.confidence.get(part, 1) < SURE]

    def warnings(self, rig: str = "", way: str = "Bone Roles") -> tuple[str, ...]:
        """One line that names the bones of each part in doubt, or none. `rig` is a name."""
        roles, guesses = self.roles(), []
        for part in self.doubts():
            names = ", ".join(f'"{roles[role]}"' for role in part.roles if role in roles)
            guesses.append(f"{part.value.lower()} {names or 'not found'}")
        of = f' of "{rig}"' if rig else ""
        return (f"Unsure of the bones{of}: {'; '.join(guesses)}. Check {way}",) if guesses else ()


def find_anatomy(
    motion: Motion,
    roles: Mapping[str, str] | None = None,
    usual_up: Array = Z_UP,
    skinned: Collection[str] = (),
) -> Anatomy:
    """`roles` maps any of `ROLES` to a bone's name, and overrules what is found.

    `usual_up` wins unless the body clearly stands along another axis. `skinned` names the bones
    that move a mesh. The motion must be finite.
    """
    skeleton, survey = motion.skeleton, Survey.of(motion, skinned)
    poses, rest = forward(motion.thinned(SAMPLES)), forward(Motion.at_rest(skeleton))
    chosen = {
        role: skeleton.names.index(name)
        for role, name in (roles or {}).items()
        if name and name in skeleton.names
    }

    def stands(legs: tuple[Limb, ...], arms: tuple[Limb, ...]) -> tuple[Array, bool]:
        up = stance.find_up(poses, legs, usual_up)
        crawls = bool(legs) and stance.on_all_fours(poses, legs, arms, up)
        return up, bool(legs) and (not crawls or stance.rests_upright(rest, legs, arms))

    found = find_limbs(survey, *(_given(kind, chosen) for kind in LIMB_ROLES))
    found = _left_first(survey, *found, *stands(*(each.limbs for each in found)), chosen)
    confidence = {}
    for kind, each in zip(LIMB_ROLES, found, strict=True):
        for part, own in zip(_LIMB_PARTS[kind], each.confidences, strict=True):
            confidence[part] = 1.0 if chosen.keys() >= set(part.roles[:2]) else own
    legs = _corrected(skeleton, found[0].limbs, "legs", chosen)
    arms = _corrected(skeleton, found[1].limbs, "arms", chosen)
    up, is_biped = stands(legs, arms)

    hips = chosen.get("hips") or trunk.find_hips(survey, legs, arms)
    head, confidence[Part.HEAD] = (
        (chosen["head"], 1.0) if "head" in chosen else find_head(survey, hips, legs, arms)
    )
    # Most tools move a body by its hips.
    carries = all(survey.under[hips, limb.upper] for limb in legs + arms)
    confidence[Part.TORSO] = 1.0 if carries or "hips" in chosen else 0.5
    if "hips" in chosen:  # someone has looked, and has missed nothing
        absent = [*_LIMB_PARTS["legs"] * (not legs), *_LIMB_PARTS["arms"] * (not arms)]
        confidence |= dict.fromkeys(absent + [Part.HEAD] * (head is None), 1.0)
    body = trunk.body_bones(survey.poses, hips, legs + arms, head)
    tails = np.stack([tail(poses, bone) for bone in body], axis=1)
    lowest = np.minimum(poses.heads[:, body] @ up, tails @ up).min(axis=1)
    return Anatomy(
        skeleton,
        hips,
        chest=chosen.get("chest") or trunk.find_chest(survey, hips, arms, head),
        head=head,
        legs=legs,
        arms=arms,
        body=body,
        is_biped=is_biped,
        up=up,
        floor=float(np.percentile(lowest, 30)),
        size=trunk.body_size(poses, hips, body),
        hips_forward=trunk.hips_forward(poses, hips, legs, up),
        confidence=confidence,
    )


def _given(kind: str, chosen: Mapping[str, int]) -> list[set[int]]:
    """The bones chosen for the tops, the middles and the ends of these limbs, on either side."""
    return [
        {chosen[key] for side in SIDES if (key := f"{side}_{role}") in chosen}
        for role in LIMB_ROLES[kind][:3]
    ]


def _left_first(
    survey: Survey, legs: Found, arms: Found, up: Array, is_biped: bool, chosen: Mapping[str, int]
) -> tuple[Found, Found]:
    """Doubt about the sides is doubt about every limb."""
    poses, skeleton = survey.poses, survey.poses.skeleton
    odds = np.inf
    if legs.limbs and arms.limbs:
        alike = dot(stance.across(poses, legs.limbs), stance.across(poses, arms.limbs)).mean()
        arms = arms.swapped() if alike < 0 else arms
    if legs.limbs:
        odds = stance.leftness(survey, legs.limbs, arms.limbs, up, is_biped)
    elif arms.limbs:
        usual = stance.LEFT_ALONG_X * stance.across(poses, arms.limbs)[0, 0]
        odds = stance.named_left(survey, arms.limbs) + usual
    if odds < 0:
        legs, arms = legs.swapped(), arms.swapped()
    if _are_swapped(skeleton, legs.limbs, "legs", chosen):
        legs, arms = legs.swapped(), arms.swapped()
    if _are_swapped(skeleton, arms.limbs, "arms", chosen):
        arms = arms.swapped()
    is_told = any(role.startswith(SIDES) for role in chosen)
    sure = 1.0 if is_told else 1 / (1 + np.exp(-abs(odds)))
    return legs.at_most(sure), arms.at_most(sure)


def _are_swapped(
    skeleton: Skeleton, limbs: tuple[Limb, ...], kind: str, chosen: Mapping[str, int]
) -> bool:
    """Whether the bones chosen for each side mostly lie on the limb found for the other."""
    votes = 0
    for side, own, other in zip(SIDES, limbs, limbs[::-1], strict=False):
        for role in LIMB_ROLES[kind]:
            chain = skeleton.chain(chosen.get(f"{side}_{role}", OBJECT))
            votes += (other.upper in chain) - (own.upper in chain)
    return votes > 0


def _corrected(
    skeleton: Skeleton, limbs: tuple[Limb, ...], kind: str, chosen: Mapping[str, int]
) -> tuple[Limb, ...]:
    fields = dict(zip(("upper", "lower", "end", "toe"), LIMB_ROLES[kind], strict=False))
    result = []
    for index, side in enumerate(SIDES):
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
