"""Performers, and the places on their bodies by which they touch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.loose import rehung
from ..body.trunk import centre
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array
from ..retargeting.body import Body
from ..retargeting.hands import palms

# Where the places of a figure are. Each arm has a palm, a forearm, an elbow and an upper arm.
PALMS, ELBOWS, ARMS = (0, 4), (2, 6), slice(0, 8)
# Legs from each place to the skin, of an average adult. Then come the shoulders, the hips and
# the knees, and last the belly, the chest and the head.
FLESH = np.array([*[0.0, 0.05, 0.05, 0.06] * 2, *[0.08, 0.12, 0.07] * 2, 0.14, 0.14, 0.12])


@dataclass(frozen=True, eq=False)
class Performer:
    body: Body
    motion: Motion  # on the body's skeleton

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy) -> Performer:
        body = Body.performing(motion, anatomy)
        return cls(body, rehung(motion, body.skeleton))


def clock_of(motions: Sequence[Motion]) -> Array:
    """The seconds from the first start to the last end, at the highest rate."""
    rate, start = max(m.rate for m in motions), min(m.start for m in motions)
    end = max(m.start + m.duration for m in motions)
    return start + np.arange(round((end - start) * rate) + 1) / rate


def on_clock(values: Array, motion: Motion, clock: Array) -> Array:
    """Before and after its take, a performer holds still, as in Blender."""
    return interpolate(values, (clock - motion.start) * motion.rate)


def off_clock(values: Array, motion: Motion, clock: Array) -> Array:
    """The reverse: one for each of the motion's samples."""
    seconds = motion.start + np.arange(len(motion)) / motion.rate
    return interpolate(values, np.interp(seconds, clock, np.arange(len(clock))))


@dataclass(frozen=True, eq=False)
class Figure:
    """Paths in the world, on the performance's clock."""

    hips: Array  # (frames, 3)
    ankles: Array  # (frames, 2, 3)
    places: Array  # (frames, places, 3); none without arms
    leg: float

    @classmethod
    def of(cls, performer: Performer, clock: Array) -> Figure:
        body, motion = performer.body, performer.motion
        anatomy, poses, places = body.anatomy, forward(motion), []
        hips, legs = centre(poses, anatomy.legs), [leg.points(poses) for leg in anatomy.legs]
        if anatomy.arms:
            arms, neck = [arm.points(poses) for arm in anatomy.arms], centre(poses, anatomy.arms)
            for palm, arm in zip(palms(body), arms, strict=True):
                heel = (palm.path(poses) + arm[:, 2]) / 2  # so that neither wrists nor fingers part
                places += [heel, arm[:, 1:3].mean(1), arm[:, 1], arm[:, :2].mean(1)]
            for arm, leg in zip(arms, legs, strict=True):
                places += [arm[:, 0], leg[:, 0], leg[:, 1]]
            places += [hips + share * (neck - hips) for share in (0.35, 0.7, 1.45)]
        return cls(
            on_clock(hips, motion, clock),
            on_clock(np.stack([leg[:, 2] for leg in legs], axis=1), motion, clock),
            on_clock(np.stack(places, axis=1), motion, clock) if places else np.zeros(0),
            body.leg_length,
        )
