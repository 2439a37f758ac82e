"""From markers to a motion: mend the markers, find the pose by IK, and refine it by the filter."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import breaks
from ..body.joints import find_joints
from ..ik import solver
from ..ik.goals import Position
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.points import Point
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, length
from ..numerics.filters import running_median
from ..numerics.progress import Progress, silent, stage
from ..smoothing.chains import Points
from ..smoothing.stretches import split
from ..smoothing.unscented import Wander, solve_points
from .aiming import aimed
from .body import Mounts
from .gaps import filled, is_seen
from .jitter import MEDIAN_MISS, denoised, slack
from .links import median_seen, without_strays
from .swaps import Swap, unswapped

IK_RATE = 10.0  # poses a second that IK solves; the aim and the filter supply what lies between
PULL = 40.0  # the weight in IK of a usual marker
FILLED = 0.4  # of that, where it is filled in
FINEST = 3e-4  # sizes; no marker is trusted beyond it
FADE = 0.04  # seconds in which the filter's departure from IK fades
DEPARTURE = 0.3  # of the markers' error, by which the filter expects IK to be off


@dataclass(frozen=True, eq=False)
class Solution:
    motion: Motion
    misses: Array  # (frames, markers), from each marker to its place on the bone; NaN if not used
    swaps: list[Swap]
    strays: int  # samples that were dropped


def solve_markers(
    mounts: Mounts,
    positions: Array,
    rate: float,
    undo_swaps: bool = True,
    progress: Progress = silent,
) -> Solution:
    """`positions` (frames, markers, 3) are in the world, and NaN in gaps."""
    labelled, swaps = (
        unswapped(positions, mounts, rate, stage(progress, 0, 0.1))
        if undo_swaps
        else (positions, [])
    )
    positions = without_strays(labelled, mounts, rate)
    strays = int(is_seen(labelled).sum() - is_seen(positions).sum())
    used = np.flatnonzero(is_seen(positions).any(axis=0))
    misses = np.full(positions.shape[:2], np.nan)
    mounts, positions, size = mounts.only(used), positions[:, used], mounts.body.anatomy.size
    mounts.check_enough()
    whole = filled(positions, mounts.reaches, rate, size, stage(progress, 0.1, 0.15))
    motion = replace(mounts.start, rate=rate).map(lambda a: np.repeat(a, len(whole), axis=0))
    for part in split(len(whole), _cuts(positions, size), rate):
        within = stage(progress, *(0.15 + 0.85 * at / len(whole) for at in (part.seam, part.stop)))
        at, share = part.samples, part.fade_in()[:, None]
        piece = _solved(mounts, positions[at], whole[at], rate, within)
        motion.rotations[at] = rotations.slerp(motion.rotations[at], piece.rotations, share)
        motion.translations[at] += share[..., None] * (piece.translations - motion.translations[at])
        misses[at, used] = length(
            mounts.carried(forward(motion.cut(at.start, at.stop))) - positions[at]
        )
    return Solution(
        replace(motion, rotations=rotations.continuous(motion.rotations)), misses, swaps, strays
    )


def _cuts(positions: Array, size: float) -> Array:
    """The samples at which most markers jump, as after a T-pose first frame."""
    steps = np.nan_to_num(length(np.diff(positions, axis=0)))
    if len(steps) < 3:
        return np.zeros(0, int)
    steps = np.percentile(steps, 70, axis=1)
    return (
        np.flatnonzero(
            steps > np.maximum(breaks.JUMP * size, breaks.ABRUPT * running_median(steps))
        )
        + 1
    )


def _solved(mounts: Mounts, seen: Array, whole: Array, rate: float, progress: Progress) -> Motion:
    progress(0.0)
    size = mounts.body.anatomy.size
    calm = denoised(whole, seen, rate, size, slack(seen, mounts))
    progress(0.1)
    motion = aimed(mounts, calm, rate)
    motion = _fitted(motion, mounts, calm, is_seen(seen), stage(progress, 0.2, 0.6))
    if len(motion) < 2:
        return motion
    poses = forward(motion)
    deviations = _deviations(mounts.carried(poses) - seen, size)
    step = DEPARTURE * np.median(deviations) * np.sqrt(1 - np.exp(-2 / (FADE * rate))) * rate
    wander = Wander(np.zeros(len(motion.skeleton)), mounts.body.anatomy.hips, step / 3, FADE)
    places = mounts.carried(poses)[0]
    for bone in mounts.free:
        under = np.isin(mounts.owners, motion.skeleton.subtree(bone))
        lever = np.sqrt(np.sum(length(places[under] - poses.heads[0, bone]) ** 2))
        wander.turning[bone] = step / max(lever, 0.05 * size)
    points = Points(mounts.bones, mounts.offsets, seen, deviations)
    return solve_points(motion, points, wander, stage(progress, 0.6, 1))


def _deviations(misses: Array, size: float) -> Array:
    """Of each marker, along one axis. It takes in a bad fit as well as noise."""
    usual = median_seen(length(misses)) / MEDIAN_MISS
    return np.maximum(np.nan_to_num(usual, nan=0.1 * size), FINEST * size)


def _fitted(
    motion: Motion, mounts: Mounts, targets: Array, seen: Array, progress: Progress
) -> Motion:
    """The motion after IK. Its change varies slowly, so it is found for some frames only."""
    count = int(np.ceil(motion.duration * min(IK_RATE, motion.rate))) + 1
    at = np.linspace(0, len(motion) - 1, count).round().astype(int)
    before = motion.map(lambda values: values[at])
    joints = find_joints(before, mounts.body.anatomy)
    joints = replace(joints, free=np.isin(np.arange(len(joints.free)), mounts.free), shift=1.0)
    weights = PULL * np.where(seen[at], 1, FILLED)
    goals = [
        Position(Point.on(bone, offset), targets[at, marker], weights[:, marker])
        for marker, (bone, offset) in enumerate(zip(mounts.bones, mounts.offsets, strict=True))
    ]
    after = solver.solve(before, goals, joints, progress=progress)
    turns = rotations.to_rotvec(
        rotations.multiply(after.rotations, rotations.inverse(before.rotations))
    )
    between = np.interp(np.arange(len(motion)), at, np.arange(count))
    turns = rotations.from_rotvec(interpolate(turns, between))
    return replace(
        motion,
        rotations=rotations.multiply(turns, motion.rotations),
        translations=motion.translations
        + interpolate(after.translations - before.translations, between),
    )
