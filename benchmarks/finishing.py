"""Reduce Keys beside Blender's Decimate, and Bake beside Blender's Bake Action."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.numerics.arrays import Array, length
from ..scene import takes, writing
from ..workflows import clips, sequences, stacks
from ..workflows.clean_up import clean_up
from ..workflows.settings import settings_from
from .common import print_table, seconds
from .in_blender import graph_editor, heads, imported

TAKE = "takes/86_09.bvh"
TOLERANCE = 0.005  # metres
EXCERPT = 1200  # frames; Decimate takes minutes for each try on the whole take
HALVINGS = 6  # of the search for Decimate's best setting


def _key_count(armature: Object) -> int:
    return sum(len(curve.keyframe_points) for curve in takes.current_slot(armature).curves())


def _worst(armature: Object, truth: Array) -> float:
    return float(length(heads(armature, len(truth)) - truth).max())


def _reduction(path: Path, frames: int | None) -> None:
    armature = imported(path)
    if frames:
        stacks.add(armature, "trim", {"frame_end": frames}).run()
    source, before = takes.current_slot(armature), _key_count(armature)
    truth = heads(armature, frames or bpy.context.scene.frame_end)
    settings = settings_from({"tolerance": TOLERANCE}, ["reduce_keys"])
    spent = seconds(lambda: clean_up(armature, settings).run())
    ours = ("Reduce Keys", _key_count(armature) / before, 1000 * _worst(armature, truth), spent)

    # Decimate's margin is on each curve, so search for the largest that keeps the joints in place.
    low, high, theirs = 1e-4, 0.03, ("Decimate", 1.0, 0.0, 0.0)
    for _ in range(HALVINGS if frames else 0):
        margin = float(np.sqrt(low * high))
        writing.activate(armature, source.copy("Decimated"))
        with graph_editor():
            spent = seconds(
                partial(bpy.ops.graph.decimate, mode="ERROR", remove_error_margin=margin)
            )
        if (worst := _worst(armature, truth)) <= TOLERANCE:
            low, theirs = margin, ("Decimate", _key_count(armature) / before, 1000 * worst, spent)
        else:
            high = margin
    header = ["", "share of keys kept", "worst joint, mm", "seconds"]
    title = f"Keys of {frames or 'all'} frames of {TAKE} within {1000 * TOLERANCE:.0f} mm"
    print_table(title, header, [ours, theirs] if frames else [ours])


def _reordered(path: Path) -> tuple[Object, Array]:
    armature = imported(path)
    clean_up(armature, settings_from({})).run()
    made = sequences.sequence(armature, sequences.entries_of_segments(armature)[::-1]).run()
    return armature, heads(armature, len(made.arrangement.played()))


def _baking(path: Path) -> None:
    armature, truth = _reordered(path)
    ours = ("Bake", seconds(lambda: clips.bake(armature)), 1000 * _worst(armature, truth))
    armature, truth = _reordered(path)
    spent = seconds(
        lambda: bpy.ops.nla.bake(frame_end=len(truth), only_selected=False, bake_types={"POSE"})
    )
    theirs = ("Blender's Bake Action", spent, 1000 * _worst(armature, truth))
    header = ["", "seconds", "worst joint, mm"]
    print_table(f"Baking the behaviours of {TAKE} in reverse order", header, [ours, theirs])


def run(captures: Path) -> None:
    _reduction(captures / TAKE, None)
    _reduction(captures / TAKE, EXCERPT)
    _baking(captures / TAKE)
