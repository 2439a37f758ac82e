"""How long computations say how far they are."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Takes the fraction done, from 0 to 1. It may raise to cancel the computation."""


def silent(fraction: float) -> None:
    """Progress that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Progress for the part of a computation that runs from `start` to `end` of the whole."""
    return lambda fraction: progress(start + (end - start) * fraction)
