"""Retiming, time warping, blending, verbs, the equaliser and the mirror, on raw captures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.editing.settings import PRESETS
from ..algorithms.editing.strides import mixed
from ..algorithms.motion import rotations
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import sample
from ..algorithms.numerics.arrays import Array, length
from .common import load, print_table, seconds
from .editing_playback import ADVERBS, Played, addon, baked, ops, walk, with_walk_verb
from .in_blender import staged

WALKS = ("16_15", "16_16", "16_21", "16_32", "16_47")
TREMOR = 50.0  # hertz
WARPS: dict[str, Callable[[Array], Array]] = {
    "slow, then fast": lambda t: t - 0.08 * np.sin(2 * np.pi * t),
    "three surges": lambda t: t + 0.025 * np.sin(6 * np.pi * t),
    "sudden changes": lambda t: np.interp(t, (0, 0.3, 0.6, 1), (0, 0.5, 0.68, 1)),
}
BLENDS = (("16_16", "16_21"), ("16_15", "16_22"), ("16_17", "16_21"), ("16_35", "16_45"))
AMOUNTS = (0.0, 0.25, 0.5, 0.75, 1.0)


def millimetres(a: Array, b: Array) -> tuple[float, float]:
    """The mean and the largest distance."""
    apart = 1000 * length(a - b)
    return float(apart.mean()), float(apart.max())


def trembling(motion: Motion) -> Motion:
    """With a tremor of 2 degrees in the left shoulder."""
    bone, turns = find_anatomy(motion).arms[0].upper, motion.rotations.copy()
    angles = np.radians(2) * np.sin(2 * np.pi * TREMOR * np.arange(len(motion)) / motion.rate)
    turns[:, bone] = rotations.multiply(turns[:, bone], rotations.about(np.eye(3)[0], angles))
    return replace(motion, rotations=turns)


def retimed(motion: Motion) -> tuple[Array, Array]:
    """Every second frame, and the take at twice its speed."""
    dropped = Played.of(motion).points[::2]
    ops.retime(speed=2)
    return dropped, Played.now().points


def retiming(captures: Path) -> None:
    rows = []
    for name in WALKS:
        motion = walk(captures, name)
        calm, shaken = retimed(motion), retimed(trembling(motion))
        hand = (Played.now().anatomy.arms[0].end or 0) - 1
        left = [millimetres(a[:, hand], b[:, hand]) for a, b in zip(calm, shaken, strict=True)]
        rows.append((name, *millimetres(*calm), left[0][0], *left[1]))
    header = ("walk", "mean", "largest", "tremor, frames dropped", "tremor, ours", "largest")
    print_table("Retime by 2: millimetres from every second frame", header, rows)


def unevenly(motion: Motion, warp: Callable[[Array], Array]) -> Motion:
    return sample(motion, warp(np.linspace(0, 1, round(1.15 * len(motion)))) * (len(motion) - 1))


def warping(captures: Path) -> None:
    rows = []
    for label, warp in WARPS.items():
        errors = []
        for name in WALKS:
            motion = walk(captures, name)
            truth, row = Played.of(motion).points, []
            for tool in (
                partial(ops.retime, duration=motion.duration),
                *(partial(ops.time_warp, reference="1", cost=c) for c in ("POSE", "SHAPE")),
            ):
                staged(unevenly(motion, warp), motion)
                tool()
                row.append(millimetres(Played.now().points, truth)[0])
            errors.append(row)
        spans = zip(np.mean(errors, axis=0), np.max(errors, axis=0), strict=True)
        rows.append((label, *(f"{mean:.1f} ({worst:.1f})" for mean, worst in spans)))
    header = ("warp", "stretched evenly", "pose and velocity", "stretching and bending")
    print_table("Undoing a warp: mean millimetres over five walks (the worst walk)", header, rows)


def blended(*motions: Motion) -> Played:
    staged(*motions)
    ops.blend(clips=[{"name": str(n), "weight": 0.5} for n in range(len(motions))])
    return Played.now()


def plainly_mixed(a: Motion, b: Motion) -> Played:
    """Frame by frame, as a strip of half influence over another would be."""
    count = min(len(a), len(b))
    return Played.of(mixed([a.cut(0, count), b.cut(0, count)], np.full((2, count), 0.5)))


def blending(captures: Path) -> None:
    rows = []
    for names in BLENDS:
        pair = [walk(captures, name) for name in names]
        results = {name: Played.of(motion) for name, motion in zip(names, pair, strict=True)}
        results |= {"blend": blended(*pair), "unaligned": plainly_mixed(*pair)}
        rows += [(label, p.slide(), p.pace(), p.pop()) for label, p in results.items()]
    print_table("Even blends", ("clip", "slide, sizes/s", "pace, m/s", "pop, sizes/s²"), rows)


def adverbs(captures: Path) -> None:
    for as_loops in (True, False):
        verb, rows = with_walk_verb(captures, as_loops), []
        for adverb in ADVERBS:
            series = [baked(verb, **{adverb: amount}) for amount in AMOUNTS]
            for measure in (Played.pace, Played.stoop, Played.head_height):
                values = [measure(each) for each in series]
                is_monotonic = len(set(np.sign(np.diff(values)))) == 1
                rows.append((adverb, measure.__name__, *values, "yes" if is_monotonic else "no"))
        title = f"Along each adverb, from {'loops' if as_loops else 'plain cuts'}"
        print_table(title, ("adverb", "measure", *map(str, AMOUNTS), "monotonic"), rows)


def styling(captures: Path) -> None:
    motion = walk(captures, "16_32")
    results = {"source": Played.of(motion)}
    tools = {name: partial(ops.equalize, preset=name.upper()) for name in PRESETS}
    tools["Exaggerated, feet free"] = partial(tools["Exaggerated"], keep_feet=False)
    for label, tool in (tools | {"Mirror": ops.mirror}).items():
        staged(motion)
        tool()
        results[label] = Played.now()
    rows = [(label, p.arm_swing(), p.pop(), p.slide()) for label, p in results.items()]
    print_table("Styles of 16_32", ("take", "arm swing, m", "pop", "slide"), rows)


def speed(captures: Path) -> None:
    take = load(captures / "takes" / "86_01.bvh")
    clip = take.cut(0, round(10 * take.rate) + 1)
    other = unevenly(clip, WARPS["slow, then fast"]).cut(0, len(clip))
    tools: dict[str, Any] = {
        "retime": {"speed": 0.8},
        "time_warp": {"reference": "1"},
        "blend": {"clips": [{"name": name, "weight": 0.5} for name in "01"]},
        "equalize": {"mid": 1.5},
        "mirror": {},
    }
    rows = []
    for name, arguments in tools.items():
        staged(clip, other)
        rows.append((name, seconds(partial(getattr(ops, name), **arguments))))
    verb, scene = with_walk_verb(captures), bpy.context.scene
    rows.append(("starting the preview of four examples", seconds(ops.preview_verb)))

    def slide(amount: float) -> None:
        verb.adverbs[0].value = amount
        bpy.context.view_layer.update()

    rows.append(("a slider, at worst", max(seconds(partial(slide, a)) for a in AMOUNTS)))
    scene.frame_end = 10 * scene.render.fps
    for frame, verb.adverbs[0].value in ((1, 0), (scene.frame_end, 1)):
        verb.adverbs[0].keyframe_insert("value", frame=frame)
    rows.append(("a keyed slider, at worst", max(seconds(partial(slide, a)) for a in AMOUNTS)))
    rows.append(("bake_verb, keyed", seconds(ops.bake_verb)))
    print_table("Seconds for 10 s of motion", ("tool", "seconds"), rows)


def run(captures: Path) -> None:
    with addon():
        for part in (retiming, warping, blending, adverbs, styling, speed):
            part(captures)
