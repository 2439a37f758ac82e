"""Finding the stretch of a take that makes the best loop."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, squared_distances
from ..numerics.progress import Progress
from .features import bone_weights, describe, roams

SEARCH_RATE = 30.0  # samples a second, at least, in the first pass
SHORTEST = 0.3  # seconds; a sprinter's stride is longer
LONGEST = 8.0  # seconds; the bound keeps the search linear
STRETCHES = 6
DISTINCT = 0.1  # seconds between the ends of two stretches
BLOCK = 256  # starts that are tried at once
GOOD_MATCH = 0.015  # sizes of mismatch that nobody sees once spread; livelier loops win from there
TURN_COST = 0.15  # sizes of mismatch that a net turn of one radian counts as
CLIMB_COST = 0.5  # the same for a net climb of one size
EDGE_COST = 1e-5  # a velocity at the very end of a piece is a guess


@dataclass(frozen=True)
class Stretch:
    first: int  # a sample
    last: float  # and the fractional one at which its pose comes back
    cost: float = 0.0  # the squared mismatch of the two, over the variance of the poses between
    gap: float = 0.0  # that mismatch, in sizes

    @property
    def samples(self) -> float:
        return self.last - self.first


def best_stretches(
    motion: Motion,
    anatomy: Anatomy,
    progress: Progress,
    seconds: tuple[float, float] = (SHORTEST, LONGEST),
) -> list[Stretch]:
    """A few that last about so many `seconds`, the best first. None if the take is too short."""
    least, most = max(seconds[0], SHORTEST), min(seconds[1], LONGEST)
    poses = forward(motion)
    weights = bone_weights(poses, anatomy)
    free = roams(poses, anatomy)
    found = []
    for start, stop in ground_plane.pieces(motion, anatomy):
        if stop - start <= max(np.ceil(least * motion.rate), 2):
            continue
        part = Poses(poses.skeleton, poses.heads[start:stop], poses.axes[start:stop])
        headings = ground_plane.headings(part, anatomy) * free
        rows = describe(part, anatomy, motion.rate, weights).flat(headings)
        climb = part.heads[:, anatomy.hips] @ anatomy.up / anatomy.size
        places = np.stack([TURN_COST * headings, CLIMB_COST * climb], axis=1)
        step = max(int(motion.rate / SEARCH_RATE), 1)
        for block in range(0, stop - start, BLOCK * step):
            progress((start + block) / len(motion))
            best = _best_in_block(rows, places, block, step, motion.rate, (least, most))
            for cost, gap, first, last in best:
                exact = _refined(np.hstack([rows[first], places[first]]), rows, places, last, step)
                found.append(Stretch(start + first, start + exact, cost, gap))
    return sorted(found, key=lambda stretch: stretch.cost)[:STRETCHES]


def _best_in_block(
    rows: Array, places: Array, block: int, step: int, rate: float, lasting: tuple[float, float]
) -> Iterator[tuple[float, float, int, int]]:
    """The least mismatch for the amount of movement in between, so that a pause does not win."""
    stop = min(block + BLOCK * step + round(lasting[1] * rate), len(rows))
    samples = np.unique(np.r_[block:stop:step, stop - 1])
    poses = rows[samples] - rows[block]
    both = np.hstack([poses, places[samples] - places[block]])
    mismatch = squared_distances(both[:BLOCK], both)
    at_edge = EDGE_COST * ((samples == 0) | (samples == len(rows) - 1))
    mismatch += at_edge[:BLOCK, None] + at_edge

    counts = np.maximum(np.arange(len(samples)) - np.arange(len(mismatch))[:, None], 1)
    sums = np.cumsum(poses, axis=0) - poses
    squares = np.cumsum((poses**2).sum(axis=1)) - (poses**2).sum(axis=1)
    variance = (squares - squares[:BLOCK, None]) / counts
    variance -= squared_distances(sums[:BLOCK], sums) / counts**2
    seconds = (samples - samples[:BLOCK, None]) / rate
    cost = (mismatch + GOOD_MATCH**2) / (np.maximum(variance, 0) + 1e-12)
    cost[(seconds < max(lasting[0], 2 / rate) - 1e-9) | (seconds > lasting[1])] = np.inf
    for _ in range(STRETCHES):
        first, last = divmod(int(cost.argmin()), len(samples))
        if np.isfinite(cost[first, last]):
            gap = max(float(mismatch[first, last]), 0) ** 0.5
            yield float(cost[first, last]), gap, int(samples[first]), int(samples[last])
        near = np.abs(samples - samples[[first, last], None]) < DISTINCT * rate
        cost[near[0, :BLOCK, None] & near[1]] = np.inf


def _refined(wanted: Array, rows: Array, places: Array, near: int, step: int) -> float:
    """The point nearest to `wanted` on the line through the samples around `near`."""
    first = max(near - step, 0)
    line = np.hstack([rows[first : near + step + 1], places[first : near + step + 1]]) - wanted
    steps = np.diff(line, axis=0)
    along = -(line[:-1] * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-30)
    along = np.clip(along, 0, 1)
    misses = ((line[:-1] + along[:, None] * steps) ** 2).sum(axis=1)
    misses += 1e-15 * np.abs(first + np.arange(len(steps)) + along - near)
    return float(first + misses.argmin() + along[misses.argmin()])
