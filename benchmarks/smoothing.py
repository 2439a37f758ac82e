"""Smoothing against the best-tuned stock filter, on the scorer's four recipes of damage."""

import time
from pathlib import Path

import bvh
import numpy as np
import smoothing as scorer
from scipy.signal import find_peaks

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.formats.bvh import model, reading, standing
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.smoothing.smoother import smooth
from .common import load, print_table
from .smoothing_takes import Take, anatomy_of, best_stock, ratios, smoothed, truth

HITS = (("143_23", "arms", 1), ("143_24", "legs", 1), ("13_17", "arms", 1), ("13_17", "arms", 4))
HIT = 0.6  # of the fastest peak, from which a peak of speed is a hit
SEEDS = 5


def run(captures: Path) -> None:
    takes = []
    for path in sorted([*captures.glob("takes/*.bvh"), *captures.glob("actions/*.bvh")]):
        take = bvh.read(path)
        metres = standing.guess_space(model.to_motion(reading.read(path))).unit
        steps = (1, 4) if round(take.fps) == 120 else (1,)
        takes += [(truth(take.cut(slice(None, None, step))), metres) for step in steps]
    _undamaged(takes)
    _hits(captures)
    _speed(captures)
    _recipes([take for take, _ in takes])


def _recipes(takes: list[Take]) -> None:
    def row(recipe: str) -> list[object]:
        damaged = (scorer.damage(take, recipe) for take in takes)
        pairs = zip(takes, damaged, strict=True)
        scores = np.array([ratios(clean, noisy, smoothed(noisy))[0] for clean, noisy in pairs])
        return [recipe, *scores.mean(axis=0), *scores.max(axis=0)]

    header = ["positions", "angles", "foot slide"]
    print_table(
        f"Error over the best stock filter's, mean of {len(takes)} takes",
        ["recipe", *header, *(f"worst {name}" for name in header)],
        map(row, scorer.RECIPES),
    )


def _undamaged(takes: list[tuple[Take, float]]) -> None:
    moved: dict[str, list[float]] = {"120": [], "24 and 30": []}
    for take, metres in takes:
        millimetres = 1000 * metres * length(smoothed(take).points() - take.points()).mean()
        moved["120" if take.fps > 60 else "24 and 30"].append(millimetres)
    rows = [[rates, np.mean(values), max(values)] for rates, values in moved.items() if values]
    print_table("Undamaged takes move by, in mm", ["fps", "mean", "worst take"], rows)


def _hits(captures: Path) -> None:
    rows = []
    for name, limbs, step in HITS:
        clean = truth(bvh.read(captures / "actions" / f"{name}.bvh").cut(slice(None, None, step)))
        scores = []
        for seed in range(SEEDS):
            noisy = scorer.damage(clean, "jitter", seed)
            results = smoothed(noisy), best_stock(clean, noisy)
            scores.append(np.concatenate([_kept(clean, result, limbs) for result in results]))
        rows.append([name, round(clean.fps), *np.mean(scores, axis=0)])
    header = [
        "take",
        "fps",
        "peak speed",
        "overshoot, % of size",
        "stock: peak",
        "stock: overshoot",
    ]
    print_table("Jittered punches and kicks", header, rows)


def _kept(clean: Take, result: Take, limbs: str) -> Array:
    """The mean share of a hit's speed that is kept, and how far past its reach the limb goes."""
    step, near = max(round(clean.fps / 30), 1), round(0.25 * clean.fps)
    ends = [limb.end - 1 for limb in getattr(anatomy_of(clean), limbs)]
    true, found = (take.points()[:, ends] for take in (clean, result))
    true_speed, speed = (length(points[step:] - points[:-step]) for points in (true, found))
    hits = []
    for side in range(len(ends)):
        for at in find_peaks(true_speed[:, side], HIT * true_speed.max(), distance=near)[0]:
            kept = speed[max(at - step, 0) : at + step + 1, side].max() / true_speed[at, side]
            onward = (true[at + step, side] - true[at, side]) / true_speed[at, side]
            true_reach, reach = ((p[at : at + near, side] @ onward).max() for p in (true, found))
            hits.append([kept, 100 * max(reach - true_reach, 0) / clean.size()])
    return np.mean(hits, axis=0)


def _speed(captures: Path) -> None:
    motion = load(captures / "takes" / "86_02.bvh")
    anatomy, rows = find_anatomy(motion), []
    for part in (motion.cut(0, len(motion) // 4), motion):
        times = []
        for _ in range(3):
            started = time.process_time()
            smooth(part, anatomy)
            times.append(time.process_time() - started)
        rows.append([len(part), min(times)])
    print_table("Processor time on 86_02, best of three", ["frames", "seconds"], rows)
