"""The floor's height and slope, and the error of the path's height. Lengths are in sizes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..body.ground_plane import level_axes
from ..numerics.arrays import Array, percentile
from ..numerics.filters import averaged, blur
from . import wander
from .levels import RISER, Levels
from .supports import Supports
from .travel import FEW_STEPS, NOISE_SECONDS, pose_doubt, slip_deviations, slip_weights
from .wander import Prior, Readings

HEIGHT_NOISE = 0.008  # of a planted sole on clean optical takes
HEIGHT_SECONDS = 0.4  # for which that is correlated: about one step
SINKING_NOISE = 0.012  # sizes a second, on top of the noise of any slip, as soles give
BODY_NOISE = 0.04  # of a knee, a hand or a back, whose flesh is a guess
LYING = 0.08  # above the lower foot, within which another part may bear the body
SHOWN = 0.15  # the share of the time on the floor with straight legs, from which only that counts

BENT = 0.05  # by which the hips are lower over the feet than usual, on bent knees
WANDERS = 0.012  # the deviation of the floor's height, from which the path may be at fault
AGREEMENT = 0.4  # of its change, that must also happen to the feet while they are planted
BRIEF = 2.0  # seconds on straight legs, in which twice that deviation is allowed
CREEPS = 0.025  # the deviation from which a floor is levelled that changes only between steps
UNEVEN = 0.012  # the deviation of the steps from a plane, from which they are on none
GENTLE = 0.02  # sizes a second: slower than on any ramp

WIDE = Prior(0.1, 0.05, 0.15)  # from which the fit of the prior starts
PINNED = Prior(0.3, 1.0, 8.0)  # for hips that never rise or sink


def floor_height(supports: Supports, levels: Levels, slope: Array) -> float:
    """At the world's origin. Trackers misjudge bent knees, so straight legs count first."""
    on_floor = levels.on_floor(supports)
    heights = np.where(on_floor, supports.points @ (supports.up - slope), np.inf).min(axis=1)
    frames = on_floor.any(axis=1)
    if (frames & supports.upright).sum() > SHOWN * frames.sum():
        frames &= supports.upright
    others = supports.others - supports.hips @ slope
    if not frames.any():
        return float(np.percentile(np.minimum(others, supports.lowest - supports.hips @ slope), 10))
    # Feet that rest higher than the body lies are not on the floor.
    feet, body = np.median(heights[frames]), np.percentile(others, 20)
    return float(body if body < feet - 2 * LYING else feet)


def wanders(supports: Supports, levels: Levels, slope: Array, is_tilted: bool = False) -> bool:
    """Whether the floor rises and sinks under feet that stand on it, as no real one does."""
    rate, on_floor = supports.rate, levels.on_floor(supports)
    if on_floor.any(axis=1).sum() < 4:
        return False
    heights = np.where(on_floor, supports.points @ (supports.up - slope), np.inf).min(axis=1)
    # What follows the bend of the knees is an error of the pose, so like is compared with like.
    legs = supports.hips @ (supports.up - slope) - heights
    frames = np.flatnonzero(legs >= np.percentile(legs[np.isfinite(legs)], 80) - BENT)
    legs, heights = legs[frames], heights[frames]
    on_floor = on_floor & np.isin(np.arange(len(supports)), frames)[:, None]
    legs, heights = legs - legs.mean(), heights - heights.mean()
    heights -= legs * (legs @ heights) / (legs @ legs + len(legs) * (WANDERS / 2) ** 2)
    dense = np.interp(np.arange(len(supports)), frames, heights)
    floor = blur(dense, HEIGHT_SECONDS * rate, "fitted")
    deviation, rising = floor[frames].std(), np.diff(floor) * rate
    weights = slip_weights(supports) ** 0.5 * on_floor[1:] * rising[:, None]
    shared = (weights * (supports.slips @ supports.up)).sum()
    agrees = shared > AGREEMENT * (weights * rising[:, None]).sum()
    creeps = deviation > CREEPS and len(levels.stances) > FEW_STEPS
    creeps = creeps and np.percentile(np.abs(rising), 90) < GENTLE
    clear = WANDERS * pose_doubt(supports) * (1 + BRIEF * rate / len(frames))
    return bool(creeps or (agrees and deviation > clear) or (is_tilted and deviation > WANDERS))


def is_real(supports: Supports, levels: Levels, slope: Array) -> bool:
    """Whether a `slope` (3,) is the floor's. Under a path that climbs, planted feet climb too."""
    climbing = np.diff(supports.hips, axis=0) @ slope * supports.rate
    weights = levels.on_floor(supports)[1:] * supports.held * climbing[:, None]
    allowed = AGREEMENT if len(levels.stances) > FEW_STEPS else AGREEMENT / 3
    shared = (weights * (supports.slips @ supports.up)).sum()
    return bool(shared <= allowed * (weights * climbing[:, None]).sum())


def slipping_height(supports: Supports) -> Array:
    """The error (frames,) as the planted feet alone show it, before any level is known."""
    return wander.estimate(WIDE, supports.flights(), supports.rate, _slips(supports))


def height_error(supports: Supports, levels: Levels, slope: Array) -> Array:
    """(frames,), about the floor's usual height."""
    rate, flights, slips = supports.rate, supports.flights(), _slips(supports)
    heights, deviations = _heights(supports, levels, slope)
    prior = PINNED if supports.is_pinned else WIDE
    error = wander.estimate(prior, flights, rate, slips, heights)
    for _ in range(wander.ROUNDS * (not supports.is_pinned)):
        prior = Prior.fitted(error - error.mean(), rate)
        robust = slips.robust(np.diff(error) * rate, slip_deviations(supports) + prior.speed / 3)
        error = wander.estimate(prior, flights, rate, robust, heights.robust(error, deviations))
    return error - np.median(error)


def _slips(supports: Supports) -> Readings:
    weights = slip_weights(supports) * (not supports.is_pinned)
    weights /= 1 + weights * SINKING_NOISE**2 * NOISE_SECONDS
    return Readings(supports.slips @ supports.up, weights)


def _heights(supports: Supports, levels: Levels, slope: Array) -> tuple[Readings, Array]:
    """Of each foot and of the rest of the body, and their deviations (3,)."""
    on_floor = levels.on_floor(supports)
    feet, others = supports.points @ (supports.up - slope), supports.others - supports.hips @ slope
    lowest = feet.min(axis=1)
    if supports.is_pinned:
        on_floor = (feet == lowest[:, None]) & (lowest < others + LYING)[:, None]
    raised = (supports.standing & ~on_floor).any(axis=1) & (others > lowest - LYING)
    lying = (others < lowest + LYING) & ~on_floor.any(axis=1) & ~raised
    lying &= supports.is_pinned | ~supports.flights()
    deviations = np.array([HEIGHT_NOISE, HEIGHT_NOISE, BODY_NOISE])
    weights = np.c_[on_floor, lying] / (deviations**2 * HEIGHT_SECONDS)
    return Readings(np.c_[feet, others], weights), deviations


def uneven(supports: Supports, levels: Levels, slope: Array) -> Levels | None:
    """Each step's own level, if those on the floor lie on no plane, as on a ramp with landings."""
    steps, off_plane = (
        np.array([percentile(heights[a:b, side], 20) for side, a, b in levels.stances])
        for heights in (supports.heels, supports.heels - supports.points @ slope)
    )
    on_floor, noise = levels.rises == 0, UNEVEN * np.sqrt(pose_doubt(supports))
    if on_floor.sum() <= FEW_STEPS or off_plane[on_floor].std() < noise:
        return None
    # Unlike noise, a ramp leads somewhere, and steadily from step to step.
    heights, climb = off_plane[on_floor], np.ptp(np.percentile(steps[on_floor], (15, 85)))
    if np.median(np.abs(np.diff(heights, 2))) > heights.std() or climb < RISER[0]:
        return None
    rises = steps - np.percentile(steps[on_floor], 15)
    return replace(levels, rises=rises * (rises > noise))


def floor_slope(supports: Supports, levels: Levels, drifts: bool) -> tuple[Array, Array]:
    """The floor's rise along the two level axes, and its precision (2, 2).

    Under a path that `drifts`, only feet that are planted at about the same time are compared.
    """
    weights = levels.on_floor(supports) / (HEIGHT_NOISE**2 * HEIGHT_SECONDS * supports.rate)
    # A few steps between others on other levels are as likely to differ themselves.
    if not weights.any() or (levels.rises.any() and (levels.rises == 0).sum() <= FEW_STEPS):
        return np.zeros(2), np.zeros((2, 2))
    sides = np.broadcast_to([[-0.5], [0.5]], (len(supports), 2, 1))
    frame = np.vstack([level_axes(supports.up), supports.up]).T
    columns = np.concatenate([sides, supports.points @ frame], axis=2)
    sums, total = (weights[..., None] * columns).sum(axis=1), weights.sum(axis=1)
    if drifts:
        deviation = HEIGHT_SECONDS * supports.rate
        means = averaged(sums, deviation) / (averaged(total, deviation) + 1e-30)[:, None]
    else:
        means = sums.sum(axis=0, keepdims=True) / total.sum()
    columns = columns - means[:, None]
    moments = np.einsum("fs,fsi,fsj->ij", weights, columns, columns)
    # One foot may always be higher than the other: a nuisance parameter, which is marginalised.
    moments = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:]) / (
        moments[0, 0] + (2 * HEIGHT_NOISE) ** -2
    )
    slope = np.linalg.solve(moments[:2, :2] + np.eye(2), moments[:2, 2])
    misfit = (moments[2, 2] - slope @ moments[:2, 2]) / (weights.sum() * HEIGHT_NOISE**2)
    # A foot that stands on one spot for long is no better known for it.
    repeats = weights.sum() * HEIGHT_NOISE**2 / np.count_nonzero(levels.rises == 0)
    return slope, moments[:2, :2] / (max(misfit, 1) * max(repeats, 1))
