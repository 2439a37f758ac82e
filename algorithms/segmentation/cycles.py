"""One cut for each repetition, at the same phase."""

import numpy as np

from ..numerics.arrays import Array
from . import landmarks
from .descriptors import RATE, Descriptors, local_mean
from .spectrum import between_samples, main_direction, responses, summits

FEWEST = 12  # samples
# Power is weighed by frequency to these exponents in turn, or a change of posture would win.
TILTS = (0.5, 2.0)
BAND = 1.35  # the frequencies within this factor of the dominant one count as it
DRIFT = 0.5  # periods over which the signal's mean is taken off
RIPPLE = 0.06  # periods over which the signal is smoothed
LEAST_SWING = 0.012  # sizes, as a root mean square; less is breathing or noise
PROMINENCE = 0.3  # of the signal's usual range, that it must fall on each side of a peak
LOPSIDED = 0.5  # the skew from which a signal counts as leaving a rest and coming back
WINDOW = 0.45  # periods on each side of a peak, that are compared with other peaks
UNLIKE = 0.8  # the squared difference of two windows over their variance, from which they differ
CLOSEST = 0.55  # periods between two cuts
RHYTHM = 0.33  # of the repetitions, that must last about as long as the next
LEAST_SHARE = 0.5  # of the peaks, that must repeat


def cycle_cuts(descriptors: Descriptors, span: slice) -> Array:
    """Fractional samples from the start of `span`."""
    pose = descriptors.pose(span)
    if len(pose) < FEWEST:
        return np.zeros(0)
    frequencies, spectra = responses(pose)
    power = (np.abs(spectra) ** 2).sum(axis=(0, 2))
    for tilt in TILTS:
        dominant = frequencies[(power * frequencies**tilt).argmax()]
        band = np.abs(np.log(frequencies / dominant)) < np.log(BAND)
        cuts = _cuts_at(descriptors, pose, dominant, main_direction(spectra[:, band]))
        if _has_rhythm(cuts):
            return cuts
    return np.zeros(0)


def _has_rhythm(cuts: Array) -> bool:
    """Whether enough repetitions last about as long as the next. Pauses and drift may occur."""
    if len(cuts) < 4:
        return len(cuts) > 1
    return bool(np.mean(np.abs(np.diff(np.log(np.diff(cuts)))) < np.log(BAND)) >= RHYTHM)


def _cuts_at(descriptors: Descriptors, pose: Array, dominant: float, direction: Array) -> Array:
    signal = local_mean(pose @ direction, RIPPLE / dominant)
    swing = signal - local_mean(signal, DRIFT / dominant)
    if swing.std() < LEAST_SWING:
        return np.zeros(0)
    signal *= _orientation(descriptors, direction, swing)
    peaks = _prominent(signal, PROMINENCE * np.ptp(np.percentile(swing, [3, 97])))
    return between_samples(signal, _repeating(pose, signal, peaks, RATE / dominant))


def _orientation(descriptors: Descriptors, direction: Array, swing: Array) -> float:
    """Peaks away from the rest, which pauses do not blur; in a gait, the left foot ahead."""
    skew = np.mean((swing - swing.mean()) ** 3) / swing.std() ** 3
    if abs(skew) > LOPSIDED or not descriptors.has_four_limbs:
        return -1.0 if skew < -LOPSIDED else 1.0
    left, right = direction[3 * np.array(landmarks.FEET)]
    return -1.0 if (left - right if abs(left - right) > 0.3 else skew) < 0 else 1.0


def _prominent(signal: Array, drop: float) -> Array:
    """The highest point of each rise and fall by `drop`. Half of it will do towards an end."""
    turns = np.sort(np.concatenate([[0], summits(signal), summits(-signal), [len(signal) - 1]]))
    peaks, low, top = [], signal[0] - drop / 2, None
    for at in turns:
        if top is None:
            low = min(low, signal[at])
            top = at if signal[at] > low + drop else None
        elif signal[at] > signal[top]:
            top = at
        elif signal[at] < signal[top] - (drop / 2 if at == turns[-1] else drop):
            peaks.append(top)
            low, top = signal[at], None
    return np.array(peaks, int)


def _repeating(pose: Array, signal: Array, peaks: Array, period: float) -> Array:
    """The peaks around which the body moves as it does around one of the next or last two."""
    spaced: list[int] = []
    for peak in peaks:
        if not spaced or peak - spaced[-1] >= CLOSEST * period:
            spaced.append(peak)
        elif signal[peak] > signal[spaced[-1]]:
            spaced[-1] = peak
    peaks = np.array(spaced, int)
    reach = max(round(WINDOW * period), 2)
    around = peaks[:, None] + np.arange(-reach, reach + 1)
    valid = (around >= 0) & (around < len(pose))
    windows = pose[np.clip(around, 0, len(pose) - 1)]
    unlike = np.full(len(peaks), np.inf)
    for step in (1, 2):
        shared = (valid[step:] & valid[:-step])[..., None]
        first, second = (
            shared * (part - (part * shared).sum(1, keepdims=True) / shared.sum(1, keepdims=True))
            for part in (windows[:-step], windows[step:])
        )
        spread = (first**2 + second**2).sum(axis=(1, 2)) / 2
        misfit = ((first - second) ** 2).sum(axis=(1, 2)) / (spread + 1e-12)
        unlike[step:] = np.minimum(unlike[step:], misfit)
        unlike[:-step] = np.minimum(unlike[:-step], misfit)
    kept = peaks[unlike < UNLIKE]
    return kept if len(kept) >= max(2, LEAST_SHARE * len(peaks)) else kept[:0]
