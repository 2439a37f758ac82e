"""Keep Limbs Out on skinned characters, judged on the meshes that Blender deforms."""

import time
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import length
from ..scene import takes
from ..scene.armatures import select_only
from ..scene.characters import add_character
from .common import PICTURES, load, print_table
from .editing_playback import addon, ops
from .ground_characters import Film, draw_film
from .in_blender import staged
from .meshes import arm_depths, body_of, deformed, widen_torso

# The weights were fitted on the first two.
TAKES = ("locomotion/16_15", "actions/13_17", "locomotion/16_35", "actions/143_25", "actions/16_01")
BODIES = (("knight.glb", 1.0), ("unreal_names.glb", 1.5))
DEEP = 0.01
FRAMES = 12  # of each take that are looked at


def retargeted(captures: Path, take: str, body: str, width: float) -> Any:
    """The first ten seconds at 30 fps, smoothed."""
    source = staged(load(captures / f"{take}.bvh").cut(4, 1204, 4))
    ops.smooth()
    target = add_character(captures / "characters" / body)
    widen_torso(target, width)
    select_only([source])
    ops.retarget(target=target.name, left_hand="RELAXED", right_hand="RELAXED")
    select_only([target])
    return target


def measured(target: Any) -> tuple[int, int, float]:
    """Deep vertices on the whole arms and below the elbows, and the arms' largest acceleration."""
    take = takes.current_take(target)
    depths, is_lower = arm_depths(target, np.linspace(1, take.timing.last, FRAMES))
    joints = np.hstack([arm.points(forward(take.motion))[:, :3] for arm in take.anatomy.arms])
    pop = float(length(np.diff(joints, 2, axis=0)).max())
    return int((depths > DEEP).sum()), int((depths[:, is_lower] > DEEP).sum()), pop


def run(captures: Path) -> None:
    rows = []
    with addon():
        for body, width in BODIES:
            for take in TAKES:
                target = retargeted(captures, take, body, width)
                before, started = measured(target), time.process_time()
                ops.keep_limbs_out()
                speed = (time.process_time() - started) / takes.current_take(target).motion.duration
                after = measured(target)
                counts = [before[0], after[0], before[1], after[1]]
                rows.append([body, width, Path(take).stem, *counts, after[2] / before[2], speed])
    header = [
        "body",
        "width",
        "take",
        "arms",
        "after",
        "below the elbow",
        "after",
        "pop",
        "s per s",
    ]
    print_table("Vertices over 1 cm deep in the body", header, rows)


def _film(target: Any) -> Film:
    take, (meshes, triangles, _) = takes.current_take(target), body_of(target)
    samples = np.linspace(0, take.timing.count - 1, 4).astype(int)
    vertices = np.array([deformed(meshes, frame) for frame in take.timing.frames()[samples]])
    vertices *= 1.15 / vertices[..., 2].max()
    left = np.cross((0, 0, 1), take.anatomy.facing(forward(take.motion))[samples])
    return Film(vertices, triangles, np.zeros(0), np.zeros(0), left)


def draw(captures: Path) -> None:
    figure, grid = plt.subplots(3, 2, figsize=(10, 5.4), layout="constrained")
    cases = zip((*BODIES, ("voxel.vrm", 1.0)), (TAKES[2], TAKES[3], TAKES[0]), grid, strict=True)
    with addon():
        for (body, width), take, (left, right) in cases:
            target = retargeted(captures, take, body, width)
            draw_film(left, _film(target), f"{Path(take).stem}, retargeted")
            ops.keep_limbs_out()
            draw_film(right, _film(target), "Keep Limbs Out")
    figure.savefig(PICTURES / "limbs_out.png", dpi=90)
