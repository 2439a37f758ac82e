"""Finding where a tracker lost a limb, and left it where it was.

A performer holds a limb still too. A lost one then leaps to where it should be, or shakes as it
does at no other time.
"""

import numpy as np

from ..body.anatomy import Anatomy
from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, runs
from ..numerics.filters import running_mean

SHORTEST, LONGEST = 1 / 3, 2.0  # seconds
WHITE = 1.5  # the variance over half the squared step: 1 for pure noise, and far more for motion
STRAY = 2.0  # times the usual distance from the held pose, beyond which a sample is not held
EXACT = 1e-4  # radians that count as no movement
LEAP = np.radians(6)  # the least
OVER_PACE = 3.0  # times the steps before and after it, that a leap is
SHAKE = np.radians(1)  # the least second difference, in both bones
OVER_SHAKE = 3.0  # times the second differences on both sides of it


def lost_limbs(motion: Motion, anatomy: Anatomy) -> Array:
    """(frames, bones): the bones of each limb, with all that hangs from them, while it is lost."""
    lost = np.zeros((len(motion), len(motion.skeleton)), bool)
    reach = max(round(SHORTEST * motion.rate / 2), 2)
    if len(motion) < 4 * reach:
        return lost
    limbs = anatomy.legs + anatomy.arms
    # Twice a quaternion's change is the angle, near enough.
    tracks = [2 * rotations.continuous(motion.rotations[:, [e.upper, e.lower]]) for e in limbs]
    paces = np.array([_size(np.diff(track, axis=0)) for track in tracks])
    for index, (limb, track) in enumerate(zip(limbs, tracks, strict=True)):
        for first, stop in _holds(track, reach):
            if not SHORTEST <= (stop - first + 1) / motion.rate <= LONGEST:
                continue
            if (paces[:, first : stop - 1] < EXACT).all():
                continue  # a pose of stepped animation, or a freeze of the whole body
            # Where most limbs leap at once, it is a cut.
            leaps = [_leaps(each, stop, reach) for each in paces]
            has_leapt = leaps[index] and sum(leaps) < 3 and _stays(track, stop, reach)
            if has_leapt or _shakes(track, first, stop, reach):
                lost[first:stop, motion.skeleton.subtree(limb.upper)] = True
    return lost


def _size(changes: Array) -> Array:
    return np.sqrt(dot(changes, changes).sum(axis=-1))


def _holds(track: Array, reach: int) -> list[tuple[int, int]]:
    """Ranges in which the limb goes nowhere, but for noise. None is at an end of the take."""
    flat = (track - track[0]).reshape(len(track), -1)
    variances = running_mean(dot(flat, flat), reach) - length(running_mean(flat, reach)) ** 2
    steps = np.diff(flat, axis=0, prepend=flat[:1])
    is_held = variances < WHITE * running_mean(dot(steps, steps), reach - 1) / 2 + EXACT**2
    holds, most = set(), 4 * reach * round(LONGEST / SHORTEST)
    for first, stop in runs(is_held).tolist():
        core = track[max(first - reach + 1, 0) : stop + reach - 1]
        pose, low = np.median(core, axis=0), max(first - most, 0)
        limit = STRAY * np.median(_size(core - pose)) + EXACT
        is_near = _size(track[low : stop + most] - pose) < limit
        is_near[1:-1] |= is_near[:-2] & is_near[2:]
        spans = (runs(is_near) + low).tolist()
        for a, b in spans:
            if a <= (first + stop) // 2 < b - 2 and b - a > 4:
                # Motion comes near the held pose before it is lost, but does not shake.
                jolts = _size(np.diff(track[a:b], 2, axis=0))
                calm = int(np.argmax(jolts >= 0.4 * np.median(jolts)))
                holds.add((a + calm + 2 * (calm > 0), b))
    return sorted((a, b) for a, b in holds if a > 0 and b < len(track) - 2)


def _leaps(paces: Array, stop: int, reach: int) -> bool:
    before, after = paces[max(stop - 1 - reach, 0) : stop - 1], paces[stop : stop + 3]
    return bool(paces[stop - 1] > max(OVER_PACE * max(np.median(before), np.median(after)), LEAP))


def _stays(track: Array, stop: int, reach: int) -> bool:
    """A pop comes back at once."""
    distances = _size(track[stop : stop + reach] - track[stop - 1])
    return bool(min(np.median(distances), *distances[:3]) > 0.5 * distances[0])


def _shakes(track: Array, first: int, stop: int, reach: int) -> bool:
    sides = track[max(first - 3 * reach, 0) : first], track[stop : stop + 3 * reach]
    own, *around = (
        np.median(length(np.diff(part, 2, axis=0)), axis=0)
        for part in (track[first:stop], *sides)
        if len(part) > 2
    )
    return bool((own > np.maximum(OVER_SHAKE * np.max(around, axis=0), SHAKE)).all())
