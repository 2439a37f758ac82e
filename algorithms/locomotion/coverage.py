"""What the examples were found to hold, and what they lack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from .analysis import Clip
from .graph import NAMES, RUN, WALK, Examples

TURNS = (0, 20, 60, 120)  # degrees a second at which the columns begin
BANDS = 5  # the most rows of speed
BAND_WIDTHS = (0.5, 1.0, 2.0, 5.0, 10.0)  # times a power of ten


@dataclass(frozen=True)
class Found:
    """One step as captured. Speeds are in the world's units."""

    string: str
    keys: tuple[float, ...]  # seconds of the clip
    speed: float
    turning: float  # radians a second, to the left
    acceleration: float


@dataclass(frozen=True)
class Survey:
    """Of one clip."""

    name: str
    steps: tuple[Found, ...]
    dropped: int  # invalid pieces
    merged: int  # false peaks
    split: int  # missing peaks


@dataclass(frozen=True)
class Coverage:
    clips: tuple[Survey, ...]
    gaits: tuple[str, ...]
    speeds: tuple[tuple[float, ...], ...]  # the slowest and the fastest that each gait can go
    missing: tuple[str, ...]

    @classmethod
    def of(cls, examples: Examples, clips: Mapping[str, Sequence[Clip]]) -> "Coverage":
        surveys = tuple(_survey(name, parts, examples.size) for name, parts in clips.items())
        kinds = {group.kind for group in examples.groups if not group.is_improvised}
        missing = [gait.value.lower() for gait in (WALK, RUN) if gait not in examples.gaits]
        missing += [
            name
            for kind, name in NAMES.items()
            if kind not in kinds and (len(examples.gaits) == 2 or RUN not in kind)
        ]
        for gait in examples.gaits:
            if np.abs(examples.cycle(gait).measures[:, 1]).max() < np.radians(TURNS[1]):
                missing.append(f"{gait.value.lower()} that turns")
        gaits = tuple(gait.value for gait in examples.gaits)
        return cls(surveys, gaits, tuple(map(examples.speeds, examples.gaits)), tuple(missing))

    @cached_property
    def steps(self) -> list[Found]:
        return [step for clip in self.clips for step in clip.steps]

    @property
    def dropped(self) -> int:
        return sum(clip.dropped for clip in self.clips)

    @property
    def turns(self) -> tuple[int, ...]:
        return TURNS

    @cached_property
    def chart(self) -> tuple[float, Array]:
        """The width of a band of speed, and the steps (bands, turns) in each cell from 0 up."""
        speeds, turns = np.abs([(step.speed, step.turning) for step in self.steps]).T
        power = 10 ** np.floor(np.log10(speeds.max()))
        width = next(w * power for w in BAND_WIDTHS if w * power * BANDS > speeds.max())
        bands = np.arange(int(speeds.max() / width) + 2) * width
        counts = np.histogram2d(speeds, np.degrees(turns), (bands, np.r_[TURNS, np.inf]))[0]
        return float(width), counts.astype(int)


def _survey(name: str, parts: Sequence[Clip], size: float) -> Survey:
    captured = [clip for clip in parts if not clip.mirrored]
    steps = tuple(
        Found(
            piece.string,
            tuple(round(clip.motion.start + key, 3) for key in piece.keys),
            *(round(v, 4) for v in (piece.speed * size, piece.turning, piece.acceleration * size)),
        )
        for clip in captured
        for piece in clip.cutting.pieces
    )
    counts = [(c.cutting.dropped, c.cutting.merged, c.cutting.split) for c in captured]
    return Survey(name, steps, *np.reshape(counts, (-1, 3)).sum(axis=0).astype(int).tolist())
