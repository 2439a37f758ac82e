"""Faces, props and fingers. No real capture of them is at hand, so all three are made up.

The props and fingers move with real bodies.
"""

import importlib
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.faces.smoothing import smooth_key
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.props.carrying import Change, carry
from ..algorithms.props.grips import misses, with_both_hands
from ..algorithms.props.holds import find_holds
from ..algorithms.props.paths import Carriers
from ..algorithms.props.smoothing import smoothed
from ..algorithms.retargeting.retarget import performed_like
from ..algorithms.smoothing.limits import limit_joints
from ..algorithms.smoothing.settings import SmoothSettings
from ..algorithms.smoothing.smoother import smooth
from .common import PICTURES, load, print_table

SEEDS = range(1000, 1010)
BODIES = ("actions/13_17", "takes/86_03", "takes/86_09", "styles/142_08", "styles/91_09")
SWORD = np.array([(-0.02, -0.15, -0.01), (0.02, 0.8, 0.01)])
STAFF = np.array([(-0.02, -0.7, -0.02), (0.02, 0.7, 0.02)])
BAG = np.array([(-0.1, -0.1, -0.1), (0.1, 0.1, 0.1)])
KINDS = ("Blinks", "Speech", "Expressions", "Slow waves")


def _support(name: str) -> Any:
    """What makes up the tests' data."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    return importlib.import_module(f"support.{name}")


def _face(rate: int, noise: float, seed: int) -> tuple[Array, Array, Array, Array, Array]:
    """The truth, what is seen and the result (keys, samples); when lids shut and lips meet."""
    faces, rng = _support("faces"), np.random.default_rng(seed)
    (lid, shut), (jaw, met) = faces.blinks(30, rate, rng), faces.speech(30, rate, rng)
    truth = np.array([lid, jaw, faces.expression(30, rate, rng), faces.drift(30, rate, rng)])
    seen = np.array([faces.noisy(each, noise, rng) for each in truth])
    return truth, seen, np.array([smooth_key(each, rate, 0, 1)[0] for each in seen]), shut, met


def _face_row(rate: int, noise: float) -> list[object]:
    runs = [_face(rate, noise, seed) for seed in SEEDS]
    truth, seen, result = (np.hstack([run[at] for run in runs]) for at in range(3))
    lids = np.concatenate([run[2][0, run[3]] for run in runs])
    lips = np.concatenate([run[2][1, run[4]] for run in runs])
    left = [_support("faces").left_of(result[k], seen[k], truth[k]) for k in (*range(4), ...)]
    shares = (f"{np.mean(closed):.0%}" for closed in (lids > 0.99, lips < 0.01))
    return [rate, f"{noise:g}", *(f"{each:.2f}" for each in left), *shares]


def _body(captures: Path, name: str) -> Motion:
    return resample(load(captures / f"{name}.bvh"), 30).cut(1, 451)


def _wobble(path: Any, hand: Any, during: slice) -> float:
    """The root mean square, in millimetres, of the palm's place on the prop."""
    places = (path.inverse() @ hand).places[during]
    return 1000 * float(np.sqrt(places.var(axis=0).sum()))


def _prop_row(captures: Path, name: str, seed: int) -> list[object]:
    props, rng, true = _support("props"), np.random.default_rng(seed), _body(captures, name)
    anatomy, samples, during = (
        find_anatomy(true),
        np.arange(len(true), dtype=float),
        slice(110, 340),
    )
    body, seen = props.shaken(true, rng), props.jittered(props.in_hand(true, 1, 90, 360), rng)
    held = find_holds(seen, SWORD, Carriers.of(body, anatomy))
    right = np.mean(held == np.outer((samples >= 90) & (samples < 360), (False, True)))
    change = Change(body, anatomy, smooth(body, anatomy).motion, anatomy, samples, cleaned=True)
    alone = smoothed(seen, 30, anatomy.size, SmoothSettings())
    kept = carry(alone, SWORD, held, change).path(change.new_palms)
    wobbles = [_wobble(seen, change.old_palms[1], during)]
    wobbles += [_wobble(each, change.new_palms[1], during) for each in (alone, kept)]

    body, staff = props.two_handed(true)
    other = Motion.at_rest(_support("characters").stretched(0.8, 0.8, 1.5))
    new = performed_like(body, anatomy, other, {}, lambda _: None)
    change = Change(body, anatomy, new, find_anatomy(new), samples, retargeted=True)
    carried = carry(staff, STAFF, find_holds(staff, STAFF, Carriers.of(body, anatomy)), change)
    gripped = with_both_hands(new, change.new_anatomy, [carried])
    gaps = (1000 * misses(each, change.new_anatomy, carried).max() for each in (new, gripped))
    both = f"{carried.held.all(axis=1).mean():.0%}"
    return [name, f"{right:.0%}", *(f"{w:.1f}" for w in wobbles), both, *(f"{g:.1f}" for g in gaps)]


def _bystanders(captures: Path, name: str, seed: int) -> Array:
    """The shares of frames in which a free hand is taken to hold a sword, or a bag on the hip."""
    props, rng, true = _support("props"), np.random.default_rng(seed), _body(captures, name)
    anatomy = find_anatomy(true)
    body, seen = (Carriers.of(each, anatomy) for each in (true, props.shaken(true, rng)))
    beside = np.median((body.trunk[0].inverse() @ body.palms[1]).places, axis=0)
    bag = props.jittered(body.trunk[0] @ replace(props.GRIP, places=0.8 * beside), rng)
    sword = props.jittered(props.in_hand(true), rng)
    held = find_holds(sword, SWORD, seen)[:, 0], find_holds(bag, BAG, seen).any(axis=1)
    return np.mean(held, axis=1)


def _real_hands(captures: Path) -> Iterator[list[object]]:
    """What the limits do to every real take, with and without made-up clenching."""
    hands, counts = _support("hands"), np.zeros((2, 2), int)
    worst = np.zeros(2)
    for path in sorted(captures.rglob("*.bvh")):
        motion = load(path)
        anatomy = find_anatomy(motion)
        below = [b for arm in anatomy.arms if arm.end for b in motion.skeleton.subtree(arm.end)]
        if not anatomy.is_biped or len(below) < 6:
            continue
        for row, each in enumerate((motion, hands.clenching(motion))[: 1 + (len(below) > 12)]):
            everywhere = np.ones(each.rotations.shape[:2], bool)
            moved = hands.degrees_apart(limit_joints(each, anatomy, everywhere, True)[0], each)
            counts[row] += 1, moved[:, below].max() > 1
            worst[row] = max(worst[row], moved[:, below].max())
    for name, count, most in zip(("As captured", "Clenching"), counts, worst, strict=True):
        yield [name, *count, f"{most:.1f}"]


def _faults(captures: Path) -> Iterator[tuple[str, Motion, Motion, Motion, int]]:
    """Each one's name, the clean, the broken and the repaired motion, and the bone."""
    hands = _support("hands")
    clean = hands.clenching(_body(captures, "takes/86_03").cut(0, 240))
    anatomy, bone = find_anatomy(clean), hands.finger(clean)[1]
    (hinge, across, _), wrist = hands.axes(clean, bone), anatomy.arms[0].end
    along = clean.skeleton.tips[wrist] / length(clean.skeleton.tips[wrist])
    for name, at, broken in (
        (
            "A finger drifts 60° backwards",
            bone,
            hands.turned(clean, bone, hinge, -60, 70, 120, 12, True),
        ),
        ("A finger jumps 60° sideways", bone, hands.turned(clean, bone, across, 60, 70, 120)),
        ("A wrist flips for 3 s", wrist, hands.turned(clean, wrist, along, 180, 70, 160)),
    ):
        yield name, clean, broken, smooth(broken, anatomy).motion, at


def run(captures: Path) -> None:
    header = ["fps", "Noise", *KINDS, "All", "Lids that shut", "Lips that meet"]
    rows = (_face_row(rate, noise) for rate in (30, 60) for noise in (0.01, 0.03, 0.05))
    print_table("Made-up faces: the share of the noise that is left", header, rows)
    seen, started = _face(60, 0.03, 0)[1], time.process_time()
    for values in np.tile(seen, (13, 2)):
        smooth_key(values, 60, 0, 1)
    print(f"\nA minute of 52 keys at 60 fps takes {time.process_time() - started:.1f} s")

    header = ["Body", "Holds right", "Wobble, mm", "Smoothed apart", "Kept in the hand"]
    header += ["Two hands found", "Off the staff, mm", "Grip kept"]
    rows = (_prop_row(captures, name, seed) for name, seed in zip(BODIES, SEEDS, strict=False))
    print_table("Made-up props on real bodies", header, rows)
    sword, bag = np.mean([_bystanders(captures, name, SEEDS[0]) for name in BODIES], axis=0)
    print(f"\nA free hand is taken to hold the sword in {sword:.1%} of frames, a bag in {bag:.1%}")

    header = ["Hands", "Takes", "Moved by over 1°", "Most, degrees"]
    print_table("The limits on real takes with fingers", header, _real_hands(captures))
    apart = _support("hands").degrees_apart
    errors = [
        [name, *(f"{apart(each, clean)[:, bone].max():.1f}" for each in motions)]
        for name, clean, *motions, bone in _faults(captures)
    ]
    print_table("Made-up faults: degrees from the truth", ["Fault", "Before", "After"], errors)


def draw(captures: Path) -> None:
    figure, axes = plt.subplots(3, 2, figsize=(12, 7), layout="constrained")
    truth, seen, result, *_ = _face(30, 0.03, SEEDS[0])
    seconds = np.arange(180) / 30
    for plot, name, *curves in zip(axes[:, 0], KINDS, seen, truth, result, strict=False):
        _plot(plot, f"{name} (made up)", seconds, [each[:180] for each in curves])
    apart = _support("hands").degrees_apart
    for plot, (name, clean, broken, mended, bone) in zip(
        axes[:, 1], _faults(captures), strict=True
    ):
        rest = replace(clean, rotations=Motion.at_rest(clean.skeleton).rotations)
        curves = [apart(each, rest)[:180, bone] for each in (broken, clean, mended)]
        _plot(plot, f"{name} (made up): degrees from rest", seconds, curves)
    axes[0, 0].legend(loc="upper left")
    figure.supxlabel("Seconds", size=10)
    figure.savefig(PICTURES / "faces.png", dpi=80)


def _plot(plot: Any, title: str, seconds: Array, curves: list[Array]) -> None:
    looks = (("Given", "0.7", "-"), ("Truth", "black", ":"), ("Result", "tab:orange", "-"))
    for values, (label, colour, line) in zip(curves, looks, strict=True):
        plot.plot(seconds, values, line, color=colour, label=label, zorder=2 + (line == ":"))
    plot.set_title(title, size=10)
