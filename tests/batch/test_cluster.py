"""The batch on a real Dask cluster, on this machine's loopback."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from smooth_and_segment.cli import main, node, reports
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
TAKES = 5


class Cluster:
    """Its scheduler lacks the add-on, which only the workers need."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.contact = folder / "scheduler.json"
        self.install("ours").symlink_to(ROOT)

    def install(self, name):
        (self.folder / name).mkdir()
        return self.folder / name / "smooth_and_segment"

    def launch(self, *words, installed="nothing", cwd=None):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        words = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", self.contact]
        environment = os.environ | {"PYTHONPATH": str(self.folder / installed)}
        environment["DASK_TEMPORARY_DIRECTORY"] = environment["TMPDIR"] = str(self.folder)
        self.processes.append(start(words, env=environment, cwd=cwd or self.folder))
        return self.processes[-1]

    def begin(self):
        self.scheduler = self.launch("scheduler", "--port", "0")
        wait_for(lambda: self.contact.exists() and self.contact.read_text().endswith("}"))
        self.address = json.loads(self.contact.read_text())["address"]

    def worker(self, installed="ours", cwd=None):
        process = self.launch(
            "worker", "--nthreads", "1", "--no-nanny", installed=installed, cwd=cwd
        )
        assert any("Registered to" in line for line in process.stdout)
        return process

    def blenders(self):
        """Those that run, and their scratch folders."""
        import psutil

        living = (psutil.Process(each.pid) for each in self.processes if each.poll() is None)
        children = [child for each in living for child in each.children()]
        running = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
        return [*running, *self.folder.glob("smooth-and-segment-*")]

    def words(self, *more, out="out"):
        quick = ("--steps", "smooth", "--format", "bvh")
        return ["in", "--out", out, *quick, "--scheduler", self.address, *more]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = write_take(tmp_path / "in" / "0.bvh", "walk", "squat", rate=120.0)
    for number in range(1, TAKES):
        shutil.copy(first, first.with_stem(str(number)))
    made = Cluster(tmp_path)
    try:
        made.begin()
        yield made
    finally:
        for process in made.processes:
            process.kill()
            process.wait()
            process.stdout.close()


def test_a_worker_killed_half_way_loses_nothing(cluster, tmp_path):
    doomed, _ = cluster.worker(), cluster.worker()
    (tmp_path / "in" / "empty.bvh").touch()
    process = start(command(*cluster.words("--strength", 2)))
    wait_for(lambda: statuses(tmp_path / "out"))
    doomed.kill()
    assert len(statuses(tmp_path / "out")) < TAKES - 1
    assert finish(process)[0] == 1
    assert statuses(tmp_path / "out") == {"empty": "failed"} | {str(n): "ok" for n in range(TAKES)}

    assert batch(*cluster.words(out="here")[:-2], "--strength", 2, "--only", 0)[0] == 0
    results = {path.read_bytes() for path in (tmp_path / "out").glob("[0-9].bvh")}
    assert results == {(tmp_path / "here" / "0.bvh").read_bytes()}


def test_a_lost_scheduler_fails_what_is_left(cluster, tmp_path):
    cluster.worker()
    impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    process = start(command(*cluster.words()), env=impatient)
    wait_for(lambda: statuses(tmp_path / "out"))
    cluster.scheduler.kill()
    assert finish(process)[0] == 1
    found = statuses(tmp_path / "out")
    assert len(found) == TAKES
    assert "cluster" in report(tmp_path / "out" / f"{min(found, key=found.get)}.json")["error"]

    status, output = batch(*cluster.words(), env=impatient)
    assert status == 2 and "No Dask scheduler answers" in output


def refusal(cluster, words, capsys):
    """What a command says that stops before any work."""
    assert main.run(words) == 2
    assert not cluster.blenders()
    assert not [path for path in Path("out").rglob("*") if path.is_file()]
    (line,) = capsys.readouterr().err.splitlines()
    assert "The worker tcp://127.0.0.1:" in line
    return line


def test_a_worker_with_other_code_or_none_stops_the_command(cluster, capsys):
    copy = cluster.install("other")
    for name in ("algorithms", "cli", "scene", "workflows"):
        shutil.copytree(ROOT / name, copy / name)
    shutil.copy(ROOT / "__init__.py", copy)
    manifest = (ROOT / "blender_manifest.toml").read_text()

    def refused(installed):
        worker = cluster.worker(installed)
        line = refusal(cluster, cluster.words(), capsys)
        worker.terminate()
        worker.communicate()
        return line

    assert "lacks Smooth & Segment" in refused("nothing")
    (copy / "blender_manifest.toml").write_text(manifest)
    (copy / "scene" / "added.py").write_text("CHANGED = True")
    assert f"and this command {node.LOADED}" in refused("other")
    (copy / "blender_manifest.toml").write_text(manifest.replace(reports.version(), "0.0.7"))
    (copy / "cli" / "node.py").unlink()  # as in the first release
    assert "has Smooth & Segment 0.0.7" in refused("other")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs between processes")
def test_folders_that_a_worker_does_not_share_stop_the_command(cluster, tmp_path, capsys):
    own = "/proc/self/cwd"  # one path, and another folder for each of the two
    shutil.copytree("in", "its disk/in")
    (tmp_path / "its disk" / "out" / ".previews").mkdir(parents=True)
    cluster.worker(cwd=tmp_path / "its disk")
    line = refusal(cluster, cluster.words(out=f"{own}/out"), capsys)
    assert f'does not share the folder "{own}/out"' in line
    write_take(tmp_path / "its disk" / "in" / "2.bvh")
    line = refusal(cluster, [f"{own}/in", *cluster.words()[1:]], capsys)
    assert f'does not see the same "{own}/in/2.bvh"' in line


@pytest.mark.parametrize("is_left_alone", [False, True])
def test_an_unfit_worker_that_joins_late_gets_no_work(cluster, tmp_path, is_left_alone):
    process = start(command(*cluster.words()))
    assert any("no workers yet" in line for line in process.stdout)
    fit = cluster.worker()
    (blender, _) = wait_for(lambda: len(found := cluster.blenders()) == 2 and found)
    blender.suspend()  # so that work is left for the newcomer
    cluster.worker("nothing")
    assert any("Leaving out the worker" in line for line in process.stdout)
    if is_left_alone:
        fit.kill()
    blender.resume()
    assert finish(process)[0] == is_left_alone
    status = "failed" if is_left_alone else "ok"
    assert statuses(tmp_path / "out") == {str(n): status for n in range(TAKES)}


def test_a_worker_whose_files_were_replaced_starts_no_blender(tmp_path, monkeypatch):
    (tmp_path / "token").touch()
    monkeypatch.setattr(node, "LOADED", "0.0.7")
    answer = node.run("", "0.0.7", str(tmp_path / "token"), {})
    assert "restart the workers" in answer["objection"] and node.edition() in answer["objection"]


def test_no_blender_stays_behind(cluster, tmp_path):
    cluster.worker()
    assert batch(*cluster.words("--only", 0))[0] == 0
    assert not cluster.blenders()

    process = start(command(*cluster.words()))
    wait_for(cluster.blenders)
    process.terminate()
    assert finish(process)[0] == 130
    assert not cluster.blenders() and not [*tmp_path.glob("out/.previews/.command*")]

    process = start(command(*cluster.words()))
    wait_for(cluster.blenders)
    process.kill()
    process.communicate()
    wait_for(lambda: not cluster.blenders())
