"""Writing files safely: whole or not at all, and under names that every system takes."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..algorithms.motion.errors import UserError

SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf")  # of captures
FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
LONGEST_NAME = 100  # bytes; most file systems take 255, and a name may be joined to another


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Gives a hidden path beside `path`, with its suffix, and renames that file into place."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.partial{path.suffix.lower()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()  # a folder that cannot be written shows before the work is done
        try:
            temporary.unlink()  # Blender would keep a backup of a .blend that is there
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f'"{path}" cannot be written ({error.strerror}): choose another name or folder'
        ) from None


def safe_names(names: Iterable[str]) -> list[str]:
    """Any texts as names of files, which differ also where case is ignored."""
    taken: dict[str, str] = {}
    for name in names:
        short = name.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
        stem = FORBIDDEN.sub("_", short) or "_"
        stem = f"_{stem}" if DEVICES.fullmatch(stem) else stem
        safe, number = stem, 1
        while safe.casefold() in taken:
            safe = f"{stem} {(number := number + 1)}"
        taken[safe.casefold()] = safe
    return list(taken.values())
