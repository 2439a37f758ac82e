"""A folder's index: one small file for each capture, in a hidden folder inside it.

Nothing here touches Blender, so a job can compute it.
"""

import hashlib
import os
import subprocess
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...algorithms.body.anatomy import Anatomy, find_anatomy
from ...algorithms.formats.arrays.stored import NoMotion
from ...algorithms.formats.settings import Reading
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import Limit
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.progress import Progress, silent, stage
from ...algorithms.retrieval.index import Entry
from ...algorithms.retrieval.regions import Group
from ...scene import caches
from .. import readers
from ..files import written_whole
from ..launching import batch_command

INDEX = ".smooth_segment_index"
VERSION = 2
CAPTURES = Limit(50_000, "captures")
TICK = 0.2  # seconds

Reader = Callable[[Path], tuple[Motion, Anatomy]]


@dataclass(frozen=True, eq=False)
class Record:
    stamp: tuple[int, ...]  # the version, and the capture's size and time
    entry: Entry | None
    error: str = ""  # why there is no entry, unless the file is no motion


_known: dict[Path, Record] = caches.table(caches.Until.EXIT)  # by the index file


def read_ours(
    path: Path, progress: Progress = silent, reading: Reading | None = None
) -> tuple[Motion, Anatomy]:
    """The first performer of a file that needs no Blender."""
    capture = readers.read(path, reading, progress)
    if not capture.performers:
        raise UserError(" ".join(capture.warnings))
    first = capture.performers[0]
    return first.motion, find_anatomy(first.motion, first.roles)


def captures_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f'There is no folder "{folder}": choose the one with the captures')
    found: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(place, name) for name in names if not name.startswith("."))
        found += [
            path for path in paths if path.suffix.lower() in readers.SUFFIXES and path.is_file()
        ]
        CAPTURES.check(len(found), f'"{folder}"')
    return sorted(found)


def update(folder: Path, progress: Progress, read: Reader | None = None) -> dict[Path, Record]:
    """Indexes what is new, changed or damaged, and forgets what is gone.

    Without `read`, a Blender of its own reads FBX and glTF, since this one is in use.
    """
    places = {path: _place(folder, path) for path in captures_in(folder)}
    records, stale = {}, []
    for number, (path, place) in enumerate(places.items()):
        progress(0.1 * number / len(places))
        if record := _stored(place, _stamp(path)):
            records[path] = record
        else:
            stale.append(path)
    if not read and not all(map(readers.is_ours, stale)):
        _index_apart(folder, [places[path] for path in stale], stage(progress, 0.1, 1))
    for number, path in enumerate(stale):
        told = stage(progress, *(0.1 + 0.9 * n / len(stale) for n in (number, number + 1)))
        told(0)
        stored = _stored(places[path], _stamp(path))
        records[path] = stored or _indexed(folder, path, read, told)
    for gone in set((folder / INDEX).glob("[!.]*.npz")) - set(places.values()):
        with suppress(OSError):
            gone.unlink()
    for place in _known.keys() - places.values():
        del _known[place]
    # What is no motion has a record too, so that it is not read again.
    return {path: records[path] for path in places if records[path].entry or records[path].error}


def _place(folder: Path, path: Path) -> Path:
    name = hashlib.sha1(os.fsencode(path.relative_to(folder).as_posix())).hexdigest()
    return folder / INDEX / f"{name}.npz"


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return VERSION, status.st_size, status.st_mtime_ns


def _stored(place: Path, stamp: tuple[int, ...]) -> Record | None:
    if place in _known and _known[place].stamp == stamp:
        return _known[place]
    damage = (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile)
    with suppress(*damage), place.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
        if tuple(stored["stamp"].tolist()) == stamp:
            entry, error = None, str(stored["error"])
            if "vectors" in stored:
                groups = tuple(map(Group, stored["groups"].tolist()))
                entry = Entry(
                    stored["vectors"], stored["words"], stored["starts"], groups, stored["actions"]
                )
            _known[place] = Record(stamp, entry, error)
            return _known[place]
    return None


def _indexed(folder: Path, path: Path, read: Reader | None, progress: Progress) -> Record:
    is_ours = readers.is_ours(path)
    if not (is_ours or read):
        return Record((), None, f"{path.name} could not be indexed: run the batch with --index")
    try:
        found = read(path) if read and not is_ours else read_ours(path, stage(progress, 0, 0.7))
        entry, error = Entry.of(*found, stage(progress, 0.7, 1)), ""
    except UserError as refusal:
        entry, error = None, "" if isinstance(refusal, NoMotion) else str(refusal)
    return store(folder, path, entry, error)


def store(folder: Path, path: Path, entry: Entry | None, error: str = "") -> Record:
    record, place = Record(_stamp(path), entry, error), _place(folder, path)
    with written_whole(place) as temporary:
        arrays = vars(entry) if entry else {}
        np.savez(temporary, stamp=np.array(record.stamp, np.int64), error=error, **arrays)
    _known[place] = record
    return record


def _index_apart(folder: Path, awaited: list[Path], progress: Progress) -> None:
    def times() -> list[int]:
        return [place.stat().st_mtime_ns if place.exists() else 0 for place in awaited]

    before, quiet = times(), subprocess.DEVNULL
    words = batch_command(str(folder), "--index")
    with subprocess.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None:
                progress(float(np.not_equal(times(), before).mean()))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(TICK)
        finally:
            process.kill()
