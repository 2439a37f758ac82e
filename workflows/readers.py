"""Which reader a file's ending calls for. Nothing here touches Blender.

A reader imports its modules when it is called, so that Blender does not wait for them at its start.
"""

from collections.abc import Callable
from pathlib import Path

from ..algorithms.formats.capture import Capture, Reading, read_bvh
from ..algorithms.numerics.progress import Progress, silent

READERS: dict[str, Callable[[Path, Reading, Progress], Capture]] = {
    ".bvh": read_bvh,
}
BY_BLENDER = (".fbx", ".glb", ".gltf")  # which Blender's own importers read
SUFFIXES = (*READERS, *BY_BLENDER)


def is_ours(path: Path) -> bool:
    """Whether it can be read without Blender."""
    return path.suffix.lower() in READERS


def read(path: Path, reading: Reading | None = None, progress: Progress = silent) -> Capture:
    return READERS[path.suffix.lower()](path, reading or Reading(), progress)
