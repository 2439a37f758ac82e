"""Arrays as models of video and text write them, with the poses that they stand for."""

from functools import cache

import numpy as np

from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.arrays import smpl_figure
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion

# SMPL-H's tree, as published: the body, and five fingers of three joints on each wrist.
PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
PARENTS += [20 + n // 15 if n % 3 == 0 else 21 + n for n in range(30)]
Y_TO_Z = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def rodrigues(rotvecs):
    angles = np.linalg.norm(rotvecs, axis=-1)[..., None, None]
    cross = np.cross(np.eye(3), rotvecs[..., None, :]) / np.maximum(angles, 1e-12)
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * cross @ cross


def parameters(frames=20, seed=0):
    """SMPL-H's axis-angles (frames, 52, 3) and travel, Y up, with the feet near the floor."""
    random, time = np.random.default_rng(seed), np.linspace(0, 1, frames)[:, None, None]
    poses = 0.15 * np.sin(random.uniform(1, 4, (52, 3)) * time + random.uniform(0, 6, (52, 3)))
    poses[:, [4, 5], 0] += 0.6
    poses[:, [1, 2], 0] -= 0.3
    poses[:, [16, 17], 2] += (-1, 1)
    poses[:, 0, 1] += 2
    return poses, (1, 0.92, -2) + time[:, 0] * (0.5, 0, 1)


def turned(poses, trans, matrix):
    """The same parameters along other axes."""
    poses = poses.copy()
    poses[:, 0] = rotations.to_rotvec(rotations.from_matrix(matrix @ rodrigues(poses[:, 0])))
    return poses, trans @ matrix.T


def smpl_joints(poses, trans):
    """The model's own equations on our figure, from Y up to Z up."""
    offsets = smpl_figure.skeleton(smpl_figure.ORDERS[52]).rest_offsets[1:]
    axes, places = [rodrigues(poses[:, 0])], [trans]
    for joint, parent in enumerate(PARENTS[1:], 1):
        places.append(places[parent] + axes[parent] @ offsets[joint])
        axes.append(axes[parent] @ rodrigues(poses[:, joint]))
    return np.stack(places, axis=1) @ Y_TO_Z.T


def _both(*joints):
    return [f"{joint}.{side}" for joint in joints for side in "LR"]


_SMPL = ["Hips", *_both("Thigh"), "Spine", *_both("Shin"), "Ribs", *_both("Foot"), "Chest"]
_SMPL += [*_both("Toe"), "Neck", *_both("Shoulder"), "Head", *_both("UpperArm", "Forearm", "Hand")]
ORDERS = {
    "COCO": ["nose", *_both("eye", "ear", "UpperArm", "Forearm", "Hand", "Thigh", "Shin", "Foot")],
    "H36M": [
        *("Hips", "Thigh.R", "Shin.R", "Foot.R", "Thigh.L", "Shin.L", "Foot.L", "Ribs", "Neck"),
        *("nose", "top", "UpperArm.L", "Forearm.L", "Hand.L", "UpperArm.R", "Forearm.R", "Hand.R"),
    ],
    "HUMANML3D": _SMPL,
    "SMPL": _SMPL + _both("palm"),
    "MEDIAPIPE": [
        *("nose", *["eye.L"] * 3, *["eye.R"] * 3),
        *_both("ear", "mouth", "UpperArm", "Forearm", "Hand", "pinky", "index", "thumb"),
        *_both("Thigh", "Shin", "Foot", "heel", "tip"),
    ],
}
CARRIED = {  # from a bone's head on the left side, at rest
    "nose": ("Head", (0, -0.1, 0.04)),
    "top": ("Head", (0, 0, 0.17)),
    "eye": ("Head", (0.03, -0.08, 0.07)),
    "ear": ("Head", (0.075, 0.01, 0.05)),
    "mouth": ("Head", (0.025, -0.085, 0)),
    "palm": ("Hand", (0.005, 0, -0.085)),
    "pinky": ("Hand", (0.005, 0.03, -0.08)),
    "index": ("Hand", (0.005, -0.025, -0.09)),
    "thumb": ("Hand", (-0.01, -0.035, -0.05)),
    "heel": ("Foot", (0, 0.055, -0.05)),
    "tip": ("Foot", (0, -0.17, -0.06)),
}


@cache
def tracked(layout, *script):
    """The demo figure's joints (frames, joints, 3) at 30 fps, Z up and in metres."""
    motion = perform(script or ("walk",), 30.0).cut(30, 90)
    heads, names = forward(motion).heads, motion.skeleton.names
    rest = world_rotations(Motion.at_rest(motion.skeleton))
    turns = rotations.multiply(world_rotations(motion), rotations.inverse(rest))

    def path(name):
        if name in names:
            return heads[:, names.index(name)]
        kind, _, side = name.partition(".")
        bone, offset = CARRIED[kind]
        bone = names.index(bone if bone in names else f"{bone}.{side}")
        offset = np.array(offset) * (-1 if side == "R" else 1, 1, 1)
        return heads[:, bone] + rotations.rotate(turns[:, bone], offset)

    return np.stack([path(name) for name in ORDERS[layout]], axis=1)


def saved(folder, content, name="take"):
    """A dictionary as .npz, and anything else as .npy."""
    path = folder / f"{name}.{'npz' if isinstance(content, dict) else 'npy'}"
    np.savez_compressed(path, **content) if isinstance(content, dict) else np.save(path, content)
    return path
