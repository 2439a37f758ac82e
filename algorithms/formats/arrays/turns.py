"""Joint rotations as models store them: axis-angle, quaternions, six numbers or matrices."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ...motion import rotations
from ...numerics.arrays import Array, dot, length, unit
from .keys import by_person, people_and_frames
from .stored import Stored

WIDTHS = (3, 4, 6, 9)  # numbers in a rotation
LOST = 1e3  # beyond this, a value is a tracker's mark and no part of a rotation

Decoder = Callable[[Array], Array]  # from (..., width) to quaternions


@dataclass(frozen=True, eq=False)
class Turns:
    """An array whose shape is that of rotations."""

    stored: Stored
    axes: int  # those that count people and frames
    size: tuple[int, int]  # people and frames
    joints: int
    width: int

    @classmethod
    def of(cls, stored: Stored | None, counts: Iterable[int]) -> "Turns | None":
        """If it has the rotations of any of these numbers of joints."""
        for joints in counts if stored else ():
            forms = [(joints, 3, 3), *((joints, w) for w in WIDTHS), *[(3, 3)] * (joints == 1)]
            for form in (*forms, *((joints * width,) for width in WIDTHS)):
                if stored and stored.shape[-len(form) :] == form:
                    axes = len(stored.shape) - len(form)
                    if size := people_and_frames(stored.shape[:axes]):
                        return cls(stored, axes, size, joints, math.prod(form) // joints)
        return None

    def values(self) -> Array:
        """(people, frames, joints, width), with NaN in lost samples."""
        values = by_person(self.stored.numbers(), self.axes)
        values = values.reshape(*self.size, self.joints, self.width)
        return np.where((np.abs(values) < LOST).all(axis=-1, keepdims=True), values, np.nan)


def decoders(body: Array, knees: list[int]) -> dict[int, Decoder]:
    """By width. Conventions that a shape leaves open are found from the body's values."""
    sample = np.nan_to_num(body[0, :: len(body[0]) // 200 + 1])
    found: dict[int, Decoder] = {
        3: rotations.from_rotvec,
        9: lambda values: rotations.from_matrix(values.reshape(*values.shape[:-1], 3, 3)),
    }
    if body.shape[-1] == 4:
        # Most joints turn by little, so w is the largest.
        sizes = np.abs(sample).mean(axis=(0, 1))
        found[4] = lambda values: unit(np.roll(values, int(sizes[3] > sizes[0]), axis=-1))
    if body.shape[-1] == 6:
        found[6] = _six_numbers(sample, knees)
    return found


def _six_numbers(sample: Array, knees: list[int]) -> Decoder:
    """Two axes of the matrix (Zhou et al., 2019): rows or columns, in turn or interleaved."""
    splits = ([0, 1, 2], [3, 4, 5]), ([0, 2, 4], [1, 3, 5])
    one, other = min(splits, key=lambda s: np.abs(dot(sample[..., s[0]], sample[..., s[1]])).sum())

    def as_columns(values: Array) -> Array:
        x = unit(values[..., one])
        z = unit(np.cross(x, values[..., other]))
        return rotations.from_matrix(np.stack([x, np.cross(z, x), z], axis=-1))

    # Rows read as columns give the inverse, in which knees bend forward.
    if rotations.to_rotvec(as_columns(sample[:, knees]))[..., 0].mean() >= 0:
        return as_columns
    return lambda values: rotations.inverse(as_columns(values))


def bends_like_a_body(rotvecs: Array, knees: list[int]) -> bool:
    """Whether values (frames, joints, 3) without a telling key are SMPL's axis-angles."""
    rotvecs = rotvecs[np.isfinite(rotvecs).all(axis=(1, 2))]
    if not len(rotvecs):
        return False
    bends = rotvecs[:, knees].reshape(-1, 3)
    is_hinged = bends[:, 0].mean() > 0.7 * length(bends).mean()
    return bool(is_hinged and np.median(length(rotvecs[:, 1:])) < 1)
