"""Solving a named set of markers: whether they suit the skeleton, and how well each one fits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.errors import UserError
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from ..numerics.progress import Progress, silent
from .body import Body, Mounts, Place
from .gaps import is_seen, without_made_up
from .jitter import calm_paths
from .links import median_seen
from .roots import hung_from_top, with_roots
from .solver import solve_markers
from .swaps import Swap

MISFIT = 1.5  # times larger or smaller, from which the markers are not this skeleton's
TELLING = 0.1  # sizes between two markers whose distance shows the performer's size


@dataclass(frozen=True)
class Fit:
    """Of one marker. Distances are in the world, and times in seconds from the first sample."""

    marker: str
    bone: str
    residual: float  # the mean distance from its place on the bone, where it is used
    worst: float
    worst_at: float
    seen: float  # the share of the samples in which it is used


@dataclass(frozen=True)
class Mixup:
    markers: tuple[str, ...]  # the two that had each other's labels
    start: float
    end: float  # the last sample with the wrong labels

    @classmethod
    def of(cls, swap: Swap, names: Sequence[str], rate: float) -> "Mixup":
        return cls(tuple(names[m] for m in swap.markers), swap.first / rate, (swap.stop - 1) / rate)


@dataclass(frozen=True)
class Report:
    fits: tuple[Fit, ...]  # the worst first
    swaps: tuple[Mixup, ...]
    scale: float  # the performer's size over the skeleton's
    unmarked: tuple[str, ...]  # parts of the body without markers
    outside: tuple[str, ...]  # markers on bones that do not hang from the hips


def fit_markers(
    body: Body,
    connected: Collection[int],
    places: Mapping[str, Place],
    positions: Array,
    rate: float,
    undo_swaps: bool = True,
    progress: Progress = silent,
) -> tuple[Motion, Report]:
    """`positions` (frames, markers, 3) are in the order of `places`. `connected` bones stay put."""
    names, skeleton = list(places), body.pose.skeleton
    positions = without_made_up(positions)
    bones = np.array([skeleton.names.index(place.bone) for place in places.values()], int)
    offsets = np.array([place.offset for place in places.values()]).reshape(-1, 3)
    is_found = is_seen(positions).any(axis=0)
    joints = {int(bones[m]): m for m in np.flatnonzero(is_found & ~offsets.any(axis=1))}
    body = hung_from_top(body, connected, {bone: positions[:, m] for bone, m in joints.items()})
    hips, size = body.anatomy.hips, body.anatomy.size
    everyone, is_inside = Mounts(body, bones, offsets), np.isin(bones, skeleton.subtree(hips))
    used = np.flatnonzero(is_inside & is_found)
    mounts = everyone.only(used)
    mounts.check_enough()
    scale = _scale(mounts, positions[:, used])

    solution = solve_markers(mounts, positions[:, used], rate, undo_swaps, progress)
    roots = {b: joints[b] for b in skeleton.chain(hips)[:-1] if b in joints and b not in connected}
    paths = {bone: calm_paths(positions[:, [m]], rate, size)[:, 0] for bone, m in roots.items()}
    motion = with_roots(solution.motion, hips, paths)
    misses = np.full(positions.shape[:2], np.nan)
    misses[:, used] = solution.misses
    for bone, marker in roots.items():
        misses[:, marker] = length(paths[bone] - positions[:, marker])
        is_inside[marker] = True

    fits = [
        fit_of(names[m], places[names[m]].bone, misses[:, m], rate)
        for m in np.flatnonzero(is_inside)
    ]
    swaps = [Mixup.of(swap, [names[m] for m in used], rate) for swap in solution.swaps]
    parts = body.anatomy.parts()
    marked = {parts[bone] for bone in mounts.free}
    return motion, Report(
        tuple(sorted(fits, key=lambda fit: (fit.seen > 0, -fit.residual))),
        tuple(swaps),
        scale,
        unmarked=tuple(part.value for part in dict.fromkeys(parts) if part not in marked),
        outside=tuple(names[m] for m in np.flatnonzero(~is_inside)),
    )


def _scale(mounts: Mounts, positions: Array) -> float:
    a, b = np.nonzero(np.triu(mounts.rigid & (mounts.reaches > TELLING * mounts.body.anatomy.size)))
    some = positions[:: len(positions) // 200 + 1]
    distances = median_seen(length(some[:, a] - some[:, b]))
    known = np.isfinite(distances)
    if not known.any():
        return 1.0
    scale = float(np.median(distances[known] / mounts.reaches[a, b][known]))
    if not scale:
        raise UserError("The markers all lie in one place: check that they are animated")
    if not 1 / MISFIT < scale < MISFIT:
        raise UserError(
            f"The performer is {scale:.3g} times the armature's size: "
            f"scale the armature by {scale:.3g}, or the markers' parent by {1 / scale:.3g}"
        )
    return scale


def fit_of(name: str, bone: str, misses: Array, rate: float) -> Fit:
    used = np.isfinite(misses)
    misses = np.where(used, misses, 0)
    mean = misses.sum() / max(used.sum(), 1)
    return Fit(name, bone, mean, misses.max(), int(misses.argmax()) / rate, used.mean())
