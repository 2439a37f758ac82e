"""Whether the feet contradict the captured travel, and by how much. Lengths are in sizes.

A planted foot that slips shows an error of the path or one of the pose. The pose's is a function
of the pose, and differs between the feet. The path is blamed only for slip that neither explains.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.ground_plane import extent, level_axes
from ..numerics.arrays import Array, dot, length, runs
from ..numerics.filters import averaged, blur
from . import wander
from .detection import UNTRACKED
from .settings import Travel
from .supports import Supports
from .wander import Prior, Readings

# The noise of a planted foot's velocity, fitted on optical takes with a wandering path.
STILL_NOISE = 0.005  # sizes a second, under a body that stands
STRIDE_NOISE = 0.012  # of the leg's own speed
DRAG_NOISE = 0.5  # the same where the leg lies
JERK_NOISE = 0.6  # of the foot's quick changes of speed, which a real skid has and drift has not
PARTING_NOISE = 0.5  # of the speed at which two planted feet part
NOISE_SECONDS = 0.12  # for which it is correlated
EDGE_SECONDS = 0.04  # at each end of a contact, in which the foot is trusted less

FLIGHT_NOISE = 0.4  # sizes a second squared, of the level acceleration of the centre of mass
FLIGHT_SECONDS = 0.04  # over which that is averaged
USUAL_EXCESS, EXCESS_DOUBT = 0.035, 0.02  # of its stride, by which a clean take's foot slips ahead
UNDERRATED = 10.0  # times the variance of that share, as the slip within a step is no white noise

STRIDE_SECONDS = 0.5  # the blur that takes single steps out of the travel
TRAVELS = 1.0  # how far the steps must lead for the scale to be known
WALKS = 0.3  # sizes a second that they must reach, as shuffling on the spot shows no scale
FEW_STEPS = 4  # from which nothing is concluded about a whole take
EXACT_SCALE = 0.04  # within which it is never corrected
# Clean optical takes travel up to 17% further than their steps, as a rigid foot does not roll.
SCALE_DOUBT = (1.0, 3.5)  # times the slip that no scale explains: below 1, and above
MOST_DOUBT = 0.14
IN_PLACE = 0.5  # of the steps' length, below which the travel was not captured at all

LAG = 1.5  # seconds over which slip is summed to tell drift
DRIFT = 0.035  # that sum on clean optical takes and a depth camera's, at the most
GLIDES = 0.45  # sizes a second
PARTING = 0.085  # sizes a second between two planted feet, at which twice as much is allowed
UNKNOWN_PARTING = 0.11  # what is assumed where the feet are never down together

WIDE = Prior(0.3, 0.15, 0.7)  # from which the fit of the prior starts
STEPPING = Prior(np.inf, 1.0, 0.8)  # follows the steps, but not the roll of each
PINNED = Prior(np.inf, 1.0, 4.0)  # also gives hips that never moved their sway


@dataclass(frozen=True, eq=False)
class TravelError:
    travel: Travel
    shifts: Array  # (frames, 3): what the path is off by, level
    scale: float = 1.0  # of the captured travel to the steps; 1 where that was not corrected


def slip_deviations(supports: Supports) -> Array:
    """(frames - 1, 2): the noise of each planted foot's velocity."""
    slips, held = supports.slips, supports.held[..., None]
    deviation = NOISE_SECONDS * supports.rate

    def while_held(values: Array) -> Array:
        return averaged(values * held, deviation) / (averaged(held * 1.0, deviation) + 1e-9)

    jerks = while_held((slips - while_held(slips)) ** 2).sum(axis=2)
    parting = length(slips[:, :1] - slips[:, 1:]) * held.all(axis=1)
    strides, parting = (averaged(v, deviation / 2) for v in (length(supports.strides), parting))
    variances = (np.where(supports.stood_on[1:], STRIDE_NOISE, DRAG_NOISE) * strides) ** 2 + (
        PARTING_NOISE * parting
    ) ** 2
    return np.sqrt(STILL_NOISE**2 + JERK_NOISE**2 * jerks + variances)


def slip_weights(supports: Supports) -> Array:
    """(frames - 1, 2), as `Readings` takes them."""
    inside = np.zeros(supports.held.shape)
    for side, held in enumerate(supports.held.T):
        for first, stop in runs(held):
            steps = np.arange(stop - first) + 0.5
            inside[first:stop, side] = np.minimum(steps, steps[::-1]) / supports.rate
    return np.minimum(inside / EDGE_SECONDS, 1) / (slip_deviations(supports) ** 2 * NOISE_SECONDS)


def find_travel_error(supports: Supports, travel: Travel = Travel.AUTO) -> TravelError:
    """`travel` is `AUTO`, `KEPT` or `FROM_STEPS`."""
    axes, none = level_axes(supports.up), np.zeros_like(supports.hips)
    if travel is Travel.KEPT or len(supports) < 4 or not supports.held.any():
        return TravelError(Travel.KEPT, none)
    path = supports.hips @ axes.T
    pinned = np.ptp(path, axis=0).max() < UNTRACKED
    scale, unexplained = _scale(supports, axes)
    if pinned or travel is Travel.FROM_STEPS or scale < IN_PLACE:
        error = _errors(supports, axes, PINNED if pinned else STEPPING, fit=False)
        error -= error[0]
        if travel is Travel.AUTO and length(error).max() < DRIFT / 3:
            return TravelError(Travel.KEPT, none)
        return TravelError(Travel.FROM_STEPS, error)
    low, high = EXACT_SCALE + np.minimum(np.array(SCALE_DOUBT) * unexplained, MOST_DOUBT)
    found, doubt = TravelError(Travel.KEPT, none), max(pose_doubt(supports) - 1, 1)
    is_shown = sum(len(runs(stance)) for stance in supports.stance.T) > FEW_STEPS
    if is_shown and not 1 - low * doubt < scale < 1 + high * doubt:
        found = TravelError(Travel.SCALED, (1 - 1 / scale) * (path - path[0]) @ axes, scale)
        supports = supports.shifted(-found.shifts)
    if drift_ratio(supports, axes) < 1 or _glides(supports, axes):
        return found
    shifts = found.shifts + _wander(supports, axes)
    return TravelError(Travel.STEADIED, shifts, found.scale)


def _mean(supports: Supports, velocities: Array) -> Array:
    """(frames - 1, n): of the planted feet's (frames - 1, 2, n), and 0 where there is none."""
    held = supports.held & ~supports.dragged
    weights = held / np.maximum(held.sum(axis=1, keepdims=True), 1)
    return np.einsum("fs,fsi->fi", weights, velocities)


def _travels(supports: Supports) -> bool:
    steps = np.cumsum(_mean(supports, supports.strides), axis=0) / supports.rate
    return bool(extent(steps, supports.up) > TRAVELS * max(supports.held.any(axis=1).mean(), 0.5))


def _scale(supports: Supports, axes: Array) -> tuple[float, float]:
    """The travel over the steps' length, and the share of slip that this does not explain.

    The regression takes the steps to be exact, and the ratio of the speeds errs the other way.
    Of the two, the one nearer to 1 counts.
    """
    strides, slips = (_mean(supports, v @ axes.T) for v in (supports.strides, supports.slips))
    slow, slow_slips = (averaged(v, STRIDE_SECONDS * supports.rate) for v in (strides, slips))
    on_ground = supports.held.any(axis=1).mean()
    if not _travels(supports) or np.percentile(length(slow), 90) < WALKS * on_ground:
        return 1.0, 0.0
    excess = (slow * slow_slips).sum() / (slow**2).sum()
    ratio = np.sqrt(((slow + slow_slips) ** 2).sum() / (slow**2).sum())
    moving = length(strides) > 0.5 * np.sqrt(dot(strides, strides).mean())
    unexplained = np.median(length(slips - excess * strides)[moving] / length(strides)[moving])
    return float(np.median([1, 1 + excess, ratio])), float(unexplained)


def _glides(supports: Supports, axes: Array) -> bool:
    """Whether the planted feet keep up a speed that no drift has, as on skates or a board."""
    slow = averaged(_mean(supports, supports.slips @ axes.T), STRIDE_SECONDS * supports.rate)
    return bool(np.percentile(length(slow), 80) > GLIDES)


def drift_ratio(supports: Supports, axes: Array) -> float:
    """The slip that the legs' own motion does not explain, over what a sound capture may have."""
    rate, held = supports.rate, supports.held
    lag = max(min(round(LAG * rate), len(held) // 2), 1)
    strides, slips = (
        np.cumsum(_mean(supports, v), axis=0) / rate
        for v in (supports.strides, supports.slips @ axes.T)
    )
    strides, slips = strides[lag:] - strides[:-lag], slips[lag:] - slips[:-lag]
    # Ridge regression: legs that hardly move explain nothing.
    ridge = DRIFT**2 * len(strides) * np.eye(3)
    rest = slips - strides @ np.linalg.solve(strides.T @ strides + ridge, strides.T @ slips)
    main = rest @ np.linalg.eigh(rest.T @ rest)[1][:, -1]
    # The median, scaled to a deviation, so that one real skid does not count.
    drift = 1.48 * np.median(np.abs(main))
    return float(drift / (DRIFT * pose_doubt(supports)))


def pose_doubt(supports: Supports) -> float:
    """From 1: by how much more the feet may contradict the path, as they contradict each other."""
    return 1 + (disagreement(supports) / PARTING) ** 2


def disagreement(supports: Supports) -> float:
    """The usual speed at which two planted feet part, which no error of the path can cause."""
    both, deviation = supports.held[:, 0] & supports.held[:, 1], NOISE_SECONDS * supports.rate
    if both.sum() < 2 * deviation:
        return UNKNOWN_PARTING
    parting = (supports.slips[:, 0] - supports.slips[:, 1]) * both[:, None]
    return float(np.median(length(averaged(parting, deviation))[both]))


def _errors(supports: Supports, axes: Array, prior: Prior, fit: bool) -> Array:
    """(frames, 3): the error of the path that the slips show along two level `axes`.

    With `fit`, so are each axis's prior and the share of the strides by which sound feet slip.
    """
    rate, flights, deviations = supports.rate, supports.flights(), slip_deviations(supports)
    slips, strides = (np.moveaxis(v @ axes.T, 2, 0) for v in (supports.slips, supports.strides))
    pushes = np.diff(blur(supports.centre @ axes.T, FLIGHT_SECONDS * rate), 2, axis=0).T * rate**2
    free = averaged(flights * 1.0, FLIGHT_SECONDS * rate)[1:-1, None] ** 8 * fit
    base = slip_weights(supports)
    # Some skeletons are clearly smaller than their performers, which the plain regression shows.
    seen = _scale(supports, axes)[0] - 1 if fit else 0.0
    expected = max(USUAL_EXCESS, seen - 2 * EXCESS_DOUBT)
    priors, weights, excess = [prior] * 2, [base] * 2, expected * fit * _travels(supports)

    def solved(axis: int, velocities: Array, push: float = 1.0) -> Array:
        coasting = Readings(push * pushes[axis, :, None], free / (FLIGHT_NOISE**2 * NOISE_SECONDS))
        readings = Readings(velocities, weights[axis])
        return wander.estimate(
            priors[axis], flights & (not fit), rate, readings, accelerations=coasting
        )

    errors = [solved(axis, slips[axis] - excess * strides[axis]) for axis in range(2)]
    for _ in range(wander.ROUNDS):
        for axis, error in enumerate(errors):
            readings, velocity = (
                Readings(slips[axis] - excess * strides[axis], base),
                np.diff(error),
            )
            usual = np.median(np.abs(readings.values - rate * velocity[:, None])[supports.held])
            weights[axis] = readings.robust(rate * velocity, np.hypot(deviations, usual)).weights
            priors[axis] = Prior.fitted(error, rate) if fit else prior
        if excess:
            # Generalised least squares, in which the path's error is marginalised.
            explained = np.array([np.diff(solved(k, strides[k], 0.0)) * rate for k in range(2)])
            whitened = np.array(weights) * (strides - explained[..., None]) / rate / UNDERRATED
            excess = (np.sum(whitened * slips) + expected / EXCESS_DOUBT**2) / (
                np.sum(whitened * strides) + 1 / EXCESS_DOUBT**2
            )
        errors = [solved(axis, slips[axis] - excess * strides[axis]) for axis in range(2)]
    return blur(np.stack(errors, axis=1), NOISE_SECONDS / 4 * rate) @ axes


def _wander(supports: Supports, axes: Array) -> Array:
    """Along its principal axes, as a camera is worse in depth than across."""
    common = averaged(_mean(supports, supports.slips @ axes.T), NOISE_SECONDS * supports.rate)
    return _errors(supports, np.linalg.eigh(common.T @ common)[1].T @ axes, WIDE, fit=True)
