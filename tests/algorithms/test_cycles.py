"""Cuts between repetitions."""

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.segmentation import cycles, paper
from smooth_and_segment.algorithms.segmentation.analysis import analyse
from smooth_and_segment.algorithms.segmentation.descriptors import RATE, Descriptors
from smooth_and_segment.algorithms.segmentation.landmarks import FEET
from smooth_and_segment.algorithms.segmentation.segmenter import find_cycles, segment
from support.captures import capture

TIMES = np.arange(0, 14, 1 / RATE)
BOTH = pytest.mark.parametrize("find", [cycles.cycle_cuts, paper.cycle_cuts])


def cuts_of(find, vectors):
    """In seconds, for one point and one joint that both follow `vectors` (samples, 3)."""
    still = np.zeros((len(vectors), 3))
    moving = vectors[:, None]
    descriptors = Descriptors(moving, still[:, 0], still, still[:, 0], moving, (), False, False)
    return find(descriptors, slice(0, len(vectors))) / RATE


def loop(phase):
    angle = 2 * np.pi * phase
    return np.column_stack([0.3 * np.sin(angle), 0.1 * np.cos(angle), 0.05 * np.sin(2 * angle)])


@BOTH
@pytest.mark.parametrize("drift", [0.0, 0.02])
def test_one_cut_a_repetition_at_one_phase_while_the_tempo_drifts(find, drift):
    phase = 0.7 * TIMES + drift * TIMES**2
    found = np.interp(cuts_of(find, loop(phase)), TIMES, phase)
    assert len(found) >= int(phase[-1]) - 1
    assert np.diff(found) == pytest.approx(1, abs=0.03)


def test_pauses_between_repetitions_add_no_cuts():
    peaks = np.array([1.0, 2.5, 4.1, 8.0, 9.5, 11.0, 12.6])
    bumps = 0.4 * np.exp(-(((TIMES[:, None] - peaks) / 0.25) ** 2)).sum(axis=1)
    noise = np.random.default_rng(0).normal(0, 0.004, (len(TIMES), 3))
    found = cuts_of(cycles.cycle_cuts, bumps[:, None] * [0, 0, -1] + noise)
    assert found == pytest.approx(peaks, abs=0.04)


def test_a_small_wave_is_found_on_top_of_a_large_change_of_posture():
    vectors = 0.2 * loop(2 * TIMES) + 0.5 * np.tanh(TIMES - 7)[:, None] * [0, 0, 1]
    assert np.diff(cuts_of(cycles.cycle_cuts, vectors)) == pytest.approx([0.5] * 27, abs=0.02)


def test_a_long_behaviour_keeps_every_cycle():
    found = cuts_of(cycles.cycle_cuts, loop(np.arange(0, 300, 1 / RATE) / 1.2))
    assert np.diff(found) == pytest.approx([1.2] * 249, abs=0.02)


@BOTH
def test_noise_alone_has_no_cycles(find):
    assert not len(cuts_of(find, np.random.default_rng(0).normal(0, 0.01, (len(TIMES), 3))))


@pytest.mark.parametrize("shape", [np.tanh(TIMES - 7), np.exp(-((TIMES - 7) ** 2)), TIMES / 14])
def test_a_single_movement_has_no_cycles(shape):
    assert not len(cuts_of(cycles.cycle_cuts, 0.4 * shape[:, None] * np.ones(3)))


def test_a_walk_is_cut_every_two_steps_with_the_left_foot_ahead():
    motion = perform(["walk"])
    analysis = analyse(motion, find_anatomy(motion))
    lead = -np.diff(analysis.descriptors.points[:, FEET, 0]).ravel()
    found = np.array(find_cycles(analysis, 0, motion.duration))
    assert len(found) == np.count_nonzero(np.diff((lead > 0.15).astype(int)) > 0)
    assert (lead[np.round(found * RATE).astype(int)] > 0.15).all()


def test_a_dog_gets_its_gait_cycles():
    motion = capture("exporters/dog.bvh")
    found = segment(analyse(motion, find_anatomy(motion))).behaviours[0].cycles
    assert len(found) >= 6
    assert np.diff(found) == pytest.approx(0.55, abs=0.15)


def test_free_boxing_has_no_cycles():
    motion = capture("actions/13_17.bvh")
    assert find_cycles(analyse(motion, find_anatomy(motion)), 0, motion.duration) == ()
