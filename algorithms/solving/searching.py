"""Getting poses out of the false minima in which a limb is folded or twisted the wrong way."""

import numpy as np

from ..numerics.arrays import Array, length, squared_distances
from . import figure, posing
from .posing import Model, Targets

ROUNDS = 12
STUCK = (2.0, 15.0)  # a cost of this many times the usual, plus this, is worth other starts
DONORS, MOST_DONORS = 2, 200  # good frames that lend their angles, and from how many
LEAP = np.radians(35)  # between neighbouring poses, from which each is tried from the other
SWEEPS = 30  # how many frames such a correction may spread, at most


def searched(model: Model, guess: Array, targets: Targets) -> tuple[Array, Array]:
    """The poses from a guess, with their costs."""
    poses, cost = posing.refined(model, guess, targets, ROUNDS)
    twisted = np.flatnonzero(np.abs(poses[:, :-1] * figure.AXES).max(axis=(1, 2)) > np.pi / 2)
    plain = guess[twisted]
    plain[:, :-1] *= 1 - figure.AXES
    _try(model, poses, cost, targets, twisted, plain)
    rescue(model, poses, cost, targets)
    return poses, cost


def rescue(model: Model, poses: Array, cost: Array, targets: Targets) -> None:
    """Tries the frames that fit badly from the angles of like ones that fit well."""
    usual = np.median(cost)
    stuck = np.flatnonzero(cost > STUCK[0] * usual + STUCK[1])
    good = np.flatnonzero(cost <= usual)
    if not len(stuck):
        return
    good = good[:: len(good) // MOST_DONORS + 1]

    def seen_from_hips(frames: Array) -> Array:
        stance = model.stance(poses[frames])
        local = (targets.places[frames] - stance.heads[:, :1]) @ stance.axes[:, 0]
        return local.reshape(len(frames), -1)

    likest = np.argsort(squared_distances(seen_from_hips(stuck), seen_from_hips(good)))
    for donors in likest[:, :DONORS].T:
        starts = poses[stuck]
        starts[:, 1:-1] = poses[good[donors], 1:-1]
        _try(model, poses, cost, targets, stuck, starts)


def spread(model: Model, poses: Array, cost: Array, targets: Targets) -> None:
    """In frames that follow each other, a good pose mends a flipped one, and that the next."""
    for way in (1, -1):
        changed = np.arange(len(poses))
        for _ in range(SWEEPS):
            at = changed[(changed + way >= 0) & (changed + way < len(poses))] + way
            at = at[length(poses[at, 1:-1] - poses[at - way, 1:-1]).max(axis=1, initial=0) > LEAP]
            starts = poses[at]
            starts[:, 1:-1] = poses[at - way, 1:-1]
            changed = _try(model, poses, cost, targets, at, starts)


def _try(
    model: Model, poses: Array, cost: Array, targets: Targets, at: Array, starts: Array
) -> Array:
    """Replaces the poses that are bettered from other `starts`, and gives their frames."""
    if not len(at):
        return at
    trial, own = posing.refined(model, starts, targets.only(at), ROUNDS)
    better = own < cost[at] - 2 * posing.SETTLED
    poses[at[better]], cost[at[better]] = trial[better], own[better]
    return at[better]
