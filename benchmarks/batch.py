"""The batch as a whole command: cost against length, two jobs against one, and BVH to BVH."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..algorithms.bvh import reading, writing
from .common import print_table

BATCH = (sys.executable, Path(__file__).parents[1] / "batch.py")
USUAL_FRAMES = 8000
REPEATS = 3
# The axes and flags with which Blender's own pair comes closest to giving the file back.
BARE = """
import os, sys, bpy
bpy.ops.import_anim.bvh(filepath=sys.argv[1], axis_forward="Y", axis_up="Z", update_scene_fps=True)
last = round(bpy.context.active_object.animation_data.action.frame_range[1])
bpy.ops.export_anim.bvh(
    filepath=sys.argv[2], frame_start=1, frame_end=last, root_transform_only=True
)
os._exit(0)
"""

Command = tuple[object, ...]


def _once(command: Command) -> tuple[float, float]:
    """Seconds by the clock, and the peak megabytes of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e6


def _measure(out: Path, *commands: Command) -> list[tuple[float, float]]:
    """Medians. The commands take turns, so that a passing load meets them alike."""
    runs: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, found in zip(commands, runs, strict=True):
            out.mkdir()
            found.append(_once(command))
            shutil.rmtree(out)
    return [
        (statistics.median(run[0] for run in found), statistics.median(run[1] for run in found))
        for found in runs
    ]


def _stretched(source: Path, frames: int, folder: Path) -> Path:
    """The take's first frames, played forward and backward, so that it never jumps."""
    bvh = reading.read(source)
    rows = bvh.values[:USUAL_FRAMES]
    there_and_back = np.vstack([rows, rows[::-1]])
    path = folder / f"{frames}.bvh"
    writing.write(replace(bvh, values=there_and_back[np.arange(frames) % (2 * len(rows))]), path)
    return path


def _length(takes: list[Path], out: Path) -> None:
    start, usual, long = _measure(out, *((*BATCH, take, "--out", out) for take in takes))
    rows = [
        (f"{int(take.stem):,}", f"{seconds:.2f}", f"{memory:.0f}")
        for take, (seconds, memory) in zip(takes, (start, usual, long), strict=True)
    ]
    for label, base in (("Ten times as long", (0, 0)), ("The same, less the first row", start)):
        time_ratio, memory_ratio = np.subtract(long, base) / np.subtract(usual, base)
        rows.append((label, f"x {time_ratio:.1f}", f"x {memory_ratio:.1f}"))
    print_table("The default job against length", ("Frames", "Seconds", "Peak MB"), rows)


def _jobs(folder: Path, out: Path) -> None:
    found = _measure(out, *((*BATCH, folder, "--out", out, "--jobs", jobs) for jobs in (1, 2)))
    (one, _), (two, _) = found
    row = (len(list(folder.glob("*.bvh"))), f"{one:.2f}", f"{two:.2f}", f"x {one / two:.2f}")
    print_table(f"{folder.name}/", ("Files", "One job, s", "Two jobs, s", "Speed"), [row])


def _against_blender(takes: dict[str, Path], out: Path) -> None:
    rows = []
    for name, take in takes.items():
        ours = (*BATCH, take, "--out", out, "--steps", "smooth", "--format", "bvh")
        found = _measure(out, ours, (sys.executable, "-c", BARE, take, out / "bare.bvh"))
        rows.append((name, *(f"{seconds:.2f}" for seconds, _ in found)))
    print_table("BVH in and out", ("Take", "With smoothing, s", "Blender, bare, s"), rows)


def run(captures: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out, source = Path(scratch) / "out", captures / "takes" / "86_02.bvh"
        lengths = (240, USUAL_FRAMES, 10 * USUAL_FRAMES)
        takes = [_stretched(source, frames, Path(scratch)) for frames in lengths]
        _length(takes, out)
        _jobs(captures / "locomotion", out)
        others = (captures / "takes" / "86_01.bvh", captures / "locomotion" / "16_15.bvh")
        named = {f"{USUAL_FRAMES:,} frames": takes[1]} | {take.stem: take for take in others}
        _against_blender(named, out)
