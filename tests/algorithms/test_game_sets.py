"""Choosing, naming, cutting and checking the clips of a game set."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.blending.settings import Carried
from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import find_contacts
from smooth_and_segment.algorithms.feet.floor import Floor
from smooth_and_segment.algorithms.game_sets.choosing import Plan, clip_names, plan_clips
from smooth_and_segment.algorithms.game_sets.cutting import Cut, cut_clip
from smooth_and_segment.algorithms.game_sets.finishing import Stage, finish
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.resampling import sample
from smooth_and_segment.algorithms.segmentation.model import Behaviour, Segmentation
from support.gaits import walk

BODY = find_anatomy(walk())
STAGE = Stage(np.zeros(3), Floor(), None, 1.0, Carried(), in_place=False)


def planned(title, *labels, motion=None, corrected=False):
    motion = motion or walk()
    step = motion.duration / len(labels)
    behaviours = (Behaviour(b, n * step, corrected=corrected) for n, b in enumerate(labels))
    cuts = Segmentation(tuple(behaviours), motion.duration)
    return [(plan.name, plan.loops) for plan in plan_clips(motion, BODY, cuts, title)]


@pytest.mark.parametrize(
    ("title", "labels", "expected"),
    [
        ("16_15", ["Walk"], [("Walk", True)]),
        ("Take 001", ["Walk", "Kick", "Walk"], [("Walk", True), ("Kick", False)]),
        ("0042", ["Walk 2", "A"], [("Walk", True), ("Move", False)]),
        ("sneak_fwd", ["Idle", "A", "Idle"], [("Idle", True), ("sneak_fwd", True)]),
        ("RunningFast", ["Jump"], [("RunningFast", True)]),
        ("walk_stop", ["Walk"], [("walk_stop", False)]),
        ("walk_to_run", ["Walk", "Run"], [("walk_to_run", False)]),
        ("sword slash", ["Idle", "A", "Wave"], [("Idle", True), ("sword slash", False)]),
        ("jump_loop", ["Jump"], [("jump_loop", True)]),
        ("歩く", ["Walk"], [("歩く", True)]),
    ],
)
def test_names_and_what_loops(title, labels, expected):
    assert planned(title, *labels) == expected


def test_a_name_given_by_hand_wins_over_the_files():
    assert planned("session_walks", "Limp", corrected=True) == [("Limp", True)]


def test_a_short_take_also_gives_its_turn_or_its_stop():
    turning = replace(perform(["walk left"], 30.0).cut(45, 165), start=0.0)
    assert planned("01", "Walk", motion=turning) == [("Walk", True), ("Walk Turn Left", False)]
    assert planned("01", "Walk", motion=perform(["walk"], 30.0).cut(-100))[1][0] == "Walk Stop"


def test_names_are_safe_and_differ_in_any_case():
    names = [*clip_names(["Walk", "walk", "Walk 2", 'a "b"/c', "...", "é" * 99])]
    assert names == ["Walk", "Walk_2", "Walk_2_2", "A_b_c", "Move", "É" + "é" * 23]


def clip_of(motion, rate=30.0, **plan):
    plan = Plan("Clip", ((0, motion.duration),), **plan)
    return cut_clip(motion, BODY, find_contacts(motion, BODY), plan, rate, cycles=1)


@pytest.mark.parametrize("rate", [24.0, 60.0])
def test_one_jump_of_several_is_cut_between_the_crouches(rate):
    cut = clip_of(perform(["jump"], rate), loops=False, is_excerpt=True)
    facts = finish(cut.motion, BODY, cut, STAGE)
    assert [len(foot) for foot in facts.footfalls] == [1, 1] and facts.motion.rate == 30
    heights = forward(facts.motion).heads[:, BODY.hips, 2]
    assert heights.max() > heights[[0, -1]].max() + 0.1
    assert heights[[0, -1]].min() > heights.min() + 0.1


def test_a_held_squat_runs_from_standing_to_standing():
    squats = perform(["squat"], 30.0)
    heights = forward(squats).heads[:, BODY.hips, 2]
    low = int(heights.argmin())
    high = low - 40 + int(heights[low - 40 : low].argmax())
    held = sample(squats, np.interp(range(181), [45, 70, 110, 135], [high, low, low, high]))
    parts = (("Idle", 0.0), ("Squat", 2.0), ("Idle", 4.0))
    cuts = Segmentation(tuple(Behaviour(*part, transition=1.6) for part in parts), held.duration)
    idle, plan = plan_clips(held, BODY, cuts, "01")
    assert idle.is_spare and not plan.is_spare
    cut = cut_clip(held, BODY, find_contacts(held, BODY), plan, 30.0, cycles=1)
    played = forward(cut.motion).heads[:, BODY.hips, 2]
    assert played[[0, -1]].min() > heights[high] - 0.02 and played.min() < heights[low] + 0.01


def test_speed_and_turning_rate_are_those_of_the_path():
    straight = walk()
    angles = np.linspace(0, 1, len(straight))
    steps = np.diff(ground_plane.level(forward(straight).heads[:, BODY.hips], BODY.up))
    path = np.r_[0, np.cumsum(steps * np.exp(1j * angles[1:]))]
    turned = ground_plane.moved(straight, [BODY.hips], BODY.up, angles, np.zeros(3))
    heads = forward(turned).heads[:, BODY.hips] * (0, 0, 1) + ground_plane.spatial(path, BODY.up)
    curve = ground_plane.posed(turned, BODY.hips, heads)
    facts = finish(curve, BODY, Cut(curve, (0, 4), None), replace(STAGE, unit=2.0))
    assert facts.turning_rate == pytest.approx(1 / 4, rel=0.15)
    assert facts.speed == pytest.approx(2 * abs(steps.sum()) / 4, rel=0.03)
    assert facts.velocity[0] > facts.velocity[1] > 0.3


def faults(motion, cut):
    return " ".join(finish(motion, BODY, cut, STAGE).faults)


def test_a_good_loop_has_no_fault_and_each_spoilt_one_is_told():
    cut = clip_of(walk(), loops=True)
    loop, share = cut.motion, np.linspace(0, 1, len(cut.motion))

    def shifted(shift):
        return ground_plane.moved(loop, [BODY.hips], BODY.up, 0.0, shift)

    assert not faults(loop, cut)
    assert "above the floor" in faults(shifted(np.array([0, 0, 0.1])), cut)
    assert "off the way ahead" in faults(shifted(share[:, None] * (0.6, 0, 0)), cut)
    limp = sample(loop, np.interp(share, [0, 0.4, 1], [0, 0.07, 1]) * (len(loop) - 1))
    assert "not halfway" in faults(limp, cut)
    rough = replace(cut.loop, stretch=replace(cut.loop.stretch, cost=1.0, gap=0.2))
    assert "bent to close" in faults(loop, replace(cut, loop=rough))


def test_a_one_shot_that_slides_or_is_cut_off_is_told():
    stride = walk()
    skating = replace(stride, translations=stride.translations * [1.5, 1, 1.5])
    assert "slides" in faults(skating, Cut(skating, (0, 4), None))
    assert "mid-movement" in faults(stride, Cut(stride, (0, 4), None, is_excerpt=True))
