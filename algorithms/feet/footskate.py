"""The one measure of what is wrong with the feet: slide, float and penetration."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, unit
from .contacts import Contacts, require_feet
from .floor import Floor
from .footing import Footing, surveyed
from .soles import Skin
from .surfaces import Surfaces, lowest_step
from .teleports import performance

GLANCE = 1 / 15  # seconds over which a speed is taken, so that it does not depend on the rate


@dataclass(frozen=True, eq=False)
class Footskate:
    """For each frame, the left foot and the right: (frames, 2), in metres and seconds.

    A calibration pose has no faults.
    """

    planted: Array
    slide: Array  # the level speed of the heel or ball that bears; 0 in the air
    floating: Array  # the height of a planted sole over the floor; 0 in the air, and on a stair
    penetration: Array  # the depth of the sole under the floor
    tolerance: float  # within which the last two are not known; far less with a mesh

    @property
    def mean_slide(self) -> float:
        """While planted."""
        return float(self.slide.sum() / max(self.planted.sum(), 1))


def measure_footskate(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None = None,
    floor: Floor = Floor(),  # noqa: B008
    skin: Skin | None = None,
) -> Footskate:
    """The `contacts` are found if they are not given. `skin` is the character's mesh."""
    require_feet(anatomy)
    first, stop = performance(motion, anatomy)
    planted = None if contacts is None else contacts.mask(motion)[first:stop]
    footing = surveyed(Footing.of(motion.cut(first, stop), anatomy, planted, skin))
    over = _over(footing, floor)
    found = (
        footing.supports.stance,
        _slide(footing),
        np.maximum(over, 0) * footing.levels.on_floor(footing.supports),
        np.maximum(-over, 0),
    )
    stance, slide, floating, depth = (
        np.pad(v, ((first, len(motion) - stop), (0, 0))) for v in found
    )
    return Footskate(stance, slide, floating, depth, footing.soles.tolerance)


def _slide(footing: Footing) -> Array:
    supports, anatomy = footing.supports, footing.anatomy
    steps = ground_plane.level(supports.slips, anatomy.up) * anatomy.size / supports.rate
    paths, slide = np.vstack([np.zeros(2), np.cumsum(steps, axis=0)]), np.zeros((len(supports), 2))
    reach = max(round(GLANCE * supports.rate / 2), 1)
    for side, first, stop in footing.levels.stances:
        early, late = (
            np.arange(first + k, stop + k).clip(first, stop - 1) for k in (-reach, reach)
        )
        way = np.abs(paths[late, side] - paths[early, side])
        slide[first:stop, side] = way * supports.rate / np.maximum(late - early, 1)
    return slide


def _over(footing: Footing, floor: Floor) -> Array:
    """(frames, 2): of each sole's lowest part, over the plane of the floor at the foot's middle.

    A real slope is a floor of its own, which rises from the given height.
    """
    up, supports = footing.anatomy.up, footing.supports
    middles = (supports.points * footing.anatomy.size).reshape(-1, 3)
    heights, normals = floor.under(middles, up)
    if floor.triangles is None and footing.slope.any():
        heights += middles @ footing.slope - lowest_step(footing)
        normals[:] = unit(up - footing.slope)
    origins = middles + (heights - middles @ up)[:, None] * up
    planes = (values.reshape(-1, 2, 3) for values in (origins, normals))
    surfaces = Surfaces(up, next(planes), next(planes), supports.stance)
    return np.nan_to_num(
        surfaces.under_soles(footing.soles, forward(footing.motion, footing.soles.moved_by))
    )
