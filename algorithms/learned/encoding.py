"""The one encoding of a biped's motion: 17 points, found through the bone roles.

Points are (samples, ..., 17, 3) at `RATE`, in leg lengths, with Z up. They depend on no rest pose,
bone roll, name or unit. Training puts its batch between the samples and the points.
"""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Z_UP, Anatomy
from ..body.limbs import tail
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, length, unit
from ..numerics.filters import blur

RATE = 24.0  # samples a second: the corpus's
PELVIS, NECK, HEAD = 0, 1, 2  # amid the hip joints, amid the shoulders, and the head's tail
LEGS = ((3, 4, 5, 6), (7, 8, 9, 10))  # left and right: hip, knee, ankle, ball of the foot
ARMS = ((11, 12, 13), (14, 15, 16))  # shoulder, elbow, wrist
PARENTS = (0, 0, 1, 0, 3, 4, 5, 0, 7, 8, 9, 1, 11, 12, 1, 14, 15)
TWINS = (0, 1, 2, *LEGS[1], *LEGS[0], *ARMS[1], *ARMS[0])
POINTS = len(PARENTS)

STEADY = 0.3  # seconds over which the heading is averaged, so that wobble does not turn the view
BANDS = (0.06, 0.2)  # seconds; a point's distance from its means over these is a feature
FEATURES = 3 * (POINTS - 1) + 3 * POINTS * (1 + len(BANDS))
CHUNK = 50_000  # bones times frames whose poses are held at once


def knows(anatomy: Anatomy) -> bool:
    return anatomy.is_biped and bool(anatomy.arms)


def world_points(poses: Poses, anatomy: Anatomy) -> Array:
    """(frames, 17, 3), in the world's axes and units."""
    legs = [leg.points(poses) for leg in anatomy.legs]
    arms = [arm.points(poses)[:, :3] for arm in anatomy.arms]
    pelvis, neck = ((left[:, :1] + right[:, :1]) / 2 for left, right in (legs, arms))
    head = neck if anatomy.head is None else tail(poses, anatomy.head)[:, None]
    return np.concatenate([pelvis, neck, head, *legs, *arms], axis=1)


@dataclass(frozen=True, eq=False)
class Encoded:
    points: Array  # float32; the last sample is at the take's end or just after it
    to_world: Array  # (3, 3): a row of `points` times this is a vector in the world


def encode(motion: Motion, anatomy: Anatomy) -> Encoded:
    """The motion must be finite, and of a body that `knows` accepts."""
    chunk = max(CHUNK // len(motion.skeleton), 1)
    parts = (motion.cut(first, first + chunk) for first in range(0, len(motion), chunk))
    points = np.concatenate([world_points(forward(part), anatomy) for part in parts])
    leg = float(np.median(length(segments(points)[:, LEGS[0][1:3]]).sum(axis=1))) or 1.0
    upright = rotations.to_matrix(rotations.between(anatomy.up, Z_UP))
    points = (points - points[0, PELVIS]) @ upright.T / leg
    return Encoded(at_model_rate(points, motion.rate).astype(np.float32), upright * leg)


def at_model_rate(values: Array, rate: float) -> Array:
    step = rate / RATE
    if step > 1.5:  # against aliasing; this much leaves 97% at 3 Hz
        values = blur(values, 0.3 * step)
    count = int(np.ceil((len(values) - 1) / step - 1e-3)) + 1
    return interpolate(values, np.arange(count) * step)


def at_rate_of(motion: Motion, values: Array) -> Array:
    return interpolate(values, np.arange(len(motion)) * RATE / motion.rate)


def segments(points: Array) -> Array:
    """From each point's parent to it. The pelvis has none, and gets zero."""
    return points - points[..., PARENTS, :]


def assembled(pelvis: Array, vectors: Array) -> Array:
    """The reverse of `segments`."""
    points = vectors.copy()
    points[..., PELVIS, :] = pelvis
    for point in range(1, POINTS):
        points[..., point, :] += points[..., PARENTS[point], :]
    return points


def mirrored(points: Array) -> Array:
    """Left for right. It serves for displacements too."""
    return points[..., TWINS, :] * np.array([-1, 1, 1], points.dtype)


def view_of(points: Array) -> Array:
    """(samples, ..., 3, 3), whose columns are the body's level left, its back, and up."""
    across = sum(unit(points[..., a[0], :] - points[..., b[0], :]) for a, b in (LEGS, ARMS))
    left = unit(_mean(np.asarray(across)[..., :2], STEADY) + np.array([1e-6, 0], points.dtype))
    view = np.zeros((*left.shape[:-1], 3, 3), points.dtype)
    view[..., :2, 0], view[..., 2, 2] = left, 1
    view[..., 0, 1], view[..., 1, 1] = -left[..., 1], left[..., 0]
    return view


def features(points: Array, view: Array) -> Array:
    """(samples, ..., FEATURES): directions, velocities, and last the `BANDS`, each of size near 1.

    The squashing keeps slight motion legible beside violent motion.
    """
    velocity = np.diff(points, axis=0, prepend=points[:1]) * RATE
    moving = [velocity, *((points - _mean(points, band)) * (2 / band) for band in BANDS)]
    squashed = [each / np.sqrt(0.25 + length(each))[..., None] for each in moving]
    vectors = np.concatenate([unit(segments(points)[..., 1:, :]), *squashed], axis=-2) @ view
    return vectors.reshape(*points.shape[:-2], FEATURES)


def _mean(values: Array, seconds: float) -> Array:
    return blur(values, seconds * RATE, "held", cut=3).astype(values.dtype)
