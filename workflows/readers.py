"""Which reader a file's ending calls for. Nothing here touches Blender.

A reader imports its modules when it is called, so that Blender does not wait for them at its start.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..algorithms.formats import capture
from ..algorithms.formats.settings import Reading
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, silent, stage

if TYPE_CHECKING:
    from ..algorithms.formats.tracks import PointTracks


def _read_arrays(path: Path, reading: Reading, progress: Progress) -> "capture.Capture":
    from ..algorithms.formats.arrays import contents

    found = contents.read(path, reading)
    return found if isinstance(found, capture.Capture) else _solved(found, progress)


def _read_vrma(path: Path, reading: Reading, progress: Progress) -> "capture.Capture":
    from ..algorithms.formats.vrm.reading import read

    return read(path, reading)


def _read_c3d(path: Path, reading: Reading, progress: Progress) -> "capture.Capture":
    try:
        from ..algorithms.formats.c3d import read
    except ModuleNotFoundError:
        raise UserError(
            f"{path.name} needs the c3d package: install the add-on from its zip, "
            'or in a checkout run "make wheels"'
        ) from None
    return _solved(read(path, stage(progress, 0, 0.05)), stage(progress, 0.05, 1))


def _read_trc(path: Path, reading: Reading, progress: Progress) -> "capture.Capture":
    from ..algorithms.formats.trc import read

    return _solved(read(path, stage(progress, 0, 0.05)), stage(progress, 0.05, 1))


def _solved(tracks: "PointTracks", progress: Progress) -> "capture.Capture":
    from ..algorithms.solving.performers import solve_tracks

    return solve_tracks(tracks, progress).capture()


ARRAYS = (".npz", ".npy")  # which hold all sorts of things
READERS: "dict[str, Callable[[Path, Reading, Progress], capture.Capture]]" = {
    ".bvh": lambda *given: capture.read_bvh(*given),
    ".c3d": _read_c3d,
    ".trc": _read_trc,
    **dict.fromkeys(ARRAYS, _read_arrays),
    ".vrma": _read_vrma,
}
BY_BLENDER = (".fbx", ".glb", ".gltf")  # which Blender's own importers read
SUFFIXES = (*READERS, *BY_BLENDER)  # of captures
AVATAR = ".vrm"  # a character without a take
PICKLES = (".pkl", ".pickle", ".pt", ".pth")  # which are refused with the way out


def is_ours(path: Path) -> bool:
    """Whether it can be read without Blender."""
    return path.suffix.lower() in READERS


def read(
    path: Path, reading: Reading | None = None, progress: Progress = silent
) -> "capture.Capture":
    return READERS[path.suffix.lower()](path, reading or Reading(), progress)


def lack_of_motion(path: Path, reading: Reading | None = None) -> str:
    """Why a file that was found in a folder is to be passed over. Empty for a damaged one too."""
    if path.suffix.lower() not in (*ARRAYS, *PICKLES):
        return ""
    from ..algorithms.formats.arrays import contents, stored

    if path.suffix.lower() in PICKLES:
        return str(stored.pickled(path.name))
    try:
        if path.is_file():
            contents.survey(path, reading or Reading())
    except UserError as error:
        return str(error) if isinstance(error, stored.NoMotion) else ""
    return ""


def open_questions(path: Path) -> tuple[float | None, bool]:
    """The rate that would be assumed, if any, and whether the layout must be chosen."""
    from ..algorithms.formats.arrays import contents

    with suppress(UserError):  # reading it will say that
        if path.suffix.lower() in ARRAYS and path.is_file():
            return contents.survey(path, Reading())
    return None, False
