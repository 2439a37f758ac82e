"""Restore and Fill mend what a tracker got wrong, and leave all else exactly as it was."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.footskate import measure_footskate
from smooth_and_segment.algorithms.learned import encoding, posing
from smooth_and_segment.algorithms.motion import gaps, rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, concatenate
from smooth_and_segment.algorithms.numerics.arrays import length
from smooth_and_segment.algorithms.restoring.fill import fill
from smooth_and_segment.algorithms.restoring.restore import restore
from support.captures import capture, capture_path
from support.tracking import error, held, swapped, wobbling


@cache
def walk(rate=30.0):
    motion = perform(("walk",), rate)
    return motion, find_anatomy(motion)


def during(motion, start, end):
    return slice(round(start * motion.rate), round(end * motion.rate))


def hole(motion, span, bones=slice(None)):
    lost = np.zeros((len(motion), len(motion.skeleton)), bool)
    lost[span, bones] = True
    return lost


def without(motion, lost):
    return motion.map(lambda values: np.where(lost[..., None], np.nan, values))


@pytest.mark.parametrize(
    "name",
    ["actions/143_24", "actions/13_17", "locomotion/16_35", "styles/91_09", "reported/side_flip"],
)
def test_a_clean_take_is_left_exactly_as_it_is(name):
    motion = capture(f"{name}.bvh").cut(0, 1500)
    restored = restore(motion, find_anatomy(motion))
    assert not restored.is_changed
    assert np.array_equal(restored.motion.rotations, motion.rotations)


@pytest.mark.parametrize("count", [1, 2, 3, 7, 25])
def test_a_very_short_take_comes_through(count):
    motion, anatomy = walk()
    part = motion.cut(60, 60 + count)
    assert error(restore(part, anatomy).motion, part) < 1e-9


def test_a_brief_clip_or_one_that_ends_as_it_began_is_taken_as_an_animators():
    motion, anatomy = walk()
    odd = wobbling(motion.cut(60, 120))
    assert restore(odd, anatomy).steadied
    assert not restore(odd.cut(0, 35), anatomy).steadied
    assert not restore(concatenate([odd, odd.map(lambda values: values[::-1])]), anatomy).steadied


def test_jitter_is_left_to_smooth():
    motion, anatomy = walk()
    assert not restore(wobbling(motion, degrees=1.5, seconds=0.001), anatomy).steadied


def test_another_body_is_left_alone():
    dog = wobbling(capture("exporters/dog.bvh").cut(0, 200))
    assert not restore(dog, find_anatomy(dog)).is_changed


@pytest.mark.parametrize("rate", [15.0, 30.0, 100.0])
def test_wobble_is_corrected_at_any_rate(rate):
    motion, anatomy = walk(rate)
    noisy = wobbling(motion)
    assert error(restore(noisy, anatomy).motion, motion) < 0.75 * error(noisy, motion)


def test_a_kinect_take_that_training_never_saw_comes_nearer_the_truth():
    raw = capture("pairs/kinect_m01_s05_e02.bvh")
    truth = np.load(capture_path("pairs/kinect_m01_s05_e02.truth.npz"))
    bones = [raw.skeleton.names.index(name) for name in truth["names"]]

    def miss(motion):
        points = forward(motion).heads[:, bones]
        a, b = (
            (each - each.mean(axis=(0, 1))).reshape(-1, 3) for each in (points, truth["points"])
        )
        left, _, right = np.linalg.svd(a.T @ b)
        return np.std(points @ left @ right - truth["points"], axis=0).mean()

    assert miss(restore(raw, find_anatomy(raw)).motion) < 0.85 * miss(raw)


def test_detail_above_the_networks_rate_survives():
    motion, anatomy = walk(120.0)
    noisy, bone = wobbling(motion), anatomy.arms[0].lower
    buzz = rotations.about(np.eye(3)[0], 0.02 * np.sin(np.arange(len(motion)) * 2 * np.pi / 6))
    noisy.rotations[:, bone] = rotations.multiply(noisy.rotations[:, bone], buzz)
    restored = restore(noisy, anatomy)
    old, new = (np.diff(m.rotations[:, bone], 3, axis=0) for m in (noisy, restored.motion))
    assert restored.steadied > 0.9 and length(new).mean() == pytest.approx(length(old).mean(), 0.05)


@settings(max_examples=4)
@given(st.floats(0.01, 100), st.floats(-3, 3), st.integers(0, 99))
def test_scale_heading_and_signs_do_not_matter(scale, angle, seed):
    noisy = wobbling(walk()[0].cut(30, 130))
    placement = np.eye(4)
    placement[:3, :3] = scale * rotations.to_matrix(rotations.about(np.eye(3)[2], angle))
    signs = np.random.default_rng(seed).choice([-1, 1], (*noisy.rotations.shape[:2], 1))
    skeleton = replace(noisy.skeleton, placement=placement)
    other = replace(noisy, skeleton=skeleton, rotations=noisy.rotations * signs)
    plain, changed = (restore(each, find_anatomy(each)).motion for each in (noisy, other))
    assert (
        error(plain, noisy) > 0.01 > 1e-4 > error(replace(changed, skeleton=noisy.skeleton), plain)
    )


def test_a_t_pose_first_frame_does_not_bleed():
    motion, anatomy = walk()
    noisy, pose = wobbling(motion.cut(60)), Motion.at_rest(motion.skeleton, motion.rate)
    both, alone = (restore(m, anatomy).motion for m in (concatenate([pose, noisy]), noisy))
    assert error(both.cut(0, 1), pose) < 1e-9 and error(both.cut(1), alone) < 1e-6


def test_posing_reaches_the_points_of_another_pose():
    motion, anatomy = walk()
    noisy = wobbling(motion, degrees=6)
    wanted, now = (encoding.world_points(forward(each), anatomy) for each in (motion, noisy))
    reached = encoding.world_points(forward(posing.shifted(noisy, anatomy, wanted - now)), anatomy)
    assert length(reached - wanted).mean() < 0.1 * length(now - wanted).mean()


@pytest.mark.parametrize("rate", [24.0, 120.0])
@pytest.mark.parametrize("span", [(2.0, 2.15), (2.3, 3.6)])
def test_swapped_legs_are_given_back_and_listed(rate, span):
    motion, anatomy = walk(rate)
    restored = restore(swapped(motion, anatomy, during(motion, *span)), anatomy)
    assert error(restored.motion, motion) < 1e-6
    assert [each.kind for each in restored.repairs] == ["swap"] * 2
    assert (restored.repairs[0].start, restored.repairs[0].end) == pytest.approx(span, abs=0.03)


def test_a_cut_to_the_other_foot_is_no_swap():
    motion, anatomy = walk()
    for skipped in range(10, 24):
        cut = concatenate([motion.cut(40, 80), motion.cut(80 + skipped, 115 + skipped)])
        assert not restore(cut, anatomy).repairs


@pytest.mark.parametrize("in_parent", [False, True])
def test_a_long_flip_is_turned_back_with_the_motion_in_it(in_parent):
    motion, anatomy = walk()
    flipped, bone, span = motion.map(np.array), anatomy.arms[1].upper, during(motion, 2, 4)
    pair = flipped.rotations[span, bone], rotations.about(np.eye(3)[1], 3.0)
    flipped.rotations[span, bone] = rotations.multiply(*(pair[::-1] if in_parent else pair))
    restored = restore(flipped, anatomy)
    assert [each.kind for each in restored.repairs] == ["flip"]
    assert rotations.angle_between(restored.motion.rotations, motion.rotations).max() < 0.05


@pytest.mark.parametrize("shake", [0.0, 1.0])
@pytest.mark.parametrize("rate", [30.0, 120.0])
def test_a_lost_limb_is_found_and_rebuilt(shake, rate):
    motion, anatomy = walk(rate)
    span = during(motion, 2.5, 3.2)
    damaged = held(motion, anatomy.legs[0], span, shake)
    restored = restore(damaged, anatomy)
    (repair,) = restored.repairs
    assert (repair.kind, repair.bone) == ("lost", motion.skeleton.names[anatomy.legs[0].upper])
    assert error(restored.motion, motion) < 0.3 * error(damaged, motion)


def test_stepped_animation_has_no_lost_limbs():
    motion, anatomy = walk()
    stepped = motion.map(lambda values: values[np.arange(len(motion)) // 15 * 15])
    assert not restore(stepped, anatomy).repairs


def test_a_long_stretch_that_is_not_a_number_goes_through_fill():
    motion, anatomy = walk()
    holed = without(motion, hole(motion, during(motion, 2.5, 3.4)))
    assert error(restore(holed, anatomy).motion, motion) < 0.4 * error(gaps.bridged(holed), motion)


@pytest.mark.parametrize("is_body", [False, True])
def test_fill_beats_a_line_has_no_seam_and_looks_at_nothing_lost(is_body):
    motion = capture("locomotion/16_47.bvh")
    anatomy, span = find_anatomy(motion), during(motion, 1.2, 2.2)
    bones = slice(None) if is_body else motion.skeleton.subtree(anatomy.legs[0].upper)
    lost = hole(motion, span, bones)
    filled = fill(without(motion, lost), anatomy, lost)
    assert np.array_equal(filled.rotations, fill(motion, anatomy, lost).rotations)
    assert np.allclose(filled.rotations[~lost], motion.rotations[~lost], atol=1e-12)
    assert error(filled, motion) < 0.5 * error(gaps.bridged(without(motion, lost)), motion)
    ours, true = (
        length(np.diff(forward(m).heads, 2, axis=0)).max(axis=1) for m in (filled, motion)
    )
    assert ours[span.start - 3 : span.stop + 3].max() < 1.5 * true.max()
    slides = [measure_footskate(each, anatomy).mean_slide for each in (filled, motion)]
    assert slides[0] < 1.2 * slides[1]


@pytest.mark.parametrize("span", [slice(0, 20), slice(-20, None), slice(50, 51), slice(1, 30)])
def test_fill_at_the_ends_and_of_one_frame(span):
    motion, anatomy = walk()
    motion = motion.cut(45, 150)
    filled = fill(motion, anatomy, hole(motion, span))
    assert error(filled, motion, span) < 0.3
