"""A take reduced to what does not depend on place, heading, size, rate or rig."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.breaks import find_breaks
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, dot, length
from ..numerics.filters import blur
from ..numerics.progress import Progress
from . import landmarks

RATE = 30.0  # samples a second
READ_RATE = 55.0  # a faster take is thinned, to no less than this, before its poses are worked out
SOFTENING = 0.015  # seconds; keeps noise from aliasing
SHORTEST_PIECE = 0.5  # seconds between breaks; less is a stray pose, such as a T-pose first frame
ROOTED = 0.1  # sizes within which a rig without legs counts as fixed in place
CHUNK = 50_000  # bones times frames whose poses are held at once
SAMPLES = 200  # poses from which points and joints are chosen


@dataclass(frozen=True, eq=False)
class Descriptors:
    """Samples at `RATE`. Lengths are in body sizes; the axes are ahead, left and up."""

    points: Array  # (samples, points, 3), from the hips
    height: Array  # (samples,), of the hips
    velocity: Array  # (samples, 3), of the hips
    turning: Array  # (samples,), radians a second about the vertical
    angles: Array  # (samples, joints, 3), rotation vectors from the mean; largest joints first
    hard_cuts: tuple[float, ...]  # seconds
    has_four_limbs: bool  # then `landmarks` says which point is which
    is_biped: bool

    def __len__(self) -> int:
        return len(self.height)

    def span(self, start: float, end: float) -> slice:
        """The samples from `start` up to `end`, in seconds."""
        first, stop = (int(np.clip(np.ceil(time * RATE), 0, len(self))) for time in (start, end))
        return slice(first, stop)

    def pose(self, span: slice) -> Array:
        """(samples, channels): the points, then the height."""
        points = self.points[span].reshape(-1, 3 * self.points.shape[1])
        return np.column_stack([points, self.height[span]]).astype(float)


def local_mean(values: Array, seconds: float) -> Array:
    """A Gaussian mean along the descriptors' samples, with the ends held."""
    return blur(values, seconds * RATE, "held")


def slope(values: Array, rate: float) -> Array:
    """The change a second along axis 0."""
    return np.gradient(values, axis=0) * rate if len(values) > 1 else np.zeros_like(values)


def follow(motion: Motion, anatomy: Anatomy, progress: Progress) -> Descriptors:
    pieces = _lasting_pieces(motion, anatomy)
    hard_cuts = tuple((first - 0.5) / motion.rate for first, _ in pieces[1:])
    times = np.arange(int(motion.duration * RATE + 1e-6) + 1) / RATE
    read = _reader(motion.cut(pieces[0][0], pieces[-1][1]).thinned(SAMPLES), anatomy)
    step = max(int(motion.rate / READ_RATE), 1)
    chunk = max(int(CHUNK / len(motion.skeleton) * RATE * step / motion.rate), 1)
    margin = step * (int(4 * SOFTENING * motion.rate / step) + 4)
    parts = []
    for (first, stop), own in zip(
        pieces, np.split(times, np.searchsorted(times, hard_cuts)), strict=True
    ):
        for at in range(0, len(own), chunk):
            frames = np.clip(own[at : at + chunk] * motion.rate, first, stop - 1)
            low, high = max(int(frames[0]) - margin, first), min(int(frames[-1]) + margin, stop)
            part = motion.cut(low, high, step)
            softened = (blur(values, SOFTENING * part.rate) for values in read(part))
            parts.append([interpolate(v, (frames - low) / step).astype("f4") for v in softened])
            progress(frames[-1] / len(motion))
    points, height, velocity, turning, angles = map(np.concatenate, zip(*parts, strict=True))
    limbs = landmarks.has_four_limbs(anatomy)
    return Descriptors(
        points, height, velocity, turning, angles, hard_cuts, limbs, limbs and anatomy.is_biped
    )


def _lasting_pieces(motion: Motion, anatomy: Anatomy) -> list[tuple[int, int]]:
    breaks = find_breaks(motion, anatomy).tolist()
    pieces = list(pairwise([0, *breaks, len(motion)]))
    lasting = [(a, b) for a, b in pieces if b - a >= max(SHORTEST_PIECE * motion.rate, 2)]
    if sum(b - a for a, b in lasting) > len(motion) / 2:
        return lasting
    return [(0, len(motion))]  # stepped animation, which jumps all the time


def _reader(sample: Motion, anatomy: Anatomy) -> Callable[[Motion], list[Array]]:
    """What turns a continuous part of the take into its descriptors, at its own rate."""
    usual = forward(sample)
    bones = landmarks.spread_bones(usual, anatomy)
    joints = landmarks.main_joints(usual, sample.rotations, anatomy)
    quats = sample.rotations[:, joints]
    means = np.linalg.eigh(np.einsum("fji,fjk->jik", quats, quats))[1][..., -1]
    # An arm on a fixed shoulder has no heading: its swing about the vertical is the motion.
    drift = length(usual.heads[:, anatomy.hips].std(axis=0))
    rooted = not anatomy.legs and drift < ROOTED * anatomy.size
    fixed_ahead = anatomy.facing(usual)[0]

    def read(part: Motion) -> list[Array]:
        poses = forward(part)
        hips = poses.heads[:, anatomy.hips]
        if landmarks.has_four_limbs(anatomy):
            points = landmarks.limb_points(poses, anatomy)
        else:
            points = np.stack([poses.tail(bone) for bone in bones], axis=1)
        ahead = np.broadcast_to(fixed_ahead, hips.shape) if rooted else anatomy.facing(poses)
        left = np.cross(anatomy.up, ahead)
        axes = np.stack(np.broadcast_arrays(ahead, left, anatomy.up), axis=-1) / anatomy.size
        turns = rotations.multiply(rotations.inverse(means), part.rotations[:, joints])
        return [
            (points - hips[:, None]) @ axes,
            (hips @ anatomy.up - anatomy.floor) / anatomy.size,
            np.einsum("fi,fij->fj", slope(hips, part.rate), axes),
            dot(slope(ahead, part.rate), left),
            rotations.to_rotvec(turns),
        ]

    return read
