"""Ground and Lock Feet against optical truth, made-up damage, and clean takes.

The pipeline is Smooth, Ground, Lock Feet. Constants were tuned on the Kinect's subjects 1 to 3,
and on damage from other seeds than these.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import bvh
import numpy as np
import pairs
import tracker

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.feet.footskate import measure_footskate
from ..algorithms.feet.grounding import ground
from ..algorithms.feet.lock import lock_feet
from ..algorithms.feet.teleports import performance
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, dot, length, unit
from ..algorithms.smoothing.smoother import smooth
from .common import load, print_table

CLEAN = ("locomotion", "styles", "actions", "takes")
FIRST_SEED = 20
GLANCE = 1 / 30  # seconds over which a knee's change of speed is taken


def stages(raw: Motion, anatomy: Anatomy) -> tuple[Motion, Motion, Motion]:
    smoothed = smooth(raw, anatomy).motion
    grounded = ground(smoothed, anatomy).motion
    return smoothed, grounded, lock_feet(grounded, anatomy)


def joints(motion: Motion) -> Array:
    return forward(motion).heads[:, 1:]


def distance(a: Motion, b: Motion) -> float:
    """As `tracker.misses`: the mean over the joints, after one shift for the whole take."""
    apart = joints(a) - joints(b)
    return float(length(apart - np.median(apart, axis=(0, 1))).mean())


def lowest(motion: Motion, anatomy: Anatomy) -> float:
    """As `tracker.floor`: the usual height of the lowest joint or tip."""
    poses, body = forward(motion), motion.skeleton.subtree(anatomy.hips)
    return float(np.median(np.minimum(poses.heads, poses.tails())[:, body, 2].min(axis=1)))


def knee_pop(motion: Motion, anatomy: Anatomy) -> float:
    """The largest second difference of a knee's angle, in degrees."""
    poses = forward(motion.cut(*performance(motion, anatomy)))
    bones = unit(np.diff([leg.points(poses)[:, :3] for leg in anatomy.legs], axis=2))
    angles = np.degrees(np.arccos(np.clip(dot(bones[:, :, 0], bones[:, :, 1]), -1, 1))).T
    step = max(round(GLANCE * motion.rate), 1)
    return float(np.abs(angles[2 * step :] - 2 * angles[step:-step] + angles[: -2 * step]).max())


def feet(raw: Motion, result: Motion, anatomy: Anatomy) -> list[float]:
    """Before and after: the lowest point and the slide in centimetres, and the knee's pop."""
    return [
        *(100 * abs(lowest(motion, anatomy)) for motion in (raw, result)),
        *(100 * measure_footskate(motion, anatomy).mean_slide for motion in (raw, result)),
        *(knee_pop(motion, anatomy) for motion in (raw, result)),
    ]


def real(captures: Path) -> None:
    errors: dict[str, list[list[float]]] = {}
    faults: dict[str, list[list[float]]] = {}
    for path in sorted([*captures.glob("pairs/*.bvh"), *captures.glob("exporters/*.bvh")]):
        raw = load(path)
        if not (anatomy := find_anatomy(raw)).is_biped:
            continue
        results, system = stages(raw, anatomy), path.stem.partition("_")[0]
        name = "kinect, worst take" if system == "kinect" else path.stem
        faults.setdefault(name, []).append(feet(raw, results[-1], anatomy))
        if path.parent.name == "pairs":
            truth = np.load(path.with_suffix(".truth.npz"))
            bones = [raw.skeleton.names.index(name) for name in truth["names"]]
            points = (forward(motion).heads[:, bones] for motion in (raw, *results))
            row = [pairs.distance(each, truth["points"]) for each in points]
            errors.setdefault(system, []).append(row)
            if system == "kinect" and int(path.stem.split("_")[2][1:]) > 3:
                errors.setdefault("kinect, subjects 4 and 5", []).append(row)
    print_table(
        "Error left, against optical truth",
        ("", "Takes", "Raw, mm", "Smooth", "Ground", "Lock Feet", "Worst take"),
        (_ratios(name, np.array(rows)) for name, rows in errors.items()),
    )
    print_table(
        "Before and after",
        ("", "Lowest point, cm", "", "Slide, cm/s", "", "Knee pop, degrees", ""),
        ((name, *np.max(rows, axis=0).tolist()) for name, rows in faults.items()),
    )
    added = [row[5] - row[4] for rows in faults.values() for row in rows]
    print(f"\nThe most that a take's largest knee pop grows by: {max(added):.1f} degrees")


def _ratios(name: str, errors: Array) -> list[object]:
    means = errors.mean(axis=0)
    worst = (errors[:, -1] / errors[:, 0]).max()
    return [name, len(errors), 1000 * means[0], *(means[1:] / means[0]).tolist(), float(worst)]


def damaged(captures: Path, recipe: str) -> Iterator[list[float]]:
    """For each take, the error when damaged and after each stage. `sway` gets Lock Feet alone."""
    with tempfile.TemporaryDirectory() as folder:
        noisy = Path(folder) / "noisy.bvh"
        for seed, path in enumerate(sorted(captures.glob("takes/*.bvh")), FIRST_SEED):
            bvh.write(tracker.damage(bvh.read(path), recipe, seed), noisy)
            clean, raw = load(path), load(noisy)
            anatomy = find_anatomy(raw)
            alone = recipe == "sway"
            results = (raw, raw, lock_feet(raw, anatomy)) if alone else stages(raw, anatomy)
            yield [distance(motion, clean) for motion in (raw, *results)]


def made_up(captures: Path) -> None:
    rows = []
    for recipe in ("adrift", "depth", "sway"):
        errors = np.array(list(damaged(captures, recipe)))
        rows.append(_ratios(recipe, errors))
    header = ("", "Takes", "Damaged, mm", "Smooth", "Ground", "Lock Feet", "Worst take")
    print_table("Error left of made-up damage", header, rows)


def harm(captures: Path) -> None:
    rows = []
    for folder in CLEAN:
        moves: list[list[float]] = []
        for path in sorted(captures.glob(f"{folder}/*.bvh")):
            raw = load(path)
            anatomy = find_anatomy(raw)
            grounded, locked = ground(raw, anatomy).motion, lock_feet(raw, anatomy)
            ending = length((joints(locked) - joints(raw))[-1, anatomy.hips - 1, :2])
            results = grounded, locked, stages(raw, anatomy)[-1]
            moves.append([*(distance(motion, raw) for motion in results), float(ending)])
        means, worst = 1000 * np.mean(moves, axis=0), 1000 * np.max(moves, axis=0)
        rows.append([folder, *(f"{a:.1f} ({b:.1f})" for a, b in zip(means, worst, strict=True))])
    header = ("", "Ground", "Lock Feet", "All three", "Lock Feet, at the end")
    print_table("Clean takes move by, in mm: mean (worst take)", header, rows)


def run(captures: Path) -> None:
    real(captures)
    made_up(captures)
    harm(captures)
