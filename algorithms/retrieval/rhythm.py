"""Which moment of a source each sample of a splice shows: scaled, repeated or in step."""

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import mixed, sample
from ..numerics.arrays import Array, dot, ease, length
from ..numerics.filters import blur
from .relations import holds
from .settings import Fit

SCALED = 1.5  # the most by which a source is made faster or slower unasked
TEMPO = 2.0  # the same to bring it into step
SEAM = 0.2  # seconds on each side of a repeat's seam
SWING = 0.12  # limb lengths by which one side must lead the other
BEAT_SECONDS = (0.2, 1.5)  # from one crossing of the limbs to the next
OPPOSED = -0.6  # the correlation below which the two sides swing against each other
UNEVEN = 0.2  # the share by which most beats may differ from the usual one
FEWEST_BEATS = 3
RHYTHMIC = 0.5  # the share of a source that its beats must span


@dataclass(frozen=True, eq=False)
class Fitted:
    motion: Motion
    how: str  # in words
    positions: Array  # the source's sample that each shows
    pace: Array  # by how many of them each advances


def fitted(source: Motion, base: Motion, anatomy: Anatomy, fit: Fit) -> Fitted:
    """The source over as many samples as the base. They share the skeleton and the rate."""
    count, ratio = len(base), source.duration / base.duration
    if fit is Fit.AUTO and (in_step := _in_step(source, base, anatomy)):
        return in_step
    if fit is Fit.SCALE or (fit is Fit.AUTO and 1 / SCALED <= ratio <= SCALED) or len(source) < 8:
        positions, how = np.linspace(0, len(source) - 1, count), f"at {ratio:.0%} of its speed"
        return Fitted(sample(source, positions), how, positions, np.full(count, ratio))
    if ratio >= 1:
        return Fitted(source.cut(0, count), "from its start", np.arange(count), np.ones(count))
    seam = min(SEAM * source.rate, len(source) / 4)
    return _looped(source, np.arange(count), (seam, len(source) - 1 - seam), seam, "repeated")


def beats(motion: Motion, anatomy: Anatomy) -> Array:
    """The samples at which the legs, or else the arms, pass each other. None without a rhythm.

    The first is where the left leg, or the right arm, takes the lead.
    """
    poses = forward(motion)
    facing = anatomy.facing(poses)

    def lead(limb: Limb) -> Array:
        points = limb.points(poses)[:, :3]
        return dot(points[:, 2] - points[:, 0], facing) / length(np.diff(points[0], axis=0)).sum()

    for limbs in (anatomy.legs, anatomy.arms[::-1]):
        if limbs:
            leads = lead(limbs[0]), lead(limbs[1])
            found = _crossings(blur(leads[0] - leads[1], 0.04 * motion.rate))
            if len(found) >= FEWEST_BEATS and np.corrcoef(*leads)[0, 1] < OPPOSED:
                gaps = np.diff(found) / motion.rate
                is_even = np.percentile(np.abs(gaps / np.median(gaps) - 1), 75) < UNEVEN
                if is_even and BEAT_SECONDS[0] < np.median(gaps) < BEAT_SECONDS[1]:
                    return found
    return np.zeros(0)


def _crossings(swing: Array) -> Array:
    swing = swing - np.percentile(swing, (5, 95)).mean()
    leads = holds(swing, max(SWING, 0.3 * swing.std()))
    zeros = np.flatnonzero((swing[1:] > 0) != (swing[:-1] > 0))
    turns = np.flatnonzero(leads[1:] != leads[:-1])
    at = zeros[np.searchsorted(zeros, turns, side="right") - 1]
    return (at + swing[at] / (swing[at] - swing[at + 1]))[int(leads[0]) :]


def _in_step(source: Motion, base: Motion, anatomy: Anatomy) -> Fitted | None:
    theirs, ours = beats(source, anatomy), beats(base, anatomy)
    if not (len(theirs) and len(ours)) or np.ptp(theirs) < RHYTHMIC * len(source):
        return None
    beat, seam = np.median(np.diff(ours)), SEAM * source.rate
    if not 1 / TEMPO < np.median(np.diff(theirs)) / beat < TEMPO:
        return None
    # Whole cycles, with room for the seam where the source has it.
    skipped = int(theirs[0] < seam and len(theirs) > FEWEST_BEATS)
    theirs = theirs[skipped:]
    theirs = theirs[: len(theirs) - int(theirs[-1] > len(source) - seam and theirs[3:].size > 0)]
    theirs = theirs[: len(theirs) - (len(theirs) + 1) % 2]
    samples = np.arange(len(base))
    phases = np.interp(samples, ours, np.arange(len(ours))) + skipped
    phases += (samples - np.clip(samples, ours[0], ours[-1])) / beat
    laps, within = np.divmod(phases, len(theirs) - 1)
    positions = np.interp(within, np.arange(len(theirs)), theirs) + laps * np.ptp(theirs)
    positions = blur(positions - laps.min() * np.ptp(theirs), beat / 4)
    seam = min(seam, np.ptp(theirs) / 4)
    return _looped(source, positions, (theirs[0], theirs[-1]), seam, "in step")


def _looped(
    source: Motion, positions: Array, loop: tuple[float, float], seam: float, how: str
) -> Fitted:
    """Positions past the loop's end start again at its start, through a crossfade."""
    first, period = loop[0], loop[1] - loop[0]
    laps = np.maximum((positions - first + seam) // period, 0)
    coming = positions - laps * period
    share = np.where(laps > 0, ease((coming - first + seam) / (2 * seam)), 1)
    motion = mixed(sample(source, coming + period), sample(source, coming), share)
    return Fitted(motion, how, coming + period * (share < 0.5), np.gradient(positions))
