"""Moving the travel between the hips, a root bone and the object."""

from dataclasses import replace
from enum import Enum

import numpy as np

from ..body import ground_plane
from ..body.anatomy import SAMPLES, Anatomy
from ..body.cycles import closed, is_loop
from ..body.rooting import has_root
from ..feet.contacts import Contacts
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, length
from .root_path import RootPath, loop_path, take_path
from .settings import Carried

NEAR_FLOOR = 0.15  # sizes within which a carrier is on the ground already, and keeps its height
SQUARE = np.radians(30)  # from its rest, within which a carrier that never turns stays unturned
SHIFTED = 1e-3  # sizes by which a joint may miss its place
ON_THE_GROUND = Carried()


class Carrier(Enum):
    HIPS = "Hips"
    ROOT = "Root Bone"
    OBJECT = "Object"


def move_travel(
    motion: Motion,
    anatomy: Anatomy,
    to: Carrier,
    carried: Carried = ON_THE_GROUND,
    contacts: Contacts | None = None,
) -> Motion:
    """The same world poses. A root bone or the object follows a smooth path under the hips."""
    chain = motion.skeleton.chain(anatomy.hips)
    if to is Carrier.ROOT and not has_root(anatomy):
        raise UserError(
            "This rig has no bone above the hips: add a root bone, or move the travel to the object"
        )
    bone = {Carrier.OBJECT: OBJECT, Carrier.ROOT: chain[1], Carrier.HIPS: anatomy.hips}[to]
    if bone == anatomy.hips or not is_loop(motion, anatomy):
        result = carried_by(motion, anatomy, bone, motion, carried, contacts)
        return _checked(result, motion, anatomy)
    return loop_carried_by(motion, anatomy, bone, carried, contacts)


def _checked(result: Motion, motion: Motion, anatomy: Anatomy) -> Motion:
    """An uneven scale turns with what carries it, which no bone below can take back."""
    body = motion.skeleton.subtree(anatomy.hips)
    after, before = (forward(each.thinned(SAMPLES)).tails()[:, body] for each in (result, motion))
    if length(after - before).max() > SHIFTED * anatomy.size:
        raise UserError(
            "The armature or its root is scaled unevenly, so moving the travel would bend the "
            "poses: give it one scale on all three axes"
        )
    return result


def carried_by(
    motion: Motion,
    anatomy: Anatomy,
    bone: int,
    stage: Motion,
    carried: Carried = ON_THE_GROUND,
    contacts: Contacts | None = None,
) -> Motion:
    """Travel on `bone`. The object starts from, or stays at, its first place in `stage`."""
    path = None if bone == anatomy.hips else take_path(motion, anatomy, carried, contacts)
    return _on_path(motion, anatomy, bone, stage, path)


def loop_carried_by(
    loop: Motion,
    anatomy: Anatomy,
    bone: int,
    carried: Carried = ON_THE_GROUND,
    contacts: Contacts | None = None,
) -> Motion:
    """The same for a loop, which stays one. Bones that stood beside it come along."""
    path = loop_path(loop, anatomy, carried, contacts)
    result = _checked(_on_path(loop, anatomy, bone, loop, path), loop, anatomy)
    moving = {*loop.skeleton.chain(anatomy.hips), *ground_plane.travellers(result, anatomy)}
    return closed(result, sorted(moving))


def _on_path(
    motion: Motion, anatomy: Anatomy, bone: int, stage: Motion, path: RootPath | None
) -> Motion:
    poses = forward(motion)
    above = motion.skeleton.chain(anatomy.hips)[:-1]
    quats, translations = motion.rotations.copy(), motion.translations.copy()
    quats[:, above], translations[:, above] = rotations.IDENTITY, 0.0
    quats[:, OBJECT] = stage.rotations[0, OBJECT]
    translations[:, OBJECT] = stage.translations[0, OBJECT]
    result = replace(motion, rotations=quats, translations=translations)
    if path:
        result = ground_plane.posed(result, bone, *_placed(result, anatomy, bone, path))
    for below in (anatomy.hips, *ground_plane.side_branches(motion.skeleton, anatomy.hips)):
        result = ground_plane.posed(result, below, poses.heads[:, below], poses.axes[:, below])
    return result


def _placed(parked: Motion, anatomy: Anatomy, bone: int, path: RootPath) -> tuple[Array, Array]:
    """The carrier's heads and axes: on the path, and turned from rest as the hips are."""
    up, first_pose = anatomy.up, parked.cut(0, 1)
    quats = first_pose.rotations.copy()
    quats[:, OBJECT + 1 :] = rotations.IDENTITY
    rest = forward(replace(first_pose, rotations=quats))
    height = rest.heads[0, bone] @ up
    if anatomy.legs and abs(height - anatomy.floor) > NEAR_FLOOR * anatomy.size:
        height = anatomy.floor
    turns = path.headings - ground_plane.headings(rest, anatomy)
    if not np.ptp(turns) and abs(np.angle(np.exp(1j * turns[0]))) < SQUARE:
        turns = 0 * turns  # so that the clips of a set agree on it exactly
    axes = rotations.to_matrix(rotations.about(up, turns))
    heads = ground_plane.spatial(path.places, up) + (height + path.rises)[:, None] * up
    return heads, axes @ ground_plane.chain_poses(parked, bone).axes[:, -1]
