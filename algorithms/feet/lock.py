"""Planting the feet: the travel is made to agree with the steps, then each contact is pinned."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import cyclically, ends, is_loop
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array
from ..numerics.filters import averaged
from ..numerics.progress import Progress, silent, stage
from .contacts import Contacts, foot_points, require_feet
from .detection import UNTRACKED
from .legs import place_feet
from .pins import pinned, pivot_steps

DRIFT_SECONDS = 0.15  # the blur on a correction of the travel, which keeps it out of single steps
HEEL_DEPTH = 0.05  # sizes under the ankle, where the foot rocks as it lands
ROUNDS = 4  # of reweighting the drift
DERIVED_SECONDS = 0.05  # the same where the hips never move, and must get their sway as well


def lock_feet(
    motion: Motion, anatomy: Anatomy, contacts: Contacts, progress: Progress = silent
) -> Motion:
    """The motion with its planted heels and toes standing still. A loop stays a loop."""
    require_feet(anatomy)
    planted = contacts.mask(motion)
    ranges = ground_plane.pieces(motion, anatomy)
    if len(ranges) == 1 and is_loop(motion, anatomy):
        return lock_loop(motion, anatomy, planted, -np.inf, progress)
    up, travellers = anatomy.up, ground_plane.travellers(motion, anatomy)
    parts, carried = [], np.zeros(3)
    for first, stop in ranges:
        report = stage(progress, first / len(motion), stop / len(motion))
        part = ground_plane.moved(motion.cut(first, stop), travellers, up, 0.0, carried)
        parts.append(_locked(part, anatomy, planted[first:stop], -np.inf, report))
        # The correction so far goes on across a cut, which would otherwise jump further.
        old, new = (
            ground_plane.chain_poses(ends(m), anatomy.hips).heads[-1, -1] for m in (part, parts[-1])
        )
        carried = carried + ground_plane.spatial(ground_plane.level(new - old, up), up)
    return concatenate(parts)


def lock_loop(
    loop: Motion, anatomy: Anatomy, planted: Array, floor: float, progress: Progress = silent
) -> Motion:
    """`planted` is (frames, 4). No heel or toe is left under the height `floor`."""
    return cyclically(
        lambda cycles, samples: _locked(cycles, anatomy, planted[samples], floor, progress),
        loop,
        anatomy,
    )


def _locked(
    motion: Motion, anatomy: Anatomy, planted: Array, floor: float, progress: Progress
) -> Motion:
    if len(motion) < 3 or not planted.any():
        return motion
    up, poses = anatomy.up, forward(motion)
    points = foot_points(poses, anatomy).reshape(-1, 2, 2, 3)
    planted = planted.reshape(-1, 2, 2)
    progress(0.15)
    drift = _drift(points, planted, poses.heads[:, anatomy.hips], anatomy, motion.rate)
    rise = (drift @ up)[:, None] * up
    motion = ground_plane.moved(
        motion, ground_plane.travellers(motion, anatomy), up, 0, rise - drift
    )
    motion = ground_plane.moved(
        motion, ground_plane.travellers(motion, anatomy, anatomy.hips), up, 0, -rise
    )
    points = points - drift[:, None, None]
    progress(0.3)
    feet = [
        pinned(
            points[:, s], planted[:, s], up, motion.rate, anatomy.size, floor, _heel_depth(anatomy)
        )
        for s in range(2)
    ]
    ankles, turns = (np.stack(values, axis=1) for values in zip(*feet, strict=True))
    progress(0.45)
    bones = [leg.lower if leg.end is None else leg.end for leg in anatomy.legs]
    turned = rotations.multiply(turns, world_rotations(motion)[:, bones])
    progress(0.6)
    result = place_feet(motion, anatomy, ankles, planted[..., 0] | planted[..., 1], turned)
    progress(1.0)
    return result


def _heel_depth(anatomy: Anatomy) -> float:
    """Without a toe bone the foot's shape is a guess, so it rocks on the ankle itself."""
    return 0.0 if anatomy.legs[0].toe is None else HEEL_DEPTH * anatomy.size


def _drift(points: Array, planted: Array, hips: Array, anatomy: Anatomy, rate: float) -> Array:
    """How far (frames, 3) the planted feet have been carried along since the first sample."""
    up, stance = anatomy.up, planted[..., 0] | planted[..., 1]
    held = stance[1:] & stance[:-1]
    known = np.flatnonzero(held.any(axis=1))
    if not len(known):
        return np.zeros_like(hips)
    heel_to_ankle = _heel_depth(anatomy) * up
    steps = np.stack([pivot_steps(points[:, s], planted[:, s], heel_to_ankle) for s in (0, 1)], 1)
    slips = (steps * held[..., None]).sum(axis=1)[known] / held[known].sum(axis=1, keepdims=True)
    tracked = ground_plane.extent(hips, up) > UNTRACKED * anatomy.size
    deviation = (DRIFT_SECONDS if tracked else DERIVED_SECONDS) * rate

    def local(values: Array, weights: Array, deviation: float) -> Array:
        return averaged(values * weights, deviation)[known] / averaged(weights, deviation)[known]

    def spread(values: Array) -> Array:
        """Averaged over the contacts alone, carried through the flights, and summed."""
        dense, weights = np.zeros(len(held), values.dtype), np.zeros(len(held))
        dense[known], weights[known] = values, 1.0
        steady = local(dense, weights, deviation / 4)
        for _ in range(ROUNDS):
            mean = local(dense, weights, deviation)
            # A foot that is landing or leaving says little about the ground.
            misses = np.abs(steady - mean)
            weights[known] = 1 / (
                1 + (misses / (3 * np.median(misses) + 1e-12 * anatomy.size)) ** 2
            )
        bridged = np.interp(np.arange(len(held)), known, mean)
        return np.r_[0, np.cumsum(averaged(bridged, deviation / 2))]

    drift = ground_plane.spatial(spread(ground_plane.level(slips, up)), up)
    if np.ptp(hips @ up) > UNTRACKED * anatomy.size:
        return drift
    lowest = (points @ up).min(axis=(1, 2))
    lowest = averaged(np.interp(np.arange(len(hips)), known, lowest[known]), DERIVED_SECONDS * rate)
    return drift + (lowest - np.percentile(lowest, 30))[:, None] * up
