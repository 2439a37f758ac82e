"""Sharing a list of independent tasks with a second core."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ...algorithms.numerics.progress import Progress, stage
from . import parcels
from .worker import Worker

WORTHWHILE = 2.0  # seconds of work left, from which a helper pays: it takes about one to start
GLANCE = 0.15  # seconds of work from which that is foretold

Item = TypeVar("Item")
Result = TypeVar("Result")


def shared_map(
    task: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """As `map`. A helper works from the far end, and what it has finished is not done again.

    Nothing waits for it, so the result and any error are the same as without.
    """
    results: list[Result] = []
    started, helper = time.perf_counter(), None
    with ExitStack() as stack:
        for number, item in enumerate(items):
            progress(number / len(items))
            spent = time.perf_counter() - started
            is_long = spent > GLANCE and spent * (len(items) - number) > WORTHWHILE * number > 0
            if is_long and not helper and (os.cpu_count() or 1) > 1:
                helper = Worker()
                stack.callback(helper.end)
                helper.send(partial(_help, task, list(items), helper.folder))
            if helper and (done := helper.folder / str(number)).exists():
                results.append(parcels.unpack(done))
            else:
                results.append(
                    task(item, stage(progress, number / len(items), (number + 1) / len(items)))
                )
    return results


def _help(
    task: Callable[[Any, Progress], Any], items: list[Any], folder: Path, tell: Progress
) -> None:
    for number in reversed(range(len(items))):
        tell(0.0)
        parcels.pack(task(items[number], tell), folder / str(number))
