"""Readers that are not Blender: ufbx, three.js with Khronos's validator, and Godot.

`make readers` installs them. Each runs a script of tests/readers/, and all answer in one form.
"""

import base64
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

SCRIPTS = Path(__file__).parents[1] / "readers"
HOME = Path(
    os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "smooth-and-segment/readers"
)
UNTHINNED = """[remap]
importer="scene"
[params]
_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""
TO_Z_UP = {"Y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), "Z": np.eye(3)}


class Pose:
    """`matrices` are in the file's world. The rest is in metres with Z up, as in Blender."""

    def __init__(self, found, names, to_scene):
        matrices = np.reshape(found["matrices"], (-1, 4, 4)).swapaxes(1, 2)
        self.nodes = list(zip(names, matrices, strict=True))
        self.matrices = dict(self.nodes)
        self.surfaces = {
            name: np.array(each) @ to_scene.T for name, each in found["surfaces"].items()
        }
        self._to_scene = to_scene

    def heads(self, names):
        return np.array([self._to_scene @ self.matrices[name][:3, 3] for name in names])


class Read:
    def __init__(self, found):
        self.metres, self.up, self.faults = found["metres"], found["up"], found["faults"]
        self.parents = {node["name"]: node["parent"] for node in found["nodes"]}
        self.bones = [node["name"] for node in found["nodes"] if node["is_bone"]]
        frame = [node["name"] for node in found["nodes"]], self.metres * TO_Z_UP[self.up]
        self.rest, clips = Pose(found["rest"], *frame), found["clips"].items()
        self.clips = {name: [Pose(each, *frame) for each in clip["poses"]] for name, clip in clips}
        self.durations = {name: clip["duration"] for name, clip in clips}
        self.loops = {name for name, clip in clips if clip.get("loops")}
        self.textures = {
            use: (name, base64.b64decode(content))
            for use, (name, content) in found.get("textures", {}).items()
        }

    @property
    def poses(self):
        """Of the only clip."""
        (poses,) = self.clips.values()
        return poses

    def top_bones(self):
        return [bone for bone in self.bones if self.parents[bone] not in self.bones]


def _installed(reader):
    """Skips the test when the reader is absent, and fails it under CI."""
    if not (HOME / reader / "done").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {reader}: run `make readers`")
    return HOME / reader


def _run(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, env=os.environ | environment
    )
    assert done.returncode == 0 and "SCRIPT ERROR" not in done.stderr, done.stdout + done.stderr


def _answer(command, times, **environment):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "found.json")
        _run(*command, json.dumps([*map(float, times)]), out, **environment)
        return Read(json.loads(out.read_text(encoding="utf-8")))


def ufbx(path, times=()):
    """`times` are the seconds of each clip at which to look."""
    return _answer([_installed("ufbx") / "bin/python", "-I", SCRIPTS / "read_ufbx.py", path], times)


def three(path, times=()):
    """A BVH file is taken to be in centimetres. `faults` has the validator's errors."""
    modules = _installed("three") / "node_modules"
    return _answer(["node", SCRIPTS / "read_three.mjs", modules, path], times)


def three_vrm(avatar, animation):
    """Each humanoid bone's path as the avatar plays a .vrma, in which nothing may be amiss."""
    command = ["node", SCRIPTS / "play_vrma.mjs", _installed("three") / "node_modules"]
    with tempfile.TemporaryDirectory() as folder:
        _run(*command, avatar, animation, out := Path(folder, "found.json"))
        found = json.loads(out.read_text(encoding="utf-8"))
    assert not found["faults"]
    return {bone: np.array(path) @ TO_Z_UP["Y"].T for bone, path in found["joints"].items()}


def godot(path, times=()):
    """As the editor imports a file that is dropped into a new project, but with all its keys."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        project.mkdir()
        (project / "project.godot").write_text("config_version=5\n")
        shutil.copy(path, project / f"model{path.suffix}")
        (project / f"model{path.suffix}.import").write_text(UNTHINNED)
        command = [_installed("godot") / "run", "--headless", "--path", project]
        own = {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "CACHE")}
        _run(*command, "--import", **own)
        script = ["--script", SCRIPTS / "read_godot.gd", "--", f"res://model{path.suffix}"]
        return _answer([*command, *script], times, **own)


def outside(path, times=()):
    """By the usual reader of the format. The file must have no fault that the reader knows."""
    read = (ufbx if path.suffix == ".fbx" else three)(path, times)
    assert not read.faults
    return read
