"""Whole takes through `analyse` and `segment`."""

import json
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import demo_take, perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton, concatenate
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.algorithms.segmentation import descriptors, kinds
from smooth_and_segment.algorithms.segmentation.analysis import analyse
from smooth_and_segment.algorithms.segmentation.segmenter import find_cycles, segment
from smooth_and_segment.algorithms.segmentation.settings import Method, SegmentSettings
from support.captures import capture, capture_path

LABELS = ["Walk", "Jump", "A", "B", "Walk"]
demo = cache(demo_take)


def analysed(motion, method=Method.NEIGHBOURS):
    return analyse(motion, find_anatomy(motion), method)


@cache
def demo_analysis(method):
    return analysed(demo().motion, method)


def labels(result):
    return [behaviour.label for behaviour in result.behaviours]


def cuts(result):
    return [behaviour.cut for behaviour in result.behaviours[1:]]


def chain(angles, axes, rate=30.0):
    """Bones in a row, which turn by `angles` (frames, bones) about `axes` (frames, 3)."""
    count = angles.shape[1]
    along = np.tile([0.0, 0.3, 0.0], (count, 1))
    names = [f"b{bone}" for bone in range(count)]
    skeleton = Skeleton.from_bones(names, range(-1, count - 1), along, along)
    motion = Motion.at_rest(skeleton, rate, len(angles)).map(np.array)
    motion.rotations[:, 1:] = rotations.from_rotvec(angles[..., None] * axes[:, None])
    return motion


@pytest.mark.parametrize("method", Method)
def test_the_demo_is_five_behaviours_and_the_walk_returns(method):
    result = segment(demo_analysis(method))
    assert labels(result) == LABELS
    assert cuts(result) == pytest.approx(demo().cuts, abs=1.0 if method is Method.PAPER else 0.8)
    assert result.duration == demo().motion.duration
    assert all(behaviour.transition > 0 for behaviour in result.behaviours[1:])
    assert len(result.behaviours[0].cycles) >= 4


@settings(max_examples=5)
@given(st.sampled_from([24.0, 29.97, 100.0]), st.sampled_from([0.01, 100.0]), st.integers(0, 99))
def test_rate_units_heading_signs_and_names_do_not_matter(rate, scale, seed):
    rng = np.random.default_rng(seed)
    motion = resample(demo().motion, rate)
    placement = np.eye(4)
    placement[:3, :3] = scale * rotations.to_matrix(
        rotations.about(np.eye(3)[2], rng.uniform(0, 6))
    )
    placement[:3, 3] = 50 * scale * rng.normal(size=3)
    names = ("", *(f"骨{bone}" for bone in range(1, len(motion.skeleton))))
    changed = replace(
        motion,
        skeleton=replace(motion.skeleton, placement=placement, names=names),
        rotations=motion.rotations * rng.choice([-1, 1], (*motion.rotations.shape[:2], 1)),
    )
    result = segment(analysed(changed))
    assert labels(result) == LABELS
    assert cuts(result) == pytest.approx(cuts(segment(demo_analysis(Method.NEIGHBOURS))), abs=0.5)


def test_a_hundred_restless_fingers_do_not_outvote_the_body():
    motion = demo().motion
    old, extra = motion.skeleton, 100
    hands = [arm.end for arm in find_anatomy(motion).arms]
    small = np.tile([0.0, 0.02, 0.0], (extra, 1))
    skeleton = Skeleton(
        (*old.names, *(f"finger{index}" for index in range(extra))),
        (*old.parents, *hands * (extra // 2)),
        np.vstack([old.rest_rotations, np.tile(rotations.IDENTITY, (extra, 1))]),
        np.vstack([old.rest_offsets, small]),
        np.vstack([old.tips, small]),
    )
    grown = Motion.at_rest(skeleton, motion.rate, len(motion)).map(np.array)
    grown.rotations[:, : len(old)] = motion.rotations
    grown.translations[:, : len(old)] = motion.translations
    curl = np.sin(np.arange(len(motion)) / motion.rate)
    grown.rotations[:, len(old) :] = rotations.about(np.eye(3)[0], curl)[:, None]
    assert labels(segment(analysed(grown))) == LABELS


def test_a_t_pose_first_frame_is_no_segment():
    motion = demo().clean.cut(120)
    posed = concatenate([Motion.at_rest(motion.skeleton, motion.rate), motion])
    analysis = analysed(posed)
    assert labels(segment(analysis)) == LABELS
    assert analysis.descriptors.hard_cuts == ()
    assert np.abs(analysis.descriptors.velocity[:5]).max() < 2


@pytest.mark.parametrize("method", Method)
def test_a_hard_cut_is_exact_and_has_no_transition(method):
    walk = demo().clean.cut(60, 390)
    result = segment(analysed(concatenate([walk, walk]), method))
    assert labels(result) == ["Walk", "Walk"]
    assert cuts(result) == pytest.approx([walk.duration], abs=1 / walk.rate)
    assert result.behaviours[1].transition == 0


def test_a_dropout_is_no_hard_cut():
    walk = demo().clean.cut(60, 390)
    frames = np.arange(len(walk))
    frames[150:162] = 149
    assert labels(segment(analysed(walk.map(lambda values: values[frames])))) == ["Walk"]


def test_reading_in_chunks_changes_nothing(monkeypatch):
    monkeypatch.setattr(descriptors, "CHUNK", 2000)
    chunked, whole = (
        analysed(demo().motion).descriptors,
        demo_analysis(Method.NEIGHBOURS).descriptors,
    )
    assert chunked.points == pytest.approx(whole.points, abs=1e-4)
    assert chunked.velocity == pytest.approx(whole.velocity, abs=1e-3)


def test_a_kind_is_remembered_from_chapter_to_chapter(monkeypatch):
    monkeypatch.setattr(kinds, "CHAPTER", 200)
    motion = perform(["walk", "jump", "wave", "squat"] * 3, rate=30.0)
    assert labels(segment(analysed(motion))) == LABELS[:4] * 3


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("count", [1, 2, 4, 6])
def test_the_number_of_kinds_can_be_given(method, count):
    result = segment(demo_analysis(method), SegmentSettings(behaviours=count))
    assert len(set(labels(result))) == count


def test_detail_gives_fewer_or_more_segments():
    analysis = demo_analysis(Method.NEIGHBOURS)
    fewer, usual, more = (len(labels(segment(analysis, SegmentSettings(d)))) for d in (-1, 0, 1))
    assert fewer < usual < more


@settings(max_examples=40)
@given(st.sampled_from(Method), st.floats(-1, 1), st.integers(0, 40), st.floats(0, 50))
def test_any_settings_tile_the_take_and_keep_the_shortest_length(method, detail, count, shortest):
    analysis = demo_analysis(method)
    result = segment(analysis, SegmentSettings(detail, count, shortest))
    assert min(np.diff(result.spans()).ravel()) >= min(shortest, analysis.duration) - 1e-5
    assert all(part.end > part.start for part in result.segments())
    assert all(a != b for a, b in pairwise(labels(result)))
    assert len(set(labels(result))) <= (count or np.inf)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("frames", [1, 2, 3, 7, 14, 31, 400])
@pytest.mark.parametrize("body", [True, False])
def test_nothing_moving_is_one_behaviour_without_cycles(method, frames, body):
    bone = chain(np.zeros((frames, 1)), np.zeros((frames, 3)))
    motion = Motion.at_rest(demo().motion.skeleton, 30.0, frames) if body else bone
    analysis = analysed(motion, method)
    (only,) = segment(analysis).behaviours
    assert only.cycles == find_cycles(analysis, 5, 2) == find_cycles(analysis, -1, 99) == ()


@pytest.mark.parametrize("bones", [1, 3])
def test_one_bone_and_an_arm_alone_are_segmented(bones):
    times = np.arange(0, 18, 1 / 30)
    axes = np.where((np.abs(times - 9) < 3)[:, None], [1.0, 0, 0], [0, 0, 1.0])
    swing = np.tile(0.6 * np.sin(2 * np.pi * times)[:, None], bones)
    result = segment(analysed(chain(swing, axes)))
    assert labels(result) == ["A", "B", "A"]
    assert cuts(result) == pytest.approx([6, 12], abs=0.8)
    assert np.diff(result.behaviours[0].cycles) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("method", Method)
def test_progress_rises_to_one(method):
    motion, analysing, segmenting = demo().motion, [], []
    analysis = analyse(motion, find_anatomy(motion), method, analysing.append)
    segment(analysis, progress=segmenting.append)
    for seen in (analysing, segmenting):
        assert np.diff(seen).min() > -1e-9
        assert seen[-1] == pytest.approx(1)


def test_a_real_take_is_cut_where_the_reference_is():
    truth = json.loads(capture_path("takes/labels.json").read_text())["86_01"]
    result = segment(analysed(capture("takes/86_01.bvh")))
    assert labels(result) == ["Walk", "Jump", "Walk", "A", "Walk", "B", "A"]
    assert cuts(result) == pytest.approx([row["end"] for row in truth[:-1]], abs=0.9)


@pytest.mark.parametrize(
    "name", ["locomotion/16_32", "exporters/markerless_idle", "exporters/figure_eight"]
)
def test_a_real_single_behaviour_stays_one(name):
    assert len(segment(analysed(capture(f"{name}.bvh"))).behaviours) == 1


@pytest.mark.parametrize("name", ["styles/91_17", "styles/142_14", "actions/143_32"])
def test_a_quick_walk_is_not_named_a_run(name):
    assert "Run" not in labels(segment(analysed(capture(f"{name}.bvh"))))
