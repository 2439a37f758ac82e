"""Runs pytest in this process, under `blender -b --python` or Python. Arguments follow `--`."""

import os
import sys
from pathlib import Path

# Blender ignores PYTHONPATH, so the folder with pytest and hypothesis comes in another variable.
if libraries := os.environ.get("TEST_LIBRARIES"):
    sys.path.insert(0, libraries)

import pytest

os.chdir(Path(__file__).parent)
status = int(pytest.main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []))
sys.stdout.flush()
sys.stderr.flush()
# Some bpy modules crash or hang while Python shuts down.
os._exit(status)
