"""A motion equaliser, after Bruderlin and Williams, "Motion Signal Processing" (1995)."""

from dataclasses import replace

import numpy as np

from ..blending.features import roams
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import cyclically, is_loop
from ..body.limbs import Limb
from ..feet.contacts import Contacts, foot_points
from ..feet.leg_ik import place_feet
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, dot, ease, runs, unit
from ..numerics.progress import Progress, silent, stage
from .bands import below, mean_turn, scaled, scaled_turns
from .settings import Equalizer

MOST_GAIN = 10.0
RELEASE_SECONDS = 0.2  # over which a lifted foot comes to follow the equaliser
CLEARANCE = 0.5  # of its height over the floor, that a lifted foot keeps
SOFT_STOP = np.radians(8)  # before a straight elbow or knee, from where it is slowed
BENDS = np.radians(1)  # the deviation below which a hinge shows no axis


def equalize(
    motion: Motion,
    anatomy: Anatomy,
    settings: Equalizer,
    bones: Array | None = None,
    contacts: Contacts | None = None,
    progress: Progress = silent,
) -> Motion:
    """Only `bones` (a mask) are filtered. With `contacts`, planted feet stay where they are."""
    if not all(abs(gain) <= MOST_GAIN for gain in settings.gains):
        raise UserError(f"Each gain must be within {MOST_GAIN:g} of zero: 1 changes nothing")
    if not (np.diff([0, *settings.edges]) > 0).all():
        raise UserError("The bands overlap: put each edge above zero, and above the one before it")
    if all(gain == 1 for gain in settings.gains):
        return motion
    chosen = np.ones(len(motion.skeleton), bool) if bones is None else bones
    planted = contacts.mask(motion) if contacts and anatomy.legs else None
    free = roams(forward(motion.thinned(ground_plane.SAMPLES)), anatomy)

    def change(part: Motion, samples: Array, report: Progress = progress) -> Motion:
        if len(part) < 3:
            return part
        result = _filtered(part, anatomy, settings, chosen, free, stage(report, 0, 0.6))
        if planted is None:
            return result
        return _on_its_feet(result, part, anatomy, planted[samples], chosen)

    ranges = ground_plane.pieces(motion, anatomy)
    if len(ranges) == 1 and is_loop(motion, anatomy):
        return cyclically(change, motion, anatomy)
    parts = (
        change(motion.cut(a, b), np.arange(a, b), stage(progress, a / len(motion), b / len(motion)))
        for a, b in ranges
    )
    return concatenate(list(parts))


def _filtered(
    motion: Motion,
    anatomy: Anatomy,
    settings: Equalizer,
    chosen: Array,
    free: bool,
    progress: Progress,
) -> Motion:
    edges, gains = [edge / motion.rate for edge in settings.edges], settings.gains
    skeleton, hips, up = motion.skeleton, anatomy.hips, anatomy.up
    joints = skeleton.subtree(hips)[1:] if free else range(1, len(skeleton))
    result, poses = motion.map(np.array), forward(motion)
    for bone in (joint for joint in joints if chosen[joint]):
        progress(bone / len(skeleton))
        changes = (scaled_turns, scaled, scaled)
        for values, change in zip(result.arrays(), changes, strict=True):
            if np.ptp(values[:, bone], axis=0).any():
                values[:, bone] = change(values[:, bone], edges, gains)
    for limb in (*anatomy.arms, *anatomy.legs):
        if chosen[limb.lower]:
            old, new = motion.rotations[:, limb.lower], result.rotations[:, limb.lower]
            new[:] = _short_of_straight(new, old, limb, poses)
    if not (free and chosen[hips]):
        return result
    # Where the body goes, and which way it faces, is not style: those keep their lowest band.
    facing = rotations.about(up, below(ground_plane.headings(poses, anatomy), edges[0]))
    old = world_rotations(motion)[:, hips]
    new = scaled_turns(rotations.multiply(rotations.inverse(facing), old), edges, gains)
    turn = rotations.multiply(rotations.multiply(facing, new), rotations.inverse(old))
    heads = scaled(poses.heads[:, hips], edges, (1.0, *gains[1:]))
    return ground_plane.posed(result, hips, heads, rotations.to_matrix(turn) @ poses.axes[:, hips])


def _short_of_straight(new: Array, old: Array, limb: Limb, poses: Poses) -> Array:
    """An elbow's or a knee's rotations, kept from bending the wrong way."""
    upper, lower = unit(np.diff(limb.points(poses)[:, :3], axis=1)).swapaxes(0, 1)
    bend = np.arccos(np.clip(dot(upper, lower), -1, 1))
    if bend.std() < BENDS:
        return new
    turns = rotations.to_rotvec(rotations.multiply(old, rotations.inverse(mean_turn(old))))
    axis = unit((bend - bend.mean()) @ turns)
    wanted = bend + rotations.to_rotvec(rotations.multiply(new, rotations.inverse(old))) @ axis
    least = bend.min()
    room = np.clip(bend - least, 1e-9, SOFT_STOP)
    short = np.minimum(wanted - least - room, 0)
    return rotations.multiply(rotations.about(axis, room * np.tanh(short / room) - short), new)


def _on_its_feet(
    filtered: Motion, source: Motion, anatomy: Anatomy, planted: Array, chosen: Array
) -> Motion:
    """The source's footprints, with the filtered swing between them."""
    skeleton, up, legs = source.skeleton, anatomy.up, anatomy.legs
    ends = [leg.lower if leg.end is None else leg.end for leg in legs]
    if not any(chosen[skeleton.chain(end)[1:] + skeleton.subtree(end)].any() for end in ends):
        return filtered
    stance = planted[:, ::2] | planted[:, 1::2]
    freedom = np.column_stack([_freedom(side, source.rate) for side in stance.T]) * chosen[ends]
    old, new = (foot_points(forward(m), anatomy).reshape(-1, 2, 2, 3) for m in (source, filtered))
    feet = old + freedom[..., None, None] * (new - old)
    heights, floor = (old @ up).min(axis=2), (old @ up).min()
    sunk = floor + CLEARANCE * (heights - floor) - (feet @ up).min(axis=2)
    ankles = feet[:, :, 0] + np.maximum(sunk, 0)[..., None] * up
    before, after = (world_rotations(motion)[:, ends] for motion in (source, filtered))
    quats = filtered.rotations.copy()
    for side, leg in enumerate(legs):
        bones = skeleton.subtree(leg.upper)
        share = freedom[:, side, None]
        quats[:, bones] = rotations.slerp(source.rotations[:, bones], quats[:, bones], share)
    turned = rotations.slerp(before, after, freedom)
    return place_feet(replace(filtered, rotations=quats), anatomy, ankles, stance, turned)


def _freedom(stance: Array, rate: float) -> Array:
    """0 while the foot is down, rising to 1 with the time from the nearest contact."""
    freedom = np.zeros(len(stance))
    for first, stop in runs(~stance):
        released = ease(np.arange(1, stop - first + 1) / rate / RELEASE_SECONDS)
        freedom[first:stop] = (released if first else 1) * (
            released[::-1] if stop < len(stance) else 1
        )
    return freedom
