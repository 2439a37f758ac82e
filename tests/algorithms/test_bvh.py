"""BVH as people save it, BVH that is damaged, and BVH in and out."""

import random
import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.bvh import model, reading, standing, writing
from smooth_and_segment.algorithms.formats.bvh.exporting import Header, to_bvh
from smooth_and_segment.algorithms.motion import gaps
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.captures import capture_path
from support.vendors import VENDORS, sample

CLEAN = """HIERARCHY
ROOT Hips
{
	OFFSET 0.0 9.0 0.0
	CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
	JOINT Épaule gauche
	{
		OFFSET 2.5 0.0 0.0
		CHANNELS 3 Zrotation Xrotation Yrotation
		End Site
		{
			OFFSET 1.5 0.0 0.0
		}
	}
}
MOTION
Frames: 4
Frame Time: 0.008333
0.0 9.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
1.5 9.0 0.0 90.0 0.0 0.0 0.0 0.0 0.0
2.5 9.0 0.0 90.0 0.0 0.0 90.0 0.0 0.0
3.5 9.0 0.0 0.0 90.0 90.0 0.0 0.0 0.0
"""
TIPS = [(4, 9, 0), (1.5, 13, 0), (1, 11.5, 0), (3.5, 13, 0)]


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "take.BVH"
        path.unlink(missing_ok=True)  # some file systems flush a file that is overwritten
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return reading.read(path)

    return read


def tips(bvh):
    return forward(model.to_motion(bvh)).tail(2)


def numbers(form):
    return re.sub(r"\d+\.\d\b", lambda found: form % float(found[0]), CLEAN)


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n\n"),
    "no last newline": CLEAN.rstrip(),
    "tabs": re.sub(r" (?!gauche)", "\t", CLEAN).replace("\n", "\t\n"),
    "spaces": re.sub(r"\t| (?!gauche)", "   ", CLEAN),
    "lower case": re.sub(r"\b(?!Hips)[A-Z]\w+", lambda word: word[0].lower(), CLEAN),
    "upper case": re.sub(r"\b(?!Hips)[A-Z]\w+", lambda word: word[0].upper(), CLEAN),
    "braces behind": re.sub(r"\s*\{", " {", CLEAN),
    "tight colons": CLEAN.replace(": ", ":"),
    "exponents": numbers("%.3E").replace("0.008333", "8.333e-003"),
    "signs": numbers("%+g"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_saved_another_way_gives_the_same_take(read, form):
    bvh = read(SAVED[form])
    assert [joint.name for joint in bvh.joints] == ["Hips", "Épaule gauche"]
    assert (bvh.rate, bvh.warnings) == (120, ())
    assert np.allclose(tips(bvh), TIPS)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN.replace("Frames: 4", "Frames: 0"), "announces 0 frames but holds 4"),
        (CLEAN.replace("Frames: 4", "Frames: 5"), "announces 5 frames but holds 4"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_small_fault_is_read_right_with_a_warning(read, text, warning):
    bvh = read(text)
    assert np.allclose(tips(bvh), TIPS) and warning in bvh.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Frames: 4", "Frames: 500"), "line 22: the file is cut off after 4 of 500"),
        (CLEAN[:-9], "line 22: 7 values where the joints have 9"),
        (CLEAN.replace("1.5 9.0", "1.5 1.5 9.0"), "line 20: 10 values"),
        (CLEAN.replace(".", ","), "line 4: .*decimal points"),
        (CLEAN.replace("2.5 9.0", "2,5 9,0"), "line 21: .*decimal points"),
        (CLEAN.replace("\t\tOFFSET 2.5 0.0 0.0\n", ""), "line 9: an OFFSET is missing"),
        (CLEAN.replace("\tJOINT Épaule gauche\n", ""), "line 6: .*does not belong"),
        (CLEAN.replace("\t}\n}", "}"), "line 15: .*check the braces"),
        (CLEAN.replace("CHANNELS 3", "CHANNELS 4"), "line 9: CHANNELS"),
        (CLEAN.replace("0.008333", "0"), "line 18: the frame time"),
        (CLEAN.replace("0.008333", "8.3333"), 'line 18: .*milliseconds.*"Frame Time: 0.0083333"'),
        (CLEAN.replace("0.008333", "33.33"), 'milliseconds.*"Frame Time: 0.03333"'),
        (CLEAN.replace("0.008333", "120"), 'frames a second.*"Frame Time: 0.00833333"'),
        (CLEAN.encode("utf-16"), "line 1: .*UTF-8"),
        (CLEAN[:60], "cut off|CHANNELS"),
        (CLEAN.partition("0.008333")[0] + "0.008333", "holds no frames"),
        (" \n", "is empty"),
        (CLEAN + "0 " * 600_000, "line 23: the line is too long"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_damaged_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(UserError, match=f"^take.BVH.*({message})"):
        read(text)


@pytest.mark.parametrize(
    ("seconds", "rate"),
    [
        *(("0.0083", 120), ("0.008330", 120), (".00833333", 120), ("0.008", 125), ("0.04", 25)),
        *(("0.017", 60), ("0.0167", 60), ("0.016666", 60), ("0.033", 30), ("0.0417", 24)),
        *(("0.033367", 30 / 1.001), ("0.0166833", 60 / 1.001), ("0.014286", 70), ("2", 0.5)),
        *(("0.03", 100 / 3), ("0.016", 62.5), ("0.0301", 1 / 0.0301)),
    ],
)
def test_the_rate_is_the_one_that_the_digits_stand_for(read, seconds, rate):
    assert read(CLEAN.replace("0.008333", seconds)).rate == pytest.approx(rate, rel=1e-9)


def test_lost_values_become_gaps(read):
    motion = model.to_motion(read(CLEAN.replace("1.5 9.0", "NaN 9.0").replace("2.5 9", "1e30 9")))
    assert gaps.invalid(motion)[:, 1].tolist() == [False, True, True, False]


@pytest.mark.scipy
@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_channels_turn_in_the_order_listed(order):
    rotation = pytest.importorskip("scipy.spatial.transform").Rotation
    joint = model.Joint("Bone", -1, (0, 0, 0), tuple(f"{axis}rotation" for axis in order))
    degrees = np.random.default_rng(0).uniform(-180, 180, (20, 3))
    axes = forward(model.to_motion(model.Bvh((joint,), 30.0, degrees))).axes[:, 1]
    assert np.allclose(axes, rotation.from_euler(order, degrees, degrees=True).as_matrix())


@pytest.mark.parametrize("word", ["-nan(ind)", "NaN(snan)", "1.#QNAN", "-1.#IND00", "1.#INF"])
def test_no_number_as_windows_prints_it_is_a_lost_sample(read, word):
    bvh = read(CLEAN.replace("1.5 9.0", f"{word} 9.0"))
    assert np.argwhere(np.isnan(bvh.values)).tolist() == [[1, 0]]
    assert np.nansum(bvh.values) == read(CLEAN).values.sum() - 1.5


def mutated(chance):
    pieces = re.findall(r"\S+|\s+", CLEAN)
    odd = ["{", "}", "nan", "-inf", "1e999", "-1", "0", "9" * 30, "\0", "é", "\n", "1e-320", "1e11"]
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(pieces))
        new = chance.choice([[], [chance.choice(odd)], chance.sample(pieces, 2), pieces[at:][:20]])
        pieces[at : at + chance.choice([0, 1, 1, 1, 9])] = new
    data = bytearray("".join(pieces).encode())
    if chance.random() < 0.2:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


@pytest.mark.filterwarnings("error")
def test_any_damage_gives_a_take_or_our_own_error(read):
    chance, takes = random.Random(0), []
    for _ in range(3000):
        try:
            bvh = read(mutated(chance))
        except UserError as error:
            assert len(str(error).splitlines()) == 1 and len(str(error)) < 250
            continue
        takes.append((bvh.joints, bvh.rate, bvh.values.tobytes()))
        if takes[-1] in takes[:-1]:
            continue
        motion = model.to_motion(bvh)
        motion = gaps.bridged(standing.stand(motion, standing.guess_space(motion)))
        assert np.isfinite(forward(motion).tails()).all() and motion.rate > 0
    assert 100 < len(takes) < 2000


def in_and_out(bvh, path):
    motion = model.to_motion(bvh)
    space = standing.guess_space(motion)
    header = Header(bvh.joints, motion.skeleton.names[1:], space)
    writing.write(to_bvh(standing.stand(motion, space), header), path)
    return reading.read(path)


def assert_same(after, before):
    assert (after.joints, after.rate) == (before.joints, before.rate)
    assert after.values.shape == before.values.shape
    poses = [forward(model.to_motion(bvh)) for bvh in (before, after)]
    assert np.allclose(poses[0].heads, poses[1].heads, atol=1e-3)
    assert np.allclose(poses[0].axes, poses[1].axes, atol=1e-5)


@pytest.mark.parametrize("vendor", VENDORS)
def test_in_and_out_keeps_a_vendors_file(tmp_path, vendor):
    bvh = reading.read(sample(vendor).save(tmp_path / "in.bvh"))
    assert_same(in_and_out(bvh, tmp_path / "out.bvh"), bvh)


@pytest.mark.parametrize("name", ["dog", "figure_eight", "from_video", "markerless_idle"])
def test_in_and_out_keeps_a_real_file(tmp_path, name):
    bvh = reading.read(capture_path(f"exporters/{name}.bvh"))
    bvh = replace(bvh, values=bvh.values[:100])
    assert_same(in_and_out(bvh, tmp_path / "out.bvh"), bvh)


def test_in_and_out_keeps_scale_channels_and_a_second_root(tmp_path):
    channels = model.POSITIONS + model.ROTATIONS + model.SCALES
    joints = (
        model.Joint("Top", -1, (0, 0, 0), channels),
        model.Joint("Below", 0, (0, 2, 0), ("Xrotation",), (0, 1, 0)),
        model.Joint("Prop", -1, (1, 0, 0), (), (0, 1, 0)),
    )
    values = np.array([[0, 0, 0, 10, 20, 30, 1, 1, 1, 120], [1, 2, 3, 0, 0, 0, 2, 2, 2, 170.0]])
    bvh = model.Bvh(joints, 30.0, values)
    assert_same(in_and_out(bvh, tmp_path / "out.bvh"), bvh)


@pytest.mark.parametrize("scale", [(1, 1, 1.3), (0.7, 1.2, 1)])
def test_an_unevenly_scaled_armature_goes_out_as_it_stands(tmp_path, scale):
    bvh, space, motion = standing.read(sample("xsens").save(tmp_path / "in.bvh"))
    motion = motion.map(lambda values: values[::20].copy())
    motion.scales[:, 0] = scale
    header = Header(bvh.joints, motion.skeleton.names[1:], space)
    writing.write(to_bvh(motion, header), tmp_path / "out.bvh")
    back = standing.read(tmp_path / "out.bvh")[2]
    assert np.abs(forward(back).heads - forward(motion).heads).max() < 1e-3


def test_performers_come_apart_in_one_unit_and_a_prop_stays_with_the_first(tmp_path):
    one = sample("rokoko").bvh
    count, positions = len(one.joints), [0, 1, 2, 6, 7, 8]
    child = [
        replace(
            j, parent=j.parent + count * (j.parent >= 0), offset=tuple(0.5 * np.array(j.offset))
        )
        for j in one.joints
    ]
    values = one.values.copy()
    values[:, positions] *= 0.5
    prop = model.Joint("Ball", -1, (0, 0, 0), ("Xposition",), (0, 1, 0))
    both = model.Bvh(
        (*one.joints, *child, prop), 30, np.hstack([one.values, values, values[:, 6:7]])
    )
    writing.write(both, tmp_path / "both.bvh")
    (first, _, adult), (second, _, small) = standing.read_all(tmp_path / "both.bvh")
    assert [len(first.joints), len(second.joints)] == [count + 1, count]
    assert np.allclose(first.values[:, -1], values[:, 6], atol=1e-5)
    hips = sample("rokoko").heads["Hips"]
    assert np.allclose(forward(adult).heads[:, 2], hips, atol=1e-4)
    assert np.allclose(forward(small).heads[:, 2], hips / 2, atol=1e-4)


def test_a_joint_gains_the_channels_that_it_comes_to_move_in(read):
    bvh = read(CLEAN)
    motion = model.to_motion(bvh)
    motion.translations[2:, 2, 1] = 1
    grown = model.from_motion(bvh.joints, motion)
    assert grown.joints[1].channels == model.POSITIONS + bvh.joints[1].channels
    assert np.allclose(tips(grown), forward(motion).tail(2))
