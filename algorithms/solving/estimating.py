"""Fitting the figure to one performer's points: their sites, its shape, the repairs, its poses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.progress import Progress, stage
from . import figure, labels
from .calibration import Calibration
from .gaps import filled, hidden, is_seen
from .grouping import ON_BODY, placed
from .links import without_strays
from .posing import Model, Targets
from .sites import Site
from .sketching import ROUGH, key_frames, key_targets, sketched
from .swaps import Swap, unswapped
from .tracking import mounts_of, tracked

ROUNDS = 8  # of the calibration
FEW = 10  # frames that show whether left and right are exchanged
CLEARLY = 0.6  # of the cost, below which they are
DRIFT = 0.15  # metres a second by which a filled sample strays, away from the gap's ends
LONGEST_DRIFT = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class Estimate:
    """Lengths are at the figure's size, and times `size` in the world."""

    model: Model
    poses: Array  # (frames, bones + 1, 3)
    size: float
    points: list[int]  # those that the model's markers are
    misses: Array  # (frames, markers); NaN where a sample is not used
    swaps: list[Swap]  # between markers
    is_mirrored: bool  # the names' left was the body's right
    strain: float  # how unlike the average figure it is, in squared deviations


def estimate(
    positions: Array,
    rate: float,
    sites: Sequence[Site | None],
    size: float,
    chosen: Mapping[int, int],
    is_named: bool,
    progress: Progress,
) -> Estimate:
    """Points without a site join the bones that carry them, or those `chosen` for them.

    Every point must be seen at some time.
    """
    everyone = positions / size
    points = [point for point, site in enumerate(sites) if site]
    own, seen = [site for site in sites if site], everyone[:, points]
    swaps, is_mirrored = [], False
    if is_named:
        for a, b in labels.mislabelled(own, *labels.distances(seen)):
            seen[:, [a, b]] = seen[:, [b, a]]
            swaps.append(Swap((min(a, b), max(a, b)), 0, len(seen)))
        if is_mirrored := _is_mirrored(own, seen, rate):
            own = [site.mirrored() for site in own]
    progress(0.05)
    frames = key_frames(seen)
    fit = sketched(own, key_targets(seen, frames, rate), ROUNDS)
    progress(0.1)

    others = [point for point, site in enumerate(sites) if not site]
    joining = _joining(fit, everyone[frames][:, others], [chosen.get(point) for point in others])
    points += [others[other] for other in joining]
    own += joining.values()
    if joining:
        seen = np.hstack([seen, everyone[:, points[seen.shape[1] :]]])
        fit = sketched(own, key_targets(seen, frames, rate), ROUNDS)

    mounts = mounts_of(fit.model)
    labelled, undone = unswapped(seen, mounts, rate, stage(progress, 0.15, 0.25))
    mended = without_strays(labelled, mounts, rate)
    mended = hidden(labelled, ~is_seen(mended) & is_seen(mended).any(axis=0))
    whole = filled(mended, mounts.reaches, rate, 1.0, stage(progress, 0.25, 0.3))
    if not np.array_equal(mended[frames], seen[frames], equal_nan=True):
        fit = sketched(own, Targets(whole[frames], is_seen(mended[frames]) * 1.0, ROUGH), ROUNDS)
        mounts = mounts_of(fit.model)
    deviation = fit.targets.deviation
    targets = Targets(whole, _trust(is_seen(mended), rate, deviation), deviation)
    poses = tracked(fit.model, mounts, targets, rate, stage(progress, 0.35, 1))
    misses = np.concatenate(
        [
            length(fit.model.stance(poses[at : at + 1000]).markers - mended[at : at + 1000])
            for at in range(0, len(poses), 1000)
        ]
    )
    swaps = _net(swaps, undone, len(seen))
    return Estimate(fit.model, poses, size, points, misses, swaps, is_mirrored, fit.strain)


def _is_mirrored(sites: Sequence[Site], positions: Array, rate: float) -> bool:
    """Whether the knees would bend backwards, and the face and the feet point that way."""
    targets = key_targets(positions, key_frames(positions, FEW), rate)
    named, other = (
        sketched(each, targets, 1, 2).cost(ROUGH / 2)
        for each in (sites, [site.mirrored() for site in sites])
    )
    return other < CLEARLY * named - 20


def _joining(fit: Calibration, points: Array, bones: Sequence[int | None]) -> dict[int, Site]:
    if not len(bones):
        return {}
    chosen = {point: bone for point, bone in enumerate(bones) if bone is not None}
    sites, misses = placed(fit, points, chosen)
    return {
        point: replace(site, spread=(figure.GIRTHS.max(),) * 3)
        for point, site in enumerate(sites)
        if point in chosen or (misses[point] < ON_BODY and is_seen(points[:, point]).sum() > 2)
    }


def _trust(seen: Array, rate: float, deviation: float) -> Array:
    """A filled sample counts less, the further it is from one that was seen."""
    frames = np.arange(len(seen))[:, None]
    since = frames - np.maximum.accumulate(np.where(seen, frames, -np.inf))
    until = np.minimum.accumulate(np.where(seen, frames, np.inf)[::-1])[::-1] - frames
    seconds = np.minimum(np.minimum(since, until) / rate, LONGEST_DRIFT)
    return 1 / (1 + (DRIFT * seconds / deviation) ** 2)


def _net(throughout: list[Swap], undone: list[Swap], frames: int) -> list[Swap]:
    """A pair that was exchanged throughout, and then back for a time, was right in that time."""
    swapped: dict[tuple[int, int], Array] = {}
    for swap in (*throughout, *undone):
        swapped.setdefault(swap.markers, np.zeros(frames, bool))[swap.first : swap.stop] ^= True
    found = [Swap(pair, *run) for pair, mask in swapped.items() for run in runs(mask).tolist()]
    return sorted(found, key=lambda swap: swap.first)
