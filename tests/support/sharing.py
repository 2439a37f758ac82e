"""How CI deals the cases among its Blenders, and shares each one's pile between processes."""

import hashlib
import os
from itertools import chain, pairwise
from pathlib import Path

import pytest

# Each pile's Blender is of this version or later. Only the executable's runs have BLENDER set.
PILES = {"executable": (4, 3), "bpy4": (4, 2), "bpy5": (5, 0)}


def pytest_addoption(parser):
    parser.addoption("--pile", choices=list(PILES), help="run the cases dealt to this Blender")
    parser.addoption("--seed", default="0", help="any text; it decides the deal")
    parser.addoption(
        "--ledger", type=_absolute, help="a folder in which processes note their cases"
    )


def _absolute(text):
    return Path(text).absolute()  # tests change the working folder


def hand(item):
    """A name for the cases that stay together: those of one file that share a costly fixture."""
    fixtures = chain.from_iterable(item._fixtureinfo.name2fixturedefs.values())
    is_shared = any(fixture.scope == "module" for fixture in fixtures)
    return item.nodeid.partition("::")[0] if is_shared else item.nodeid


def hands(items):
    found = {}
    for item in items:
        found.setdefault(hand(item), []).append(item)
    return found


def needed_version(item):
    return max((mark.args for mark in item.iter_markers("since")), default=())


def pile_of(name, cases, seed):
    """It depends on no other hand, so Blenders that collect different cases still agree."""
    version = max(map(needed_version, cases))
    able = [pile for pile in PILES if PILES[pile] >= version]
    if any(case.get_closest_marker("venv") for case in cases):
        able = [pile for pile in able if pile == "executable"]
    if not able:
        raise pytest.UsageError(f"None of CI's Blenders can run {name}")
    return able[int(_digest(f"{seed} {name}"), 16) % len(able)]


def dealt(items, pile, seed):
    names = {name for name, cases in hands(items).items() if pile_of(name, cases, seed) == pile}
    return [item for item in items if hand(item) in names]


def _digest(text):
    return hashlib.sha1(text.encode()).hexdigest()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    _note(config, "collected", items)
    if pile := config.getoption("--pile"):
        items[:] = dealt(items, pile, config.getoption("--seed"))


def pytest_runtest_setup(item):
    if version := needed_version(item):
        import bpy

        if bpy.app.version < version:
            pytest.skip(f"needs Blender {'.'.join(map(str, version))}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """With a ledger, a process runs only the hands that no other has taken."""
    config = session.config
    if not config.getoption("--ledger") or config.option.collectonly or session.testsfailed:
        return None
    # pytest keeps a fixture only if it knows the next case, so a hand is taken one case ahead.
    for item, following in pairwise(chain(_taken(session), [None])):
        config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if session.shouldfail or session.shouldstop:
            break
    return True


def _taken(session):
    taken = session.config.getoption("--ledger") / "taken"
    for cases in hands(session.items).values():
        try:  # by its first case, as -m may split a hand between two Pythons
            (taken / _digest(cases[0].nodeid)).mkdir(parents=True)
        except FileExistsError:
            continue
        yield from cases


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    has_ended = call.when == "call" or (call.when == "setup" and report.failed)
    if has_ended and (not report.skipped or hasattr(report, "wasxfail")):
        _note(item.config, "ran", [item])
    if report.failed:
        _note(item.config, "failed", [item])
    return report


def _note(config, kind, items):
    if ledger := config.getoption("--ledger"):
        ledger.mkdir(parents=True, exist_ok=True)
        with (ledger / f"{kind}.{os.getpid()}").open("a", encoding="utf-8") as file:
            file.writelines(f"{item.nodeid}\n" for item in items)
