import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.crowd import fields
from smooth_and_segment.algorithms.crowd.fields import FAR
from smooth_and_segment.algorithms.crowd.grid import Grid, covered
from smooth_and_segment.algorithms.crowd.neighbours import nearest

seeds = st.integers(0, 1000)


@given(seeds, st.sampled_from([2, 3]))
def test_a_cell_that_is_partly_covered_is_full_and_no_other(seed, dimensions):
    random = np.random.default_rng(seed)
    grid = Grid.covering(np.zeros(dimensions), np.full(dimensions, 12.0), 0.5)
    triangle = random.uniform(0.1, 11.9, (3, 3))
    edges = random.dirichlet([0.3] * 3, 2000)
    points = (np.vstack([edges, random.dirichlet([1] * 3, 3000)]) @ triangle)[:, :dimensions]
    found = covered(grid, triangle[None], (0, 12))
    assert found[grid.index(points.T)].all()
    centres = grid.centres(np.flatnonzero(found)).T
    assert np.abs(centres[:, None] - points).max(axis=2).min(axis=1).max() < 0.5


def test_a_sliver_blocks_its_cell_and_a_roof_none():
    grid = Grid.covering(np.zeros(2), np.full(2, 4.0), 1.0)
    sliver = np.array([[[1.1, 2.1, 0], [1.101, 2.1, 0], [1.1, 2.1, 1]]])
    assert np.flatnonzero(covered(grid, sliver, (0.1, 1.8))).tolist() == [6]
    assert not covered(grid, sliver + np.array([0, 0, 2]), (0.1, 1.8)).any()


@pytest.mark.scipy
def test_clearance_is_the_distance_to_the_nearest_blocked_square():
    from scipy.ndimage import distance_transform_edt

    blocked = np.random.default_rng(0).random((30, 40)) < 0.01
    # On a grid twice as fine, the squares' edges and corners are points of their own.
    fine = np.zeros((61, 81), bool)
    for x, y in np.argwhere(blocked):
        fine[2 * x : 2 * x + 3, 2 * y : 2 * y + 3] = True
    expected = np.minimum(distance_transform_edt(~fine)[1::2, 1::2] / 2, 8)
    assert fields.clearance(blocked, 8) == pytest.approx(expected, abs=1e-5)


def test_travel_goes_round_a_wall_and_not_into_a_closed_room():
    costs, known = np.ones((120, 120)), np.full((120, 120), FAR)
    costs[60, :80] = costs[100, 100:] = costs[100:, 100] = FAR
    known[20, 20] = 0
    distances = fields.travel(costs, known)
    assert distances[50, 60] == pytest.approx(50, rel=0.03)
    assert distances[100, 20] == pytest.approx(2 * np.hypot(40, 60), rel=0.03)
    assert distances[110, 110] == FAR
    way = fields.descent(distances).reshape(2, 120, 120)[:, 100, 20]
    assert way == pytest.approx(np.array([-40, 60]) / np.hypot(40, 60), abs=0.05)


@given(seeds, st.sampled_from([2, 3]))
def test_neighbours_are_those_that_comparing_all_pairs_finds(seed, dimensions):
    points = np.random.default_rng(seed).uniform(-6, 6, (dimensions, 80))
    gaps = np.linalg.norm(points[:, :, None] - points[:, None], axis=0) + 99 * np.eye(80)
    expected = np.where(np.sort(gaps, axis=0) < 2.5, np.argsort(gaps, axis=0), np.arange(80))[:5]
    assert (nearest(points, 2.5, 5) == expected).all()
