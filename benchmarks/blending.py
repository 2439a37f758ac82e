"""Joins, loops and foot locking, beside the clips that they are made from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import playback

from ..algorithms.blending.sequence import Clip
from ..algorithms.body import ground_plane
from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.body.transfer import fit
from ..algorithms.demo.take import demo_take
from ..algorithms.feet.contacts import find_contacts
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.smoothing.smoother import smooth
from .blending_playback import joints, play_crossfade, play_lock, play_loop, play_sequence
from .common import load, print_table

PAIRS = 30
AROUND = 0.25  # seconds on each side of a join or a seam that are scored with it
CROSSFADE = 0.3  # seconds, for the plain crossfade
STRETCH = 1.12
ALWAYS = (("16_15", "16_35"), ("16_36", "16_21"), ("16_17", "16_41"), ("16_19", "16_27"))
WALKS = ("16_11", "16_15", "16_17", "16_21", "16_22", "16_27", "16_31", "16_32", "16_47", "16_58")


NO_WALKS = ("143_23", "143_24", "143_25")


@cache
def repaired(path: Path, rate: float | None = None) -> Clip:
    motion = load(path)
    anatomy = find_anatomy(motion)
    motion = resample(smooth(motion, anatomy).motion, rate or motion.rate)
    return Clip(motion, anatomy, find_contacts(motion, anatomy), path.stem)


def demo_clips() -> list[Clip]:
    """The behaviours of the demo take, repaired."""
    demo = demo_take()
    anatomy = find_anatomy(demo.motion)
    take = smooth(demo.motion, anatomy).motion
    edges = [0, *(round(cut * take.rate) for cut in demo.cuts), len(take)]
    parts = [take.cut(first, stop) for first, stop in pairwise(edges)]
    return [
        Clip(part, anatomy, find_contacts(part, anatomy), label)
        for part, label in zip(parts, demo.labels, strict=True)
    ]


def pop(points: Array, clip: Clip) -> float:
    return float(playback.pop(points, clip.motion.rate, clip.anatomy.size))


def slide(points: Array, clip: Clip) -> float:
    feet = [b - 1 for leg in clip.anatomy.legs for b in (leg.end, leg.toe) if b is not None]
    return float(playback.slide(points[:, feet], clip.motion.rate, clip.anatomy.size))


def around(points: Array, first: int, last: int, clip: Clip) -> Array:
    margin = round(AROUND * clip.motion.rate)
    return points[max(first - margin, 0) : last + margin + 1]


def fitted(clip: Clip, rig: Clip) -> Clip:
    """On the other clip's skeleton, since bone lengths differ between performers."""
    motion = fit(clip.motion, rig.motion)
    anatomy = find_anatomy(motion)
    return Clip(motion, anatomy, find_contacts(motion, anatomy), clip.name)


def join_ratios(earlier: Clip, later: Clip, plain: bool = False) -> list[float]:
    """Pop and slide over the worse clip's: in the frames that were joined, and in all of them."""
    later = fitted(later, earlier)
    sources = joints(earlier.motion), joints(later.motion)
    if plain:
        count = round(CROSSFADE * earlier.motion.rate)
        played, at = play_crossfade(earlier, later, count), len(earlier.motion) - 1 - count
        entered = count
    else:
        played, arrangement = play_sequence([earlier, later])
        at, count = arrangement.joins[0].at, arrangement.joins[0].length
        entered = arrangement.placed[1].first + at + count - arrangement.placed[1].at
    seam = around(played, at, at + count, earlier)
    near = (
        around(sources[0], at, at + count, earlier),
        around(sources[1], entered - count, entered, later),
    )
    return [
        score(seam, earlier) / max(score(points, earlier) for points in reference)
        for reference in (near, sources)
        for score in (pop, slide)
    ]


def seeded_pairs(clips: Sequence[Clip], seed: int) -> list[tuple[Clip, Clip]]:
    """Walk to run, run to walk and turns are always among them."""
    named = {clip.name: clip for clip in clips}
    pairs = [(named[a], named[b]) for a, b in ALWAYS if a in named]
    random = np.random.default_rng(seed)
    drawn = (random.choice(len(clips), 2, replace=False) for _ in range(PAIRS - len(pairs)))
    return pairs + [(clips[a], clips[b]) for a, b in drawn]


def loop_figures(clip: Clip, in_place: bool) -> list[float]:
    """The gap between the ends in millimetres; pop over the clip's; slide over its source's."""
    played, loop = play_loop(clip, in_place)
    source, period = joints(clip.motion), len(loop.motion) - 1
    gaps = played[period] - played[0]
    gaps -= 0 if in_place else gaps[clip.anatomy.hips - 1] * (1, 1, 0)
    seam = around(played, period, period, clip)
    used = source[round(loop.first * clip.motion.rate) : round(loop.last * clip.motion.rate) + 1]
    ratios = pop(seam, clip) / pop(source, clip), slide(played, clip) / slide(used, clip)
    return [1000 * float(length(gaps).max()), *ratios]


def stretched(clip: Clip, factor: float) -> Clip:
    hips, up = clip.anatomy.hips, clip.anatomy.up
    path = ground_plane.level(ground_plane.chain_poses(clip.motion, hips).heads[:, -1], up)
    extra = ground_plane.spatial((factor - 1) * (path - path[0]), up)
    return replace(clip, motion=ground_plane.moved(clip.motion, [hips], up, 0.0, extra))


def lock_ratios(clip: Clip, factor: float) -> list[float]:
    """Pop and slide after locking, over those before."""
    spoilt = stretched(clip, factor)
    before, after = joints(spoilt.motion), play_lock(spoilt)
    return [score(after, clip) / score(before, clip) for score in (pop, slide)]


def summary(rows: Sequence[Sequence[float]]) -> list[str]:
    return [f"{np.median(column):.2f} / {max(column):.2f}" for column in zip(*rows, strict=True)]


def run(captures: Path) -> None:
    paths = sorted([*captures.glob("locomotion/*.bvh"), *captures.glob("actions/*.bvh")])
    clips = [repaired(path) for path in paths if not path.name.startswith("143_")]
    others = sorted([*captures.glob("actions/143_*.bvh"), *captures.glob("styles/*.bvh")])
    toeless = {rate: [repaired(path, rate) for path in others] for rate in (24.0, 30.0)}

    cases = [("Plain crossfade, seed 0", clips, 0, True)]
    cases += [(f"Ours, seed {seed}", clips, seed, False) for seed in range(3)]
    cases += [(f"Ours, 43 joints, {rate:.0f} fps", c, 0, False) for rate, c in toeless.items()]
    cases += [("Ours, demo take", demo_clips(), 0, False)]
    print_table(
        f"Joins of {PAIRS} pairs, over the source clips: median / worst",
        ["", "pop, same frames", "slide, same frames", "pop, whole clips", "slide, whole clips"],
        (
            [name, *summary([join_ratios(*pair, plain) for pair in seeded_pairs(pool, seed)])]
            for name, pool, seed, plain in cases
        ),
    )
    rigs = {"31 joints": clips, "43 joints": toeless[24.0]}
    print_table(
        "Loops: median / worst",
        ["", "clips", "gap, mm", "seam's pop over the clip's", "slide over the same frames'"],
        (
            [name, len(pool), *summary([loop_figures(clip, False) for clip in pool])]
            for name, pool in rigs.items()
        ),
    )
    walks = [clip for clip in clips if clip.name in WALKS]
    locks = [
        ("Walks, travel stretched by 12%", walks, STRETCH),
        ("Walks, travel removed", walks, 0),
    ]
    toeless_walks = [clip for clip in toeless[24.0] if clip.name not in NO_WALKS]
    locks += [("Walks of 43 joints, stretched by 12%", toeless_walks, STRETCH)]
    locks += [(f"Unspoilt, {name}", pool, 1.0) for name, pool in rigs.items()]
    print_table(
        "Foot locking, after over before: median / worst",
        ["", "clips", "pop", "slide"],
        (
            [name, len(pool), *summary([lock_ratios(clip, factor) for clip in pool])]
            for name, pool, factor in locks
        ),
    )
