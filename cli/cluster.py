"""The same tasks on a Dask cluster whose machines see the same folders."""

import logging
import queue
import threading
from collections.abc import Sequence
from typing import Any

from ..algorithms.motion.errors import UserError
from .processes import TICK, Lane
from .tasks import News, Result, Task, failure

_thread = threading.local()


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "--scheduler needs Dask: install this package with its extra, as in "
            'pip install ".[cluster]", and run smooth-and-segment'
        ) from None
    for name in ("distributed", "distributed.client"):  # failures go into the reports instead
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise UserError(
            f"No Dask scheduler answers at {address}: start it, or check the address"
        ) from None


def _run(task: Task) -> Result:
    """On each of the cluster's threads. Blender is a process apart, as it needs a main thread."""
    if not hasattr(_thread, "lane"):
        _thread.lane = Lane()
    return _thread.lane.run(task)


def run_on(client: Any, tasks: Sequence[Task]) -> News:
    """Dask gives the tasks of a lost machine to the others."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    waiting = {
        client.submit(_run, task, pure=False, priority=-place): task
        for place, task in enumerate(tasks)
    }
    for future in waiting:
        future.add_done_callback(ended.put)
    while waiting:
        try:
            future = ended.get(timeout=TICK)
        except queue.Empty:
            yield None
            continue
        try:
            result = future.result()
        except Exception as error:  # the cluster hands on whatever its machines raised
            cause = f"{type(error).__name__}: {error}".splitlines()[0][:160]
            result = failure(f"The cluster lost the job ({cause}): check it, and run this again")
        future.release()  # or Dask would do it again when its machine is lost
        yield waiting.pop(future), result
