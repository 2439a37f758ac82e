"""Smoothing leaves alone what only looks like noise: filtered takes, low rates and sparse keys."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.resampling import low_pass, sample
from smooth_and_segment.algorithms.numerics.arrays import length, unit
from support.captures import capture
from support.swinging import shaken, smoothed, swinging

RUN, WALK, BOXING = "locomotion/16_49.bvh", "locomotion/16_21.bvh", "actions/13_17.bvh"


def millimetres(a, b):
    return 1000 * length(forward(a).heads - forward(b).heads)[:, 1:]


def at_rate(name, rate):
    return capture(name).cut(0, 1800, round(120 / rate))


@pytest.mark.parametrize("noise", [0, 1.5])
def test_a_second_pass_changes_next_to_nothing(noise):
    once = smoothed(shaken(capture(RUN), noise)).motion
    assert millimetres(smoothed(once).motion, once).mean() < 2


@pytest.mark.parametrize("hertz", [6, 10])
@pytest.mark.parametrize(("name", "step"), [(RUN, 1), (BOXING, 4)])
def test_a_filtered_take_is_left_alone(name, step, hertz):
    motion = low_pass(capture(name).cut(0, 1200), 60 / hertz).cut(0, None, step)
    assert millimetres(smoothed(motion).motion, motion).mean() < 2


@pytest.mark.parametrize("rate", [10, 12, 15])
@pytest.mark.parametrize("name", [WALK, RUN])
def test_a_gait_at_a_low_rate_is_not_repaired(name, rate):
    motion = at_rate(name, rate)
    moved = millimetres(smoothed(motion).motion, motion)
    assert moved.max() < 60
    assert moved.mean() < 3


@pytest.mark.parametrize("rate", [10, 12, 15])
def test_boxing_at_a_low_rate_keeps_its_punches_and_loses_its_spikes(rate):
    clean = at_rate(BOXING, rate)
    anatomy, spiked = find_anatomy(clean), clean.map(np.array)
    fists = [arm.end - 1 for arm in anatomy.arms]
    result = smoothed(clean)
    moved = millimetres(result.motion, clean)[:, fists]
    moved[[round(r.start * rate) for r in result.repairs if r.kind == "freeze"]] = 0  # a true one
    assert moved.max() < 60

    bones = [anatomy.arms[0].upper, anatomy.arms[1].lower, anatomy.legs[0].upper, anatomy.chest]
    places = list(zip(range(20, 140, 30), bones, strict=True))
    for place, axis in zip(places, unit(np.random.default_rng(0).normal(size=(4, 3))), strict=True):
        turn = rotations.about(axis, np.pi / 2)
        spiked.rotations[place] = rotations.multiply(spiked.rotations[place], turn)
    result, names = smoothed(spiked), clean.skeleton.names
    found = {(round(each.start * rate), names.index(each.bone)) for each in result.repairs}
    assert found >= set(places)
    left = rotations.angle_between(result.motion.rotations, clean.rotations)
    assert np.degrees([left[place] for place in places]).mean() < 15


def test_noise_at_a_low_rate_is_still_removed():
    clean = perform(["walk", "wave"], 12.0)
    noisy = shaken(clean, 1.5)
    left = millimetres(smoothed(noisy).motion, clean).mean()
    assert left < 0.75 * millimetres(noisy, clean).mean()


def keyed_on_fours(keys, first):
    """With `first` frames before the first key."""
    positions = (np.arange(4 * len(keys) + first - 1) - first) / 4
    motion = replace(sample(keys, positions), rate=4 * keys.rate)
    return motion, np.repeat((positions % 1 > 0)[:, None], len(keys.skeleton), axis=1)


@pytest.mark.parametrize("first", [0, 3])
def test_sparse_keys_are_smoothed_as_if_they_were_the_take(first):
    keys = shaken(swinging(15.0), 1.0).map(np.array)
    keys.rotations[40, 2] = rotations.about(np.array([0, 0, 1.0]), 3.0)
    keys.rotations[60:70] *= -1
    result, alone = smoothed(*keyed_on_fours(keys, first)), smoothed(keys)
    wanted = keyed_on_fours(alone.motion, first)[0]
    assert rotations.angle_between(result.motion.rotations, wanted.rotations).max() < 1e-3
    assert [(r.bone, round(r.start * 60)) for r in result.repairs] == [("2", 160 + first)]


def test_sparse_keys_change_only_in_the_chosen_bones_and_span():
    motion, unkeyed = keyed_on_fours(shaken(swinging(15.0), 1.0), 1)
    result = smoothed(motion, unkeyed, bones=frozenset("2"), span=(2.0, 4.0)).motion
    frames, bones = np.nonzero((result.rotations != motion.rotations).any(axis=2))
    assert (set(bones), frames.min(), frames.max()) == ({2}, 121, 239)
