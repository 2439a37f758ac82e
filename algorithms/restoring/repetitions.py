"""A gap's points: the network's guess, corrected by how it errs where the take does the like."""

import numpy as np

from ..learned import encoding, inbetweens
from ..learned.encoding import PELVIS, RATE
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, squared_distances

CONTEXT = 24  # samples on each side of a gap that the network is shown
MATCHED = 10  # those that are compared with other places, less and less
HORIZON = int(60 * RATE)  # samples on each side that are searched, which keeps the time linear
TEMPOS = (0.87, 1.0, 1.15)
NEIGHBOURS = 8
APART = 4  # samples between two neighbours, at least
# First guesses. On the corpus's training split, a smaller REACH or NOISE did no better.
VELOCITY = 0.15  # seconds: the weight of a velocity beside a place
INSIDE = 0.3  # the weight of what is known within the gap, beside its ends
REACH = 1.0  # of the stretch's own movement: the distance at which a neighbour says little
NOISE = 0.1  # the share of a neighbour's error that would not repeat


def imagined(points: Array, lost: Array, first: int, stop: int) -> Array:
    """The points from `first` to `stop`. `lost` (samples, parts) holds this gap and all others."""
    low, high = max(first - CONTEXT, 0), min(stop + CONTEXT, len(points))
    own, unknown = points[low:high], lost[low:high]
    guess = inbetweens.guessed(own, unknown)
    samples = np.arange(low, high)
    outside = np.maximum(first - samples, samples - stop + 1)
    weights = np.where(outside > 0, np.maximum(1 - outside / MATCHED, 0) ** 2, INSIDE)
    weights = weights[:, None] * ~inbetweens.lost_points(unknown)
    searched = slice(max(first - HORIZON, 0), stop + HORIZON)
    others = _nearest(guess, weights, points[searched], lost[searched].max(axis=1))
    if others:
        looks = np.array(
            [(_looks(e) * np.sqrt(weights)[..., None]).ravel() for e in [guess, *others]]
        )
        movement = np.sum(weights * _looks(guess).var(axis=0).sum(axis=1))
        kernel = np.exp(-np.sqrt(squared_distances(looks, looks) / (REACH**2 * movement + 1e-9)))
        # Gaussian process regression, which falls back on the network where nothing is alike.
        shares = np.linalg.solve(kernel[1:, 1:] + NOISE * np.eye(len(others)), kernel[0, 1:])
        errors = [(e - (g := inbetweens.guessed(e, unknown))) @ encoding.view_of(g) for e in others]
        guess += np.tensordot(shares, errors, 1) @ encoding.view_of(guess).swapaxes(1, 2)
    return guess[first - low : stop - low]


def _looks(points: Array) -> Array:
    """(samples, points, 6): places around the pelvis and velocities, as the body sees them."""
    view, velocities = encoding.view_of(points), np.gradient(points, axis=0) * RATE
    places = points - points[:, [PELVIS]]
    return np.concatenate([places @ view, VELOCITY * velocities @ view], axis=-1)


def _nearest(own: Array, weights: Array, points: Array, is_lost: Array) -> list[Array]:
    """Windows as long as `own`, at any of the tempos and on either side, that look most like it."""
    used = np.flatnonzero(weights.any(axis=1))
    lead, trail, size = used[0], len(own) - 1 - used[-1], used[-1] + 1 - used[0]
    weights = np.repeat(weights[lead : lead + size], 6, axis=1).astype("f4")
    wanted = _looks(own)[lead : lead + size].reshape(size, -1) * weights
    versions, found = list[Array](), []
    for tempo in TEMPOS:
        positions = np.arange(0, len(points) - 1, tempo)
        if len(positions) < size:
            continue
        spoilt = np.convolve(
            np.interp(positions, range(len(points)), is_lost), np.ones(size), "valid"
        )
        starts, timed = np.flatnonzero(spoilt == 0), interpolate(points, positions).astype("f4")
        for side, version in enumerate((timed, encoding.mirrored(timed))):
            looks = _looks(version).reshape(len(version), -1)
            table = looks**2 @ weights.T - 2 * looks @ wanted.T
            costs = table[starts[:, None] + np.arange(size), np.arange(size)].sum(axis=1)
            for best in np.argsort(costs)[: 2 * APART * NEIGHBOURS]:
                found.append((costs[best], len(versions), starts[best], side, tempo))
            versions.append(version)
    windows, taken = list[Array](), list[tuple[int, float]]()
    for _, index, start, side, tempo in sorted(found):
        middle = (start + size / 2) * tempo
        if len(windows) < NEIGHBOURS and all(
            s != side or abs(m - middle) > APART for s, m in taken
        ):
            taken.append((side, middle))
            samples = np.arange(start - lead, start + size + trail)
            windows.append(versions[index].take(samples, axis=0, mode="clip"))
    return windows
