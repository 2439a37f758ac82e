"""Inside a worker process: tasks come in as lines, and progress and results go out as lines."""

import gc
import json
import os
import queue
import shutil
import signal
import sys
import threading
import time
import traceback
from dataclasses import asdict
from typing import Any, NoReturn

from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from .processes import MARK, TICK
from .tasks import Result, Task, failure


class _Line:
    """To the process that started this one."""

    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "w", encoding="ascii")
        self._last = 0.0

    def send(self, message: dict[str, Any]) -> None:
        # Whatever Blender printed last may lack its line end.
        self._output.write(f"\n{MARK}{json.dumps(message)}\n")
        self._output.flush()

    def progress(self, fraction: float) -> None:
        if not fraction or time.monotonic() - self._last > TICK / 2:
            self._last = time.monotonic()
            self.send({"progress": float(fraction)})


def serve(scratch: str) -> NoReturn:
    # On Windows, a thread that waits on the standard input itself blocks the loading of libraries.
    requests = os.fdopen(os.dup(0), encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks: queue.SimpleQueue[str] = queue.SimpleQueue()

    def leave() -> NoReturn:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        for request in requests:
            tasks.put(request)
        leave()  # the batch has ended or was killed, so even a task under way is dropped

    threading.Thread(target=listen, daemon=True).start()
    gc.disable()  # what is loaded now stays, so searching it for garbage is lost time
    from .work import process  # loads Blender, which takes over Ctrl-C

    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    line = _Line()
    while True:
        task = Task.from_line(tasks.get())
        os.environ[limits.OVERRIDE] = str(task.limits)
        try:
            line.progress(0)
            result = process(task, line.progress)
        except Exception as error:
            result = _explained(task, error)
        try:
            sys.stdout.flush()
            line.send(asdict(result))
        except OSError:
            leave()


def _explained(task: Task, error: Exception) -> Result:
    if isinstance(error, UserError):
        return failure(str(error))
    if isinstance(error, OSError):
        where = error.filename or task.source_name
        return failure(f'"{where}" cannot be read or written ({error.strerror}): check the folder')
    if isinstance(error, MemoryError):
        return failure(f"Memory ran out on {task.source_name}: split it, or use fewer --jobs")
    cause = str(error).strip().partition("\n")[0]
    sentence = (
        f"Smooth & Segment went wrong on {task.source_name} ({type(error).__name__}: {cause}): "
        "please report it with its traceback"
    )
    return Result(failure(sentence).report | {"traceback": traceback.format_exc().splitlines()})
