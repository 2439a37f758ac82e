"""Stick figures for contact sheets."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..algorithms.body.anatomy import Anatomy
from ..algorithms.body.roles import Part
from ..algorithms.motion.kinematics import Poses, forward
from ..algorithms.motion.model import Motion
from .common import PICTURES

SIDE_COLOURS = {
    **dict.fromkeys((Part.LEFT_ARM, Part.LEFT_LEG), "tab:blue"),
    **dict.fromkeys((Part.RIGHT_ARM, Part.RIGHT_LEG), "tab:red"),
}


def draw_figure(
    axes: Axes,
    poses: Poses,
    anatomy: Anatomy,
    frame: int,
    azimuth: float = 0.0,
    shift: float = 0.0,
    alpha: float = 1.0,
) -> None:
    """One pose seen level, Z up. At `azimuth` 0 (radians), X runs to the right."""
    skeleton, heads = poses.skeleton, poses.heads[frame]
    children, parts = skeleton.children(), anatomy.parts()
    body = skeleton.subtree(anatomy.hips)
    lines = [(heads[skeleton.parents[bone]], heads[bone], bone) for bone in body[1:]]
    lines += [(heads[bone], poses.tail(bone)[frame], bone) for bone in body if not children[bone]]
    view = np.array([[np.cos(azimuth), 0], [np.sin(azimuth), 0], [0, 1]])
    segments = [np.array([start, end]) @ view + (shift, 0) for start, end, _ in lines]
    colours = [SIDE_COLOURS.get(parts[bone], "0.2") for *_, bone in lines]
    axes.add_collection(LineCollection(segments, colors=colours, alpha=alpha, linewidths=1.4))
    axes.set_aspect("equal")
    axes.autoscale_view()


def save_sheet(
    name: str, rows: Mapping[str, tuple[Motion, Anatomy]], seconds: float, columns: int = 14
) -> None:
    """Evenly spaced poses from the middle `seconds` of each motion, seen from its side."""
    figure, grid = plt.subplots(len(rows), figsize=(12, 2 * len(rows)), layout="constrained")
    for axes, (title, (motion, anatomy)) in zip(np.ravel(grid), rows.items(), strict=True):
        reach = min(seconds * motion.rate, len(motion) - 2) / 2
        frames = (len(motion) // 2 + np.linspace(-reach, reach, columns)).astype(int)
        poses = forward(motion)
        ahead = anatomy.facing(poses)[len(motion) // 2]
        azimuth = float(np.arctan2(ahead[1], ahead[0]))
        for column, frame in enumerate(frames):
            shift = 0.85 * column - poses.heads[frame, anatomy.hips] @ ahead
            draw_figure(axes, poses, anatomy, frame, azimuth, shift)
        axes.axhline(anatomy.floor, color="0.7", linewidth=0.8)
        axes.set_title(title, loc="left", fontsize=10)
        axes.axis("off")
    figure.savefig(PICTURES / f"{name}.png", dpi=80)
