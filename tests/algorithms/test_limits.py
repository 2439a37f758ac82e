"""What is too large is refused before memory is taken for it."""

import subprocess
import sys
import tracemalloc

import pytest

from smooth_and_segment.algorithms.formats.bvh import reading
from smooth_and_segment.algorithms.motion import limits
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.numerics import memory

JOINT = "JOINT Bone\n{\nOFFSET 0 1 0\nCHANNELS 1 Xrotation\n"


def bvh(folder, joints, frames, nested=False, rows=2):
    below = JOINT * joints + "}\n" * joints if nested else (JOINT + "}\n") * joints
    path = folder / "large.bvh"
    path.write_text(
        f"HIERARCHY\nROOT Top\n{{\nOFFSET 0 0 0\n{below}}}\n"
        f"MOTION\nFrames: {frames}\nFrame Time: 0.01\n" + ("0 " * joints + "\n") * rows
    )
    return path


def refusal(path):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=limits.OVERRIDE) as caught:
            reading.read(path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()
    return str(caught.value)


def test_each_limit_refuses_at_once(tmp_path):
    assert "frames" in refusal(bvh(tmp_path, 1, 10**12))
    assert "bone poses" in refusal(bvh(tmp_path, 200, 900_000))
    assert "2,001 joints" in refusal(bvh(tmp_path, 50_000, 2))
    assert "201 levels" in refusal(bvh(tmp_path, 50_000, 2, nested=True))


def test_a_large_file_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setenv(limits.OVERRIDE, "1e-6")
    assert "bytes" in refusal(bvh(tmp_path, 100, 2))


def test_a_count_that_understates_does_not_get_round_the_limit(tmp_path, monkeypatch):
    monkeypatch.setenv(limits.OVERRIDE, "0.01")
    with pytest.raises(UserError, match="frames, more than the limit of 10,000"):
        reading.read(bvh(tmp_path, 1, 2, rows=20_000))


def test_what_would_not_fit_in_memory_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(limits.memory, "installed_memory", lambda: 8e9)
    assert "about 14.9 GB of memory, and there are 8.0 GB" in refusal(bvh(tmp_path, 200, 72_000))
    limits.check_take(80_000, 31, "Eleven minutes")
    monkeypatch.setenv(limits.OVERRIDE, "2")
    limits.check_take(72_000, 201, "With a swap file")


@pytest.mark.venv
def test_the_memory_is_the_machines_unless_the_job_may_have_less():
    psutil = pytest.importorskip("psutil")
    assert 1e9 < memory.installed_memory() <= psutil.virtual_memory().total
    if sys.platform == "linux":
        script = f"print(__import__('runpy').run_path({memory.__file__!r})['installed_memory']())"
        words = ["prlimit", "--as=900000000", sys.executable, "-c", script]
        assert int(subprocess.check_output(words)) == 900_000_000


def test_ten_minutes_of_200_bones_at_120_fps_are_well_inside(monkeypatch):
    monkeypatch.setattr(limits.memory, "installed_memory", lambda: 32e9)
    limits.check_take(2 * 600 * 120, 200, "Twice that")
    limits.FILE_SIZE.check(2 * 600 * 120 * 200 * 6 * len("-12.345678 "), "Twice that")


def test_the_override_multiplies_the_limits(tmp_path, monkeypatch):
    monkeypatch.setenv(limits.OVERRIDE, "2")
    assert len(reading.read(bvh(tmp_path, 300, 2, nested=True)).joints) == 301


@pytest.mark.parametrize("text", ["lots", "nan", "0", "-1"])
def test_an_override_that_is_no_factor_is_refused(monkeypatch, text):
    monkeypatch.setenv(limits.OVERRIDE, text)
    with pytest.raises(UserError, match="a number above 0"):
        limits.check_take(2, 1, "A take")
