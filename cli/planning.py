"""From the files and folders that were named to one task each, with outputs that never collide."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from ..algorithms.formats.settings import Reading
from ..algorithms.motion.errors import UserError
from ..workflows import readers
from .tasks import Task

SUFFIXES = (*readers.SUFFIXES, ".blend")
CHARACTERS = (".bvh", *readers.BY_BLENDER, readers.AVATAR, ".blend")
MOST_NOTES = 50


def name_inputs(
    inputs: Sequence[Path], out: Path, character: Path | None, reading: Reading
) -> tuple[dict[str, Path], list[str]]:
    """Each capture by the name of its outputs, which mirrors its place in its folder.

    Also gives a note on each array in a folder that is no motion.
    """
    found: dict[Path, tuple[Path, PurePosixPath]] = {}
    notes = []
    for given in inputs:
        for path, place in _captures(given, out):
            if path != given and (lack := readers.lack_of_motion(path, reading)):
                notes.append(f"Passed over {place.parent / path.name}. {lack}")
            elif path == given or not character or identity(path) != identity(character):
                found.setdefault(path.parent.resolve() / path.name, (path, place))
    notes.sort()
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES - 1 :] = [f"Passed over {len(notes) - MOST_NOTES + 1:,} more like those"]
    if not found:
        way = f"The folders hold no capture: give files ending in {' '.join(SUFFIXES)}"
        raise UserError(". ".join([way, *notes[:1]]))
    rivals = defaultdict(list)
    for path, place in sorted(found.values()):
        rivals[folded(str(place))].append((path, place))
    names: dict[str, Path] = {}
    taken = set(rivals)
    for group in rivals.values():
        for (path, place), tag in zip(group, _tags([path for path, _ in group]), strict=True):
            name = _free(f"{place}_{tag}", taken) if tag else str(place)
            taken.add(folded(name))
            names[name] = path
    return dict(sorted(names.items())), notes


def _captures(given: Path, out: Path) -> Iterator[tuple[Path, PurePosixPath]]:
    if not given.is_dir():
        yield given, PurePosixPath(given.stem)
        return
    if identity(given) == identity(out):
        raise UserError(
            f'The results would be taken for inputs next time, as "{given}" is also --out: '
            "choose another folder, which may lie inside it"
        )
    seen = {identity(given), identity(out)}
    for folder, folders, files in os.walk(given, onerror=_unreadable, followlinks=True):
        fresh = []
        for name in sorted(folders):
            if not name.startswith(".") and (key := identity(Path(folder, name))) not in seen:
                seen.add(key)
                fresh.append(name)
        folders[:] = fresh
        for path in (Path(folder, name) for name in files if not name.startswith(".")):
            if path.suffix.lower() in (*SUFFIXES, *readers.PICKLES):
                yield path, PurePosixPath(*path.parent.relative_to(given).parts, path.stem)


def _unreadable(error: OSError) -> None:
    raise UserError(f'"{error.filename}" cannot be searched ({error.strerror}): check its rights')


def _tags(paths: list[Path]) -> list[str]:
    """What tells files of one stem apart: the suffix, else the folder, else a number."""
    if len(paths) == 1:
        return [""]
    for tags in ([p.suffix[1:].lower() for p in paths], [p.parent.name for p in paths]):
        if all(tags) and len({folded(tag) for tag in tags}) == len(paths):
            return tags
    return [str(number) for number in range(1, len(paths) + 1)]


def _free(name: str, taken: set[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if folded(candidate) not in taken)


def folded(name: str) -> str:
    """Windows and macOS take names that differ only in case or in how accents are stored as one."""
    return unicodedata.normalize("NFC", name).casefold()


def identity(path: Path) -> object:
    """Equal for two names of one file or folder."""
    try:
        status = path.stat()
    except OSError:
        return path
    # Some network drives number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def protect_inputs(tasks: Sequence[Task], others: Sequence[Path]) -> None:
    """Refuses a plan that would write over a capture or over one of the `others`."""
    inputs = [*others, *(task.source for task in tasks if task.source)]
    by_identity = {identity(path): path for path in inputs}
    for task in tasks:
        clips = list(task.clips_folder.glob("*")) if task.recipe.clips else []
        for output in (*task.outputs(), *clips):
            if victim := by_identity.get(identity(output)):
                raise UserError(f'A result would overwrite "{victim}": choose another --out')
