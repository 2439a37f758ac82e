"""From steps to bones."""

import numpy as np

from ..blending.legs import place_feet
from ..motion.anatomy import Z_UP
from ..motion.arrays import Array, unit
from ..motion.model import Motion
from . import features as f
from .features import Coding


def posed(coding: Coding, rows: Array, rate: float) -> Motion:
    anatomy = coding.anatomy
    motion = coding.motion(rows, rate, np.full(len(rows), coding.floor))
    ankles = coding.ankles_of(rows) * anatomy.size + coding.floor * Z_UP
    planted = rows[:, f.PLANTED] > 0.5
    return place_feet(motion, anatomy, ankles, planted, unit(f.foot_turns_of(rows)))
