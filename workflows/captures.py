"""Importing a capture or the demo take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..algorithms.demo.take import demo_take
from ..algorithms.formats.capture import Capture, Performer
from ..algorithms.formats.settings import Reading
from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, stage
from ..scene import avatars, importing
from . import readers
from .job import Commit, Job, Outcome, counted
from .results import sync_markers
from .solving import skeletons


@dataclass(frozen=True, kw_only=True)
class Imported(Outcome):
    armature: Object | None  # None if the file holds only points that are no body
    note: str = ""  # with which the message ends


def _imported(armatures: list[Object], warnings: tuple[str, ...] = (), note: str = "") -> Imported:
    """The first is the active one."""
    sync_markers(armatures[0])
    names = " and ".join(f'"{each.name}"' for each in armatures)
    return Imported(noted(f"Imported {names}", note), warnings, armature=armatures[0], note=note)


def noted(message: str, *notes: str) -> str:
    return ". ".join(dict.fromkeys(filter(None, (message, *notes))))


def check_file(path: Path) -> None:
    try:
        if not path.is_file():
            raise UserError(f'There is no file "{path}": check the name and the folder')
        with path.open("rb") as file:
            is_empty = not file.read(1)
    except OSError as error:
        raise UserError(f"{path.name} cannot be read: {error.strerror}") from None
    if is_empty:
        raise UserError(f"{path.name} is empty: copy or export it again")
    limits.FILE_SIZE.check(path.stat().st_size, path.name)


def import_capture(path: Path, reading: Reading | None = None) -> Job[Imported]:
    reading, suffix = reading or Reading(), path.suffix.lower()
    check_file(path)
    if suffix in readers.PICKLES:
        raise UserError(readers.lack_of_motion(path))
    if suffix == readers.AVATAR:
        return Job(lambda _: lambda: _import_avatar(path))
    if suffix not in readers.SUFFIXES:
        endings = " ".join(readers.SUFFIXES)
        raise UserError(f"{path.name} is not a capture: choose a file ending in {endings}")
    if not readers.is_ours(path):
        return Job(lambda _: lambda: _import_with_blender(path, reading.life_size))

    def compute(progress: Progress) -> Commit[Imported]:
        capture = readers.read(path, reading, stage(progress, 0, 0.8))
        return lambda: _add(capture, path.stem, reading.life_size)

    return Job(compute)


def import_captures(paths: Sequence[Path], reading: Reading) -> Job[Outcome]:
    """A file that is refused becomes a warning, unless all are."""
    if len(paths) == 1:
        return import_capture(paths[0], reading)

    def compute(progress: Progress) -> Commit[Outcome]:
        commits, refusals = [], []
        for number, path in enumerate(paths):
            part = stage(progress, number / len(paths), (number + 1) / len(paths))
            try:
                commits.append(import_capture(path, reading).compute(part))
            except UserError as error:
                refusals.append(str(error))
        return lambda: _commit_all(commits, refusals)

    return Job(compute)


def _commit_all(commits: Sequence[Callable[[], Any]], refusals: list[str]) -> Outcome:
    done = []
    for commit in commits:
        try:
            done.append(commit())
        except UserError as error:
            refusals.append(str(error))
    if not done:
        raise UserError(refusals[0])
    warnings = dict.fromkeys((*refusals, *(line for each in done for line in each.warnings)))
    return Outcome(
        noted(f"Imported {counted(len(done), 'file')}", *(each.note for each in done)),
        tuple(warnings),
    )


def _import_avatar(path: Path) -> Imported:
    armature = avatars.add_avatar(path)
    message = f'Imported the character "{armature.name}": give it a take with Retarget'
    return replace(_imported([armature]), message=message)


def _add(capture: Capture, name: str, life_size: bool) -> Imported:
    armatures, empties = importing.add_capture(capture, name, life_size)
    if armatures:
        imported = _imported(armatures, capture.warnings, capture.note)
        if capture.performers[0].report:
            summary = skeletons.note_import(capture, armatures, empties)
            return replace(imported, message=noted(imported.message, summary))
        return imported
    return Imported(f"Imported {counted(len(empties), 'point')}", capture.warnings, armature=None)


def _import_with_blender(path: Path, life_size: bool) -> Imported:
    armature = importing.import_with_blender(path, life_size)
    scale = importing.correction_of(armature)
    warning = f"{path.name} is scaled by {scale:g} to be life size; FBX and glTF export undo that"
    return _imported([armature], (warning,) if scale != 1 else ())


def load_demo(seed: int = 0) -> Imported:
    return _add(Capture((Performer(demo_take(seed, adrift=True).motion),)), "Demo", True)
