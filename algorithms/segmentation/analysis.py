"""The costly half of segmenting: what is worked out once for a take."""

from dataclasses import dataclass

import numpy as np

from ..motion.anatomy import Anatomy
from ..motion.arrays import Array
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.progress import Progress, silent
from ..motion.resampling import blur
from .settings import Method

RATE = 15.0
LINKS = 30
BLOCK = 2000


@dataclass(frozen=True, eq=False)
class Analysis:
    method: Method
    duration: float
    rate: float
    pose: Array
    links: Array


def analyse(
    motion: Motion,
    anatomy: Anatomy,
    method: Method = Method.NEIGHBOURS,
    progress: Progress = silent,
) -> Analysis:
    coarse = motion.cut(0, None, max(round(motion.rate / RATE), 1))
    poses = forward(coarse)
    ahead = anatomy.facing(poses)
    frame = np.stack([ahead, np.cross(anatomy.up, ahead), 0 * ahead + anatomy.up], axis=-1)
    hips = poses.heads[:, anatomy.hips]
    pose = ((poses.tails()[:, 1:] - hips[:, None]) @ frame).reshape(len(hips), -1) / anatomy.size
    index = np.arange(len(pose))
    stacked = blur(pose, 0.5)[np.clip(index[:, None] + [-4, 0, 4], 0, len(pose) - 1)]
    links = []
    for block in np.array_split(index, -(-len(index) // BLOCK)):
        rows = stacked[block].reshape(len(block), -1)
        distances = (rows**2).sum(axis=1) - 2 * rows @ rows.T
        links.append(block[distances.argsort(axis=1)[:, :LINKS]])
        progress((block[-1] + 1) / len(index))
    return Analysis(method, motion.duration, coarse.rate, pose, np.vstack(links))
