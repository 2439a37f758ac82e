"""Where the feet must be to stand still and flat on their surfaces (footskate cleanup).

A foot rolls about its heel until the toes are down, then about its ball. Legs keep their lengths:
where one is too short, the heel rises first, and then the hips come down.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import only_bones
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, ease, length, runs
from ..numerics.filters import averaged
from ..numerics.release import released
from .foot_angles import (
    flat_turns,
    heel_lifts,
    overbent_turns,
    turned,
    unstubbing_turns,
    with_bent_toes,
)
from .footing import Footing
from .leg_ik import place_feet, shortfalls
from .sole_heights import STRAIGHT_LEG, sole_rises
from .supports import Supports, pivot_steps
from .surfaces import Surfaces
from .travel import STRIDE_SECONDS, WALKS, pose_doubt

RELEASE = 0.25  # seconds in which a free foot returns to its own path
GLIDE = 0.3  # sizes from its footprint, beyond which a foot is on a board or a belt, and let go
EARLY = 3.0  # times the soles' tolerance


@dataclass(frozen=True)
class Firmness:
    """From 0, as captured, to 1."""

    soles: float = 1.0  # how far they are laid on their surfaces
    hold: float = 1.0  # how much of their slide is taken out


def planted_feet(footing: Footing, surfaces: Surfaces, firmness: Firmness) -> Motion:
    motion, anatomy, soles = footing.motion, footing.anatomy, footing.soles
    if len(motion) < 3 or not footing.planted.any():
        return motion
    # The feet are turned many times over, which need not cost the kinematics of the whole body.
    bones = sorted({bone for end in soles.moved_by for bone in motion.skeleton.chain(end)})
    legs = replace(footing, motion=only_bones(motion, bones), soles=soles.among(bones))
    bent, ankles, leaving = _turned_and_placed(legs, surfaces, firmness)
    quats = motion.rotations.copy()
    quats[:, bones] = bent.rotations
    leeway = soles.tolerance * (1 if soles.skins else _bare_leeways(footing.supports, leaving))
    angles, standing = world_rotations(bent)[:, legs.soles.bones], footing.supports.standing
    motion = replace(motion, rotations=quats)
    return place_feet(motion, anatomy, ankles, standing, angles, leeway=leeway)


def _turned_and_placed(
    footing: Footing, surfaces: Surfaces, firmness: Firmness
) -> tuple[Motion, Array, Array]:
    """With the feet's final angles; the ankles' places; and when a foot is on its toes alone."""
    motion, soles, lay = footing.motion, footing.soles, firmness.soles
    motion = turned(motion, soles, flat_turns(motion, footing, surfaces, lay, firmness.hold))
    motion = turned(motion, soles, lay * unstubbing_turns(motion, footing, surfaces))
    if (folds := overbent_turns(motion, footing)).any():
        motion = turned(motion, soles, lay * folds)
        planted = footing.planted.copy()
        planted[:, ::2] &= length(folds) == 0
        footing = replace(footing, planted=planted)
    bent, ankles = _placed(motion, footing, surfaces, firmness)
    leaving = footing.supports.standing & ~footing.planted[:, ::2]
    short = shortfalls(bent, soles.legs, footing.anatomy.up, ankles) - soles.tolerance
    if (short := short.clip(0) * leaving).any():
        motion = turned(motion, soles, heel_lifts(motion, footing, short))
        bent, ankles = _placed(motion, footing, surfaces, firmness)
    return bent, ankles, leaving


def _bare_leeways(supports: Supports, leaving: Array) -> Array:
    """(frames, 2): the times its tolerance by which a foot may fall short before the hips dip.

    It may leave a moment early or land a moment late, and a noisy stride is no reason to crouch.
    """
    velocities = averaged(np.gradient(supports.hips, axis=0), STRIDE_SECONDS * supports.rate)
    walks = ease(length(velocities) * supports.rate / WALKS)
    doubt = 1 + walks * np.clip(pose_doubt(supports) - 2, 0, EARLY)
    landing = 1 + (EARLY - 1) * walks * supports.stance.all(axis=1)
    return np.maximum(
        np.where(leaving, EARLY * (1 + walks[:, None]), 1), np.maximum(doubt, landing)[:, None]
    )


def _placed(
    motion: Motion, footing: Footing, surfaces: Surfaces, firmness: Firmness
) -> tuple[Motion, Array]:
    """With bent toes; and where the ankles (frames, 2, 3) belong for the feet's present angles."""
    up, poses, planted = footing.anatomy.up, forward(motion), footing.planted.reshape(-1, 2, 2)
    steps = pivot_steps(poses, footing.soles, planted, up, motion.rate)
    # What the turning of the feet has added is always undone.
    steps -= (1 - firmness.hold) * footing.supports.slips * footing.anatomy.size / motion.rate
    if not footing.is_given:
        steps *= ~footing.supports.dragged[..., None]
    say = np.where(footing.supports.upright, STRAIGHT_LEG, 1.0)
    holds = [
        _held(steps[:, side], planted[:, side], say, footing.anatomy, motion.rate)
        for side in range(2)
    ]
    shifts = np.stack(holds, axis=1)
    motion = with_bent_toes(motion, footing, surfaces, shifts, firmness.soles)
    shifts += firmness.soles * sole_rises(motion, footing, surfaces, shifts)[..., None] * up
    return motion, footing.soles.joints(poses)[:, :, 0] + shifts


def _held(steps: Array, planted: Array, say: Array, anatomy: Anatomy, rate: float) -> Array:
    """The level shifts (frames, 3) that undo one foot's `steps` while it is `planted`."""
    steps = steps - (steps @ anatomy.up)[:, None] * anatomy.up
    slip = np.concatenate([np.zeros((1, 3)), np.cumsum(steps, axis=0)])
    stance, shifts = planted[:, 0] | planted[:, 1], np.zeros_like(slip)
    for first, stop in runs(stance):
        way = slip[first:stop]
        back = np.average(way, axis=0, weights=say[first:stop]) - way
        shifts[first:stop] = back * ease(3 - 2 * length(back).max() / (GLIDE * anatomy.size))
    return released(shifts, stance, RELEASE * rate)
