import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.captures import capture
from support.swinging import arm


def test_a_standing_body_has_its_centre_at_55_percent_of_its_height():
    motion = perform(["wave"], 10.0)
    centre = centre_of_mass(forward(motion), find_anatomy(motion))[0]
    assert centre[2] / 1.75 == pytest.approx(0.55, abs=0.02)
    assert np.abs(centre[:2]).max() < 0.05


def test_a_chain_of_bones_weighs_by_length():
    motion = arm(np.zeros((2, 3)), 30.0)
    assert np.allclose(centre_of_mass(forward(motion), find_anatomy(motion)), (0, 0.6, 0))


@pytest.mark.parametrize("name", ["actions/16_01.bvh", "actions/16_05.bvh"])
def test_the_centre_of_a_real_jump_flies_on_a_parabola(name):
    motion = capture(name)
    heights = centre_of_mass(forward(motion), find_anatomy(motion))[:, 2]
    times = np.arange(-15, 16) / motion.rate
    flight = heights[heights.argmax() - 15 :][:31]
    parabola = np.polyfit(times, flight, 2)
    assert -2 * parabola[0] == pytest.approx(9.81, rel=0.12)
    assert np.abs(np.polyval(parabola, times) - flight).max() < 0.005
