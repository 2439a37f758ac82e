"""What the user may choose about a segmentation."""

from dataclasses import dataclass
from enum import Enum


class Method(Enum):
    NEIGHBOURS = "Neighbours"
    PAPER = "Paper"


@dataclass(frozen=True)
class SegmentSettings:
    detail: float = 0.0  # from -1, fewer segments, to 1, more
    behaviours: int = 0  # the number of kinds; 0 finds it
    shortest: float = 0.0  # seconds that a behaviour lasts at least; 0 is automatic
