"""Ground: puts a capture on its floor, level, and on a path that its feet agree with."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import is_loop, rolled_up, unrolled
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import blur
from ..numerics.progress import Progress, silent
from .contacts import Contacts, require_feet
from .floor import Floor
from .footing import Footing, steadied
from .footplants import Firmness, planted_feet
from .footskate import Footskate, measure_footskate
from .settings import GroundSettings, Travel
from .soles import Skin, foot_joints
from .surfaces import Surfaces, find_surfaces, footprints, lowest_step
from .teleports import close_teleports, performance

USUAL = GroundSettings()

ON_FLOOR = (-0.008, 0.02)  # sizes; the lowest joint of a bare skeleton, which has no flesh
SKIN_DEEP = 0.004  # sizes by which a mesh's soles may be off
ASTRAY = 2.5  # times the soles' tolerance, from which Ground bends the legs to mend them
OFTEN = 95  # the percentile of the time at which that is judged
TERRAIN_SECONDS = 0.2  # the blur on the body's rise over uneven ground
MISS = 0.015  # sizes off the floor, beyond what is not known, that are worth a word
MISS_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Grounded:
    """Lengths are the world's, angles in radians, and times in seconds from the first sample."""

    motion: Motion  # the very one that was given, if there was nothing to mend
    offset: float  # how high the take's floor was over the wanted one; 0 if it was left
    tilt: float  # by which it was set upright
    slope: float  # of a real floor, which was kept
    travel: Travel  # what was done with the path
    scale: float  # of the captured travel to the steps, if that was corrected; else 1
    drifted: bool  # whether the height was corrected over time
    jumps: tuple[float, ...]  # when the root jumped
    laid_soles: bool  # whether the legs were bent
    moved: Array  # (frames,): how far the hips are from where they were
    footskate: Footskate  # of the result
    misses: tuple[tuple[float, float], ...]  # when a sole is still clearly off the floor


def ground(
    motion: Motion,
    anatomy: Anatomy,
    settings: GroundSettings = USUAL,
    floor: Floor = Floor(),  # noqa: B008
    contacts: Contacts | None = None,
    skin: Skin | None = None,
    progress: Progress = silent,
) -> Grounded:
    """`contacts` are kept to exactly; without them, they are found. `skin` is the character's mesh.

    A body on all fours is judged by its hind legs, and only moved as a whole.
    """
    require_feet(anatomy)
    first, stop = performance(motion, anatomy)
    part, jumps = motion.cut(first, stop), np.zeros(0, int)
    if settings.close_jumps:
        part, jumps = close_teleports(part, anatomy)
    progress(0.15)
    is_cycle = len(part) == len(motion) and is_loop(part, anatomy)
    cycles, samples = unrolled(part) if is_cycle else (part, np.arange(len(part)))
    planted = None if contacts is None else contacts.mask(motion)[first + samples]
    footing = Footing.of(cycles, anatomy, planted, skin)
    progress(0.3)
    footing = steadied(footing, settings.travel, settings.level)
    may_bend = settings.soles and anatomy.is_biped
    footing = footing.unpitched() if may_bend else footing
    placed, offset = _on_floor(footing, floor)
    progress(0.6)
    surfaces = find_surfaces(placed, floor)
    lays = may_bend and _soles_are_off(placed, surfaces)
    steered = placed.drifts or placed.travel is not Travel.KEPT
    low, high = (-SKIN_DEEP, SKIN_DEEP) if footing.soles.skins else ON_FLOOR
    if not (lays or steered or placed.tilt) and low < offset / anatomy.size < high:
        placed, offset = footing, 0.0
    footing = placed
    result = planted_feet(footing, surfaces, Firmness(hold=0.0)) if lays else footing.motion
    progress(0.85)
    if offset or footing.tilt or steered or lays or len(jumps):
        result = rolled_up(result, part, anatomy) if is_cycle else result
        before, after = (
            _stood(m, anatomy, floor) for m in (motion.cut(0, first), motion.cut(stop))
        )
        result = replace(concatenate([before, result, after]), start=motion.start)
    else:
        result = motion
    footskate = measure_footskate(result, anatomy, contacts, floor, skin)
    off = np.maximum(footskate.floating, footskate.penetration).max(axis=1)
    old, new = (ground_plane.chain_poses(m, anatomy.hips).heads[:, -1] for m in (motion, result))
    progress(1.0)
    return Grounded(
        result,
        offset,
        footing.tilt,
        float(np.arctan(length(footing.slope))),
        footing.travel,
        footing.scale,
        footing.drifts,
        tuple(((first + jumps) / motion.rate).tolist()),
        lays,
        length(new - old),
        footskate,
        _misses(off > MISS * anatomy.size + 2 * footskate.tolerance, motion.rate),
    )


def _misses(off: Array, rate: float) -> tuple[tuple[float, float], ...]:
    return tuple((a, b) for a, b in (runs(off) / rate).tolist() if b - a >= MISS_SECONDS)


def _on_floor(footing: Footing, floor: Floor) -> tuple[Footing, float]:
    """Also gives how far the take's floor was over the wanted one."""
    up, size, frames = footing.anatomy.up, footing.anatomy.size, len(footing.motion)
    if floor.triangles is not None:
        offsets = _over_mesh(footing, floor)
        if np.ptp(offsets) > ON_FLOOR[1] * size:
            footing = replace(footing, drifts=True)
            return footing.shifted(-offsets[:, None] * up / size), float(np.median(offsets))
        offset = float(np.median(offsets))
    else:
        offset = footing.floor + lowest_step(footing) - floor.height
    return footing.shifted(np.tile(-offset / size * up, (frames, 1))), offset


def _over_mesh(footing: Footing, floor: Floor) -> Array:
    """(frames,): how high the steps on the take's floor are over the mesh, smoothly."""
    up, levels, places = footing.anatomy.up, footing.levels, footprints(footing)
    gaps = places @ up - floor.under(places, up)[0]
    known = np.isfinite(gaps) & (levels.rises == 0)
    if not known.any():
        raise UserError("No step of the take is over the floor's mesh: move one, or give a height")
    # Once more from the right height, as a mesh may have several storeys.
    gaps = places @ up - floor.under(places - np.median(gaps[known]) * up, up)[0]
    frames = len(footing.motion)
    sums, counts = np.zeros((2, frames))
    for (_, first, stop), gap in zip(levels.stances[known], gaps[known], strict=True):
        sums[first:stop] += gap
        counts[first:stop] += 1
    down = np.flatnonzero(counts)
    offsets = np.interp(np.arange(frames), down, sums[down] / counts[down])
    return blur(offsets, TERRAIN_SECONDS * footing.motion.rate, "held")


def _soles_are_off(footing: Footing, surfaces: Surfaces) -> bool:
    soles, stance = footing.soles, footing.supports.standing
    if not stance.any():
        return False
    over = surfaces.under_soles(soles, forward(footing.motion, soles.moved_by))
    allowed = max(ASTRAY * soles.tolerance, 0 if soles.skins else MISS * footing.anatomy.size)
    return bool(soles.is_pitched or np.percentile(np.abs(over[stance]), OFTEN) > allowed)


def _stood(poses: Motion, anatomy: Anatomy, floor: Floor) -> Motion:
    """A calibration pose keeps its place and its angles, but stands on the floor."""
    if not len(poses):
        return poses
    joints = foot_joints(forward(poses), anatomy.legs).reshape(-1, 3)
    lowest = joints[(joints @ anatomy.up).argmin()]
    offset = np.nan_to_num(lowest @ anatomy.up - floor.under(lowest[None], anatomy.up)[0][0])
    if ON_FLOOR[0] < offset / anatomy.size < ON_FLOOR[1]:
        return poses
    return ground_plane.carried(poses, anatomy, -offset * anatomy.up)
