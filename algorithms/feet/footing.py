"""The one estimate that Ground and Lock Feet share: contacts, soles, floor, tilt and path."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from ..numerics.filters import blur
from . import height, tilt
from .contacts import find_contacts
from .levels import RISER, Levels, find_levels
from .settings import Travel
from .soles import Skin, Soles, find_soles
from .supports import Supports
from .travel import find_travel_error

LEVEL = np.zeros(3)
ON_ITS_FEET = 0.15  # the share of the time from which feet can speak for a take; not a swimmer's


@dataclass(frozen=True, eq=False)
class Footing:
    """A continuous motion, and what it stands on."""

    motion: Motion
    anatomy: Anatomy
    skin: Skin | None
    planted: Array  # (frames, 4)
    is_given: bool  # whether the contacts are the user's, and so are not looked for again
    soles: Soles
    supports: Supports
    levels: Levels
    slope: Array  # (3,): the floor rises by this along a level unit vector
    travel: Travel = Travel.KEPT
    scale: float = 1.0
    tilt: float = 0.0  # radians by which the motion was levelled
    drifts: bool = False  # whether its height was corrected over time

    @classmethod
    def of(
        cls,
        motion: Motion,
        anatomy: Anatomy,
        planted: Array | None,
        skin: Skin | None,
        slope: Array = LEVEL,
    ) -> Footing:
        """Of the motion as it is. The contacts are found if they are not given."""
        poses = forward(motion)
        mask = find_contacts(motion, anatomy, poses).mask(motion) if planted is None else planted
        soles = find_soles(motion, anatomy, mask, skin, slope)
        supports = Supports.of(poses, anatomy, soles, mask, motion.rate, slope)
        levels, is_given = find_levels(supports, False), planted is not None
        return cls(motion, anatomy, skin, mask, is_given, soles, supports, levels, slope)

    @property
    def floor(self) -> float:
        """Its height at the world's origin."""
        return height.floor_height(self.supports, self.levels, self.slope) * self.anatomy.size

    def of_moved(self, motion: Motion, afresh: bool = False) -> Footing:
        """For the same motion in another place. `afresh` looks for the contacts again."""
        planted = None if afresh and not self.is_given else self.planted
        new = Footing.of(motion, self.anatomy, planted, self.skin, self.slope)
        return replace(
            self,
            motion=motion,
            planted=new.planted,
            soles=new.soles,
            supports=new.supports,
            levels=new.levels if planted is None else self.levels,
        )

    def on_slope(self, slope: Array) -> Footing:
        """With soles that are flat when they lie on it."""
        if np.array_equal(slope, self.slope):
            return self
        return replace(self, slope=slope).of_moved(self.motion)

    def unpitched(self, share: float = 1.0) -> Footing:
        """Without the pitch that its feet always have."""
        if not self.soles.is_pitched:
            return self
        motion = self.soles.unpitched(self.motion, share)
        supports = Supports.of(
            forward(motion), self.anatomy, self.soles, self.planted, motion.rate, self.slope
        )
        return replace(self, motion=motion, supports=supports)

    def shifted(self, shifts: Array) -> Footing:
        """With the body moved by `shifts` (frames, 3), in sizes."""
        motion = ground_plane.carried(self.motion, self.anatomy, shifts * self.anatomy.size)
        return replace(self, motion=motion, supports=self.supports.shifted(shifts))


def steadied(footing: Footing, travel: Travel, level: bool) -> Footing:
    """With the path's errors taken out, and with `level` also the capture's tilt."""
    if len(footing.motion) < 4 or footing.supports.standing.any(axis=1).mean() < ON_ITS_FEET:
        return footing
    error = find_travel_error(footing.supports, travel)
    if not footing.anatomy.is_biped and error.travel is not Travel.FROM_STEPS:
        return footing  # two of four legs say too little against a captured path
    if error.travel is not Travel.KEPT and not footing.is_given:
        # Contacts are easier to see once the path is nearly right, and then show it better.
        sinks = height.slipping_height(footing.supports) * (error.travel is Travel.STEADIED)
        rough = footing.shifted(-error.shifts - sinks[:, None] * footing.anatomy.up).motion
        planted = find_contacts(rough, footing.anatomy).mask(rough)
        footing = Footing.of(footing.motion, footing.anatomy, planted, footing.skin)
        footing, error = (
            replace(footing, is_given=False),
            find_travel_error(footing.supports, travel),
        )
    footing = replace(footing.shifted(-error.shifts), travel=error.travel, scale=error.scale)
    supports, up = footing.supports, footing.anatomy.up
    drifts = travel is not Travel.KEPT and (error.travel is Travel.STEADIED or supports.is_pinned)
    if drifts and not supports.is_pinned:
        steadier = supports.shifted(-height.slipping_height(supports)[:, None] * up)
        footing = replace(footing, levels=find_levels(steadier, drifts=True))
    footing = _levelled(footing, drifts, level)
    if drifts and level:
        footing = _kept_level(footing)
    return _at_one_height(footing, drifts) if drifts or travel is Travel.AUTO else footing


def surveyed(footing: Footing) -> Footing:
    """With the shape of its floor where that is real, and the motion as it is."""
    footing, _, slope = _shaped(footing, drifts=False)
    is_real = slope.any() and height.is_real(footing.supports, footing.levels, slope)
    return footing.on_slope(slope) if is_real else footing


def _shaped(footing: Footing, drifts: bool) -> tuple[Footing, Array, Array]:
    """With the levels of uneven ground. Also gives the tilt and the floor's slope, each (3,)."""
    anatomy, supports, levels = footing.anatomy, footing.supports, footing.levels
    axes = ground_plane.level_axes(anatomy.up)
    floor = height.floor_slope(supports, levels, drifts)
    if not drifts and height.wanders(supports, levels, floor[0] @ axes):
        floor = height.floor_slope(supports, levels, drifts := True)
    elif not drifts and (uneven := height.uneven(supports, levels, floor[0] @ axes)):
        footing, floor = replace(footing, levels=uneven), (floor[0], 0 * floor[1])
    tilted, slope = tilt.tilt_and_slope(floor, tilt.balance(supports), drifts)
    climbs = np.ptp(supports.hips @ (slope @ axes)) > RISER[1]
    return footing, tilted @ axes, slope @ axes * climbs


def _levelled(footing: Footing, drifts: bool, level: bool) -> Footing:
    """With its floor's slope. Without `level`, a tilt counts as one."""
    anatomy, supports = footing.anatomy, footing.supports
    footing, tilted, slope = _shaped(footing, drifts)
    if not (level and tilted.any()):
        return footing.on_slope(slope + tilted)
    turn = rotations.between(anatomy.up - tilted, anatomy.up)
    pivot = supports.points[supports.stance].mean(axis=0) * anatomy.size
    footing = footing.of_moved(ground_plane.tipped(footing.motion, anatomy, turn, pivot), True)
    return replace(footing, tilt=float(np.arctan(length(tilted))))


def _kept_level(footing: Footing) -> Footing:
    """Without a tilt that changes over time, as that of a tracker without gravity does."""
    anatomy, supports, planted = footing.anatomy, footing.supports, footing.planted
    flat = planted[:, ::2] & planted[:, 1::2] & footing.levels.on_floor(supports)
    leans = tilt.wandering_lean(supports, footing.soles.ups(forward(footing.motion)), flat)
    if not leans.any():
        return footing
    turns = rotations.between(anatomy.up + leans, anatomy.up)
    pivots = blur(supports.points.mean(axis=1), tilt.SWAY_SECONDS * supports.rate) * anatomy.size
    return footing.of_moved(ground_plane.tipped(footing.motion, anatomy, turns, pivots))


def _at_one_height(footing: Footing, drifts: bool) -> Footing:
    """With a floor that neither rises nor sinks over time. It `drifts` if the path is known to."""
    up, supports = footing.anatomy.up, footing.supports
    if footing.slope.any() and not height.is_real(supports, footing.levels, footing.slope):
        climbed = (supports.hips - supports.hips.mean(axis=0)) @ footing.slope
        footing = replace(footing.shifted(-climbed[:, None] * up), drifts=True)
        footing = footing.on_slope(LEVEL)
    if not drifts:
        if not height.wanders(footing.supports, footing.levels, footing.slope, footing.tilt > 0):
            return footing
        footing = replace(footing, levels=find_levels(footing.supports, drifts=True))
    rises = height.height_error(footing.supports, footing.levels, footing.slope)
    if np.ptp(rises) < height.HEIGHT_NOISE:
        return footing
    return replace(footing.shifted(-rises[:, None] * up), drifts=True)
