"""Smoothing a thing that has no body: a prop, a camera, or a prop's place in a hand."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Z_UP, Anatomy
from ..motion import rotations
from ..motion.model import OBJECT, Motion, Skeleton
from ..numerics.arrays import Array, ease, length, unit
from ..numerics.filters import averaged
from ..smoothing.settings import SmoothSettings
from ..smoothing.smoother import smooth
from .paths import Path

ALONE = Skeleton.from_bones([], [], np.zeros((0, 3)), np.zeros((0, 3)))
STEADY = 0.4  # seconds over which a grip is averaged
DELIBERATE = 3.0  # times a grip's usual wobble, from which a change is the performer's


def lone_anatomy(skeleton: Skeleton, size: float) -> Anatomy:
    """`size` is that of the body which would carry it, and weighs its travel against its turns."""
    ahead = np.array([0.0, -1.0, 0.0])
    return Anatomy(skeleton, OBJECT, None, None, (), (), [OBJECT], False, Z_UP, 0.0, size, ahead)


def smoothed(path: Path, rate: float, size: float, settings: SmoothSettings) -> Path:
    motion = Motion.at_rest(ALONE, rate, len(path))
    motion = replace(motion, rotations=path.turns[:, None], translations=path.places[:, None])
    result = smooth(motion, lone_anatomy(ALONE, size), settings).motion
    return Path(result.translations[:, OBJECT], result.rotations[:, OBJECT])


def steadied(grip: Path, rate: float, size: float) -> Path:
    """A prop in a hand's space, without the errors of two trackers. A twirl or a slide stays."""
    grip = smoothed(grip, rate, size, SmoothSettings())
    turns = rotations.continuous(grip.turns)
    slow = Path(averaged(grip.places, STEADY * rate), unit(averaged(turns, STEADY * rate)))

    def deliberate(off: Array) -> Array:
        off = averaged(off, STEADY * rate / 4)
        return ease(2 * off / (DELIBERATE * np.median(off) + 1e-9) - 1)

    shifts = deliberate(length(grip.places - slow.places))
    twirls = deliberate(rotations.angle_between(turns, slow.turns))
    return slow.towards(grip, np.maximum(shifts, twirls))
