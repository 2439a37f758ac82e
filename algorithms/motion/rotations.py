"""Unit quaternions (..., 4), w first. Every function broadcasts over the leading axes."""

from typing import Any

import numpy as np

from ..numerics.arrays import Array, dot, length, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
# A rotation matrix is linear in these products of w, x, y and z, and in 1.
_PAIRS = ((0, 1), (0, 2), (0, 3), (1, 1), (2, 2), (3, 3), (1, 2), (1, 3), (2, 3))
_AXES = np.eye(3)
_TERMS = np.array(
    [
        *(2 * np.cross(_AXES, axis) for axis in _AXES),
        *(2 * (np.outer(axis, axis) - _AXES) for axis in _AXES),
        *(
            2 * (np.outer(*_AXES[[a - 1, b - 1]]) + np.outer(*_AXES[[b - 1, a - 1]]))
            for a, b in _PAIRS[6:]
        ),
        _AXES,
    ]
)


def multiply(a: Array, b: Array) -> Array:
    """The rotation that applies `b`, then `a`."""
    # As pairs of complex numbers, q = u + v j, which takes a quarter of the array operations.
    kind = np.result_type(a, b, np.float32)
    (au, av), (bu, bv) = _complex_pair(a, kind), _complex_pair(b, kind)
    # Copied, or numpy 1.26 rounds the products by where in memory they happen to lie.
    av, bv = av.copy(), bv.copy()
    product = np.empty(np.broadcast_shapes(a.shape, b.shape), kind)
    u, v = _complex_pair(product, kind)
    np.subtract(au * bu, av * bv.conj(), out=u)
    np.add(au * bv, av * bu.conj(), out=v)
    return product


def _complex_pair(quats: Array, kind: np.dtype[Any]) -> tuple[Array, Array]:
    if quats.dtype != kind or quats.strides[-1] != kind.itemsize:
        quats = np.array(quats, kind, order="C")
    pair = quats.view(np.result_type(kind, np.complex64))
    return pair[..., 0], pair[..., 1]


def inverse(quats: Array) -> Array:
    return quats * np.array([1, -1, -1, -1], quats.dtype)


def normalize(quats: Array) -> Array:
    """Unit quaternions. One of length zero becomes a half turn about X, as in Blender."""
    lengths = length(quats)
    result = quats / np.where(lengths == 0, 1, lengths)[..., None]
    result[lengths == 0] = (0, 1, 0, 0)
    return result


def rotate(quats: Array, vectors: Array) -> Array:
    axis = quats[..., 1:]
    twice = 2 * np.cross(axis, vectors)
    return vectors + quats[..., :1] * twice + np.cross(axis, twice)


def continuous(quats: Array) -> Array:
    """The same rotations, with signs chosen so that neighbours along axis 0 are close."""
    flips = np.cumsum(dot(quats[1:], quats[:-1]) < 0, axis=0) & 1
    result = quats.copy()
    result[1:][flips == 1] *= -1
    return result


def nearest(quats: Array, reference: Array) -> Array:
    """The same rotations, each with the sign that is closer to `reference`."""
    return np.where(dot(quats, reference)[..., None] < 0, -quats, quats)


def from_rotvec(rotvecs: Array) -> Array:
    """From axis times angle (..., 3), in radians."""
    half = length(rotvecs)[..., None] / 2
    return np.concatenate([np.cos(half), rotvecs * np.sinc(half / np.pi) / 2], axis=-1)


def to_rotvec(quats: Array) -> Array:
    """Axis times angle (..., 3), the short way round."""
    sine, cosine = length(quats[..., 1:]), quats[..., 0]
    gain = 2 * np.arctan2(sine, np.abs(cosine)) / np.maximum(sine, 1e-30)
    return quats[..., 1:] * np.copysign(gain, cosine)[..., None]


def about(axis: Array, angles: Array | float) -> Array:
    """Turns by `angles` about a unit axis."""
    return from_rotvec(axis * np.asarray(angles)[..., None])


def between(start: Array, end: Array) -> Array:
    """The smallest rotation that turns the direction `start` into the direction `end`."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    real = 1 + dot(start, end)[..., None]
    # Opposite directions have no smallest rotation, so any perpendicular axis serves.
    perpendicular = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    axis = np.where(real < 1e-12, perpendicular, np.cross(start, end))
    return unit(np.concatenate([real, axis], axis=-1))


def angle_between(a: Array, b: Array) -> Array:
    return length(to_rotvec(multiply(inverse(a), b)))


def slerp(a: Array, b: Array, fraction: Array | float) -> Array:
    """From `a` to `b` the short way. `fraction` broadcasts against the leading axes."""
    step = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(step * np.asarray(fraction)[..., None]))


def to_matrix(quats: Array, after: Array | None = None) -> Array:
    """Matrices (..., 3, 3) that act on column vectors.

    Those of quaternions (count, frames, 4) can be turned further by matrices `after` (count, 3, 3).
    """
    parts = np.moveaxis(quats, -1, 0).copy()
    terms = np.empty((10, *quats.shape[:-1]), np.result_type(quats, np.float32))
    terms[9] = 1
    for index, (a, b) in enumerate(_PAIRS):
        np.multiply(parts[a], parts[b], out=terms[index, ...])
    if after is None:
        entries = terms.reshape(10, -1).T @ _TERMS.reshape(10, 9).astype(terms.dtype)
    else:
        entries = terms.transpose(1, 2, 0) @ (after[:, None] @ _TERMS).reshape(-1, 10, 9)
    return entries.reshape(*quats.shape[:-1], 3, 3)


def from_matrix(matrices: Array) -> Array:
    """From rotation matrices (..., 3, 3)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    products = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    # Each row is a multiple of the quaternion; the one with the largest diagonal is accurate.
    products = np.moveaxis(products, (0, 1), (-2, -1))
    best = np.einsum("...ii->...i", products).argmax(axis=-1)
    return unit(np.take_along_axis(products, best[..., None, None], axis=-2)[..., 0, :])
