"""The body under an animator's handles. All is closed form, so that it keeps up with the mouse."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..body.roles import HANDLE_JOINTS, PARTS, SIDES
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, unit
from .two_bone import reach

STRAIGHT = 1e-4  # the square of a hundredth of a limb: its middle joint is that near the line


@dataclass(frozen=True, eq=False)
class Pull:
    places: Array  # (frames, 3) in the world
    turns: Array  # (frames, 4), as `world_rotations` gives them
    weights: Array  # (frames,)


def _limb(anatomy: Anatomy, part: str) -> tuple[Limb, int]:
    side, joint = part.split("_")
    kind, place = HANDLE_JOINTS[joint]
    if not (limbs := getattr(anatomy, kind)):
        raise UserError(f"No {kind} were found on this rig: choose their bones under Bone Roles")
    return limbs[SIDES.index(side.lower())], place


def _head(anatomy: Anatomy) -> int:
    if anatomy.head is None:
        raise UserError("No head was found on this rig: choose its bone under Bone Roles")
    return anatomy.head


def captured(motion: Motion, anatomy: Anatomy, part: str) -> tuple[Array, Array]:
    """The part's places (frames, 3) and turns (frames, 4) in the world."""
    if part in ("HIPS", "HEAD"):
        bone = anatomy.hips if part == "HIPS" else _head(anatomy)
        return forward(motion).heads[:, bone], world_rotations(motion)[:, bone]
    limb, place = _limb(anatomy, part)
    bone = limb.end if place == 2 and limb.end is not None else limb.lower
    return limb.points(forward(motion))[:, place], world_rotations(motion)[:, bone]


def posed(motion: Motion, anatomy: Anatomy, pulls: Mapping[str, Pull]) -> tuple[Motion, Array]:
    """The feet keep their paths unless they have a handle.

    Also gives how far (frames,) a hand or a foot is from where it should be.
    """
    goals = {}
    for part in {*pulls, *(f"{side.upper()}_FOOT" for side in SIDES[: len(anatomy.legs)])}:
        places, turns = captured(motion, anatomy, part)
        if pull := pulls.get(part):
            places = places + pull.weights[:, None] * (pull.places - places)
            turns = rotations.slerp(turns, pull.turns, pull.weights)
        goals[part] = places, turns
    result, misses = motion, np.zeros(len(motion))
    if "HIPS" in goals:
        shift = goals["HIPS"][0] - captured(motion, anatomy, "HIPS")[0]
        result = _facing(
            ground_plane.carried(result, anatomy, shift), anatomy.hips, goals["HIPS"][1]
        )
    if "HEAD" in goals:
        result = _leaning(result, anatomy, *goals["HEAD"], pulls["HEAD"].weights)
    for part in (part for part in PARTS[2:] if part in goals):
        (limb, place), (places, turns) = _limb(anatomy, part), goals[part]
        # As its handle lets go, a hand or an elbow goes back to where the trunk has taken it.
        if part.endswith(("HAND", "ELBOW")):
            now, turned = captured(result, anatomy, part)
            weights = pulls[part].weights
            places = now + weights[:, None] * (pulls[part].places - now)
            turns = rotations.slerp(turned, pulls[part].turns, weights)
        if place == 1:
            result = _swivelled(result, limb, places, pulls[part].weights)
        elif result is not motion or part in pulls:
            result = reach(result, limb, places, turns if limb.end is not None else None)
            misses = np.maximum(misses, length(captured(result, anatomy, part)[0] - places))
    return result, misses


def _turned(motion: Motion, bone: int, turns: Array) -> Motion:
    """By rotations (frames, 4) of the world, about its own head."""
    poses = ground_plane.chain_poses(motion, bone)
    axes = rotations.to_matrix(turns) @ poses.axes[:, -1]
    return ground_plane.posed(motion, bone, poses.heads[:, -1], axes)


def _facing(motion: Motion, bone: int, wanted: Array) -> Motion:
    now = world_rotations(motion)[:, bone]
    return _turned(motion, bone, rotations.multiply(wanted, rotations.inverse(now)))


def _leaning(
    motion: Motion, anatomy: Anatomy, places: Array, turns: Array, weights: Array
) -> Motion:
    """The spine's bones share the bend evenly. It cannot stretch, so the head only aims there."""
    head = _head(anatomy)
    chain = motion.skeleton.chain(head)
    spine = chain[chain.index(anatomy.hips) + 1 : -1] if anatomy.hips in chain else []
    now, turned = captured(motion, anatomy, "HEAD")
    places, turns = now + weights[:, None] * (places - now), rotations.slerp(turned, turns, weights)
    for index, bone in enumerate(spine):
        heads = forward(motion).heads
        arms = (point - heads[:, bone] for point in (heads[:, head], places))
        swing = rotations.to_rotvec(rotations.between(*arms))
        motion = _turned(
            motion, bone, rotations.from_rotvec(swing / max(len(spine) - index - 1, 1))
        )
    return _facing(motion, head, turns)


def _swivelled(motion: Motion, limb: Limb, places: Array, weights: Array) -> Motion:
    """About the line from its top to its end, until the middle joint points at `places`."""
    top, middle, end = limb.points(forward(motion))[:, :3].swapaxes(0, 1)
    axes = unit(end - top)
    now, wanted = (p - top - axes * dot(p - top, axes)[:, None] for p in (middle, places))
    # A straight limb points nowhere, and stays as it is.
    slack = STRAIGHT * length(end - top) ** 2
    angles = np.arctan2(dot(np.cross(now, wanted), axes), dot(now, wanted) + slack)
    result = _turned(
        motion, limb.upper, rotations.from_rotvec(axes * (angles * (weights > 0))[:, None])
    )
    return (
        result
        if limb.end is None
        else _facing(result, limb.end, world_rotations(motion)[:, limb.end])
    )
