"""What is compared when two motions are aligned in time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..blending.analysis import SCRAP
from ..blending.features import bone_weights, roams
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, dot, length
from ..numerics.filters import blur
from .settings import Cost

BLUR = 0.03  # seconds; keeps noise out of slopes and bends
VELOCITY_SECONDS = 0.1  # a velocity counts as much as the way covered in this time
BEND_BLUR = 0.04  # seconds more, since a bend is a second derivative
TIME_AXIS = 3.0  # spreads a second: the scale of time in the plane in which a curve bends
STILL = 0.002  # sizes; a body that moves less is not magnified to look like one that moves


@dataclass(frozen=True, eq=False)
class Signal:
    """Rows (count, columns) that stay as they are under a warp, and rows that grow with speed."""

    fixed: Array
    scaling: Array

    @classmethod
    def of(cls, curves: Array, rate: float, cost: Cost) -> Signal:
        """`curves` are `standardised`."""
        if cost is Cost.POSE:
            return cls(curves, np.gradient(curves, axis=0) * rate * VELOCITY_SECONDS)
        slopes = np.gradient(blur(curves, BEND_BLUR * rate), axis=0) * rate
        bends = np.gradient(np.arctan(slopes / TIME_AXIS), axis=0) * rate * VELOCITY_SECONDS
        stretches = np.abs(slopes) * VELOCITY_SECONDS
        # From one sample to the next, both grow with speed.
        return cls(curves[:, :0], np.hstack([stretches, bends * TIME_AXIS / 2]))

    def at(self, positions: Array) -> Signal:
        fixed, scaling = (interpolate(rows, positions) for rows in (self.fixed, self.scaling))
        return Signal(fixed.astype(np.float32), scaling.astype(np.float32))

    def __len__(self) -> int:
        return len(self.fixed)


def body_weights(motion: Motion, anatomy: Anatomy) -> Array:
    return bone_weights(forward(motion.cut(0, 1)), anatomy)


def joint_curves(motion: Motion, anatomy: Anatomy, weights: Array) -> Array:
    """(frames, columns): the joints in sizes, as seen from the ground under the hips."""
    poses, up, bones = forward(motion), anatomy.up, np.flatnonzero(weights)
    points = poses.tails()[:, bones]
    level = ground_plane.level(points - poses.heads[:, anatomy.hips, None], up)
    if roams(poses, anatomy):
        level = level * np.exp(-1j * ground_plane.headings(poses, anatomy))[:, None]
    curves = np.concatenate([level.real, level.imag, points @ up], axis=1)
    curves *= np.tile(np.sqrt(weights[bones]), 3) / anatomy.size
    # A scrap at either end, such as a T-pose, is no part of the performance.
    long = [(a, b) for a, b in ground_plane.pieces(motion, anatomy) if b - a > SCRAP * motion.rate]
    if long:
        curves = curves[np.clip(np.arange(len(curves)), long[0][0], long[-1][1] - 1)]
    return blur(curves, BLUR * motion.rate)


def spread(curves: Array) -> float:
    return float(np.sqrt(curves.var(axis=0).sum()))


def untimed(curves: Array) -> Array:
    """Rows at even steps along the curves' own length, which no warp changes."""
    way = np.r_[0, np.cumsum(length(np.diff(curves, axis=0)))]
    return curves[np.searchsorted(way, np.linspace(0, way[-1], len(curves)))]


def standardised(curves: Array, like: Array) -> Array:
    """Without the posture and the vigour that `like` has, which are style and not timing."""
    return (curves - like.mean(axis=0)) / max(spread(like), STILL)


def likeness(a: Array, b: Array) -> float:
    """The correlation of two sets of curves."""
    return float(dot(standardised(a, a), standardised(b, b)).mean())
