"""Writing files safely: whole or not at all, over nobody's work, and under portable names."""

import errno
import hashlib
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from ..algorithms.motion.errors import UserError

FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
LONGEST_NAME = 100  # bytes; most file systems take 255, and a name may be joined to another
PARTIAL = f".{'[0-9a-f]' * 12}.partial.*"  # as `hidden_beside` names files
# Virus scanners, indexers and sync tools hold a new file for a moment.
WAITS = (0.02, 0.1, 0.3, 0.6)  # seconds


class InUse(UserError):
    """Windows, and its shares, replace no file that is open or read-only."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f'"{path}" is open in another program, or read-only: close it, or choose another name'
        )
        self.path = path

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return InUse, (self.path,)


def hidden_beside(path: Path) -> Path:
    """A new path with the same folder and suffix."""
    return path.with_name(f".{os.urandom(6).hex()}.partial{path.suffix.lower()}")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Explains what the system refuses."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        way = "make room, or choose another disk" if is_full else "choose another name or folder"
        raise UserError(f'"{path}" cannot be written ({error.strerror}): {way}') from None


def check_writable(path: Path, shown: Path | None = None) -> None:
    """Makes its folder, so that one which cannot be written shows before the work is done."""
    with writing_to(shown or path):
        path.parent.mkdir(parents=True, exist_ok=True)
        (probe := hidden_beside(path)).touch()
        probe.unlink()


@contextmanager
def written_whole(path: Path, shown: Path | None = None) -> Iterator[Path]:
    """Gives a hidden path beside `path`, with its suffix, and renames that file into place.

    A failure names `shown`, where `path` is itself a hidden one.
    """
    temporary = hidden_beside(path)
    check_writable(path, shown)
    with writing_to(shown or path):
        try:
            yield temporary
            move(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def move(temporary: Path, path: Path) -> None:
    """Replaces `path` at one stroke."""
    with writing_to(path):
        for wait in (*WAITS, 0):
            try:
                temporary.replace(path)
                return
            except OSError as error:
                if error.errno not in (errno.EACCES, errno.EBUSY):
                    raise
                if not wait:
                    raise (InUse(path) if path.is_file() else error) from None
            time.sleep(wait)


class Stage:
    """Files that wait beside their places, where a .blend's relative paths hold already."""

    def __init__(self) -> None:
        self.files: dict[Path, Path] = {}

    def add(self, path: Path) -> Path:
        """Gives the path to write to."""
        return self.files.setdefault(path, hidden_beside(path))

    def split(self, place: Path, written: Iterable[Path]) -> None:
        """For a writer that made these in its path's stead, each with an ending to the stem."""
        stem = self.files.pop(place).stem
        for each in written:
            each.replace(self.add(place.with_stem(place.stem + each.stem.removeprefix(stem))))

    def add_text(self, path: Path, text: str) -> None:
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self.add(path).write_bytes(encoded(text))


@contextmanager
def staging() -> Iterator[Stage]:
    """Removes the waiting files if the block fails."""
    stage = Stage()
    try:
        yield stage
    except BaseException:
        for temporary in stage.files.values():
            with suppress(OSError):
                temporary.unlink()
        raise


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # a file's name may hold bytes that are no text


def checksum(path: Path) -> str:
    """Empty unless it is a file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def free_place(path: Path, ours: Collection[str], in_use: Collection[Path] = ()) -> Path:
    """Where to write a file whose name nobody chose. It replaces only the checksums in `ours`.

    For walk.bvh, that is the first of walk.bvh, walk.new.bvh, walk.new2.bvh and so on.
    """
    spares = (path.with_stem(f"{path.stem}.new{n if n > 1 else ''}") for n in count(1))
    return next(
        place
        for place in chain([path], spares)
        if place not in in_use
        and (not os.path.lexists(place) or ((found := checksum(place)) and found in ours))
    )


def move_to_free_place(
    temporary: Path, usual: Path, ours: Collection[str], force: bool = False
) -> tuple[Path, bool]:
    """Gives where it went, and whether the usual file was in use."""
    in_use: set[Path] = set()
    while True:
        place = usual if force and not in_use else free_place(usual, ours, in_use)
        try:
            move(temporary, place)
            return place, usual in in_use
        except InUse:
            in_use.add(place)


def in_use_note(name: str, spare: str) -> str:
    return (
        f'"{name}" is open in another program, or read-only, so "{spare}" was written instead. '
        "To replace it, close it and run this again"
    )


def usual_place(path: Path) -> Path:
    """The path for which `free_place` may have given this one."""
    return path.with_name(re.sub(r"\.new\d*(?=\.\w+$)", "", path.name))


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
