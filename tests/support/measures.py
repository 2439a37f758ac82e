"""Faults that an animator would see, measured on what `stage.played` gives."""

import numpy as np


def pop(poses):
    """The largest change of any joint's velocity from one frame to the next."""
    return float(np.linalg.norm(np.diff(poses[:, :, 0], 2, axis=0), axis=-1).max())


def slide(armature, poses):
    """How far the stillest foot joint moves over the ground in a frame, on average."""
    bones = enumerate(armature.pose.bones)
    feet = [index for index, bone in bones if bone.name.startswith(("Foot", "Toe"))]
    steps = np.linalg.norm(np.diff(poses[:, feet, :, :2], axis=0), axis=-1)
    return float(steps.min(axis=(1, 2)).mean())
