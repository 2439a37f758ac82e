"""A take's stick figure before and after, packed small for the player in index.html."""

import base64
import json
import math
import zlib
from collections.abc import Iterable

import numpy as np

from ..algorithms.body.anatomy import Anatomy
from ..algorithms.body.ground_plane import level_axes
from ..algorithms.feet.floor import Floor
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array
from ..workflows.clean_up import CleanedUp
from . import sticks
from .rows import listed_repairs
from .tasks import Report

VERSION = 2  # 0.1.0 wrote none; page/figure.js reads both
# Points times evenly spaced frames. The first is about 30 s of a body at 120 fps. A longer take is
# thinned to it, but to no less than the lowest rate unless it has more than the second.
USUAL_PLACES, MOST_PLACES = 150_000, 800_000
LOWEST_RATE = 24.0
AROUND = 15  # frames on either side of a fault's worst one
AT_ONCE = 2048  # frames, which bounds the memory
STEPS_PER_SIZE = 400  # finer than the player's pixels
ESCAPE = -128


def encode(cleaned: CleanedUp, report: Report) -> str:
    """JSON. Its `samples` are the frames that are kept: all, unless the take is long.

    Its `data` has the shape (2, points, 3, samples), with Z up. The first half is the figure after,
    and the second is what must be added to that to get the figure before. The first point is the
    hips, and the last is on the floor under them.
    """
    take, before = cleaned.after.take, cleaned.source_in_step()
    after, anatomy, floor = take.motion, take.anatomy, cleaned.compared.after.floor
    marked = [*report["remaining"], *report["findings"], *listed_repairs(report["repairs"])]
    pose = forward(after.cut(0, 1))
    figure = sticks.figure(anatomy, pose, (each["bone"] for each in marked))
    samples = kept_samples(len(after), len(figure.points), after.rate, marked)
    old, new = (_places(each, samples, figure.points, anatomy, floor) for each in (before, after))
    steps = np.stack([new - new[0, -1], old - new]) * (STEPS_PER_SIZE / anatomy.size)
    facing = level_axes(anatomy.up) @ anatomy.facing(pose)[0]
    return json.dumps(
        {
            "version": VERSION,
            "rate": after.rate,
            "numbering": [take.timing.first, take.timing.step],
            "size": STEPS_PER_SIZE,
            "facing": round(float(np.arctan2(facing[1], facing[0])), 2),
            "lines": figure.lines,
            "marks": figure.marks,
            "samples": packed(samples),
            "data": packed(steps.transpose(0, 2, 3, 1)),
        },
        separators=(",", ":"),
    )


def kept_samples(count: int, points: int, rate: float, marked: Iterable[Report]) -> Array:
    """Picked and not filtered, so that jitter shows, and with those that the page can jump to."""
    usual, least = (math.ceil(count * points / places) for places in (USUAL_PLACES, MOST_PLACES))
    kept = np.zeros(count, bool)
    kept[:: max(min(usual, int(rate / LOWEST_RATE)), least)] = kept[-1] = True
    for each in marked:
        first, last = round(each["start"] * rate), round(each["end"] * rate)
        worst = round(each.get("peak", each["start"]) * rate)
        kept[max(first - 1, worst - AROUND, 0) : min(last + 1, worst + AROUND) + 1] = True
    return np.flatnonzero(kept)


def packed(values: Array) -> list[str]:
    """Rounded, as differences along the last axis: int8, and int32 for each `ESCAPE` among them."""
    changes = np.diff(np.nan_to_num(values).clip(-1e9, 1e9).round().astype("<i4"), prepend=0)
    is_large = np.abs(changes) >= -ESCAPE
    small, large = np.where(is_large, ESCAPE, changes).astype("i1"), changes[is_large].astype("<i4")
    return [_deflated(small), _deflated(large)]


def _deflated(values: Array) -> str:
    # Motion has no repeats to search for, only runs.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return base64.b64encode(packer.compress(values.tobytes()) + packer.flush()).decode()


def _places(
    motion: Motion, samples: Array, points: list[sticks.Point], anatomy: Anatomy, floor: Floor
) -> Array:
    """(samples, points + 1, 3), with Z up and the floor last."""
    found = np.empty((len(samples), len(points) + 1, 3))
    for first in range(0, len(samples), AT_ONCE):
        part = slice(first, first + AT_ONCE)
        picked = motion.map(lambda values: values[samples[part]])  # noqa: B023
        found[part, :-1] = sticks.places(forward(picked), points)
    found[:, -1] = found[:, 0]
    # Of several storeys, the one that the feet are on.
    lowest = (found @ anatomy.up).min(axis=1)
    under = found[:, 0] + (lowest - found[:, 0] @ anatomy.up)[:, None] * anatomy.up
    heights = floor.under(under, anatomy.up)[0]
    known = np.flatnonzero(np.isfinite(heights))
    found = found @ np.vstack([level_axes(anatomy.up), anatomy.up]).T
    found[:, -1, 2] = (
        np.interp(samples, samples[known], heights[known]) if len(known) else floor.height
    )
    return found
