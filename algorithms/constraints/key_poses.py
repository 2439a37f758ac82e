"""The poses in which a bone is at its targets, with as little else moved as will do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.joints import Joints
from ..feet.foot_constraints import SWINGING, Feet
from ..ik.goals import Goal, Position, Reach
from ..ik.solver import solve
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length

NEAR = 0.002  # sizes within which a limb alone has reached its target
RELAXED = np.radians(20)  # a limb is not straightened further than this while the body can help


def reaching(
    poses: Motion,
    anatomy: Anatomy,
    joints: Joints,
    bone: int,
    targets: Array,
    holds: Sequence[Goal],
    footing: Array,
) -> Motion:
    """`footing` (poses, feet) weighs keeping each foot. `holds` are other goals to respect."""
    skeleton, feet = poses.skeleton, Feet.of(poses, anatomy)
    goals: list[Goal] = [Position(Point.on(bone), targets), *holds]
    for side, leg in enumerate(anatomy.legs):
        stay = Reach(leg, feet.ankles[:, side], feet.rotations[:, side], footing[:, side])
        place, *turn = stay.parts(skeleton)
        is_moved = leg.end in skeleton.chain(bone)
        goals += [replace(goal, weights=SWINGING) for goal in turn] if is_moved else [place, *turn]

    if anatomy.hips not in skeleton.chain(bone):  # a root above the body, or a prop beside it
        return solve(poses, goals[:1], replace(joints, hips=bone).only([bone]))
    parts = anatomy.parts()
    for hinge in joints.hinges:
        if hinge.bone in skeleton.chain(bone):
            own = [other for other, part in enumerate(parts) if part == parts[bone]]
            alone = solve(poses, goals, joints.only(own))
            old, new = (hinge.bends(each.rotations[:, hinge.bone]) for each in (poses, alone))
            miss = length(forward(alone).heads[:, bone] - targets).max()
            if miss < NEAR * anatomy.size and (new > np.minimum(0.8 * old - 0.02, RELAXED)).all():
                return alone
    return solve(poses, goals, joints)
