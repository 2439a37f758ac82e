"""`smooth`: a capture in, the same capture without its noise and faults out."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..motion import gaps, rotations
from ..motion.anatomy import Anatomy
from ..motion.arrays import Array, ease, runs, unit
from ..motion.breaks import find_breaks
from ..motion.model import Motion
from ..motion.progress import Progress, silent
from .repairs import Repair
from .settings import SmoothSettings

SOFT_END = 0.25  # seconds over which smoothing fades in at each end of a span


@dataclass(frozen=True, eq=False)
class Smoothed:
    motion: Motion
    repairs: tuple[Repair, ...]
    noise: Array  # (bones,), the estimated level in radians


def smooth(
    motion: Motion,
    anatomy: Anatomy,
    settings: SmoothSettings = SmoothSettings(),  # noqa: B008
    unkeyed: Array | None = None,
    progress: Progress = silent,
) -> Smoothed:
    names, rate = motion.skeleton.names, motion.rate
    repairs = tuple(
        Repair(names[bone], first / rate, stop / rate, "nan")
        for bone, mask in enumerate(gaps.invalid(motion).T)
        for first, stop in runs(mask).tolist()
    )
    motion = gaps.bridged(motion)
    strengths = np.array([settings.part_strengths.get(part, 1.0) for part in anatomy.parts()])
    strengths *= settings.strength
    if settings.bones is not None:
        strengths *= [name in settings.bones for name in names]
    before = np.concatenate([rotations.continuous(motion.rotations), motion.translations], axis=2)
    after, noise = before.copy(), np.zeros(len(names))
    for first, stop in pairwise([0, *find_breaks(motion, anatomy), len(motion)]):
        progress(first / len(motion))
        if stop - first < 8:
            continue
        for bone in np.flatnonzero(strengths):
            piece = before[first:stop, bone]
            level = np.median(np.abs(np.diff(piece, 3, axis=0)), axis=0) / 3
            line = np.linspace(piece[0], piece[-1], len(piece))
            spectrum = np.fft.rfft(
                np.vstack([piece - line, line[-2:0:-1] - piece[-2:0:-1]]), axis=0
            )
            bend = (2 - 2 * np.cos(np.linspace(0, np.pi, len(piece))))[:, None] ** 2
            stiffness = (strengths[bone] * level * rate**2 / 20) ** 2
            after[first:stop, bone] = (
                line + np.fft.irfft(spectrum / (1 + stiffness * bend), axis=0)[: len(piece)]
            )
            noise[bone] = max(noise[bone], 2 * level[:4].mean())
    if settings.span is not None:
        times = np.arange(len(motion)) / rate
        inside = np.minimum(times - settings.span[0], settings.span[1] - times)
        after = before + ease(inside / SOFT_END)[:, None, None] * (after - before)
    turns = rotations.nearest(unit(after[..., :4]), motion.rotations)
    return Smoothed(replace(motion, rotations=turns, translations=after[..., 4:]), repairs, noise)
