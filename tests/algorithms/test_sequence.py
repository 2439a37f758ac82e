from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.blending.loops import make_loop
from smooth_and_segment.algorithms.blending.measures import jolt
from smooth_and_segment.algorithms.blending.sequence import Clip, arrange
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.cycles import repeated
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import find_contacts
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton

WALK = perform(["walk"], 30.0)
BODY = find_anatomy(WALK)


def clip(motion, name="clip", blend=None):
    return Clip(motion, BODY, find_contacts(motion, BODY), name, blend)


def test_strips_meet_exactly_and_never_overlap():
    motions = [
        WALK.cut(45, 85),
        perform(["jump"], 30.0),
        WALK.cut(60, 100),
        perform(["wave"], 30.0),
    ]
    reports = []
    arrangement = arrange([clip(motion) for motion in motions * 2], reports.append)
    played, end = arrangement.played(), 0
    assert reports == sorted(reports)
    assert np.array_equal(arrangement.placed[0].motion.translations, motions[0].translations)
    for earlier, join, later in zip(
        arrangement.placed, arrangement.joins, arrangement.placed[1:], strict=False
    ):
        assert join.at >= end
        end = join.at + join.length
        leaves = earlier.at + earlier.last - earlier.first
        assert (leaves, later.at) == ((end, join.at) if join.motion is None else (join.at, end))
        for placed, at in ((earlier, join.at), (later, end)):
            sample = placed.first + at - placed.at
            assert np.allclose(played.rotations[at], placed.motion.rotations[sample], atol=1e-6)
            if join.motion is not None:
                for ours, theirs in zip(join.motion.arrays(), placed.motion.arrays(), strict=True):
                    assert np.allclose(ours[at - join.at], theirs[sample], atol=1e-6)
    assert len(played) > 0.6 * 2 * sum(map(len, motions))


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loop_repeats_exactly(in_place):
    loop = make_loop(WALK.cut(45, 135), BODY, None, in_place).motion
    arrangement = arrange([clip(loop)] * 3)
    assert [join.length for join in arrangement.joins] == [0, 0]
    assert np.allclose(forward(arrangement.played()).heads, forward(repeated(loop, 3)).heads)


@pytest.mark.parametrize("shared", [0, 1, 12])
def test_clips_that_follow_in_a_take_join_without_change(shared):
    played = arrange([clip(WALK.cut(0, 80 + shared)), clip(WALK.cut(80))]).played()
    assert np.allclose(forward(played).heads, forward(WALK).heads, atol=1e-3)


def test_they_do_so_after_a_move_to_the_origin_too():
    later = replace(ground_plane.to_origin(WALK.cut(80), BODY), start=0.0)
    played = arrange([clip(WALK.cut(0, 80)), clip(later)]).played()
    assert np.allclose(forward(played).heads, forward(WALK).heads, atol=0.03)


@pytest.mark.parametrize("first", [80, 50])
def test_the_way_a_later_clip_faces_changes_nothing(first):
    earlier, later = clip(WALK.cut(0, 80)), WALK.cut(first)
    turned = ground_plane.moved(
        later, ground_plane.travellers(later, BODY, BODY.hips), BODY.up, 2.0, np.ones(3) - BODY.up
    )
    plain, result = (arrange([earlier, clip(each)]) for each in (later, turned))
    assert np.allclose(forward(result.played()).heads, forward(plain.played()).heads, atol=0.03)
    assert (result.joins[0].motion is None) == (plain.joins[0].motion is None)


@pytest.mark.parametrize("blend", [0.0, 0.2, 1.0])
def test_a_blend_time_is_kept(blend):
    arrangement = arrange([clip(WALK.cut(0, 120)), clip(WALK.cut(40), blend=blend)])
    assert arrangement.joins[0].length == round(30 * blend)


def test_an_arm_on_a_base_is_blended_and_not_moved():
    along = np.array([[0, 1.0, 0]] * 2)
    skeleton = Skeleton.from_bones(["a", "b"], [-1, 0], along * [[0], [1]], along)

    def swing(middle):
        angles = np.zeros((90, 3, 3))
        angles[:, 1:, 2] = middle + 0.4 * np.sin(np.arange(90) / 5)[:, None]
        motion = replace(
            Motion.at_rest(skeleton, 30.0, 90), rotations=rotations.from_rotvec(angles)
        )
        return Clip(motion, find_anatomy(motion), None, "swing")

    clips = swing(0.0), swing(0.5)
    arrangement = arrange(clips)
    assert np.allclose(arrangement.placed[1].motion.rotations, clips[1].motion.rotations)
    played, source = (forward(m).tails() for m in (arrangement.played(), clips[0].motion))
    assert jolt(played, 30.0) < 1.5 * jolt(source, 30.0)


def test_one_clip_plays_as_it_is():
    assert np.array_equal(arrange([clip(WALK)]).played().translations, WALK.translations)


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (clip(WALK.cut(60, 61), "Odd"), '"Odd" is too short'),
        (clip(WALK.cut(60, 64), "Odd"), '"Odd" is too short'),
        (clip(WALK.cut(60, 90), "Odd", blend=2.0), '"Odd" is too short.*shorten'),
        (clip(replace(WALK, rate=24.0), "Odd"), '"Odd" has another skeleton or rate'),
    ],
)
def test_a_clip_that_cannot_be_joined_is_named(odd, message):
    with pytest.raises(UserError, match=message):
        arrange([clip(WALK), odd])


def test_an_empty_sequence_is_told_so():
    with pytest.raises(UserError, match="add a clip"):
        arrange([])
