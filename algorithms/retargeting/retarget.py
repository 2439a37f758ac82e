"""Retargeting: angles are copied, travel is scaled, and what matters keeps its place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Z_UP, Anatomy
from ..body.cycles import closed, cyclically, is_loop
from ..body.limbs import Limb
from ..body.loose import rehung
from ..body.trunk import centre
from ..feet.contacts import Contacts, find_contacts
from ..feet.floor import Floor
from ..feet.soles import Skin, Soles
from ..motion import rotations
from ..motion.boxes import Box
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion, concatenate
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .adjusting import Adjustments, with_offsets, with_rest_turns
from .angles import turns_from_t_pose, with_flat_feet, with_long_feet, with_turns
from .body import Body, is_a_pose
from .bone_map import BoneMap, automatic_map
from .checking import Stray, strays
from .clearance import keep_clear
from .feet import Footprints, keep_feet, on_soles
from .hand_poses import hand_pose, has_captured_fingers, with_hand_pose
from .hands import Handwork, keep_hands, way_to_objects
from .travel import Scaling, carried


@dataclass(frozen=True, eq=False)
class Kept:
    """What keeps its place."""

    feet: bool = True
    touching_hands: bool = True
    boxes: Sequence[Box] = ()  # of the objects near which a hand does
    skin: Skin | None = None  # the target's mesh, whose soles then do


@dataclass(frozen=True, eq=False)
class Styled:
    """What is added to the capture."""

    adjustments: Adjustments = field(default_factory=Adjustments)
    hands: tuple[str, str] = ("", "")  # poses for the left and right, if it has no fingers
    limbs_out: bool = False
    skin: Skin | None = None  # the target's whole mesh, out of which they are then kept


@dataclass(frozen=True, eq=False)
class Retargeted:
    motion: Motion
    scale: float  # of the travel
    holds: bool  # whether a hand comes near any object
    misses: Array  # (frames,): how far a hand stays from a place that it should keep
    strays: tuple[Stray, ...]
    posed: tuple[str, ...]  # bones that are turned whether they are mapped or not
    stuck: int | None  # a sample at which a limb could not be kept out of the body


def performed_like(
    motion: Motion, anatomy: Anatomy, other: Motion, roles: Mapping[str, str], progress: Progress
) -> Motion:
    """On the skeleton of the `other` motion, with the bones matched automatically."""
    rest = Motion.at_rest(other.skeleton).map(np.array)
    for values, placed in zip(rest.arrays(), other.arrays(), strict=True):
        values[:, OBJECT] = placed[0, OBJECT]
    source, body = Body.performing(motion, anatomy), Body.resting(rest, roles, other)
    check_bodies(source, body)
    return retarget(
        motion, source, body, automatic_map(source, body), Kept(), None, progress
    ).motion


def check_bodies(source: Body, target: Body) -> None:
    for body, rig, way in ((source, "source", "Bone Roles"), (target, "target", "Bone Map")):
        if not body.anatomy.legs:
            raise UserError(
                f"No two legs were found on the {rig}: choose its thighs and shins under {way}"
            )
        if not np.linalg.det(body.poses.axes[0, body.anatomy.hips]) > 0:
            raise UserError(f"The {rig} is mirrored or scaled to nothing: apply or clear its scale")
    if not is_a_pose(target.poses, target.anatomy):
        raise UserError("The target's rest pose is no T-pose or A-pose: apply one as its rest pose")
    if source.anatomy.arms and target.anatomy.arms and source.on_all_fours != target.on_all_fours:
        raise UserError("One rig stands on two legs and the other on four: choose a like target")


def retarget(
    motion: Motion,
    source: Body,
    target: Body,
    bone_map: BoneMap,
    kept: Kept,
    contacts: Contacts | None = None,
    progress: Progress = silent,
    styled: Styled | None = None,
) -> Retargeted:
    """The target performing `motion`, with its timing. The target's object stays where it is."""
    check_bodies(source, target)
    motion, styled = rehung(motion, source.skeleton), styled or Styled()
    adjustments = styled.adjustments
    theirs, ours = source.skeleton.names, target.skeleton.names
    pairs = {ours.index(own): theirs.index(other) for own, other in bone_map.items() if other}

    def are_mapped(limbs: tuple[Limb, ...]) -> bool:
        return bool(limbs) and all({limb.upper, limb.lower} <= pairs.keys() for limb in limbs)

    contacts = contacts or find_contacts(motion, source.anatomy)
    planted = contacts.mask(motion).reshape(-1, 2, 2)
    progress(0.1)
    up = source.anatomy.up if source.anatomy.up @ target.anatomy.up > 0.5 else Z_UP
    anatomy, scaling = replace(target.anatomy, up=up), Scaling.between(motion, source, target, up)
    scaling = replace(scaling, home=scaling.home + adjustments.feet_up * up)
    poses = forward(motion)
    turns = with_flat_feet(turns_from_t_pose(motion, poses, source), source, target, planted.min(2))
    if kept.feet and kept.skin:
        turns = with_long_feet(turns, poses, source, target, kept.skin)
    progress(0.2)
    result = with_turns(rotations.multiply(scaling.upright, turns), source, target, pairs, motion)
    fingers = _finger_poses(motion, source, target, styled.hands)
    result = with_hand_pose(result, fingers, np.ones(len(result)))
    result = with_rest_turns(result, target, adjustments)
    progress(0.3)

    their_soles, our_soles = source.soles, target.soles
    ankle = (our_soles.heights - scaling.factor * their_soles.heights)[:, 0].mean()
    path = scaling(centre(poses, source.anatomy.legs)) + ankle * up
    result = carried(result, anatomy, path)
    work = None
    if source.anatomy.arms and are_mapped(anatomy.arms) and len(motion) > 1:
        work = Handwork.of(poses, source, kept.boxes, motion.rate)
        places = rotations.rotate(scaling.upright, work.places)
        work = replace(work, places=places, touching=work.touching * kept.touching_hands)
        if work.holding.any():
            result = carried(result, anatomy, path + way_to_objects(result, target, work, up))
    stance = np.asarray(planted.any(axis=2))
    result = with_offsets(result, anatomy, adjustments, stance)
    progress(0.4)

    if kept.feet and are_mapped(anatomy.legs):
        outlines = scaling(np.stack(their_soles.outlines(poses, source.anatomy.up), axis=1))
        points = their_soles.joints(poses)[:, :, :2]
        pivots = points.copy()
        pivots[:, :, 0] -= their_soles.heights[:, :1] * their_soles.ups(poses)
        levels = (outlines @ up).min(axis=2)
        prints = Footprints(scaling(points), scaling(pivots), levels, planted, scaling.factor)
        result = _with_feet(
            result, anatomy, our_soles, prints, ground_plane.pieces(motion, source.anatomy)
        )
        if kept.skin:
            floor = Floor(float(scaling.home @ up))
            result = on_soles(result, anatomy, kept.skin, floor, (motion, source.anatomy, contacts))
    progress(0.6)
    holds, misses = bool(work and work.holding.any()), np.zeros(len(result))
    if work:
        stays_a_loop = is_loop(result, anatomy) and not holds
        result, misses = keep_hands(result, target, anatomy, work, stage(progress, 0.6, 0.8))
        result = closed(result, [anatomy.hips]) if stays_a_loop else result
    copied = pairs.keys() - adjustments.bones(target)
    far_off = strays(poses, source.anatomy, forward(result), anatomy, scaling.upright, copied)
    stuck = None
    if styled.limbs_out and anatomy.arms:
        holding, told = work.holding if work else None, stage(progress, 0.8, 1)
        cleared = keep_clear(result, anatomy, styled.skin, stance, holding, told)
        result, stuck = cleared.motion, cleared.stuck(anatomy)
    posed = (*adjustments.turns, *(ours[bone] for bone in fingers))
    result = rehung(result, target.tree or target.skeleton)
    return Retargeted(result, scaling.factor, holds, misses, far_off, posed, stuck)


def _finger_poses(
    motion: Motion, source: Body, target: Body, hands: tuple[str, str]
) -> dict[int, Array]:
    posed: dict[int, Array] = {}
    for side, pose in enumerate(hands[: len(target.anatomy.arms)]):
        if pose and not (source.fingers and has_captured_fingers(motion, source.fingers[side])):
            posed |= hand_pose(target.reference, target.anatomy, side, pose)
    return posed


def _with_feet(
    motion: Motion,
    anatomy: Anatomy,
    soles: Soles,
    prints: Footprints,
    pieces: list[tuple[int, int]],
) -> Motion:
    if len(pieces) == 1 and is_loop(motion, anatomy):
        return cyclically(
            lambda cycles, samples: keep_feet(cycles, anatomy, soles, prints.repeated(samples)),
            motion,
            anatomy,
        )
    return concatenate([keep_feet(motion.cut(*p), anatomy, soles, prints.cut(*p)) for p in pieces])
