"""CI's deal, tried on a small suite that holds every kind of case."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.sharing import PILES, dealt

pytestmark = pytest.mark.venv  # for a Python that starts without Blender
SUITE = """
import pytest

@pytest.fixture(scope="module")
def costly():
    with open("built", "a") as file:
        file.write("once")

@pytest.mark.parametrize("number", range(150))
def test_plain(number, monkeypatch): monkeypatch.chdir("elsewhere")

@pytest.mark.parametrize("number", range(9))
def test_shared(costly, number): pass

@pytest.mark.venv
@pytest.mark.parametrize("number", range(9))
def test_window(number): pass

@pytest.mark.parametrize("number", [pytest.param(n, marks=pytest.mark.since(4, 4)) for n in "abc"])
def test_slots(number): pass

def test_fails(): assert False

def test_skips(): pytest.skip()
"""
CASES = 173


@pytest.fixture
def items(pytester):
    pytester.makeini("[pytest]\nmarkers =\n venv\n since")
    return pytester.getitems(SUITE)


@settings(max_examples=6)
@given(seed=st.text())
def test_for_any_seed_each_case_goes_to_one_blender_that_can_run_it(items, seed):
    piles = {pile: dealt(items, pile, seed) for pile in PILES}
    assert len(items) == CASES
    assert Counter(item for pile in piles.values() for item in pile) == Counter(items)

    def homes(test):
        return {pile for pile in piles if test in {item.originalname for item in piles[pile]}}

    assert homes("test_window") == {"executable"} and homes("test_slots") == {"bpy5"}
    assert homes("test_plain") == set(PILES) and len(homes("test_shared")) == 1


def test_over_some_commits_a_case_meets_every_blender(items):
    free = [item for item in items if item.originalname not in ("test_window", "test_slots")]
    for pile in PILES:
        assert {item for seed in range(40) for item in dealt(free, pile, seed)} == set(free)


def test_a_case_that_no_blender_can_run_stops_the_deal(items):
    items[0].add_marker(pytest.mark.since(9, 0))
    with pytest.raises(pytest.UsageError, match="test_plain"):
        dealt(items, "bpy5", "any")


def test_processes_with_one_ledger_run_each_case_once_and_show_what_was_skipped(tmp_path):
    (tmp_path / "test_all.py").write_text(SUITE)
    (tmp_path / "elsewhere").mkdir()
    words = [sys.executable, "-m", "pytest", "-p", "support.sharing", "--ledger=ledger"]
    words += ["-k", "not slots"]  # they would load Blender
    changes = {"PYTHONPATH": str(Path(__file__).parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    changes["PYTEST_ADDOPTS"] = ""
    options = {"cwd": tmp_path, "env": os.environ | changes, "stdout": subprocess.DEVNULL}
    lanes = [subprocess.Popen([*words, f"--pile={pile}"], **options) for pile in (*PILES, *PILES)]
    assert sorted(lane.wait() for lane in lanes) == [0, 0, 0, 0, 0, 1]

    def noted(kind):
        files = (tmp_path / "ledger").glob(f"{kind}.*")
        return [line.partition("::")[2] for file in files for line in file.read_text().split()]

    collected, ran = set(noted("collected")), noted("ran")
    assert len(collected) == CASES and len(ran) == len(set(ran))
    assert collected - set(ran) == {"test_skips", *(f"test_slots[{n}]" for n in "abc")}
    assert noted("failed") == ["test_fails"]
    assert (tmp_path / "built").read_text() == "once"
