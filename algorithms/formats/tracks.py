"""`PointTracks`: what every reader of markers or joint positions gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array

METRES = {
    name: metres
    for metres, names in (
        (0.001, "mm millimeter millimeters millimetre millimetres"),
        (0.01, "cm centimeter centimeters centimetre centimetres"),
        (0.1, "dm"),
        (1.0, "m meter meters metre metres"),
        (0.0254, "in inch inches"),
        (0.3048, "ft foot feet"),
    )
    for name in names.split()
}
FURTHEST = 1e5  # metres; beyond it, a value is a tracker's mark for a lost point


@dataclass(frozen=True, eq=False)
class PointTracks:
    """Named points on one clock, along the axes that their source gave them."""

    names: tuple[str, ...]  # all different. "Ann:LKNE" is of the subject Ann
    positions: Array  # (frames, points, 3) in metres; NaN in gaps
    rate: float  # samples per second
    up: tuple[float, float, float] = (0.0, 0.0, 1.0)  # by the source's word; a body overrules it
    warnings: tuple[str, ...] = ()

    def only(self, points: Sequence[int]) -> "PointTracks":
        names = tuple(self.names[point] for point in points)
        return replace(self, names=names, positions=self.positions[:, list(points)])


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """Blank names are numbered, and repeated ones counted as Blender does it."""
    named = [name or f"Point {number}" for number, name in enumerate(names, 1)]
    taken, copies, result = set(named), Counter[str](), []
    for name in named:
        own = name
        while copies[name] and own in taken:
            own = f"{name}.{copies[name]:03d}"
            copies[name] += own in taken
        copies[name] += 1
        taken.add(own)
        result.append(own)
    return tuple(result)


def with_gaps(positions: Array) -> Array:
    """NaN in every sample that is on the origin, or of which any part is no plausible number."""
    is_real = (np.abs(positions) < FURTHEST).all(axis=-1) & (positions != 0).any(axis=-1)
    return np.where(is_real[..., None], positions, np.nan)
