from dataclasses import astuple, replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.diagnosis.diagnose import diagnose
from smooth_and_segment.algorithms.diagnosis.findings import MOST_OF_A_KIND, Kind
from smooth_and_segment.algorithms.diagnosis.movement import how_far_moved
from smooth_and_segment.algorithms.feet.floor import Floor
from smooth_and_segment.algorithms.motion import gaps, rotations
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.motion.resampling import sample
from smooth_and_segment.algorithms.numerics.arrays import ease, length
from support.auto import needs
from support.captures import capture
from support.swinging import X, arm, disguised, shaken, swinging

UP = np.array([0, 0, 1.0])


@cache
def clean(rate=30.0):
    return perform(["walk", "wave"], rate)


BODY = find_anatomy(clean())


def examined(motion, **options):
    return diagnose(motion, find_anatomy(gaps.bridged(motion)), **options)


def carried(motion, shifts):
    return ground_plane.carried(motion, BODY, shifts)


def turned(motion, bone, samples, degrees, axis=X):
    motion = motion.map(np.array)
    turn = rotations.about(axis, np.radians(degrees))
    motion.rotations[samples, bone] = rotations.multiply(motion.rotations[samples, bone], turn)
    return motion


def ramp(motion, start, seconds):
    return ease((np.arange(len(motion)) / motion.rate - start) / seconds)


def only(diagnosis, kind):
    assert [finding.kind for finding in diagnosis.findings] == [kind], diagnosis.findings
    return diagnosis.findings[0]


@pytest.mark.parametrize("rate", [12.0, 30.0, 120.0])
def test_a_clean_take_has_no_findings_and_needs_nothing(rate):
    diagnosis = examined(clean(rate))
    assert diagnosis.findings == ()
    assert needs(clean(rate)) == []


@pytest.mark.parametrize("name", ["locomotion/16_21", "locomotion/127_04", "actions/16_05"])
def test_a_clean_optical_take_has_no_findings(name):
    diagnosis = examined(capture(f"{name}.bvh"))
    assert diagnosis.findings == ()
    assert set(needs(capture(f"{name}.bvh"))) <= {"lock_feet"}


def test_a_capture_from_video_needs_everything():
    diagnosis = examined(motion := capture("exporters/from_video.bvh").cut(0, 450))
    assert {Kind.JITTER, Kind.SLIDE, Kind.FLOAT} <= {each.kind for each in diagnosis.findings}
    assert needs(motion) == ["smooth", "ground", "lock_feet"]


@pytest.mark.parametrize(("height", "kind"), [(0.2, Kind.FLOAT), (-0.2, Kind.PENETRATION)])
def test_a_take_off_the_floor_is_one_finding(height, kind):
    lifted = carried(clean(), height * UP)
    diagnosis = examined(lifted)
    assert only(diagnosis, kind).amount == pytest.approx(0.2, abs=0.02)
    assert max(diagnosis.quality.floating, diagnosis.quality.penetration) > 0.18
    assert needs(lifted) == ["ground"]
    assert examined(lifted, floor=Floor(height)).findings == ()


@pytest.mark.parametrize("rate", [24.0, 120.0])
def test_a_slide_is_found_on_both_feet_with_its_time_and_length(rate):
    motion, start = clean(rate), clean(rate).duration - 3
    findings = examined(carried(motion, np.outer(ramp(motion, start, 2), 0.4 * X))).findings
    assert {(f.kind, f.bone) for f in findings} == {(Kind.SLIDE, leg.end) for leg in BODY.legs}
    for finding in findings:
        assert finding.amount == pytest.approx(0.4, abs=0.07)
        assert start <= finding.first / rate < finding.stop / rate <= start + 2


def test_jitter_is_found_where_and_when_it_is():
    motion, elbow = clean().map(np.array), BODY.arms[0].lower
    motion.rotations[60:180, elbow] = shaken(motion, 4.0).rotations[60:180, elbow]
    diagnosis = examined(motion)
    finding = only(diagnosis, Kind.JITTER)
    assert (finding.bone, finding.text[:20]) == (elbow, "The left arm jitters")
    np.testing.assert_allclose([finding.first, finding.stop], [60, 180], atol=15)
    assert diagnosis.is_noisy


def test_the_jitter_is_about_the_noise_that_was_added():
    noisy = shaken(clean(60.0), 1.0)
    added = how_far_moved(clean(60.0), noisy, BODY).mean
    assert added < examined(noisy).quality.jitter < 2 * added  # tails, which are further out


@pytest.mark.parametrize("rate", [12.0, 30.0, 120.0])
def test_a_pop_is_one_finding_on_its_bone(rate):
    shoulder, at = BODY.arms[1].upper, round(3 * rate)
    diagnosis = examined(turned(clean(rate), shoulder, at, 90))
    finding = only(diagnosis, Kind.POP)
    assert (finding.first, finding.stop, finding.bone) == (at, at + 1, shoulder)
    assert 0.7 < finding.amount < 1.2
    assert (diagnosis.quality.pops, diagnosis.is_noisy) == (1, True)


def test_a_spike_on_sparse_keys_is_one_pop():
    keys = turned(clean().cut(0, None, 4), BODY.arms[1].upper, 20, 90)
    positions = np.arange(4 * len(keys) - 3) / 4
    unkeyed = np.repeat((positions % 1 > 0)[:, None], len(keys.skeleton), axis=1)
    motion = replace(sample(keys, positions), rate=30.0)
    assert only(examined(motion, unkeyed=unkeyed), Kind.POP).first == 80


def test_feet_are_locked_only_where_that_is_gentle_or_the_capture_is_faulty():
    walk, boxing = capture("locomotion/16_21.bvh"), capture("actions/13_17.bvh").cut(0, 1200)
    assert "lock_feet" in needs(walk)
    assert "lock_feet" not in needs(boxing)  # he shuffles
    assert "lock_feet" in needs(shaken(boxing, 1.0))


def test_values_that_are_not_numbers_are_listed():
    motion = clean().map(np.array)
    motion.rotations[40:42, BODY.head] = np.nan
    finding = only(examined(motion), Kind.POP)
    assert (finding.first, finding.stop, finding.bone) == (40, 42, BODY.head)


def test_the_list_is_capped_and_worst_first_and_the_count_is_not():
    motion = turned(clean(), BODY.arms[1].upper, slice(10, 250, 20), np.linspace(20, 80, 12))
    diagnosis = examined(motion)
    amounts = [finding.amount for finding in diagnosis.findings]
    assert amounts == sorted(amounts, reverse=True)
    assert {finding.first for finding in diagnosis.findings} == {*range(90, 250, 20)}
    assert (diagnosis.quality.pops, diagnosis.unlisted) == (12, 12 - MOST_OF_A_KIND)


def test_a_knee_that_bends_backwards_and_a_head_that_turns_round():
    motion, knee = clean(), BODY.legs[0].lower
    turns = rotations.to_rotvec(motion.rotations[:, knee])
    axis = turns[length(turns).argmax()] / length(turns).max()
    bump = ramp(motion, motion.duration - 3, 0.5) - ramp(motion, motion.duration - 2, 0.5)
    motion = turned(motion, knee, slice(None), -60 * bump, axis)
    motion = turned(motion, BODY.head, slice(None), 170 * bump, np.array([0, 1.0, 0]))
    found = {f.bone: f for f in examined(motion).findings if f.kind is Kind.IMPOSSIBLE_JOINT}
    assert found.keys() == {knee, BODY.head}
    assert 35 < np.degrees(found[knee].amount) < 60
    assert all(bump[f.first : f.stop].min() > 0.3 for f in found.values())


def test_a_teleport_is_found_and_a_calibration_pose_is_none():
    motion = carried(clean(), np.outer(np.arange(len(clean())) >= 100, X) + 3 * X)
    diagnosis = examined(
        motion := concatenate([Motion.at_rest(motion.skeleton, motion.rate), motion])
    )
    finding = only(diagnosis, Kind.TELEPORT)
    assert (finding.first, finding.stop, round(finding.amount, 1)) == (100, 102, 1.0)
    assert "ground" in needs(motion)


def test_a_rig_without_feet_gets_what_applies():
    motion = turned(shaken(swinging(), 1.5), 2, 100, 90)
    motion.translations[300:, 0] += 2 * X
    diagnosis = examined(motion)
    assert {each.kind for each in diagnosis.findings} == {Kind.JITTER, Kind.POP, Kind.TELEPORT}
    assert astuple(diagnosis.quality)[-3:] == (None, None, None)
    assert needs(motion) == ["smooth"]


@pytest.mark.parametrize("frames", [2, 3, 5, 11])
def test_tiny_takes(frames):
    for motion in (clean().cut(0, frames), arm(np.zeros((frames, 1)), 30.0)):
        diagnosis = examined(motion)
        assert (diagnosis.findings, needs(motion)) == ((), [])


@settings(max_examples=3, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from([0.01, 100.0]))
def test_signs_names_and_units_do_not_matter(seed, scale):
    motion = turned(shaken(carried(clean(), 0.1 * UP), 1.0, seed=seed), BODY.chest, 50, 60)
    other, _ = disguised(motion, seed, scale)
    first, second = examined(motion), examined(other, unit=1 / scale)
    assert len({each.kind for each in first.findings}) >= 3
    for ours, theirs in zip(first.findings, second.findings, strict=True):
        assert astuple(ours)[:4] == astuple(theirs)[:4]
        assert ours.amount == pytest.approx(theirs.amount, rel=1e-3)
    assert astuple(first.quality) == pytest.approx(astuple(second.quality), rel=1e-3)


def test_how_far_a_body_was_moved():
    shifts = np.tile(0.3 * UP, (len(clean()), 1))
    shifts[:10] += 0.4 * X
    share = 10 / len(shifts)
    moved = how_far_moved(clean(), carried(clean(), shifts), BODY, unit=2)
    assert astuple(moved) == pytest.approx((0.6 + 0.4 * share, 1.0, 0.6, 0.8 * share))
