"""Live Link Face's CSV, as the app writes it and as people save it."""

import re

import numpy as np
import pytest

from smooth_and_segment.algorithms.faces.matching import columns_for, from_neutral
from smooth_and_segment.algorithms.formats import live_link
from smooth_and_segment.algorithms.motion.errors import UserError
from support import faces

CURVES = {"EyeBlinkLeft": np.linspace(0, 1, 21), "JawOpen": np.linspace(0.5, 0.25, 21)}
TEXT = faces.live_link(CURVES)
WEIGHTS = np.column_stack([*CURVES.values()])


@pytest.fixture
def read(tmp_path):
    def read(text, rate=0.0):
        (path := tmp_path / "take.csv").write_bytes(text.encode())
        return live_link.read(path, rate)

    return read


def by_line(change):
    return "\n".join(change(line) for line in TEXT.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
        "Take 4, with its timecode\n\n" + TEXT.replace(",", "\t"),
        TEXT.replace(",", ";").replace(".", ","),
        by_line(lambda line: ",".join(f'"{cell}"' for cell in line.split(",")) + ",,"),
        by_line(lambda line: ", ".join(line.split(",")[::-1])),
        by_line(lambda line: line + ",Remarks"),
        by_line(lambda line: line + "\n" + line),
    ],
)
def test_every_form_gives_the_same(read, text):
    found = read(text)
    assert (found.rate, found.warnings, sorted(found.names)) == (60, (), [*CURVES])
    assert found.weights[:, np.argsort(found.names)] == pytest.approx(WEIGHTS, abs=1e-6)
    assert found.seconds - 14 * 3600 == pytest.approx((50.25 + np.arange(21)) / 60)


@pytest.mark.parametrize(("rate", "step"), [(24, 1), (25, 1), (30, 0.5), (60, 2)])
def test_the_timecodes_rate_is_found_also_past_midnight(read, rate, step):
    found = read(faces.live_link(CURVES, 86_400 * rate - 6, step, rate))
    assert found.rate == rate and np.diff(found.seconds) == pytest.approx(step / rate)


def test_rows_without_subframes_share_their_frame(read):
    text = re.sub(r"(:\d\d)\.\d+", r"\1", faces.live_link(CURVES, 25, 0.5, 30))
    assert np.diff(read(text).seconds) == pytest.approx(1 / 60)


def test_drop_frame_timecode_skips_no_time(read):
    codes = ("00:00:59;28", "00:00:59;29", "00:01:00;02")
    found = read("Timecode,JawOpen\n" + "".join(f"{code},0\n" for code in codes))
    assert found.seconds == pytest.approx(np.array([1798, 1799, 1800]) * 1.001 / 30)


def test_a_lost_face_is_missing_and_a_last_half_line_is_named(read):
    lines = TEXT.splitlines()
    lines[3], lines[-1] = lines[3].split(",")[0] + ",0", lines[-1][:20]
    found = read("\n".join(lines))
    assert np.flatnonzero(np.isnan(found.weights).all(axis=1)).tolist() == [2]
    assert len(found.seconds) == 20 and "line 22" in found.warnings[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 'no column "Timecode"'),
        (TEXT.splitlines()[0], "fewer than two frames"),
        (TEXT.replace("0.050000", "shut"), 'line 3: "shut" under "EyeBlinkLeft"'),
        (TEXT.replace("0.050000,", ""), "line 3: there are fewer"),
        (TEXT.replace("0.050000", "0,05"), "line 3: there are more"),
        (TEXT.replace("00:51.250", "00:41.250"), "line 3: the timecode goes back"),
        (TEXT.replace("14:00:00:51.250", "0.58"), 'line 3: "0.58" is no timecode'),
        (TEXT.replace("JawOpen", "eyeBlinkLeft"), "two columns"),
        ("\0".join(TEXT), "not plain text"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, words):
    with pytest.raises(UserError, match=words):
        read(text)


def test_a_rate_that_is_too_low_is_refused(read):
    with pytest.raises(UserError, match=r"no frame 50\.250 at 30 fps"):
        read(TEXT, 30)


@pytest.mark.parametrize(
    "key", ["eyeBlinkLeft", "eyeBlink_L", "EyeBlink.l", "A14_Eye_Blink_Left", "blend.eyeBlinkL"]
)
def test_keys_are_matched_in_any_spelling(key):
    keys = [key, "eyeBlinkRight_fix", "mouthSmileLeft", "old_jawOpen", "jawOpen"]
    columns = ["MouthLeft", "EyeBlinkLeft", "EyeBlinkRight", "JawOpen"]
    assert columns_for(keys, columns) == {key: 1, "jawOpen": 3}


def test_a_neutral_face_becomes_zero_and_lids_still_close():
    assert from_neutral(np.array([0.1, 0.2, 0.6, 1]), np.array(0.2)) == pytest.approx(
        [0, 0, 0.5, 1]
    )
