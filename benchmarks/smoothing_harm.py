"""What smoothing does to takes that need none: second passes, filtered files and low rates."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.motion import rotations
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import filtered
from ..algorithms.numerics.arrays import Array, length, unit
from ..algorithms.smoothing.smoother import smooth
from .common import load, print_table

SECONDS = 20
WALKS = (*range(11, 35), 47, 58)  # of subject 16
MARGIN = 12  # samples at each end, where three of these captures have true glitches
SPIKES = 3  # that are tried on each take, one at a time


def run(captures: Path) -> None:
    paths = sorted([*captures.glob("locomotion/*.bvh"), *captures.glob("actions/1[36]_*.bvh")])
    takes = {path.stem: load(path).cut(0, 120 * SECONDS) for path in paths}
    bodies = {name: find_anatomy(take) for name, take in takes.items()}
    _filtered([(take, bodies[name]) for name, take in takes.items()])
    walks = [f"16_{number}" for number in WALKS]
    groups = {"walks": walks, "boxing": ["13_17"]}
    groups["runs and jumps"] = [name for name in takes if name not in (*walks, "13_17")]
    rows = [
        [group, rate, *_thinned([(takes[name], bodies[name]) for name in names], 120 // rate)]
        for group, names in groups.items()
        for rate in (10, 12, 15)
    ]
    header = ["takes", "fps", "mean", "furthest: usual take", "worst take", "90° spikes repaired"]
    print_table("Thinned takes move by, in mm", header, rows)


def _moved(motion: Motion, anatomy: Anatomy) -> Array:
    after = forward(smooth(motion, anatomy).motion).heads
    return 1000 * length(after - forward(motion).heads)[:, 1:]


def _filtered(takes: list[tuple[Motion, Anatomy]]) -> None:
    def low_passed(hertz: float, step: int, take: Motion, _: Anatomy) -> Motion:
        sections = butter(2, hertz, fs=take.rate, output="sos")
        return filtered(take, partial(sosfiltfilt, sections, axis=0)).cut(0, None, step)

    def smoothed(take: Motion, anatomy: Anatomy) -> Motion:
        return smooth(take, anatomy).motion

    rows = []
    for name, prepare in (
        ("smoothed once", smoothed),
        ("Butterworth, 6 Hz", partial(low_passed, 6, 1)),
        ("Butterworth, 12 Hz", partial(low_passed, 12, 1)),
        ("Butterworth, 6 Hz, at 30 fps", partial(low_passed, 6, 4)),
    ):
        moved = [_moved(prepare(take, anatomy), anatomy).mean() for take, anatomy in takes]
        rows.append([name, np.mean(moved), max(moved)])
    print_table(f"{len(takes)} filtered takes move by, in mm", ["input", "mean", "worst"], rows)


def _thinned(takes: list[tuple[Motion, Anatomy]], step: int) -> list[float]:
    rng, means, furthest, found = np.random.default_rng(0), [], [], []
    for take, anatomy in takes:
        motion = take.cut(MARGIN, -MARGIN, step)
        if len(motion) < 10:
            continue
        moved = _moved(motion, anatomy)
        means.append(moved.mean())
        furthest.append(moved.max())
        bones = [bone for limb in anatomy.legs + anatomy.arms for bone in (limb.upper, limb.lower)]
        for _ in range(max(SPIKES, 20 // len(takes))):
            spiked, at = motion.map(np.array), (rng.integers(1, len(motion) - 1), rng.choice(bones))
            turn = rotations.about(unit(rng.normal(size=3)), np.pi / 2)
            spiked.rotations[at] = rotations.multiply(spiked.rotations[at], turn)
            result = smooth(spiked, anatomy).motion
            found.append(rotations.angle_between(result.rotations[at], spiked.rotations[at]) > 0.8)
    return [float(v) for v in (np.mean(means), np.median(furthest), max(furthest), np.mean(found))]
