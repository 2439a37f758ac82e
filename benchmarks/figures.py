"""Stick figures for contact sheets."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..algorithms.motion.anatomy import Anatomy, Part
from ..algorithms.motion.kinematics import Poses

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
