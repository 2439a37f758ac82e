"""Moving the travel between the hips, a root bone and the object."""

from dataclasses import replace
from enum import Enum

from ..body import ground_plane
from ..body.anatomy import SAMPLES, Anatomy
from ..body.cycles import cyclically, is_loop
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, length
from ..numerics.filters import blur

PATH_SECONDS = 0.25  # the blur that takes the sway of each step out of the path
HEADING_SECONDS = 0.35  # the hips swing once in two steps
NEAR_FLOOR = 0.15  # sizes within which a carrier is on the ground already, and keeps its height
SHIFTED = 1e-3  # sizes by which a joint may miss its place


class Carrier(Enum):
    HIPS = "Hips"
    ROOT = "Root Bone"
    OBJECT = "Object"


def move_travel(motion: Motion, anatomy: Anatomy, to: Carrier) -> Motion:
    """The same world poses. A root bone or the object follows a smooth, level path."""
    chain = motion.skeleton.chain(anatomy.hips)
    if to is Carrier.ROOT and len(chain) < 3:
        raise UserError(
            "This rig has no bone above the hips: add a root bone, or move the travel to the object"
        )
    bone = {Carrier.OBJECT: OBJECT, Carrier.ROOT: chain[1], Carrier.HIPS: anatomy.hips}[to]
    if bone == anatomy.hips or not is_loop(motion, anatomy):
        return _checked(carried_by(motion, anatomy, bone, motion), motion, anatomy)
    return cyclically(
        lambda cycles, _: _checked(carried_by(cycles, anatomy, bone, motion), cycles, anatomy),
        motion,
        anatomy,
    )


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


def carried_by(motion: Motion, anatomy: Anatomy, bone: int, stage: Motion) -> Motion:
    """Travel on `bone`. The object starts from, or stays at, its first place in `stage`."""
    poses = forward(motion)
    above = motion.skeleton.chain(anatomy.hips)[:-1]
    quats, translations = motion.rotations.copy(), motion.translations.copy()
    quats[:, above], translations[:, above] = rotations.IDENTITY, 0.0
    quats[:, OBJECT] = stage.rotations[0, OBJECT]
    translations[:, OBJECT] = stage.translations[0, OBJECT]
    result = replace(motion, rotations=quats, translations=translations)
    if bone != anatomy.hips:
        result = ground_plane.posed(result, bone, *_path(result, poses, anatomy, bone, motion))
    for below in (anatomy.hips, *ground_plane.side_branches(motion.skeleton, anatomy.hips)):
        result = ground_plane.posed(result, below, poses.heads[:, below], poses.axes[:, below])
    return result


def _path(
    parked: Motion, poses: Poses, anatomy: Anatomy, bone: int, source: Motion
) -> tuple[Array, Array]:
    """The carrier's heads and axes: under the hips, and turned from rest as they are."""
    up, rate = anatomy.up, parked.rate
    path, heading = poses.heads[:, anatomy.hips].copy(), ground_plane.headings(poses, anatomy)
    for first, stop in ground_plane.pieces(source, anatomy):
        path[first:stop] = blur(path[first:stop], PATH_SECONDS * rate)
        heading[first:stop] = blur(heading[first:stop], HEADING_SECONDS * rate)

    first_pose = parked.cut(0, 1)
    quats = first_pose.rotations.copy()
    quats[:, OBJECT + 1 :] = rotations.IDENTITY
    rest = forward(replace(first_pose, rotations=quats))
    height = rest.heads[0, bone] @ up
    if anatomy.legs and abs(height - anatomy.floor) > NEAR_FLOOR * anatomy.size:
        height = anatomy.floor
    turns = rotations.to_matrix(rotations.about(up, heading - ground_plane.headings(rest, anatomy)))
    axes = turns @ ground_plane.chain_poses(parked, bone).axes[:, -1]
    return path + (height - path @ up)[:, None] * up, axes
