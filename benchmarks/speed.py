"""The main job's speed beside Blender's own tools, on the longest take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ..scene import caches
from ..workflows.clean_up import clean_up
from ..workflows.segments import resegment
from ..workflows.settings import settings_from
from .common import print_table, seconds
from .in_blender import empty_scene, graph_editor, imported

TAKE = "takes/86_02.bvh"
RUNS = 3


def _steps(path: Path, *jobs: str) -> float:
    """Each step as its own operator would run it, with its own read and write."""
    armature = imported(path)
    caches.forget()
    settings = [settings_from({}, job.split()) for job in jobs]
    return seconds(lambda: [clean_up(armature, each).run() for each in settings])


def _butterworth(path: Path) -> float:
    imported(path)
    with graph_editor():
        return seconds(bpy.ops.graph.butterworth_smooth)


def _blenders_import(path: Path) -> float:
    empty_scene()
    operators: Any = bpy.ops
    return seconds(lambda: operators.import_anim.bvh(filepath=str(path), update_scene_fps=True))


def _slider(path: Path) -> float:
    armature = imported(path)
    clean_up(armature, settings_from({})).run()
    return seconds(lambda: resegment(armature, settings_from({"detail": 0.5}, ["segment"])))


def run(captures: Path) -> None:
    def best(measure: Callable[..., float], *arguments: str) -> float:
        return min(measure(captures / TAKE, *arguments) for _ in range(RUNS))

    butterworth, reading = best(_butterworth), best(_blenders_import)
    rows = [
        ("Smooth", best(_steps, "smooth"), "Butterworth", butterworth),
        (
            "Smooth, Segment, Build NLA",
            best(_steps, "smooth", "segment", "nla"),
            "BVH import",
            reading,
        ),
        ("The same in one click", best(_steps, "smooth segment nla"), "BVH import", reading),
        ("Auto", best(_steps, "auto segment nla"), "BVH import", reading),
    ]
    print_table(
        f"Speed on {TAKE} in Blender {bpy.app.version_string}, best of {RUNS}",
        ["Ours", "seconds", "Blender's", "seconds", "ratio"],
        [*((*row, row[1] / row[3]) for row in rows), ("Detail slider", best(_slider), "", "", "")],
    )
