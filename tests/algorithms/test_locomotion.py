"""Steps found in examples and put together anew, judged by the path, the speed and the feet."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.blending.measures import jolt
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import locomotion_examples, perform
from smooth_and_segment.algorithms.demo.walking import STEP_LENGTH, STEP_TIME
from smooth_and_segment.algorithms.feet.contacts import foot_points
from smooth_and_segment.algorithms.locomotion import graph
from smooth_and_segment.algorithms.locomotion.analysis import analyse
from smooth_and_segment.algorithms.locomotion.following import Course, follow_path
from smooth_and_segment.algorithms.locomotion.pieces import Gait
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.captures import capture
from support.forms import apart, joint, varied
from support.gaits import skid, turned


@cache
def examples(*names):
    motions = {
        name: each for name, each in locomotion_examples().items() if name in (names or [name])
    }
    anatomy = find_anatomy(motions["walk"])
    return graph.build(
        [c for n, each in motions.items() for c in analyse(n, each, anatomy)], anatomy
    )


def follow(line, speed, names=(), **options):
    return follow_path(examples(*names), Course(np.array(line), np.array([speed]), **options), 30.0)


def track(motion):
    """The hips over the floor, as complex numbers."""
    return joint(motion, "Hips")[:, :2] @ (1, 1j)


def speed_between(motion, near, far):
    distances = np.abs(track(motion) - track(motion)[0])
    return (
        (far - near) * motion.rate / np.ptp(np.flatnonzero((near < distances) & (distances < far)))
    )


def test_the_steps_of_a_walk_have_its_length_and_time_on_alternate_feet():
    motion = perform(["walk"])
    clip, mirrored = analyse("Walk", motion, anatomy := find_anatomy(motion))
    steady = [piece for piece in clip.cutting.pieces if piece.kind == (Gait.WALK, Gait.WALK)][1:-1]
    assert len(steady) >= 5
    assert all(a.foot != b.foot for a, b in pairwise(steady))
    assert np.median([piece.duration for piece in steady]) == pytest.approx(STEP_TIME, rel=0.03)
    speed = anatomy.size * np.median([piece.speed for piece in steady])
    assert speed == pytest.approx(STEP_LENGTH / STEP_TIME, rel=0.03)
    feet = [[piece.foot for piece in each.cutting.pieces] for each in (clip, mirrored)]
    assert all(a != b for a, b in zip(*feet, strict=True))


@pytest.mark.parametrize(("speed", "flies"), [(1.1, False), (2.7, True)])
def test_a_line_is_followed_to_its_end_at_the_speed_asked_for(speed, flies):
    done = follow([0, 14], speed)
    hips = track(done.motion)
    assert not done.notes and abs(hips[0]) < 0.1 and abs(hips[-1] - 14) < 0.2
    assert np.abs(hips.imag).max() < 0.08
    assert speed_between(done.motion, 4, 10) == pytest.approx(speed, rel=0.05)
    toes = np.array([joint(done.motion, f"Toe.{side}") for side in "LR"])
    heights = toes[..., 2] - joint(perform(["wave"]), "Toe.L")[0, 2]
    assert heights.min() > -0.005 and (heights.min(axis=0) > 0.04).any() == flies
    down = (heights[:, 1:] < 0.001) & (heights[:, :-1] < 0.001)
    slides = np.linalg.norm(np.diff(toes, axis=1), axis=-1)[down]
    assert down.mean() > 0.15 and np.median(slides) < 0.001


@settings(max_examples=4)
@given(st.floats(2, 4), st.floats(-3, 3), st.sampled_from([-1, 1]))
def test_an_arc_is_followed_facing_along_it(radius, start, way):
    line = radius * np.exp(1j * (start + way * np.linspace(0, 2.5, 60)))
    motion = follow(line, 1.1).motion
    hips = track(motion)
    assert np.abs(np.abs(hips) - radius).max() < 0.12 and abs(hips[-1] - line[-1]) < 0.25
    left = (joint(motion, "Thigh.L") - joint(motion, "Thigh.R"))[:, :2] @ (1, 1j)
    assert np.degrees(np.abs(np.angle(left / (-way * hips)))).max() < 20


def test_what_the_examples_lack_is_said_with_the_speed_that_was_reached():
    done = follow([0, 12], 4.0, ["walk"], gait=Gait.RUN)
    assert "no run" in done.notes[0]
    assert f"{examples('walk').speeds()[1]:.3g}" in done.notes[1]
    assert speed_between(done.motion, 3, 9) == pytest.approx(examples("walk").speeds()[1], rel=0.06)


@pytest.mark.parametrize(("end", "speed", "cause"), [(0.1, 1.0, "shorter"), (5, 0.0, "too low")])
def test_a_course_that_cannot_be_walked_is_refused(end, speed, cause):
    with pytest.raises(UserError, match=cause):
        follow([0, end], speed)


@varied
def test_a_path_is_followed_alike_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def followed(motion, scale):
        anatomy = find_anatomy(motion)
        examples = graph.build(analyse("Walk", motion, anatomy), anatomy)
        course = Course(scale * np.array([0, 3, 5 + 1j]), np.array([scale]))
        return follow_path(examples, course, 30.0).motion.cut(0, 40)

    assert apart(followed, rate, scale, seed) < 0.03


def test_a_real_run_neither_skids_nor_limps_nor_pops_at_a_corner():
    motions = [capture(f"locomotion/16_{number}.bvh") for number in (35, 36, 41, 43, 45, 55, 56)]
    anatomy = find_anatomy(motions[0])
    clips = [clip for motion in motions for clip in analyse("", motion, anatomy)]
    course = Course(np.array([0, 14, 14 + 14j]), np.array([2.9]))
    poses = forward(follow_path(graph.build(clips, anatomy), course, 30.0).motion)
    feet = foot_points(poses, anatomy)
    assert skid(feet, 30) < 0.05
    fastest = np.linalg.norm(np.diff(feet[70:130, 1::2], axis=0), axis=2).max(axis=0)
    assert fastest[0] == pytest.approx(fastest[1], rel=0.05)
    usual = np.median([jolt(forward(clip.motion).heads[:, 1:], 60) for clip in clips])
    assert jolt(poses.heads[:, 1:], 30) < usual


def test_an_arm_that_carries_something_is_not_blended_with_its_mirror_image():
    motion = turned(perform(["walk"]), "Forearm.L", np.array(1.3))
    anatomy = find_anatomy(motion)
    carrying = graph.build(analyse("Bag", motion, anatomy), anatomy)
    done = follow_path(carrying, Course(np.array([0, 6]), np.array([1.0])), 30.0).motion

    def uneven(each):
        return np.median(joint(each, "Hand.L")[:, 2] - joint(each, "Hand.R")[:, 2])

    assert abs(uneven(motion)) > 0.1 and uneven(done) == pytest.approx(uneven(motion), rel=0.2)


@pytest.mark.parametrize(("pauses", "idles"), [(2, 0), (3, 3)])
def test_one_who_paces_and_pauses_gives_idles_though_mostly_walking(pauses, idles):
    motion = perform(["walk", "walk", "wave"] * pauses, 24.0)
    clips = analyse("", motion, anatomy := find_anatomy(motion))
    assert sum(end - start for start, end in clips[0].cutting.stands) < motion.duration / 2
    assert len(graph.build(clips, anatomy).idles) == idles
