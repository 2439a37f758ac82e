"""The record of what was repaired."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Repair:
    bone: str
    start: float  # seconds from the first sample
    end: float
    kind: str  # "pop", "flip", "freeze", "gap" or "nan"
