"""Reading a TRC file, as Motion Analysis, OpenSim, Pose2Sim and OpenCap write it."""

import csv
import re
from itertools import islice
from pathlib import Path

import numpy as np

from ..motion import limits
from ..motion.limits import RATES
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from .text import Fault, Lines, lines_of
from .tracks import METRES, PointTracks, distinct, with_gaps

LONGEST_PREAMBLE = 20  # lines above the one with DataRate
AXIS = re.compile(r"[XYZ]\d*", re.IGNORECASE)
NO_NUMBER = re.compile(r"|[-+]?(nan\(\w*\)|1\.#\w+)|#?n/?a|null|none", re.IGNORECASE)
OTHER_RATE = 0.02  # the share by which the times may differ from DataRate without a word


def read(path: Path, progress: Progress = silent) -> PointTracks:
    with lines_of(path) as every:
        lines = ((number, line) for number, line in every if line.strip(' \t\n,;"'))
        return _tracks(lines, path.name, progress)


def _cells(number: int, line: str, separator: str) -> list[str]:
    if not separator:
        return line.split()
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
    except csv.Error:
        raise Fault(number, "a cell is too long; export the file again") from None


def _tracks(lines: Lines, name: str, progress: Progress) -> PointTracks:
    header, separator = _header(lines)
    names = _names(lines, separator, header)
    limits.JOINTS.check(len(names), name)
    announced = header.get("numframes", "")
    count = int(announced) if re.fullmatch(r"[0-9]{1,15}", announced) else 0
    unit = header.get("units", "").casefold()
    if unit not in METRES:
        raise Fault(None, 'names no known unit: write "mm", "cm" or "m" under "Units"')
    rows: list[Array] = []
    notes = []
    for number, line in lines:
        cells = _cells(number, line, separator)
        if not rows and all(AXIS.fullmatch(cell) for cell in cells if cell):
            continue
        # A last line without its end may have lost digits.
        if not line.endswith("\n") and len(rows) + 1 < count:
            break
        rows.append(_row(number, cells, len(names), separator))
        if not len(rows) % 1000:
            limits.check_take(len(rows), len(names), name)
            progress(min(len(rows) / max(count, 1), 1))
    if not rows:
        raise Fault(None, "holds no frames")
    table = np.array(rows)
    places, rate, doubts = _clock(table[:, 0], table[:, 1], header.get("datarate", ""))
    limits.check_take(places[-1] + 1, len(names), name)
    if len(rows) < count - 1 and places[-1] + 1 < count:
        notes.append(f"announces {count} frames but is cut off after {len(rows)}")
    if any("\N{REPLACEMENT CHARACTER}" in each for each in names):
        notes.append("is not UTF-8, so letters in its markers' names are lost: save it as UTF-8")
    positions = np.full((int(places[-1]) + 1, len(names), 3), np.nan)
    positions[places.astype(int)] = with_gaps(
        table[:, 2:].reshape(len(table), -1, 3) * METRES[unit]
    )
    if np.isnan(positions).all():
        raise Fault(None, "shows no marker in any frame: export it again")
    warnings = tuple(f"{name} {note}." for note in (*notes, *doubts))
    return PointTracks(names, positions, rate, (0.0, 1.0, 0.0), warnings)


def _header(lines: Lines) -> tuple[dict[str, str], str]:
    """The values by their keys in lower case; and what parts the cells, or "" for any blanks."""
    for number, line in islice(lines, LONGEST_PREAMBLE):
        if "datarate" in line.casefold() and "units" in line.casefold():
            separator = next((each for each in "\t;," if each in line), "")
            keys = [key.casefold() for key in _cells(number, line, separator) if key]
            values = _cells(*next(lines, (0, "\n")), separator)
            if len(values := [value for value in values if value]) == 1:
                values = values[0].split()
            return dict(zip(keys, values, strict=False)), separator
    raise Fault(None, 'is not a TRC file: no line names its "DataRate" and "Units"')


def _names(lines: Lines, separator: str, header: dict[str, str]) -> tuple[str, ...]:
    number, line = next(lines, (0, ""))
    if not line:
        raise Fault(None, "is cut off before its markers' names")
    cells = _cells(number, line, separator)
    if not cells[0].casefold().startswith("frame"):
        raise Fault(number, 'expected "Frame#", "Time" and the names of the markers')
    cells = ["".join(filter(str.isprintable, cell)) for cell in cells[2:]]
    while cells and not cells[-1]:
        cells.pop()
    # Each name heads three columns, and may be blank. Some writers leave the two spare cells out.
    names = list(filter(None, cells)) if any(cells[1::3] + cells[2::3]) else cells[::3]
    if not names:
        raise Fault(number, "no marker is named")
    announced = header.get("nummarkers", "")
    if re.fullmatch(r"[0-9]{1,4}", announced) and separator:
        names += [""] * (int(announced) - len(names))
    return distinct(names)


def _row(number: int, cells: list[str], markers: int, separator: str) -> Array:
    width = 2 + 3 * markers
    if any(cells[width:]) or (not separator and len(cells) != width):
        raise Fault(
            number,
            f"{markers} markers need {width} cells, and there are {len(cells)}; "
            "export the file again, with tabs between the cells",
        )
    cells = cells[:width] + [""] * (width - len(cells))
    try:
        return np.array([cell or "nan" for cell in cells], float)
    except ValueError:
        return np.array([_number(number, cell) for cell in cells])


def _number(number: int | None, cell: str) -> float:
    """No number in a TRC file groups its thousands, so a comma is a decimal one."""
    try:
        return float("nan" if NO_NUMBER.fullmatch(cell) else cell.replace(",", "."))
    except ValueError:
        shown = "".join(letter if letter.isprintable() else "?" for letter in cell[:20])
        raise Fault(number, f'"{shown}" is not a number; correct it, or leave it empty') from None


def _clock(frames: Array, times: Array, stated: str) -> tuple[Array, float, list[str]]:
    """Each row's sample, since rows may be left out; the rate; and what is in doubt."""
    rate = _number(None, stated)
    if not (np.abs(frames) < 1e15).all() or not (np.diff(frames) >= 1).all():
        raise Fault(None, 'has frames out of order: number them upwards under "Frame#"')
    step = np.diff(frames).min() if len(frames) > 1 else 1.0
    places = ((frames - frames[0]) / step).round()
    span = float(times[-1]) - float(times[0])
    shown = float(places[-1]) / span if span > 0 else np.nan
    # Times are often rounded to 0.01 s, which over a short take is no other rate.
    agrees = abs(float(places[-1]) - span * rate) <= OTHER_RATE * float(places[-1]) + 0.01 * rate
    if RATES[0] <= shown <= RATES[1] and not agrees:
        note = f"gives a DataRate of {rate:g}, but its times show {shown:.5g}, which is used"
        return places, float(f"{shown:.5g}"), [note]
    if not RATES[0] <= rate <= RATES[1]:
        raise Fault(None, 'gives no usable rate: write the frames a second under "DataRate"')
    return places, rate, []
