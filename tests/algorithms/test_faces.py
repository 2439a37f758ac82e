"""Shape keys' noise and sides, on made-up faces."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.faces.noise import find_noise
from smooth_and_segment.algorithms.faces.sides import is_sided, twins
from smooth_and_segment.algorithms.faces.smoothing import smooth_key
from smooth_and_segment.algorithms.numerics.seams import eased, leaps
from support import faces

SEEDS, RATES = st.integers(0, 999), st.sampled_from([24, 30, 60])


def performed(rate, rng):
    (lid, shut), (jaw, met) = faces.blinks(30, rate, rng), faces.speech(30, rate, rng)
    return [lid, jaw, faces.expression(30, rate, rng), faces.drift(30, rate, rng)], shut, met


@given(SEEDS, st.sampled_from([30, 60]), st.booleans())
def test_noise_goes_and_lids_and_lips_still_close(seed, rate, clipped):
    rng = np.random.default_rng(seed)
    truth, shut, met = performed(rate, rng)
    seen = np.array([faces.noisy(each, 0.025, rng, clipped) for each in truth])
    result = np.array([smooth_key(each, rate, 0, 1)[0] for each in seen])
    assert faces.left_of(result, seen, np.array(truth)) < 0.45
    assert result.min() >= 0 and result.max() <= 1
    assert result[0, shut].min() > 0.99 and np.median(result[1, met]) < 0.005


@given(SEEDS, RATES)
def test_a_clean_face_is_left_as_it_is(seed, rate):
    for values in performed(rate, np.random.default_rng(seed))[0]:
        assert np.array_equal(smooth_key(values, rate, 0, 1)[0], values)


@given(SEEDS, st.floats(0.005, 0.06))
def test_each_key_has_its_own_noise_also_where_it_is_clipped(seed, level):
    rng = np.random.default_rng(seed)
    for values in performed(60, rng)[0]:
        assert find_noise(faces.noisy(values, level, rng), 0, 1) == pytest.approx(level, rel=0.25)


@given(SEEDS, st.sampled_from([(-1, 1), (0, 8), (-4, 0)]))
def test_the_range_does_not_matter(seed, limits):
    rng, (low, high) = np.random.default_rng(seed), limits
    seen = faces.noisy(faces.speech(10, 30, rng)[0], 0.03, rng)
    other = smooth_key(high - seen * (high - low), 30, low, high)[0]
    assert (high - other) / (high - low) == pytest.approx(smooth_key(seen, 30, 0, 1)[0], abs=1e-6)


def test_peaks_that_stay_short_of_the_limit_are_not_lifted_to_it():
    truth = 0.5 + 0.4 * np.sin(np.arange(900) * 2 * np.pi / 10 + np.pi / 10)
    result = smooth_key(faces.noisy(truth, 0.04, np.random.default_rng(0)), 30, 0, 1)[0]
    assert result[2::10] == pytest.approx(0.9, abs=0.05)


def test_strength_zero_changes_nothing_and_what_is_no_number_is_filled():
    seen = faces.noisy(np.full(50, 0.5), 0.03, np.random.default_rng(0))
    assert np.array_equal(smooth_key(seen, 30, 0, 1, 0)[0], seen)
    seen[7:9] = np.nan, np.inf
    assert smooth_key(seen, 30, 0, 1)[0] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    "pair",
    [
        ("eyeBlinkLeft", "eyeBlinkRight"),
        ("Fcl_EYE_Close_L", "Fcl_EYE_Close_R"),
        ("smile.l", "smile.r"),
        ("LeftWink", "RightWink"),
        ("BROW_LEFT_UP", "BROW_RIGHT_UP"),
        ("eCTRLEyesClosedL", "eCTRLEyesClosedR"),
        ("eyeblinkleft", "eyeblinkright"),
        ("ウィンク", "ウィンク右"),
    ],
)
def test_twins_are_found(pair):
    assert twins([*pair, "jawOpen"]) == {pair[0]: pair[1], pair[1]: pair[0]}


def test_visemes_and_plain_words_have_no_side():
    names = ["cleft", "brighten", "Lips", "ROLL", "viseme_RR", "mouthRollLower", "L", "R"]
    assert not twins(names) and not any(map(is_sided, names))


def test_a_leap_is_eased_and_a_change_of_speed_is_no_leap():
    times = np.r_[0:20, 50:70].astype(float)
    assert leaps(times).tolist() == [20] and not len(leaps(np.cumsum(np.r_[[1] * 30, [5] * 9])))
    result = eased(times, np.arange(40.0), leaps(times), 6)
    assert np.diff(result).max() < 6 and (result == times)[np.r_[:14, 26:40]].all()
