"""Where the body is inside a solid, and by which face it is to leave.

The nearest face would push a walker back on the way in and forward on the way out, so one face is
chosen for a whole passage: under a beam, over a kerb, or around a pillar.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import tail
from ..body.roles import Part
from ..ik.goals import FIRM, Clearance
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length, runs
from .demands import Avoid

SPACING = 0.1  # sizes between the points along a bone
INSIDE = 1e-3  # sizes
NEAR = 0.08  # sizes beside a solid, within which a point that was in it is still held clear
ONE_PASSAGE = 0.4  # seconds between two touches
FURTHEST = 1.0  # sizes; a box that needs a longer way round is left, and reported
SIDESTEP = 2.0  # how much less readily a leg goes around something than over it
LEGS = (Part.LEFT_LEG, Part.RIGHT_LEG)


@dataclass(frozen=True, eq=False)
class Outline:
    """Points along all the body's bones."""

    points: Point
    parts: Array  # (points,) of `Part`
    carriers: Array  # (points,): the nearest bone above each that may turn

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy, free: Array) -> Outline:
        skeleton, children = motion.skeleton, motion.skeleton.children()
        pose = forward(motion.cut(0, 1))
        scales = length(pose.axes[0].swapaxes(1, 2)).mean(axis=1)
        bones, offsets = [], []
        for bone in anatomy.body:
            own = [np.zeros(3)] + ([] if children[bone] else [_tip(pose, bone)])
            for end in own[1:] or skeleton.rest_offsets[children[bone]]:
                count = int(np.clip(length(end) * scales[bone] / (SPACING * anatomy.size), 0, 9))
                own += [end * step / (count + 1) for step in range(1, count + 1)]
            bones += [bone] * len(own)
            offsets += own
        carriers = [max(b for b in skeleton.chain(bone) if free[b] or not b) for bone in bones]
        points = Point(np.array(bones), np.array(offsets), np.ones(len(bones)))
        return cls(points, np.array(anatomy.parts())[bones], np.array(carriers))

    def under(self, poses: Poses, bone: int) -> Array:
        """(points,): whether each is on that bone or on one that hangs from it."""
        return np.isin(self.points.bones, poses.skeleton.subtree(bone))


def _tip(pose: Poses, bone: int) -> Array:
    return np.linalg.pinv(pose.axes[0, bone]) @ (tail(pose, bone) - pose.heads[:, bone])[0]


@dataclass(frozen=True, eq=False)
class Push:
    """Points that keep in front of one face for a time."""

    avoid: Avoid
    face: int
    first: int  # the sample of the first row below
    held: Array  # (samples, points) bool
    depths: Array  # (samples, points): how far behind the face they were found
    is_detour: bool  # the whole body goes around

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.held))

    @property
    def normal(self) -> Array:
        return self.avoid.normals[self.first + len(self.held) // 2 - self.avoid.first, self.face]


def depths_in(avoid: Avoid, outline: Outline, poses: Poses) -> Array:
    """(samples, points, faces). Points that the demand is not about are far outside."""
    within = Poses(poses.skeleton, poses.heads[avoid.span], poses.axes[avoid.span])
    depths = avoid.depths(outline.points.places(within))
    depths[:, ~outline.under(poses, avoid.bone)] = -np.inf
    return depths


def find_pushes(
    avoid: Avoid, outline: Outline, poses: Poses, anatomy: Anatomy, rate: float
) -> list[Push]:
    depths, found = depths_in(avoid, outline, poses), []
    inside, gap = depths.min(axis=2) > INSIDE * anatomy.size, round(ONE_PASSAGE * rate / 2)
    touching = np.convolve(inside.any(axis=1), np.ones(2 * gap + 1))[gap : gap + len(inside)] > 0
    for first, stop in runs(touching).tolist():
        touched = set(outline.parts[inside[first:stop].any(axis=0)])
        whole = depths.shape[2] == 1 or bool(touched & {Part.TORSO, Part.HEAD})
        for parts in [set(Part)] if whole else [{part} for part in Part if part in touched]:
            group = np.array([part in parts for part in outline.parts])
            own = np.where(group[:, None], depths[first:stop], -np.inf)
            upright = np.abs(avoid.normals[first] @ anatomy.up) > 0.7
            costs = np.where(upright | (not parts <= set(LEGS)), 1, SIDESTEP)
            face = _way_out(own, costs, anatomy.size)
            if face is not None:
                held = _held(own, face, outline.carriers, anatomy.size)
                is_detour = whole and not upright[face]
                found.append(
                    Push(avoid, face, avoid.first + first, held, own[..., face], is_detour)
                )
    return found


def _behind(depths: Array, face: int) -> Array:
    """How far points are within the shadow that the solid casts away from that face."""
    return depths[..., np.arange(depths.shape[2]) != (face + 3) % 6].min(axis=2)


def _way_out(depths: Array, costs: Array, size: float) -> int | None:
    if depths.shape[2] == 1:
        return 0
    inside = np.flatnonzero((depths.min(axis=2) > INSIDE * size).any(axis=1))
    around = [row for row in (inside[0] - 1, inside[-1] + 1) if 0 <= row < len(depths)]
    ways = {}
    for face in range(6):
        behind = _behind(depths, face) > INSIDE * size
        way = depths[..., face][behind].max()
        # What comes from behind the solid, or goes there, would have to jump through it.
        if way < FURTHEST * size and not behind[around].any():
            ways[face] = way * costs[face]
    return min(ways, key=ways.__getitem__, default=None)


def _held(depths: Array, face: int, carriers: Array, size: float) -> Array:
    """Of the points that move as one, only those are held that are at some time the deepest."""
    behind = _behind(depths, face)
    own = np.where(behind > INSIDE * size, depths[..., face], 0)
    chosen = np.zeros(len(carriers), bool)
    for carrier in np.unique(carriers[own.any(axis=0)]):
        together = own * (carriers == carrier)
        chosen[together.argmax(axis=1)[together.any(axis=1)]] = True
    held = np.zeros(behind.shape, bool)
    for point in np.flatnonzero(chosen):
        for first, stop in runs(behind[:, point] > -NEAR * size):
            held[first:stop, point] = own[first:stop, point].any()
    return held


def clearances(pushes: list[Push], outline: Outline, count: int) -> list[Clearance]:
    """One goal for each point and face."""
    weights: dict[tuple[Avoid, int, int], Array] = {}
    for push in pushes:
        for point in np.flatnonzero(push.held.any(axis=0)).tolist():
            row = weights.setdefault((push.avoid, push.face, point), np.zeros(count))
            row[push.span][push.held[:, point]] = FIRM

    def goal(avoid: Avoid, face: int, point: int) -> Clearance:
        def depth(places: Array, frames: Array) -> tuple[Array, Array]:
            rows = np.clip(frames - avoid.first, 0, len(avoid.normals) - 1)
            normals = avoid.normals[rows, face]
            return avoid.offsets[rows, face] - (places * normals).sum(axis=1), normals

        place = Point.on(outline.points.bones[point], outline.points.offsets[point])
        return Clearance(place, depth, weights[avoid, face, point])

    return [goal(*key) for key in weights]
