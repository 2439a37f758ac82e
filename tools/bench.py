"""Runs the benchmarks from a checkout whose folder has any name."""

import importlib.util
import os
import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("smooth_and_segment", ROOT / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    runpy.run_module("smooth_and_segment.benchmarks", run_name="__main__")
    sys.stdout.flush()
    os._exit(0)  # the bpy 4.2 module can crash while Python shuts down
