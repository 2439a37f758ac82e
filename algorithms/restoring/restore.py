"""`restore`: a tracker's take in, the performance that most likely caused it out."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.breaks import find_breaks
from ..learned import encoding, posing
from ..learned.wobble import correction
from ..motion import gaps
from ..motion.model import Motion, concatenate
from ..motion.rotations import angle_between
from ..numerics.arrays import Array, runs
from ..numerics.progress import Progress, silent, stage
from ..smoothing.bone_tracks import BoneTracks
from ..smoothing.repairs import Repair, joined, known_damage, list_repairs, without_faults
from ..smoothing.smoother import smooth
from ..smoothing.sparse_keys import key_grid
from . import fill
from .flips import unflipped
from .lost import lost_limbs
from .swaps import unswapped

SHORTEST = 1.4  # seconds of a continuous piece; in less, wobble cannot be told from style
SAME_POSE = 1e-3  # radians; a tracker that errs never comes back this near to a pose
MISSING = ("gap", "nan", "freeze")  # the repairs that had nothing to go on


@dataclass(frozen=True, eq=False)
class Restored:
    motion: Motion
    repairs: tuple[Repair, ...] = ()
    steadied: float = 0.0  # the share of the frames in which wobble was corrected

    @property
    def is_changed(self) -> bool:
        return bool(self.repairs or self.steadied)


def restore(
    motion: Motion,
    anatomy: Anatomy,
    strength: float = 1.0,
    unkeyed: Array | None = None,
    progress: Progress = silent,
) -> Restored:
    """`motion` and `unkeyed` are as for `smooth`, and `strength` scales the correction of wobble.

    A body that the networks do not know is left as it is.
    """
    known = known_damage(motion, None if key_grid(unkeyed) else unkeyed).max(axis=2)
    motion, names, rate = gaps.bridged(motion), motion.skeleton.names, motion.rate
    if not encoding.knows(anatomy):
        return Restored(motion)
    motion, flips = unflipped(motion, anatomy)
    repairs = [
        Repair(names[bone], first / rate, stop / rate, "flip") for bone, first, stop in flips
    ]
    progress(0.05)
    motion, swaps = unswapped(motion, anatomy)
    for leg in anatomy.legs:
        repairs += [Repair(names[leg.upper], a / rate, b / rate, "swap") for a, b in swaps]
    progress(0.2)

    lost = lost_limbs(motion, anatomy) & (known == 0)
    for limb in anatomy.legs + anatomy.arms:
        spans = runs(lost[:, limb.upper]).tolist()
        repairs += [Repair(names[limb.upper], a / rate, b / rate, "lost") for a, b in spans]
    missing = long_gaps(motion, anatomy, list_repairs(known, motion))
    repairs += list_repairs(known * missing, motion)
    if (lost | missing).any():
        motion = fill.fill(motion, anatomy, lost | missing, stage(progress, 0.25, 0.5))

    parts, corrected = [], 0
    for first, stop in pairwise([0, *find_breaks(motion, anatomy).tolist(), len(motion)]):
        parts.append(part := motion.cut(first, stop))
        told = stage(stage(progress, 0.5, 1), first / len(motion), stop / len(motion))
        if strength and (steadied := _steadied(part, anatomy, strength, told)):
            parts[-1], count, damage = steadied
            corrected += count
            repairs += list_repairs(np.pad(damage, ((first, 0), (0, 0))), motion)
    progress(1.0)
    return Restored(concatenate(parts), joined((), repairs), corrected / len(motion))


def _steadied(
    part: Motion, anatomy: Anatomy, strength: float, progress: Progress
) -> tuple[Motion, int, Array] | None:
    """Without its wobble, with the number of frames corrected and the damage that was mended."""
    # An animator's exaggeration looks like error to the network, but such clips end as they began.
    bones = [bone for limb in anatomy.legs + anatomy.arms for bone in (limb.upper, limb.lower)]
    is_keyed_by_hand = angle_between(*part.rotations[[0, -1]][:, bones]).max() < SAME_POSE
    if part.duration < SHORTEST or is_keyed_by_hand:
        return None
    if not correction(part, anatomy, stage(progress, 0, 0.3))[1].any():
        return None
    # Smooth removes jitter better than the network does, so only what it leaves is judged.
    calm = smooth(part, anatomy, progress=stage(progress, 0.3, 0.7)).motion
    shifts, trust = correction(calm, anatomy, stage(progress, 0.7, 1))
    if not trust.any():
        return None
    # A freeze could not be found after the correction.
    tracks = BoneTracks.of(part, anatomy).moving(part)
    mended, damage = without_faults(part, tracks, known_damage(part, None))
    result = posing.shifted(mended, anatomy, shifts * (strength * trust)[:, None, None])
    return result, int(np.count_nonzero(trust)), damage.max(axis=2)


def long_gaps(motion: Motion, anatomy: Anatomy, repairs: Iterable[Repair]) -> Array:
    """(frames, bones): those of the repairs in which Fill does better than a line."""
    lost = np.zeros((len(motion), len(motion.skeleton)), bool)
    for repair in repairs:
        if repair.kind in MISSING and fill.SHORTEST < repair.end - repair.start <= fill.LONGEST:
            span = slice(round(repair.start * motion.rate), round(repair.end * motion.rate))
            lost[span, motion.skeleton.names.index(repair.bone)] = True
    limbs = [lost[:, limb.upper] & lost[:, limb.lower] for limb in anatomy.legs + anatomy.arms]
    return lost & np.any(limbs, axis=0)[..., None] & encoding.knows(anatomy)
