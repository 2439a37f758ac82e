"""Finding when a prop is held, and carrying it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.algorithms.props.carrying import Change, carry
from smooth_and_segment.algorithms.props.holds import find_holds
from smooth_and_segment.algorithms.props.paths import Carriers, Path, palms
from smooth_and_segment.algorithms.props.smoothing import steadied
from support import props
from support.captures import capture

SHOW = perform(("walk left", "wave"), 30.0)
ANATOMY = find_anatomy(SHOW)
BOX = np.array([(-0.02, -0.15, -0.01), (0.02, 0.8, 0.01)])


def holds(path, motion=SHOW, box=BOX, scale=1):
    return find_holds(path, box, replace(Carriers.of(motion, ANATOMY), size=scale * ANATOMY.size))


@given(
    st.sampled_from([15, 30, 120]), st.sampled_from([1, 100]), st.integers(0, 1), st.integers(0, 99)
)
def test_a_hold_is_found_at_any_rate_and_scale_through_noise(rate, scale, side, seed):
    motion, rng = resample(SHOW, rate), np.random.default_rng(seed)
    path = props.jittered(props.in_hand(motion, side, 2 * rate, 5 * rate), rng)
    path = Path(scale * path.places, path.turns * rng.choice([-1, 1], (len(path), 1)))
    motion = props.shaken(motion, rng)
    motion = replace(
        motion, skeleton=replace(motion.skeleton, placement=np.diag([scale] * 3 + [1]))
    )
    held = holds(path, motion, scale * BOX, scale)
    assert not held[:, 1 - side].any() and held[:, side].sum() > 2.6 * rate
    assert np.flatnonzero(held[:, side])[[0, -1]] / rate == pytest.approx([2, 5], abs=0.25)


def test_what_lies_by_a_hand_or_travels_with_the_body_is_not_held():
    hand = palms(SHOW, ANATOMY)[1]
    still = hand[np.full(len(SHOW), len(SHOW) - 1)]
    camera = Path(hand.places + np.array([0, -2, 0.5]), still.turns)
    assert not holds(still).any() and not holds(camera, box=None).any()


@pytest.mark.parametrize("name", ["takes/86_03", "locomotion/16_15"])
def test_a_walkers_free_hand_holds_neither_what_is_worn_nor_what_the_other_holds(name):
    motion, rng = resample(capture(f"{name}.bvh"), 30).cut(30, 330), np.random.default_rng(0)
    anatomy = find_anatomy(motion)
    true, seen = (Carriers.of(each, anatomy) for each in (motion, props.shaken(motion, rng)))
    for box in (BOX, None):
        held = find_holds(props.jittered(props.in_hand(motion), rng), box, seen)
        assert held[:, 1].all() and not held[:, 0].any()
    hip = np.median((true.trunk[0].inverse() @ true.palms[1]).places, axis=0)
    bag = props.jittered(true.trunk[0] @ Path(0.8 * hip, rotations.IDENTITY), rng)
    assert not find_holds(bag, 0.1 * np.sign(BOX), seen).any()


def test_a_hand_that_slides_along_a_staff_holds_it():
    motion, staff = props.two_handed(SHOW)
    body = Carriers.of(motion, ANATOMY)
    slide = np.outer(0.1 * np.sin(np.arange(len(SHOW)) / 40), (0, 1, 0))
    body.palms[1].places[:] += rotations.rotate(staff.turns, slide)
    assert find_holds(staff, np.outer((-1, 1), (0.02, 0.7, 0.02)), body).all()


def test_a_ball_without_its_spin_is_held():
    path = props.in_hand(SHOW)
    held = holds(Path(path.places, np.tile(rotations.IDENTITY, (len(path), 1))), box=None)
    assert held[:, 1].mean() > 0.95


def test_a_thrown_prop_leaves_the_new_hand_and_lands_in_it():
    path, flight = props.in_hand(SHOW), np.linspace(0, 1, 25)[:, None]
    arc = path.places[60] + flight * (path.places[84] - path.places[60])
    path.places[60:85] = arc + 3 * flight * (1 - flight) * (0, 0, 1)
    held, moved = holds(path), SHOW.map(np.array)
    moved.translations[:, 0, 0] += np.linspace(0, 1, len(SHOW))
    change = Change(SHOW, ANATOMY, moved, ANATOMY, np.arange(len(SHOW), dtype=float))
    shifts = carry(path, BOX, held, change).path(change.new_palms).places - path.places
    assert not held[64:81].any() and held[:55, 1].all() and held[90:, 1].all()
    assert shifts == pytest.approx(moved.translations[:, 0] - SHOW.translations[:, 0], abs=0.015)


def test_a_grip_is_steadied_and_a_twirl_is_kept():
    angles = np.pi * np.clip((np.arange(200) - 100) / 12, 0, 1)
    truth = Path(np.zeros((200, 3)), rotations.about(np.eye(3)[0], angles))
    result = steadied(props.jittered(truth, np.random.default_rng(0), 0.01, 1.0), 30, 1.15)
    errors = np.degrees(rotations.angle_between(result.turns, truth.turns))
    assert errors.max() < 6 and np.median(errors) < 0.6 and result.places.std() < 0.004
