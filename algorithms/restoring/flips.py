"""Turning back a bone that a tracker had the wrong way round for a while.

The motion within is kept, which a line through so long a flip would lose.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot
from ..smoothing.faults import SHORT_POP, SMALLEST_FLIP

LONGEST = 5.0  # seconds
ABRUPT = 4.0  # times the steps on both sides of it, that a flip is
MISMATCH = np.radians(35)  # by which the way back may differ from the way out


def unflipped(motion: Motion, anatomy: Anatomy) -> tuple[Motion, list[tuple[int, int, int]]]:
    """The motion, and each flip's bone, first sample and stop. Fingers are left alone."""
    ends = [limb.end or limb.lower for limb in anatomy.legs + anatomy.arms] + [anatomy.head or 0]
    main = sorted({bone for end in ends for bone in motion.skeleton.chain(end)})
    cosines = np.abs(dot(motion.rotations[1:], motion.rotations[:-1]))
    steps = np.pad(2 * np.arccos(np.minimum(cosines, 1)), ((1, 1), (0, 0)), constant_values=np.pi)
    jumps = steps[1:-1] > np.maximum(ABRUPT * np.maximum(steps[:-2], steps[2:]), SMALLEST_FLIP)
    quats, flips = motion.rotations.copy(), []
    for bone in main:
        edges, done = (np.flatnonzero(jumps[:, bone]) + 1).tolist(), 0
        for first, stop in pairwise(edges):
            if first > done and SHORT_POP < stop - first <= LONGEST * motion.rate:
                mended = _turned_back(quats[first - 2 : stop + 2, bone])
                if mended is not None:
                    quats[first:stop, bone], done = mended, stop
                    flips.append((bone, first, stop))
    return replace(motion, rotations=quats), flips


def _turned_back(quats: Array) -> Array | None:
    """All but the two samples at each end, if one turn explains both jumps.

    That turn may be fixed in the bone's own space or in its parent's, which is the same for
    the inverse rotations.
    """
    options = []
    for is_inverse in (False, True):
        own = rotations.inverse(quats) if is_inverse else quats
        expected = rotations.slerp(own[[0, -1]], own[[1, -2]], 2.0)
        out, back = rotations.multiply(rotations.inverse(own[[2, -3]]), expected)
        turns = rotations.slerp(out, back, np.linspace(0, 1, len(own) - 4))
        mended = rotations.multiply(own[2:-2], turns)
        miss = float(rotations.angle_between(out, back))
        options.append((miss, rotations.inverse(mended) if is_inverse else mended))
    miss, mended = min(options, key=lambda option: option[0])
    return mended if miss < MISMATCH else None
