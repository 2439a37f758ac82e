"""Four layouts that the shipped network never saw, and what is measured on them."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ..algorithms.crowd.guides import Target
from ..algorithms.crowd.layout import Layout, Stream, lay_out
from ..algorithms.numerics.arrays import Array

Box = tuple[float, float, float, float]  # its middle's x and y, its width and its depth
HEIGHT = 2.0
TOO_CLOSE = 0.35
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


@dataclass(frozen=True)
class Site:
    boxes: tuple[Box, ...]
    streams: tuple[tuple[Box, tuple[float, float]], ...]  # each a start area and a goal


def _scattered_boxes() -> tuple[Box, ...]:
    random = np.random.default_rng(5)
    middles = np.array(list(product((6, 10, 14), (-6, -2, 2, 6)))) + random.uniform(
        -0.7, 0.7, (12, 2)
    )
    middles[4:8, 1] += 2
    return tuple(map(tuple, np.hstack([middles, random.uniform(0.8, 2, (12, 2))]).tolist()))


EASTWARD = (((0, 0, 6, 8), (21, 0)),)
SITES = {
    "Scattered boxes": Site(_scattered_boxes(), EASTWARD),
    "Doorway": Site(((9, 10.7, 0.3, 20), (9, -10.7, 0.3, 20)), (((0, 0, 6, 8), (17, 0)),)),
    "U-shaped trap": Site(((11, 0, 0.4, 10), (7, 4.8, 8, 0.4), (7, -4.8, 8, 0.4)), EASTWARD),
    "Crossing streams": Site((), (((0, 0, 7, 5), (18, 0)), ((9, -9, 5, 7), (9, 9)))),
}


def corners(box: Box) -> Array:
    unit = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))
    return unit * (*box[2:], HEIGHT) + (*box[:2], 0)


def triangles(box: Box) -> Array:
    return corners(box)[[half for a, b, c, d in FACES for half in ((a, b, c), (a, c, d))]]


def planned(site: Site, count: int, seed: int, **more: Any) -> Layout:
    streams = [
        Stream(count // len(site.streams), triangles(area), Target.still(np.array(goal, float)))
        for area, goal in site.streams
    ]
    return lay_out([triangles(box) for box in site.boxes], streams, 2, seed, **more)


def judge(site: Site, hips: Array) -> tuple[float, int, float]:
    """For hips (times, people, 2): the share that arrives, how many ever enter a box, and the
    share of their walking time that people spend closer than TOO_CLOSE to anyone."""
    each = hips.shape[1] // len(site.streams)
    goals = np.repeat([goal for _, goal in site.streams], each, axis=0)
    # The radius of a disc with a square metre for everyone, and a stride more.
    arrived = np.linalg.norm(hips[-1] - goals, axis=1) < np.sqrt(each / np.pi) + 1.5
    inside = np.zeros(hips.shape[1], bool)
    for box in np.array(site.boxes):
        inside |= (np.abs(hips - box[:2]) < box[2:] / 2).all(axis=2).any(axis=0)
    gaps = np.linalg.norm(hips[:, :, None] - hips[:, None], axis=3) + 9 * np.eye(hips.shape[1])
    close = gaps.min(axis=2) < TOO_CLOSE
    under_way = np.linalg.norm(hips - hips[-1], axis=2) > 0.1
    return float(arrived.mean()), int(inside.sum()), float(close.sum() / max(under_way.sum(), 1))
