"""Obstacles that move, each as a box whose whole way is known."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..numerics.arrays import Array, length, unit

ANKLE, HEAD = 0.12, 1.8  # what lies between these heights is in a walker's way
JUMP = 3.0  # times the steps before and after it
_CORNERS = np.array([(1, *signs) for signs in product((-1, 1), repeat=3)])
_SIDES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_TRIANGLES = [half for a, b, c, d in _SIDES for half in ((a, b, c), (a, c, d))]


@dataclass(frozen=True, eq=False)
class Mover:
    name: str
    every: float  # seconds between its boxes
    boxes: Array  # (times, 4, 3): the middle, and from there to three sides
    stays: bool  # in its last box; else it is gone after that, or a part of the terrain

    @property
    def end(self) -> float:
        return (len(self.boxes) - 1) * self.every

    def at(self, times: Array) -> Array:
        positions = np.clip(times / self.every, 0, len(self.boxes) - 1)
        first = positions.astype(int)
        return self.boxes[first] + (positions - first)[:, None, None] * self._steps[first]

    @cached_property
    def _steps(self) -> Array:
        """To each next box. One that jumps, as a looped car does, does not pass what is between."""
        steps = np.diff(self.boxes, axis=0, append=self.boxes[-1:])
        sizes = np.pad(np.abs(steps).max(axis=(1, 2)), 1)
        return steps * (sizes[1:-1] < JUMP * (1 + np.maximum(sizes[:-2], sizes[2:])))[:, None, None]

    def speeds(self, times: Array) -> Array:
        """Of its fastest part, roughly."""
        return length(self.at(times + self.every) - self.at(times)).sum(axis=1) / self.every

    def swept(self, start: float, end: float) -> Array:
        """The triangles (count, 3, 3) of its boxes between these seconds."""
        boxes = self.at(np.arange(start, end + self.every / 2, self.every / 2))
        boxes = np.unique(boxes.round(1), axis=0)
        return (_CORNERS @ boxes)[:, _TRIANGLES].reshape(-1, 3, 3)

    def room(self, places: Array, times: Array) -> Array:
        """How far the complex `places` (..., times) are outside its outline, or a little less."""
        boxes = self.at(times)
        middles, edges = boxes[:, 0], boxes[:, 1:, :2]
        normals = unit(edges[..., ::-1] * (1, -1) + 1e-9)
        reaches = np.abs(normals @ edges.swapaxes(1, 2)).sum(axis=2)
        offsets = (places - middles[:, :2] @ (1, 1j))[..., None]
        gaps = np.abs(offsets.real * normals[..., 0] + offsets.imag * normals[..., 1]) - reaches
        tall = np.abs(boxes[:, 1:, 2]).sum(axis=1)
        counts = (middles[:, 2] + tall >= ANKLE) & (middles[:, 2] - tall <= HEAD)
        return np.where(counts & (self.stays | (times <= self.end)), gaps.max(axis=-1), np.inf)
