"""The settings of a splice."""

from dataclasses import dataclass
from enum import Enum

from .regions import Group


class Fit(Enum):
    AUTO = "Automatic"
    SCALE = "Scale"
    REPEAT = "Repeat"


@dataclass(frozen=True)
class Settings:
    groups: tuple[Group, ...]
    fit: Fit = Fit.AUTO
    ease: float = 0.4  # seconds at each end
    tuning: float = 0.0  # from 0 to 1
    auto_tuning: bool = False  # in its place: in full for each arm that is too low, else none
