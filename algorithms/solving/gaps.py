"""Finding the samples that a tracker made up, and filling in those that are missing.

Positions are (frames, markers, 3), with NaN where a marker is not seen.
"""

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.banded import difference_band, solve_banded
from ..numerics.progress import Progress, silent

ROUNDING = 4e-7  # of a coordinate, in single precision
ROUGH = 1.5  # third over second differences: 1.83 in white noise, and far less in motion
CATCH_UP = 2.5  # times the step after it, from which the step that ends a stop is a jump
CARRY = 0.12  # seconds for which motion carries on into a gap before it fades to a line
FOLLOW = 0.015  # seconds over which a bridge evens out the samples at its ends
LESSON = 3.0  # seconds of samples from which a marker's place among the others is learnt
FEWEST_LESSONS = 6  # samples
GUIDES = 14  # markers from which it is found, at most
RIDGE = 0.006  # sizes of noise that are assumed in the guides, to keep their weights small


def is_seen(positions: Array) -> Array:
    return np.isfinite(positions[..., 0] + positions[..., 1] + positions[..., 2])


def hidden(positions: Array, lost: Array) -> Array:
    return np.where(lost[..., None], np.nan, positions)


def without_made_up(positions: Array) -> Array:
    """Hides samples that repeat the last one seen, or lie on a line ruled across a gap.

    A marker with noise never does either by itself. One without may really stand still, and then
    does not jump when it starts again.
    """
    lost = ~is_seen(positions)
    positions = hidden(positions, lost)
    if len(positions) < 5:
        return positions
    steps, bends, jerks = (length(np.diff(positions, order, axis=0)) for order in (1, 2, 3))
    ruled = bends <= ROUNDING * length(positions[1:-1])
    for marker in np.flatnonzero((ruled.any(axis=0)) | (steps == 0).any(axis=0)):
        real = (bends[1:, marker] > 0) & ~ruled[1:, marker] & ~ruled[:-1, marker]
        real &= np.isfinite(jerks[:, marker])
        usual = [np.median(each[real, marker]) for each in (jerks, bends[1:]) if real.sum() > 10]
        if usual and usual[0] > ROUGH * usual[1]:
            lost[1:, marker] |= steps[:, marker] == 0
            lost[1:-1, marker] |= ruled[:, marker]
            continue
        for first, stop in runs(steps[:-2, marker] == 0):
            # From a true stop, steady acceleration makes the second step the longer one.
            if (
                steps[stop, marker]
                > min(CATCH_UP, 1 + (stop - first) / 2) * steps[stop + 1, marker]
            ):
                lost[first + 1 : stop + 1, marker] = True
    return hidden(positions, lost)


def bridged(positions: Array, rate: float) -> Array:
    """Each gap crossed by a spline under tension. Every marker must be seen at some time."""
    seen = is_seen(positions)
    frames, result = np.arange(len(seen)), positions.copy()
    gapped = np.flatnonzero(~seen.all(axis=0))
    for marker in gapped:
        known = seen[:, marker]
        for axis in range(3):
            result[:, marker, axis] = np.interp(frames, frames[known], result[known, marker, axis])
    if len(frames) < 3 or not gapped.size:
        return result
    lines = result[:, gapped].reshape(len(frames), -1)
    pull = np.repeat(np.where(seen[:, gapped], FOLLOW * rate, CARRY * rate), 3, axis=1) ** -4.0
    band = difference_band(np.ones_like(pull[2:]), 2)
    band[0] += pull
    splines = solve_banded(band, pull * lines).reshape(len(frames), -1, 3)
    result[:, gapped] = np.where(seen[:, gapped, None], result[:, gapped], splines)
    return result


def filled(
    positions: Array, reaches: Array, rate: float, size: float, progress: Progress = silent
) -> Array:
    """Each gap filled from the markers nearby, as the lost one moved among them around the gap.

    A marker is taken as a weighted mean of others, which holds however the body turns. What that
    misses at the gap's ends is bridged. `reaches` (markers, markers) tells which are nearby.
    """
    seen, result = is_seen(positions), bridged(positions, rate)
    gaps = [
        (stop - first, first, m) for m in range(seen.shape[1]) for first, stop in runs(~seen[:, m])
    ]
    known, margin = seen.copy(), max(round(CARRY * rate), 3)
    times = [np.flatnonzero(column) for column in seen.T]
    half = max(round(LESSON * rate / 2), FEWEST_LESSONS)
    for done, (count, first, marker) in enumerate(sorted(gaps)):
        progress(done / len(gaps))
        gap = slice(first, first + count)
        if count > 2 * FOLLOW * rate:
            at = np.searchsorted(times[marker], first)
            reach = max(half, count)
            lessons = times[marker][max(at - reach, 0) : at + reach]
            usable = known[gap].all(axis=0) & (known[lessons].mean(axis=0) > 0.7)
            guides = [m for m in np.argsort(reaches[marker], kind="stable") if usable[m]][:GUIDES]
            if guides:
                lesson = result[lessons]
                weights = _weights(lesson[:, guides], lesson[:, marker], RIDGE * size)
                around = slice(max(first - margin, 0), first + count + margin)
                guess = np.einsum("fgi,g->fi", result[around][:, guides], weights)
                misses = bridged((positions[around, marker] - guess)[:, None], rate)[:, 0]
                result[gap, marker] = (guess + misses)[first - around.start :][:count]
        known[gap, marker] = True
    return result


def _weights(guides: Array, target: Array, ridge: float) -> Array:
    """Weights with a sum of 1, with which `guides` (frames, guides, 3) best give `target`."""
    away = (guides - target[:, None]).swapaxes(0, 1).reshape(guides.shape[1], -1)
    ridge *= np.sqrt(max(FEWEST_LESSONS / len(target), 1))
    spread = away @ away.T / len(target) + ridge**2 * np.eye(len(away))
    weights = np.linalg.solve(spread, np.ones(len(away)))
    return weights / weights.sum()
