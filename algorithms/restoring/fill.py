"""`fill`: chosen bones over chosen samples, made anew."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..feet.lock import lock_feet
from ..feet.settings import LockSettings, Travel
from ..learned import encoding, inbetweens, posing
from ..learned.encoding import RATE
from ..motion import gaps, rotations
from ..motion.model import Motion
from ..motion.resampling import interpolate, mixed
from ..numerics.arrays import Array, ease, runs, unit
from ..numerics.progress import Progress, silent
from .repetitions import imagined

SHORTEST, LONGEST = 1 / 3, 2.0  # seconds: a line does as well below, and nothing does well above
GLANCE = 0.03  # seconds over which the velocity at a gap's end is measured
COASTING = 0.08  # seconds in which that velocity dies away
SEAM = 0.1  # seconds in which the new motion takes over
FOOTING = 1.0  # seconds around a gap in which its steps are looked for


def fill(motion: Motion, anatomy: Anatomy, lost: Array, progress: Progress = silent) -> Motion:
    """`lost` is (frames, bones). Nothing else changes, and what is lost is not looked at.

    Limbs and whole bodies of a biped are imagined. Any other bone coasts into a line.
    """
    result = bridged(motion, lost)
    limbs = [lost[:, limb.upper] & lost[:, limb.lower] for limb in anatomy.legs + anatomy.arms]
    if not (encoding.knows(anatomy) and np.any(limbs)):
        return result
    parts = np.column_stack([lost[:, anatomy.hips] & np.all(limbs, axis=0), *limbs])
    encoded, step = encoding.encode(result, anatomy), motion.rate / RATE
    times = np.arange(len(encoded.points)) * step
    unknown = np.column_stack([np.interp(times, range(len(motion)), p) > 0.01 for p in parts.T])
    shifts = np.zeros_like(encoded.points)
    for first, stop in runs(unknown.max(axis=1)).tolist():
        progress(first / len(unknown))
        points = imagined(encoded.points, unknown, first, stop)
        shifts[first:stop] = points - encoded.points[first:stop]
    shifts *= inbetweens.lost_points(unknown)[..., None]
    shares = np.column_stack([_inside(part, motion.rate) for part in parts.T])
    for first, stop in runs(parts.max(axis=1)).tolist():
        low = max(int(first / step) - 2, 0)
        own = interpolate(shifts[low : int(stop / step) + 4], np.arange(first, stop) / step - low)
        own = own @ encoded.to_world * inbetweens.lost_points(shares[first:stop])[..., None]
        margin = round(FOOTING * motion.rate)
        start, end = max(first - margin, 0), min(stop + margin, len(motion))
        padding = (first - start, end - stop), (0, 0), (0, 0)
        made = posing.shifted(result.cut(start, end), anatomy, np.pad(own, padding))
        if parts[first:stop, 1:3].any():
            planted = lock_feet(made, anatomy, None, LockSettings(travel=Travel.KEPT), None)
            made = mixed(made, planted, shares[start:end, 1:3].max(axis=1))
        for values, new in zip(result.cut(first, stop).arrays(), made.arrays(), strict=True):
            values[lost[first:stop]] = new[first - start : stop - start][lost[first:stop]]
    return result


def bridged(motion: Motion, lost: Array) -> Motion:
    """A copy with a line through each gap, which it enters and leaves at the motion's velocity."""
    holed = motion.map(lambda values: np.array(values, float))
    for values in holed.arrays():
        values[lost] = np.nan
    result = gaps.bridged(holed)
    quats, glance = rotations.continuous(result.rotations), max(round(GLANCE * motion.rate), 1)
    for bone in np.flatnonzero(lost.any(axis=0)):
        for first, stop in runs(lost[:, bone]).tolist():
            for values in (quats[:, bone], result.translations[:, bone]):
                line = values[first:stop].copy()
                for edge, way in ((first - 1, 1), (stop, -1)):
                    if 0 <= edge - way * glance < len(motion):
                        away = np.arange(1, stop - first + 1)[::way]
                        coast = away * np.exp(-away / (COASTING * motion.rate))
                        coast *= ease(2 - 2 * away / (stop - first + 1))
                        slope = (values[edge] - values[edge - way * glance]) / glance
                        excess = slope - (line[::way][0] - values[edge])
                        values[first:stop] += coast[:, None] * excess
    return replace(result, rotations=np.where(lost[..., None], unit(quats), result.rotations))


def _inside(lost: Array, rate: float) -> Array:
    """1 within a gap, and easing to 0 at the known samples around it."""
    shares = np.zeros(len(lost))
    for first, stop in runs(lost).tolist():
        rise = ease(np.arange(1, stop - first + 1) / (SEAM * rate))
        shares[first:stop] = (rise if first else 1) * (rise[::-1] if stop < len(lost) else 1)
    return shares
