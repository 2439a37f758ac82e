"""Smoothing on real noise and on noise unlike the recipes; the unscented filter beside it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import bvh
import matplotlib.pyplot as plt
import numpy as np
import smoothing as scorer
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.motion import rotations
from ..algorithms.motion.kinematics import forward, world_rotations
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.smoothing.chains import Points
from ..algorithms.smoothing.settings import Method, SmoothSettings
from ..algorithms.smoothing.smoother import smooth
from ..algorithms.smoothing.unscented import Wander, solve_points
from .common import PICTURES, load, print_table
from .smoothing_takes import Take, anatomy_of, ratios, smoothed, to_motion, to_take, truth

CLIPS = ("takes/86_10", "takes/86_11", "locomotion/16_17", "locomotion/127_17", "styles/91_09")
SECONDS = 12
REAL = ("from_video", "markerless_idle", "xsens_walk")


def run(captures: Path) -> None:
    takes = [bvh.read(captures / f"{name}.bvh") for name in CLIPS]
    takes = [take.cut(slice(round(SECONDS * take.fps))) for take in takes]
    _real(captures)
    _other_noise(takes)
    _methods(takes)
    _times(bvh.read(captures / "takes" / "86_02.bvh"))
    _markers(load(captures / "takes" / "86_10.bvh").cut(0, 120 * SECONDS))


def _errors(take: Take, degrees: float, seconds: float = 1e-9, seed: int = 0) -> Array:
    """Rotation vectors (frames, joints, 3), correlated over `seconds`."""
    white = np.random.default_rng(seed).normal(size=(*take.quats.shape[:2], 3))
    memory = np.exp(-1 / (seconds * take.fps))
    return np.radians(degrees) * lfilter([np.sqrt(1 - memory**2)], [1, -memory], white, axis=0)


def _turned(take: Take, errors: Array) -> Take:
    quats = rotations.multiply(np.roll(take.quats, 1, axis=2), rotations.from_rotvec(errors))
    return replace(take, quats=np.roll(quats, -1, axis=2))


def _steady(degrees: float, seconds: float, take: Take) -> Take:
    return _turned(take, _errors(take, degrees, seconds))


def _in_bursts(take: Take) -> Take:
    loudness = np.exp(0.8 * np.degrees(_errors(take, 1, 1.0, seed=1))[..., :1])
    return _turned(take, _errors(take, 1) * loudness)


def _in_eulers(take: Take) -> Take:
    angles = Rotation.from_quat(take.quats.reshape(-1, 4)).as_euler("ZYX")
    noisy = Rotation.from_euler("ZYX", angles + _errors(take, 1.5).reshape(-1, 3))
    return replace(take, quats=noisy.as_quat().reshape(take.quats.shape))


def _in_world(take: Take) -> Take:
    errors = rotations.from_rotvec(_errors(take, 1.5, 0.01))
    world = rotations.multiply(world_rotations(to_motion(take))[:, 1:], errors)
    quats = rotations.multiply(rotations.inverse(world[:, take.parents]), world)
    quats[:, 0] = world[:, 0]
    return replace(take, quats=np.roll(quats, -1, axis=2))


def _upsampled(take: Take) -> Take:
    frames = np.arange(len(take.root))
    return _turned(take, CubicSpline(4 * frames, _errors(take, 1.5))(frames))


def _other_noise(takes: list[Take]) -> None:
    def at(rate: float) -> list[Take]:
        return [to_take(resample(to_motion(take), rate), replace(take, fps=rate)) for take in takes]

    jitter = partial(_steady, 1.5, 1e-9)
    seconds = [take.cut(slice(round(take.fps), 2 * round(take.fps))) for take in takes]
    cases: list[tuple[str, list[Take], Callable[[Take], Take]]] = [
        ("0.4°", takes, partial(_steady, 0.4, 1e-9)),
        ("5°", takes, partial(_steady, 5.0, 1e-9)),
        ("correlated over 0.06 s", takes, partial(_steady, 1.5, 0.06)),
        ("in bursts", takes, _in_bursts),
        ("in Euler channels", takes, _in_eulers),
        ("on each bone in the world", takes, _in_world),
        ("upsampled from 30 to 120 fps", at(120), _upsampled),
        *((f"at {rate} fps", at(rate), jitter) for rate in (24, 60, 240)),
        ("clips of one second", seconds, jitter),
    ]
    rows = []
    for name, cleans, damage in cases:
        pairs = [(truth(clean), damage(clean)) for clean in cleans]
        scores = [ratios(clean, noisy, smoothed(noisy))[0] for clean, noisy in pairs]
        rows.append([name, *np.mean(scores, axis=0)])
    print_table("Other noise", ["noise", "positions", "angles", "foot slide"], rows)


def _methods(takes: list[Take]) -> None:
    rows = []
    for recipe in scorer.RECIPES:
        pairs = [(truth(take), scorer.damage(take, recipe)) for take in takes]
        scores = [ratios(c, noisy, *(smoothed(noisy, m) for m in Method)) for c, noisy in pairs]
        rows.append([recipe, *np.mean(scores, axis=0)[:, :2].ravel()])
    header = [f"{method.value}: {what}" for method in Method for what in ("positions", "angles")]
    print_table("The methods", ["recipe", *header], rows)


def _times(take: Take) -> None:
    motion, anatomy, row = to_motion(scorer.damage(take, "jitter")), anatomy_of(take), []
    for method in Method:
        started = time.process_time()
        smooth(motion, anatomy, SmoothSettings(method=method))
        row.append(time.process_time() - started)
    title = f"Processor seconds on {len(motion)} frames with jitter"
    print_table(title, [method.value for method in Method], [row])


def _markers(motion: Motion) -> None:
    """Joints and tails with 5 mm of noise, each hidden for a tenth of the time, from rest."""
    skeleton, poses, rng = motion.skeleton, forward(motion), np.random.default_rng(0)
    bones = np.arange(1, len(skeleton))
    true = np.hstack([poses.heads[:, bones], poses.tails()[:, bones]])
    seen = true + rng.normal(0, 0.005, true.shape)
    hidden = np.repeat(rng.random((len(true) // 24, true.shape[1])) < 0.1, 24, axis=0)
    seen[hidden] = np.nan
    offsets = np.vstack([0 * skeleton.tips[bones], skeleton.tips[bones]])
    wander = Wander(np.where(np.ptp(motion.rotations, axis=0).any(axis=1), 1.0, 0), 1, 0.5)
    start = Motion.at_rest(skeleton, motion.rate, len(motion))
    points = Points(np.tile(bones, 2), offsets, seen, np.array(0.005))
    solved = forward(solve_points(start, points, wander))
    errors = 1000 * length(np.hstack([solved.heads[:, bones], solved.tails()[:, bones]]) - true)
    row = [1000 * np.nanmean(length(seen - true)), errors[~hidden].mean(), errors[hidden].mean()]
    print_table("Points solved by the unscented filter, mm", ["input", "seen", "hidden"], [row])


def _real(captures: Path) -> None:
    rows = []
    for name in REAL:
        motion = load(captures / "exporters" / f"{name}.bvh")
        before, row = forward(motion).heads[1:, 1:], list[object]([name])
        for strength in (1, 2):
            result = smooth(motion, find_anatomy(motion), SmoothSettings(strength))
            after = forward(result.motion).heads[1:, 1:]
            jerks = [length(np.diff(points, 3, axis=0)).mean() for points in (before, after)]
            row += [jerks[1] / jerks[0], 1000 * length(after - before).mean()]
        rows.append(row)
    print_table("Real noise", ["file", "jerk left", "moved, mm", "at strength 2", "moved"], rows)


def draw(captures: Path) -> None:
    figure, (top, bottom) = plt.subplots(2, figsize=(9, 5.6), layout="constrained")
    motion = load(captures / "exporters" / "from_video.bvh")
    anatomy = find_anatomy(motion)
    result, bone = smooth(motion, anatomy).motion, anatomy.arms[0].upper
    for shown, colour, label in ((motion, "0.6", "before"), (result, "tab:red", "after")):
        angles = np.degrees(rotations.to_rotvec(shown.rotations[300:510, bone]))
        top.plot(np.arange(300, 510) / motion.rate, angles, c=colour, lw=1)[0].set_label(label)
    top.set(title="Real noise: an upper arm, estimated from one camera", ylabel="degrees")

    clean = bvh.read(captures / "actions" / "143_23.bvh")
    noisy = scorer.damage(clean, "jitter")
    hand = clean.names.index("rHand")
    for take, colour, width, label in (
        (noisy, "0.75", 1, "before"),
        (clean, "k", 2.2, "true"),
        (scorer.best_stock(clean, noisy)[2], "tab:blue", 1, "best stock filter"),
        (smoothed(noisy), "tab:red", 1, "after"),
    ):
        speed = length(np.diff(take.points()[:, hand], axis=0)) * take.fps / 100
        bottom.plot(np.arange(len(speed)) / take.fps, speed, c=colour, lw=width, label=label)
    bottom.set(title="Added jitter: a punching hand", ylabel="m/s", xlabel="seconds")
    for axes in (top, bottom):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.margins(x=0)
    bottom.set_xlim(0.8, 3.2)
    figure.savefig(PICTURES / "smoothing.png", dpi=100)
