"""Where a take is not continuous: after a T-pose first frame, and at hard cuts."""

import numpy as np

from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.rotations import angle_between
from ..numerics.arrays import Array, dot, length
from .anatomy import Anatomy

JUMP = 0.06  # sizes that the joints move on average in one step, at the least
ABRUPT = 4.0  # times as far as in the steps around it
TURN = 0.1  # radians in one step, from which a bone counts as having jumped
CROWD = 0.25  # the share of the moving bones that jump at a cut between two poses
LEAP = 0.15  # sizes in one step, from which the body counts as having been moved
RETURN = 0.15  # seconds within which a jump that comes back is a glitch instead
AROUND = 3  # steps on each side that show the usual pace
RECENT = 0.5  # seconds before a jump that show whether the body had just frozen
FROZEN = 0.3  # of the recent pace, below which the body counts as frozen; smoothing blurs it


def find_breaks(motion: Motion, anatomy: Anatomy) -> Array:
    """The sample indices at which a new continuous piece starts. The motion must be finite.

    A jump of a few bones, one that comes straight back or one that ends a freeze is only a fault.
    """
    if len(motion) < 4:
        return np.zeros(0, int)
    reach = max(round(RETURN * motion.rate), AROUND + 1)
    candidates = np.flatnonzero(_many_bones_jump(motion) | _body_leaps(motion, anatomy)) + 1
    jumps = [at for at in candidates.tolist() if _is_break(motion, anatomy, at, reach)]
    return np.array([at for at in jumps if not ends_dropout(motion, at)], int)


def ends_dropout(motion: Motion, at: int) -> bool:
    """Whether the jump at `at` only catches up after a short freeze, as raw captures have."""
    before = motion.rotations[max(at - round(RECENT * motion.rate), 0) : at]
    steps = angle_between(before[:-1], before[1:]).mean(axis=1)
    return len(steps) > 1 and bool(steps[-1] < FROZEN * np.median(steps) - 1e-6)


def _stands_out(steps: Array, at: Array, columns: Array) -> Array:
    """Whether each of the chosen steps (frames - 1, columns) dwarfs those around it."""
    offsets = np.r_[-AROUND:0, 1 : AROUND + 1]
    around = np.abs(at[:, None] + offsets)
    around = np.clip(np.minimum(around, 2 * (len(steps) - 1) - around), 0, None)
    return steps[at, columns] > ABRUPT * np.median(steps[around, columns[:, None]], axis=1)


def _many_bones_jump(motion: Motion) -> Array:
    cosines = np.abs(dot(motion.rotations[1:], motion.rotations[:-1]))
    steps = np.sqrt(8 * np.maximum(1 - cosines, 0))
    needed = max(CROWD * np.count_nonzero(steps.max(axis=0) > 1e-4), 3)
    large = steps > TURN
    large &= large.sum(axis=1, keepdims=True) >= needed
    at, bones = np.nonzero(large)
    return np.bincount(at[_stands_out(steps, at, bones)], minlength=len(steps)) >= needed


def _body_leaps(motion: Motion, anatomy: Anatomy) -> Array:
    carriers = motion.skeleton.chain(anatomy.hips)
    # Each carrier's travel is in its parent's units, which the first pose turns into the world's.
    skeleton, axes = motion.skeleton, forward(motion.cut(0, 1)).axes[0]
    spaces = np.array([skeleton.placement[:3, :3], *axes[carriers[:-1]]])
    units = np.cbrt(np.abs(np.linalg.det(spaces)))
    steps = length(np.diff(motion.translations[:, carriers], axis=0)) * units / anatomy.size
    at, columns = np.nonzero(steps > LEAP)
    return np.bincount(at[_stands_out(steps, at, columns)], minlength=len(steps)) > 0


def _is_break(motion: Motion, anatomy: Anatomy, at: int, reach: int) -> bool:
    first = max(at - reach, 0)
    poses = forward(motion.cut(first, at + reach))
    points = poses.tails()[:, anatomy.body] / anatomy.size
    steps = np.diff(points, axis=0)
    jump, others = steps[at - first - 1], np.delete(steps, at - first - 1, axis=0)
    distance = length(jump).mean()
    undone = length(others + jump).mean(axis=1).min() < 0.5 * distance
    return bool(
        distance > max(JUMP, ABRUPT * np.median(length(others).mean(axis=1))) and not undone
    )
