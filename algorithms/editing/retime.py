"""Playing a motion at other times: faster, slower, along a speed curve, or at another rate."""

from dataclasses import replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import is_loop, repeated
from ..motion.errors import UserError
from ..motion.limits import check_take
from ..motion.model import Motion, concatenate
from ..motion.resampling import LOBES, PASSBAND, interpolate, low_pass, sample
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent

ROUNDING = 1e-3  # samples


def positions_at_speed(motion: Motion, speed: Array | float, rate: float, whole: bool) -> Array:
    """The fractional sample that each sample of a result at `rate` shows.

    `speed` is one factor, or one for each sample. With `whole`, it is adjusted by up to half a
    sample in all, so that the result ends on the last pose.
    """
    arrivals = _arrivals(motion, speed) * rate
    check_take(arrivals[-1] + 1, len(motion.skeleton), "The retimed take")
    last = round(arrivals[-1]) if whole else int(arrivals[-1] + ROUNDING)
    if last < 1:
        raise UserError("Less than two frames would be left: lower the speed or raise the rate")
    moments = np.linspace(0, arrivals[-1] if whole else last, last + 1)
    return np.interp(moments, arrivals, np.arange(len(motion)))


def positions_for_duration(
    motion: Motion, speed: Array | float, rate: float, duration: float
) -> Array:
    """The same, with the speed scaled so that the whole motion takes `duration` seconds."""
    return positions_at_speed(motion, speed * _arrivals(motion, speed)[-1] / duration, rate, True)


def _arrivals(motion: Motion, speed: Array | float) -> Array:
    """The second at which each sample is reached."""
    speeds = np.broadcast_to(speed, len(motion))
    if not (np.isfinite(speeds) & (speeds > 0)).all():
        raise UserError("The speed must be above zero throughout: use 0.5 for half speed")
    return np.r_[0, np.cumsum(2 / (speeds[1:] + speeds[:-1]))] / motion.rate


def retime(
    motion: Motion, anatomy: Anatomy, positions: Array, rate: float, progress: Progress = silent
) -> Motion:
    """The poses at rising fractional samples. Nothing aliases, and nothing bleeds across a cut."""
    ranges = ground_plane.pieces(motion, anatomy)
    period = len(motion) - 1
    if len(ranges) == 1 and np.ptp(positions) > period - ROUNDING and is_loop(motion, anatomy):
        return replace(_around(motion, positions), rate=rate)
    parts = []
    for first, stop in ranges:
        progress(first / len(motion))
        inside = (positions > first - 1 + ROUNDING) & (positions <= stop - 1 + ROUNDING)
        if inside.any():
            parts.append(_band_limited(motion.cut(first, stop), positions[inside] - first))
    return replace(concatenate(parts), rate=rate, start=motion.start)


def _band_limited(motion: Motion, positions: Array) -> Motion:
    """Reads densely enough to miss no sample, then low-passes: right for any local speed."""
    density = int(np.ceil(np.diff(positions).max(initial=0) - ROUNDING))
    if density <= 1:
        return sample(motion, positions)
    count = (len(positions) - 1) * density + 1
    check_take(count, len(motion.skeleton), "At its highest speed, the retimed take")
    dense = sample(motion, interpolate(positions, np.arange(count) / density))
    return low_pass(dense, density).cut(0, None, density)


def _around(loop: Motion, positions: Array) -> Motion:
    """The same for one whole cycle, with its neighbours on either side."""
    period, count = len(loop) - 1, len(positions) - 1
    margin = int(np.ceil(LOBES / PASSBAND)) + 2
    cycle, index = np.divmod(np.arange(-margin, count + margin + 1), count)
    before = 1 - cycle[0]
    cycles = repeated(loop, before + cycle[-1] + 2)
    result = _band_limited(cycles, positions[index] + (cycle + before) * period)
    result = result.cut(margin, margin + count + 1)
    stride = loop.translations[-1] - loop.translations[0]
    return replace(result, start=loop.start, translations=result.translations - before * stride)
