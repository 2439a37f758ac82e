"""Reading the CSV of Live Link Face: a timecode, and ARKit's weights by name, on each line."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion import limits
from ..motion.errors import UserError
from ..numerics.arrays import Array, runs
from .text import Fault, Lines, lines_of

Row = tuple[int, list[str]]  # a line's number and cells

TIMECODE = re.compile(r"(\d\d?):([0-5]\d):([0-5]\d)([:;])(\d{1,3}(?:[.,]\d+)?)")
HEADER = re.compile(
    r'(?i)^[\s"]*time[ _]?code[ "]*([,;\t|])|([,;\t|])[ "]*time[ _]?code[ "]*(?:\2|$)'
)
NO_NUMBER = re.compile(r"(?i)|-|nan|#?n/?a|null|none")
# The turns of the head and the eyes are no shapes either.
NO_SHAPE = re.compile(r"|timecode|blendshapecount|.*(yaw|pitch|roll)")
RATES = (24, 25, 30, 48, 50, 60, 100, 120)  # frames in a second of timecode
USUAL_RATE = 60
DAY = 86_400  # seconds
FILE_SIZE = limits.Limit(200_000_000, "bytes")  # an hour at 60 fps has 170 MB
HEAVIEST = 2.0  # a weight beyond which the file is on another scale


@dataclass(frozen=True, eq=False)
class Recording:
    names: tuple[str, ...]
    seconds: Array  # (rows,) since midnight, rising
    weights: Array  # (rows, names); NaN where the face was lost
    rate: float  # of the timecode
    warnings: tuple[str, ...]


def read(path: Path, rate: float = 0.0) -> Recording:
    """The file does not state its timecode's rate. At 0, it is the least that holds its frames."""
    try:
        with lines_of(path, FILE_SIZE) as lines:
            return _recording(_rows(lines, path.name), path.name, rate)
    except csv.Error as error:
        raise UserError(f"{path.name} is no CSV file ({error}): export it again") from None


def _rows(lines: Lines, name: str) -> Iterator[Row]:
    """The header and what follows it."""
    separator = ""
    for number, line in lines:
        if not separator and (found := HEADER.search(line)):
            separator = found[1] or found[2]
        if separator and not line.startswith(("#", "```")):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
    if not separator:
        raise UserError(f'{name} has no column "Timecode": choose a CSV from Live Link Face')


def _recording(rows: Iterator[Row], name: str, rate: float) -> Recording:
    top, header = next(rows)
    plain = [re.sub(r"[ _]", "", cell).lower() for cell in header]
    if "timecode" not in plain:
        raise Fault(top, 'the column "Timecode" cannot be told apart; separate cells by commas')
    if twice := [header[at] for at, cell in enumerate(plain) if cell and plain.count(cell) > 1]:
        raise Fault(top, f'there are two columns "{twice[0][:40]}"; remove one')
    clock, lines, codes, table = plain.index("timecode"), [], [], []
    shapes = [at for at, cell in enumerate(plain) if not NO_SHAPE.fullmatch(cell)]
    words: dict[int, Fault] = {}  # the first in each column
    warnings: list[str] = []
    for number, cells in _whole(rows, header, plain, warnings):
        if not (code := TIMECODE.fullmatch(cells[clock])):
            raise Fault(number, f'"{cells[clock][:40]}" is no timecode such as 14:05:09:31.250')
        values = [_number(cells[at]) for at in shapes]
        for at in (at for at, value in zip(shapes, values, strict=True) if value is None):
            fault = (
                f'"{cells[at][:40]}" under "{header[at][:40]}" is no number; correct or empty it'
            )
            words.setdefault(at, Fault(number, fault))
        lines.append(number)
        codes.append(code)
        table.append(np.array(values, float))
    if len(lines) < 2:
        raise UserError(f"{name} holds fewer than two frames of a face: record it again")
    has_numbers = ~np.isnan(table).all(axis=0)  # any other column holds remarks
    if not has_numbers.any():
        raise UserError(f"The face is lost throughout {name}: record it again")
    shapes, weights = np.array(shapes)[has_numbers].tolist(), np.array(table)[:, has_numbers]
    if faults := [fault for at, fault in words.items() if at in shapes]:
        raise faults[0]
    rate = rate or _rate(codes, lines)
    seconds, names = _seconds(codes, lines, rate), tuple(header[at] for at in shapes)
    kept = np.r_[True, (np.diff(seconds) > 0) | (np.diff(weights, axis=0) != 0).any(axis=1)]
    return Recording(names, _spread(seconds[kept], rate), weights[kept], rate, tuple(warnings))


def _whole(
    rows: Iterator[Row], header: list[str], plain: list[str], warnings: list[str]
) -> Iterator[Row]:
    """Each with a cell for every column. Where the app has lost the face, it counts no shapes."""
    width, short = max(at for at, cell in enumerate(header) if cell) + 1, 0
    for number, cells in (row for row in rows if row[1] != header):
        if short:
            raise Fault(short, f"there are fewer than {width} cells; restore or remove the line")
        if any(cells[width:]):
            raise Fault(number, f"there are more than {width} cells; write decimals with a point")
        named = dict(zip(plain, cells, strict=False))
        if named.get("blendshapecount") == "0":
            yield number, [named.get(cell, "") * (cell == "timecode") for cell in plain]
        elif len(cells) < width:
            short = number
        else:
            yield number, cells
    warnings += [f"The file is cut off in line {short}, which is left out"] * bool(short)


def _number(cell: str) -> float | None:
    """None for a word. A weight has no thousands, so a comma in it is a decimal one."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if NO_NUMBER.fullmatch(cell) else None


def _frames(code: re.Match[str]) -> float:
    return float(code[5].replace(",", "."))


def _rate(codes: list[re.Match[str]], lines: list[int]) -> float:
    """Without a whole second's end, nothing tells, and it is the app's own."""
    frames = [_frames(code) for code in codes]
    least = USUAL_RATE if codes[0].group(1, 2, 3) == codes[-1].group(1, 2, 3) else 0
    if rate := next((each for each in RATES if each > max(frames) and each >= least), 0):
        return rate / 1.001 if codes[0][4] == ";" else rate
    raise Fault(
        lines[int(np.argmax(frames))],
        f"a second has no frame {max(frames):.0f}; give the timecode's rate",
    )


def seconds_of(code: re.Match[str], rate: float) -> float:
    """Since midnight. Drop-frame timecode, with its semicolon, skips numbers in most minutes."""
    minutes, whole = 60 * int(code[1]) + int(code[2]), round(rate)
    dropped = round(whole / 15) * (minutes - minutes // 10) * (code[4] == ";")
    return ((60 * minutes + int(code[3])) * whole + _frames(code) - dropped) / rate


def _seconds(codes: list[re.Match[str]], lines: list[int], rate: float) -> Array:
    for code, line in zip(codes, lines, strict=True):
        if _frames(code) >= round(rate):
            raise Fault(line, f"a second has no frame {code[5]} at {rate:g} fps; correct the rate")
    seconds = np.array([seconds_of(code, rate) for code in codes])
    day = DAY * round(rate) / rate if codes[0][4] == ":" else DAY
    seconds[1:] += day * np.cumsum(np.diff(seconds) < -0.99 * day)  # past midnight
    if len(back := np.flatnonzero(np.diff(seconds) < 0)):
        raise Fault(lines[back[0] + 1], "the timecode goes back; sort the lines, or split the file")
    return seconds


def _spread(seconds: Array, rate: float) -> Array:
    """Rows that share a timecode, as at 60 fps on one of 30, share its frame evenly."""
    seconds = seconds.copy()
    for first, last in runs(np.diff(seconds) == 0).tolist():
        room = (
            min(1 / rate, seconds[last + 1] - seconds[last])
            if last + 1 < len(seconds)
            else 1 / rate
        )
        seconds[first : last + 1] += np.linspace(0, room, last + 1 - first, endpoint=False)
    return seconds
