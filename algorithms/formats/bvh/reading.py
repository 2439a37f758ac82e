"""Reading a BVH file. It returns a take or raises `UserError`, and never guesses silently."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from pathlib import Path

import numpy as np

from ...motion import limits
from ...numerics.arrays import Array
from ...numerics.progress import Progress, silent
from ..text import Fault, Lines, lines_of
from .model import (
    POSITIONS,
    ROTATIONS,
    SCALES,
    Bvh,
    Joint,
    Vector,
    with_added_offsets,
    with_hidden_offsets,
)

CHANNELS = {name.lower(): name for name in POSITIONS + ROTATIONS + SCALES}
BRACE = re.compile(r"((?<!\S)[{}](?!\S)|\{$)")
USUAL_RATES = (24, 30, 48, 60, 90, 120, 180, 240)
WHOLE_RATES = (*USUAL_RATES, 25, 50, 100)
VIDEO_RATES = tuple(rate / 1.001 for rate in (24, 30, 48, 60, 120, 240))
VALUES_AT_ONCE = 200_000
LOST = 1e12  # beyond this, a value is a tracker's mark and would overflow Blender's floats
# How Microsoft's C library prints what is not a number: -nan(ind), 1.#QNAN, -1.#IND00, 1.#INF.
NO_NUMBER = re.compile(r"(?<!\S)[-+]?(nan\(\w*\)|1\.#\w+)(?!\S)", re.IGNORECASE)
SLOWEST = 2.0  # seconds a frame
UNREADABLE = "\N{REPLACEMENT CHARACTER}"


def read(path: Path, progress: Progress = silent) -> Bvh:
    with lines_of(path) as every:
        lines = ((number, text) for number, line in every if (text := line.strip()))
        joints = _hierarchy(lines, path.name)
        count, rate = _timing(lines)
        limits.check_take(count, len(joints), path.name)
        values = _rows(lines, joints, count, path.name, progress)
    joints = with_hidden_offsets(with_added_offsets(joints, values), values)
    warnings = []
    if len(values) != count:
        warnings.append(f"announces {count} frames but holds {len(values)}, which are all read")
    if any(UNREADABLE in joint.name for joint in joints):
        warnings.append("is not UTF-8, so letters in its joints' names are lost: save it as UTF-8")
    if any(joint.adds_offset and joint.parent >= 0 for joint in joints):
        warnings.append("has position channels at zero, which are read as added to the offsets")
    return Bvh(joints, rate, values, tuple(f"{path.name} {warning}" for warning in warnings))


def _quoted(word: str) -> str:
    return '"' + "".join(letter if letter.isprintable() else "?" for letter in word[:20]) + '"'


def _number(word: str, line: int) -> float:
    try:
        return float(word)
    except ValueError:
        hint = (
            "save the file with decimal points, and spaces between numbers"
            if "," in word
            else "a number belongs here"
        )
        raise Fault(line, f"cannot read {_quoted(word)}; {hint}") from None


def _offset(words: list[str], line: int) -> Vector:
    if len(words) != 3:
        raise Fault(line, "an OFFSET needs three numbers")
    x, y, z = (_number(word, line) for word in words)
    if not all(abs(value) < LOST for value in (x, y, z)):
        raise Fault(line, "an OFFSET needs three finite numbers")
    return x, y, z


def _channels(words: list[str], line: int) -> tuple[str, ...]:
    names = tuple(CHANNELS.get(word.lower(), "") for word in words[1:])
    if "" in names or len(set(names)) < len(names) or words[:1] != [str(len(names))]:
        raise Fault(line, "CHANNELS needs a count and that many different channels, as Xrotation")
    return names


def _statements(lines: Lines) -> Iterator[tuple[int, str, str]]:
    """The line's number, its keyword and the rest. A brace is a statement wherever it stands."""
    for number, line in lines:
        for text in filter(None, map(str.strip, BRACE.split(line))):
            keyword, *rest = text.split(maxsplit=1)
            yield number, keyword.upper(), "".join(rest)


def _hierarchy(lines: Lines, name: str) -> tuple[Joint, ...]:
    statements = _statements(lines)
    number, keyword, _ = next(statements, (0, "", ""))
    if not keyword:
        raise Fault(None, "is empty")
    if keyword != "HIERARCHY":
        raise Fault(number, "a BVH file starts with HIERARCHY")

    joints: list[Joint] = []
    unclosed: list[int] = []
    in_site = False
    due: set[str] = set()  # what the latest joint or end site may still state
    for number, keyword, rest in statements:
        joint = unclosed[-1] if unclosed else -1
        if "{" in due and keyword != "{":
            raise Fault(number, 'an opening "{" is missing before this line')
        if "OFFSET" in due and keyword in ("JOINT", "END", "}"):
            raise Fault(number, "an OFFSET is missing before this line")
        if keyword == "MOTION" and joints and not unclosed:
            return tuple(joints)
        if keyword in due:
            due.remove(keyword)
            if keyword == "CHANNELS":
                joints[joint] = replace(joints[joint], channels=_channels(rest.split(), number))
            elif keyword == "OFFSET" and in_site:
                joints[joint] = replace(joints[joint], end_site=_offset(rest.split(), number))
            elif keyword == "OFFSET":
                joints[joint] = replace(joints[joint], offset=_offset(rest.split(), number))
        elif keyword == ("JOINT" if unclosed else "ROOT") and not in_site:
            unclosed.append(len(joints))
            joints.append(Joint(rest or "Joint", joint, (0.0, 0.0, 0.0), ()))
            due = {"{", "OFFSET", "CHANNELS"}
            limits.JOINTS.check(len(joints), name)
            limits.NESTING.check(len(unclosed), name)
        elif keyword == "END" and unclosed and not in_site:
            in_site, due = True, {"{", "OFFSET"}
        elif keyword == "}" and unclosed:
            unclosed = unclosed if in_site else unclosed[:-1]
            in_site, due = False, set()
        else:
            raise Fault(number, f"{_quoted(keyword)} does not belong here; check the braces above")
    raise Fault(number, "the file is cut off before its MOTION part")


def _timing(lines: Lines) -> tuple[int, float]:
    found = []
    for label, pattern in (("Frames", r"frames"), ("Frame Time", r"frame\s*time")):
        number, line = next(lines, (0, ""))
        if not line:
            raise Fault(None, f'is cut off before its "{label}:" line')
        match = re.fullmatch(pattern + r"\s*:?\s*(\S+)", line, re.IGNORECASE)
        if not match:
            raise Fault(number, f'expected "{label}:" and a number')
        found.append((number, _number(match[1], number)))
    (count_line, count), (time_line, seconds) = found
    if not (count >= 0 and count.is_integer()):
        raise Fault(count_line, "the number of frames must be a whole number")
    if SLOWEST < seconds <= 1000:
        unit, meant = (
            ("frames a second", 1 / seconds)
            if seconds in WHOLE_RATES
            else ("milliseconds", seconds / 1000)
        )
        raise Fault(
            time_line,
            f"the frame time must be in seconds, and {seconds:g} looks like {unit}; "
            f'if so, write "Frame Time: {meant:.6g}"',
        )
    if not 1e-4 <= seconds <= SLOWEST:
        raise Fault(time_line, f"the frame time must be between 0.0001 and {SLOWEST:g} seconds")
    return int(count), _rate(seconds)


def _rate(seconds: float) -> float:
    """The rate whose frame time, rounded or cut short, is the one written: 0.0083 is 120 fps."""
    last_digit = 10.0 ** int(Decimal(repr(seconds)).as_tuple().exponent)
    whole = max(round(1 / seconds), 1)
    if abs(whole * seconds - 1) < 1e-5:
        return float(whole)
    for rate in (*USUAL_RATES, *VIDEO_RATES, *([whole] if last_digit < 0.01 * seconds else [])):
        excess = seconds - 1 / rate
        is_written_so = -last_digit < excess <= last_digit / 2 and abs(excess) < 0.025 * seconds
        if is_written_so or abs(excess) < 1e-5 * seconds:
            return float(rate)
    return 1 / seconds


def _rows(
    lines: Lines, joints: tuple[Joint, ...], count: int, name: str, progress: Progress
) -> Array:
    width = sum(len(joint.channels) for joint in joints)
    blocks, rows, last = [], 0, 0
    while block := list(islice(lines, VALUES_AT_ONCE // max(width, 1) + 1)):
        rows, last = rows + len(block), block[-1][0]
        limits.check_take(rows, len(joints), name)
        blocks.append(_block(block, width))
        progress(min(rows / max(count, 1), 1))
    if not rows:
        raise Fault(None, "holds no frames")
    if rows < count - 1:  # some exporters count one frame too many
        raise Fault(
            last,
            f"the file is cut off after {rows} of {count} frames; "
            f'copy it again, or write "Frames: {rows}" in it to use what is there',
        )
    values = np.concatenate(blocks)
    values[np.abs(values) > LOST] = np.nan
    return values


def _block(block: list[tuple[int, str]], width: int) -> Array:
    try:
        values = np.loadtxt([line for _, line in block], ndmin=2, comments=None)
        if values.shape == (len(block), width):
            return values
    except ValueError:
        mended = [(number, NO_NUMBER.sub("nan", line)) for number, line in block]
        if mended != block:
            return _block(mended, width)
    for number, line in block:
        words = line.split()
        # A row that is cut off may stop inside its last number.
        for word in words[:-1] if len(words) < width and "," not in line else words:
            _number(word, number)
        if (found := len(words)) != width:
            cause = "; the file may be cut off" if found < width else ""
            raise Fault(number, f"{found} values where the joints have {width} channels{cause}")
    raise Fault(block[0][0], "the rows from here on hold something other than plain numbers")
