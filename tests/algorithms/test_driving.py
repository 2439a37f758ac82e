"""Drive, judged by the poses that it shows while it is steered."""

from functools import cache

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.constraints.displacement import poses_at
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.contacts import foot_points
from smooth_and_segment.algorithms.locomotion import controls, graph
from smooth_and_segment.algorithms.locomotion.analysis import analyse
from smooth_and_segment.algorithms.locomotion.driving import Drive, Wish
from smooth_and_segment.algorithms.locomotion.posing import OPEN_FLOOR
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.gaits import joints, skid


@cache
def examples():
    anatomy = find_anatomy(motion := perform(["walk left"]))
    return graph.build(analyse("Walk", motion, anatomy), anatomy)


def driver():
    return Drive(examples(), OPEN_FLOOR, 0j, 0.0)


@pytest.mark.parametrize("moment", [2.0, 2.15, 2.3, 2.45])
@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 1j), (1, 0)])
def test_the_body_answers_within_150_ms_and_without_a_jump(before, after, moment):
    def shown(wish):
        drive = driver()
        drive.advance(0, before)
        for second in (moment, moment + 0.15):
            drive.advance(second, wish)
            motion, sample = drive.pose(second)
            yield forward(poses_at(motion, np.array([sample]))).heads[0, 1:]

    now, soon = np.linalg.norm(np.subtract([*shown(before)], [*shown(after)]), axis=2).max(axis=1)
    assert now < 0.02 and soon > now + 0.01


def test_a_restless_stick_leaves_the_feet_planted_and_replays_as_it_was_driven():
    live, again = driver(), driver()
    for second in np.arange(0, 6, 1 / 30):
        live.advance(second, (1 + 0.3 * np.sin(5 * second)) * np.exp(1j * np.sin(2 * second)))
    again.replay([*live.wishes, Wish(live.time, 0j)])
    motion = live.finish(30.0).motion
    assert skid(foot_points(forward(motion), examples().anatomy), 30) < 0.02
    assert np.abs(joints(motion) - joints(again.finish(30.0).motion)).max() < 1e-6


def test_a_stick_has_a_dead_zone_and_goes_faster_the_further_it_is_tilted():
    rest, half, full = (controls.tilted(examples(), 1j * tilt) for tilt in (0.1, 0.5, 1))
    assert rest == 0 and examples().speeds()[0] < half.imag < full.imag
    assert full == pytest.approx(1j * examples().usual_speed(examples().gaits[-1]))
