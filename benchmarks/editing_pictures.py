"""A picture for each editing tool."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..algorithms.body import ground_plane
from ..algorithms.editing.settings import PRESETS
from ..algorithms.numerics.arrays import Array, dot
from .common import PICTURES, load
from .editing import AMOUNTS, blended, plainly_mixed, retimed, trembling
from .editing_playback import ADVERBS, Played, addon, baked, ops, walk, with_walk_verb
from .figures import draw_figure
from .in_blender import staged

SPACING = 0.9  # metres between the figures
SIDES = ("tab:blue", "tab:red")


def save(figure: Figure, name: str) -> None:
    figure.savefig(PICTURES / f"{name}.png", dpi=80)


def sheet(axes: Axes, title: str, shots: list[tuple[Played, int]], turn: float = 0.0) -> None:
    """Poses in a row, each seen from its right unless `turn` says otherwise."""
    for column, (take, frame) in enumerate(shots):
        poses = take.poses()
        azimuth = float(ground_plane.headings(poses, take.anatomy).mean()) + turn
        hips = ground_plane.level(poses.heads[frame, take.anatomy.hips], take.anatomy.up)
        shift = column * SPACING - (hips * np.exp(-1j * azimuth)).real
        draw_figure(axes, poses, take.anatomy, frame, azimuth, shift)
    axes.axhline(shots[0][0].anatomy.floor, color="0.7", linewidth=0.8)
    axes.set_title(title, loc="left")
    axes.axis("off")


def at_seconds(take: Played, moments: Array) -> list[tuple[Played, int]]:
    return [(take, round(moment * take.motion.rate)) for moment in moments.tolist()]


def ahead(take: Played, bone: int | None) -> Array:
    """Metres in front of the hips."""
    return dot(take.joint(bone) - take.joint(take.anatomy.hips), take.anatomy.facing(take.poses()))


def plot(axes: Axes, take: Played, values: Array, label: str, colour: str) -> None:
    axes.plot(np.arange(len(values)) / take.motion.rate, values, label=label, color=colour)
    axes.set_xlabel("seconds")


def retiming(captures: Path) -> None:
    motion = walk(captures, "16_21")
    dropped, ours = retimed(trembling(motion))
    take = Played.now()
    hand = (take.anatomy.arms[0].end or 0) - 1
    figure, axes = plt.subplots(figsize=(10, 3), layout="constrained")
    plot(axes, take, dropped[:, hand, 2], "every second frame", "tab:orange")
    plot(axes, take, ours[:, hand, 2], "Retime", "0.1")
    axes.set(title="A walk with a 50 Hz tremor, at twice its speed", ylabel="hand height, m")
    axes.legend(frameon=False)
    save(figure, "retime")


def warping(captures: Path) -> None:
    brisk, slow = walk(captures, "16_21"), walk(captures, "16_16")
    guide, source = Played.of(slow), Played.of(brisk, slow)
    ops.time_warp(reference="1")
    figure, grid = plt.subplots(2, figsize=(10, 4), sharex=True, layout="constrained")
    for axes, (label, take) in zip(
        grid, (("before", source), ("after", Played.now())), strict=True
    ):
        foot = take.anatomy.legs[0].end
        plot(axes, guide, ahead(guide, foot), "the slow reference", "0.6")
        plot(axes, take, ahead(take, foot), f"the brisk walk, {label}", SIDES[0])
        axes.set_ylabel("left foot ahead, m")
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    grid[0].set_xlabel("")
    save(figure, "time-warp")


def with_feet(rows: Mapping[str, Played], moments: Array, name: str) -> None:
    figure, grid = plt.subplots(
        len(rows), 2, figsize=(12, 2.3 * len(rows)), width_ratios=(3, 1), layout="constrained"
    )
    for (title, take), (left, right) in zip(rows.items(), grid, strict=True):
        sheet(left, title, at_seconds(take, moments))
        for leg, side, colour in zip(take.anatomy.legs, ("left", "right"), SIDES, strict=True):
            toe = ground_plane.level(take.joint(leg.toe), take.anatomy.up)
            plot(right, take, np.abs(toe - toe[0]), f"{side} toe", colour)
        right.set_ylabel("metres covered")
    grid[0, 1].legend(frameon=False)
    save(figure, name)


def blending(captures: Path) -> None:
    pair = walk(captures, "16_16"), walk(captures, "16_21")
    rows = {"Blend, every 0.1 s": blended(*pair), "Unaligned": plainly_mixed(*pair)}
    with_feet(rows, np.arange(1, 2.05, 0.1), "blend")


def adverbs(captures: Path) -> None:
    verb = with_walk_verb(captures)
    figure, grid = plt.subplots(len(ADVERBS), 2, figsize=(11, 6.5), layout="constrained")
    for adverb, (side, front) in zip(ADVERBS, grid, strict=True):
        series = [baked(verb, **{adverb: amount}) for amount in AMOUNTS]
        shots = [(each, int(ahead(each, each.anatomy.legs[0].end).argmax())) for each in series]
        paces = ", ".join(f"{each.pace():.2f}" for each in series)
        sheet(side, f"Normal to {adverb}: {paces} m/s", shots)
        sheet(front, "From the front", shots, np.pi / 2)
    save(figure, "adverbs")


def equalizing(captures: Path) -> None:
    motion = walk(captures, "16_16")
    source = Played.of(motion)
    hand, moments = source.anatomy.arms[0].end, np.arange(1, 2.05, 0.15)
    figure, grid = plt.subplots(len(PRESETS), 2, figsize=(12, 6.5), layout="constrained")
    for name, (left, right) in zip(PRESETS, grid, strict=True):
        staged(motion)
        ops.equalize(preset=name.upper())
        result = Played.now()
        sheet(left, name, at_seconds(result, moments))
        for label, colour, take in (("source", "0.6", source), (name, SIDES[0], result)):
            plot(right, take, ahead(take, hand), label, colour)
        right.set_ylabel("hand ahead, m; grey before")
    save(figure, "equalize")


def mirroring(captures: Path) -> None:
    source = Played.of(load(captures / "actions" / "143_24.bvh"))
    ops.mirror()
    kick = source.feet()[..., 2].max(axis=1).argmax() / source.motion.rate
    shots = partial(at_seconds, moments=kick + np.linspace(-0.6, 0.4, 9))
    figure, grid = plt.subplots(2, figsize=(10, 4.5), layout="constrained")
    sheet(grid[0], "A kick, from the front", shots(source), np.pi / 2)
    sheet(grid[1], "Mirrored", shots(Played.now()), np.pi / 2)
    save(figure, "mirror")


def draw(captures: Path) -> None:
    with addon():
        for part in (retiming, warping, blending, adverbs, equalizing, mirroring):
            part(captures)
