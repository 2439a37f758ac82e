"""The settings of the equalizer and the time warp."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Equalizer:
    gains: tuple[float, ...] = (1.0, 1.0, 1.0)  # from the lowest band up
    edges: tuple[float, ...] = (0.4, 4.0)  # hertz; steps and gestures lie between these


PRESETS = {
    "Exaggerated": (1.0, 1.5, 0.8),
    "Nervous": (1.0, 1.0, 3.0),
    "Subdued": (1.0, 0.6, 0.5),
}


class Cost(Enum):
    POSE = "Pose and Velocity"
    SHAPE = "Stretching and Bending"


SLOPE_LIMITS = (1.5, 5.0)


@dataclass(frozen=True)
class WarpSettings:
    cost: Cost = Cost.POSE
    slope_limit: float = 3.0  # the clip plays at most this many times as fast, or as slowly
