"""The network's guess at what the points did in a gap, from its ends and the rest of the body."""

import numpy as np

from ..numerics.arrays import Array, length, unit
from . import encoding, network
from .encoding import ARMS, HEAD, LEGS, NECK, PELVIS, POINTS, RATE
from .posing import frame

TRUNK = (PELVIS, NECK, HEAD, *(limb[0] for limb in LEGS + ARMS))
PARTS = (TRUNK, *(limb[1:] for limb in LEGS + ARMS))  # the trunk is lost only with all the others
STEP = 0.2  # leg lengths in one unit of the network's shifts
INPUTS = encoding.FEATURES + 5 * len(PARTS)


def guessed(points: Array, lost: Array) -> Array:
    """`lost` is (samples, parts). The mean over the take and its mirror image."""
    other = _guessed(encoding.mirrored(points), lost[:, [0, 2, 1, 4, 3]])
    return (_guessed(points, lost) + encoding.mirrored(other)) / 2


def posed_question(points: Array, lost: Array) -> tuple[Array, Array, Array]:
    """The points with a line through each gap, the view of those, and the network's inputs."""
    index = np.arange(len(lost)).reshape(-1, *[1] * (lost.ndim - 1))
    before = np.maximum.accumulate(np.where(lost, -1, index))
    after = np.minimum.accumulate(np.where(lost, len(lost), index)[::-1])[::-1]
    # A gap at an end of the take has only one side, which is held.
    before, after = np.where(before < 0, after, before), np.where(after == len(lost), before, after)
    before, after = (each.clip(0, len(lost) - 1) for each in (before, after))
    fraction = ((index - before) / np.maximum(after - before, 1) * (after > before)).astype("f4")

    def line(values: Array, part: int) -> Array:
        a, b = (np.take_along_axis(values, e[..., part, None, None], 0) for e in (before, after))
        return a + fraction[..., part, None, None] * (b - a)

    def swung(vectors: Array, part: int) -> Array:
        return unit(line(vectors, part)) * line(length(vectors)[..., None], part)

    vectors = encoding.segments(points)
    pelvis = line(points[..., :1, :], 0)[..., 0, :]
    vectors[..., TRUNK, :] = swung(vectors[..., TRUNK, :], 0)
    trunk = encoding.assembled(pelvis, vectors)
    for part, own in enumerate(PARTS[1:], 1):
        limbs = LEGS if part < 3 else ARMS
        local = swung(vectors[..., own, :] @ frame(points, limbs), part)
        local = local @ frame(trunk, limbs).swapaxes(-1, -2)
        vectors[..., own, :] = np.where(lost[..., part, None, None], local, vectors[..., own, :])
    lines = encoding.assembled(pelvis, vectors)
    view = encoding.view_of(lines)
    nearness = [np.exp(-np.abs(index - edge) / 4) for edge in (before, after)]
    clock = [each * lost for each in (1, 2 * fraction - 1, (after - before) / RATE, *nearness)]
    return lines, view, np.concatenate([encoding.features(lines, view), *clock], -1, dtype="f4")


def _guessed(points: Array, lost: Array) -> Array:
    lines, view, inputs = posed_question(points, lost)
    shifts = STEP * network.run(network.load("filler"), inputs).reshape(-1, POINTS, 3)
    return lines + shifts @ view.swapaxes(1, 2) * lost_points(lost)[..., None]


def lost_points(lost: Array) -> Array:
    """From (..., parts) to (..., points)."""
    return lost[..., [next(i for i, own in enumerate(PARTS) if p in own) for p in range(POINTS)]]
