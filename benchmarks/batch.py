"""The batch as a whole command: cost against length, two jobs against one, and BVH to BVH."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..algorithms.formats.bvh import reading, writing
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


class Cost(NamedTuple):
    seconds: float  # by the clock
    cpu: float  # seconds, of all its processes
    megabytes: float  # the peak of its largest process


def _once(command: Command) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    unit = 1 if sys.platform == "darwin" else 1024
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss * unit / 1e6)


def _measure(out: Path, *commands: Command) -> list[Cost]:
    """Medians. The commands take turns, so that a passing load meets them alike."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, found in zip(commands, runs, strict=True):
            out.mkdir()
            found.append(_once(command))
            shutil.rmtree(out)
    return [Cost(*np.median(found, axis=0)) for found in runs]


def stretched(source: Path, frames: int, folder: Path) -> Path:
    """The take's first frames, played forward and backward, so that it never jumps."""
    bvh = reading.read(source)
    rows = bvh.values[:USUAL_FRAMES]
    there_and_back = np.vstack([rows, rows[::-1]])
    path = folder / f"{frames}.bvh"
    writing.write(replace(bvh, values=there_and_back[np.arange(frames) % (2 * len(rows))]), path)
    return path


def _length(takes: list[Path], out: Path) -> None:
    start, usual, long = _measure(out, *((*BATCH, take, "--out", out) for take in takes))
    rows: list[tuple[str, ...]] = [
        (f"{int(take.stem):,}", f"{seconds:.2f}", f"{cpu:.2f}", f"{memory:.0f}")
        for take, (seconds, cpu, memory) in zip(takes, (start, usual, long), strict=True)
    ]
    for label, base in (("Ten times as long", (0, 0, 0)), ("The same, less the first row", start)):
        ratios = np.subtract(long, base) / np.subtract(usual, base)
        rows.append((label, *(f"x {ratio:.1f}" for ratio in ratios)))
    print_table("The default job against length", ("Frames", "Seconds", "CPU", "Peak MB"), rows)


def _times(cost: Cost) -> str:
    return f"{cost.seconds:.2f} ({cost.cpu:.2f})"


def _jobs(folder: Path, out: Path) -> None:
    one, two = _measure(out, *((*BATCH, folder, "--out", out, "--jobs", jobs) for jobs in (1, 2)))
    speed = f"x {one.seconds / two.seconds:.2f}"
    row = (len(list(folder.glob("*.bvh"))), _times(one), _times(two), speed)
    print_table(f"{folder.name}/, seconds (CPU)", ("Files", "One job", "Two jobs", "Speed"), [row])


def _against_blender(takes: dict[str, Path], out: Path) -> None:
    rows = []
    for name, take in takes.items():
        ours = (*BATCH, take, "--out", out, "--steps", "smooth", "--format", "bvh")
        found = _measure(out, ours, (sys.executable, "-c", BARE, take, out / "bare.bvh"))
        rows.append((name, *map(_times, found)))
    print_table("BVH in and out, seconds (CPU)", ("Take", "With smoothing", "Blender, bare"), rows)


def run(captures: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out, source = Path(scratch) / "out", captures / "takes" / "86_02.bvh"
        lengths = (240, USUAL_FRAMES, 10 * USUAL_FRAMES)
        takes = [stretched(source, frames, Path(scratch)) for frames in lengths]
        _length(takes, out)
        _jobs(captures / "locomotion", out)
        others = (captures / "takes" / "86_01.bvh", captures / "locomotion" / "16_15.bvh")
        named = {f"{USUAL_FRAMES:,} frames": takes[1]} | {take.stem: take for take in others}
        _against_blender(named, out)
