"""Grouping markers into the rigid segments of a body, whatever their names.

Their distances give a first guess at where on the figure each is. The figure is fitted to that,
and each marker moves to the nearby bone against which it slides least.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ..numerics.arrays import Array, dot, length, unit
from ..numerics.progress import Progress
from . import arms, feet, figure
from .calibration import Calibration, calibrated
from .labels import mean_and_deviation, pairwise_distances
from .links import median_seen
from .matching import matched
from .posing import Targets
from .sites import Site, arrays
from .sketching import ROUGH, key_frames, key_targets, sketched

FEWEST = 20  # unnamed points; with fewer, a wrong body fits as well as the right one
# A marker has a neighbour within PARTED metres, plus SLACK times the deviation of their distance.
PARTED, SLACK = 0.8, 6.0
SPAN = 1.62  # metres between the figure's two furthest markers, in most takes
OTHER = 0.3  # metres between a marker's sites in two guesses, from which both are tried
TRIED = 3  # guesses, each also with left for right
FEW = 12  # frames on which they are tried
DRIFT = 0.12  # metres from its first guess that count as one deviation
INSIDE = 0.45  # of the figure's girth, within which most points lie if they are joints
DEPTH = 0.03  # metres by which it may lie off the figure's surface
ON_BODY = 5.0  # of those two deviations, within which a marker belongs to a bone
ROUNDS = 4
WARY = 2  # looks that a fit counts as while the groups are in doubt
_CARRYING = ~np.isin(
    figure.KINDS, ("Toe", "Neck", "Spine")
)  # too short to be told from their neighbours
_SUPPLE = 0.7 * np.isin(figure.KINDS, ("Ribs", "Shoulder"))  # they can follow any one marker


def clouds(positions: Array) -> list[Array]:
    """The groups of markers that stay together and are enough for a body, largest first."""
    if positions.shape[1] < FEWEST:
        return []
    usual, varying = mean_and_deviation(pairwise_distances(positions))
    linked = (usual + SLACK * varying < PARTED) | np.eye(len(usual), dtype=bool)
    for through in range(len(linked)):
        linked |= linked[:, through, None] & linked[through]
    firsts = linked.argmax(axis=1)
    found = [np.flatnonzero(firsts == first) for first in np.unique(firsts)]
    return sorted((each for each in found if len(each) >= FEWEST), key=len, reverse=True)


def _guesses(positions: Array) -> tuple[list[tuple[Site, ...]], float]:
    """Sites for the markers in the likeliest ways, and the performer's size over the figure's."""
    each = pairwise_distances(positions)
    size = float(np.percentile(np.nan_to_num(each).max(axis=(1, 2)), 80)) / SPAN
    if not size:
        return [], size
    usual, varying = (values / size for values in mean_and_deviation(each))
    found: list[list[Site]] = []
    for _, sites in matched(usual, varying):
        places = arrays(sites)[1]
        # The same but for left and right, or for a step along a limb, is no other way.
        if all(
            (length(places * flip - arrays(other)[1]) > OTHER).any()
            for other in found
            for flip in (1, figure.MIRROR)
        ):
            found.append(sites)
    return [each for s in found[:TRIED] for each in (tuple(s), _mirrored(s, "Hips"))], size


def grouped(
    positions: Array, rate: float, chosen: Mapping[int, int], progress: Progress
) -> tuple[list[Site], float]:
    """A site for each marker of one cloud, and the performer's size over the figure's.

    `chosen` gives the bones of some markers.
    """
    guesses, size = _guesses(positions)
    if not guesses:
        return [], size
    targets = key_targets(positions / size, key_frames(positions), rate)
    few = targets.only(slice(None, None, len(targets.places) // FEW + 1))

    @cache
    def cost(guess: tuple[Site, ...]) -> float:
        progress(min(cost.cache_info().currsize / (2 * TRIED + 8), 1))
        return _regrouped(_obeying(guess, chosen), few, chosen, 2)[1].cost(ROUGH / 2)

    best = min(guesses, key=cost)
    # Distances hardly tell whether an arm goes with the leg on its side or with the other.
    best = min(best, _mirrored(best, "Thigh"), _mirrored(best, "Shoulder"), key=cost)
    best = _obeying(best, chosen)
    heads = (fit := sketched(best, targets, 1, WARY)).model.stance(fit.poses).heads
    points = np.where(targets.trust[..., None] > 0, targets.places, np.nan)
    for upper in arms.UPPER_ARMS:
        best = min(arms.orders(best, upper, points, heads[:, upper]), key=cost)
    sites, fit = _regrouped(_obeying(best, chosen), targets, chosen, ROUNDS)
    return list(_obeying(feet.on_floor(sites, points, fit.model.stance(fit.poses)), chosen)), size


def _obeying(guess: Sequence[Site], chosen: Mapping[int, int]) -> tuple[Site, ...]:
    """A marker that is chosen for the next bone of a limb starts from that bone's nearer half."""
    sites = list(guess)
    for marker, bone in chosen.items():
        if (own := sites[marker].bone) != bone:
            share = (
                0.75
                if figure.PARENTS[own] == bone
                else 0.25
                if figure.PARENTS[bone] == own
                else 0.5
            )
            sites[marker] = Site.on(bone, share)
    return tuple(sites)


def _mirrored(sites: Sequence[Site], top: str) -> tuple[Site, ...]:
    """With left for right, from the bones of that kind down."""
    below = figure.beneath(top)
    return tuple(site.mirrored() if below[site.bone] else site for site in sites)


def _regrouped(
    guess: Sequence[Site], targets: Targets, chosen: Mapping[int, int], rounds: int
) -> tuple[list[Site], Calibration]:
    fit, guessed = sketched(guess, targets, 1, WARY), arrays(guess)[1]
    points = np.where(targets.trust[..., None] > 0, targets.places, np.nan)
    for _ in range(rounds):
        sites = placed(fit, points, chosen, guessed)[0]
        fit = calibrated(sites, fit.poses, fit.targets, 2, WARY)
    return sites, fit


def placed(
    fit: Calibration, points: Array, chosen: Mapping[int, int], guessed: Array | None = None
) -> tuple[list[Site], Array]:
    """The site on the fitted figure that suits each of `points` (frames, points, 3), and by how
    many deviations it misses. `guessed` are places in the T-pose near which they should stay."""
    local = fit.model.stance(fit.poses).local(points)  # from here on, (bones, points, ...)
    usual = median_seen(local)
    off = length(local - usual)
    slides = np.nansum(np.minimum(off, 0.1), axis=0) / np.maximum(np.isfinite(off).sum(axis=0), 1)
    along = (figure.TAILS - figure.HEADS)[:, None]
    fitted = along + (figure.TAIL_CHANGES @ fit.model.measures)[:, None]
    shares = np.clip(dot(usual, fitted) / dot(fitted, fitted), 0, 1)[..., None]
    away, cores = usual - shares * fitted, figure.HEADS[:, None] + shares * along
    girths = figure.GIRTHS[:, None]
    if guessed is not None and np.nanmedian((length(away) / girths).min(axis=0)) < INSIDE:
        girths = 0 * girths
    misses = np.hypot(slides / (0.75 * fit.targets.deviation), (length(away) - girths) / DEPTH)
    costs = misses + _SUPPLE[:, None]
    if guessed is not None:
        costs += (length((cores - guessed) * (1, 0, 1)) / DRIFT) ** 2
    costs = np.nan_to_num(np.where(_CARRYING[:, None], costs, np.inf), nan=np.inf)
    bones = costs.argmin(axis=0)
    bones[list(chosen)] = list(chosen.values())
    own = bones, np.arange(len(bones))
    places = cores[own] + girths[bones] * unit(away[own])
    if guessed is not None:
        axes = unit(along[bones, 0])
        places += axes * dot(guessed - cores[own], axes)[:, None] / 2
    sites = [
        Site(int(bone), tuple(place), (DEPTH,) * 3) if np.isfinite(place).all() else Site.on(bone)
        for bone, place in zip(bones.tolist(), places.tolist(), strict=True)
    ]
    return sites, misses[own]
