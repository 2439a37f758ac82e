"""Armatures to retarget to."""

from dataclasses import replace

import bpy
import numpy as np

from smooth_and_segment.algorithms.demo.figure import SKELETON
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
