"""From points to a skeleton with no set-up: real marker files, and takes whose joints are known."""

import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.formats import c3d, trc
from ..algorithms.formats.tracks import PointTracks
from ..algorithms.motion import rotations
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.solving.performers import Performer, solve_tracks
from .common import PICTURES, load, print_table
from .editing_playback import addon, ops
from .figures import draw_figure
from .in_blender import empty_scene
from .marker_suit import damaged, skin_markers, solved_joints, tracked_joints, true_joints, unnamed

FILES = ("cmu_85_02.c3d", "cmu_135_02.c3d", "format/Qualisys.c3d", "lab.trc")
FILES_OF_VIDEO = ("pose2sim.trc", "pose2sim_unfiltered.trc")
# None of these served to choose a constant.
TAKES = ("locomotion/16_15", "locomotion/127_05", "actions/16_01", "actions/143_23", "takes/86_02")
LONGEST = 10.0  # seconds of each
SEEDS = (11, 12, 13)


def read(path: Path) -> PointTracks:
    return c3d.read(path) if path.suffix == ".c3d" else trc.read(path)


def millimetres(solved: tuple[Performer, ...], joints: Array) -> Array:
    return 1000 * length(solved_joints(solved[0].motion) - joints)


def largest_turn(motion: Motion) -> float:
    """Of any joint from one frame to the next, in degrees. A limb that flips shows here."""
    turns = motion.rotations[:, 2:]
    return float(np.degrees(rotations.angle_between(turns[1:], turns[:-1]).max()))


def import_time(path: Path) -> float:
    empty_scene()
    started = time.process_time()
    ops.import_capture(filepath=str(path))
    return time.process_time() - started


def real_files(folder: Path) -> None:
    rows = []
    for name in (*FILES, *FILES_OF_VIDEO):
        tracks = read(folder / name)
        (found,) = solve_tracks(tracks).performers
        joints, fits = solved_joints(found.motion), found.report.fits
        mean = np.average([fit.residual for fit in fits], weights=[fit.seen for fit in fits])
        off = np.array(
            [millimetres(solve_tracks(damaged(tracks, s)).performers, joints) for s in SEEDS]
        )
        grouped = solve_tracks(unnamed(tracks)).performers
        rows.append(
            [
                Path(name).name,
                f"{len(fits)} at {tracks.rate:g} fps, {found.motion.duration:.1f} s",
                f"{1000 * mean:.1f}",
                f"{largest_turn(found.motion):.0f}",
                f"{off.mean():.1f} / {np.percentile(off, 95):.0f} / {off.max():.0f}",
                f"{millimetres(grouped, joints).mean():.0f}" if grouped else "stay points",
                f"{import_time(folder / name) / found.motion.duration:.2f}",
            ]
        )
    header = ["file", "markers", "residual", "largest turn", "damaged: mean / 95% / worst"]
    print_table("Real files, in mm", [*header, "names hidden", "time over length"], rows)


def known_joints(captures: Path) -> None:
    rows = []
    for seed, name in enumerate(TAKES, 20):
        motion = load(captures / f"{name}.bvh")
        motion = motion.cut(0, round(LONGEST * motion.rate))
        true, suit = true_joints(motion), skin_markers(motion, seed=seed)
        cases = (suit, unnamed(suit), tracked_joints(motion), tracked_joints(motion, 0.015, seed))
        found = [solve_tracks(tracks).performers for tracks in cases]
        means = (f"{millimetres(f, true).mean():.1f}" if f else "stay points" for f in found)
        rows.append([Path(name).name, *means])
    header = ["take", "skin markers", "names hidden", "12 joints", "12 joints, 15 mm of noise"]
    print_table("Mean mm from the true joints", header, rows)


def memory(path: Path) -> None:
    tracks, rows = read(path), []
    for frames in (5000, 10_000, 20_000):
        places = np.pad(tracks.positions, ((0, frames), (0, 0), (0, 0)), "reflect")[:frames]
        tracemalloc.start()
        solve_tracks(replace(tracks, positions=places))
        rows.append([frames, round(tracemalloc.get_traced_memory()[1] / 1e6)])
        tracemalloc.stop()
    print_table(f"Peak memory on {path.name}, played to and fro", ["frames", "MB"], rows)


def run(captures: Path) -> None:
    with addon():
        real_files(captures / "points")
    known_joints(captures)
    memory(captures / "points" / FILES[1])


def draw(captures: Path) -> None:
    tracks = read(captures / "points" / FILES[0])
    motion = solve_tracks(tracks).performers[0].motion
    poses, anatomy = forward(motion), find_anatomy(motion)
    figure, grid = plt.subplots(3, figsize=(12, 5.4), layout="constrained")
    frames = np.linspace(3.2 * motion.rate, 5.8 * motion.rate, 27).astype(int).reshape(3, -1)
    for axes, row in zip(grid, frames, strict=True):
        for column, frame in enumerate(row):
            shift = 1.6 * column - poses.heads[frame, anatomy.hips, 0]
            draw_figure(axes, poses, anatomy, frame, shift=shift)
            x, _, z = tracks.positions[frame].T
            axes.plot(x + shift, z, ".", color="0.5", markersize=2)
        axes.axhline(0, color="0.7", linewidth=0.8)
        axes.axis("off")
    figure.savefig(PICTURES / "points.png", dpi=80)
