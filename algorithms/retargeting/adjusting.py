"""What an animator sets by eye for one character: its rest pose, spacings and offsets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.cycles import cyclically, is_loop
from ..body.trunk import centre
from ..feet.leg_ik import place_feet
from ..feet.soles import foot_joints
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, unit
from .body import Body
from .t_pose import t_pose
from .travel import carried


@dataclass(frozen=True)
class Adjustments:
    """Radians and the world's lengths. Turns are about the T-pose's left, back and up."""

    arm_spacing: float = 0.0
    leg_spacing: float = 0.0  # of each foot
    hips_forward: float = 0.0
    hips_up: float = 0.0
    feet_forward: float = 0.0
    feet_up: float = 0.0
    turns: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by the target's bones

    @property
    def bends_legs(self) -> bool:
        return any((self.leg_spacing, self.hips_forward, self.hips_up, self.feet_forward))

    def bones(self, body: Body) -> set[int]:
        """Those that are meant to point elsewhere than the source's."""
        skeleton, anatomy = body.skeleton, body.anatomy
        limbs = anatomy.arms * bool(self.arm_spacing) + anatomy.legs * self.bends_legs
        tops = [*map(skeleton.names.index, self.turns), *(limb.upper for limb in limbs)]
        return {bone for top in tops for bone in skeleton.subtree(top)}


def with_rest_turns(motion: Motion, body: Body, adjustments: Adjustments) -> Motion:
    """Each turn carries the bones below, so elbows and knees stay hinges."""
    if not adjustments.turns and not adjustments.arm_spacing:
        return motion
    quats, stance = motion.rotations.copy(), t_pose(body)
    for name, turn in adjustments.turns.items():
        bone = body.skeleton.names.index(name)
        own = rotations.rotate(rotations.inverse(stance[bone]), np.array(turn, float))
        quats[:, bone] = rotations.multiply(quats[:, bone], rotations.from_rotvec(own))
    motion = replace(motion, rotations=quats)
    poses, world, arms = forward(motion), world_rotations(motion), body.anatomy.arms
    for arm, other in zip(arms, reversed(arms), strict=True):
        # Towards the side, so it opens raised arms as well, and fades where they are spread.
        top, elbow = arm.points(poses)[:, :2].swapaxes(0, 1)
        axes = np.cross(unit(elbow - top), unit(top - poses.heads[:, other.upper]))
        own = rotations.rotate(rotations.inverse(world[:, arm.upper]), axes)
        opening = rotations.from_rotvec(adjustments.arm_spacing * own)
        quats[:, arm.upper] = rotations.multiply(quats[:, arm.upper], opening)
    return motion


def with_offsets(
    motion: Motion, anatomy: Anatomy, adjustments: Adjustments, stance: Array
) -> Motion:
    """The hips and the feet move apart, and the legs follow. `stance` is (frames, 2)."""
    if not adjustments.bends_legs:
        return motion
    poses, up = forward(motion), anatomy.up
    ahead = anatomy.facing(poses)
    way = adjustments.hips_forward * ahead + adjustments.hips_up * up
    aside = adjustments.leg_spacing * np.cross(up, ahead)
    shifts = np.stack([aside, -aside], axis=1) + (adjustments.feet_forward * ahead - way)[:, None]
    motion = carried(motion, anatomy, centre(poses, anatomy.legs) + way)

    def placed(part: Motion, samples: Array) -> Motion:
        ankles = foot_joints(forward(part), anatomy.legs)[:, :, 0] + shifts[samples]
        return place_feet(part, anatomy, ankles, stance[samples])

    if is_loop(motion, anatomy):
        return cyclically(placed, motion, anatomy)
    return placed(motion, np.arange(len(motion)))
