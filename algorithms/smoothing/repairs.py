"""Taking faulty samples out of a motion, and the record of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..motion import gaps
from ..motion.model import Motion
from ..numerics.arrays import Array, runs
from .bone_tracks import BoneTracks
from .faults import find_faults

KINDS = ("pop", "freeze", "flip", "gap", "nan")
"""A sample's damage is 0, or 1 plus an index into these. Where two meet, the later one counts."""


@dataclass(frozen=True)
class Repair:
    bone: str
    start: float  # seconds from the first sample
    end: float
    kind: str  # one of KINDS; "limit"; or "swap", "lost" or "fill", from Restore and Fill


def joined(earlier: Iterable[Repair] | None, later: Iterable[Repair]) -> tuple[Repair, ...]:
    """Those of two steps, each once and in time order."""
    return tuple(sorted(dict.fromkeys([*(earlier or ()), *later]), key=lambda each: each.start))


def known_damage(motion: Motion, unkeyed: Array | None) -> Array:
    """The damage (frames, bones, 2) of rotations and translations that needs no search."""
    damage = np.zeros((len(motion), len(motion.skeleton), 2), np.int8)
    if unkeyed is not None:
        damage[unkeyed] = KINDS.index("gap") + 1
    where = np.nonzero(gaps.invalid(motion))
    turns = ~np.isfinite(motion.rotations[where]).all(axis=1)
    travels = ~np.isfinite(motion.translations[where]).all(axis=1) | ~turns
    damage[where] = np.where(np.column_stack([turns, travels]), len(KINDS), damage[where])
    return damage


def without_faults(motion: Motion, tracks: BoneTracks, known: Array) -> tuple[Motion, Array]:
    """The motion with a line through each pop, flip and freeze, and all its damage."""
    damage, bones = known.copy(), tracks.bones
    for fault in find_faults(*tracks.read(motion), motion.rate):
        samples = damage[fault.first : fault.stop, bones[fault.track]]
        samples = samples[:, int(fault.track >= len(tracks.turning))]
        np.maximum(samples, KINDS.index(fault.kind) + 1, out=samples)
    found = damage > known
    if not found.any():
        return motion, damage
    bones = np.unique(np.flatnonzero(found.any(axis=0)) // 2)
    holed = motion.map(lambda values: values[:, bones])
    holed.rotations[found[:, bones, 0]] = holed.translations[found[:, bones, 1]] = np.nan
    lines = gaps.bridged(holed)
    quats, translations = motion.rotations.copy(), motion.translations.copy()
    quats[:, bones], translations[:, bones] = lines.rotations, lines.translations
    return replace(motion, rotations=quats, translations=translations), damage


def list_repairs(damage: Array, motion: Motion) -> tuple[Repair, ...]:
    """One repair for each unbroken stretch of a bone's damage (frames, bones), in time order."""
    repairs = [
        Repair(
            motion.skeleton.names[bone],
            first / motion.rate,
            stop / motion.rate,
            KINDS[damage[first:stop, bone].max() - 1],
        )
        for bone in np.flatnonzero(damage.any(axis=0))
        for first, stop in runs(damage[:, bone] > 0).tolist()
    ]
    return tuple(sorted(repairs, key=lambda repair: repair.start))
