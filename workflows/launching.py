"""Starting the batch in a Blender of its own."""

import sys
from pathlib import Path

JOBS_FLAG = "--serve-jobs"  # makes it the worker of a Blender with a window


def blender_executable() -> str:
    """Empty unless this is the Python inside a Blender executable."""
    return sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""


def batch_command(*words: str) -> list[str]:
    script = str(Path(__file__).parents[1] / "batch.py")
    if blender := blender_executable():
        flags = ["-b", "--factory-startup", "--offline-mode", "--disable-autoexec"]
        return [blender, *flags, "--python", script, "--", *words]
    return [sys.executable, script, *words]
