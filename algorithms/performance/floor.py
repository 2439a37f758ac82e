"""One floor for several performers, of whom some may stand higher than others."""

from collections.abc import Sequence

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.levels import RISER
from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, unit

POSES = 200


def platforms(
    captured: Sequence[Motion], grounded: Sequence[Motion], anatomies: Sequence[Anatomy]
) -> Array:
    """How high each stood above the lowest, if it is more than an error, and else 0.

    Each has been `grounded` alone. A capture's tilt is known only roughly, so a height counts as
    far as it shows under everyone's idea of it.
    """
    up, olds, news, tilts = anatomies[0].up, [], [], []
    for old, new, anatomy in zip(captured, grounded, anatomies, strict=True):
        old, new, hips = old.thinned(POSES), new.thinned(POSES), anatomy.hips
        olds.append(ground_plane.chain_poses(old, hips).heads[:, -1])
        news.append(ground_plane.chain_poses(new, hips).heads[:, -1] @ up)
        back = rotations.inverse(world_rotations(new)[:, hips])
        turns = rotations.multiply(world_rotations(old)[:, hips], back)
        tilts.append(unit(rotations.rotate(turns, up).mean(axis=0)))
    floors = np.array(
        [
            [np.median(old @ tilt - new) for old, new in zip(olds, news, strict=True)]
            for tilt in tilts
        ]
    )
    heights = (floors - floors.min(axis=1, keepdims=True)).min(axis=0)
    return heights * (heights > RISER[1] * np.array([each.size for each in anatomies]))
