"""Armatures to retarget to."""

from dataclasses import replace

import bpy
import numpy as np

from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import world_rotations
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import unit
from smooth_and_segment.scene.armatures import build_armature, select_only


def stretched(legs=1.0, arms=1.0, shoulders=1.0):
    """The demo's figure with other proportions, standing on its origin."""
    offsets, tips = SKELETON.rest_offsets.copy(), SKELETON.tips.copy()
    factors = {
        "Thigh": legs,
        "Shin": legs,
        "UpperArm": arms,
        "Forearm": arms,
        "Shoulder": shoulders,
    }
    for bone, name in enumerate(SKELETON.names):
        if factor := factors.get(name.partition(".")[0]):
            tips[bone] *= factor
            offsets[SKELETON.children()[bone]] *= factor
    offsets[1, 2] += (legs - 1) * 0.84
    return replace(SKELETON, rest_offsets=offsets, tips=tips)


def with_fingers(fingers=4, bones=3, seed=0):
    """The demo's figure with thumbs and straight fingers, of any rolls and meaningless names."""
    rest, random = Motion.at_rest(SKELETON), np.random.default_rng(seed)
    names, parents, world = list(SKELETON.names), list(SKELETON.parents), world_rotations(rest)[0]
    turns, offsets, tips = map(
        list, (SKELETON.rest_rotations, SKELETON.rest_offsets, SKELETON.tips)
    )
    ahead, y = np.array([0, -1.0, 0]), np.array([0, 1.0, 0])
    for hand in map(names.index, ("Hand.L", "Hand.R")):
        out = unit(rotations.rotate(world[hand], SKELETON.tips[hand]) * (1, 0, 1))
        digits = [(0.02 * out + 0.03 * ahead, unit(out + ahead))]
        digits += [
            (0.09 * out + 0.02 * ((fingers - 1) / 2 - n) * ahead, out) for n in range(fingers)
        ]
        for offset, way in digits:
            parent, above, step = hand, world[hand], offset
            for _ in range(bones):
                roll = rotations.about(y, random.uniform(-3, 3))
                own = rotations.multiply(rotations.between(y, way), roll)
                turns.append(rotations.multiply(rotations.inverse(above), own))
                offsets.append(rotations.rotate(rotations.inverse(above), step))
                tips.append(0.08 / bones * y)
                parents.append(parent)
                parent, above, step = len(names), own, 0.08 / bones * way
                names.append(f"b{len(names)}")
    arrays = {"rest_rotations": turns, "rest_offsets": offsets, "tips": tips}
    arrays = {name: np.array(values) for name, values in arrays.items()}
    return replace(SKELETON, names=tuple(names), parents=tuple(parents), **arrays)


def add_character(skeleton=SKELETON, name="Hero"):
    """Without an action. The active object stays as it is."""
    active = bpy.context.object
    character = build_armature(skeleton, name)[0]
    select_only([active] if active else [])
    return character


def joints(armature, poses, *names):
    """The heads (frames, names, 3) of these bones in what `stage.played` gave."""
    bones = [armature.pose.bones.find(name) for name in names]
    assert min(bones) >= 0, names
    return poses[:, bones, 0]


def degrees_apart(a, b):
    """The largest angle between the steps along two chains of joints (frames, joints, 3)."""
    a, b = np.diff(a, axis=1), np.diff(b, axis=1)
    across = np.linalg.norm(np.cross(a, b), axis=-1)
    return float(np.degrees(np.arctan2(across, (a * b).sum(axis=-1))).max())
