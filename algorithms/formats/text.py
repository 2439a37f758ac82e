"""What the readers of text files share: numbered lines, and faults that name their line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..motion import limits
from ..motion.errors import UserError

Lines = Iterator[tuple[int, str]]

LONGEST_LINE = 1_000_000  # characters; 2,000 joints of nine long numbers take half of that


class Fault(Exception):
    """What is wrong, with the line's number where there is one."""

    def __init__(self, number: int | None, text: str) -> None:
        super().__init__(f", line {number}: {text}" if number else f" {text}")


@contextmanager
def lines_of(path: Path, largest: limits.Limit = limits.FILE_SIZE) -> Iterator[Lines]:
    """A `Fault` while they are read becomes a `UserError` with the file's name."""
    try:
        largest.check(path.stat().st_size, path.name)
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield _numbered(file)
    except Fault as fault:
        raise UserError(f"{path.name}{fault}") from None
    except OSError as error:
        raise UserError(f"{path.name} cannot be read: {error.strerror}") from None


def _numbered(file: TextIO) -> Lines:
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
        if len(line) == LONGEST_LINE:
            raise Fault(number, "the line is too long; write each frame on a line of its own")
        if "\0" in line:
            raise Fault(number, "this is not plain text; copy the file again, or save it as UTF-8")
        yield number, line
