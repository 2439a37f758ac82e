"""What the IK solver can be asked for. Places and directions are in the world.

`weights` is one number or one for each frame, and 0 where a goal does not hold. At weight 1, a
miss of one size (or radian) costs as much as turning a limb's joint by one radian. From a miss of
`give` sizes (or radians) on, a goal pulls no harder, so one out of reach does not wreck the pose.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..body.limbs import Limb
from ..motion.model import Skeleton
from ..motion.points import Point
from ..numerics.arrays import Array

FIRM = 100.0  # the weight of a goal that is to be met to a fraction of a millimetre
GIVE = 0.02
END_LEVER = 0.15  # sizes that a foot's or a hand's tip moves when it is turned by a radian


@dataclass(frozen=True, eq=False)
class Position:
    """The point is at `targets` (frames, 3), which may be NaN where the goal does not hold."""

    point: Point
    targets: Array
    weights: Array | float = FIRM
    give: float = GIVE
    along: Array | None = None  # (1 or 2, 3): the only directions that count, at right angles


@dataclass(frozen=True, eq=False)
class Orientation:
    """The bone is turned as in `targets` (frames, 4), like `kinematics.world_rotations`."""

    bone: int
    targets: Array
    weights: Array | float = FIRM
    give: float = GIVE


@dataclass(frozen=True, eq=False)
class Clearance:
    """The point keeps out of something.

    `depth` takes places (count, 3) and their frames (count,). It gives how far inside each is,
    negative outside, and the unit directions (count, 3) that lead out.
    """

    point: Point
    depth: Callable[[Array, Array], tuple[Array, Array]]
    weights: Array | float = FIRM
    give: float = GIVE


Goal = Position | Orientation | Clearance


@dataclass(frozen=True, eq=False)
class Reach:
    """A limb's ankle or wrist is at `targets` (frames, 3), turned as in `rotations` (frames, 4).

    Where its weight is `FIRM` or more, the limb is closed after the search. That looks at
    neighbouring frames, so they must be consecutive.
    """

    limb: Limb
    targets: Array
    rotations: Array | None = None
    weights: Array | float = FIRM
    give: float = GIVE
    up: Array = field(default_factory=lambda: np.zeros(3))  # a short leg gives way along this
    calm: Array | float = 1.0  # from 0 to 1: how much a nearly straight joint's change is blurred

    def parts(self, skeleton: Skeleton) -> list[Goal]:
        """The goals that stand for it in the search."""
        lower, end = self.limb.lower, self.limb.end
        point = Point.on(lower, skeleton.tips[lower]) if end is None else Point.on(end)
        place = Position(point, self.targets, self.weights, self.give)
        if end is None or self.rotations is None:
            return [place]
        return [place, Orientation(end, self.rotations, END_LEVER * self.weights)]
