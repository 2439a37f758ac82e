"""The shape of a long workflow: it reads at once, computes anywhere, and writes last."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..algorithms.numerics.progress import Progress, silent


@dataclass(frozen=True)
class Outcome:
    message: str  # one line on what was done
    warnings: tuple[str, ...] = ()


R = TypeVar("R", bound=Outcome, covariant=True)
Commit = Callable[[], R]


class Interim(float):
    """A fraction done that brings the result so far with it, for a job's `watch`."""

    result: Any

    def bringing(self, result: Any) -> "Interim":
        self.result = result
        return self


@dataclass(frozen=True)
class Job(Generic[R]):
    """`compute` may be stopped, started again, and sent to another process with all it refers to.

    So it must not touch Blender, and what it changes is seen only by the function that it returns.
    That one runs in Blender. It writes the result, or reads more and gives the job that goes on.
    """

    compute: Callable[[Progress], Callable[[], "R | Job[R]"]]
    watch: Callable[[Any], None] = lambda result: None

    def watching(self, progress: Progress) -> Progress:
        def told(fraction: float) -> None:
            if isinstance(fraction, Interim):
                self.watch(fraction.result)
            progress(fraction)

        return told

    def run(self, progress: Progress = silent) -> R:
        done = self.compute(self.watching(progress))()
        return done.run(progress) if isinstance(done, Job) else done


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
