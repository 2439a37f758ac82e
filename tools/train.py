"""Runs the training from a checkout whose folder has any name."""

import importlib.util
import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("smooth_and_segment", ROOT / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    runpy.run_module("smooth_and_segment.training", run_name="__main__")
