"""Test takes joined from clips, so that their cuts and blend lengths are known.

Their behaviours are shorter and more alike than those of the labelled takes.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import bvh
import numpy as np
from scipy.spatial.transform import Rotation

from ..algorithms.motion import rotations
from ..algorithms.motion.resampling import interpolate
from ..algorithms.numerics.arrays import ease

RATE = 60.0
BLENDS = (0.2, 1.5)  # seconds
TEMPOS = (0.9, 1.1)  # so that a clip that returns is no exact copy

Truth = list[dict[str, Any]]  # rows as in the takes' labels.json


@dataclass(frozen=True)
class Clip:
    path: str
    start: float = 0.0
    end: float = np.inf


@dataclass(frozen=True)
class Family:
    """What a joined take is drawn from."""

    clips: Mapping[str, list[Clip]]  # by label
    kinds: int = 5  # at most
    lengths: tuple[float, float] = (4.0, 8.0)  # seconds of a clip, blends included


def _passes(name: str, *spans: tuple[float, float]) -> list[Clip]:
    return [Clip(f"styles/{name}.bvh", *span) for span in spans]


# The stretches in which the performer walks, without the turns between them.
STYLES = {
    "drunk": _passes("91_09", (4, 17), (23, 37)),
    "sad": _passes("91_13", (3.5, 10.5), (14.5, 22)),
    "quick": _passes("91_17", (2.2, 5.5), (7.6, 11)),
    "normal": _passes("91_29", (3, 8.2), (11, 16.2)),
    "happy": _passes("142_08", (2.3, 6), (8, 11.8), (13.6, 17.5), (19.3, 23)),
    "slouched": _passes("142_15", (2.5, 11.5), (14, 22.5), (26, 34), (36, 43)),
}
ACTIONS = {
    "punch": [Clip("actions/143_23.bvh")],
    "kick": [Clip("actions/143_24.bvh")],
    "wave": [Clip("actions/143_25.bvh")],
    "walk": [Clip("actions/143_32.bvh")],
    "slouched": STYLES["slouched"],
    "drunk": STYLES["drunk"],
}
LOCOMOTION = {
    "walk": [Clip(f"locomotion/16_{n}.bvh") for n in (11, 12, 13, 14, 16, 17, 18, 20, 47)],
    "run": [Clip(f"locomotion/16_{n}.bvh") for n in (36, 42, 43, 44)],
    "jump": [Clip("actions/16_01.bvh"), Clip("actions/16_05.bvh")],
    "box": [Clip("actions/13_17.bvh", start, start + 10) for start in (0, 10, 20, 30)],
}


@cache
def read(path: Path) -> Any:
    return bvh.read(path)


def labelled_takes(captures: Path) -> dict[str, Truth]:
    return json.loads((captures / "takes" / "labels.json").read_text())


def joined_sets(captures: Path, seeds: Sequence[int]) -> dict[str, list[tuple[Any, Truth]]]:
    """For each family of clips, one joined take a seed."""
    labels = labelled_takes(captures)

    def pieces(*names: str) -> dict[str, list[Clip]]:
        clips: dict[str, list[Clip]] = {}
        for name in names:
            starts = [1.0] + [row["band"][1] for row in labels[name]]
            for start, row in zip(starts, labels[name], strict=False):
                clip = Clip(f"takes/{name}.bvh", start, row["band"][0])
                if clip.end - clip.start > 2:
                    clips.setdefault(row["label"], []).append(clip)
        return clips

    recut = [("86_02",), ("86_03",), ("86_05",), ("86_09", "86_11")]
    crowded = [pieces("86_02", "86_11", "86_14"), pieces("86_05") | ACTIONS, STYLES | ACTIONS]
    families = {
        "actions": [Family(ACTIONS)],
        "styles": [Family(STYLES)],
        "locomotion": [Family(LOCOMOTION)],
        "recut": [Family(pieces(*names)) for names in recut],
        "crowded": [Family(clips, kinds=13, lengths=(3.0, 5.5)) for clips in crowded],
    }
    return {
        name: [join(captures, choices[seed % len(choices)], seed) for seed in seeds]
        for name, choices in families.items()
    }


def join(captures: Path, family: Family, seed: int) -> tuple[Any, Truth]:
    """The family's kinds in a random order, after which up to two of them return."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(list(family.clips))[: family.kinds - rng.integers(2)].tolist()
    order += rng.permutation(order[:-1])[: rng.integers(3)].tolist()
    unused = {kind: list(rng.permutation(len(clips))) * 2 for kind, clips in family.clips.items()}
    clips = [family.clips[kind][unused[kind].pop()] for kind in order]
    parts = [_piece(captures, clip, rng.uniform(*family.lengths), rng) for clip in clips]
    take, truth = parts[0], []
    for label, before, part in zip(order, parts, parts[1:], strict=False):
        room = min(len(before.root), len(part.root)) // 3
        overlap = min(round(rng.uniform(*BLENDS) * RATE), room)
        band = [(len(take.root) - overlap) / RATE, len(take.root) / RATE]
        truth.append({"label": label, "end": sum(band) / 2, "band": band})
        take = _blend(take, part, overlap)
    return take, [*truth, {"label": order[-1], "end": (len(take.root) - 1) / RATE}]


def _piece(captures: Path, clip: Clip, length: float, rng: np.random.Generator) -> Any:
    take = read(captures / clip.path)
    end = min(clip.end, (len(take.root) - 1) / take.fps)
    length = min(length, end - clip.start)
    start = clip.start + rng.uniform() * (end - clip.start - length)
    frames = np.arange(start, start + length, rng.uniform(*TEMPOS) / RATE) * take.fps
    quats = rotations.normalize(interpolate(rotations.continuous(take.quats), frames))
    return replace(take, root=interpolate(take.root, frames), quats=quats, fps=RATE)


def _blend(first: Any, second: Any, overlap: int) -> Any:
    """`second` on the skeleton of `first`, faded in where and as that one faces."""
    ahead = [
        Rotation.from_quat(quats[:, 0]).apply([0, 0, 1]).mean(axis=0)
        for quats in (first.quats[-overlap:], second.quats[:overlap])
    ]
    angles = [np.arctan2(x, z) for x, _, z in ahead]
    turn = Rotation.from_rotvec([0, angles[0] - angles[1], 0])
    root, quats = turn.apply(second.root), second.quats.copy()
    quats[:, 0] = (turn * Rotation.from_quat(quats[:, 0])).as_quat()

    weight = ease((np.arange(overlap) + 0.5) / overlap)[:, None]
    old = first.quats[-overlap:]
    faded = old + weight[..., None] * (rotations.nearest(quats[:overlap], old) - old)
    quats[:overlap] = rotations.normalize(faded)
    steps = np.gradient(root, axis=0)
    steps[:overlap] += (1 - weight) * (np.gradient(first.root, axis=0)[-overlap:] - steps[:overlap])
    root[:overlap, 1] += (1 - weight[:, 0]) * (first.root[-overlap:, 1] - root[:overlap, 1])
    root[:, ::2] = first.root[-overlap - 1, ::2] + steps[:, ::2].cumsum(axis=0)
    return replace(
        first,
        root=np.concatenate([first.root[:-overlap], root]),
        quats=np.concatenate([first.quats[:-overlap], quats]),
    )
