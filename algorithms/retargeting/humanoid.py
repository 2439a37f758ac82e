"""Any biped's motion on VRM's humanoid, with the biped's own proportions."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.anatomy import Z_UP, Anatomy
from ..body.limbs import tail
from ..body.loose import rehung
from ..formats.bvh.standing import Y_AXIS
from ..formats.vrm import humanoid
from ..formats.vrm.humanoid import SIDES, TRUNK, parent_of
from ..formats.vrm.normalized import normalized
from ..motion import gaps, rotations
from ..motion.errors import UserError
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from .body import Body
from .t_pose import t_pose

TO_GLTF = rotations.between(Z_UP, Y_AXIS)


@dataclass(frozen=True, eq=False)
class Humanoid:
    motion: Motion  # as `normalized` gives it
    miss: float  # the furthest that a joint gets from the biped's, in the biped's legs
    worst: str  # that joint


@dataclass(frozen=True)
class _Joint:
    bone: int
    at_tail: bool = False  # for a bone that VRM requires and the biped lacks


def to_humanoid(
    motion: Motion, anatomy: Anatomy, bones: Mapping[str, str], unit: float = 1.0
) -> Humanoid:
    """`bones` names the humanoid's, for a skeleton from VRM, which rests in its T-pose.

    `unit` is the metres in one of the motion's.
    """
    if not (anatomy.is_biped and anatomy.arms):
        raise UserError("VRMA takes two legs and two arms: choose them under Bone Roles")
    motion = gaps.bridged(motion)
    body = Body.performing(motion, anatomy)
    if not np.linalg.det(body.poses.axes[0, body.anatomy.hips]) > 0:
        raise UserError("The armature is mirrored or scaled to nothing: apply or clear its scale")
    motion, names = rehung(motion, body.skeleton), body.skeleton.names
    reference = world_rotations(body.reference)[0]
    if bones and set(names).issuperset(bones.values()):
        joints = {n: _Joint(names.index(bones[n])) for n in bones if n not in humanoid.EYES}
        t_posed = rotations.multiply(rotations.from_matrix(body.frame), reference)
    else:
        joints = _joints(body)
        t_posed = _with_spread_thumbs(body, t_pose(body), reference)
    joints = {name: joints[name] for name in humanoid.PARENTS if name in joints}
    order, chosen = tuple(joints), [joint.bone for joint in joints.values()]

    rest = _in_t_pose(body, rotations.multiply(t_posed, rotations.inverse(reference)), joints)
    upright = rotations.between(anatomy.up, Z_UP)
    turns = rotations.multiply(world_rotations(motion), rotations.inverse(t_posed))[:, chosen]
    turns, poses = rotations.multiply(upright, turns), forward(motion)
    places = [tail(poses, j.bone) if j.at_tail else poses.heads[:, j.bone] for j in joints.values()]
    paths = rotations.rotate(upright, np.stack(places, axis=1))
    _aim(order, rest, turns, paths)

    turns[..., 1:] = rotations.rotate(TO_GLTF, turns[..., 1:])
    rest, paths = (unit * rotations.rotate(TO_GLTF, each) for each in (rest, paths))
    result = normalized(order, rest, turns, paths[:, 0], motion.rate)
    misses = length(forward(result).heads[:, 1:] - paths).max(axis=0) / (unit * body.leg_length)
    return Humanoid(result, float(misses.max()), names[chosen[misses.argmax()]])


def _joints(body: Body) -> dict[str, _Joint]:
    anatomy, skeleton = body.anatomy, body.skeleton
    fork = max(set.intersection(*(set(skeleton.chain(arm.upper)) for arm in anatomy.arms)))
    chest = anatomy.chest or fork
    spine = [*body.between(anatomy.hips, chest), chest]
    if len(spine) > 3:
        spine = [spine[0], spine[len(spine) // 2], spine[-1]]
    found = dict(zip(TRUNK, [anatomy.hips, *spine], strict=False))
    found |= zip(["neck"], body.between(chest, anatomy.head), strict=False)
    joints = {"head": _Joint(anatomy.head or chest, not anatomy.head)}
    for side, leg, arm, fingers in zip(
        SIDES, anatomy.legs, anatomy.arms, body.fingers, strict=True
    ):
        for limb, names in ((leg, humanoid.LEG), (arm, humanoid.ARM[1:])):
            found |= {side + names[0]: limb.upper, side + names[1]: limb.lower}
            joints[side + names[2]] = _Joint(limb.end or limb.lower, not limb.end)
        found |= {f"{side}Toes": leg.toe} if leg.toe else {}
        found |= zip([f"{side}Shoulder"], body.between(fork, arm.upper), strict=False)
        for finger, chain in fingers.items():
            found |= zip([side + name for name in humanoid.FINGERS[finger]], chain, strict=False)
    return joints | {name: _Joint(bone) for name, bone in found.items()}


def _with_spread_thumbs(body: Body, t_posed: Array, reference: Array) -> Array:
    """VRM's T-pose has them level, and halfway between the arm and the front."""
    t_posed, heads = t_posed.copy(), body.poses.heads[0]
    for fingers, out in zip(body.fingers, (1, -1), strict=True):
        chain = fingers.get("thumb", ())
        for bone, following in pairwise(chain):
            turn = rotations.multiply(t_posed[bone], rotations.inverse(reference[bone]))
            way = rotations.rotate(turn, heads[following] - heads[bone])
            swing, carried = (
                rotations.between(way, np.array([out, -1.0, 0])),
                body.skeleton.subtree(bone),
            )
            t_posed[carried] = rotations.multiply(swing, t_posed[carried])
    return t_posed


def _in_t_pose(body: Body, turns: Array, joints: Mapping[str, _Joint]) -> Array:
    """Their places (joints, 3), with the hips over the origin and the soles on the floor.

    `turns` takes each bone from the body's reference pose into the T-pose.
    """
    heads, hips, skeleton = body.poses.heads[0], body.anatomy.hips, body.skeleton
    placed = np.zeros_like(heads)
    for bone in skeleton.subtree(hips)[1:]:
        parent = skeleton.parents[bone]
        placed[bone] = placed[parent] + rotations.rotate(turns[parent], heads[bone] - heads[parent])
    places = {
        name: placed[j.bone]
        + j.at_tail * rotations.rotate(turns[j.bone], tail(body.poses, j.bone)[0] - heads[j.bone])
        for name, j in joints.items()
    }
    ankles = np.mean([places[f"{side}Foot"][2] for side in SIDES])
    return np.array(list(places.values())) + (body.soles.heights[:, 0].mean() - ankles) * Z_UP


def _aim(names: tuple[str, ...], rest: Array, turns: Array, paths: Array) -> None:
    """Where bones are skipped, as in a long spine or neck, the one before makes up for them."""
    parents = [parent_of(name, names) for name in names]
    for bone, name in enumerate(names):
        if parents.count(name) == 1 and not name.endswith(("head", "Hand")):
            child = parents.index(name)
            if length(offset := rest[child] - rest[bone]) > 0.01 * np.ptp(rest[:, 2]):
                way = rotations.rotate(turns[:, bone], offset)
                swing = rotations.between(way, paths[:, child] - paths[:, bone])
                turns[:, bone] = rotations.multiply(swing, turns[:, bone])
