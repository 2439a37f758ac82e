"""A motion as poses on the spot, and the steps over the ground that carry them.

In this form motions can be mixed and spliced wherever they are and whichever way they face.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blending.features import roams
from ..blending.sequence import Clip
from ..blending.travel import Carrier, carried_by, move_travel
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import ends
from ..feet.contacts import Contacts, foot_points
from ..feet.lock import FOLLOWING, lock_feet
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, ease, unit
from ..numerics.filters import blur

HEADING_SECONDS = 0.15  # the blur that keeps jitter of the hips out of the heading
SPLICE_SECONDS = 0.25  # the crossfade where a cycle is repeated or dropped
TREADMILL = 0.3  # sizes a second; planted feet that move faster are meant to


@dataclass(frozen=True, eq=False)
class Stage:
    """Where and how a clip travels, so that a result can travel in the same way."""

    anatomy: Anatomy
    first: Motion  # its first pose
    roams: bool
    carrier: int
    travellers: list[int]  # while the hips carry the travel
    floor: float

    @classmethod
    def of(cls, clip: Clip) -> Stage:
        motion, anatomy = clip.motion, clip.anatomy
        poses, carrier = forward(motion), ground_plane.carrier(motion, anatomy)
        few = motion.thinned(ground_plane.SAMPLES)
        travellers = ground_plane.travellers(carried_by(few, anatomy, anatomy.hips, few), anatomy)
        free = roams(poses, anatomy)
        return cls(anatomy, motion.cut(0, 1), free, carrier, travellers, _floor(clip, poses))

    def placed(self, poses: Motion, path: Array, heading: Array) -> Motion:
        """Poses on the spot, put along a path with the travel on the hips."""
        if not self.roams:
            return poses
        up = self.anatomy.up
        return ground_plane.moved(
            poses, self.travellers, up, heading, ground_plane.spatial(path, up)
        )

    def carried(self, motion: Motion) -> Motion:
        """With the travel moved from the hips to where the clip has it."""
        if not self.roams or self.carrier == self.anatomy.hips:
            return motion
        to = Carrier.OBJECT if self.carrier == OBJECT else Carrier.ROOT
        return move_travel(motion, self.anatomy, to)


@dataclass(frozen=True, eq=False)
class Strides:
    poses: Motion  # with the hips over the origin, facing along the real axis
    way: Array  # (frames,) complex: the sum of the steps so far, each as the body sees it
    heading: Array  # (frames,)
    origin: complex
    planted: Array  # (frames, 4)
    grips: bool  # whether planted feet stand still, as they do not in a walk on the spot

    @classmethod
    def of(cls, clip: Clip, stage: Stage) -> Strides:
        motion, anatomy, up = clip.motion, clip.anatomy, stage.anatomy.up
        planted = clip.contacts.mask(motion) if clip.contacts else np.zeros((len(motion), 4), bool)
        if not stage.roams:
            return cls(
                motion, np.zeros(len(motion), complex), np.zeros(len(motion)), 0, planted, False
            )
        poses = forward(motion)
        path = ground_plane.level(poses.heads[:, anatomy.hips], up)
        heading = blur(ground_plane.headings(poses, anatomy), HEADING_SECONDS * motion.rate)
        shift = ground_plane.spatial(-path * np.exp(-1j * heading), up)
        shift += (stage.floor - _floor(clip, poses)) * up
        on_hips = carried_by(motion, anatomy, anatomy.hips, stage.first)
        on_spot = ground_plane.moved(on_hips, stage.travellers, up, -heading, shift)
        way = summed(np.diff(path) * _bearings(heading).conj())
        return cls(on_spot, way, heading, path[0], planted, _grips(poses, clip, planted))

    def path(self) -> Array:
        return walked(self.way, self.heading, self.origin)


def summed(steps: Array) -> Array:
    return np.r_[0, np.cumsum(steps)]


def _bearings(heading: Array) -> Array:
    return np.exp(0.5j * (heading[1:] + heading[:-1]))


def walked(way: Array, heading: Array, origin: complex) -> Array:
    """The path over the ground, with each step taken in the direction then faced."""
    return origin + summed(np.diff(way) * _bearings(heading))


def _floor(clip: Clip, poses: Poses) -> float:
    """The usual height of the planted feet."""
    standing = clip.contacts.mask(clip.motion).any(axis=1) if clip.contacts else np.zeros(1, bool)
    if not standing.any():
        return clip.anatomy.floor
    heights = foot_points(poses, clip.anatomy)[standing] @ clip.anatomy.up
    return float(np.median(heights.min(axis=1)))


def _grips(poses: Poses, clip: Clip, planted: Array) -> bool:
    held = planted[1:] & planted[:-1]
    if not held.any():
        return False
    steps = np.diff(ground_plane.level(foot_points(poses, clip.anatomy), clip.anatomy.up), axis=0)
    seen = steps * np.exp(-1j * ground_plane.headings(poses, clip.anatomy))[1:, None]
    return bool(abs(seen[held].mean()) * clip.motion.rate < TREADMILL * clip.anatomy.size)


def mixed(motions: Sequence[Motion], weights: Array) -> Motion:
    """Pose by pose. `weights` (motions, frames) sum to 1, and may lie outside 0 to 1."""
    quats = np.array([rotations.nearest(each.rotations, motions[0].rotations) for each in motions])
    middle = unit(quats.sum(axis=0))
    turns = rotations.to_rotvec(rotations.multiply(rotations.inverse(middle), quats))

    def weighed(values: Array | list[Array]) -> Array:
        return np.einsum("mf,mfbi->fbi", weights, values)

    return replace(
        motions[0],
        rotations=rotations.multiply(middle, rotations.from_rotvec(weighed(turns))),
        translations=weighed([each.translations for each in motions]),
        scales=weighed([each.scales for each in motions]),
    )


def spliced(strides: Strides, samples: Array) -> Strides:
    """The samples in this order. Where they do not follow each other, both sides crossfade."""
    seams = np.flatnonzero(np.diff(samples) != 1) + 1
    if not len(seams):
        return strides
    now = np.arange(len(samples))
    seam = seams[np.searchsorted((seams[1:] + seams[:-1]) / 2, now)]
    sides = np.array([samples[seam - 1] + 1, samples[seam]]) + now - seam
    sides = np.clip(sides, 0, len(strides.poses) - 1)
    fade = ease((now - seam) / (SPLICE_SECONDS * strides.poses.rate) + 0.5)
    weights = np.array([1 - fade, fade])

    def followed(totals: Array) -> Array:
        steps = np.diff(totals)[np.minimum(sides, len(totals) - 2)]
        return totals[0] + summed((steps * weights).sum(axis=0)[:-1])

    return replace(
        strides,
        poses=mixed([picked(strides.poses, side) for side in sides], weights),
        way=followed(strides.way),
        heading=followed(strides.heading),
        planted=strides.planted[samples],
    )


def picked(motion: Motion, samples: Array) -> Motion:
    return motion.map(lambda values: values[samples])


def replanted(motion: Motion, anatomy: Anatomy, planted: Array) -> Motion:
    return lock_feet(motion, anatomy, Contacts.from_mask(planted, motion.rate), FOLLOWING)


def started_like(motion: Motion, other: Motion, anatomy: Anatomy) -> Motion:
    """Shifted over the ground, to start where the other motion does."""
    ours, theirs = (
        ground_plane.chain_poses(ends(m), anatomy.hips).heads[0, -1] for m in (motion, other)
    )
    shift = ground_plane.spatial(ground_plane.level(theirs - ours, anatomy.up), anatomy.up)
    return ground_plane.moved(
        motion, ground_plane.travellers(motion, anatomy), anatomy.up, 0.0, shift
    )
