"""Inverse kinematics, over all frames at once.

`solve` weighs any goals against the smallest change of the joints, within their limits. `reach`
is the closed form for one limb and one target, which is exact and much faster.

    goals = [Position(Point.on(hand), targets), Orientation(foot, quats, weights)]
    motion = solve(motion, goals, find_joints(motion, anatomy), smoothing=0.15)
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import rotations
from .arrays import Array, dot, ease, length, unit
from .goals import Goal
from .ground import only_bones
from .ik_problem import Problem
from .ik_search import frame_by_frame, over_time
from .joints import Joints, hinge_axes
from .kinematics import forward, world_rotations
from .limbs import Limb
from .model import Motion
from .progress import Progress, silent

TIGHTEST_FOLD = np.radians(170)  # folded flat, a limb would point nowhere


def solve(
    motion: Motion,
    goals: Sequence[Goal],
    joints: Joints,
    smoothing: float = 0.0,
    movable: Array | None = None,
    progress: Progress = silent,
) -> Motion:
    """The motion nearest to this one that meets the goals, as far as they can be met.

    With `smoothing`, the change is a spline that spreads over a few times that many seconds, and
    the motion's own detail stays. Without, each frame is solved alone. Only the frames that are
    `movable` (frames,) change, and only free bones on which a goal depends.
    """
    problem = Problem.of(motion, goals, joints)
    movable = np.ones(len(motion), bool) if movable is None else movable
    if not problem.width or not movable.any():
        return motion
    if smoothing and len(motion) > 1:
        return problem.applied(over_time(problem, movable, smoothing, progress))
    return problem.applied(frame_by_frame(problem, movable, progress))


def reach(
    motion: Motion,
    limb: Limb,
    targets: Array,
    end_rotations: Array | None = None,
    bend_hint: Array | None = None,
) -> Motion:
    """Turns the limb's bones so that its ankle or wrist lies at `targets` (frames, 3).

    The end takes `end_rotations` (frames, 4), or keeps its orientation. Where the limb is nearly
    straight, it bends as it does elsewhere in the motion; if that tells nothing, the middle joint
    goes towards `bend_hint` (frames, 3), or else towards the toes. All are in world space.

    The limb stops short of a target out of reach. It is exact unless its own bones are scaled
    unevenly, or a knee that was bent backwards is only just asked to bend.
    """
    # Solved in the space of the limb's parent, so the object may be tilted and scaled in any way.
    # The bend is a rotation vector: the hinge's axis times the angle away from straight.
    bones = motion.skeleton.chain(max(limb.lower, limb.end or 0, limb.toe or 0))
    chain = only_bones(motion, bones)
    upper, lower = bones.index(limb.upper), bones.index(limb.lower)
    end, toe = (None if bone is None else bones.index(bone) for bone in (limb.end, limb.toe))

    poses = forward(chain)
    to_parent = np.linalg.pinv(poses.axes[:, upper - 1])
    points = Limb(upper, lower, end, toe).points(poses)
    first, second, foot = np.einsum("fij,fbj->bfi", to_parent, np.diff(points, axis=1))
    goal = np.einsum("fij,fj->fi", to_parent, targets - points[:, 0])
    hint = None if bend_hint is None else (to_parent @ bend_hint[..., None])[..., 0]

    local = rotations.multiply(chain.skeleton.rest_rotations, chain.rotations)
    bend = rotations.to_rotvec(rotations.between(first, second))
    hinge = hinge_axes(bend, unit(first), local[:, upper], unit(foot), hint)
    new_bend = _rebend(bend, hinge, _angle_to_span(first, second, length(bend), goal))
    fold = rotations.multiply(rotations.from_rotvec(new_bend), rotations.from_rotvec(-bend))
    swing = rotations.multiply(
        rotations.between(first + second, goal + 1e-12 * (first + second)),
        rotations.between(first + rotations.rotate(fold, second), first + second),
    )

    for twist in range(upper, lower):
        fold = _conjugate(fold, local[:, twist])
    turned = chain.rotations.copy()
    for bone, turn in ((upper, swing), (lower, fold)):
        turn = _conjugate(turn, chain.skeleton.rest_rotations[bone])
        turned[:, bone] = rotations.multiply(turn, turned[:, bone])
    if end is not None:
        wanted = world_rotations(chain)[:, end] if end_rotations is None else end_rotations
        reached = world_rotations(replace(chain, rotations=turned))[:, end]
        rest_of_the_way = rotations.multiply(rotations.inverse(reached), wanted)
        turned[:, end] = rotations.multiply(turned[:, end], rest_of_the_way)

    result = motion.rotations.copy()
    result[:, bones] = rotations.nearest(turned, chain.rotations)
    return replace(motion, rotations=result)


def _conjugate(turn: Array, space: Array) -> Array:
    """The same turn, seen from a space that is rotated by `space`."""
    return rotations.multiply(rotations.inverse(space), rotations.multiply(turn, space))


def _angle_to_span(first: Array, second: Array, angle: Array, goal: Array) -> Array:
    """The law of cosines, as a change of the present angle, which is exact when straight."""
    gain = dot(goal, goal) - dot(first + second, first + second)
    product = np.maximum(4 * length(first) * length(second), 1e-30)
    half_sine = np.sqrt(np.clip(np.sin(angle / 2) ** 2 - gain / product, 0, 1))
    return np.minimum(2 * np.arcsin(half_sine), np.maximum(angle, TIGHTEST_FOLD))


def _rebend(bend: Array, hinge: Array, wanted: Array) -> Array:
    """A bend of the wanted angle: less of the present one, or more about the hinge."""
    angle, ahead = length(bend), dot(bend, hinge)
    extra = np.maximum(wanted**2 - angle**2, 0)
    # A knee that is bent backwards must pass through straight, and does so gradually.
    backwards = np.maximum(-ahead, 0)
    crossing = 2 * backwards * ease(extra / np.maximum(3 * backwards**2, 1e-30))
    further = np.sqrt(ahead**2 + extra) - np.abs(ahead) + crossing
    less = np.minimum(wanted / np.maximum(angle, 1e-30), 1)
    return bend * less[:, None] + hinge * further[:, None]
