"""What trackers do to motion. A network that meets one kind of error learns only its signature."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..algorithms.learned import encoding
from ..algorithms.learned.encoding import ARMS, HEAD, LEGS, NECK, PELVIS, POINTS, RATE
from ..algorithms.numerics.arrays import Array, length, unit
from .windows import turned, window


def _inheritance() -> Array:
    """How much (points, joints) each segment turns with each joint of a usual skeleton."""
    hips, waist, chest, neck = range(4)
    shares = np.zeros((POINTS, 4 + 4 * 4), np.float32)
    shares[:, hips] = 1
    shares[NECK, [waist, chest]] = 0.7, 0.35
    shares[HEAD, [waist, chest, neck]] = 1, 1, 1.3
    for index, limb in enumerate(LEGS + ARMS):
        for order, point in enumerate(limb):
            shares[point, 4 + 4 * index : 5 + 4 * index + order] = 1
        if limb in ARMS:
            shares[np.ix_(limb, [waist, chest])] = 1
    return shares


INHERITANCE = _inheritance()
BUTTOCKS = [4, 8]  # joints that only some skeletons move


def noise(rng: Generator, size: int, channels: int, seconds: float) -> Array:
    """(size, channels, 3) of unit deviation that changes over `seconds`, with one of 3 spectra."""
    angular = 2 * np.pi * np.fft.rfftfreq(2 * size, 1 / RATE) * seconds
    spectra = np.exp(-(angular**2) / 2), 1 / (1 + angular**2), (1 + 4 * angular**2) ** -0.5
    gains = spectra[rng.choice(3, p=(0.5, 0.3, 0.2))]
    kernel = np.fft.irfft(gains / np.sqrt(np.mean(gains**2))).astype(np.float32)
    white = rng.standard_normal((2 * size, channels * 3), np.float32)
    return (kernel[np.arange(size)[:, None] - np.arange(2 * size)] @ white).reshape(size, -1, 3)


def wobbling(rng: Generator, points: Array) -> Array:
    """Every joint's rotation is off, as in a fit of a body model to video."""
    joints = INHERITANCE.shape[1]
    sizes = np.radians(rng.uniform(1, 4.5)) * np.exp(rng.normal(0, rng.uniform(0, 0.5), joints))
    sizes[BUTTOCKS] *= rng.random() < 0.4
    turns = noise(rng, len(points), joints, _between(rng, 0.035, 0.2)) * sizes[:, None]
    vectors = turned(encoding.segments(points), INHERITANCE @ turns.astype(np.float32))
    drift = noise(rng, len(points), 1, _between(rng, 0.05, 0.3))[:, 0]
    reach = 0.003 if rng.random() < 0.65 else _between(rng, 0.005, 0.04)
    return encoding.assembled(points[:, PELVIS] + drift * reach, vectors)


def displaced(rng: Generator, points: Array) -> Array:
    """Every joint's place is off, most along a camera's axis, and more at some times."""
    bearing = rng.uniform(0, np.pi)
    axis = np.array([np.cos(bearing), np.sin(bearing), 0])
    shifts = noise(rng, len(points), POINTS, _between(rng, 0.03, 0.25))
    shifts = shifts + rng.uniform(0, 2) * (shifts @ axis)[..., None] * axis
    bursts = np.exp(rng.uniform(0, 0.8) * noise(rng, len(points), POINTS, 0.3)[..., :1])
    return _rigid(points, points + shifts * bursts * _between(rng, 0.005, 0.02))


def as_tracked(rng: Generator, points: Array, errors: Sequence[Array]) -> Array:
    """With the real error of another performance, which is in that performer's view."""
    error, count = window(rng, errors[int(rng.integers(len(errors)))], len(points))
    error = np.pad(error[:count], ((0, len(points)), (0, 0), (0, 0)), "reflect")
    error = error[rng.integers(count) :][: len(points)] * rng.uniform(0.5, 1.3)
    return _rigid(points, points + error @ encoding.view_of(points).swapaxes(-1, -2))


def completed(error: Array) -> Array:
    """A point without a truth is off as its parent is, and the neck as the shoulders are."""
    error = error.copy()
    error[:, NECK] = error[:, [arm[0] for arm in ARMS]].mean(axis=1)
    for point, parent in enumerate(encoding.PARENTS):
        error[:, point] = np.where(np.isnan(error[:, point]), error[:, parent], error[:, point])
    return np.nan_to_num(error)


def _rigid(points: Array, moved: Array) -> Array:
    """Near `moved`, with the bones' lengths of `points`."""
    result, lengths = moved.copy(), length(encoding.segments(points))[..., None]
    for point, parent in list(enumerate(encoding.PARENTS))[1:]:
        way = unit(moved[:, point] - result[:, parent])
        result[:, point] = result[:, parent] + way * lengths[:, point]
    return result


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
