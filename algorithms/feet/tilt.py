"""Whether the whole capture is tilted, or only its floor.

On a real slope the body still balances over its feet. In a tilted capture it leans with the floor.
Slopes are the rises along the two level axes.
"""

import numpy as np

from ..body.ground_plane import level_axes
from ..body.mass import GRAVITY
from ..numerics.arrays import Array, length, unit
from ..numerics.filters import averaged
from .supports import Supports

# How far a body seems to lean in clean optical takes, as its centre of mass is a guess.
LEAN_AHEAD, LEAN_ASIDE, LEAN_ALWAYS = np.radians((2.5, 1.8, 0.6))
USUAL_LEAN = np.radians(1.5)  # ahead
LEAN_RUNNING = np.radians(15)  # times the share of the time in the air
LEAN_SECONDS = 0.06  # radians times seconds, on top of that, for the ends of a take
USUAL_TILT = np.radians(6)  # the prior's deviation
LEAST_TILT = np.radians(2)  # optical stages are level to within this
LEAST_SLOPE = np.radians(2.5)
STANDS = 3.0  # seconds on two flat feet, from which a changing tilt can be seen
MOST_LEAN = np.radians(12)  # beyond which the body is really bent, or the heels really raised
ALIKE = 0.8  # the correlation of the leans of body and soles, from which both show it
SWAY_SECONDS = 0.15  # the blur on it
RARER = 2.0  # twice the log of the odds for a tilted capture against a real slope
SIGNIFICANT = 14.0  # chi squared with two degrees of freedom: one in a thousand


def balance(supports: Supports) -> tuple[Array, Array]:
    """The slope that is at right angles to the body's mean lean, and its precision (2, 2).

    Averaged over time, the line from the feet to the centre of mass is that of the ground's force
    (the linear inverted pendulum).
    """
    frames = supports.upright & supports.stance.any(axis=1)
    seconds, axes = frames.sum() / supports.rate, level_axes(supports.up)
    if frames.sum() < 3:
        return np.zeros(2), np.zeros((2, 2))
    stance, points = supports.stance[frames], supports.points[frames]
    centre = supports.centre[frames]
    # Between two planted feet, the weight may be anywhere.
    base = (points * stance[..., None]).sum(axis=1) / stance.sum(axis=1, keepdims=True)
    between = (points[:, 1] - points[:, 0]) * stance.all(axis=1, keepdims=True) @ axes.T
    way = (centre - base).mean(axis=0)
    pushes = np.gradient(np.gradient(supports.centre, axis=0), axis=0)[frames] * supports.rate**2
    lean = way @ axes.T / max(way @ supports.up, 0.1) - pushes.mean(axis=0) @ axes.T / GRAVITY
    ahead = (supports.facing[frames] @ axes.T).mean(axis=0)
    aside, stride = np.array([-ahead[1], ahead[0]]), between.mean(axis=0)
    doubts = LEAN_ALWAYS, LEAN_RUNNING * supports.flights().mean(), LEAN_SECONDS / seconds
    covariance = (
        LEAN_AHEAD**2 * np.outer(ahead, ahead)
        + LEAN_ASIDE**2 * np.outer(aside, aside)
        + np.outer(stride, stride) / 12  # of a uniform distribution between the feet
        + np.square(doubts).sum() * np.eye(2)
    )
    return USUAL_LEAN * ahead - lean, np.linalg.inv(covariance)


def wandering_lean(supports: Supports, normals: Array, flat: Array) -> Array:
    """(frames, 3): the lean, about its usual one, that the body and its flat soles have in common.

    A real body leans at its ankles. `normals` (frames, 2, 3) are the soles', and `flat`
    (frames, 2) is when they are on the floor.
    """
    standing, axes = flat.all(axis=1), level_axes(supports.up)
    if standing.sum() < max(STANDS * supports.rate, 2):
        return np.zeros_like(supports.hips)
    ways = (supports.centre - supports.points.mean(axis=1), normals.mean(axis=1))
    body, soles = (unit(way[standing]) @ axes.T for way in ways)
    body, soles = body - np.median(body, axis=0), soles - np.median(soles, axis=0)
    plausible = (np.maximum(length(body), length(soles)) < MOST_LEAN)[:, None]
    body, soles = body * plausible, soles * plausible
    spreads = np.sqrt([(body**2).sum(), (soles**2).sum()])
    leans = np.zeros_like(supports.hips)
    if spreads.min() > max(LEAST_TILT * np.sqrt(len(body)), spreads.max() / 1.5):
        leans[standing] = (
            (body + soles) / 2 @ axes * ((body * soles).sum() > ALIKE * spreads.prod())
        )
    return averaged(leans, SWAY_SECONDS * supports.rate)


def tilt_and_slope(
    floor: tuple[Array, Array], body: tuple[Array, Array], drifts: bool
) -> tuple[Array, Array]:
    """The capture's tilt and the floor's real slope; one at least is zero.

    `floor` and `body` are each a slope with its precision. A capture that `drifts` is no
    calibrated one, so less evidence is asked for its tilt.
    """
    (slope, of_floor), (lean, of_body), none = floor, body, np.zeros(2)
    evidence = of_floor @ slope + of_body @ lean
    tilt = np.linalg.solve(of_floor + of_body + np.eye(2) / USUAL_TILT**2, evidence)
    real = np.linalg.solve(of_floor + np.eye(2) / USUAL_TILT**2, of_floor @ slope)
    # Twice the log-likelihood that each explanation gains over a level floor.
    as_tilt, as_slope = tilt @ evidence, real @ of_floor @ slope
    is_steep = np.hypot(*real) > LEAST_SLOPE and as_slope > SIGNIFICANT
    if is_steep and as_slope > as_tilt + RARER:
        return none, real
    return tilt if np.hypot(*tilt) > LEAST_TILT and as_tilt > SIGNIFICANT / (
        1 + drifts
    ) else none, none
