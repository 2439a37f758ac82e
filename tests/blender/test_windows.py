"""What differs on Windows, staged on other systems: code pages, open files, 32-bit integers."""

import json
import os
import pickle
import subprocess

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.crowd.neighbours import nearest
from smooth_and_segment.algorithms.motion import limits
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.workflows import exporting, files, presets
from support.command import PATIENCE, command, files_in, noisy, report, write_take
from support.holding import held
from support.stage import add

NAME = "歩く Ёж café"
CODE_PAGE = os.environ | ({} if os.name == "nt" else {"PYTHONIOENCODING": "cp1252"})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def piped(*words, status=0):
    """The lines of the command's output, and of its errors."""
    done = subprocess.run(command(*words), env=CODE_PAGE, capture_output=True, timeout=PATIENCE)
    assert done.returncode == status, done
    return done.stdout.decode().splitlines(), done.stderr.decode().splitlines()


def test_a_line_of_the_list_names_its_job_in_any_script(tmp_path):
    write_take(tmp_path / "in" / NAME / f"{NAME}.bvh")
    words, name = ("in", "--out", NAME, "--steps", "smooth"), f"{NAME}/{NAME}"
    assert name in piped(*words, "--list")[0]
    # Blender's exporters print the path.
    output, _ = piped(*words, "--only", name, "--format", "blend,bvh,fbx,glb")
    assert any(f"ok {name}: " in line for line in output)
    assert len(report(tmp_path / NAME / f"{name}.json")["outputs"]) == 4


def test_the_index_and_refusals_name_files_in_any_script(tmp_path):
    (tmp_path / NAME).mkdir()
    (tmp_path / NAME / f"{NAME}.bvh").touch()
    assert any(f"Left out: {NAME}" in line for line in piped(NAME, "--index", status=1)[0])
    _, errors = piped(NAME, "--out", "out", "--only", NAME * 2, status=2)
    assert any(NAME * 2 in line for line in errors)


def test_a_list_that_nobody_reads_is_no_failure():
    reading, writing = os.pipe()
    os.close(reading)
    words = command("--demo", "--out", "out", "--list")
    done = subprocess.run(words, stdout=writing, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(writing)
    assert done.returncode == 0 and b"Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["a.bvh", "a.glb", "a.json"])
def test_a_chosen_file_that_is_open_is_left_whole_and_named(tmp_path, name):
    add(noisy())
    (path := tmp_path / name).write_text("old")
    with held(path), pytest.raises(UserError, match=f'{name}" is open in another') as raised:
        if path.suffix == ".json":
            presets.write_preset(path, {})
        else:
            exporting.export(bpy.context.object, path).run()
    assert path.read_text() == "old" and files_in(tmp_path) == {name}
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)  # from the worker


@pytest.mark.parametrize("force", [False, True])
def test_one_open_file_does_not_stop_an_export_of_several(tmp_path, force):
    def export(fps):
        return exporting.export(armature, tmp_path / "c.bvh", fps, "AB", force=force).run()

    armature = add(noisy())
    for name in "AB":
        armature.animation_data.action.copy().name = name
    export(30)
    old = (tmp_path / "c_A.bvh").read_bytes()
    with held(tmp_path / "c_A.bvh"):
        (warning,) = export(15).warnings
    assert warning.startswith('"c_A.bvh" is open') and (tmp_path / "c_A.bvh").read_bytes() == old
    assert (tmp_path / "c_A.new.bvh").read_bytes() == (tmp_path / "c_B.bvh").read_bytes() != old


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    (path := tmp_path / "a.json").write_text("old")
    holding = held(path)
    holding.__enter__()
    monkeypatch.setattr(files.time, "sleep", lambda _: holding.__exit__(None, None, None))
    presets.write_preset(path, {"strength": 2})
    assert json.loads(path.read_text())["settings"]["strength"] == 2


def test_a_count_beyond_32_bits_is_over_the_limit():
    with pytest.raises(UserError, match="4,294,967,296 bone poses"):
        limits.check_take(np.int32(2**19), np.int32(2**13), "It")


def test_neighbours_are_found_in_more_boxes_than_32_bits_count():
    """The pair lies where the boxes' numbers pass 2**31."""
    x, y = 2**16 - 4, 2**15 - 1
    points = np.array([[0, 0], [x + 1, y + 9], [x + 1.9, y - 0.5], [x + 1.9, y + 0.1], [0.5, y]]).T
    assert nearest(points, 1.0, 1).tolist() == [[0, 1, 3, 2, 4]]
