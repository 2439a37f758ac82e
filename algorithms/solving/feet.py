"""How high on the feet unnamed markers are, which the floor tells and their distances do not."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, unit
from . import figure
from .posing import Stance
from .sites import Site, arrays

LOWEST = 0.035  # metres above the sole of a foot's lowest marker, as in the named sets
HEEL, ANKLE = 0.025, 0.1  # metres above that one, within which a marker is on the shoe, and near it
SURE = 0.012  # metres by which such a height may be off
STANDING = 25  # the percentile of a marker's heights at which its foot is flat
UPRIGHT = 0.85  # the cosine between the usual body and an axis, from which that axis is up


def on_floor(sites: Sequence[Site], points: Array, stance: Stance) -> list[Site]:
    """`points` (frames, markers, 3) are NaN in gaps. A body that mostly lies tells nothing."""
    result, bones = list(sites), arrays(sites)[0]
    feet = np.flatnonzero(np.isin(figure.KINDS, "Foot"))
    along = stance.heads[:, figure.NAMES.index("Neck")] - stance.heads[:, feet].mean(axis=1)
    along = np.median(unit(along), axis=0)
    axis = np.abs(along).argmax()
    for foot in feet.tolist() if abs(along[axis]) > UPRIGHT else ():
        is_own = figure.BELOW[bones, figure.PARENTS[foot]] & np.isfinite(points).any(axis=(0, 2))
        if foot not in bones[is_own]:
            continue
        heights = np.nanpercentile(np.sign(along[axis]) * points[:, is_own, axis], STANDING, axis=0)
        markers = np.flatnonzero(is_own).tolist()
        for marker, height in zip(markers, heights - heights.min(), strict=True):
            if height < ANKLE:
                site = sites[marker]
                bone = max(foot, site.bone) if height < HEEL else site.bone
                place, spread = (*site.place[:2], LOWEST + height), (*site.spread[:2], SURE)
                result[marker] = Site(bone, place, spread)
    return result
