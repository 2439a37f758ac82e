"""Running the batch as people do: in the Blender, or the Python, that runs the tests."""

import json
import os
import re
import subprocess
import sys
import tarfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import bpy
import numpy as np

from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.bvh import writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.algorithms.motion import rotations

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # seconds


def command(*words, script=ROOT / "batch.py"):
    blender = bpy.app.binary_path
    start = [blender, "-b", "--python", script, "--"] if blender else [sys.executable, script]
    return [str(word) for word in (*start, *words)]


def start(words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(words, encoding="utf-8", errors="replace", **pipes, **options)


def finish(process):
    """The exit status and all that was printed."""
    try:
        output = process.communicate(timeout=PATIENCE)[0]
    finally:
        process.kill()
    assert "Traceback" not in output, output
    return process.returncode, output


def batch(*words, **options):
    return finish(start(command(*words), **options))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@cache
def noisy(*script, rate=30.0):
    """A short take with jitter, and a pop in the head at 1 s."""
    motion = perform(script or ("wave",), rate)
    errors = np.random.default_rng(0).normal(0, 0.005, motion.translations.shape)
    errors[:, 0] = 0
    errors[round(rate), motion.skeleton.names.index("Head")] = (0.8, 0, 0)
    turns = rotations.multiply(motion.rotations, rotations.from_rotvec(errors))
    return replace(motion, rotations=turns)


def write_take(path, *script, rate=30.0):
    path.parent.mkdir(parents=True, exist_ok=True)
    writing.write(to_bvh(noisy(*script, rate=rate), None), path)
    return path


def report(path):
    return json.loads(path.read_text(encoding="utf-8"))


def statuses(out):
    return {path.stem: report(path)["status"] for path in out.glob("[!.]*.json")}


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if path.parts[0] != ".previews"}


def unpack_released(folder):
    """What 0.1.0 made of "in", smoothed to BVH in "out". "twice" was first given walk.bvh alone."""
    here = json.dumps(f"{folder}/in/")[:-1].encode()
    with tarfile.open(ROOT / "tests/released/0.1.0/shoot.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path, content = folder / member.name, archive.extractfile(member).read()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(re.sub(rb'(?<="input": )".*?/in/', lambda _: here, content))
            os.utime(path, (member.mtime, member.mtime))
