"""Giving a clip the timing of another."""

from dataclasses import dataclass, replace

import numpy as np

from ..blending.sequence import Clip
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .alignment import DOUBTFUL_LIKENESS, Alignment, align, no_alignment
from .retime import retime
from .settings import WarpSettings
from .strides import Stage, Strides, replanted, spliced, started_like

CHANCE = 0.25  # of a long take; so small a part of it may look a little like anything


@dataclass(frozen=True, eq=False)
class Warped:
    motion: Motion  # as long as the reference, at the clip's rate
    positions: Array  # the fractional sample of the clip that each sample shows
    alignment: Alignment


def time_warp(
    clip: Clip, reference: Clip, settings: WarpSettings, progress: Progress = silent
) -> Warped:
    alignment = align(clip, reference, settings, stage(progress, 0, 0.7))
    used = np.ptp(alignment.samples[alignment.positions.astype(int)]) / len(clip.motion)
    if alignment.likeness < DOUBTFUL_LIKENESS and used < CHANCE:
        raise no_alignment(clip, reference, alignment.likeness)
    motion, anatomy, rate = alignment.clip.motion, clip.anatomy, clip.motion.rate
    if len(alignment.leaps):
        place = Stage.of(clip)
        strides = spliced(Strides.of(clip, place), alignment.samples)
        motion = place.placed(strides.poses, strides.path(), strides.heading)
        motion = replanted(motion, anatomy, strides.planted) if strides.grips else motion
        motion = place.carried(motion)
    count = max(round(reference.motion.duration * rate), 1) + 1
    positions = interpolate(alignment.positions, np.linspace(0, len(reference.motion) - 1, count))
    if alignment.is_cyclic and alignment.clip is not clip:
        result = _one_round(motion, clip, positions)
    else:
        result = retime(motion, anatomy, positions, rate, stage(progress, 0.8, 1))
    whole = positions.astype(int)
    shown = alignment.samples[whole] + positions - whole
    if alignment.clip is not clip:
        shown, result = shown % (len(clip.motion) - 1), started_like(result, clip.motion, anatomy)
    return Warped(replace(result, start=clip.motion.start), shown, alignment)


def _one_round(cycles: Motion, clip: Clip, positions: Array) -> Motion:
    """Retimes from within the round before to within the next, so that both ends come out alike."""
    period, advance = len(clip.motion) - 1, np.ptp(positions)
    before, after = positions[:-1] - advance, positions[1:] + advance
    before, after = before[before > positions[0] - period], after[after < positions[-1] + period]
    wider = retime(cycles, clip.anatomy, np.r_[before, positions, after], cycles.rate)
    return wider.cut(len(before), len(before) + len(positions))
