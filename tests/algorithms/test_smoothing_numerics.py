import numpy as np
import pytest

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.resampling import interpolate
from smooth_and_segment.algorithms.numerics.arrays import unit
from smooth_and_segment.algorithms.numerics.filters import running_mean, running_median
from smooth_and_segment.algorithms.smoothing.charts import Chart
from smooth_and_segment.algorithms.smoothing.kalman import most_probable_path
from smooth_and_segment.algorithms.smoothing.noise import identify_noise


def test_the_path_is_that_of_a_forward_and_backward_kalman_pass():
    rng = np.random.default_rng(0)
    seen, stiffness, memory = rng.normal(size=40).cumsum(), rng.uniform(1, 30, 40), 0.6
    # The state is value, velocity and noise; the sample is value plus noise, exactly.
    step, look = np.array([[1, 1, 0], [0, 1, 0], [0, 0, memory]]), np.array([1.0, 0, 1])
    mean, covariance, history = np.zeros(3), np.diag([1e7, 1e7, 1]), []
    for value, stiff in zip(seen, stiffness, strict=True):
        gain = covariance @ look / (look @ covariance @ look)
        mean = mean + gain * (value - look @ mean)
        covariance = covariance - np.outer(gain, look @ covariance)
        drive = np.outer([1, 1, 0], [1, 1, 0]) / stiff + np.diag([0, 0, 1 - memory**2])
        ahead = step @ covariance @ step.T + drive
        history.append((mean, covariance @ step.T @ np.linalg.inv(ahead)))
        mean, covariance = step @ mean, ahead
    path = [history[-1][0]]
    for mean, gain in history[-2::-1]:
        path.append(mean + gain @ (path[-1] - step @ mean))

    ones = np.ones((40, 1))
    found = most_probable_path(
        seen[:, None], ones, memory * ones[0], stiffness[:, None], ones < 0, 30
    )
    np.testing.assert_allclose(found[:, 0], np.array(path)[::-1, 0], atol=1e-4)


@pytest.mark.scipy
def test_running_statistics_match_scipy():
    ndimage = pytest.importorskip("scipy.ndimage")
    values = np.random.default_rng(0).normal(size=(30, 2))
    assert np.array_equal(
        running_median(values), ndimage.median_filter(values, (5, 1), mode="mirror")
    )
    np.testing.assert_allclose(running_mean(values, 3), ndimage.uniform_filter1d(values, 7, 0))


def test_a_chart_restores_any_rotations():
    rng = np.random.default_rng(0)
    quats, travel = unit(rng.normal(size=(50, 2, 4))), rng.normal(size=(50, 1, 3))
    chart = Chart.of(quats, travel, 30.0)
    turns, places = chart.restore(chart.curves)
    assert rotations.angle_between(turns, quats).max() < 1e-9
    np.testing.assert_allclose(places, travel)


def noise_under_motion(errors, rate):
    curves = errors + np.sin(np.arange(len(errors))[:, None] / rate * np.linspace(1, 6, 12))
    return identify_noise(curves, np.zeros(curves.shape, bool), rate)


@pytest.mark.parametrize("rate", [30.0, 120.0, 240.0])
@pytest.mark.parametrize("seconds", [1e-6, 0.03])
def test_level_and_correlation_are_identified(rate, seconds):
    memory = np.exp(-1 / (seconds * rate))
    errors = np.random.default_rng(0).normal(0, 0.02, (int(20 * rate), 12))
    for frame in range(1, len(errors)):
        errors[frame] = memory * errors[frame - 1] + np.sqrt(1 - memory**2) * errors[frame]
    noise = noise_under_motion(errors, rate)
    np.testing.assert_allclose(np.sqrt(noise.variance.mean(axis=0)), 0.02, rtol=0.2)
    np.testing.assert_allclose(noise.memory, memory, atol=0.15)


def test_upsampled_noise_is_found_below_the_top_of_the_spectrum():
    errors = interpolate(np.random.default_rng(0).normal(0, 0.02, (600, 12)), np.arange(2400) / 4)
    np.testing.assert_allclose(
        np.sqrt(noise_under_motion(errors, 120.0).variance.mean()), 0.02, 0.3
    )


def test_noise_that_ends_sharply_is_found_in_every_channel():
    slow = np.random.default_rng(0).normal(0, 0.02, (600, 12))
    errors = 4 * np.fft.irfft(np.fft.rfft(slow, axis=0), 2400, axis=0)
    levels = np.sqrt(noise_under_motion(errors, 120.0).variance.mean(axis=0))
    # The model spreads the same density over the whole spectrum, which is up to twice the level.
    assert 0.018 < levels.min() <= levels.max() < 0.05


def test_a_burst_of_noise_is_located():
    errors = np.random.default_rng(0).normal(0, 0.005, (600, 12))
    errors[300:390, :3] *= 10
    levels = np.sqrt(noise_under_motion(errors, 30.0).variance)
    np.testing.assert_allclose(levels[315:375, :3].mean(), 0.05, rtol=0.3)
    assert max(levels[:270].max(), levels[:, 3:].max()) < 0.009
