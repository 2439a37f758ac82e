"""Make Physical on impossible motion, and on clean captures."""

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.constraints.warp import Key, warp
from ..algorithms.formats.arrays.contents import read
from ..algorithms.formats.settings import Reading
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import mixed, resample, sample
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.physics.balance import Balance
from ..algorithms.physics.physical import Keep, Physical, PhysicalSettings, make_physical
from ..algorithms.physics.world import World
from .common import PICTURES, load, print_table
from .figures import draw_figure

USUAL, LADEN = PhysicalSettings(), PhysicalSettings(World(loads=(0, 15 / 70)))
HELD = PhysicalSettings(held_hands=(1,))
CLEAN = ("actions", "locomotion", "styles", "takes")


def keyed(jump: Motion) -> Motion:
    """Eight of its poses, joined by straight lines: standing, crouching, and the flight's three."""
    balance = make_physical(jump, find_anatomy(jump)).left
    (flight,), heights = balance.flights, balance.centres[:, 2]
    up, down = flight.first - 1, flight.stop
    crouch, landed = int(heights[:up].argmin()), down + int(heights[down:].argmin())
    ready, top = crouch - round(0.4 * jump.rate), int(heights.argmax())
    keys = np.array([0, ready, crouch, up, top, down, landed, len(jump) - 1])
    at = np.interp(np.arange(len(jump)), keys, np.arange(len(keys)))
    before = np.minimum(at.astype(int), len(keys) - 2)
    old, new = (sample(jump, keys[each].astype(float)) for each in (before, before + 1))
    return mixed(old, new, at - before)


def reaching(walk: Motion, metres: float) -> Motion:
    """With the right wrist that far to the side of the hips."""
    anatomy, poses, middle = find_anatomy(walk), forward(walk), len(walk) // 2
    right = np.cross(anatomy.facing(poses)[middle], anatomy.up)
    target = poses.heads[middle, anatomy.hips] + metres * right + 0.3 * anatomy.up
    key = Key(middle / walk.rate, 0.9, anatomy.arms[1].end or 0, target)
    return warp(walk, anatomy, [key], None).motion


def cases(captures: Path) -> dict[str, tuple[Motion, PhysicalSettings]]:
    jump, walk = load(captures / "actions/16_05.bvh"), load(captures / "locomotion/16_15.bvh")
    slow, walk = resample(replace(jump, rate=jump.rate / 2), 30.0), walk.cut(12)
    video = read(captures / "smpl/jump.npz", Reading()).performers[0].motion
    long = load(captures / "takes/86_01.bvh").cut(0, 1201)
    return {
        "A jump at half speed": (slow, USUAL),
        "A jump at half speed, keeping its timing": (slow, replace(USUAL, keep=Keep.TIMING)),
        "A jump from eight poses and straight lines": (keyed(resample(jump, 30.0)), USUAL),
        "A jump estimated from video": (video, USUAL),
        "A walk that reaches 1 m sideways": (reaching(walk, 1), USUAL),
        "The same, with the hand held": (reaching(walk, 1), HELD),
        "A walk that reaches 85 cm, with the hand held": (reaching(walk, 0.85), HELD),
        "A walk with 15 kg in the right hand": (walk, LADEN),
        "Ten seconds of walking and jumping with it": (long, LADEN),
    }


def moved(found: Physical, anatomy: Anatomy) -> Array:
    """Millimetres, (frames, joints)."""
    away = forward(found.motion).heads - forward(found.source).heads
    return 1000 * length(away[:, anatomy.body])


def _laws(balance: Balance) -> list[str]:
    falls = [flight.fall for flight in balance.flights]
    return [
        f"{max(falls, key=lambda fall: abs(fall - 1)):.1%}" if falls else "",
        f"{max(flight.spin_error for flight in balance.flights):.0%}" if falls else "",
        f"{balance.supported:.0%}",
        f"{(balance.pulling + balance.slipping > 0).sum()}",
    ]


def impossible(captures: Path) -> None:
    rows = []
    for name, (motion, settings) in cases(captures).items():
        anatomy, started = find_anatomy(motion), time.process_time()
        found = make_physical(motion, anatomy, settings)
        spent, away = time.process_time() - started, moved(found, anatomy)
        laws = zip(_laws(found.before), _laws(found.after), strict=True)
        held = [anatomy.body.index(anatomy.arms[side].end or 0) for side in settings.held_hands]
        rows.append(
            [
                name,
                *(f"{old} to {new}" if new else "" for old, new in laws),
                f"{away.mean():.0f}, {away.max():.0f}",
                f"{1000 * found.slips.max():.1f}",
                f"{away[:, held].max():.1f}" if held else "",
                f"{spent:.1f} for {motion.duration:.1f}",
            ]
        )
    header = ["take", "gravity", "spin changes", "supported", "frames that pull or slip"]
    header += ["moved, mm", "feet dragged, mm", "hand off, mm", "seconds"]
    print_table("Impossible motion", header, rows)


def clean(captures: Path) -> None:
    rows, counts = [], Counter[str]()
    for path in (path for folder in CLEAN for path in sorted((captures / folder).glob("*.bvh"))):
        motion = load(path)
        anatomy = find_anatomy(motion)
        found = make_physical(motion, anatomy)
        counts.update(takes=1, seconds=round(motion.duration), changed=int(found.changed.any()))
        if found.changed.any():
            away, added = moved(found, anatomy), found.motion.duration - motion.duration
            rows.append(
                [path.stem, *map(float, (found.changed.mean(), away.mean(), away.max(), added))]
            )
    header = ["take", "share changed", "mean, mm", "furthest, mm", "seconds added"]
    print_table(f"Clean captures: {dict(counts)}", header, rows)


def run(captures: Path) -> None:
    impossible(captures)
    clean(captures)


def draw(captures: Path) -> None:
    shown = [list(cases(captures).items())[at] for at in (1, 6, 7)]
    figure, grid = plt.subplots(3, figsize=(12, 8), layout="constrained")
    for axes, (name, (motion, settings)) in zip(grid, shown, strict=True):
        anatomy = find_anatomy(motion)
        found = make_physical(motion, anatomy, settings)
        is_jump, middle = bool(found.after.flights), len(found.motion) // 2
        ahead = anatomy.facing(forward(motion))[middle]
        azimuth = float(np.arctan2(ahead[1], ahead[0])) + (0 if is_jump else np.pi / 2)
        if is_jump:
            middle = (found.after.flights[0].first + found.after.flights[0].stop) // 2
        frames = middle + (np.linspace(-1, 1, 11) * (0.5 if is_jump else 1.2) * motion.rate).astype(
            int
        )
        old, new = forward(found.source), forward(found.motion)
        right = np.array([np.cos(azimuth), np.sin(azimuth), 0])
        for column, frame in enumerate(frames):
            shift = 1.1 * column - old.heads[frame, anatomy.hips] @ right
            for poses, alpha in ((old, 0.25), (new, 1.0)):
                draw_figure(axes, poses, anatomy, frame, azimuth, shift, alpha)
        axes.set_title(name, loc="left", fontsize=10)
        axes.axis("off")
    figure.savefig(PICTURES / "physics.png", dpi=80)
