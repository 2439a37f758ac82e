import numpy as np
import pytest

from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.smoothing.settings import Method
from support.swinging import arm, shaken, smoothed, swinging

Z = np.array([0.0, 0.0, 1.0])


def damaged(motion, kind, first, stop):
    motion, unkeyed = motion.map(np.array), np.zeros(motion.rotations.shape[:2], bool)
    quats = motion.rotations[:, 2]
    if kind in ("pop", "flip"):
        turn = rotations.about(Z, np.pi if kind == "flip" else np.pi / 2)
        quats[first:stop] = rotations.multiply(quats[first:stop], turn)
    elif kind == "freeze":
        quats[first:stop] = quats[first - 1]
    elif kind == "gap":
        fractions = np.linspace(0, 1, stop - first + 2)[1:-1]
        quats[first:stop] = rotations.slerp(quats[first - 1], quats[stop], fractions)
        unkeyed[first:stop, 2] = True
    else:
        quats[first:stop] = np.nan
    return motion, unkeyed


def listed(result):
    rate = result.motion.rate
    return [(r.bone, round(r.start * rate), round(r.end * rate), r.kind) for r in result.repairs]


def degrees_off(result, clean):
    return np.degrees(rotations.angle_between(result.motion.rotations, clean.rotations))


FAULTS = [
    ("pop", 100, 101),
    ("pop", 100, 103),
    ("pop", 0, 1),
    ("pop", 478, 480),
    ("flip", 100, 112),
    ("freeze", 100, 110),
    ("gap", 100, 120),
    ("nan", 100, 115),
    ("nan", 0, 2),
]


@pytest.mark.parametrize("noise", [0.0, 0.7])
@pytest.mark.parametrize(("kind", "first", "stop"), FAULTS)
def test_a_fault_is_repaired_and_reported(kind, first, stop, noise):
    clean = swinging()
    result = smoothed(*damaged(shaken(clean, noise), kind, first, stop))
    assert listed(result) == [("2", first, stop, kind)]
    off = degrees_off(result, clean)
    assert off.max() < (3.5 if noise or not first or stop == len(clean) else 1)
    if not noise:
        off[first:stop, 2] = 0
        assert off.max() < 1e-7


@pytest.mark.parametrize("method", [Method.UNSCENTED, Method.RANDOM_WALK])
def test_the_unscented_methods_repair_too(method):
    result = smoothed(*damaged(swinging(), "pop", 100, 102), method=method)
    assert listed(result) == [("2", 100, 102, "pop")]
    assert degrees_off(result, swinging()).max() < 0.5


def test_the_good_frames_between_two_pops_are_kept():
    motion, _ = damaged(damaged(swinging(), "pop", 100, 101)[0], "pop", 104, 106)
    assert listed(smoothed(motion)) == [("2", 100, 101, "pop"), ("2", 104, 106, "pop")]


def test_a_pop_in_the_travel():
    motion = swinging()
    motion.translations[:, 0, 0] = line = np.arange(len(motion)) / 60
    motion.translations[200, 0, 2] = 0.5
    result = smoothed(motion)
    assert listed(result) == [("", 200, 201, "pop")]
    np.testing.assert_allclose(
        result.motion.translations[:, 0], np.outer(line, [1, 0, 0]), atol=1e-6
    )


def test_the_only_movement_of_a_bone_may_be_a_pop():
    still = arm(np.zeros((100, 3)), 30.0)
    result = smoothed(*damaged(still, "pop", 50, 51))
    assert listed(result) == [("2", 50, 51, "pop")]
    assert degrees_off(result, still).max() < 1e-6


def test_a_fault_on_a_seam_is_reported_once():
    result = smoothed(*damaged(swinging(30.0, 40), "freeze", 597, 604))
    assert listed(result) == [("2", 597, 604, "freeze")]


@pytest.mark.parametrize("shape", ["eased", "linear", "stepped", "on twos"])
def test_a_true_hold_is_no_fault(shape):
    times = np.arange(240) / 30
    ramps = np.clip(2 * np.sin(3 * times), -1, 1)
    angles = {
        "eased": np.sin(ramps * np.pi / 2),
        "linear": ramps,
        "stepped": np.floor(2 * times) / 10,
        "on twos": np.repeat(np.sin(3 * times[::2]), 2),
    }[shape]
    assert smoothed(arm(np.column_stack([angles, 0 * angles]), 30.0)).repairs == ()


def test_with_repairs_off_only_nan_is_replaced():
    motion, unkeyed = damaged(damaged(swinging(), "pop", 100, 101)[0], "gap", 200, 210)
    result = smoothed(damaged(motion, "nan", 300, 302)[0], unkeyed, repair=False)
    assert listed(result) == [("2", 300, 302, "nan")]
    assert degrees_off(result, swinging())[100, 2] > 45


@pytest.mark.parametrize("strength", [0, 1])
def test_no_nan_survives(strength):
    motion = shaken(swinging(), 1.0).map(np.array)
    motion.rotations[:, 1] = motion.translations[5, 2] = motion.scales[7, 3] = np.nan
    motion.rotations[20:400, 2] = np.inf
    result = smoothed(motion, strength=strength)
    for values in (result.motion.rotations, result.motion.translations, result.motion.scales):
        assert np.isfinite(values).all()
    assert [(r.bone, r.kind) for r in result.repairs] == [(bone, "nan") for bone in "1232"]
