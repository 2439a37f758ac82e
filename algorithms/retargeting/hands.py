"""Keeping the places of hands that touch each other or an object."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.joints import find_joints
from ..body.trunk import centre
from ..ik import solver
from ..ik.goals import Goal, Orientation, Position
from ..motion.boxes import Box
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import averaged, running
from ..numerics.progress import Progress
from .body import Body
from .importance import HOLDING, TOUCHING, importance

PALM = 0.15  # of the trunk's length from the wrist; rigs end their hand bones anywhere
SMOOTHING = 0.05  # seconds, of the solver's change
STEP_SECONDS = 0.4  # the blur on the body's way to an object
HAND_WEIGHT = 3.0  # of a hand's orientation, which gives way long before its place


def palms(body: Body) -> list[Point]:
    """The left and the right."""
    rest, anatomy, points = body.poses, body.anatomy, []
    trunk = length(centre(rest, anatomy.arms) - centre(rest, anatomy.legs))[0]
    for arm in anatomy.arms:
        bone = arm.lower if arm.end is None else arm.end
        elbow, wrist = arm.points(rest)[0, 1:3]
        palm = wrist + (wrist - elbow) * (PALM * trunk / length(wrist - elbow))
        points.append(
            Point.on(bone, np.linalg.pinv(rest.axes[0, bone]) @ (palm - rest.heads[0, bone]))
        )
    return points


@dataclass(frozen=True, eq=False)
class Handwork:
    """What the source's hands do."""

    places: Array  # (frames, 2, 3), of the palms
    touching: Array  # (frames,): the importance of the way from one to the other
    holding: Array  # (frames, 2): the importance of each one's place

    @classmethod
    def of(cls, poses: Poses, body: Body, boxes: Sequence[Box], rate: float) -> Handwork:
        places = np.stack([palm.path(poses) for palm in palms(body)], axis=1)
        apart = length(places[:, 0] - places[:, 1]) / body.leg_length
        holding = np.zeros((len(places), 2))
        for box in boxes:
            away = box.distances(places).T / body.leg_length
            holding = np.maximum(
                holding, np.transpose([importance(d, HOLDING, rate) for d in away])
            )
        return cls(places, importance(apart, TOUCHING, rate), holding)


def way_to_objects(motion: Motion, body: Body, work: Handwork, up: Array) -> Array:
    """The level shift (frames, 3) that brings the body within reach wherever it holds something.

    From one hold to the next, the steps make up the difference.
    """
    poses, weights = forward(motion), work.holding**2
    misses = work.places - np.stack([palm.path(poses) for palm in palms(body)], axis=1)
    wanted, total = (ground_plane.level(misses, up) * weights).sum(axis=1), weights.sum(axis=1)
    deviation = STEP_SECONDS * motion.rate
    known = np.flatnonzero(total > 0.25 * total.max())
    shifts = averaged(wanted, deviation)[known] / averaged(total, deviation)[known]
    steps = np.abs(np.diff(ground_plane.level(poses.heads[:, body.anatomy.hips], up)))
    walked = np.r_[0, np.cumsum(steps + 0.05 * body.leg_length / motion.rate)]
    return ground_plane.spatial(
        averaged(np.asarray(np.interp(walked, walked[known], shifts)), deviation / 2), up
    )


def keep_hands(
    motion: Motion, body: Body, anatomy: Anatomy, work: Handwork, progress: Progress
) -> tuple[Motion, Array]:
    """Also gives by how much (frames,) a hand misses a place that is fully important."""
    matters = np.maximum(work.touching, work.holding.max(axis=1))
    if not matters.any():
        return motion, np.zeros(len(motion))
    poses, points = forward(motion), palms(body)
    places = np.stack([palm.path(poses) for palm in points], axis=1)
    places += work.holding[..., None] * (work.places - places)
    # The hands meet halfway, unless one of them is held by an object.
    gap = -np.diff(work.places - places, axis=1)[:, 0] * work.touching[:, None]
    freedom = 1 - work.holding + 1e-6
    places += (freedom / freedom.sum(axis=1, keepdims=True) * (1, -1))[..., None] * gap[:, None]

    motion = reach_with_palms(motion, body, anatomy, places, matters > 0, progress)
    misses = np.zeros(len(motion))
    for first, stop in runs(matters > 0.99):
        poses = forward(motion.cut(first, stop))
        reached = np.stack([palm.path(poses) for palm in points], axis=1)
        misses[first:stop] = length(reached - places[first:stop]).max(axis=1)
    return motion, misses


def reach_with_palms(
    motion: Motion,
    body: Body,
    anatomy: Anatomy,
    places: Array,
    when: Array,
    progress: Progress,
    others: Sequence[Goal] = (),
) -> Motion:
    """With the arms and the spine, for `places` (frames, 2, 3). The hands keep their angles."""
    movable = running(when, round(4 * SMOOTHING * motion.rate)).any(axis=-1)
    turned, goals = world_rotations(motion), [*others]
    for side, palm in enumerate(palms(body)):
        hand = int(palm.bones[0])
        goals += [Position(palm, places[:, side]), Orientation(hand, turned[:, hand], HAND_WEIGHT)]
    legs = {bone for leg in anatomy.legs for bone in motion.skeleton.chain(leg.upper)}
    joints = find_joints(motion, anatomy).only(set(range(len(motion.skeleton))) - legs)
    return solver.solve(motion, goals, joints, SMOOTHING, np.asarray(movable), progress)
