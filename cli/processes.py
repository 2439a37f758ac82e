"""Worker processes, so that a crash or a hang costs one input and no more."""

import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Any

from ..algorithms.numerics.progress import Progress, silent
from ..workflows.launching import batch_command
from .tasks import News, Result, Task, failure

WORKER_FLAG = "--as-worker"
MARK = "@smooth-and-segment "  # starts our messages, among all that Blender prints
LOG_LINES = 20  # of Blender's own output, kept for the report of a crash
START_UP = 120.0  # seconds that Blender may take to start, whatever the timeout
TICK = 0.25  # seconds; on Windows only a wait that ends lets Ctrl-C through
# Each worker has a core of its own, and results do not depend on the number of jobs.
ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Worker:
    """One Blender, which takes task after task. It ends by itself when this process does."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="smooth-and-segment-")
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch)
        self._process = subprocess.Popen(
            batch_command(WORKER_FLAG, self._scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**dict.fromkeys(ONE_THREAD, "1"), **os.environ, **temporary},
            encoding="utf-8",
            errors="replace",
        )
        self._has_started = False
        self._log: deque[str] = deque(maxlen=LOG_LINES)
        self._messages: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, output: IO[str]) -> None:
        with output:
            for line in output:
                if line.startswith(MARK):
                    with suppress(ValueError):  # cut off by a crash
                        self._messages.put(json.loads(line.removeprefix(MARK)))
                elif line.strip():
                    self._log.append(line.rstrip())
        self._messages.put(None)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, task: Task, progress: Progress = silent) -> Result:
        assert self._process.stdin
        self._log.clear()
        with suppress(OSError, ValueError):  # it has ended, which the next message will show
            self._process.stdin.write(task.to_line() + "\n")
            self._process.stdin.flush()
        while True:
            patience = task.timeout if self._has_started else max(task.timeout, START_UP)
            try:
                message = self._messages.get(timeout=min(patience, threading.TIMEOUT_MAX))
            except queue.Empty:
                self.close()
                return self._lost(
                    f"Blender made no progress on {task.source_name} for {patience:g} s and was "
                    "stopped: if the take is only very large, raise --timeout"
                )
            self._has_started = True
            if message is None:
                return self._lost(
                    f"Blender crashed or was killed on {task.source_name} ({self._ending()}): "
                    "check the file, or use fewer --jobs if memory ran out"
                )
            if "progress" in message:
                progress(message["progress"])
                continue
            if "traceback" in message["report"]:
                self.close()  # nobody knows what state Blender is in
            return Result(**message)

    def _ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        self.close()
        status = self._process.returncode
        return (signal.strsignal(-status) if status < 0 else None) or f"exit status {status}"

    def _lost(self, error: str) -> Result:
        return Result(failure(error).report | {"log": list(self._log)})

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


class Lane:
    """Runs one task at a time, and starts another worker when the last is lost."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, task: Task, progress: Progress = silent) -> Result:
        with self._lock:
            if self._is_closed:
                return failure("The batch was stopped: run it again")
            if self._worker and not self._worker.is_alive:
                self._worker.close()
                self._worker = None
            try:
                worker = self._worker = self._worker or Worker()
            except OSError as error:
                return failure(f"Blender cannot be started ({error.strerror}): use fewer --jobs")
        return worker.run(task, progress)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._worker:
                self._worker.close()


def run_here(tasks: Sequence[Task], jobs: int, progress: Callable[[str, float], None]) -> News:
    waiting = deque(tasks)
    ended: queue.SimpleQueue[tuple[Task, Result] | Exception] = queue.SimpleQueue()

    def work(lane: Lane) -> None:
        try:
            with suppress(IndexError):
                while task := waiting.popleft():
                    ended.put((task, lane.run(task, partial(progress, task.name))))
        except Exception as error:  # or the batch would wait for this lane for ever
            ended.put(error)
        lane.close()

    lanes = [Lane() for _ in range(min(jobs, len(tasks)))]
    try:
        for lane in lanes:
            threading.Thread(target=work, args=[lane], daemon=True).start()
        for _ in tasks:
            while True:
                try:
                    news = ended.get(timeout=TICK)
                    break
                except queue.Empty:
                    yield None
            if isinstance(news, Exception):
                raise news
            yield news
    finally:
        waiting.clear()
        for lane in lanes:
            lane.close()
