"""The contact sheet of one join, ours above the plain crossfade."""

from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.blending.joins import crossfade
from ..algorithms.blending.sequence import arrange
from ..algorithms.body import ground_plane
from ..algorithms.feet.contacts import foot_points
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, concatenate
from .blending import CROSSFADE, repaired
from .common import PICTURES
from .figures import draw_figure

MOMENTS = np.linspace(-0.5, 0.5, 11)  # seconds from the middle of the join
SPACING = 0.95  # metres between the figures


def plain_crossfade(earlier: Motion, later: Motion, length: int) -> Motion:
    """Two strips as they are, overlapping by `length` samples."""
    leave = len(earlier) - 1 - length
    middle = crossfade(earlier.cut(leave), later.cut(0, length + 1))
    return replace(concatenate([earlier.cut(0, leave), middle, later.cut(length + 1)]), start=0.0)


def draw(captures: Path) -> None:
    walk, run = (repaired(captures / "locomotion" / f"{name}.bvh") for name in ("16_21", "16_35"))
    anatomy, rate = walk.anatomy, walk.motion.rate
    arrangement, overlap = arrange([walk, run]), round(CROSSFADE * rate)
    join = arrangement.joins[0]
    faded = plain_crossfade(walk.motion, run.motion, overlap)
    rows = (
        ("Ours", arrangement.played(), join.at, join.length),
        ("Plain crossfade", faded, len(walk.motion) - 1 - overlap, overlap),
    )
    figure, grid = plt.subplots(2, 2, figsize=(13, 5), width_ratios=(3, 1), layout="constrained")
    for (title, motion, at, length), (sheet, graph) in zip(rows, grid, strict=True):
        poses, middle = forward(motion), at + length // 2
        path = ground_plane.level(poses.heads[:, anatomy.hips], anatomy.up)
        azimuth = float(np.angle(path[at] - path[0]))
        along = (path * np.exp(-1j * azimuth)).real
        for column, frame in enumerate(middle + np.rint(MOMENTS * rate).astype(int)):
            alpha = 1.0 if at <= frame <= at + length else 0.4
            draw_figure(
                sheet, poses, anatomy, frame, azimuth, column * SPACING - along[frame], alpha
            )
        sheet.axhline(anatomy.floor, color="0.7", linewidth=0.8)
        sheet.set_title(f"{title}: walk to run, every 0.1 s; the blend is drawn strong", loc="left")
        sheet.axis("off")

        seconds = (np.arange(len(motion)) - middle) / rate
        shown = np.abs(seconds) <= 1
        toes = ground_plane.level(foot_points(poses, anatomy)[:, 1::2], anatomy.up)
        ways = np.column_stack([(toes * np.exp(-1j * azimuth)).real, along]) - along[at]
        lines = (("left toe", "tab:blue"), ("right toe", "tab:red"), ("hips", "0.2"))
        for way, (label, colour) in zip(ways.T, lines, strict=True):
            graph.plot(seconds[shown], way[shown], color=colour, label=label)
        graph.axvspan(seconds[at], seconds[at + length], color="0.9")
        graph.set(xlabel="seconds", ylabel="metres ahead")
    grid[0, 1].legend(frameon=False)
    PICTURES.mkdir(parents=True, exist_ok=True)
    figure.savefig(PICTURES / "join.png", dpi=90)
