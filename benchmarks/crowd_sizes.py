"""Time, memory and the file for large crowds. Run it alone, since memory is the process's peak."""

import resource
import tempfile
from functools import partial
from pathlib import Path

import bpy

from .common import print_table, seconds
from .crowd import FPS, set_up, stage
from .crowd_layouts import SITES, Site
from .editing_playback import addon, ops

COUNTS = (250, 500, 1000)


def megabytes() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crowd.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)
        return path.stat().st_size / 1e6


def processor_seconds() -> float:
    """With those of helpers that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measured(captures: Path, count: int, site: Site) -> list[object]:
    work = partial(ops.crowd, clips=stage(captures), count=count, **set_up(site))
    empty, before = megabytes(), processor_seconds()
    took, spent = seconds(work), processor_seconds() - before
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return [count, bpy.context.scene.frame_end / FPS, took, spent, peak, megabytes(), empty]


def run(captures: Path) -> None:
    """The first crowd pays for the analysis. The others start on a square that fits them."""
    boxes = Site(SITES["Scattered boxes"].boxes, (((-2, 0, 10, 14), (23, 0)),))
    with addon():
        rows = [measured(captures, 100, boxes)]
        for count in COUNTS:
            side = 1.6 * count**0.5
            square = Site(boxes.boxes, (((-side / 2, 0, side, side), (40, 0)),))
            rows.append(measured(captures, count, square))
    header = ["people", "seconds of animation", "seconds", "of processor time", "MB at the peak"]
    print_table("Animated people", [*header, "MB compressed", "without the crowd"], rows)
