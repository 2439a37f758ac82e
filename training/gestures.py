"""Made-up examples of actions that the corpus has few performers of, acted by its standing bodies.

Angles are in radians, and their ranges are guesses at how people differ.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from ..algorithms.learned import encoding
from ..algorithms.learned.encoding import ARMS, HEAD, LEGS, NECK, PELVIS, POINTS, RATE
from ..algorithms.learned.posing import frame
from ..algorithms.motion import rotations
from ..algorithms.numerics.arrays import Array, ease, length, unit
from ..algorithms.numerics.filters import blur
from .errors import noise
from .windows import turned

ARM_POINTS = tuple(point for arm in ARMS for point in arm[1:])
THIGHS, SHINS, ANKLES = ((LEGS[0][at], LEGS[1][at]) for at in (1, 2, 2))
UPPER_BODY = (NECK, HEAD, *ARMS[0], *ARMS[1])
LEFT, BACK, UP = np.eye(3)  # a positive turn about LEFT bows the trunk, and swings a leg back
GRAVITY = 11.5  # leg lengths a second squared


def waving(rng: Generator, points: Array) -> Array:
    """One forearm or both are up, and swing from side to side one to three times a second."""
    phase = 2 * np.pi * _cycles(rng, len(points), rng.uniform(0.9, 3))
    lift, swing = rng.uniform(0.4, 2.4), rng.uniform(0.15, 0.8) * np.sin(phase)
    upper = lift + swing * rng.uniform(0, 0.9) * (lift > 1.2)
    angles = np.stack([upper, rng.uniform(2.2, 3.3) + swing], axis=1)
    return _with_arms_out(rng, points, angles, rng.uniform(0, (1.2, 0.7)), rng.random() < 0.35)


def stretching(rng: Generator, points: Array) -> Array:
    """Both arms go slowly up and stay, while the trunk arches or leans."""
    depth = ease(0.9 + np.sin(2 * np.pi * _cycles(rng, len(points), rng.uniform(0.12, 0.3))))
    upper = rng.uniform(0.6, 1.6) * (1 - depth) + rng.uniform(1.6, 2.9) * depth
    angles = np.stack([upper, upper + rng.uniform(0, 2.2) * (1 - rng.uniform(0.3, 1) * depth)], 1)
    points = _with_arms_out(rng, points, angles, rng.uniform(-0.3, 0.4, 2), both=True)
    lean = rng.normal(0, 0.25) * BACK - rng.uniform(0, 0.3) * LEFT
    return _bent(points, {UPPER_BODY: np.outer(depth, lean)})


def throwing(rng: Generator, points: Array) -> Array:
    """The hand is drawn back beside the head, and whips over and down as the trunk turns."""
    size, (back, whip) = len(points), rng.uniform((0.4, 0.12), (0.9, 0.3))
    keys = rng.uniform(0.35, 0.65) * size / RATE + np.array([-back - whip, -whip, 0, whip, 1])
    poses = [  # the ways of the upper arm and the forearm, then the trunk's bow and twist
        [(0.2, -0.2, -1), (-0.3, -1, 0.2), (0, 0, 0)],
        [(1, 0.4, 0), (0.1, 0.5, 1), (-0.1, 0, 0.8)],
        [(0.7, -0.6, 0.5), (0.1, -0.4, 1), (0.1, 0, 0)],
        [(0, -1, -0.3), (-0.4, -1, -0.4), (0.3, 0, -0.5)],
        [(0.1, -0.1, -1), (-0.1, -0.5, -0.8), (0, 0, 0)],
    ]
    columns = (np.array(poses) + rng.normal(0, 0.15, (5, 3, 3))).reshape(5, -1).T
    curves = [np.interp(np.arange(size) / RATE, keys, each) for each in columns]
    ways = blur(np.transpose(curves), 1.0, "held").reshape(size, 3, 3)
    points = _bent(points, {UPPER_BODY: ways[:, 2] * rng.uniform(0.4, 1.1)})
    return _with_arm(points, ARMS[0], ways[:, :2])


def squatting(rng: Generator, points: Array) -> Array:
    """Down and up again over feet that stay, with the weight above them."""
    depth = ease(0.5 + 0.6 * np.sin(2 * np.pi * _cycles(rng, len(points), rng.uniform(0.25, 0.8))))
    angles = rng.uniform((-1.7, 0.35, 0.15, -1.6), (-0.9, 0.7, 0.8, 0))
    parts = THIGHS, SHINS, (NECK, HEAD), ARM_POINTS
    return _bent(points, {p: np.outer(a * depth, LEFT) for p, a in zip(parts, angles, strict=True)})


def sitting(rng: Generator, points: Array) -> Array:
    """Seated with the feet well ahead, and perhaps getting there or leaving."""
    times = np.arange(len(points))[:: rng.choice([-1, 1])] / RATE
    depth = ease((times + rng.uniform(0, 3)) / rng.uniform(0.8, 1.5))
    bow = rng.uniform(-0.2, 0.5) * depth + rng.uniform(1, 3) * depth * (1 - depth)
    thigh, shin, arms = rng.uniform((-1.5, -0.7, -0.7), (-0.7, 0.1, -0.2))
    bends = {
        THIGHS: thigh * depth,
        SHINS: shin * depth,
        (NECK, HEAD): bow,
        ARM_POINTS: arms * depth,
    }
    return _bent(points, {part: np.outer(angle, LEFT) for part, angle in bends.items()})


def kicking(rng: Generator, points: Array) -> Array:
    """The thigh swings up, to the front or the side, and the shin whips after it."""
    period, quick = rng.uniform(1.1, 2.4), rng.uniform(0.13, 0.3)
    times = (_cycles(rng, len(points), 1 / period) % 1 - 0.5) * period / quick
    lift, cocked = np.exp(-(times**2) / 2), np.exp(-((times + 1.2) ** 2))
    cocked += rng.uniform(0, 1) * np.exp(-((times - 1.2) ** 2))
    axis = unit(-LEFT - abs(rng.normal(0, 0.6)) * BACK)
    thigh = rng.uniform(0.7, 1.9) * lift - rng.uniform(0, 0.4) * np.exp(-((times + 2) ** 2))
    bends = {
        LEGS[0][1:2]: np.outer(thigh, axis),
        LEGS[0][2:]: np.outer(thigh - rng.uniform(0.5, 1.7) * cocked, axis),
        UPPER_BODY: np.outer(lift * rng.uniform(0, 0.4), axis),
    }
    return _bent(points, bends, ANKLES[1:])


def jumping(rng: Generator, points: Array, tuck: float = 0.0) -> Array:
    """Free flight, and knees that give between flights. `tuck` holds the left foot up."""
    flight, stance = rng.uniform((0.12, 0.22), (0.42, 0.5))
    times = _cycles(rng, len(points), 1 / (flight + stance)) % 1 * (flight + stance)
    give = np.maximum(np.sin(np.pi * (times - flight) / stance), 0) * (times > flight)
    knee = 0.1 + rng.uniform(0.25, 0.7) * give
    thighs = -knee, -knee * (not tuck) - tuck * rng.uniform(-0.1, 0.7)
    bends = {LEGS[1][1:2]: thighs[0], LEGS[1][2:3]: knee, (NECK, HEAD): rng.uniform(0, 0.5) * knee}
    bends |= {LEGS[0][1:2]: thighs[1], LEGS[0][2:]: thighs[1] + tuck if tuck else knee}
    result = _bent(points, {p: np.outer(angle, LEFT) for p, angle in bends.items()}, ANKLES[1:])
    rise = np.maximum(GRAVITY / 2 * times * (flight - times), 0) + 0.06 * (1 - give) ** 2
    drift = np.outer(np.arange(len(points)) / RATE, rng.normal(0, 0.25, 3) * (1, 1, 0))
    return result + (np.outer(rise, UP) + drift)[:, None]


def hopping(rng: Generator, points: Array) -> Array:
    return jumping(rng, points, rng.uniform(0.8, 1.8))


def with_arms_of(points: Array, other: Array) -> Array:
    """A walk is a walk whatever the arms do."""
    vectors = encoding.segments(points)
    arms = encoding.segments(other)[:, ARM_POINTS] @ frame(other, ARMS)
    vectors[:, ARM_POINTS] = arms @ frame(points, ARMS).swapaxes(1, 2)
    return encoding.assembled(points[:, PELVIS], vectors)


def restyled(rng: Generator, points: Array) -> Array:
    """With another posture, so that an action is not known by who performs it."""
    spreads = np.where(np.isin(range(POINTS), ARM_POINTS), 0.17, 0.06)[:, None]
    turns = noise(rng, len(points), POINTS, 1.5) * spreads.astype("f4")
    return encoding.assembled(points[:, PELVIS], turned(encoding.segments(points), turns))


def _bent(
    points: Array, bends: Mapping[tuple[int, ...], Array], planted: Sequence[int] = ANKLES
) -> Array:
    """`bends` are rotation vectors (samples, 3) of segments, as the body sees them."""
    vectors, view = encoding.segments(points), encoding.view_of(points)
    for own, bend in bends.items():
        turns = rotations.from_rotvec(bend[:, None] @ view.swapaxes(1, 2))
        vectors[:, own] = rotations.rotate(turns, vectors[:, own])
    bent = encoding.assembled(points[:, PELVIS], vectors)
    return bent + (points - bent)[:, planted].mean(axis=1, keepdims=True)


def _with_arms_out(rng: Generator, points: Array, angles: Array, ahead: Array, both: bool) -> Array:
    """`angles` (samples, 2) lift the upper arm and the forearm sideways from hanging."""
    ways = np.stack(np.broadcast_arrays(np.sin(angles), -ahead, -np.cos(angles)), axis=-1)
    for arm, side in list(zip(ARMS, (1, -1), strict=True))[: 1 + both]:
        points = _with_arm(
            points, arm, ways * (side, 1, 1) + 0.08 * noise(rng, len(points), 2, 0.3)
        )
    return points


def _with_arm(points: Array, arm: tuple[int, ...], ways: Array) -> Array:
    vectors = encoding.segments(points)
    ways = unit(ways) @ frame(points, ARMS).swapaxes(1, 2)
    vectors[:, arm[1:]] = ways * length(vectors[:, arm[1:]])[..., None]
    return encoding.assembled(points[:, PELVIS], vectors)


def _cycles(rng: Generator, size: int, hertz: float) -> Array:
    """The number of cycles so far, at an uneven pace."""
    paces = 1 + 0.12 * noise(rng, size, 1, 0.5)[:, 0, 0]
    return rng.random() + np.cumsum(paces) * hertz / RATE
