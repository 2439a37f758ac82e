"""Where a motion is on the ground, and moving it there.

A level vector is a complex number, so that a turn about `up` is a product.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array
from .anatomy import Anatomy
from .breaks import find_breaks

STILL = 1e-3  # sizes: a bone that stays within this does not travel
CARRIED_SHARE = 0.5  # of the hips' travel, which a bone above them must have to carry it
SAMPLES = 500  # poses that are looked at to tell what travels
FACING_SECONDS = 0.25  # at the start, over which the facing is averaged
STRAIGHT = 0.25  # radians between facing and travel that the swing of the hips explains


def level_axes(up: Array) -> Array:
    """(2, 3): the real and the imaginary direction on the ground; X and Y when up is Z."""
    real = np.abs(np.roll(up, 1))
    return np.array([real, np.cross(up, real)])


def level(vectors: Array, up: Array) -> Array:
    """The level parts of vectors (..., 3), as complex numbers."""
    real, imaginary = level_axes(up)
    return vectors @ real + 1j * (vectors @ imaginary)


def spatial(numbers: Array, up: Array) -> Array:
    """Level vectors (..., 3) from complex numbers."""
    return np.stack([np.real(numbers), np.imag(numbers)], axis=-1) @ level_axes(up)


def headings(poses: Poses, anatomy: Anatomy) -> Array:
    """The angle about `up` in which the hips face, without jumps of a full turn."""
    return np.unwrap(np.angle(level(anatomy.facing(poses), anatomy.up)))


def extent(points: Array, up: Array) -> Array:
    """How far each of the points (frames, ..., 3) ranges over the ground."""
    numbers = level(points, up)
    return np.hypot(np.ptp(numbers.real, axis=0), np.ptp(numbers.imag, axis=0))


def only_bones(motion: Motion, bones: list[int]) -> Motion:
    """The motion of these bones alone. They are in order, and include all their parents."""
    whole = motion.skeleton
    skeleton = Skeleton(
        tuple(whole.names[bone] for bone in bones),
        (-1, *(bones.index(whole.parents[bone]) for bone in bones[1:])),
        whole.rest_rotations[bones],
        whole.rest_offsets[bones],
        whole.tips[bones],
        whole.placement,
    )
    return replace(motion.map(lambda values: values[:, bones]), skeleton=skeleton)


def chain_poses(motion: Motion, bone: int) -> Poses:
    """The poses of the bones from OBJECT down to `bone` alone, which is the last of them."""
    return forward(only_bones(motion, motion.skeleton.chain(bone)))


def carrier(motion: Motion, anatomy: Anatomy) -> int:
    """The bone that carries the travel: the object, a root bone, or else the hips."""
    extents = extent(chain_poses(motion.thinned(SAMPLES), anatomy.hips).heads, anatomy.up)
    enough = extents > max(CARRIED_SHARE * extents[-1], STILL * anatomy.size)
    return motion.skeleton.chain(anatomy.hips)[enough.argmax() if enough.any() else -1]


def side_branches(skeleton: Skeleton, bone: int) -> list[int]:
    """The bones that hang from those above `bone` and do not lead to it."""
    chain = skeleton.chain(bone)
    return [
        other
        for other, parent in enumerate(skeleton.parents)
        if parent in chain[:-1] and other not in chain
    ]


def travellers(motion: Motion, anatomy: Anatomy, bone: int | None = None) -> list[int]:
    """The carrier (or `bone`), and the bones beside it that travel too, such as IK targets."""
    bone = carrier(motion, anatomy) if bone is None else bone
    sample = motion.thinned(SAMPLES)
    return [bone] + [
        side
        for side in side_branches(motion.skeleton, bone)
        if extent(chain_poses(sample, side).heads[:, -1], anatomy.up) > STILL * anatomy.size
    ]


def posed(motion: Motion, bone: int, heads: Array, axes: Array | None = None) -> Motion:
    """The motion with a bone's head and, if given, its axes at these places in the world."""
    skeleton = motion.skeleton
    if bone == OBJECT:
        origin, above = skeleton.placement[:3, 3], skeleton.placement[:3, :3]
    else:
        parents = chain_poses(motion, skeleton.parents[bone])
        origin, above = parents.heads[:, -1], parents.axes[:, -1]
    inward = np.linalg.pinv(above[0] if (above == above[0]).all() and above.ndim == 3 else above)
    rest = rotations.to_matrix(skeleton.rest_rotations[bone])
    offsets = (inward @ (heads - origin)[..., None])[..., 0] - skeleton.rest_offsets[bone]
    translations = motion.translations.copy()
    translations[:, bone] = offsets @ rest
    if axes is None:
        return replace(motion, translations=translations)
    scales = motion.scales[:, bone, None]
    turns = rotations.from_matrix(rest.T @ inward @ axes / np.where(scales == 0, 1, scales))
    quats = motion.rotations.copy()
    turns[0] = rotations.nearest(turns[0], quats[0, bone])
    quats[:, bone] = rotations.continuous(turns)
    return replace(motion, rotations=quats, translations=translations)


def moved(motion: Motion, bones: list[int], up: Array, turn: Array | float, shift: Array) -> Motion:
    """Turns the bones about the world's origin, then shifts them; both may vary by frame."""
    return _transformed(motion, bones, rotations.about(up, turn), shift)


def carried(motion: Motion, anatomy: Anatomy, shift: Array, turn: Array | float = 0.0) -> Motion:
    """`moved`, for the whole body. The hips take the rise, so a root bone stays on the ground."""
    up = anatomy.up
    rise = (shift @ up)[..., None] * up
    if np.any(turn) or np.any(shift - rise):
        motion = moved(motion, travellers(motion, anatomy), up, turn, shift - rise)
    if np.any(rise):
        motion = moved(motion, travellers(motion, anatomy, anatomy.hips), up, 0.0, rise)
    return motion


def tipped(motion: Motion, anatomy: Anatomy, turn: Array, pivot: Array) -> Motion:
    """The whole body turned by a quaternion about a point. A root bone stays upright."""
    bones = travellers(motion, anatomy, anatomy.hips)
    return _transformed(motion, bones, turn, pivot - rotations.rotate(turn, pivot))


def _transformed(motion: Motion, bones: list[int], turn: Array, shift: Array) -> Motion:
    matrices, turns = rotations.to_matrix(turn), np.any(turn[..., 1:])
    for bone in bones if turns or np.any(shift) else []:
        poses = chain_poses(motion, bone)
        heads = (matrices @ poses.heads[:, -1, :, None])[..., 0] + shift
        motion = posed(motion, bone, heads, matrices @ poses.axes[:, -1] if turns else None)
    return motion


def pieces(motion: Motion, anatomy: Anatomy) -> list[tuple[int, int]]:
    """The half-open ranges of samples between the motion's breaks."""
    return list(pairwise([0, *find_breaks(motion, anatomy).tolist(), len(motion)]))


def setting_out(motion: Motion, anatomy: Anatomy) -> tuple[complex, float]:
    """Where the hips start, and the heading: their facing, or their way if that is straight ahead.

    A T-pose in front is not the start.
    """
    up, count = anatomy.up, max(round(FACING_SECONDS * motion.rate), 1)
    ranges = pieces(motion, anatomy)
    first, stop = next(((a, b) for a, b in ranges if b - a > count), ranges[0])
    heading = headings(forward(motion.cut(first, min(first + count, stop))), anatomy).mean()
    path = level(chain_poses(motion.cut(first, stop), anatomy.hips).heads[:, -1], up)
    way = path[-1] - path[0]
    ahead = abs(way) > anatomy.size and abs(np.angle(way * np.exp(-1j * heading))) < STRAIGHT
    if ahead and np.ptp((path / way).imag) < STRAIGHT / 4:
        heading = np.angle(way)
    return complex(path[0]), float(heading)


def to_origin(
    motion: Motion, anatomy: Anatomy, start: tuple[complex, float] | None = None
) -> Motion:
    """The motion `setting_out` over the origin, at its own height, and along -Y when up is Z."""
    place, heading = start or setting_out(motion, anatomy)
    turn = -np.pi / 2 - heading
    shift = -spatial(place * np.exp(1j * turn), anatomy.up)
    return moved(motion, travellers(motion, anatomy), anatomy.up, turn, shift)
