"""Pairs from the corpus on bodies of 80% and 110%, retargeted one by one and together."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.feet.contacts import find_contacts, foot_points
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.performance.figures import Performer
from ..algorithms.performance.together import keep_together
from ..algorithms.retargeting.body import Body
from ..algorithms.retargeting.bone_map import automatic_map
from ..algorithms.retargeting.retarget import Kept, retarget
from ..training.sources import corpus
from .common import PICTURES, print_table
from .figures import draw_figure

PAIRS = {"18": "19", "20": "21", "22": "23", "60": "61"}  # the first two were tuned on
SIZES = (0.8, 1.1)
TOUCHING = 0.2  # metres between two wrists
GLITCH = 50  # cm of jolt, from which a take is left out
SHOWN = ("18_01", "20_02", "22_05", "22_08", "60_03")

Pair = list[Performer]


def pairs(captures: Path) -> Iterator[tuple[str, Pair]]:
    wanted = {*PAIRS, *PAIRS.values()}
    takes = {
        row["take"]: motion
        for row, motion in corpus(captures.parent / "corpus", "train")
        if row["subject"] in wanted and float(row["jolt_cm"]) < GLITCH
    }
    for name, one in takes.items():
        other = takes.get(f"{PAIRS.get(name[:2])}{name[2:]}")
        if other and len(other) == len(one):
            yield name, [Performer.of(each, find_anatomy(each)) for each in (one, other)]


def resized(performer: Performer, size: float) -> Performer:
    source, skeleton = performer.body, performer.motion.skeleton
    skeleton = replace(
        skeleton, rest_offsets=skeleton.rest_offsets * size, tips=skeleton.tips * size
    )
    rest = replace(source.reference, skeleton=skeleton)
    body = Body.resting(rest)
    made = retarget(performer.motion, source, body, automatic_map(source, body), Kept())
    return Performer(body, made.motion)


def versions(pair: Pair) -> dict[str, Pair]:
    alone = [resized(each, size) for each, size in zip(pair, SIZES, strict=True)]
    motions = keep_together(pair, alone, (False, False), is_retargeted=True).motions
    together = [replace(each, motion=m) for each, m in zip(alone, motions, strict=True)]
    return {"One by one": alone, "Together": together}


def wrist_distances(pair: Pair) -> Array:
    ours, theirs = (
        forward(each.motion).heads[:, [arm.end for arm in each.body.anatomy.arms]] for each in pair
    )
    return length(ours[:, :, None] - theirs[:, None])


def hip_distance(pair: Pair) -> float:
    ours, theirs = (forward(each.motion).heads[:, each.body.anatomy.hips, :2] for each in pair)
    return float(length(ours - theirs).min())


def slides(pair: Pair, captured: Pair) -> Array:
    """The speed of each foot's stillest planted point, by the capture's contacts."""
    found = []
    for each, source in zip(pair, captured, strict=True):
        planted = find_contacts(source.motion, source.body.anatomy).mask(source.motion)
        points = foot_points(forward(each.motion), each.body.anatomy)[..., :2]
        speeds = length(np.diff(points, axis=0)) * each.motion.rate
        speeds = np.where(planted[1:] & planted[:-1], speeds, np.inf).reshape(-1, 2, 2).min(axis=2)
        found.append(speeds[np.isfinite(speeds)])
    return np.concatenate(found)


def run(captures: Path) -> None:
    found: dict[tuple[str, str], list[tuple[Array, Array, float]]] = {}
    for name, pair in pairs(captures):
        old = wrist_distances(pair)
        for way, made in {"Captured": pair, **versions(pair)}.items():
            errors = np.abs(wrist_distances(made) - old)[old < TOUCHING]
            measures = errors, slides(made, pair), hip_distance(made) / hip_distance(pair)
            found.setdefault((f"{name[:2]}/{PAIRS[name[:2]]}", way), []).append(measures)
    rows = []
    for (subjects, way), each in found.items():
        errors, slid = (100 * np.concatenate([one[column] for one in each]) for column in (0, 1))
        figures = (errors < 3).mean(), errors.max(), slid.mean(), min(one[2] for one in each)
        rows.append([subjects, len(each), way, *map(float, figures)])
    header = ("Within 3 cm", "Worst, cm", "Slide, cm/s", "Hips' least distance, of the capture's")
    print_table("Wrists that touched", ("Subjects", "Takes", "Way", *header), rows)


def draw(captures: Path) -> None:
    figure, grid = plt.subplots(3, figsize=(11, 6.5), layout="constrained")
    shown = (pair for name, pair in pairs(captures) if name in SHOWN)
    for column, pair in enumerate(shown):
        frame = int(wrist_distances(pair).min(axis=(1, 2)).argmin())
        one, other = (forward(each.motion).heads[frame, each.body.anatomy.hips] for each in pair)
        azimuth = float(np.arctan2(*(other - one)[1::-1]))
        for axes, (way, made) in zip(
            grid, {"Captured": pair, **versions(pair)}.items(), strict=True
        ):
            poses = [forward(each.motion) for each in made]
            middle = np.mean([p.heads[frame, 1, :2] for p in poses], axis=0)
            shift = 2 * column - middle @ (np.cos(azimuth), np.sin(azimuth))
            for posed, each in zip(poses, made, strict=True):
                draw_figure(axes, posed, each.body.anatomy, frame, azimuth, shift)
            axes.set_title(way, loc="left", fontsize=10)
            axes.axis("off")
    figure.savefig(PICTURES / "together.png", dpi=80)
