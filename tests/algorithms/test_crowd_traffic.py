"""Obstacles that move, and hollows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from smooth_and_segment.algorithms.crowd.hollows import filled, labelled
from smooth_and_segment.algorithms.crowd.network import shipped_weights
from smooth_and_segment.algorithms.crowd.simulation import Rules, simulate
from smooth_and_segment.algorithms.crowd.steering import network_pilot
from smooth_and_segment.algorithms.crowd.traffic import Mover
from smooth_and_segment.benchmarks.crowd_layouts import EASTWARD, Site, judge, planned

TIMES = np.arange(0, 50, 0.25)
WALL = Site(((9, 10.7, 0.3, 20), (9, -10.7, 0.3, 20)), EASTWARD)


def box(places, width, depth, stays=True, height=1.0):
    boxes = np.tile([[0, 0, height], *np.diag([width, depth, 2]) / 2], (len(places), 1, 1))
    boxes[:, 0, 0], boxes[:, 0, 1] = places.real, places.imag
    return Mover("Box", 0.25, boxes, stays)


def steered(site, *movers):
    layout = planned(site, 10, 0, movers=movers)
    return simulate(layout, network_pilot(shipped_weights()[None]), Rules(), 0)


@pytest.mark.parametrize(
    ("site", "mover"),
    [
        (Site((), EASTWARD), box(32 - 2 * TIMES + 0j, 4, 2)),
        (Site((), EASTWARD), box(10 + 1j * np.minimum(3 * TIMES[:22] - 15, 0), 2, 9)),
        (WALL, box(9 + 1j * np.interp(TIMES, (12, 14, 47, 49), (0, 1.4, 1.4, 0)), 0.1, 1.4)),
    ],
    ids=["comes head on", "parks in the way", "opens and shuts"],
)
def test_nobody_is_hit_by_what_would_hit_the_unaware_and_all_arrive_without_a_long_detour(
    site, mover
):
    paths = steered(site, mover)
    assert steered(site).run_into(mover) > 0 and paths.run_into(mover) == 0
    assert judge(site, paths.positions) == (1, 0, 0) and np.abs(paths.positions[..., 1]).max() < 9


def test_a_box_is_not_in_the_way_overhead_nor_while_it_jumps_back():
    times, here = np.arange(0, 20, 0.01), np.array([5 + 0j])
    assert box(TIMES + 0j, 1, 1, height=3).room(here, times).min() == np.inf
    looped = box(TIMES % 10 + 0j, 1, 1).room(here, times)
    assert looped[500] == pytest.approx(-0.5) and looped[900:1100].min() > 3


@pytest.mark.scipy
@given(arrays(bool, (9, 11), elements=st.booleans(), fill=st.nothing()))
def test_cells_are_grouped_as_scipy_does(mask):
    from scipy import ndimage

    theirs, count = ndimage.label(mask, np.ones((3, 3)))
    ours = labelled(mask)
    assert len({*zip(ours[mask], theirs[mask], strict=True)}) == len({*ours[mask]}) == count
    assert ((ours > 0) == mask).all()


@pytest.mark.parametrize("turns", range(4))
def test_a_hollow_is_filled_unless_it_is_needed_wide_or_on_the_way_and_a_door_stays_open(turns):
    rows = [
        "                            #                    ",
        "                                                 ",
        " #+#    # #    #       #   # #    #### #######   ",
        " #+#    #x#    #       #   # #                   ",
        " #+#    # #    #       #   # #                   ",
        " #+#    # #    #       #   # #                   ",
        " ###    ###    #########   ###                   ",
    ]
    cells = np.rot90(np.array([list(row) for row in rows]), turns)
    result = filled(cells == "#", cells == "x", 3)
    assert (result == np.isin(cells, ["#", "+"])).all()
