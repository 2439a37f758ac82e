"""Batches of windows from the clips, each at another speed, on another body, and maybe mirrored."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..algorithms.learned import encoding
from ..algorithms.learned.encoding import ARMS, HEAD, LEGS, NECK, POINTS, TWINS
from ..algorithms.motion import rotations
from ..algorithms.motion.resampling import interpolate
from ..algorithms.numerics.arrays import Array, length, runs, unit
from .sources import Clip

GLITCH = 0.3  # leg lengths of second difference; the corpus's README gives 30 cm
SHORTEST = 24  # samples

# How bodies and rigs differ in each segment: the deviation of the logarithm of its length, and of
# its direction in radians. Set by eye from the rigs of CMU, Kinect, Xsens and Mixamo.
_LEG, _ARM = [(0.25, 0), (0.06, 0.03), (0.06, 0.03), (0.25, 0.2)], [(0.15, 0), *[(0.1, 0.04)] * 2]
LENGTHS, BENDS = np.array([(0, 0), (0.12, 0.06), (0.25, 0.15), *_LEG * 2, *_ARM * 2]).T
RIGHT = [*LEGS[1], *ARMS[1]]


def without_glitches(clips: Sequence[Clip]) -> list[Array]:
    """The stretches of optical captures between their own faults."""
    pieces = []
    for clip in clips:
        if clip.error is None and len(clip.points) >= SHORTEST:
            jolts = length(np.diff(clip.points, 2, axis=0)).max(axis=1)
            pieces += [clip.points[a + 1 : b + 1] for a, b in runs(jolts < GLITCH)]
    return [piece for piece in pieces if len(piece) >= SHORTEST]


def chances(pieces: Sequence[Array]) -> Array:
    """By length, and by liveliness, as much of a corpus is standing about."""
    lively = [len(p) * (0.01 + length(np.diff(p, axis=0)).mean()) ** 0.7 for p in pieces]
    return np.array(lively) / sum(lively)


def window(rng: Generator, values: Array, size: int) -> tuple[Array, int]:
    """`size` samples, and how many of them lie in the clip. After those, the last is held."""
    speed = float(np.exp(rng.normal(0.03, 0.14)))
    count = min(size, int((len(values) - 1) / speed) + 1)
    needed = int(np.ceil((count - 1) * speed)) + 1
    first = rng.integers(max(len(values) - needed, 0) + 1)
    positions = np.minimum(np.arange(size), count - 1) * speed
    part = interpolate(values[first : first + needed], positions).astype(np.float32)
    return (encoding.mirrored(part) if rng.random() < 0.5 else part), count


def batch(rng: Generator, pieces: Sequence[Array], size: int) -> tuple[Array, Array]:
    """Points (size, pieces, 17, 3), and which samples (size, pieces) lie in their clips."""
    windows, counts = zip(*(window(rng, piece, size) for piece in pieces), strict=True)
    return on_other_bodies(rng, np.stack(windows, axis=1)), np.arange(size)[:, None] < counts


def on_other_bodies(rng: Generator, points: Array) -> Array:
    count = points.shape[1]
    stretch, bends = rng.normal(size=(2, count, POINTS))
    for values in (stretch, bends):
        values[:, RIGHT] = values[:, np.take(TWINS, RIGHT)]
    stretch = np.exp(stretch * LENGTHS)
    for optional in ([HEAD], [leg[3] for leg in LEGS]):
        stretch[:, optional] *= rng.random((count, 1)) > 0.04
    stretch[:, NECK] *= 1.1  # the corpus's one body has a short trunk
    vectors = encoding.segments(points)
    left = unit(vectors[:, :, LEGS[0][0]])[:, :, None]
    vectors = turned(vectors, left * (bends * BENDS)[..., None].astype(np.float32))
    vectors *= stretch[..., None].astype(np.float32)
    pelvis = points[:, :, 0] - points[0, :, 0]
    pelvis[..., :2] *= rng.random((count, 1)) > 0.06  # captured on the spot
    tilts = rng.normal(0, 0.07, (count, 3)) * (1, 1, 0) * (rng.random((count, 1)) < 0.3)
    tilted = rotations.to_matrix(rotations.from_rotvec(tilts)).astype(np.float32)
    return encoding.assembled(pelvis, vectors) @ tilted


def turned(vectors: Array, turns: Array) -> Array:
    """By small rotation vectors."""
    return unit(vectors + np.cross(turns, vectors)) * length(vectors)[..., None]
