"""Time-warped distance from a query to every stretch of other motion."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length, squared_distances
from ..numerics.progress import Progress, silent
from ..numerics.time_warping import WarpSearch
from .puppet import RATE
from .regions import Group

# Of each group's two vectors, along (ahead, left, up).
_LIMB = ((0.7, 0.7, 0.7), (1.0, 1.0, 1.0))
WEIGHTS = np.array(
    [_LIMB] * 4 + [((0.7, 0.7, 0.7), (0.4, 0.4, 0.0)), ((0.0, 0.0, 0.0),) * 2],
    np.float32,
)
PLACE, VELOCITY = 0.4, 0.7  # of those vectors
STRETCH, HEIGHT, SPEED = 1.5, 0.75, 1.7  # of a limb's end, in whichever direction it goes
TRAVEL, BOUNCE, MOST_BOUNCE = 0.5, 4.0, 2.0  # of the hips
VELOCITY_SECONDS = 0.2  # a velocity counts as much as the way covered in this time
LONGEST_STEP = 4  # samples that the other motion may advance for one of the query
LONGEST_STAY = 3  # samples of the query for one of the other motion
STRAIN = 0.1  # of the query's own movement, that a step costs for each doubling of the tempo
CELLS = 4_000_000  # distances that are in memory at once


@dataclass(frozen=True, eq=False)
class Matches:
    """For each sample, the best stretch that ends on it."""

    distances: Array  # the mean along the way, in limb lengths; infinite where there is none
    firsts: Array


def bounce_of(vectors: Array) -> float:
    """How much rising and falling count: they are the point of a jump, and not of a punch."""
    return float(np.clip(BOUNCE * np.tanh(vectors[:, Group.HIPS, 0, 2]).std(), 0, MOST_BOUNCE))


def rows_of(vectors: Array, starts: Array, groups: tuple[Group, ...], bounce: float) -> Array:
    """What is compared. Performers differ most in posture, so that counts least."""
    weights, limbs = WEIGHTS[list(groups)], [group for group in groups if group < Group.TRUNK]
    used, share = weights > 0, np.float32(1 / np.sqrt(len(limbs)))
    places = vectors[:, list(groups)][:, used].astype(np.float32) * (weights[used] * share)
    ends, index = vectors[:, limbs, 1].astype(np.float32) * share, np.arange(len(places))
    before, after = np.maximum(index - ~starts, 0), index + ~np.r_[starts[1:], True]
    gain = (VELOCITY_SECONDS * RATE / np.maximum(after - before, 1)).astype(np.float32)[:, None]
    columns = [
        PLACE * places,
        VELOCITY * (places[after] - places[before]) * gain,
        STRETCH * length(ends),
        HEIGHT * ends[..., 2],
        SPEED * length(ends[after] - ends[before]) * gain,
    ]
    if Group.HIPS in groups:
        travel = vectors[:, Group.HIPS, 0].astype(np.float32)
        columns += [TRAVEL * np.tanh(length(travel[:, None, :2])), bounce * np.tanh(travel[:, 2:])]
    return np.hstack(columns)


def movement(rows: Array) -> float:
    """The usual distance of a row from the mean one."""
    return float(np.linalg.norm(rows - rows.mean(axis=0), axis=1).mean())


def match(query: Array, rows: Array, starts: Array, progress: Progress = silent) -> Matches:
    """Subsequence time warping. No stretch runs over a sample in `starts`, but may begin on it."""
    count = len(rows)
    index = np.arange(count, dtype=np.int32)
    depth = index - np.maximum.accumulate(np.where(starts, index, 0))
    strain = STRAIN * movement(query)
    steps = range(1, LONGEST_STEP + 1)
    tolls = np.array([np.where(depth < s, np.inf, strain * np.log2(s)) for s in steps], np.float32)
    search = WarpSearch(np.zeros(count), steps, LONGEST_STAY, 2 * strain)
    block = max(CELLS // count, 1)
    for top in range(0, len(query), block):
        progress(top / len(query))
        distances = np.sqrt(squared_distances(query[top : top + block], rows))
        for row, costs in enumerate(distances, top):
            if not search.add_row(costs, tolls if row else np.zeros_like(tolls)):
                return Matches(np.full(count, np.inf), index)
    return Matches(search.totals / len(query), search.origins)
