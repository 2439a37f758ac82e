"""What every reader of a file is told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """What the user says of a file."""

    life_size: bool = True  # without it, a file keeps its own units and axes
    rate: float = 0.0  # frames a second of a file that does not say; 0 assumes the usual
    layout: str = "AUTO"  # the order of an array's joints
