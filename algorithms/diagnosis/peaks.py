"""Where each repair changed its bone most, and by how much."""

from collections.abc import Sequence

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion
from ..numerics.arrays import Array, length
from ..smoothing.repairs import Repair


def find_peaks(
    before: Motion, after: Motion, repairs: Sequence[Repair], size: float
) -> tuple[Array, Array, Array]:
    """Each repair's sample, and there its bone's turn in radians and its shift in the world.

    The motions are in step. What differs just outside a repair is other steps' work, such as
    setting the take on the floor, and does not count. A radian weighs as much as a shift of `size`.
    """
    skeleton, last = after.skeleton, len(after) - 1
    numbers = {name: bone for bone, name in enumerate(skeleton.names)}
    bones = np.array([numbers.get(each.bone, OBJECT) for each in repairs])
    spans = np.round(np.array([(each.start, each.end) for each in repairs]) * after.rate)
    first = spans[:, 0].astype(int).clip(0, last)
    stop = spans[:, 1].astype(int).clip(first + 1, last + 1)
    scales = length(forward(after.cut(0, 1)).axes[0, :, :, 0])[np.maximum(skeleton.parents, 0)]
    scales[OBJECT] = length(skeleton.placement[:3, 0])

    def change(samples: Array, bones: Array) -> Array:
        """(count, 2, 3): the turn and the shift."""
        undone = rotations.inverse(after.rotations[samples, bones])
        turn = rotations.to_rotvec(rotations.multiply(before.rotations[samples, bones], undone))
        shift = before.translations[samples, bones] - after.translations[samples, bones]
        return np.stack([turn, shift * scales[bones, None] / size], axis=1)

    counts = stop - first
    owners, starts = np.repeat(np.arange(len(bones)), counts), np.cumsum(counts) - counts
    within = np.arange(len(owners)) - starts[owners]
    # At an end of the take, the other side stands for both.
    early = np.where(first > 0, first - 1, np.minimum(stop, last))
    late = np.where(stop <= last, stop, early)
    is_bounded = (counts <= last)[:, None, None]
    left, right = ((change(side, bones) * is_bounded)[owners] for side in (early, late))
    usual = left + (right - left) * ((within + 1) / (counts[owners] + 1))[:, None, None]
    amounts = length(change(first[owners] + within, bones[owners]) - usual)
    peaks = np.lexsort((-amounts.sum(axis=1), owners))[starts]
    return first + within[peaks], amounts[peaks, 0], size * amounts[peaks, 1]
