"""Solving noisy joint points of real takes, beside IK frame by frame."""

from pathlib import Path

import bpy
import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.body.joints import find_joints
from ..algorithms.ik import solver
from ..algorithms.ik.goals import Position
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.motion.points import Point
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.solving.aiming import aimed
from ..algorithms.solving.body import Body, Mounts
from ..scene import keys
from ..scene.slots import Slot
from .common import load, print_table, seconds
from .editing_playback import addon, ops
from .in_blender import heads, staged

TAKES = ("locomotion/16_21", "locomotion/16_35", "actions/16_05", "actions/13_17", "actions/143_24")
LONGEST = 10.0  # seconds of each
NOISE = 0.005  # metres along each axis
GAP = 0.25  # seconds


def damaged(points: Array, motion: Motion, random: np.random.Generator) -> Array:
    """A tenth of the samples missing in gaps, and the knees swapped for half a second."""
    points, gap = points.copy(), round(GAP * motion.rate)
    left, right = (leg.lower - 1 for leg in find_anatomy(motion).legs)
    span = slice(len(points) // 3, len(points) // 3 + round(motion.rate / 2))
    points[span, [left, right]] = points[span, [right, left]]
    while np.isnan(points).mean() < 0.1:
        first = random.integers(1, len(points) - gap)
        points[first : first + gap, random.integers(points.shape[1])] = np.nan
    return points


def solved(motion: Motion, points: Array) -> tuple[Array, float]:
    """What Blender plays on an armature that had no action, and the seconds that solving took."""
    armature, names = staged(motion), motion.skeleton.names[1:]
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    collection = bpy.data.collections.new("Markers")
    for name, path in zip(names, points.swapaxes(0, 1), strict=True):
        empty, seen = bpy.data.objects.new(name, None), np.flatnonzero(np.isfinite(path[:, 0]))
        collection.objects.link(empty)
        slot = Slot.new(name, empty)
        slot.assign(empty.animation_data_create())
        for axis in range(3):
            keys.write_keys(slot.curve("location", axis, ""), seen + 1, path[seen, axis])
    time = seconds(lambda: ops.solve_markers(collection="Markers"))
    return heads(armature, len(motion), names), time


def aimed_at(motion: Motion, points: Array) -> Motion:
    """Each bone pointing at the next point: where IK starts when it knows only the points."""
    bones = np.arange(points.shape[1]) + 1
    mounts = Mounts(Body.of(motion.cut(0, 1)), bones, np.zeros((len(bones), 3)))
    return aimed(mounts, points, motion.rate)


def frame_by_frame(motion: Motion, points: Array) -> Array:
    goals = [
        Position(Point.on(bone + 1), points[:, bone], give=1) for bone in range(points.shape[1])
    ]
    return forward(solver.solve(motion, goals, find_joints(motion, find_anatomy(motion)))).heads[
        :, 1:
    ]


def run(captures: Path) -> None:
    rows, random = [], np.random.default_rng(0)
    with addon():
        for name in TAKES:
            motion = load(captures / f"{name}.bvh")
            motion = motion.cut(0, round(LONGEST * motion.rate))
            true = forward(motion).heads[:, 1:]
            points = true + random.normal(0, NOISE, true.shape)
            ours, time = solved(motion, points)
            mended = solved(motion, damaged(points, motion, random))[0]
            starts = aimed_at(motion, points), motion
            results = (ours, *(frame_by_frame(start, points) for start in starts), mended)
            errors = [1000 * float(length(each - true).mean()) for each in results]
            rows.append([Path(name).name, *errors, time / motion.duration])
    header = [
        "take",
        "ours",
        "IK",
        "IK from the true poses",
        "with gaps and a swap",
        "time over the clip's length",
    ]
    print_table("Mean mm from the true joints", header, rows)
