"""What planning needs to know of those who travel, be they people or a flock."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from bpy.types import Collection, Object

from ...algorithms.body import ground_plane
from ...algorithms.body.anatomy import Z_UP
from ...algorithms.crowd.simulation import Rules
from ...algorithms.crowd.trips import Trip
from ...algorithms.locomotion.obstacles import Heights, continued
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress

SIZES = 0.05  # the spread of sizes at a variety of 1
KEY_RATE = 30.0  # about so many keys a second, however fast the scene plays


@dataclass(frozen=True)
class Space:
    """Plans are made for a body of the size 1, on a floor at the height 0."""

    unit: float
    floor: float
    dimensions: int
    ground: Heights | None = None  # in the floor's place; plans then see it as flat

    def to_plan(self, points: Array) -> Array:
        return (points - self._under(points)) / self.unit

    def to_scene(self, points: Array) -> Array:
        return points * self.unit + self._under(points * self.unit)

    def _under(self, points: Array) -> Array:
        """Past the ground's edge, it is as high as it is under the other points."""
        places = ground_plane.level(points, Z_UP).ravel()
        heights = continued(self.ground(places), self.floor) if self.ground else self.floor
        return np.broadcast_to(heights, places.shape).reshape(*points.shape[:-1], 1) * Z_UP


@dataclass(frozen=True)
class Performance:
    # Makes the copies, and gives the last keyed frame and further warnings.
    write: Callable[[Collection], tuple[float, tuple[str, ...]]]
    warnings: tuple[str, ...] = ()


class Cast(Protocol):
    """Its methods do not touch Blender."""

    model: Object
    space: Space
    home: Array  # in the scene

    def check_count(self, count: int) -> None:
        """Refuses more than can be animated."""

    def rules(self, speed: float, variety: float, progress: Progress) -> Rules:
        """`speed` is in scene units a second, or 0 for what suits the cast."""

    def perform(self, trips: list[Trip], variety: float, progress: Progress) -> Performance: ...


def size_of(random: np.random.Generator, variety: float) -> float:
    return 1 + SIZES * variety * random.uniform(-1, 1)


def key_step(fps: float) -> int:
    """Frames from one key to the next."""
    return max(int(fps / KEY_RATE + 0.01), 1)
