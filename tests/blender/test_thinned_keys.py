"""A capture that has keys on every fourth frame only."""

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.scene import keys, takes
from support.stage import add, current, distance, ops, performance, played
from support.swinging import shaken


def thinned(motion, interpolation=keys.BEZIER, step=4):
    """The last frame keeps its key too."""
    armature = add(motion)
    for curve in current(armature).curves():
        found = keys.read_keys(curve)
        kept = np.unique(np.r_[0 : len(found) : step, len(found) - 1])
        keys.write_keys(curve, *found[kept].T, interpolation)
    return armature


@pytest.mark.parametrize(
    ("rate", "interpolation"), [(24.0, keys.LINEAR), (30.0, keys.BEZIER), (120.0, keys.BEZIER)]
)
def test_a_spike_on_a_key_is_repaired_with_the_frames_around_it(rate, interpolation):
    clean = performance("walk", rate=rate)
    frames, at = range(1, len(clean) + 1), len(clean) // 8 * 4
    wanted = played(thinned(clean, interpolation), frames)
    spiked = clean.map(np.array)
    spiked.translations[at, find_anatomy(clean).hips, 0] += 0.5
    armature = thinned(spiked, interpolation)
    assert distance(played(armature, frames), wanted) > 0.49
    ops.smooth()
    after, far = played(armature, frames), np.abs(np.arange(len(clean)) - at) > 12
    assert distance(after, wanted) < 0.05
    assert np.linalg.norm(after - wanted, axis=-1)[far].mean() < 0.005


@pytest.mark.parametrize("rate", [30.0, 120.0])
def test_the_noise_on_the_keys_is_smoothed(rate):
    clean = performance("wave", "squat", rate=rate)
    frames = range(1, len(clean) + 1, 3)
    wanted = played(thinned(clean), frames)
    armature = thinned(shaken(clean, 1.5))
    before = np.linalg.norm(played(armature, frames) - wanted, axis=-1).mean()
    ops.smooth()
    assert np.linalg.norm(played(armature, frames) - wanted, axis=-1).mean() < 0.65 * before


@pytest.mark.parametrize(("interpolation", "step"), [(keys.CONSTANT, 4), (keys.BEZIER, 10)])
def test_an_animators_keys_are_no_samples(interpolation, step):
    armature = thinned(performance("walk"), interpolation, step)
    assert not takes.current_take(armature).unkeyed.any()
