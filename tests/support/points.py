"""Markers on the demo figure, and the files that hold them."""

from functools import cache

import c3d
import numpy as np

from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats import c3d as c3d_format
from smooth_and_segment.algorithms.formats import trc
from smooth_and_segment.benchmarks.marker_suit import skin_markers, true_joints
from support.captures import capture_path


@cache
def suit(script=("walk", "wave"), rate=30.0):
    """Plug-in Gait's markers, and the true places of `BONES`."""
    motion = perform(script, rate)
    return skin_markers(motion), true_joints(motion)


@cache
def real(name):
    path = capture_path(f"points/{name}")
    return (c3d_format if path.suffix == ".c3d" else trc).read(path)


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1)


def trc_text(tracks, unit="mm", gap=""):
    frames, count = tracks.positions.shape[:2]
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [tracks.rate, tracks.rate, frames, count, unit],
        ["Frame#", "Time", *(cell for name in tracks.names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number + 1}" for number in range(count) for axis in "XYZ")],
        [],
    ]
    for frame, places in enumerate(tracks.positions * {"mm": 1000, "m": 1}[unit]):
        cells = (gap if np.isnan(value) else f"{value:.6f}" for value in places.ravel())
        rows.append([frame + 1, f"{frame / tracks.rate:.5f}", *cells])
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def save_trc(path, tracks, **options):
    path.write_text(trc_text(tracks, **options), encoding="utf-8")
    return path


def save_c3d(path, tracks, unit="mm", gap="residual", **texts):
    """`texts` are lists of strings, by names such as POINT_ANGLES."""
    writer = c3d.Writer(point_rate=tracks.rate, point_units=unit)
    rows = np.zeros((*tracks.positions.shape[:2], 5), np.float32)
    rows[..., :3] = tracks.positions * {"mm": 1000, "m": 1}[unit]
    rows[np.isnan(rows).any(axis=-1), :4] = {
        "residual": (7, 7, 7, -1),
        "zero": (0, 0, 0, 0),
        "nan": (np.nan, np.nan, np.nan, 0),
    }[gap]
    writer.add_frames([(row, np.zeros((0, 0))) for row in rows])
    writer.set_point_labels(tracks.names)
    for key, values in texts.items():
        group, name = key.split("_", 1)
        width = max(map(len, values))
        padded = "".join(value.ljust(width) for value in values)
        writer.get_create(group).add_str(name, "", padded, width, len(values))
    with path.open("wb") as file:
        writer.write(file)
    return path
