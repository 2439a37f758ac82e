"""What a body stands on in each frame, as measurements of the ground. Lengths are in sizes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.mass import centre_of_mass
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, length, runs
from ..numerics.filters import averaged
from .detection import UNTRACKED
from .soles import Soles, stood_on

LONGEST_FLIGHT = 1.0  # seconds; the best jumpers stay up for 0.9
UPRIGHT_HIPS = 0.85  # of a leg's length above the ankles, from which a body stands on its legs
ROCK_SECONDS = 0.2  # after landing, in which a foot may rock on its heel
AT_REST = 0.03  # sizes a second, of a leg that lies
FLESH = 0.04  # between the floor and the joint of a knee, a hand or a back that lies on it


@dataclass(frozen=True, eq=False)
class Supports:
    rate: float
    up: Array
    hips: Array  # (frames, 3)
    facing: Array  # (frames, 3)
    centre: Array  # (frames, 3), of mass
    points: Array  # (frames, 2, 3): under each foot, at the height of its sole
    heels: Array  # (frames, 2): the height that each sole would have if the foot were flat
    slips: Array  # (frames - 1, 2, 3): the velocity of the part of each foot that bears
    stance: Array  # (frames, 2)
    stood_on: Array  # (frames, 2): whether the shin is steep enough for the sole to bear
    upright: Array  # (frames,): whether the legs are nearly straight under the body
    others: Array  # (frames,): the height of the underside of the body without its feet
    is_pinned: bool  # whether the hips never rise or sink, and so were not tracked

    @classmethod
    def of(
        cls, poses: Poses, anatomy: Anatomy, soles: Soles, planted: Array, rate: float, slope: Array
    ) -> Supports:
        """`planted` (frames, 4) are the contacts, and `slope` (3,) is the floor's."""
        up, size, planted = anatomy.up, anatomy.size, planted.reshape(-1, 2, 2)
        joints = soles.joints(poses)
        points = joints[:, :, :2].mean(axis=2)
        points += (soles.levels(poses, up - slope) - points @ (up - slope))[..., None] * up
        heels = joints[:, :, 0] @ up - soles.heights[:, 0]
        slips = pivot_steps(poses, soles, planted, up, rate) * rate
        legs = np.stack([leg.points(poses)[:, :3] for leg in anatomy.legs], axis=1)
        spans = np.linalg.norm(np.diff(legs, axis=2), axis=-1).sum(axis=2)
        upright = ((legs[:, :, 0] - legs[:, :, 2]) @ up > UPRIGHT_HIPS * spans).any(axis=1)
        feet = {bone for foot in soles.bones for bone in poses.skeleton.subtree(foot)}
        others = [bone for bone in poses.skeleton.subtree(anatomy.hips) if bone not in feet]
        return cls(
            rate,
            up,
            hips=poses.heads[:, anatomy.hips] / size,
            facing=anatomy.facing(poses),
            centre=centre_of_mass(poses, anatomy) / size,
            points=points / size,
            heels=heels / size,
            slips=slips / size,
            stance=planted[..., 0] | planted[..., 1],
            stood_on=stood_on(poses, anatomy.legs, up) | (not anatomy.is_biped),
            upright=upright & anatomy.is_biped,
            others=(poses.heads[:, others] @ up).min(axis=1) / size - FLESH,
            is_pinned=bool(np.ptp(poses.heads[:, anatomy.hips] @ up) < UNTRACKED * size),
        )

    def __len__(self) -> int:
        return len(self.hips)

    @property
    def held(self) -> Array:
        """(frames - 1, 2): whether a foot is planted from one frame to the next."""
        return self.stance[1:] & self.stance[:-1]

    @property
    def standing(self) -> Array:
        """(frames, 2): whether a foot is planted on its sole."""
        return self.stance & self.stood_on

    @property
    def strides(self) -> Array:
        """(frames - 1, 2, 3): the velocity of the hips over each foot."""
        return np.diff(self.hips, axis=0)[:, None] * self.rate - self.slips

    @property
    def dragged(self) -> Array:
        """(frames - 1, 2): whether a foot that is not stood on moves with its leg."""
        return ~self.stood_on[1:] & (length(self.strides) > AT_REST)

    @property
    def lowest(self) -> Array:
        """(frames,): the height of the lower sole."""
        return (self.points @ self.up).min(axis=1)

    def flights(self) -> Array:
        """(frames,): whether nothing is planted, for no longer than a jump takes."""
        mask = ~(self.stance[:, 0] | self.stance[:, 1])
        for first, stop in runs(mask):
            mask[first:stop] = stop - first < LONGEST_FLIGHT * self.rate
        return mask

    def shifted(self, shifts: Array) -> Supports:
        """With the whole body moved by `shifts` (frames, 3)."""
        return replace(
            self,
            hips=self.hips + shifts,
            centre=self.centre + shifts,
            points=self.points + shifts[:, None],
            heels=self.heels + (shifts @ self.up)[:, None],
            slips=self.slips + np.diff(shifts, axis=0)[:, None] * self.rate,
            others=self.others + shifts @ self.up,
        )


def pivot_steps(poses: Poses, soles: Soles, planted: Array, up: Array, rate: float) -> Array:
    """The steps (frames - 1, 2, 3) of the part of each foot that bears, given (frames, 2, 2).

    A landing foot rocks on the sole under its ankle, and a leaving one bends at the ball's joint.
    A flat one turns about whichever end is slower.
    """
    joints, normals = soles.joints(poses), soles.ups(poses)
    steps = np.diff(joints[:, :, :2], axis=0)
    if not len(steps):
        return steps[:, :, 0]
    held = planted[1:] & planted[:-1]
    on_heel = ~held[..., 1] & (planted[1:, :, 0] | planted[:-1, :, 0])
    speeds = averaged(dot(steps, steps), ROCK_SECONDS / 2 * rate) + 1e-30
    share = np.where(held.all(axis=2), speeds[..., 1] / speeds.sum(axis=2), on_heel)[..., None]
    landing = np.zeros(on_heel.shape, bool)
    for side in range(2):
        for first, _ in runs(planted[:, side, 0] | planted[:, side, 1]):
            landing[first : first + round(ROCK_SECONDS * rate), side] = first > 0
    rocking = soles.heights[:, :1] * np.diff(normals - (normals @ up)[..., None] * up, axis=0)
    # No faster than the hip comes over it, or a toe that flickers would shake the ankle.
    hips = poses.heads[:, [leg.upper for leg in soles.legs]]
    hips = length(np.diff(hips, axis=0) - steps[:, :, 0])
    rocking *= (on_heel * landing * np.minimum(hips / (length(rocking) + 1e-30), 1))[..., None]
    return share * steps[:, :, 0] + (1 - share) * steps[:, :, 1] - rocking
