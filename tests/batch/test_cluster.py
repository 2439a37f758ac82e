"""The batch on a real Dask cluster, on this machine's loopback."""

import json
import os
import shutil
import sys

import pytest

from support.command import (
    ROOT,
    batch,
    command,
    finish,
    report,
    start,
    statuses,
    wait_for,
    write_take,
)

pytestmark = pytest.mark.venv
TAKES = 8


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, its process and those of two workers."""
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed" / "smooth_and_segment").symlink_to(ROOT)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    environment["DASK_TEMPORARY_DIRECTORY"] = str(tmp_path)
    contact, processes = tmp_path / "scheduler.json", []

    def launch(*words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        words = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", str(contact)]
        processes.append(start(words, env=environment))

    try:
        launch("scheduler", "--port", "0")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        for _ in range(2):
            launch("worker", "--nthreads", "1", "--no-nanny")
        for process in processes[1:]:
            assert any("Registered to" in line for line in process.stdout)
        first = write_take(tmp_path / "in" / "0.bvh", "walk", "squat", rate=120.0)
        for number in range(1, TAKES):
            shutil.copy(first, first.with_stem(str(number)))
        yield json.loads(contact.read_text())["address"], processes[0], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_a_worker_killed_half_way_loses_nothing(cluster, tmp_path):
    address, _, workers = cluster
    (tmp_path / "in" / "empty.bvh").touch()
    words = ("in", "--format", "bvh", "--strength", 2)
    process = start(command(*words, "--out", "out", "--scheduler", address), cwd=tmp_path)
    wait_for(lambda: len(statuses(tmp_path / "out")) >= TAKES // 2 - 1)
    workers[0].kill()
    assert len(statuses(tmp_path / "out")) < TAKES - 1
    assert finish(process)[0] == 1
    assert statuses(tmp_path / "out") == {"empty": "failed"} | {str(n): "ok" for n in range(TAKES)}

    assert batch(*words, "--out", "here", "--only", 0, cwd=tmp_path)[0] == 0
    results = {path.read_bytes() for path in (tmp_path / "out").glob("[0-9].bvh")}
    assert results == {(tmp_path / "here" / "0.bvh").read_bytes()}


def test_a_lost_scheduler_fails_what_is_left(cluster, tmp_path):
    address, scheduler, _ = cluster
    words = ("in", "--out", "out", "--format", "bvh", "--scheduler", address)
    impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    process = start(command(*words), cwd=tmp_path, env=impatient)
    wait_for(lambda: statuses(tmp_path / "out"))
    scheduler.kill()
    assert finish(process)[0] == 1
    found = statuses(tmp_path / "out")
    assert len(found) == TAKES
    assert "cluster" in report(tmp_path / "out" / f"{min(found, key=found.get)}.json")["error"]

    status, output = batch(*words, cwd=tmp_path, env=impatient)
    assert status == 2 and "No Dask scheduler answers" in output
