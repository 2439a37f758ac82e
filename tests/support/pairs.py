"""Two performers."""

from dataclasses import replace
from functools import cache

import numpy as np

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.editing.mirror import mirror
from smooth_and_segment.algorithms.motion.kinematics import forward


@cache
def hand_in_hand(*script, rate=30.0):
    """The second is the first one's image, beside its left hand."""
    one = perform(script or ("walk",), rate)
    anatomy = find_anatomy(one)
    one = ground_plane.to_origin(one, anatomy)
    side = np.median(forward(one).heads[:, SKELETON.names.index("Hand.L"), 0]) + 0.07
    return one, mirror(one, anatomy, plane=(np.array([1.0, 0, 0]), np.array([side, 0, 0])))


def shifted(motion, shift, turn=0.0):
    return ground_plane.carried(motion, find_anatomy(motion), np.array(shift, float), turn)


def sized(size):
    return replace(SKELETON, rest_offsets=SKELETON.rest_offsets * size, tips=SKELETON.tips * size)
