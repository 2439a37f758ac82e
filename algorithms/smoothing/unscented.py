"""An unscented Kalman filter that turns points in the world into a skeleton's rotations.

The state is the joints' rotation vectors under a random walk, and the observation is the points,
through forward kinematics. It runs forward and backward, and the two estimates are fused. To stay
affordable it solves a few bones at a time, parents first, and all blocks of frames side by side.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, runs, unit
from ..numerics.progress import Progress, silent, stage
from .chains import Chain, Points, Rigging

SPREAD = 3.0  # the squared distance of the sigma points, in deviations
WIDEST = 0.2  # radians of uncertainty, beyond which sigma points stop telling about the pose
WARM_UP = 0.4  # seconds in which a block forgets where it started
FEWEST_WARM_UP = 12  # samples
BLOCK = 4  # warm-ups
FADES = 2.0  # in a warm-up, where the first guess is followed
LANES = 64  # blocks, beyond which more of them side by side are no faster
FAR = 0.15  # radians of correction, after which an update is made again from the new pose
SETTLING = 12  # such updates, at most


@dataclass(frozen=True, eq=False)
class Wander:
    """The random walk: how far each part of the state usually goes, per second."""

    turning: Array  # (bones,), radians; a bone with 0 keeps the rotations that it starts with
    traveller: int | None = None  # the bone whose position is solved too
    travel: float = 0.0  # world units
    # If the first guess is good, what walks is the departure from it, which fades in these seconds.
    fade: float | None = None


@dataclass(frozen=True, eq=False)
class _Belief:
    """Errors are rotation vectors about the mean, so a bone may turn round any number of times."""

    quats: Array  # (..., bones, 4)
    place: Array  # (..., 3), the world position of a travelling chain; else (..., 0)
    covariance: Array  # (..., state, state)

    def moved(self, errors: Array, covariance: Array) -> "_Belief":
        split = 3 * self.quats.shape[-2]
        turns = rotations.from_rotvec(errors[..., :split].reshape(*errors.shape[:-1], -1, 3))
        quats = rotations.multiply(self.quats, turns)
        return _Belief(quats, self.place + errors[..., split:], covariance)


def solve_points(
    start: Motion, points: Points, wander: Wander, progress: Progress = silent
) -> Motion:
    """The motion whose bones carry `points`. No bone changes length.

    `start` is a first guess with as many frames, such as the rest pose. It also supplies whatever
    is not solved, and the twist that the points leave open.
    """
    free = wander.turning > 0
    if wander.traveller is not None:
        free[wander.traveller] = True
    rigging = Rigging(start, points, free, wander.traveller)
    quats, translations = np.array(start.rotations, float), np.array(start.translations, float)
    groups = rigging.groups()
    for index, bones in enumerate(groups):
        chain = rigging.chain(bones)
        paces = np.r_[np.repeat(wander.turning[bones], 3), [wander.travel] * chain.places.shape[1]]
        within = stage(progress, index / len(groups), (index + 1) / len(groups))
        turns, places = chain.quats, chain.places
        if chain.seen.shape[1]:
            turns, places = _smoothed(
                chain, paces / start.rate + 1e-9, start.rate, wander.fade, within
            )
        quats[:, bones] = np.where(wander.turning[bones, None] > 0, turns, chain.quats)
        if places.size:
            translations[:, bones[0]] += chain.translation_to(places)
        rigging.settle(chain, quats[:, bones], places)
    return replace(start, rotations=rotations.continuous(quats), translations=translations)


def _smoothed(
    chain: Chain, steps: Array, rate: float, fade: float | None, progress: Progress
) -> tuple[Array, Array]:
    frames = len(chain.quats)
    longest_gap = max(np.diff(runs(lost)).max(initial=0) for lost in np.isnan(chain.seen[..., 0]).T)
    warm_up = min(max(round(WARM_UP * rate), FEWEST_WARM_UP) + longest_gap, frames)
    size = min(BLOCK * warm_up, frames)
    kept = 1.0
    if fade:
        warm_up, kept = int(np.ceil(FADES * fade * rate)), np.exp(-1 / (fade * rate))
        size = min(max(2 * warm_up, frames // LANES), frames)
    onward = np.arange(0, frames, size) + np.arange(-warm_up, size)[:, None]
    order = np.clip(np.hstack([onward, frames - 1 - onward]), 0, frames - 1)

    widest = (
        WIDEST * np.r_[np.ones(chain.quats[0].size // 4 * 3), [chain.reach] * chain.places.shape[1]]
    )
    if fade:
        widest = np.minimum(widest, steps / np.sqrt(1 - kept**2))
    vague = np.tile(np.diag(np.where(steps > 2e-9, widest, steps) ** 2), (order.shape[1], 1, 1))
    belief = _Belief(
        chain.quats[order[0]],
        chain.places[order[0]] if fade else chain.first_places(order[0]),
        vague,
    )
    priors, posteriors = [], []
    for step, at in enumerate(order):
        progress(step / len(order))
        if fade:
            belief = _carried(belief, chain, order[max(step - 1, 0)], at, kept)
        covariance = belief.covariance + np.diag(steps**2)
        shrink = np.minimum(widest / np.sqrt(np.einsum("bii->bi", covariance)), 1)
        prior = replace(belief, covariance=covariance * shrink[:, :, None] * shrink[:, None])
        belief = _settled(prior, chain, at)
        priors.append(prior)
        posteriors.append(belief)

    def in_order(beliefs: list[_Belief], backward: bool) -> _Belief:
        def gather(values: list[Array]) -> Array:
            blocks = np.split(np.stack(values[warm_up:], axis=1), 2)[backward]
            flat = np.concatenate(list(blocks))[:frames]
            return flat[::-1] if backward else flat

        return _Belief(*(gather([vars(one)[name] for one in beliefs]) for name in vars(belief)))

    # The backward estimate is taken before its update, so that no frame counts twice.
    return _fused(in_order(posteriors, backward=False), in_order(priors, backward=True))


def _carried(belief: _Belief, chain: Chain, before: Array, at: Array, kept: float) -> _Belief:
    """The belief moves with the first guess, and keeps a share of its departure from it."""
    away = rotations.multiply(rotations.inverse(chain.quats[before]), belief.quats)
    quats = rotations.multiply(chain.quats[at], unit(kept * away + (1 - kept) * rotations.IDENTITY))
    place = chain.places[at] + kept * (belief.place - chain.places[before])
    return _Belief(quats, place, kept**2 * belief.covariance)


def _settled(prior: _Belief, chain: Chain, at: Array) -> _Belief:
    """After a poor start or a gap the pose is far off, and one linear step does not find it."""
    belief = _updated(prior, chain, at)
    for _ in range(SETTLING):
        far = np.abs(dot(belief.quats, prior.quats)).min(axis=1) < np.cos(FAR / 2)
        if not far.any():
            break
        quats = np.where(far[:, None, None], belief.quats, prior.quats)
        prior = _Belief(quats, np.where(far[:, None], belief.place, prior.place), prior.covariance)
        belief = _updated(prior, chain, at)
    return belief


def _updated(prior: _Belief, chain: Chain, at: Array) -> _Belief:
    """One unscented update for each block, with the points of its frame in `at`."""
    columns = np.sqrt(SPREAD) * np.linalg.cholesky(prior.covariance).swapaxes(1, 2)
    errors = np.concatenate([np.zeros_like(columns[:, :1]), columns, -columns], axis=1)
    centre = _Belief(prior.quats[:, None], prior.place[:, None], prior.covariance)
    sigma = centre.moved(errors, prior.covariance)
    misses = chain.misses(at, sigma.quats, sigma.place)
    # Spreads are taken about the central point, which keeps them positive in any dimension.
    spreads = (misses[:, 1:] - misses[:, :1]) / np.sqrt(2 * SPREAD)
    expected = misses[:, 0] + spreads.sum(axis=1) / np.sqrt(2 * SPREAD)
    offsets = errors[:, 1:] / np.sqrt(2 * SPREAD)
    # The update in the sigma points' own space: its size does not grow with the points' number.
    gram = spreads @ spreads.swapaxes(1, 2) + np.eye(spreads.shape[1])
    gains = np.linalg.solve(gram, offsets).swapaxes(1, 2)
    covariance = gains @ offsets
    correction = -(gains @ (spreads @ expected[..., None]))[..., 0]
    return prior.moved(correction, (covariance + covariance.swapaxes(1, 2)) / 2)


def _fused(onward: _Belief, backward: _Belief) -> tuple[Array, Array]:
    turns = rotations.to_rotvec(rotations.multiply(rotations.inverse(onward.quats), backward.quats))
    apart = np.hstack([turns.reshape(len(turns), -1), backward.place - onward.place])
    weights = np.linalg.solve(onward.covariance + backward.covariance, apart[..., None])
    fused = onward.moved((onward.covariance @ weights)[..., 0], onward.covariance)
    return fused.quats, fused.place
