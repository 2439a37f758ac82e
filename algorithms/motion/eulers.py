"""Euler angles as Blender stores them: (..., 3) radians about X, Y and Z, whatever the order.

An order such as "XYZ" names the fixed axes in the sequence in which they are applied.
"""

import numpy as np

from ..numerics.arrays import Array
from . import rotations

TURN = 2 * np.pi


def _axes(order: str) -> tuple[int, int, int, int]:
    first, middle, last = ("XYZ".index(letter) for letter in order)
    return first, middle, last, 1 if (middle - first) % 3 == 1 else -1


def to_quats(angles: Array, order: str) -> Array:
    first, middle, last, parity = _axes(order)
    halves = np.moveaxis(angles, -1, 0)[[first, middle, last]] / 2
    (ca, cb, cc), (sa, sb, sc) = np.cos(halves), np.sin(halves)
    quats = np.empty((*angles.shape[:-1], 4))
    quats[..., 0] = ca * cb * cc + parity * sa * sb * sc
    quats[..., 1 + first] = sa * cb * cc - parity * ca * sb * sc
    quats[..., 1 + middle] = ca * sb * cc + parity * sa * cb * sc
    quats[..., 1 + last] = ca * cb * sc - parity * sa * sb * cc
    return quats


def from_quats(quats: Array, order: str, near: Array | None = None) -> Array:
    """Curves (frames, 3) without wraps or flips, which start as close to `near` as they can.

    The half-angle form (Bernardes and Viollet, 2022) keeps the pose exact in gimbal lock.
    """
    first, middle, last, parity = _axes(order)
    w, i, j, k = quats[:, 0], quats[:, 1 + first], quats[:, 1 + middle], quats[:, 1 + last] * parity
    half_sum, half_difference = np.arctan2(i + k, w - j), np.arctan2(k - i, w + j)
    angles = np.empty((len(quats) + 1, 3))
    angles[0] = 0 if near is None else near
    angles[1:, first] = half_sum - half_difference
    angles[1:, middle] = 2 * np.arctan2(np.hypot(w + j, k - i), np.hypot(w - j, i + k)) - np.pi / 2
    angles[1:, last] = (half_sum + half_difference) * parity

    # Every rotation has a twin set of angles. Change over wherever the twin is the smaller step.
    twins = angles + np.pi
    twins[:, middle] = np.pi - angles[:, middle]
    changes = _distance(twins[1:], angles[:-1]) < _distance(angles[1:], angles[:-1])
    angles[1:] = np.where(np.cumsum(changes)[:, None] & 1, twins[1:], angles[1:])
    return np.unwrap(angles, axis=0)[1:]


def _distance(a: Array, b: Array) -> Array:
    return np.abs((a - b + np.pi) % TURN - np.pi).sum(axis=-1)


def axis_angles_to_quats(values: Array) -> Array:
    """From Blender's axis-angle (..., 4): the angle, then an axis of any length."""
    axes = values[..., 1:]
    lengths = np.linalg.norm(axes, axis=-1, keepdims=True)
    return rotations.from_rotvec(axes / np.where(lengths == 0, 1, lengths) * values[..., :1])


def axis_angles_from_quats(quats: Array) -> Array:
    """Curves (frames, 4) whose axis never reverses: the angle changes sign instead."""
    sines = np.linalg.norm(quats[:, 1:], axis=1)
    turned = np.flatnonzero(sines > 1e-9)
    if not turned.size:
        return np.tile([0.0, 0.0, 1.0, 0.0], (len(quats), 1))
    # At rest the axis is free, so it is taken from a neighbour.
    donors = turned[np.minimum(np.searchsorted(turned, np.arange(len(quats))), len(turned) - 1)]
    axes = rotations.continuous(quats[donors, 1:] / sines[donors, None])
    angles = 2 * np.arctan2((quats[:, 1:] * axes).sum(axis=1), quats[:, 0])
    return np.column_stack([np.unwrap(angles), axes])
