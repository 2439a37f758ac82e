"""The shape of a long workflow: it reads at once, computes anywhere, and writes last."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..algorithms.numerics.progress import Progress, silent


@dataclass(frozen=True)
class Outcome:
    message: str  # one line on what was done
    warnings: tuple[str, ...] = ()


R = TypeVar("R", bound=Outcome, covariant=True)
Commit = Callable[[], R]


@dataclass(frozen=True)
class Job(Generic[R]):
    """`compute` must not touch Blender, so that it can run on a thread and be cancelled.

    It returns the function that writes its result, which runs on the main thread.
    """

    compute: Callable[[Progress], Commit[R]]

    def run(self, progress: Progress = silent) -> R:
        return self.compute(progress)()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
