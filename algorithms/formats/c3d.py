"""Reading the markers of a C3D file, through the `c3d` package."""

import re
import struct
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import c3d
import numpy as np

from ..motion import limits
from ..motion.errors import UserError
from ..motion.limits import RATES
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from .tracks import METRES, PointTracks, distinct, with_gaps

BLOCK = 512  # bytes
MOST_IN_HEADER = 65535  # frames that the header can count
# The parameters of POINT that list what is stored as a point, but is computed.
COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS")
UNLISTED = re.compile(r"(Angles?|Force|Moment|Power|GRF|CentreOfMass(Floor)?)$")
# How the package fails on a damaged file.
FAULTS = (
    *(AssertionError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    *(UnboundLocalError, struct.error),
)


class _PointReader(c3d.Reader):
    """Takes the layout of a frame from the header, and steps over the analog samples unread.

    The package refuses files whose parameters differ from the header, even by the rounding of
    59.94 Hz, or whose force plates are described badly. Neither harms the markers.
    """

    analog_per_frame = 1
    first_frame = 1
    last_frame = 0

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.announced = int(super().last_frame) - int(super().first_frame) + 1

    def _check_metadata(self) -> None:
        pass

    def get_analog_transform(self) -> tuple[float, float]:
        return 1.0, 0.0

    @cached_property
    def point_used(self) -> int:
        return int(self.header.point_count)

    @cached_property
    def analog_used(self) -> int:
        return int(self.header.analog_count)

    def texts(self, name: str) -> list[str]:
        """A parameter's strings. Past 255 they go on in NAME2, NAME3 and so on."""
        found: list[str] = []
        for number in count(1):
            parameter = self.get(f"{name}{number if number > 1 else ''}")
            if parameter is None or not parameter.bytes:
                break
            found += [_text(each) for each in np.ravel(parameter.string_array)]
        return found


def _text(padded: str) -> str:
    return "".join(filter(str.isprintable, padded.partition("\0")[0])).strip()


def read(path: Path, progress: Progress = silent) -> PointTracks:
    try:
        size = path.stat().st_size
        limits.FILE_SIZE.check(size, path.name)
        with path.open("rb") as file, warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            if file.read(2)[1:] != b"P":
                raise UserError(f"{path.name} is not a C3D file: export it again")
            return _tracks(_PointReader(file), size, path.name, progress)
    except OSError as error:
        raise UserError(f"{path.name} cannot be read: {error.strerror}") from None
    except FAULTS:
        raise UserError(f"{path.name} has a damaged header: copy or export it again") from None


def _tracks(reader: _PointReader, size: int, name: str, progress: Progress) -> PointTracks:
    points, rate, scale = reader.point_used, float(reader.point_rate), float(reader.point_scale)
    if not points:
        raise UserError(f"{name} holds no markers: export it with their trajectories")
    limits.JOINTS.check(points, name)
    if not RATES[0] <= rate <= RATES[1]:
        raise UserError(f"{name} gives its rate as {rate:g} frames a second: export it again")
    if not np.isfinite(scale) or not scale or (scale < 0) != (reader.header.scale_factor < 0):
        raise UserError(f"{name} does not say how its numbers are stored: export it again")
    notes = []
    frames = reader.last_frame = _frames(reader, size, name)
    if frames < reader.announced:
        notes.append(f"announces {reader.announced} frames but is cut off after {frames}")
    unit = next(iter(reader.texts("POINT:UNITS")), "")
    if unit.casefold() not in METRES:
        notes.append("names no known unit, and is read as millimetres")
    labels = distinct((reader.texts("POINT:LABELS") + [""] * points)[:points])
    kept = _markers(reader, labels)
    positions = with_gaps(
        _positions(reader.read_frames(copy=False), frames, kept, progress)
        * METRES.get(unit.casefold(), METRES["mm"])
    )
    if np.isnan(positions).all():
        raise UserError(f"{name} shows no marker in any frame: export it with their trajectories")
    return PointTracks(
        distinct([_with_subject(labels[point], reader) for point in kept]),
        positions,
        float(f"{rate:.7g}"),  # stored in single precision
        _up(reader),
        tuple(f"{name} {note}." for note in notes),
    )


def _frames(reader: _PointReader, size: int, name: str) -> int:
    """As many as are announced and present, so a false count takes no memory."""
    width = (4 * reader.point_used + reader.analog_used) * (4 if reader.point_scale < 0 else 2)
    start = int(reader.header.data_block) - 1
    present = (size - start * BLOCK) // width if start > 0 else 0
    is_uncounted = reader.header.last_frame == MOST_IN_HEADER >= reader.announced
    frames = present if is_uncounted else min(present, reader.announced)
    if frames < 1:
        raise UserError(f"{name} holds no frames: copy or export it again")
    limits.check_take(frames, reader.point_used, name)
    return frames


def _positions(rows: Iterator[Any], frames: int, kept: list[int], progress: Progress) -> Array:
    positions, columns = np.full((frames, len(kept), 3), np.nan), np.array(kept, int)
    for frame, (_, points, _) in enumerate(rows):
        own = points[columns]
        positions[frame] = np.where(own[:, 3:4] < 0, np.nan, own[:, :3])  # by the residual
        if not frame % 1000:
            progress(frame / frames)
    return positions


def _markers(reader: _PointReader, labels: tuple[str, ...]) -> list[int]:
    computed = {label for kind in COMPUTED for label in reader.texts(f"POINT:{kind}")}
    everyone = set(labels)
    # Plug-in Gait stores each segment's frame as four points: LFEO, LFEA, LFEL and LFEP.
    for stem in {label[:-1] for label in labels if len(label.rpartition(":")[2]) == 4}:
        if (frame := {stem + axis for axis in "OALP"}) <= everyone:
            computed |= frame
    return [
        point
        for point, label in enumerate(labels)
        if label not in computed and not UNLISTED.search(label)
    ]


def _with_subject(label: str, reader: _PointReader) -> str:
    """A subject's prefix may end in anything, and here ends in a colon."""
    prefixes = [each for each in reader.texts("SUBJECTS:LABEL_PREFIXES") if label.startswith(each)]
    prefix = max(prefixes, key=len, default="")
    subject = prefix.rstrip(":_- ")
    return f"{subject}:{label[len(prefix) :]}" if subject and label != prefix else label


def _up(reader: _PointReader) -> tuple[float, float, float]:
    """The axis that is up on the screen. Writers get its sign wrong, so that is left out."""
    axis = next(iter(reader.texts("POINT:Y_SCREEN")), "").upper()[-1:]
    return (float(axis == "X"), float(axis == "Y"), float(axis not in ("X", "Y")))
