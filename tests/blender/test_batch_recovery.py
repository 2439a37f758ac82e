"""Crashes, hangs, Ctrl-C and kills, and carrying on after them."""

import io
import os
import shutil
import signal
import subprocess

import pytest

from smooth_and_segment.cli import console, main
from smooth_and_segment.workflows.files import written_whole
from support.command import command, files_in, finish, report, start, statuses, wait_for, write_take

QUICK = ("in", "--out", "out", "--steps", "smooth", "--format", "bvh")
with_signals = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def running():
    """Each living process's parent."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def under_way(tmp_path, *words):
    """A batch that has done the first of its three inputs, and its worker."""
    first = write_take(tmp_path / "in" / "0.bvh", "walk", "squat", rate=120.0)
    for stem in "12":
        shutil.copy(first, first.with_stem(stem))
    process = start(command(*QUICK, *words), start_new_session=True)
    wait_for(lambda: statuses(tmp_path / "out"))
    (worker,) = (pid for pid, parent in running().items() if parent == process.pid)
    return process, worker


@with_signals
@pytest.mark.parametrize(("blow", "cause"), [("SIGKILL", "crashed"), ("SIGSTOP", "no progress")])
def test_a_crash_or_a_hang_fails_one_input(tmp_path, blow, cause):
    process, worker = under_way(tmp_path, "--timeout", 4 if blow == "SIGSTOP" else 100)
    os.kill(worker, signal.Signals[blow])
    assert finish(process)[0] == 1
    found = statuses(tmp_path / "out")
    assert sorted(found.values()) == ["failed", "ok", "ok"]
    assert cause in report(tmp_path / "out" / f"{min(found, key=found.get)}.json")["error"]
    assert worker not in running()


@with_signals
@pytest.mark.parametrize("is_killed", [False, True], ids=["Ctrl-C", "kill"])
def test_the_same_command_carries_on(tmp_path, is_killed):
    process, worker = under_way(tmp_path)
    if is_killed:
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    assert finish(process)[0] == (-signal.SIGKILL if is_killed else 130)
    wait_for(lambda: worker not in running())
    out = tmp_path / "out"
    done = {name: (out / f"{name}.bvh").stat().st_mtime_ns for name in statuses(out)}
    assert 0 < len(done) < 3
    with written_whole(out / "half.bvh") as half_written:
        half_written.touch()
    (out / "half.bvh").rename(half_written)
    os.utime(half_written, (0, 0))

    status, output = finish(start(command(*QUICK)))
    assert status == 0 and f"{3 - len(done)} done, {len(done)} skipped" in output
    assert done == {name: (out / f"{name}.bvh").stat().st_mtime_ns for name in done}
    expected = {f"{number}.{suffix}" for number in range(3) for suffix in ("bvh", "json")}
    assert files_in(out) == {*expected, "index.html", "segments.csv"}
    assert len({path.read_bytes() for path in out.glob("*.bvh")}) == 1


def test_only_what_has_changed_is_done_again(tmp_path, capsys):
    def tally(*words):
        main.run([*QUICK, *words])
        return capsys.readouterr().out.splitlines()[-1].partition(" in ")[0]

    for name in "abc":
        write_take(tmp_path / "in" / f"{name}.bvh")
    assert tally("--only", "b") == "1 done, 0 skipped, 0 failed"
    assert files_in(tmp_path / "out") == {"b.bvh", "b.json"}
    assert tally("--limits", "1e-4") == "0 done, 1 skipped, 2 failed"
    assert "limit" in report(tmp_path / "out" / "a.json")["error"]
    assert tally() == "2 done, 1 skipped, 0 failed"
    assert tally() == "0 done, 3 skipped, 0 failed"
    write_take(tmp_path / "in" / "a.bvh", "squat")
    (tmp_path / "out" / "b.bvh").unlink()
    assert tally() == "2 done, 1 skipped, 0 failed"
    assert tally("--only", "c", "--force") == "1 done, 0 skipped, 0 failed"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("kind", [Terminal, io.StringIO])
def test_only_a_terminal_gets_the_bar_with_the_time_left(kind, monkeypatch):
    now, stream = [0], kind()
    monkeypatch.setattr(console.time, "monotonic", lambda: now[0])
    shown = console.Console(stream, {"a\x1b": 1, "b": 3})
    shown.finish("a\x1b", {"status": "ok", "summary": "Smoothed"})
    now[0] = 30
    shown.draw()
    line, bar = stream.getvalue().split("\n")
    assert line == "[1/2] ok a?: Smoothed"
    assert bar == (
        "\r[#####...............]  25%  1 of 2 done, 01:30 left" if stream.isatty() else ""
    )
