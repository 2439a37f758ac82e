"""Keeping a foot's place while it is on the floor, and its angles while it is not."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import is_loop, rolled_up, unrolled
from ..feet.contacts import Contacts
from ..feet.floor import Floor
from ..feet.footing import Footing, surveyed
from ..feet.footplants import Firmness, planted_feet
from ..feet.leg_ik import place_feet
from ..feet.restepping import faded
from ..feet.soles import Skin, Soles
from ..feet.surfaces import find_surfaces
from ..feet.teleports import performance
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, ease, length, runs
from ..numerics.filters import averaged

HIPS_SECONDS = 0.06  # the blur on what the hips take over from the feet
ANY_HEIGHT = 0.5  # sizes from which a foot is brought to the floor that the source has it on
SLIP = 0.02  # sizes; a planted foot that moves further is on a treadmill or on ice


@dataclass(frozen=True, eq=False)
class Footprints:
    """The source's feet, scaled into the target's world."""

    points: Array  # (frames, 2, 2, 3): each one's ankle and ball
    pivots: Array  # the same, but with the sole under the ankle, on which a heel rocks
    levels: Array  # (frames, 2): the heights of the soles
    planted: Array  # (frames, 2, 2)
    scale: float

    def cut(self, first: int, stop: int) -> Footprints:
        arrays = self.points, self.pivots, self.levels, self.planted
        points, pivots, levels, planted = (values[first:stop] for values in arrays)
        return Footprints(points, pivots, levels, planted, self.scale)

    def repeated(self, samples: Array) -> Footprints:
        """Those of a loop, for the `samples` of several cycles."""
        cycles = np.arange(len(samples)) // (len(self.points) - 1)
        way = cycles[:, None, None, None] * (self.points[-1] - self.points[0])
        points, pivots = self.points[samples] + way, self.pivots[samples] + way
        return Footprints(points, pivots, self.levels[samples], self.planted[samples], self.scale)


def keep_feet(motion: Motion, anatomy: Anatomy, soles: Soles, footprints: Footprints) -> Motion:
    """Each planted foot is as high and as still as the source's, with the least change."""
    prints, levels, planted = footprints.points, footprints.levels, footprints.planted
    stance = np.asarray(planted.any(axis=2))
    if len(motion) < 3 or not stance.any():
        return motion
    up, rate = anatomy.up, motion.rate
    poses = forward(motion)
    joints, own_levels = soles.joints(poses), soles.levels(poses, up)
    points, rises = joints[:, :, :2], levels - own_levels
    shifts = np.zeros((len(motion), 2, 3))
    for side in range(2):
        for first, stop in runs(stance[:, side]):
            span = slice(first, stop)
            held = _held(points[span, side], prints[span, side], planted[span, side], up)
            pivots = footprints.pivots[span, side]
            held += _less_slip(pivots, planted[span, side], anatomy, footprints.scale)
            shifts[span, side] = ground_plane.spatial(held, up) + rises[span, side, None] * up
        shifts[:, side] = faded(shifts[:, side], stance[:, side], rate)
    # What both feet need is cheaper to do with the hips, as it changes no angle.
    weights = stance + 1e-3
    shared = (shifts @ up * weights).sum(axis=1) / weights.sum(axis=1)
    lift = averaged(shared, HIPS_SECONDS * rate)[:, None] * up
    ankles = points[:, :, 0] + shifts
    for side in range(2):
        free = faded(lift * stance[:, side, None], stance[:, side], rate)
        ankles[:, side] += lift - free
    # A foot in the air may be lower than the source's, but not under the floor.
    floor = np.minimum(levels, _faded_floor(levels, stance))
    raised = (ankles - points[:, :, 0]) @ up
    sunk, tips = floor - own_levels - raised, joints[:, :, 2] @ up + raised - soles.heights[:, 2]
    ankles += np.maximum(np.maximum(sunk, 0), _stubbed(floor - tips, stance))[..., None] * up
    motion = ground_plane.moved(
        motion, ground_plane.travellers(motion, anatomy, anatomy.hips), up, 0, lift
    )
    return place_feet(motion, anatomy, ankles, stance)


def on_soles(
    motion: Motion,
    anatomy: Anatomy,
    skin: Skin,
    floor: Floor,
    source: tuple[Motion, Anatomy, Contacts],
) -> Motion:
    """With the mesh's soles flat on the floor wherever the source's feet stand on theirs."""
    theirs, their_anatomy, contacts = source
    planted, (first, stop) = contacts.mask(theirs), performance(theirs, their_anatomy)
    part = motion.cut(first, stop)
    is_cycle = len(part) == len(motion) and is_loop(part, anatomy)
    cycles, samples = unrolled(part) if is_cycle else (part, np.arange(len(part)))
    model = unrolled(theirs)[0] if is_cycle else theirs.cut(first, stop)
    known = surveyed(Footing.of(model, their_anatomy, planted[first + samples], None))
    if known.slope.any() or not known.levels.on_floor(known.supports).any():
        return motion
    footing = Footing.of(cycles, anatomy, known.planted, skin).unpitched()
    footing = replace(footing, levels=replace(known.levels, riser=ANY_HEIGHT))
    rise = (floor.height - footing.floor) / anatomy.size
    footing = footing.shifted(np.tile(rise * anatomy.up, (len(cycles), 1)))
    laid = planted_feet(footing, find_surfaces(footing, floor), Firmness(hold=0.0))
    if is_cycle:
        return rolled_up(laid, part, anatomy)
    return concatenate([motion.cut(0, first), laid, motion.cut(stop)])


def _pivot_path(points: Array, prints: Array, planted: Array, up: Array) -> Array:
    """The level path of whichever of heel and toe the source's foot turns on, about its mean."""
    speeds = length(np.diff(prints, axis=0))
    weights = (planted[1:] | planted[:-1]) / (speeds + 1e-9 * speeds.max(initial=0) + 1e-30) ** 2
    steps = (ground_plane.level(np.diff(points, axis=0), up) * weights).sum(axis=1) / weights.sum(
        axis=1
    )
    path = np.r_[0, np.cumsum(steps)]
    return path - path.mean()


def _held(points: Array, prints: Array, planted: Array, up: Array) -> Array:
    return _pivot_path(prints - points, prints, planted, up)


def _less_slip(pivots: Array, planted: Array, anatomy: Anatomy, scale: float) -> Array:
    """Longer legs take longer steps, but need not magnify the capture's slide."""
    path = _pivot_path(pivots, pivots, planted, anatomy.up)
    small = ease(2 - np.abs(path).max() / (SLIP * anatomy.size))
    return -path * small * max(1 - 1 / scale, 0)


def _stubbed(depths: Array, stance: Array) -> Array:
    """How much deeper (frames, 2) a swinging foot's toes are than they were while it stood."""
    depths, frames = np.maximum(depths, 0), np.arange(len(depths))
    usual = [
        np.interp(frames, frames[planted], own[planted]) if planted.any() else own
        for own, planted in zip(depths.T, stance.T, strict=True)
    ]
    return depths - np.transpose(usual)


def _faded_floor(levels: Array, stance: Array) -> Array:
    """(frames, 1): the height of the ground, as the planted feet show it."""
    known = np.flatnonzero(stance.any(axis=1))
    lowest = np.where(stance, levels, np.inf).min(axis=1)[known]
    return np.interp(np.arange(len(levels)), known, lowest)[:, None]
