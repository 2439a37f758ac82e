"""What every reader of a file gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent
from .bvh import standing
from .bvh.exporting import Header
from .settings import Reading


@dataclass(frozen=True, eq=False)
class Performer:
    motion: Motion  # in the scene's space, on bones that point along their own Y axes
    name: str = ""  # by default the file's
    roles: Mapping[str, str] = field(default_factory=dict)  # bones' names, where the file tells
    humanoid: Mapping[str, str] = field(default_factory=dict)  # the same, by the names of VRM
    header: Header | None = None  # of the BVH file that it came from
    report: Any = None  # the solver's, in metres, if it was made from points

    def scaled(self, factor: float) -> "Performer":
        """In its bones and its travel, so that the object's scale stays 1."""
        old, header = self.motion.skeleton, self.header
        skeleton = replace(old, rest_offsets=factor * old.rest_offsets, tips=factor * old.tips)
        motion = replace(
            self.motion, skeleton=skeleton, translations=factor * self.motion.translations
        )
        if header:
            header = replace(header, space=replace(header.space, unit=factor * header.space.unit))
        return replace(self, motion=motion, header=header)


@dataclass(frozen=True, eq=False)
class LoosePoints:
    """They become animated empties in a collection of their own."""

    names: tuple[str, ...]
    rate: float
    positions: Array  # (frames, points, 3) in the scene's space; NaN in gaps


@dataclass(frozen=True, eq=False)
class Capture:
    """It has performers, or points and a warning that says why they are no body, or both."""

    performers: tuple[Performer, ...] = ()
    points: LoosePoints | None = None
    warnings: tuple[str, ...] = ()
    note: str = ""  # what holds for every file of its kind, and so is no warning

    def scaled(self, factor: float) -> "Capture":
        points = self.points and replace(self.points, positions=factor * self.points.positions)
        performers = tuple(performer.scaled(factor) for performer in self.performers)
        return replace(self, performers=performers, points=points)


def read_bvh(path: Path, reading: Reading, progress: Progress = silent, least: int = 2) -> Capture:
    """The file must have at `least` that many frames."""
    found = standing.read_all(path, reading.life_size, progress, least)
    performers = tuple(
        Performer(motion, header=Header(bvh.joints, motion.skeleton.names[1:], space))
        for bvh, space, motion in found
    )
    return Capture(performers, warnings=found[0][0].warnings)
