"""What bears a body: its feet, nothing, or something that the take does not show.

Lengths are in sizes. A sole is the line from its heel to its toes, widened by `SOLE`.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import level, spatial
from ..body.mass import centre_of_mass
from ..feet.soles import Soles
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, dot, length, runs, unit
from ..numerics.filters import blur, running

SOLE = 0.04  # half of a shoe's width, 5 cm on an adult
HEEL = 0.02  # behind the ankle, where the line starts
TOUCHING = 0.02  # over the ground; the steps of a clean capture differ by 0.012
LIFTED = 0.04  # by which a heel is over the lowest part of its sole, when it bears nothing
SWINGING = 1.0  # sizes a second, from which a low foot is passing the other
ON_THE_GROUND = 0.18  # the height of a wrist over spread fingers, or of a hip that lies on it
SEATED = 0.65  # from the ground to the hip joints on a high stool; 0.73 when standing
TOES = 0.155  # from the ankle to the line's end, at least: many rigs have no toes
RESTING = 0.12  # sizes a second, under which a part may be resting on something
REST_SECONDS = 0.25
SPEED_SECONDS = 0.05  # the blur on speeds
LONGEST_FLIGHT = 3.0  # seconds; any longer, and the body swims, hangs or rides
HANDOVER = 0.6  # seconds in which the weight passes between the feet and a seat
AROUND = np.exp(2j * np.pi * np.arange(12) / 12)


@dataclass(frozen=True, eq=False)
class Support:
    soles: Array  # (frames, feet, 2, 3): the ends of the part of each sole that is down
    touching: Array  # (frames, feet)
    ground: Array  # (frames,): its height
    unseen: Array  # (frames,): where a seat, a bar or other limbs bear the body
    up: Array
    rate: float

    @classmethod
    def of(
        cls, poses: Poses, anatomy: Anatomy, soles: Soles, planted: Array, rate: float
    ) -> Support:
        """`planted` is (frames, feet). A foot also bears weight while it rolls or shuffles."""
        up, joints = anatomy.up, soles.joints(poses) / anatomy.size
        heights = joints @ up - soles.heights / anatomy.size
        lowest = heights.min(axis=2)
        ground = _ground(lowest, planted)
        passing = (speeds(joints, rate).min(axis=2) > SWINGING) & planted[:, ::-1]
        touching = planted | (lowest < ground[:, None] + TOUCHING) & ~passing

        ankles, balls = np.moveaxis(level(joints[:, :, :2], up), 2, 0)
        foot = (joints[:, :, 1] + joints[:, :, 2]) / 2 - joints[:, :, 0]
        ahead = level(unit(foot), up)
        heels, toes = ankles - HEEL * ahead, ankles + np.maximum(length(foot), TOES) * ahead
        heels += (balls - heels) * np.clip((heights[..., 0] - lowest) / LIFTED - 1, 0, 1)
        ends = spatial(np.stack([heels, toes], axis=2), up)
        ends += lowest[..., None, None] * up
        unseen = _unseen(poses, anatomy, touching, ground, rate)
        return cls(ends, touching, ground, unseen, up, rate)

    @property
    def airborne(self) -> Array:
        return ~self.touching.any(axis=1) & ~self.unseen

    def at(self, samples: Array, rate: float) -> Support:
        parts = (each[samples] for each in (self.soles, self.touching, self.ground, self.unseen))
        soles, touching, ground, unseen = parts
        return Support(soles, touching, ground, unseen, self.up, rate)

    def bearing(self, seconds: float) -> Array:
        """(frames, feet): `touching`, with that much doubt about when."""
        return np.asarray(running(self.touching, round(seconds * self.rate)).any(axis=-1))

    def edges(self, bearing: Array) -> tuple[Array, Array]:
        """Outward directions (frames, count, 3), and the end of a sole that is furthest in each.

        Among them are the normals of the convex hull of the soles that are `bearing`.
        """
        # A foot that bears nothing is laid on the other.
        soles = np.where(bearing[..., None, None], self.soles, self.soles[:, ::-1])
        ends = soles.reshape(-1, 4, 3)
        flat = level(ends, self.up)
        first, second = np.array(list(combinations(range(4), 2))).T
        normals = 1j * np.exp(1j * np.angle(flat[:, first] - flat[:, second]))
        along = np.exp(1j * np.angle(flat[:, 1] - flat[:, 0] + flat[:, 3] - flat[:, 2]))[:, None]
        normals = np.where(flat[:, first] == flat[:, second], along, normals)
        outward = np.hstack([normals, -normals, along * AROUND])
        furthest = (flat[:, None] * outward[..., None].conj()).real.argmax(axis=2)
        return spatial(outward, self.up), np.take_along_axis(ends, furthest[..., None], axis=1)


def speeds(paths: Array, rate: float) -> Array:
    return length(np.gradient(blur(paths, SPEED_SECONDS * rate), axis=0)) * rate


def resting(paths: Array, rate: float) -> Array:
    """(frames, points): whether each of the paths (frames, points, 3) stays for a while."""
    reach = round(REST_SECONDS * rate / 2)
    still = np.asarray(running(speeds(paths, rate) < RESTING, reach).all(axis=-1))
    return np.asarray(running(still, reach).any(axis=-1))


def _ground(lowest: Array, planted: Array) -> Array:
    """The height of the lower planted sole. Between two stances, that of the nearer one."""
    standing = np.flatnonzero(planted.any(axis=1))
    if not len(standing):
        return np.full(len(lowest), lowest.min() - 1)
    levels = np.where(planted, lowest, np.inf).min(axis=1)[standing]
    nearest = np.interp(np.arange(len(lowest)), standing, np.arange(len(standing)))
    return levels[np.rint(nearest).astype(int)]


def _unseen(poses: Poses, anatomy: Anatomy, touching: Array, ground: Array, rate: float) -> Array:
    hips = poses.heads[:, [leg.upper for leg in anatomy.legs]].mean(axis=1, keepdims=True)
    hands = [arm.points(poses)[:, 2:3] for arm in anatomy.arms]
    others = [leg.lower for leg in anatomy.legs] + [anatomy.head or anatomy.hips]
    parts = np.concatenate([hips, *hands, poses.heads[:, others]], axis=1) / anatomy.size
    heights, rests = parts @ anatomy.up - ground[:, None], resting(parts, rate)
    unseen = (heights < ON_THE_GROUND).any(axis=1)
    # Low hips that rest are on a seat if the weight is behind the ankles. Over them, it is a squat.
    ankles = np.mean([leg.points(poses)[:, 2] for leg in anatomy.legs], axis=0)
    ahead = dot(centre_of_mass(poses, anatomy) - ankles, anatomy.facing(poses))
    for first, stop in runs(rests[:, 0] & (heights[:, 0] < SEATED)):
        unseen[first:stop] |= ahead[first:stop].min() < 0
    for first, stop in runs(~np.asarray(touching.any(axis=1))):
        if stop - first > min(LONGEST_FLIGHT * rate, len(ground) - 1) or rests[first:stop].any():
            unseen[first:stop] |= stop - first > REST_SECONDS * rate or stop - first == len(ground)
    return np.asarray(running(unseen, round(HANDOVER * rate)).any(axis=-1))
