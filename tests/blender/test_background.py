"""Long jobs in the worker process."""

import threading
import time
from types import SimpleNamespace

import bpy
import pytest

from smooth_and_segment.algorithms.formats.settings import Reading
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.operators import watcher
from smooth_and_segment.scene import caches, records
from smooth_and_segment.workflows import analyses, captures, exporting, stacks
from smooth_and_segment.workflows.background import worker
from smooth_and_segment.workflows.clean_up import clean_up
from smooth_and_segment.workflows.settings import settings_from
from support.stage import add, current, demo, distance, ops, performance, played, scene_state


@pytest.fixture
def no_patience(monkeypatch):
    monkeypatch.setattr(worker, "AT_ONCE", 0)
    yield
    worker.stop()


def waited(running):
    deadline = time.monotonic() + 120
    while not (outcome := running.poll()):
        assert time.monotonic() < deadline and threading.active_count() == 1
        time.sleep(0.02)
    return outcome


def test_the_worker_gives_what_a_script_gets(no_patience):
    armature = add(demo().motion)
    ops.clean_up()
    expected, cuts = played(armature), records.SEGMENTATION.get(current(armature))
    caches.forget()
    armature, fractions = add(demo().motion), []
    running = worker.Running(clean_up(armature, settings_from({})), fractions.append)
    assert running.poll() is None
    assert "strips in the NLA" in waited(running).message
    assert distance(played(armature), expected) == 0
    assert records.SEGMENTATION.get(current(armature)) == cuts
    assert analyses.cached(records.ANALYSIS.get(current(armature)))  # for the Detail slider
    assert len(fractions) > 1 and fractions == sorted(fractions)

    with pytest.raises(UserError, match="above zero"):
        waited(worker.Running(stacks.add(armature, "retime", {"speed": 0}), fractions.append))


def test_the_worker_writes_vrma_and_reads_several_files(no_patience, tmp_path):
    armature = add(performance("wave").cut(0, 10))
    paths = [tmp_path / name for name in ("a.vrma", "b.glb", "none.npz")]
    ops.export(filepath=str(paths[1]))
    waited(worker.Running(exporting.export(armature, paths[0]), lambda _: None))
    outcome = waited(worker.Running(captures.import_captures(paths, Reading()), lambda _: None))
    assert outcome.message == "Imported 2 files" and "none.npz" in outcome.warnings[0]


def test_a_small_job_answers_at_once(monkeypatch):
    monkeypatch.setattr(worker, "GLANCE", 60)  # however busy the machine is
    monkeypatch.setattr(worker, "AT_ONCE", 60)
    armature = add(performance("wave"))
    assert worker.Running(stacks.add(armature, "mirror", {}), lambda _: None).poll()
    assert not worker._workers


def test_stopping_ends_the_process_and_changes_nothing(no_patience):
    armature = add(demo().motion)
    before, running = scene_state(), worker.Running(clean_up(armature, settings_from({})), print)
    running.poll()
    process, folder = worker._workers[0].process, worker._workers[0].folder
    running.cancel()
    assert process.poll() is not None and not folder.exists() and scene_state() == before


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda: bpy.data.actions.remove(bpy.data.actions["Take"]), "deleted meanwhile"),
        (lambda: worker._workers[0].process.kill(), "was ended"),
    ],
)
def test_a_mishap_during_a_job_is_named(no_patience, mishap, words):
    running = worker.Running(stacks.add(add(performance("wave")), "mirror", {}), lambda _: None)
    running.poll()
    mishap()
    with pytest.raises(UserError, match=words):
        waited(running)


def test_the_watcher_passes_over_a_handler_without_an_operator():
    # Blender lists these only while a dialog closes, which a test cannot hold still.
    drag = SimpleNamespace(bl_idname="MARKER_OT_move")
    assert not watcher.any_edits([None]) and watcher.any_edits([None, drag])
