"""Retargeting: angles are copied, travel is scaled, and what matters keeps its place."""

from dataclasses import replace

import numpy as np

from ..motion import ground, rotations
from ..motion.anatomy import Z_UP, Anatomy, find_anatomy
from ..motion.arrays import Array
from ..motion.contacts import Contacts, find_contacts
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton, concatenate
from ..motion.progress import Progress, silent
from .angles import turns_from_t_pose, with_turns
from .body import Body, centre, is_a_pose
from .bone_map import BoneMap, automatic_map
from .feet import keep_feet
from .soles import Soles


def to_skeleton(motion: Motion, target: Skeleton | Motion) -> Motion:
    """Retargets with everything found automatically.

    A `Motion` as the target gives its skeleton, and its object's place on the first frame.
    """
    take = target if isinstance(target, Motion) else None
    rest = Motion.at_rest(target if isinstance(target, Skeleton) else target.skeleton).map(np.array)
    for values, placed in zip(rest.arrays(), take.arrays() if take else (), strict=False):
        values[:, OBJECT] = placed[0, OBJECT]
    source, body = Body.performing(motion, find_anatomy(motion)), Body.resting(rest, None, take)
    return retarget(motion, source, body, automatic_map(source, body))


def check_bodies(source: Body, target: Body) -> None:
    for body, rig, way in ((source, "source", "Bone Roles"), (target, "target", "Bone Map")):
        if not body.anatomy.legs:
            raise UserError(
                f"No two legs were found on the {rig}: choose its thighs and shins under {way}"
            )
    if not is_a_pose(target.poses, target.anatomy):
        raise UserError("The target's rest pose is no T-pose or A-pose: apply one as its rest pose")
    if source.anatomy.is_biped != target.anatomy.is_biped:
        raise UserError("One rig stands on two legs and the other on four: choose a like target")


def retarget(
    motion: Motion,
    source: Body,
    target: Body,
    bone_map: BoneMap,
    contacts: Contacts | None = None,
    progress: Progress = silent,
) -> Motion:
    """The target performing `motion`, with its timing. The target's object stays where it is."""
    check_bodies(source, target)
    theirs, ours = source.skeleton.names, target.skeleton.names
    pairs = {ours.index(own): theirs.index(other) for own, other in bone_map.items() if other}
    planted = (contacts or find_contacts(motion, source.anatomy)).mask(motion).reshape(-1, 2, 2)
    progress(0.15)
    up = source.anatomy.up if source.anatomy.up @ target.anatomy.up > 0.5 else Z_UP
    anatomy = replace(target.anatomy, up=up)
    upright = rotations.between(source.anatomy.up, up)
    poses = forward(motion)
    turns = rotations.multiply(upright, turns_from_t_pose(motion, poses, source))
    progress(0.3)
    result = with_turns(turns, source, target, pairs, motion)
    progress(0.45)

    scale = target.leg_length / source.leg_length
    their_soles, our_soles = Soles.of(source), Soles.of(target)
    prints = their_soles.points(poses)
    levels = their_soles.levels(prints, source.anatomy.up)
    floor = _floor(levels, planted.any(axis=2))
    origin, home = _origin(poses), target.poses.heads[0, OBJECT]
    raised = 0 if our_soles.stands else floor - origin @ source.anatomy.up
    home = home + raised * up
    origin = origin + (floor - origin @ source.anatomy.up) * source.anatomy.up

    def scaled(points: Array) -> Array:
        return home + scale * rotations.rotate(upright, points - origin)

    ankle = our_soles.heights[:, 0].mean() - scale * their_soles.heights[:, 0].mean()
    result = _carried(result, anatomy, scaled(centre(poses, source.anatomy.legs)) + ankle * up)
    progress(0.55)
    prints, levels = scaled(prints), home @ up + scale * (levels - floor)
    if all({leg.upper, leg.lower} <= pairs.keys() for leg in anatomy.legs):
        result = concatenate(
            [
                keep_feet(
                    result.cut(a, b),
                    anatomy,
                    our_soles,
                    prints[a:b],
                    levels[a:b],
                    planted[a:b],
                    scale,
                )
                for a, b in ground.pieces(motion, source.anatomy)
            ]
        )
    progress(1.0)
    return result


def _floor(levels: Array, stance: Array) -> float:
    return float(np.percentile(levels[stance] if stance.any() else levels.min(axis=1), 30))


def _origin(poses: Poses) -> Array:
    """Where the source's object stands. One that travels has no place of its own."""
    path = poses.heads[:, OBJECT]
    return path[0] if np.allclose(path, path[0]) else poses.skeleton.placement[:3, 3]


def _carried(motion: Motion, anatomy: Anatomy, path: Array) -> Motion:
    """With the middle between the hip joints on the path."""
    bones = sorted({b for leg in anatomy.legs for b in motion.skeleton.chain(leg.upper)})
    heads = forward(ground.only_bones(motion, bones)).heads
    middle = heads[:, [bones.index(leg.upper) for leg in anatomy.legs]].mean(axis=1)
    return ground.posed(motion, anatomy.hips, heads[:, bones.index(anatomy.hips)] + path - middle)
