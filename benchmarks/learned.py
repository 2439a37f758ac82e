"""Restore through Auto, and Fill, on performers that training never saw."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import bvh
import numpy as np
import pairs
import tracker

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.feet.footskate import measure_footskate
from ..algorithms.motion import gaps
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.numerics.filters import blur
from ..algorithms.restoring.fill import fill
from ..algorithms.restoring.restore import restore
from ..algorithms.retrieval.regions import Region, bones_of
from ..scene import takes
from ..training.sources import KEPT_OUT
from .common import load, print_table
from .editing_playback import addon, ops
from .figures import save_sheet
from .in_blender import staged

TAKES = (
    "takes/86_02",
    "takes/86_05",
    "takes/86_11",
    "styles/91_09",
    "styles/142_14",
    "actions/143_23",
)
WIDTHS = np.geomspace(0.005, 0.3, 14)  # seconds, of which each take gets the best
SECONDS = 20  # of each
CLEAN = ("locomotion", "styles", "actions", "takes", "exporters")
NOT_CLEAN = ("dog", "from_video", "markerless_idle")
LIMBS = (Region.LEFT_ARM, Region.RIGHT_LEG, Region.RIGHT_ARM, Region.LEFT_LEG)


def joints(motion: Motion, names: Iterable[str] = ()) -> Array:
    """By default all, in the order of their names, as Blender has an order of its own."""
    own = motion.skeleton.names
    return forward(motion).heads[:, [own.index(name) for name in names or sorted(own[1:])]]


def misses(clean: Motion, other: Motion) -> Array:
    """As `tracker.misses`."""
    apart = joints(other) - joints(clean)
    return length(apart - np.median(apart, axis=(0, 1)))


def mended(motion: Motion) -> tuple[Motion, Motion]:
    """By Restore alone, and by Auto in Blender."""
    armature = staged(motion)
    ops.clean_up(auto=True)
    return restore(motion, find_anatomy(motion)).motion, takes.current_take(armature).motion


def damaged(captures: Path, name: str, recipe: str = "") -> Motion:
    take = bvh.read(captures / f"{name}.bvh")
    take = take.cut(slice(0, round(SECONDS * take.fps)))
    with tempfile.TemporaryDirectory() as folder:
        bvh.write(tracker.damage(take, recipe, 7) if recipe else take, Path(folder, "take.bvh"))
        return load(Path(folder, "take.bvh"))


def real_error(captures: Path) -> None:
    rows = []
    for pattern in (*KEPT_OUT, "kinect_*"):  # the last was mostly trained on
        errors, filtered = [], []
        for path in sorted((captures / "pairs").glob(f"{pattern}.bvh")):
            raw, truth = load(path), np.load(path.with_suffix(".truth.npz"))
            points = [joints(each, truth["names"].tolist()) for each in (raw, *mended(raw))]
            errors.append([pairs.distance(each, truth["points"]) for each in points])
            blurred = (blur(points[0], seconds * raw.rate) for seconds in WIDTHS)
            filtered.append(min(pairs.distance(each, truth["points"]) for each in blurred))
        means, ratios = np.mean(errors, axis=0), np.divide(errors, np.array(errors)[:, :1])
        left = (*means[1:] / means[0], ratios[:, 2].max(), np.mean(filtered) / means[0])
        rows.append([pattern, len(errors), 1000 * means[0], *left])
    header = ["Takes", "", "mm", "Restore", "Auto", "Auto's worst", "The best Gaussian"]
    print_table("Real error left", header, rows)


def made_up_error(captures: Path) -> None:
    rows, cleans = [], [damaged(captures, name) for name in TAKES]
    for recipe in ("sway", "swaps", "hidden"):
        ratios = []
        for name, clean in zip(TAKES, cleans, strict=True):
            noisy = damaged(captures, name, recipe)
            before = misses(clean, noisy)
            counted = before > (0.001 if np.median(before) < 0.001 else -1)
            after = [misses(clean, result)[counted].mean() for result in mended(noisy)]
            ratios.append(after / before[counted].mean())
        rows.append([recipe, *np.mean(ratios, axis=0), np.max(ratios, axis=0)[1]])
    print_table("Made-up error left", ["Recipe", "Restore", "Auto", "Auto's worst"], rows)


def harm(captures: Path) -> None:
    moved, spent, seconds = {}, 0.0, 0.0
    for path in sorted(path for folder in CLEAN for path in (captures / folder).glob("*.bvh")):
        if path.stem not in NOT_CLEAN:
            motion = load(path)
            anatomy, started = find_anatomy(motion), time.process_time()
            result = restore(motion, anatomy).motion
            spent, seconds = spent + time.process_time() - started, seconds + motion.duration
            moved[path.stem] = 1000 * float(misses(motion, result).mean())
    changed = ", ".join(f"{name} {mm:.1f}" for name, mm in moved.items() if mm > 1e-3)
    kick = load(captures / "actions/143_24.bvh")
    feet = [kick.skeleton.names[leg.end] for leg in find_anatomy(kick).legs]
    peaks = [length(np.diff(joints(m, feet), axis=0)).max() for m in (kick, *mended(kick))]
    header = ["Takes", "Moved by Restore, mm", "A kick's speed after Auto", "CPU s a minute"]
    print_table(
        "Clean takes", header, [[len(moved), changed, peaks[2] / peaks[0], 60 * spent / seconds]]
    )


def holes(motion: Motion, anatomy: Anatomy, seconds: float, is_body: bool) -> Iterator[Array]:
    for number, start in enumerate(np.arange(1.5, motion.duration - seconds - 0.5, 5)):
        lost = np.zeros((len(motion), len(motion.skeleton)), bool)
        bones = slice(None) if is_body else bones_of(anatomy, LIMBS[number % 4].value)
        lost[round(start * motion.rate) : round((start + seconds) * motion.rate), bones] = True
        yield lost


def line(motion: Motion, lost: Array) -> Motion:
    return gaps.bridged(motion.map(lambda values: np.where(lost[..., None], np.nan, values)))


def fills(captures: Path) -> None:
    rows, motions = [], [damaged(captures, name) for name in TAKES]
    for seconds, is_body in ((s, b) for s in (0.5, 1.0, 2.0) for b in (True, False)):
        errors, slides = [], []
        for motion in motions:
            anatomy = find_anatomy(motion)
            for lost in holes(motion, anatomy, seconds, is_body):
                first, last = np.flatnonzero(lost.any(axis=1))[[0, -1]]
                both = motion, line(motion, lost), fill(motion, anatomy, lost)
                truth, *made = parts = [each.cut(first, last + 1) for each in both]
                names = np.array(motion.skeleton.names[1:])[lost[first, 1:]].tolist()
                errors.append(
                    [length(joints(m, names) - joints(truth, names)).mean() for m in made]
                )
                slides.append([measure_footskate(m, anatomy).mean_slide for m in parts])
        straight, ours = np.mean(errors, axis=0)
        slide = " / ".join(f"{100 * each:.1f}" for each in np.mean(slides, axis=0))
        part = "body" if is_body else "limb"
        rows.append([seconds, part, len(errors), 1000 * straight, ours / straight, slide])
    header = ["Seconds", "Part", "Gaps", "A line, mm", "Fill over it", "Slide: true / line / Fill"]
    print_table("Fill", header, rows)


def run(captures: Path) -> None:
    with addon():
        real_error(captures)
        made_up_error(captures)
        harm(captures)
    fills(captures)


def draw(captures: Path) -> None:
    clean, noisy = (damaged(captures, "takes/86_02", recipe) for recipe in ("", "sway"))
    anatomy, (first, stop) = find_anatomy(clean), (round(s * clean.rate) for s in (2.5, 4.5))
    lost = np.zeros((len(clean), len(clean.skeleton)), bool)
    lost[first + 30 : stop - 30] = True
    rows = {
        "As captured": clean,
        "With wobble": noisy,
        "Restored": restore(noisy, anatomy).motion,
        "A line through 1.5 s": line(clean, lost),
        "Filled": fill(clean, anatomy, lost),
    }
    shown = {title: (replace(m.cut(first, stop), start=0), anatomy) for title, m in rows.items()}
    save_sheet("learned", shown, 2.0)
