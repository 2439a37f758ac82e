"""A body in its world, with what stays the same while its motion is changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.soles import Soles, find_soles
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from ..numerics.filters import averaged
from .balance import BLUR, Balance, measure
from .dynamics import Body
from .laws import joint_torques
from .support import Support
from .world import LEG, World

SHORTEST, FEWEST = 0.4, 6  # seconds and samples


@dataclass(frozen=True, eq=False)
class Performer:
    anatomy: Anatomy  # with its size from the legs alone, as fingers change no force
    world: World
    body: Body
    soles: Soles

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy, planted: Array, world: World) -> Performer:
        """Of a biped. `planted` is (frames, feet)."""
        pose = forward(motion.cut(len(motion) // 2, len(motion) // 2 + 1))
        bones = [np.diff(leg.points(pose)[0, :3], axis=0) for leg in anatomy.legs]
        anatomy = replace(anatomy, size=float(length(np.array(bones)).sum() / 2 / LEG))
        return cls(
            anatomy,
            world,
            Body.of(pose, anatomy, world),
            find_soles(motion, anatomy, planted.repeat(2, axis=1)),
        )

    def measured(self, motion: Motion, planted: Array, carried: Array | None = None) -> Balance:
        """`carried` (frames,) is the share of the loads."""
        poses, body = forward(motion), self.body
        support = Support.of(poses, self.anatomy, self.soles, planted, motion.rate)
        masses = body.masses(np.ones(len(motion)) if carried is None else carried)
        pieces = performances(motion, self.anatomy)
        return measure(body.places(poses), masses, pieces, body, support, self.world.friction)

    def strains(self, motion: Motion, support: Support, carried: Array) -> Array:
        """(frames, joints): each one's torque over its strength."""
        poses, body = forward(motion), self.body
        points = np.hstack([body.places(poses), poses.heads[:, body.joints] / body.size])
        torques = joint_torques(body, points, body.masses(carried), support, support.touching)[0]
        return length(averaged(torques, 2 * BLUR * motion.rate)) / body.strengths


def performances(motion: Motion, anatomy: Anatomy) -> list[tuple[int, int]]:
    """The ranges of samples between cuts that are long enough to show forces."""
    least = max(SHORTEST * motion.rate, FEWEST)
    return [(a, b) for a, b in ground_plane.pieces(motion, anatomy) if b - a >= least]
