"""The arrays in an .npy or .npz file. Sizes are checked first, and nothing is unpickled."""

import io
import math
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...motion import limits
from ...motion.errors import UserError
from ...numerics.arrays import Array

LONGEST_HEADER = 10_000  # bytes, which is numpy's own limit
MOST_ARRAYS = 1000
# Measured numbers pack to no less than a tenth. Only a small array may be all zeros.
SMALL, MOST_PACKED = 20_000_000, 100  # bytes; times the whole file's size
DAMAGE = (
    *(ValueError, TypeError, LookupError, OverflowError, EOFError, OSError, RuntimeError),
    *(SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)
HOW_TO_SAVE = (
    "in the Python that made it, save the arrays with "
    'numpy.savez("take.npz", poses=poses, trans=trans, fps=30), or with joints=joints'
)


class NoMotion(UserError):
    """The file is sound, and holds something else."""


def pickled(name: str) -> NoMotion:
    return NoMotion(f"{name} is a pickle, which could run code and is never opened: {HOW_TO_SAVE}")


@dataclass(frozen=True, eq=False)
class Stored:
    """One array, of which only the header has been read."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[], Array]

    @property
    def is_numeric(self) -> bool:
        return self.dtype.kind in "fiu"

    def numbers(self) -> Array:
        with np.errstate(all="ignore"):
            return self.read().astype(float)


@contextmanager
def opened(path: Path) -> Iterator[dict[str, Stored]]:
    """By their keys, which is empty for an .npy. The content decides which of the two it is."""
    with _explained(path.name):
        file = path.open("rb")
    with file:
        with _explained(path.name):
            arrays = _listed(file, path)
        yield arrays


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}") from None
    except DAMAGE:
        raise UserError(f"{name} is damaged or cut off: copy or save it again") from None


def _listed(file: IO[bytes], path: Path) -> dict[str, Stored]:
    start, size = file.read(2), path.stat().st_size
    if start[:1] == b"\x80":
        raise pickled(path.name)
    if start != b"PK":
        return {"": _stored(lambda: path.open("rb"), size, size, path.name)}
    archive = zipfile.ZipFile(file)
    if any(name.endswith("data.pkl") for name in archive.namelist()):  # as torch.save writes
        raise pickled(path.name)
    members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
    if len(members) > MOST_ARRAYS:
        raise NoMotion(f"{path.name} has {len(members):,} arrays: save each take in its own file")
    # Python unpacks the other methods, which numpy never writes, without any bound.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise UserError(f"{path.name} is not packed as numpy does it: save it with numpy.savez")
    return {
        each.filename[:-4]: _stored(partial(archive.open, each), each.file_size, size, path.name)
        for each in members
    }


def _stored(open_it: Callable[[], IO[bytes]], size: int, packed: int, name: str) -> Stored:
    """`size` is the bytes of this array with its header, and `packed` those of the whole file."""
    with open_it() as file, warnings.catch_warnings(action="ignore"):
        head, form = io.BytesIO(file.read(LONGEST_HEADER)), np.lib.format
        is_first = form.read_magic(head) == (1, 0)
        header: Any = form.read_array_header_1_0 if is_first else form.read_array_header_2_0
        shape, is_fortran, dtype = header(head)
    start, needed = head.tell(), math.prod(shape) * dtype.itemsize
    if min(shape, default=0) < 0 or (not dtype.hasobject and start + needed > size):
        raise EOFError

    def read() -> Array:
        limits.FILE_SIZE.check(needed, f"{name}, unpacked,")
        if needed > max(SMALL, MOST_PACKED * packed):
            raise UserError(
                f"{name} unpacks from {packed:,} to {needed:,} bytes, which no capture does: "
                "check where it came from"
            )
        with _explained(name), open_it() as file:
            file.read(start)
            values = np.frombuffer(file.read(needed), dtype)  # which refuses Python's objects
            return values.reshape(shape, order="F" if is_fortran else "C")

    return Stored(shape, dtype, read)
