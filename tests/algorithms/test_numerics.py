"""The shared numerics, against scipy and closed forms."""

from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.numerics.banded import difference_band, solve_banded
from smooth_and_segment.algorithms.numerics.filters import averaged, blur
from smooth_and_segment.algorithms.numerics.procrustes import nearest_rotation
from smooth_and_segment.algorithms.numerics.time_warping import WarpSearch

quick = settings(max_examples=60, deadline=None, derandomize=True)


def random_band(rng, *shape):
    band = rng.normal(size=shape)
    band[0] = 6 * len(band) + np.abs(band[0])
    return band


@pytest.mark.scipy
@quick
@given(st.integers(1, 9), st.integers(1, 200), st.booleans())
def test_banded_systems_are_solved_as_by_scipy(diagonals, rows, shared):
    linalg = pytest.importorskip("scipy.linalg")
    rng = np.random.default_rng(rows)
    band, right = random_band(rng, diagonals, rows, 3), rng.normal(size=(rows, 3))
    given_band = band[..., 0] if shared else band
    kept = given_band.copy(), right.copy()
    found = solve_banded(given_band, right)
    for column in range(3):
        factor = linalg.cholesky_banded(band[:rows, :, 0 if shared else column], lower=True)
        expected = linalg.cho_solve_banded((factor, True), right[:, column])
        np.testing.assert_allclose(found[:, column], expected, atol=1e-12)
    assert (given_band == kept[0]).all() and (right == kept[1]).all()


@quick
@given(st.integers(1, 4), st.integers(1, 50), st.integers(1, 8), st.sampled_from([(), (2,)]))
def test_bands_of_blocks_are_solved_as_their_full_matrix(diagonals, rows, width, columns):
    rng = np.random.default_rng(rows)
    band = rng.normal(size=(diagonals, rows, width, width))
    band[0] = band[0] @ band[0].swapaxes(1, 2) + 6 * diagonals * width * np.eye(width)
    right = rng.normal(size=(rows, width, *columns))
    matrix = np.zeros((rows, width, rows, width))
    for offset in range(diagonals):
        for row in range(rows - offset):
            matrix[row, :, row + offset] = band[offset, row]
            matrix[row + offset, :, row] = band[offset, row].T
    expected = np.linalg.solve(matrix.reshape(rows * width, -1), right.reshape(rows * width, -1))
    np.testing.assert_allclose(solve_banded(band, right), expected.reshape(right.shape), atol=1e-12)


@pytest.mark.parametrize("order", range(4))
def test_a_difference_band_is_the_normal_matrix_of_the_differences(order):
    weights = np.random.default_rng(0).uniform(1, 2, 12 - order)
    differences = np.diff(np.eye(12), order, axis=0)
    matrix = differences.T * weights @ differences
    for offset, diagonal in enumerate(difference_band(weights, order)):
        np.testing.assert_allclose(diagonal[: 12 - offset], np.diag(matrix, offset))


def test_a_stiff_long_system_keeps_its_precision():
    band = difference_band(np.full(50_000 - 3, 1e6), 3)
    band[0] += 1
    parabola = np.linspace(-1, 1, 50_000) ** 2  # has no third difference, so it is the solution
    np.testing.assert_allclose(solve_banded(band, parabola), parabola, atol=1e-6)


@pytest.mark.scipy
@quick
@given(st.integers(1, 60), st.sampled_from([0.5, 2.0, 7.25, 40.0]), st.sampled_from([(), (2, 3)]))
def test_the_blur_is_scipys(count, deviation, shape):
    ndimage = pytest.importorskip("scipy.ndimage")
    values = np.random.default_rng(count).normal(size=(count, *shape))
    for ends, mode in (("held", "nearest"), ("mirrored", "reflect")):
        expected = ndimage.gaussian_filter1d(values, deviation, axis=0, mode=mode)
        np.testing.assert_allclose(blur(values, deviation, ends), expected, atol=1e-12)


@pytest.mark.parametrize("ends", ["continued", "fitted"])
@pytest.mark.parametrize("deviation", [0.0, 0.1, 3.0, 50.0])
def test_steady_travel_passes_the_blur(ends, deviation):
    line = np.outer(np.arange(40), [1, -2, 0]) + 5.0
    np.testing.assert_allclose(blur(line, deviation, ends), line, atol=1e-9)


def test_fitted_ends_are_weighted_regressions():
    values, ticks = np.random.default_rng(0).normal(size=20), np.arange(20)
    weights = np.exp(-0.25 * ((ticks[:, None] - ticks) / 5) ** 2)  # polyfit squares them
    expected = [np.polyfit(ticks - at, values, 1, w=weights[at])[1] for at in ticks]
    np.testing.assert_allclose(blur(values, 5, "fitted"), expected)


def test_an_average_is_exactly_zero_beyond_its_reach_and_may_be_complex():
    impulse = np.zeros(41, complex)
    impulse[20] = 1 + 2j
    spread = averaged(impulse, 2.0)
    assert np.flatnonzero(spread).tolist() == list(range(14, 27))
    assert spread.sum() == pytest.approx(1 + 2j)


@pytest.mark.scipy
@pytest.mark.parametrize("mirror", [1, -1])
def test_the_rigid_fit_is_scipys_even_where_a_reflection_fits_better(mirror):
    rotation = pytest.importorskip("scipy.spatial.transform").Rotation
    rng = np.random.default_rng(0)
    start = rng.normal(size=(5, 8, 3))
    end = mirror * start[..., [1, 2, 0]] + rng.normal(0, 0.3, start.shape)
    expected = [
        rotation.align_vectors(*pair)[0].as_matrix() for pair in zip(end, start, strict=True)
    ]
    np.testing.assert_allclose(nearest_rotation(end.swapaxes(1, 2) @ start), expected, atol=1e-9)


@pytest.mark.parametrize("longest_stay", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_time_warping_finds_the_cheapest_of_all_paths(seed, longest_stay):
    rng = np.random.default_rng(seed)
    costs, entries, tolls = rng.random((5, 7)), rng.random(7), rng.random((2, 7))
    cheapest = {}
    for path in product(range(7), repeat=5):
        steps = np.diff(path)
        stays = max(len(list(group)) for _, group in groupby(path))
        if set(steps) <= {0, 1, 2} and stays <= longest_stay:
            moves = np.where(steps == 0, 0.1, tolls[steps - 1, path[1:]]).sum()
            total = entries[path[0]] + costs[range(5), path].sum() + moves
            cheapest[path[-1]] = min(cheapest.get(path[-1], (np.inf,)), (total, path))
    plain, traced = (WarpSearch(entries, range(1, 3), longest_stay, 0.1, t) for t in (False, True))
    for search, row in product((plain, traced), range(5)):
        assert search.add_row(costs[row], tolls * (row > 0))
    assert np.flatnonzero(np.isfinite(plain.totals)).tolist() == sorted(cheapest)
    for end, (total, path) in cheapest.items():
        assert plain.totals[end] == pytest.approx(total, abs=1e-5)
        assert plain.origins[end] == path[0]
        assert tuple(traced.path(end)[0]) == path


def test_a_warp_leaps_back_to_repeat_what_it_has_played():
    wanted, band = [1, 2, 3, 4, 2, 3, 4, 5], np.arange(7)
    leaps = np.array([band, np.minimum(band + 3, 6)]), np.outer([0, 0.5], np.ones(7))
    search = WarpSearch(np.zeros(7), range(1, 2), traced=True)
    for column in wanted:
        search.add_row(1.0 * (band != column), np.zeros((1, 7)), leaps)
    columns, leapt = search.path(5)
    assert columns.tolist() == wanted
    assert leapt.tolist() == [0, 0, 0, 0, -3, 0, 0, 0]
    assert search.totals[5] == pytest.approx(0.5)
