"""The cycles of a loop, and when its feet land."""

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import unrolled
from ..feet.contacts import find_contacts, foot_points
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, runs
from .features import bone_weights, describe, roams
from .loop_search import SHORTEST

STRIDING = 0.04  # sizes: the spread of one foot's lead over the other, from which they alternate
BALANCED = 0.5  # the least that either foot swings, over what the other does
STEP = 0.2  # sizes that a foot covers at least; hips that twist over planted feet make no gait
ALIKE = 0.3  # of the poses' variance, by which two cycles of one movement differ at most
SHORTEST_SWING = 0.12  # seconds; a briefer gap in a contact is no step


def count_cycles(loop: Motion, anatomy: Anatomy) -> int:
    """The strides of a gait, else how often the poses come round. The ends need not meet yet."""
    poses = forward(loop)
    return count_strides(poses, anatomy) or _repetitions(poses, anatomy, loop.rate)


def count_strides(poses: Poses, anatomy: Anatomy) -> int:
    """How often the left foot overtakes the right in a loop. 0 unless they take turns."""
    if not anatomy.legs:
        return 0
    ankles = foot_points(poses, anatomy)[:-1, ::2] / anatomy.size
    facing = np.exp(1j * ground_plane.headings(poses, anatomy)[:-1])
    level, heights = ground_plane.level(ankles, anatomy.up), ankles @ anatomy.up
    apart = (level[:, 0] - level[:, 1]) / facing
    apart = np.column_stack([apart.real, apart.imag, heights[:, 0] - heights[:, 1]])
    apart -= apart.mean(axis=0)
    lead = apart @ np.linalg.eigh(apart.T @ apart)[1][:, -1]
    swings = np.abs(np.diff(level, axis=0)).sum(axis=0) + np.abs(np.diff(heights, axis=0)).sum(0)
    if lead.std() < STRIDING or swings.min() < max(BALANCED * swings.max(), STEP):
        return 0
    sides = np.sign(lead[np.abs(lead) > lead.std() / 2])
    return int((sides > np.roll(sides, 1)).sum())


def _repetitions(poses: Poses, anatomy: Anatomy, rate: float) -> int:
    headings = ground_plane.headings(poses, anatomy) * roams(poses, anatomy)
    rows = describe(poses, anatomy, rate, bone_weights(poses, anatomy)).flat(headings)[:-1]
    # Poses that come round k times have all their power at multiples of k.
    power = (np.abs(np.fft.rfft(rows, axis=0)[1:]) ** 2).sum(axis=1)
    counts = range(int(len(rows) / (SHORTEST * rate)), 1, -1)
    return next(
        (k for k in counts if power[k - 1 :: k].sum() > (1 - ALIKE) * power.sum() + 1e-9), 1
    )


def loop_contacts(loop: Motion, anatomy: Anatomy) -> Array:
    """(frames, 4): which points are planted while the loop plays on and on."""
    cycles, period = unrolled(loop)[0], len(loop) - 1
    first = len(cycles) // period // 2 * period
    return find_contacts(cycles, anatomy).mask(cycles)[first + np.arange(period + 1) % period]


def swings(planted: Array, rate: float, repeats: bool) -> list[list[tuple[int, int]]]:
    """For the left foot and the right: the sample at which each step lands, and its length."""
    stances = planted[:, ::2] | planted[:, 1::2]
    count = len(stances) - repeats
    stances = np.tile(stances[:count], (2 if repeats else 1, 1))
    return [
        [
            (stop % count, stop - first)
            for first, stop in runs(~stance).tolist()
            if count * repeats <= stop < len(stances) and stop - first >= SHORTEST_SWING * rate
        ]
        for stance in stances.T
    ]
