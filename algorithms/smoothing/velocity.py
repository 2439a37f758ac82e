"""The two-way unscented filter, with each joint's angular velocity in its state.

The observation is three points that the bone carries, seen from its parent. In the world, a joint's
error would move every point below it. From the parent, the errors are independent, so all bones and
all blocks of frames are filtered side by side.
"""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, length
from .adaptive import denoise, noisiness
from .charts import Chart, rounded
from .kalman import least_risk, most_probable_path
from .noise import Noise
from .signals import by_track
from .unscented import FAR, SETTLING, WIDEST

SPREAD = 0.1  # deviations from the mean to the sigma points; far ones would overshoot a hit
SIGMA = SPREAD * np.vstack([np.eye(3), -np.eye(3)])
LOWEST_CUTOFF = 0.8  # hertz; a stiffer filter would remember more than its warm-up
WARM_UP, BLOCK = 1.0, 7.0  # seconds
VAGUE = 100.0  # deviations of the noise, by which a block's first state may be off
ONWARD = np.eye(6) + np.eye(6, k=3)  # of the state, in radians and radians a sample
# The same of its flattened covariance, which is made symmetric on the way.
CARRIED = (
    np.einsum("ia,jb->abij", ONWARD, ONWARD) + np.einsum("ia,jb->baij", ONWARD, ONWARD)
).reshape(36, 36) / 2
PUSHED = np.array([[1 / 3, 1 / 2], [1 / 2, 1]])  # the state's covariance from white acceleration
REVERSED = np.repeat([1.0, -1.0], 3)


def denoise_unscented(chart: Chart, missing: Array, noise: Noise, rate: float) -> Array:
    """The chart's curves without their noise. Clean ones change only where `missing`."""
    curves, share = chart.curves, noisiness(noise)
    if missing.any():
        curves = np.where(missing, denoise(curves, missing, noise, rate), curves)
    usual = noise.variance.mean(axis=0)
    stiffness = least_risk(curves, usual, noise.memory, rate, knows_memory=False)
    stiffness = np.minimum(stiffness, (rate / (2 * np.pi * LOWEST_CUTOFF)) ** 4)
    path, turning = curves.copy(), chart.turned.shape[1]

    # Travel is seen directly, and the unscented filter of a linear model is the linear one.
    travel = slice(3 * turning, None)
    if (own := curves[:, travel]).size:
        trust, stiff = usual[travel] / noise.variance[:, travel], stiffness[travel] + 0 * own
        white, gaps = 0 * usual[travel], np.zeros(own.shape, bool)
        path[:, travel] = most_probable_path(own, trust, white, stiff, gaps, rate)

    if len(tracks := np.flatnonzero(by_track(share)[:turning])):
        variances = by_track(noise.variance)[:, tracks] / 3
        pushes = variances.mean(axis=0)[:, None] / stiffness.reshape(-1, 3)[tracks]
        guides = (chart.turned[:, tracks].swapaxes(0, 1) @ chart.axes[tracks]).swapaxes(0, 1)
        turns = path.reshape(len(path), -1, 3)
        turns[:, tracks] = two_way(turns[:, tracks], guides, variances, pushes, rate)
    return curves + share * (path - curves)


def two_way(turns: Array, guides: Array, variances: Array, pushes: Array, rate: float) -> Array:
    """Smooths `turns` (frames, bones, 3), which less their `guides` are rotations on a chart.

    The noise has `variances` (frames, bones), and each sample's acceleration `pushes` (bones, 3).
    """
    frames, bones = variances.shape
    warm_up = int(np.ceil(WARM_UP * rate))
    blocks = max(round((frames - warm_up) / (BLOCK * rate)), 1)
    size = -(-(frames - warm_up) // blocks)
    onward = size * np.arange(blocks) + np.arange(warm_up + size)[:, None]
    order = np.hstack([onward, frames - 1 - onward]).clip(0, frames - 1)

    def lanes(values: Array, at: Array) -> Array:
        return values[at].reshape(-1, *values.shape[2:])

    # A unit point's noise, which with two others tells as much as the rotation's own.
    seen, deviations = _points(turns - guides), np.sqrt(2 * variances)[..., None]
    pushes = np.tile(np.minimum(pushes, WIDEST**2), (2 * blocks, 1))
    process = np.kron(PUSHED, pushes[..., None] * np.eye(3))
    state = np.pad(lanes(turns, order[0]), ((0, 0), (0, 3)))
    covariance = np.minimum(VAGUE * lanes(deviations, order[0]), 1)[..., None] ** 2 * np.eye(6)
    states, covariances = np.empty((2, frames, bones, 6)), np.empty((2, frames, bones, 6, 6))

    def keep(way: int, step: int) -> None:
        """A block's warm-up is not kept, nor what lies beyond the take."""
        kept = slice(np.count_nonzero(onward[step] < frames) if step >= warm_up else 1)
        at = order[step].reshape(2, blocks)[way, kept]
        for store, values in ((states, state), (covariances, covariance)):
            store[way, at] = values.reshape(2, blocks, *store.shape[2:])[way, kept]

    for step, at in enumerate(order):
        keep(1, step)  # the backward estimate before its update, so that no frame counts twice
        observed = (lanes(each, at) for each in (guides, seen, deviations))
        state, covariance = _settled(state, covariance, *observed)
        keep(0, step)
        state, covariance = (
            state @ ONWARD.T,
            (covariance.reshape(-1, 36) @ CARRIED).reshape(-1, 6, 6) + process,
        )
    return _fused(*states, *covariances)


def _points(turns: Array) -> Array:
    """(..., 9): where the turns carry a point on each of the bone's axes."""
    return rotations.to_matrix(rounded(turns)).reshape(*turns.shape[:-1], 9)


def _settled(state: Array, covariance: Array, *observed: Array) -> tuple[Array, Array]:
    """After a hit the pose is far from the forecast, and the update is made again from nearer."""
    found, left = _updated(state, covariance, *observed)
    far = np.flatnonzero(length(found[:, :3] - state[:, :3]) > FAR)
    for _ in range(SETTLING):
        if not len(far):
            break
        near = found[far]
        again, left[far] = _updated(near, covariance[far], *(each[far] for each in observed))
        pull = left[far] @ np.linalg.solve(covariance[far], (state[far] - near)[..., None])
        found[far] = again + pull[..., 0]
        far = far[length(found[far, :3] - near[:, :3]) > FAR]
    return found, left


def _updated(
    state: Array, covariance: Array, guides: Array, seen: Array, deviations: Array
) -> tuple[Array, Array]:
    """One update of each lane, by the central differences of six sigma points."""
    # The last three columns of the root move only the velocity, which no point shows.
    columns = np.linalg.cholesky(covariance)[..., :3].copy()
    errors = (SIGMA @ columns[:, :3].reshape(-1, 3).T).reshape(6, -1, 3)
    points = _points(state[:, :3] - guides + errors)
    slopes = ((points[:3] - points[3:]) / (2 * SPREAD * deviations)).swapaxes(0, 1).copy()
    miss = (seen - points.mean(axis=0)) / deviations
    gains = columns @ _inverse(slopes @ slopes.swapaxes(1, 2).copy() + np.eye(3))
    correction = np.einsum("lij,lj->li", gains, np.einsum("lij,lj->li", slopes, miss))
    return state + correction, covariance - (columns - gains) @ columns.swapaxes(1, 2).copy()


def _inverse(matrices: Array) -> Array:
    """Of symmetric (lanes, 3, 3), by cofactors, in a third of LAPACK's time."""
    a, b, c, _, d, e, _, _, f = matrices.reshape(-1, 9).T
    x, y, z, w = d * f - e * e, c * e - b * f, b * e - c * d, b * c - a * e
    cofactors = np.array([x, y, z, y, a * f - c * c, w, z, w, a * d - b * b])
    return np.ascontiguousarray((cofactors / (a * x + b * y + c * z)).T).reshape(-1, 3, 3)


def _fused(onward: Array, backward: Array, ours: Array, theirs: Array) -> Array:
    """The rotations, from both passes' states and covariances."""
    apart = REVERSED * backward - onward
    theirs *= np.outer(REVERSED, REVERSED)
    weights = np.linalg.solve(ours + theirs, apart[..., None])[..., 0]
    return onward[..., :3] + np.einsum("fbij,fbj->fbi", ours[..., :3, :], weights)
