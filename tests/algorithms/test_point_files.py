"""Reading C3D and TRC."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.formats import c3d, trc
from smooth_and_segment.algorithms.formats.tracks import PointTracks
from smooth_and_segment.algorithms.motion.errors import UserError
from support.captures import capture_path
from support.fuzzing import damaged
from support.points import real, save_c3d, save_trc, trc_text

pytestmark = pytest.mark.filterwarnings("ignore:No analog data")

ENCODINGS = [f"Eb015{kind}" for kind in ("pi", "pr", "si", "sr", "vi", "vr")]
ENCODINGS += ["TESTBPI", "TESTDPI"]
PLACES = np.random.default_rng(0).uniform(-2, 2, (12, 4, 3))
PLACES[3:6, 1] = PLACES[-1, 3] = np.nan
TRACKS = PointTracks(("LKNE", "RKNE", "Ann:C7", "top head"), PLACES, 60.0)


def assert_same(found, expected=TRACKS, within=1e-6):
    assert (found.names, found.rate) == (expected.names, expected.rate)
    np.testing.assert_allclose(found.positions, expected.positions, atol=within)


@pytest.mark.parametrize("name", ENCODINGS[1:])
def test_all_encodings_give_the_same_points(name):
    first = real("format/Eb015pi.c3d")
    assert first.positions.shape == (450, 26, 3) and np.isnan(first.positions).any()
    assert_same(real(f"format/{name}.c3d"), first, 1e-4)  # the integers' step is 0.083 mm


@pytest.mark.venv
@pytest.mark.parametrize(
    "name",
    [
        *("cmu_85_02", "cmu_135_02", "format/Qualisys", "format/Optotrak"),
        *("format/Eb015pi", "format/Eb015pr", "format/Eb015vi", "format/Eb015vr"),
    ],
)
def test_ezc3d_reads_the_same(name):
    import ezc3d

    ours, theirs = real(f"{name}.c3d"), ezc3d.c3d(str(capture_path(f"points/{name}.c3d")))
    point = theirs["parameters"]["POINT"]
    columns = [point["LABELS"]["value"].index(each) for each in ours.names]
    places = theirs["data"]["points"][:3, columns].T / 1000
    places[(places == 0).all(axis=-1)] = np.nan
    assert point["UNITS"]["value"][0] == "mm" and ours.rate == point["RATE"]["value"][0]
    assert len(columns) == point["USED"]["value"][0]
    np.testing.assert_allclose(ours.positions, places, atol=1e-6)


@pytest.mark.parametrize("gap", ["residual", "zero", "nan"])
@pytest.mark.parametrize("unit", ["mm", "m"])
def test_c3d_units_and_gaps(tmp_path, unit, gap):
    found = c3d.read(save_c3d(tmp_path / "take.c3d", TRACKS, unit, gap))
    assert_same(found)
    assert not found.warnings


def test_c3d_keeps_a_broadcast_rate(tmp_path):
    assert c3d.read(save_c3d(tmp_path / "take.c3d", replace(TRACKS, rate=59.94))).rate == 59.94


def test_computed_channels_are_no_markers_and_prefixes_name_subjects(tmp_path):
    names = ("Bo_LKNE", "Flexion", "LKneeAngles", "LFEO", "LFEA", "LFEL", "LFEP", "Bo_RKNE")
    tracks = PointTracks(names, np.tile(PLACES, (1, 2, 1)), 60.0)
    texts = {"POINT_ANGLES": ["Flexion"], "SUBJECTS_LABEL_PREFIXES": ["Bo_"]}
    found = c3d.read(save_c3d(tmp_path / "take.c3d", tracks, **texts))
    assert_same(found, replace(tracks.only([0, 7]), names=("Bo:LKNE", "Bo:RKNE")))


def test_a_c3d_that_is_cut_off_gives_what_it_has_and_says_so(tmp_path):
    path = tmp_path / "cut.c3d"
    path.write_bytes(capture_path("points/format/Eb015pi.c3d").read_bytes()[:80_000])
    found = c3d.read(path)
    assert 200 < len(found.positions) < 250 and "cut off" in found.warnings[0]
    whole = real("format/Eb015pi.c3d").positions
    np.testing.assert_array_equal(found.positions, whole[: len(found.positions)])


@pytest.mark.parametrize(("unit", "gap"), [("mm", ""), ("m", "NaN"), ("mm", "0"), ("m", "-1.#IND")])
def test_trc_units_and_gaps(tmp_path, unit, gap):
    found = trc.read(save_trc(tmp_path / "take.trc", TRACKS, unit=unit, gap=gap))
    assert_same(found)
    assert not found.warnings


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\n", "\t\t\n"),
        lambda text: "\n".join(line.rstrip("\t") for line in text.split("\n")),
    ],
    ids=["Windows", "marked", "commas", "decimal commas", "padded", "trimmed"],
)
def test_trc_as_people_save_it(tmp_path, saved):
    (path := tmp_path / "take.trc").write_bytes(saved(trc_text(TRACKS)).encode())
    assert_same(trc.read(path))


def test_trc_rows_that_are_left_out_are_gaps(tmp_path):
    lines, expected = trc_text(TRACKS).splitlines(keepends=True), PLACES.copy()
    del lines[6 + 7]
    expected[7] = np.nan
    (path := tmp_path / "take.trc").write_text("".join(lines))
    assert_same(trc.read(path), replace(TRACKS, positions=expected))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("DataRate", "Speed", "not a TRC file"),
        ("\tmm", "\tcubits", "no known unit"),
        ("\n3\t", "\n3x\t", 'line 9: "3x" is not a number'),
        ("\n3\t", "\n1\t", "out of order"),
        ("\n12\t", "\n999999999999\t", "take.trc"),
    ],
)
def test_a_bad_trc_is_refused_with_the_cause(tmp_path, old, new, words):
    (path := tmp_path / "take.trc").write_text(trc_text(TRACKS).replace(old, new))
    with pytest.raises(UserError, match=words):
        trc.read(path)


@pytest.mark.parametrize("kind", ["c3d", "trc", "Eb015si", "Eb015vr"])
def test_damaged_files_are_read_or_refused(tmp_path, kind):
    reader, path = trc if kind == "trc" else c3d, tmp_path / "take"
    if kind in ("c3d", "trc"):
        whole = (save_trc if kind == "trc" else save_c3d)(path, TRACKS).read_bytes()
    else:
        whole = capture_path(f"points/format/{kind}.c3d").read_bytes()[:12_000]
    refused = 0
    for seed in range(300):
        path.write_bytes(damaged(whole, seed, (24, 1200)[seed % 2]))
        try:
            found = reader.read(path)
        except UserError as error:
            refused += 1
            assert str(error).startswith("take") and "\n" not in str(error)
        else:
            assert found.positions.shape[1:] == (len(set(found.names)), 3), seed
            assert found.rate > 0 and not np.isinf(found.positions).any(), seed
    assert 30 < refused < 290
