"""Keeping two bodies together."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.performance import spacing
from smooth_and_segment.algorithms.performance.figures import Figure, Performer
from smooth_and_segment.algorithms.performance.together import keep_together
from support.pairs import hand_in_hand, shifted

PAIR = [each.cut(30, 75) for each in hand_in_hand()]
HANDS = SKELETON.names.index("Hand.L"), SKELETON.names.index("Hand.R")


def cast(motions):
    return [Performer.of(each, find_anatomy(each)) for each in motions]


def resized(motion, size):
    skeleton = motion.skeleton
    skeleton = replace(
        skeleton, rest_offsets=skeleton.rest_offsets * size, tips=skeleton.tips * size
    )
    return replace(motion, skeleton=skeleton, translations=motion.translations * size)


def hands_apart(motions):
    ours, theirs = (forward(m).heads[:, hand] for m, hand in zip(motions, HANDS, strict=True))
    return length(ours - theirs)


@settings(max_examples=3)
@given(
    st.sampled_from([15, 24, 60]), st.sampled_from([0.01, 1, 100]), st.floats(-3, 3), st.booleans()
)
def test_hands_meet_at_any_rate_unit_heading_and_sign(rate, unit, turn, flipped):
    old = [resized(shifted(resample(each, rate), (0, 0, 0), turn), unit) for each in PAIR]
    new = [resized(each, size) for each, size in zip(old, (0.8, 1.1), strict=True)]
    new = [replace(each, rotations=each.rotations * (1 - 2 * flipped)) for each in new]
    kept = keep_together(cast(old), cast(new), (False, False), is_retargeted=True)
    near = hands_apart(old) < 0.2 * unit
    assert np.abs(hands_apart(new) - hands_apart(old))[near].min() > 0.05 * unit
    assert np.abs(hands_apart(kept.motions) - hands_apart(old))[near].max() < 0.03 * unit


def test_those_who_have_not_parted_are_left_alone():
    moved = cast([shifted(each, (1, 2, 0.3)) for each in PAIR])
    kept = keep_together(cast(PAIR), moved, (False, False), is_retargeted=False)
    assert kept.touched and all(a is b.motion for a, b in zip(kept.motions, moved, strict=True))


@pytest.mark.parametrize("away", [0.0, 4.0])
def test_takes_on_one_spot_or_far_apart_are_not_tied(away):
    old = [PAIR[0], shifted(PAIR[0], (away, 0, 0))]
    new = cast([old[0], shifted(old[1], (0.3, 0, 0))])
    kept = keep_together(cast(old), new, (False, False), is_retargeted=False)
    assert not kept.touched and kept.motions[1] is new[1].motion


def test_a_hand_that_cannot_reach_is_reported():
    new = [PAIR[0], shifted(PAIR[1], (0, 0, 2.5))]
    assert keep_together(cast(PAIR), cast(new), (False, True), is_retargeted=True).miss > 0.5


def test_a_shift_settles_with_the_time_constant_of_the_steps():
    """For steady feet and a gap that opens at once, the least squares give an exponential."""
    rate, speed, count = 100.0, 1.0, 800
    path = np.arange(count)[:, None] / rate * (speed, 0, 0)
    figure = Figure(path, np.stack([path, path], axis=1), np.zeros(0), 1.0)
    gaps = (np.arange(count) >= count // 2)[:, None] * (0, 1.0, 0)
    tie = spacing.Tie(1, 0, gaps, np.ones(count))
    shifts = spacing.shifts_for([tie], [figure] * 2, (True, False), np.array([0, 0, 1.0]), rate)
    seconds = (np.arange(count // 2) + 0.5) / rate
    wanted = 1 - np.exp(-seconds * (speed + spacing.STANDING) / spacing.STEP) / 2
    assert shifts[count // 2 :, 1, 1] == pytest.approx(wanted, abs=2e-3) and not shifts[:, 0].any()
