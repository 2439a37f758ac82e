"""Inverse kinematics, over all frames at once, for every tool.

It has two stages, after Lee and Shin (1999). A search weighs the goals against the smallest
change of the joints, within their limits. Then the limbs that have a `Reach` are closed exactly.

    goals = [Position(Point.on(head), targets, weights), Reach(leg, ankles, quats)]
    motion = solve(motion, goals, find_joints(motion, anatomy), smoothing=0.15)
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.joints import Joints
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from .goals import Goal, Reach
from .problem import Problem
from .search import frame_by_frame, over_time
from .two_bone import close, reach

__all__ = ["reach", "solve"]


def solve(
    motion: Motion,
    goals: Sequence[Goal | Reach],
    joints: Joints | None = None,
    smoothing: float = 0.0,
    movable: Array | None = None,
    progress: Progress = silent,
) -> Motion:
    """The motion nearest to this one that meets the goals, as far as they can be met.

    With `smoothing`, the change is a spline that spreads over a few times that many seconds, and
    the motion's own detail stays. Without, each frame is solved alone. Only the frames that are
    `movable` (frames,) change, and only free bones on which a goal depends. Without `joints`
    nothing is searched, which is much faster, and only the limbs with a `Reach` move.
    """
    movable = np.ones(len(motion), bool) if movable is None else movable
    result = motion
    if joints and movable.any():
        parts = [g.parts(motion.skeleton) if isinstance(g, Reach) else [g] for g in goals]
        problem = Problem.of(motion, [goal for part in parts for goal in part], joints)
        if problem.width and smoothing and len(motion) > 1:
            result = problem.applied(over_time(problem, movable, smoothing, progress))
        elif problem.width:
            result = problem.applied(frame_by_frame(problem, movable, progress))
    for goal in goals:
        if isinstance(goal, Reach):
            result = close(result, goal)
    if movable.all():
        return result
    quats = np.where(movable[:, None, None], result.rotations, motion.rotations)
    return replace(result, rotations=quats)
