from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.crowd import flight, trips
from smooth_and_segment.algorithms.crowd.guides import Target
from smooth_and_segment.algorithms.crowd.layout import Stream, lay_out
from smooth_and_segment.algorithms.crowd.network import random_weights, shipped_weights
from smooth_and_segment.algorithms.crowd.simulation import Rules, simulate
from smooth_and_segment.algorithms.crowd.steering import network_pilot
from smooth_and_segment.algorithms.crowd.trips import Timetable, Trip
from smooth_and_segment.algorithms.crowd.walking import needed
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.numerics.arrays import runs
from smooth_and_segment.benchmarks.crowd_layouts import SITES, Site, judge, planned, triangles

ORIGIN = np.zeros(2)


def goal(*point):
    return Target.still(np.array(point, float))


def steered(layout, weights=None, **rules):
    pilot = network_pilot(shipped_weights()[None] if weights is None else weights)
    return simulate(layout, pilot, Rules(**rules), 0)


@cache
def layout_of(name):
    return planned(SITES[name], 16, 0)


@cache
def paths_of(name):
    return steered(layout_of(name))


def gaps(points):
    return np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(len(points), 1)]


@pytest.mark.parametrize("name", SITES)
def test_everyone_arrives_and_keeps_clear(name):
    paths = paths_of(name)
    assert paths.arrived.all() and judge(SITES[name], paths.positions) == (1, 0, 0)
    assert min(gaps(points).min() for points in paths.positions) > 0.5


def test_the_network_needs_no_rule_and_random_weights_fail():
    site, layout = SITES["Scattered boxes"], layout_of("Scattered boxes")
    arrived, entered, close = judge(site, steered(layout, is_guarded=False).positions)
    assert (arrived, entered) == (1, 0) and close < 0.01
    weights = random_weights(np.random.default_rng(0), 1)
    assert judge(site, steered(layout, weights, is_guarded=False, longest=40).positions)[0] < 0.5


def test_a_queue_stands_or_walks_and_does_not_creep():
    paths = paths_of("Doorway")
    speeds = np.linalg.norm(np.diff(paths.positions, axis=0), axis=2) / paths.tick
    assert max(len(runs(each > 0)) for each in speeds.T) > 1
    assert np.mean(speeds[speeds > 0] < 0.25) < 0.1


def test_streams_pass_each_other_in_a_corridor():
    walls = ((9, 2.5, 10, 0.3), (9, -2.5, 10, 0.3))
    site = Site(walls, (((0, 0, 5, 5), (18, 0)), ((18, 0, 5, 5), (0, 0))))
    assert judge(site, steered(planned(site, 30, 0)).positions) == (1, 0, 0)


def test_a_crowd_gathers_without_a_hole_in_its_middle():
    ends = steered(lay_out([], [Stream(25, triangles((0, 0, 18, 18)), None)], 2, 0)).positions[-1]
    radii = np.linalg.norm(ends - ends.mean(axis=0), axis=1)
    assert radii.min() < 0.8 and radii.max() < 4 and gaps(ends).min() > 0.5


def test_followers_go_the_leaders_way_and_not_straight_to_its_end():
    leader = Target(np.array([0, 10, 20.0]), np.array([[3, 0], [9, 7], [15, 0.0]]))
    paths = steered(lay_out([], [Stream(8, ORIGIN, leader)], 2, 0))
    assert paths.positions[..., 1].max(axis=0).min() > 3.5
    assert np.linalg.norm(paths.positions[-1] - (15, 0), axis=1).max() < 4


def test_a_flock_flies_over_a_wall():
    wall = triangles((6, 0, 1, 24)) * (1, 1, 6) - (0, 0, 10)
    paths = steered(lay_out([wall], [Stream(10, np.zeros(3), goal(12, 0, 0))], 3, 0))
    over = paths.positions[np.abs(paths.positions[..., 0] - 6) < 0.5]
    assert paths.arrived.all() and len(over) and (over[:, 2] > 2).all()


def room(x):
    return [(x - 2, 0, 0.2, 4), (x + 2, 0, 0.2, 4), (x, 2, 4, 0.2), (x, -2, 4, 0.2)]


@pytest.mark.parametrize(
    ("boxes", "stream", "message"),
    [
        (room(9), Stream(5, ORIGIN, goal(9, 0)), "goal is inside an obstacle or walled in"),
        (room(0), Stream(5, ORIGIN, goal(9, 0)), "start is inside an obstacle or walled in"),
        ([(9, 0, 3, 3)], Stream(5, ORIGIN, goal(9, 0)), "goal is inside an obstacle"),
        ([(0, 0, 3, 3)], Stream(5, ORIGIN, goal(9, 0)), "start is inside an obstacle"),
        (room(0), Stream(50, ORIGIN, goal(1, 0)), "room for about"),
        ([], Stream(50, triangles((0, 0, 2, 2)), goal(9, 0)), "room for about"),
        ([], Stream(5, ORIGIN, goal(1e5, 0)), "too large a space"),
    ],
)
def test_what_cannot_work_is_refused_before_anyone_moves(boxes, stream, message):
    with pytest.raises(UserError, match=message):
        lay_out([triangles(box) for box in boxes], [stream], 2, 0)


def test_trips_and_their_curves_keep_to_the_plan():
    paths = paths_of("Scattered boxes")
    times = paths.tick * np.arange(len(paths.positions))
    for trip, points in zip(trips.trips_of(paths, 0), paths.positions.swapaxes(0, 1), strict=True):
        assert np.linalg.norm(trip.at(times)[:, :2] - points, axis=1).max() < 0.08
    knots = trips.bezier(trip.line)
    middles = (knots[:-1, 1] + 3 * knots[:-1, 2] + 3 * knots[1:, 0] + knots[1:, 1]) / 8
    assert len(knots) < 20
    assert np.linalg.norm(middles[:, None] - trip.line, axis=2).min(axis=1).max() < 0.06


@given(st.floats(0.5, 20))
def test_a_longer_line_keeps_the_speeds_and_the_waits(distance):
    table = Timetable(np.array([0, 1, 3, 5, 6.0]), np.array([0, 0, 2, 2, 4.0])).over(distance)
    assert np.diff(table.distances) / np.diff(table.times) == pytest.approx([0, 1, 0, 2])
    assert np.diff(table.times)[::2] == pytest.approx([1, 2])
    assert table.distances[-1] == pytest.approx(distance)


@pytest.mark.parametrize("side", [1, -1])
def test_a_flier_points_along_a_helix_and_banks_inwards(side):
    angles = np.linspace(0, 9, 400)
    line = np.column_stack([3 * np.cos(angles), side * 3 * np.sin(angles), angles])
    trip, times = Trip(line, Timetable.steady(28, 3), 0), np.arange(1, 8, 0.04)
    turns, places = flight.attitudes(trip, times), trip.at(times)
    nose, back = (rotations.rotate(turns, np.array(axis)) for axis in ([0, -1.0, 0], [0, 0, 1.0]))
    assert nose[1:-1] == pytest.approx(np.gradient(places, times, axis=0)[1:-1] / 3, abs=0.02)
    assert ((back * places)[:, :2].sum(axis=1) < -0.3).all()


@given(st.integers(2, 200))
def test_the_keys_that_are_left_out_change_nothing(count):
    samples = np.arange(count)
    values = np.column_stack([np.sin(np.minimum(samples, 30)), samples * 1e-3])
    kept = np.flatnonzero(needed(values, 1e-4)[:, 0])
    assert np.interp(samples, kept, values[kept, 0]) == pytest.approx(values[:, 0], abs=1e-4)
    assert len(kept) <= 38 + count / 32
