"""Left for right."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import cyclically, is_loop
from ..feet.contacts import Contacts, foot_points
from ..feet.leg_ik import place_feet
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from .symmetry import Symmetry, find_symmetry, reflection

FACING_SECONDS = 1.0  # about two steps, over which the hips' swing cancels
SQUARE = np.radians(3)  # from a world axis, within which a clip is meant to face along it
EVEN_LEGS = 1e-3  # sizes by which the feet may miss their images

Plane = tuple[Array, Array]  # its normal, and a point on it


def mirror(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None = None,
    like: Motion | None = None,
    plane: Plane | None = None,
) -> Motion:
    """The mirror image, which starts at the same place and faces the same way.

    With `contacts`, those of the source, legs of unequal length still leave mirrored footprints.
    A few poses are mirrored `like` the whole motion that they belong to.
    With a `plane`, the image is in that one.
    """
    whole, poses = like or motion, forward(motion)
    symmetry = find_symmetry(whole, anatomy)
    skeleton, hips = motion.skeleton, anatomy.hips
    normal, origin = plane or plane_of(whole, forward(like) if like else poses, anatomy)
    glass = reflection(normal)
    result = _swapped(motion, symmetry)
    # The bones that place the body are reflected in the world. One that is parked stays so.
    placing = sorted([*skeleton.chain(hips), *ground_plane.side_branches(skeleton, hips)])
    for bone in placing:
        twin = symmetry.twins.get(bone, bone)
        if bone == hips or any(np.ptp(v[:, twin], axis=0).max() > 1e-6 for v in whole.arrays()):
            heads = (poses.heads[:, twin] - origin) @ glass + origin
            axes = glass @ poses.axes[:, twin] @ symmetry.flips[bone]
            result = ground_plane.posed(result, bone, heads, axes)
        else:
            for new, old in zip(result.arrays(), motion.arrays(), strict=True):
                new[:, bone] = old[:, bone]
    if not (contacts and anatomy.legs):
        return result
    images = (foot_points(poses, anatomy)[:, [2, 0]] - origin) @ glass + origin
    misses = images - foot_points(forward(result), anatomy)[:, ::2]
    if length(misses).max() < EVEN_LEGS * anatomy.size:
        return result
    points = mirrored_contacts(contacts).mask(motion)
    planted = points[:, ::2] | points[:, 1::2]

    def stand(part: Motion, samples: Array) -> Motion:
        ankles = foot_points(forward(part), anatomy)[:, ::2] + misses[samples]
        return place_feet(part, anatomy, ankles, planted[samples])

    if is_loop(motion, anatomy):
        return cyclically(stand, result, anatomy)
    return stand(result, np.arange(len(result)))


def mirrored_contacts(contacts: Contacts) -> Contacts:
    return Contacts(contacts.spans[2:] + contacts.spans[:2])


def _swapped(motion: Motion, symmetry: Symmetry) -> Motion:
    """Each bone does in its parent's space what its twin did, reflected."""
    skeleton, result = motion.skeleton, motion.map(np.array)
    rests = rotations.to_matrix(skeleton.rest_rotations)
    for bone, twin in symmetry.twins.items():
        if bone:
            flip = symmetry.flips[bone]
            outer = rests[bone].T @ symmetry.flips[skeleton.parents[bone]].T @ rests[twin]
            # Two reflections make a rotation, and so do their negatives, which are rotations.
            before, after = rotations.from_matrix(-outer), rotations.from_matrix(-flip)
            turns = rotations.multiply(motion.rotations[:, twin], after)
            result.rotations[:, bone] = rotations.multiply(before, turns)
            result.translations[:, bone] = motion.translations[:, twin] @ outer.T
            result.scales[:, bone] = motion.scales[:, twin] @ flip**2
    return result


def plane_of(motion: Motion, poses: Poses, anatomy: Anatomy) -> Plane:
    """The upright mirror through its start. A T-pose in front is not the start."""
    up, count = anatomy.up, max(round(FACING_SECONDS * motion.rate), 1)
    ranges = ground_plane.pieces(motion, anatomy)
    longest = max(ranges, key=lambda ends: ends[1] - ends[0])
    first, stop = next(((a, b) for a, b in ranges if b - a > count), longest)
    hips = poses.heads[first:stop, anatomy.hips]
    left, right = (poses.heads[:, limb.upper] for limb in anatomy.legs or anatomy.arms)
    ahead = ground_plane.level(np.cross(left - right, up), up)
    heading = np.angle(ahead[first:stop][:count].sum())
    path = ground_plane.level(hips - hips[0], up)
    way = path[-1]
    if (
        abs(way) > anatomy.size
        and abs(np.angle(way * np.exp(-1j * heading))) < ground_plane.STRAIGHT
        and np.ptp((path / way).imag) < ground_plane.STRAIGHT / 4
    ):
        heading = np.angle(way)
    square = np.round(heading / (np.pi / 2)) * np.pi / 2
    heading = square if abs(heading - square) < SQUARE else heading
    return ground_plane.spatial(1j * np.exp(1j * heading), up), hips[0]
