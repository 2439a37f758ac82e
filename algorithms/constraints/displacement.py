"""Displacement maps: smooth curves through a few keys, which are added to a motion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, ease, runs, unit


@dataclass(frozen=True)
class Fade:
    """How a key's change dies away on one side of it, in samples."""

    hold: float  # for which it stays whole
    ramp: float  # in which it then goes


@dataclass(frozen=True)
class Influence:
    at: float  # the key's sample, which may be fractional
    before: Fade
    after: Fade
    piece: tuple[int, int]  # the samples between two cuts, which it does not leave


def spread(values: Array, influences: Sequence[Influence], count: int) -> Array:
    """A curve (count, ...) through `values` (keys, ...), whose keys are in order of time.

    Keys within each other's reach are joined by a monotone cubic, so nothing overshoots.
    """
    curve = np.zeros((count, *values.shape[1:]))
    gaps = np.diff([-np.inf, *(each.at for each in influences), np.inf])
    for key, each in enumerate(influences):
        fades = each.before, each.after
        slope = np.zeros_like(values[key])
        if all(gaps[key + side] <= fade.ramp and not fade.hold for side, fade in enumerate(fades)):
            slope = _slope(np.diff(values[key - 1 : key + 2], axis=0), gaps[key : key + 2])
        for fade, gap, sign in zip(fades, gaps[key : key + 2], (-1, 1), strict=True):
            hold = fade.hold if fade.hold + fade.ramp <= gap else 0.0
            ramp = min(fade.hold + fade.ramp, gap) - hold
            away = sign * (np.arange(*each.piece) - each.at)
            inside = np.flatnonzero((away >= 0 if sign > 0 else away > 0) & (away < hold + ramp))
            t = np.maximum(away[inside] - hold, 0) / ramp
            curve[each.piece[0] + inside] += np.multiply.outer(1 - ease(t), values[key])
            curve[each.piece[0] + inside] += np.multiply.outer(
                sign * ramp * t * (1 - t) ** 2, slope
            )
    return curve


def _slope(steps: Array, gaps: Array) -> Array:
    """The harmonic mean of the slopes on both sides, and none at a peak (Fritsch and Butland)."""
    before, after = steps[0] / gaps[0], steps[1] / gaps[1]
    return 2 * np.maximum(before * after, 0) / np.where(before * after > 0, before + after, 1)


def poses_at(motion: Motion, samples: Array) -> Motion:
    """The poses at fractional samples, mixed as Blender mixes linear keys."""
    earlier = samples.astype(int)
    later, share = np.minimum(earlier + 1, len(motion) - 1), (samples - earlier)[:, None, None]
    mixed = motion.map(lambda values: values[earlier] + share * (values[later] - values[earlier]))
    quats = motion.rotations[earlier]
    steps = rotations.nearest(motion.rotations[later], quats) - quats
    return replace(mixed, rotations=unit(quats + share * steps))


def displaced(motion: Motion, old: Motion, new: Motion, influences: Sequence[Influence]) -> Motion:
    """The motion with the change from the poses `old` to `new`, one for each key, spread out."""
    turns = rotations.to_rotvec(rotations.multiply(new.rotations, rotations.inverse(old.rotations)))
    turns, shifts, growth = (
        spread(change, influences, len(motion))
        for change in (turns, new.translations - old.translations, new.scales - old.scales)
    )
    return replace(
        motion,
        rotations=rotations.multiply(rotations.from_rotvec(turns), motion.rotations),
        translations=motion.translations + shifts,
        scales=motion.scales + growth,
    )


def by_steps(influence: Influence, planted: Array, shortest: float) -> Influence:
    """For a foot that is moved: the step that it is on moves whole, and its other steps stay.

    That holds as far as the falloff leaves room for ramps of the `shortest` number of samples.
    """

    def fade(own: Fade, edges: Array) -> Fade:
        hold = 0.0
        for lands, lifts in edges[edges[:, 1] > 0]:
            if lands - hold >= shortest:
                return Fade(hold, min(lands, own.ramp) - hold)
            if lifts + shortest > own.ramp:
                break
            hold = lifts
        return Fade(hold, own.ramp - hold)

    edges = runs(planted) - (0, 1) - influence.at
    before, after = fade(influence.before, -edges[::-1, ::-1]), fade(influence.after, edges)
    return replace(influence, before=before, after=after)
