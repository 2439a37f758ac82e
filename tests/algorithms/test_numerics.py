"""The shared numerics, against scipy and closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.numerics.banded import difference_band, solve_banded
from smooth_and_segment.algorithms.numerics.filters import averaged, blur
from smooth_and_segment.algorithms.numerics.procrustes import nearest_rotation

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
