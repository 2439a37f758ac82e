"""One file of a shoot, from an empty scene to the saved result."""

from pathlib import Path

from bpy.types import Object

from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.progress import Progress
from ..scene import blend_files, importing
from . import captures
from .clean_up import CleanedUp

FRAMED_POSES = 200


def open_capture(path: Path | None, progress: Progress) -> captures.Imported:
    """Replaces the scene. Without a path it holds the demo take."""
    blend_files.start_empty()
    if path is None:
        return captures.load_demo()
    if path.suffix.lower() == ".blend":
        captures.check_file(path)
        return captures.Imported(f"Opened {path.name}", armature=blend_files.open_file(path))
    return captures.import_capture(path).run(progress)


def save_blend(armature: Object, cleaned: CleanedUp, path: Path) -> None:
    importing.cover(cleaned.before.timing, exactly=True)
    poses = forward(cleaned.after.thinned(FRAMED_POSES))
    blend_files.open_on(armature, poses.tails()[:, 1:].reshape(-1, 3))
    blend_files.save(path)
