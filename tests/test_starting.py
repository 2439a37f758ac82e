"""Enabling the add-on and planning a batch load none of the tools."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from smooth_and_segment.algorithms.numerics.deferred import deferring

ROOT = Path(__file__).parents[1]
START = f"""
import os, runpy, sys
sys.meta_path.insert(0, runpy.run_path({str(ROOT / "batch.py")!r})["ThisCopy"])
"""
END = "print('loaded', *sys.modules, flush=True); os._exit(0)"
ENABLE = """
import bpy
sys.modules.pop("numpy", None)  # Blender 5 loads it for itself
import smooth_and_segment
smooth_and_segment.register()
bpy.ops.mesh.primitive_cube_add()
bpy.context.scene.frame_set(2)
"""
PLAN = """
from smooth_and_segment.cli.main import run
os.mkdir("shoot")
open("shoot/walk.bvh", "w").close()
assert run(["shoot", "--auto", "--out", "out", "--list"]) == 0
"""


@pytest.mark.venv
@pytest.mark.parametrize("script", [ENABLE, PLAN], ids=["enabling", "planning"])
def test_starting_loads_no_numpy(script, tmp_path):
    words = [sys.executable, "-c", START + script + END]
    loaded = subprocess.check_output(words, cwd=tmp_path, text=True).rpartition("loaded")[2].split()
    assert "smooth_and_segment.workflows.steps.smooth" in loaded and "numpy" not in loaded


def test_a_deferred_module_is_the_module_and_a_wrong_name_is_an_error():
    module = deferring("smooth_and_segment.algorithms.motion")
    assert module("errors").UserError is sys.modules[module("errors").__name__].UserError
    assert pickle.loads(pickle.dumps(module("errors"))) is sys.modules[module("errors").__name__]
    with pytest.raises(AttributeError):
        module("nothing")
