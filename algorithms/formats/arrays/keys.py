"""The keys and shapes under which models save their arrays."""

import math
import re
from collections.abc import Iterable, Mapping

from ...motion.errors import UserError
from ...motion.limits import RATES
from ...numerics.arrays import Array
from .stored import Stored

PREFIX = re.compile(r"^(pred_)?(smpl[hx]?_)?")
IN_THE_WORLD = re.compile(r"global[./]|world[./]")  # as against the camera's space
RATE_KEYS = ("mocapframerate", "fps", "framerate", "mocapfps", "rate")


def plain(arrays: Mapping[str, Stored]) -> dict[str, Stored]:
    """The numeric ones, where "smpl_params_global.body_pose" and "bodyPose" are "bodypose"."""
    found = {}
    for key in sorted(arrays, key=lambda key: bool(IN_THE_WORLD.search(key))):
        if arrays[key].is_numeric:
            last = re.split(r"[./]", key.lower())[-1]
            found[PREFIX.sub("", last).replace("_", "")] = arrays[key]
    return found


def first(arrays: Mapping[str, Stored], keys: Iterable[str]) -> Stored | None:
    return next((arrays[key] for key in keys if key in arrays), None)


def single(stored: Stored | None) -> float | None:
    return float(stored.numbers().item()) if stored and math.prod(stored.shape) == 1 else None


def stated_rate(arrays: Mapping[str, Stored], name: str) -> float | None:
    rate = single(first(arrays, RATE_KEYS))
    if rate and not RATES[0] <= rate <= RATES[1]:
        raise UserError(f"{name} gives a rate of {rate:g}: save it with its frames a second")
    return rate and round(rate, 5)  # single precision shows beyond that


def people_and_frames(leading: tuple[int, ...]) -> tuple[int, int] | None:
    """What the axes before a pose count. Of two, the longer one is time."""
    sizes = sorted(size for size in leading if size != 1)
    if len(sizes) > 2 or 0 in sizes:
        return None
    people, frames = [1, 1, *sizes][-2:]
    return people, frames


def by_person(values: Array, axes: int) -> Array:
    """With the first so many axes as (people, frames)."""
    sizes, rest = [size for size in values.shape[:axes] if size != 1], values.shape[axes:]
    values = values.reshape(*[1, 1, *sizes][-2:], *rest)
    return values.swapaxes(0, 1) if values.shape[0] > values.shape[1] else values
